//! What Rust copies is copied, and what it lends is changed in place.
use autodiff_runtime::prelude::*;
use std::collections::{BTreeMap, LinkedList};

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
    LinkedList::from([x * x]).into_iter().sum()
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

#[autodiff]
struct Reader<'a> {
    rest: &'a [f64],
}

#[autodiff]
impl Reader<'_> {
    fn read(&mut self) -> f64 {
        let first = self.rest[0];
        self.rest = &self.rest[1..];
        first
    }
}

#[autodiff(Reverse, wrt(x))]
fn read_twice(x: f64, data: &[f64]) -> f64 {
    let mut reader = Reader { rest: data };
    x * reader.read() * reader.read()
}

#[autodiff(Reverse, wrt(x))]
fn exchanged(x: f64, data: &[f64]) -> f64 {
    let mut halves = data.split_at(1);
    halves = (halves.1, halves.0);
    x * halves.0[0]
}

#[autodiff(Reverse, wrt(x))]
fn split_off(x: f64, mut data: &[f64]) -> f64 {
    let first: f64 = *data.split_off_first().unwrap();
    x * first * data[0]
}

trait Skip {
    fn skip_one(&mut self);
}

impl Skip for &[usize] {
    fn skip_one(&mut self) {
        *self = &self[1..];
    }
}

#[autodiff(Reverse, wrt(x))]
fn skipped(x: f64, mut counts: &[usize]) -> f64 {
    counts.skip_one();
    x * counts[0] as f64
}

#[test]
fn a_reference_that_is_moved_on_stays_there() {
    let data = [2.0, 3.0];
    assert_eq!(d_read_twice(1.0, &data, 1.0), (6.0, 6.0));
    assert_eq!(d_exchanged(1.0, &data, 1.0), (3.0, 3.0));
    assert_eq!(d_split_off(1.0, &data, 1.0), (6.0, 6.0));
    assert_eq!(d_skipped(1.0, &[2, 3], 1.0), (3.0, 3.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn cached(x: f64, count: usize) -> f64 {
    let mut total = 0.0;
    for round in 0..count {
        let mut rows: Vec<Option<Vec<f64>>> = vec![None; count];
        rows[1] = Some(vec![x; round + 1]);
        rows[0] = Some(vec![0.0; 2]);
        total += rows.iter().flatten().flatten().sum::<f64>();
    }
    total
}

#[test]
fn a_vector_that_replaces_none_has_room_of_its_own() {
    assert_eq!(d_cached(1.0, 4, 1.0), (10.0, 10.0));
}

#[autodiff]
struct Token(f64);

#[autodiff(Reverse, wrt(x))]
fn used_up_inside(x: f64) -> f64 {
    let mut token = Token(x);
    let spend = || {
        let spent = token;
        spent.0
    };
    token = Token(3.0);
    spend() * token.0
}

#[autodiff(Reverse, wrt(x))]
fn used_up(x: f64) -> f64 {
    let mut terms = vec![x, x];
    let total = || terms.into_iter().sum::<f64>();
    terms = vec![3.0];
    total() * terms[0]
}

#[autodiff]
struct Mesh {
    step: f64,
    name: String,
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn one_field(x: f64) -> f64 {
    let name = String::from("ab");
    let mut mesh = Mesh { step: x, name };
    let scaled = move |name: f64| name * mesh.step;
    mesh.step = 5.0;
    scaled(3.0) * mesh.step * mesh.name.len() as f64
}

#[autodiff(Reverse, wrt(x))]
fn one_foreign_field(x: f64) -> f64 {
    let mut sizes = sizes();
    let scaled = move || x * sizes.0 as f64;
    sizes.0 = 5;
    scaled() * sizes.0 as f64
}

#[test]
fn a_closure_takes_what_it_uses_and_no_more() {
    assert_eq!(d_used_up(1.0, 1.0), (6.0, 6.0));
    assert_eq!(d_used_up_inside(2.0, 1.0), (6.0, 3.0));
    assert_eq!(d_one_field(1.0, 1.0), (30.0, 30.0));
    assert_eq!(d_one_foreign_field(1.0, 1.0), (15.0, 15.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn copied_from_a_loan(x: f64) -> f64 {
    let mut owner = Box::new([2usize, 3]);
    let lent: &[usize; 2] = owner.as_ref();
    let before = *lent;
    owner.reverse();
    x * before[0] as f64
}

#[test]
fn a_copy_outlives_the_borrow_that_it_came_through() {
    assert_eq!(d_copied_from_a_loan(1.0, 1.0), (2.0, 2.0));
}

#[autodiff(Reverse, wrt(x))]
fn assigned_late(x: f64) -> f64 {
    let rows: usize;
    Sizes(rows, _) = sizes();
    x * rows as f64
}

#[test]
fn unmarked_code_can_give_a_variable_its_first_value() {
    assert_eq!(d_assigned_late(1.0, 1.0), (3.0, 3.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn one_of_two_tables(x: f64, is_quadratic: bool) -> f64 {
    let coefficients: &[f64] = if is_quadratic {
        &[1.0 / 2.0, -1.0, 0.0]
    } else {
        &[2.0, 1.0]
    };
    coefficients.iter().fold(0.0, |sum, it| sum * x + it)
}

#[test]
fn a_table_outlives_the_branch_that_borrows_it() {
    assert_eq!(d_one_of_two_tables(4.0, true, 1.0), (4.0, 3.0));
    assert_eq!(d_one_of_two_tables(4.0, false, 1.0), (9.0, 2.0));
}
