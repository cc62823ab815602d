//! Expands the `macro_rules!` calls in an item, since its copy stands where those macros are not in scope.

use crate::front::model::{Function, Other};
use crate::names::{DefId, Macro, ScopeId};
use crate::syntax::macro_rules::Expansion;
use crate::syntax::{self, listed_arguments};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::rc::Rc;
use syn::parse::Parser;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Stmt};

/// rustc's own limit on the nesting of expansions.
const MAX_DEPTH: usize = 128;
/// The engines number their own expansions from 1.
const FIRST_SERIAL: usize = 100_000;

pub fn function(mut function: Rc<Function>, scope: ScopeId) -> Rc<Function> {
    let mut survey = Survey::default();
    survey.visit_signature(&function.sig);
    function.body.iter().for_each(|it| survey.visit_block(it));
    if let Some(mut expander) = survey.expander(scope) {
        let function = Rc::make_mut(&mut function);
        expander.visit_signature_mut(&mut function.sig);
        function
            .body
            .iter_mut()
            .for_each(|it| expander.visit_block_mut(it));
    }
    function
}

pub fn other(mut other: Rc<Other>, scope: ScopeId) -> Rc<Other> {
    let mut survey = Survey::default();
    survey.visit_item(&other.syntax);
    if let Some(mut expander) = survey.expander(scope) {
        expander.visit_item_mut(&mut Rc::make_mut(&mut other).syntax);
    }
    other
}

pub fn expression(expr: &Expr, scope: ScopeId) -> Expr {
    let (mut survey, mut expr) = (Survey::default(), expr.clone());
    survey.visit_expr(&expr);
    if let Some(mut expander) = survey.expander(scope) {
        expander.visit_expr_mut(&mut expr);
    }
    expr
}

#[derive(Default)]
struct Survey {
    has_macros: bool,
    /// How often each name is bound.
    bindings: HashMap<String, usize>,
}

impl Visit<'_> for Survey {
    fn visit_macro(&mut self, _: &syn::Macro) {
        self.has_macros = true;
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        *self.bindings.entry(binding.ident.to_string()).or_default() += 1;
        visit::visit_pat_ident(self, binding);
    }
}

impl Survey {
    fn expander(self, scope: ScopeId) -> Option<Expander> {
        self.has_macros.then_some(Expander {
            scope,
            outer: scope,
            bindings: self.bindings,
            depth: 0,
            serial: FIRST_SERIAL,
        })
    }
}

struct Expander {
    scope: ScopeId,
    /// The scope of the item, which does not have the macros that its body defines.
    outer: ScopeId,
    bindings: HashMap<String, usize>,
    depth: usize,
    serial: usize,
}

impl Expander {
    fn expansion(&mut self, call: &syn::Macro) -> Option<TokenStream> {
        let path = (&call.path).into();
        let found = self.scope.find_macro(&path);
        if found == Macro::BuiltIn && path.last() == "cfg" && !self.scope.krate().is_own() {
            let holds = self.scope.krate().data().cfg.holds(&call.tokens)?;
            return Some(quote!(#holds));
        }
        let Macro::Rules(def) = found else {
            return None;
        };
        (self.depth < MAX_DEPTH && self.is_expanded(def)).then_some(())?;
        self.serial += 1;
        let Expansion {
            tokens,
            free,
            captured,
        } = def.expansion(call, self.scope, self.serial)?;
        // A macro in a body may use one variable of each name. Any other would capture the name.
        let allowed = usize::from(self.outer.find_macro(&path) != found);
        let is_hidden = |name: &String| self.bindings.get(name).is_some_and(|it| *it > allowed);
        (captured.is_none() && !free.iter().any(is_hidden)).then_some(tokens)
    }

    /// A published macro that the copy can name is better left to rustc.
    fn is_expanded(&self, def: DefId) -> bool {
        def.is_followed() || def.krate() == self.scope.krate() || def.krate().data().is_indirect
    }

    fn statements(&mut self, call: &syn::Macro) -> Option<Vec<Stmt>> {
        let made = Block::parse_within.parse2(self.expansion(call)?).ok()?;
        self.depth += 1;
        let made = self.sequence(made);
        self.depth -= 1;
        Some(made)
    }

    fn sequence(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let mut all = Vec::new();
        for mut statement in statements {
            match &statement {
                Stmt::Item(syn::Item::Macro(it)) if it.ident.is_some() => {
                    self.scope = self.scope.with_macro(it)
                }
                Stmt::Macro(it) => {
                    if let Some(mut made) = self.statements(&it.mac) {
                        if let Some(Stmt::Expr(_, semicolon @ None)) = made.last_mut() {
                            *semicolon = it.semi_token;
                        }
                        all.append(&mut made);
                        continue;
                    }
                }
                _ => {}
            }
            self.visit_stmt_mut(&mut statement);
            all.push(statement);
        }
        all
    }
}

impl VisitMut for Expander {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.scope;
        block.stmts = self.sequence(std::mem::take(&mut block.stmts));
        self.scope = outer;
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Expr::Macro(call) = expr else {
            return visit_mut::visit_expr_mut(self, expr);
        };
        match self.statements(&call.mac).as_deref() {
            Some([Stmt::Expr(only @ Expr::Lit(_), None)]) => *expr = only.clone(),
            Some([Stmt::Expr(only, None)]) => *expr = syn::parse_quote!((#only)),
            Some(made) => *expr = syn::parse_quote!(({ #(#made)* })),
            None => self.visit_macro_mut(&mut call.mac),
        }
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        if let syn::Type::Macro(call) = ty
            && let Some(made) = self
                .expansion(&call.mac)
                .and_then(|it| syn::parse2(it).ok())
        {
            *ty = made;
        }
        visit_mut::visit_type_mut(self, ty);
    }

    /// The arguments of a standard macro may hold other calls.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = syntax::last_name(&call.path);
        if let Some(lent) = super::uses::lent_macro(&(&call.path).into(), self.scope) {
            call.path = lent.to_syntax(call.bang_token.span);
        }
        if !syntax::is_standard_macro(&name) || !call.tokens.to_string().contains('!') {
            return;
        }
        let tokens = &call.tokens;
        if let Some(mut list) = listed_arguments(call) {
            list.iter_mut().for_each(|it| self.visit_expr_mut(it));
            call.tokens = list.into_token_stream();
        } else if let Ok(mut repeat) = syn::parse2::<syn::ExprRepeat>(quote!([#tokens])) {
            self.visit_expr_repeat_mut(&mut repeat);
            let (element, length) = (repeat.expr, repeat.len);
            call.tokens = quote!(#element; #length);
        }
    }
}
