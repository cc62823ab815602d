//! Rules hold for callers in other crates, under any name.

use autodiff_runtime::prelude::*;
use ui_tests::remote_rules::{self, Beam, quantise as rounded};

#[autodiff(Reverse, wrt(beam, load), name = cost_rev)]
#[autodiff(Forward, wrt(load), name = cost_fwd)]
fn cost(beam: &Beam, load: f64) -> f64 {
    beam.sag(rounded(load)) * remote_rules::quantise(load)
}

#[autodiff(Reverse, DuplicatedNoNeed, Active, of = rounded)]
fn rounded_rev(x: f64, seed: f64) -> f64;

#[test]
fn private_rules_serve_a_public_primal() {
    let (beam, mut shadow) = (Beam { length: 2.0 }, Beam { length: 0.0 });
    assert_eq!(
        (cost_rev(&beam, &mut shadow, 3.2, 1.0), shadow.length),
        ((72.0, 48.0), 108.0)
    );
    assert_eq!(cost_fwd(&beam, 3.2, 1.0), (72.0, 48.0));
    assert_eq!(rounded_rev(3.2, 5.0), 5.0);
}

#[test]
fn a_marked_rule_of_an_opaque_primal_has_every_order() {
    let (value, gradient, hessian) = hessian!(|x: f64| rounded(x).powi(3), 2.2);
    assert_eq!((value, gradient, hessian[(0, 0)]), (8.0, 12.0, 12.0));
}

#[test]
fn the_checker_finds_them() {
    check_rule!(Beam::sag(&Beam { length: 2.0 }, 3.0)).unwrap();
    assert!(check_rule!(rounded(2.2)).is_err());
}
