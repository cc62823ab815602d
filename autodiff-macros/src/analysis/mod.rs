//! Questions about the user's functions that their syntax answers, for both engines.

mod calls;
mod captured_types;
mod effects;
mod leaks;
pub mod messages;
mod plain_types;
mod recursion;
mod signs;
mod text;
mod ties;

pub use calls::{asks_about_its_types, code, generic_rules_reached, methods};
pub use captured_types::{captured_type, is_immutable_capture, pointee};
pub use effects::{call_is_pure, closure_is_pure, is_pure};
pub use leaks::Leaks;
pub use plain_types::{can_be_cloned, is_plain_standard, owns_a_cell};
pub use recursion::may_recur;
pub use signs::with_agreeing_signs;
pub use ties::Differences;
