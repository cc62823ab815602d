//! The forms of `dyn Trait`, for a marked trait.
//!
//! A vtable cannot hold a method that is generic over the engine. So a marked trait and its twin
//! get hidden methods that erase the value's type, and a trait object that comes from plain code
//! can be lifted to a fixed set of engines only. Those made inside marked code need none of this.

use super::addresses::unwatched;
use super::{
    At, Bare, Convert, Element, In, Map, Mismatch, Number, Shape, World, copies_cells, values,
};
use crate::lifted::number::{Engine, Forward, Plain, Reverse};
use crate::scalar::Scalar;
use std::any::{Any, TypeId, type_name};

/// A value of world `W` whose type is known only to its vtable.
pub struct Erased<'a, W: World> {
    value: &'a dyn Any,
    visit: fn(&dyn Any, &mut dyn FnMut(Number<W>)),
    update: fn(&mut dyn Any, &mut Change<'_, W>),
    /// Copies a twin back to its original.
    store: fn(&dyn Any, &mut dyn Any),
    store_cells: fn(&dyn Any, &dyn Any),
    /// Copies cells the other way, into a twin whose plain copy was lent to unmarked code.
    load_cells: fn(&dyn Any, &dyn Any),
}

type Change<'a, W> = dyn FnMut(Number<W>) -> Number<W> + 'a;

const OWN_TYPE: &str = "a value is erased with its own form";
const NO_WAY_BACK: &str = "a `&mut dyn` argument can be lifted only by a first derivative";

impl<'a, W: World> Erased<'a, W> {
    pub fn new<D: Shape<W, In: Any + Sized>>(value: &'a In<D, W>) -> Self {
        Erased {
            value,
            visit: |value, mut visit| D::visit(value.downcast_ref().expect(OWN_TYPE), &mut visit),
            update: |value, mut change| {
                D::update(value.downcast_mut().expect(OWN_TYPE), &mut change)
            },
            store: |_, _| panic!("{NO_WAY_BACK}"),
            store_cells: |_, _| {},
            load_cells: |_, _| {},
        }
    }

    pub fn twin<D: Element<W, Bare> + Element<Bare, W> + 'static>(value: &'a In<D, W>) -> Self {
        Erased {
            store: |twin, plain| {
                <D as Convert<W, Bare>>::merge(
                    twin.downcast_ref().expect(OWN_TYPE),
                    plain.downcast_mut().expect(NO_WAY_BACK),
                    &values(),
                );
            },
            store_cells: |twin, plain| {
                if let Some(plain) = plain.downcast_ref() {
                    <D as Convert<W, Bare>>::merge_cells(
                        twin.downcast_ref().expect(OWN_TYPE),
                        plain,
                        &values(),
                    );
                }
            },
            load_cells: |plain, twin| {
                if let Some(plain) = plain.downcast_ref() {
                    <D as Convert<Bare, W>>::merge_cells(
                        plain,
                        twin.downcast_ref().expect(OWN_TYPE),
                        &values(),
                    );
                }
            },
            ..Erased::new::<D>(value)
        }
    }
}

/// Boxes the twin of one type as the twin of one trait object.
pub trait Lifter {
    fn lift<E: Engine>(&self) -> Box<dyn Any>;
}

/// Lifts to the engine with this id.
pub fn lift(lifter: &impl Lifter, engine: TypeId) -> Box<dyn Any> {
    macro_rules! engines {
        ($($engine:ty),*) => {$(
            if engine == TypeId::of::<$engine>() {
                return lifter.lift::<$engine>();
            }
        )*};
    }
    type Tangent<E, const W: usize = 1> = Forward<E, W>;
    engines!(crate::recording::Tracing, Reverse<Plain>, Tangent<Plain>, Tangent<Plain, 2>, Tangent<Plain, 3>, Tangent<Plain, 4>, Tangent<Plain, 8>);
    engines!(
        Reverse<Tangent<Plain>>,
        Tangent<Tangent<Plain>>,
        Reverse<Reverse<Plain>>,
        Tangent<Reverse<Plain>>,
        crate::check::Watch
    );
    panic!(
        "a trait object can enter a derivative of first order and width 1, 2, 3, 4 or 8, or of second \
         order and width 1: make the parameter generic, or build the object inside the marked function"
    )
}

/// What the hidden methods do for an `impl` that does not provide them.
#[cold]
pub fn unavailable<T: ?Sized>() -> ! {
    panic!(
        "`{}` cannot enter a derivative as a trait object: its `impl` must be marked with #[autodiff], \
         and have no generic parameters",
        type_name::<T>()
    )
}

/// A marked trait's object type in world `W`, by way of its hidden methods.
pub trait Object<W: World>: Shape<W> {
    fn erased(value: &Self::In) -> Erased<'_, W>;
    fn any_mut(value: &mut Self::In) -> &mut dyn Any;
    /// A `Box<In<Self, Bare>>` from a twin, or from a plain value a `Box<In<Self, At<engine>>>`.
    fn cross(value: &Self::In, engine: TypeId) -> Box<dyn Any>;
}

fn numbers<D: Object<W> + ?Sized, W: World>(value: &In<D, W>) -> Vec<Number<W>> {
    let (Erased { value, visit, .. }, mut numbers) = (D::erased(value), Vec::new());
    visit(value, &mut |number| numbers.push(number));
    numbers
}

pub fn walk<D: Object<W> + ?Sized, W: World>(
    value: &In<D, W>,
    other: &In<D, W>,
    visit: &mut impl FnMut(Number<W>),
) -> Result<(), Mismatch> {
    if D::erased(value).value.type_id() != D::erased(other).value.type_id() {
        return Err(Mismatch::Variant);
    }
    let ours = numbers::<D, W>(value);
    Mismatch::lengths(ours.len(), numbers::<D, W>(other).len())?;
    ours.into_iter().for_each(visit);
    Ok(())
}

pub fn update<D: Object<W> + ?Sized, W: World>(
    value: &mut In<D, W>,
    change: &mut impl FnMut(Number<W>) -> Number<W>,
) {
    let update = D::erased(value).update;
    update(D::any_mut(value), change);
}

fn copy_numbers<D, S, A: World, B: World, C>(
    from: &In<D, A>,
    to: &mut In<S, B>,
    map: &impl Map<A, B, C>,
) where
    D: Object<A> + ?Sized,
    S: Object<B> + ?Sized,
{
    let mut from = numbers::<D, A>(from).into_iter();
    update::<S, B>(to, &mut |old| {
        map.number(from.next().expect("the shapes are equal"), old)
    });
}

/// `D` is the form of `from`, and `S` the same trait object with a `'static` bound.
pub fn convert<D, S, A: World, B: World, C>(
    from: &In<D, A>,
    map: &impl Map<A, B, C>,
) -> Box<In<S, B>>
where
    D: Object<A> + ?Sized,
    S: Object<B, In: 'static>
        + Object<Bare, In: 'static>
        + Object<At<Reverse<Plain>>, In: 'static>
        + ?Sized,
{
    // A plain copy is made by way of a twin of any engine.
    let is_copy = TypeId::of::<(A, B)>() == TypeId::of::<(Bare, Bare)>();
    let engine = if is_copy {
        TypeId::of::<Reverse<Plain>>()
    } else {
        TypeId::of::<B::Engine>()
    };
    let mut crossed = D::cross(from, engine);
    if is_copy {
        let twin = crossed
            .downcast_ref::<Box<In<S, At<Reverse<Plain>>>>>()
            .expect("it was lifted to this engine");
        crossed = <S as Object<At<Reverse<Plain>>>>::cross(twin, engine);
    } else if !crossed.is::<Box<In<S, B>>>() {
        // From one engine to another, the way leads through the plain type.
        let plain = crossed
            .downcast_ref::<Box<In<S, Bare>>>()
            .expect("a twin crosses to its original");
        crossed = unwatched(|| <S as Object<Bare>>::cross(plain, engine));
    }
    let mut to = *crossed
        .downcast::<Box<In<S, B>>>()
        .expect("it was lifted to this engine");
    copy_numbers::<D, S, A, B, C>(from, &mut to, map);
    to
}

pub fn merge<D, A: World, B: World, C>(from: &In<D, A>, to: &mut In<D, B>, map: &impl Map<A, B, C>)
where
    D: Object<A> + Object<B> + ?Sized,
{
    if map.whole() {
        let Erased { value, store, .. } = <D as Object<A>>::erased(from);
        store(value, <D as Object<B>>::any_mut(to));
    }
    copy_numbers::<D, D, A, B, C>(from, to, map);
}

/// `S` is as for [`convert`].
pub fn merge_cells<D, S, A: World, B: World, C>(
    from: &In<D, A>,
    to: &In<D, B>,
    map: &impl Map<A, B, C>,
) where
    D: Object<A> + Object<B> + ?Sized,
    S: Object<Bare, In: 'static> + ?Sized,
{
    let (source, target) = (<D as Object<A>>::erased(from), <D as Object<B>>::erased(to));
    if [TypeId::of::<A>(), TypeId::of::<B>()].contains(&TypeId::of::<Bare>()) {
        (source.store_cells)(source.value, target.value);
        return (target.load_cells)(source.value, target.value);
    }
    // From one engine to another, the way leads through the plain type, which keeps no derivative.
    let (plain, has_cells) = copies_cells(|| <D as Object<A>>::cross(from, TypeId::of::<Plain>()));
    if has_cells {
        let plain: &In<S, Bare> = plain
            .downcast_ref::<Box<In<S, Bare>>>()
            .expect("a twin crosses to its original");
        (target.load_cells)(S::erased(plain).value, target.value);
        let mut pairs = numbers::<D, A>(from).into_iter().zip(numbers::<D, B>(to));
        assert!(
            pairs.all(|(from, to)| to.is_active() || !map.number(from, to).is_active()),
            "a trait object holds an active value in a cell, which cannot leave a derivative that is \
             taken inside another: make the parameter generic"
        );
    }
}

/// Makes a form of `dyn $plain`, whose twin is `dyn $twin<E>`.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_form {
    ($plain:ident, $twin:ident) => {
        use ::core::any::{Any as __Any, TypeId as __TypeId};
        use $crate::__private as __ad;

        /// Owns an object that borrows nothing, and lends it under any bound.
        pub struct __Owned<T: ?Sized>(__ad::Box<T>);

        $crate::__object_form!([] __ad::Bare, $plain, $plain<>);
        $crate::__object_form!([__E: __ad::Engine] __ad::At<__E>, $plain, $twin<__E>);

        #[doc(hidden)]
        impl<__E: __ad::Engine> __ad::Native for dyn $twin<__E> + '_ {}

        #[doc(hidden)]
        impl<'a, __E: __ad::Engine> __ad::Lifted for dyn $twin<__E> + 'a {
            type Plain = dyn $plain + 'a;
        }

        $crate::__object_form!([] $plain: __ad::Bare => __ad::Bare);
        $crate::__object_form!([__E: __ad::Engine] $plain: __ad::Bare => __ad::At<__E>);
        $crate::__object_form!([__E: __ad::Engine] $plain: __ad::At<__E> => __ad::Bare);
        $crate::__object_form!([__E: __ad::Engine, __F: __ad::Engine] $plain: __ad::At<__E> => __ad::At<__F>);
    };
    ([$($generics:tt)*] $plain:ident: $from:ty => $to:ty) => {
        #[doc(hidden)]
        impl<__C, $($generics)*> __ad::Convert<$from, $to, __C> for dyn $plain + '_ {
            type Owned = __Owned<__ad::In<dyn $plain, $to>>;

            fn convert(from: &__ad::In<Self, $from>, map: &impl __ad::Map<$from, $to, __C>) -> Self::Owned {
                __Owned(__ad::object::convert::<Self, dyn $plain, $from, $to, __C>(from, map))
            }
            fn merge(from: &__ad::In<Self, $from>, to: &mut __ad::In<Self, $to>, map: &impl __ad::Map<$from, $to, __C>) {
                __ad::object::merge::<Self, $from, $to, __C>(from, to, map)
            }
            fn merge_cells(from: &__ad::In<Self, $from>, to: &__ad::In<Self, $to>, map: &impl __ad::Map<$from, $to, __C>) {
                __ad::object::merge_cells::<Self, dyn $plain, $from, $to, __C>(from, to, map)
            }
        }
    };
    ([$($generics:tt)*] $world:ty, $plain:ident, $hooks:ident<$($engine:ident)?>) => {
        #[doc(hidden)]
        impl<'a, $($generics)*> ::core::borrow::Borrow<dyn $hooks<$($engine)?> + 'a> for __Owned<dyn $hooks<$($engine)?>> {
            fn borrow(&self) -> &(dyn $hooks<$($engine)?> + 'a) {
                &*self.0
            }
        }

        #[doc(hidden)]
        impl<'a, $($generics)*> ::core::borrow::BorrowMut<dyn $hooks<$($engine)?> + 'a> for __Owned<dyn $hooks<$($engine)?>> {
            fn borrow_mut(&mut self) -> &mut (dyn $hooks<$($engine)?> + 'a) {
                &mut *self.0
            }
        }

        #[doc(hidden)]
        impl<'a, $($generics)*> From<__Owned<dyn $hooks<$($engine)?>>> for __ad::Box<dyn $hooks<$($engine)?> + 'a> {
            fn from(owned: __Owned<dyn $hooks<$($engine)?>>) -> Self {
                owned.0
            }
        }

        #[doc(hidden)]
        impl<'a, $($generics)*> __ad::Shape<$world> for dyn $plain + 'a {
            type In = dyn $hooks<$($engine)?> + 'a;

            fn walk(
                value: &Self::In,
                other: &Self::In,
                visit: &mut impl FnMut(__ad::Number<$world>),
            ) -> ::core::result::Result<(), __ad::Mismatch> {
                __ad::object::walk::<Self, $world>(value, other, visit)
            }
            fn update(value: &mut Self::In, change: &mut impl FnMut(__ad::Number<$world>) -> __ad::Number<$world>) {
                __ad::object::update::<Self, $world>(value, change)
            }
        }

        #[doc(hidden)]
        impl<$($generics)*> __ad::object::Object<$world> for dyn $plain + '_ {
            fn erased(value: &Self::In) -> __ad::object::Erased<'_, $world> {
                $hooks::__erased(value)
            }
            fn any_mut(value: &mut Self::In) -> &mut dyn __Any {
                $hooks::__any_mut(value)
            }
            fn cross(value: &Self::In, engine: __TypeId) -> __ad::Box<dyn __Any> {
                $hooks::__cross(value, engine)
            }
        }
    };
}
