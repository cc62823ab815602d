//! The link of a reverse derivative.

use super::{Derivative, Link, Outer};
use crate::compiled::Buffer;
use crate::lifted::adjoint::Inputs;
use crate::lifted::number::level::Mode;
use crate::lifted::number::linear::{Few, Linear, Number, or_panic, vanish};
use crate::lifted::number::tape::{Mark, mark};
use crate::lifted::number::{Engine, Plain, Real, Recorder, Reverse, Slot, Sweep};
use crate::lifted::value::{At, Shape};
use crate::rules::{Direct, Ready};

/// All the calls of one derivative share a tape, which is swept one call at a time.
#[derive(Default)]
pub struct Adjoints<const W: usize, E: Engine = Plain> {
    recorder: Option<Recorder<E>>,
    sweep: Option<Sweep<E>>,
    /// For each argument still to come, last first, whether it is active.
    active: Vec<bool>,
    outputs: Vec<Real<Reverse<E>>>,
    /// Of the calls that have not been swept, in order.
    calls: Vec<Recorded>,
    inputs: Vec<Inputs>,
    slots: Vec<Slot>,
    direct: Direct,
    /// The rules of the direct calls that have not been swept.
    rules: Vec<Option<Ready>>,
    pulled: Vec<Number>,
    pub outer: Outer<E>,
}

struct Recorded {
    start: Mark,
    end: Mark,
    outputs: usize,
    is_direct: bool,
}

impl<const W: usize, E: Engine> Adjoints<W, E> {
    pub fn begin(&mut self, active: &[bool]) {
        self.recorder.get_or_insert_with(Recorder::start);
        self.active.extend(active.iter().rev());
        self.outputs.clear();
        let start = mark::<E>();
        self.calls.push(Recorded {
            start,
            end: start,
            outputs: 0,
            is_direct: false,
        });
    }

    pub fn end<T: Derivative<W>>(&mut self, adjoints: &mut Buffer<T>) {
        adjoints.grow_to(self.outputs.len());
        self.outer.cleared(self.outputs.len());
        self.slots.extend(self.outputs.iter().map(|it| it.slot()));
        if let Some(call) = self.calls.last_mut() {
            (call.end, call.outputs) = (mark::<E>(), self.outputs.len());
        }
    }

    fn pull_back_direct<T: Derivative<W>>(&mut self, outputs: &mut [T], inputs: &mut [&mut [T]]) {
        let rule = self.rules.pop().flatten();
        for lane in 0..W {
            let seeds: Few<_> = outputs
                .iter_mut()
                .map(|it| Real::constant(core::mem::take(&mut it.lanes()[lane])))
                .collect();
            let Some(rule) = rule.as_ref().filter(|_| !vanish(&seeds)) else {
                continue;
            };
            self.pulled.clear();
            self.pulled
                .resize(rule.counts.iter().sum(), Real::constant(0.0));
            or_panic(rule.written.pullback(&seeds, &mut self.pulled));
            let mut rest = &self.pulled[..];
            for (adjoints, &count) in inputs.iter_mut().zip(&rule.counts) {
                let pulled;
                (pulled, rest) = rest.split_at(count);
                for (adjoint, pulled) in adjoints.iter_mut().zip(pulled) {
                    adjoint.lanes()[lane] += pulled.value;
                }
            }
        }
    }

    /// Moves the adjoints of the last call's outputs to its active arguments.
    pub fn pull_back<T: Derivative<W>>(&mut self, outputs: &mut [T], inputs: &mut [&mut [T]]) {
        if let Some(call) = self.calls.pop_if(|call| call.is_direct) {
            self.slots.truncate(self.slots.len() - call.outputs);
            return self.pull_back_direct(&mut outputs[..call.outputs], inputs);
        }
        if let Some(recorder) = self.recorder.take() {
            self.sweep = Some(recorder.finish());
        }
        let (Some(sweep), Some(call)) = (&mut self.sweep, self.calls.pop()) else {
            unreachable!("each call is swept once")
        };
        let (first_slot, first_input) = (
            self.slots.len() - call.outputs,
            self.inputs.len() - inputs.len(),
        );
        // A derivative with a width is never differentiated again, so one lane is enough.
        let mut number = self.outer.read();
        self.outer.cleared(call.outputs);
        for lane in 0..W {
            for (&slot, seed) in self.slots[first_slot..].iter().zip(&mut *outputs) {
                sweep
                    .adjoints
                    .add(slot, number(core::mem::take(&mut seed.lanes()[lane])));
            }
            sweep.run_between(call.start, call.end);
            for (argument, adjoints) in self.inputs[first_input..].iter().zip(&mut *inputs) {
                for (slot, adjoint) in argument.slots().zip(&mut **adjoints) {
                    adjoint.lanes()[lane] += sweep.adjoints.get(slot).value;
                }
                if lane == 0 {
                    (self.outer).added(argument.slots().map(|slot| sweep.adjoints.get(slot)));
                }
            }
            sweep.clear_between(call.start, call.end);
        }
        self.slots.truncate(first_slot);
        self.inputs.truncate(first_input);
    }
}

impl<const W: usize, E: Engine> Link for Adjoints<W, E> {
    type Engine = Reverse<E>;
    type Below = E;
    const MODE: Mode = Mode::Reverse;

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
        self.rules.push(self.direct.take());
        self.calls
            .last_mut()
            .into_iter()
            .for_each(|call| call.is_direct = true);
    }

    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In) {
        if self.next_is_active() {
            self.inputs.push(Inputs::new::<D, E>(argument));
        }
    }

    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>> {
        &mut self.outputs
    }
}
