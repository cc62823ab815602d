//! A method of a captured value is compiled, though other types have methods of its name.

use autodiff_runtime::prelude::*;

autodiff_runtime::autodiff! {
    #[derive(Clone, Default)]
    struct Spring {
        stiffness: f64,
    }

    struct Well(f64);

    trait Potential {
        fn height(&self, x: f64) -> f64;
    }

    impl Spring {
        fn new(stiffness: f64) -> Option<Self> {
            (stiffness > 0.0).then_some(Spring { stiffness })
        }

        fn stiffer(self) -> Spring {
            Spring { stiffness: self.stiffness + 1.0 }
        }

        fn energy(&self, x: f64) -> f64 {
            self.stiffness * x * x
        }
    }

    impl Well {
        fn energy(&self, x: f64) -> f64 {
            self.0 * x * x * x
        }
    }

    impl Potential for Well {
        fn height(&self, x: f64) -> f64 {
            self.0 * x * x
        }
    }
}

struct Rig {
    springs: Vec<Spring>,
    well: Box<Well>,
}

impl Rig {
    fn slope(&self, x: f64) -> f64 {
        gradient!(|x: f64| self.well.energy(x) + self.springs[1].energy(x), x).1
    }
}

fn curvature(spring: &Spring, x: &[f64]) -> f64 {
    hessian!(
        |x: &[f64]| x.iter().map(|&x| spring.energy(x)).sum::<f64>(),
        x
    )
    .2[(1, 1)]
}

#[test]
fn the_type_is_read_from_a_parameter_or_a_field() {
    let springs = vec![Spring { stiffness: 1.0 }, Spring { stiffness: 5.0 }];
    assert_eq!(curvature(&springs[1], &[1.0, 2.0]), 10.0);
    let well = Box::new(Well(2.0));
    assert_eq!(Rig { springs, well }.slope(3.0), 84.0);
}

#[test]
fn the_type_is_read_from_a_value() {
    let model = Spring::new(2.0).unwrap().stiffer();
    assert_eq!(gradient!(|x: f64| model.energy(x), 2.0), (12.0, 12.0));
    let (_, j) = jacobian!(|x: f64| [model.energy(x)], 2.0);
    assert_eq!(j[(0, 0)], 12.0);
    let mut model = Well(1.0);
    model.0 += 1.0;
    assert_eq!(
        gradient!(|x: f64| model.energy(x) + model.height(x), 2.0),
        (24.0, 32.0)
    );
    let other = &model;
    assert_eq!(gradient!(|x: f64| other.energy(x), 1.0), (2.0, 6.0));
}

#[test]
fn a_pattern_hides_an_earlier_variable() {
    let model = Spring::default();
    #[expect(
        clippy::single_element_loop,
        reason = "the pattern of a loop binds the receiver"
    )]
    for model in [Well(model.stiffness + 1.0)] {
        assert_eq!(gradient!(|x: f64| model.energy(x), 2.0), (8.0, 12.0));
    }
}

#[test]
fn a_captured_object_is_called_through_its_twin() {
    let potential: Box<dyn Potential> = Box::new(Well(3.0));
    assert_eq!(
        gradient!(|x: f64| potential.height(x) * x, 2.0),
        (24.0, 36.0)
    );
    assert_eq!(
        hessian!(|x: f64| potential.height(x) * x, 2.0).2[(0, 0)],
        36.0
    );
}
