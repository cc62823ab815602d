//! rayon's loops inside a derivative.
//!
//! A loop is cut into *pieces* by its size alone, and what the pieces give is combined in their
//! order. So a result has the same bits on any number of threads.

mod cut;
mod iterator;
mod plan;
mod sources;
mod span;
mod tasks;
mod windows;

pub(crate) use tasks::spawn;

/// Enough to keep a large machine busy, and few enough to combine on one thread.
pub(crate) const MOST_PIECES: usize = 64;

/// This module's share of `__private`.
pub mod exports {
    pub use super::iterator::listed;
    pub use super::plan::Loop;
    pub use super::sources::{NotIndexed, NotParallel, Source, bridged, counted};
    pub use super::span::Span;
    pub use super::tasks::{Threads, install, join};
}
