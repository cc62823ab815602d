//! Name resolution: what each name in the user's code refers to.
//!
//! A macro is handed one item. This folder reads the rest of the crate, and of its dependencies as
//! far as names lead, into one map of scopes and definitions, which both engines ask. The map holds
//! text and ids, since the compiler's tokens do not outlive a macro call, and is kept between calls.
//!
//! Unseen is not absent. A macro that cannot be expanded may define any name, so each [`Answer`] has
//! a [`Certainty`], and rustc is made to [confirm](confirmations) the answers that are only likely.

mod bindings;
mod collect;
mod confirm;
mod crates;
mod dependency;
mod lexer;
mod locate;
mod macros;
mod members;
mod memo;
mod outside;
mod resolve;
mod routes;
mod scan;
#[cfg(test)]
mod tests;
mod traits;
mod tree;
mod units;
mod variables;

pub use bindings::{Bindings, Origin};
pub use confirm::confirmations;
pub use locate::{call_site, impl_around, own_file, place};
pub use macros::Macro;
pub use members::{definitions_named, impls, is_unseen_member, members_named, source_mentions};
pub use outside::{
    is_generic_crate, is_prelude, is_unread_crate, lender, library_may_mention, library_release,
};
pub use resolve::{Answer, Certainty, Namespace, Path, Target};
pub use traits::Sight;
pub use tree::{CrateId, DefId, DefKind, ImplId, Owner, Reach, ScopeId};
pub use units::{ItemId, MacroCall, keeping_names_apart, pretending_marked};
