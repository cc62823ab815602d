//! The user's own macros.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn own_macro(x: &[f64]) -> f64 {
    macro_rules! square {
        ($v:expr) => {
            $v * $v
        };
    }
    square!(x[0]) + x[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn hidden_standard_macro(x: &[f64]) -> f64 {
    macro_rules! vec {
        ($a:expr, $b:expr) => {
            [$b, $a]
        };
    }
    let v = vec![x[0], x[1]];
    v[0] * 2.0 + v[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn macro_hygiene(x: &[f64]) -> f64 {
    macro_rules! twice {
        ($v:expr) => {{
            let t = 2.0;
            t * $v
        }};
    }
    macro_rules! grow { ($v:ident by $($k:expr),*) => { $($v *= $k;)* }; }
    let mut a = x[0] + 1.0;
    grow!(a by x[1], x[2] - 1.0);
    let t = x[3];
    twice!(a + 1.0) * t
}

#[autodiff(Reverse, wrt(x))]
fn macro_makes_a_variable(x: &[f64]) -> f64 {
    macro_rules! define {
        ($name:ident = $v:expr) => {
            let $name = $v;
        };
    }
    let a = x[0];
    define!(a = x[1] * a);
    a
}

ui_tests::cases! {
    own_macro by d_own_macro,
    hidden_standard_macro by d_hidden_standard_macro,
    macro_hygiene by d_macro_hygiene,
    macro_makes_a_variable by d_macro_makes_a_variable,
}
