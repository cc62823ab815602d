//! The front end: from the tokens of a macro call to a model of what the user declared.

pub mod check;
pub mod model;
pub mod parse;
