//! The functions that a function pointer may be, when it is given to a derivative.
//!
//! A pointer carries no source. But the crate's marked functions are known, so a derivative can tell by
//! the address which of them it was given.

use super::twins::is_ours;
use crate::front::model::{Item, types};
use crate::names::{CrateId, DefId, DefKind, ScopeId};
use crate::syntax;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::rc::Rc;
use syn::{ReturnType, Type};

/// The marked free functions that have this type, and that the crate names without calling them.
pub fn targets(scope: ScopeId, ty: &Type) -> Vec<DefId> {
    let Type::FnPtr(pointer) = types::peel(ty) else {
        return Vec::new();
    };
    let wanted = spelling(pointer.inputs.iter().map(|it| &it.ty), &pointer.output);
    let has_the_type = |def: &DefId| match def.item() {
        Some(Item::Function(it)) => {
            let params = it.sig.inputs.iter().map(types::of_param);
            it.marked
                && !syntax::is_generic(&it.sig)
                && spelling(Vec::from_iter(params).iter(), &it.sig.output) == wanted
        }
        _ => false,
    };
    let values = scope.krate().remembered(|it| Rc::new(Values::of(it)));
    values.0.iter().copied().filter(has_the_type).collect()
}

/// Whether some derivative may compare a pointer with this function, which then needs a single address.
pub fn is_target(scope: ScopeId, name: &syn::Ident) -> bool {
    #[derive(Clone)]
    struct Targets(Rc<[DefId]>);
    let all = |krate: CrateId| {
        let units = krate.items_mentioning(is_ours).into_iter();
        let mut found = Vec::new();
        for unit in units.filter(|it| it.is_in_marked_code()) {
            for item in unit.neighbours().iter() {
                if let Item::Derivative(it) = item {
                    found.extend(
                        it.params
                            .iter()
                            .flat_map(|it| targets(unit.scope(), &it.ty)),
                    );
                }
            }
        }
        Targets(found.into())
    };
    scope.is_placed() && (scope.krate().remembered(all).0.iter()).any(|it| *name == it.data().name)
}

fn spelling<'a>(inputs: impl Iterator<Item = &'a Type>, output: &ReturnType) -> Vec<String> {
    inputs
        .map(syntax::text)
        .chain([syntax::text(output)])
        .collect()
}

/// The free functions that are named without a call.
struct Values(Vec<DefId>);

impl Values {
    fn of(krate: CrateId) -> Values {
        let is_function = |it: &DefId| {
            it.data().kind == DefKind::Function && !it.data().is_member() && it.data().is_reliable
        };
        let mut names = Vec::new();
        for item in krate.items_mentioning(|_| true) {
            note_uncalled(item.tokens(), &mut names);
        }
        names.sort();
        names.dedup();
        Values(
            names
                .iter()
                .flat_map(|it| krate.named(it))
                .filter(is_function)
                .collect(),
        )
    }
}

fn note_uncalled(tokens: TokenStream, names: &mut Vec<String>) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_called = matches!(tokens.peek(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis);
        match token {
            TokenTree::Group(it) => note_uncalled(it.stream(), names),
            TokenTree::Ident(it) if !is_called => names.push(it.to_string()),
            _ => {}
        }
    }
}
