//! The functions that come with their derivatives, in every mode.

#[macro_use]
mod modes;

mod checkpoint;
mod implicit;
mod reference;
mod special;
