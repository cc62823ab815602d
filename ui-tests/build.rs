//! Copies the suites that both engines can take, with `engine = lifted` on every derivative.
//!
//! The originals get the compiled engine wherever it applies, so each case runs under both.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SUITES: [&str; 3] = ["language", "numerics", "programs"];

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
        let lines = Vec::from_iter(fs::read_to_string(from)?.lines().map(with_lifted_engine));
        return fs::write(to, lines.join("\n"));
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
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
