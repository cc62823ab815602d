//! From tokens to a tree of items, and from their attributes to requests.

pub mod depth;
mod directives;
mod request;
pub mod statics;
mod tree;
mod words;

pub use directives::{ATTRIBUTES, Directives, Tape};
pub use request::{Dialect, Request};
pub use tree::{Extern, Node, nodes, prepared, take_from_impl, take_from_trait};
pub use words::{Word, WordKind, closest};
