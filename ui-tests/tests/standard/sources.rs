//! What iterators are made from.

/// A row gives an iterator of floats. They are mixed so that their order matters.
macro_rules! sources {
    (|$x:ident, $y:ident, $k:ident| $($name:ident { $($items:tt)* })*) => {
        $(case!(compiled $name |$x, $y, $k| $($items)*.fold(0.5_f64, |mix, item| 0.7 * mix + item));)*
    };
}

sources! { |x, y, k|
    range { (k..x.len()).map(|i| x[i]) }
    range_backwards { (k..=x.len()).rev().step_by(2).map(|i| y[0] * i as f64) }
    range_to_the_last_integer { (0..=k).take(4).map(|i| y[0] * i as f64) }
    range_of_a_narrow_type { (-100_i8..=127).step_by(k).skip(40).take(9).map(|i| y[0] * i as f64) }
    range_without_an_end { (2_usize..).step_by(3).skip(y.len()).take_while(|&i| i < x.len()).map(|i| x[i]) }
    chunks { x.chunks(k).map(|c| c[0] * c[c.len() - 1]) }
    chunks_backwards { x.chunks(k).rev().skip(y.len()).map(|c| c[0] * c.len() as f64) }
    chunks_exact { x.chunks_exact(k).rev().map(|c| c[0] * c[k - 1]) }
    windows { x.windows(k).map(|w| w[0] * w[k - 1]) }
    once { std::iter::once(y[0]).chain(x.iter().cloned()) }
    repeat { std::iter::repeat(y[0]).zip(x).skip(k).map(|(a, b)| a * b) }
    repeat_n { std::iter::repeat_n(y[0], x.len()).rev().skip(k) }
    zip { std::iter::zip(x, y).map(|(a, b)| a * b) }
    option { x.iter().chain(y.get(k)) }
    options { (0..4).flat_map(|i| x.get(i + y.len())) }
    array { [x[0], y[0], x[1]].into_iter().rev().skip(k) }
    vector { x.to_vec().into_iter().step_by(k) }
    mapped_array { [x[0], y[0]].map(|v| v * tick(0)).iter() }
    array_from_fn { std::array::from_fn::<f64, 3, _>(|i| x[i] * tick(i)).iter() }
}
