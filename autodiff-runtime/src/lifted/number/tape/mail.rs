//! Adjoints that pass between the tapes of one derivative, which has several if it has a parallel loop.
//!
//! A tape writes only its own adjoints. What it owes another waits as mail, and is delivered in
//! an order that does not depend on the threads.

use super::Slot;
use crate::lifted::number::{Engine, Real};
use std::collections::BTreeMap;

/// What a tape knows of the others of its derivative.
pub(super) struct Kin {
    /// Whether it records one piece of a parallel loop, and so must be able to change threads.
    pub is_piece: bool,
    /// How many pieces its loops may yet be cut into.
    pub share: usize,
    /// The ids of the pieces of its loops, at any depth.
    pub descendants: Vec<u32>,
    /// In the order of their nodes.
    pub crossings: Vec<Crossing>,
}

/// An operand on another tape. Its node names itself instead, so a sweep leaves what is owed in the node's own adjoint.
pub(super) struct Crossing {
    pub node: u32,
    pub tape: u32,
    pub index: u32,
}

/// Additions to the adjoints of one tape, by index.
pub(super) type Letters<E> = Vec<(u32, Real<E>)>;

/// By the id of the tape that it is for.
#[derive(Default)]
pub(super) struct Mail<E: Engine>(pub BTreeMap<u32, Letters<E>>);

impl<E: Engine> Mail<E> {
    pub fn post(&mut self, tape: u32, index: u32, adjoint: Real<E>) {
        self.0.entry(tape).or_default().push((index, adjoint));
    }

    #[cold]
    pub fn post_to(&mut self, slot: Slot, adjoint: Real<E>) {
        self.post(slot.tape(), slot.index(), slot.weigh(adjoint));
    }
}
