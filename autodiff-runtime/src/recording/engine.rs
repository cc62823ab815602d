//! The engine that twins run in while they are recorded.

use super::trace::{self, Open, Trace};
use super::traced::Traced;
use crate::Error;
use crate::lifted::number::level::{Depth, Level, Mode, Passage};
use crate::lifted::number::linear::{Linear, Number, constants, floats, set, zeros};
#[cfg(feature = "mpi")]
use crate::lifted::number::transfer::{Stamp, Transfer};
use crate::lifted::number::{Engine, Link, Plain, Real};
use crate::scalar::{Float, Scalar};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tracing;

#[derive(Clone, Copy)]
pub struct Position {
    node: u32,
    trace: u32,
}

impl Link for Position {
    const NONE: Self = Position { node: 0, trace: 0 };
}

impl Engine for Tracing {
    type Below = Plain;
    type Room = <crate::lifted::number::Reverse<Plain> as Engine>::Room;
    type Link<F: Float> = Position;
    type Scalar<F: Float> = Traced<F>;
    type Observer = ();

    #[inline]
    fn pack<F: Float>(Real { value, link }: Real<Self, F>) -> Traced<F> {
        let Position { node, trace } = link;
        Traced { value, node, trace }
    }
    #[inline]
    fn unpack<F: Float>(Traced { value, node, trace }: Traced<F>) -> Real<Self, F> {
        let link = Position { node, trace };
        Real { value, link }
    }
    #[inline]
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G> {
        Self::unpack(Self::pack(number).cast())
    }
    #[inline]
    fn embed<F: Float>(number: Real<Plain, F>) -> Real<Self, F> {
        Real::constant(number.value)
    }
    #[inline]
    fn peel<F: Float>(number: Real<Self, F>) -> Real<Plain, F> {
        Real::constant(number.value)
    }
    #[inline]
    fn varies<F: Float>(number: Real<Self, F>) -> bool {
        number.link.node != 0
    }
}

pub(crate) fn variable(value: f64) -> Real<Tracing> {
    Tracing::unpack(trace::with_current(|trace| trace.variable(value)))
}

pub(crate) fn nodes(trace: &Trace, numbers: &[Real<Tracing>]) -> Vec<usize> {
    numbers
        .iter()
        .map(|&number| trace.node_of(Tracing::pack(number)) as usize)
        .collect()
}

impl Level<Tracing> for Tracing {
    const MODE: Mode = Mode::Reverse;
    const HIGHER_ORDER: bool = true;
    type Inner = Tracing;
    type Passage = Nesting;

    fn through(
        inputs: &[Real<Self>],
        outputs: &[Number],
        map: Rc<dyn Linear<Number>>,
    ) -> Vec<Real<Self>> {
        let outputs =
            trace::with_current(|trace| trace.call(nodes(trace, inputs), &floats(outputs), map));
        outputs.into_iter().map(Self::unpack).collect()
    }

    #[cfg(feature = "mpi")]
    fn communicate(_: &dyn Transfer, _: &[Real<Self>], _: Stamp) -> Vec<Real<Self>> {
        crate::messages::levels::unsupported()
    }

    fn rename(change: &mut dyn FnMut(u32) -> u32) {
        trace::with_current(|trace| trace.id = change(trace.id));
    }
}

/// The passage to a trace of the call's own, on which a marked rule gets its curvature.
pub struct Nesting {
    trace: Open,
    inputs: Vec<Real<Tracing>>,
}

impl Passage<Tracing> for Nesting {
    type Inner = Tracing;
    const TRACKS: bool = true;
    const DEPTH: Depth = Depth::Values;

    fn begin() -> Self {
        Nesting {
            trace: Trace::new().open(),
            inputs: Vec::new(),
        }
    }
    fn lower(number: Real<Tracing>) -> Real<Tracing> {
        Real::constant(number.value)
    }
    fn track(&mut self, input: Real<Tracing>) -> Real<Tracing> {
        let input = variable(input.value);
        self.inputs.push(input);
        input
    }
    fn raise(number: Real<Tracing>) -> Real<Tracing> {
        Real::constant(number.value)
    }
    fn end(
        self,
        inputs: &[Real<Tracing>],
        outputs: &[Real<Tracing>],
        rule: Rc<dyn Linear<Real<Tracing>>>,
    ) -> Vec<Real<Tracing>> {
        let nested = Nested {
            trace: RefCell::new(self.trace.close()),
            kept: OnceCell::new(),
            inputs: self.inputs,
            rule,
        };
        Tracing::through(inputs, &constants(&floats(outputs)), Rc::new(nested))
    }
}

/// A marked rule, with the trace of its augmented primal. Each use extends that trace for a while.
struct Nested {
    trace: RefCell<Trace>,
    /// Where the first use ends. That one stays, because it may have filled a cache in the tape.
    kept: OnceCell<usize>,
    inputs: Vec<Real<Tracing>>,
    rule: Rc<dyn Linear<Real<Tracing>>>,
}

impl Nested {
    fn recording<R>(&self, run: impl FnOnce() -> R) -> R {
        /// Takes the trace back even from a rule that panics.
        struct Lent<'a>(Option<Open>, &'a Nested);
        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                let trace = self.0.take().map(Open::close).unwrap_or_default();
                self.1.kept.get_or_init(|| trace.len());
                self.1.trace.replace(trace);
            }
        }
        let mut trace = self.trace.take();
        if let Some(&length) = self.kept.get() {
            trace.rewind(length);
        }
        let _lent = Lent(Some(trace.open()), self);
        run()
    }

    fn first_order(
        &self,
        from: &[Number],
        to: &mut [Number],
        apply: impl FnOnce(&[Real<Tracing>], &mut [Real<Tracing>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut found = zeros(to.len());
        self.recording(|| apply(&constants(&floats(from)), &mut found))?;
        set(to, floats(&found));
        Ok(())
    }
}

impl Linear<Number> for Nested {
    fn name(&self) -> &'static str {
        self.rule.name()
    }

    fn pullback(&self, seeds: &[Number], adjoints: &mut [Number]) -> Result<(), Error> {
        self.first_order(seeds, adjoints, |from, to| self.rule.pullback(from, to))
    }

    fn pushforward(&self, tangents: &[Number], outputs: &mut [Number]) -> Result<(), Error> {
        self.first_order(tangents, outputs, |from, to| {
            self.rule.pushforward(from, to)
        })
    }

    fn curvature(
        &self,
        seeds: &[Number],
        seed_tangents: &[Number],
        tangents: &[Number],
        out: &mut [Number],
    ) -> Result<(), Error> {
        let mut adjoints = zeros(out.len());
        let seeds = self.recording(|| {
            let seeds: Vec<_> = seeds.iter().map(|seed| variable(seed.value)).collect();
            self.rule.pullback(&seeds, &mut adjoints).map(|()| seeds)
        })?;
        let trace = self.trace.borrow();
        let variables = nodes(&trace, &[&self.inputs[..], &seeds].concat());
        let tangents = tangents
            .iter()
            .chain(seed_tangents)
            .map(|tangent| [tangent.value]);
        let tangents = trace.tangents(variables.into_iter().zip(tangents))?;
        set(
            out,
            nodes(&trace, &adjoints)
                .into_iter()
                .map(|node| tangents[node][0]),
        );
        Ok(())
    }
}
