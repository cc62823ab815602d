//! The forms of `dyn Trait`, for a marked trait.
//!
//! A vtable cannot hold a method that is generic over the engine. So a marked trait and its twin
//! get hidden methods that erase the value's type, and a trait object that comes from plain code
//! can be lifted to a fixed set of engines only. Those made inside marked code need none of this.

use super::{Bare, Element, In, Map, Mismatch, Number, Shape, World, values};
use crate::lifted::number::{Engine, Forward, Plain, Reverse};
use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;

/// A value of world `W` whose type is known only to its vtable.
pub struct Erased<'a, W: World> {
    value: &'a dyn Any,
    form: &'static dyn AnyForm<W>,
}

impl<'a, W: World> Erased<'a, W> {
    pub fn new<D>(value: &'a In<D, W>) -> Self
    where
        D: Element<W, Bare> + 'static,
    {
        Erased {
            value,
            form: &PhantomData::<D>,
        }
    }
}

trait AnyForm<W: World> {
    fn visit(&self, value: &dyn Any, visit: &mut dyn FnMut(Number<W>));
    fn update(&self, value: &mut dyn Any, change: &mut dyn FnMut(Number<W>) -> Number<W>);
    fn store(&self, value: &dyn Any, plain: &mut dyn Any);
    fn store_cells(&self, value: &dyn Any, plain: &dyn Any);
}

const OWN_TYPE: &str = "a value is erased with its own form";

impl<W: World, D: Element<W, Bare> + 'static> AnyForm<W> for PhantomData<D> {
    fn visit(&self, value: &dyn Any, mut visit: &mut dyn FnMut(Number<W>)) {
        <D as Shape<W>>::visit(value.downcast_ref().expect(OWN_TYPE), &mut visit);
    }
    fn update(&self, value: &mut dyn Any, mut change: &mut dyn FnMut(Number<W>) -> Number<W>) {
        <D as Shape<W>>::update(value.downcast_mut().expect(OWN_TYPE), &mut change);
    }
    fn store(&self, value: &dyn Any, plain: &mut dyn Any) {
        let plain = plain
            .downcast_mut()
            .expect("a nested derivative cannot take a `&mut dyn` argument");
        D::merge(value.downcast_ref().expect(OWN_TYPE), plain, &values());
    }
    fn store_cells(&self, value: &dyn Any, plain: &dyn Any) {
        if let Some(plain) = plain.downcast_ref() {
            D::merge_cells(value.downcast_ref().expect(OWN_TYPE), plain, &values());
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
        Tangent<Reverse<Plain>>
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
    let (Erased { value, form }, mut numbers) = (D::erased(value), Vec::new());
    form.visit(value, &mut |number| numbers.push(number));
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
    let form = D::erased(value).form;
    form.update(D::any_mut(value), change);
}

fn copy_numbers<D, A: World, B: World, C>(
    from: &In<D, A>,
    to: &mut In<D, B>,
    map: &impl Map<A, B, C>,
) where
    D: Object<A> + Object<B> + ?Sized,
{
    let mut from = numbers::<D, A>(from).into_iter();
    update::<D, B>(to, &mut |old| {
        map.number(from.next().expect("the shapes are equal"), old)
    });
}

pub fn convert<D, A: World, B: World, C>(from: &In<D, A>, map: &impl Map<A, B, C>) -> Box<In<D, B>>
where
    D: Object<A> + Object<B> + Object<Bare> + ?Sized,
    In<D, B>: 'static,
    In<D, Bare>: 'static,
{
    let engine = TypeId::of::<B::Engine>();
    let mut crossed = <D as Object<A>>::cross(from, engine);
    if !crossed.is::<Box<In<D, B>>>() {
        // From one engine to another, the way leads through the plain type.
        let plain = crossed
            .downcast_ref::<Box<In<D, Bare>>>()
            .expect("a twin crosses to its original");
        crossed = <D as Object<Bare>>::cross(plain, engine);
    }
    let mut to = *crossed
        .downcast::<Box<In<D, B>>>()
        .expect("it was lifted to this engine");
    copy_numbers::<D, A, B, C>(from, &mut to, map);
    to
}

pub fn merge<D, A: World, B: World, C>(from: &In<D, A>, to: &mut In<D, B>, map: &impl Map<A, B, C>)
where
    D: Object<A> + Object<B> + ?Sized,
{
    if map.whole() {
        let Erased { value, form } = <D as Object<A>>::erased(from);
        form.store(value, <D as Object<B>>::any_mut(to));
    }
    copy_numbers::<D, A, B, C>(from, to, map);
}

pub fn merge_cells<D, A: World, B: World>(from: &In<D, A>, to: &In<D, B>)
where
    D: Object<A> + Object<B> + ?Sized,
{
    let Erased { value, form } = <D as Object<A>>::erased(from);
    form.store_cells(value, <D as Object<B>>::erased(to).value);
}
