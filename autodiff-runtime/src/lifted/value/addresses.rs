//! Notes where the arguments of a derivative lie, since one that enters twice gets two addresses.
//!
//! Noting is cheap, and the notes are read only when marked code looks at an address.

use std::cell::{Cell, RefCell};

/// The memory of a value that was copied. Values of nested derivatives are never compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Original {
    derivative: usize,
    start: usize,
    end: usize,
}

struct Notes {
    originals: Vec<Original>,
    /// Whether a search has found that no two of them overlap.
    are_checked: bool,
}

thread_local! {
    static NOTES: RefCell<Notes> = const { RefCell::new(Notes { originals: Vec::new(), are_checked: true }) };
    /// The derivative whose argument is being copied, named by the index of its first note.
    static ENTERING: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The notes of one derivative, which end with it.
#[derive(Default)]
pub(super) struct Addresses {
    first: Cell<Option<usize>>,
}

impl Addresses {
    /// Makes the copy of an argument, during which [`note`] takes effect.
    #[inline]
    pub(super) fn watch<T>(&self, copy: impl FnOnce() -> T) -> T {
        let count = || NOTES.try_with(|notes| notes.borrow().originals.len()).ok();
        self.first.set(self.first.get().or_else(count));
        ENTERING.set(self.first.get());
        let copy = copy();
        ENTERING.set(None);
        copy
    }
}

impl Drop for Addresses {
    #[inline]
    fn drop(&mut self) {
        if let Some(first) = self.first.get() {
            ENTERING.set(None);
            NOTES.with_borrow_mut(|notes| notes.originals.truncate(first));
        }
    }
}

/// Notes a value that is copied. Parts that lie within it need no note of their own.
#[inline]
pub(super) fn note<T: ?Sized>(original: &T) {
    let (start, size) = (std::ptr::from_ref(original).addr(), size_of_val(original));
    if let Some(derivative) = ENTERING.get().filter(|_| size > 0) {
        NOTES.with_borrow_mut(|notes| {
            notes.are_checked = false;
            notes.originals.push(Original {
                derivative,
                start,
                end: start + size,
            });
        });
    }
}

/// Panics if a value has entered a running derivative twice.
#[track_caller]
pub(crate) fn check() {
    let are_distinct = NOTES.try_with(|notes| {
        let notes = &mut *notes.borrow_mut();
        if !notes.are_checked {
            notes.originals.sort_unstable();
            notes.are_checked = notes.originals.is_sorted_by(|left, right| {
                left.derivative < right.derivative || left.end <= right.start
            });
        }
        notes.are_checked
    });
    assert!(
        are_distinct.unwrap_or(true),
        "marked code tells values apart by their addresses, but a value entered the derivative through \
         two references or `Rc`s, and its copies have two addresses: compare indices or ids instead"
    );
}

pub(crate) fn release() {
    NOTES.with_borrow_mut(|notes| notes.originals.shrink_to_fit());
}
