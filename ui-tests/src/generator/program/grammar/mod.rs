//! The programs' language, as weighted templates. To cover a new construct, add a line.
//!
//! | In a template | Becomes |
//! |---|---|
//! | `$e`, `$u`, `$k` | an `f64` expression, one that stays small, a literal |
//! | `$b`, `$j` | a condition, an index below 3 |
//! | `$i`, `$p` | an iterator of `f64`; one that knows its length and can run backwards |
//! | `$S`, `$R` | statements; a sum of the variables in scope |
//! | `#1` to `#9` | a fresh name |
//! | `#A` and other letters | a name in scope, by [`LETTERS`] |
//! | `#a` and other lower-case letters | the same, by the letters of the template's [`Topic`] |
//! | `@A`, `~A` | an element of that slice, or an index into it; every slice has at least three |
//! | `«role #1»`, `«mut role #1»` | puts a name in scope, up to the closing bracket |
//! | `«index #1 #A»` | the same for an index into `#A` |
//! | `«freeze #A»`, `«hide #M»` | keeps what follows from writing to, or using, a borrowed name |
//! | `«loop #1»`, `«repeat»`, `«closure»` | enters a loop that can be left, one that cannot, or a closure |
//! | `«moving»`, `«lasting»` | keeps only the names that a `move` closure would copy, or that may stay borrowed |
//! | `«open»`, `«lifted»`, `«mixed»` | needs rustc; is outside the numeric core; computes in `f32`. See [`RESTRICTIONS`] |
//! | `«named»` | uses a name that reaches the program through [`modules`] |
//! | `¶` | separates the items of one helper |

mod expressions;
mod functions;
mod items;
mod iterators;
mod modules;
mod statements;
mod topics;

pub use expressions::*;
pub use functions::*;
pub use items::*;
pub use iterators::*;
pub use modules::*;
pub use statements::*;
pub use topics::*;

pub type Choices = &'static [(usize, &'static str)];

/// A letter, its role, and whether it is written to. Names that are written to are distinct from a template's others.
pub type Letter = (char, &'static str, bool);

pub const LETTERS: &[Letter] = &[
    ('M', "slice", true),
    ('V', "real", true),
    ('W', "real", true),
    ('P', "pair", true),
    ('K', "int", true),
    ('N', "iterator", true),
    ('D', "counter", true),
    ('E', "mode", true),
    ('A', "slice", false),
    ('B', "slice", false),
    ('X', "real", false),
    ('Q', "pair", false),
    ('I', "int", false),
    ('J', "small", false),
    ('L', "loop", false),
    ('O', "label", false),
    ('T', "return", false),
    ('C', "function", false),
    ('F', "pure", false),
    ('G', "writer", false),
    ('H', "updater", false),
    ('U', "curve", false),
    ('Y', "generic", false),
    ('S', "reader", false),
];

/// The term of `$R` for a name `#` of each role, other than a slice.
pub const SUMMARIES: &[(&str, &str)] = &[("real", "#"), ("counter", "#(0.5)"), ("iterator", "#.next().unwrap_or(0.5)"), ("pair", "#.a * #.b")];

/// The templates that no closed program uses, with the percentage of entry points and of helpers that may.
///
/// One construct outside the core gives all of `f` to the lifted engine, but only makes a helper run through its twin.
/// One number in `f32` loosens the checks on the whole program.
pub const RESTRICTIONS: &[(&str, usize, usize)] = &[("«open»", 100, 100), ("«lifted»", 15, 40), ("«mixed»", 10, 5)];
