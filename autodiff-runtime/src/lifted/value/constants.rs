//! Lifted copies of constants, which are made once and kept for good so that they are `'static` too.

use super::addresses::note_static;
use super::{Arena, Convert, In, Map, World, copies_cells, copying, shadowing};
use crate::lifted::number::Real;
use std::any::{Any, TypeId, type_name};
use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

/// A reference's [`Words`] and a type.
type Key = ([usize; 2], TypeId);
type Kept = &'static (dyn Any + Sync);

/// The address of a reference, and its length or vtable if it has one.
///
/// Objects of two types share an address if they are empty or have the same bytes. Hashing a
/// pointer is the stable way to read its vtable's address.
#[derive(Default)]
struct Words([usize; 2]);

impl Hasher for Words {
    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.0 = [word, self.0[0]];
    }
    fn write(&mut self, _: &[u8]) {
        unreachable!("a pointer is hashed as words")
    }
    fn finish(&self) -> u64 {
        unreachable!("the words are read as they are")
    }
}

/// The copy that is filed under `key`. `slot` spreads keys over this thread's recent ones.
#[inline]
fn kept<T: Any + Sync>(key: Key, slot: usize, make: impl FnOnce() -> T) -> &'static T {
    const SLOTS: usize = 61;
    thread_local!(static RECENT: [Cell<Option<(Key, Kept)>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] });
    let copy: &dyn Any = match RECENT.with(|recent| recent[slot % SLOTS].get()) {
        Some((known, copy)) if known == key => copy,
        _ => {
            let copy = filed(key, Box::new(|| Box::new(make())));
            RECENT.with(|recent| recent[slot % SLOTS].set(Some((key, copy))));
            copy
        }
    };
    copy.downcast_ref().expect("copies are filed by type")
}

#[cold]
fn filed(key: Key, make: Box<dyn FnOnce() -> Box<dyn Any + Sync> + '_>) -> Kept {
    static COPIES: RwLock<BTreeMap<Key, Kept>> = RwLock::new(BTreeMap::new());
    let known = COPIES
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&key)
        .copied();
    known.unwrap_or_else(|| {
        let copy = make();
        let mut copies = COPIES.write().unwrap_or_else(PoisonError::into_inner);
        *copies.entry(key).or_insert_with(|| Box::leak(copy))
    })
}

/// The lifted copy of a constant or a static.
pub fn intern<D, A: World, B: World>(from: &'static In<D, A>) -> &'static In<D, B>
where
    D: Convert<A, B, &'static Arena, Owned: Any + Sync> + ?Sized,
{
    interned::<D, A, B, _>(from, TypeId::of::<D::Owned>(), |arena| {
        copying(arena, |number: Real<A::Engine>| {
            Real::constant(number.passive("a `&'static` reference that leaves marked code"))
        })
    })
}

/// The tangent of a constant or a static: a copy whose floats are zero.
pub(super) fn intern_zeros<D, A: World, B: World>(from: &'static In<D, A>) -> &'static In<D, B>
where
    D: Convert<A, B, &'static Arena, Owned: Any + Sync> + ?Sized,
{
    struct Zeros<T>(T);
    interned::<D, A, B, _>(from, TypeId::of::<Zeros<D::Owned>>(), |arena| {
        shadowing(arena, |_| Real::constant(0.0))
    })
}

/// `kind` tells apart the copies of one original.
fn interned<D, A: World, B: World, M: Map<A, B, &'static Arena>>(
    from: &'static In<D, A>,
    kind: TypeId,
    map: impl FnOnce(&'static Arena) -> M,
) -> &'static In<D, B>
where
    D: Convert<A, B, &'static Arena, Owned: Any + Sync> + ?Sized,
{
    let (pointer, mut words) = (std::ptr::from_ref(from), Words::default());
    pointer.hash(&mut words);
    let convert = || {
        let map = map(Box::leak(Box::default()));
        let (copy, has_cells) = copies_cells(|| note_static(from, || D::convert(from, &map)));
        assert!(
            !has_cells,
            "a `static` of type `{}` holds a cell, and derivatives would write to a copy of it: \
             mark the type #[autodiff(passive)], or pass it as a parameter",
            type_name::<D>()
        );
        copy
    };
    kept((words.0, kind), pointer.addr(), convert).borrow()
}

/// `&value` for a constant expression. rustc makes the original `'static`, but not its twin.
#[inline]
#[track_caller]
pub fn promoted<T: Any + Sync, F: Fn() -> T + 'static>(value: F) -> &'static T {
    let slot = std::ptr::from_ref(core::panic::Location::caller()).addr();
    kept(([0; 2], TypeId::of::<F>()), slot, value)
}
