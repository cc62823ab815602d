//! What the plans of a Jacobian and of a Hessian share: choosing a route, and keeping to the pattern.
//!
//! Each evaluation has a pattern of its own, which is exact. It is nearly always the plan's. If not,
//! its entries are moved to their places, so an entry that the plan lacks cannot disturb another.

use super::compiled::{Outcome, Path};
use super::detection;
use super::function::{Arguments, Function, Reply, Request};
use super::graph::{Graph, Order, Recorder};
use super::pattern::Pattern;
use super::recorded::{self, Colouring};
use crate::Error;
use crate::call_site::Point;
use crate::lifted::value::{Bare, Convert, Mismatch};
use crate::recording::Evaluation;
use std::borrow::Borrow;
use std::cell::RefCell;
use std::rc::Rc;

pub(crate) struct Plan<'a, X: Point + ?Sized, C: ?Sized, Y> {
    source: Source<'a, X, C, Y>,
    /// The start and its result, whose shapes every later one must have.
    start: <X as Convert<Bare, Bare>>::Owned,
    result: Y,
    pub pattern: Rc<Pattern>,
    kept: RefCell<Kept>,
}

struct Source<'a, X: ?Sized, C: ?Sized, Y> {
    function: RefCell<Function<'a, X, C, Y>>,
    order: Order,
}

/// What one evaluation leaves for the next.
#[derive(Default)]
struct Kept {
    path: Option<Path>,
    colouring: Option<Colouring>,
    weights: Vec<f64>,
    values: Vec<f64>,
}

impl<X: Point + ?Sized, C: ?Sized, Y: Point> Source<'_, X, C, Y> {
    fn call(&self, at: Arguments<X, C>, request: Request<X>) -> Reply<Y> {
        self.function.borrow_mut()(at, request)
    }

    fn partials(&self, at: Arguments<X, C>) -> impl Fn(&mut [f64], &mut [u64]) {
        move |partials, log| _ = self.call(at, Request::Partials(partials, log))
    }

    /// The result and the path of the compiled code, if there is such code.
    fn path(&self, at: Arguments<X, C>, known: Option<&Rc<Pattern>>) -> Option<(Y, Path)> {
        let (inputs, numbered) = (at.point.count(), at.point.with((1..).map(f64::from)));
        let recorder = Recorder::new(inputs);
        let request = Request::Graph(numbered.borrow(), &recorder);
        let Reply::Graph {
            result,
            nodes,
            has_single_precision,
        } = self.call(at, request)
        else {
            return None;
        };
        let mut graph = recorder.finish()?;
        if has_single_precision && graph.len() > 1 << f32::MANTISSA_DIGITS {
            return None;
        }
        Y::visit(&nodes, &mut |node| graph.outputs.push(node.value as u32));
        let pattern = self.pattern(&graph, known);
        let path = Path::new(graph, pattern, self.order, &self.partials(at))?;
        Some((result, path))
    }

    fn record(&self, at: Arguments<X, C>) -> (Y, Box<Evaluation>, Graph) {
        let Reply::Recording(result, evaluation) = self.call(at, Request::Recording) else {
            unreachable!("every closure can be recorded")
        };
        let graph = recorded::graph(&evaluation, self.order);
        (result, evaluation, graph)
    }

    /// The graph's pattern, which is the known one itself if they are equal.
    fn pattern(&self, graph: &Graph, known: Option<&Rc<Pattern>>) -> Rc<Pattern> {
        let found = detection::pattern(graph, self.order);
        (known.filter(|it| ***it == found).cloned()).unwrap_or_else(|| found.into())
    }

    /// The result and the pattern at a point.
    fn analyse(&self, at: Arguments<X, C>) -> (Y, Rc<Pattern>, Kept) {
        let mut kept = Kept::default();
        if let Some((result, path)) = self.path(at, None) {
            let pattern = kept.path.insert(path).pattern.clone();
            return (result, pattern, kept);
        }
        let (result, _, graph) = self.record(at);
        let pattern = self.pattern(&graph, None);
        kept.colouring = Some(Colouring::new(graph, pattern.clone(), self.order));
        (result, pattern, kept)
    }
}

impl<'a, X: Point + ?Sized, C: ?Sized, Y: Point> Plan<'a, X, C, Y> {
    pub fn new(function: Function<'a, X, C, Y>, order: Order, start: Arguments<X, C>) -> Self {
        let source = Source {
            function: RefCell::new(function),
            order,
        };
        let (result, pattern, kept) = source.analyse(start);
        Plan {
            source,
            start: start.point.copy(),
            result,
            pattern,
            kept: RefCell::new(kept),
        }
    }

    pub fn cover(&mut self, at: Arguments<X, C>) -> Result<(), Error> {
        same_shape("point", self.start.borrow(), at.point)?;
        let (result, pattern, kept) = self.source.analyse(at);
        same_shape("result", &self.result, &result)?;
        // An evaluation whose own pattern is the plan's need not move its entries.
        let union = self.pattern.union(&pattern);
        self.pattern = if union == *pattern {
            pattern
        } else {
            union.into()
        };
        self.kept = RefCell::new(kept);
        Ok(())
    }

    /// A Jacobian has no weights.
    pub fn evaluate(
        &self,
        at: Arguments<X, C>,
        weights: Option<&Y>,
        values: &mut [f64],
    ) -> Result<(), Error> {
        let (source, kept) = (&self.source, &mut *self.kept.borrow_mut());
        same_shape("point", self.start.borrow(), at.point)?;
        Mismatch::lengths(self.pattern.len(), values.len())
            .map_err(|mismatch| wrong_shape("list of values", mismatch))?;
        if let Some(weights) = weights {
            same_shape("weight", &self.result, weights)?;
            kept.weights.resize(weights.count(), 0.0);
            let mut places = kept.weights.iter_mut();
            Y::visit(weights, &mut |it| {
                places
                    .next()
                    .into_iter()
                    .for_each(|place| *place = it.value)
            });
        }

        if let Some(path) = &mut kept.path {
            path.run(&source.partials(at));
            if path.outcome() == Outcome::AnotherPath
                && let Some((result, other)) = source.path(at, Some(&self.pattern))
            {
                same_shape("result", &self.result, &result)?;
                *path = other;
            }
            if path.outcome() == Outcome::Fits {
                if Rc::ptr_eq(&path.pattern, &self.pattern) {
                    return path.evaluate(&kept.weights, values);
                }
                kept.values.resize(path.pattern.len(), 0.0);
                path.evaluate(&kept.weights, &mut kept.values)?;
                return self.place(&path.pattern, &kept.values, values);
            }
        }

        let (result, evaluation, graph) = source.record(at);
        same_shape("result", &self.result, &result)?;
        kept.colouring.take_if(|it| it.graph != graph);
        let colouring = kept.colouring.get_or_insert_with(|| {
            let pattern = source.pattern(&graph, Some(&self.pattern));
            Colouring::new(graph, pattern, source.order)
        });
        kept.values.resize(colouring.pattern.len(), 0.0);
        colouring.evaluate((&evaluation, source.order), &kept.weights, &mut kept.values)?;
        self.place(&colouring.pattern, &kept.values, values)
    }

    /// Moves entries from an evaluation's own pattern to the plan's. Nothing is written if one is missing.
    fn place(&self, own: &Rc<Pattern>, found: &[f64], values: &mut [f64]) -> Result<(), Error> {
        if Rc::ptr_eq(own, &self.pattern) {
            values.copy_from_slice(found);
            return Ok(());
        }
        let needed = own.entries().zip(found).filter(|(_, value)| **value != 0.0);
        let mut places = needed.map(|((row, column), &value)| {
            let entry = self.pattern.position(row, column);
            Ok((entry.ok_or(Error::StalePattern { row, column })?, value))
        });
        places.clone().try_for_each(|it| it.map(drop))?;
        values.fill(0.0);
        places.try_for_each(|it| it.map(|(entry, value)| values[entry] = value))
    }
}

fn same_shape<T: Point + ?Sized>(what: &'static str, planned: &T, given: &T) -> Result<(), Error> {
    T::walk(planned, given, &mut |_| {}).map_err(|mismatch| wrong_shape(what, mismatch))
}

#[cold]
fn wrong_shape(what: &'static str, mismatch: Mismatch) -> Error {
    let difference = match mismatch {
        Mismatch::Length(planned, given) => format!("length {given} where the plan has {planned}"),
        Mismatch::Dimensions([rows, columns], [given_rows, given_columns]) => {
            format!("size {given_rows}x{given_columns} where the plan has {rows}x{columns}")
        }
        Mismatch::Variant => "another enum variant than the plan has".to_owned(),
        Mismatch::Keys => "other keys than the plan has".to_owned(),
    };
    Error::WrongShape { what, difference }
}
