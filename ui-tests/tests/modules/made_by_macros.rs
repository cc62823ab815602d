//! Marked code that a `macro_rules!` writes keeps its fragments whole and its variables apart.
use autodiff_runtime::prelude::*;

macro_rules! with_fragments {
    ($sum:expr, $negative:expr, $low:literal, $check:stmt) => {
        #[autodiff(Reverse, wrt(x))]
        fn grouped(x: f64, case: i32) -> f64 {
            $check;
            let whole = $sum;
            match case {
                $low..=0 => x * $sum,
                1 => $sum * x - $sum,
                2 => x * $negative.abs(),
                _ => x * whole * f64::from($sum as i32),
            }
        }

        fn at_the_call_site() -> (f64, f64) {
            gradient!(|x: f64| x / $sum, 6.0)
        }
    };
}
with_fragments!(1.5 + 1.5, -4.0_f64, -1, let _unused = 1);

#[test]
fn a_fragment_is_one_operand() {
    let wanted = [(6.0, 3.0), (3.0, 3.0), (8.0, 4.0), (18.0, 9.0)];
    for (case, (value, slope)) in (0..).zip(wanted) {
        assert_eq!(grouped(2.0, case), value);
        assert_eq!(d_grouped(2.0, case, 1.0), (value, slope));
    }
    assert_eq!(at_the_call_site(), (2.0, 1.0 / 3.0));
}

macro_rules! with_parameter {
    ($factor:ident) => {
        #[autodiff(Reverse, wrt(x))]
        fn scaled_square(x: f64, $factor: f64) -> f64 {
            let t = x * x;
            t * $factor
        }
    };
}
with_parameter!(t);

macro_rules! slopes {
    ($curvature:expr) => {{
        let c = 10.0;
        let (value, slope) = gradient!(|x: f64| x * c + $curvature * x * x, 1.0);
        (
            value,
            slope,
            hessian!(|x: f64| x * c + $curvature * x * x, 1.0).2[(0, 0)],
        )
    }};
}

#[test]
fn a_macro_and_its_caller_may_use_one_name() {
    assert_eq!(d_scaled_square(2.0, 5.0, 1.0), (20.0, 20.0));
    let (c, x) = (2.0, 3.0);
    assert_eq!(slopes!(c), (12.0, 14.0, 4.0));
    assert_eq!(slopes!(x), (13.0, 16.0, 6.0));
}
