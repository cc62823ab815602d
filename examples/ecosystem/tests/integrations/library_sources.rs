//! Short cuts are refused wherever the library's source came from.

#[path = "../../../../autodiff-runtime/src/integrations/library_files.rs"]
mod library_files;

fn is_guarded(path: &str) -> bool {
    library_files::is_among(path, &["lib.rs", "base/unit.rs"])
}

#[test]
fn a_library_is_recognised_from_any_source() {
    for path in [
        "/cargo/registry/src/index/nalgebra-0.35.0/src/base/unit.rs",
        r"C:\cargo\registry\src\index\nalgebra-0.35.0\src\base/unit.rs",
        "/cargo/git/checkouts/num-complex-dbc94e2e1a18a1bc/8a6afeb/src/lib.rs",
        "vendor/simba/src/lib.rs",
        "../nalgebra-fork/src/base/unit.rs",
        "external/crates__nalgebra-0.35.0/src/base/unit.rs",
    ] {
        assert!(is_guarded(path), "{path}");
    }
}

#[test]
fn other_code_is_not() {
    for path in [
        "src/lib.rs",
        "/home/simba/solver/src/lib.rs",
        "/cargo/git/checkouts/solver-dbc94e2e1a18a1bc/8a6afeb/src/lib.rs",
        "vendor/nalgebra/src/base/matrix.rs",
        "vendor/nalgebra/tests/lib.rs",
    ] {
        assert!(!is_guarded(path), "{path}");
    }
}
