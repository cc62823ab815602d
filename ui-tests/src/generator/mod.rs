//! Random programs, and the means to hold both engines against each other and against mathematics on them.
//!
//! [`program`] makes a program, [`source`] declares its derivatives, [`campaign`] builds it with rustc, and
//! [`oracle`] judges it.

pub mod campaign;
pub mod oracle;
pub mod program;
pub mod source;
