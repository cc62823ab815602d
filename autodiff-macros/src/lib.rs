//! The compiler behind `autodiff-runtime`. Depend on that crate instead.

mod model;
mod runtime;
