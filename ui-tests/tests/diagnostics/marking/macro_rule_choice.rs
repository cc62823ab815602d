use autodiff_runtime::prelude::*;

macro_rules! weight {
    ($kind:ty) => { 1.0 };
    ($value:expr) => { $value };
}
macro_rules! weighted {
    ($value:expr) => { 2.0 * weight!($value) };
}

#[autodiff]
fn forwarded(x: f64) -> f64 {
    weighted!(x)
}

fn main() {}
