//! Whether a call is inlined.
//!
//! Inlining gives the best code, and the first copy of a function is no larger than its source. So
//! only the later copies count against the budget. A program that goes over it is *large*, and is
//! lowered again with no copies of what it calls more than once.

use crate::front::model::Function;
use crate::ir::{Stmt, statements};
use std::collections::HashMap;
use std::rc::Rc;

/// The greatest total [`size`] of the second and later copies of functions.
const BUDGET: usize = 5000;
/// The same for those that cannot be called. Beyond it, the lifted engine is quicker to build.
const MOST_FORCED: usize = 60_000;
/// A smaller function is hardly larger than its call.
const SMALLEST_CALLED: usize = 48;
/// Each inlined call may nest the IR deeper, and passes recurse through that.
const DEEPEST_INLINED: usize = 32;
/// How many bodies a function of a large program may have, each for other memories.
const MOST_SPECIALISED: usize = 3;

#[cfg(test)]
thread_local! {
    /// Lets small programs test what only large ones need.
    pub static NEVER_INLINE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

#[derive(Default)]
pub struct Budget {
    /// Each keeps its function, so that no other takes its address.
    histories: HashMap<*const Function, (Rc<Function>, History)>,
    spent: Spent,
    is_large: bool,
    /// How many calls are being inlined into the innermost function.
    pub depth: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Spent {
    repeated: usize,
    /// What was inlined although the program was large.
    forced: usize,
}

/// What earlier calls have shown of a function.
#[derive(Default)]
pub struct History {
    /// As it was last lowered.
    size: usize,
    calls: usize,
    bodies: usize,
    pub recurs: bool,
    pub must_be_inlined: bool,
}

/// A count of statements, in which a loop stands for all that differentiation makes of it.
fn size(block: &[Stmt]) -> usize {
    const LOOP: usize = 40;
    // One over the coordinates of a vector is unrolled.
    let is_short = |stmt: &Stmt| matches!(stmt, Stmt::For(it) if it.count.as_usize().is_some_and(|count| count <= 4));
    let weight = |stmt: &Stmt| {
        if stmt.is_loop() && !is_short(stmt) {
            LOOP
        } else {
            1
        }
    };
    statements(block).map(weight).sum()
}

impl Budget {
    pub fn history(&mut self, function: &Rc<Function>) -> &mut History {
        let entry = self.histories.entry(Rc::as_ptr(function));
        &mut entry
            .or_insert_with(|| (function.clone(), History::default()))
            .1
    }

    pub fn is_large(&self) -> bool {
        self.is_large
    }

    /// Counts a call, and says whether it should not be inlined.
    pub fn prefers_a_call(&mut self, function: &Rc<Function>) -> bool {
        let history = self.history(function);
        history.calls += 1;
        let (size, is_free) = (history.size, !history.must_be_inlined && !history.recurs);
        self.is_large |= size >= SMALLEST_CALLED && self.spent.repeated + size > BUDGET;
        let is_too_large = self.is_large && size >= SMALLEST_CALLED;
        #[cfg(test)]
        let is_too_large = is_too_large || NEVER_INLINE.get();
        is_free && (is_too_large || self.depth >= DEEPEST_INLINED)
    }

    /// What is spent so far, unless that is too much to inline any more.
    pub fn before_inlining(&self) -> Option<Spent> {
        (self.spent.forced <= MOST_FORCED).then_some(self.spent)
    }

    /// The copy holds those of its callees, so it replaces what they have spent since `before`.
    pub fn note_copy(&mut self, function: &Rc<Function>, copy: &[Stmt], before: Spent) {
        let size = size(copy);
        let earlier = std::mem::replace(&mut self.history(function).size, size);
        if earlier >= SMALLEST_CALLED {
            self.spent.repeated = before.repeated + size.min(earlier);
            if self.is_large {
                self.spent.forced = before.forced + size.min(earlier);
            }
        }
    }

    pub fn note_body(&mut self, function: &Rc<Function>, body: &[Stmt]) {
        let (size, history) = (size(body), self.history(function));
        let earlier = std::mem::replace(&mut history.size, size);
        history.bodies += 1;
        if history.bodies > 1 {
            self.spent.repeated += size.min(earlier);
        }
    }

    /// Whether the function may have another body for other memories. If not, they are copied.
    pub fn may_specialise(&mut self, function: &Rc<Function>) -> bool {
        !self.is_large || self.history(function).bodies < MOST_SPECIALISED
    }

    /// Forgets the bodies of the first attempt, except that some functions needed too many.
    pub fn start_again(&mut self) {
        self.spent.forced = 0;
        for (_, history) in self.histories.values_mut() {
            if history.bodies <= MOST_SPECIALISED {
                history.bodies = 0;
            }
            if history.calls == 1 {
                (history.size, history.calls) = (0, 0);
            }
        }
    }
}
