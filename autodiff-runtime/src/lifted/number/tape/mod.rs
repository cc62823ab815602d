//! The tape of reverse mode, and how it is written.
//!
//! Each operation on two active numbers is a node and has a slot. Inputs, and the outputs of whole
//! calls, have slots and no nodes, so that a matrix of any size costs the tape one entry.

#[cfg_attr(not(feature = "rayon"), allow(dead_code))]
mod mail;
#[cfg(feature = "rayon")]
pub(crate) mod pieces;
mod slot;
mod sweep;
mod threads;

pub use slot::Slot;
pub use sweep::{Adjoints, Sweep};
pub(crate) use threads::release;

use super::{Engine, Real};
use crate::scalar::Scalar;
use mail::{Crossing, Kin};
use std::marker::PhantomData;
use std::mem;
use std::sync::atomic::{AtomicU32, Ordering};
use threads::{Tapes, at_first_order, with_tapes};

/// One operation. An absent operand points at slot 0, whose adjoint nobody reads.
#[derive(Clone, Copy)]
struct Node<E: Engine> {
    partials: [Real<E>; 2],
    operands: [u32; 2],
}

/// The id of a tape that is [confined](super::Confined), which no number has.
pub(crate) const CONFINED: u32 = u32::MAX;

type Local<E> = Box<dyn FnMut(&mut Adjoints<E>)>;
type Portable<E> = Box<dyn FnMut(&mut Adjoints<E>) + Send>;

enum Pullback<E: Engine> {
    Local(Local<E>),
    Portable(Portable<E>),
}

/// What stands between two runs of nodes.
struct Pause<P> {
    /// How many nodes came before.
    nodes: usize,
    /// How many slots it handed out.
    slots: usize,
    pullback: Option<P>,
}

#[cfg(feature = "rayon")]
impl<P> Pause<P> {
    fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> Pause<Q> {
        Pause {
            nodes: self.nodes,
            slots: self.slots,
            pullback: self.pullback.map(convert),
        }
    }
}

struct Tape<E: Engine> {
    /// A node's slot is this one, offset by the node's position. It is passive while nothing is recorded.
    base: Slot,
    nodes: Vec<Node<E>>,
    pauses: Vec<Pause<Pullback<E>>>,
    /// Zeros, kept from the last sweep.
    adjoints: Vec<Real<E>>,
    /// Absent while it is its derivative's only tape.
    kin: Option<Box<Kin>>,
}

impl<E: Engine> Tape<E> {
    const IDLE: Self = Tape {
        base: Slot::PASSIVE,
        nodes: Vec::new(),
        pauses: Vec::new(),
        adjoints: Vec::new(),
        kin: None,
    };

    /// The next slot to be handed out.
    #[inline(always)]
    fn next(&self) -> Slot {
        self.base.fresh().offset(self.nodes.len())
    }

    #[inline(always)]
    fn holds(&self, [a, b]: [Slot; 2]) -> bool {
        self.base.shares_tape(a, b)
    }

    #[inline(always)]
    fn push_within_capacity(&mut self, node: Node<E>) -> Option<Slot> {
        let slot = self.next();
        (self.nodes.len() < self.nodes.capacity()).then(|| {
            self.nodes.push(node);
            slot
        })
    }

    fn push(&mut self, node: Node<E>) -> Slot {
        if self.nodes.len() == self.nodes.capacity() {
            self.grow();
        }
        let slot = self.next();
        self.nodes.push(node);
        slot
    }

    /// The index of a node that stands for the one at this index of another tape.
    fn stand_in(&mut self, tape: u32, index: u32) -> u32 {
        let node = self.next().index();
        let kin = match &mut self.kin {
            Some(kin) if self.base.tape() != CONFINED => kin,
            _ => wrong_tape(),
        };
        if let Some(earlier) = kin.cross(Crossing { node, tape, index }) {
            return earlier;
        }
        self.push(Node {
            partials: [1.0, 0.0].map(Real::constant),
            operands: [node, 0],
        });
        node
    }

    fn is_piece(&self) -> bool {
        self.kin.as_ref().is_some_and(|kin| kin.is_piece)
    }

    /// How many more slots have an index, once all the nodes that fit are there.
    fn room(&self) -> usize {
        ((u32::MAX - self.base.index()) as usize).saturating_sub(self.nodes.capacity())
    }

    fn grow(&mut self) {
        let least = if self.is_piece() { 16 } else { 1024 };
        let more = self.nodes.len().max(least).min(self.room());
        if more == 0 || self.nodes.try_reserve_exact(more).is_err() {
            self.overflow();
        }
    }

    #[cold]
    fn overflow(&self) -> ! {
        let length = self.nodes.len();
        let megabytes = (length * size_of::<Node<E>>()) >> 20;
        panic!(
            "the tape cannot grow past {length} operations ({megabytes} MiB): \
             use `checkpoint` for a long loop, or differentiate the terms of a sum one by one"
        );
    }

    fn mark(&self) -> Mark {
        Mark {
            nodes: self.nodes.len(),
            pauses: self.pauses.len(),
            slots: self.next().index() as usize,
        }
    }
}

/// Records an operation on these active operands.
#[inline(always)]
fn push<E: Engine>(operands: [Slot; 2], node: Node<E>) -> Slot {
    if <Real<E>>::ORDER == 0 {
        let pushed = at_first_order(
            #[inline(always)]
            |tape| {
                tape.holds(operands)
                    .then(|| tape.push_within_capacity(node))?
            },
        );
        if let Some(slot) = pushed {
            return slot;
        }
        unlikely();
    }
    let [a, b] = operands.map(Slot::tape);
    let [by_a, by_b] = node.partials;
    push_slowly(a, b, by_a, by_b, node.operands).fresh()
}

/// Tells the optimiser that the branch it stands in is rarely taken.
#[cold]
#[inline]
fn unlikely() {}

/// The arguments are taken apart so that they stay in registers on the way that does not come here.
#[inline(never)]
fn push_slowly<E: Engine>(
    a: u32,
    b: u32,
    by_a: Real<E>,
    by_b: Real<E>,
    mut operands: [u32; 2],
) -> Slot {
    with_tapes(|Tapes { recording, .. }| {
        for (operand, tape) in operands.iter_mut().zip([a, b]) {
            if tape != recording.base.tape() && *operand != 0 {
                *operand = recording.stand_in(tape, *operand);
            }
        }
        let partials = [by_a, by_b];
        recording.push(Node { partials, operands })
    })
}

/// What to do about a number that is refused on another thread.
pub(crate) const ACROSS_THREADS: &str = match cfg!(feature = "rayon") {
    true => {
        "use rayon's iterators or `join`, and pass results out by `sum`, `reduce`, `collect` or `&mut` items"
    }
    false => {
        "for rayon's iterators and `join`, turn on the feature `rayon` of autodiff-runtime; \
         otherwise call a derivative on each thread and add up the results"
    }
};

#[cold]
fn wrong_tape() -> ! {
    panic!(
        "an active value was used outside the reverse derivative that made it, such as on another \
         thread: {ACROSS_THREADS}"
    )
}

/// Makes `count` adjacent slots with no operands, for inputs or for the outputs of a whole call.
pub fn new_slots<E: Engine>(count: usize) -> Slot {
    with_tapes::<E, _>(|Tapes { recording, .. }| {
        if !recording.base.is_active() || recording.base.tape() == CONFINED {
            wrong_tape();
        }
        if count > recording.room() {
            recording.overflow();
        }
        let first = recording.next();
        recording.base = recording.base.offset(count);
        recording.pauses.push(Pause {
            nodes: recording.nodes.len(),
            slots: count,
            pullback: None,
        });
        first
    })
}

/// Records a whole call, once its outputs have their [`new_slots`].
///
/// In each sweep `pullback` reads the outputs' adjoints and adds to those of the inputs.
/// A caller that may be `in_piece` needs `push_portable_call`.
pub fn push_call<E: Engine>(pullback: impl FnMut(&mut Adjoints<E>) + 'static) {
    assert!(
        !in_piece::<E>(),
        "this call cannot be differentiated inside a parallel loop: use a serial one"
    );
    push_pullback(Pullback::Local(Box::new(pullback)));
}

/// The same for a pullback that any thread can run.
pub(crate) fn push_portable_call<E: Engine>(
    pullback: impl FnMut(&mut Adjoints<E>) + Send + 'static,
) {
    push_pullback(Pullback::Portable(Box::new(pullback)));
}

/// Whether the tape that is recording is that of a piece of a parallel loop.
#[inline]
pub(crate) fn in_piece<E: Engine>() -> bool {
    cfg!(feature = "rayon") && with_tapes::<E, _>(|tapes| tapes.recording.is_piece())
}

/// Changes the id of the tape that is recording. It is zero if there is none.
pub(crate) fn rename<E: Engine>(change: &mut dyn FnMut(u32) -> u32) {
    with_tapes::<E, _>(|tapes| {
        let base = &mut tapes.recording.base;
        *base = Slot::first_of(change(base.tape())).offset(base.index() as usize);
    });
}

fn push_pullback<E: Engine>(pullback: Pullback<E>) {
    with_tapes::<E, _>(|Tapes { recording, .. }| {
        let nodes = recording.nodes.len();
        let outputs = recording
            .pauses
            .pop_if(|last| last.nodes == nodes && last.pullback.is_none());
        recording.pauses.push(Pause {
            nodes,
            slots: outputs.map_or(0, |outputs| outputs.slots),
            pullback: Some(pullback),
        });
    });
}

/// A point on a tape, by how much came before it.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    nodes: usize,
    pauses: usize,
    slots: usize,
}

/// The end of the tape that is recording.
pub fn mark<E: Engine>() -> Mark {
    with_tapes::<E, _>(|tapes| tapes.recording.mark())
}

/// While it lives, `Reverse<E>` numbers on this thread record on a tape of its own.
pub struct Recorder<E: Engine> {
    /// The tape that was recording before, which a derivative called from unmarked code interrupts.
    interrupted: Option<Tape<E>>,
    stays_on_thread: PhantomData<*const ()>,
}

impl<E: Engine> Recorder<E> {
    pub fn start() -> Self {
        let mut tape = with_tapes(|tapes| tapes.spare.pop()).unwrap_or(Tape::IDLE);
        tape.base = Slot::first_of(new_id()).offset(1);
        Recorder {
            interrupted: Some(swap_in(tape)),
            stays_on_thread: PhantomData,
        }
    }

    pub fn finish(mut self) -> Sweep<E> {
        let interrupted = self.interrupted.take().expect("a recorder stops once");
        Sweep::new(swap_in(interrupted))
    }
}

fn new_id() -> u32 {
    static LAST_ID: AtomicU32 = AtomicU32::new(1);
    (LAST_ID.fetch_add(1, Ordering::Relaxed)).clamp(1, CONFINED - 1)
}

fn swap_in<E: Engine>(tape: Tape<E>) -> Tape<E> {
    with_tapes(|tapes| mem::replace(&mut tapes.recording, tape))
}

impl<E: Engine> Drop for Recorder<E> {
    fn drop(&mut self) {
        // Only after a panic, whose cause may be the tape's size: its memory is not kept.
        drop(self.interrupted.take().map(swap_in));
    }
}
