//! Where the source of a dependency is.

use super::command::Command;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The root file of the library that this crate calls `name`, if it is local or uses the runtime.
pub fn root(name: &str) -> Option<PathBuf> {
    type Roots = HashMap<(Option<PathBuf>, String), Option<PathBuf>>;
    thread_local!(static ROOTS: RefCell<Roots> = RefCell::default());
    // Its twins are partly written by hand, and are left to rustc to find.
    if name == crate::syntax::runtime::name() {
        return None;
    }
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let find = |(package, name): &(Option<PathBuf>, String)| {
        let declared = || by_manifest(package.as_ref()?, name)?.canonicalize().ok();
        let Some(command) = Command::get() else {
            return declared();
        };
        match by_dep_info(command.libraries.get(name)?) {
            Some(root) => (uses_runtime(&root) || declared().is_some()).then_some(root),
            None => declared(),
        }
    };
    ROOTS.with_borrow_mut(|roots| {
        let known = roots.entry((package, name.to_owned()));
        known.or_insert_with_key(find).clone()
    })
}

/// Beside `libname-hash.rlib`, rustc leaves `name-hash.d`: a Makefile rule whose first source is the root.
///
/// That finds git and registry dependencies too, in the very version that was compiled.
fn by_dep_info(library: &Path) -> Option<PathBuf> {
    let name = library.file_stem()?.to_str()?.strip_prefix("lib")?;
    let rules = std::fs::read_to_string(library.with_file_name(format!("{name}.d"))).ok()?;
    let sources = rules.lines().next()?.split_once(": ")?.1;
    let sources = sources.replace("\\ ", "\0");
    let root = sources.split(' ').next()?.replace('\0', " ");
    // A relative path is from the workspace's root, where Cargo runs rustc for all of its members.
    Path::new(&root).canonicalize().ok()
}

/// Other crates have no marked code, and may be large.
fn uses_runtime(root: &Path) -> bool {
    let manifest = |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    (root.ancestors().find_map(manifest)).is_none_or(|it| it.contains("autodiff"))
}

/// The package's own library, or one that it or its workspace names by path.
fn by_manifest(package: &Path, name: &str) -> Option<PathBuf> {
    let is_named = |other: &str| other.replace('-', "_") == name;
    package.ancestors().find_map(|folder| {
        let text = std::fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let manifest = toml_edit::Document::parse(text).ok()?;
        let own = |table| manifest.get(table).filter(|_| folder == package);
        let shared = (manifest.get("workspace")).and_then(|it| it.get("dependencies"));
        let tables = [own("dependencies"), own("dev-dependencies"), shared];
        let mut all = (tables.into_iter().flatten())
            .filter_map(|table| table.as_table_like())
            .flat_map(|table| table.iter());
        let path = all.find_map(|(key, it)| it.get("path").filter(|_| is_named(key))?.as_str());
        let own_name = own("package").and_then(|it| it.get("name")?.as_str());
        let path = path.or(own_name.filter(|it| is_named(it)).map(|_| ""))?;
        Some(folder.join(path).join("src/lib.rs"))
    })
}
