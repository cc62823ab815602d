//! From the IR to plain, safe Rust.

mod borrows;
mod buffers;
mod constants;
mod dispatch;
mod expr;
mod functions;
mod lanes;
mod native;
mod parts;
mod pieces;
mod scopes;
mod state;
mod tables;
mod windows;

pub use buffers::pooled;
pub use dispatch::is_inlinable;
pub use native::native_path;

use crate::ir::{
    Atom, Decline, For, Foreign, Hole, Label, Mem, Place, Program, Role, Stmt, Storage, Symbols,
    Threads, Ty, Uses, Var, decline, replace_idents,
};
use crate::syntax::local;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use scopes::Line;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

type Emitted = Result<TokenStream, Decline>;

/// The statements of the program, followed by `tail`, as one expression.
pub fn program(program: &Program, tail: &TokenStream) -> Emitted {
    let constants = constants::Constants::of(program);
    let mut emitter = Emitter {
        state: state::State::of(program, &constants)?,
        constants,
        roles: Vec::from_iter(pooled(&program.symbols, &program.body)),
        symbols: &program.symbols,
        private: quote!(__runtime),
        aliases: RefCell::default(),
        windows: HashMap::new(),
        tables: tables::Tables::of(program),
        sliced: BTreeSet::new(),
        viewed: BTreeSet::new(),

        variables: borrows::Variables::of(program),
        signatures: HashMap::new(),
        inside: Vec::new(),
        uses: Uses::of(&program.symbols, &program.body),
        cuts: false,
        in_loop: false,
        parts: 0,
        handed_out: HashMap::new(),
    };
    let (buffers, state) = (
        emitter.buffer_definitions(pooled(&program.symbols, &program.body), &program.body),
        emitter.state_definition(),
    );
    let body = emitter.unit(&program.body)?;
    let (private, path) = (&emitter.private, crate::syntax::runtime::private());
    let constants = emitter.constant_definitions();
    let aliases = emitter.aliases.take().into_values();
    let body =
        quote!({ use #path as #private; #(#aliases)* #constants #buffers #state #body #tail });
    scopes::check_depth(body.clone())?;
    Ok(match dispatch::is_worthwhile(program) {
        true => quote!(#path::compiled::dispatch(#[inline(always)] || #body)),
        false => body,
    })
}

struct Emitter<'a> {
    symbols: &'a Symbols,
    /// The short name of the runtime's hidden module.
    private: TokenStream,
    /// The definitions of the types of lanes that have been named.
    aliases: RefCell<BTreeMap<String, TokenStream>>,
    windows: windows::Windows,
    tables: tables::Tables,
    constants: constants::Constants,
    /// All buffers and tapes, in order. Each is known to its pool by its position.
    roles: Vec<Mem>,
    /// The buffers that are used through a slice.
    sliced: BTreeSet<Mem>,
    /// In a piece of a parallel loop, the memories whose names stand for slices.
    viewed: BTreeSet<Mem>,

    state: state::State,
    variables: borrows::Variables,
    signatures: HashMap<Label, functions::Signature>,
    /// The functions that are being emitted, outermost first.
    inside: Vec<Label>,

    uses: Uses,
    /// Whether blocks are being cut into parts.
    cuts: bool,
    in_loop: bool,
    /// How many parts there have been.
    parts: usize,
    /// Where to find the variables of the parts that have ended.
    handed_out: HashMap<Var, TokenStream>,
}

impl Emitter<'_> {
    fn var(&self, var: Var) -> Ident {
        local(&format!("v{}", var.0))
    }

    fn mem(&self, mem: Mem) -> Ident {
        let name = self.symbols.name(mem);
        // The name of a `static` has no hygiene.
        local(&if self.constants.holds(mem) {
            format!("__{name}")
        } else {
            name
        })
    }

    /// The type of a memory of ours, and its value when it is declared.
    fn storage(&self, mem: Mem) -> (TokenStream, TokenStream) {
        let (private, info) = (&self.private, &self.symbols[mem]);
        let (mut element, zero) = (self.ty(info.ty), self.atom(Atom::zero(info.ty)));
        // Only floats move as vectors, and a tape's rows start anywhere.
        let mut is_aligned = info.storage == Storage::Buffer && info.ty.lane().is_float();
        if let Some(tables::Column { of, .. }) = self.tables.column(mem) {
            (element, is_aligned) = (quote!(#private::compiled::Row<#element, #of>), false);
        }
        let buffer = quote!(#private::compiled::Buffer::<#element, #is_aligned>);
        let role = self.roles.partition_point(|it| *it < mem) as u32;
        match info.storage {
            Storage::Array(len) => (quote!([#element; #len]), quote!([#zero; #len])),
            Storage::Buffer => (buffer.clone(), quote!(#buffer::empty(#role))),
            Storage::Tape => (buffer.clone(), quote!(#buffer::stale(#role))),
            _ => (element, zero),
        }
    }

    fn block(&mut self, block: &[Stmt]) -> Emitted {
        let lines = match self.cuts {
            true => self.lines_in_parts(block)?,
            false => self.lines(block)?,
        };
        Ok(scopes::block(&lines))
    }

    fn loop_body(&mut self, block: &[Stmt]) -> Emitted {
        let outer = std::mem::replace(&mut self.in_loop, true);
        let body = self.block(block);
        self.in_loop = outer;
        body
    }

    fn lines(&mut self, block: &[Stmt]) -> Result<Vec<Line>, Decline> {
        let (mut lines, mut stmts) = (Vec::new(), block.iter().peekable());
        let mut reserved = HashSet::new();
        while let Some(stmt) = stmts.next() {
            lines.push(match (stmt, stmts.peek()) {
                _ if self.constants.covers(stmt) => continue,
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
                // The columns of a table grow together.
                (&Stmt::Reserve(mem, len), _)
                    if !reserved.insert((self.tables.holder(mem), len)) =>
                {
                    continue;
                }
                (Stmt::Function(it), _) => {
                    lines.extend(self.function(it)?);
                    continue;
                }
                (Stmt::Call(call), _) => {
                    let (results, call) =
                        (call.results.iter().map(|&it| self.var(it)), self.call(call));
                    Line::Other(quote!(let (#(#results,)*) = #call;))
                }
                _ => Line::Other(self.stmt(stmt)?),
            });
        }
        Ok(lines)
    }

    fn define_var(&self, var: Var, value: TokenStream) -> Line {
        Line::define(self.var(var), false, self.type_of(var), value)
    }

    fn define_mem(&self, mem: Mem, ty: TokenStream, value: TokenStream) -> Line {
        if self.state.holds(mem) {
            let place = self.whole(mem);
            return Line::Other(quote!(#place = #value;));
        }
        Line::define(self.mem(mem), true, ty, value)
    }

    fn declare(&self, mem: Mem) -> Line {
        if !matches!(self.symbols[mem].storage, Storage::Cell | Storage::Array(_)) {
            return Line::Other(quote!());
        }
        let (ty, zero) = self.storage(mem);
        self.define_mem(mem, ty, zero)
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
                    _ if self.symbols[place.mem].ty == Ty::Bool => {
                        quote!(#value.store_bools(&mut #elements);)
                    }
                    Stmt::Store(..) => quote!(#value.store(&mut #elements);),
                    _ => quote!(#value.add_to(&mut #elements);),
                }
            }
            Stmt::Store(place, value) => self.store(place, self.atom(*value)),
            Stmt::Add(place, value, _) => self.accumulate(place, *value),
            Stmt::Reserve(mem, len) => self.reserve(*mem, self.atom(*len)),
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
            Stmt::For(it) => match it.threads {
                Threads::Pieces(number) => self.pieces(it, number)?,
                _ => self.windowed_loop(it)?,
            },
            Stmt::Repeat(body, again) => {
                let (body, again) = (self.loop_body(body)?, self.whole(*again));
                quote!(loop { #body if !#again { break; } })
            }

            _ => return decline("a statement outlived the pass that removes it"),
        })
    }

    fn plain_loop(&mut self, it: &For) -> Emitted {
        let (index, count) = (self.var(it.index), self.atom(it.count));
        let body = self.loop_body(&it.body)?;
        let (private, mut results) = (&self.private, it.body.iter().flat_map(Stmt::results));
        let has_lanes = results.any(|&var| self.symbols.ty(var).needs_long_vectors());
        let barrier = ((has_lanes || it.is_leftover) && it.is_innermost())
            .then(|| quote!(#private::compiled::keep_lanes();));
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
        let code = self.fill(self.with_borrows(code), &foreign.holes);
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
