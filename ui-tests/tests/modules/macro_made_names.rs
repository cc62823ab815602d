//! What macros and `cfg`s make of a module keeps a derivative compiled, and means what it does to rustc.
use autodiff_runtime::prelude::*;
use std::f64::consts::*;

macro_rules! settings {
    ($($name:ident: $value:expr),*) => { $(const $name: f64 = $value;)* };
}

settings!(LN_2: 0.5, SQRT_2: 8.0);

const WEIGHTS: [f64; 2] = [
    #[cfg(false)]
    9.0,
    #[cfg(true)]
    2.0,
    4.0,
];

macro_rules! trace {
    ($($message:tt)*) => {
        #[cfg(false)]
        eprintln!($($message)*);
    };
}

#[autodiff]
#[cfg_attr(true, inline)]
fn weighted(x: f64) -> f64 {
    trace!("x = {x}");
    WEIGHTS[0] * x
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
#[autodiff(Reverse, wrt(x), engine = lifted, name = on_tape)]
fn cost(x: f64) -> f64 {
    LN_2 * SQRT_2 * weighted(x) + PI
}

#[test]
fn made_constants_hide_a_glob() {
    assert_eq!([d_cost(0.0, 1.0), on_tape(0.0, 1.0)], [(PI, 8.0); 2]);
}

#[test]
fn a_call_site_macro_sees_its_own_block() {
    trace!("before");
    settings!(PI: 3.0);
    assert_eq!(gradient!(|x: f64| PI * weighted(x), 1.0), (6.0, 6.0));
}

mod area {
    autodiff_runtime::autodiff! {
        //! A whole file may be wrapped.
        mod square {
            pub fn square(side: f64) -> f64 { side * side }
        }
        pub use square::square;
    }
}

#[test]
fn a_function_has_the_name_of_its_private_module() {
    assert_eq!(record!(|x: f64| area::square(x), 3.0).gradient(), 6.0);
}
