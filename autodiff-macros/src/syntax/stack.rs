//! Passes recurse through expressions and calls, deeper than rustc's stack allows.

/// This many levels fit what rustc leaves a macro, and each new stack.
const LEVELS: usize = 96;

/// Runs `work`, on a new stack if the levels before this one have filled the last.
pub fn at_depth<R>(depth: usize, work: impl FnOnce() -> R) -> R {
    #[cfg(any(
        all(
            any(target_os = "linux", target_os = "macos"),
            any(target_arch = "x86_64", target_arch = "aarch64")
        ),
        all(windows, target_arch = "x86_64")
    ))]
    if depth.is_multiple_of(LEVELS)
        && let Ok(stack) = corosensei::stack::DefaultStack::new(16 << 20)
    {
        return corosensei::on_stack(stack, work);
    }
    work()
}
