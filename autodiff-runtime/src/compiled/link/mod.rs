//! How compiled code calls a twin: that of a rule, or of a function outside the numeric core.
//!
//! The compiled side keeps the derivatives of each argument, and of all the outputs, in flat
//! buffers. A link turns plain arguments into lifted ones, and moves derivatives between the two.
//! A group that the compiled engine can see is called *directly*, with no lifted number at all.

mod adjoints;
mod outer;
mod tangents;

pub use adjoints::Adjoints;
pub use outer::{__Below, Along, Outer};
pub use tangents::Tangents;

use super::{Buffer, Lanes};
use crate::call_site::Point;
use crate::lifted::number::level::Mode;
use crate::lifted::number::{Engine, Plain, Real};
use crate::lifted::value::{At, Bare, Convert, In, Map, Shape, values};
use crate::rules::{Direct, Group, Request};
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

pub trait Link {
    type Engine: Engine<Below = Self::Below>;
    type Below: Engine;

    fn outer(&mut self) -> &mut Outer<Self::Below>;
    /// Makes the numbers of the next argument active, if it is.
    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In);
    /// The numbers of the current call's outputs.
    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>>;

    /// The map for an argument that is passive at every order.
    fn constants(&self) -> impl Map<Bare, At<Self::Engine>, ()> + use<Self> {
        values()
    }

    fn enter<D: Convert<Bare, At<Self::Engine>> + ?Sized>(
        &mut self,
        plain: &In<D, Bare>,
    ) -> D::Owned {
        let mut lifted = D::convert(plain, &values());
        if Outer::<Self::Below>::EXISTS {
            let mut number = self.outer().read();
            <D as Shape<At<Self::Engine>>>::update(lifted.borrow_mut(), &mut |it| {
                Self::Engine::embed(number(it.value))
            });
        }
        self.activate::<D>(lifted.borrow_mut());
        lifted
    }

    fn leave<D: Convert<At<Self::Engine>, Bare> + ?Sized>(
        &mut self,
        lifted: &In<D, At<Self::Engine>>,
    ) -> D::Owned {
        <D as Shape<At<Self::Engine>>>::visit(lifted, &mut |number| self.outputs().push(number));
        D::convert(lifted, &values())
    }

    const MODE: Mode;
    fn direct(&mut self) -> &mut Direct;
    /// Whether the next argument is active.
    fn next_is_active(&mut self) -> bool;
    /// Uses or keeps the rule of a direct call, once its outputs have been shown.
    fn finish_direct(&mut self);

    #[inline]
    fn show_input<T: Point + ?Sized>(&mut self, index: usize, argument: &T) {
        if self.next_is_active() {
            self.direct().input(index, argument.count());
        }
    }

    #[inline]
    #[track_caller]
    fn request(&mut self, group: &'static Group) -> &mut Request<Plain> {
        self.direct().request(group, Self::MODE)
    }

    #[inline]
    fn show_output<T: Point + ?Sized>(&mut self, index: usize, output: &T) {
        let outputs = self.outputs();
        let start = outputs.len();
        <T as Shape<Bare>>::visit(output, &mut |number| {
            outputs.push(Real::constant(number.value))
        });
        let end = outputs.len();
        self.direct().output(index, start..end);
    }

    fn write_values(&mut self, values: &mut Buffer<f64>) {
        values.grow_to(self.outputs().len());
        (values.iter_mut().zip(self.outputs())).for_each(|(to, from)| *to = from.value);
        let outputs = core::mem::take(self.outputs());
        (self.outer()).stored(outputs.iter().map(|&it| Self::Engine::peel(it)));
        *self.outputs() = outputs;
    }
}
