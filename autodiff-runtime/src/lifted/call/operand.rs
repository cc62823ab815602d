//! Operands that the language treats specially: those of comparisons, casts and arithmetic.

use crate::lifted::number::{AsFloat, Engine, Real};
use crate::lifted::observer::observe;
use crate::scalar::Float;
use core::marker::PhantomData;

/// One side of a comparison, which only borrows it: `*Compared::new(&a).get()`.
pub struct Compared<'a, E: Engine, T: ?Sized> {
    operand: &'a T,
    engine: PhantomData<E>,
}

impl<'a, E: Engine, T: ?Sized> Compared<'a, E, T> {
    #[inline(always)]
    pub fn new(operand: &'a T) -> Self {
        Compared {
            operand,
            engine: PhantomData,
        }
    }
}

impl<E: Engine, F: Float> Compared<'_, E, F> {
    #[inline(always)]
    pub fn get(self) -> Raised<E, F> {
        Raised(Real::constant(*self.operand))
    }
}

pub struct Raised<E: Engine, F: Float>(Real<E, F>);

impl<E: Engine, F: Float> core::ops::Deref for Raised<E, F> {
    type Target = Real<E, F>;
    #[inline(always)]
    fn deref(&self) -> &Real<E, F> {
        &self.0
    }
}

/// A receiver that may be behind references: `Target(&receiver).inner().inner().0`.
pub struct Target<'a, T: ?Sized>(pub &'a T);

impl<'a, T: ?Sized> Target<'_, &'a T> {
    #[inline(always)]
    pub fn inner(self) -> Target<'a, T> {
        Target(*self.0)
    }
}

impl<'a, T: ?Sized> Target<'a, &mut T> {
    #[inline(always)]
    pub fn inner(self) -> Target<'a, T> {
        Target(&**self.0)
    }
}

pub trait Innermost: Sized {
    #[inline(always)]
    fn inner(self) -> Self {
        self
    }
}

impl<T: ?Sized> Innermost for Target<'_, T> {}

/// The left side of a cast to anything but a float.
pub struct CastSource<T>(pub T);

impl<E: Engine, F: Float> CastSource<Real<E, F>> {
    #[inline(always)]
    pub fn get(self) -> F {
        observe!(E, Rounded("as"), self.0);
        self.0.value
    }
}

/// The twin of an enum without fields, which can be cast to an integer.
pub trait Fieldless {
    type Plain;
    fn plain(self) -> Self::Plain;
}

impl<T: Fieldless> CastSource<T> {
    #[inline(always)]
    pub fn get(self) -> T::Plain {
        self.0.plain()
    }
}

/// What happens to an operand that is neither a float nor a twin: nothing.
pub trait NotANumber {
    type Operand;
    fn get(self) -> Self::Operand;
}

impl<'a, E: Engine, T: ?Sized> NotANumber for Compared<'a, E, T> {
    type Operand = &'a T;
    #[inline(always)]
    fn get(self) -> &'a T {
        self.operand
    }
}

impl<T> NotANumber for CastSource<T> {
    type Operand = T;
    #[inline(always)]
    fn get(self) -> T {
        self.0
    }
}

/// `source as To`, where only rustc knows whether `To` is a lifted number.
#[inline(always)]
pub fn cast<To: CastFrom<Source>, Source>(source: Source) -> To {
    To::cast(source)
}

pub trait CastFrom<Source> {
    fn cast(source: Source) -> Self;
}

impl<E: Engine, F: Float, Source: AsFloat<E>> CastFrom<Source> for Real<E, F> {
    fn cast(source: Source) -> Self {
        source.into_float()
    }
}

macro_rules! integers {
    ($target:ident from [$($source:ident)*]) => {$(
        impl CastFrom<$source> for $target {
            fn cast(source: $source) -> Self {
                source as Self
            }
        }
    )*};
    ([$($all:ident)*]) => {
        integers!([$($all)* bool char f32 f64] to $($all)*);
    };
    ($sources:tt to $($target:ident)*) => {$(
        impl<E: Engine, F: Float> CastFrom<Real<E, F>> for $target {
            fn cast(source: Real<E, F>) -> Self {
                source.value.widen() as Self
            }
        }
        integers!($target from $sources);
    )*};
}

integers!([i8 i16 i32 i64 isize u8 u16 u32 u64 usize]);

/// An operator that takes an `L` and an `R`.
pub trait Takes<L, R> {}

macro_rules! operators {
    ($($operator:ident)*) => {
        /// The operators, each named for its trait.
        pub mod operators {$(
            pub enum $operator {}

            impl<L: core::ops::$operator<R>, R> super::Takes<L, R> for $operator {}
        )*}
    };
}

operators!(Add Sub Mul Div Rem AddAssign SubAssign MulAssign DivAssign RemAssign);

/// The operands of the operator `O`. If one is of an unmarked type that takes a plain float and no
/// lifted one, the other is lowered: `Operands::new(a, b).fit().lower_left().lower_right().get()`.
///
/// `T` is the type of the left operand. `L` is that too, or `()` for the place of an assignment.
pub struct Operands<O, T, L, R>(L, R, PhantomData<(O, T)>);

/// Operands that need nothing more.
pub struct Fitted<L, R>(L, R);

impl<O, L, R> Operands<O, L, L, R> {
    #[inline(always)]
    pub fn new(left: L, right: R) -> Self {
        Operands(left, right, PhantomData)
    }
}

impl<O, T, R> Operands<O, T, (), R> {
    #[inline(always)]
    pub fn assigned(_: PhantomData<T>, right: R) -> Self {
        Operands((), right, PhantomData)
    }
}

impl<O: Takes<T, R>, T, L, R> Operands<O, T, L, R> {
    #[inline(always)]
    pub fn fit(self) -> Fitted<L, R> {
        Fitted(self.0, self.1)
    }
}

const OPERATOR: &str = "an operator of an unmarked type";

impl<O: Takes<F, R>, E: Engine, F: Float, T, R> Operands<O, T, Real<E, F>, R> {
    #[track_caller]
    pub fn lower_left(self) -> Fitted<F, R> {
        Fitted(self.0.passive(OPERATOR), self.1)
    }
}

impl<O: Takes<T, F>, E: Engine, F: Float, T, L> Operands<O, T, L, Real<E, F>> {
    #[track_caller]
    pub fn lower_right(self) -> Fitted<L, F> {
        Fitted(self.0, self.1.passive(OPERATOR))
    }
}

/// The steps that do not apply.
pub trait Unfitted: Sized {
    #[inline(always)]
    fn fit(self) -> Self {
        self
    }
    #[inline(always)]
    fn lower_left(self) -> Self {
        self
    }
    #[inline(always)]
    fn lower_right(self) -> Self {
        self
    }
}

macro_rules! pairs {
    ($($pair:ident<$($more:ident,)*>)*) => {$(
        impl<$($more,)* L, R> Unfitted for $pair<$($more,)* L, R> {}

        impl<$($more,)* L, R> $pair<$($more,)* L, R> {
            #[inline(always)]
            pub fn get(self) -> (L, R) {
                (self.0, self.1)
            }
        }
    )*};
}

pairs!(Operands<O, T,> Fitted<>);
