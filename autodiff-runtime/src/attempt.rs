//! Holds back a derivative's panic in a debug build, until the function itself has run.
//!
//! Compiled code has no lines. If the function panics too, as for an index out of bounds, that panic has the user's.

#[cfg(feature = "std")]
pub struct Attempt<R>(std::thread::Result<R>);

#[cfg(feature = "std")]
impl<R> Attempt<R> {
    pub fn of(derivative: impl FnOnce() -> R) -> Attempt<R> {
        use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
        let is_too_large = |message: &String| message.contains("use `checkpoint`");
        match catch_unwind(AssertUnwindSafe(derivative)) {
            // Where the tape would not fit in memory, the function would run for very long.
            Err(panic) if panic.downcast_ref().is_some_and(is_too_large) => resume_unwind(panic),
            outcome => Attempt(outcome),
        }
    }

    pub fn result(self) -> R {
        self.0
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Without `std` the function does not run.
#[cfg(not(feature = "std"))]
pub struct Attempt<R>(R);

#[cfg(not(feature = "std"))]
impl<R> Attempt<R> {
    pub fn of(derivative: impl FnOnce() -> R) -> Attempt<R> {
        Attempt(derivative())
    }

    pub fn result(self) -> R {
        self.0
    }
}
