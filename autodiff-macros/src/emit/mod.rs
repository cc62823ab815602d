//! From the IR to plain, safe Rust.

mod expr;
mod lanes;
mod native;
mod recursion;
mod scopes;
mod windows;

pub use native::native_path;

use crate::ir::{
    Atom, Decline, Effects, For, Foreign, Hole, Mem, Place, Program, Role, Stmt, Storage, Symbols,
    Var, decline, replace_idents, statements,
};
use crate::syntax::local;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use scopes::Line;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

type Emitted = Result<TokenStream, Decline>;

/// The statements of the program, followed by `tail`, as one expression.
pub fn program(program: &Program, tail: &TokenStream) -> Emitted {
    let mut emitter = Emitter {
        symbols: &program.symbols,
        private: quote!(__runtime),
        aliases: RefCell::default(),
        windows: HashMap::new(),
        recursions: Vec::new(),
    };
    let buffers = pooled(program).into_iter().map(|mem| {
        let ty = emitter.pooled_type(mem);
        let value = match program.symbols[mem].storage {
            Storage::Tape => quote!(#ty::stale()),
            _ => quote!(#ty::empty()),
        };
        emitter.define_mem(mem, ty, value)
    });
    let buffers = scopes::block(&Vec::from_iter(buffers));
    let body = emitter.block(&program.body)?;
    let (private, path) = (&emitter.private, crate::syntax::runtime::private());
    let aliases = emitter.aliases.take().into_values();
    let body = quote!({ use #path as #private; #(#aliases)* #buffers #body #tail });
    scopes::check_depth(body.clone())?;
    Ok(match gains_from_dispatch(program) {
        true => quote!(#path::compiled::dispatch(#[inline(always)] || #body)),
        false => body,
    })
}

/// The buffers and tapes that the program uses.
pub fn pooled(program: &Program) -> BTreeSet<Mem> {
    let effects = Effects::of(&program.symbols, &program.body);
    let used = effects.reads.into_iter().chain(effects.writes);
    let is_pooled = |mem: &Mem| program.symbols[*mem].is_pooled();
    used.chain(effects.grows).filter(is_pooled).collect()
}

/// Choosing an instruction set costs a few nanoseconds, which straight-line code cannot repay.
pub fn gains_from_dispatch(program: &Program) -> bool {
    statements(&program.body).any(|stmt| match stmt {
        Stmt::For(_) | Stmt::Repeat(..) => true,
        Stmt::Let(var, _) => program.symbols.ty(*var).needs_long_vectors(),
        _ => false,
    })
}

struct Emitter<'a> {
    symbols: &'a Symbols,
    /// The short name of the runtime's hidden module.
    private: TokenStream,
    /// The definitions of the types of lanes that have been named.
    aliases: RefCell<BTreeMap<String, TokenStream>>,
    windows: windows::Windows,
    recursions: Vec<recursion::Context>,
}

impl Emitter<'_> {
    fn var(&self, var: Var) -> Ident {
        local(&format!("v{}", var.0))
    }

    fn mem(&self, mem: Mem) -> Ident {
        local(&self.symbols.name(mem))
    }

    fn pooled_type(&self, mem: Mem) -> TokenStream {
        let (private, info) = (&self.private, &self.symbols[mem]);
        // Only floats move as vectors, and a tape's rows start anywhere.
        let is_aligned = info.storage == Storage::Buffer && info.ty.lane().is_float();
        let element = self.ty(info.ty);
        quote!(#private::compiled::Buffer::<#element, #is_aligned>)
    }

    fn block(&mut self, block: &[Stmt]) -> Emitted {
        let (mut lines, mut stmts) = (Vec::new(), block.iter().peekable());
        while let Some(stmt) = stmts.next() {
            lines.push(match (stmt, stmts.peek()) {
                (&Stmt::Declare(cell), Some(Stmt::Store(place, value)))
                    if *place == Place::cell(cell) && self.symbols[cell].is_cell() =>
                {
                    let (ty, value) = (self.ty(self.symbols[cell].ty), self.atom(*value));
                    stmts.next();
                    self.define_mem(cell, ty, value)
                }
                (&Stmt::Declare(mem), _) => self.declare(mem),
                (Stmt::Let(var, expr), _) => {
                    self.define_var(*var, self.expr(self.symbols.ty(*var), expr))
                }
                (Stmt::Foreign(foreign), _) => self.foreign(foreign),
                _ => Line::Other(self.stmt(stmt)?),
            });
        }
        Ok(scopes::block(&lines))
    }

    fn define_var(&self, var: Var, value: TokenStream) -> Line {
        Line::define(self.var(var), false, self.type_of(var), value)
    }

    fn define_mem(&self, mem: Mem, ty: TokenStream, value: TokenStream) -> Line {
        Line::define(self.mem(mem), true, ty, value)
    }

    fn declare(&self, mem: Mem) -> Line {
        let info = &self.symbols[mem];
        let (ty, zero) = (self.ty(info.ty), self.atom(Atom::zero(info.ty)));
        match info.storage {
            Storage::Cell => self.define_mem(mem, ty, zero),
            Storage::Array(len) => self.define_mem(mem, quote!([#ty; #len]), quote!([#zero; #len])),
            _ => Line::Other(quote!()),
        }
    }

    /// A statement that declares nothing.
    fn stmt(&mut self, stmt: &Stmt) -> Emitted {
        let private = self.private.clone();
        Ok(match stmt {
            Stmt::Store(place, value) | Stmt::Add(place, value, _)
                if self.symbols.ty(*value) != self.symbols[place.mem].ty =>
            {
                let (value, elements) = (self.atom(*value), self.elements_from(place));
                match stmt {
                    Stmt::Store(..) => quote!(#value.store(&mut #elements);),
                    _ => quote!(#value.add_to(&mut #elements);),
                }
            }
            Stmt::Store(place, value) => self.store(place, self.atom(*value)),
            Stmt::Add(place, value, _) => self.accumulate(place, *value),
            Stmt::Reserve(mem, len) => {
                let (buffer, len) = (self.whole(*mem), self.atom(*len));
                quote!(#buffer.grow_to(#len);)
            }
            Stmt::Bound(index, len) => {
                let (index, len) = (self.atom(*index), self.atom(*len));
                quote!(#private::compiled::bound(#index, #len);)
            }
            Stmt::Require(condition, message) => {
                let (condition, message) = (self.atom(*condition), &**message);
                quote!(#private::compiled::require(#condition, #message);)
            }
            Stmt::If(condition, then, otherwise) => {
                let (condition, then) = (self.atom(*condition), self.block(then)?);
                let otherwise = self.block(otherwise)?;
                let otherwise = (!otherwise.is_empty()).then(|| quote!(else { #otherwise }));
                quote!(if #condition { #then } #otherwise)
            }
            Stmt::For(it) => self.windowed_loop(it)?,
            Stmt::Repeat(body, again) => {
                let (body, again) = (self.block(body)?, self.whole(*again));
                quote!(loop { #body if !#again { break; } })
            }
            Stmt::Recursion(it) => self.recursion(it)?,
            Stmt::Recur(call) => self.recur(call)?,
            _ => return decline("a statement outlived the pass that removes it"),
        })
    }

    fn plain_loop(&mut self, it: &For) -> Emitted {
        let (index, count) = (self.var(it.index), self.atom(it.count));
        let body = self.block(&it.body)?;
        let (private, mut results) = (&self.private, it.body.iter().flat_map(Stmt::results));
        let has_lanes = results.any(|&var| self.symbols.ty(var).needs_long_vectors());
        let barrier =
            (has_lanes && it.is_innermost()).then(|| quote!(#private::compiled::keep_lanes();));
        let body = quote!(#barrier #body);
        Ok(match it.descending {
            true => quote!(for #index in ::core::iter::Iterator::rev(0..#count) { #body }),
            false => quote!(for #index in 0..#count { #body }),
        })
    }

    fn foreign(&self, foreign: &Foreign) -> Line {
        let private = &self.private;
        let code = match foreign.role {
            // No derivative has claimed it, so none of its inputs is active.
            Role::Twin { .. } => {
                let ty = quote!(#private::compiled::Tangents<1>);
                foreign.linked(&ty, &quote!(<#ty>::default()))
            }
            _ => foreign.code.clone(),
        };
        let code = self.fill(code, &foreign.holes);
        match foreign.result {
            Some(var) => self.define_var(var, code),
            None => Line::Other(code),
        }
    }

    fn fill(&self, code: TokenStream, holes: &[Hole]) -> TokenStream {
        replace_idents(code, &|ident| {
            Some(match holes.get(Hole::number(ident)?)? {
                Hole::Value(atom) => self.atom(*atom),
                Hole::Place { place, steps, .. } => self.path(place, *steps),
            })
        })
    }
}
