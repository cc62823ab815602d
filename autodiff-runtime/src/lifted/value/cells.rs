//! The forms of cells and atomics, whose changes are copied back even through a shared reference.

use super::fixed::container;
use super::{Convert, Element, In, Inert, Lifted, Map, Mismatch, Number, Shape, World};
use core::cell::{Cell, RefCell};
use core::sync::atomic::{self, Ordering::SeqCst};

#[cfg(feature = "std")]
thread_local!(static COPIED: Cell<usize> = const { Cell::new(0) });

/// How many cells this thread has copied, from which a pointer can tell that it holds one.
#[cfg(feature = "std")]
pub(super) fn copied() -> usize {
    COPIED.get()
}

fn count_copy() {
    #[cfg(feature = "std")]
    COPIED.set(COPIED.get().wrapping_add(1));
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
        count_copy();
        Cell::new(D::convert(&from.get(), map))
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
        count_copy();
        RefCell::new(D::convert(&from.borrow(), map))
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        D::merge(&from.borrow(), to.get_mut(), map);
    }
    fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
        // If the caller holds a borrow, the original function could not have written either.
        if let Ok(mut to) = to.try_borrow_mut() {
            D::merge(&from.borrow(), &mut to, map);
        }
    }
}

/// Other threads may write the original meanwhile, so a copy that changed cannot be merged
/// exactly; the usual case, a counter of this thread's calls, can.
macro_rules! atomics {
    ($($atomic:ident $bits:literal),*) => {$(
        #[cfg(target_has_atomic = $bits)]
        const _: () = {
            use atomic::$atomic as Atomic;

            impl Inert for Atomic {}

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
                    count_copy();
                    Atomic::new(from.load(SeqCst))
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
