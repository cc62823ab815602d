//! What the functions and methods of the standard library and the runtime do, in terms of the IR.

mod checkpoint;
pub mod in_rust;
pub mod iterator;
pub mod numbers;
pub mod runtime;
pub mod slices;
pub mod standard;
mod ties;
