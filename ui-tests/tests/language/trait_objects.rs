//! Trait objects that come from plain code: with shadows, with state, and at second order.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff]
mod laws {
    pub trait Named {
        fn name(&self) -> &'static str;
    }

    pub trait Law: Named + Send {
        fn force(&self, stretch: f64) -> f64;
        fn wear(&mut self) {}
    }

    pub struct Cubic {
        pub stiffness: f64,
        pub cycles: u32,
    }
    pub struct Slack;

    impl Named for Cubic {
        fn name(&self) -> &'static str {
            "cubic"
        }
    }
    impl Named for Slack {
        fn name(&self) -> &'static str {
            "slack"
        }
    }

    impl Law for Cubic {
        fn force(&self, stretch: f64) -> f64 {
            self.stiffness * stretch.powi(3)
        }
        fn wear(&mut self) {
            self.cycles += 1;
            self.stiffness *= 0.5;
        }
    }

    impl Law for Slack {
        fn force(&self, _: f64) -> f64 {
            0.0
        }
    }
}

use laws::{Cubic, Law, Slack};

#[autodiff(Reverse, wrt(stretch))]
#[autodiff(Reverse, wrt(law), name = by_law)]
fn load(law: &dyn Law, stretch: f64) -> f64 {
    let spare: &dyn Law = &Slack;
    if law.name() == "cubic" {
        law.force(stretch) + spare.force(stretch)
    } else {
        0.0
    }
}

#[autodiff(Forward, wrt(stretch))]
fn stiffness(law: &dyn Law, stretch: f64) -> f64 {
    d_load(law, stretch, 1.0).1
}

#[autodiff(Forward, wrt(stretch))]
fn cycle(law: &mut dyn Law, stretch: f64) -> f64 {
    law.wear();
    law.force(stretch)
}

const NEW: Cubic = Cubic {
    stiffness: 2.0,
    cycles: 0,
};

#[test]
fn with_a_shadow() {
    let mut shadow = Cubic {
        stiffness: 0.0,
        ..NEW
    };
    close(by_law(&NEW, &mut shadow, 3.0, 1.0), 54.0);
    close(shadow.stiffness, 27.0);
}

#[test]
fn at_second_order() {
    assert_eq!(d_stiffness(&NEW, 3.0, 1.0), (54.0, 36.0));
}

#[test]
fn changes_are_kept() {
    let mut law = NEW;
    assert_eq!(d_cycle(&mut law, 3.0, 1.0), (27.0, 27.0));
    assert_eq!((law.stiffness, law.cycles), (1.0, 1));
}

#[autodiff]
struct Bundle(Vec<Box<dyn Law>>);

#[autodiff(Reverse, wrt(stretch))]
fn bundle(bundle: &Bundle, stretch: f64) -> f64 {
    bundle.0.iter().map(|law| law.force(stretch)).sum()
}

#[test]
fn inside_a_marked_struct() {
    let laws = Bundle(vec![Box::new(NEW), Box::new(Slack)]);
    assert_eq!(d_bundle(&laws, 3.0, 1.0), (54.0, 54.0));
}
