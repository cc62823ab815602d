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

#[autodiff]
mod discriminants {
    use std::collections::HashMap;

    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub enum Element {
        H = 1,
        C = 6,
        N = 7,
        O = 8,
    }

    #[derive(PartialEq, PartialOrd)]
    #[repr(u8)]
    enum Level {
        High(f64) = 2,
        Low = 1,
    }

    #[autodiff(Reverse, wrt(moles))]
    pub fn protons(moles: &HashMap<Element, f64>) -> f64 {
        assert!(Level::High(0.0) > Level::Low);
        moles.iter().map(|(it, n)| f64::from(*it as u8) * n).sum()
    }
}

#[test]
fn a_twin_is_hashed_and_ordered_by_its_discriminants() {
    use discriminants::Element::{C, H, N, O};
    let [moles, mut gradient] = [1.0, 0.0].map(|n| [H, C, N, O].map(|it| (it, n)).into());
    assert_eq!(discriminants::d_protons(&moles, &mut gradient, 1.0), 22.0);
    assert_eq!([H, C, N, O].map(|it| gradient[&it]), [1.0, 6.0, 7.0, 8.0]);
}
