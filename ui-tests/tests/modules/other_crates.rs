//! Types, traits, functions and derivatives of another crate, with no help from attributes on imports.
use autodiff_runtime::prelude::*;
use ui_tests::remote_fluids::fluid::{self, Drag, GRAVITY, Regime};
use ui_tests::remote_fluids::{Pair, d_cubed, unmarked_mean};

#[autodiff]
struct Sail(f64);

#[autodiff]
impl Drag for Sail {
    const SCALE: f64 = 2.0;
    fn drag(&self, speed: f64) -> f64 {
        self.0 * speed
    }
}

#[autodiff(Reverse, wrt(x))]
fn losses(x: f64, samples: &[f64]) -> f64 {
    let parts = [
        Regime::Laminar(x),
        Regime::Turbulent {
            coefficient: GRAVITY,
        },
    ];
    let Pair(low, high) = Pair(x, 1.0) + Pair(x, x * x);
    fluid::total(&parts, low) + Sail(high).power(unmarked_mean(samples)) + d_cubed(x, 1.0).1
}

#[test]
fn marked_items_and_a_second_derivative() {
    // 2x² + 40x² + 8(1 + x²) + 3x².
    assert_eq!(d_losses(3.0, &[1.0, 3.0], 1.0), (485.0, 318.0));
}

#[autodiff(Reverse, wrt(regime))]
fn at_speed_two(regime: &Regime) -> f64 {
    regime.power(2.0)
}

#[test]
fn a_derivative_by_its_type() {
    let mut shadow = Regime::Laminar(0.0);
    assert_eq!(
        d_at_speed_two(&Regime::Laminar(5.0), &mut shadow, 1.0),
        20.0
    );
    assert_eq!(shadow.drag(1.0), 4.0);
}

#[test]
fn a_method_of_a_captured_value() {
    let regime = Regime::Turbulent { coefficient: 2.0 };
    let borrowed = &regime;
    let recording = record!(|speed: f64| regime.drag(speed) + borrowed.power(speed), 3.0);
    assert_eq!(recording.gradient(), 12.0 + 54.0);
}
