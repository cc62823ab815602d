//! Unrolls short loops, and splits arrays that only constants index into cells.
//!
//! Precondition: the loop has a small constant count, and holds no foreign code or region. The
//! memory is short, and neither foreign code nor a region takes it whole.
//!
//! Unrolling pays when it turns an array into cells, which takes all of a nest of loops. So the
//! size of that is estimated first. In a nest or a program that would be too large, only loops of
//! a few statements are unrolled.

use crate::ir::{
    Atom, Block, Expr, For, Mem, Place, Program, Renaming, Stmt, Storage, Symbols, Threads,
    rewrite, statements, visit, visit_mut,
};
use std::collections::{BTreeMap, HashMap, HashSet};

const MOST_ITERATIONS: usize = 16;
const MOST_STATEMENTS: usize = 1200;
/// The limit on an unrolled loop where the budget is spent.
const FEW_STATEMENTS: usize = 160;
const MOST_IN_A_PROGRAM: usize = 6000;
const LONGEST_ARRAY: usize = 96;

/// Whether anything changed.
pub fn run(program: &mut Program) -> bool {
    let Program { symbols, body } = program;
    let fits = unrolled_size(symbols, body) <= MOST_IN_A_PROGRAM;
    block(symbols, body, fits) || shrink_buffers(program) || split_arrays(program)
}

/// `fits` says that the code around the block is within the budget.
fn block(symbols: &mut Symbols, stmts: &mut Block, fits: bool) -> bool {
    let mut changed = false;
    for mut stmt in std::mem::take(stmts) {
        let is_nest =
            matches!(&stmt, Stmt::For(it) if short_count(it).is_some() && !it.is_innermost());
        let size = || unrolled_size(symbols, std::slice::from_ref(&stmt));
        let fits = fits && (!is_nest || size() <= MOST_STATEMENTS);
        for inner in stmt.blocks_mut() {
            changed |= block(symbols, inner, fits);
        }
        match stmt {
            Stmt::For(it)
                if is_short(
                    &it,
                    if fits {
                        MOST_STATEMENTS
                    } else {
                        FEW_STATEMENTS
                    },
                ) =>
            {
                changed = true;
                unroll(symbols, &it, stmts);
            }
            _ => stmts.push(stmt),
        }
    }
    changed
}

/// How many statements there would be without short loops. Indices and checks would fold away.
fn unrolled_size(symbols: &Symbols, block: &[Stmt]) -> usize {
    let size = |stmt: &Stmt| match stmt {
        Stmt::For(it) => {
            (short_count(it).unwrap_or(1)).saturating_mul(unrolled_size(symbols, &it.body))
        }
        Stmt::Let(var, _) => usize::from(symbols.ty(*var).lane().is_float()),
        Stmt::Store(..) | Stmt::Add(..) => 1,
        _ => (stmt.blocks().map(|it| unrolled_size(symbols, it))).fold(0, usize::saturating_add),
    };
    block.iter().map(size).fold(0, usize::saturating_add)
}

fn short_count(it: &For) -> Option<usize> {
    it.count
        .as_usize()
        .filter(|&count| count <= MOST_ITERATIONS)
}

fn is_short(it: &For, most_statements: usize) -> bool {
    let Some(count) = short_count(it) else {
        return false;
    };
    let is_plain = |stmt: &Stmt| match stmt {
        // A triangular loop becomes short once its outer loop is gone.
        Stmt::For(_) => count <= 4 && it.threads == Threads::One,
        Stmt::Foreign(_) | Stmt::Differentiate(_) => false,
        _ => !stmt.is_loop(),
    };
    statements(&it.body).all(is_plain) && count * statements(&it.body).count() <= most_statements
}

fn unroll(symbols: &mut Symbols, it: &For, out: &mut Block) {
    let count = it.count.as_usize().unwrap_or(0);
    for step in 0..count {
        let index = it.index_at(step, count);
        let mut renaming = Renaming::default();
        renaming.vars.insert(it.index, Atom::usize(index));
        out.extend(renaming.copy(symbols, &it.body));
    }
}

/// Moves to the stack the buffers whose room is always reserved by short constants.
fn shrink_buffers(Program { symbols, body }: &mut Program) -> bool {
    let (mut rooms, mut unknown) = (BTreeMap::new(), HashSet::new());
    visit(body, &mut |stmt| match stmt {
        Stmt::Declare(mem) if symbols[*mem].storage == Storage::Buffer => _ = rooms.insert(*mem, 0),
        Stmt::Reserve(mem, len) => match (len.as_usize(), rooms.get_mut(mem)) {
            (Some(len @ ..=LONGEST_ARRAY), Some(room)) => *room = len.max(*room),
            _ => _ = unknown.insert(*mem),
        },
        Stmt::Differentiate(region) => unknown.extend(region.mems()),
        Stmt::Foreign(_) => stmt.places(|place| _ = unknown.insert(place.mem)),
        _ => {}
    });
    rooms.retain(|mem, _| !unknown.contains(mem));
    for (&mem, &room) in &rooms {
        symbols[mem].storage = Storage::Array(room);
    }
    rewrite(symbols, body, &mut |_, stmt, out| match stmt {
        Stmt::Reserve(mem, _) if rooms.contains_key(&mem) => {}
        _ => out.push(stmt),
    });
    !rooms.is_empty()
}

fn split_arrays(Program { symbols, body }: &mut Program) -> bool {
    let (mut declared, mut whole) = (Vec::new(), HashSet::new());
    visit(body, &mut |stmt| match stmt {
        Stmt::Declare(mem) => declared.push(*mem),
        Stmt::Let(_, Expr::Load(place)) | Stmt::Store(place, _) | Stmt::Add(place, ..) => {
            whole.extend(element(symbols, place).is_none().then_some(place.mem));
        }
        Stmt::Differentiate(region) => whole.extend(region.mems()),
        _ => stmt.places(|place| _ = whole.insert(place.mem)),
    });
    let mut cells: HashMap<Mem, Vec<Mem>> = HashMap::new();
    for mem in declared.into_iter().filter(|mem| !whole.contains(mem)) {
        let info = symbols[mem].clone();
        if let Storage::Array(len @ ..=LONGEST_ARRAY) = info.storage {
            let cell = |_| symbols.mem(&info.name, info.ty, Storage::Cell);
            cells.insert(mem, (0..len).map(cell).collect());
        }
    }
    if cells.is_empty() {
        return false;
    }
    visit_mut(body, &mut |stmt| {
        stmt.places_mut(|place| {
            if let (Some(cells), Some(index)) = (cells.get(&place.mem), element(symbols, place)) {
                *place = Place::cell(cells[index]);
            }
        });
    });
    rewrite(symbols, body, &mut |_, stmt, out| match stmt {
        Stmt::Declare(mem) if cells.contains_key(&mem) => {
            out.extend(cells[&mem].iter().copied().map(Stmt::Declare));
        }
        _ => out.push(stmt),
    });
    true
}

fn element(symbols: &Symbols, place: &Place) -> Option<usize> {
    let Storage::Array(len) = symbols[place.mem].storage else {
        return None;
    };
    let index = place.indices.first()?.as_usize();
    index.filter(|&index| index < len)
}
