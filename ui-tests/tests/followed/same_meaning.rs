//! A copy of unmarked code means what the code means where it stands.
use autodiff_runtime::prelude::*;

mod model {
    use std::f64::consts::{E as PI, PI as E};
    use std::ops::Deref;

    #[allow(non_upper_case_globals)]
    const edge: usize = 2;

    pub fn renamed(x: f64) -> f64 {
        PI * x + E
    }

    pub fn by_pattern(x: f64, index: usize) -> f64 {
        #[allow(non_upper_case_globals)]
        match index {
            edge => 2.0 * x,
            _ => 5.0 * x,
        }
    }

    struct Inner(f64);

    impl Inner {
        fn weight(&self) -> f64 {
            self.0
        }
    }

    struct Outer(Inner);

    impl Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.0
        }
    }

    impl Outer {
        fn weight(&self) -> f64 {
            3.0 * self.0.weight()
        }
    }

    pub fn nearest_method(x: f64) -> f64 {
        Outer(Inner(x)).weight()
    }

    struct Halving(f64);

    impl Clone for Halving {
        fn clone(&self) -> Halving {
            Halving(0.5 * self.0)
        }
    }

    pub fn own_clone(x: f64) -> f64 {
        let whole = Halving(x);
        whole.clone().0 + whole.0
    }
}

#[test]
fn names_mean_the_same() {
    assert_eq!(
        gradient!(|x: f64| model::renamed(x), 1.0).1,
        std::f64::consts::E
    );
    assert_eq!(gradient!(|x: f64| model::by_pattern(x, 1), 1.0).1, 5.0);
    assert_eq!(gradient!(|x: f64| model::by_pattern(x, 2), 1.0).1, 2.0);
    assert_eq!(
        gradient!(|x: f64| model::by_pattern(x, 1), 1.0, engine = lifted).1,
        5.0
    );
}

#[test]
fn the_same_methods_run() {
    assert_eq!(gradient!(|x: f64| model::nearest_method(x), 1.0).1, 3.0);
    assert_eq!(gradient!(|x: f64| model::own_clone(x), 1.0).1, 1.5);
    assert_eq!(
        gradient!(|x: f64| model::own_clone(x), 1.0, engine = lifted).1,
        1.5
    );
}
