//! The user's expression that the compiled engine blames.

use crate::front::model::{Function, Item};
use crate::names::ItemId;
use crate::syntax::location::Location;
use crate::syntax::{last_name, names, pretty, text};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::Expr;
use syn::spanned::Spanned;

/// Most are never shown, so its name and its line are worked out only on demand.
pub struct Culprit {
    code: TokenStream,
    /// The method, for one link of a chain of calls that may fill many lines.
    method: Option<syn::Ident>,
    function: Option<Rc<Function>>,
}

impl Culprit {
    pub fn new(expr: &Expr, function: Option<&Rc<Function>>) -> Rc<Culprit> {
        let method = match expr {
            Expr::MethodCall(call) => Some(call.method.clone()),
            _ => None,
        };
        let (code, function) = (expr.to_token_stream(), function.cloned());
        Rc::new(Culprit {
            code,
            method,
            function,
        })
    }

    pub fn span(&self) -> Span {
        self.method
            .as_ref()
            .map_or(self.code.span(), syn::Ident::span)
    }

    pub fn location(&self) -> Location {
        let source = self.function.as_ref().and_then(|function| {
            let read = || ItemId::of(&Item::Function(function.clone()))?.excerpt_of(function);
            function.excerpt.clone().or_else(read)
        });
        let Some(source) = source else {
            return Location::of(self.span());
        };
        let own = source.find(&self.code, None).unwrap_or(source);
        let link = self
            .method
            .as_ref()
            .and_then(|it| own.locations_of(&it.to_string()).pop());
        link.unwrap_or_else(|| own.location())
    }

    /// Whether it is an earlier link in this chain of method calls.
    pub fn leads_to(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::MethodCall(it) if text(&it.receiver).starts_with(&self.code.to_string()))
    }

    /// Whether it is a call of a function or a method of this name.
    pub fn calls(&self, name: &str) -> bool {
        match syn::parse2(self.code.clone()) {
            Ok(Expr::MethodCall(it)) => it.method == name,
            Ok(Expr::Call(it)) => {
                matches!(&*it.func, Expr::Path(it) if last_name(&it.path) == name)
            }
            _ => false,
        }
    }

    /// The call or the type by its name, or else the beginning of the code.
    pub fn name(&self) -> String {
        const LONGEST: usize = 40;
        let path = |path: &syn::Path| names(path).join("::");
        match syn::parse2(self.code.clone()) {
            Ok(Expr::MethodCall(it)) => {
                let (method, types) = (it.method, it.turbofish);
                format!(".{}(..)", pretty::expr(&quote!(#method #types)))
            }
            Ok(Expr::Call(syn::ExprCall { func, .. })) if matches!(*func, Expr::Path(_)) => {
                format!("{}(..)", pretty::expr(&func))
            }
            Ok(Expr::Macro(it)) => format!("{}!", path(&it.mac.path)),
            Ok(Expr::Struct(it)) => format!("{} {{ .. }}", path(&it.path)),
            _ => {
                let code = pretty::expr(&self.code);
                match code.char_indices().nth(LONGEST) {
                    Some((end, _)) => format!("{} ..", &code[..end]),
                    None => code,
                }
            }
        }
    }
}
