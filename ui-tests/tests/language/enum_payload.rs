//! Derivatives pass through enum and `Option` payloads, and add up when a payload is read twice.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff]
enum Contact {
    Open,
    Stick(f64),
    Slip { normal: f64, speed: f64 },
}

#[autodiff]
fn classify(depth: f64, speed: f64) -> Contact {
    if depth < 0.0 {
        Contact::Open
    } else if speed < 1.0 {
        Contact::Stick(depth * depth)
    } else {
        Contact::Slip {
            normal: 4.0 * depth,
            speed,
        }
    }
}

#[autodiff_forward(force_fwd, Dual, Dual, Dual)]
#[autodiff_reverse(force_rev, Active, Active, Active)]
fn force(depth: f64, speed: f64) -> f64 {
    let load = match classify(depth, speed) {
        Contact::Open => None,
        Contact::Stick(held) => Some(held),
        Contact::Slip { normal, speed } => Some(normal * speed),
    };
    load.unwrap_or(0.0) * load.unwrap_or(speed)
}

#[test]
fn every_variant() {
    for (depth, speed, want) in [
        (-1.0, 3.0, [0.0, 0.0]),
        (2.0, 0.5, [32.0, 0.0]),
        (2.0, 3.0, [576.0, 384.0]),
    ] {
        let (_, dd, ds) = force_rev(depth, speed, 1.0);
        all_close(&[dd, ds], &want);
        close(force_fwd(depth, 1.0, speed, 0.0).1, want[0]);
    }
}
