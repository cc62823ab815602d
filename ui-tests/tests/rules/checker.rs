//! The checkers find each kind of mistake that they claim to, and say where it is.

use autodiff_runtime::{Error, ReverseRule, prelude::*};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Reverse,
    Forward,
    Specialised,
    Overwrites,
    Value,
    IgnoresSeed,
    SpoilsTape,
    NotANumber,
    /// Too small for finite differences to see.
    SlightForward,
    SlightSpecialised,
}

thread_local!(static FAULT: Cell<Fault> = const { Cell::new(Fault::None) });

fn factor(fault: Fault, wrong: f64) -> f64 {
    if FAULT.get() == fault { wrong } else { 1.0 }
}

struct Copied(Cell<[f64; 2]>);

#[autodiff_custom_tape(Copied)]
extern "autodiff" {
    fn dot(a: &[f64], b: &[f64]) -> (Copied, f64) {
        (Copied(Cell::new([b[0], b[1]])), a[0] * b[0] + a[1] * b[1])
    }

    #[autodiff(Reverse, Active, Duplicated, Duplicated)]
    fn dot_rev(
        a: &[f64],
        da: &mut [f64],
        _b: &[f64],
        db: &mut [f64],
        seed: f64,
        tape: &Copied,
    ) -> f64 {
        let b = tape.0.get();
        tape.0.set(b.map(|b| b * factor(Fault::SpoilsTape, 0.0)));
        let seed = if FAULT.get() == Fault::IgnoresSeed {
            1.0
        } else {
            seed
        };
        da[0] = da[0] * factor(Fault::Overwrites, 0.0) + seed * b[0];
        da[1] += seed * b[1] * factor(Fault::Reverse, 2.0);
        db[0] += seed * a[0] * factor(Fault::NotANumber, f64::NAN);
        db[1] += seed * a[1];
        (a[0] * b[0] + a[1] * b[1]) * factor(Fault::Value, 2.0)
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Const, Duplicated)]
    fn dot_by_b(a: &[f64], _b: &[f64], db: &mut [f64], seed: f64) {
        db[0] += seed * a[0] * factor(Fault::SlightSpecialised, 1.0 + 1e-8);
        db[1] += seed * a[1] * factor(Fault::Specialised, -1.0);
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Duplicated)]
    fn dot_fwd(a: &[f64], da: &[f64], b: &[f64], db: &[f64]) -> f64 {
        let by_a = da[0] * b[0] * factor(Fault::Forward, 0.0) + da[1] * b[1];
        by_a + a[0] * db[0] + a[1] * db[1] * factor(Fault::SlightForward, 1.0 + 1e-8)
    }
}

#[autodiff]
extern "autodiff" {
    fn halves(a: f64, b: f64) -> f64 {
        a * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn by_a(_a: f64, b: f64, seed: f64) -> f64 {
        seed * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Const, Active)]
    fn by_b(a: f64, _b: f64, seed: f64) -> f64 {
        seed * a
    }
}

#[autodiff]
extern "autodiff" {
    fn overwrite(x: f64, out: &mut f64) {
        *out = x * x;
    }

    #[autodiff(Reverse, Active, Duplicated)]
    fn keeps_the_seed(x: f64, _out: &mut f64, seed: &mut f64) -> f64 {
        2.0 * x * *seed
    }
}

struct Cube(f64);

#[autodiff_custom_tape(Cube: ReverseRule)]
extern "autodiff" {
    fn cube(x: f64) -> (Cube, f64) {
        (Cube(x), x * x * x)
    }
}

impl ReverseRule for Cube {
    fn pullback(&self, seeds: &[f64], adjoints: &mut [&mut [f64]]) {
        adjoints[0][0] += 3.0 * self.0 * self.0 * seeds[0];
    }

    fn pullback_with_tangents(
        &self,
        seeds: &[f64],
        seed_tangents: &[f64],
        input_tangents: &dyn Fn(usize) -> Vec<f64>,
        out: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        self.pullback(seed_tangents, out);
        out[0][0] += 6.0 * self.0 * input_tangents(0)[0] * seeds[0] * factor(Fault::Reverse, 0.5);
        Ok(())
    }
}

fn complaint(fault: Fault) -> String {
    FAULT.set(fault);
    check_rule!(dot(&[1.0, 2.0], &[3.0, 5.0]))
        .unwrap_err()
        .to_string()
}

#[track_caller]
fn mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn right_rules_pass_at_any_scale() {
    for scale in [0.0, 1e-9, 1.0, 1e9] {
        check_rule!(dot(&[scale, 2.0 * scale], &[3.0, -5.0 * scale])).unwrap();
        check_rule!(cube(scale)).unwrap();
    }
}

#[test]
fn wrong_slopes() {
    mentions(
        &complaint(Fault::Reverse),
        &["`dot_rev`", "finite differences", "`a[1]`", "10.0"],
    );
    mentions(
        &complaint(Fault::Forward),
        &["`dot_fwd`", "`a[0]`", "gives 0.0"],
    );
    mentions(
        &complaint(Fault::Specialised),
        &["`dot_by_b`", "`b[1]`", "-2.0"],
    );
    mentions(
        &complaint(Fault::NotANumber),
        &["`dot_rev`", "`b[0]`", "NaN"],
    );
}

#[autodiff]
extern "autodiff" {
    fn parabola(x: f64) -> f64 {
        x * x + x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn forgets_a_term(x: f64, seed: f64) -> f64 {
        2.0 * x * seed
    }
}

#[test]
fn a_round_point_is_checked_as_closely_as_any() {
    for x in [100.0, 200.0, 1000.0] {
        assert!(check_rule!(parabola(x)).is_err());
    }
}

#[test]
fn rules_that_disagree_with_each_other() {
    mentions(
        &complaint(Fault::SlightForward),
        &["`dot_fwd`", "`dot_rev`", "`b[1]`"],
    );
    mentions(
        &complaint(Fault::SlightSpecialised),
        &["`dot_by_b`", "`dot_rev`", "`b[0]`"],
    );
}

#[test]
fn broken_conventions() {
    mentions(
        &complaint(Fault::Overwrites),
        &["`dot_rev`", "must add", "`a[0]`"],
    );
    mentions(&complaint(Fault::IgnoresSeed), &["`dot_rev`", "seed"]);
    mentions(
        &complaint(Fault::SpoilsTape),
        &["`dot_rev`", "tape", "`a[0]`"],
    );
    mentions(&complaint(Fault::Value), &["`dot_rev`", "26.0", "13.0"]);
    let kept = check_rule!(overwrite(3.0, &mut 0.0))
        .unwrap_err()
        .to_string();
    mentions(&kept, &["`keeps_the_seed`", "`out` by `out`"]);
}

#[test]
fn a_missing_all_active_rule() {
    let error = check_rule!(halves(2.0, 3.0)).unwrap_err();
    assert!(matches!(error, Error::NoAllActiveRule { .. }));
    mentions(&error.to_string(), &["`halves`", "wrt(a, b)"]);
}

#[test]
fn a_wrong_second_order() {
    FAULT.set(Fault::Reverse);
    mentions(
        &check_rule!(cube(2.0)).unwrap_err().to_string(),
        &["Cube", "pullback_with_tangents"],
    );
}

#[autodiff(Reverse, wrt(a, gain), name = scaled_rev)]
#[autodiff(Reverse, DuplicatedNoNeed, wrt(a, gain), name = scaled_seeds, width = 2)]
#[autodiff(Forward, wrt(a, gain), name = scaled_fwd)]
#[autodiff_forward(scaled_packed, 2, Dualv, Const, Const, DualOnly)]
fn scaled(a: &[f64], gain: f64, label: &str) -> f64 {
    assert!(!label.is_empty());
    (gain * dot(a, &[3.0, 5.0])).sin()
}

#[autodiff(Reverse, wrt(state), name = step_rev)]
#[autodiff(Forward, wrt(state, dt), name = step_fwd)]
fn step(state: &mut [f64; 2], dt: f64) {
    *state = [state[0] + dt * state[1], state[1] - dt * state[0].sin()];
}

#[test]
fn declared_derivatives_are_checked_as_they_are_called() {
    let (a, mut da, mut ea) = (vec![0.1, 0.2], vec![0.0; 2], vec![0.0; 2]);
    check_derivative!(scaled_rev(&a, &mut da, 0.5, "a", 1.0)).unwrap();
    check_derivative!(scaled_seeds(&a, &mut da, &mut ea, 0.5, "a", [1.0, 1.0])).unwrap();
    check_derivative!(scaled_fwd(&a, &da, 0.5, 0.0, "a")).unwrap();
    check_derivative!(scaled_packed(&a, &[0.0; 4], 0.5, "a")).unwrap();
    check_derivative!(step_rev(&mut [1.0, 2.0], &mut [0.0; 2], 0.1)).unwrap();
    check_derivative!(step_fwd(&mut [1.0, 2.0], &mut [0.0; 2], 0.1, 0.0)).unwrap();
    assert_eq!(
        [da, ea],
        [[0.0; 2]; 2],
        "the arguments are left as they were"
    );
}

#[test]
fn a_declared_derivative_through_a_wrong_rule_fails() {
    FAULT.set(Fault::Reverse);
    let error = check_derivative!(scaled_rev(&[0.1, 0.2], &mut [0.0; 2], 0.5, "a", 1.0));
    mentions(&error.unwrap_err().to_string(), &["`scaled_rev`", "`a[1]`"]);
}
