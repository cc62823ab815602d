//! Brings what a parallel loop changes into arrays that can be cut into windows.

use super::Divided;
use crate::ir::{
    Atom, Block, Builder, Comparison, Definitions, Effects, Expr, For, Mem, Order, Place, Stmt,
    Storage, Symbols, Ty, replace_mem, rewrite, statements, visit_mut,
};

/// What goes around the whole loop, and around each of its pieces.
#[derive(Default)]
pub struct Staging {
    pub before: Block,
    pub piece_start: Block,
    pub piece_end: Block,
    pub after: Block,
}

/// The indices of a run of elements, such as `points[_][2]`. One is absent.
type Row = Vec<Option<Atom>>;

impl Staging {
    pub fn of(symbols: &mut Symbols, it: &mut For) -> Divided<Staging> {
        let mut staging = Staging::default();
        let written = Vec::from_iter(Effects::of(symbols, &it.body).escaping_writes());
        let (cells, arrays): (Vec<_>, Vec<_>) = written
            .into_iter()
            .partition(|&mem| symbols[mem].rank() == 0);
        staging.sums(symbols, it, cells);
        for mem in arrays {
            let ty = symbols[mem].ty;
            match ty {
                Ty::Foreign => return Err("it writes values that are outside the numeric core"),
                _ if is_flat_throughout(symbols, mem) => staging.measure(symbols, it, mem),
                _ if staging.rows(symbols, it, mem).is_some() => {}
                // A list of lists is cut between its rows.
                _ if is_alone_in_its_value(symbols, it, mem) => staging.measure(symbols, it, mem),
                _ => return Err("it writes lists inside a list of structs that is an argument"),
            }
        }
        // The way to such a memory borrows its whole owner by `&mut`.
        let is_exclusive = |place: &Place| {
            let native = symbols[place.mem].native();
            native.is_some_and(|it| it.is_written && it.borrows_its_owner())
        };
        match statements(&it.body)
            .filter_map(Stmt::place)
            .any(is_exclusive)
        {
            true => Err("it reads a private field or an enum of an argument that changes"),
            false => Ok(staging),
        }
    }

    /// Each piece adds up in cells of its own, and then into an array for each type.
    fn sums(&mut self, symbols: &mut Symbols, it: &mut For, mut cells: Vec<Mem>) {
        while let Some(ty) = cells.first().map(|&mem| symbols[mem].ty) {
            let group = Vec::from_iter(cells.extract_if(.., |mem| symbols[*mem].ty == ty));
            let sums = symbols.mem("sums", ty, Storage::Array(group.len()));
            self.before.push(Stmt::Declare(sums));
            for (position, cell) in group.into_iter().enumerate() {
                let slot = Place::at(sums, Atom::usize(position));
                let outer = Place::cell(cell);
                copy(&mut symbols.append(&mut self.before), &slot, &outer);
                copy(&mut symbols.append(&mut self.after), &outer, &slot);

                let name = symbols[cell].name.clone();
                let own = (symbols.append(&mut self.piece_start)).cell(&name, Atom::no_terms(ty));
                replace_mem(&mut it.body, cell, own);
                let sum = symbols.append(&mut self.piece_end).get(own);
                self.piece_end.push(Stmt::Add(slot, sum, Order::Fixed));
            }
        }
    }

    /// Inside a piece, the length would be that of its window.
    fn measure(&mut self, symbols: &mut Symbols, it: &mut For, mem: Mem) {
        rewrite(symbols, &mut it.body, &mut |_, stmt, out| match &stmt {
            Stmt::Let(_, Expr::Len(place)) if *place == Place::cell(mem) => self.before.push(stmt),
            _ => out.push(stmt),
        });
    }

    /// Copies each row that the loop uses to a buffer and back, if they are few and cannot be the same.
    fn rows(&mut self, symbols: &mut Symbols, it: &mut For, mem: Mem) -> Option<()> {
        let definitions = Definitions::of(symbols, &it.body);
        let row_of = |place: &Place| {
            let is_fixed = |&index: &Atom| !definitions.defines(index) && index != it.index.into();
            let mut row = Vec::from_iter(place.indices.iter().map(|&it| Some(it).filter(is_fixed)));
            if !row.contains(&None) {
                row[place.indices.len() - 1] = None;
            }
            row
        };
        let is_element = |symbols: &Symbols, stmt: &Stmt| stmt.moved_type(symbols).is_some();
        let mut rows: Vec<Row> = Vec::new();
        for stmt in statements(&it.body).filter(|it| is_element(symbols, it)) {
            let row = stmt.place().filter(|it| it.mem == mem).map(row_of);
            crate::syntax::extend_with_new(&mut rows, row);
        }
        for (position, row) in rows.iter().enumerate() {
            let is_run = row.iter().filter(|it| it.is_none()).count() == 1;
            if !is_run || !rows[..position].iter().all(|other| are_apart(row, other)) {
                return None;
            }
        }
        for row in rows {
            let free = row.iter().take_while(|it| it.is_some()).count();
            let buffer = symbols.mem(symbols[mem].name.clone(), symbols[mem].ty, Storage::Tape);
            self.before.push(Stmt::Declare(buffer));
            for (block, is_in) in [(&mut self.before, true), (&mut self.after, false)] {
                let transfer = RowTransfer {
                    mem,
                    row: &row,
                    buffer,
                    is_in,
                };
                transfer.from(&mut symbols.append(block), Vec::new());
            }
            visit_mut(&mut it.body, &mut |stmt| {
                if is_element(symbols, stmt) {
                    stmt.places_mut(|place| {
                        if place.mem == mem && row_of(place) == row {
                            *place = Place::at(buffer, place.indices[free]);
                        }
                    });
                }
            });
        }
        Some(())
    }
}

/// A slice of a value with nested parts could not be borrowed beside those.
fn is_flat_throughout(symbols: &Symbols, mem: Mem) -> bool {
    let Some(native) = symbols[mem].native() else {
        return true;
    };
    let mut siblings = (symbols.mems.iter()).filter_map(|it| it.native());
    symbols[mem].is_flat() && !siblings.any(|it| it.root == native.root && it.borrows_its_owner())
}

fn is_alone_in_its_value(symbols: &Symbols, it: &For, mem: Mem) -> bool {
    let root = |mem: Mem| symbols[mem].native().map(|it| it.root);
    let mut places = statements(&it.body).filter_map(Stmt::place);
    places.all(|it| it.mem == mem || root(it.mem) != root(mem))
}

fn are_apart(a: &Row, b: &Row) -> bool {
    let constant = |index: &Option<Atom>| index.and_then(Atom::as_usize);
    let mut pairs = a.iter().map(constant).zip(b.iter().map(constant));
    pairs.any(|pair| matches!(pair, (Some(a), Some(b)) if a != b))
}

fn copy(out: &mut Builder, to: &Place, from: &Place) {
    let value = out.load(from.clone());
    out.push(Stmt::Store(to.clone(), value));
}

struct RowTransfer<'a> {
    mem: Mem,
    row: &'a Row,
    buffer: Mem,
    is_in: bool,
}

impl RowTransfer<'_> {
    /// Goes down from these first indices. The loop may never reach an element, so each index is tested.
    fn from(&self, out: &mut Builder, indices: Vec<Atom>) {
        let place = Place {
            mem: self.mem,
            indices,
        };
        let Some(&next) = self.row.get(place.indices.len()) else {
            let free = self.row.iter().take_while(|it| it.is_some()).count();
            let staged = Place::at(self.buffer, place.indices[free]);
            return match self.is_in {
                true => copy(out, &staged, &place),
                false => copy(out, &place, &staged),
            };
        };
        let len = out.bind(Ty::USIZE, Expr::Len(place.clone()));
        let deeper =
            |out: &mut Builder, index| self.from(out, [&place.indices[..], &[index]].concat());
        let Some(index) = next else {
            out.push(Stmt::Reserve(self.buffer, len));
            return out.repeat(len, deeper);
        };
        let (exists, mut block) = (out.compare(Comparison::Lt, index, len), Block::new());
        deeper(&mut out.symbols.append(&mut block), index);
        out.push(Stmt::If(exists, block, Block::new()));
    }
}
