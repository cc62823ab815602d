//! When a twin hands a whole call to the compiled engine.

use std::cell::Cell;

thread_local!(static OPEN: Cell<bool> = const { Cell::new(true) });

/// Whether a call whose lists have this many elements gains by it.
#[inline]
pub fn is_worth_a_bridge(elements: usize) -> bool {
    /// Below this, recording each operation is quicker than setting up the call.
    const FEWEST: usize = 32;
    elements >= FEWEST && OPEN.get()
}

/// While it lives, twins on this thread take no bridge, as `engine = lifted` asks.
pub struct LiftedOnly {
    was_open: bool,
}

impl LiftedOnly {
    pub fn start() -> Self {
        LiftedOnly {
            was_open: OPEN.replace(false),
        }
    }
}

impl Drop for LiftedOnly {
    fn drop(&mut self) {
        OPEN.set(self.was_open);
    }
}
