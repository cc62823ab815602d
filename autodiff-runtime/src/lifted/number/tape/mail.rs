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
    /// The position of the last crossing for each remainder of an index. Its length is a power of two.
    recent: Vec<u32>,
}

impl Kin {
    pub fn new(is_piece: bool, share: usize) -> Box<Kin> {
        Box::new(Kin {
            is_piece,
            share,
            descendants: Vec::new(),
            crossings: Vec::new(),
            recent: Vec::new(),
        })
    }

    /// Notes the crossing, or gives the node of a recent one to the same place. So a parameter that
    /// every iteration uses costs a piece one letter, which matters since one thread delivers them all.
    #[inline]
    pub fn cross(&mut self, new: Crossing) -> Option<u32> {
        const MOST_RECENT: usize = 1 << 16;
        if self.recent.len() <= self.crossings.len() && self.recent.len() < MOST_RECENT {
            self.recent = vec![u32::MAX; (4 * self.recent.len()).max(64)];
        }
        let remainder = new.index as usize & (self.recent.len() - 1);
        let position = &mut self.recent[remainder];
        match self.crossings.get(*position as usize) {
            Some(it) if (it.tape, it.index) == (new.tape, new.index) => Some(it.node),
            _ => {
                *position = self.crossings.len() as u32;
                self.crossings.push(new);
                None
            }
        }
    }
}

/// A node that stands for one on another tape. It is its own operand, so a sweep leaves its adjoint in place.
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
