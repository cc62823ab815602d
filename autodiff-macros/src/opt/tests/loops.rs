//! The passes that reshape a loop before it is differentiated.

use super::case;
use crate::opt::*;

#[test]
fn induction_computes_a_counter_from_the_index() {
    let input = "cell j: usize; for i up k { y[j] = a; j += 2; } x[j] = b;";
    case(induction::run, input)
        .becomes(".. let v1 = v0 + (i * 2); .. y[counter] = a; .. } j = v0 + (k * 2); x[j] = b;")
        .unless("j += 2;", "if x[i] < a { j += 2; }")
        .unless("j += 2;", "j += 2; if x[i] < a { j = 0; }")
        .unless("+= 2", "+= i")
        .unless("up", "down");
}

#[test]
fn privatise_moves_scratch_space_into_the_loop() {
    let input = "array t: f64[4]; for i up n { for j up 4 { t[j] = x[i + j]; } y[i] = t[3]; }";
    case(privatise::run, input)
        .becomes(".. for i up n { array t': f64[4]; for j up 4 { t'[j] = .. } y[i] = t'[3]; }")
        .unless("up 4", "up 3")
        .unless("t[j] =", "t[j] +=")
        .unless("t[3]; }", "t[3]; } y[0] = t[0];");
}

#[test]
fn winner_runs_the_leading_iteration_again() {
    let input = "Reverse x1 { cell m: f64; for i up n { m = max(m, x[i] * a); } y[0] = m; }";
    case(winner::run, input)
        .becomes(".. winner = i; .. if v4 != n { m = x[v4] * a; } m = Graft(best, m); ..")
        .unless("Reverse", "Forward")
        .unless("max", "hypot")
        .unless("* a", "* m")
        .unless("m = max", "y[i] = a; m = max");
}

#[test]
fn hoist_moves_out_what_does_not_change() {
    case(hoist::run, "for i up n { y[i] = a * b; }")
        .becomes("let v0 = a * b; for i up n { y[i] = v0; }")
        .unless("* b", "* x[i]")
        .unless("y[i] = a * b;", "if x[i] < a { y[i] = exp(a); }");
    case(hoist::run, "for i up n { y[i] = x[k]; }")
        .becomes("if n != 0 { let v0 = x[k]; for i up n { y[i] = v0; } }")
        .unless("y[i] = x[k];", "y[i] = x[k]; x[i] = a;")
        .unless("y[i] = x[k];", "if x[i] < a { y[i] = x[k]; }")
        .unless("y[i] =", "rust `log`; y[i] =");
}

#[test]
fn hoist_leaves_a_load_after_the_room_is_made_for_it() {
    let input = "buffer t: f64; for i up n { reserve t, i + 1; y[i] = t[0]; }";
    case(hoist::run, input).becomes(".. reserve t, n; for i up n { .. y[i] = t[0]; } }");
}

#[test]
fn hoist_checks_only_the_ends_of_a_steady_index() {
    let input = "let m = len y; for i up n { bound i < m; y[i] = a; }";
    case(hoist::run, input)
        .becomes(".. if n != 0 { bound 0 < m; bound n - 1 < m; for i up n { y[i] = a; } }")
        .unless("bound i", "bound (i * i)")
        .unless("i < m", "i < (m - i)")
        .unless("y[i] = a", "rust `log`");
}

#[test]
fn promote_keeps_an_element_in_a_cell() {
    case(promote::run, "for i up n { y[k] += x[i]; }")
        .becomes("if n != 0 { .. for i up n { y' += x[i]; } y[k] = y'; }")
        .unless("x[i]", "y[i]")
        .unless("x[i];", "x[i]; rust `log`;")
        .unless("y[k] += x[i];", "if x[i] < a { y[k] += a; }")
        .unless("x[i];", "x[i]; Reverse x1 { }");
    case(promote::run, "for i up n { y[k] += y[(k + 1) + i]; }")
        .becomes(".. for i up n { y' += y[(k + 1) + i]; } y[k] = y'; }")
        .unless("k + 1", "k + 0");
    case(promote::run, "for i up n { d[k] +~ a; d[i] +~ x[i]; }")
        .becomes(".. d' = -0.0; for i up n { d' +~ a; d[i] +~ x[i]; } d[k] +~ d'; }")
        .unless("+~ x", "= x");
}

#[test]
fn unswitch_tests_a_fixed_flag_once() {
    let input = "let c = a < b; for i up n { if c { y[i] = a; } }";
    case(unswitch::run, input)
        .becomes("let c = a < b; if c { for i up n { .. } } else { for v0 up n { .. } }")
        .unless("if c", "if x[i] < b")
        .unless("y[i] = a", "rust `log`");
}

#[test]
fn approximate_marks_calls_that_only_derivatives_depend_on() {
    let input = "Reverse x1 { cell s: f64; for i up n { s += exp(x[i]); } seed ln(s) with a; }";
    case(approximate::run, input).becomes(".. s += ~exp(x[i]); } seed ~ln(s) with a; }");
    case(approximate::run, &input.replace("ln(s)", "sinh(s)"))
        .becomes(".. s += ~exp(x[i]); } seed sinh(s) with a; }")
        .unless("seed", "y[0] = s * a; seed")
        .unless("seed", "if s < a { s = a; } seed")
        .unless("seed", "rust `show` s; seed")
        .unless("seed", "fn 1(p: f64) { y[0] = p; } call 1(s); seed")
        .unless("seed", "Forward x1 { } seed")
        .unless("sinh(s)", "sqrt(s)")
        .unless("sinh(s)", "max(s, a)")
        .unless("sinh(s)", "abs(s)")
        .unless("sinh(s)", "floor(s)");
}
