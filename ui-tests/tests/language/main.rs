//! Each construct of the language, in marked code.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

mod activity;
mod addresses;
mod aliased_reads;
mod bits_and_text;
mod conditional_code;
mod constants;
mod copies;
mod dyn_trait_call;
mod early_return;
mod enum_payload;
mod evaluation_order;
mod generic_types;
mod hessian_vector_slices;
mod higher_order;
mod hyperelastic;
mod iterative_solver;
mod iterator_chain;
mod loop_break;
mod macro_calls;
mod made_by_macros;
mod mixed_struct_fields;
mod modules;
mod other_crates;
mod parameters;
mod perturbation_confusion;
mod random_draw_replay;
mod refusals;
mod shared_reborrows;
mod spellings;
mod standard_library;
mod tape_faults;
mod trait_impls;
mod trait_objects;
mod twins_do_not_show;
mod unmarked_functions;
mod unmarked_types;
mod value_check;

ui_tests::engines_are_as_recorded!();
