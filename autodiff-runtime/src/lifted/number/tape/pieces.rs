//! A tape for each piece of a parallel loop. The whole loop is one entry on the tape around it.
//!
//! A piece's numbers stay valid after the loop, wherever they have been put. Nothing has to find
//! its inputs or its results, since [mail](super::mail) carries their adjoints.

use super::mail::{Kin, Mail};
use super::threads::{self, with_tapes};
use super::{Adjoints, Node, Pause, Portable, Pullback, Slot, Tape, new_id, push_pullback};
use super::{CONFINED, in_piece, swap_in};
use crate::lifted::number::level::{Spawn, Task, in_order};
use crate::lifted::number::{Engine, Real};
use crate::parallel::{MOST_PIECES, spawn};
use std::mem;

/// A tape that is not in use, in a form that can go to another thread.
struct Piece<E: Engine> {
    base: Slot,
    nodes: Vec<Node<E>>,
    pauses: Vec<Pause<Portable<E>>>,
    kin: Option<Box<Kin>>,
    /// Only such a piece ends on the thread that made it, and so borrows that thread's memory.
    is_outermost: bool,
}

impl<E: Engine> Piece<E> {
    fn new(share: usize, is_outermost: bool) -> Self {
        let spare = with_tapes(|tapes| tapes.spare_nodes.pop_if(|_| is_outermost));
        Piece {
            base: Slot::first_of(new_id()).offset(1),
            nodes: spare.unwrap_or_default(),
            pauses: Vec::new(),
            kin: Some(Kin::new(true, share)),
            is_outermost,
        }
    }

    /// Its own id, and those of the pieces inside it.
    fn ids(&self) -> impl Iterator<Item = u32> {
        let descendants = self.kin.iter().flat_map(|kin| &kin.descendants);
        descendants.copied().chain([self.base.tape()])
    }

    fn open(&mut self) -> Tape<E> {
        let pauses = self.pauses.drain(..).map(|it| it.map(Pullback::Portable));
        Tape {
            base: self.base,
            nodes: mem::take(&mut self.nodes),
            pauses: pauses.collect(),
            adjoints: Vec::new(),
            kin: self.kin.take(),
        }
    }

    fn close(&mut self, tape: Tape<E>) {
        let portable = |pullback| match pullback {
            Pullback::Portable(it) => it,
            Pullback::Local(_) => unreachable!("`push_call` refuses a piece"),
        };
        (self.base, self.nodes, self.kin) = (tape.base, tape.nodes, tape.kin);
        (self.pauses).extend(tape.pauses.into_iter().map(|it| it.map(portable)));
    }

    /// The thread may be in the middle of another derivative, or of another piece of this one.
    fn record(&mut self, task: Task) {
        struct Open<'a, E: Engine>(&'a mut Piece<E>, Tape<E>);
        impl<E: Engine> Drop for Open<'_, E> {
            fn drop(&mut self) {
                self.0.close(swap_in(mem::replace(&mut self.1, Tape::IDLE)));
            }
        }
        let interrupted = swap_in(self.open());
        let _open = Open(self, interrupted);
        task();
    }

    /// Takes the mail for it and its descendants, and gives what it owes to other tapes.
    fn sweep(&mut self, received: Mail<E>) -> Mail<E> {
        let mut tape = self.open();
        let mut adjoints = Adjoints::of(&mut tape);
        adjoints.receive(received);
        tape.sweep(&mut adjoints, Default::default(), tape.mark());
        self.close(tape);
        adjoints.mail.unwrap_or_default()
    }
}

impl<E: Engine> Drop for Piece<E> {
    fn drop(&mut self) {
        if self.is_outermost {
            threads::keep_nodes(mem::take(&mut self.nodes));
        }
    }
}

impl<E: Engine> Adjoints<E> {
    /// Adds what is for this tape, and keeps the rest for the others.
    fn receive(&mut self, mail: Mail<E>) {
        for (tape, mut letters) in mail.0 {
            if tape == self.tape {
                let add = |(index, adjoint): (u32, Real<E>)| self.values[index as usize] += adjoint;
                letters.into_iter().for_each(add);
            } else {
                self.mail().0.entry(tape).or_default().append(&mut letters);
            }
        }
    }
}

/// [`Level::fork`](crate::lifted::number::level::Level::fork) for `Reverse<E>`.
pub(crate) fn fork<E: Engine>(tasks: Vec<Task>, spawn: Spawn) {
    // The share is kept on the tape and not on the thread, where it would reach stolen work.
    let share = with_tapes::<E, _>(|tapes| match &tapes.recording {
        tape if !tape.base.is_active() || tape.base.tape() == CONFINED => 0,
        tape => tape.kin.as_ref().map_or(MOST_PIECES, |kin| kin.share),
    });
    if share < 2 {
        return in_order(tasks);
    }
    let new = |_| Piece::<E>::new(share / tasks.len(), !in_piece::<E>());
    let mut pieces = Vec::from_iter(tasks.iter().map(new));
    let recorded = pieces.iter_mut().zip(tasks);
    let recorded = recorded.map(|(piece, task)| Box::new(|| piece.record(task)) as Task);
    E::fork(recorded.collect(), spawn);

    with_tapes::<E, _>(|tapes| {
        let kin = (tapes.recording.kin).get_or_insert_with(|| Kin::new(false, share));
        if kin.is_piece {
            kin.descendants.extend(pieces.iter().flat_map(Piece::ids));
        }
    });
    let pullback = move |adjoints: &mut Adjoints<E>| sweep(&mut pieces, adjoints);
    push_pullback(Pullback::Portable(Box::new(pullback)));
}

/// At a higher order the sweeps are recorded in turn, so the level below forks them.
fn sweep<E: Engine>(pieces: &mut [Piece<E>], adjoints: &mut Adjoints<E>) {
    let waiting = &mut adjoints.mail().0;
    let mut mail_for = |piece: &Piece<E>| {
        let found = piece.ids().filter_map(|id| waiting.remove_entry(&id));
        Mail(found.collect())
    };
    let mut mail = Vec::from_iter(pieces.iter().map(&mut mail_for));
    let seeded = (pieces.iter_mut().zip(&mut mail)).filter(|(_, mail)| !mail.0.is_empty());
    let tasks =
        seeded.map(|(piece, mail)| Box::new(|| *mail = piece.sweep(mem::take(mail))) as Task);
    E::fork(tasks.collect(), &spawn);
    mail.into_iter().for_each(|owed| adjoints.receive(owed));
}
