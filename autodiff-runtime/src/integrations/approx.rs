//! The comparisons of `approx`. They look at values alone.

use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use approx::{AbsDiffEq, RelativeEq, UlpsEq};

impl<E: Engine, F: Float + AbsDiffEq<Epsilon = F>> AbsDiffEq for Real<E, F> {
    type Epsilon = Self;

    fn default_epsilon() -> Self {
        Real::constant(F::default_epsilon())
    }
    fn abs_diff_eq(&self, other: &Self, epsilon: Self) -> bool {
        self.value.abs_diff_eq(&other.value, epsilon.value)
    }
}

impl<E: Engine, F: Float + RelativeEq<Epsilon = F>> RelativeEq for Real<E, F> {
    fn default_max_relative() -> Self {
        Real::constant(F::default_max_relative())
    }
    fn relative_eq(&self, other: &Self, epsilon: Self, max_relative: Self) -> bool {
        self.value
            .relative_eq(&other.value, epsilon.value, max_relative.value)
    }
}

impl<E: Engine, F: Float + UlpsEq<Epsilon = F>> UlpsEq for Real<E, F> {
    fn default_max_ulps() -> u32 {
        F::default_max_ulps()
    }
    fn ulps_eq(&self, other: &Self, epsilon: Self, max_ulps: u32) -> bool {
        self.value.ulps_eq(&other.value, epsilon.value, max_ulps)
    }
}
