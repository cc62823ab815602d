//! Options, whose payloads may be read only where they are present.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn previous_item(x: &[f64]) -> f64 {
    let mut previous: Option<f64> = None;
    let mut total = 0.0;
    for &v in x {
        if let Some(p) = previous {
            total += p * v;
        }
        previous = Some(v);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn previous_item_untyped(x: &[f64]) -> f64 {
    let mut previous = None;
    let mut total = 0.0;
    for &v in x {
        if let Some(p) = previous {
            let q: f64 = p;
            total += q * v;
        }
        previous = Some(v);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn best_so_far(x: &[f64]) -> f64 {
    let mut best: Option<(usize, f64)> = None;
    for (i, &v) in x.iter().enumerate() {
        match best {
            Some((_, b)) if b >= v => {}
            _ => best = Some((i, v)),
        }
    }
    let (i, b) = best.unwrap();
    b * i as f64
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn best_by_map_or(x: &[f64]) -> f64 {
    let mut best = None;
    for &v in x {
        if best.map_or(true, |b| v > b) {
            best = Some(v);
        }
    }
    best.unwrap_or(0.0)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn previous_row(x: &[f64]) -> f64 {
    let mut previous: Option<Vec<f64>> = None;
    let mut total = 0.0;
    for row in x.chunks(2) {
        if let Some(p) = &previous {
            total += p[0] * row[1];
        }
        previous = Some(row.to_vec());
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn previous_reference(x: &[f64]) -> f64 {
    let mut previous: Option<&f64> = None;
    let mut total = 0.0;
    for v in x {
        if let Some(p) = previous {
            total += p * v;
        }
        previous = Some(v);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn absent_element_chosen(x: &[f64]) -> f64 {
    let found = if x[0] > 0.0 { x.get(9) } else { x.get(1) };
    found.map_or(x[2], |v| v * v)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn ends_of_nothing(x: &[f64]) -> f64 {
    let none = &x[..0];
    none.last().copied().unwrap_or(x[1]) * none.first().map_or(x[2], |v| *v)
        + none.split_last().map_or(0.0, |(a, r)| a + r.len() as f64)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn absent_row(x: &[f64]) -> f64 {
    let rows = vec![x[..2].to_vec(), x[2..].to_vec()];
    let mut total = 0.0;
    for i in 0..4 {
        if let Some(row) = rows.get(i) {
            total += row[1] * row[0];
        }
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn options_in_a_vector(x: &[f64]) -> f64 {
    let mut slots: Vec<Option<f64>> = vec![None; 4];
    slots[2] = Some(x[0] * x[1]);
    slots.iter().map(|s| s.unwrap_or(x[2])).product()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn memo_table(x: &[f64]) -> f64 {
    let mut memo = [None; 3];
    let mut total = 0.0;
    for (i, &v) in x.iter().enumerate() {
        total += match memo[i % 3] {
            Some(m) => m * v,
            None => {
                memo[i % 3] = Some(v.sin());
                v
            }
        };
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn option_changed_in_place(x: &[f64]) -> f64 {
    let mut o = Some(x[0]);
    if let Some(v) = &mut o {
        *v *= x[1];
    }
    if let Some(ref mut v) = o {
        *v += x[2];
    }
    let taken = o.take();
    taken.unwrap() + o.unwrap_or(x[3])
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn option_combinators(x: &[f64]) -> f64 {
    let a = Some(x[0]).filter(|v| *v > 0.0).or(Some(x[1])).unwrap();
    let b = (x[2] > 1.0)
        .then(|| x[2] * x[3])
        .map_or_else(|| x[4], |v| v * 2.0);
    let c = (x[5] > 0.0).then_some(x[5]).is_some_and(|v| v > 0.5);
    if c { a * b } else { a + b }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn stack_machine(x: &[f64]) -> f64 {
    let mut stack = Vec::new();
    for &v in x {
        if let Some(&top) = stack.last() {
            stack.push(v * top);
        } else {
            stack.push(v);
        }
    }
    let mut total = 0.0;
    while let Some(v) = stack.pop() {
        total = total * 0.5 + v;
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn checked_index(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        if let Some(j) = i.checked_sub(2) {
            total += x[i] * x[j];
        }
    }
    total
}

#[autodiff]
mod optional_field {

    struct Filter {
        last: Option<f64>,
        gain: f64,
    }

    impl Filter {
        fn feed(&mut self, v: f64) -> f64 {
            let out = match self.last {
                Some(l) => l + self.gain * (v - l),
                None => v,
            };
            self.last = Some(out);
            out
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut filter = Filter {
            last: None,
            gain: x[0],
        };
        x.iter().map(|&v| filter.feed(v)).sum()
    }
}

#[autodiff]
mod none_as_argument {

    fn scaled(v: f64, by: Option<f64>) -> f64 {
        match by {
            Some(k) => v * k,
            None => v,
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        scaled(x[0], None) + scaled(x[1], Some(x[2]))
    }
}

#[autodiff]
mod none_as_argument_to_methods {

    fn scaled(v: f64, by: Option<f64>) -> f64 {
        v * by.unwrap_or(2.0) + by.map(|k| k.sin() * v).unwrap_or_default()
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        scaled(x[0], None) + scaled(x[1], Some(x[2]))
    }
}

#[autodiff]
mod absent_element_returned {

    fn at(x: &[f64], i: usize) -> Option<&f64> {
        if i == 0 {
            return None;
        }
        x.get(i)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        at(x, 9).copied().unwrap_or(x[0]) * at(x, 2).unwrap()
    }
}

#[autodiff]
mod question_mark {

    fn ratio(x: &[f64], i: usize) -> Option<f64> {
        let a = x.get(i)?;
        let b = x.first()?;
        Some(a / b)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        ratio(x, 1).unwrap_or(0.0) + ratio(x, 7).unwrap_or(x[3])
    }
}

ui_tests::cases! {
    previous_item by d_previous_item,
    previous_item_untyped by d_previous_item_untyped,
    best_so_far by d_best_so_far,
    best_by_map_or by d_best_by_map_or,
    previous_row by d_previous_row,
    previous_reference by d_previous_reference,
    optional_field in optional_field,
    none_as_argument in none_as_argument,
    none_as_argument_to_methods in none_as_argument_to_methods,
    absent_element_chosen by d_absent_element_chosen,
    absent_element_returned in absent_element_returned,
    ends_of_nothing by d_ends_of_nothing,
    absent_row by d_absent_row,
    options_in_a_vector by d_options_in_a_vector,
    memo_table by d_memo_table,
    question_mark in question_mark,
    option_changed_in_place by d_option_changed_in_place,
    option_combinators by d_option_combinators,
    stack_machine by d_stack_machine,
    checked_index by d_checked_index,
}
