//! Loops that the user wrote with rayon.

use super::{Access, Effects, For, Mem, Role, Stmt, Symbols, is_link, statements};
use crate::syntax::local;
use proc_macro2::Ident;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threads {
    One,
    /// No iteration reads an element of an array that another writes, and the loop's sums may be
    /// grouped in any way. Cells are another matter: see [`For::obstacle`].
    Many,
    /// Each iteration is a piece of such a loop, by the [`Division`] with this number.
    Pieces(usize),
}

/// The arrays from outside that the pieces of a loop change. Each piece gets a *window* of each.
#[derive(Clone)]
pub struct Division {
    pub windows: Vec<Window>,
}

#[derive(Clone, Copy)]
pub struct Window {
    pub mem: Mem,
    /// Whether the loop only adds to it, so that the windows may overlap.
    pub gathers: bool,
}

impl Division {
    /// The variable that holds the runtime's plan for the division with this number.
    pub fn plan(number: usize) -> Ident {
        local(&format!("plan{number}"))
    }

    /// The variable that describes the running piece.
    pub fn piece() -> Ident {
        local("piece")
    }
}

impl For {
    /// Why its iterations cannot run apart, even if their elements do.
    pub fn obstacle(&self, symbols: &Symbols) -> Option<&'static str> {
        let effects = Effects::of(symbols, &self.body);
        let uses_link = |stmt: &Stmt| match stmt {
            Stmt::Foreign(it) => {
                matches!(it.role, Role::Twin { .. } | Role::Linked { .. })
                    || it.words().iter().any(|it| is_link(it))
            }
            _ => false,
        };
        let is_carried = |mem: Mem| symbols[mem].rank() == 0 && !self.only_adds_to(symbols, mem);
        if self.contains(|it| matches!(it, Stmt::Call(_) | Stmt::Function(_))) {
            Some("it calls a function that is recursive, or too long to inline")
        } else if statements(&self.body).any(uses_link) {
            Some("it calls a rule or a twin, or has side effects that must not be repeated")
        } else if !effects.grows.is_subset(&effects.declares) {
            Some("its iterations add to one list or tape")
        } else {
            let mut written = effects.escaping_writes();
            (written.any(is_carried)).then_some("its iterations pass values on")
        }
    }

    pub fn only_adds_to(&self, symbols: &Symbols, mem: Mem) -> bool {
        let accesses = symbols.accesses_to(&self.body, mem);
        accesses.iter().all(|it| it.1 == Access::Add)
    }
}
