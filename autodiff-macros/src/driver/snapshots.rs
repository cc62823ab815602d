//! Formatted expansions, kept so that a change to generated code is seen and read.
//!
//! Each `NAME.rs` in `snapshots/` expands to `NAME.expanded.rs`. After a deliberate change, run with
//! `SNAPSHOTS=overwrite` and read the difference.

use std::fs;
use std::path::Path;

#[test]
#[cfg_attr(
    feature = "integrations",
    ignore = "that feature adds to every product"
)]
fn expansions_are_as_recorded() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    for name in ["compiled", "lifted", "rule"] {
        let source = fs::read_to_string(directory.join(format!("{name}.rs"))).unwrap();
        let expanded = crate::syntax::pretty::items(super::items(source.parse().unwrap()));
        let recorded = directory.join(format!("{name}.expanded.rs"));
        if std::env::var_os("SNAPSHOTS").is_some_and(|value| value == "overwrite") {
            fs::write(&recorded, &expanded).unwrap();
        }
        let (text, file) = (fs::read_to_string(&recorded).unwrap(), recorded.display());
        assert!(
            text.lines().eq(expanded.lines()),
            "{file} is out of date; the expansion is now\n{expanded}"
        );
    }
}
