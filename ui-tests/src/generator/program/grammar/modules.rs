//! The ways in which a module comes to have a name. Most also hold a decoy: another definition of the name, which
//! rustc passes over. Each definition has its own numbers, so a macro that takes the decoy computes another value.
//!
//! | In a template | Becomes |
//! |---|---|
//! | `@` | the name |
//! | `%d`, `%e`, `%r` | its definition; any route but a glob; any route |
//! | `%1`, `%2` | a fresh name |
//! | `%n`, `%c` | a route to `%2`, which is of the same kind; a route to a constant called `%2` |
//! | `%k`, `%?` | a literal; a `cfg` predicate, the same throughout the template |
//! | `‹%1 … ›` | a module, inline or in a file of its own |
//! | `⟨ … ⟩` | an `include!` of these items |

use super::Choices;

/// The names that programs use, each with its definitions. `E` and `PI` are constants of `std` too.
pub const NAMES: &[(&str, Choices)] = &[
    ("GAIN", CONSTANTS),
    ("E", CONSTANTS),
    ("PI", CONSTANTS),
    ("bend", FUNCTIONS),
    ("Spring", TYPES),
];

/// The first of each list leads to no other name.
pub const CONSTANTS: Choices = &[
    (3, "pub const @: f64 = %k;"),
    (1, "pub static @: f64 = %k;"),
    (1, "#[autodiff] pub const @: f64 = %k;"),
    (2, "pub const @: f64 = 0.5 * %2 + %k; %c"),
    (1, "pub const @: f64 = { #[cfg(%?)] let k = %k; #[cfg(not(%?))] let k = %k; k };"),
    (1, "pub const @: f64 = if cfg!(%?) { %k } else { %k };"),
    (1, "pub const @: f64 = { const PI: f64 = %k; PI * PI };"),
    (1, "pub const @: f64 = { use std::f64::consts::*; %k / TAU };"),
    (1, "macro_rules! %1 { ($name:ident = $value:expr) => { pub const $name: f64 = 2.0 * $value; }; } %1!(@ = %k - 0.5);"),
    (1, "macro_rules! %1 { () => { %k }; } pub const @: f64 = %1!(); macro_rules! %1 { () => { %k }; }"),
];

const FUNCTIONS: Choices = &[
    (3, "#[autodiff] pub fn @(t: f64) -> f64 { (%k * t).sin() }"),
    (2, "#[autodiff] pub fn @(t: f64) -> f64 { (%2 * t).cos() } %c"),
    (2, "#[autodiff] pub fn @(t: f64) -> f64 { %k * %2(t) } %n"),
    (1, "#[autodiff] pub fn @(t: f64) -> f64 { #[cfg(%?)] let t = %k * t; t.tanh() }"),
    (1, "#[cfg_attr(all(), autodiff)] #[cfg_attr(%?, inline)] pub fn @(t: f64) -> f64 { (t + %k).atan() }"),
    (1, "#[autodiff] pub fn @(t: f64) -> f64 { %k * t.sin() } ‹@ %c›"),
    (1, "macro_rules! %1 { ($name:ident, $k:expr) => { #[autodiff] pub fn $name(t: f64) -> f64 { (t * $k).sin() } }; } %1!(@, %k + 0.1);"),
];

const TYPES: Choices = &[
    (3, "#[autodiff] pub struct @ { pub k: f64 } #[autodiff] impl @ { pub fn new(k: f64) -> Self { Self { k: %k * k } } pub fn pull(&self, t: f64) -> f64 { (self.k + %k * t).sin() } }"),
    (1, "#[autodiff] pub struct @(pub f64); #[autodiff] impl @ { pub fn new(k: f64) -> Self { @(k + %2) } #[cfg(%?)] pub fn pull(&self, t: f64) -> f64 { (self.0 * t).cos() } #[cfg(not(%?))] pub fn pull(&self, t: f64) -> f64 { (self.0 - t).cos() } } %c"),
    (1, "#[autodiff] pub struct @(pub f64); ‹%1 #[autodiff] impl super::@ { pub fn new(k: f64) -> Self { Self(%k - k) } pub fn pull(&self, t: f64) -> f64 { (self.0 * t).tanh() } }›"),
];

/// A glob can bring the same name beside any of these, and loses.
pub const EXPLICIT_ROUTES: Choices = &[
    (4, "%d"),
    (3, "‹%1 %r› pub use self::%1::@;"),
    (2, "‹%1 %n› pub use self::%1::{%2 as @};"),
    (1, "‹%1 %r› use self::%1 as %2; pub use self::%2::@;"),
    (1, "‹%1 %r› ‹%2 pub use super::%1::*;› pub use self::%2::@;"),
    (2, "#[cfg(%?)] ‹%1 %r› #[cfg(not(%?))] ‹%1 %r› pub use self::%1::@;"),
    (2, "‹%1 %r› ‹%2 %r› #[cfg(%?)] pub use self::%1::@; #[cfg(not(%?))] pub use self::%2::@;"),
    (1, "‹%1 %r› ‹%2 %r› #[cfg_attr(%?, cfg(any()))] pub use self::%1::@; #[cfg(%?)] pub use self::%2::@;"),
    (1, "⟨%e⟩"),
    (1, "macro_rules! %1 { ($($item:item)*) => { $($item)* }; } %1! { ‹%2 %r› pub use self::%2::@; }"),
    (1, "macro_rules! %1 { (a $from:ident) => {}; (b $from:ident) => { pub use self::$from::@; }; } ‹%1 %r› ‹%2 %r› %1!(a %1); %1!(b %2);"),
    (1, "macro_rules! %1 { () => { pub use self::%1::@; }; } #[cfg(%?)] macro_rules! %1 { () => { pub use self::%2::@; }; } ‹%1 %r› ‹%2 %r› %1!();"),
];

pub const ROUTES: Choices = &[
    (6, "%e"),
    (3, "‹%1 %r› pub use self::%1::*;"),
    // rustc 1.95 can crash where a glob that is hidden passes through another glob, so these are private.
    (4, "‹%1 %r› use self::%1::*; %e"),
    (2, "‹%1 use std::f64::consts::*; %e› pub use self::%1::*;"),
    // A glob passes over what is private, and what such an import hides.
    (3, "‹%1 ‹%2 %r› use self::%2::@;› pub use self::%1::*; ‹%2 %r› pub use self::%2::*;"),
    (1, "‹%1 ‹%2 %r› use self::%2::*;› pub use self::%1::*; ‹%2 %r› pub use self::%2::*;"),
    (2, "‹%1 %r› ‹%2 %r› #[cfg(%?)] pub use self::%1::*; #[cfg(not(%?))] pub use self::%2::*;"),
    // Globs in a circle.
    (1, "‹%1 pub use super::%2::*; %e› ‹%2 pub use super::%1::*;› pub use self::%2::*;"),
];

/// The ways in which the macro `damp!` comes into textual scope.
pub const MACROS: Choices = &[
    (2, "macro_rules! damp { ($t:expr) => { (%k * $t).sin() }; }"),
    (2, "macro_rules! damp { ($t:expr) => { $t.cos() }; } #[cfg(%?)] macro_rules! damp { ($t:expr) => { { let t = $t; t.tanh() * %k } }; }"),
    (2, "macro_rules! damp { ($t:expr) => { $t.cos() }; } #[macro_use] ‹%1 macro_rules! damp { () => { 0.0 }; ($t:expr) => { (%k + $t).sin() }; }›"),
    (2, "macro_rules! damp { ($t:expr) => { $t.atan() }; } ‹%1 macro_rules! damp { ($t:expr) => { %k * $t }; }›"),
    (1, "macro_rules! %1 { ($t:expr, $k:literal) => { ($t * $k).sin() }; } macro_rules! damp { ($t:expr) => { %1!($t, %k) }; }"),
];

pub const PREDICATES: &[&str] = &[
    "feature = \"on\"",
    "feature = \"off\"",
    "debug_assertions",
    "test",
    "unix",
    "target_pointer_width = \"16\"",
    "all(feature = \"on\", not(target_os = \"none\"))",
    "any(windows, panic = \"abort\")",
];
