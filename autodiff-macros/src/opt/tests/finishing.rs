//! The passes that run once nothing more will be differentiated.

use super::case;
use crate::ir::Program;
use crate::opt::*;

const WIDEN_LEAVES: fn(&mut Program) = |it| widen::run(it, false);
const WIDEN_NESTS: fn(&mut Program) = |it| widen::run(it, true);

#[test]
fn widen_runs_independent_iterations_as_lanes() {
    case(WIDEN_LEAVES, "for i up n { y[i] = x[i] * y[i + 1]; }")
        .becomes("let v0 = n / 8; for v1 up v0 { let v2 = v1 * 8; .. } .. up n % 8 { .. }")
        .unless("y[i] = x[i] * y[i + 1]", "y[i + 1] = x[i] * y[i]")
        .unless("up n", "down n")
        .unless("up n", "up 7");
}

#[test]
fn widen_leaves_what_would_be_slow_to_build() {
    let body = "y[i] = x[i] * y[i];";
    let many = "for j up k { cell s: f64; } ".repeat(64);
    case(WIDEN_LEAVES, &format!("for i up n {{ {body} }}"))
        .becomes("let v0 = n / 8; ..")
        .unless(body, &body.repeat(400))
        .unless("for i", &format!("{many} for i"));
}

#[test]
fn widen_regroups_only_adjoints() {
    let input = "cell s: f64; for i up n { s +~ x[i] * y[i]; } d[0] = s;";
    case(WIDEN_LEAVES, input)
        .becomes(".. cell s': f64x8; .. s' +~ x[v2] * y[v2]; } s +~ Sum(Pin(s')); ..");
    let input = "cell s: f64; for i up n { let p = x[i] * y[i]; let q = (p * p) + (p * a);
        s += (q * q) - (q * a); } y[0] = s;";
    case(WIDEN_LEAVES, input)
        .becomes(".. s += Lane(0)(v12); s += Lane(1)(v12); .. s += Lane(7)(v12); } ..")
        .unless("q * a", "q * s");
}

#[test]
fn widen_cost_refuses_what_would_not_gain() {
    case(WIDEN_LEAVES, "for i up n { y[i] += sqrt(abs(x[i])); }")
        .becomes("let v0 = n / 8; .. y[v2] += sqrt(abs(x[v2])); } ..")
        .unless("sqrt", "exp")
        .unless("+=", "=");
}

#[test]
fn widen_flatten_selects_where_a_branch_is_harmless() {
    let input = "for i up n { let p = x[i]; cell s: f64; if p < a { s = p * p; } y[i] += s; }";
    case(WIDEN_LEAVES, input)
        .becomes(".. cell s': f64x8; s' = Select(v10 < a, v10 * v10, s'); y[v2] += s'; } ..")
        .unless("p * p", "x[k]")
        .unless("p * p", "sqrt(p)")
        .unless("s = p", "d[i] = p");
}

#[test]
fn widen_varying_needs_all_lanes_on_one_path() {
    let input = "for i up n { array t: f64[30]; for j up k { t[j] = x[i + j]; } y[i] = t[1]; }";
    case(WIDEN_NESTS, input)
        .becomes(".. array t': f64x8[30]; for v10 up k { .. } y[v2] = t'[1]; } ..")
        .unless("up k", "up i % 4")
        .unless("t[1]", "t[i % 4]");
}

#[test]
fn widen_reach_leaves_overlaps_and_short_chunks_to_the_plain_loop() {
    case(WIDEN_LEAVES, "for i up n { y[i + k] = x[i] * y[i]; }")
        .becomes("let v0 = Select((k + Distance(k, 0)) >= n, n, 0) / 8; for v1 up v0 ..")
        .unless("i + k", "(i * 2) + k");
    let input = "for i up k { for j up min(2, n - (i * 2)) { y[i] += a; } }";
    case(WIDEN_NESTS, input)
        .becomes("let v0 = min(k, n / 2) / 8; .. up Copy(2) { y[v2] += Splat(a); } ..")
        .unless("i * 2", "i * 3");
}

#[test]
fn widen_transposes_the_rows_that_a_nest_reads_again() {
    let input = "for i up n { let row = n - i; cell s: f64;
        for c up k { for j up 3 { s += x[row + j] - a; } } y[i] = s; }";
    case(WIDEN_NESTS, input)
        .becomes(
            ".. buffer rows: f64x8; .. rows[v19] = Pack(..); } for v20 up k { .. rows[v21] - a; ..",
        )
        .unless("row + j", "(row + j) + c")
        .unless("j up 3", "j up c % 3");
}

#[test]
fn widen_takes_calls_that_may_be_approximate() {
    let pass = |it: &mut Program| {
        approximate::run(it);
        let region = it.body.pop().unwrap();
        it.body.extend(region.blocks().flatten().cloned());
        WIDEN_LEAVES(it);
    };
    case(
        pass,
        "Reverse x1 { cell s: f64; for i up n { s += exp(x[i]); } }",
    )
    .becomes("cell s: f64; let v0 = n / 8; .. Pin(~exp(x[v2])); ..");
}

#[test]
fn directions_skips_zero_tangents_and_tests_factors_once() {
    let lanes = ["p", "0.0"].repeat(8).join(", ");
    let products = "s +~ Scale(t[j], q);".repeat(4);
    let input = format!(
        "buffer t: f64x16; reserve t, k + n;
        for h up k + n {{ cell p: f64; if x[h] < a {{ p = x[h]; }} t[h] = Pack({lanes}); }}
        for i up n {{ cell s: f64x16; for j up k {{ let q = y[i] * b; {products} }}
            d[i] +~ Lane(0)(s); d[i + 1] +~ Lane(1)(s); }}"
    );
    let tested = "if is_finite(q) { s +~ Stretch(t[j], q); .. } else { s +~ Scale(t[j], q); .. }";
    let table = "is_needed[..] = .. Nonzero(..); } for i up n";
    let untabulated = format!(".. * b; {tested} ..");
    case(directions::run, &input)
        .becomes(&format!(
            ".. {table} .. * b; if is_needed[j] {{ {tested} }} .."
        ))
        .unless("* b; s +~ Scale(t[j], q);", "* b;")
        .unless("* b;", "* Lane(0)(s);")
        .unless("j up k", "j up i");
    case(directions::run, &input.replace("t[j]", "t[i + j]"))
        .becomes(".. = i + j; if is_finite(q) { .. } else { .. } ..");
    case(
        directions::run,
        &input.replace("d[i] +~", "t[0] = s; d[i] +~"),
    )
    .becomes(&untabulated);
    case(directions::run, &input.replace("q); }", "q); s +~ s; }")).becomes(&untabulated);
}

#[test]
fn zeros_keeps_the_tests_of_lanes_that_are_not_all_zero() {
    let input = "let w = Pack(a, 0.0); for i up n { d[i] +~ Lane(1)(Scale(w, b)); }";
    case(zeros::run, input)
        .becomes(".. if Nonzero(w) { for i up n { d[i] +~ Lane(1)(Scale(w, b)); } }")
        .unless("Scale(w,", "Scale(Pack(a, x[i]),");
}

#[test]
fn zeros_skips_a_loop_that_a_zero_adjoint_scales() {
    case(zeros::run, "for i up n { d[i] +~ Scale(a, x[i] * b); }")
        .becomes("if a != 0.0 { for i up n { d[i] +~ Stretch(a, x[i] * b); } }")
        .unless("Scale(a,", "Scale(y[i],")
        .unless("b);", "b) + b;")
        .unless("b);", "b); y[i] = a;");
}

#[test]
fn neighbours_are_added_in_a_loop_of_their_own() {
    let input = "for i down n { d[i + 1] +~ d[i]; d[i] = a; }";
    case(neighbours::run, input)
        .becomes(".. d[i] = a; terms[i] = v1; } for v2 up n { d[1 + v2] +~ terms[v2]; }")
        .unless("down", "up")
        .unless("i + 1", "i + 8")
        .unless("+~", "+=");
}

#[test]
fn order_turns_an_independent_loop_upwards() {
    let input = "for i down n { y[i] = y[i] * a; d[0] +~ x[i]; }";
    case(order::run, input)
        .becomes("for i up n { y[i] = y[i] * a; d[0] +~ x[i]; }")
        .unless("y[i] *", "y[i + 1] *")
        .unless("+~", "+=");
}

#[test]
fn copies_tapes_a_long_run_as_one_block() {
    let input = "tape t: f64; reserve t, n; for i up n { t[i] = y[i]; y[i] = a; }
        for j up n { x[j] = t[j]; }";
    case(copies::run, input)
        .becomes(".. up Select(v0, n, 0) { t[v1] = y[v1]; } .. if v0 { } else { t[i] = v2; } ..")
        .unless("{ t[i]", "{ y[i] = b; t[i]")
        .unless("y[i] = a", "y[i + 1] = a")
        .unless("y[i] = a", "y[i] = t[i]");
}

#[test]
fn carry_hands_an_element_to_the_next_iteration() {
    case(carry::run, "for i up n { y[i + 1] = y[i] * a; }")
        .becomes(".. for i up n { .. next = carried * a; .. } y[1 + v0] = carried; }")
        .unless("i + 1", "i + 2")
        .unless("* a", "* y[k]")
        .unless("y[i + 1] = y[i] * a;", "if x[i] < a { y[i + 1] = y[i]; }");
    let input = "for i down n { y[i] = y[i + 1] * x[len y - 1]; }";
    case(carry::run, input)
        .becomes(".. for i down n { .. next = carried * x[len y - 1]; .. } y[0] = carried; }");
}

#[test]
fn guards_test_a_run_of_products_once() {
    let products = "s +~ Scale(a, b);".repeat(12);
    case(guards::run, &format!("cell s: f64; {products} d[0] +~ s;"))
        .becomes(
            ".. +~ Stretch(v0, v1); .. if v4 != v4 { .. +~ Scale(v5, v6); .. } d[0] +~ result;",
        )
        .unless("f64; s +~ Scale(a, b);", "f64;")
        .unless("Scale(a, b)", "abs(Scale(a, b))")
        .unless("b);", "b); y[0] = y[1];");
}
