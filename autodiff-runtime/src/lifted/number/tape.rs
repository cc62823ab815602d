//! The tapes of a thread: one stack for each engine, with memory that outlives a derivative.

use super::{Engine, Plain, Real};
use crate::scalar::Scalar;
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::sync::atomic::{AtomicU32, Ordering};

/// An active number's place: which tape, and which of its nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    /// The tape's id, then the node's index.
    place: u64,
    /// The number's derivative by that node. At first order an operation on one active operand
    /// changes only this, and records nothing.
    weight: f64,
}

impl Slot {
    pub const PASSIVE: Slot = Slot {
        place: 0,
        weight: 1.0,
    };

    #[inline(always)]
    fn new(tape: u32, index: u32) -> Slot {
        Slot {
            place: u64::from(tape) << 32 | u64::from(index),
            weight: 1.0,
        }
    }

    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.place != 0
    }

    #[inline(always)]
    fn tape(self) -> u32 {
        (self.place >> 32) as u32
    }

    #[inline(always)]
    fn index(self) -> u32 {
        self.place as u32
    }

    /// The slot that was handed out `count` places after this one.
    #[inline(always)]
    pub fn offset(self, count: usize) -> Slot {
        Slot {
            place: self.place + count as u64,
            ..self
        }
    }

    /// The slot of a function of this number alone.
    #[inline(always)]
    pub(super) fn through<E: Engine>(self, slope: Real<E>) -> Slot {
        match <Real<E>>::ORDER {
            0 => Slot {
                weight: self.weigh(slope).value,
                ..self
            },
            _ => push(
                [self, self],
                Node {
                    partials: [slope, Real::constant(0.0)],
                    operands: [self.index(), 0],
                },
            ),
        }
    }

    /// The slot of a function of two active numbers.
    #[inline(always)]
    pub(super) fn join<E: Engine>([a, b]: [Slot; 2], [by_a, by_b]: [Real<E>; 2]) -> Slot {
        push(
            [a, b],
            Node {
                partials: [a.weigh(by_a), b.weigh(by_b)],
                operands: [a.index(), b.index()],
            },
        )
    }

    /// Turns a derivative by the number into one by its node.
    #[inline(always)]
    fn weigh<E: Engine>(self, derivative: Real<E>) -> Real<E> {
        match <Real<E>>::ORDER {
            0 => derivative.scale(Real::constant(self.weight)),
            _ => derivative,
        }
    }
}

/// One operation. An absent operand points at node 0, whose adjoint nobody reads.
#[derive(Clone, Copy)]
struct Node<E: Engine> {
    partials: [Real<E>; 2],
    operands: [u32; 2],
}

impl<E: Engine> Node<E> {
    const LEAF: Self = Node {
        partials: [Real::constant(0.0); 2],
        operands: [0; 2],
    };
}

type Pullback<E> = Box<dyn FnMut(&mut Adjoints<E>)>;

struct Tape<E: Engine> {
    /// Zero while nothing is being recorded.
    id: u32,
    nodes: Vec<Node<E>>,
    /// Whole calls, each with the number of nodes that existed when it returned.
    calls: Vec<(usize, Pullback<E>)>,
    adjoints: Vec<Real<E>>,
}

impl<E: Engine> Tape<E> {
    const IDLE: Self = Tape {
        id: 0,
        nodes: Vec::new(),
        calls: Vec::new(),
        adjoints: Vec::new(),
    };

    #[inline(always)]
    fn push(&mut self, node: Node<E>) -> Slot {
        if self.nodes.len() == self.nodes.capacity() {
            self.grow();
        }
        let slot = Slot::new(self.id, self.nodes.len() as u32);
        self.nodes.push(node);
        slot
    }

    #[cold]
    fn grow(&mut self) {
        let length = self.nodes.len();
        let more = length.max(1024).min(u32::MAX as usize - length);
        if more == 0 || self.nodes.try_reserve_exact(more).is_err() {
            let megabytes = (length * size_of::<Node<E>>()) >> 20;
            panic!(
                "the tape cannot grow past {length} operations ({megabytes} MiB): \
                 use `checkpoint` for a long loop, or differentiate the terms of a sum one by one"
            );
        }
    }
}

struct Tapes<E: Engine> {
    recording: Tape<E>,
    /// Emptied tapes, kept for their memory.
    spare: Vec<Tape<E>>,
}

impl<E: Engine> Tapes<E> {
    const NONE: Self = Tapes {
        recording: Tape::IDLE,
        spare: Vec::new(),
    };
}

trait AnyTapes: Any {
    fn release(&mut self);
}

impl<E: Engine> AnyTapes for Tapes<E> {
    fn release(&mut self) {
        self.spare = Vec::new();
    }
}

thread_local! {
    // Without a destructor, no operation has to ask whether that has run. `CLEANUP` stands in for it.
    static FIRST_ORDER: ManuallyDrop<RefCell<Tapes<Plain>>> = const { ManuallyDrop::new(RefCell::new(Tapes::NONE)) };
    static CLEANUP: Cleanup = const { Cleanup };
    // A static cannot be generic, so the other engines are looked up by type.
    static HIGHER_ORDER: RefCell<Vec<(TypeId, Box<dyn AnyTapes>)>> = const { RefCell::new(Vec::new()) };
}

struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        FIRST_ORDER.with(|tapes| tapes.borrow_mut().release());
    }
}

/// `action` must not compute with lifted numbers, which would borrow the tapes again.
#[inline(always)]
fn with_tapes<E: Engine, R>(action: impl FnOnce(&mut Tapes<E>) -> R) -> R {
    let run =
        |tapes: &mut dyn Any| action(tapes.downcast_mut().expect("tapes are filed by engine"));
    let engine = TypeId::of::<E>();
    if engine == TypeId::of::<Plain>() {
        return FIRST_ORDER.with(|tapes| run(&mut *tapes.borrow_mut()));
    }
    HIGHER_ORDER.with_borrow_mut(|all| {
        let at = all
            .iter()
            .position(|(id, _)| *id == engine)
            .unwrap_or_else(|| {
                all.push((engine, Box::new(Tapes::<E>::NONE)));
                all.len() - 1
            });
        run(&mut *all[at].1)
    })
}

/// Frees the memory of this thread's tapes that are not in use.
pub(crate) fn release() {
    drop(Cleanup);
    HIGHER_ORDER.with_borrow_mut(|all| all.iter_mut().for_each(|(_, tapes)| tapes.release()));
}

/// Records an operation on these active operands.
#[inline(always)]
fn push<E: Engine>([a, b]: [Slot; 2], node: Node<E>) -> Slot {
    with_tapes(|tapes| {
        let tape = &mut tapes.recording;
        if a.tape() != tape.id || b.tape() != tape.id {
            wrong_tape();
        }
        tape.push(node)
    })
}

#[cold]
fn wrong_tape() -> ! {
    panic!(
        "an active value was used outside the reverse derivative that made it, such as on another \
         thread: call a derivative on each thread and add up the results"
    )
}

/// Makes `count` adjacent slots with no operands, for inputs or for the outputs of a whole call.
pub fn new_slots<E: Engine>(count: usize) -> Slot {
    with_tapes::<E, _>(|Tapes { recording, .. }| {
        if recording.id == 0 {
            wrong_tape();
        }
        let first = Slot::new(recording.id, recording.nodes.len() as u32);
        let end = recording.nodes.len() + count;
        while recording.nodes.len() < end {
            recording.push(Node::LEAF);
            let room = end.min(recording.nodes.capacity());
            recording.nodes.resize(room, Node::LEAF);
        }
        first
    })
}

/// Records a whole call, once its outputs have their [`new_slots`].
///
/// In each sweep `pullback` reads the outputs' adjoints and adds to those of the inputs.
pub fn push_call<E: Engine>(pullback: impl FnMut(&mut Adjoints<E>) + 'static) {
    with_tapes::<E, _>(|Tapes { recording, .. }| {
        recording
            .calls
            .push((recording.nodes.len(), Box::new(pullback)));
    });
}

/// A point on a tape.
#[derive(Clone, Copy)]
pub struct Mark {
    nodes: usize,
    calls: usize,
}

impl<E: Engine> Tape<E> {
    fn mark(&self) -> Mark {
        let (nodes, calls) = (self.nodes.len(), self.calls.len());
        Mark { nodes, calls }
    }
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
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed).max(1);
        let mut tape = with_tapes(|tapes| tapes.spare.pop()).unwrap_or(Tape::IDLE);
        tape.id = id;
        tape.push(Node::LEAF);
        Recorder {
            interrupted: Some(swap_in(tape)),
            stays_on_thread: PhantomData,
        }
    }

    pub fn finish(mut self) -> Sweep<E> {
        self.stop().expect("a recorder stops once")
    }

    fn stop(&mut self) -> Option<Sweep<E>> {
        let mut tape = swap_in(self.interrupted.take()?);
        let mut values = mem::take(&mut tape.adjoints);
        values.resize(tape.nodes.len(), Real::constant(0.0));
        Some(Sweep {
            adjoints: Adjoints {
                tape: tape.id,
                values,
            },
            tape,
        })
    }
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

/// The adjoint of every slot of one tape.
pub struct Adjoints<E: Engine> {
    tape: u32,
    values: Vec<Real<E>>,
}

impl<E: Engine> Adjoints<E> {
    #[inline]
    fn at(&self, slot: Slot) -> usize {
        if slot.tape() != self.tape {
            wrong_tape();
        }
        slot.index() as usize
    }

    /// The adjoint at one of the [`new_slots`].
    #[inline]
    pub fn get(&self, slot: Slot) -> Real<E> {
        self.values[self.at(slot)]
    }

    /// Adds to the adjoint at a slot. A passive slot takes nothing.
    #[inline]
    pub fn add(&mut self, slot: Slot, adjoint: Real<E>) {
        if slot.is_active() {
            let at = self.at(slot);
            self.values[at] += slot.weigh(adjoint);
        }
    }

    fn propagate(&mut self, nodes: &[Node<E>], first: usize) {
        let values = &mut self.values[..nodes.len()];
        for (index, node) in nodes.iter().enumerate().skip(first).rev() {
            let adjoint = values[index];
            // Leaves come in long runs, and would each wait for the last one's store to node 0.
            if node.operands == [0; 2] || adjoint.vanishes() {
                continue;
            }
            for (operand, partial) in node.operands.into_iter().zip(node.partials) {
                // At first order a branch costs more than the product that it saves.
                if <Real<E>>::ORDER == 0 {
                    values[operand as usize] += adjoint * partial;
                } else if operand != 0 {
                    values[operand as usize] += adjoint.scale(partial);
                }
            }
        }
    }
}

/// A finished tape, to be swept any number of times. Its adjoints start at zero.
pub struct Sweep<E: Engine> {
    tape: Tape<E>,
    pub adjoints: Adjoints<E>,
}

impl<E: Engine> Sweep<E> {
    /// Carries the adjoints back from the results to the inputs.
    pub fn run(&mut self) {
        self.run_between(Mark { nodes: 1, calls: 0 }, self.tape.mark());
    }

    /// Does so for what was recorded between two marks.
    pub fn run_between(&mut self, start: Mark, end: Mark) {
        let mut nodes = &self.tape.nodes[..end.nodes];
        for (position, pullback) in self.tape.calls[start.calls..end.calls].iter_mut().rev() {
            self.adjoints.propagate(nodes, *position);
            pullback(&mut self.adjoints);
            nodes = &nodes[..*position];
        }
        self.adjoints.propagate(nodes, start.nodes);
    }

    pub fn clear_between(&mut self, start: Mark, end: Mark) {
        self.adjoints.values[start.nodes..end.nodes].fill(Real::constant(0.0));
    }

    /// Zeroes the adjoints for another seed.
    pub fn clear(&mut self) {
        self.adjoints.values.fill(Real::constant(0.0));
    }
}

impl<E: Engine> Drop for Sweep<E> {
    fn drop(&mut self) {
        let mut tape = mem::replace(&mut self.tape, Tape::IDLE);
        tape.adjoints = mem::take(&mut self.adjoints.values);
        tape.adjoints.clear();
        tape.nodes.clear();
        tape.calls.clear();
        // While the thread is ending, nothing would free a tape that was kept.
        if CLEANUP.try_with(|_| ()).is_ok() {
            with_tapes(|tapes| tapes.spare.push(tape));
        }
    }
}
