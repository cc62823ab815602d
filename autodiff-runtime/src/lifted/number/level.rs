//! What an engine must offer to calls that it does not follow operation by operation.
//!
//! Rules, checkpoints and implicit functions are built on this, and implement it for each engine.

use super::linear::Linear;
#[cfg(feature = "mpi")]
use super::transfer::{Stamp, Transfer};
use super::{Engine, Real};
use crate::scalar::Scalar;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Forward,
    Reverse,
}

/// Whether the caller wants the derivatives of a call's outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Derivatives,
    Values,
}

/// That of one call, on the numbers of `E`.
pub type Jacobian<E> = Rc<dyn Linear<Real<E>>>;

/// Lifted code that may run beside other such code.
pub type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Runs tasks on any threads, and waits for them.
pub type Spawn<'a> = &'a dyn Fn(Vec<Task>);

pub fn in_order(tasks: Vec<Task>) {
    tasks.into_iter().for_each(|task| task());
}

/// Every engine `E` implements `Level<E>`.
pub trait Level<E: Engine>: Rerun<E> {
    /// The mode of rule that suits the top level.
    const MODE: Mode;
    /// Whether a rule may have to be differentiated.
    const HIGHER_ORDER: bool = <Real<E>>::ORDER > 1;
    /// Whether a compiled pullback can stand in for a twin.
    const BRIDGES: bool = false;
    /// The engine that a marked rule runs in, and the way there.
    type Inner: Engine;
    type Passage: Passage<E, Inner = Self::Inner>;

    /// [`Level::MODE`], unless the engine stands in for one of either mode.
    #[inline(always)]
    fn mode() -> Mode {
        Self::MODE
    }

    /// Adds the top level's derivatives to `outputs`, which `map` says how to get from those of `inputs`.
    fn through(
        inputs: &[Real<E>],
        outputs: &[Real<E::Below>],
        map: Jacobian<E::Below>,
    ) -> Vec<Real<E>>;

    /// Runs the tasks through `spawn` if every level can follow them to other threads, and here if not.
    fn fork(tasks: Vec<Task>, _spawn: Spawn) {
        in_order(tasks);
    }

    /// Gives these numbers to other ranks, and gets theirs.
    #[cfg(feature = "mpi")]
    fn communicate(transfer: &dyn Transfer, given: &[Real<E>], stamp: Stamp) -> Vec<Real<E>>;

    /// Changes the id of each level's tape on this thread, from the top down.
    fn rename(_change: &mut dyn FnMut(u32) -> u32) {}
}

/// The way from engine `E` to the engine that a rule runs in, and back.
pub trait Passage<E: Engine>: Sized {
    type Inner: Engine;
    /// Whether [`Passage::track`] does anything.
    const TRACKS: bool = false;
    /// Whether the inner engine's derivatives of the outputs are wanted.
    const DEPTH: Depth = Depth::Derivatives;

    fn begin() -> Self;
    fn lower(number: Real<E>) -> Real<Self::Inner>;
    /// Sees each lowered input in order, and may replace it.
    fn track(&mut self, input: Real<Self::Inner>) -> Real<Self::Inner> {
        input
    }
    fn raise(number: Real<Self::Inner>) -> Real<E>;
    /// The outputs with their derivatives.
    fn end(
        self,
        inputs: &[Real<E>],
        outputs: &[Real<Self::Inner>],
        map: Jacobian<Self::Inner>,
    ) -> Vec<Real<E>>;
}

/// Lifted code that depends on nothing active but its argument.
pub type Code<'a, E> = dyn Fn(&[Real<E>]) -> Vec<Real<E>> + 'a;

pub type ReadProducts<'a> = dyn FnMut(Mode, &mut dyn FnMut(&[f64]) -> Vec<f64>) + 'a;

/// Every engine `E` implements `Rerun<E>`.
pub trait Rerun<E: Engine> {
    /// The highest order of derivative that can be asked of the engine's numbers. A recording is
    /// one level, and gives two.
    const HIGHEST_ORDER: usize = E::Below::HIGHEST_ORDER + 1;
    /// Whether the top level keeps each operation, so that [`Rerun::defer`] saves memory.
    const RECORDS: bool = false;

    /// The Jacobian of `code`, row by row. The code has as many results as arguments.
    fn jacobian(code: &Code<'_, E>, point: &[f64]) -> Vec<f64>;

    /// Gives `read` a way to multiply by that Jacobian, or in reverse mode by its transpose, if there is one.
    fn with_products(_code: &Code<'_, E>, _point: &[f64], _read: &mut ReadProducts) {}

    /// The results of `code`, given those of the level below. It runs when its derivative is needed.
    fn defer(
        code: Box<Code<'static, E>>,
        inputs: &[Real<E>],
        _: &[Real<E::Below>],
    ) -> Vec<Real<E>> {
        code(inputs)
    }
}
