//! A `macro_rules!` that marked code calls means there what it means to rustc.
use autodiff_runtime::prelude::*;

#[autodiff]
mod made {
    pub struct Point {
        pub t: f64,
    }

    macro_rules! function {
        ($name:ident, $own:ident, $factor:ident) => {
            pub fn $name(x: f64, $factor: f64) -> f64 {
                let $own = x * x;
                let t = $own;
                let Point { t } = Point { t };
                assert!(t >= 0.0, "{t} is a square");
                t * $factor
            }
        };
        ($name:ident, $factor:ident) => {
            function!($name, t, $factor);
        };
    }
    function!(direct, square, t);
    function!(nested, t);
}

#[autodiff(Reverse, wrt(x))]
fn through_items(x: f64) -> f64 {
    made::direct(x, 5.0) + made::nested(x, 1.0)
}

#[test]
fn a_function_that_a_macro_makes_keeps_its_variables_apart() {
    assert_eq!(d_through_items(2.0, 1.0), (24.0, 24.0));
}

macro_rules! by_kind {
    (x) => {
        100.0
    };
    ($name:ident) => {
        $name * $name
    };
    ($number:literal) => {
        10.0 * f64::abs($number)
    };
    (($($inner:tt)*)) => {
        1000.0
    };
    ($a:tt < $($b:tt)*) => {
        2000.0
    };
    ($a:tt <= $b:tt) => {
        $a * $b
    };
    ($other:expr) => {
        3.0 * $other
    };
}

macro_rules! forwarded {
    ($e:expr) => {
        by_kind!($e)
    };
}

macro_rules! magnitude {
    ($number:literal) => {
        $number.abs()
    };
}

#[autodiff(Reverse, wrt(x))]
fn chosen(x: f64) -> f64 {
    let forwarded = forwarded!(x) + forwarded!(x + x) + forwarded!(-2.0);
    forwarded + by_kind!(x <= x) + magnitude!(-1.0_f64) * x
}

#[test]
fn a_call_takes_the_rule_that_rustc_takes() {
    assert_eq!(chosen(2.0), 44.0);
    assert_eq!(d_chosen(2.0, 1.0), (44.0, 14.0));
}

macro_rules! twice {
    ($body:block) => {
        'outer: for round in 0..3 {
            if round == 2 {
                break 'outer;
            }
            $body
        }
    };
}

#[autodiff(Reverse, wrt(x))]
fn labelled(x: f64) -> f64 {
    let mut s = x;
    'outer: for _ in 0..3 {
        twice!({
            s *= x;
            if s > 0.0 {
                break 'outer;
            }
        });
    }
    s
}

#[test]
fn a_label_of_the_macro_is_not_the_callers() {
    assert_eq!(d_labelled(2.0, 1.0), (4.0, 4.0));
}

macro_rules! term {
    ($e:expr) => {
        $e * $e
    };
}

#[autodiff(Reverse, wrt(x))]
fn redefined(x: f64) -> f64 {
    let before = term!(x);
    let inside = {
        let first = term!(x);
        macro_rules! term {
            ($e:expr) => {
                3.0 * $e
            };
        }
        first + term!(x)
    };
    #[cfg(any())]
    macro_rules! term {
        ($e:expr) => {
            $e
        };
    }
    before + inside + term!(x)
}

#[test]
fn a_definition_holds_from_its_place_to_the_end_of_its_block() {
    assert_eq!(d_redefined(2.0, 1.0), (18.0, 15.0));
}

#[autodiff(Reverse, wrt(x))]
fn sized(x: f64) -> f64 {
    x * size_of_val(&x) as f64
}

#[test]
fn an_active_float_has_the_size_of_a_float() {
    assert_eq!(d_sized(2.0, 1.0), (16.0, 8.0));
}

mod namesakes {
    use autodiff_runtime::prelude::*;

    macro_rules! power {
        ($base:expr) => {
            $base * $base
        };
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn by_path(x: f64) -> f64 {
        ui_tests::power!(x) + power!(x)
    }
}

#[autodiff]
mod imported {
    use ui_tests::power;

    #[autodiff(Reverse, wrt(x))]
    pub fn by_import(x: f64) -> f64 {
        power!(x)
    }
}

#[test]
fn another_crates_macro_is_not_its_namesake_here() {
    assert_eq!(namesakes::d_by_path(2.0, 1.0), (12.0, 16.0));
    assert_eq!(imported::d_by_import(2.0, 1.0), (8.0, 12.0));
}

macro_rules! scaled {
    ($e:expr) => {
        3.0 * $e
    };
}

#[autodiff]
mod siblings {
    pub mod first {
        macro_rules! scaled {
            ($e:expr) => {
                5.0 * $e
            };
        }

        pub fn own(x: f64) -> f64 {
            scaled!(x)
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn outer(x: f64) -> f64 {
        scaled!(x) * x + first::own(x)
    }
}

#[test]
fn an_inner_modules_macro_stays_in_that_module() {
    assert_eq!(siblings::d_outer(2.0, 1.0), (22.0, 17.0));
}

macro_rules! last_sign {
    ($(+)* + $x:ident) => {
        $x * $x
    };
    ($($other:tt)*) => {
        1.0
    };
}

#[autodiff(Reverse, wrt(x))]
fn repeated(x: f64) -> f64 {
    x * last_sign!(+ + x)
}

#[test]
fn a_repetition_leaves_what_the_rest_of_its_rule_needs() {
    assert_eq!(d_repeated(2.0, 1.0), (8.0, 12.0));
}

#[autodiff]
mod members {
    macro_rules! stiffness {
        ($value:expr) => {
            const STIFFNESS: f64 = $value;
        };
    }

    macro_rules! force {
        () => {
            fn force(&self, x: f64) -> f64 {
                Self::STIFFNESS * x
            }
        };
    }

    trait Law {
        stiffness!(1.0);
        force!();
    }

    struct Steel;

    impl Law for Steel {
        stiffness!(3.0);
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn pull(x: f64) -> f64 {
        Steel.force(x)
    }
}

#[test]
fn a_macro_makes_any_member_of_a_trait_or_an_impl() {
    assert_eq!(members::d_pull(2.0, 1.0), (6.0, 3.0));
}
