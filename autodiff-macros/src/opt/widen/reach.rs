//! How many of a loop's first iterations may run as lanes, where only the run can tell.
//!
//! Precondition: for those iterations, every chunk is full, and two runs in a memory that the loop
//! writes start at least the loop's count apart.

use crate::ir::{
    Apart, Atom, Block, Builder, Comparison, Definitions, Expr, Op, Primitive, Stmt, Var,
};
use std::collections::HashMap;

/// A slice that a loop walks in chunks, all of one size but the last.
pub struct Chunks {
    len: Atom,
    size: Atom,
}

/// Rewrites the body for iterations whose chunks are full, so that all lanes take one path.
pub fn fill_chunks(definitions: &Definitions, index: Var, body: &mut Block) -> Vec<Chunks> {
    let (mut starts, mut rests, mut chunks) = (HashMap::new(), HashMap::new(), Vec::new());
    for stmt in body {
        let Stmt::Let(var, Expr::Op(op, args)) = stmt else {
            continue;
        };
        let (var, is_fixed) = (Atom::from(*var), |it| {
            !definitions.defines(it) && it != index.into()
        });
        match (&*op, &args[..]) {
            (Op::Mul, &[step, size]) if step == index.into() && is_fixed(size) => {
                starts.insert(var, size);
            }
            (Op::Sub, &[len, start]) if is_fixed(len) => {
                rests.extend(starts.get(&start).map(|&size| (var, (len, size))));
            }
            (Op::Method(method), &[size, rest]) if *method == Primitive::MIN => {
                if let Some(&(len, _)) = rests.get(&rest).filter(|it| it.1 == size) {
                    chunks.push(Chunks { len, size });
                    (*op, *args) = (Op::Copy, vec![size]);
                }
            }
            _ => {}
        }
    }
    chunks
}

pub fn of(out: &mut Builder, count: Atom, chunks: &[Chunks], apart: &Apart) -> Atom {
    let mut reach = count;
    for &Chunks { len, size } in chunks {
        let size = out.op(Op::Method(Primitive::MAX), &[size, Atom::usize(1)]);
        let full = out.op(Op::Div, &[len, size]);
        reach = out.min(reach, full);
    }
    for starts in apart {
        let [a, b] = starts.each_ref().map(|it| it.build(out));
        let (up, down) = (out.distance(a, b), out.distance(b, a));
        let gap = out.add(up, down);
        let is_clear = out.compare(Comparison::Ge, gap, count);
        reach = out.select(is_clear, reach, Atom::usize(0));
    }
    reach
}
