//! The side effect of open programs.

use std::cell::RefCell;

thread_local!(static DRAWS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// A passive function with a side effect. Repeating, dropping or moving a call changes the log and later results.
pub fn draw(tag: usize) -> f64 {
    DRAWS.with_borrow_mut(|draws| {
        draws.push(tag);
        (draws.len() as f64).sin()
    })
}

/// Empties the log.
pub fn take_draws() -> Vec<usize> {
    DRAWS.take()
}
