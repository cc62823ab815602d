use autodiff_runtime::prelude::*;

#[autodiff]
struct Terms(
    #[cfg(unix)] f64,
    #[cfg(windows)] f64,
    #[cfg(test)] f64,
    #[cfg(doc)] f64,
    #[cfg(miri)] f64,
    #[cfg(debug_assertions)] f64,
    #[cfg(doctest)] f64,
);

fn main() {}
