//! A lifted expression, and what is known of it without its type.

use crate::syntax;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// What is known of an expression or a variable without its type.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// It may be a plain float, or hold some.
    pub loose: bool,
    /// It holds no floats.
    pub inert: bool,
    /// It is certainly computed from a parameter that a declared derivative varies.
    pub active: bool,
    /// Part of its type is still to be inferred, so that a conversion would have to guess.
    pub undecided: bool,
    /// It is plain, but of a type that raising converts completely.
    pub liftable: bool,
    /// It is a closure's parameter, whose type may come from a later call.
    pub untyped: bool,
    /// It is a variable of an unmarked type, so that a method with a name from `std` is its own.
    pub foreign: bool,
    /// It is a closure that takes this many arguments.
    pub arity: Option<u8>,
}

impl Facts {
    pub const EXACT: Facts = Facts {
        loose: false,
        inert: false,
        active: false,
        undecided: false,
        liftable: false,
        untyped: false,
        foreign: false,
        arity: None,
    };
    pub const LOOSE: Facts = Facts {
        loose: true,
        ..Facts::EXACT
    };
    pub const INERT: Facts = Facts {
        inert: true,
        ..Facts::EXACT
    };

    /// The facts of a value that is built from, or chosen among, these.
    pub fn joined(parts: &[Lifted]) -> Facts {
        let joined = parts.iter().map(|it| it.facts).reduce(|a, b| Facts {
            loose: a.loose || b.loose,
            inert: a.inert && b.inert,
            undecided: a.undecided || b.undecided,
            ..Facts::EXACT
        });
        joined.unwrap_or(Facts::EXACT)
    }

    pub fn with_loose(self, loose: bool) -> Facts {
        Facts { loose, ..self }
    }

    pub fn with_inert(self, inert: bool) -> Facts {
        Facts { inert, ..self }
    }

    pub fn with_active(self, active: bool) -> Facts {
        Facts { active, ..self }
    }

    pub fn with_undecided(self, undecided: bool) -> Facts {
        Facts { undecided, ..self }
    }

    pub fn with_untyped(self, untyped: bool) -> Facts {
        Facts { untyped, ..self }
    }
}

/// How an expression can be wrapped in a conversion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A variable or a field of one, which can be named twice at no cost.
    Variable,
    /// Any other place.
    Place,
    /// A place in a constant or a static.
    Constant,
    Value,
    /// The value of a constant's twin, which is not `'static` as it stands.
    Twinned,
    /// A value whose parts have been raised already.
    Raised,
    /// A reference, which only an argument can be converted through.
    Borrow,
    /// A value whose type comes from where it stands, so that a wrapper would hide it.
    Open,
}

impl Kind {
    /// The kind of an expression around this one, whose type is open if this one's is.
    pub fn open_or(self, other: Kind) -> Kind {
        if self == Kind::Open { self } else { other }
    }

    /// The kind of this expression where its type is known not to come from its context.
    pub fn closed(self) -> Kind {
        match self {
            Kind::Open => Kind::Value,
            other => other,
        }
    }

    /// The kind of a value that is built from raised parts.
    pub fn built(is_open: bool) -> Kind {
        if is_open { Kind::Open } else { Kind::Raised }
    }
}

/// A lifted expression.
#[derive(Clone)]
pub(super) struct Lifted {
    pub tokens: TokenStream,
    pub facts: Facts,
    pub kind: Kind,
    pub span: Span,
}

impl Lifted {
    pub fn new(tokens: TokenStream, facts: Facts, kind: Kind, span: Span) -> Lifted {
        Lifted {
            tokens,
            facts,
            kind,
            span: syntax::generated_at(span),
        }
    }

    pub fn exact(tokens: TokenStream, kind: Kind, span: Span) -> Lifted {
        Lifted::new(tokens, Facts::EXACT, kind, span)
    }

    pub fn loose(tokens: TokenStream, kind: Kind, span: Span) -> Lifted {
        Lifted::new(tokens, Facts::LOOSE, kind, span)
    }

    pub fn inert(tokens: TokenStream, kind: Kind, span: Span) -> Lifted {
        Lifted::new(tokens, Facts::INERT, kind, span)
    }

    /// An expression around this one, with the same facts.
    pub fn wrapped(&self, tokens: TokenStream, kind: Kind) -> Lifted {
        Lifted {
            tokens,
            kind,
            ..*self
        }
    }

    pub fn with_tokens(&self, tokens: TokenStream) -> Lifted {
        Lifted { tokens, ..*self }
    }

    pub fn with_kind(self, kind: Kind) -> Lifted {
        Lifted { kind, ..self }
    }

    pub fn with_facts(self, facts: Facts) -> Lifted {
        Lifted { facts, ..self }
    }

    pub fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Variable | Kind::Place | Kind::Constant)
    }

    /// The same value, after these statements.
    pub fn after(self, statements: TokenStream) -> Lifted {
        match statements.is_empty() {
            true => self,
            false => self.with_tokens(quote!({ #statements #self })),
        }
    }
}

impl ToTokens for Lifted {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}
