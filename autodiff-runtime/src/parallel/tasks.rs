//! Runs lifted code on rayon's threads.

use crate::lifted::number::level::{Task, in_order};
use crate::lifted::number::{Engine, Exposure};
use crate::lifted::value::addresses;
use crate::rules::exports::LiftedOnly;
use rayon::ThreadPool;
use rayon::prelude::*;

/// Where the pieces of a twin's loop may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    Any,
    /// They may pass numbers to each other, as through a `Mutex`.
    Own,
}

/// What a derivative keeps on its thread, apart from its tapes.
///
/// It goes with each task. And it is put aside while the thread waits for them, since rayon then
/// runs other work there.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    is_lifted_only: bool,
    has_doubled_addresses: bool,
}

impl Surroundings {
    fn current() -> Surroundings {
        Surroundings {
            is_lifted_only: LiftedOnly::holds(),
            has_doubled_addresses: addresses::is_doubled(),
        }
    }

    /// Gives how many exposures there were, and leaves the thread's own count as it was.
    fn around(self, work: impl FnOnce()) -> usize {
        let _bridges = LiftedOnly::set(self.is_lifted_only);
        let _addresses = addresses::assume_doubled(self.has_doubled_addresses);
        Exposure::apart(work)
    }
}

/// Runs code that waits for other threads.
pub(super) fn set_aside(wait: impl FnOnce()) {
    Surroundings::default().around(wait);
}

/// Runs the tasks on the current pool.
pub(crate) fn spawn(tasks: Vec<Task>) {
    spawn_with(tasks, |tasks| {
        let each = tasks.into_par_iter().with_max_len(1);
        each.for_each(|task| task());
    });
}

fn spawn_with(tasks: Vec<Task>, run: impl FnOnce(Vec<Task>)) {
    let (surroundings, mut exposures) = (Surroundings::current(), vec![0; tasks.len()]);
    let tasks = (tasks.into_iter().zip(&mut exposures))
        .map(|(task, exposures)| Box::new(move || *exposures = surroundings.around(task)) as Task);
    let tasks = tasks.collect();
    set_aside(|| run(tasks));
    Exposure::note(exposures.iter().sum());
}

/// Runs the tasks of a twin, side by side if it can.
pub(super) fn fork<E: Engine>(threads: Threads, tasks: Vec<Task>) {
    if threads == Threads::Own || tasks.len() < 2 || Exposure::tracks_text() {
        in_order(tasks);
    } else {
        E::fork(tasks, &spawn);
    }
}

pub(super) const RAN: &str = "every task has run";

/// `rayon::join`.
pub fn join<E: Engine, A: Send, B: Send>(
    threads: Threads,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut a, mut b) = (None, None);
    let tasks: Vec<Task> = vec![
        Box::new(|| a = Some(first())),
        Box::new(|| b = Some(second())),
    ];
    fork::<E>(threads, tasks);
    (a.expect(RAN), b.expect(RAN))
}

/// `ThreadPool::install`.
pub fn install<E: Engine, R: Send>(pool: &ThreadPool, work: impl FnOnce() -> R + Send) -> R {
    if Exposure::tracks_text() {
        return work();
    }
    let mut result = None;
    let in_pool = |tasks: Vec<Task>| spawn_with(tasks, |tasks| pool.install(|| in_order(tasks)));
    E::fork(vec![Box::new(|| result = Some(work()))], &in_pool);
    result.expect(RAN)
}
