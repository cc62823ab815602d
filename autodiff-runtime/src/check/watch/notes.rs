//! What a watched run notices. The notes are the process's, since a twin may hand numbers to other threads.

use super::sites::{self, Backtrace};
use crate::lifted::number::level::Mode;
use crate::lifted::observer::Site;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Up to this many, each value or slope that is not finite has a note with its own operands.
const MOST_NOTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The result is not finite.
    Value,
    /// A partial is not finite.
    Slope,
    /// The partials are finite, and their product along the way is not.
    Overflow,
    /// Two sides of a choice are equal, and move apart with the input.
    Tie,
    /// They would meet within a step of the finite differences.
    NearTie,
    Detached,
    Rule,
}

/// One run of an operation.
#[derive(Clone)]
pub struct Operation {
    pub name: &'static str,
    /// None for a rule, which may have any number.
    pub operands: Vec<f64>,
}

pub struct Note {
    pub kind: Kind,
    pub operation: Operation,
    /// The value or the slope. For a tie, how far the input is from it, relative to the input.
    pub number: f64,
    pub backtrace: Backtrace,
    /// How often it happened. The rest is from the first time, or from the nearest to a tie.
    pub count: usize,
}

/// Earlier notes have lower ids.
pub type NoteId = u32;

#[derive(Default)]
struct Log {
    notes: Vec<Note>,
    latest: BTreeMap<(Kind, &'static str, Site), NoteId>,
}

static LOG: Mutex<Option<Log>> = Mutex::new(None);
static IS_FORWARD: AtomicBool = AtomicBool::new(false);

fn locked<T>(mutex: &'static Mutex<T>) -> MutexGuard<'static, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, the notes are those of one run.
pub struct Session {
    _turn: MutexGuard<'static, ()>,
}

impl Session {
    pub fn start(mode: Mode) -> Session {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = locked(&TURN);
        IS_FORWARD.store(mode == Mode::Forward, Ordering::Relaxed);
        Session { _turn }
    }

    pub fn notes(&self) -> Vec<Note> {
        locked(&LOG).take().unwrap_or_default().notes
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.notes();
    }
}

/// That of the derivative that is checked.
pub fn mode() -> Mode {
    match IS_FORWARD.load(Ordering::Relaxed) {
        true => Mode::Forward,
        false => Mode::Reverse,
    }
}

pub fn note(kind: Kind, name: &'static str, operands: &[f64], number: f64) -> NoteId {
    let mut log = locked(&LOG);
    let Log { notes, latest } = log.get_or_insert_default();
    let (key, operands) = ((kind, name, sites::current()), operands.to_vec());
    let is_apart = kind <= Kind::Overflow && notes.len() < MOST_NOTES;
    if let Some(&id) = latest.get(&key).filter(|_| !is_apart) {
        let known = &mut notes[id as usize];
        known.count += 1;
        if kind == Kind::NearTie && number < known.number {
            (known.operation.operands, known.number) = (operands, number);
        }
        return id;
    }
    let id = notes.len() as NoteId;
    latest.insert(key, id);
    notes.push(Note {
        kind,
        operation: Operation { name, operands },
        number,
        backtrace: Backtrace::capture(name),
        count: 1,
    });
    id
}
