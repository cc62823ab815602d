//! A macro can define a function with a name from the prelude.
use autodiff_runtime::prelude::autodiff;

macro_rules! define {
    () => {
        #[autodiff]
        fn detach(x: f64) -> f64 {
            x * x
        }
    };
}
define!();

#[autodiff(Reverse, wrt(x))]
fn cube(x: f64) -> f64 {
    detach(x) * x
}

#[test]
fn it_is_not_taken_for_ours() {
    assert_eq!(d_cube(2.0, 1.0), (8.0, 12.0));
}
