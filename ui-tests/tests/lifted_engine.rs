//! The suites `language`, `numerics` and `programs` again, under the lifted engine. See `build.rs`.

include!(concat!(env!("OUT_DIR"), "/suites.rs"));
