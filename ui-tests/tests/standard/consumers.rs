//! Each method that runs an iterator: on items by position, on a filter, and on a borrowed iterator.

/// A row gives the engines of the three functions below, and turns `it` into a float.
macro_rules! consumers {
    (|$it:ident, $y:ident, $k:ident| $(
        $name:ident [$counted:ident $filtered:ident $lent:ident] { $($body:tt)* }
    )*) => {$(
        mod $name {
            case!($counted counted |x, $y, $k|
                let $it = (0..x.len()).map(|at| x[at] * crate::tick(at));
                $($body)*
            );
            case!($filtered filtered |x, $y, $k|
                let $it = x.iter().copied().filter(|item| *item < 2.0 * crate::tick(10) - 0.7);
                $($body)*
            );
            case!($lent lent |x, $y, $k|
                let mut whole = x.iter().copied();
                let head: f64 = {
                    let $it = whole.by_ref().take(4);
                    $($body)*
                };
                whole.fold(head, |mix, item| 0.3 * mix - item)
            );
        }
    )*};
}

consumers! { |it, y, k|
    sum [compiled compiled compiled] { it.sum::<f64>() }
    product [compiled compiled compiled] { it.product::<f64>() }
    count [compiled compiled compiled] { it.count() as f64 * y[0] }
    last [compiled compiled compiled] { it.last().unwrap_or(0.5) }
    reduce [compiled compiled compiled] { it.reduce(|a, b| a * tick(20) - b).unwrap_or(0.5) }
    for_each [compiled compiled compiled] { let mut total = 0.5; it.for_each(|v| total = total * tick(20) - v); total }
    max_by [compiled compiled compiled] { it.max_by(|a, b| a.total_cmp(&(b * tick(20).signum()))).unwrap() }
    min_by [compiled compiled compiled] { it.min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap_or(0.5) }
    max_by_key [compiled compiled compiled] { it.max_by_key(|v| *v as i32).unwrap_or(0.5) }
    min_by_key [compiled compiled compiled] { it.min_by_key(|v| v.abs() as i32).unwrap_or(0.5) }
    key_with_effects [either either either] { it.max_by_key(|v| (v * tick(20)) as i32).unwrap_or(0.5) }
    max [compiled compiled compiled] { it.map(|v| v as i32).max().unwrap_or(7) as f64 * y[0] }
    min [compiled compiled compiled] { it.map(|v| v as i32).min().unwrap_or(7) as f64 * y[0] }
    collect [compiled compiled compiled] { let all: Vec<f64> = it.collect(); all[k] * all.len() as f64 }
    from_iter [compiled compiled compiled] { let all = Vec::from_iter(it); all[k] * all.len() as f64 }
    unzip [compiled compiled compiled] { let (a, b): (Vec<usize>, Vec<f64>) = it.enumerate().unzip(); b[k] * a[1] as f64 }
    extend [compiled compiled compiled] { let mut all = y.to_vec(); all.extend(it); all[k] * all.len() as f64 }

    next [compiled compiled compiled] { it.into_iter().next().unwrap_or(0.5) }
    nth [either compiled compiled] { it.into_iter().nth(k).unwrap_or(0.5) }
    any [compiled compiled compiled] { if it.into_iter().any(|v| v * tick(20) < 0.0) { y[0] } else { -y[0] } }
    all [compiled compiled compiled] { if it.into_iter().all(|v| v * tick(20) < 2.0) { y[0] } else { -y[0] } }
    find [compiled compiled compiled] { it.into_iter().find(|v| v * tick(20) < 0.0).unwrap_or(0.5) }
    position [compiled compiled compiled] { it.into_iter().position(|v| v * tick(20) < 0.0).unwrap_or(7) as f64 * y[0] }
}
