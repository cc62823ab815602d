//! The passes that give a sparse pattern both arms of a branch. `x` is the point.

use super::case;
use crate::ir::Program;
use crate::opt::*;

fn flatten(program: &mut Program) {
    both_arms::run(program, 1);
}

#[test]
fn both_arms_run_and_cells_are_selected() {
    let input = "for i up n { cell c: f64; if x[i] < a { c = exp(b); } else { c = a; } y[i] = c; }";
    case(flatten, input)
        .becomes(".. c = exp(b); .. c = a; c = Select(v0, v2, c); ..")
        .unless("x[i] < a", "y[i] < a")
        .unless("c = a;", "c = a; Reverse x1 { }");
}

#[test]
fn a_store_in_one_arm_keeps_the_old_element_and_stays_in_bounds() {
    let input =
        "for i up n { cell c: f64; if i > 0 { c = x[i]; } if c > 0.0 { y[i - 1] = x[i / i]; } }";
    _ = case(flatten, input).becomes(
        ".. if v1 < v6 { y[v1] = Select(v0, v5, y[v1]); } else { if v0 { bound v1 < v6; } } ..",
    );
}

#[test]
fn an_element_that_both_arms_store_to_loses_its_old_value() {
    let input = "for i up n { if x[i] < a { y[i + 1] = a; } else { y[i + 1] = b; } }";
    _ = case(flatten, input).becomes(".. y[i + 1] = a; .. = Select(..");
}

#[test]
fn a_chosen_index_reads_both_elements() {
    let input = "for i up n { cell j: usize; if x[i] < a { j = k; } y[i] = x[j]; }";
    _ = case(|it| prepare_for_a_pattern(it, 1).is_ok(), input)
        .becomes(".. x[k]; .. x[0]; .. Select(..");
}
