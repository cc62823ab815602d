//! Derivatives follow their calls into code that is not marked.
#![allow(clippy::needless_range_loop)]

mod arguments;
mod call_sites;
mod half_marked;
mod in_bodies;
mod kinds;
mod macros;
mod methods;
mod mixed;
mod number_traits;
mod orbit;
mod pointers;
mod repeated_calls;
mod same_meaning;
mod state;
mod traits;
mod unnamed_calls;
mod unreached;

ui_tests::engines_are_as_recorded!();
