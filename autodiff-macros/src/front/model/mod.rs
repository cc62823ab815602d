//! What the user declared, in the form that the engines read.
//!
//! The syntax in here is clean: every `#[autodiff..]` attribute outside function bodies has been
//! taken off and turned into a field.

pub mod accessors;
mod derivative;
mod item;
mod rules;
mod signature;
pub mod types;

pub use derivative::{
    Activity, Derivative, Engine, Layout, Mode, Output, Param, Primal, SeedLayout, Source,
};
pub use item::{
    Function, Impl, Item, Module, Other, Owner, Place, Trait, Unit, by_style, generics_of, named,
    variants,
};
pub use rules::{Rule, RuleGroup, TapeUse};
pub use signature::Slot;
