//! The forms of cells and atomics, whose changes are copied back even through a shared reference.

use super::fixed::container;
use super::{Convert, Element, In, Inert, Lifted, Map, Mismatch, Native, Number, Shape, World};
use core::cell::{Cell, OnceCell, RefCell};
use core::sync::atomic::{self, Ordering::SeqCst};
#[cfg(feature = "std")]
use std::sync::OnceLock;

#[cfg(feature = "std")]
thread_local!(static COPIED: Cell<usize> = const { Cell::new(0) });

/// Makes a copy, and tells whether a cell was part of it. Without `std` it cannot tell.
#[inline]
pub(crate) fn copies_cells<T>(copy: impl FnOnce() -> T) -> (T, bool) {
    #[cfg(feature = "std")]
    {
        let before = COPIED.get();
        (copy(), COPIED.get() != before)
    }
    #[cfg(not(feature = "std"))]
    (copy(), false)
}

/// Makes the copy of a cell, or of a value that owns one.
#[cfg(feature = "std")]
pub(super) fn copy_cell<T, Copy>(cell: &T, copy: impl FnOnce() -> Copy) -> Copy {
    COPIED.set(COPIED.get().wrapping_add(1));
    super::addresses::note_cell(cell, copy)
}

#[cfg(not(feature = "std"))]
pub(super) fn copy_cell<T, Copy>(_: &T, copy: impl FnOnce() -> Copy) -> Copy {
    copy()
}

container! {
    [T] Cell<T> => Cell<T::Plain>;
    [T] RefCell<T> => RefCell<T::Plain>;
}

impl<W: World, D: Shape<W, In: Copy>> Shape<W> for Cell<D> {
    type In = Cell<D::In>;

    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch> {
        D::walk(&value.get(), &other.get(), visit)
    }
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
        D::update(value.get_mut(), change);
    }
}

impl<A: World, B: World, C, D> Convert<A, B, C> for Cell<D>
where
    D: Element<A, B, C> + Shape<A, In: Copy> + Shape<B, In: Copy>,
{
    type Owned = In<Self, B>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
        copy_cell(from, || Cell::new(D::convert(&from.get(), map)))
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        D::merge(&from.get(), to.get_mut(), map);
    }
    fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
        to.set(D::convert(&from.get(), map));
    }
}

impl<W: World, D: Shape<W, In: Sized>> Shape<W> for RefCell<D> {
    type In = RefCell<D::In>;

    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch> {
        D::walk(&value.borrow(), &other.borrow(), visit)
    }
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
        D::update(value.get_mut(), change);
    }
}

impl<A: World, B: World, C, D: Element<A, B, C>> Convert<A, B, C> for RefCell<D> {
    type Owned = In<Self, B>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
        copy_cell(from, || RefCell::new(D::convert(&from.borrow(), map)))
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        D::merge(&from.borrow(), to.get_mut(), map);
    }
    fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
        if let Ok(mut to) = to.try_borrow_mut() {
            D::merge(&from.borrow(), &mut to, map);
        } else if let Ok(to) = to.try_borrow() {
            // The caller holds a borrow, so the original function could write only to cells inside.
            D::merge_cells(&from.borrow(), &to, map);
        }
    }
}

/// Makes a form of a cell that is set once.
macro_rules! once {
    ($cell:ident) => {
        container!([T] $cell<T> => $cell<T::Plain>;);

        impl<W: World, D: Shape<W, In: Sized>> Shape<W> for $cell<D> {
            type In = $cell<D::In>;

            fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                match (value.get(), other.get()) {
                    (Some(value), Some(other)) => D::walk(value, other, visit),
                    (None, None) => Ok(()),
                    _ => Err(Mismatch::Variant),
                }
            }
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                value.get_mut().into_iter().for_each(|value| D::update(value, change));
            }
        }

        impl<A: World, B: World, C, D: Element<A, B, C>> Convert<A, B, C> for $cell<D> {
            type Owned = In<Self, B>;

            fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
                copy_cell(from, || from.get().map_or_else($cell::new, |from| D::convert(from, map).into()))
            }
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                match (from.get(), to.get_mut()) {
                    (Some(from), Some(to)) => D::merge(from, to, map),
                    _ => *to = <Self as Convert<A, B, C>>::convert(from, map),
                }
            }
            fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
                if let Some(from) = from.get() {
                    D::merge_cells(from, to.get_or_init(|| D::convert(from, map)), map);
                }
            }
        }
    };
}

once!(OnceCell);
#[cfg(feature = "std")]
once!(OnceLock);

/// Other threads may write the original meanwhile, so a copy that changed cannot be merged
/// exactly; the usual case, a counter of this thread's calls, can.
macro_rules! atomics {
    ($($atomic:ident $bits:literal),*) => {$(
        #[cfg(target_has_atomic = $bits)]
        const _: () = {
            use atomic::$atomic as Atomic;

            impl Inert for Atomic {}

            impl Native for Atomic {}

            impl<W: World> Shape<W> for Atomic {
                type In = Self;

                fn walk(_: &Self, _: &Self, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                    Ok(())
                }
                fn update(_: &mut Self, _: &mut impl FnMut(Number<W>) -> Number<W>) {}
            }

            impl<A: World, B: World, C> Convert<A, B, C> for Atomic {
                type Owned = Self;

                fn convert(from: &Self, _: &impl Map<A, B, C>) -> Self {
                    copy_cell(from, || Atomic::new(from.load(SeqCst)))
                }
                fn merge(from: &Self, to: &mut Self, map: &impl Map<A, B, C>) {
                    if map.whole() {
                        *to.get_mut() = from.load(SeqCst);
                    }
                }
                fn merge_cells(from: &Self, to: &Self, _: &impl Map<A, B, C>) {
                    to.store(from.load(SeqCst), SeqCst);
                }
            }
        };
    )*};
}

atomics!(AtomicBool "8", AtomicI32 "32", AtomicU32 "32", AtomicI64 "64", AtomicU64 "64", AtomicUsize "ptr");
