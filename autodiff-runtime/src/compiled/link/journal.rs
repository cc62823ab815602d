//! Calls that happen once, in compiled code that runs once for each group of lanes.
//!
//! The first run makes each call, and keeps its outputs and its derivatives. The others skip the
//! call, so a side effect is not repeated and a solver does not solve again.

use super::{Below, Link, Outer, Side};
use crate::lifted::number::Real;
use crate::lifted::number::level::Mode;
use crate::lifted::number::linear::{Few, Number};
use crate::lifted::value::{At, Bare, Element, In, Shape, values};
use crate::recording::call::TracedCall;
use crate::recording::engine::{Tracing, variable};
use crate::recording::trace::{Open, Trace, has_a_stated_pattern};
use crate::rules::{Derivatives, through_every_level};
use crate::scalar::Scalar;
use core::any::Any;
use core::cell::RefCell;
use std::rc::Rc;

/// It is shared, since a compiled function that recurs can only borrow it so.
#[derive(Default)]
pub struct Journal(RefCell<Calls>);

#[derive(Default)]
struct Calls {
    entries: Vec<Entry>,
    next: usize,
    link: Noted,
}

struct Entry {
    outputs: Box<dyn Any>,
    floats: Few<Number>,
    derivatives: Option<Derivatives>,
}

impl Journal {
    /// Comes before each run.
    pub(crate) fn rewind(&self) -> &Self {
        self.0.borrow_mut().next = 0;
        self
    }

    /// The outputs of the next call, whose derivatives `link` gets. `flat` has each argument's floats.
    pub fn call<D: Element<Bare, Bare> + Shape<Bare, In: Any>, S: Side>(
        &self,
        link: &mut Link<S>,
        flat: &[&[f64]],
        call: impl FnOnce(&mut Noted) -> In<D, Bare>,
    ) -> In<D, Bare> {
        // At second order only lifted numbers can tell what is active, and follow the curvature.
        let is_second_order = Outer::<Below<S>>::EXISTS;
        let (mut active, mut inputs) = (Few::new(), Vec::new());
        for floats in flat {
            if is_second_order {
                let numbers = link.enter::<[f64]>(floats);
                let is_active = numbers.iter().any(|it| it.is_active());
                active.push(is_active);
                inputs.extend(numbers.into_iter().filter(|_| is_active));
            } else {
                active.push(link.next_is_active());
            }
        }
        let calls = &mut *self.0.borrow_mut();
        if calls.next == calls.entries.len() {
            calls.link.expect_active(&active);
            let outputs = Box::new(call(&mut calls.link));
            calls.entries.push(calls.link.entry(outputs));
        }
        let entry = &calls.entries[calls.next];
        calls.next += 1;
        match &entry.derivatives {
            Some(call) if is_second_order => {
                link.outputs = through_every_level(&inputs, &entry.floats, call.map.clone());
            }
            call => {
                let floats = entry.floats.iter().map(|it| Real::constant(it.value));
                link.outputs.extend(floats);
                if !is_second_order {
                    link.side.follow(call.clone(), &mut link.outputs);
                }
            }
        }
        let outputs = entry.outputs.downcast_ref();
        D::convert(outputs.expect("each run makes the same calls"), &values())
    }
}

/// The link of a call whose derivatives are kept for later, as by a journal.
pub type Noted = Link<Noting>;

#[derive(Default)]
pub struct Noting {
    trace: Option<Open>,
    inputs: Vec<Real<Tracing>>,
    counts: Few<usize>,
    direct: Option<Derivatives>,
}

impl Side for Noting {
    type Engine = Tracing;
    const MODE: Mode = Mode::Forward;

    fn activate<D: Shape<At<Tracing>> + ?Sized>(&mut self, argument: &mut D::In) {
        self.trace.get_or_insert_with(|| Trace::new().open());
        let start = self.inputs.len();
        D::update(argument, &mut |number| {
            self.inputs.push(variable(number.value));
            self.inputs[self.inputs.len() - 1]
        });
        self.counts.push(self.inputs.len() - start);
    }

    fn follow(&mut self, call: Option<Derivatives>, _: &mut [Real<Tracing>]) {
        self.direct = call;
    }
}

impl Noted {
    /// Says which arguments of the next call are active.
    #[inline]
    pub(crate) fn expect_active(&mut self, active: &[bool]) {
        self.active.extend(active.iter().rev());
    }

    /// Whether the call that has not yet ended was of a rule that states its pattern.
    #[inline]
    pub(crate) fn states_a_pattern(&self) -> bool {
        self.side.trace.is_some() && has_a_stated_pattern()
    }

    /// Ends a call. Gives its count of outputs, and its derivatives if anything was active.
    #[inline]
    pub(crate) fn take_derivatives(&mut self) -> (usize, Option<Derivatives>) {
        let side = core::mem::take(&mut self.side);
        let traced = side.trace.map(Open::close).map(|trace| Derivatives {
            counts: side.counts,
            map: Rc::new(TracedCall::new(trace, &side.inputs, &self.outputs)),
        });
        (self.outputs.drain(..).len(), traced.or(side.direct))
    }

    fn entry(&mut self, outputs: Box<dyn Any>) -> Entry {
        let floats = self.outputs.iter().map(|it| Real::constant(it.value));
        Entry {
            outputs,
            floats: floats.collect(),
            derivatives: self.take_derivatives().1,
        }
    }
}
