//! Arguments that may be references, for a callee that may take lifted or plain numbers.
//!
//! A twin writes `Offered::new(hint, value).lend().sift().hand(0)`. `lend` takes references to
//! floats, which the callee may get a converted copy of. `sift` sets other references aside, so that
//! they coerce as usual. The rest is handed on as `by_destination` says.

use super::by_destination::{ActiveValue, Hand};
use super::by_source::{Kept, Sift};
use core::marker::PhantomData;

pub struct Offered<E, T>(T, PhantomData<E>);

impl<E, T> Offered<E, T> {
    #[inline(always)]
    pub fn new(_: PhantomData<T>, value: T) -> Self {
        Offered(value, PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn hand<To, Tie>(self, _: Tie) -> To
    where
        T: Hand<To, Tie>,
    {
        self.0.hand()
    }

    #[inline(always)]
    pub fn hand_active<To, Tie>(self, _: Tie) -> To
    where
        T: ActiveValue<To, Tie>,
    {
        self.0.hand()
    }
}

impl<'a, E, T: ?Sized> Offered<E, &'a T> {
    #[inline(always)]
    pub fn sift(self) -> Kept<&'a T> {
        Kept(self.0)
    }
}

impl<'a, E, T: ?Sized> Offered<E, &'a mut T> {
    #[inline(always)]
    pub fn sift(self) -> Kept<&'a mut T> {
        Kept(self.0)
    }
}

impl<E, T> Sift for Offered<E, T> {}

pub trait NotLent: Sized {
    #[inline(always)]
    fn lend(self) -> Self {
        self
    }
}

impl<E, T> NotLent for Offered<E, T> {}

#[cfg(feature = "std")]
mod copies {
    use super::Offered;
    use crate::lifted::number::{Engine, Real, lost_derivative};
    use crate::scalar::{Float, Scalar};
    use core::panic::Location;

    /// Floats, and sequences of them, with their counterparts: plain for lifted, and lifted for plain.
    pub trait Floats<E> {
        type Other;
        fn other(&self, call: &Location<'_>) -> Self::Other;
    }

    impl<E: Engine, F: Float> Floats<E> for Real<E, F> {
        type Other = F;
        fn other(&self, call: &Location<'_>) -> F {
            if self.is_active() {
                lost_derivative(format_args!(
                    "a method that is not marked `#[autodiff]`, at {call}"
                ));
            }
            self.value
        }
    }

    macro_rules! floats {
        ($([$($generics:tt)*] $ty:ty => $other:ty, |$value:ident, $call:pat_param| $convert:expr;)*) => {$(
            impl<E: Engine, $($generics)*> Floats<E> for $ty {
                type Other = $other;
                fn other(&self, $call: &Location<'_>) -> $other {
                    let $value = self;
                    $convert
                }
            }
        )*};
    }

    floats! {
        [] f32 => Real<E, f32>, |x, _| Real::constant(*x);
        [] f64 => Real<E, f64>, |x, _| Real::constant(*x);
        [T: Floats<E>] [T] => Vec<T::Other>, |all, call| all.iter().map(|it| it.other(call)).collect();
        [T: Floats<E>] Vec<T> => Vec<T::Other>, |all, call| all[..].other(call);
        [T: Floats<E>, const N: usize] [T; N] => [T::Other; N], |all, call| all.each_ref().map(|it| it.other(call));
    }

    /// What a reference coerces to a slice from.
    pub trait Sequence: AsRef<[Self::Element]> {
        type Element;
    }

    impl<T> Sequence for Vec<T> {
        type Element = T;
    }

    impl<T, const N: usize> Sequence for [T; N] {
        type Element = T;
    }

    /// A reference, and room for the copy if the callee wants one.
    pub struct Lending<'a, E, T: ?Sized, Other>(&'a T, Option<Other>, core::marker::PhantomData<E>);

    impl<'a, E, T: Floats<E> + ?Sized> Offered<E, &'a T> {
        #[inline(always)]
        pub fn lend(self) -> Lending<'a, E, T, T::Other> {
            Lending(self.0, None, self.1)
        }
    }

    impl<E, T: ?Sized, Other> Lending<'_, E, T, Other> {
        #[inline(always)]
        pub fn sift(self) -> Self {
            self
        }

        #[inline(always)]
        #[track_caller]
        pub fn hand<'s, To, Tie>(&'s mut self, _: Tie) -> To
        where
            &'s mut Self: Lend<To, Tie>,
        {
            Lend::lent(self)
        }
    }

    #[diagnostic::on_unimplemented(message = "expected `{To}`, found a reference to other floats")]
    pub trait Lend<To, Tie> {
        #[track_caller]
        fn lent(self) -> To;
    }

    macro_rules! lend {
        ($($tie:ty: [$($bounds:tt)*] $to:ty, |$lending:ident| $lent:expr;)*) => {$(
            impl<'a, 's, E, T: Floats<E, Other = Other> + ?Sized, Other> Lend<$to, $tie> for &'s mut Lending<'a, E, T, Other>
            where
                $($bounds)*
            {
                #[inline]
                fn lent(self) -> $to {
                    let $lending = self;
                    $lent
                }
            }
        )*};
    }

    lend! {
        i32: [] &'a T, |it| it.0;
        u8: [T: Sequence] &'a [T::Element], |it| it.0.as_ref();
        u16: [] &'s Other, |it| it.1.insert(it.0.other(Location::caller()));
        u32: [Other: Sequence] &'s [Other::Element], |it| Other::as_ref(it.1.insert(it.0.other(Location::caller())));
    }
}
