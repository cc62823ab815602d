//! What the functions and methods of the standard library, of other libraries and of the runtime do.

mod checkpoint;
mod comparisons;
mod fallible;
mod in_rust;
mod intrinsics;
pub mod iterator;
mod libm;
pub mod library;
pub mod numbers;
pub mod numeric_traits;
mod pointers;
pub mod runtime;
pub mod slices;
pub mod standard;
mod ties;
