//! Reading a tape backwards.

use super::mail::{Crossing, Mail};
use super::{Mark, Node, Pullback, Slot, Tape, threads, wrong_tape};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;
use std::cell::Cell;
use std::mem;

/// The adjoint of every slot of one tape.
pub struct Adjoints<E: Engine> {
    pub(super) tape: u32,
    /// A sweep leaves those of the nodes zero, which saves a pass through memory before the next.
    pub(super) values: Vec<Real<E>>,
    /// Whether nothing has been added since a whole sweep.
    is_swept: bool,
    /// Absent if the derivative has no other tape.
    pub(super) mail: Option<Mail<E>>,
}

impl<E: Engine> Adjoints<E> {
    pub(super) fn of(tape: &mut Tape<E>) -> Self {
        let mut values = mem::take(&mut tape.adjoints);
        values.resize(values.len().max(tape.mark().slots), Real::default());
        Adjoints {
            tape: tape.base.tape(),
            values,
            is_swept: true,
            mail: tape.kin.as_ref().map(|_| Mail::default()),
        }
    }

    pub(super) fn mail(&mut self) -> &mut Mail<E> {
        self.is_swept = false;
        self.mail.as_mut().unwrap_or_else(|| wrong_tape())
    }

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
        if slot.tape() == self.tape {
            self.is_swept = false;
            self.values[slot.index() as usize] += slot.weigh(adjoint);
        } else if slot.is_active() {
            self.mail().post_to(slot, adjoint);
        }
    }

    /// Adds to the adjoints at `first` and the slots after it.
    #[cfg(feature = "_integrations")]
    pub fn add_run(&mut self, first: Slot, adjoints: &[f64]) {
        if first.tape() != self.tape {
            let add = |(count, &adjoint)| self.add(first.offset(count), Real::constant(adjoint));
            return adjoints.iter().enumerate().for_each(add);
        }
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

impl<E: Engine> Tape<E> {
    pub(super) fn sweep(&mut self, adjoints: &mut Adjoints<E>, start: Mark, end: Mark) {
        let crossings = self.kin.as_ref().map_or(&[][..], |kin| &kin.crossings);
        let propagate = |adjoints: &mut Adjoints<E>, run: &[Node<E>], end: usize| {
            adjoints.propagate(run, end);
            let before = |slot| crossings.partition_point(|it| (it.node as usize) < slot);
            for &Crossing { node, tape, index } in &crossings[before(end - run.len())..before(end)]
            {
                let owed = mem::take(&mut adjoints.values[node as usize]);
                if !owed.vanishes() {
                    adjoints.mail().post(tape, index, owed);
                }
            }
        };
        let (mut nodes, mut slots) = (&self.nodes[..end.nodes], end.slots);
        for pause in self.pauses[start.pauses..end.pauses].iter_mut().rev() {
            let run;
            (nodes, run) = nodes.split_at(pause.nodes);
            propagate(adjoints, run, slots);
            slots -= run.len() + pause.slots;
            match &mut pause.pullback {
                Some(Pullback::Local(pullback)) => pullback(adjoints),
                Some(Pullback::Portable(pullback)) => pullback(adjoints),
                None => {}
            }
        }
        propagate(adjoints, &nodes[start.nodes..], slots);
    }
}

/// A finished tape, to be swept any number of times. Its adjoints start at zero.
pub struct Sweep<E: Engine> {
    tape: Tape<E>,
    pub adjoints: Adjoints<E>,
}

impl<E: Engine> Sweep<E> {
    pub(super) fn new(mut tape: Tape<E>) -> Self {
        let adjoints = Adjoints::of(&mut tape);
        Sweep { tape, adjoints }
    }

    /// Carries the adjoints back from the results to the inputs.
    pub fn run(&mut self) {
        self.run_between(Mark::default(), self.tape.mark());
        self.adjoints.is_swept = true;
    }

    /// Does so for what was recorded between two marks.
    pub fn run_between(&mut self, start: Mark, end: Mark) {
        self.tape.sweep(&mut self.adjoints, start, end);
        // What is left is for a tape of another derivative, or passed between the pieces of one loop.
        if (self.adjoints.mail.as_ref()).is_some_and(|mail| !mail.0.is_empty()) {
            wrong_tape();
        }
    }

    pub fn clear_between(&mut self, start: Mark, end: Mark) {
        self.adjoints.values[start.slots..end.slots].fill(Real::constant(0.0));
    }

    /// Zeroes the adjoints for another seed.
    pub fn clear(&mut self) {
        self.adjoints
            .mail
            .iter_mut()
            .for_each(|mail| mail.0.clear());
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
        tape.kin = None;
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
