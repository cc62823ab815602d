//! The record of one evaluation.

use super::traced::Traced;
use crate::lifted::number::linear::{Linear, Number};
use crate::lifted::number::tape::{ACROSS_THREADS, CONFINED};
use crate::scalar::Float;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

/// One operation. Node 0 stands for every constant: its tangent is zero and its adjoint is ignored.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub parents: [u32; 2],
    pub first: [f64; 2],
    pub second: [f64; 3],
}

/// A call of a rule. Its outputs are nodes without parents.
pub(super) struct Call {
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
    pub(super) nodes: Vec<Node>,
    pub(super) calls: Vec<Call>,
}

thread_local!(static CURRENT: RefCell<Trace> = RefCell::default());

#[inline]
pub(super) fn with_current<R>(act: impl FnOnce(&mut Trace) -> R) -> R {
    CURRENT.with_borrow_mut(act)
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
