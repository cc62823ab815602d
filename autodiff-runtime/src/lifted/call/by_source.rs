//! Values that cross between twins and unmarked code, converted according to their own type.
//!
//! A twin writes `Raise::new(hint, value).sift().cross().get()`. At each step an inherent method hides
//! the trait's only where its bounds hold: `sift` sets aside what needs no change, `cross` converts
//! what can be converted, and anything else comes out as it went in.

use super::by_destination::ActiveArgument;
use crate::lifted::number::{Engine, Real, lost_derivative};
#[cfg(feature = "std")]
use crate::lifted::value::{Arena, intern};
use crate::lifted::value::{
    At, Bare, Convert, Element, In, Inert, Lifted, Map, Native, Shape, World, copies_cells,
    copying, values,
};
use crate::scalar::Scalar;
use core::borrow::{Borrow, BorrowMut};
use core::fmt::Display;
use core::marker::PhantomData;

/// A value that needs nothing more.
pub struct Kept<T>(pub T);

impl<T> Kept<T> {
    #[inline(always)]
    pub fn sift(self) -> Self {
        self
    }
    #[inline(always)]
    pub fn cross(self) -> Self {
        self
    }
    #[inline(always)]
    pub fn get(self) -> T {
        self.0
    }
    #[inline(always)]
    pub fn hand(self, _: i32) -> T {
        self.0
    }
    #[inline(always)]
    pub fn hand_active(self, _: i32) -> T {
        self.0
    }
}

/// A value on its way from world `A` to world `B`. `K` says which kinds of value are converted.
pub struct Crossing<A, B, T, K> {
    pub(super) value: T,
    /// Where the value is going, with its file and line, for the message if it is active.
    pub(super) place: &'static str,
    worlds: PhantomData<(A, B, K)>,
}

pub type Raise<E, T, K> = Crossing<Bare, At<E>, T, K>;
pub type Lower<E, T, K> = Crossing<At<E>, Bare, T, K>;

impl<A, B, T, K> Crossing<A, B, T, K> {
    #[inline(always)]
    pub fn to(place: &'static str, value: T) -> Self {
        Crossing {
            value,
            place,
            worlds: PhantomData,
        }
    }

    /// Knowing the type first makes rustc reborrow a `&mut` that it would otherwise move.
    #[inline(always)]
    pub fn new(_: PhantomData<T>, value: T) -> Self {
        Self::to("unmarked code", value)
    }
}

// A type that is still to be inferred picks this too, and is then bound to be native.
impl<E, T: Native, K: Settled> Raise<E, T, K> {
    #[inline(always)]
    pub fn sift(self) -> Kept<T> {
        Kept(self.value)
    }
}

impl<E, T: Inert, K: Settled> Lower<E, T, K> {
    #[inline(always)]
    pub fn sift(self) -> Kept<T> {
        Kept(self.value)
    }
}

pub trait Sift: Sized {
    #[inline(always)]
    fn sift(self) -> Self {
        self
    }
}

impl<A, B, T, K> Sift for Crossing<A, B, T, K> {}

impl<A, B, T, K: Kind<A, B, T>> Crossing<A, B, T, K> {
    #[inline(always)]
    pub fn cross(self) -> K::Crossed {
        K::cross(self.value, self.place)
    }
}

pub trait AsItIs {
    type Value;
    fn cross(self) -> Kept<Self::Value>;
}

impl<A, B, T, K: Settled> AsItIs for Crossing<A, B, T, K> {
    type Value = T;
    #[inline(always)]
    fn cross(self) -> Kept<T> {
        Kept(self.value)
    }
}

/// Owned values only: a converted reference would not outlive the statement.
pub struct Owning;
/// Arguments: owned values and references. Inference picks `K`.
///
/// A `BRIEF` call ends its statement, so the copy of a `&` can go on borrowing the original.
pub struct Borrowing<K, const BRIEF: bool = false>(PhantomData<K>);
/// The receiver of a float method: a float or a reference to one.
pub struct Receivers;
/// A reference to a constant or a static.
pub struct Constants;

pub struct Shared;
pub struct Unique;

/// Gives the `K` of a [`Borrowing`] a type where nothing is converted.
pub trait Settled {}

impl Settled for Owning {}
impl<const BRIEF: bool> Settled for Borrowing<Owning, BRIEF> {}
impl Settled for Receivers {}
impl Settled for Constants {}

pub trait Kind<A, B, T> {
    type Crossed;
    fn cross(value: T, place: &'static str) -> Self::Crossed;
}

/// The form of a type of world `W`.
pub trait Formed<W> {
    type Form: ?Sized;
}

impl<T: Shape<Bare> + ?Sized> Formed<Bare> for T {
    type Form = T;
}

impl<E, T: Lifted + ?Sized> Formed<At<E>> for T {
    type Form = T::Plain;
}

/// Copies a value, which must not lose a derivative by it.
#[inline]
fn constants<A: World, B: World>(place: impl Display + Copy) -> impl Map<A, B, ()> {
    copying::<A, B, ()>((), move |number| {
        if number.is_active() {
            lost_derivative(place);
        }
        Real::constant(number.value)
    })
}

impl<A: World, B: World, T> Kind<A, B, T> for Owning
where
    T: Formed<A, Form: Element<A, B> + Shape<A, In = T>>,
{
    type Crossed = Kept<In<T::Form, B>>;
    #[inline]
    fn cross(value: T, place: &'static str) -> Self::Crossed {
        Kept(T::Form::convert(&value, &constants(place)))
    }
}

impl<A, B, T, const BRIEF: bool> Kind<A, B, T> for Borrowing<Owning, BRIEF>
where
    Owning: Kind<A, B, T>,
{
    type Crossed = <Owning as Kind<A, B, T>>::Crossed;
    #[inline]
    fn cross(value: T, place: &'static str) -> Self::Crossed {
        Owning::cross(value, place)
    }
}

impl<A: World, B: World, T: ?Sized> Kind<A, B, &T> for Borrowing<Shared>
where
    T: Formed<A, Form: Convert<A, B> + Shape<A, In = T>>,
{
    type Crossed = Lent<<T::Form as Convert<A, B>>::Owned, In<T::Form, B>>;
    #[inline]
    fn cross(value: &T, place: &'static str) -> Self::Crossed {
        let map = constants(place);
        let (copy, has_cells) = copies_cells(|| T::Form::convert(value, &map));
        assert!(
            !has_cells,
            "a value with a cell is lent between marked and unmarked code, where writes to it would \
             be lost: mark that code and the value's owner with #[autodiff]"
        );
        Lent(copy, PhantomData)
    }
}

impl<'a, A: World, B: World, T: ?Sized> Kind<A, B, &'a T> for Borrowing<Shared, true>
where
    T: Formed<A, Form: Convert<A, B> + Convert<B, A> + Shape<A, In = T>>,
{
    type Crossed = LentBriefly<'a, T::Form, A, B>;
    #[inline]
    fn cross(original: &'a T, place: &'static str) -> Self::Crossed {
        let copy = <T::Form as Convert<A, B>>::convert(original, &constants(place));
        LentBriefly { copy, original }
    }
}

impl<'a, A: World, B: World, T: ?Sized, const BRIEF: bool> Kind<A, B, &'a mut T>
    for Borrowing<Unique, BRIEF>
where
    T: Formed<A, Form: Convert<A, B> + Convert<B, A> + Shape<A, In = T>>,
{
    type Crossed = LentMut<'a, T::Form, A, B>;
    #[inline]
    fn cross(original: &'a mut T, place: &'static str) -> Self::Crossed {
        let copy = <T::Form as Convert<A, B>>::convert(original, &constants(place));
        LentMut {
            copy,
            original,
            place,
        }
    }
}

/// Owns the converted target of a shared reference until the end of the statement.
pub struct Lent<O, T: ?Sized>(O, PhantomData<T>);

impl<O: Borrow<T>, T: ?Sized> Lent<O, T> {
    #[inline(always)]
    pub fn get(&self) -> &T {
        self.0.borrow()
    }
}

/// The same, but it copies cells back.
pub struct LentBriefly<'a, D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> {
    copy: <D as Convert<A, B>>::Owned,
    original: &'a In<D, A>,
}

impl<D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> LentBriefly<'_, D, A, B> {
    #[inline(always)]
    pub fn get(&self) -> &In<D, B> {
        self.copy.borrow()
    }
}

impl<D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> Drop
    for LentBriefly<'_, D, A, B>
{
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if std::thread::panicking() {
            return;
        }
        <D as Convert<B, A>>::merge_cells(self.copy.borrow(), self.original, &values());
    }
}

/// Owns the converted target of a mutable reference, and copies it back at the end of the statement.
pub struct LentMut<'a, D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> {
    copy: <D as Convert<A, B>>::Owned,
    original: &'a mut In<D, A>,
    place: &'static str,
}

impl<D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> LentMut<'_, D, A, B> {
    #[inline(always)]
    pub fn get(&mut self) -> &mut In<D, B> {
        self.copy.borrow_mut()
    }
}

impl<D: Convert<A, B> + Convert<B, A> + ?Sized, A: World, B: World> Drop for LentMut<'_, D, A, B> {
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if std::thread::panicking() {
            return;
        }
        let map = constants(LeftBy(self.place));
        <D as Convert<B, A>>::merge(self.copy.borrow(), self.original, &map);
    }
}

/// Describes a plain place that a callee has written to.
#[derive(Clone, Copy)]
struct LeftBy(&'static str);

impl Display for LeftBy {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(
            f,
            "an unmarked type, a passive field or a captured variable, by {}",
            self.0
        )
    }
}

macro_rules! receivers {
    ($($float:ident)*) => {$(
        receivers!($float: $float, &$float, &&$float);
    )*};
    ($float:ident: $($receiver:ty),*) => {$(
        impl<E: Engine> Kind<Bare, At<E>, $receiver> for Receivers {
            type Crossed = Kept<Real<E, $float>>;
            #[inline(always)]
            fn cross(value: $receiver, _: &'static str) -> Self::Crossed {
                Kept(Real::constant(value.value()))
            }
        }
    )*};
}

receivers!(f32 f64);

#[cfg(feature = "std")]
impl<E: Engine, T> Kind<Bare, At<E>, &'static T> for Constants
where
    T: Convert<Bare, At<E>, &'static Arena, Owned: core::any::Any + Sync>
        + Shape<Bare, In = T>
        + ?Sized,
    In<T, At<E>>: 'static,
{
    type Crossed = Kept<&'static In<T, At<E>>>;
    fn cross(value: &'static T, _: &'static str) -> Self::Crossed {
        Kept(intern::<T, Bare, At<E>>(value))
    }
}

/// Without `std` there is nowhere to keep the copy, so it lasts to the end of its statement.
#[cfg(not(feature = "std"))]
impl<A, B, T> Kind<A, B, T> for Constants
where
    Borrowing<Shared>: Kind<A, B, T>,
{
    type Crossed = <Borrowing<Shared> as Kind<A, B, T>>::Crossed;
    #[inline]
    fn cross(value: T, place: &'static str) -> Self::Crossed {
        Borrowing::<Shared>::cross(value, place)
    }
}

/// An argument that is certainly active, on its way to an unmarked function. Only a generic
/// function can take it.
pub struct Refuse<T>(pub T);

impl<T: Inert> Refuse<T> {
    #[inline(always)]
    pub fn sift(self) -> Kept<T> {
        Kept(self.0)
    }
}

impl<T> Sift for Refuse<T> {}

impl<T> Refuse<T> {
    #[inline(always)]
    pub fn hand<To, Tie>(self, _: Tie) -> To
    where
        T: ActiveArgument<To, Tie>,
    {
        self.0.hand()
    }
}
