//! Compares lifted numbers.

use super::number::{Engine, Real};
use super::observer::observe;
#[cfg(feature = "_integrations")]
use crate::integrations::short_cuts;
use crate::scalar::Float;
use core::cmp::Ordering;

/// The comparisons, by value. Those that lead to a library's short cut are turned away from it.
macro_rules! comparisons {
    ($($method:ident $test:ident $sign:literal),*) => {$(
        #[inline]
        #[cfg_attr(feature = "_integrations", track_caller)]
        fn $method(&self, other: &Self) -> bool {
            observe!(E, Compared($sign), *self, *other);
            let holds = self.value.$method(&other.value);
            #[cfg(feature = "_integrations")]
            let holds = short_cuts::compare(short_cuts::Test::$test, *self, *other, holds);
            holds
        }
    )*};
}

#[allow(clippy::partialeq_ne_impl)]
impl<E: Engine, F: Float> PartialEq for Real<E, F> {
    comparisons!(eq Equal "==", ne Unequal "!=");
}

impl<E: Engine, F: Float> PartialOrd for Real<E, F> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        observe!(E, Compared("partial_cmp"), *self, *other);
        self.value.partial_cmp(&other.value)
    }
    comparisons!(lt Less "<", le AtMost "<=", gt Greater ">", ge AtLeast ">=");
}
