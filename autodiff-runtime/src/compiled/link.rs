//! How compiled code calls a twin: that of a rule, or of a function outside the numeric core.
//!
//! The compiled side keeps the derivatives of each argument, and of all the outputs, in flat
//! buffers. A link turns plain arguments into lifted ones, and moves derivatives between the two.
//! A group that the compiled engine can see is called *directly*, with no lifted number at all.

use super::{Buffer, Lanes};
use crate::call_site::Point;
use crate::lifted::adjoint::Inputs;
use crate::lifted::entry::{entering, leaving};
use crate::lifted::number::tape::{Mark, mark};
use crate::lifted::number::{Engine, Forward, Plain, Real, Recorder, Reverse, Slot, Sweep};
use crate::lifted::value::{At, Bare, Convert, In, Shape};
use crate::rules::linear::{Few, Linear, Number, few_zeros, or_panic, vanish};
use crate::rules::{Direct, Group, Mode, Ready, Request};
use crate::scalar::Scalar;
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
    type Engine: Engine<Below = Plain>;

    /// Makes the numbers of the next argument active, if it is.
    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In);
    /// The numbers of the current call's outputs.
    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>>;

    fn enter<D: Convert<Bare, At<Self::Engine>> + ?Sized>(
        &mut self,
        plain: &In<D, Bare>,
    ) -> D::Owned {
        let mut lifted = D::convert(plain, &entering::<Bare, Self::Engine, _>(()));
        self.activate::<D>(lifted.borrow_mut());
        lifted
    }

    fn leave<D: Convert<At<Self::Engine>, Bare> + ?Sized>(
        &mut self,
        lifted: &In<D, At<Self::Engine>>,
    ) -> D::Owned {
        <D as Shape<At<Self::Engine>>>::visit(lifted, &mut |number| self.outputs().push(number));
        D::convert(lifted, &leaving::<Bare, Self::Engine, _>(()))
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
        (values.iter_mut().zip(self.outputs())).for_each(|(to, from)| *to = from.to_f64());
    }
}

#[derive(Default)]
pub struct Tangents<const W: usize> {
    /// For each argument still to come, last first, whether it is active.
    active: Vec<bool>,
    /// Likewise, the tangents of their numbers.
    inputs: Vec<[f64; W]>,
    outputs: Vec<Real<Forward<Plain, W>>>,
    direct: Direct,
}

impl<const W: usize> Tangents<W> {
    /// Describes the arguments of the next call, last first.
    pub fn expect<T: Derivative<W>>(&mut self, tangents: Option<&[T]>) {
        self.outputs.clear();
        self.active.push(tangents.is_some());
        (self.inputs).extend(
            tangents
                .into_iter()
                .flatten()
                .rev()
                .map(|&(mut it)| *it.lanes()),
        );
    }

    pub fn write_tangents<T: Derivative<W>>(&self, tangents: &mut Buffer<T>) {
        tangents.grow_to(self.outputs.len());
        for (to, from) in tangents.iter_mut().zip(&self.outputs) {
            *to.lanes() = core::array::from_fn(|lane| from.lane(lane).to_f64());
        }
    }
}

impl<const W: usize> Link for Tangents<W> {
    type Engine = Forward<Plain, W>;
    const MODE: Mode = Mode::Forward;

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
                .map(|it| Real::constant(it[lane]))
                .collect();
            if !vanish(&tangents) {
                let mut pushed = few_zeros(self.outputs.len());
                or_panic(rule.written.pushforward(&tangents, &mut pushed));
                for (output, tangent) in self.outputs.iter_mut().zip(pushed) {
                    *output = output.with_lane(lane, tangent);
                }
            }
        }
        self.inputs.clear();
    }

    fn activate<D: Shape<At<Self::Engine>> + ?Sized>(&mut self, argument: &mut D::In) {
        if self.next_is_active() {
            D::update(argument, &mut |number| {
                let lanes = self.inputs.pop().expect("each number has a tangent");
                (0..W).fold(number, |it, lane| {
                    it.with_lane(lane, Real::constant(lanes[lane]))
                })
            });
        }
    }

    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>> {
        &mut self.outputs
    }
}

/// All the calls of one derivative share a tape, which is swept one call at a time.
#[derive(Default)]
pub struct Adjoints<const W: usize> {
    recorder: Option<Recorder<Plain>>,
    sweep: Option<Sweep<Plain>>,
    /// For each argument still to come, last first, whether it is active.
    active: Vec<bool>,
    outputs: Vec<Real<Reverse<Plain>>>,
    /// Of the calls that have not been swept, in order.
    calls: Vec<Recorded>,
    inputs: Vec<Inputs>,
    slots: Vec<Slot>,
    direct: Direct,
    /// The rules of the direct calls that have not been swept.
    rules: Vec<Option<Ready>>,
    pulled: Vec<Number>,
}

struct Recorded {
    start: Mark,
    end: Mark,
    outputs: usize,
    is_direct: bool,
}

impl<const W: usize> Adjoints<W> {
    pub fn begin(&mut self, active: &[bool]) {
        self.recorder.get_or_insert_with(Recorder::start);
        self.active.extend(active.iter().rev());
        self.outputs.clear();
        let start = mark::<Plain>();
        self.calls.push(Recorded {
            start,
            end: start,
            outputs: 0,
            is_direct: false,
        });
    }

    pub fn end<T: Derivative<W>>(&mut self, adjoints: &mut Buffer<T>) {
        adjoints.grow_to(self.outputs.len());
        self.slots.extend(self.outputs.iter().map(|it| it.slot()));
        if let Some(call) = self.calls.last_mut() {
            (call.end, call.outputs) = (mark::<Plain>(), self.outputs.len());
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
        for lane in 0..W {
            for (&slot, seed) in self.slots[first_slot..].iter().zip(&mut *outputs) {
                sweep.adjoints.add(
                    slot,
                    Real::constant(core::mem::take(&mut seed.lanes()[lane])),
                );
            }
            sweep.run_between(call.start, call.end);
            for (argument, adjoints) in self.inputs[first_input..].iter().zip(&mut *inputs) {
                for (slot, adjoint) in argument.slots().zip(&mut **adjoints) {
                    adjoint.lanes()[lane] += sweep.adjoints.get(slot).to_f64();
                }
            }
            sweep.clear_between(call.start, call.end);
        }
        self.slots.truncate(first_slot);
        self.inputs.truncate(first_input);
    }
}

impl<const W: usize> Link for Adjoints<W> {
    type Engine = Reverse<Plain>;
    const MODE: Mode = Mode::Reverse;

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
            self.inputs.push(Inputs::new::<D, Plain>(argument));
        }
    }

    fn outputs(&mut self) -> &mut Vec<Real<Self::Engine>> {
        &mut self.outputs
    }
}
