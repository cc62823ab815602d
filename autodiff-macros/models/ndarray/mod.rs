//! A model of ndarray 0.17 without BLAS, which gives the library's values bit for bit.
//!
//! The order of a sum depends on strides, so each result has the strides that the library gives it.
//! Arrays have one to three axes, and no stride is negative. Operators take references, except
//! where an owned operand lends its strides to the result.

mod arrays;
mod dimensions;
mod layouts;
mod operators;
mod products;
mod reading;
mod slices;
mod sums;
mod writing;
mod zip;

pub use arrays::*;
pub use dimensions::*;
pub use layouts::*;
pub use products::*;
pub use reading::*;
pub use slices::*;
pub use writing::*;
pub use zip::*;
