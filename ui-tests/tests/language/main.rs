//! Writing ordinary Rust in marked code: values, control flow, types, traits and iterators.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

/// Holds the derivatives in a module against differences of its function.
macro_rules! check {
    ($case:ident) => {
        #[test]
        fn $case() {
            for point in [[0.7, 1.3, 2.1], [1.9, 0.4, 1.1]] {
                ui_tests::check_both_modes(&point, $case::function, $case::reverse, $case::forward);
            }
        }
    };
}

mod activity;
mod aliased_reads;
mod arguments;
mod chosen_places;
mod clones;
mod constant_enums;
mod constants;
mod copied_and_lent;
mod dyn_trait_call;
mod early_return;
mod enum_payload;
mod evaluation_order;
mod expected_types;
mod fallible;
mod fieldless_enums;
mod generic_types;
mod iterator_chain;
mod iterators;
mod lists;
mod literals;
mod method_choice;
mod mixed_struct_fields;
mod options;
mod parameters;
mod passive_enums;
mod results;
mod rival_methods;
mod seeds_of_enums;
mod shared_reborrows;
mod standard_library;
mod structs;
mod tape_faults;
mod trait_impls;
mod trait_objects;
mod traits;
mod variables;

ui_tests::engines_are_as_recorded!();
