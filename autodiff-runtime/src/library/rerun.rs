//! Differentiating a piece of lifted code apart from the derivative that is under way.

use crate::Error;
use crate::lifted::number::level::{Code, Level, Mode, ReadProducts, Rerun};
use crate::lifted::number::linear::{Linear, Number, constants, floats, or_panic, vanish, zeros};
use crate::lifted::number::tape::in_piece;
use crate::lifted::number::{
    Engine, Forward, Plain, Real, Recorder, Reverse, Slot, Sweep, new_slots, push_call,
};
use crate::recording::Tracing;
use crate::recording::call::TracedCall;
use crate::recording::engine::{nodes, variable};
use crate::recording::trace::{self, Trace};
use crate::scalar::Scalar;
use std::rc::Rc;

impl Rerun<Plain> for Plain {
    const HIGHEST_ORDER: usize = 0;

    fn jacobian(_: &Code<'_, Plain>, _: &[f64]) -> Vec<f64> {
        unreachable!("no plain number is active")
    }
}

impl<E: Engine, const W: usize> Rerun<Self> for Forward<E, W> {
    fn jacobian(code: &Code<'_, Self>, point: &[f64]) -> Vec<f64> {
        let size = point.len();
        let mut jacobian = vec![0.0; size * size];
        for first in (0..size).step_by(W) {
            let (columns, mut inputs) = (first..size.min(first + W), constants::<Self>(point));
            for (lane, column) in columns.clone().enumerate() {
                inputs[column] = inputs[column].with_lane(lane, Real::constant(1.0));
            }
            for (row, output) in jacobian.chunks_mut(size).zip(code(&inputs)) {
                for (lane, column) in columns.clone().enumerate() {
                    row[column] = output.lane(lane).value;
                }
            }
        }
        jacobian
    }

    fn with_products(code: &Code<'_, Self>, point: &[f64], read: &mut ReadProducts) {
        read(Mode::Forward, &mut |direction| {
            let moving = |(x, &by): (Real<Self>, &f64)| x.with_lane(0, Real::constant(by));
            let inputs = Vec::from_iter(constants(point).into_iter().zip(direction).map(moving));
            code(&inputs).iter().map(|it| it.lane(0).value).collect()
        });
    }
}

impl<E: Engine> Rerun<Self> for Reverse<E> {
    const RECORDS: bool = true;

    fn jacobian(code: &Code<'_, Self>, point: &[f64]) -> Vec<f64> {
        let variables = Vec::from_iter(point.iter().map(|&value| (Real::constant(value), true)));
        let (mut sweep, inputs, outputs) = tape(code, &variables);
        let mut jacobian = Vec::new();
        for output in outputs {
            sweep.clear();
            sweep.adjoints.add(output, Real::constant(1.0));
            sweep.run();
            jacobian.extend(inputs.iter().map(|&input| sweep.adjoints.get(input).value));
        }
        jacobian
    }

    fn with_products(code: &Code<'_, Self>, point: &[f64], read: &mut ReadProducts) {
        let variables = Vec::from_iter(point.iter().map(|&value| (Real::constant(value), true)));
        let (mut sweep, inputs, outputs) = tape(code, &variables);
        read(Mode::Reverse, &mut |seeds| {
            sweep.clear();
            (outputs.iter().zip(seeds))
                .for_each(|(&it, &seed)| sweep.adjoints.add(it, Real::constant(seed)));
            sweep.run();
            inputs
                .iter()
                .map(|&it| sweep.adjoints.get(it).value)
                .collect()
        });
    }

    fn defer(
        code: Box<Code<'static, Self>>,
        inputs: &[Real<Self>],
        outputs: &[Real<E>],
    ) -> Vec<Real<Self>> {
        // The code could not follow its tape to another thread.
        if in_piece::<E>() {
            return code(inputs);
        }
        let inputs = inputs.to_vec();
        let (first, count) = (new_slots::<E>(outputs.len()), outputs.len());
        push_call::<E>(move |adjoints| {
            let seeds = Vec::from_iter((0..count).map(|index| adjoints.get(first.offset(index))));
            if vanish(&seeds) {
                return;
            }
            let point = Vec::from_iter(inputs.iter().map(|&x| (Self::peel(x), Self::varies(x))));
            let (mut sweep, own_inputs, own_outputs) = tape(&code, &point);
            for (output, seed) in own_outputs.into_iter().zip(seeds) {
                sweep.adjoints.add(output, seed);
            }
            sweep.run();
            for (input, own) in inputs.iter().zip(own_inputs) {
                if own.is_active() {
                    adjoints.add(input.slot(), sweep.adjoints.get(own));
                }
            }
        });
        let numbered = outputs.iter().enumerate();
        numbered
            .map(|(index, &output)| Self::embed(output).with_slot(first.offset(index)))
            .collect()
    }
}

/// Runs `code` on a tape of its own, where each number of `point` says whether it is a variable.
/// Gives the slots of the inputs and of the outputs.
fn tape<E: Engine>(
    code: &Code<'_, Reverse<E>>,
    point: &[(Real<E>, bool)],
) -> (Sweep<E>, Vec<Slot>, Vec<Slot>) {
    let recorder = Recorder::<E>::start();
    let first = new_slots::<E>(point.len());
    let inputs = Vec::from_iter(point.iter().enumerate().map(|(index, &(value, varies))| {
        let slot = if varies {
            first.offset(index)
        } else {
            Slot::PASSIVE
        };
        Reverse::embed(value).with_slot(slot)
    }));
    let outputs = code(&inputs);
    let slots = |numbers: Vec<Real<Reverse<E>>>| numbers.iter().map(|x| x.slot()).collect();
    (recorder.finish(), slots(inputs), slots(outputs))
}

impl Rerun<Tracing> for Tracing {
    const HIGHEST_ORDER: usize = 2;
    const RECORDS: bool = true;

    fn jacobian(code: &Code<'_, Self>, point: &[f64]) -> Vec<f64> {
        let open = Trace::new().open();
        let inputs = Vec::from_iter(point.iter().copied().map(variable));
        let (outputs, trace) = (code(&inputs), open.close());
        let (inputs, mut jacobian) = (nodes(&trace, &inputs), Vec::new());
        for output in nodes(&trace, &outputs) {
            let adjoints = or_panic(trace.adjoints([(output, [1.0])].into_iter()));
            jacobian.extend(inputs.iter().map(|&input| adjoints[input][0]));
        }
        jacobian
    }

    fn with_products(code: &Code<'_, Self>, point: &[f64], read: &mut ReadProducts) {
        let open = Trace::new().open();
        let inputs = Vec::from_iter(point.iter().copied().map(variable));
        let outputs = code(&inputs);
        let call = TracedCall::new(open.close(), &inputs, &outputs);
        read(Mode::Reverse, &mut |seeds| {
            let mut adjoints = zeros(point.len());
            or_panic(call.pullback(&constants(seeds), &mut adjoints));
            floats(&adjoints)
        });
    }

    fn defer(
        code: Box<Code<'static, Self>>,
        inputs: &[Real<Self>],
        outputs: &[Number],
    ) -> Vec<Real<Self>> {
        // As one call it would look dense.
        if trace::is_for_a_pattern() {
            return code(inputs);
        }
        let point = inputs.to_vec();
        Self::through(inputs, outputs, Rc::new(Retraced { code, point }))
    }
}

/// A call in a recording that is traced anew for each sweep.
struct Retraced {
    code: Box<Code<'static, Tracing>>,
    point: Vec<Real<Tracing>>,
}

impl Retraced {
    fn trace(&self) -> TracedCall {
        let open = Trace::new().open();
        let renew = |&x: &Real<Tracing>| if x.is_active() { variable(x.value) } else { x };
        let inputs = Vec::from_iter(self.point.iter().map(renew));
        let outputs = (self.code)(&inputs);
        TracedCall::new(open.close(), &inputs, &outputs)
    }
}

impl Linear<Number> for Retraced {
    fn name(&self) -> &'static str {
        "checkpoint"
    }

    fn pullback(&self, seeds: &[Number], adjoints: &mut [Number]) -> Result<(), Error> {
        self.trace().pullback(seeds, adjoints)
    }

    fn pushforward(&self, tangents: &[Number], pushed: &mut [Number]) -> Result<(), Error> {
        self.trace().pushforward(tangents, pushed)
    }

    fn curvature(
        &self,
        seeds: &[Number],
        seed_tangents: &[Number],
        tangents: &[Number],
        out: &mut [Number],
    ) -> Result<(), Error> {
        self.trace().curvature(seeds, seed_tangents, tangents, out)
    }
}
