//! Using code and data that are not marked, and what is refused at that border.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

mod addresses;
mod bits_and_text;
mod copies;
mod functions;
mod helpers;
mod lifetimes;
mod mixed_types;
mod passive_arguments;
mod passive_code;
mod random_draw_replay;
mod refusals;
mod twin_calls;
mod twins_do_not_show;
mod types;
mod value_check;

ui_tests::engines_are_as_recorded!();
