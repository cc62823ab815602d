//! Converts the arguments of a call for a twin or for unmarked code.

use super::{Body, Facts, Kind, Lifted};
use crate::lift::syntax;
use crate::lift::types::Context;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

impl Body {
    /// An argument for a twin. Unlike other values, a reference can be raised here.
    pub(super) fn raised_argument(&mut self, argument: &Expr) -> Lifted {
        let (
            lifted,
            Context {
                private, engine, ..
            },
        ) = (self.expr(argument), &self.context);
        match lifted.facts.loose && lifted.kind != Kind::Raised {
            true => self.pass(quote!(#private::ToTwin::<#engine>::NEW), "", lifted),
            false => lifted,
        }
    }

    /// A value for unmarked code, which must not be active. `place` is for the message if it is.
    pub(super) fn lowered(&mut self, value: &Expr, place: &str) -> Lifted {
        let Context {
            private, engine, ..
        } = self.context.clone();
        let mut lifted = match value {
            Expr::Closure(closure) => return self.lowered_closure(closure, place),
            Expr::Reference(syn::ExprReference {
                expr, mutability, ..
            }) if matches!(**expr, Expr::Closure(_)) => {
                let closure = self.lowered(expr, place);
                return Lifted {
                    tokens: quote!(&#mutability #closure),
                    ..closure
                };
            }
            Expr::Range(syn::ExprRange {
                start, limits, end, ..
            }) => {
                let (start, end) = (
                    start.as_ref().map(|it| self.lowered(it, place)),
                    end.as_ref().map(|it| self.lowered(it, place)),
                );
                return Lifted::new(
                    quote!(#start #limits #end),
                    Facts::LOOSE,
                    Kind::Open,
                    proc_macro2::Span::call_site(),
                );
            }
            _ if !self.uses_variables(value) => {
                return Lifted::new(
                    quote!(#value),
                    Facts::LOOSE,
                    Kind::Open,
                    proc_macro2::Span::call_site(),
                );
            }
            _ => self.expr(value),
        };
        if lifted.facts.active && !lifted.facts.loose {
            return self.refuse(lifted, place);
        }
        if has_own_type(value) {
            let kind = if lifted.kind == Kind::Open {
                Kind::Value
            } else {
                lifted.kind
            };
            lifted = Lifted {
                kind,
                facts: Facts {
                    undecided: false,
                    ..lifted.facts
                },
                ..lifted
            };
        }
        self.pass(quote!(#private::ToPlain::<#engine>::NEW), place, lifted)
    }

    /// Whether the expression names anything that is not the same in the twin. If not, the
    /// original expression is its own plain value.
    pub(super) fn uses_variables(&mut self, expr: &Expr) -> bool {
        let words = syntax::words(expr.to_token_stream());
        words.iter().any(|word| {
            word == "Self"
                || word == "self"
                || self.context.is_type_param(word)
                || self.local(word).is_some_and(|facts| !facts.inert)
        })
    }

    /// A closure that takes and returns plain values, and may capture lifted ones.
    pub(super) fn lowered_closure(&mut self, closure: &syn::ExprClosure, place: &str) -> Lifted {
        let syn::ExprClosure {
            capture,
            inputs,
            output,
            body,
            ..
        } = closure;
        self.scoped(|this| {
            let is_closed = !this.uses_variables(body);
            for input in inputs {
                let untyped = if let syn::Pat::Type(typed) = input {
                    &*typed.pat
                } else {
                    input
                };
                this.pattern(untyped, Facts::LOOSE);
            }
            let body = if is_closed {
                quote!(#body)
            } else {
                this.lowered(body, place).tokens
            };
            Lifted::new(
                quote!(#capture |#inputs| #output { #body }),
                Facts::LOOSE,
                Kind::Open,
                closure.inputs_begin.span,
            )
        })
    }

    /// Converts an argument as `mode` says: the runtime's `ToTwin` or `ToPlain`.
    pub(super) fn pass(&mut self, mode: TokenStream, label: &str, argument: Lifted) -> Lifted {
        if argument.facts.inert || argument.facts.undecided || argument.kind == Kind::Open {
            return argument;
        }
        self.uses_fallbacks = true;
        let (hint, span) = (argument.type_hint(&self.context.private), argument.span);
        let tokens = match argument.facts {
            Facts { loose: true, .. } => {
                quote_spanned!(span=> #mode.loose(#label, #hint, #argument).sift().cross().get())
            }
            Facts { active: true, .. } => {
                quote_spanned!(span=> #mode.active(#hint, #argument).sift().hand(0))
            }
            _ => quote_spanned!(span=> #mode.lifted(#label, #hint, #argument).sift().cross().get()),
        };
        Lifted {
            tokens,
            kind: Kind::Raised,
            ..argument
        }
    }
}

/// Whether an expression that may lean on its context for its type does not in fact.
pub(super) fn has_own_type(expr: &Expr) -> bool {
    !syntax::mentions(expr, |word| {
        matches!(
            word,
            "collect" | "into" | "sum" | "product" | "parse" | "default" | "new" | "None" | "Box"
        )
    }) && !matches!(expr, Expr::Path(_) | Expr::Closure(_))
}

/// Takes out arguments such as the second of `f(v, v.len())`, to be evaluated first. rustc lets
/// them read a `&mut` that an earlier argument lends, but not once that is being converted.
pub(super) fn take_sizes(
    call: &syn::ExprCall,
    lifted: &mut [Lifted],
) -> (Vec<syn::Ident>, Vec<TokenStream>) {
    let (mut lent, mut names, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (argument, lifted)) in call.args.iter().zip(lifted).enumerate() {
        match argument {
            Expr::Path(path) if lifted.kind == Kind::Raised => {
                lent.push(syntax::last_name(&path.path))
            }
            Expr::Path(_) | Expr::Lit(_) => {}
            _ if syntax::mentions(argument, |word| lent.iter().any(|name| name == word))
                && lifted.facts.inert =>
            {
                let name =
                    quote::format_ident!("size{index}", span = proc_macro2::Span::mixed_site());
                sizes.push(std::mem::replace(
                    &mut lifted.tokens,
                    name.to_token_stream(),
                ));
                names.push(name);
            }
            // It may have effects, which must keep their order.
            _ => break,
        }
    }
    (names, sizes)
}
