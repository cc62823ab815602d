//! Types: their shapes, the inference of scalars, and the members that they have.

pub mod bounds;
pub mod impls;
pub mod infer;
pub mod members;
pub mod shape;
pub mod spelling;
