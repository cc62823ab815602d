//! What a compiled derivative stores, for `AUTODIFF_EXPLAIN`.

use crate::ir::{Decline, Detour, Mem, Program, Stmt, Storage};
use proc_macro2::Span;
use std::collections::BTreeMap;

pub fn of<'a>(program: &Program, twins: impl Iterator<Item = &'a (Detour, Decline)>) -> String {
    let mut depths = BTreeMap::new();
    note_depths(&program.body, 0, &mut depths);
    let mut lines = Vec::new();
    for mem in crate::emit::pooled(&program.symbols, &program.body) {
        let (name, info) = (program.symbols.name(mem), &program.symbols[mem]);
        let ty = info.ty;
        lines.push(match (&info.storage, depths.get(&mem)) {
            (Storage::Tape, Some(depth)) => {
                format!("{name}: a tape of {ty}, written at loop depth {depth}")
            }
            _ => format!("{name}: a scratch array of {ty}"),
        });
    }
    if lines.is_empty() {
        lines.push("nothing is stored outside the stack".into());
    }
    let divided = program.symbols.divisions.len();
    lines.extend((divided > 0).then(|| format!("parallel loops, counting each sweep: {divided}")));
    let reasons = program.symbols.serial_reasons.iter();
    lines.extend(reasons.map(|it| format!("a parallel loop runs serially: {it}")));
    lines.extend(twins.map(|(detour, Decline { span, reason, .. })| {
        let name = detour.name().unwrap_or_default();
        // Code that was read from a file has no places of its own.
        let line = span.map(|it| it.start().line);
        let line = line.filter(|&it| it != Span::call_site().start().line);
        let line = line.map(|it| format!(" (line {it})")).unwrap_or_default();
        format!("`{name}` is called through its lifted twin: {reason}{line}")
    }));
    lines.join("\n")
}

fn note_depths(block: &[Stmt], depth: usize, depths: &mut BTreeMap<Mem, usize>) {
    for stmt in block {
        if let Stmt::Store(place, _) = stmt {
            depths.insert(place.mem, depth);
        }
        let inner = depth + usize::from(stmt.is_loop());
        stmt.blocks()
            .for_each(|block| note_depths(block, inner, depths));
    }
}
