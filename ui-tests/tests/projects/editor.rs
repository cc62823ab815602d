//! rust-analyzer runs the macros in a process of its own, which shows them no other code.
use crate::project::Project;

const PROGRAM: &str = r#"
use autodiff_runtime::prelude::*;

mod model;
use model::{Loss, Spring};

#[autodiff(Reverse, wrt(x))]
#[cfg_attr(test, autodiff(Forward, wrt(x), name = along))]
fn cost(x: &[f64], loss: Loss, spring: &Spring) -> f64 {
    let energy: f64 = x.iter().map(|it| spring.energy(*it)).sum();
    match loss {
        Loss::Plain => energy,
        Loss::Scaled(by) => by * model::cube(energy),
    }
}

fn main() {
    let (spring, mut slopes) = (Spring { stiffness: 2.0 }, [0.0; 2]);
    let value: f64 = d_cost(&[1.0, 2.0], &mut slopes, Loss::Plain, &spring, 1.0);
    let (_, gradient) = gradient!(|x: &[f64]| cost(x, Loss::Scaled(2.0), &spring), &[1.0, 2.0]);
    let (_, _, hessian) = hessian!(|x: f64| spring.energy(x), 1.0);
    let recording = record!(|x: f64| spring.energy(x), 1.0);
    check_derivative!(d_cost(&[1.0, 2.0], &mut [0.0; 2], Loss::Plain, &spring, 1.0)).unwrap();
    check_rule!(model::cube(2.0)).unwrap();
    println!("{value} {} {} {}", gradient.len(), hessian.nrows(), recording.value());
}
"#;

const MODEL: &str = r#"
autodiff_runtime::autodiff! {
    #[derive(Clone, Copy)]
    pub enum Loss { Plain, Scaled(f64) }
    pub struct Spring { pub stiffness: f64 }
    impl Spring {
        pub fn energy(&self, x: f64) -> f64 { 0.5 * self.stiffness * x * x }
    }
    extern "autodiff" {
        pub fn cube(x: f64) -> f64 { x * x * x }
        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        pub fn cube_rev(x: f64, seed: f64) -> f64 { 3.0 * x * x * seed }
    }
}
"#;

#[test]
#[ignore = "it needs rust-analyzer, which `.ci/run` installs"]
fn marked_code_shows_its_own_errors_and_no_others() {
    let project = Project::new("editor", 2024, "");
    project
        .file("src/model.rs", MODEL)
        .file("src/main.rs", PROGRAM)
        .assert_runs(&[]);
    let errors = |program: &str| {
        let output = project.file("src/main.rs", program).command(
            "rust-analyzer",
            &["diagnostics", ".", "--severity", "error"],
        );
        let (Ok(text) | Err(text)) = output;
        assert!(text.contains("scan complete"), "{text}");
        Vec::from_iter(
            text.lines()
                .filter_map(|it| Some(it.split_once("at crate editor,")?.1.to_owned())),
        )
    };
    assert_eq!(errors(PROGRAM), [""; 0]);
    let wrong = errors(&PROGRAM.replace("Loss::Plain, &spring, 1.0);", "&spring, 1.0);"));
    assert!(
        wrong.iter().any(|it| it.contains("expected 5 arguments")),
        "{wrong:?}"
    );
}
