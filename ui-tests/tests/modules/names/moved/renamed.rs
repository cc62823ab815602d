//! A module whose file is not where its name says.

use autodiff_runtime::prelude::*;

#[autodiff]
pub fn scaled(x: f64) -> f64 {
    x * x * super::SCALE
}
