//! What no path in `members` leads to, though it changes what that means.

use super::members::{Guard, Spring, Wire};
use autodiff_runtime::prelude::*;

#[autodiff]
impl Spring {
    pub fn energy(&self) -> f64 {
        self.0.powi(3)
    }
}

#[autodiff]
impl Wire {
    pub fn sag(&self) -> f64 {
        self.0.sin()
    }
}

#[autodiff]
impl Drop for Guard {
    fn drop(&mut self) {
        ui_tests::note(self.0 as f64);
    }
}
