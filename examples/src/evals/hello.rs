//! The square of a number.

use autodiff_runtime::prelude::*;

/// Its derivative is `d_square(x, seed)`.
#[autodiff(Reverse, DuplicatedNoNeed, Active)]
pub fn square(x: f64) -> f64 {
    x * x
}
