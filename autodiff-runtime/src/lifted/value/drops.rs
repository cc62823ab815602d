//! Keeps a marked `Drop` from running for a value and again for its copy.
//!
//! The copy of a borrowed argument is a *stand-in*: it is made and dropped while a flag is up, and
//! the twin's `drop` then does nothing. Any other copy of a value with a `Drop` is refused.

#[cfg(feature = "std")]
thread_local!(static STANDING_IN: core::cell::Cell<bool> = const { core::cell::Cell::new(false) });

/// Whether the values that are being copied or dropped are stand-ins.
#[inline]
pub fn standing_in() -> bool {
    #[cfg(feature = "std")]
    return STANDING_IN.get();
    #[cfg(not(feature = "std"))]
    false
}

/// Sets the flag, and restores it when dropped. Variables drop in reverse order, so those declared
/// between `StandIns::new(true)` and `StandIns::new(false)` are made and dropped as stand-ins.
pub struct StandIns(#[cfg(feature = "std")] bool);

#[cfg(feature = "std")]
impl StandIns {
    #[inline]
    pub fn new(flag: bool) -> Self {
        StandIns(STANDING_IN.replace(flag))
    }
}

#[cfg(not(feature = "std"))]
impl StandIns {
    pub fn new(_: bool) -> Self {
        StandIns()
    }
}

#[cfg(feature = "std")]
impl Drop for StandIns {
    #[inline]
    fn drop(&mut self) {
        STANDING_IN.set(self.0);
    }
}

/// The probe's answer for a type that implements `Drop`.
pub struct HasDrop;

/// The probe's answer for any other.
pub struct NoDrop;

#[diagnostic::on_unimplemented(
    message = "this type is marked, and its `impl Drop` is not",
    label = "its `drop` would not run in derivatives",
    note = "put `#[autodiff]` on the `impl Drop`"
)]
pub trait MarkedDrop {}

#[diagnostic::do_not_recommend]
#[expect(drop_bounds, reason = "the question is whether there is an impl")]
impl<T: Drop> MarkedDrop for T {}

impl HasDrop {
    /// Called before a value of the type `name` is copied to a `T`.
    pub fn before_copy<T: MarkedDrop>(self, name: &str) {
        assert!(
            standing_in(),
            "`{name}` has a `Drop`, which would run for its copy too: it can enter a derivative \
             behind a `&`, or be built inside the marked function"
        );
    }
}

impl NoDrop {
    #[inline(always)]
    pub fn before_copy<T>(self, _: &str) {}
}
