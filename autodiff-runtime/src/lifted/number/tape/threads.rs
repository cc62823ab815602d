//! The tapes of a thread: one stack for each engine, with memory that outlives a derivative.

use super::{Node, Tape};
use crate::lifted::number::{Engine, Plain};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::mem::ManuallyDrop;

pub(super) struct Tapes<E: Engine> {
    pub recording: Tape<E>,
    /// Emptied tapes, kept for their memory.
    pub spare: Vec<Tape<E>>,
    /// The same for the pieces of parallel loops.
    pub spare_nodes: Vec<Vec<Node<E>>>,
}

impl<E: Engine> Tapes<E> {
    const NONE: Self = Tapes {
        recording: Tape::IDLE,
        spare: Vec::new(),
        spare_nodes: Vec::new(),
    };
}

trait AnyTapes: Any {
    fn release(&mut self);
}

impl<E: Engine> AnyTapes for Tapes<E> {
    fn release(&mut self) {
        (self.spare, self.spare_nodes) = Default::default();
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

/// Runs `action` if `E` is the engine of a first derivative.
///
/// Every operation comes through here. `with` would not be inlined, and nor would a path that panics.
#[inline(always)]
pub(super) fn at_first_order<E: Engine, R>(
    action: impl FnOnce(&mut Tape<E>) -> Option<R>,
) -> Option<R> {
    FIRST_ORDER
        .try_with(
            #[inline(always)]
            |tapes| {
                let tape: &mut dyn Any = &mut tapes.try_borrow_mut().ok()?.recording;
                action(tape.downcast_mut()?)
            },
        )
        .ok()?
}

/// `action` must not compute with lifted numbers, which would borrow the tapes again.
#[inline]
pub(super) fn with_tapes<E: Engine, R>(action: impl FnOnce(&mut Tapes<E>) -> R) -> R {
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

/// Keeps an emptied tape for the next derivative.
pub(super) fn keep<E: Engine>(tape: Tape<E>) {
    // While the thread is ending, nothing would free it.
    if CLEANUP.try_with(|_| ()).is_ok() {
        with_tapes(|tapes| tapes.spare.push(tape));
    }
}

#[cfg(feature = "rayon")]
pub(super) fn keep_nodes<E: Engine>(mut nodes: Vec<Node<E>>) {
    nodes.clear();
    if CLEANUP.try_with(|_| ()).is_ok() {
        with_tapes(|tapes| tapes.spare_nodes.push(nodes));
    }
}

/// Frees the memory of this thread's tapes that are not in use.
pub(crate) fn release() {
    drop(Cleanup);
    HIGHER_ORDER.with_borrow_mut(|all| all.iter_mut().for_each(|(_, tapes)| tapes.release()));
}
