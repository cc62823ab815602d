//! The sweeps of a parallel loop, which stay parallel where they can.
//!
//! One slot of a tape for each iteration is no obstacle, but a tape that the iterations push to
//! is. Such a loop stores nothing instead: its reverse sweep runs each iteration again.

use super::{Later, Reverse};
use crate::ad::recall::{FrameKind, Sweeps};
use crate::ir::{Effects, For, Stmt, Threads};

impl Reverse<'_> {
    pub(super) fn parallel(&mut self, original: &For, later: &Later, outer: FrameKind) -> Sweeps {
        let (declared, own_obstacle) = (self.preamble.len(), original.obstacle(self.symbols));
        let mut sweeps = self.counted(original, later, outer);
        let both = sweeps.forward.iter_mut().chain(&mut sweeps.backward);
        let loops = Vec::from_iter(both.filter_map(|stmt| match stmt {
            Stmt::For(it) => Some(it),
            _ => None,
        }));
        let obstacle = own_obstacle.or(loops.iter().find_map(|it| it.obstacle(self.symbols)));
        let Some(obstacle) = obstacle else {
            return sweeps;
        };
        let is_repeatable = !Effects::of(self.symbols, &original.body).foreign;
        if own_obstacle.is_none() && is_repeatable && self.can_restore(original, later) {
            self.preamble.truncate(declared);
            return self.rerun(original, later);
        }
        loops.into_iter().for_each(|it| it.threads = Threads::One);
        self.symbols.serial_reasons.insert(obstacle);
        sweeps
    }
}
