//! Variables with capital names, such as the `N` and `T` of a formula.
//!
//! A name in a pattern is taken for a variable by its case. Where that would be wrong, the
//! pattern is respelt `N @ _`, which can be nothing else.

use super::pattern::EachName;
use crate::front::model::Item;
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, declaration, meaning};
use crate::lower::opaque::{identifiers, is_binding};
use crate::lower::types::Shape;
use crate::names::Namespace;
use quote::ToTokens;
use std::borrow::Cow;
use std::collections::HashSet;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Block, Ident, Pat, PatIdent, Signature};

#[derive(Default)]
struct Names {
    in_patterns: Vec<Ident>,
    /// Those in a pattern that cannot fail, which only a variable or a unit struct can be.
    irrefutable: HashSet<Ident>,
    is_refutable: bool,
}

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        if !is_binding(pattern) && pattern.ident != "None" {
            self.in_patterns.push(pattern.ident.clone());
            self.irrefutable
                .extend((!self.is_refutable).then(|| pattern.ident.clone()));
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.refutable(&arm.pat);
        self.visit_expr(&arm.body);
    }

    fn visit_expr_let(&mut self, it: &syn::ExprLet) {
        self.refutable(&it.pat);
        self.visit_expr(&it.expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        match &local.init {
            Some(init) if init.diverge.is_some() => {
                self.refutable(&local.pat);
                self.visit_local_init(init);
            }
            _ => visit::visit_local(self, local),
        }
    }
}

impl Names {
    fn refutable(&mut self, pattern: &syn::Pat) {
        let outer = std::mem::replace(&mut self.is_refutable, true);
        self.visit_pat(pattern);
        self.is_refutable = outer;
    }
}

/// Writes a type's name for `Self`.
struct NameSelf<'a>(&'a Ident);

impl VisitMut for NameSelf<'_> {
    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if ident == "Self" {
            *ident = self.0.clone();
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// A function's text with its variables respelt.
pub struct Respelt<'a> {
    pub signature: Cow<'a, Signature>,
    pub body: Cow<'a, Block>,
    /// Capital names in patterns that may be variables or not.
    pub doubtful: HashSet<Ident>,
}

impl<'a> Respelt<'a> {
    pub fn of(context: &Instance, signature: &'a Signature, body: &'a Block) -> Respelt<'a> {
        let mut names = Names::default();
        names.visit_signature(signature);
        names.visit_block(body);
        let (mut signature, mut body) = (Cow::Borrowed(signature), Cow::Borrowed(body));
        let (mut variables, mut doubtful) = (HashSet::new(), HashSet::new());
        for name in &names.in_patterns {
            match meaning(context.scope, name, Namespace::Values) {
                Meaning::Item(Item::Other(_), _) => {}
                _ if matches!(
                    context.scope.value_at(name),
                    crate::names::Target::Variant(..)
                ) => {}
                _ if names.irrefutable.contains(name) => drop(variables.insert(name.clone())),
                Meaning::Outside(imported) if imported.len() > 1 => {}
                // A variant that a glob imports is seldom used outside patterns; a variable is.
                _ => {
                    let count = |all: &[Ident]| all.iter().filter(|it| *it == name).count();
                    let is_used =
                        count(&identifiers(body.to_token_stream())) > count(&names.in_patterns);
                    doubtful.extend(is_used.then(|| name.clone()));
                }
            }
        }
        // Patterns on an enum are passed through, to a place where `Self` is something else.
        if let Some(Shape::Foreign(_)) = context.generics.get("Self")
            && let Some(member) = context.member.as_ref().filter(|it| it.is_inherent())
            && let syn::Type::Path(owner) = &*member.block.self_ty
            && let Some(name) = owner.path.get_ident()
        {
            NameSelf(name).visit_block_mut(body.to_mut());
        }
        if !variables.is_empty() {
            let mut respell = EachName(|pattern: &mut Pat| match pattern {
                Pat::Ident(it) if variables.contains(&it.ident) && !is_binding(it) => {
                    it.subpat = Some((Default::default(), syn::parse_quote!(_)));
                }
                _ => {}
            });
            respell.visit_signature_mut(signature.to_mut());
            respell.visit_block_mut(body.to_mut());
        }
        Respelt {
            signature,
            body,
            doubtful,
        }
    }
}

impl Instance {
    /// Whether a name in a pattern that can fail may not be what its case says.
    pub fn misreads(&self, pattern: &PatIdent) -> bool {
        match declaration(self.scope, &pattern.ident, Namespace::Values) {
            Some((it, _)) => is_binding(pattern) && matches!(it.syntax, syn::Item::Const(_)),
            None => self.doubtful.contains(&pattern.ident),
        }
    }
}
