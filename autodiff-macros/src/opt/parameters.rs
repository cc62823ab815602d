//! Replaces a function's parameter by the one value that it is ever given.
//!
//! Precondition: every call passes either the parameter itself or that value, which is a constant
//! or is defined before the function is.

use crate::ir::{Atom, Label, Program, Stmt, Var, functions, substitute, visit};
use std::collections::HashMap;

/// Whether anything changed.
pub fn run(program: &mut Program) -> bool {
    let callees_first = functions(&program.body);
    if callees_first.is_empty() {
        return false;
    }
    let (mut calls, mut order) = (HashMap::<Label, Vec<&[Atom]>>::new(), HashMap::new());
    let mut defined_before = HashMap::new();
    visit(&program.body, &mut |stmt| {
        match stmt {
            Stmt::Call(call) => calls.entry(call.label).or_default().push(&call.args),
            Stmt::Function(it) => _ = defined_before.insert(it.label, order.len()),
            _ => {}
        }
        for &var in stmt.results().iter().chain(stmt.binders()) {
            order.insert(var, order.len());
        }
    });

    let mut fixed: HashMap<Var, Atom> = HashMap::new();
    for function in callees_first.iter().rev() {
        let is_visible = |var| order[&var] < defined_before[&function.label];
        for (position, &param) in function.params.iter().enumerate() {
            let calls = calls.get(&function.label).into_iter().flatten();
            let args = calls.map(|args| args[position].substituted(&fixed));
            let mut others = args.filter(|&arg| arg != param.into());
            if let Some(first) = others.next()
                && others.all(|arg| arg == first)
                && first.var().is_none_or(is_visible)
            {
                fixed.insert(param, first);
            }
        }
    }
    // Unused now, they are removed with the rest of what is dead.
    substitute(&mut program.body, &fixed);
    !fixed.is_empty()
}
