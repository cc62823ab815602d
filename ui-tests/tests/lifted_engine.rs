//! The suites of both engines again, under the lifted engine. See `build.rs`.

// Clippy has seen the originals.
#[cfg(not(clippy))]
include!(concat!(env!("OUT_DIR"), "/suites.rs"));
