//! Imports point one way, in the compiler and under the runtime's numbers.
use std::path::{Path, PathBuf};

/// Each folder of the compiler may import only those before it.
const LAYERS: [&str; 13] = [
    "syntax", "front", "names", "builtins", "analysis", "follow", "ir", "opt", "ad", "emit",
    "lower", "lift", "driver",
];
const COMPILED_ENGINE: [&str; 5] = ["ir", "opt", "ad", "emit", "lower"];

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path());
    entries
        .flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] })
        .collect()
}

/// The first name of each path that starts with `crate::`.
fn imported(source: &str) -> Vec<&str> {
    let code = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    let firsts = paths.flat_map(|path| match path.strip_prefix('{') {
        Some(list) => Vec::from_iter(list.split(", ")),
        None => vec![path],
    });
    firsts
        .filter_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

fn assert_imports_none(folder: &str, forbidden: &[&str]) {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for file in files(&workspace.join(folder)) {
        let source = std::fs::read_to_string(&file).unwrap();
        let wrong = imported(&source)
            .into_iter()
            .find(|it| forbidden.contains(it));
        assert_eq!(wrong, None, "in {}", file.display());
    }
}

#[test]
fn imports_are_found_in_lists_and_in_expressions() {
    assert_eq!(
        imported("use crate::{ad, ir::Ty};\n// crate::opt\nlet _ = crate::lift::f();"),
        ["ad", "ir", "lift"]
    );
}

#[test]
fn each_folder_of_the_compiler_imports_only_earlier_ones() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../autodiff-macros/src");
    assert_eq!(std::fs::read_dir(source).unwrap().count(), LAYERS.len() + 1);
    for (at, layer) in LAYERS.iter().enumerate() {
        assert_imports_none(&format!("autodiff-macros/src/{layer}"), &LAYERS[at + 1..]);
    }
}

#[test]
fn only_the_driver_knows_both_engines() {
    assert_imports_none("autodiff-macros/src/lift", &COMPILED_ENGINE);
}

#[test]
fn the_numbers_know_neither_rules_nor_integrations() {
    for folder in ["scalar", "lifted/number"] {
        assert_imports_none(
            &format!("autodiff-runtime/src/{folder}"),
            &["integrations", "library", "recording", "rules"],
        );
    }
}
