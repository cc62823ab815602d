//! Makes a refusal certain, where rayon may or may not move lifted code to another thread.
//!
//! A tape refuses a number from another thread. But rayon often runs a task where it was made, so
//! the same call would pass its tests and panic later. Here the tape's own thread refuses too.

use super::Engine;
use super::tape::CONFINED;
use smallvec::SmallVec;
use std::marker::PhantomData;

/// While it lives, the tapes of `E` that are recording on this thread take no operation.
pub struct Confined<E: Engine> {
    ids: SmallVec<[u32; 4]>,
    engine: PhantomData<E>,
}

impl<E: Engine> Confined<E> {
    pub fn start() -> Self {
        let mut ids = SmallVec::new();
        E::rename(&mut |id| {
            ids.push(id);
            if id == 0 { id } else { CONFINED }
        });
        Confined {
            ids,
            engine: PhantomData,
        }
    }

    /// `Confined::start().over(call)` holds for that call.
    pub fn over<T>(self, result: T) -> T {
        result
    }

    /// `items.map(Confined::start().holding())` holds for as long as the iterator lives.
    pub fn holding<T>(self) -> impl Fn(T) -> T + Send + Sync + Clone {
        let held = std::sync::Arc::new(self);
        move |item| {
            let _ = &held;
            item
        }
    }
}

impl<E: Engine> Drop for Confined<E> {
    /// Two may end in either order, as those of a `zip` do.
    fn drop(&mut self) {
        let mut ids = self.ids.iter().copied();
        E::rename(&mut |id| ids.next().filter(|_| id == CONFINED).unwrap_or(id));
    }
}
