//! Each file under `diagnostics/` must fail to compile with the text in the `.stderr` beside it.
//!
//! After a deliberate change, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn diagnostics() {
    trybuild::TestCases::new().compile_fail("tests/diagnostics/*/*.rs");
}
