//! Passes code that the engine does not understand through to rustc.
//!
//! That is sound for any passive expression. Activity analysis later declines the derivative if
//! an active value reaches such code.

pub mod assumed_numbers;
mod code;
mod mentions;
mod narrow;
mod reroute;
mod scope;
mod verbatim;

use super::memory::{Foreign, Nature, Value};
use super::types::{Class, Shape};
use super::{Failure, Lower, Lowered, Lowerer};
use crate::ir::{self, Atom, Decline, Detour, Expr, Hole, Invariant, Role, Stmt};
use crate::syntax::runtime;
use assumed_numbers::AssumedNumbers;
pub use code::Code;
pub use mentions::{
    Mention, Mentions, assigned_variables, identifiers, is_binding, is_compound_assignment,
    is_plain_place, may_write, root,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::Type;

pub struct Opaque {
    assumed: AssumedNumbers,
    /// The derivative's parameters, which hide items of the same names from generated code.
    arguments: Vec<Ident>,
    invariants: HashMap<String, Atom>,
    /// Why the foreign code that is being made could not be lowered.
    why: Decline,
    /// The calls at fault in the last foreign code that was lent memory of ours.
    last_borrower: Vec<Detour>,
    names: usize,
    /// Whether the code that is being made ends in a panic, so that it may use up what it shows.
    pub is_diverging: bool,
    /// Whether it lies in an `unsafe` block, without which it might not compile.
    is_in_unsafe: bool,
}

impl Opaque {
    pub fn new(arguments: Vec<Ident>, assumed: AssumedNumbers) -> Opaque {
        let why = Decline::whole("this code is outside the numeric core");
        Opaque {
            assumed,
            arguments,
            invariants: HashMap::new(),
            why,
            last_borrower: Vec::new(),
            names: 0,
            is_diverging: false,
            is_in_unsafe: false,
        }
    }

    /// Why the last expression was passed through.
    pub fn reason(&self) -> &Decline {
        &self.why
    }

    /// Says why the foreign code that is made next could not be lowered.
    pub fn set_reason(&mut self, why: Decline) {
        self.why = why;
    }

    /// A number that no other name in this derivative has.
    pub fn serial(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    pub fn into_assumed(self) -> AssumedNumbers {
        self.assumed
    }
}

/// The user's code that these statements pass through, at any depth.
pub fn opaque_code(block: &[Stmt]) -> impl Iterator<Item = &ir::Foreign> {
    ir::statements(block).filter_map(|stmt| match stmt {
        Stmt::Foreign(it) if it.role == Role::Opaque => Some(&**it),
        _ => None,
    })
}

impl Foreign {
    pub fn named(name: &Ident, nature: Nature) -> Foreign {
        Foreign::new(Code::plain(name.to_token_stream()), nature)
    }

    pub fn new(code: Code, nature: Nature) -> Foreign {
        Foreign {
            code,
            scalar: None,
            nature,
            ty: None,
        }
    }

    /// The value, now known to have this shape.
    pub fn of_shape(mut self, shape: &Shape) -> Foreign {
        match shape {
            Shape::Foreign(Some(ty)) => self.ty = Some(ty.clone()),
            _ => self.ty = shape.foreign_type().or(self.ty),
        }
        self
    }

    pub fn dereferenced(self) -> Foreign {
        let nature = match self.nature {
            Nature::Temporary | Nature::Held(_) => Nature::Variable,
            other => other,
        };
        Foreign::new(self.code.map(|place| quote!((*#place))), nature)
    }

    pub fn borrowed(&self, mutable: bool) -> Foreign {
        let mutability = mutable.then(|| quote!(mut));
        let code = self.code.clone().map(|place| quote!((&#mutability #place)));
        let nature = if let Nature::Held(_) = self.nature {
            Nature::Variable
        } else {
            self.nature
        };
        Foreign {
            code,
            ty: None,
            nature,
            ..self.clone()
        }
    }
}

impl Lowerer {
    pub fn fresh_name(&mut self, stem: &str) -> Ident {
        // The emitter's own names end in a digit.
        let stem = stem.trim_start_matches("r#");
        crate::syntax::local(&format!("{stem}_{}_", self.opaque.serial()))
    }

    fn emit(&mut self, code: Code, result: Option<ir::Var>, role: Role) {
        // A format string gives a type to the argument that it takes for a width.
        let has_widths = |text: String| text.contains('$') || text.contains(".*");
        let has_a_say =
            role == Role::Opaque || role == Role::Sink && has_widths(code.tokens.to_string());
        for hole in code.holes.iter().filter(|_| has_a_say) {
            self.types.share(match hole {
                Hole::Value(atom) => self.symbols.ty(*atom),
                Hole::Place { place, .. } => self.symbols[place.mem].ty,
            });
        }
        let foreign = ir::Foreign {
            code: code.tokens,
            holes: code.holes,
            result,
            role,
            why: self.opaque.why.clone(),
        };
        self.push(Stmt::Foreign(foreign.into()));
    }

    /// Runs statements.
    pub fn run(&mut self, code: Code, role: Role) {
        self.emit(code, None, role);
    }

    /// Runs statements of our own before all others.
    pub fn run_in_prologue(&mut self, tokens: TokenStream) {
        self.run(Code::plain(tokens), Role::Plumbing);
        self.prologue.extend(self.block.pop());
    }

    /// Evaluates an expression whose type is known to be this one.
    pub fn evaluate(&mut self, code: Code, ty: ir::Ty) -> Atom {
        let var = self.symbols.var(ty);
        self.emit(code, Some(var), Role::Opaque);
        var.into()
    }

    pub fn usable(&self, foreign: &Foreign) -> Lowered<Code> {
        match foreign.nature {
            Nature::Borrowing => {
                let mut decline =
                    Decline::whole("unmarked code may have kept a `&mut` to this function's data");
                // It may be a call that its twin can take.
                decline.detours.clone_from(&self.opaque.last_borrower);
                Err(Failure::Outside(decline))
            }
            _ => Ok(foreign.code.clone()),
        }
    }

    pub fn foreign_scalar(&mut self, foreign: &Foreign) -> Atom {
        if let Some(known) = foreign.scalar {
            return known;
        }
        let private = runtime::private();
        let ty = self.types.fresh(Class::Any);
        let read = (foreign.code.clone()).map(|it| quote!(#private::compiled::Scalar::get(&#it)));
        if foreign.nature == Nature::Invariant && read.holes.is_empty() {
            return self.invariant(read.tokens, ty);
        }
        let var = self.symbols.var(ty);
        self.emit(read, Some(var), Role::Read);
        var.into()
    }

    /// A variable that has just been bound, read now in case it is a scalar.
    pub fn foreign_variable(&mut self, name: &Ident, nature: Nature) -> Foreign {
        let mut foreign = Foreign::named(name, nature);
        foreign.scalar = Some(self.foreign_scalar(&foreign));
        foreign
    }

    pub fn invariant(&mut self, tokens: TokenStream, ty: ir::Ty) -> Atom {
        let text = tokens.to_string();
        let mut prologue = self.symbols.append(&mut self.prologue);
        let known = self.opaque.invariants.entry(text);
        *known.or_insert_with(|| prologue.bind(ty, Expr::Invariant(Invariant(tokens))))
    }

    /// Moves or copies a foreign value into a variable of its own.
    pub fn moved(&mut self, foreign: &Foreign) -> Value {
        let role = if let Nature::Held(_) = foreign.nature {
            Role::Plumbing
        } else {
            Role::Opaque
        };
        let mut moved = self.bound(self.taking(foreign), None, Nature::Temporary, role);
        moved.ty = foreign.ty.clone();
        Value::Foreign(moved)
    }

    /// The value of the user's code, in a variable of its own.
    pub fn kept(&mut self, code: Code) -> Value {
        self.kept_as(code, Role::Opaque)
    }

    pub fn kept_as(&mut self, code: Code, role: Role) -> Value {
        Value::Foreign(self.bound(code, None, Nature::Temporary, role))
    }

    /// Lowers code after which nothing runs.
    pub fn diverging<T>(&mut self, lower: impl Lower<T>) -> Lowered<T> {
        let outer = std::mem::replace(&mut self.opaque.is_diverging, true);
        let result = lower(self);
        self.opaque.is_diverging = outer;
        result
    }

    pub fn without_passing_through(&mut self, lower: impl Lower<Value>) -> Lowered<Value> {
        let outer = std::mem::replace(&mut self.opaque.is_in_unsafe, true);
        let result = lower(self);
        self.opaque.is_in_unsafe = outer;
        result
    }

    fn bound(&mut self, code: Code, ty: Option<&Type>, nature: Nature, role: Role) -> Foreign {
        let (name, ty) = (self.fresh_name("value"), ty.into_iter());
        let code = code.map(|code| quote!(let mut #name #(: #ty)* = #code;));
        self.run(code, role);
        self.foreign_variable(&name, nature)
    }
}
