//! The forms of references inside a value, whose lifted targets need an owner.

use super::addresses::{self, Addresses};
use super::constants::{intern, intern_zeros};
use super::{Convert, In, Map, Mismatch, Number, Shape, World};
use crate::scalar::Scalar;
use std::any::Any;
use std::borrow::Borrow;
use std::cell::{Cell, OnceCell};
use std::marker::PhantomData;

/// Owns the lifted copies of borrowed data for the length of one derivative.
#[derive(Default)]
pub struct Arena {
    used: Cell<usize>,
    /// Chunk `k` has `2^k` places, so that none ever moves.
    chunks: OnceCell<Box<[OnceCell<Chunk>; 32]>>,
    addresses: Addresses,
}

type Chunk = Box<[OnceCell<Box<dyn Any>>]>;

impl Arena {
    /// Makes the copy of a `&` argument.
    #[inline]
    pub fn lent<T: ?Sized, Copy>(&self, original: &T, copy: impl FnOnce() -> Copy) -> Copy {
        self.owned(|| noted(original, copy))
    }

    /// Makes the copy of an argument that no other can point to, though its parts may be shared.
    #[inline]
    pub fn owned<Copy>(&self, copy: impl FnOnce() -> Copy) -> Copy {
        self.addresses.watch(copy)
    }

    pub(crate) fn keep<T: Any>(&self, value: T) -> &T {
        let place = self.used.get() + 1;
        self.used.set(place);
        let level = place.ilog2();
        let chunk = self.chunks.get_or_init(Box::default)[level as usize]
            .get_or_init(|| (0..1 << level).map(|_| OnceCell::new()).collect());
        let kept = chunk[place - (1 << level)].get_or_init(|| Box::new(value));
        kept.downcast_ref().expect("each place is filled once")
    }
}

#[inline]
fn noted<T: ?Sized, Copy>(original: &T, copy: impl FnOnce() -> Copy) -> Copy {
    addresses::note(original);
    copy()
}

impl Drop for Arena {
    #[inline]
    fn drop(&mut self) {
        if let Some(copies) = self.chunks.take() {
            let _stand_ins = super::drops::StandIns::new(true);
            drop(copies);
        }
    }
}

/// What the walks of this thread have met, in wrapping counts.
#[derive(Clone, Copy)]
pub(super) struct Met {
    pub references: usize,
    /// The floats that a shadow borrows where its primal borrows others.
    pub own_floats: usize,
}

thread_local!(pub(super) static MET: Cell<Met> = const { Cell::new(Met { references: 0, own_floats: 0 }) });

fn meet<D: Shape<W> + ?Sized, W: World>(value: &D::In, shadow: &D::In) {
    let mut met = MET.get();
    met.references = met.references.wrapping_add(1);
    if !std::ptr::eq(value, shadow) {
        D::visit(shadow, &mut |_| {
            met.own_floats = met.own_floats.wrapping_add(1)
        });
    }
    MET.set(met);
}

/// The form of a `&'static` reference, whose lifted target is made once and kept for good.
pub struct Static<D: ?Sized>(PhantomData<D>);

// What is borrowed cannot be written, so it is a constant: a shadow has nowhere to put its adjoint.
macro_rules! borrowed {
    ($form:ty: $lifetime:lifetime, [$($generics:tt)*] $context:ty, [$($bounds:tt)*], |$from:ident, $to:ident, $map:ident| $convert:expr, $replace:expr, $merge_cells:expr) => {
        impl<'a, W: World, D: Shape<W, In: $lifetime> + ?Sized> Shape<W> for $form {
            type In = &$lifetime D::In;

            fn walk(value: &Self::In, other: &Self::In, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                if stringify!($lifetime) != "'static" {
                    meet::<D, W>(value, other);
                }
                Ok(())
            }
            fn update(_: &mut Self::In, _: &mut impl FnMut(Number<W>) -> Number<W>) {}
        }

        impl<'a, $($generics)*, A: World, B: World, D> Convert<A, B, $context> for $form
        where
            D: $($bounds)* + Shape<A, In: $lifetime> + Shape<B, In: $lifetime> + ?Sized,
        {
            type Owned = In<Self, B>;

            fn convert($from: &In<Self, A>, $map: &impl Map<A, B, $context>) -> In<Self, B> {
                $convert
            }
            fn merge($from: &In<Self, A>, $to: &mut In<Self, B>, $map: &impl Map<A, B, $context>) {
                if $map.whole() {
                    $replace
                } else {
                    <D as Shape<A>>::visit($from, &mut |tangent| {
                        assert!(
                            tangent.vanishes(),
                            "a tangent behind a reference inside a value cannot be followed: \
                             pass the borrowed data as a parameter of its own, or own it"
                        );
                    });
                }
            }
            fn merge_cells($from: &In<Self, A>, $to: &In<Self, B>, $map: &impl Map<A, B, $context>) {
                $merge_cells
            }
        }
    };
}

borrowed!(&'a D: 'a, ['arena: 'a] &'arena Arena, [Convert<A, B, &'arena Arena, Owned: Any>],
    |from, _to, map| map.context().keep(noted(*from, || D::convert(from, map))).borrow(),
    (),
    D::merge_cells(from, _to, map));
borrowed!(Static<D>: 'static, [C] C, [Convert<A, B, &'static Arena, Owned: Any + Sync> + Convert<B, A, &'static Arena, Owned: Any + Sync>],
    |_from, _to, _map| if _map.is_shadow() { intern_zeros::<D, A, B>(_from) } else { intern::<D, A, B>(_from) },
    // A reference that has not changed is kept, or each call would leave a copy of the last copy.
    if _map.is_shadow() || !std::ptr::eq(intern::<D, B, A>(_to), *_from) {
        *_to = <Self as Convert<A, B, C>>::convert(_from, _map);
    },
    ());
