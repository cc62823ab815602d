//! What a compiled derivative stores, for `AUTODIFF_EXPLAIN`.

use super::ir::{Program, Stmt, Storage};
use std::collections::BTreeMap;

pub fn of(program: &Program, external: &[String]) -> String {
    let mut depths = BTreeMap::new();
    note_depths(&program.body, 0, &mut depths);
    let mut lines = Vec::new();
    for mem in super::emit::pooled(program) {
        let (name, info) = (program.symbols.name(mem), &program.symbols[mem]);
        lines.push(match (&info.storage, depths.get(&mem)) {
            (Storage::Tape, Some(depth)) => format!(
                "{name}: a tape of {}, written at loop depth {depth}",
                info.ty
            ),
            _ => format!("{name}: a scratch array of {}", info.ty),
        });
    }
    if lines.is_empty() {
        lines.push("nothing is stored outside the stack".into());
    }
    lines.extend(
        external
            .iter()
            .filter(|name| !super::lower::is_guess(name))
            .map(|name| format!("`{name}` is called through its lifted twin")),
    );
    lines.join("\n")
}

fn note_depths(block: &[Stmt], depth: usize, depths: &mut BTreeMap<super::ir::Mem, usize>) {
    for stmt in block {
        if let Stmt::Store(place, _) = stmt {
            depths.insert(place.mem, depth);
        }
        let inner = depth + usize::from(stmt.is_loop());
        stmt.blocks()
            .for_each(|block| note_depths(block, inner, depths));
    }
}
