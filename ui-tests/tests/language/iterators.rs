//! Iterators: their state, their laziness and their order.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use ui_tests::note;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn iterator_borrowed(x: &[f64]) -> f64 {
    let mut items = x.iter();
    let head: f64 = (&mut items).take(2).sum();
    head * items.sum::<f64>()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn iterator_in_parts(x: &[f64]) -> f64 {
    let mut items = x.iter();
    let first = items.next().unwrap();
    let second = items.next().unwrap();
    first * second + items.map(|v| v * v).sum::<f64>()
}

#[autodiff(Reverse, wrt(x))]
fn range_borrowed(x: &[f64]) -> f64 {
    let mut range = 0..6;
    let mut total = 0.0;
    for i in range.by_ref().take(2) {
        total += x[i];
    }
    for i in range {
        total *= x[i];
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn adaptors(x: &[f64]) -> f64 {
    let a: f64 = x
        .iter()
        .rev()
        .skip(1)
        .step_by(2)
        .enumerate()
        .map(|(i, v)| v * i as f64)
        .sum();
    let b: f64 = x
        .iter()
        .enumerate()
        .rev()
        .take(3)
        .zip(x.iter().skip(2))
        .map(|((i, a), b)| a * b * i as f64)
        .sum();
    let c: f64 = x
        .windows(3)
        .rev()
        .map(|w| w[0] * w[2])
        .chain(x.chunks(4).map(|c| c[c.len() - 1]))
        .fold(0.0, |s, v| 0.5 * s + v);
    let d: f64 = x
        .iter()
        .zip(&x[2..])
        .rev()
        .enumerate()
        .map(|(i, (a, b))| a * b * i as f64)
        .sum();
    a + b * c + d
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn filtered_then_limited(x: &[f64]) -> f64 {
    x.iter()
        .filter(|v| **v > 0.0)
        .skip(1)
        .take(2)
        .product::<f64>()
        + x.iter().skip_while(|v| **v < 1.0).sum::<f64>()
        + x.iter()
            .map_while(|v| (*v < 2.0).then(|| v * v))
            .sum::<f64>()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn extremes(x: &[f64]) -> f64 {
    let a = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let b = x.iter().cloned().reduce(f64::min).unwrap();
    a * b
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn extremes_by_comparison(x: &[f64]) -> f64 {
    let c = x.iter().max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
    let (i, d) = x
        .iter()
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(b.1))
        .unwrap();
    let pivot = (0..6)
        .max_by(|&i, &j| x[i].abs().total_cmp(&x[j].abs()))
        .unwrap();
    c * d * i as f64 + x[pivot]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn last_and_nth(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).last().unwrap() * x.iter().nth(2).unwrap()
        + x[(0..4usize).map(|i| i * 3 % 5).max().unwrap()]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn effects_in_a_chain(x: &[f64]) -> f64 {
    x.iter()
        .enumerate()
        .map(|(i, v)| v * note(i as f64))
        .take(3)
        .filter(|_| note(9.0) > 0.0)
        .sum()
}

#[autodiff(Reverse, wrt(x))]
fn effects_taken_then_reversed(x: &[f64]) -> f64 {
    (0..6).map(|i| x[i] * note(i as f64)).take(3).rev().sum()
}

#[autodiff(Reverse, wrt(x))]
fn effects_zipped(x: &[f64]) -> f64 {
    x.iter()
        .zip((0..9).map(|i| note(i as f64)))
        .rev()
        .map(|(a, b)| a * b)
        .sum()
}

#[autodiff(Reverse, wrt(x))]
fn effects_left_lazy(x: &[f64]) -> f64 {
    let lazy = (0..3).map(|i| note(i as f64));
    note(7.0);
    let found = x
        .iter()
        .position(|v| {
            note(1.0);
            *v > 1.0
        })
        .unwrap();
    x[found] * lazy.sum::<f64>()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn running_sums(x: &[f64]) -> f64 {
    let sums: Vec<f64> = x
        .iter()
        .scan(0.0, |s, v| {
            *s += v;
            Some(*s)
        })
        .collect();
    let (a, b): (Vec<f64>, Vec<f64>) = sums.iter().map(|v| (v.sin(), v.cos())).unzip();
    a.iter().zip(b.iter().rev()).map(|(a, b)| a * b).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn collected_without_a_type(x: &[f64]) -> f64 {
    let squares = x.iter().map(|v| v * v).collect::<Vec<_>>();
    let rows: Vec<_> = squares.chunks(2).collect();
    let sums = Vec::from_iter(rows.iter().map(|r| r[0] + r[1]));
    sums[0] * sums[2]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn cycled(x: &[f64]) -> f64 {
    x.iter()
        .zip([1.0, -1.0].iter().cycle())
        .map(|(a, s)| a * a * s)
        .sum()
}

#[autodiff(Reverse, wrt(x))]
fn flattened(x: &[f64]) -> f64 {
    let m = [[x[0], x[1]], [x[2], x[3]]];
    m.iter().flatten().map(|v| v * v).sum::<f64>()
        + (0..3)
            .flat_map(|i| (0..i).map(move |j| x[i] * x[j]))
            .sum::<f64>()
        + m.as_flattened()[2]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn mutated_through_iterators(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    v.iter_mut().zip(x.iter().rev()).for_each(|(a, b)| *a *= b);
    for c in v.chunks_exact_mut(2) {
        c.swap(0, 1);
        c[0] += c[1];
    }
    let (l, r) = v.split_at_mut(3);
    for (a, b) in l.iter_mut().zip(r.iter_mut()) {
        std::mem::swap(a, b);
        *a *= *b;
    }
    v.into_iter().rev().fold(0.0, |s, v| s * 0.7 + v)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn array_changed_while_iterated(x: &[f64]) -> f64 {
    let mut a = [x[0], x[1], x[2]];
    let mut total = 0.0;
    for (i, v) in a.into_iter().enumerate() {
        a[(i + 1) % 3] = 0.5;
        total += v * v;
    }
    total + a[0]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn cloned_iterator(x: &[f64]) -> f64 {
    let squares = x.iter().map(|v| v * v);
    let mean = squares.clone().sum::<f64>() / squares.len() as f64;
    squares.map(|v| (v - mean).powi(2)).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn fold_of_tuples(x: &[f64]) -> f64 {
    let (a, b, v) = x.iter().fold((0.0, 1.0, [0.0; 2]), |(a, b, mut v), &t| {
        v[0] += a;
        v[1] = v[0] * t;
        (b * t, a + t, v)
    });
    a * b + v[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn sorted_indices(x: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..6).collect();
    order.sort_by_key(|i| (i * 5) % 7);
    order
        .iter()
        .enumerate()
        .map(|(k, &i)| x[i] * k as f64)
        .sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn total_without_a_type(x: &[f64]) -> f64 {
    let n = x.len() as f64;
    let mean = x.iter().sum::<f64>() / n;
    let count = x.iter().filter(|v| **v > mean).count();
    let all = x.iter().all(|v| v.is_finite()) && (1..4).contains(&count);
    if all { mean * count as f64 } else { mean }
}

#[autodiff]
mod iterator_lent {

    fn two(items: &mut impl Iterator<Item = f64>) -> f64 {
        items.take(2).sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut items = x.iter().copied();
        two(&mut items) * two(&mut items)
    }
}

#[autodiff]
mod returned_iterator {

    fn pairs(x: &[f64]) -> impl Iterator<Item = (f64, f64)> + '_ {
        x.windows(2).map(|w| (w[0], w[1]))
    }

    fn total<I: IntoIterator<Item = f64>>(items: I) -> f64 {
        items.into_iter().sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        pairs(x).map(|(a, b)| a * b).sum::<f64>() + total(x.iter().map(|v| v.exp()))
    }
}

ui_tests::cases! {
    iterator_borrowed by d_iterator_borrowed,
    iterator_lent in iterator_lent,
    iterator_in_parts by d_iterator_in_parts,
    range_borrowed by d_range_borrowed,
    adaptors by d_adaptors,
    filtered_then_limited by d_filtered_then_limited,
    extremes by d_extremes,
    extremes_by_comparison by d_extremes_by_comparison,
    last_and_nth by d_last_and_nth,
    effects_in_a_chain by d_effects_in_a_chain,
    effects_taken_then_reversed by d_effects_taken_then_reversed,
    effects_zipped by d_effects_zipped,
    effects_left_lazy by d_effects_left_lazy,
    running_sums by d_running_sums,
    collected_without_a_type by d_collected_without_a_type,
    cycled by d_cycled,
    flattened by d_flattened,
    mutated_through_iterators by d_mutated_through_iterators,
    array_changed_while_iterated by d_array_changed_while_iterated,
    cloned_iterator by d_cloned_iterator,
    fold_of_tuples by d_fold_of_tuples,
    returned_iterator in returned_iterator,
    sorted_indices by d_sorted_indices,
    total_without_a_type by d_total_without_a_type,
}
