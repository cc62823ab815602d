//! Why the compiled engine does not take a derivative.

use proc_macro2::Span;

/// Why a derivative goes to the lifted engine.
#[derive(Clone)]
pub struct Decline {
    /// Absent if no one piece of code is at fault.
    pub span: Option<Span>,
    pub reason: String,
    /// The functions whose calls it arose in, innermost first.
    pub within: Vec<String>,
}

impl Decline {
    pub fn whole(reason: &str) -> Decline {
        let reason = reason.to_owned();
        Decline {
            span: None,
            reason,
            within: Vec::new(),
        }
    }

    pub fn at(span: Span, reason: &str) -> Decline {
        Decline::whole(reason).or_at(span)
    }

    pub fn or_at(mut self, span: Span) -> Decline {
        self.span.get_or_insert(span);
        self
    }
}
