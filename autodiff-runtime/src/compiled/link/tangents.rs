//! The link of a forward derivative.

use super::{Derivative, Link, Outer};
use crate::compiled::Buffer;
use crate::lifted::number::level::Mode;
use crate::lifted::number::linear::{Few, Linear, few_zeros, or_panic, vanish};
use crate::lifted::number::{Engine, Forward, Plain, Real};
use crate::lifted::value::{At, Shape};
use crate::rules::Direct;

#[derive(Default)]
pub struct Tangents<const W: usize, E: Engine = Plain> {
    /// For each argument still to come, last first, whether it is active.
    active: Vec<bool>,
    /// Likewise, the tangents of their numbers.
    inputs: Vec<[Real<E>; W]>,
    outputs: Vec<Real<Forward<E, W>>>,
    direct: Direct,
    pub outer: Outer<E>,
}

impl<const W: usize, E: Engine> Tangents<W, E> {
    /// Describes the arguments of the next call, last first.
    pub fn expect<T: Derivative<W>>(&mut self, tangents: Option<&[T]>) {
        self.outputs.clear();
        self.active.push(tangents.is_some());
        if let Some(tangents) = tangents {
            // A derivative with a width is never differentiated again, so one lane is enough.
            let (mut number, start) = (self.outer.read(), self.inputs.len());
            (self.inputs).extend(tangents.iter().map(|&(mut it)| it.lanes().map(&mut number)));
            self.inputs[start..].reverse();
        }
    }

    pub fn write_tangents<T: Derivative<W>>(&mut self, tangents: &mut Buffer<T>) {
        tangents.grow_to(self.outputs.len());
        for (to, from) in tangents.iter_mut().zip(&self.outputs) {
            *to.lanes() = core::array::from_fn(|lane| from.lane(lane).value);
        }
        self.outer.stored(self.outputs.iter().map(|it| it.lane(0)));
    }
}

impl<const W: usize, E: Engine> Link for Tangents<W, E> {
    type Engine = Forward<E, W>;
    type Below = E;
    const MODE: Mode = Mode::Forward;

    fn outer(&mut self) -> &mut Outer<E> {
        &mut self.outer
    }

    fn direct(&mut self) -> &mut Direct {
        &mut self.direct
    }

    fn next_is_active(&mut self) -> bool {
        self.active.pop() == Some(true)
    }

    fn finish_direct(&mut self) {
        let Some(rule) = self.direct.take() else {
            return;
        };
        for lane in 0..W {
            let tangents: Few<_> = self
                .inputs
                .iter()
                .rev()
                .map(|it| Real::constant(it[lane].value))
                .collect();
            if !vanish(&tangents) {
                let mut pushed = few_zeros(self.outputs.len());
                or_panic(rule.written.pushforward(&tangents, &mut pushed));
                for (output, tangent) in self.outputs.iter_mut().zip(pushed) {
                    *output = output.with_lane(lane, Real::constant(tangent.value));
                }
            }
        }
        self.inputs.clear();
    }

    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In) {
        if self.next_is_active() {
            D::update(argument, &mut |number| {
                let lanes = self.inputs.pop().expect("each number has a tangent");
                (0..W).fold(number, |it, lane| it.with_lane(lane, lanes[lane]))
            });
        }
    }

    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>> {
        &mut self.outputs
    }
}
