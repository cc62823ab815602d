//! Writes the code that tells the runtime which elements some iterations may reach, and how much work they are.
//!
//! It is the loop's own arithmetic on indices, done on the runtime's `Span`s.

use super::Divided;
use crate::ir::{
    Atom, Builder, Comparison, Effects, Expr, Hole, Mem, Op, Place, Role, Stmt, Symbols, Ty, Var,
    Window, statements,
};
use crate::syntax::{local, runtime};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Work is counted in simple statements. An `exp` or a call of foreign code is this many.
const COSTLY: usize = 30;

/// The expression that makes the plan for `body`, whose loop over `index` has `count` iterations.
pub fn plan(
    out: &mut Builder,
    body: &[Stmt],
    (index, count): (Var, Atom),
    windows: &[Window],
) -> Divided<(TokenStream, Vec<Hole>)> {
    let len = |it: &Window| out.bind(Ty::USIZE, Expr::Len(Place::cell(it.mem)));
    let lens = Vec::from_iter(windows.iter().map(len));
    let (iterations, reached) = (local("iterations"), local("reached"));
    let mut reach = Reach {
        symbols: out.symbols,
        windows,
        definitions: HashMap::new(),
        tables: BTreeSet::new(),
        spans: HashMap::from([(index, Some(quote!(#iterations)))]),
        lets: TokenStream::new(),
        covers: Vec::new(),
        holes: Vec::new(),
        is_open: false,
    };
    for stmt in statements(body) {
        let defined = stmt.results().iter().chain(stmt.binders());
        reach.definitions.extend(defined.map(|&var| (var, stmt)));
    }
    // The work comes first and reads no table. The span of `ends[i] - starts[i]` would be far too wide.
    let own_loop = reach.definitions[&index];
    let work = Vec::from_iter(own_loop.blocks().map(|it| reach.work(it)));
    let work_lets = std::mem::take(&mut reach.lets);

    let effects = Effects::of(out.symbols, body);
    reach.tables = &(&effects.reads - &effects.writes) - &effects.declares;
    reach.spans.retain(|&var, _| var == index);
    reach.accesses(body, &TokenStream::new())?;
    let mut seen = HashSet::new();
    reach.covers.retain(|it| seen.insert(it.to_string()));

    let count = reach.hole(Hole::Value(count));
    let arrays = Vec::from_iter(windows.iter().zip(lens).map(|(it, len)| {
        let (len, gathers) = (reach.hole(Hole::Value(len)), it.gathers);
        quote!((#len, #gathers))
    }));
    let (private, is_open, lets, covers) =
        (runtime::private(), reach.is_open, reach.lets, reach.covers);
    let code = quote!({
        use #private::parallel::{Loop as __Loop, Span as __Span};
        __Loop {
            count: #count,
            work: &|#iterations| { #work_lets #(#work)* },
            is_open: #is_open,
            arrays: &[#(#arrays),*],
            reach: &|#iterations, #reached| { #lets #(#covers)* },
        }
        .plan()
    });
    Ok((code, reach.holes))
}

struct Reach<'a> {
    symbols: &'a Symbols,
    windows: &'a [Window],
    definitions: HashMap<Var, &'a Stmt>,
    /// The memories that the loop only reads, and that indices may be looked up in.
    tables: BTreeSet<Mem>,
    /// The name of each variable's span. It is absent where the variable may be anything.
    spans: HashMap<Var, Option<TokenStream>>,
    lets: TokenStream,
    covers: Vec<TokenStream>,
    holes: Vec<Hole>,
    /// Whether an iteration may be far more work than it seems.
    is_open: bool,
}

impl Reach<'_> {
    fn hole(&mut self, hole: Hole) -> TokenStream {
        let name = Hole::ident(self.holes.len());
        self.holes.push(hole);
        quote!(#name)
    }

    /// `conditions` are the calls that empty a span unless the block may run.
    fn accesses(&mut self, block: &[Stmt], conditions: &TokenStream) -> Divided<()> {
        for stmt in block {
            let window = |place: &Place| self.windows.iter().position(|it| it.mem == place.mem);
            if let Some((place, number)) = stmt.place().and_then(|it| Some((it, window(it)?))) {
                let span = match self.span(place.indices[0]) {
                    Some(span) => span,
                    None if self.windows[number].gathers => quote!(__Span::ANY),
                    None => return Err("it is not seen which elements each iteration writes"),
                };
                let reached = local("reached");
                self.covers
                    .push(quote!(#reached[#number].cover(#span #conditions);));
            }
            let condition = match stmt {
                Stmt::If(condition, ..) => self.span(*condition),
                _ => None,
            };
            for (inner, holds) in stmt.blocks().zip([true, false]) {
                let further = condition.iter();
                self.accesses(inner, &quote!(#conditions #(.when(#further, #holds))*))?;
            }
        }
        Ok(())
    }

    /// An `f64`.
    fn work(&mut self, block: &[Stmt]) -> TokenStream {
        let (mut own, mut inner) = (0, Vec::new());
        for stmt in block {
            own += match stmt {
                Stmt::Let(_, Expr::Op(op, _)) if op.is_costly() => COSTLY,
                Stmt::Foreign(it) if it.role == Role::Opaque => {
                    self.is_open = true;
                    COSTLY
                }
                _ => 1,
            };
            let count = match stmt {
                Stmt::For(it) => self.span(it.count),
                _ => None,
            };
            self.is_open |= stmt.is_loop() && count.is_none();
            let typical = stmt.typical_runs();
            let runs = count.map_or(quote!(#typical), |it| quote!(#it.most_or(#typical)));
            for block in stmt.blocks() {
                let work = self.work(block);
                inner.push(quote!(#runs * (#work)));
            }
        }
        let own = own as f64;
        quote!(#own #(+ #inner)*)
    }

    fn span(&mut self, atom: Atom) -> Option<TokenStream> {
        let ty = self.symbols.ty(atom);
        (ty.is_int() || ty == Ty::Bool).then_some(())?;
        let Some(var) = atom.var() else {
            return Some(self.fixed(atom));
        };
        if let Some(known) = self.spans.get(&var) {
            return known.clone();
        }
        let code = match self.definitions.get(&var) {
            None => Some(self.fixed(atom)),
            Some(Stmt::For(it)) => self.span(it.count).map(|it| quote!(#it.below())),
            Some(Stmt::Let(_, Expr::Op(op, args))) => {
                self.operation(op, args).map(|span| match ty {
                    // Spans wrap at 64 bits, so a narrower type must be seen not to wrap.
                    Ty::Int(it) if it.bits.is_some_and(|bits| bits < 64) => {
                        let ty = format_ident!("{ty}");
                        quote!(#span.within(#ty::MIN as i64, #ty::MAX as i64))
                    }
                    _ => span,
                })
            }
            Some(Stmt::Let(_, Expr::Load(place))) if ty.is_int() => self.looked_up(place),
            Some(_) => None,
        };
        let name = code.map(|code| {
            let name = local(&format!("span{}", var.0));
            self.lets.extend(quote!(let #name = #code;));
            quote!(#name)
        });
        self.spans.insert(var, name.clone());
        name
    }

    fn looked_up(&mut self, place: &Place) -> Option<TokenStream> {
        let info = &self.symbols[place.mem];
        (self.tables.contains(&place.mem) && !info.is_nested() && info.is_flat()).then_some(())?;
        let steps = info.native().map_or(0, |it| it.path.len() - 1);
        let positions = self.span(place.indices[0])?;
        let table = self.hole(Hole::local(Place::cell(place.mem), steps, false));
        Some(quote!(#positions.looked_up_in(&#table[..])))
    }

    fn fixed(&mut self, atom: Atom) -> TokenStream {
        let value = self.hole(Hole::Value(atom));
        quote!(__Span::of(#value as i64))
    }

    fn operation(&mut self, op: &Op, args: &[Atom]) -> Option<TokenStream> {
        let ty = self.symbols.ty(args[0]);
        let is_unsigned = matches!(ty, Ty::Int(it) if !it.signed);
        let (name, is_swapped) = match op {
            Op::Copy | Op::Cast => return self.span(args[0]),
            Op::Select => {
                let condition = self.span(args[0]).unwrap_or(quote!(__Span::ANY));
                let (then, otherwise) = (self.span(args[1])?, self.span(args[2])?);
                return Some(quote!(#condition.select(#then, #otherwise)));
            }
            Op::Not if ty == Ty::Bool => {
                return self
                    .span(args[0])
                    .map(|it| quote!(__Span::of(1).minus(#it)));
            }
            Op::And if ty == Ty::Bool => ("least", false),
            Op::Or if ty == Ty::Bool => ("greatest", false),
            Op::Add => ("plus", false),
            Op::Sub => ("minus", false),
            Op::Mul => ("times", false),
            Op::Div => ("quotient", false),
            Op::Rem => ("remainder", false),
            Op::Distance => ("excess", true),
            Op::Compare(Comparison::Lt) => ("is_below", false),
            Op::Compare(Comparison::Gt) => ("is_below", true),
            Op::Compare(Comparison::Le) => ("is_at_most", false),
            Op::Compare(Comparison::Ge) => ("is_at_most", true),
            Op::Compare(Comparison::Eq) => ("equals", false),
            Op::Compare(Comparison::Ne) => ("differs", false),
            Op::Method(method) => match method.name {
                "min" => ("least", false),
                "max" => ("greatest", false),
                "saturating_sub" if is_unsigned => ("excess", false),
                "rem_euclid" => ("remainder", false),
                _ => return None,
            },
            _ => return None,
        };
        let mut operands = [self.span(args[0])?, self.span(args[1])?];
        operands.rotate_left(is_swapped.into());
        let ([a, b], name) = (operands, format_ident!("{name}"));
        Some(quote!(#a.#name(#b)))
    }
}
