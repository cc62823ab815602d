//! Rules, tapes, recordings, the call-site macros and the checkers.
#![deny(warnings)]

mod bridge;
mod call_site;
mod captured_receivers;
mod checker;
mod choice_by_activity;
mod custom_tape;
mod deferred_hvp;
mod fallbacks;
mod fallible_closures;
mod generic_rules;
mod hidden_functions;
mod higher_order;
mod in_place_rule;
mod local_misses;
mod other_crates;
mod recordings;
mod repeated_runs;
mod shapes;
mod shared_reborrows;

ui_tests::engines_are_as_recorded!();
