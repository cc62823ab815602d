use crate::implicit::monomial;
use crate::modes::near;
use autodiff_runtime::checkpoint;
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

mod powers {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        checkpoint(x[0] * x[0], &x[1], 103, |y, factor, _| *y *= factor)
    }

    every_mode!();

    #[test]
    fn have_the_derivatives_of_their_closed_form() {
        let (gradient, hessian) = monomial([1.5, 1.01], [2.0, 103.0]);
        check([1.5, 1.01], gradient, hessian, 1e-13);
    }
}

mod nested {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        checkpoint(1.0, x, 17, |y, x, _| {
            *y = checkpoint(*y * x[0], &x[1], 20, |y, factor, _| *y *= factor);
        })
    }

    every_mode!();

    #[test]
    fn have_the_derivatives_of_their_closed_form() {
        let (gradient, hessian) = monomial([1.1, 0.99], [17.0, 340.0]);
        check([1.1, 0.99], gradient, hessian, 1e-12);
    }
}

autodiff_runtime::autodiff! {
    /// A state with a random generator in it, and a list that grows.
    struct Walk {
        position: f64,
        random: u32,
        peaks: Vec<f64>,
    }

    fn advance(walk: &mut Walk, drift: &[f64], index: usize) {
        walk.random = walk.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let noise = f64::from(walk.random >> 24) / 256.0 - 0.5;
        walk.position += drift[index % 2] * walk.position.cos() + noise * drift[0];
        if noise > 0.4 {
            walk.peaks.push(walk.position);
        }
    }

    #[autodiff(Reverse, wrt(drift), engine = lifted)]
    fn wander(drift: &[f64], steps: usize, checkpointed: bool) -> f64 {
        let mut walk = Walk { position: 0.0, random: 7, peaks: Vec::new() };
        if checkpointed {
            walk = checkpoint(walk, drift, steps, advance);
        } else {
            (0..steps).for_each(|index| advance(&mut walk, drift, index));
        }
        walk.peaks.iter().sum::<f64>() + walk.position * drift[1]
    }

    #[autodiff(Reverse, wrt(x))]
    fn impure(x: f64) -> f64 {
        checkpoint(x, &(), 50, |x, _, _| *x *= 1.0 + 1e-9 * f64::from(tick()))
    }

    #[autodiff(Forward, wrt(rate), name = captures_forward)]
    #[autodiff(Reverse, wrt(rate), name = captures_reverse, engine = lifted)]
    fn captures(rate: f64) -> f64 {
        checkpoint(1.0, &(), 3, move |x, _, _| *x *= rate)
    }

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    fn changes_parameters(x: f64) -> f64 {
        checkpoint(x, &Cell::new(1.0), 9, |x, total, _| total.set(total.get() + *x))
    }
}

fn tick() -> u32 {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn any_count_of_steps_agrees_with_the_plain_loop() {
    for steps in [0, 1, 2, 15, 16, 17, 401] {
        let (mut found, mut expected) = ([0.0; 2], [0.0; 2]);
        let value = d_wander(&[0.03, 0.02], &mut found, steps, true, 1.0);
        assert_eq!(
            value,
            d_wander(&[0.03, 0.02], &mut expected, steps, false, 1.0)
        );
        near("first", found[0], expected[0], 1e-12);
        near("second", found[1], expected[1], 1e-12);
    }
}

#[test]
#[should_panic(expected = "gave other numbers when they ran again")]
fn an_impure_step_is_refused() {
    d_impure(1.0, 1.0);
}

#[test]
#[should_panic(expected = "the closure given to `checkpoint` captures an active value")]
fn a_captured_variable_is_right_or_refused() {
    assert_eq!(captures_forward(2.0, 1.0), (8.0, 12.0));
    captures_reverse(2.0, 1.0);
}

#[test]
#[should_panic(expected = "changed a cell in its parameters")]
fn a_step_that_changes_its_parameters_is_refused() {
    d_changes_parameters(1.0, 1.0);
}

#[test]
fn a_discarded_nan_in_the_state_adds_nothing() {
    let recording = record!(
        |a: f64| {
            let (cube, _) = checkpoint((1.0, 1.0_f64), &a, 3, |(x, y), a, _| {
                *x *= *a;
                *y = (*y - *a).sqrt();
            });
            cube
        },
        2.0
    );
    assert_eq!(
        (recording.gradient(), recording.hvp(&1.0)),
        (12.0, Ok(12.0))
    );
}
