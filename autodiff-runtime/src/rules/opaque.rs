//! A rule on plain floats, applied at every level of an engine.
//!
//! The top level needs the rule's pullback or pushforward as an operation of the level below. Each
//! of those is again a call with a known linear map, which is made from the rule's curvature.

use crate::Error;
use crate::lifted::number::level::Passage;
use crate::lifted::number::linear::{Few, Linear, Number, Transposer, zeros};
use crate::lifted::number::{Engine, Plain, Real};
use crate::scalar::Scalar;
use std::any::Any;
use std::rc::Rc;

type Rule = Rc<dyn Linear<Number>>;

/// The passage straight to plain floats.
pub struct ToPlain;

impl<E: Engine> Passage<E> for ToPlain {
    type Inner = Plain;

    fn begin() -> Self {
        ToPlain
    }
    #[inline]
    fn lower(number: Real<E>) -> Number {
        Real::constant(number.value)
    }
    #[inline]
    fn raise(number: Number) -> Real<E> {
        Real::constant(number.value)
    }
    fn end(self, inputs: &[Real<E>], outputs: &[Number], rule: Rule) -> Vec<Real<E>> {
        apply(inputs, outputs, rule)
    }
}

fn values_of<A: Engine, B: Engine>(numbers: &[Real<A>]) -> Few<Real<B>> {
    numbers
        .iter()
        .map(|number| Real::constant(number.value))
        .collect()
}

fn any_active<E: Engine>(numbers: &[Real<E>]) -> bool {
    numbers.iter().any(|number| number.is_active())
}

/// The outputs with the derivatives of every level.
pub fn apply<E: Engine>(inputs: &[Real<E>], outputs: &[Number], rule: Rule) -> Vec<Real<E>> {
    if !any_active(inputs) {
        return values_of(outputs).into_vec();
    }
    // At first order the level below is the plain one, and the rule serves as it is.
    if let Some(rule) = (&rule as &dyn Any).downcast_ref::<Rc<dyn Linear<Real<E::Below>>>>() {
        return E::through(inputs, &values_of(outputs), rule.clone());
    }
    let mut point: Vec<_> = inputs.iter().map(|&input| E::peel(input)).collect();
    let outputs = apply(&point, outputs, rule.clone());
    if !inputs.iter().any(|&input| E::varies(input)) {
        return outputs.into_iter().map(E::embed).collect();
    }
    if !any_active(&point) {
        point = Vec::new();
    }
    E::through(inputs, &outputs, Rc::new(Raised { rule, point }))
}

/// A plain rule as a map on the numbers of `E`.
struct Raised<E: Engine> {
    rule: Rule,
    /// The call's inputs; empty if they are constants of `E`, so that no curvature is needed.
    point: Vec<Real<E>>,
}

impl<E: Engine> Raised<E> {
    fn apply(
        &self,
        transposed: bool,
        vector: &[Real<E>],
        out: &mut [Real<E>],
    ) -> Result<(), Error> {
        let product = Product {
            rule: self.rule.clone(),
            transposed,
            point: self.point.len(),
            vector: values_of(vector),
            transposer: Transposer::new(),
        };
        let mut values = zeros(out.len());
        product.times(transposed, &product.vector, &mut values)?;
        out.copy_from_slice(&apply(
            &[&self.point, vector].concat(),
            &values,
            Rc::new(product),
        ));
        Ok(())
    }
}

impl<E: Engine> Linear<Real<E>> for Raised<E> {
    fn name(&self) -> &'static str {
        self.rule.name()
    }

    fn pullback(&self, seeds: &[Real<E>], adjoints: &mut [Real<E>]) -> Result<(), Error> {
        self.apply(true, seeds, adjoints)
    }

    fn pushforward(&self, tangents: &[Real<E>], outputs: &mut [Real<E>]) -> Result<(), Error> {
        self.apply(false, tangents, outputs)
    }
}

/// The derivative of `J(x) v` or `J(x)' v`, as a function of `x` followed by `v`.
struct Product {
    rule: Rule,
    transposed: bool,
    /// The length of `x`, or zero if it is constant.
    point: usize,
    vector: Few<Number>,
    transposer: Transposer<Number>,
}

impl Product {
    fn times(&self, transposed: bool, vector: &[Number], out: &mut [Number]) -> Result<(), Error> {
        if transposed {
            self.rule.pullback(vector, out)
        } else {
            self.rule.pushforward(vector, out)
        }
    }
}

impl Linear<Number> for Product {
    fn name(&self) -> &'static str {
        self.rule.name()
    }

    fn pullback(&self, weights: &[Number], adjoints: &mut [Number]) -> Result<(), Error> {
        let (by_point, by_vector) = adjoints.split_at_mut(self.point);
        if self.point > 0 {
            // The Hessian of each output is symmetric, so the two vectors can change places.
            let (seeds, tangents) = if self.transposed {
                (&self.vector[..], weights)
            } else {
                (weights, &self.vector[..])
            };
            self.rule
                .curvature(seeds, &zeros(seeds.len()), tangents, by_point)?;
        }
        self.times(!self.transposed, weights, by_vector)
    }

    fn pushforward(&self, tangents: &[Number], outputs: &mut [Number]) -> Result<(), Error> {
        let (of_point, of_vector) = tangents.split_at(self.point);
        match (self.point, self.transposed) {
            (0, transposed) => self.times(transposed, of_vector, outputs),
            (_, true) => self
                .rule
                .curvature(&self.vector, of_vector, of_point, outputs),
            (_, false) => self.transposer.apply(
                |weights, out| self.pullback(weights, out),
                tangents,
                outputs,
            ),
        }
    }

    fn curvature(
        &self,
        _: &[Number],
        seed_tangents: &[Number],
        _: &[Number],
        out: &mut [Number],
    ) -> Result<(), Error> {
        match self.point {
            0 => self.pullback(seed_tangents, out),
            _ => Err(Error::HvpNotSupported { rule: self.name() }),
        }
    }
}
