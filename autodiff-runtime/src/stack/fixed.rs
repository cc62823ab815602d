//! Where stacks cannot be switched, everything runs on the thread's own.

#[inline(always)]
pub fn is_low() -> bool {
    false
}

pub fn extended<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub fn with_room<R>(_bytes: usize, work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(feature = "std")]
pub fn release() {}
