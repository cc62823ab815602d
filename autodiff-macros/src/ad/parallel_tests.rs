//! The sweeps of parallel loops, and their division. The result calls the runtime, so `examples/ecosystem` runs it.

use crate::ir::{Program, Stmt, Threads, verify, visit_mut};
use crate::opt::{self, read};

/// For each divided loop, the arrays that it has windows of, with `+` after those that it only adds to.
/// Then the reasons for which any stay serial. The loops over `i` are parallel.
fn divided(text: &str) -> (Vec<String>, Vec<&'static str>) {
    let (mut program, names) = read::program(text);
    visit_mut(&mut program.body, &mut |stmt| match stmt {
        Stmt::For(it) if it.index == names["i"] => it.threads = Threads::Many,
        _ => {}
    });
    super::differentiate_innermost(&mut program.symbols, &mut program.body)
        .ok()
        .unwrap();
    opt::clean(&mut program);
    opt::divide(&mut program);
    assert_eq!(verify(&program), Ok(()));
    let Program { symbols, .. } = program;
    let divisions = symbols.divisions.iter().map(|division| {
        let windows = division.windows.iter();
        let names =
            windows.map(|it| symbols[it.mem].name.clone() + if it.gathers { "+" } else { "" });
        Vec::from_iter(names).join(" ")
    });
    (
        divisions.collect(),
        symbols.serial_reasons.iter().copied().collect(),
    )
}

#[track_caller]
fn assert_divided(text: &str, windows: &[&str]) {
    assert_eq!(
        divided(text),
        (windows.iter().map(|it| it.to_string()).collect(), vec![])
    );
}

#[test]
fn a_loop_gets_a_window_of_all_that_it_changes() {
    let text = "cell s: f64; for i up n { y[i * k] = x[i]; d[i + 1] +~ a; s += x[i]; } x[0] = s;";
    assert_divided(text, &["y d+ sums+"]);
}

#[test]
fn a_loop_stays_serial_for_a_reason() {
    for (body, reason) in [
        ("s = s * x[i];", "pass values on"),
        ("y[i & k] = x[i];", "which elements"),
        ("y[i] = a; rust `f` y;", "may change"),
    ] {
        let (windows, reasons) =
            divided(&format!("cell s: f64; for i up n {{ {body} }} x[0] = s;"));
        assert!(
            windows.is_empty() && reasons[0].contains(reason),
            "{reasons:?}"
        );
    }
}

#[test]
fn both_sweeps_are_divided() {
    let squares = |term: &str| {
        format!(
            "Reverse x1 {{ cell s: f64; for i up n {{ {term} }} let t = s; let u = t * t; seed u with a; y[0] = u; }}"
        )
    };
    assert_divided(
        &squares("s += sin(x[i]) * x[i];"),
        &["tape tape sums+", "d+"],
    );
    let product = "cell p: f64; p = a; for j up k { p = p * x[i + j]; } s += p;";
    assert_divided(&squares(product), &["tape sums+", "d+"]);
    // The inner loop has no fixed bound, so the reverse sweep runs each iteration again.
    assert_divided(
        &squares(&product.replace("up k", "up i % k")),
        &["sums+", "d+"],
    );
}
