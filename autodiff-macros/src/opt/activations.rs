//! Puts the buffers that a recursive function declares on a stack.
//!
//! Each activation has its own buffers in the IR, but a buffer is one allocation in the generated
//! code, and reverse mode gives it one shadow. So it moves out of the function, and each
//! activation uses the part from `base` on, above those that are still running.
//!
//! Precondition: the buffer is in use across a call, or else the activations can share it. The
//! function holds no region, since that finds a derivative at the index of its value.

use crate::ir::{
    Atom, Block, Builder, Decline, Expr, Function, Hole, Mem, Op, Place, Primitive, Program, Role,
    Stmt, Symbols, decline, rewrite, statements,
};
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub fn run(Program { symbols, body }: &mut Program) -> Result<(), Decline> {
    let mut outcome = Ok(());
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::Function(it) = &mut stmt
            && it.is_recursive()
            && !statements(&it.body).any(|it| matches!(it, Stmt::Differentiate(_)))
            && let Err(decline) = stack_buffers(&mut symbols.append(out), it)
        {
            outcome = Err(decline);
        }
        out.push(stmt);
    });
    outcome
}

/// Adds the buffers that have a call between their declaration and their last use.
fn find_spanning(symbols: &Symbols, block: &[Stmt], found: &mut BTreeSet<Mem>) {
    // For each buffer of this block, whether a call has come since it was declared.
    let mut is_crossed = HashMap::new();
    for stmt in block {
        (stmt.blocks()).for_each(|inner| find_spanning(symbols, inner, found));
        if stmt.any(&|it| matches!(it, Stmt::Call(_))) {
            is_crossed.values_mut().for_each(|it| *it = true);
        }
        // A function uses them whenever it is called.
        let is_deferred = stmt.any(&|it| matches!(it, Stmt::Function(_)));
        match *stmt {
            Stmt::Declare(mem) if symbols[mem].is_pooled() => _ = is_crossed.insert(mem, false),
            _ => stmt.visit(|inner| {
                inner.accesses(symbols, |mem, _| {
                    let spans = is_crossed.get(&mem).is_some_and(|&it| it || is_deferred);
                    found.extend(spans.then_some(mem));
                })
            }),
        }
    }
}

/// The part of a buffer that belongs to the running activation.
#[derive(Clone, Copy)]
struct Part {
    base: Atom,
    /// The cell that holds where it ends.
    top: Mem,
}

fn stack_buffers(outside: &mut Builder, function: &mut Function) -> Result<(), Decline> {
    let (mut buffers, mut parts, mut entry) = (BTreeSet::new(), BTreeMap::new(), Block::new());
    find_spanning(outside.symbols, &function.body, &mut buffers);
    for buffer in buffers {
        outside.push(Stmt::Declare(buffer));
        let top = outside.cell("top", Atom::usize(0));
        let base = outside.symbols.append(&mut entry).get(top);
        parts.insert(buffer, Part { base, top });
    }
    let mut outcome = Ok(());
    rewrite(
        outside.symbols,
        &mut function.body,
        &mut |symbols, stmt, out| {
            if let Err(decline) = rebase(&mut symbols.append(out), &parts, stmt) {
                outcome = Err(decline);
            }
        },
    );
    function.body.splice(0..0, entry);
    let mut exit = outside.symbols.append(&mut function.body);
    parts.values().for_each(|it| exit.set(it.top, it.base));
    outcome
}

impl Part {
    fn len(self, out: &mut Builder) -> Atom {
        let end = out.get(self.top);
        out.sub(end, self.base)
    }
}

fn rebase(out: &mut Builder, parts: &BTreeMap<Mem, Part>, mut stmt: Stmt) -> Result<(), Decline> {
    match stmt {
        Stmt::Declare(mem) if parts.contains_key(&mem) => {}
        Stmt::Reserve(mem, len) if parts.contains_key(&mem) => {
            let Part { base, top } = parts[&mem];
            let ends = [out.get(top), out.add(base, len)];
            let end = out.op(Op::Method(Primitive::MAX), &ends);
            out.set(top, end);
            out.push(Stmt::Reserve(mem, end));
        }
        Stmt::Let(var, Expr::Len(Place { mem, .. })) if parts.contains_key(&mem) => {
            let len = parts[&mem].len(out);
            out.push(Stmt::Let(var, Expr::copy(len)));
        }
        _ => {
            let copied_back = lend_copies(out, parts, &mut stmt)?;
            stmt.places_mut(|place| {
                if let Some(part) = parts.get(&place.mem) {
                    place.indices[0] = out.add(part.base, place.indices[0]);
                }
            });
            out.push(stmt);
            out.block.extend(copied_back);
        }
    }
    Ok(())
}

/// Foreign code that takes a whole buffer gets a copy of the part. Gives what copies changes back.
fn lend_copies(
    out: &mut Builder,
    parts: &BTreeMap<Mem, Part>,
    stmt: &mut Stmt,
) -> Result<Block, Decline> {
    let (mut after, mut copies) = (Block::new(), HashMap::new());
    let Stmt::Foreign(foreign) = stmt else {
        return Ok(after);
    };
    for hole in &mut foreign.holes {
        let Hole::Place {
            place,
            steps,
            written,
            ..
        } = hole
        else {
            continue;
        };
        let (mem, is_element) = (place.mem, !place.indices.is_empty() && *steps > 0);
        let Some(part) = parts.get(&mem).filter(|_| !is_element) else {
            continue;
        };
        if !matches!(foreign.role, Role::Opaque | Role::Sink | Role::Plumbing) {
            return decline("a recursive function keeps a twin's buffer across a call");
        }
        let (run, len) = ((mem, part.base), part.len(out));
        let copy = *copies.entry(mem).or_insert_with(|| {
            let copy = out.symbols.mem_like(mem);
            out.block
                .extend([Stmt::Declare(copy), Stmt::Reserve(copy, len)]);
            out.copy_run((copy, Atom::usize(0)), run, len);
            copy
        });
        if *written {
            (out.symbols.append(&mut after)).copy_run(run, (copy, Atom::usize(0)), len);
        }
        *hole = Hole::whole(copy, *written);
    }
    Ok(after)
}
