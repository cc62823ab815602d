//! More stack for derivatives, whose frames are several times as large as their functions'.
//!
//! Each level of a recursion asks `is_low`, and if so goes on inside `extended`.

#[cfg_attr(
    not(all(
        feature = "std",
        any(
            all(
                any(target_os = "linux", target_os = "macos"),
                any(target_arch = "x86_64", target_arch = "aarch64")
            ),
            all(windows, target_arch = "x86_64")
        )
    )),
    path = "fixed.rs"
)]
mod segments;

#[cfg(feature = "std")]
pub use segments::release;
pub use segments::{extended, is_low, with_room};

/// Runs one level of a recursion.
#[inline(always)]
pub fn level<R>(work: impl FnOnce() -> R) -> R {
    if is_low() { extended(work) } else { work() }
}
