//! What a compiled derivative stores, and what it leaves uncompiled, for `AUTODIFF_EXPLAIN`.

use crate::ir::{Decline, Detour, Mem, Program, Stmt, Storage};
use crate::lower::{TwinCall, TwinKind};
use proc_macro2::Span;
use std::collections::BTreeMap;

/// A part of a compiled derivative that the compiled engine has not written.
pub struct Part {
    pub what: String,
    /// Why, or where it is called.
    pub cause: Option<Decline>,
    pub is_in_twin: bool,
}

impl Part {
    /// Calls that the lifted engine takes whole.
    pub fn fallback(calls: &str) -> Part {
        let (what, cause) = (format!("{calls} runs on the lifted engine"), None);
        Part {
            what,
            cause,
            is_in_twin: false,
        }
    }

    pub fn describe(&self, span: Span) -> String {
        match &self.cause {
            Some(cause) => format!("{}: {}", self.what, cause.describe(span)),
            None => self.what.clone(),
        }
    }
}

/// One part for each function that is called. `reasons` says why each detour was taken.
pub fn parts(calls: &[TwinCall], reasons: &[(Detour, Decline)]) -> Vec<Part> {
    let mut parts = Vec::<Part>::new();
    for TwinCall {
        name,
        kind,
        detour,
        call,
    } in calls
    {
        let at_call = |reason| Some(Decline::whole(reason).or_blame(|| call.clone()));
        let cause = match kind {
            TwinKind::Function => {
                (reasons.iter().find(|it| Some(&it.0) == detour.as_ref())).map(|it| it.1.clone())
            }
            TwinKind::Object => at_call("the trait object comes from outside the derivative"),
            TwinKind::Solver => {
                at_call("it iterates on plain floats, and its equation is differentiated in a twin")
            }
            TwinKind::Rule => at_call("the rule runs as it was written"),
            TwinKind::NestedRule => at_call("its rule is inside an inner derivative"),
        };
        let is_in_twin = *kind != TwinKind::Rule;
        let what = match is_in_twin {
            true => format!("`{name}` is called through its lifted twin"),
            false => format!("`{name}` has a rule"),
        };
        if parts.iter().all(|it| it.what != what) {
            parts.push(Part {
                what,
                cause,
                is_in_twin,
            });
        }
    }
    parts
}

pub fn storage(program: &Program) -> String {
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
