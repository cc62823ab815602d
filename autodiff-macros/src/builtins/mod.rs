//! What both engines know about the standard library.

/// Whether the float method of this name takes a side where its operand is zero, or its operands tie.
pub fn is_kink(name: &str) -> bool {
    matches!(name, "abs" | "copysign" | "max" | "min" | "signum")
}
