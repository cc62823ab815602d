//! The compiled engine's own mechanisms, each against the lifted engine or a closed form.

mod copies;
mod dispatch;
mod fallible;
mod lanes;
mod literals;
mod made;
mod other_crates;
mod passes;
mod second_order;
mod settings;
mod twins;
mod uncovered;

ui_tests::engines_are_as_recorded!();
