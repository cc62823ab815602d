//! Notes where the arguments of a derivative lie, since one that enters twice gets two addresses.
//!
//! That shows only if the value has a cell, or if marked code looks at an address.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock};

/// The memory of each value that has been copied.
type Originals = Vec<Range<usize>>;

thread_local! {
    /// Those of the running derivatives, outermost first. Two derivatives' are never compared.
    static ORIGINALS: RefCell<Originals> = const { RefCell::new(Vec::new()) };
    /// Where each cell of the derivative that is being entered starts and ends.
    static CELLS: RefCell<BTreeMap<usize, usize>> = const { RefCell::new(BTreeMap::new()) };
    static IS_ENTERING: Cell<bool> = const { Cell::new(false) };
    /// How many of this thread's running derivatives hold two copies of one value.
    static DOUBLED_HERE: Cell<usize> = const { Cell::new(0) };
}

/// The same for all threads, since a derivative may hand its copies to another.
static DOUBLED: AtomicUsize = AtomicUsize::new(0);
/// The constants and statics that have a lifted copy.
static STATICS: RwLock<Originals> = RwLock::new(Vec::new());

/// The notes of one derivative, which end with it.
#[derive(Default)]
pub(super) struct Addresses {
    first: Cell<Option<usize>>,
    is_doubled: Cell<bool>,
}

impl Addresses {
    /// Makes the copy of an argument, during which [`note`] takes effect.
    #[inline]
    pub(super) fn watch<T>(&self, copy: impl FnOnce() -> T) -> T {
        // A derivative may run while its thread's variables are being destroyed.
        let Ok(count) = ORIGINALS.try_with(|all| all.borrow().len()) else {
            return copy();
        };
        let first = self.first.get().unwrap_or(count);
        if self.first.replace(Some(first)).is_none() {
            let _ = CELLS.try_with(|cells| cells.borrow_mut().clear());
        }
        let copy = entering(true, copy);
        if !self.is_doubled.get() && ORIGINALS.with_borrow_mut(|all| overlap(&mut all[first..])) {
            self.is_doubled.set(true);
            DOUBLED_HERE.set(DOUBLED_HERE.get() + 1);
            DOUBLED.fetch_add(1, SeqCst);
        }
        copy
    }
}

impl Drop for Addresses {
    #[inline]
    fn drop(&mut self) {
        if let Some(first) = self.first.get() {
            IS_ENTERING.set(false);
            ORIGINALS.with_borrow_mut(|all| all.truncate(first));
        }
        if self.is_doubled.get() {
            DOUBLED_HERE.set(DOUBLED_HERE.get() - 1);
            DOUBLED.fetch_sub(1, SeqCst);
        }
    }
}

#[inline]
fn overlap(originals: &mut [Range<usize>]) -> bool {
    originals.sort_unstable_by_key(|it| it.start);
    !originals.is_sorted_by(|left, right| left.end <= right.start)
}

#[inline]
fn entering<T>(is_entering: bool, copy: impl FnOnce() -> T) -> T {
    let outer = IS_ENTERING.replace(is_entering);
    let copy = copy();
    IS_ENTERING.set(outer);
    copy
}

/// Makes a copy of a temporary, whose address the next one may have.
pub(super) fn unwatched<T>(copy: impl FnOnce() -> T) -> T {
    entering(false, copy)
}

#[inline]
fn memory_if_entering<T: ?Sized>(original: &T) -> Option<Range<usize>> {
    let (start, size) = (std::ptr::from_ref(original).addr(), size_of_val(original));
    (size > 0 && IS_ENTERING.get()).then_some(start..start + size)
}

/// Notes a value that is copied. Parts that lie within it need no note of their own.
#[inline]
pub(crate) fn note<T: ?Sized>(original: &T) {
    if let Some(memory) = memory_if_entering(original) {
        ORIGINALS.with_borrow_mut(|all| all.push(memory));
    }
}

/// Notes the elements of a matrix or a view, unless they lie within it. Those between them count too.
#[cfg(feature = "_integrations")]
#[allow(dead_code, reason = "not every integration has matrices")]
#[inline]
pub(crate) fn note_elements<'a, T: 'a>(
    owner: &impl Sized,
    mut elements: impl Iterator<Item = &'a T>,
) {
    let (Some(own), Some(first)) = (memory_if_entering(owner), elements.next()) else {
        return;
    };
    let [first, last] =
        [first, elements.last().unwrap_or(first)].map(|it| std::ptr::from_ref(it).addr());
    if !own.contains(&first) {
        ORIGINALS
            .with_borrow_mut(|all| all.push(first.min(last)..first.max(last) + size_of::<T>()));
    }
}

/// Makes the copy of a cell, and panics if the same derivative has copied it before.
pub(super) fn note_cell<T: ?Sized, Copy>(cell: &T, copy: impl FnOnce() -> Copy) -> Copy {
    let Some(Range { start, end }) = memory_if_entering(cell) else {
        return copy();
    };
    let last_end = CELLS.with_borrow(|cells| cells.range(..end).next_back().map(|it| *it.1));
    assert!(
        last_end.is_none_or(|last_end| last_end <= start),
        "a cell enters a derivative through two references, whose copies would no longer share it: pass it once"
    );
    let copy = copy();
    CELLS.with_borrow_mut(|cells| cells.insert(start, end));
    copy
}

/// Makes the copy of a constant or a static, whose notes are kept for good.
pub(super) fn note_static<T: ?Sized, Copy>(original: &T, copy: impl FnOnce() -> Copy) -> Copy {
    let first = ORIGINALS.with_borrow(Vec::len);
    let copy = entering(true, || {
        note(original);
        copy()
    });
    let mut statics = STATICS.write().unwrap_or_else(PoisonError::into_inner);
    ORIGINALS.with_borrow_mut(|all| statics.extend(all.drain(first..)));
    copy
}

/// Whether a value has entered a running derivative twice.
pub(crate) fn is_doubled() -> bool {
    let is_doubled = ORIGINALS.try_with(|all| {
        let (all, statics) = (all.borrow(), STATICS.read());
        let statics = statics.unwrap_or_else(PoisonError::into_inner);
        let is_passed = |fixed: &Range<usize>| {
            (all.iter()).any(|it| it.start < fixed.end && fixed.start < it.end)
        };
        match all.is_empty() {
            true => DOUBLED.load(SeqCst) > 0 || DOUBLED_HERE.get() > 0,
            false => DOUBLED_HERE.get() > 0 || statics.iter().any(is_passed),
        }
    });
    is_doubled.unwrap_or(false)
}

/// While the result lives, this thread runs a task of a derivative of which this is known.
#[cfg(feature = "rayon")]
pub(crate) fn assume_doubled(is_doubled: bool) -> impl Sized {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            DOUBLED_HERE.set(self.0);
        }
    }
    Restore(DOUBLED_HERE.replace(is_doubled.into()))
}

#[track_caller]
pub(crate) fn check() {
    assert!(
        !is_doubled(),
        "marked code tells values apart by their addresses, but a value entered the derivative through \
         two references or `Rc`s, and its copies have two addresses: compare indices or ids instead"
    );
}

pub(crate) fn release() {
    ORIGINALS.with_borrow_mut(Vec::shrink_to_fit);
}
