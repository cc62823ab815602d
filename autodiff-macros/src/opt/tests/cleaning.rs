//! The passes that remove jumps, and what is known or not needed.

use super::case;
use crate::ir::Ty;
use crate::opt::*;

#[test]
fn jumps_become_flags() {
    case(remove_jumps, "scope 1 { if a < b { exit 1; } y[0] = a; }")
        .becomes("cell left: bool; left = false; if a < b { left = true; } else { y[0] = a; }");
    let input = "scope 1 { for i up n { if x[i] < b { exit 1; } y[i] = a; } }";
    case(remove_jumps, input)
        .becomes(".. repeat while again { .. again = Not(left) & (v1 < n); } }");
    // A jump that stays inside an iteration leaves the loop counted.
    let input = "for i up n { scope 1 { if x[i] < b { exit 1; } y[i] = a; } }";
    case(remove_jumps, input).becomes("for i up n { cell left: bool; .. else { y[i] = a; } }");
}

#[test]
fn rotate_moves_a_pure_test_to_the_end() {
    let input = "cell i: usize; cell go: bool; go = true;
        scope 1 { repeat while go { if i >= n { exit 1; } y[i] = a; i += 1; } }";
    case(rotate::run, input)
        .becomes(".. if i >= n { exit 1; } repeat while go { .. i += 1; if i >= n { exit 1; } } }")
        .unless("if i", "y[0] = b; if i")
        .unless("if i", "rust `log`; if i");
}

#[test]
fn simplify_folds_and_shares() {
    case(simplify::run, "y[1 + 2] = a + -0.0;").becomes("y[3] = a;");
    case(simplify::run, "y[k] = a * 1.0;")
        .becomes("y[k] = a;")
        .unless("* 1.0", "+ 0.0");
    let input = "let p = a * b; if n < k { y[0] = p; } y[1] = a * b;";
    case(simplify::run, input)
        .becomes(".. y[1] = p;")
        .unless("let p = a * b; if n < k {", "if n < k { let p = a * b;");
    case(simplify::run, "for i up n { bound i < n; y[i] = a; }")
        .becomes("for i up n { y[i] = a; }")
        .unless("i < n", "i < k");
}

#[test]
fn memory_forwards_what_nothing_has_overwritten() {
    case(simplify::run, "x[0] = a; x[1] = b; y[0] = x[0];")
        .becomes("x[0] = a; x[1] = b; y[0] = a;")
        .unless("x[1] = b;", "x[k] = b;")
        .unless("x[1] = b;", "if n < k { x[0] = b; }")
        .unless("y[0] = x[0];", "for i up n { y[i] = x[0]; x[0] = b; }")
        .unless("y[0] = x[0];", "Reverse x1 { y[0] = x[0]; }");
    case(simplify::run, "y[k] = y[k] + a;")
        .becomes(".. y[k] += a;")
        .unless("y[k] + a", "y[n] + a");
}

#[test]
fn peephole_looks_through_operands() {
    case(simplify::run, "y[0] = Neg(Neg(a));").becomes(".. y[0] = a;");
    case(simplify::run, "y[0] = 1.0 / a;")
        .becomes("y[0] = recip(a);")
        .unless("1.0", "2.0");
    case(simplify::run, "y[min(min(n, k), k)] = a;")
        .becomes("y[min(n, k)] = a;")
        .unless("k), k", "k), 7");
    case(simplify::run, "y[((n + 1) * k) - (n * k)] = a;")
        .becomes(".. y[k] = a;")
        .unless("n + 1", "n + 2");
}

#[test]
fn dead_removes_what_nothing_observes() {
    let input = "cell s: f64; for i up n { s += x[i]; } y[0] = a;";
    case(dead::run, input)
        .becomes("y[0] = a;")
        .unless("= a;", "= s;");
    case(dead::run, "for i up n { bound i < n; }")
        .becomes("")
        .unless("bound i < n;", "rust `log`;")
        .unless("for i up n { bound i", "if a < b { bound k");
}

#[test]
fn unroll_writes_out_short_loops() {
    case(unroll::run, "for i down 2 { y[i] = a; }")
        .becomes("y[1] = a; y[0] = a;")
        .unless("2", "17")
        .unless("2", "n")
        .unless("y[i] = a", "rust `log`");
}

#[test]
fn unroll_moves_small_memories_into_cells() {
    let input = "buffer t: f64; reserve t, 30; t[k] = a; y[0] = t[3];";
    case(unroll::run, input)
        .becomes("array t: f64[30]; t[k] = a; y[0] = t[3];")
        .unless("30;", "30; reserve t, n;")
        .unless("30;", "30; rust `fill` t;");
    let input = "array t: f64[2]; t[0] = a; y[0] = t[0] - t[1];";
    case(unroll::run, input)
        .becomes("cell t': f64; cell t'': f64; t' = a; y[0] = t' - t'';")
        .unless("t[1]", "t[k]")
        .unless("t[1]", "t[2]");
}

#[test]
fn a_parameter_that_never_changes_is_replaced() {
    let input = "fn 1(i: usize, p: f64) { y[i] = p; if i > 0 { call 1(i - 1, p); } } call 1(k, a);";
    case(parameters::run, input)
        .becomes("fn 1(i, p) { y[i] = a; if i > 0 { call 1(i - 1, a); } } call 1(k, a);")
        .unless("1, p)", "1, b)")
        .unless("1(k, a)", "1(k, a + b)")
        .unless("1(k, a);", "1(k, a); call 1(n, b);");
}

#[test]
fn a_buffer_that_is_used_across_a_call_goes_on_a_stack() {
    let input = "fn 1(i: usize) { buffer t: f64; reserve t, 1; t[0] = x[i]; if i > 0 { call 1(i - 1); } y[i] = t[0]; } call 1(k);";
    case(activations::run, input)
.becomes("buffer t: f64; cell top: usize; top = 0; fn 1(i) { let v0 = top; .. t[v0] = x[i]; .. y[i] = t[v0]; top = v0; } call 1(k);")
.unless("y[i] = t[0];", "y[i] = a;").unless("call 1(i - 1);", "y[0] = a;");
}

#[test]
fn a_call_hides_only_what_its_function_writes() {
    let input = "cell s: f64; cell t: f64; fn 1(p: f64) { s = p + t; } s = a; t = b; call 1(a); y[0] = s; y[1] = t;";
    case(simplify::run, input).becomes(".. fn 1(p) { s = p + t; } .. y[0] = s; y[1] = b;");
}

#[test]
fn a_function_lives_by_what_it_writes() {
    let input =
        "cell s: f64; fn 1(p: f64) { s = p; } fn 2(q: f64) { call 1(q); } call 2(a); y[0] = b;";
    case(dead::run, input)
        .becomes("y[0] = b;")
        .unless("y[0] = b", "y[n + k] = s + b");
}

#[test]
fn a_nest_that_cannot_be_unrolled_whole_keeps_its_longer_loops() {
    let nest = |count| {
        format!(
            "for i up {count} {{ for j up 16 {{ {} }} }}",
            "y[j] += x[i] * x[j];".repeat(3)
        )
    };
    case(unroll::run, &nest(5))
        .becomes(".. y[15] ..")
        .unless("i up 5", "i up 16");
}

#[test]
fn lanes_are_split_into_scalars() {
    case(split_lanes, "y[0] = Lane(1)(Neg(Pack(a, b)));")
        .becomes(".. = Copy(a); .. = Copy(b); let v2 = Neg(v0); y[0] = Copy(Neg(v1));")
        .unless("Lane(1)(Neg(Pack(a, b)))", "Neg(b)");
    let (mut linked, _) = super::read::program("buffer t: f64; rust `link` t;");
    assert!(split_lanes(&mut linked).is_ok());
    linked.symbols.mems.last_mut().unwrap().ty = Ty::F64.widened(2);
    assert!(split_lanes(&mut linked).is_err());
}
