//! The forms of references inside a value, whose lifted targets need an owner.

use super::{At, Bare, Convert, In, Map, Mismatch, Number, Shape, World};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{PoisonError, RwLock};

/// Owns the lifted copies of borrowed data for the length of one derivative.
#[derive(Default)]
pub struct Arena {
    used: Cell<usize>,
    /// Chunk `k` has `2^k` places, so that none ever moves.
    chunks: OnceCell<Box<[OnceCell<Chunk>; 32]>>,
}

type Chunk = Box<[OnceCell<Box<dyn Any>>]>;

impl Arena {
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

/// The form of a `&'static` reference, whose lifted target is made once and kept for good.
pub struct Static<D: ?Sized>(PhantomData<D>);

impl<D: ?Sized> Static<D> {
    /// The lifted copy of a constant or a static.
    pub fn intern<A: World, B: World>(from: &'static In<D, A>) -> &'static In<D, B>
    where
        D: Convert<A, B, Owned: Any + Sync>,
    {
        type Copies = BTreeMap<(usize, usize, TypeId), &'static (dyn Any + Sync)>;
        static COPIES: RwLock<Copies> = RwLock::new(BTreeMap::new());

        let key = (
            std::ptr::from_ref(from).addr(),
            size_of_val(from),
            TypeId::of::<D::Owned>(),
        );
        let known = COPIES
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .copied();
        let copy: &dyn Any = known.unwrap_or_else(|| {
            let copy = Box::new(D::convert(from, &super::values()));
            let mut copies = COPIES.write().unwrap_or_else(PoisonError::into_inner);
            *copies.entry(key).or_insert_with(|| Box::leak(copy))
        });
        copy.downcast_ref::<D::Owned>()
            .expect("copies are filed by type")
            .borrow()
    }
}

// What is borrowed cannot be written, so it is a constant: a shadow has nowhere to put its adjoint.
macro_rules! borrowed {
    ($form:ty: $lifetime:lifetime, [$($generics:tt)*] $context:ty, [$($bounds:tt)*], |$from:ident, $map:ident| $convert:expr) => {
        impl<'a, W: World, D: Shape<W, In: $lifetime> + ?Sized> Shape<W> for $form {
            type In = &$lifetime D::In;

            fn walk(_: &Self::In, _: &Self::In, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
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
            fn merge(from: &In<Self, A>, _: &mut In<Self, B>, map: &impl Map<A, B, $context>) {
                <D as Shape<A>>::visit(from, &mut |tangent| {
                    assert!(
                        map.whole() || tangent.vanishes(),
                        "a tangent behind a reference inside a value cannot be followed: \
                         pass the borrowed data as a parameter of its own, or own it"
                    );
                });
            }
            fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, $context>) {}
        }
    };
}

borrowed!(&'a D: 'a, ['arena: 'a] &'arena Arena, [Convert<A, B, &'arena Arena, Owned: Any>],
    |from, map| map.context().keep(D::convert(from, map)).borrow());
borrowed!(Static<D>: 'static, [C] C, [Convert<A, B, Owned: Any + Sync>],
    |from, _map| Static::<D>::intern::<A, B>(from));

/// The lifted form of `&1.0`, which lives as long as the original does.
pub fn borrowed_literal<E: Engine, F>(plain: &'static F) -> &'static Real<E, F>
where
    F: Float
        + Convert<Bare, At<E>, Owned = Real<E, F>>
        + Shape<Bare, In = F>
        + Shape<At<E>, In = Real<E, F>>,
{
    Static::<F>::intern::<Bare, At<E>>(plain)
}
