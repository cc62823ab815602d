//! What Rust copies is copied, and what it lends is changed in place.
use autodiff_runtime::prelude::*;
use std::collections::BTreeMap;

#[autodiff]
fn tripled(a: &[f64; 2]) -> f64 {
    let mut b = *a;
    b[0] *= 3.0;
    a[0] * b[0]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn borrowed_temporary(x: f64) -> f64 {
    tripled(&[x, 1.0])
}

#[test]
fn a_copy_of_a_borrowed_temporary_has_its_own_storage() {
    assert_eq!(d_borrowed_temporary(2.0, 1.0), (12.0, 12.0));
}

#[derive(Clone, Copy)]
struct Counter(u32);

impl Counter {
    fn tick(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn copied_closure(x: f64) -> f64 {
    let mut counter = Counter(1);
    let mut first = move || counter.tick() as f64;
    let mut second = first;
    x * (first() + second())
}

#[autodiff(Reverse, wrt(x))]
fn cloned_iterator(x: f64) -> f64 {
    let mut seen = vec![x];
    let terms = (0..3).map(move |_| {
        seen.push(x);
        x * seen.len() as f64
    });
    terms.clone().sum::<f64>() + terms.sum::<f64>()
}

#[test]
fn a_copy_of_a_closure_has_its_own_state() {
    assert_eq!(d_copied_closure(1.0, 1.0), (4.0, 4.0));
    assert_eq!(d_cloned_iterator(1.0, 1.0), (18.0, 18.0));
}

#[autodiff]
fn counted_square(x: f64, list: &mut Vec<usize>, array: &mut [usize; 1]) -> f64 {
    list.push(5);
    array[0] += 1;
    BTreeMap::from([(1, x * x)])[&1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn lends_integers(x: f64) -> f64 {
    let (mut list, mut array) = (vec![1], [1]);
    let square = counted_square(x, &mut list, &mut array);
    square * (list[1] + array[0]) as f64
}

#[test]
fn a_twin_changes_the_integers_that_it_is_lent() {
    assert_eq!(d_lends_integers(3.0, 1.0), (63.0, 42.0));
}

struct Sizes(usize, usize);

fn sizes() -> Sizes {
    Sizes(3, 4)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn destructured(x: f64) -> f64 {
    let (mut rows, mut columns) = (1usize, 1usize);
    let before = rows * columns;
    Sizes(rows, columns) = sizes();
    x * (before + rows * columns) as f64
}

#[test]
fn a_destructuring_assignment_changes_its_variables() {
    assert_eq!(d_destructured(1.0, 1.0), (13.0, 13.0));
}

struct Table([f64; 2]);

impl Table {
    fn values(&self) -> &[f64] {
        &self.0
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn three_passes(x: f64) -> f64 {
    let table = Table([1.0, 2.0]);
    let values = table.values();
    let mut total = 0.0;
    for _ in 0..3 {
        for value in values {
            total += x * value;
        }
    }
    total
}

#[test]
fn a_slice_from_a_method_named_values_is_not_used_up() {
    assert_eq!(d_three_passes(1.0, 1.0), (9.0, 9.0));
}

#[autodiff(Reverse, wrt(x))]
fn through_a_reference(x: f64) -> f64 {
    let mut counts = BTreeMap::new();
    let count = counts.entry(0).or_insert(2u32);
    *count *= 2;
    x * count.saturating_add(x as u32) as f64
}

#[test]
fn a_number_behind_a_foreign_reference_is_read_when_it_is_used() {
    assert_eq!(d_through_a_reference(1.5, 1.0), (7.5, 5.0));
}

#[autodiff(Reverse, wrt(x))]
fn distinct_pairs(x: f64) -> f64 {
    let (bodies, mut total) = ([(1.0, 2.0), (3.0, 4.0)], 0.0);
    for p in &bodies {
        for q in &bodies {
            if !std::ptr::eq(p, q) {
                total += x * p.0 * q.1;
            }
        }
    }
    total
}

#[test]
fn an_element_has_one_address() {
    assert_eq!(d_distinct_pairs(1.0, 1.0), (10.0, 10.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn changed_by_the_other_operand(x: f64) -> f64 {
    let (terms, mut sums, mut at) = ([x, 2.0 * x], [0.0; 2], 0);
    sums[{
        at += 1;
        at
    }] += &terms[at];
    let mut pair = Some((x, x));
    let (first, _) = pair.unwrap_or({
        pair = None;
        (0.0, 0.0)
    });
    sums[1] + first + pair.map_or(0.0, |it| it.1)
}

#[test]
fn operands_are_read_in_order() {
    assert_eq!(d_changed_by_the_other_operand(1.0, 1.0), (3.0, 3.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn references(x: f64) -> f64 {
    let counts = [1usize, 4];
    let both = [&counts[0], &counts[1]];
    let larger = *both[0].max(both[1]);
    let first = *both.first().copied().unwrap();
    #[allow(clippy::into_iter_on_ref, reason = "it is what is tested")]
    let rest: usize = counts[1..].into_iter().map(|it| *it + 1).sum();
    x * (larger + first + rest) as f64
}

#[test]
fn a_reference_stays_one() {
    assert_eq!(d_references(1.0, 1.0), (10.0, 10.0));
}
