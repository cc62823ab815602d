//! What the derivative's own code can name, and what stays the same throughout a call.

use super::Code;
use crate::emit::native_path;
use crate::front::check::mentions;
use crate::front::model::Item;
use crate::ir::{self, Hole};
use crate::lower::env::Instance;
use crate::lower::expr::peel;
use crate::lower::memory::{Nature, Value};
use crate::lower::{Lowerer, lookup};
use crate::names::{Namespace, Target};
use crate::syntax::last_name;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::iter::empty;
use std::rc::Rc;

impl Lowerer {
    /// The expression as the derivative would write it, if it is a constant or a field behind a
    /// shared argument, perhaps with arithmetic that cannot panic.
    pub fn invariant_expr(&mut self, expr: &syn::Expr) -> Option<TokenStream> {
        use syn::BinOp::{Add, Div, Mul, Sub};
        use syn::Expr::*;
        let is_float =
            |expr: &syn::Expr| matches!(expr, Lit(it) if matches!(it.lit, syn::Lit::Float(_)));
        Some(match expr {
            Lit(it) if is_float(expr) => quote!(#it),
            Paren(_) | Group(_) => self.invariant_expr(peel(expr))?,
            Field(it) => {
                let (base, member) = (self.invariant_expr(&it.base)?, &it.member);
                let (name, scope) = (quote!(#member).to_string(), self.frame.context.scope);
                (!lookup::may_be_private(&name, scope, self.home)).then(|| quote!(#base.#member))?
            }
            Binary(it) if is_float(&it.left) || is_float(&it.right) => {
                let (left, op) = (self.invariant_expr(&it.left)?, it.op);
                let right = self.invariant_expr(&it.right)?;
                matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_))
                    .then(|| quote!((#left #op #right)))?
            }
            Path(it) => match self.frame.named(&it.path) {
                Some(value) => self.fixed_value(&value.clone())?.0,
                None => {
                    let is_constant = !last_name(&it.path).contains(char::is_lowercase);
                    (is_constant && self.can_name(it)).then(|| quote!(#it))?
                }
            },
            _ => return None,
        })
    }

    /// The code and the type of an invariant foreign value, which may be behind references.
    pub fn fixed_value(&mut self, value: &Value) -> Option<(TokenStream, Option<Rc<syn::Type>>)> {
        match self.peeled(value.clone()) {
            Value::Foreign(it) if it.nature == Nature::Invariant => {
                Some((self.fixed_tokens(&it.code)?, it.ty))
            }
            _ => None,
        }
    }

    /// Code that needs none of our variables.
    fn fixed_tokens(&self, code: &Code) -> Option<TokenStream> {
        match &code.holes[..] {
            [] => Some(code.tokens.clone()),
            [Hole::Place { place, steps, .. }]
                if place.indices.is_empty() && code.tokens.clone().into_iter().count() == 1 =>
            {
                Some(native_path(&self.symbols, place.mem, *steps, empty()))
            }
            _ => None,
        }
    }

    /// As [`Lowerer::is_nameable`], for the text that is being read.
    pub fn can_name(&self, tokens: impl ToTokens) -> bool {
        self.is_nameable(&self.frame.context, tokens)
    }

    /// Whether these tokens mean in the derivative what they mean where they were written.
    pub fn is_nameable(&self, context: &Instance, tokens: impl ToTokens) -> bool {
        let tokens = Vec::from_iter(tokens.into_token_stream());
        // In another crate, a leading `::` leads to that one's dependencies.
        let is_colon = |it: &TokenTree| matches!(it, TokenTree::Punct(it) if it.as_char() == ':');
        if !context.scope.krate().is_own() && tokens.first().is_some_and(is_colon) {
            return false;
        }
        let mut follows_path = false;
        tokens.into_iter().all(|token| {
            let is_first = !std::mem::replace(&mut follows_path, is_colon(&token));
            match token {
                TokenTree::Group(group) => self.is_nameable(context, group.stream()),
                TokenTree::Ident(name) if is_first => self.means_the_same(context, &name),
                TokenTree::Punct(punct) => punct.as_char() != '\'' || context.is_entry,
                _ => true,
            }
        })
    }

    pub fn means_the_same(&self, context: &Instance, name: &Ident) -> bool {
        let text = name.to_string();
        if context.generics.contains_key(&text) || text == "Self" {
            return context.is_entry && !self.numbers.replaces(&text);
        }
        if self.opaque.arguments.contains(name) {
            return false;
        }
        let same_module = context.scope.module() == self.home.module();
        let same_crate = context.scope.krate().is_own();
        if context.scope == self.home
            || text == "crate" && same_crate
            || ["self", "super"].contains(&text.as_str()) && same_module
        {
            return true;
        }
        // A verdict for each namespace in which either scope is seen to have the name.
        let verdicts = [Namespace::Values, Namespace::Types].map(|namespace| {
            match [context.scope, self.home].map(|it| it.trusted(&name.into(), namespace)) {
                [Target::Def(a), Target::Def(b)] => Some(
                    a == b && (same_crate || !a.item().is_some_and(|it| is_non_exhaustive(&it))),
                ),
                [a @ Target::Variant(..), b @ Target::Variant(..)] => Some(a == b && same_crate),
                [Target::Module(a), Target::Module(b)] => {
                    Some(a == b && (same_module || same_crate && !a.krate().is_own()))
                }
                [Target::Outside(a), Target::Outside(b)] if a == b && a.len() == 1 => None,
                [Target::Outside(a), Target::Outside(b)] => {
                    Some(a == b && (same_crate || is_in_prelude(&a[0])))
                }
                _ => Some(false),
            }
        });
        match verdicts {
            // It may come from a glob in either.
            [None, None] => same_module || is_in_prelude(&text),
            _ => !verdicts.contains(&Some(false)),
        }
    }
}

pub(super) fn is_non_exhaustive(item: &Item) -> bool {
    matches!(item, Item::Other(it) if mentions(&it.syntax, "non_exhaustive"))
}

/// Whether the name means the same in any module that does not define or import it.
fn is_in_prelude(name: &str) -> bool {
    let names =
        crate::syntax::word_set!("Box Err None Ok Option Result Some String Vec char core std str");
    names.contains(name) || ir::Ty::named(name).is_some()
}
