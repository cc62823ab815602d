//! Following calls: which code a derivative reaches, and copies of that which is not marked.
//!
//! Stable Rust lets a macro add nothing beside an item that it was not given. So where active values
//! reach unmarked code, the derivative gets its own marked copy of that code, in a tree of modules
//! that mirrors the real one. Both engines take the copy as they take any marked code.
//!
//! | Question | File |
//! |---|---|
//! | what does this item name? | `uses.rs` |
//! | what can this derivative reach? | `reach.rs` |
//! | where can active values go? | `activity/` |
//! | what must be copied, and can it be? | `copies.rs`, `obstacles.rs`, `statics.rs`, `plan.rs` |
//! | what does the copy look like? | `mirror/` |
//! | how do arguments get in, and results out? | `crossing.rs` |
//! | which marked items need a twin? | `twins.rs` |

mod activity;
mod advice;
mod caches;
mod captures;
mod code;
mod copies;
mod crossing;
mod expand;
mod mirror;
mod node;
mod obstacles;
mod plan;
mod pointers;
mod reach;
mod rewrite;
mod source;
mod spelt;
mod statics;
mod swapping;
mod twins;
mod uses;

pub use crossing::{Crossing, Direction, Passed};
pub use mirror::Mirror;
pub use plan::{Plan, Root};
pub use pointers::{is_target as is_pointer_target, targets as pointer_targets};
pub use spelt::Spelt;
pub use swapping::reader_of_marked;
pub use twins::{Twin, container_name, twin_of};
