//! Rules over structs, methods, generics, `f32` and `&mut` outputs serve both modes and all lanes.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use ui_tests::all_close;

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

/// Neither `Clone` nor marked.
pub struct Angles {
    sin: f64,
    cos: f64,
}

autodiff_runtime::autodiff! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Arm {
        length: f64,
        joints: u32,
    }

    #[autodiff_custom_tape = Angles]
    extern "autodiff" impl Arm {
        fn tip(&self, angle: f64) -> (Angles, [f64; 2]) {
            RUNS.set(RUNS.get() + 1);
            let (sin, cos) = angle.sin_cos();
            (Angles { sin, cos }, [self.length * cos, self.length * sin])
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Active)]
        fn tip_rev(&self, shadow: &mut Self, _angle: f64, seed: [f64; 2], tape: &Angles) -> f64 {
            shadow.length += seed[0] * tape.cos + seed[1] * tape.sin;
            self.length * (seed[1] * tape.cos - seed[0] * tape.sin)
        }

        #[autodiff(Forward, Duplicated, Const, Duplicated, width = 2)]
        fn tip_lanes(&self, angle: f64, first: f64, second: f64) -> [[f64; 2]; 3];
    }

    extern "autodiff" {
        fn prefix_sums(x: &[f32], out: &mut Vec<f32>) -> usize {
            out.clear();
            out.extend(x.iter().scan(0.0, |sum, x| {
                *sum += x * x;
                Some(*sum)
            }));
            x.len()
        }

        #[autodiff(Forward, Const, Duplicated, Duplicated)]
        fn prefix_sums_fwd(x: &[f32], dx: &[f32], _out: &mut Vec<f32>, dout: &mut Vec<f32>) -> usize {
            dout.clear();
            dout.extend(x.iter().zip(dx).scan(0.0, |sum, (x, dx)| {
                *sum += 2.0 * x * dx;
                Some(*sum)
            }));
            x.len()
        }
    }

    extern "autodiff" {
        fn length<const N: usize>(x: [f64; N]) -> f64 {
            x.iter().map(|x| x * x).sum::<f64>().sqrt()
        }

        /// Zero at the origin, where the body's own derivative is NaN.
        #[autodiff(Reverse, Active, Active)]
        fn length_rev<const N: usize>(x: [f64; N], seed: f64) -> (f64, [f64; N]) {
            let length = length(x);
            (length, x.map(|x| if length == 0.0 { 0.0 } else { seed * x / length }))
        }
    }

    extern "autodiff" {
        fn add_product(total: &mut [f64], a: &[f64], by: f64) {
            total.iter_mut().zip(a).for_each(|(total, a)| *total += by * a);
        }

        #[autodiff(Reverse, Duplicated, Duplicated, Active)]
        fn add_product_rev(_: &mut [f64], seeds: &mut [f64], a: &[f64], da: &mut [f64], by: f64) -> f64 {
            da.iter_mut().zip(&*seeds).for_each(|(da, seed)| *da += by * seed);
            a.iter().zip(&*seeds).map(|(a, seed)| a * seed).sum()
        }
    }
}

/// Neither marked nor `Clone`.
pub struct Counter(u32);

#[autodiff]
extern "autodiff" {
    fn with_workspace(x: f64, scale: f64, scratch: &mut [f64], counter: &mut Counter) -> f64 {
        counter.0 += 1;
        scratch[0] = x * x;
        scale * scratch[0]
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const, Const, Const)]
    fn with_workspace_rev(x: f64, scale: f64, _: &mut [f64], _: &mut Counter, seed: f64) -> f64 {
        2.0 * x * scale * seed
    }
}

#[autodiff(Reverse, wrt(x), name = reuse_rev)]
#[autodiff(Forward, wrt(x), name = reuse_fwd, engine = compiled)]
#[autodiff(Reverse, wrt(x), name = reuse_lifted, engine = lifted)]
fn reuse(mut x: f64, counter: &mut Counter) -> f64 {
    let mut scratch = vec![0.0; 1];
    for _ in 0..2 {
        x = with_workspace(x, 2.0, &mut scratch, counter);
    }
    x + scratch[0]
}

#[test]
fn a_workspace_carries_no_derivative() {
    // 8 x⁴, plus a constant 4 x⁴.
    let counter = &mut Counter(0);
    let got = [
        reuse_rev(1.0, counter, 1.0),
        reuse_fwd(1.0, 1.0, counter),
        reuse_lifted(1.0, counter, 1.0),
    ];
    assert_eq!((got, counter.0), ([(12.0, 32.0); 3], 6));
}

#[autodiff(Reverse, wrt(arm, angle), name = height_rev, engine = compiled)]
#[autodiff(Reverse, wrt(arm, angle), name = height_rev_lifted, engine = lifted)]
#[autodiff(Reverse, wrt(angle), name = height_seeds, width = 2, engine = compiled)]
#[autodiff(Reverse, wrt(angle), name = height_seeds_lifted, width = 2, engine = lifted)]
#[autodiff(Forward, wrt(arm, angle), name = height_fwd, width = 2, engine = compiled)]
#[autodiff(Forward, wrt(arm, angle), name = height_fwd_lifted, width = 2, engine = lifted)]
fn height(arm: &Arm, angle: f64) -> f64 {
    let tip = arm.tip(angle);
    tip[1] + 2.0 * tip[0]
}

#[test]
fn a_method_with_a_tape() {
    let (sin, cos) = 0.5_f64.sin_cos();
    let (by_length, by_angle) = (sin + 2.0 * cos, 3.0 * (cos - 2.0 * sin));
    for reverse in [height_rev, height_rev_lifted] {
        let mut shadow = arm(10.0);
        let got = reverse(&arm(3.0), &mut shadow, 0.5, 1.0).1;
        all_close(&[shadow.length, got], &[10.0 + by_length, by_angle]);
    }
    for forward in [height_fwd, height_fwd_lifted] {
        let lanes = forward(&arm(3.0), &arm(1.0), &arm(0.0), 0.5, 0.0, 1.0);
        all_close(&lanes[1..], &[by_length, by_angle]);
    }
    for seeded in [height_seeds, height_seeds_lifted] {
        all_close(
            &seeded(&arm(3.0), 0.5, [1.0, 2.0]).1,
            &[by_angle, 2.0 * by_angle],
        );
    }
    assert_eq!(RUNS.get(), 6, "the primal runs once per call");
}

#[autodiff(Reverse, wrt(x), name = sums_rev)]
#[autodiff(Reverse, wrt(x), name = sums_rev_lifted, engine = lifted)]
#[autodiff(Forward, wrt(x), name = sums_fwd)]
#[autodiff(Forward, wrt(x), name = sums_fwd_lifted, engine = lifted)]
fn sums(x: &[f32]) -> f32 {
    let mut out = Vec::new();
    let count = prefix_sums(x, &mut out);
    out[0] * out[count - 1]
}

#[test]
fn an_output_that_grows_in_single_precision() {
    // x0² (x0² + x1²).
    for reverse in [sums_rev, sums_rev_lifted] {
        let mut dx = [0.0; 2];
        assert_eq!((reverse(&[1.0, 2.0], &mut dx, 1.0), dx), (5.0, [12.0, 4.0]));
    }
    for forward in [sums_fwd, sums_fwd_lifted] {
        assert_eq!(forward(&[1.0, 2.0], &[1.0, 1.0]), (5.0, 16.0));
    }
}

#[autodiff(Reverse, wrt(x), name = distance_rev, engine = compiled)]
#[autodiff(Reverse, wrt(x), name = distance_rev_lifted, engine = lifted)]
#[autodiff(Forward, wrt(x), name = distance_fwd, engine = compiled)]
#[autodiff(Forward, wrt(x), name = distance_fwd_lifted, engine = lifted)]
fn distance(x: f64) -> f64 {
    length([3.0 * x, 4.0 * x])
}

#[test]
fn a_generic_rule_replaces_the_bodys_derivative() {
    for derivative in [
        distance_rev,
        distance_rev_lifted,
        distance_fwd,
        distance_fwd_lifted,
    ] {
        all_close(&[derivative(2.0, 1.0).1], &[5.0]);
        assert_eq!(derivative(0.0, 1.0), (0.0, 0.0));
    }
}

#[autodiff(Reverse, wrt(by), name = updated_rev, engine = compiled)]
#[autodiff(Reverse, wrt(by), name = updated_rev_lifted, engine = lifted)]
#[autodiff(Forward, wrt(by), name = updated_fwd, engine = compiled)]
#[autodiff(Forward, wrt(by), name = updated_fwd_lifted, engine = lifted)]
fn updated(by: f64) -> f64 {
    let mut total = [1.0, 2.0];
    for _ in 0..2 {
        let old = total;
        add_product(&mut total, &old, by);
    }
    total[0] + total[1]
}

#[test]
fn an_update_in_place() {
    // 3 (1 + by)².
    for derivative in [
        updated_rev,
        updated_rev_lifted,
        updated_fwd,
        updated_fwd_lifted,
    ] {
        assert_eq!(derivative(1.0, 1.0), (12.0, 12.0));
    }
}

fn arm(length: f64) -> Arm {
    Arm { length, joints: 1 }
}

#[test]
fn a_declaration_goes_through_the_groups_rules() {
    assert_eq!(
        arm(2.0).tip_lanes(0.0, 1.0, 3.0),
        [[2.0, 0.0], [0.0, 2.0], [0.0, 6.0]]
    );
}

#[test]
fn rules_can_be_called_directly() {
    let mut shadow = arm(0.0);
    assert_eq!(arm(2.0).tip_rev(&mut shadow, 0.0, [5.0, 7.0]), 14.0);
    assert_eq!(shadow, arm(5.0));
    assert_eq!(length_rev([3.0, 4.0], 5.0), (5.0, [3.0, 4.0]));
    let (mut total, mut da) = ([1.0], [0.0]);
    assert_eq!(
        add_product_rev(&mut total, &mut [2.0], &[3.0], &mut da, 5.0),
        6.0
    );
    assert_eq!((total, da), ([16.0], [10.0]));
}

#[test]
fn the_checker_passes_them() {
    check_rule!(Arm::tip(&arm(2.0), 0.5)).unwrap();
    check_rule!(prefix_sums(&[1.0, 2.0], &mut Vec::new())).unwrap();
    check_rule!(length([3.0, 4.0])).unwrap();
    check_rule!(add_product(&mut [1.0, 2.0], &[3.0, 4.0], 5.0)).unwrap();
}

#[derive(Clone, Debug, PartialEq)]
pub struct Negative;

#[autodiff]
extern "autodiff" {
    fn checked_root(
        x: f64,
        label: &str,
        #[autodiff(passive)] report: impl Fn(&str, f64),
    ) -> Result<f64, Negative> {
        report(label, x);
        if x < 0.0 { Err(Negative) } else { Ok(x.sqrt()) }
    }

    #[autodiff(Reverse, DuplicatedNoNeed, wrt(x))]
    fn checked_root_rev(
        x: f64,
        label: &str,
        _: impl Fn(&str, f64),
        seed: Result<f64, Negative>,
    ) -> f64 {
        assert_eq!(label, "radius");
        seed.map_or(0.0, |seed| 0.5 * seed / x.sqrt())
    }
}

fn ignore(_: &str, _: f64) {}

#[test]
fn a_result_a_string_and_a_callback() {
    let radius = |at| {
        gradient!(
            |x: f64| checked_root(x, "radius", ignore).unwrap_or(0.0),
            at
        )
    };
    assert_eq!([radius(4.0), radius(-4.0)], [(2.0, 0.25), (0.0, 0.0)]);
}
