//! Marked code that a derivative reaches, of kinds that published crates have.
use autodiff_runtime::prelude::*;

#[autodiff]
mod code {
    use std::fmt;
    use std::marker::PhantomData;

    #[derive(Clone, Copy)]
    pub struct Row<const N: usize>(pub [f64; N]);

    impl<const N: usize> Row<{ N }> {
        pub const ONES: Row<{ N }> = Row([1.0; N]);

        pub fn total(&self) -> f64 {
            self.0.iter().sum()
        }
    }

    impl<const N: usize> fmt::Debug for Row<N> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.debug_struct("Row")
                .field("total", &self.total())
                .field("all", &self.0)
                .finish()
        }
    }

    pub trait Weighted {
        fn weighted(&self, by: &Row<2>) -> f64;
    }

    impl Weighted for [f64] {
        fn weighted(&self, by: &Row<2>) -> f64 {
            self.iter().zip(by.0).map(|(a, b)| a * b).sum()
        }
    }

    pub trait Unit {
        const SIZE: f64;
    }

    pub struct Foot;

    impl Unit for Foot {
        const SIZE: f64 = 0.25;
    }

    pub struct Length<U>(pub f64, pub PhantomData<U>);

    pub fn in_metres<U: Unit>(x: f64) -> f64 {
        Length::<U>(x, PhantomData).0 * U::SIZE
    }

    #[derive(Debug, PartialEq)]
    pub enum Fault {
        Negative { found: f64 },
    }

    pub fn checked(row: Row<2>) -> Result<f64, Fault> {
        assert!(row.total() < 100.0, "{row:?}");
        match row.0[0] < 0.0 {
            true => Err(Fault::Negative { found: row.0[0] }),
            false => Ok(row.total()),
        }
    }

    pub fn later(_: f64) -> f64 {
        unimplemented!()
    }
}
use code::*;

#[autodiff(Reverse, wrt(x))]
fn cost(x: f64) -> Result<f64, Fault> {
    if x == 7.0 {
        return Ok(later(x));
    }
    let row = Row([x, 2.0]);
    Ok(checked(row)? + [x, 1.0][..].weighted(&row) + in_metres::<Foot>(x) * Row::<4>::ONES.total())
}

#[test]
fn all_of_them_in_one_derivative() {
    assert_eq!(d_cost(3.0, Ok(1.0)), (Ok(19.0), 8.0));
    assert_eq!(
        d_cost(-1.0, Ok(1.0)).0,
        Err(Fault::Negative { found: -1.0 })
    );
}

#[test]
#[should_panic(expected = "Row { total: 202.0, all: [200.0, 2.0] }")]
fn a_message_shows_plain_values() {
    let _ = d_cost(200.0, Ok(1.0));
}

#[autodiff(Forward, wrt(x))]
fn converted<U: Unit>(x: f64) -> f64 {
    x * in_metres::<U>(x)
}

#[test]
fn a_type_parameter_that_no_argument_mentions() {
    assert_eq!(d_converted::<Foot>(2.0, 1.0), (1.0, 1.0));
}

#[autodiff]
mod private_namesake {
    pub trait Heavy {
        fn weight(&self) -> f64;
    }

    pub struct Cube(pub f64);

    impl Heavy for Cube {
        fn weight(&self) -> f64 {
            self.0 * self.0 * self.0
        }
    }

    impl Cube {
        #[allow(dead_code)]
        fn weight(&self) -> f64 {
            1000.0
        }
    }
}

#[test]
fn a_private_method_does_not_hide_that_of_a_trait() {
    use private_namesake::{Cube, Heavy};
    assert_eq!(gradient!(|x: f64| Cube(x).weight(), 2.0), (8.0, 12.0));
}
