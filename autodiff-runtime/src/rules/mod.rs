//! Calls of functions whose derivatives the user wrote.
//!
//! The twin of such a function makes a [`Call`](call::Call), which picks a rule by what is active.
//! A [`Run`](call::Run) takes the arguments down to plain floats, or down one level for a marked
//! rule. There, generated code runs the primal and answers a [`Request`] with the rule as a closure.
//! From then on the call is a [`Linear`](crate::lifted::number::linear::Linear) map on flat lists of numbers, which each
//! [`Level`](exports::Level) applies in its own way.

mod bridge;
mod call;
mod direct;
mod group;
pub(crate) mod level;
mod opaque;
mod operand;
mod reverse_rule;
mod tabulated;
mod written;

/// This module's share of `__private`.
pub mod exports {
    pub use super::bridge::{LiftedOnly, is_worth_a_bridge};
    pub use super::call::{Call, Route};
    pub use super::direct::Direct;
    pub use super::group::{Group, Rule, Style};
    pub use super::operand::{Carried, Keep, Lowers, Numbers};
    pub use super::written::{Consumable, Exchange, Request};
    pub use crate::lifted::number::level::{Level, Mode};
}

pub use direct::{Derivatives, Direct};
pub(crate) use group::has;
pub use group::{Group, Rule};
pub(crate) use opaque::apply as through_every_level;
pub(crate) use operand::Holds;
pub use operand::Numbers;
pub use reverse_rule::ReverseRule;
pub use written::Request;
pub(crate) use written::{Layout, Linearised, Written};
