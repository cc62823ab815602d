//! Unmarked code that macros make or call.
use autodiff_runtime::prelude::*;

mod vectors {
    macro_rules! define_square {
        ($name:ident, $factor:expr) => {
            macro_rules! $name {
                ($x:expr) => {{
                    let value = $x;
                    $factor * value * value
                }};
            }
        };
    }
    define_square!(square, HALF);
    const HALF: f64 = 0.5;

    #[derive(Clone, Copy)]
    pub struct Vector(f64, f64);

    macro_rules! operators {
        ($($trait:ident $method:ident $sign:tt)*) => {$(
            impl std::ops::$trait for Vector {
                type Output = Vector;
                fn $method(self, other: Vector) -> Vector {
                    Vector(self.0 $sign other.0, self.1 $sign other.1)
                }
            }
        )*};
    }
    operators!(Add add + Sub sub - Mul mul *);

    macro_rules! getters {
        ($($name:ident $index:tt)*) => {$(
            pub fn $name(self) -> f64 {
                self.$index
            }
        )*};
    }

    impl Vector {
        getters!(x 0 y 1);

        pub fn new(x: f64, y: f64) -> Vector {
            assert!(square!(x) < 1e9, "{x} is over {HALF}");
            Vector(x, y)
        }

        pub fn energy(self) -> f64 {
            let value = self.y();
            square!(self.x()) + square!(value + 0.0)
        }
    }
}

use vectors::Vector;

#[autodiff(Reverse, wrt(t))]
fn energy(t: f64) -> f64 {
    let v = Vector::new(t, 2.0 * t);
    (v * v + v - Vector::new(t, 0.0)).energy()
}

#[test]
fn operators_members_and_macros_that_macros_make() {
    // (t⁴ + (4t² + 2t)²) / 2
    assert_eq!(d_energy(1.0, 1.0), (18.5, 62.0));
}
