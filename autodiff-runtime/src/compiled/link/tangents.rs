//! The link of a forward derivative.

use super::{Derivative, Link, Side};
use crate::compiled::Buffer;
use crate::lifted::number::level::Mode;
use crate::lifted::number::linear::{Few, few_zeros, or_panic, vanish};
use crate::lifted::number::{Engine, Forward, Plain, Real};
use crate::lifted::value::{At, Shape};
use crate::rules::Derivatives;

pub type Tangents<const W: usize, E = Plain> = Link<Pushing<W, E>>;

#[derive(Default)]
pub struct Pushing<const W: usize, E: Engine> {
    /// The tangents of the numbers still to come, last first.
    inputs: Vec<[Real<E>; W]>,
}

impl<const W: usize, E: Engine> Tangents<W, E> {
    /// Describes the arguments of the next call, last first.
    #[inline]
    pub fn expect<T: Derivative<W>>(&mut self, tangents: Option<&[T]>) {
        self.active.push(tangents.is_some());
        if let Some(tangents) = tangents {
            let inputs = &mut self.side.inputs;
            // A derivative with a width is never differentiated again, so one lane is enough.
            let (mut number, start) = (self.outer.read(), inputs.len());
            inputs.extend(tangents.iter().map(|&(mut it)| it.lanes().map(&mut number)));
            inputs[start..].reverse();
        }
    }

    #[inline]
    pub fn write_tangents<T: Derivative<W>>(&mut self, tangents: &mut Buffer<T>) {
        tangents.grow_to(self.outputs.len());
        for (to, from) in tangents.iter_mut().zip(&self.outputs) {
            *to.lanes() = core::array::from_fn(|lane| from.lane(lane).value);
        }
        self.outer.stored(self.outputs.iter().map(|it| it.lane(0)));
        self.outputs.clear();
    }
}

impl<const W: usize, E: Engine> Side for Pushing<W, E> {
    type Engine = Forward<E, W>;
    const MODE: Mode = Mode::Forward;

    #[inline]
    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In) {
        D::update(argument, &mut |number| {
            let lanes = self.inputs.pop().expect("each number has a tangent");
            (0..W).fold(number, |it, lane| it.with_lane(lane, lanes[lane]))
        });
    }

    fn follow(&mut self, call: Option<Derivatives>, outputs: &mut [Real<Self::Engine>]) {
        let Some(call) = call else { return };
        for lane in 0..W {
            let inputs = self.inputs.iter().rev();
            let tangents = Few::from_iter(inputs.map(|it| Real::constant(it[lane].value)));
            if !vanish(&tangents) {
                let mut pushed = few_zeros(outputs.len());
                or_panic(call.map.pushforward(&tangents, &mut pushed));
                for (output, tangent) in outputs.iter_mut().zip(pushed) {
                    *output = output.with_lane(lane, Real::constant(tangent.value));
                }
            }
        }
        self.inputs.clear();
    }
}
