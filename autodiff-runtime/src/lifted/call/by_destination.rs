//! Values that cross between twins and unmarked code, converted according to where they go.
//!
//! This serves methods and fields, where nothing else says whether the other side is marked. If
//! the destination is generic, inference cannot choose. So each call passes a literal `0` as `Tie`:
//! rustc falls back to `i32` for it, which selects the impl that converts nothing.

use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Element, Shape, values};
use crate::scalar::Float;
use core::marker::PhantomData;

#[inline(always)]
pub fn type_of<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

/// The type of an argument that the callee only reads: `Read(type_of(&y)).shared()` makes a `&`
/// of a `&mut`, and leaves other types as they are.
pub struct Read<T>(pub PhantomData<T>);

// A type that is still to be inferred picks this.
impl<T: Copy> Read<T> {
    #[inline(always)]
    pub fn shared(self) -> PhantomData<T> {
        PhantomData
    }
}

pub trait Reborrowed<T>: Sized {
    #[inline(always)]
    fn shared(self) -> PhantomData<T> {
        PhantomData
    }
}

impl<'a, T: ?Sized + 'a> Reborrowed<&'a T> for Read<&mut T> {}
impl<T> Reborrowed<T> for &Read<T> {}

/// Lifts or lowers `value` as its destination needs. Lowering an active number panics.
#[inline(always)]
#[track_caller]
pub fn hand<T: Hand<To, Tie>, To, Tie>(_: PhantomData<T>, value: T, _: Tie) -> To {
    value.hand()
}

/// Hands on a value that is certainly active, and so cannot be lowered.
#[inline(always)]
pub fn hand_active<T: ActiveValue<To, Tie>, To, Tie>(_: PhantomData<T>, value: T, _: Tie) -> To {
    value.hand()
}

#[diagnostic::on_unimplemented(message = "expected `{To}`, found `{Self}`")]
pub trait Hand<To, Tie> {
    #[track_caller]
    fn hand(self) -> To;

    /// Panics if `hand` would.
    #[track_caller]
    fn check(&self) {}
}

/// An iterator does not pass on its caller's line, so the elements of a list are checked beforehand.
#[inline]
#[track_caller]
fn refuse_any<T: Hand<U, u8>, U>(elements: &[T]) {
    for element in elements {
        element.check();
    }
}

impl<T> Hand<T, i32> for T {
    #[inline(always)]
    fn hand(self) -> T {
        self
    }
}

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl<E: Engine> Hand<Real<E, $float>, u8> for $float {
            #[inline(always)]
            fn hand(self) -> Real<E, $float> {
                Real::constant(self)
            }
        }
    )*};
}

floats!(f32 f64);

impl<E: Engine, F: Float> Hand<F, u8> for Real<E, F> {
    #[inline]
    fn hand(self) -> F {
        self.passive("an unmarked method or type, a passive parameter or field, or a `static` or `thread_local!` (which cannot hold one: use a local variable)")
    }
    #[inline]
    fn check(&self) {
        let _: F = Hand::<F, u8>::hand(*self);
    }
}

impl<T: Hand<U, u8>, U, const N: usize> Hand<[U; N], u8> for [T; N] {
    #[inline]
    fn hand(self) -> [U; N] {
        refuse_any(&self);
        self.map(T::hand)
    }
    #[inline]
    fn check(&self) {
        refuse_any(self);
    }
}

#[cfg(feature = "std")]
impl<T: Hand<U, u8>, U> Hand<Vec<U>, u8> for Vec<T> {
    fn hand(self) -> Vec<U> {
        refuse_any(&self);
        self.into_iter().map(T::hand).collect()
    }
    fn check(&self) {
        refuse_any(self);
    }
}

/// `value.into()`, where the value may be plain and the conversion may be marked or not.
#[inline(always)]
pub fn converted<E, To, T: Converted<E, To, Tie>, Tie>(value: T, _: Tie) -> To {
    value.converted()
}

#[diagnostic::on_unimplemented(message = "`{Self}` cannot be converted into `{To}`")]
pub trait Converted<E, To, Tie> {
    fn converted(self) -> To;
}

impl<E, T: Into<To>, To> Converted<E, To, i32> for T {
    #[inline(always)]
    fn converted(self) -> To {
        self.into()
    }
}

impl<E: Engine, T: Into<F>, F: Float> Converted<E, Real<E, F>, u8> for T {
    #[inline(always)]
    fn converted(self) -> Real<E, F> {
        Real::constant(self.into())
    }
}

impl<E: Engine, T, To> Converted<E, To, u16> for T
where
    T: Element<Bare, At<E>> + Shape<Bare, In = T> + Shape<At<E>, In: Into<To>>,
{
    #[inline]
    fn converted(self) -> To {
        T::convert(&self, &values()).into()
    }
}

/// With one impl alone rustc would infer the destination and report a bare type mismatch. More
/// impls, towards this type, make it report the trait's own message; two keep it from citing them.
pub enum Decoy {}

macro_rules! active {
    ($(#[$message:meta])* $name:ident, decoy: $generics:tt $decoyed:ty) => {
        $(#[$message])*
        pub trait $name<To, Tie> {
            fn hand(self) -> To;
        }

        #[diagnostic::do_not_recommend]
        impl<T> $name<T, i32> for T {
            #[inline(always)]
            fn hand(self) -> T {
                self
            }
        }

        active!($name, u8, $generics $decoyed);
        active!($name, u16, $generics $decoyed);
    };
    ($name:ident, $tie:ty, [$($generics:tt)*] $decoyed:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $name<Decoy, $tie> for $decoyed {
            fn hand(self) -> Decoy {
                unreachable!("nothing takes a `Decoy`")
            }
        }
    };
}

active! {
    #[diagnostic::on_unimplemented(
        message = "an active value is given to a method or a type that is not marked `#[autodiff]`, or to something passive",
        label = "this carries a derivative, which a plain `{To}` would lose",
        note = "put `#[autodiff]` on the type and on the `impl` that holds the method, or write `detach(..)` if the value is meant to be a constant"
    )]
    ActiveValue, decoy: [E: Engine, F: Float] Real<E, F>
}

active! {
    #[diagnostic::on_unimplemented(
        message = "an active value is passed to a function without `#[autodiff]`, or to a passive parameter",
        label = "this carries a derivative, which a plain `{To}` would lose",
        note = "put `#[autodiff]` on the function that is called here, or write `detach(..)` if the value is meant to be a constant"
    )]
    ActiveArgument, decoy: [T] T
}
