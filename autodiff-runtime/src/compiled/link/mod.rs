//! How compiled code calls a twin: that of a rule, or of a function outside the numeric core.
//!
//! The compiled side keeps the derivatives of each argument, and of all the outputs, in flat
//! buffers. A link turns plain arguments into lifted ones, and moves derivatives between the two.
//!
//! Two kinds of call need no lifted number: that of a group which the compiled engine can see, and
//! one that a [`Journal`] has kept. Each gives plain outputs and a [`Derivatives`] to follow.

mod adjoints;
pub mod constants;
mod journal;
mod outer;
mod tangents;

pub use adjoints::Adjoints;
pub use journal::{Journal, Noted};
pub use outer::{__Below, Along, Outer};
pub use tangents::Tangents;

use super::{Buffer, Lanes};
use crate::call_site::Point;
use crate::lifted::number::level::Mode;
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Convert, In, Shape, values};
use crate::rules::{Derivatives, Direct};
use core::borrow::BorrowMut;

/// An element of a buffer of derivatives.
pub trait Derivative<const W: usize>: Copy + Default + 'static {
    fn lanes(&mut self) -> &mut [f64; W];
}

impl Derivative<1> for f64 {
    fn lanes(&mut self) -> &mut [f64; 1] {
        core::array::from_mut(self)
    }
}

impl<const W: usize, A: Copy + 'static> Derivative<W> for Lanes<f64, W, A> {
    fn lanes(&mut self) -> &mut [f64; W] {
        &mut self.0
    }
}

/// What a link does in one mode.
pub trait Side: Default {
    type Engine: Engine;
    /// The mode of rule that suits it.
    const MODE: Mode;

    /// Makes the numbers of the next active argument variables.
    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In);
    /// Uses or keeps the derivatives of a call on plain floats. It has none if nothing was active.
    fn follow(&mut self, call: Option<Derivatives>, outputs: &mut [Real<Self::Engine>]);
}

/// The engine of a link's twins.
pub trait Linked {
    type Engine: Engine;
}

impl<S: Side> Linked for Link<S> {
    type Engine = S::Engine;
}

type Below<S> = <<S as Side>::Engine as Engine>::Below;

pub struct Link<S: Side> {
    side: S,
    /// For each argument still to come, last first, whether it is active.
    active: Vec<bool>,
    /// The numbers of the current call's outputs.
    outputs: Vec<Real<S::Engine>>,
    pub direct: Direct,
    pub outer: Outer<Below<S>>,
}

impl<S: Side> Default for Link<S> {
    #[inline]
    fn default() -> Self {
        Link {
            side: S::default(),
            active: Vec::new(),
            outputs: Vec::new(),
            direct: Direct::new(S::MODE),
            outer: Outer::default(),
        }
    }
}

impl<S: Side> Link<S> {
    #[inline]
    fn next_is_active(&mut self) -> bool {
        self.active.pop() == Some(true)
    }

    #[inline]
    pub fn enter<D: Convert<Bare, At<S::Engine>> + ?Sized>(
        &mut self,
        plain: &In<D, Bare>,
    ) -> D::Owned {
        let mut lifted = D::convert(plain, &values());
        if Outer::<Below<S>>::EXISTS {
            let mut number = self.outer.read();
            <D as Shape<At<S::Engine>>>::update(lifted.borrow_mut(), &mut |it| {
                S::Engine::embed(number(it.value))
            });
        }
        if self.next_is_active() {
            self.side.activate::<D>(lifted.borrow_mut());
        }
        lifted
    }

    #[inline]
    pub fn leave<D: Convert<At<S::Engine>, Bare> + ?Sized>(
        &mut self,
        lifted: &In<D, At<S::Engine>>,
    ) -> D::Owned {
        <D as Shape<At<S::Engine>>>::visit(lifted, &mut |number| self.outputs.push(number));
        D::convert(lifted, &values())
    }

    #[inline]
    pub fn show_input<T: Point + ?Sized>(&mut self, index: usize, argument: &T) {
        if self.next_is_active() {
            self.direct.input(index, argument.count());
        }
    }

    #[inline]
    pub fn show_output<T: Point + ?Sized>(&mut self, index: usize, output: &T) {
        let start = self.outputs.len();
        <T as Shape<Bare>>::visit(output, &mut |number| {
            self.outputs.push(Real::constant(number.value))
        });
        self.direct.output(index, start..self.outputs.len());
    }

    /// Ends a direct call, once its outputs have been shown.
    #[inline]
    pub fn finish_direct(&mut self) {
        self.side.follow(self.direct.take(), &mut self.outputs);
    }

    #[inline]
    pub fn write_values(&mut self, values: &mut Buffer<f64>) {
        values.grow_to(self.outputs.len());
        (values.iter_mut().zip(&self.outputs)).for_each(|(to, from)| *to = from.value);
        (self.outer).stored(self.outputs.iter().map(|&it| S::Engine::peel(it)));
    }
}
