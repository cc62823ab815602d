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

fn main() {}
