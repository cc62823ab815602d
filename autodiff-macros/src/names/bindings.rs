//! What the source says of the types of the variables around a macro call.

use super::lexer::{Text, Tree};
use super::scan::angle_depths;
use super::tree::ScopeId;
use crate::syntax::replace_self;
use quote::quote;
use std::collections::HashSet;
use syn::{Expr, FnArg, Pat, Stmt, Type};

/// A `let`, a parameter list, or any other pattern.
#[derive(Clone)]
pub struct Binding {
    names: HashSet<String>,
    /// The whole `let`, or the brackets of a function's parameters. Absent for other patterns.
    text: Option<Text>,
    scope: ScopeId,
}

/// The bindings that some code sees, the innermost last.
#[derive(Clone, Default)]
pub struct Bindings {
    all: Vec<Binding>,
    /// The header of the `impl` around them.
    header: Option<Text>,
}

/// A variable that is bound by its name alone.
pub struct Variable {
    pub origin: Origin,
    pub is_mutable: bool,
    /// Where its type or its value is written, and the variables that are in scope there.
    pub scope: ScopeId,
    pub earlier: Bindings,
}

pub enum Origin {
    Typed(Type),
    Value(Expr),
}

impl Bindings {
    pub(super) fn enter_impl(&mut self, header: &[Tree]) {
        let trees = header.split(|it| it.opens_with('{')).next();
        self.header = trees.map(Text::of_trees);
    }

    /// Notes the `names` that are bound by what starts at `at`.
    pub(super) fn note(
        &mut self,
        names: &HashSet<String>,
        trees: &[Tree],
        at: usize,
        scope: ScopeId,
    ) {
        if names.is_empty() {
            return;
        }
        let (previous, rest) = (trees[..at].last(), &trees[at..]);
        // A `let` after anything else is a condition, or has an attribute that may remove it.
        let starts_statement = previous.is_none_or(|it| it.is(";") || it.opens_with('{'));
        let text = match rest[0].as_str() {
            "let" if starts_statement => rest
                .iter()
                .position(|it| it.is(";"))
                .map(|end| &rest[..=end]),
            "fn" => {
                let mut trees = rest.iter().zip(angle_depths(rest));
                let list = trees.find(|it| it.0.opens_with('(') && it.1 == 0);
                list.map(|it| std::slice::from_ref(it.0))
            }
            _ => None,
        };
        self.all.push(Binding {
            names: names.clone(),
            text: text.map(Text::of_trees),
            scope,
        });
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.iter().any(|it| it.names.contains(name))
    }

    /// The type of the `impl` around them.
    pub fn own_type(&self) -> Option<Type> {
        let header = self.header.as_ref()?.tokens();
        Some(
            *syn::parse2::<syn::ItemImpl>(quote!(#header {}))
                .ok()?
                .self_ty,
        )
    }

    /// Absent if there is no such variable, or a pattern binds it.
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let at = self.all.iter().rposition(|it| it.names.contains(name))?;
        let Binding { text, scope, .. } = &self.all[at];
        let (own, tokens) = (self.own_type(), text.as_ref()?.tokens());
        let tokens = replace_self(tokens, own.as_ref());
        let is_mutable = |pattern: &Pat| match pattern {
            Pat::Ident(it) if it.ident == name && it.by_ref.is_none() => {
                Some(it.mutability.is_some())
            }
            _ => None,
        };
        let typed =
            |it: &syn::PatType| Some((is_mutable(&it.pat)?, Origin::Typed((*it.ty).clone())));
        let (is_mutable, origin) = match syn::parse2(tokens.clone()) {
            Ok(Stmt::Local(local)) => match &local.pat {
                Pat::Type(it) => typed(it)?,
                other => (is_mutable(other)?, Origin::Value(*local.init?.expr)),
            },
            _ => {
                let signature: syn::Signature = syn::parse2(quote!(fn f #tokens)).ok()?;
                signature.inputs.iter().find_map(|param| match param {
                    FnArg::Typed(it) => typed(it),
                    FnArg::Receiver(it) if name == "self" => {
                        let ty = crate::front::model::types::of_param(param);
                        let ty = syn::parse2(replace_self(ty, own.as_ref())).ok()?;
                        Some((it.mutability.is_some(), Origin::Typed(ty)))
                    }
                    FnArg::Receiver(_) => None,
                })?
            }
        };
        let earlier = Bindings {
            all: self.all[..at].to_vec(),
            header: self.header.clone(),
        };
        Some(Variable {
            origin,
            is_mutable,
            scope: *scope,
            earlier,
        })
    }
}

impl ScopeId {
    /// The variables around the macro call that this scope is inside, and the generic parameters there.
    pub fn bindings(self) -> Option<(Bindings, HashSet<String>)> {
        self.ancestors().find_map(|scope| {
            scope.contents(|it| Some((it.bindings.clone()?, it.parameters.clone())))
        })
    }
}
