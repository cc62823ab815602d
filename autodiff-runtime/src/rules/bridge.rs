//! When a twin hands a whole call to the compiled engine.

use crate::lifted::number::Plain;
use crate::lifted::number::tape::in_piece;
use std::cell::Cell;

thread_local!(static OPEN: Cell<bool> = const { Cell::new(true) });

/// Whether a call whose lists have this many elements gains by it. In a parallel loop
/// its pullback would run once for each result.
#[inline]
pub fn is_worth_a_bridge(elements: usize, has_one_result: bool) -> bool {
    /// Below this, recording each operation is quicker than setting up the call.
    const FEWEST: usize = 32;
    elements >= FEWEST && OPEN.get() && (has_one_result || !in_piece::<Plain>())
}

/// While it lives, twins on this thread take no bridge, as `engine = lifted` asks.
pub struct LiftedOnly {
    was_open: bool,
}

impl LiftedOnly {
    pub fn start() -> Self {
        LiftedOnly::set(true)
    }

    pub(crate) fn set(holds: bool) -> Self {
        LiftedOnly {
            was_open: OPEN.replace(!holds),
        }
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn holds() -> bool {
        !OPEN.get()
    }
}

impl Drop for LiftedOnly {
    fn drop(&mut self) {
        OPEN.set(self.was_open);
    }
}
