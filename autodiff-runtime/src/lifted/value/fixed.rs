//! The forms of `core`: floats, integers, arrays, tuples, `Option`, `Result` and ranges.

use super::{
    At, Bare, Convert, Element, In, Inert, Lifted, Map, Mismatch, Native, Number, Shape, World,
};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use core::marker::PhantomData;
use core::ops::{Range, RangeInclusive};

/// A float's type in one world.
pub trait Leaf<W: World>: Copy {
    fn read(self) -> Number<W>;
    fn write(number: Number<W>) -> Self;
}

impl<F: Float> Leaf<Bare> for F {
    #[inline(always)]
    fn read(self) -> Number<Bare> {
        Real::constant(self.widen())
    }
    #[inline(always)]
    fn write(number: Number<Bare>) -> F {
        F::narrow(number.value)
    }
}

impl<E: Engine, F: Float> Leaf<At<E>> for Real<E, F> {
    #[inline(always)]
    fn read(self) -> Real<E> {
        self.cast()
    }
    #[inline(always)]
    fn write(number: Real<E>) -> Self {
        number.cast()
    }
}

impl<E: Engine, F: Float> Native for Real<E, F> {}

impl<E: Engine, F: Float> Lifted for Real<E, F> {
    type Plain = F;
}

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl<W: World> Shape<W> for $float {
            type In = W::Float<$float>;

            #[inline(always)]
            fn walk(value: &Self::In, _: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                visit(value.read());
                Ok(())
            }
            #[inline(always)]
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                *value = Leaf::write(change(value.read()));
            }
        }

        impl<A: World, B: World, C> Convert<A, B, C> for $float {
            type Owned = In<Self, B>;

            #[inline(always)]
            fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
                Leaf::write(map.number(from.read(), Real::constant(0.0)))
            }
            #[inline(always)]
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                *to = Leaf::write(map.number(from.read(), to.read()));
            }
            #[inline(always)]
            fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, C>) {}
        }
    )*};
}

floats!(f32 f64);

/// Makes a form of a type that holds no floats and can be cloned.
macro_rules! inert {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        impl<$($generics)*> Inert for $ty {}

        impl<$($generics)*> Native for $ty {}

        impl<$($generics)*> Lifted for $ty {
            type Plain = Self;
        }

        impl<W: World, $($generics)*> Shape<W> for $ty {
            type In = Self;

            #[inline(always)]
            fn walk(_: &Self, _: &Self, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                Ok(())
            }
            #[inline(always)]
            fn update(_: &mut Self, _: &mut impl FnMut(Number<W>) -> Number<W>) {}
        }

        impl<A: World, B: World, C, $($generics)*> Convert<A, B, C> for $ty {
            type Owned = Self;

            #[inline(always)]
            fn convert(from: &Self, _: &impl Map<A, B, C>) -> Self {
                Clone::clone(from)
            }
            #[inline(always)]
            fn merge(from: &Self, to: &mut Self, map: &impl Map<A, B, C>) {
                if map.whole() {
                    to.clone_from(from);
                }
            }
            #[inline(always)]
            fn merge_cells(_: &Self, _: &Self, _: &impl Map<A, B, C>) {}
        }
    )*};
}

inert!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize);
inert!([] bool, [] char, [] (), [] core::cmp::Ordering, [T: ?Sized] PhantomData<T>);
inert!([] core::array::TryFromSliceError);
#[cfg(feature = "std")]
inert!([] String, [] crate::Error);

impl Inert for str {}
impl<T: Inert + ?Sized> Inert for &T {}
impl<T: Inert + ?Sized> Inert for &mut T {}

impl Native for str {}
impl<T: Native + ?Sized> Native for &T {}
impl<T: Native + ?Sized> Native for &mut T {}

/// Says that a container is inert, native or lifted if its elements are.
macro_rules! container {
    ($([$($element:ident),+ $(; $($more:tt)*)?] $ty:ty => $plain:ty;)*) => {$(
        impl<$($element: Inert,)+ $($($more)*)?> Inert for $ty {}

        impl<$($element: Native,)+ $($($more)*)?> Native for $ty {}

        impl<$($element: Lifted<Plain: Sized>,)+ $($($more)*)?> Lifted for $ty {
            type Plain = $plain;
        }
    )*};
}
pub(super) use container;

container! {
    [T] [T] => [T::Plain];
    [T; const N: usize] [T; N] => [T::Plain; N];
    [T] Option<T> => Option<T::Plain>;
    [T, U] Result<T, U> => Result<T::Plain, U::Plain>;
    [T] Range<T> => Range<T::Plain>;
    [T] RangeInclusive<T> => RangeInclusive<T::Plain>;
}

/// Makes a form of a sequence: a type with `len`, `iter` and `iter_mut`.
macro_rules! sequence {
    ([$($more:tt)*] $form:ty: $in_world:ty, $owned:ty, |$from:ident, $map:ident| $convert:expr $(, resize: $resize:ident)?) => {
        impl<W: World, D: Shape<W, In: Sized>, $($more)*> Shape<W> for $form {
            type In = $in_world;

            #[inline]
            fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                Mismatch::lengths(value.len(), other.len())?;
                value.iter().zip(other).try_for_each(|(value, other)| D::walk(value, other, visit))
            }
            #[inline]
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                value.iter_mut().for_each(|element| D::update(element, change));
            }
        }

        $crate::lifted::value::fixed::sequence!(@convert [$($more)*] $form, $owned, |$from, $map| $convert $(, $resize)?);
    };
    (@convert [$($more:tt)*] $form:ty, $owned:ty, |$from:ident, $map:ident| $convert:expr $(, $resize:ident)?) => {
        impl<A: World, B: World, C, D: Element<A, B, C>, $($more)*> Convert<A, B, C> for $form {
            type Owned = $owned;

            #[inline]
            fn convert($from: &In<Self, A>, $map: &impl Map<A, B, C>) -> $owned {
                $convert
            }
            #[inline]
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                from.iter().zip(to.iter_mut()).for_each(|(from, to)| D::merge(from, to, map));
                $(to.$resize(from.len());
                let added = from.iter().skip(to.len());
                to.extend(added.map(|element| D::convert(element, map)));)?
            }
            #[inline]
            fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
                from.iter().zip(to).for_each(|(from, to)| D::merge_cells(from, to, map));
            }
        }
    };
}
pub(super) use sequence;

sequence!([const N: usize] [D; N]: [D::In; N], [In<D, B>; N],
    |from, map| core::array::from_fn(|index| D::convert(&from[index], map)));

/// Makes a form of a tuple or an enum, from the pattern of each variant under two sets of names.
macro_rules! variants {
    ([$($param:ident),*] $form:ty: $in_world:ty { $(($($a:ident $b:ident: $field:ident),*) [$($first:tt)*] [$($second:tt)*];)* }) => {
        impl<W: World, $($param: Shape<W, In: Sized>),*> Shape<W> for $form {
            type In = $in_world;

            #[inline]
            fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                $(#[allow(irrefutable_let_patterns)]
                if let ($($first)*, $($second)*) = (value, other) {
                    $($field::walk($a, $b, visit)?;)*
                    return Ok(());
                })*
                Err(Mismatch::Variant)
            }
            #[inline]
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                match value {
                    $($($first)* => { $($field::update($a, change);)* })*
                }
            }
        }

        impl<A: World, B: World, C, $($param: Element<A, B, C>),*> Convert<A, B, C> for $form {
            type Owned = In<Self, B>;

            #[inline]
            fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
                match from {
                    $($($first)* => {
                        $(let $b = $field::convert($a, map);)*
                        $($second)*
                    })*
                }
            }
            #[inline]
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                $(#[allow(irrefutable_let_patterns)]
                if let ($($first)*, $($second)*) = (from, &mut *to) {
                    $($field::merge($a, $b, map);)*
                    return;
                })*
                *to = <Self as Convert<A, B, C>>::convert(from, map);
            }
            #[inline]
            fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
                $(#[allow(irrefutable_let_patterns)]
                if let ($($first)*, $($second)*) = (from, to) {
                    $($field::merge_cells($a, $b, map);)*
                })*
            }
        }
    };
}

variants!([T] Option<T>: Option<T::In> {
    (a b: T) [Some(a)] [Some(b)];
    () [None] [None];
});
variants!([T, U] Result<T, U>: Result<T::In, U::In> {
    (a b: T) [Ok(a)] [Ok(b)];
    (a b: U) [Err(a)] [Err(b)];
});
variants!([T] Range<T>: Range<T::In> {
    (a b: T, c d: T) [Range { start: a, end: c }] [Range { start: b, end: d }];
});

// Of floats only: a range of integers also knows whether it has been run through.
impl<W: World, D: Shape<W, In: Sized + Clone> + Float> Shape<W> for RangeInclusive<D> {
    type In = RangeInclusive<D::In>;

    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch> {
        D::walk(value.start(), other.start(), visit)?;
        D::walk(value.end(), other.end(), visit)
    }
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
        let mut ends = value.clone().into_inner();
        <(D, D)>::update(&mut ends, change);
        *value = ends.0..=ends.1;
    }
}

impl<A: World, B: World, C, D> Convert<A, B, C> for RangeInclusive<D>
where
    D: Element<A, B, C> + Shape<A, In: Clone> + Shape<B, In: Clone> + Float,
{
    type Owned = In<Self, B>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
        D::convert(from.start(), map)..=D::convert(from.end(), map)
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        let (mut start, mut end) = to.clone().into_inner();
        D::merge(from.start(), &mut start, map);
        D::merge(from.end(), &mut end, map);
        *to = start..=end;
    }
    fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, C>) {}
}

macro_rules! tuples {
    () => {};
    ($a:ident $b:ident: $first:ident $(, $c:ident $d:ident: $rest:ident)*) => {
        container!([$first $(, $rest)*] ($first, $($rest),*) => ($first::Plain, $($rest::Plain),*););
        variants!([$first $(, $rest)*] ($first, $($rest),*): ($first::In, $($rest::In),*) {
            ($a $b: $first $(, $c $d: $rest)*) [($a, $($c),*)] [($b, $($d),*)];
        });
        tuples!($($c $d: $rest),*);
    };
}

tuples!(a0 b0: T0, a1 b1: T1, a2 b2: T2, a3 b3: T3, a4 b4: T4, a5 b5: T5, a6 b6: T6, a7 b7: T7,
    a8 b8: T8, a9 b9: T9, a10 b10: T10, a11 b11: T11);
