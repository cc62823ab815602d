//! The `impl` blocks that the language calls without a name, and names that several modules have.
use autodiff_runtime::prelude::*;

mod values {
    use std::cell::Cell;
    use std::cmp::Ordering;
    use std::ops::{Deref, Neg};

    struct Odd(f64);

    impl Clone for Odd {
        fn clone(&self) -> Odd {
            Odd(2.0 * self.0)
        }
    }

    impl PartialEq for Odd {
        fn eq(&self, _: &Odd) -> bool {
            false
        }
    }

    impl PartialOrd for Odd {
        fn partial_cmp(&self, other: &Odd) -> Option<Ordering> {
            other.0.partial_cmp(&self.0)
        }
    }

    impl Deref for Odd {
        type Target = f64;

        fn deref(&self) -> &f64 {
            &self.0
        }
    }

    impl Neg for Odd {
        type Output = Odd;

        fn neg(self) -> Odd {
            Odd(3.0 * self.0)
        }
    }

    impl From<f64> for Odd {
        fn from(x: f64) -> Odd {
            Odd(x * x)
        }
    }

    struct Scaling<'a>(&'a Cell<f64>, f64);

    impl Drop for Scaling<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() * self.1);
        }
    }

    /// It is 6 x³.
    pub fn odd(x: f64) -> f64 {
        let square: Odd = x.into();
        let copies = vec![square; 2];
        let total = Cell::new(if copies[0] < copies[1] {
            *-Odd(*copies[0])
        } else {
            0.0
        });
        drop(Scaling(&total, x));
        total.get()
    }
}

#[autodiff(Reverse, wrt(x))]
fn odd(x: f64) -> f64 {
    values::odd(x)
}

#[test]
fn operators_conversions_clones_and_drops() {
    assert_eq!(d_odd(2.0, 1.0), (48.0, 72.0));
}

mod outer {
    pub const SCALE: f64 = 2.0;

    pub fn law(x: f64) -> f64 {
        x * x
    }

    mod inner {
        use super::law as other;

        pub const SCALE: f64 = 3.0;

        pub fn law(x: f64) -> f64 {
            other(x) * SCALE * super::SCALE
        }
    }

    pub fn both(x: f64) -> f64 {
        use self::inner::*;
        fn local(x: f64) -> f64 {
            x * SCALE
        }
        local(x) + law(x) + self::law(x)
    }
}

#[autodiff(Reverse, wrt(x))]
fn both(x: f64) -> f64 {
    outer::both(x)
}

#[test]
fn a_glob_in_a_body_hides_the_names_of_its_module() {
    assert_eq!(d_both(2.0, 1.0), (34.0, 31.0));
}
