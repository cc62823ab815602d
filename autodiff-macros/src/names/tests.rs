//! Each crate below is valid Rust, and says what a path names in one of its modules.

use super::tree::CrateId;
use super::{Certainty, MacroCall, Namespace, Path, Target};
use std::sync::atomic::{AtomicUsize, Ordering};

/// What `path` names as a value in `module`: the text of its definition, or its path if that is not read.
fn named(files: &[(&str, &str)], module: &str, path: &str) -> (String, Certainty) {
    static CRATES: AtomicUsize = AtomicUsize::new(0);
    let serial = CRATES.fetch_add(1, Ordering::Relaxed);
    let name = format!("autodiff-names-{}-{serial}", std::process::id());
    let (folder, _call) = (std::env::temp_dir().join(name), MacroCall::start());
    for (file, text) in files {
        std::fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        std::fs::write(folder.join(file), text).unwrap();
    }
    let root = CrateId::open_own(folder.join("lib.rs")).root();
    let parsed = |path: &str| Path::from(&syn::parse_str::<syn::Path>(path).unwrap());
    let Target::Module(module) = root.resolve(&parsed(module), Namespace::Types).target else {
        panic!("`{module}` is no module");
    };
    let answer = module.resolve(&parsed(path), Namespace::Values);
    let text = match answer.target {
        Target::Def(def) => def.data().text.as_str().replace(' ', ""),
        Target::Outside(path) => path.join("::"),
        other => format!("{other:?}"),
    };
    std::fs::remove_dir_all(folder).unwrap();
    (text, answer.certainty)
}

#[track_caller]
fn assert_is_one(files: &[(&str, &str)], module: &str, path: &str) {
    let (text, certainty) = named(files, module, path);
    assert!(text.ends_with("=1;"), "{text}");
    assert_eq!(certainty, Certainty::Certain, "{text}");
}

#[test]
fn the_nearest_definition_that_is_compiled_and_visible_wins() {
    for source in [
        "mod a { pub const N: u8 = 2; } use a::*; const N: u8 = 1;",
        "mod a { pub const N: u8 = 2; pub const M: u8 = 1; } use a::{*, M as N};",
        "mod a { const N: u8 = 2; } mod b { pub const N: u8 = 1; } use {a::*, b::*};",
        "mod a { use crate::c::*; } mod b { pub const N: u8 = 1; } mod c { pub const N: u8 = 2; } use {a::*, b::*};",
        "mod a { pub use crate::b::*; } mod b { pub use crate::a::*; pub const N: u8 = 1; } use a::*;",
        "#[cfg(any())] const N: u8 = 2; #[cfg_attr(all(), cfg(not(false)))] const N: u8 = 1;",
        "mod a { #![cfg(false)] pub const N: u8 = 2; } mod b { pub const N: u8 = 1; } use b::*;",
        "mod N { pub const N: u8 = 1; } use N::N;",
        "macro_rules! m { ($n:ident) => { const $n: u8 = 2; } } macro_rules! m { ($n:ident) => { const $n: u8 = 1; } } m!(N);",
        "#[macro_use] mod a { macro_rules! m { () => { const N: u8 = 1; } } } m!();",
        "mod a { #[macro_export] macro_rules! m { () => { use $crate::b::N; } } } mod b { pub const N: u8 = 1; } crate::m!();",
        "macro_rules! m { () => { const N: u8 = 2; } } mod a { #![macro_use] macro_rules! m { () => { const N: u8 = 1; } } } m!();",
        "mod a { pub const N: u8 = 1; } use a::*; #[test] fn N() {}",
        "mod a { pub(crate) const N: u8 = 2; } mod b { use crate::a::*; } mod c { pub const N: u8 = 1; } use {b::*, c::*};",
        "mod a { pub mod N {} pub const N: u8 = 2; } mod b { pub const N: u8 = 1; } use {a::N::{self}, b::*};",
        "mod a { pub const N: u8 = 1; } use a::{self as b}; use b::N;",
        "cfg_select! { any() => { const N: u8 = 2; } _ => { const N: u8 = 1; } }",
        "extern crate self as own; mod a { pub const M: u8 = 1; } use own::a::M as N;",
    ] {
        assert_is_one(&[("lib.rs", source)], "crate", "N");
    }
}

#[test]
fn modules_are_found_in_their_files() {
    let files = [
        (
            "lib.rs",
            "mod a; #[path = \"far/away.rs\"] mod b; mod c { include!(\"parts/c.rs\"); }",
        ),
        ("a.rs", "pub mod inline { pub mod deep; }"),
        (
            "a/inline/deep.rs",
            "pub use super::super::super::b::beside::N;",
        ),
        ("far/away.rs", "pub mod beside;"),
        ("far/beside/mod.rs", "pub use crate::c::N;"),
        ("parts/c.rs", "pub const N: u8 = 1;"),
    ];
    assert_is_one(&files, "crate::a", "inline::deep::N");
}

#[test]
fn what_is_unseen_may_hide_a_glob_but_not_a_definition() {
    let beside = |more: &str| {
        let source = format!("use std::f64::consts::*; {more}");
        named(&[("lib.rs", &source)], "crate", "E")
    };
    let euler = |certainty| ("std::f64::consts::E".to_owned(), certainty);
    assert_eq!(beside(""), euler(Certainty::Certain));
    for unseen in [
        "other::made!();",
        "include!(\"missing.rs\");",
        "#[other::attribute] struct S;",
    ] {
        assert_eq!(beside(unseen), euler(Certainty::Likely));
    }
    assert_eq!(
        beside("other::made!(); const E: u8 = 1;"),
        ("constE:u8=1;".to_owned(), Certainty::Certain)
    );
}
