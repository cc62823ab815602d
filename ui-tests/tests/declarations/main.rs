//! The declaration language: attributes, groups and the signatures that they give.
#![deny(warnings)]

#[macro_use]
extern crate autodiff_runtime;

mod attribute;
mod carried_over;
mod groups;
mod in_place_update;
mod name_collision;
mod shadow_accumulation;
mod shadow_length_mismatch;
mod signatures;

ui_tests::engines_are_as_recorded!();
