//! What both engines know about the standard library.

use crate::syntax::word_set;

mod libm;
mod methods;
pub mod mpi;
mod names;
pub mod rayon;

pub use libm::{Libm, libm};
pub use methods::*;
pub use names::*;

/// Whether the function of this name tells a lifted number from a float.
pub fn describes_a_type(name: &str) -> bool {
    let question = name.strip_suffix("_of_val").or(name.strip_suffix("_of"));
    matches!(question, Some("size" | "align" | "type_name")) || name == "type_name"
}

/// Whether the function at this path compares addresses, or gives one.
pub fn shows_address(path: &[String]) -> bool {
    let names = Vec::from_iter(path.iter().map(String::as_str));
    matches!(
        names[..],
        [.., "ptr", "eq" | "from_ref"] | [.., "addr_eq" | "ptr_eq"] | [.., "Rc" | "Arc", "as_ptr"]
    )
}

/// Whether the result of the function at this path depends on how many owners a shared pointer has.
pub fn counts_owners(path: &[String]) -> bool {
    matches!(path, [.., pointer, name] if (pointer == "Rc" || pointer == "Arc")
        && word_set!("get_mut into_inner strong_count try_unwrap weak_count").contains(name))
}

/// Whether the standard macro of this name does no more than compute its result, or panic.
pub fn is_silent_macro(name: &str) -> bool {
    let names = word_set!(
        "assert assert_eq assert_ne cfg format matches panic todo unimplemented unreachable vec"
    );
    names.contains(name.trim_start_matches("debug_"))
}

/// Whether the macro of this name, of the standard library or a logger, neither jumps nor assigns.
pub fn is_plain_macro(name: &str) -> bool {
    let others = word_set!(
        "concat debug env eprint eprintln error file include_str info line print println stringify \
         trace warn"
    );
    is_silent_macro(name) || others.contains(name)
}
