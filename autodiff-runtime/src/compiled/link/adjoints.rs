//! The link of a reverse derivative.

use super::{Derivative, Link, Side};
use crate::compiled::Buffer;
use crate::lifted::adjoint::Inputs;
use crate::lifted::number::level::Mode;
use crate::lifted::number::linear::{Few, Number, or_panic, vanish};
use crate::lifted::number::tape::{Mark, mark};
use crate::lifted::number::{Engine, Plain, Real, Recorder, Reverse, Slot, Sweep};
use crate::lifted::value::{At, Shape};
use crate::rules::Derivatives;

pub type Adjoints<const W: usize, E = Plain> = Link<Pulling<W, E>>;

/// All the twins of one derivative share a tape, which is swept one call at a time.
#[derive(Default)]
pub struct Pulling<const W: usize, E: Engine> {
    recorder: Option<Recorder<E>>,
    sweep: Option<Sweep<E>>,
    /// The calls that have not been swept, in order, each with its count of outputs.
    calls: Vec<(Recorded, usize)>,
    inputs: Vec<Inputs>,
    slots: Vec<Slot>,
    pulled: Vec<Number>,
}

enum Recorded {
    /// A twin's stretch of the tape.
    Taped(Mark, Mark),
    Plain(Option<Derivatives>),
}

impl<const W: usize, E: Engine> Adjoints<W, E> {
    #[inline]
    pub fn begin(&mut self, active: &[bool]) {
        self.side.recorder.get_or_insert_with(Recorder::start);
        self.active.extend(active.iter().rev());
        let start = mark::<E>();
        self.side.calls.push((Recorded::Taped(start, start), 0));
    }

    #[inline]
    pub fn end<T: Derivative<W>>(&mut self, adjoints: &mut Buffer<T>) {
        let (call, count) = self.side.calls.last_mut().expect("the call has begun");
        *count = self.outputs.len();
        adjoints.grow_to(*count);
        self.outer.cleared(*count);
        if let Recorded::Taped(_, end) = call {
            *end = mark::<E>();
            (self.side.slots).extend(self.outputs.iter().map(|it| it.slot()));
        }
        self.outputs.clear();
    }

    /// Moves the adjoints of the last call's outputs to its active arguments.
    #[inline]
    pub fn pull_back<T: Derivative<W>>(&mut self, outputs: &mut [T], inputs: &mut [&mut [T]]) {
        let (call, count) = self.side.calls.pop().expect("each call is swept once");
        let outputs = &mut outputs[..count];
        match call {
            Recorded::Taped(start, end) => self.sweep(start, end, outputs, inputs),
            Recorded::Plain(call) => self.apply(call, outputs, inputs),
        }
    }

    fn apply<T: Derivative<W>>(
        &mut self,
        call: Option<Derivatives>,
        outputs: &mut [T],
        inputs: &mut [&mut [T]],
    ) {
        let pulled = &mut self.side.pulled;
        for lane in 0..W {
            let seed = |it: &mut T| Real::constant(core::mem::take(&mut it.lanes()[lane]));
            let seeds = Few::from_iter(outputs.iter_mut().map(seed));
            let Some(call) = call.as_ref().filter(|_| !vanish(&seeds)) else {
                continue;
            };
            pulled.clear();
            pulled.resize(call.counts.iter().sum(), Real::constant(0.0));
            or_panic(call.map.pullback(&seeds, pulled));
            let mut rest = pulled.iter();
            for (adjoints, &count) in inputs.iter_mut().zip(&call.counts) {
                for (adjoint, pulled) in adjoints[..count].iter_mut().zip(&mut rest) {
                    adjoint.lanes()[lane] += pulled.value;
                }
            }
        }
    }

    #[inline]
    fn sweep<T: Derivative<W>>(
        &mut self,
        start: Mark,
        end: Mark,
        outputs: &mut [T],
        inputs: &mut [&mut [T]],
    ) {
        let side = &mut self.side;
        if let Some(recorder) = side.recorder.take() {
            side.sweep = Some(recorder.finish());
        }
        let sweep = side.sweep.as_mut().expect("the call was recorded");
        let first_slot = side.slots.len() - outputs.len();
        let first_input = side.inputs.len() - inputs.len();
        // A derivative with a width is never differentiated again, so one lane is enough.
        let mut number = self.outer.read();
        self.outer.cleared(outputs.len());
        for lane in 0..W {
            for (&slot, seed) in side.slots[first_slot..].iter().zip(&mut *outputs) {
                let seed = number(core::mem::take(&mut seed.lanes()[lane]));
                sweep.adjoints.add(slot, seed);
            }
            sweep.run_between(start, end);
            for (argument, adjoints) in side.inputs[first_input..].iter().zip(&mut *inputs) {
                for (slot, adjoint) in argument.slots().zip(&mut **adjoints) {
                    adjoint.lanes()[lane] += sweep.adjoints.get(slot).value;
                }
                if lane == 0 {
                    (self.outer).added(argument.slots().map(|slot| sweep.adjoints.get(slot)));
                }
            }
            sweep.clear_between(start, end);
        }
        side.slots.truncate(first_slot);
        side.inputs.truncate(first_input);
    }
}

impl<const W: usize, E: Engine> Side for Pulling<W, E> {
    type Engine = Reverse<E>;
    const MODE: Mode = Mode::Reverse;

    #[inline]
    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In) {
        self.inputs.push(Inputs::new::<D, E>(argument));
    }

    #[inline]
    fn follow(&mut self, call: Option<Derivatives>, _: &mut [Real<Self::Engine>]) {
        self.calls.last_mut().expect("the call has begun").0 = Recorded::Plain(call);
    }
}
