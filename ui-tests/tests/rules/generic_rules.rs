//! Rules that are generic over their numbers, and rules in the `impl` of a trait.
//!
//! Each primal is opaque, so a derivative can only come from its rule.

use autodiff_runtime::prelude::*;
use std::ops::{Add, Mul};

#[autodiff]
extern "autodiff" {
    fn dot<T>(a: &[T], b: &[T]) -> T
    where
        T: Copy + Add<Output = T> + Mul<Output = T>,
    {
        (1..a.len()).fold(a[0] * b[0], |sum, i| sum + a[i] * b[i])
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Duplicated)]
    fn dot_rev<T>(a: &[T], da: &mut [T], b: &[T], db: &mut [T], seed: T)
    where
        T: Copy + Add<Output = T> + Mul<Output = T>,
    {
        for i in 0..a.len() {
            (da[i], db[i]) = (da[i] + seed * b[i], db[i] + seed * a[i]);
        }
    }
}

autodiff_runtime::autodiff! {
    fn norm<T: Copy + Add<Output = T> + Mul<Output = T>>(x: &[T]) -> T {
        dot(x, x)
    }

    #[autodiff(Reverse, wrt(x))]
    fn fourth<T: Copy + Add<Output = T> + Mul<Output = T>>(x: &[T], finish: impl Fn(usize) -> usize) -> T {
        let x = &x[..finish(x.len())];
        norm(x) * norm(x)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    #[autodiff(Forward, wrt(x), engine = compiled, name = both_along)]
    #[autodiff(Reverse, wrt(x), engine = lifted, name = both_lifted)]
    fn both(x: &[f64], weights: &[f32]) -> f64 {
        let narrow = [x[0] as f32, x[1] as f32];
        norm(x) + f64::from(dot::<f32>(&narrow, weights))
    }
}

#[test]
fn one_rule_serves_both_precisions() {
    check_rule!(dot(&[1.0, 2.0], &[3.0, 5.0])).unwrap();
    let (x, weights, mut gradients) = ([1.0, 2.0], [3.0, 5.0], [[0.0; 2]; 2]);
    assert_eq!(d_both(&x, &mut gradients[0], &weights, 1.0), 18.0);
    assert_eq!(both_lifted(&x, &mut gradients[1], &weights, 1.0), 18.0);
    assert_eq!(gradients, [[5.0, 9.0]; 2]);
    assert_eq!(both_along(&x, &[0.0, 1.0], &weights), (18.0, 9.0));
}

#[test]
fn generic_code_calls_a_generic_rule() {
    let mut gradient = [0.0_f32; 2];
    assert_eq!(d_fourth(&[1.0, 2.0], &mut gradient, |it| it, 1.0), 25.0);
    assert_eq!(gradient, [20.0, 40.0]);
}

autodiff_runtime::autodiff! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Pair<T>(T, T);

    extern "autodiff" impl<T: Copy + Mul<Output = T>> Pair<T> {
        fn product(&self) -> T {
            self.0 * self.1
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Duplicated)]
        fn product_rev(&self, shadow: &mut Self, seed: T) {
            *shadow = Pair(seed * self.1, seed * self.0);
        }
    }

    extern "autodiff" impl<T: Copy + Add<Output = T> + Mul<Output = T>> Mul<T> for Pair<T> {
        type Output = Pair<T>;

        fn mul(self, by: T) -> Self::Output {
            Pair(self.0 * by, self.1 * by)
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
        fn mul_rev(self, by: T, seed: Self::Output) -> (Self, T) {
            (seed * by, seed.0 * self.0 + seed.1 * self.1)
        }
    }

    #[autodiff(Reverse, wrt(a, b), engine = compiled)]
    #[autodiff(Reverse, wrt(a, b), engine = lifted, name = pairs_lifted)]
    fn pairs(a: f64, b: f64) -> f64 {
        (Pair(a, b) * a).product()
    }
}

#[test]
fn a_generic_type_has_rules_for_methods_and_operators() {
    assert_eq!(d_pairs(2.0, 3.0, 1.0), (24.0, 36.0, 8.0));
    assert_eq!(pairs_lifted(2.0, 3.0, 1.0), (24.0, 36.0, 8.0));
    check_rule!(<Pair<f64> as Mul<T>>::mul(Pair(1.0, 2.0), 3.0)).unwrap();
}

#[autodiff]
mod laws {
    pub trait Law {
        fn energy(&self, x: f64) -> f64;
        fn force(&self, x: f64) -> f64;
        fn offset(&self) -> f64;
    }
}

autodiff_runtime::autodiff! {
    struct Spring {
        stiffness: f64,
    }

    extern "autodiff" impl laws::Law for Spring {
        fn energy(&self, x: f64) -> f64 {
            self.force(x) * x / 2.0
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Active)]
        fn energy_rev(&self, shadow: &mut Self, x: f64, seed: f64) -> f64 {
            shadow.stiffness += seed * x * x / 2.0;
            seed * self.force(x)
        }

        fn force(&self, x: f64) -> f64 {
            self.stiffness * x
        }

        fn offset(&self) -> f64 {
            self.stiffness * self.stiffness
        }

        #[autodiff(Forward, DuplicatedNoNeed, Const, Duplicated, of = force)]
        fn force_fwd(&self, _x: f64, dx: f64) -> f64 {
            self.stiffness * dx
        }
    }

    fn total(law: &impl laws::Law, x: f64) -> f64 {
        law.energy(x) + law.offset()
    }

    #[autodiff(Reverse, wrt(stiffness, x), engine = compiled)]
    #[autodiff(Reverse, wrt(stiffness, x), engine = lifted, name = stretched_lifted)]
    fn stretched(stiffness: f64, x: f64) -> f64 {
        total(&Spring { stiffness }, x)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    fn pulled(law: &dyn laws::Law, x: f64) -> f64 {
        law.force(x) * law.energy(x)
    }

    #[autodiff(Reverse, wrt(stiffness))]
    fn uncovered(stiffness: f64) -> f64 {
        laws::Law::force(&Spring { stiffness }, 1.0)
    }
}

#[test]
fn each_method_of_a_trait_has_its_own_rules() {
    let spring = Spring { stiffness: 3.0 };
    check_rule!(<Spring as laws::Law>::energy(&spring, 2.0)).unwrap();
    assert_eq!(d_stretched(3.0, 2.0, 1.0), (15.0, 8.0, 6.0));
    assert_eq!(stretched_lifted(3.0, 2.0, 1.0), (15.0, 8.0, 6.0));
    assert_eq!(d_pulled(&spring, 2.0, 1.0), (36.0, 54.0));
}

#[test]
#[should_panic(expected = "no rule of `force` covers `self`")]
fn a_missing_rule_is_reported_by_the_name_of_the_method() {
    d_uncovered(1.0, 1.0);
}
