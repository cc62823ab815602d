//! Engines: the types that say what a lifted number carries beside its value.

use super::Real;
#[cfg(feature = "std")]
use super::level::Level;
use super::order::{Room, SixLevels};
use crate::lifted::observer::{Event, Observer};
use crate::scalar::{Float, Scalar};
use core::fmt::Debug;
use core::hash::Hash;

/// A stack of derivative levels, such as `Forward<Reverse<Plain>, 1>`. Every twin is generic over one.
///
/// The supertraits let a twin derive whatever its original derives.
pub trait Engine:
    Copy + Debug + Default + Ord + Hash + Send + Sync + Unpin + 'static + Level<Self>
{
    /// The engine of the code that took this derivative. Below [`Plain`] is `Plain` again.
    type Below: Engine;
    /// How many more levels fit on top.
    type Room: Room;
    /// What a number holds beside its value.
    type Link<F: Float>: Link;
    /// The scalar that does the arithmetic.
    type Scalar<F: Float>: Scalar<Float = F>;
    /// What is told where a twin is.
    type Observer: Observer;

    fn pack<F: Float>(number: Real<Self, F>) -> Self::Scalar<F>;
    fn unpack<F: Float>(scalar: Self::Scalar<F>) -> Real<Self, F>;
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G>;
    /// The same number as a constant of this level.
    fn embed<F: Float>(number: Real<Self::Below, F>) -> Real<Self, F>;
    /// The number without this level's derivatives.
    fn peel<F: Float>(number: Real<Self, F>) -> Real<Self::Below, F>;
    /// Whether the number was computed from a variable of this level, whatever the levels below say.
    fn varies<F: Float>(number: Real<Self, F>) -> bool;

    /// Hands an event down to the level that observes. It is called only where there is one.
    fn observe<F: Float>(event: Event, left: Real<Self, F>, right: Real<Self, F>) {
        Self::Below::observe(event, Self::peel(left), Self::peel(right));
    }
}

/// Rules need `std`, so without it an engine has no more to offer.
#[cfg(not(feature = "std"))]
pub trait Level<E> {}
#[cfg(not(feature = "std"))]
impl<E> Level<E> for E {}

/// The part of a number that is not its value.
pub trait Link: Copy + Send + Sync + Unpin + 'static {
    /// That of a constant.
    const NONE: Self;

    /// The link `count` places on, among numbers that were made together. A matrix of those keeps one link.
    #[inline(always)]
    fn nth(self, _count: usize) -> Self {
        self
    }

    /// Whether two links are known to be the same.
    #[inline(always)]
    fn is(self, _other: Self) -> bool {
        false
    }
}

impl Link for () {
    const NONE: Self = ();

    #[inline(always)]
    fn is(self, (): ()) -> bool {
        true
    }
}

/// No derivative at all: the bottom of every stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plain;

impl Engine for Plain {
    type Below = Plain;
    type Room = SixLevels;
    type Link<F: Float> = ();
    type Scalar<F: Float> = F;
    type Observer = ();

    #[inline(always)]
    fn pack<F: Float>(number: Real<Self, F>) -> F {
        number.value
    }
    #[inline(always)]
    fn unpack<F: Float>(value: F) -> Real<Self, F> {
        Real::constant(value)
    }
    #[inline(always)]
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G> {
        Real::constant(G::narrow(number.value.widen()))
    }
    #[inline(always)]
    fn embed<F: Float>(number: Real<Self, F>) -> Real<Self, F> {
        number
    }
    #[inline(always)]
    fn peel<F: Float>(number: Real<Self, F>) -> Real<Self, F> {
        number
    }
    #[inline(always)]
    fn varies<F: Float>(_: Real<Self, F>) -> bool {
        false
    }
}
