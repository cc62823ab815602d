//! What a false `cfg` leaves out of a function is left out of its derivative.
#![allow(clippy::non_minimal_cfg, unused_parens, unused_variables)]
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x))]
fn elements(x: f64) -> f64 {
    let array = [
        x,
        #[cfg(any())]
        (x * x),
        #[cfg(all())]
        (2.0 * x),
    ];
    let mut vector = vec![
        #[cfg(any())]
        (x * x),
        x,
    ];
    vector.push(x);
    let tuple = (
        #[cfg_attr(all(), cfg(any()))]
        7.0,
        x,
        3.0,
    );
    let (a, b);
    (
        a,
        #[cfg(any())]
        _,
        b,
    ) = (x, 1.0);
    array.iter().chain(&vector).sum::<f64>() + tuple.0 * tuple.1 + a * b
}

#[test]
fn an_element_is_left_out() {
    assert_eq!(d_elements(2.0, 1.0), (18.0, 9.0));
}

macro_rules! square_twice {
    ($s:ident) => {
        $s *= $s;
        $s *= $s;
    };
}

#[autodiff(Reverse, wrt(x))]
fn statements(x: f64) -> f64 {
    let mut s = x;
    #[cfg(any())]
    (s *= x);
    #[cfg(any())]
    square_twice!(s);
    #[cfg(all())]
    square_twice!(s);
    #[cfg(any())]
    let s = 1_usize;
    for _ in 0..2 {
        #[cfg(any())]
        continue;
        #[cfg(any())]
        break;
        s += x;
    }
    #[cfg(all())]
    {
        s * 2.0
    }
    #[cfg(any())]
    {
        s
    }
}

#[test]
fn a_statement_is_left_out() {
    assert_eq!(d_statements(2.0, 1.0), (40.0, 68.0));
}

#[autodiff]
struct Pair(#[cfg(any())] usize, f64, #[cfg(all())] f64);

#[autodiff]
impl Pair {
    fn times(&self, #[cfg(any())] unused: f64, factor: f64) -> f64 {
        self.0 * self.1 * factor
    }
}

#[autodiff]
fn difference(a: f64, #[cfg(any())] b: f64, c: f64, #[cfg(all())] d: f64) -> f64 {
    a - c * d
}

#[autodiff(Reverse, wrt(x))]
fn positions(x: f64) -> f64 {
    let pair = Pair(
        #[cfg(any())]
        1,
        x,
        3.0,
    );
    let double = |#[cfg(any())] unused: f64, y: f64| 2.0 * y;
    pair.times(
        #[cfg(any())]
        5.0,
        x,
    ) + difference(
        double(x),
        #[cfg(any())]
        x,
        x,
        #[cfg(all())]
        7.0,
    )
}

#[autodiff(Reverse, wrt(x))]
fn fewer_parameters(x: f64) -> f64 {
    difference(x, x, 3.0)
}

#[test]
fn later_arguments_and_fields_move_up() {
    assert_eq!(d_positions(2.0, 1.0), (2.0, 7.0));
    assert_eq!(d_fewer_parameters(2.0, 1.0), (-4.0, -2.0));
}
