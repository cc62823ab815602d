use autodiff_runtime::prelude::*;

#[cfg(all())]
macro_rules! term {
    ($number:literal) => { 1.0 };
    ($other:expr) => { $other };
}
#[cfg(any())]
macro_rules! term {
    ($other:expr) => { $other };
}

#[autodiff]
fn scaled(x: f64) -> f64 {
    x * term!(2.0)
}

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
