//! The standard library's macros.

use crate::ir::{Atom, Decline, Role, Stmt, Ty};
use crate::lower::memory::value::Value;
use crate::lower::opaque::identifiers;
use crate::lower::types::shape::{Kind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Token, parse_quote};

impl Lowerer {
    pub fn macro_call(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let path = crate::lower::segments(&call.path);
        let name = crate::lower::standard(&path).unwrap_or_default();
        let (definitions, is_doubtful) = match path.len() {
            1 => self.catalog.macros(self.frame.context.scope, name),
            _ => (Vec::new(), false),
        };
        if is_doubtful && definitions.is_empty() {
            return refuse("this macro's expansion cannot be seen");
        }
        if !definitions.is_empty() {
            // Passing it through would be no better: what it does to our variables cannot be seen.
            let expansion = self.expansion(&definitions, call);
            let Some(expansion) = expansion.filter(|_| !is_doubtful) else {
                let reason = "this macro's expansion cannot be seen, or names or makes variables";
                return Err(Failure::Limit(Decline::at(call.bang_token.span, reason)));
            };
            return self.block(&expansion, hint);
        }
        let args = || {
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                .map(Vec::from_iter)
        };
        match name {
            "vec" => self.vector(call, hint),
            "matches" => {
                let parts = |input: ParseStream| {
                    Ok((
                        input.parse::<Expr>()?,
                        input.parse::<Token![,]>()?,
                        input.parse::<proc_macro2::TokenStream>()?,
                    ))
                };
                let rewritten = call.parse_body_with(parts).and_then(|(value, _, pattern)| {
                    syn::parse2(quote!(match (#value) { #pattern => true, _ => false }))
                });
                self.expr(
                    &rewritten.or_else(|_| refuse("this macro's arguments do not parse"))?,
                    &Shape::Scalar(Ty::Bool),
                )
            }
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq"
            | "debug_assert_ne" => {
                let args = args().or_else(|_| refuse("this macro's arguments do not parse"))?;
                let enabled = if name.starts_with("debug") {
                    self.invariant(quote!(::core::cfg!(debug_assertions)), Ty::Bool)
                } else {
                    Atom::TRUE
                };
                self.when(enabled, |this| this.assertion(name, &args))?;
                Ok(Value::unit())
            }
            "panic" | "todo" | "unimplemented" | "unreachable" => {
                self.shown(call, &Shape::Discarded)?;
                Ok(Value::Never)
            }
            "format" => self.shown(call, &Shape::Unknown),
            "eprint" | "eprintln" | "print" | "println" => self.shown(call, &Shape::Discarded),
            _ => refuse("this macro's expansion cannot be seen"),
        }
    }

    /// The expansion of a user's macro, if hygiene has no bearing on what it means.
    fn expansion(&mut self, definitions: &[syn::ItemMacro], call: &Macro) -> Option<syn::Block> {
        let [definition] = definitions else {
            return None;
        };
        let is_conditional = definition.attrs.iter().any(|it| it.path().is_ident("cfg"));
        self.names += 1;
        let rules = &definition.mac.tokens;
        let tokens = crate::syntax::macro_rules::expand(&rules.to_string(), call, self.names)?;
        let (mut written, expanded) = (Vec::new(), identifiers(tokens.clone()));
        own_words(rules.clone(), &mut written);
        let names_variable = written
            .iter()
            .any(|it| expanded.contains(it) && self.frame.variable(it).is_some());
        let is_doubtful = is_conditional
            || names_variable
            || crate::lower::calls::inline::has_conditional_code(tokens.clone());
        let block: syn::Block = syn::parse2(quote!({ #tokens })).ok()?;
        let declares = block
            .stmts
            .iter()
            .any(|it| matches!(it, syn::Stmt::Local(_) | syn::Stmt::Item(_)));
        (!is_doubtful && !declares).then_some(block)
    }

    /// A macro that turns its arguments into text, which ends their derivatives.
    fn shown(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let Ok(args) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) else {
            return refuse("this macro's arguments do not parse");
        };
        // Each argument is lowered as any other, since it may have side effects.
        self.scoped(|this| {
            let mut named = Vec::new();
            for arg in args {
                let (label, value) = match arg {
                    Expr::Assign(it) => (Some(it.left), *it.right),
                    other => (None, other),
                };
                let label = label.into_iter();
                if matches!(value, Expr::Lit(_) | Expr::Macro(_)) {
                    named.push(quote!(#(#label =)* #value));
                    continue;
                }
                let (name, borrowed) = (
                    this.fresh_name("shown"),
                    this.expr(&parse_quote!(&(#value)), &Shape::Unknown)?,
                );
                this.frame.bind(&name, borrowed);
                named.push(quote!(#(#label =)* #name));
            }
            let path = &call.path;
            this.verbatim(&parse_quote!(#path!(#(#named),*)), hint, Role::Sink)
        })
    }

    fn assertion(&mut self, name: &str, args: &[Expr]) -> Lowered<()> {
        let (condition, message, failure): (Expr, _, _) = match (name.rsplit('_').next(), args) {
            (Some("eq"), [left, right, message @ ..]) => (
                parse_quote!((#left) == (#right)),
                message,
                "assertion `left == right` failed".into(),
            ),
            (Some("ne"), [left, right, message @ ..]) => (
                parse_quote!((#left) != (#right)),
                message,
                "assertion `left != right` failed".into(),
            ),
            (_, [condition, message @ ..]) => (condition.clone(), message, String::new()),
            _ => return refuse("this assertion has no condition"),
        };
        let holds = self.scalar_expr(&condition, Ty::Bool)?;
        let prefix: String = if failure.is_empty() {
            failure
        } else {
            failure + ": "
        };
        let text = match message {
            [] if prefix.is_empty() => format!("assertion failed: {}", quote!(#condition)),
            [] => format!("{prefix}{}", quote!(#condition)),
            [
                Expr::Lit(syn::ExprLit {
                    lit: Lit::Str(text),
                    ..
                }),
            ] if !text.value().contains(['{', '}']) => prefix + &text.value(),
            _ => {
                let fails = self.out().not(holds);
                return self.when(fails, |this| {
                    this.macro_call(
                        &parse_quote!(::core::panic!(#(#message),*)),
                        &Shape::Discarded,
                    )
                    .map(drop)
                });
            }
        };
        self.push(Stmt::Require(holds, text.into()));
        Ok(())
    }

    fn vector(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let tokens = &call.tokens;
        if matches!(hint.element(), Shape::Foreign(_)) {
            return refuse("the elements of this vector are outside the numeric core");
        }
        match <Expr as syn::parse::Parse>::parse.parse2(quote!([#tokens])) {
            Ok(Expr::Array(it)) => self.listed(Kind::Vec, &Vec::from_iter(&it.elems), hint),
            Ok(Expr::Repeat(it)) => {
                let element = match self.operand(&it.expr, hint.element())? {
                    foreign @ Value::Foreign(_) => Value::Scalar(self.scalar(foreign)?),
                    other => other,
                };
                let count = self.scalar_expr(&it.len, Ty::USIZE)?;
                self.repeated(Kind::Vec, element, count, hint)
            }
            _ => refuse("this macro's arguments do not parse"),
        }
    }
}

/// The identifiers of a macro's rules, other than its `$` variables and the names of members.
fn own_words(rules: TokenStream, words: &mut Vec<Ident>) {
    let mut before = String::new();
    for token in rules {
        match &token {
            TokenTree::Group(group) => own_words(group.stream(), words),
            TokenTree::Punct(punct) => {
                before.push(punct.as_char());
                continue;
            }
            _ if before.ends_with('$') || before == "." => {}
            _ => words.extend(identifiers(token.into())),
        }
        before.clear();
    }
}
