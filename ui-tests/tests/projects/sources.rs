//! Source that is generated, stale, elsewhere or out of sight gives the right derivative or a compile error.
use crate::project::{Project, manifest};

#[test]
fn a_build_script_writes_items_and_sets_a_cfg() {
    let script = r##"fn main() {
        let file = std::env::var("OUT_DIR").unwrap() + "/table.rs";
        std::fs::write(file, "const TAU: f64 = 4.0; #[cfg(tuned)] const GAIN: f64 = 3.0;").unwrap();
        println!("cargo::rustc-check-cfg=cfg(tuned)\ncargo::rustc-cfg=tuned");
    }"##;
    let program = r#"
        use autodiff_runtime::prelude::*;
        use std::f64::consts::*;
        include!(concat!(env!("OUT_DIR"), "/table.rs"));
        #[cfg(not(tuned))]
        const GAIN: f64 = 1.0;
        #[autodiff(Forward, wrt(t), engine = compiled)]
        fn response(t: f64) -> f64 { GAIN * t / TAU + LN_2 }
        fn main() { assert_eq!(d_response(0.0, 1.0), (LN_2, 0.75)); }"#;
    Project::new("generated", 2024, "")
        .file("build.rs", script)
        .file("src/main.rs", program)
        .assert_runs(&[]);
}

#[test]
fn each_crate_has_its_own_edition_and_features() {
    let old = "
        #[macro_use] extern crate autodiff_runtime as ad;
        mod units { #[cfg(feature = \"metric\")] pub const SCALE: f64 = 10.0; #[cfg(not(feature = \"metric\"))] pub const SCALE: f64 = 12.0; }
        pub mod law {
            use ad::prelude::*;
            use units::SCALE;
            mod units { pub const SCALE: f64 = 0.0; }
            #[autodiff] pub fn length(x: f64) -> f64 { let parts = [SCALE * x; 2]; parts[1] + ::units::SCALE }
        }";
    let program = "
        extern crate old as renamed;
        use autodiff_runtime::prelude::*;
        #[autodiff(Reverse, wrt(x), engine = compiled)]
        #[autodiff(Reverse, wrt(x), engine = lifted, name = on_tape)]
        fn doubled(x: f64) -> f64 { 2.0 * renamed::law::length(x) }
        fn main() { assert_eq!([d_doubled(1.0, 1.0), on_tape(1.0, 1.0)], [(40.0, 20.0); 2]); }";
    let project = Project::new(
        "editions",
        2024,
        "old = { path = 'old', features = ['metric'] }",
    );
    project
        .file(
            "old/Cargo.toml",
            &(manifest("old", 2015) + "[features]\nmetric = []"),
        )
        .file("old/src/lib.rs", old);
    project.file("src/main.rs", program).assert_runs(&[]);
}

#[test]
fn an_edit_that_cargo_has_not_built_is_not_used() {
    let replaced = "[source.elsewhere]\ngit = 'file:///nowhere'\nreplace-with = 'vendored'\n[source.vendored]\ndirectory = 'vendor'";
    let program = "
        use autodiff_runtime::prelude::*;
        #[autodiff(Forward, wrt(x))]
        fn weight(x: f64) -> f64 { tables::GRAVITY * x }
        fn main() { assert_eq!(d_weight(1.0, 1.0), (weight(1.0), weight(1.0))); }";
    let project = Project::new("vendored", 2024, "tables.git = 'file:///nowhere'");
    let locked = std::fs::read_to_string(project.folder.join("Cargo.lock")).unwrap();
    let entry = format!(
        "\n[[package]]\nname = 'tables'\nversion = '0.1.0'\nsource = 'git+file:///nowhere#{}'\n",
        "1".repeat(40)
    );
    project
        .file("Cargo.lock", &(locked + &entry))
        .file(".cargo/config.toml", replaced);
    project.file(
        "vendor/tables/Cargo.toml",
        "[package]\nname = 'tables'\nversion = '0.1.0'\nedition = '2024'",
    );
    project.file("vendor/tables/.cargo-checksum.json", r#"{"files": {}}"#);
    for gravity in ["9.0", "2.0"] {
        project.file(
            "vendor/tables/src/lib.rs",
            &format!("pub const GRAVITY: f64 = {gravity};"),
        );
        project.file("src/main.rs", program).assert_runs(&[]);
    }
}

const MACROS: &str = r#"
    use proc_macro::TokenStream;
    #[proc_macro]
    pub fn constants(_: TokenStream) -> TokenStream { "const E: f64 = 210.0;".parse().unwrap() }
    #[proc_macro_derive(Mass)]
    pub fn mass(_: TokenStream) -> TokenStream { "impl Body { fn mass(&self) -> f64 { 7.0 } }".parse().unwrap() }
    #[proc_macro]
    pub fn weight(input: TokenStream) -> TokenStream { if input.to_string() == "2.0" { "5.0" } else { "1.0" }.parse().unwrap() }"#;

#[test]
fn what_a_procedural_macro_makes_is_never_taken_for_absent() {
    let project = Project::new("procedural", 2024, "made.path = 'made'");
    project
        .file(
            "made/Cargo.toml",
            "[package]\nname = 'made'\nedition = '2024'\n[lib]\nproc-macro = true",
        )
        .file("made/src/lib.rs", MACROS);
    let program = |code: &str| {
        let header = "#![allow(dead_code)] use autodiff_runtime::prelude::*; use std::f64::consts::*; made::constants!();";
        project.file("src/main.rs", &format!("{header}\n{code}"))
    };
    program(
        "#[autodiff(Forward, wrt(x), engine = compiled)] fn turn(x: f64) -> f64 { PI * x }
        #[autodiff(Forward, wrt(x))] fn chosen(x: f64) -> f64 { x * made::weight!(2.0) }
        fn main() { assert_eq!([d_turn(1.0, 1.0).1, d_chosen(1.0, 1.0).1], [PI, 5.0]); }",
    )
    .assert_runs(&[]);

    let hidden_constant =
        "#[autodiff(Forward, wrt(x))] fn stress(x: f64) -> f64 { E * x } fn main() {}";
    let hidden_method = "
        #[autodiff] #[derive(made::Mass)] struct Body(f64);
        #[autodiff] trait Massive { fn mass(&self) -> f64; }
        #[autodiff] impl Massive for Body { fn mass(&self) -> f64 { self.0 } }
        fn main() {}";
    for (code, error) in [
        (hidden_constant, "`E` is ambiguous"),
        (hidden_method, "gives this type a method"),
    ] {
        for command in ["check", "build"] {
            let text = program(code).cargo(&[command]).unwrap_err();
            assert!(text.contains(error), "{text}");
        }
    }
}
