//! What a rule needs of an argument, whether its type is marked ([`Copied`]) or not ([`Through`]).

use crate::lifted::entry::{Argument, Copied, Through};
use crate::lifted::number::Engine;
use crate::lifted::value::{At, Bare, Convert, Element, In, Lifted, Number, Shape, World, copying};
use std::borrow::{Borrow, BorrowMut};

/// What a type parameter of a rule stands for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be given to a generic rule",
    label = "not a float, a marked type or an owning container of those",
    note = "put `#[autodiff]` on the type's definition, or `#[autodiff(passive)]` on the parameter"
)]
pub trait Carried: Element<Bare, Bare> + Shape<Bare, In = Self> + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Element<Bare, Bare> + Shape<Bare, In = T> + 'static> Carried for T {}

/// The same in a twin: the way to the plain type, on which the rule runs.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be given to a generic rule",
    label = "not known to be a float, a marked type or an owning container of those",
    note = "put `#[autodiff]` on the type's definition, or `#[autodiff(passive)]` on the parameter; \
            generic code must name the rule's function, and not reach it through a trait's method"
)]
pub trait Lowers<E: Engine>: Sized {
    type Plain: Carried + Element<At<E>, Bare> + Element<Bare, At<E>> + Shape<At<E>, In = Self>;
}

#[diagnostic::do_not_recommend]
impl<E: Engine, T: Lifted<Plain = D>, D> Lowers<E> for T
where
    D: Carried + Element<At<E>, Bare> + Element<Bare, At<E>> + Shape<At<E>, In = T>,
{
    type Plain = D;
}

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
