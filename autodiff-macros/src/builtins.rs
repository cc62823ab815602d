//! What both engines know about the standard library.

/// Whether the float method of this name takes a side where its operand is zero, or its operands tie.
pub fn is_kink(name: &str) -> bool {
    matches!(name, "abs" | "copysign" | "max" | "min" | "signum")
}

/// Whether the function of this name tells a lifted number from a float.
pub fn describes_a_type(name: &str) -> bool {
    let question = name.strip_suffix("_of_val").or(name.strip_suffix("_of"));
    matches!(question, Some("size" | "align" | "type_name")) || name == "type_name"
}
