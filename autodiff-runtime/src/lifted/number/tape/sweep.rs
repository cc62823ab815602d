//! Reading a tape backwards.

use super::{Mark, Node, Slot, Tape, threads, wrong_tape};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;
use std::cell::Cell;
use std::mem;

/// The adjoint of every slot of one tape.
pub struct Adjoints<E: Engine> {
    tape: u32,
    /// A sweep leaves those of the nodes zero, which saves a pass through memory before the next.
    values: Vec<Real<E>>,
    /// Whether nothing has been added since a whole sweep.
    is_swept: bool,
}

impl<E: Engine> Adjoints<E> {
    #[inline]
    fn at(&self, slot: Slot) -> usize {
        if slot.tape() != self.tape {
            wrong_tape();
        }
        slot.index() as usize
    }

    /// The adjoint at one of the [`new_slots`](super::new_slots).
    #[inline]
    pub fn get(&self, slot: Slot) -> Real<E> {
        self.values[self.at(slot)]
    }

    /// The adjoints at `count` adjacent [`new_slots`](super::new_slots).
    #[inline]
    pub fn run(&self, first: Slot, count: usize) -> &[Real<E>] {
        &self.values[self.at(first)..][..count]
    }

    /// Adds to the adjoint at a slot. A passive slot takes nothing.
    #[inline]
    pub fn add(&mut self, slot: Slot, adjoint: Real<E>) {
        if slot.is_active() {
            let at = self.at(slot);
            self.is_swept = false;
            self.values[at] += slot.weigh(adjoint);
        }
    }

    /// Adds to the adjoints at `first` and the slots after it.
    #[cfg(feature = "_integrations")]
    pub fn add_run(&mut self, first: Slot, adjoints: &[f64]) {
        let at = self.at(first);
        self.is_swept = false;
        for (sum, &adjoint) in self.values[at..].iter_mut().zip(adjoints) {
            *sum += first.weigh(Real::constant(adjoint));
        }
    }

    /// Sweeps a run of nodes, whose slots stop before `end`.
    fn propagate(&mut self, nodes: &[Node<E>], end: usize) {
        let values = Cell::from_mut(&mut self.values[..end]).as_slice_of_cells();
        for (node, adjoint) in nodes.iter().zip(&values[end - nodes.len()..]).rev() {
            let adjoint = adjoint.take();
            if adjoint.vanishes() {
                continue;
            }
            for (operand, partial) in node.operands.into_iter().zip(node.partials) {
                let sum = &values[operand as usize];
                if <Real<E>>::ORDER == 0 {
                    sum.set(sum.get() + adjoint * partial);
                } else if operand != 0 {
                    sum.set(sum.get() + adjoint.scale(partial));
                }
            }
        }
    }
}

/// A finished tape, to be swept any number of times. Its adjoints start at zero.
pub struct Sweep<E: Engine> {
    tape: Tape<E>,
    pub adjoints: Adjoints<E>,
}

impl<E: Engine> Sweep<E> {
    pub(super) fn new(mut tape: Tape<E>) -> Self {
        let mut values = mem::take(&mut tape.adjoints);
        values.resize(values.len().max(tape.mark().slots), Real::default());
        let adjoints = Adjoints {
            tape: tape.base.tape(),
            values,
            is_swept: true,
        };
        Sweep { tape, adjoints }
    }

    /// Carries the adjoints back from the results to the inputs.
    pub fn run(&mut self) {
        let start = Mark {
            nodes: 0,
            pauses: 0,
            slots: 0,
        };
        self.run_between(start, self.tape.mark());
        self.adjoints.is_swept = true;
    }

    /// Does so for what was recorded between two marks.
    pub fn run_between(&mut self, start: Mark, end: Mark) {
        let (mut nodes, mut slots) = (&self.tape.nodes[..end.nodes], end.slots);
        for pause in self.tape.pauses[start.pauses..end.pauses].iter_mut().rev() {
            let run;
            (nodes, run) = nodes.split_at(pause.nodes);
            self.adjoints.propagate(run, slots);
            slots -= run.len() + pause.slots;
            if let Some(pullback) = &mut pause.pullback {
                pullback(&mut self.adjoints);
            }
        }
        self.adjoints.propagate(&nodes[start.nodes..], slots);
    }

    pub fn clear_between(&mut self, start: Mark, end: Mark) {
        self.adjoints.values[start.slots..end.slots].fill(Real::constant(0.0));
    }

    /// Zeroes the adjoints for another seed.
    pub fn clear(&mut self) {
        let values = &mut self.adjoints.values[..self.tape.mark().slots];
        if !self.adjoints.is_swept {
            return values.fill(Real::default());
        }
        let mut earlier_slots = 1;
        for pause in &self.tape.pauses {
            values[earlier_slots + pause.nodes..][..pause.slots].fill(Real::default());
            earlier_slots += pause.slots;
        }
    }
}

impl<E: Engine> Drop for Sweep<E> {
    fn drop(&mut self) {
        self.clear();
        let mut tape = mem::replace(&mut self.tape, Tape::IDLE);
        tape.adjoints = mem::take(&mut self.adjoints.values);
        tape.nodes.clear();
        tape.pauses.clear();
        threads::keep(tape);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Recorder, new_slots};
    use super::*;
    use crate::lifted::number::{Plain, Reverse};

    /// The seeded tape of `x³ y` at (2, 5), where `y` is made between the products.
    fn seeded() -> (Sweep<Plain>, [Slot; 2]) {
        let recorder = Recorder::<Plain>::start();
        let variable =
            |value| Real::<Reverse<Plain>>::constant(value).with_slot(new_slots::<Plain>(1));
        let x = variable(2.0);
        let cube = x * x * x;
        let y = variable(5.0);
        let result = cube * y;
        let mut sweep = recorder.finish();
        sweep.adjoints.add(result.slot(), Real::constant(1.0));
        (sweep, [x.slot(), y.slot()])
    }

    #[test]
    fn a_reused_tape_starts_from_zero_whether_or_not_it_was_swept() {
        drop(seeded());
        for _ in 0..2 {
            let (mut sweep, inputs) = seeded();
            sweep.run();
            assert_eq!(
                inputs.map(|slot| sweep.adjoints.get(slot).value),
                [60.0, 8.0]
            );
        }
    }
}
