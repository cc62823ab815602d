//! How generated code names the runtime crate.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;

/// The path of the runtime's hidden module, through which all generated code goes.
pub fn private() -> TokenStream {
    let name = format_ident!("{}", name());
    quote!(::#name::__private)
}

/// What the crate being compiled calls the runtime.
pub fn name() -> String {
    thread_local! {
        // An editor expands the macros of many packages in one process.
        static BY_PACKAGE: RefCell<HashMap<Option<OsString>, String>> = RefCell::default();
    }
    let look_up = || match crate_name("autodiff-runtime") {
        Ok(FoundCrate::Name(name)) => name,
        // The runtime declares `extern crate self as autodiff_runtime`, and rustc can run without cargo.
        Ok(FoundCrate::Itself) | Err(_) => "autodiff_runtime".to_owned(),
    };
    let package = std::env::var_os("CARGO_MANIFEST_DIR");
    BY_PACKAGE.with_borrow_mut(|names| names.entry(package).or_insert_with(look_up).clone())
}
