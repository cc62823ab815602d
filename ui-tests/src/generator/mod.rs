//! Random programs, and the means to hold both engines against each other and against mathematics on them.
//!
//! [`program`] makes a program, [`source`] declares its derivatives, [`package`] builds it with rustc, and
//! [`oracle`] judges it. [`campaign`] does that for many.

pub mod campaign;
pub mod oracle;
pub mod package;
pub mod program;
pub mod source;
