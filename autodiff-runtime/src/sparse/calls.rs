//! The calls of rules in a sparse derivative's compiled code.
//!
//! Each output becomes a node with a partial by every input. That is exact for a rule that is called for
//! each element. A larger rule, or one that states its pattern, leaves the closure to a recording.

use super::graph::{Order, Recorder};
use crate::Error;
use crate::compiled::{Buffer, Noted};
use crate::lifted::number::level::Jacobian;
use crate::lifted::number::linear::{Few, Number, few_zeros};
use crate::lifted::number::{Plain, Real};
use crate::recording::defined;
use std::cell::{RefCell, RefMut};

/// The most inputs, and the most outputs, that a call may have.
const LARGEST: usize = 16;

/// It is shared, since a compiled function that recurs can only borrow it so.
pub struct Calls {
    link: RefCell<Noted>,
    order: Order,
}

struct Call {
    map: Jacobian<Plain>,
    inputs: usize,
    outputs: usize,
    states_a_pattern: bool,
}

impl Calls {
    pub fn new(order: Order) -> Calls {
        let link = RefCell::default();
        Calls { link, order }
    }

    /// The link for the next call, whose arguments are active or not.
    #[inline]
    pub fn link(&self, active: &[bool]) -> RefMut<'_, Noted> {
        let mut link = self.link.borrow_mut();
        link.expect_active(active);
        link
    }

    /// The last call's count of outputs, and the call itself unless none of its numbers was active.
    #[inline]
    fn take(&self) -> (usize, Option<Call>) {
        let mut link = self.link.borrow_mut();
        let states_a_pattern = link.states_a_pattern();
        let (outputs, derivatives) = link.take_derivatives();
        let call = derivatives.map(|it| Call {
            inputs: it.counts.iter().sum(),
            map: it.map,
            outputs,
            states_a_pattern,
        });
        (outputs, call)
    }

    /// Makes the nodes of the last call's outputs, from those of its active arguments.
    pub fn make_nodes(&self, recorder: &Recorder, inputs: &[&[f64]], outputs: &mut Buffer<f64>) {
        let (count, call) = self.take();
        outputs.grow_to(count);
        outputs[..count].fill(0.0);
        let Some(call) = call else { return };
        if !call.is_small_and_dense() {
            return recorder.abandon();
        }
        let first = Vec::from_iter((0..call.inputs).map(|it| (it, None)));
        let pairs = (0..call.inputs).flat_map(|a| (0..=a).map(move |b| (a, b, None)));
        let second = Vec::from_iter(pairs.filter(|_| self.order == Order::Hessian));
        let parents = inputs.concat();
        outputs[..count].fill_with(|| recorder.node(&parents, &first, &second));
    }

    /// Lists the partials of those nodes, and gives their count. That is `usize::MAX` if the point must
    /// go to a recording, which also reports a rule's error.
    pub fn list_partials(&self, partials: &mut Buffer<f64>) -> usize {
        let Some(call) = self.take().1 else { return 0 };
        let mut count = 0;
        let mut write = |found: &[Number]| {
            partials.grow_to(count + found.len());
            for partial in found {
                partials[count] = defined(partial.value);
                count += 1;
            }
        };
        match call.is_small_and_dense() && call.partials(self.order, &mut write).is_ok() {
            true => count,
            false => usize::MAX,
        }
    }
}

impl Call {
    fn is_small_and_dense(&self) -> bool {
        self.inputs.max(self.outputs) <= LARGEST && !self.states_a_pattern
    }

    /// For each output, its gradient and then the lower triangle of its Hessian.
    fn partials(&self, order: Order, write: &mut impl FnMut(&[Number])) -> Result<(), Error> {
        for output in 0..self.outputs {
            let (seeds, mut row) = (unit(self.outputs, output), few_zeros(self.inputs));
            self.map.pullback(&seeds, &mut row)?;
            write(&row);
            for input in (0..self.inputs).filter(|_| order == Order::Hessian) {
                let (fixed, direction) = (few_zeros(self.outputs), unit(self.inputs, input));
                row.fill(Real::constant(0.0));
                self.map.curvature(&seeds, &fixed, &direction, &mut row)?;
                write(&row[..=input]);
            }
        }
        Ok(())
    }
}

fn unit(length: usize, one: usize) -> Few<Number> {
    let mut vector = few_zeros(length);
    vector[one] = Real::constant(1.0);
    vector
}
