//! The functions that a call may mean, and what their code mentions.

use crate::front::model::{Item, RuleGroup};
use crate::names::{self, DefId, DefKind, Macro, Owner, ScopeId, Target};
use crate::{builtins, syntax};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ImplItem, Signature, Stmt, TraitItem};

/// The syntax of a function, or of the primal if it is a derivative.
pub struct Code {
    pub signature: Signature,
    /// Absent for a trait's required method.
    pub body: Option<Block>,
    pub is_marked: bool,
    /// Whether its `Self` may be or hold a type that its caller chooses.
    pub has_open_owner: bool,
}

/// `None` for a foreign function, a group with rules, and a derivative whose primal is elsewhere.
pub fn code(def: DefId) -> Option<Code> {
    let has_open_owner = match def.data().owner {
        Owner::Impl(block) => {
            block.data().is_generic || block.subject_target().and_then(|it| it.def()).is_none()
        }
        Owner::Def(_) => true,
        Owner::Scope => false,
    };
    let code = |signature: &Signature, body: Option<&Block>, is_marked| {
        Some(Code {
            signature: signature.clone(),
            body: body.cloned(),
            is_marked,
            has_open_owner,
        })
    };
    let is_it = |signature: &Signature| signature.ident.unraw() == def.data().name;
    match &def.item()? {
        Item::Function(it) => code(&it.sig, it.body.as_ref(), it.marked),
        Item::Derivative(it) => code(&it.function()?.sig, it.function()?.body.as_ref(), true),
        Item::Other(other) => match &other.syntax {
            syn::Item::Fn(it) => code(&it.sig, Some(&it.block), false),
            syn::Item::Impl(block) => block.items.iter().find_map(|item| match item {
                ImplItem::Fn(it) if is_it(&it.sig) => code(&it.sig, Some(&it.block), false),
                _ => None,
            }),
            syn::Item::Trait(declared) => declared.items.iter().find_map(|item| match item {
                TraitItem::Fn(it) if is_it(&it.sig) => code(&it.sig, it.default.as_ref(), false),
                _ => None,
            }),
            _ => None,
        },
        _ => None,
    }
}

/// The members of this name that are functions.
pub fn methods(name: &syn::Ident) -> Vec<DefId> {
    names::members_named(&name.to_string(), DefKind::Function)
}

/// The functions in sight that a path, a call or a method call may mean. Types are not known.
pub fn callees(scope: ScopeId, expr: &Expr) -> Vec<DefId> {
    match expr {
        Expr::MethodCall(call) => match call.method.to_string().strip_suffix("into") {
            Some(start @ ("" | "try_")) => {
                let from = quote::format_ident!("{start}from");
                [methods(&call.method), methods(&from)].concat()
            }
            _ => methods(&call.method),
        },
        Expr::Call(call) => callees(scope, &call.func),
        Expr::Path(it) => match (scope.value_at(&it.path).def(), &it.qself) {
            (Some(def), None) if def.data().kind == DefKind::Function => vec![def],
            (Some(_), None) => Vec::new(),
            (None, None) if it.path.segments.len() == 1 => Vec::new(),
            _ => associated_functions(scope, &it.path),
        },
        _ => Vec::new(),
    }
}

/// The members that `Type::name` may mean.
fn associated_functions(scope: ScopeId, path: &syn::Path) -> Vec<DefId> {
    let owner = scope.type_at(&syntax::parent(path));
    let is_number = |it: &str| builtins::is_float(it) || builtins::is_primitive(it);
    let is_standard = matches!(&owner, Target::Outside(it) if it.len() > 1 || names::is_prelude(&it[0]) || is_number(&it[0]));
    let data_of = |it: &Target| it.def().filter(|it| it.data().is_data());
    let mut found = methods(&path.segments[path.segments.len() - 1].ident);
    found.retain(|def| {
        let Owner::Impl(block) = def.data().owner else {
            return true;
        };
        let subject = block.subject_target().and_then(|it| data_of(&it));
        match data_of(&owner) {
            Some(owner) => subject.is_none_or(|it| it == owner),
            None => !is_standard || subject.is_none() && block.data().trait_.is_some(),
        }
    });
    found
}

/// Whether a word that passes the test stands in the function, or in one that it leads to by way of
/// those that it `follows`.
pub fn reaches(def: DefId, follows: &dyn Fn(&Code) -> bool, test: &dyn Fn(&str) -> bool) -> bool {
    let (mut found, mut next) = (vec![def], 0);
    while let Some(&def) = found.get(next) {
        let body = code(def).filter(follows).and_then(|it| it.body);
        let statements = body.map(|it| it.stmts).unwrap_or_default();
        let (is_mentioned, callees) = survey(def.data().scope, &statements, test);
        if is_mentioned {
            return true;
        }
        syntax::extend_with_new(&mut found, callees);
        next += 1;
    }
    false
}

/// The groups with generic rules that the code may call, itself or by way of generic marked functions.
pub fn generic_rules_reached(scope: ScopeId, body: &Block) -> Vec<Rc<RuleGroup>> {
    let signs = ["extern", "autodiff_custom_tape"];
    if !signs.into_iter().any(names::source_mentions) {
        return Vec::new();
    }
    let called = |scope, body: &Block| survey(scope, &body.stmts, &|_| false).1;
    let mut found = called(scope, body);
    let (mut groups, mut next) = (Vec::new(), 0);
    while let Some(&def) = found.get(next) {
        match def
            .data()
            .item
            .is_in_marked_code()
            .then(|| def.item())
            .flatten()
        {
            Some(Item::Rules(it)) if !it.primal.carried_types().is_empty() => groups.push(it),
            Some(Item::Function(it)) if it.marked && !it.carried_types().is_empty() => {
                let callees = it
                    .body
                    .iter()
                    .flat_map(|body| called(def.data().scope, body));
                syntax::extend_with_new(&mut found, callees);
            }
            _ => {}
        }
        next += 1;
    }
    groups
}

/// Whether a word that passes the test stands in this code or its macros, and what the code may call.
pub fn survey(scope: ScopeId, code: &[Stmt], test: &dyn Fn(&str) -> bool) -> (bool, Vec<DefId>) {
    let mut search = Search {
        scope: scope.with_items(code),
        found: Vec::new(),
        test,
        is_mentioned: syntax::mentions(quote::quote!(#(#code)*), test),
    };
    code.iter().for_each(|it| search.visit_stmt(it));
    (search.is_mentioned, search.found)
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
    let is_followed = |code: &Code| {
        !code.is_marked && (code.has_open_owner || syntax::is_generic(&code.signature))
    };
    let asks = |it| Asks(reaches(it, &is_followed, &tells));
    def.remembered(asks).0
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
            syntax::extend_with_new(&mut self.found, callees(self.scope, expr));
        }
        if let Expr::Path(it) = expr
            && let Target::Outside(full) = self.scope.value_at(&it.path)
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
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    let has_word = |rules: &str| rules.split(is_gap).any(test);
    matches!(scope.find_macro(&(&call.path).into()), Macro::Rules(def) if def.is_followed() && def.any_rules(&has_word))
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
