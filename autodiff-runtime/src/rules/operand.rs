//! What a rule needs of an argument, whether its type is marked ([`Copied`]) or not ([`Through`]).

use crate::lifted::entry::{Argument, Copied, Through};
use crate::lifted::value::{Convert, In, Number, Shape, World, copying};
use std::borrow::{Borrow, BorrowMut};

pub trait Numbers<W: World> {
    type Value: ?Sized;

    fn visit(value: &Self::Value, visit: impl FnMut(Number<W>));
    fn update(value: &mut Self::Value, change: impl FnMut(Number<W>) -> Number<W>);

    #[inline]
    fn count(value: &Self::Value) -> usize {
        let mut count = 0;
        Self::visit(value, |_| count += 1);
        count
    }
}

impl<W: World, D: Shape<W> + ?Sized> Numbers<W> for Copied<D> {
    type Value = D::In;

    #[inline]
    fn visit(value: &D::In, mut visit: impl FnMut(Number<W>)) {
        D::visit(value, &mut visit);
    }
    #[inline]
    fn update(value: &mut D::In, mut change: impl FnMut(Number<W>) -> Number<W>) {
        D::update(value, &mut change);
    }
}

impl<W: World, T: ?Sized> Numbers<W> for Through<T> {
    type Value = T;

    fn visit(_: &T, _: impl FnMut(Number<W>)) {}
    fn update(_: &mut T, _: impl FnMut(Number<W>) -> Number<W>) {}
}

/// Reaches the numbers in the copy of a borrowed argument.
pub trait Holds<A: World, B: World>: Argument<A, B, ()> {
    fn update_held(held: &mut Self::Held, change: impl FnMut(Number<B>) -> Number<B>);
}

impl<A: World, B: World, D: Convert<A, B> + Convert<B, A> + ?Sized> Holds<A, B> for Copied<D> {
    fn update_held(held: &mut Self::Held, mut change: impl FnMut(Number<B>) -> Number<B>) {
        <D as Shape<B>>::update(held.borrow_mut(), &mut change);
    }
}

impl<A: World, B: World, T: ?Sized> Holds<A, B> for Through<T> {
    fn update_held((): &mut (), _: impl FnMut(Number<B>) -> Number<B>) {}
}

/// Copies an argument for a rule that runs after the call.
pub trait Keep<W: World>: Numbers<W> {
    type Kept: Borrow<Self::Value>;

    fn keep(value: &Self::Value) -> Self::Kept;

    #[inline]
    fn shared(kept: &Self::Kept) -> &Self::Value {
        kept.borrow()
    }

    #[inline]
    fn unique(kept: &mut Self::Kept) -> &mut Self::Value
    where
        Self::Kept: BorrowMut<Self::Value>,
    {
        kept.borrow_mut()
    }
}

impl<W: World, D: Convert<W, W> + ?Sized> Keep<W> for Copied<D> {
    type Kept = D::Owned;

    #[inline]
    fn keep(value: &In<D, W>) -> D::Owned {
        D::convert(value, &copying::<W, W, ()>((), |number| number))
    }
}

impl<W: World, T: ToOwned + ?Sized> Keep<W> for Through<T> {
    type Kept = T::Owned;

    #[inline]
    fn keep(value: &T) -> T::Owned {
        value.to_owned()
    }
}
