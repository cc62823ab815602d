//! Gives the value of a matrix operation its derivatives, level by level.

use super::matrix::Links;
use super::{Dense, Floats};
use crate::Error;
use crate::lifted::number::linear::{Linear, vanish};
use crate::lifted::number::tape::push_portable_call;
use crate::lifted::number::{Engine, Forward, Plain, Real, Reverse, new_slots};
use std::any::Any;
use std::array;
use std::rc::Rc;

/// The derivative of an operation on `N` matrices. It is generic over the engine, and so can be
/// differentiated in turn.
pub trait Operation<const N: usize>: Clone + Send + 'static {
    /// The adjoints of the inputs that are `wanted`.
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, N>,
        seed: Dense<E>,
        wanted: [bool; N],
    ) -> [Option<Dense<E>>; N];

    /// The tangent of the output. At least one input has a tangent.
    fn pushforward<E: Engine>(&self, at: &Point<E, N>, tangents: [Option<Dense<E>>; N])
    -> Dense<E>;
}

/// An [`Operation`] on one matrix.
pub trait Unary: Clone + Send + 'static {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E>;
    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E>;
}

impl<O: Unary> Operation<1> for O {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        [Some(self.pull(at, seed))]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        self.push(at, tangent.expect("the input varies"))
    }
}

#[derive(Clone)]
pub struct Point<E: Engine, const N: usize> {
    pub inputs: [Dense<E>; N],
    pub output: Dense<E>,
}

/// `value`, which `operation` gave for `inputs`, with the derivatives of every level.
pub fn attach<E: Engine, O: Operation<N>, const N: usize>(
    operation: O,
    inputs: [&Dense<E>; N],
    value: Floats,
) -> Dense<E> {
    if !inputs.iter().any(|input| input.is_active()) {
        return value.embedded();
    }
    let below = inputs.map(|input| input.relinked(E::peel));
    let output = attach(operation.clone(), below.each_ref(), value);
    let varies = inputs.map(|input| input.any_link(E::varies));
    if !varies.contains(&true) {
        return output.relinked(E::embed);
    }
    let call = Call {
        operation,
        at: Point {
            inputs: below,
            output,
        },
        varies,
    };

    let inputs = inputs.map(Dense::clone);
    if let Some(inputs) = (&inputs as &dyn Any).downcast_ref() {
        return same_type(record::<O, N>(inputs, same_type(call)));
    }
    let varying = inputs.iter().zip(varies).filter(|(_, varies)| *varies);
    let numbers = Vec::from_iter(varying.flat_map(|(input, _)| input.numbers()));
    let (layout, outputs) = (
        call.at.output.layout,
        Vec::from_iter(call.at.output.numbers()),
    );
    Dense::new(layout, &E::through(&numbers, &outputs, Rc::new(call)))
}

fn same_type<A: Any, B: Any>(value: A) -> B {
    *(Box::new(value) as Box<dyn Any>)
        .downcast()
        .expect("the engines are the same")
}

/// A gradient's shorter way to the tape: flat lists would cost as much as the products do.
fn record<O: Operation<N>, const N: usize>(
    inputs: &[Dense<Reverse<Plain>>; N],
    call: Call<Plain, O, N>,
) -> Dense<Reverse<Plain>> {
    let layout = call.at.output.layout;
    let first = new_slots::<Plain>(layout.len());
    let output = Dense {
        layout,
        values: call.at.output.values.clone(),
        links: Links::Run(Real::<Reverse<Plain>>::default().with_slot(first).link),
    };

    let inputs = inputs.clone();
    push_portable_call::<Plain>(move |adjoints| {
        let seeds = adjoints.run(first, layout.len());
        if vanish(seeds) {
            return;
        }
        let seed = Dense::from_numbers(layout, seeds.iter().copied());
        let pulled = call.operation.pullback(&call.at, seed, call.varies);
        for (input, pulled) in inputs.iter().zip(pulled) {
            let Some(pulled) = pulled else { continue };
            let pulled = pulled.stored(input.layout.by_rows);
            match input.links {
                Links::Run(_) if input.is_active() => {
                    adjoints.add_run(input.at::<f64>(0, 0).slot(), pulled.values())
                }
                _ => {
                    let pairs = input.numbers::<f64>().zip(pulled.numbers());
                    pairs.for_each(|(number, adjoint)| adjoints.add(number.slot(), adjoint));
                }
            }
        }
    });
    output
}

impl<E: Engine> Dense<E> {
    fn write_like(&self, like: &Self, out: &mut [Real<E>]) {
        for (out, number) in out
            .iter_mut()
            .zip(self.stored(like.layout.by_rows).numbers())
        {
            *out = number;
        }
    }
}

/// One call, as a linear map on the numbers of the inputs that vary.
#[derive(Clone)]
struct Call<E: Engine, O, const N: usize> {
    operation: O,
    at: Point<E, N>,
    varies: [bool; N],
}

impl<E: Engine, O: Operation<N>, const N: usize> Call<E, O, N> {
    /// Cuts a flat list into a matrix for each input that varies.
    fn split(&self, mut numbers: &[Real<E>]) -> [Option<Dense<E>>; N] {
        array::from_fn(|index| {
            let layout = self.varies[index].then(|| self.at.inputs[index].layout)?;
            Some(Dense::new(layout, numbers.split_off(..layout.len())?))
        })
    }
}

impl<E: Engine, O: Operation<N>, const N: usize> Linear<Real<E>> for Call<E, O, N> {
    fn name(&self) -> &'static str {
        std::any::type_name::<O>()
    }

    fn pullback(&self, seeds: &[Real<E>], mut adjoints: &mut [Real<E>]) -> Result<(), Error> {
        let seed = Dense::new(self.at.output.layout, seeds);
        for (input, pulled) in
            self.at
                .inputs
                .iter()
                .zip(self.operation.pullback(&self.at, seed, self.varies))
        {
            if let Some(pulled) = pulled {
                pulled.write_like(
                    input,
                    adjoints
                        .split_off_mut(..input.layout.len())
                        .expect("the input varies"),
                );
            }
        }
        Ok(())
    }

    fn pushforward(&self, tangents: &[Real<E>], outputs: &mut [Real<E>]) -> Result<(), Error> {
        self.operation
            .pushforward(&self.at, self.split(tangents))
            .write_like(&self.at.output, outputs);
        Ok(())
    }

    fn portable(&self) -> Option<Box<dyn Linear<Real<E>> + Send>> {
        Some(Box::new(self.clone()))
    }

    /// Recordings ask for this, on plain floats. It is the pullback in forward mode.
    fn curvature(
        &self,
        seeds: &[Real<E>],
        seed_tangents: &[Real<E>],
        tangents: &[Real<E>],
        out: &mut [Real<E>],
    ) -> Result<(), Error> {
        type Dual = Real<Forward<Plain, 1>>;
        let dual = |(number, tangent): (Real<E>, Real<E>)| {
            Dual::constant(number.value).with_lane(0, Real::constant(tangent.value))
        };

        let tangents = self.split(tangents);
        let inputs = array::from_fn(|index| match (&self.at.inputs[index], &tangents[index]) {
            (input, Some(tangent)) => Dense::from_numbers(
                input.layout,
                input.numbers().zip(tangent.numbers()).map(dual),
            ),
            (input, None) => input.floats().embedded(),
        });
        let output = attach(
            self.operation.clone(),
            inputs.each_ref(),
            self.at.output.floats(),
        );
        let call = Call {
            operation: self.operation.clone(),
            at: Point { inputs, output },
            varies: self.varies,
        };

        let seeds = Vec::from_iter(
            seeds
                .iter()
                .copied()
                .zip(seed_tangents.iter().copied())
                .map(dual),
        );
        let mut adjoints = vec![Dual::default(); out.len()];
        call.pullback(&seeds, &mut adjoints)?;
        for (out, adjoint) in out.iter_mut().zip(adjoints) {
            *out = Real::constant(adjoint.lane(0).value);
        }
        Ok(())
    }
}
