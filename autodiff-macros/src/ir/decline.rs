//! Why the compiled engine does not take a derivative.

use super::Culprit;
use crate::front::model::Item;
use crate::names::{ItemId, Path, ScopeId};
use crate::syntax::location::Location;
use proc_macro2::Span;
use std::rc::Rc;

/// Why a derivative goes to the lifted engine.
#[derive(Clone)]
pub struct Decline {
    /// Absent if no one piece of code is at fault.
    pub span: Option<Span>,
    pub culprit: Option<Rc<Culprit>>,
    pub reason: String,
    /// The ways round it, for the innermost call first.
    pub detours: Vec<Detour>,
}

pub fn decline<T>(reason: &str) -> Result<T, Decline> {
    Err(Decline::whole(reason))
}

impl Decline {
    pub fn whole(reason: &str) -> Decline {
        Decline {
            span: None,
            culprit: None,
            reason: reason.to_owned(),
            detours: Vec::new(),
        }
    }

    pub fn at(span: Span, reason: &str) -> Decline {
        Decline::whole(reason).or_at(span)
    }

    /// Adds ways round it, to be tried last.
    pub fn or_round(mut self, detours: &[Detour]) -> Decline {
        self.detours.extend_from_slice(detours);
        self
    }

    pub fn or_at(mut self, span: Span) -> Decline {
        self.span.get_or_insert(span);
        self
    }

    /// Blames this expression, unless one inside it is blamed already.
    pub fn or_blame(mut self, culprit: impl FnOnce() -> Option<Rc<Culprit>>) -> Decline {
        self.culprit = self.culprit.or_else(culprit);
        self.span = self.span.or_else(|| Some(self.culprit.as_ref()?.span()));
        self
    }

    /// As in ``at src/model.rs:12, in `Mutex::new(..)`: the reason``. `span` is the derivative's.
    pub fn describe(&self, span: Span) -> String {
        match &self.culprit {
            Some(it) => format!("at {}, in `{}`: {}", it.location(), it.name(), self.reason),
            None => format!(
                "at {}: {}",
                Location::of(self.span.unwrap_or(span)),
                self.reason
            ),
        }
    }
}

/// A way round a failure, which another attempt may take.
#[derive(Clone, PartialEq, Eq)]
pub enum Detour {
    /// Call this function through its twin.
    Twin(ItemId),
    /// The same for a function whose definition cannot be seen, at this path in this module.
    Unseen(ScopeId, Path),
    /// Give a captured receiver of this method the type that the source shows, or the one type that has it.
    ///
    /// That is asked only once an active value has reached the call, which must then be to marked code.
    Receiver(String),
    /// Take apart the pointers, collections and libraries' types that are otherwise left to rustc.
    Models,
}

impl Detour {
    pub fn twin_of(item: &Item) -> Option<Detour> {
        ItemId::of(item).map(Detour::Twin)
    }

    /// The name of the function or method.
    pub fn name(&self) -> Option<String> {
        match self {
            Detour::Twin(id) => id.item()?.function_names().first().map(ToString::to_string),
            Detour::Unseen(_, path) => path.names.last().cloned(),
            Detour::Receiver(method) => Some(method.clone()),
            Detour::Models => None,
        }
    }
}
