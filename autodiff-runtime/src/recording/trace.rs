//! The record of one evaluation.

use super::traced::Traced;
use crate::lifted::number::linear::{Few, Linear, Number};
use crate::lifted::number::tape::{ACROSS_THREADS, CONFINED};
use crate::scalar::Float;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

/// One operation. Node 0 stands for every constant: its tangent is zero and its adjoint is ignored.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub parents: [u32; 2],
    pub first: [f64; 2],
    pub second: [f64; 3],
}

impl Node {
    /// Which of its second partials are not zero everywhere.
    pub fn curves(&self) -> [bool; 3] {
        self.second.map(|it| !super::partials::is_straight(it))
    }
}

/// A node that copies one of two others, as `max` does.
pub(crate) struct Choice {
    pub node: u32,
    /// In an order that does not tell which won.
    pub candidates: [u32; 2],
}

/// A call of a rule. Its outputs are nodes without parents.
pub(crate) struct Call {
    pub inputs: Vec<usize>,
    pub outputs: Range<usize>,
    pub rule: Rc<dyn Linear<Number>>,
}

/// The default is the trace of a thread that is not recording.
#[derive(Default)]
pub struct Trace {
    /// What new numbers carry, and what those from before the first [`Trace::rewind`] do.
    pub(super) id: u32,
    first_id: u32,
    pub(crate) nodes: Vec<Node>,
    pub(crate) calls: Vec<Call>,
    /// Kept only by a trace that is made [`Trace::for_a_pattern`].
    pub(crate) choices: Option<Vec<Choice>>,
}

thread_local!(static CURRENT: RefCell<Trace> = RefCell::default());

#[inline]
pub(super) fn with_current<R>(act: impl FnOnce(&mut Trace) -> R) -> R {
    CURRENT.with_borrow_mut(act)
}

/// Whether the thread's trace must show all that could depend on what, and not only what does here.
#[inline]
pub(crate) fn is_for_a_pattern() -> bool {
    with_current(|trace| trace.choices.is_some())
}

/// Whether a rule on the thread's trace states its pattern.
pub(crate) fn has_a_stated_pattern() -> bool {
    let rules = with_current(|trace| Few::from_iter(trace.calls.iter().map(|it| it.rule.clone())));
    rules.iter().any(|it| it.pattern().is_some())
}

/// While it lives, the thread records on the trace that it was made from.
pub struct Open {
    interrupted: Option<Trace>,
}

impl Open {
    pub fn close(mut self) -> Trace {
        self.restore().unwrap_or_default()
    }

    fn restore(&mut self) -> Option<Trace> {
        let interrupted = self.interrupted.take()?;
        Some(with_current(|current| {
            std::mem::replace(current, interrupted)
        }))
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.restore();
    }
}

fn new_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed) % (CONFINED - 1) + 1
}

impl Trace {
    pub fn new() -> Trace {
        let id = new_id();
        Trace {
            id,
            first_id: id,
            nodes: vec![Node::default()],
            calls: Vec::new(),
            choices: None,
        }
    }

    pub fn for_a_pattern() -> Trace {
        Trace {
            choices: Some(Vec::new()),
            ..Trace::new()
        }
    }

    /// Makes this the thread's current trace.
    pub fn open(mut self) -> Open {
        with_current(|current| std::mem::swap(current, &mut self));
        Open {
            interrupted: Some(self),
        }
    }

    pub fn variable<F: Float>(&mut self, value: F) -> Traced<F> {
        self.push(value, Node::default())
    }

    #[inline]
    pub(super) fn push<F>(&mut self, value: F, node: Node) -> Traced<F> {
        let index = u32::try_from(self.nodes.len());
        self.nodes.push(node);
        Traced {
            value,
            node: index.expect("a recording holds at most 2^32 operations"),
            trace: self.id,
        }
    }

    #[inline]
    pub(super) fn node_of<F>(&self, number: Traced<F>) -> u32 {
        assert!(
            number.node == 0
                || number.trace == self.id
                || number.trace == self.first_id && self.id != CONFINED,
            "a number from a recording was used on another thread, or outside that recording, \
             or a rule kept it from one use to the next. Across threads, {ACROSS_THREADS}"
        );
        number.node
    }

    pub(super) fn call(
        &mut self,
        inputs: Vec<usize>,
        values: &[f64],
        rule: Rc<dyn Linear<Number>>,
    ) -> Vec<Traced<f64>> {
        let outputs = self.nodes.len()..self.nodes.len() + values.len();
        self.calls.push(Call {
            inputs,
            outputs,
            rule,
        });
        values.iter().map(|&value| self.variable(value)).collect()
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets all but the first `length` nodes. The numbers of the others are refused from then on.
    pub fn rewind(&mut self, length: usize) {
        self.id = new_id();
        self.nodes.truncate(length);
        self.calls.retain(|call| call.outputs.start < length);
    }
}
