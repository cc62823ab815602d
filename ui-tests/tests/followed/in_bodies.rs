//! A derivative that stands in a function's body follows its calls as any other does.
use autodiff_runtime::prelude::*;

fn cube(x: f64) -> f64 {
    x * x * x
}

#[test]
fn to_its_neighbours_and_out_of_the_body() {
    struct Area(f64);

    fn square(x: f64) -> Area {
        Area(x * x)
    }

    #[autodiff(Reverse, wrt(x))]
    #[autodiff(Reverse, name = on_tape, wrt(x), engine = lifted)]
    fn sum(x: f64) -> f64 {
        square(x).0 + cube(x)
    }

    assert_eq!(d_sum(2.0, 1.0), (12.0, 16.0));
    assert_eq!(on_tape(2.0, 1.0), (12.0, 16.0));
}
