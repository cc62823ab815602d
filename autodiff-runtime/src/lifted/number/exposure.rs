//! Notices when an active number gives up its bits or its text, neither of which has a derivative.
//!
//! That is harmless unless they turn into a float again. The macro finds where they may, and watches there.

use super::{Engine, Real};
use crate::scalar::{Float, Scalar};

#[cfg(feature = "std")]
thread_local!(static COUNT: core::cell::Cell<usize> = const { core::cell::Cell::new(0) });

// Not every target without `std` can add atomically, and only a change matters.
#[cfg(not(feature = "std"))]
static COUNT: core::sync::atomic::AtomicUsize = core::sync::atomic::AtomicUsize::new(0);

pub(super) const REFUSAL: &str = "the bits or the text of an active value may turn into a float again, or be the key \
    of a cache. The derivative would be lost: compute with the float itself, or write `detach(..)` around it \
    if it is meant to be a constant";

/// Adds to the number of exposures so far, and gives it.
#[inline]
fn count(added: usize) -> usize {
    #[cfg(feature = "std")]
    return COUNT.replace(COUNT.get().wrapping_add(added));
    #[cfg(not(feature = "std"))]
    {
        let before = COUNT.load(core::sync::atomic::Ordering::Relaxed);
        COUNT.store(
            before.wrapping_add(added),
            core::sync::atomic::Ordering::Relaxed,
        );
        before
    }
}

impl<E: Engine, F: Float> Real<E, F> {
    /// The value, for its bits or its text.
    #[inline]
    pub(crate) fn exposed(self) -> F {
        count(usize::from(self.is_active()));
        self.value
    }
}

/// `Exposure::watch().over(x.to_bits(), place)` refuses an active `x`.
pub struct Exposure(usize);

impl Exposure {
    #[inline]
    pub fn watch() -> Exposure {
        Exposure(count(0))
    }

    #[inline]
    #[track_caller]
    pub fn over<T>(self, result: T, place: &str) -> T {
        assert!(self.0 == count(0), "at {place}, {REFUSAL}");
        result
    }

    /// While the result lives, a number cannot be parsed if an active one was written as it.
    pub fn track_text() -> impl Sized {
        #[cfg(feature = "std")]
        return super::text::Tracker::start();
    }
}

#[cfg(feature = "rayon")]
impl Exposure {
    /// Counts the exposures in `work` apart from this thread's own.
    pub(crate) fn apart(work: impl FnOnce()) -> usize {
        let before = count(0);
        work();
        COUNT.replace(before).wrapping_sub(before)
    }

    /// Adds those that were counted on other threads.
    pub(crate) fn note(exposures: usize) {
        count(exposures);
    }

    pub(crate) fn tracks_text() -> bool {
        super::text::with_written(|_| ()).is_some()
    }
}
