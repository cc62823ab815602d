//! Passive values that are borrowed, moved or dropped, each at its proper time.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use crate::helpers;
use autodiff_runtime::prelude::*;
use ui_tests::note;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn borrow_ends_with_its_statement(x: &[f64]) -> f64 {
    let cell = std::cell::RefCell::new(2.0_f64);
    let a = x[0] * *cell.borrow();
    *cell.borrow_mut() += 1.0;
    a * *cell.borrow()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn borrowed_temporary_iterated(x: &[f64]) -> f64 {
    let cell = std::cell::RefCell::new(vec![1.0_f64, 2.0]);
    let mut total = 0.0;
    for w in cell.borrow().iter() {
        total += x[0] * w;
    }
    cell.borrow_mut().push(3.0);
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn guard_and_early_exit(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..4 {
        let _g = helpers::Guard(i as f64);
        if x[i] < 0.0 {
            continue;
        }
        if i == 3 {
            break;
        }
        total += x[i] * note(9.0);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn cell_read_twice(x: &[f64]) -> f64 {
    let cell = std::cell::Cell::new(1.0_f64);
    let mut total = 0.0;
    for v in x {
        total += v * cell.get();
        cell.set(cell.get() * 2.0);
    }
    total
}

#[autodiff]
mod unseen_vector_lent {
    use crate::helpers;

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let s = helpers::settings();
        dot(&s.weights, x) + dot(&s.weights[1..], x) + s.weights[0] * x[0]
    }
}

#[autodiff]
mod guards_drop_in_order {
    use crate::helpers;
    use ui_tests::note;

    fn guarded(v: f64) -> f64 {
        let _g = helpers::Guard(8.0);
        v * note(9.0)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let _outer = helpers::Guard(1.0);
        let a = {
            let _inner = helpers::Guard(2.0);
            x[0] * note(3.0)
        };
        let _ = helpers::Guard(4.0);
        helpers::Guard(5.0);
        a * note(6.0) * guarded(x[1]) * note(7.0)
    }
}

#[autodiff]
mod guard_passed_by_value {
    use crate::helpers;
    use ui_tests::note;

    fn consume(_g: helpers::Guard, v: f64) -> f64 {
        v * note(3.0)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        consume(helpers::Guard(1.0), x[0]) * note(2.0)
    }
}

#[autodiff]
mod guard_lent {
    use crate::helpers;
    use ui_tests::note;

    fn peek(_g: &helpers::Guard, v: f64) -> f64 {
        v
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        peek(&helpers::Guard(1.0), x[0]) * 2.0;
        x[1] * note(2.0)
    }
}

mod cloned_table_given_away {
    use autodiff_runtime::prelude::*;

    fn weights() -> Vec<f64> {
        vec![1.0, 2.0]
    }
    fn consume(v: Vec<f64>) -> f64 {
        v.into_iter().sum()
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let table = weights();
            let copy = table.clone();
            x[0] * consume(copy) + x[1] * table[1]
        }
    }
}

mod typed_table_given_away {
    use autodiff_runtime::prelude::*;

    fn weights() -> Vec<f64> {
        vec![1.0, 2.0]
    }
    fn consume(v: Vec<f64>) -> f64 {
        v.into_iter().sum()
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let table: Vec<f64> = weights();
            let copy = table.clone();
            let part = table[1..].to_vec();
            x[0] * consume(copy) + x[1] * table[1] * consume(part)
        }
    }
}

#[autodiff]
mod copy_outlives_a_change {
    use crate::helpers;

    fn copy(w: &[f64]) -> Vec<f64> {
        w.to_vec()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut s = helpers::settings();
        let before = copy(&s.weights);
        s.weights[0] = 7.0;
        x[0] * before[0] + x[1] * s.weights[0]
    }
}

mod unmarked_code_fills_a_buffer {
    use autodiff_runtime::prelude::*;
    use ui_tests::note;

    fn fill(b: &mut [f64], l: &mut Vec<f64>, n: &mut usize) {
        for v in b {
            *v += note(1.0);
        }
        l.push(note(2.0));
        *n += 1;
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let mut buffer = [0.0; 3];
            let mut list = vec![1.0];
            let mut count = 0usize;
            fill(&mut buffer, &mut list, &mut count);
            fill(&mut buffer[1..], &mut list, &mut count);
            x[count] * buffer[2] + x[0] * list[2] * list.len() as f64
        }
    }
}

ui_tests::cases! {
    unseen_vector_lent in unseen_vector_lent,
    borrow_ends_with_its_statement by d_borrow_ends_with_its_statement,
    borrowed_temporary_iterated by d_borrowed_temporary_iterated,
    guards_drop_in_order in guards_drop_in_order,
    guard_passed_by_value in guard_passed_by_value,
    guard_and_early_exit by d_guard_and_early_exit,
    guard_lent in guard_lent,
    cloned_table_given_away in cloned_table_given_away::marked,
    typed_table_given_away in typed_table_given_away::marked,
    copy_outlives_a_change in copy_outlives_a_change,
    unmarked_code_fills_a_buffer in unmarked_code_fills_a_buffer::marked,
    cell_read_twice by d_cell_read_twice,
}
