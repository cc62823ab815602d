//! `AUTODIFF_EXPLAIN` names each part that is not compiled, and `engine = fully_compiled` refuses them.
use crate::project::Project;

const MODEL: &str = r#"use std::sync::Mutex;

#[autodiff_runtime::prelude::autodiff]
pub fn locked(x: f64) -> f64 {
    let doubled = 2.0 * x;
    Mutex::new(doubled).into_inner().unwrap()
}

#[autodiff_runtime::prelude::autodiff]
pub fn middle(x: f64) -> f64 {
    locked(x) + 1.0
}

pub fn least(x: &[f64]) -> f64 {
    let mut pairs = Vec::from_iter(x.iter().map(|x| (*x, 1)));
    pairs
        .sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pairs[0].0
}
"#;

const MAIN: &str = r#"use autodiff_runtime::prelude::*;
mod model;

#[autodiff(Reverse, wrt(x))]
fn quick(x: &[f64]) -> f64 { x[0] * x[1] }

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn partly(x: &[f64]) -> f64 { model::middle(x[0]) * model::least(x) }

fn main() {
    jacobian!(|x: f64| std::sync::Mutex::new(x).into_inner().unwrap(), 1.0);
    hessian!(|x: f64| x * f64::from(std::process::id()), 1.0);
    gradient!(|x: &[f64]| quick(x), &[1.0, 2.0], engine = fully_compiled);
}
"#;

/// Some one line must have all these parts.
#[track_caller]
fn has_line(text: &str, parts: &[&str]) {
    let is_it = |line: &str| parts.iter().all(|part| line.contains(part));
    assert!(text.lines().any(is_it), "{parts:?} in:\n{text}");
}

#[test]
fn each_part_has_its_innermost_cause() {
    let project = Project::new("explanations", 2024, "");
    project
        .file("src/model.rs", MODEL)
        .file("src/main.rs", MAIN);
    let explain = |names: &str| {
        let setting = format!("--config=env.AUTODIFF_EXPLAIN='{names}'");
        project
            .file("src/main.rs", MAIN)
            .cargo(&["build", "--quiet", &setting])
            .unwrap()
    };
    let output = explain("*");
    // Cargo may repeat the warnings of dependencies first.
    let all = &output[output.find("autodiff: ").unwrap()..];
    assert!(
        all.contains("`d_quick` (src/main.rs:4) uses the compiled engine\n"),
        "{all}"
    );
    has_line(all, &["`d_partly`", "only in part"]);
    has_line(all, &["`locked`", "src/model.rs:6", "`Mutex::new(..)`"]);
    has_line(
        all,
        &["`least`", "src/model.rs:17", "`.sort_unstable_by(..)`"],
    );
    has_line(
        all,
        &[
            "`jacobian`",
            "lifted engine",
            "src/main.rs:11",
            "Mutex::new",
        ],
    );
    has_line(all, &["`hessian`", "`std::process::id(..)`", "side effect"]);
    assert_eq!(
        (all.lines().count(), all.matches("side effect").count()),
        (7, 1),
        "{all}"
    );

    let one = explain("d_quick");
    assert!(
        one.contains("nothing is stored") && one.contains("fn d_quick("),
        "{one}"
    );
    assert!(!one.contains("d_partly"), "{one}");

    let insisting = MAIN.replace("= compiled", "= fully_compiled");
    let errors = project
        .file("src/main.rs", &insisting)
        .cargo(&["build", "--quiet"])
        .unwrap_err();
    has_line(&errors, &["error", "`locked`", "src/model.rs:6"]);
    has_line(&errors, &["error", "`least`", "src/model.rs:17"]);
}
