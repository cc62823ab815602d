//! The suites of both engines again, under the lifted engine. See `build.rs`.

include!(concat!(env!("OUT_DIR"), "/suites.rs"));
