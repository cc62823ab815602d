//! The closure of a sparse macro, in each form that a plan runs it in.
//!
//! The forms are arms of one closure, because only one can own the captures.

use super::graph::Recorder;
use crate::call_site::Point;
use crate::recording::Evaluation;

pub enum Request<'a, X: ?Sized> {
    /// Record it with the lifted engine.
    Recording,
    /// Tell the recorder its graph. The `X` has the node of each float of the point.
    Graph(&'a X, &'a Recorder),
    /// Write the partials and the log of decisions.
    Partials(&'a mut [f64], &'a mut [u64]),
}

pub enum Reply<Y> {
    Recording(Y, Box<Evaluation>),
    Graph {
        result: Y,
        /// A copy of the result that has the node of each of its floats.
        nodes: Y,
        /// Whether a node's number may have passed through an `f32`.
        has_single_precision: bool,
    },
    Written,
    /// The compiled engine has declined.
    NotCompiled,
}

impl<Y: Point> Reply<Y> {
    /// The same with each result as a list.
    pub(crate) fn flattened(self) -> Reply<Vec<f64>> {
        match self {
            Reply::Recording(value, evaluation) => Reply::Recording(value.floats(), evaluation),
            Reply::Graph {
                result,
                nodes,
                has_single_precision,
            } => Reply::Graph {
                result: result.floats(),
                nodes: nodes.floats(),
                has_single_precision,
            },
            Reply::Written => Reply::Written,
            Reply::NotCompiled => Reply::NotCompiled,
        }
    }
}

/// What a closure is given besides the request.
pub struct Arguments<'a, X: ?Sized, C: ?Sized> {
    pub point: &'a X,
    pub constants: &'a C,
}

impl<X: ?Sized, C: ?Sized> Clone for Arguments<'_, X, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<X: ?Sized, C: ?Sized> Copy for Arguments<'_, X, C> {}

pub(crate) type Function<'a, X, C, Y> =
    Box<dyn FnMut(Arguments<X, C>, Request<X>) -> Reply<Y> + 'a>;
