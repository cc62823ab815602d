//! The functions that a call may mean, and what their code mentions.

use crate::front::model::Item;
use crate::names::{self, DefId, DefKind, Macro, Namespace, Owner, ScopeId};
use crate::{builtins, syntax};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Signature};

/// The syntax of a function, or of the primal if it is a derivative.
pub struct Code {
    pub signature: Signature,
    /// Absent for a trait's required method.
    pub body: Option<Block>,
    pub is_marked: bool,
}

/// `None` for a foreign function, a group with rules, and a derivative whose primal is elsewhere.
pub fn code(def: DefId) -> Option<Code> {
    let is_it = |signature: &Signature| signature.ident.unraw() == def.data().name;
    let (signature, body, is_marked) = match &def.item()? {
        Item::Function(it) => (it.sig.clone(), it.body.clone(), it.marked),
        Item::Derivative(it) => it
            .function()
            .map(|it| (it.sig.clone(), it.body.clone(), true))?,
        Item::Other(other) => match &other.syntax {
            syn::Item::Fn(it) => (it.sig.clone(), Some((*it.block).clone()), false),
            syn::Item::Impl(block) => block.items.iter().find_map(|item| match item {
                syn::ImplItem::Fn(it) if is_it(&it.sig) => {
                    Some((it.sig.clone(), Some(it.block.clone()), false))
                }
                _ => None,
            })?,
            syn::Item::Trait(declared) => declared.items.iter().find_map(|item| match item {
                syn::TraitItem::Fn(it) if is_it(&it.sig) => {
                    Some((it.sig.clone(), it.default.clone(), false))
                }
                _ => None,
            })?,
            _ => return None,
        },
        _ => return None,
    };
    Some(Code {
        signature,
        body,
        is_marked,
    })
}

/// The members of this name that are functions.
pub fn methods(name: &syn::Ident) -> Vec<DefId> {
    let mut found = names::definitions_named(&name.to_string());
    found.retain(|it| it.data().kind == DefKind::Function && it.data().is_member());
    found
}

/// The functions in sight that a path, a call or a method call may mean. Types are not known.
pub fn callees(scope: ScopeId, expr: &Expr) -> Vec<DefId> {
    match expr {
        Expr::MethodCall(call) => methods(&call.method),
        Expr::Call(call) => callees(scope, &call.func),
        Expr::Path(syn::ExprPath { path, qself, .. }) => {
            match scope.resolve(&path.into(), Namespace::Values).target.def() {
                Some(def) if qself.is_none() => {
                    Vec::from_iter((def.data().kind == DefKind::Function).then_some(def))
                }
                _ if path.segments.len() == 1 && qself.is_none() => Vec::new(),
                _ => {
                    let owner = scope
                        .resolve(&(&syntax::parent(path)).into(), Namespace::Types)
                        .target;
                    let is_standard = matches!(&owner, names::Target::Outside(it) if it.len() > 1 || names::is_prelude(&it[0]));
                    let is_other = |def: &DefId| match (
                        def.data().owner,
                        owner.def().filter(|it| it.data().is_data()),
                    ) {
                        (Owner::Impl(block), Some(owner)) => block
                            .subject_target()
                            .and_then(|it| it.def())
                            .is_some_and(|it| it != owner && it.data().is_data()),
                        (Owner::Impl(block), None) => is_standard && block.data().trait_.is_none(),
                        _ => false,
                    };
                    Vec::from_iter(
                        methods(&path.segments[path.segments.len() - 1].ident)
                            .into_iter()
                            .filter(|it| !is_other(it)),
                    )
                }
            }
        }
        _ => Vec::new(),
    }
}

/// Whether a word that passes the test stands in the function, or in one that it leads to by way of
/// those that it `follows`.
pub fn reaches(def: DefId, follows: &dyn Fn(&Code) -> bool, test: &dyn Fn(&str) -> bool) -> bool {
    let mut search = Search {
        scope: def.data().scope,
        found: vec![def],
        test,
        is_mentioned: false,
    };
    let mut next = 0;
    while let Some(&def) = search.found.get(next).filter(|_| !search.is_mentioned) {
        if let Some(body) = code(def).filter(follows).and_then(|it| it.body) {
            search.scope = def.data().scope.with_items(&body.stmts);
            search.is_mentioned = syntax::mentions(&body, test);
            search.visit_block(&body);
        }
        next += 1;
    }
    search.is_mentioned
}

/// Whether this unmarked generic function could tell a lifted number from the float that it stands for.
pub fn asks_about_its_types(def: DefId) -> bool {
    #[derive(Clone)]
    struct Asks(bool);
    let tells = |word: &str| {
        builtins::describes_a_type(word)
            || word.starts_with("downcast")
            || word.starts_with("transmute")
            || ["TypeId", "type_id", "integer_decode"].contains(&word)
    };
    let is_generic = |code: &Code| {
        syntax::is_generic(&code.signature)
            || syntax::mentions(code.signature.to_token_stream(), |it| {
                it == "self" || it == "Self"
            })
    };
    def.remembered(|def| {
        Asks(reaches(
            def,
            &|code| !code.is_marked && is_generic(code),
            &tells,
        ))
    })
    .0
}

struct Search<'a> {
    scope: ScopeId,
    found: Vec<DefId>,
    test: &'a dyn Fn(&str) -> bool,
    is_mentioned: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if !matches!(expr, Expr::Call(_)) {
            let new = Vec::from_iter(
                callees(self.scope, expr)
                    .into_iter()
                    .filter(|it| !self.found.contains(it)),
            );
            self.found.extend(new);
        }
        if let Expr::Path(it) = expr
            && let names::Target::Outside(full) = self
                .scope
                .resolve(&(&it.path).into(), Namespace::Values)
                .target
        {
            self.is_mentioned |= full.iter().any(|it| (self.test)(it));
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.is_mentioned |= macro_mentions(self.scope, call, self.test);
        arguments(call).iter().for_each(|it| self.visit_expr(it));
    }
}

/// Whether the rules of a macro of the user's have a word that passes the test.
pub fn macro_mentions(scope: ScopeId, call: &syn::Macro, test: &dyn Fn(&str) -> bool) -> bool {
    let has_word = |rules: &str| {
        rules
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .any(test)
    };
    matches!(scope.find_macro(&(&call.path).into()), Macro::Rules(def) if def.data().scope.krate().data().is_followed && def.any_rules(&has_word))
}

/// The arguments of a macro, if they are expressions.
pub fn arguments(call: &syn::Macro) -> Vec<Expr> {
    let tokens = &call.tokens;
    match syn::parse2(quote::quote!([#tokens])) {
        Ok(Expr::Array(list)) => list.elems.into_iter().collect(),
        Ok(Expr::Repeat(repeat)) => vec![*repeat.expr, *repeat.len],
        _ => Vec::new(),
    }
}
