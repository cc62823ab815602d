//! Each adaptor over three kinds of iterator, and under `fold` and `for`, which std may run differently.

/// A row gives the engines of the four functions below, and turns `it` into another iterator of floats.
macro_rules! adaptors {
    (|$it:ident, $y:ident, $k:ident| $(
        $name:ident [$plain:ident $ticking:ident $lent:ident $looped:ident] { $($chain:tt)* }
    )*) => {$(
        mod $name {
            case!($plain plain |x, $y, $k|
                let $it = x.iter().copied();
                $($chain)*.fold(0.5, |mix, item| 0.7 * mix + item)
            );
            case!($ticking with_side_effects |x, $y, $k|
                let $it = (0..x.len()).map(|at| x[at] * crate::tick(at));
                $($chain)*.fold(0.5, |mix, item| 0.7 * mix + item * crate::tick(10))
            );
            case!($lent lent_to_a_fold |x, $y, $k|
                let mut whole = x.iter().copied();
                let $it = whole.by_ref();
                let head = $($chain)*.fold(0.5, |mix, item| 0.7 * mix + item);
                whole.fold(head, |mix, item| 0.3 * mix - item)
            );
            case!($looped lent_to_a_loop |x, $y, $k|
                let (mut whole, mut mix) = ((0..x.len()).map(|at| x[at] * crate::tick(at)), 0.5);
                let $it = &mut whole;
                for item in $($chain)* {
                    mix = 0.7 * mix + item * crate::tick(10);
                    if mix > 4.0 {
                        break;
                    }
                }
                while let Some(item) = whole.next() {
                    mix = 0.3 * mix - item;
                }
                mix
            );
        }
    )*};
}

adaptors! { |it, y, k|
    map [compiled compiled compiled compiled] { it.map(|v| v * v * tick(20)) }
    enumerate [compiled compiled compiled compiled] { it.enumerate().map(|(i, v)| v * i as f64) }
    rev [compiled compiled either either] { it.rev() }
    take [compiled compiled compiled compiled] { it.take(k) }
    skip [compiled either compiled compiled] { it.skip(k) }
    step_by [compiled either compiled compiled] { it.step_by(k) }
    filter [compiled compiled compiled compiled] { it.filter(|v| v * tick(20) > 0.5) }
    filter_map [compiled compiled compiled compiled] { it.filter_map(|v| (v * tick(20) > 0.5).then(|| v * v)) }
    take_while [compiled compiled compiled compiled] { it.take_while(|v| v * tick(20) < 2.0) }
    skip_while [compiled compiled compiled compiled] { it.skip_while(|v| v * tick(20) < 2.0) }
    map_while [compiled compiled compiled compiled] { it.map_while(|v| (v * tick(20) < 2.0).then(|| v * v)) }
    scan [compiled compiled compiled compiled] { it.scan(0.0, |sum, v| { *sum += v; (*sum < 1.8).then_some(*sum) }) }
    flat_map [compiled compiled compiled compiled] { it.flat_map(|v| y.iter().map(move |w| v * w)).take(k) }
    flatten [compiled compiled compiled compiled] { it.map(|v| [v, v * v]).flatten().skip(k) }
    chain_first [compiled compiled compiled compiled] { it.chain(y.iter().copied()).take(k) }
    chain_second [compiled compiled compiled compiled] { y.iter().copied().chain(it).take(k) }

    zip_first [compiled either either compiled] { it.zip(y).map(|(a, b)| a * b) }
    zip_second [compiled compiled compiled compiled] { y.iter().zip(it).map(|(a, b)| a * b) }
    zip_endless [compiled either compiled compiled] { it.zip(1..).map(|(a, i)| a * i as f64) }
    zip_after_endless [compiled compiled compiled compiled] { (1..).zip(it).map(|(i, a)| a * i as f64) }
    zip_after_effects [either either either compiled] { (0..y.len()).map(|i| tick(i + 30)).zip(it).map(|(a, b)| a * b) }
    take_zip [compiled either either compiled] { it.take(k).zip(y).map(|(a, b)| a * b) }
    filter_zip [compiled compiled compiled compiled] { it.filter(|v| *v > 0.0).zip(y).map(|(a, b)| a * b) }
    chain_zip [compiled either either compiled] { it.chain([0.5]).zip(y).map(|(a, b)| a * b) }
    flatten_zip [compiled either either compiled] { it.flat_map(|v| [v, v * v]).zip(y).map(|(a, b)| a * b) }
    zip_zip [compiled either either compiled] { y.iter().zip(it).zip(0..k).map(|((a, b), _)| a * b) }

    skip_take [compiled either compiled compiled] { it.skip(k).take(y.len()) }
    take_skip [compiled either compiled compiled] { it.take(k).skip(y.len()) }
    step_take [compiled either compiled compiled] { it.step_by(2).take(k) }
    take_rev [compiled either either either] { it.take(k).rev() }
    skip_step_rev [compiled either either either] { it.skip(k).step_by(2).rev() }
    zip_rev [compiled either either either] { y.iter().zip(it).enumerate().rev().map(|(i, (a, b))| a * b + i as f64) }
}
