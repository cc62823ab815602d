//! LLVM recurses through one debug scope for each `let`, so these need a profile with debug information.
use crate::project::Project;

/// A chain of springs of which each takes three lines, with a derivative by each engine.
fn chain(springs: usize) -> String {
    let lines = (0..springs).map(|at| {
        let (a, b) = (at % 40, (7 * at + 3) % 40);
        format!("let gap{at} = x[{a}] - 0.9 * x[{b}];\nlet pull{at} = (0.{at}1 * gap{at}).tanh();\nenergy += pull{at} * gap{at};\n")
    });
    format!(
        "use autodiff_runtime::prelude::*;
        #[autodiff(Reverse, wrt(x))]
        #[autodiff(Reverse, wrt(x), name = on_tape, engine = lifted)]
        fn total(x: &[f64]) -> f64 {{ let mut energy = 0.0; {} energy }}
        fn main() {{
            let x: [f64; 40] = std::array::from_fn(|at| (at as f64).sin());
            let moved = |by: f64| total(&std::array::from_fn::<_, 40, _>(|at| x[at] + if at == 5 {{ by }} else {{ 0.0 }}));
            for derivative in [d_total, on_tape] {{
                let mut slopes = [0.0; 40];
                assert_eq!(derivative(&x, &mut slopes, 1.0), total(&x));
                assert!((slopes[5] - (moved(1e-5) - moved(-1e-5)) / 2e-5).abs() < 1e-6);
            }}
        }}",
        String::from_iter(lines)
    )
}

#[test]
fn three_thousand_lines() {
    Project::new("long", 2024, "")
        .file("src/main.rs", &chain(1000))
        .assert_runs(&[]);
}

#[test]
#[ignore = "it takes minutes, so only `.ci/run` asks for it"]
fn three_thousand_lines_optimised() {
    let project = Project::new("long_optimised", 2024, "[profile.release]\ndebug = true");
    project
        .file("src/main.rs", &chain(1000))
        .assert_runs(&["--release"]);
}

#[test]
fn runge_kutta_on_sixteen_fields() {
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((0..16).map(line));
    let source = format!(
        "use autodiff_runtime::prelude::*;
        #[autodiff]
        mod model {{
            #[derive(Clone, Copy)]
            pub struct State {{ {fields} }}
            impl State {{
                fn plus(self, by: f64, other: State) -> State {{ State {{ {sums} }} }}
                fn rates(self, k: f64) -> State {{ State {{ {rates} }} }}
            }}
            #[autodiff(Reverse, wrt(k))]
            pub fn last(k: f64, steps: usize) -> f64 {{
                let (mut s, h) = (State {{ {start} }}, 0.05);
                for _ in 0..steps {{
                    let a = s.rates(k);
                    let b = s.plus(h / 2.0, a).rates(k);
                    let c = s.plus(h / 2.0, b).rates(k);
                    let d = s.plus(h, c).rates(k);
                    s = s.plus(h / 6.0, a.plus(2.0, b).plus(2.0, c).plus(1.0, d));
                }}
                s.y0
            }}
        }}
        fn main() {{
            let expected = (model::last(0.7 + 1e-5, 20) - model::last(0.7 - 1e-5, 20)) / 2e-5;
            assert!((model::d_last(0.7, 20, 1.0).1 - expected).abs() < 1e-7);
        }}",
        fields = each(&|at| format!("y{at}: f64,")),
        sums = each(&|at| format!("y{at}: self.y{at} + by * other.y{at},")),
        rates = each(&|at| format!(
            "y{at}: k * self.y{} * self.y{}.sin() - self.y{at} / (1.0 + self.y{at} * self.y{at}),",
            (at + 1) % 16,
            (at + 5) % 16
        )),
        start = each(&|at| format!("y{at}: 0.{at}5,")),
    );
    Project::new("runge_kutta", 2024, "")
        .file("src/main.rs", &source)
        .assert_runs(&[]);
}
