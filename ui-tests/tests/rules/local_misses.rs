//! A function outside the numeric core is called through its twin, and its caller stays compiled.

use autodiff_runtime::prelude::*;

/// The identity, by way of a type that only the lifted engine takes.
macro_rules! outside {
    ($x:expr) => {
        std::collections::LinkedList::from([$x])
            .pop_front()
            .unwrap()
    };
}

#[autodiff]
mod shapes {
    mod measure {
        pub trait Area {
            fn area(&self) -> f64;

            fn squared(&self) -> f64 {
                outside!(self.area()) * self.area()
            }
        }

        pub trait Scaled<By> {
            fn scaled(&self, by: By) -> f64;
        }
    }

    mod square {
        #[derive(Clone, Copy)]
        pub struct Square {
            pub side: f64,
        }

        impl super::Area for Square {
            fn area(&self) -> f64 {
                outside!(self.side) * self.side
            }
        }

        impl super::Scaled<f64> for Square {
            fn scaled(&self, by: f64) -> f64 {
                outside!(self.side) * by
            }
        }

        impl std::ops::Mul<f64> for &Square {
            type Output = Square;

            fn mul(self, by: f64) -> Square {
                let side = outside!(self.side) * by;
                Square { side }
            }
        }

        impl Square {
            pub fn power<const N: usize>(&self) -> f64 {
                outside!(self.side).powi(N as i32)
            }

            pub fn perimeter(&self) -> f64 {
                4.0 * self.hidden() + hidden(self.side)
            }

            fn hidden(&self) -> f64 {
                outside!(self.side)
            }
        }

        fn hidden(x: f64) -> f64 {
            outside!(x) - x
        }
    }

    pub use measure::*;
    pub use square::*;

    pub fn first<T: Copy>(all: &[T]) -> T {
        outside!(all[0])
    }

    pub fn repeated<const N: usize>(x: f64) -> f64 {
        outside!(x) * N as f64
    }

    pub fn twice<const N: usize>(x: f64) -> f64 {
        2.0 * repeated::<N>(x)
    }

    pub fn area_of(shape: &impl Area) -> f64 {
        outside!(shape.area())
    }
}

#[autodiff]
use shapes::{Area, Scaled, Square};

autodiff_runtime::autodiff! {
    #[autodiff(Reverse, wrt(side), engine = compiled)]
    #[autodiff(Forward, wrt(side), engine = compiled, name = members_along)]
    fn members(side: f64) -> f64 {
        let square = Square { side };
        square.area() + square.squared() + square.scaled(side) + (&square * 3.0).side
    }

    #[autodiff(Reverse, wrt(side), engine = compiled)]
    fn generics(side: f64) -> f64 {
        let square = shapes::first(&[Square { side }]);
        square.power::<3>() + shapes::twice::<5>(shapes::first::<f64>(&[side])) + shapes::area_of(&square)
    }

    #[autodiff(Reverse, wrt(side), engine = compiled)]
    fn private(side: f64) -> f64 {
        Square { side }.perimeter()
    }
}

#[test]
fn methods_of_traits() {
    // 2s² + s⁴ + 3s
    assert_eq!(d_members(2.0, 1.0), (30.0, 43.0));
    assert_eq!(members_along(2.0, 1.0), (30.0, 43.0));
}

#[test]
fn generic_functions_and_turbofishes() {
    // s³ + 10s + s²
    assert_eq!(d_generics(2.0, 1.0), (32.0, 26.0));
}

#[test]
fn a_private_function_is_reached_through_its_caller() {
    assert_eq!(d_private(2.0, 1.0), (8.0, 4.0));
}

autodiff_runtime::autodiff! {
    /// The mean of the values at 1 and 3.
    fn mean<F: Fn(f64) -> f64>(f: F) -> f64 {
        let values = std::collections::LinkedList::from([f(1.0), f(3.0)]);
        values.iter().sum::<f64>() / 2.0
    }

    fn mean_of_object(f: &dyn Fn(f64) -> f64) -> f64 {
        mean(f)
    }

    fn square(t: f64) -> f64 {
        t * t
    }

    struct Wave {
        height: f64,
        weights: Vec<f64>,
    }

    impl Wave {
        fn mean_height(&self) -> f64 {
            mean(|t| self.height * t)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    #[autodiff(Forward, wrt(x), engine = compiled, name = closures_along)]
    fn closures(x: &[f64], data: &[f64]) -> f64 {
        let (mut total, half) = (0.0, 0.5);
        for i in 0..2 {
            total += mean(|t| half * t * x[i] * data[i]);
        }
        let line = |t: f64| total * t;
        let wave = Wave { height: x[0], weights: vec![x[1]] };
        mean(|t| line(t) + 1.0) + mean_of_object(&|t| t * x[1] * x[1]) + mean(square) + wave.mean_height() * wave.weights[0]
    }

    #[autodiff(Reverse, wrt(x))]
    fn counted(x: f64) -> f64 {
        let mut calls = 0.0;
        let mut f = |t: f64| {
            calls += 1.0;
            t * x
        };
        each(&mut f) * calls
    }

    fn each(f: &mut impl FnMut(f64) -> f64) -> f64 {
        outside!(f(1.0)) + f(2.0)
    }
}

#[test]
fn closures_take_their_captures_along() {
    // 2(5a + 7b) + 1 + 2b² + 5 + 2ab
    let (x, data, mut gradient) = ([2.0, 3.0], [5.0, 7.0], [0.0; 2]);
    assert_eq!(d_closures(&x, &mut gradient, &data, 1.0), 98.0);
    assert_eq!(gradient, [16.0, 30.0]);
    assert_eq!(closures_along(&x, &[0.0, 1.0], &data), (98.0, 30.0));
}

#[test]
fn a_closure_that_changes_its_captures_is_right() {
    assert_eq!(d_counted(5.0, 1.0), (30.0, 6.0));
}

autodiff_runtime::autodiff! {
    trait Force {
        fn at(&self, x: f64) -> f64;

        fn work(&self, x: f64) -> f64 {
            self.at(x) * x
        }
    }

    struct Linear(f64);
    struct Constant;
    struct Quadratic;

    impl Force for Linear {
        fn at(&self, x: f64) -> f64 {
            self.0 * x
        }

        fn work(&self, x: f64) -> f64 {
            self.0 * x * x / 2.0
        }
    }

    impl Force for Constant {
        fn at(&self, _: f64) -> f64 {
            1.0
        }
    }

    impl Force for Quadratic {
        fn at(&self, x: f64) -> f64 {
            outside!(x) * x
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    #[autodiff(Forward, wrt(x), engine = compiled, name = objects_along)]
    fn objects(x: f64, first: &dyn Force, others: &[Box<dyn Force>]) -> f64 {
        let mut total = first.work(x);
        for force in others {
            total += force.at(x) + force.work(x);
        }
        total
    }
}

#[test]
fn objects_that_come_in_as_constants() {
    let others: [Box<dyn Force>; 3] = [
        Box::new(Constant),
        Box::new(Quadratic),
        Box::new(Linear(4.0)),
    ];
    // 3x² + (1 + x) + (x² + x³) + (4x + 2x²)
    assert_eq!(d_objects(2.0, &Linear(6.0), &others, 1.0), (43.0, 41.0));
    assert_eq!(objects_along(2.0, 1.0, &Linear(6.0), &others), (43.0, 41.0));
}

autodiff_runtime::autodiff! {
    fn entry(table: &[f64], at: usize, x: f64) -> f64 {
        outside!(table[at] * x)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    fn tabulated(x: f64, table: &[f64]) -> f64 {
        let whole: f64 = (0..table.len()).map(|at| entry(table, at, x)).sum();
        whole + table.chunks(2).map(|pair| entry(pair, 1, x)).sum::<f64>()
    }

    trait Memory {
        fn keep(&self, x: f64);
        fn kept(&self, by: f64) -> f64;
    }

    struct Last(std::cell::Cell<f64>);

    impl Memory for Last {
        fn keep(&self, x: f64) {
            self.0.set(x);
        }

        fn kept(&self, by: f64) -> f64 {
            self.0.get() * by
        }
    }

    #[autodiff(Reverse, wrt(x))]
    fn remembered(x: f64, memory: &dyn Memory) -> f64 {
        memory.keep(x);
        memory.kept(x)
    }
}

#[test]
fn a_constant_table_is_not_copied_for_each_call() {
    // A copy for each call would move 10¹⁰ numbers.
    let table = Vec::from_iter((0..100_000).map(|at| f64::from(at % 4)));
    assert_eq!(d_tabulated(2.0, &table, 1.0), (500_000.0, 250_000.0));
}

#[test]
fn a_cell_in_a_constant_carries_a_derivative_from_call_to_call() {
    assert_eq!(d_remembered(3.0, &Last(0.0.into()), 1.0), (9.0, 6.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn boxed(x: f64, force: Box<dyn Force>) -> f64 {
    force.at(x) * x
}

#[test]
fn an_object_that_comes_in_by_value() {
    assert_eq!(d_boxed(2.0, Box::new(Quadratic), 1.0), (8.0, 12.0));
}

#[autodiff]
extern "autodiff" {
    fn weighted(x: f64, #[autodiff(passive)] weight: impl Fn(usize) -> f64) -> f64 {
        x * weight(2)
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn weighted_rev(_x: f64, _weight: impl Fn(usize) -> f64, seed: f64) -> f64 {
        seed * 5.0
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn with_weights(x: f64, weights: &[f64]) -> f64 {
    weighted(x, |at| weights[at]) * x
}

#[test]
fn a_rule_takes_a_passive_closure() {
    assert_eq!(d_with_weights(2.0, &[0.0, 0.0, 5.0], 1.0), (20.0, 20.0));
}
