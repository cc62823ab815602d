//! What both engines know about the standard library.

mod methods;
mod names;

pub use methods::*;
pub use names::*;

/// Whether the function of this name tells a lifted number from a float.
pub fn describes_a_type(name: &str) -> bool {
    let question = name.strip_suffix("_of_val").or(name.strip_suffix("_of"));
    matches!(question, Some("size" | "align" | "type_name")) || name == "type_name"
}
