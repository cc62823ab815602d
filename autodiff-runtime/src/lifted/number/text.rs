//! Notices when a number that is parsed was written from an active one, whatever route its text took.

use super::exposure::REFUSAL;
use super::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::string::String;

thread_local! {
    /// The magnitudes of the active numbers that have been written, while text is tracked.
    static WRITTEN: RefCell<Option<BTreeSet<u64>>> = const { RefCell::new(None) };
}

pub(super) struct Tracker;

impl Tracker {
    /// Gives nothing if a caller tracks text already.
    pub(super) fn start() -> Option<Tracker> {
        WRITTEN.with_borrow(Option::is_none).then(|| {
            WRITTEN.set(Some(BTreeSet::new()));
            Tracker
        })
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        WRITTEN.take();
    }
}

fn magnitude(text: &str) -> Option<u64> {
    Some(text.parse::<f64>().ok()?.abs().to_bits())
}

/// A number may be printed while its thread's variables are being destroyed.
pub(super) fn with_written<T>(read: impl FnOnce(&mut BTreeSet<u64>) -> T) -> Option<T> {
    WRITTEN
        .try_with(|it| it.borrow_mut().as_mut().map(read))
        .ok()?
}

impl<E: Engine, F: Float> Real<E, F> {
    pub(super) fn note_text(self, text: impl FnOnce() -> String) {
        if self.is_active() {
            with_written(|written| written.extend(magnitude(&text())));
        }
    }
}

pub(super) fn refuse_if_written(text: &str) {
    let is_written =
        with_written(|written| magnitude(text).is_some_and(|it| written.contains(&it)));
    assert!(is_written != Some(true), "{REFUSAL}");
}
