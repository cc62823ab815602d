//! A fixed set of random programs, and the shrunk programs that once failed.

use ui_tests::generator::campaign::Campaign;
use ui_tests::generator::oracle;
use ui_tests::generator::package::Length;
use ui_tests::generator::program::{Program, Reach};

// They are kept as the generator wrote them, because a fault can hang on a name or an unused variable.
#[allow(unused, clippy::all)]
mod captured_name;
#[allow(unused, clippy::all)]
mod compound_assignment;
#[allow(unused, clippy::all)]
mod magnified_rounding;
#[allow(unused, clippy::all)]
mod rule_in_place;

#[test]
fn past_failures_pass() {
    for case in [
        captured_name::CASE,
        compound_assignment::CASE,
        rule_in_place::CASE,
    ] {
        assert_eq!(oracle::check(&case).err(), None, "seed {}", case.seed);
    }
}

#[test]
fn magnified_rounding_is_no_disagreement() {
    let coverage = oracle::check(&magnified_rounding::CASE).unwrap();
    assert!((1..4).contains(&coverage.differences));

    // With a model that is never shaken, the oracle cannot tell.
    let model = magnified_rounding::CASE.primal;
    let fault = oracle::check(&oracle::Case {
        model,
        ..magnified_rounding::CASE
    })
    .err();
    assert!(fault.is_some_and(|it| it.starts_with("forward against differences")));
}

#[test]
fn a_fixed_set_passes() {
    let tally = Campaign::new("fixed", Length::Short)
        .unwrap()
        .run(0..25, |_| Ok(()))
        .unwrap();
    let faults: Vec<_> = tally
        .failures
        .iter()
        .map(|(program, fault)| (program.seed, fault))
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
    let coverage = tally.coverage;
    assert!(
        coverage.differences > 3 * tally.programs && coverage.hessians > 0,
        "too little was checked: {tally}"
    );
}

#[test]
fn shrinking_ends_at_a_constant() {
    for seed in 0..20 {
        let mut program = Program::new(seed, Reach::Open);
        while let Some(simpler) = program.simplifications().into_iter().next() {
            program = simpler;
        }
        let items = program.items();
        assert!(items.len() == 1 && items[0].len() < 300, "{items:?}");
    }
}

ui_tests::engines_are_as_recorded!();
