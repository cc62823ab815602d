//! Slices each array to exactly what an innermost loop walks over.
//!
//! LLVM then sees that no index in the loop can be out of bounds, and can vectorise it.

use super::{Emitted, Emitter, local};
use crate::ir::{Affine, Atom, Definitions, Expr, For, Mem, Place, Stmt, Transfer, Ty, is_leaf};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How the current loop reaches the places that it has sliced, and whether as groups of elements.
pub type Windows = HashMap<(Place, bool), Element>;

#[derive(Clone)]
pub struct Element {
    code: TokenStream,
    /// Slices that overlap and are written are slices of `Cell`s.
    in_cell: bool,
}

/// One access in the loop.
struct Use<'a> {
    place: &'a Place,
    /// Where it starts, if it then moves up by its width each iteration.
    start: Option<Affine>,
    /// How many consecutive elements it covers.
    width: usize,
    /// The number of the block that it stands in. The loop's own body is 0.
    arm: usize,
}

impl Use<'_> {
    fn is_unconditional(&self) -> bool {
        self.arm == 0
    }

    fn shares_row(&self, other: &Use) -> bool {
        self.place.mem == other.place.mem && row(self.place) == row(other.place)
    }

    fn shares_walk(&self, other: &Use) -> bool {
        self.shares_row(other) && self.start == other.start && self.width == other.width
    }
}

enum Borrow {
    Shared,
    Mutable,
    /// From the slice of `Cell`s that has this name.
    Cells(Ident),
}

/// What may be borrowed only once if it is written: a memory, or a whole nested Rust value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Mem(Mem),
    Root(usize),
}

impl Emitter<'_> {
    fn window(&self, place: &Place) -> Option<&Element> {
        self.windows.get(&(place.clone(), false))
    }

    fn set_window(&mut self, place: &Place, is_group: bool, code: TokenStream, in_cell: bool) {
        let element = Element { code, in_cell };
        self.windows.insert((place.clone(), is_group), element);
    }

    /// A slice that starts at the place.
    pub(super) fn elements_from(&self, place: &Place) -> TokenStream {
        let row = self.row_path(place);
        let start = place.indices.last().map(|&it| self.atom(it));
        let group = self.windows.get(&(place.clone(), true));
        group.map_or(quote!(#row[#start..]), |it| it.code.clone())
    }

    pub(super) fn load(&self, place: &Place) -> TokenStream {
        match self.window(place) {
            Some(Element { code, in_cell }) if *in_cell => quote!(#code.get()),
            Some(Element { code, .. }) => code.clone(),
            None => self.path(place, usize::MAX),
        }
    }

    pub(super) fn store(&self, place: &Place, value: TokenStream) -> TokenStream {
        match self.window(place) {
            Some(Element { code, in_cell }) if *in_cell => quote!(#code.set(#value);),
            _ => {
                let place = self.load(place);
                quote!(#place = #value;)
            }
        }
    }

    pub(super) fn accumulate(&self, place: &Place, value: Atom) -> TokenStream {
        let (ty, old, value) = (self.symbols.ty(value), self.load(place), self.atom(value));
        if ty.is_float() && !self.window(place).is_some_and(|it| it.in_cell) {
            return quote!(#old += #value;);
        }
        self.store(place, self.sum(ty, old, value))
    }

    pub(super) fn windowed_loop(&mut self, it: &For) -> Emitted {
        if let Some(transfer) = it.as_transfer(self.symbols) {
            return Ok(self.transfer(transfer, self.atom(it.count)));
        }
        if self.cuts || !is_leaf(&it.body) {
            return self.plain_loop(it);
        }
        let definitions = Definitions::of(self.symbols, &it.body);
        let mut slices = self.hidden_count(it).unwrap_or_default();
        for (uses, written) in self.uses(it, &definitions).into_values().flatten() {
            let sliceable =
                |it: &&Use| it.start.is_some() && !definitions.defines_any(row(it.place));
            let sliceable: Vec<&Use> = uses.iter().filter(sliceable).collect();
            slices.extend(match written {
                false => self.slices(it, &sliceable, Borrow::Shared),
                true => self.written(it, &uses, &sliceable),
            });
            self.share_checks(&uses, &definitions);
        }
        let (count, body) = (self.atom(it.count), self.plain_loop(it));
        self.windows.clear();
        let body = body?;
        Ok(if slices.is_empty() {
            body
        } else {
            quote!(if #count != 0 { #slices #body })
        })
    }

    /// LLVM would write a loop out seven times if it knew that to be the most that is left over.
    fn hidden_count(&self, it: &For) -> Option<TokenStream> {
        let count = it
            .count
            .var()
            .filter(|var| it.is_leftover && !self.handed_out.contains_key(var));
        let count = self.var(count?);
        Some(quote!(let #count = ::core::hint::black_box(#count);))
    }

    /// Reaches elements at fixed distances, such as a point's coordinates, through one short
    /// slice. LLVM then checks its bounds once.
    fn share_checks(&mut self, uses: &[Use], definitions: &Definitions) {
        let mut groups: BTreeMap<_, Vec<(&Use, i64)>> = BTreeMap::new();
        for it in uses.iter().filter(|it| it.width == 1) {
            if self.symbols[it.place.mem].is_flat() && self.window(it.place).is_none() {
                let Affine { terms, constant } = definitions.affine(it.place.indices[0]);
                (groups.entry((it.place.mem, terms)).or_default()).push((it, constant));
            }
        }
        for ((mem, terms), mut places) in groups {
            if places.iter().any(|it| it.0.is_unconditional()) {
                places.retain(|it| it.0.is_unconditional());
            }
            places.sort_by_key(|it| it.1);
            let (constant, last) = (places[0].1, places[places.len() - 1].1);
            // An arm that does not reach both ends may run where they are out of bounds.
            let arms_at = |end| {
                BTreeSet::from_iter(places.iter().filter(|it| it.1 == end).map(|it| it.0.arm))
            };
            let whole_arms = &arms_at(constant) & &arms_at(last);
            if !places.iter().all(|it| whole_arms.contains(&it.0.arm)) {
                continue;
            }
            let Ok(span @ 2..) = u16::try_from(last.abs_diff(constant)) else {
                continue;
            };
            let (whole, start) = (self.whole(mem), self.affine(&Affine { terms, constant }));
            let len = usize::from(span) + 1;
            for (Use { place, .. }, offset) in places {
                let offset = (offset - constant) as usize;
                let code = quote!(#whole[#start..][..#len][#offset]);
                self.set_window(place, false, code, false);
            }
        }
    }

    fn transfer(&self, transfer: Transfer, count: TokenStream) -> TokenStream {
        match transfer {
            Transfer::Copy { to, from } => {
                let [to, from] = [to, from].map(|(mem, start)| {
                    let (whole, start) = (self.whole(mem), self.affine(&start));
                    quote!(#whole[#start..][..#count])
                });
                quote!(if #count != 0 { #to.copy_from_slice(&#from); })
            }
            Transfer::Exchange(pairs) => {
                let exchange = |(a, b)| self.exchange([a, b], &count);
                pairs.into_iter().map(exchange).collect()
            }
        }
    }

    /// The accesses of each owner and whether any writes; nothing for an owner that the loop
    /// declares, grows or measures.
    fn uses<'a>(
        &self,
        it: &'a For,
        definitions: &Definitions,
    ) -> BTreeMap<Owner, Option<(Vec<Use<'a>>, bool)>> {
        let owner = |mem: Mem| match self.symbols[mem].native() {
            Some(native) if self.is_nested(native.root) => Owner::Root(native.root),
            _ => Owner::Mem(mem),
        };
        let width = |stmt: &Stmt, place: &Place| match stmt.moved_type(self.symbols) {
            Some(ty @ Ty::Lanes(_, width)) if ty != self.symbols[place.mem].ty => width,
            _ => 1,
        };
        let mut owners = BTreeMap::new();
        for (stmt, arm) in with_arms(&it.body) {
            match stmt {
                _ if stmt
                    .place()
                    .is_some_and(|it| self.tables.column(it.mem).is_some()) => {}
                Stmt::Let(_, Expr::Load(place)) | Stmt::Store(place, _) | Stmt::Add(place, ..) => {
                    let width = width(stmt, place);
                    let last = place.indices.last();
                    let along = last.and_then(|&last| definitions.along(it.index, last));
                    let moves = |(_, stride): &(Affine, i64)| {
                        *stride == width as i64
                            && self.symbols[place.mem].has_contiguous_rows()
                            && !row(place).contains(&it.index.into())
                    };
                    let start = along.filter(moves).map(|(start, _)| start);
                    let entry = owners.entry(owner(place.mem));
                    if let Some((uses, written)) = entry.or_insert(Some((Vec::new(), false))) {
                        uses.push(Use {
                            place,
                            start,
                            width,
                            arm,
                        });
                        *written |= !matches!(stmt, Stmt::Let(..));
                    }
                }
                Stmt::Let(_, Expr::Len(Place { mem, .. }))
                | Stmt::Declare(mem)
                | Stmt::Reserve(mem, _) => {
                    owners.insert(owner(*mem), None);
                }
                _ => {}
            }
        }
        owners
    }

    fn is_nested(&self, root: usize) -> bool {
        (self.symbols.mems.iter())
            .any(|info| info.native().is_some_and(|it| it.root == root) && info.is_nested())
    }

    fn written(&mut self, it: &For, all: &[Use], sliceable: &[&Use]) -> TokenStream {
        let Some(first) = sliceable.iter().find(|it| it.is_unconditional()) else {
            return TokenStream::new();
        };
        if !all.iter().all(|it| it.shares_row(first)) {
            return TokenStream::new();
        }
        let whole = self.row_path(first.place);
        if all.iter().all(|it| it.shares_walk(first)) {
            return self.slices(it, sliceable, Borrow::Mutable);
        }
        if all.iter().any(|it| it.width > 1) {
            return TokenStream::new();
        }
        let cells = local(&format!("{}_cells", self.symbols.name(first.place.mem)));
        for Use { place, .. } in all {
            let index = place.indices.last().map(|&index| self.atom(index));
            self.set_window(place, false, quote!(#cells[#index]), true);
        }
        let slices = self.slices(it, sliceable, Borrow::Cells(cells.clone()));
        quote!(let #cells = ::core::cell::Cell::from_mut(&mut #whole[..]).as_slice_of_cells(); #slices)
    }

    /// Binds one slice for each start that is certain to be walked, and routes accesses to it.
    fn slices(&mut self, it: &For, uses: &[&Use], borrow: Borrow) -> TokenStream {
        let (index, count) = (self.var(it.index), self.atom(it.count));
        let mutable = matches!(borrow, Borrow::Mutable);
        let mut slices = TokenStream::new();
        for (position, first) in uses
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_unconditional())
        {
            let covers_it = |it: &&Use| it.is_unconditional() && it.shares_walk(first);
            if uses[..position].iter().any(covers_it) {
                continue;
            }
            // No memory's name ends like this, so none is hidden.
            let memory = self.symbols.name(first.place.mem);
            let name = local(&format!("{memory}_window{position}"));
            let (source, in_cell) = match &borrow {
                Borrow::Cells(cells) => (quote!(#cells), true),
                _ => (self.row_path(first.place), false),
            };
            let start = first.start.iter().map(|it| self.affine(it));
            let (mutability, width) = (mutable.then(|| quote!(mut)), first.width);
            let grouped = match (width, mutable) {
                (1, _) => quote!(),
                (_, false) => quote!(.as_chunks::<#width>().0),
                (_, true) => quote!(.as_chunks_mut::<#width>().0),
            };
            slices.extend(
                quote!(let #name = &#mutability #source #([#start..])* #grouped[..#count];),
            );
            for other in uses.iter().filter(|it| it.shares_walk(first)) {
                self.set_window(other.place, width > 1, quote!(#name[#index]), in_cell);
            }
        }
        slices
    }

    fn row_path(&self, place: &Place) -> TokenStream {
        let (mem, indices) = (place.mem, row(place).to_vec());
        self.path(&Place { mem, indices }, usize::MAX)
    }

    fn affine(&self, sum: &Affine) -> TokenStream {
        let size = |value: i64| self.atom(Atom::Const(Ty::USIZE, value.unsigned_abs().into()));
        let terms = sum.terms.iter().map(|(&var, &coefficient)| {
            let (var, factor) = (self.atom(var.into()), size(coefficient));
            match coefficient.abs() {
                1 => (coefficient, var),
                _ => (coefficient, quote!(#var.wrapping_mul(#factor))),
            }
        });
        let constant = (sum.constant != 0).then(|| (sum.constant, size(sum.constant)));
        let mut total = None;
        for (sign, term) in terms.chain(constant) {
            total = Some(match (total, sign < 0) {
                (None, false) => term,
                (None, true) => quote!(#term.wrapping_neg()),
                (Some(total), false) => quote!(#total.wrapping_add(#term)),
                (Some(total), true) => quote!(#total.wrapping_sub(#term)),
            });
        }
        total.unwrap_or(quote!(0))
    }
}

/// Every statement at any depth, with the number of the block that it stands in.
fn with_arms(body: &[Stmt]) -> Vec<(&Stmt, usize)> {
    fn collect<'a>(block: &'a [Stmt], found: &mut Vec<(&'a Stmt, usize)>) {
        let arm = found.len();
        for stmt in block {
            found.push((stmt, arm));
            stmt.blocks().for_each(|inner| collect(inner, found));
        }
    }
    let mut found = Vec::new();
    collect(body, &mut found);
    found
}

/// All but the last index.
fn row(place: &Place) -> &[Atom] {
    place.indices.split_last().map_or(&[], |(_, row)| row)
}
