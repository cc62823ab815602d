//! The compiled engine reads the source of a dependency, and names only what that makes public.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;
use ui_tests::remote_models::{self as models, Chain, Link};
use ui_tests::remote_rules::{Beam, quantise};

#[autodiff(Reverse, wrt(x, link), engine = compiled)]
fn total(x: &[f64], link: &Link) -> f64 {
    let [first, last] = models::ends(x);
    models::energy(x, link) + f64::from(first * last)
}

#[test]
fn private_functions_are_inlined() {
    let (mut slopes, mut by_link) = ([0.0; 3], Link { stiffness: 0.0 });
    let link = Link { stiffness: 2.0 };
    assert_eq!(
        d_total(&[1.0, 2.0, 4.0], &mut slopes, &link, &mut by_link, 1.0),
        18.5
    );
    assert_eq!((slopes, by_link.stiffness), ([0.0, -14.0, 19.0], 7.25));
}

#[test]
fn at_the_call_site_too() {
    let link = Link { stiffness: 2.0 };
    let (_, gradient, hessian) = hessian!(|x: &[f64]| models::energy(x, &link), &[1.0, 2.0]);
    assert_eq!(gradient, [-4.0, 4.0]);
    assert_eq!(hessian.as_slice(), [8.0, -8.0, -8.0, 8.0]);
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn closed(x: &[f64], chain: &Chain) -> f64 {
    let own = chain.energy(x);
    own + models::damped(x)
}

#[test]
fn what_needs_private_names_is_called_through_its_twin() {
    let (mut slopes, chain) = ([0.0; 2], Chain::new(&[3.0]));
    assert_eq!(d_closed(&[1.0, 2.0], &mut slopes, &chain, 1.0), 3.25);
    all_close(&slopes, &[-2.0, 5.0]);
    let (_, gradient) = gradient!(|x: &[f64]| chain.energy(x), &[1.0, 2.0]);
    all_close(&gradient, &[-3.0, 3.0]);
}

#[test]
fn a_lone_call_has_its_declared_gradient() {
    let (chain, point) = (Chain::new(&[3.0]), vec![1.0, 2.0]);
    assert_eq!(
        gradient!(|x: &Vec<f64>| chain.potential(x), &point),
        (0.75, vec![-3.0, 3.0])
    );
    assert_eq!(
        gradient!(|x: &[f64; 2]| models::damped(x), &[1.0, 2.0]),
        (2.5, [1.0, 2.0])
    );
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn sagging(x: &[f64]) -> f64 {
    let (rounded, beam) = (quantise(x[0]), Beam { length: x[1] });
    let sag = beam.sag(rounded);
    sag.powi(2)
}

#[test]
fn a_rule_needs_no_type_near_its_call() {
    let mut slopes = [0.0; 2];
    assert_eq!(d_sagging(&[2.9, 2.0], &mut slopes, 1.0), 576.0);
    assert_eq!(slopes, [384.0, 1728.0]);
}

#[test]
fn its_environment_is_its_own() {
    // Were it inlined, the name would be this test's.
    let slope = gradient!(|x: f64| models::by_crate_name(x), 1.0).1;
    assert_eq!(slope, models::by_crate_name(1.0));
    assert_ne!(slope, models::checksum(env!("CARGO_CRATE_NAME")));
}
