//! Families of constructs, of which a program uses a few.
//!
//! In one table of everything, a queue would seldom meet a statement that uses it. A program that draws a good share of
//! its templates from two or three topics uses each many times, and inside the others.

mod borrows;
mod closures;
mod collections;
mod enums;
mod fallible;
mod generics;
mod objects;
mod recursion;
mod slices;
mod structs;
mod vectors;

use super::{Choices, Letter};

pub const TOPICS: &[Topic] = &[
    enums::TOPIC,
    fallible::TOPIC,
    borrows::TOPIC,
    generics::TOPIC,
    closures::TOPIC,
    objects::TOPIC,
    vectors::TOPIC,
    recursion::TOPIC,
    slices::TOPIC,
    structs::TOPIC,
    collections::TOPIC,
];

/// More templates for the common tables of the same names. They need rustc.
pub struct Topic {
    /// Lower-case letters, which hold for this topic's templates only.
    pub letters: &'static [Letter],
    pub summaries: &'static [(&'static str, &'static str)],
    pub helpers: Choices,
    pub statements: Choices,
    pub simple_statements: Choices,
    /// These write to nothing, since they may stand in a `Fn` closure or beside a borrow.
    pub expressions: Choices,
    pub leaves: Choices,
    pub conditions: Choices,
    /// They may mention those below them, and the common ones.
    pub fixed_items: &'static [(&'static str, &'static str)],
}

const EMPTY: Topic = Topic {
    letters: &[],
    summaries: &[],
    helpers: &[],
    statements: &[],
    simple_statements: &[],
    expressions: &[],
    leaves: &[],
    conditions: &[],
    fixed_items: &[],
};
