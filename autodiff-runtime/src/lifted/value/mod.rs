//! Values made of numbers: how they are lifted, lowered, compared and walked.
//!
//! The traits here are implemented on a *form*, a type that describes a value's structure. Nearly
//! always the form is the plain type itself; [`opaque`] has the forms of types that are not marked.

#[cfg(feature = "std")]
pub(crate) mod addresses;
#[cfg(feature = "std")]
mod borrowed;
mod cells;
#[cfg(feature = "std")]
mod collections;
#[cfg(feature = "std")]
mod constants;
pub mod drops;
mod fixed;
#[cfg(feature = "std")]
pub mod object;
pub mod opaque;
#[cfg(feature = "std")]
mod pointers;

pub(crate) use cells::copies_cells;
#[cfg(feature = "std")]
pub use {
    borrowed::{Arena, Static},
    constants::{intern, promoted},
};

use super::number::{Engine, Plain, Real};
use crate::scalar::{Float, Scalar};
use core::borrow::BorrowMut;
use core::marker::PhantomData;

/// Without `std` there is nowhere to keep copies, and no borrowed field can be lifted.
#[cfg(not(feature = "std"))]
#[derive(Default)]
pub struct Arena;

#[cfg(not(feature = "std"))]
impl Arena {
    pub fn lent<T: ?Sized, Copy>(&self, _: &T, copy: impl FnOnce() -> Copy) -> Copy {
        copy()
    }

    pub fn owned<Copy>(&self, copy: impl FnOnce() -> Copy) -> Copy {
        copy()
    }
}

/// Where a value lives: in the user's own code ([`Bare`]) or in twins ([`At`]).
pub trait World: Sized + 'static {
    type Engine: Engine;
    /// What `F` is here.
    type Float<F: Float>: fixed::Leaf<Self>;
}

/// The user's own types, with plain floats.
pub enum Bare {}

/// The twins of the user's types, with numbers of engine `E`.
pub struct At<E>(PhantomData<E>);

impl World for Bare {
    type Engine = Plain;
    type Float<F: Float> = F;
}

impl<E: Engine> World for At<E> {
    type Engine = E;
    type Float<F: Float> = Real<E, F>;
}

/// The type that form `D` has in world `W`.
pub type In<D, W> = <D as Shape<W>>::In;

/// How the traits present each float of world `W`. An `f32` is widened, which loses nothing.
pub type Number<W> = Real<<W as World>::Engine>;

/// A form's type in world `W`, and the numbers in it.
///
/// Values of equal shape present their numbers in the same order, in every world.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot carry a derivative",
    label = "not a float, a marked type or a container of those",
    note = "put `#[autodiff]` on the type's definition, or make the parameter `Const`"
)]
pub trait Shape<W: World> {
    type In: ?Sized;

    /// Shows `visit` each number of `value`, until `other` turns out to have another shape.
    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch>;

    /// Replaces each number of `value`.
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>);

    /// Shows `visit` each number that [`Shape::update`] would replace.
    #[inline]
    fn visit(value: &Self::In, visit: &mut impl FnMut(Number<W>)) {
        let _ = Self::walk(value, value, visit);
    }

    /// Whether any number in `value` was computed from a variable.
    #[inline]
    fn is_active(value: &Self::In) -> bool {
        let mut active = false;
        Self::visit(value, &mut |number| active |= number.is_active());
        active
    }
}

/// How two values differ in shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Length(usize, usize),
    /// Rows and columns.
    Dimensions([usize; 2], [usize; 2]),
    Variant,
    Keys,
}

impl Mismatch {
    #[inline]
    pub fn lengths(value: usize, other: usize) -> Result<(), Mismatch> {
        if value == other {
            Ok(())
        } else {
            Err(Mismatch::Length(value, other))
        }
    }

    /// Panics for a parameter or result called `name`, whose `other` is a shadow or a seed.
    #[cold]
    #[track_caller]
    pub fn report(self, name: &str, other: &str) -> ! {
        match self {
            Mismatch::Length(ours, theirs) => {
                panic!("{name} has length {ours} where its {other} has length {theirs}")
            }
            Mismatch::Dimensions([rows, columns], [their_rows, their_columns]) => panic!(
                "{name} is {rows}x{columns} where its {other} is {their_rows}x{their_columns}"
            ),
            Mismatch::Variant => panic!("{name} and its {other} hold different enum variants"),
            Mismatch::Keys => panic!("{name} and its {other} have different keys"),
        }
    }
}

/// Panics unless the parameter `name` and its shadow have the same shape.
#[inline]
#[track_caller]
pub fn check_shape<D: Shape<W> + ?Sized, W: World>(name: &str, value: &D::In, shadow: &D::In) {
    if let Err(mismatch) = D::walk(value, shadow, &mut |_| {}) {
        mismatch.report(name, "shadow");
    }
}

/// The same for a shadow that takes a gradient, which cannot be written behind a `&`.
#[inline]
#[track_caller]
pub fn check_gradient_shape<D: Shape<W> + ?Sized, W: World>(
    name: &str,
    value: &D::In,
    shadow: &D::In,
) {
    #[cfg(feature = "std")]
    let before = borrowed::MET.get();
    let mut has_own_floats = false;
    if let Err(mismatch) = D::walk(value, shadow, &mut |_| has_own_floats = true) {
        mismatch.report(name, "shadow");
    }
    #[cfg(feature = "std")]
    let after = borrowed::MET.get();
    #[cfg(feature = "std")]
    assert!(
        after.own_floats == before.own_floats
            && (has_own_floats || after.references == before.references),
        "the shadow of {name} borrows floats, and a gradient cannot be written behind a `&`: own the \
         data or pass it as a parameter of its own; if it is constant, let the shadow borrow the same data"
    );
}

/// Copies values of a form from world `A` to world `B`.
///
/// `C` is `&Arena` where borrowed fields can be lifted, else `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot enter or leave a derivative",
    label = "not a float, a marked type or a container of those",
    note = "put `#[autodiff]` on the type's definition, or make the parameter `Const`"
)]
pub trait Convert<A: World, B: World, C = ()>: Shape<A> + Shape<B> {
    /// The type in `B`, or its owner if that is unsized.
    type Owned: BorrowMut<In<Self, B>>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> Self::Owned;

    /// Combines each number of `to` with its counterpart. If the map is [`Map::whole`],
    /// everything else is copied too, and the shape may change.
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>);

    /// Merges only what is in cells, which is all that can change behind a shared reference.
    fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>);
}

/// A form that is sized in both worlds, so that containers can hold it.
pub trait Element<A: World, B: World, C = ()>:
    Shape<A, In: Sized> + Shape<B, In: Sized> + Convert<A, B, C, Owned = <Self as Shape<B>>::In>
{
}

impl<A: World, B: World, C, D> Element<A, B, C> for D where
    D: Shape<A, In: Sized> + Shape<B, In: Sized> + Convert<A, B, C, Owned = <D as Shape<B>>::In>
{
}

/// What a conversion does with each number.
pub trait Map<A: World, B: World, C> {
    /// The number for `B`, from the one in `A` and the one that it replaces.
    fn number(&self, from: Number<A>, old: Number<B>) -> Number<B>;
    fn whole(&self) -> bool;
    /// Whether the copy holds derivatives, in which a constant is zero.
    fn is_shadow(&self) -> bool;
    fn context(&self) -> C;
    /// How the keys of a `BTreeMap` or a `HashMap` are copied.
    fn keys(&self) -> impl Map<A, B, C>;
}

struct Mapping<F, K, C> {
    number: F,
    key: K,
    whole: bool,
    is_shadow: bool,
    context: C,
}

impl<A: World, B: World, C: Copy, F, K> Map<A, B, C> for Mapping<F, K, C>
where
    F: Fn(Number<A>, Number<B>) -> Number<B>,
    K: Fn(Number<A>, Number<B>) -> Number<B> + Copy,
{
    #[inline(always)]
    fn number(&self, from: Number<A>, old: Number<B>) -> Number<B> {
        (self.number)(from, old)
    }
    #[inline(always)]
    fn whole(&self) -> bool {
        self.whole
    }
    #[inline(always)]
    fn is_shadow(&self) -> bool {
        self.is_shadow
    }
    #[inline(always)]
    fn context(&self) -> C {
        self.context
    }
    #[inline(always)]
    fn keys(&self) -> impl Map<A, B, C> {
        Mapping {
            number: self.key,
            key: self.key,
            whole: true,
            is_shadow: false,
            context: self.context,
        }
    }
}

/// The map that copies a whole value, passing each number through `number`.
#[inline(always)]
pub fn copying<A: World, B: World, C: Copy>(
    context: C,
    number: impl Fn(Number<A>) -> Number<B> + Copy,
) -> impl Map<A, B, C> {
    let number = move |from, _| number(from);
    Mapping {
        number,
        key: number,
        whole: true,
        is_shadow: false,
        context,
    }
}

/// The map that makes the shadow of a whole value, with the value's own keys.
#[inline(always)]
pub fn shadowing<A: World, B: World, C: Copy>(
    context: C,
    number: impl Fn(Number<A>) -> Number<B>,
) -> impl Map<A, B, C> {
    Mapping {
        number: move |from, _| number(from),
        key: |key, _| constant_key(key),
        whole: true,
        is_shadow: true,
        context,
    }
}

/// A float in a key. A shadow has the same keys as its value, and so no place for their derivatives.
#[inline]
fn constant_key<E: Engine, F: Engine>(key: Real<E>) -> Real<F> {
    Real::constant(key.passive("the key of a map that enters or leaves a derivative"))
}

/// The map that combines the numbers of two values of one shape, and leaves the rest alone.
#[inline(always)]
pub fn combining<A: World, B: World, C: Copy>(
    context: C,
    number: impl Fn(Number<A>, Number<B>) -> Number<B>,
) -> impl Map<A, B, C> {
    Mapping {
        number,
        key: |key, _| constant_key(key),
        whole: false,
        is_shadow: false,
        context,
    }
}

/// The map that copies values and drops all derivatives.
#[inline(always)]
pub fn values<A: World, B: World>() -> impl Map<A, B, ()> {
    copying((), |number: Number<A>| Real::constant(number.value))
}

/// A type of world `At<E>`, for any `E`: the way back from a twin to its form.
pub trait Lifted {
    type Plain: ?Sized;
}

/// A type with no float in it, which is the same in every world.
pub trait Inert {}

/// A type that is at home in twins as it is: an inert one, a lifted number, a twin or a container of those.
pub trait Native {}

/// A marked generic type with its arguments already lifted: the way to its twin.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not marked",
    note = "put `#[autodiff]` on the type's definition, or `#[autodiff(passive)]` on what has this type"
)]
pub trait Generic<E: Engine> {
    type Twin;
}
