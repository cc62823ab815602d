//! The macros and attributes that come with the language.

use super::{runtime, word_set};

pub fn is_standard_crate(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc")
}

/// Whether this is one of the standard macros that take expressions.
pub fn is_standard_macro(name: &str) -> bool {
    let names = word_set!(
        "assert assert_eq assert_ne dbg eprint eprintln format format_args matches panic print \
         println todo unimplemented unreachable vec write writeln"
    );
    names.contains(name.trim_start_matches("debug_"))
}

/// Whether this path, whose imports are spelt out, is that of a macro of the standard library or of ours.
pub fn is_built_in_macro(path: &[String]) -> bool {
    let names = word_set!(
        "cfg check_derivative check_rule column compile_error concat env file gradient hessian \
         include include_bytes include_str is_x86_feature_detected jacobian line module_path \
         option_env record sparse_hessian sparse_jacobian stringify thread_local"
    );
    match path {
        [name] => is_standard_macro(name) || names.contains(name.as_str()),
        [krate, ..] => is_standard_crate(krate) || *krate == runtime::name(),
        [] => false,
    }
}

/// Whether an attribute whose path starts with this name leaves the code of its item as it is.
pub fn is_inert_attribute(name: &str) -> bool {
    let names = word_set!(
        "allow automatically_derived bench cfg clippy cold coverage default deny deprecated \
         derive diagnostic doc expect export_name forbid global_allocator ignore inline link \
         macro_export macro_use must_use no_mangle non_exhaustive path repr rustfmt should_panic \
         test track_caller unsafe used warn"
    );
    names.contains(name)
}

pub fn is_standard_derive(name: &str) -> bool {
    word_set!("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd").contains(name)
}
