//! The forms of types that are not marked, and the probe that finds out whether one is.
//!
//! A macro sees a type's name and nothing more, so it leaves the question to rustc:
//! `Probed<T, { <Probe<T>>::LIFTS }, { <Probe<T>>::CLONES }>`. An inherent constant hides the
//! one of [`Otherwise`] only where its bounds hold.

use super::drops::{HasDrop, NoDrop};
use super::{At, Bare, Convert, In, Map, Mismatch, Number, Shape, World};
use crate::lifted::call::{Marked, Unmarked};
use crate::lifted::entry::{Copied, Through};
use crate::lifted::number::Engine;
use core::any::type_name;
use core::marker::PhantomData;

pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Shape<Bare> + ?Sized> Probe<T> {
    pub const LIFTS: bool = true;
}

impl<T: Clone> Probe<T> {
    pub const CLONES: bool = true;
}

impl<T: Send + ?Sized> Probe<T> {
    pub const SENDS: bool = true;
}

impl<T: Sync + ?Sized> Probe<T> {
    pub const SYNCS: bool = true;
}

#[expect(drop_bounds, reason = "the question is whether there is an impl")]
impl<T: Drop> Probe<T> {
    pub const DROP: HasDrop = HasDrop;
}

pub trait Otherwise {
    const LIFTS: bool = false;
    const CLONES: bool = false;
    const SENDS: bool = false;
    const SYNCS: bool = false;
    const DROP: NoDrop = NoDrop;
}

impl<T: ?Sized> Otherwise for Probe<T> {}

/// A type, with the probe's answers.
pub struct Probed<
    T: ?Sized,
    const LIFTS: bool,
    const CLONES: bool = false,
    const CELLS: bool = false,
>(PhantomData<T>);

/// What follows from the answers.
pub trait Verdict {
    /// The form of a field or element of this type.
    type Form: ?Sized;
    /// How a `Const` argument of this type enters a derivative.
    type Argument;
}

impl<T: ?Sized, const CLONES: bool, const CELLS: bool> Verdict for Probed<T, true, CLONES, CELLS> {
    type Form = T;
    type Argument = Copied<T>;
}

impl<T: ?Sized, const CLONES: bool, const CELLS: bool> Verdict for Probed<T, false, CLONES, CELLS> {
    type Form = Opaque<T, CLONES, CELLS>;
    type Argument = Through<T>;
}

/// What follows from the answer for twins in world `W`.
///
/// It is implemented on the type itself so that rustc can see through it in the header of an `impl`.
pub trait TwinVerdict<W, const LIFTS: bool> {
    /// The twin if there is one, else the type itself.
    type Twin: ?Sized;
    /// How the type's functions take their arguments.
    type Callee;
}

impl<E: Engine, T: Shape<At<E>> + ?Sized> TwinVerdict<At<E>, true> for T {
    type Twin = T::In;
    type Callee = Marked<E>;
}

impl<E: Engine, T: ?Sized> TwinVerdict<At<E>, false> for T {
    type Twin = T;
    type Callee = Unmarked<E>;
}

pub type TwinOf<T, E, const LIFTS: bool> = <T as TwinVerdict<At<E>, LIFTS>>::Twin;
pub type CalleeOf<T, E, const LIFTS: bool> = <T as TwinVerdict<At<E>, LIFTS>>::Callee;
pub type FormOf<T, const LIFTS: bool, const CLONES: bool, const CELLS: bool> =
    <Probed<T, LIFTS, CLONES, CELLS> as Verdict>::Form;
pub type ArgumentOf<T, const LIFTS: bool> = <Probed<T, LIFTS> as Verdict>::Argument;

/// `T`, spelt with an engine that a twin would otherwise not use. The projection is from the engine,
/// which is always known, so that `T` can still be inferred.
pub type Anchored<T, E> = <E as Anchor<T>>::Same;

pub trait Anchor<T: ?Sized> {
    type Same: ?Sized;
}

impl<E, T: ?Sized> Anchor<T> for E {
    type Same = T;
}

/// A `Result`, under any alias.
pub trait Fallible {
    type Error;
}

impl<T, E> Fallible for Result<T, E> {
    type Error = E;
}

pub type ErrorOf<R> = <R as Fallible>::Error;

/// The form of a part that is the same in every world. It is copied by cloning, if it can be.
///
/// `CELLS` says that it owns a cell: it is `Send` and not `Sync`, unlike what shares one.
pub struct Opaque<T: ?Sized, const CLONES: bool, const CELLS: bool = false>(PhantomData<T>);

impl<W: World, T: ?Sized, const CLONES: bool, const CELLS: bool> Shape<W>
    for Opaque<T, CLONES, CELLS>
{
    type In = T;

    #[inline(always)]
    fn walk(_: &T, _: &T, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
        Ok(())
    }
    #[inline(always)]
    fn update(_: &mut T, _: &mut impl FnMut(Number<W>) -> Number<W>) {}
}

impl<A: World, B: World, C, T: Clone, const CELLS: bool> Convert<A, B, C>
    for Opaque<T, true, CELLS>
{
    type Owned = T;

    #[inline]
    fn convert(from: &T, _: &impl Map<A, B, C>) -> T {
        match CELLS {
            true => super::cells::copy_cell(from, || from.clone()),
            false => from.clone(),
        }
    }
    #[inline]
    fn merge(from: &T, to: &mut T, map: &impl Map<A, B, C>) {
        if map.whole() {
            to.clone_from(from);
        }
    }
    #[inline]
    fn merge_cells(_: &T, _: &T, _: &impl Map<A, B, C>) {
        assert!(
            !CELLS,
            "`{}` holds a cell, and what a derivative writes there would stay in a clone: mark that \
             type with #[autodiff], keep it in an `Rc`, or pass its owner as `&mut`",
            type_name::<T>()
        );
    }
}

impl<A: World, B: World, C, T, const CELLS: bool> Convert<A, B, C> for Opaque<T, false, CELLS> {
    type Owned = T;

    fn convert(_: &T, _: &impl Map<A, B, C>) -> In<Self, B> {
        panic!(
            "a value that holds a `{}` cannot be copied into a derivative: derive `Clone` for that \
             type, mark it with #[autodiff], or pass it as a parameter of its own",
            type_name::<T>()
        )
    }
    fn merge(_: &T, _: &mut T, _: &impl Map<A, B, C>) {}
    fn merge_cells(_: &T, _: &T, _: &impl Map<A, B, C>) {}
}

/// Stands for the conversion of something that marked code can use, but that cannot cross
/// into it from plain code.
#[cold]
#[track_caller]
pub fn cannot_cross<T>(what: &str) -> T {
    panic!("{what} cannot enter or leave a derivative: build it inside the marked function")
}

/// The twin of the one function that a pointer is equal to.
#[track_caller]
pub fn pointed_twin<F: Copy>(parameter: &str, candidates: &[(bool, F)]) -> F {
    let mut equal = candidates.iter().filter(|it| it.0);
    match (equal.next(), equal.next()) {
        (Some(only), None) => only.1,
        // The linker merges functions whose code is the same, though their rules may differ.
        (Some(_), Some(_)) => panic!(
            "the function pointer `{parameter}` is the address of several marked functions with \
             the same code: keep one of them"
        ),
        (None, _) => panic!(
            "the function pointer `{parameter}` cannot enter a derivative: it must be a function of \
             this crate that has `#[autodiff]`, no `#[inline]`, and the types of the parameter as \
             they are written there"
        ),
    }
}
