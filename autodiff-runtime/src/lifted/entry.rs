//! The steps of a lifted derivative: arguments in, seeds in, results and derivatives out.
//!
//! `A` is the world of the derivative's caller, and `At<N>` the world one level above it.

use super::number::{Engine, Forward};
use super::value::{At, Convert, In, Map, World, combining, copying, shadowing};
use core::borrow::{Borrow, BorrowMut};
use core::marker::PhantomData;

/// The map that makes constants of the next level.
#[inline(always)]
pub fn entering<A: World, N: Engine<Below = A::Engine>, C: Copy>(
    context: C,
) -> impl Map<A, At<N>, C> {
    copying::<A, At<N>, C>(context, N::embed)
}

/// The map that drops the derivatives of the top level.
#[inline(always)]
pub fn leaving<A: World, N: Engine<Below = A::Engine>, C: Copy>(
    context: C,
) -> impl Map<At<N>, A, C> {
    copying::<At<N>, A, C>(context, N::peel)
}

/// The map that drops a level, and calls `refuse` if that would lose a derivative.
pub fn lowering<A: World, N: Engine<Below = A::Engine>>(refuse: fn()) -> impl Map<At<N>, A, ()> {
    copying::<At<N>, A, ()>((), move |number| {
        if N::varies(number) {
            refuse();
        }
        N::peel(number)
    })
}

/// The map that takes each number as the tangent in one lane of its counterpart.
#[inline(always)]
pub fn into_lane<A: World, const W: usize, C: Copy>(
    context: C,
    lane: usize,
) -> impl Map<A, At<Forward<A::Engine, W>>, C> {
    combining::<A, At<Forward<A::Engine, W>>, C>(context, move |tangent, number| {
        number.with_lane(lane, tangent)
    })
}

/// The map that takes the tangents out of one lane.
#[inline(always)]
pub fn out_of_lane<A: World, const W: usize, C: Copy>(
    context: C,
    lane: usize,
) -> impl Map<At<Forward<A::Engine, W>>, A, C> {
    shadowing::<At<Forward<A::Engine, W>>, A, C>(context, move |number| number.lane(lane))
}

/// How an argument gets from world `A` to world `B`, and its changes back.
pub trait Argument<A: World, B: World, C> {
    type Outer: ?Sized;
    type Inner: ?Sized;
    /// The copy, if one is needed.
    type Held;

    fn hold(outer: &Self::Outer, map: &impl Map<A, B, C>) -> Self::Held;
    fn shared<'a>(held: &'a Self::Held, outer: &'a Self::Outer) -> &'a Self::Inner;
    fn unique<'a>(held: &'a mut Self::Held, outer: &'a mut Self::Outer) -> &'a mut Self::Inner;
    fn store_cells(held: &Self::Held, outer: &Self::Outer, map: &impl Map<B, A, C>);
    fn store(held: &Self::Held, outer: &mut Self::Outer, map: &impl Map<B, A, C>);
}

/// How a value that is passed or returned by value gets from world `A` to world `B`.
pub trait Moved<A: World, B: World, C> {
    type Outer;
    type Inner;

    fn moved(outer: Self::Outer, map: &impl Map<A, B, C>) -> Self::Inner;
}

/// The twin of a struct that borrows, whose other fields can be merged into a `To` of world `B`.
pub trait Restore<A: World, B: World, To> {
    fn restore(&self, to: &mut To, map: &impl Map<A, B, ()>);
}

/// Panics unless the references in the copy of the parameter `name` are those that it began with.
#[track_caller]
pub fn check_references(name: &str, before: &[(usize, usize)], after: &[(usize, usize)]) {
    assert!(
        before == after,
        "a reference in `{name}` was replaced, which cannot be copied out of a derivative: keep an index instead"
    );
}

/// An argument of form `D`, which is copied.
pub struct Copied<D: ?Sized>(PhantomData<D>);

/// An argument of an unmarked type, which is handed on as it is.
pub struct Through<T: ?Sized>(PhantomData<T>);

impl<A: World, B: World, C, D> Argument<A, B, C> for Copied<D>
where
    D: Convert<A, B, C> + Convert<B, A, C> + ?Sized,
{
    type Outer = In<D, A>;
    type Inner = In<D, B>;
    type Held = <D as Convert<A, B, C>>::Owned;

    #[inline]
    fn hold(outer: &In<D, A>, map: &impl Map<A, B, C>) -> Self::Held {
        <D as Convert<A, B, C>>::convert(outer, map)
    }
    #[inline]
    fn shared<'a>(held: &'a Self::Held, _: &'a In<D, A>) -> &'a In<D, B> {
        held.borrow()
    }
    #[inline]
    fn unique<'a>(held: &'a mut Self::Held, _: &'a mut In<D, A>) -> &'a mut In<D, B> {
        held.borrow_mut()
    }
    #[inline]
    fn store_cells(held: &Self::Held, outer: &In<D, A>, map: &impl Map<B, A, C>) {
        <D as Convert<B, A, C>>::merge_cells(held.borrow(), outer, map);
    }
    #[inline]
    fn store(held: &Self::Held, outer: &mut In<D, A>, map: &impl Map<B, A, C>) {
        <D as Convert<B, A, C>>::merge(held.borrow(), outer, map);
    }
}

impl<A: World, B: World, C, D: super::value::Element<A, B, C>> Moved<A, B, C> for Copied<D> {
    type Outer = In<D, A>;
    type Inner = In<D, B>;

    #[inline]
    fn moved(outer: In<D, A>, map: &impl Map<A, B, C>) -> In<D, B> {
        D::convert(&outer, map)
    }
}

impl<A: World, B: World, C, T: ?Sized> Argument<A, B, C> for Through<T> {
    type Outer = T;
    type Inner = T;
    type Held = ();

    fn hold(_: &T, _: &impl Map<A, B, C>) {}
    fn shared<'a>((): &'a (), outer: &'a T) -> &'a T {
        outer
    }
    fn unique<'a>((): &'a mut (), outer: &'a mut T) -> &'a mut T {
        outer
    }
    fn store_cells((): &(), _: &T, _: &impl Map<B, A, C>) {}
    fn store((): &(), _: &mut T, _: &impl Map<B, A, C>) {}
}

impl<A: World, B: World, C, T> Moved<A, B, C> for Through<T> {
    type Outer = T;
    type Inner = T;

    fn moved(outer: T, _: &impl Map<A, B, C>) -> T {
        outer
    }
}
