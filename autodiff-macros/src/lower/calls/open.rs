//! Calls whose type only later code tells, as in `let points = pairs.collect(); Curve::through(points)`.
//!
//! Such a call gives a placeholder. When that meets a type, the function is lowered again, and the
//! call then has the type as its hint. If it never does, the call is left to rustc.

use crate::ir::Decline;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use crate::syntax::text;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use syn::Expr;

/// One such call.
#[derive(Default)]
pub struct Site(RefCell<Answer>);

#[derive(Clone, Default)]
enum Answer {
    #[default]
    Awaited,
    Known(Shape),
    Lacking,
}

/// The sites of a function that is being lowered, by their text. Tokens from a file have no positions.
#[derive(Default)]
pub struct Sites {
    known: HashMap<(String, usize), Rc<Site>>,
    /// How often this lowering has met each text.
    counts: HashMap<String, usize>,
    awaited: Vec<Rc<Site>>,
}

impl Site {
    /// Ends this lowering of the function, whose code is of no use without the call's.
    pub fn learn<T>(&self, shape: &Shape) -> Lowered<T> {
        if !matches!(shape, Shape::Unknown | Shape::Foreign(_)) {
            self.0.replace(Answer::Known(shape.clone()));
        }
        Err(Failure::Limit(Decline::whole(
            "the type of a call is not written near it",
        )))
    }
}

impl Lowerer {
    /// Lowers a function's body, again and again until each of its sites has an answer.
    pub fn with_open_types(
        &mut self,
        mut lower: impl FnMut(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let (outer, start) = (std::mem::take(&mut self.calls.sites), self.block.len());
        let result = loop {
            let result = lower(self);
            let awaited = std::mem::take(&mut self.calls.sites.awaited);
            if awaited.is_empty() {
                break result;
            }
            if awaited
                .iter()
                .all(|it| matches!(*it.0.borrow(), Answer::Awaited))
            {
                awaited
                    .iter()
                    .for_each(|it| drop(it.0.replace(Answer::Lacking)));
            }
            self.calls.sites.counts.clear();
            self.block.truncate(start);
        };
        self.calls.sites = outer;
        result
    }

    /// Lowers a call, which may say that it needs to know its type.
    pub fn inferring(
        &mut self,
        call: &Expr,
        hint: &Shape,
        lower: impl Fn(&mut Self, &Shape) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let start = self.block.len();
        let reason = match lower(self, hint) {
            Err(Failure::Untyped(reason)) => reason,
            other => return other,
        };
        if !hint.is_unknown() || self.frame.context.function().is_none() {
            return refuse(reason);
        }
        self.block.truncate(start);
        let (sites, text) = (&mut self.calls.sites, text(call));
        let count = sites.counts.entry(text.clone()).or_default();
        *count += 1;
        let site = sites.known.entry((text, *count)).or_default().clone();
        let answer = site.0.borrow().clone();
        match answer {
            Answer::Awaited => {
                sites.awaited.push(site.clone());
                Ok(Value::Open(site))
            }
            Answer::Known(shape) => match lower(self, &shape) {
                Err(Failure::Untyped(reason)) => refuse(reason),
                other => other,
            },
            Answer::Lacking => refuse(reason),
        }
    }
}
