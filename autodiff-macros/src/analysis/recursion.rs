//! Whether a function may call itself, directly or by way of other marked code.

use super::calls::{code, survey};
use crate::builtins;
use crate::names::{DefId, ScopeId};
use std::collections::HashSet;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Block, Ident};

/// It goes by names, since types are not known. So it may be wrong either way, and must decide
/// only what is harmless.
pub fn may_recur(scope: ScopeId, name: &Ident, body: &Block) -> bool {
    let (name, mut pending) = (name.unraw().to_string(), callees(scope, body));
    let mut seen = HashSet::new();
    while let Some(def) = pending.pop() {
        if def.data().name == name {
            return true;
        }
        if seen.insert(def) {
            pending.extend(callees_of(def).iter());
        }
    }
    false
}

fn callees(scope: ScopeId, body: &Block) -> Vec<DefId> {
    let mut found = survey(scope, &body.stmts, &|_| false).1;
    // A wrapper's `sqrt` or `len` usually calls that of what it wraps.
    found.retain(|it| !it.data().is_member() || builtins::method(&it.data().name).is_none());
    found
}

fn callees_of(def: DefId) -> Rc<[DefId]> {
    #[derive(Clone)]
    struct Callees(Rc<[DefId]>);
    let work_out = |def: DefId| {
        let body = code(def).filter(|it| it.is_marked).and_then(|it| it.body);
        Callees(
            body.map(|it| callees(def.data().scope, &it))
                .unwrap_or_default()
                .into(),
        )
    };
    def.remembered(work_out).0
}
