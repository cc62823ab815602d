//! Models of the standard library's collections. Each keeps its elements in vectors.

#[macro_use]
mod maps;

mod cow;
mod deques;
mod hash_maps;
mod heaps;
mod ordered_maps;

pub use cow::*;
pub use deques::*;
pub use hash_maps::*;
pub use heaps::*;
pub use ordered_maps::*;
