//! Copies the suites that both engines can take, with `engine = lifted` on every derivative.
//!
//! The originals get the compiled engine wherever it applies, so each case runs under both.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SUITES: [&str; 8] = [
    "followed",
    "higher_order",
    "language",
    "loops",
    "modules",
    "numerics",
    "programs",
    "unmarked",
];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rustc-env=AUTODIFF_LEDGER={}", out.display());
    let mut modules = String::new();
    for suite in SUITES {
        println!("cargo::rerun-if-changed=tests/{suite}");
        copy(&Path::new("tests").join(suite), &out.join(suite))?;
        let root = out.join(suite).join("main.rs");
        modules += &format!("#[path = {root:?}]\nmod {suite};\n");
    }
    fs::write(out.join("suites.rs"), modules)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        let source = fs::read_to_string(from)?;
        let kept = source
            .lines()
            .filter(|line| !(from.ends_with("main.rs") && is_for_the_compiled_engine(from, line)));
        let lines = Vec::from_iter(kept.map(with_lifted_engine));
        return fs::write(to, lines.join("\n"));
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

/// Whether this line of a suite's root declares a module that has nothing for the lifted engine to take.
fn is_for_the_compiled_engine(root: &Path, line: &str) -> bool {
    let Some(name) = line
        .strip_prefix("mod ")
        .and_then(|it| it.strip_suffix(';'))
    else {
        return false;
    };
    let files = [format!("{name}.rs"), format!("{name}/mod.rs")];
    let mut sources = files
        .iter()
        .filter_map(|it| fs::read_to_string(root.with_file_name(it)).ok());
    sources.any(|it| {
        ["engine = compiled", "cases!", "crate::", "#[path"]
            .iter()
            .any(|sign| it.contains(sign))
    })
}

fn with_lifted_engine(line: &str) -> String {
    if line.contains("engines_are_as_recorded!") {
        return String::new();
    }
    let openings = [
        "#[autodiff_forward(",
        "#[autodiff_reverse(",
        "#[autodiff(Forward",
        "#[autodiff(Reverse",
    ];
    let declares = openings
        .iter()
        .any(|opening| line.trim_start().starts_with(opening));
    match line.strip_suffix(")]") {
        Some(open) if declares && !line.contains("engine =") => {
            format!("{open}, engine = lifted)]")
        }
        _ => line.to_owned(),
    }
}
