//! Whole values on the tape: making them inputs, seeding them and reading their gradients.

use super::number::{Engine, Real, Reverse, Slot, Sweep, new_slots};
use super::value::{At, In, Mismatch, Shape, World};

/// Adjacent slots, one for each number of a value.
#[derive(Clone, Copy)]
pub struct Inputs {
    first: Slot,
    count: usize,
}

impl Inputs {
    /// Gives each number of `value` a new slot on the tape that is recording.
    pub fn new<D: Shape<At<Reverse<E>>> + ?Sized, E: Engine>(value: &mut D::In) -> Inputs {
        let mut count = 0;
        D::visit(value, &mut |_| count += 1);
        let inputs = Inputs {
            first: new_slots::<E>(count),
            count,
        };
        let mut next = inputs.first;
        D::update(value, &mut move |number| {
            let after = next.offset(1);
            number.with_slot(core::mem::replace(&mut next, after))
        });
        inputs
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> {
        (0..self.count).map(move |index| self.first.offset(index))
    }
}

/// The slots of a result's numbers, in order.
pub enum Outputs {
    /// Spares the usual result, a single float, an allocation.
    One(Slot),
    Many(Vec<Slot>),
}

impl Outputs {
    pub fn new<D: Shape<At<Reverse<E>>> + ?Sized, E: Engine>(value: &D::In) -> Outputs {
        let mut outputs = Outputs::Many(Vec::new());
        D::visit(value, &mut |number| match &mut outputs {
            Outputs::Many(slots) if slots.is_empty() => outputs = Outputs::One(number.slot()),
            Outputs::Many(slots) => slots.push(number.slot()),
            Outputs::One(first) => outputs = Outputs::Many(vec![*first, number.slot()]),
        });
        outputs
    }

    pub fn slots(&self) -> &[Slot] {
        match self {
            Outputs::One(slot) => core::slice::from_ref(slot),
            Outputs::Many(slots) => slots,
        }
    }

    /// Panics unless `shadow` has a seed for each number that the parameter `name` ended with.
    #[track_caller]
    pub fn check<D: Shape<A> + ?Sized, A: World>(&self, name: &str, shadow: &D::In) {
        let mut seeds = 0;
        D::visit(shadow, &mut |_| seeds += 1);
        let numbers = self.slots().len();
        assert!(
            numbers == seeds,
            "{name} ends with {numbers} numbers where its shadow has {seeds} seeds: \
             give both their final size before the call"
        );
    }

    /// Panics if the parameter `name` ended with as many numbers as seeds, but at other indices or keys.
    ///
    /// Seeds are matched to numbers by position, so they would go to the wrong ones.
    #[inline]
    #[track_caller]
    pub fn check_places<D: Shape<A> + ?Sized, A: World>(
        &self,
        name: &str,
        value: &D::In,
        shadow: &D::In,
    ) {
        let mut matched = 0;
        let mismatch = D::walk(value, shadow, &mut |_| matched += 1);
        assert!(
            matched == self.slots().len() || mismatch == Err(Mismatch::Variant),
            "{name} ends with other lengths or keys than its shadow has: give both their final shape before the call"
        );
    }
}

/// Panics unless a result and its seed have the same shape.
#[track_caller]
pub fn check_seed<D: Shape<A> + ?Sized, A: World>(result: &D::In, seed: &D::In) {
    if let Err(mismatch) = D::walk(result, seed, &mut |_| {}) {
        Mismatch::report(mismatch, "the result", "seed");
    }
}

impl<E: Engine> Sweep<E> {
    /// Adds the numbers of `seed` to the adjoints of `outputs`.
    pub fn seed<D: Shape<A> + ?Sized, A: World<Engine = E>>(
        &mut self,
        outputs: &Outputs,
        seed: &In<D, A>,
    ) {
        let mut slots = outputs.slots().iter();
        D::visit(seed, &mut |seed| {
            self.adjoints
                .add(*slots.next().expect("the shapes were checked"), seed)
        });
    }

    /// Adds the adjoints of `inputs` to the numbers of `shadow`.
    pub fn add_to<D: Shape<A> + ?Sized, A: World<Engine = E>>(
        &self,
        inputs: Inputs,
        shadow: &mut In<D, A>,
    ) {
        self.read::<D, A>(inputs, shadow, |old, adjoint| old + adjoint);
    }

    /// Replaces the numbers of `shadow` by the adjoints of `inputs`.
    pub fn write_to<D: Shape<A> + ?Sized, A: World<Engine = E>>(
        &self,
        inputs: Inputs,
        shadow: &mut In<D, A>,
    ) {
        self.read::<D, A>(inputs, shadow, |_, adjoint| adjoint);
    }

    fn read<D: Shape<A> + ?Sized, A: World<Engine = E>>(
        &self,
        inputs: Inputs,
        shadow: &mut In<D, A>,
        combine: impl Fn(Real<E>, Real<E>) -> Real<E>,
    ) {
        let mut adjoints = self.adjoints.run(inputs.first, inputs.count).iter();
        D::update(shadow, &mut move |old| {
            combine(old, *adjoints.next().expect("the shapes were checked"))
        });
    }
}
