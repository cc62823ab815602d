//! Lifts macro calls: the user's own by expanding them, others by lifting their arguments.

use super::expressions::is_float_literal;
use super::{Body, Facts, Kind, Lifted};
use crate::names;
use crate::syntax::macro_rules::{self, Expansion};
use crate::syntax::report::Raise;
use crate::syntax::{self, listed_arguments};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Macro, Pat, Stmt, Token};

/// rustc's own limit on the nesting of expansions.
const MAX_DEPTH: usize = 128;

impl Body {
    /// Brings a `macro_rules!` into scope for the rest of its block.
    pub(super) fn define_macro(&mut self, definition: &syn::ItemMacro) {
        let Some(name) = &definition.ident else {
            return;
        };
        self.context.scope.id = self.context.scope.id.with_macro(definition);
        self.variables.declare_macro(name.to_string());
    }

    pub(super) fn macro_statement(&mut self, call: &Macro) -> TokenStream {
        // Its items are in scope afterwards, and so are its variables if the caller named them.
        let expanded = self.expanded(call, |body, statements| {
            body.enter_items(statements);
            body.sequence(statements)
        });
        let lifted = expanded.unwrap_or_else(|| self.with_lifted_arguments(call));
        self.guard_leaking_macro(call, quote!(#lifted;))
    }

    pub(super) fn macro_call(&mut self, call: &Macro) -> Lifted {
        let expanded = self.expanded(call, |body, statements| body.statements(statements));
        match expanded {
            Some(lifted) => lifted.with_tokens(quote!(({ #lifted }))),
            None => self.with_lifted_arguments(call),
        }
    }

    fn expanded(
        &mut self,
        call: &Macro,
        lift: impl FnOnce(&mut Body, &[Stmt]) -> Lifted,
    ) -> Option<Lifted> {
        let name = syntax::last_name(&call.path);
        let scope = self.context.scope.id;
        let names::Macro::Rules(def) = scope.find_macro(&(&call.path).into()) else {
            return None;
        };
        // A published macro may reach into its crate, and does better with its arguments lifted.
        let tells_literals =
            || has_float_argument(call) && def.any_rules(&|rules| rules.contains("literal"));
        if self.macro_depth >= MAX_DEPTH || !def.is_followed() && !tells_literals() {
            return None;
        }

        let refusal = |message: String| {
            let error = syn::Error::new_spanned(&call.path, message).raised();
            let span = syntax::path_span(&call.path);
            Lifted::exact(error, Kind::Open, span)
        };
        let Some(expansion) = def.expansion(call, scope, self.preamble.serial()) else {
            // rustc would choose a rule by the lifted arguments, which are other tokens.
            let is_unsafe = macro_rules::looks_into_expressions(&def.rules());
            return is_unsafe.then(|| refusal(format!(
                "marked code cannot tell which rule of `{name}!` this call takes; give each macro and each rule's job a name of its own"
            )));
        };
        if let Some(variable) = self.hidden_from(&name, &expansion) {
            return Some(refusal(format!(
                "`{name}!` uses a `{variable}` that a later variable hides here, and marked code cannot tell the two apart; rename one"
            )));
        }
        let statements = Block::parse_within.parse2(expansion.tokens).ok()?;
        self.macro_depth += 1;
        let lifted = lift(self, &statements);
        self.macro_depth -= 1;
        Some(lifted)
    }

    /// A name from the macro's own text that a variable declared after the macro would capture.
    fn hidden_from(&self, name: &str, expansion: &Expansion) -> Option<String> {
        let mut later = self.variables.after_macro(name);
        let hidden = later.find(|local| expansion.free.contains(*local));
        hidden.or(expansion.captured.as_ref()).cloned()
    }

    fn with_lifted_arguments(&mut self, call: &Macro) -> Lifted {
        let path = &call.path;
        let name = syntax::last_name(&call.path);
        let span = syntax::path_span(&call.path);
        let inert = |tokens| (tokens, Facts::INERT, Kind::Value);
        let arguments = match name.as_str() {
            "matches" => self.matches(call).map(inert),
            "cfg" | "concat" | "stringify" | "env" | "include_str" | "line" | "file" => {
                Some(inert(call.tokens.clone()))
            }
            "vec" => self.elements(call),
            "matrix" | "dmatrix" | "stack" => self.rows(call),
            _ => self.expressions(call, &name),
        };
        let (arguments, facts, kind) =
            arguments.unwrap_or_else(|| (call.tokens.clone(), Facts::LOOSE, Kind::Value));
        let mut tokens = quote_spanned!(span=> #path!(#arguments));
        if name == "par_azip" {
            tokens = self.confined(tokens);
        }
        Lifted::new(tokens, facts, kind, span)
    }

    fn matches(&mut self, call: &Macro) -> Option<TokenStream> {
        let parse = |input: ParseStream| {
            let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let keyword = input.parse::<Option<Token![if]>>()?;
            let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern, guard))
        };
        let (value, pattern, guard) = call.parse_body_with(parse).ok()?;
        let value = self.expr(&value);
        self.scoped(|body| {
            let pattern = body.pattern(&pattern, value.facts);
            let guard = guard.map(|guard| body.expr(&guard)).into_iter();
            Some(quote!(#value, #pattern #(if #guard)*))
        })
    }

    fn elements(&mut self, call: &Macro) -> Option<(TokenStream, Facts, Kind)> {
        let tokens = &call.tokens;
        let (parts, tokens) = match syn::parse2(quote!([#tokens])).ok()? {
            Expr::Repeat(repeat) => {
                let (element, length) = (self.value(&repeat.expr), self.expr(&repeat.len));
                let tokens = quote!(#element; #length);
                (vec![element], tokens)
            }
            Expr::Array(array) => {
                let elements = self.values(&array.elems);
                let tokens = quote!(#(#elements),*);
                (elements, tokens)
            }
            _ => return None,
        };
        let is_open = parts.is_empty() || parts.iter().any(|part| part.kind == Kind::Open);
        Some((tokens, Facts::joined(&parts), Kind::built(is_open)))
    }

    /// Lifts a list of expressions, some perhaps named as in `format!`.
    fn expressions(&mut self, call: &Macro, name: &str) -> Option<(TokenStream, Facts, Kind)> {
        let list = listed_arguments(call)?;
        let (scope, path) = (self.context.scope.id, (&call.path).into());
        let named = scope.resolve(&path, names::Namespace::Macros).target;
        let is_procedural = matches!(named, names::Target::Outside(path) if path.len() > 1 && !names::is_generic_crate(&path[0]));
        let mut lifted = Vec::new();
        for argument in &list {
            lifted.push(match argument {
                Expr::Assign(named) => {
                    let (name, mut value) = (&named.left, self.expr(&named.right));
                    // A tolerance of `approx` has the type of what is compared.
                    if !syntax::is_standard_macro(&syntax::last_name(&call.path))
                        && syntax::word_set!("epsilon max_relative").contains(&syntax::text(name))
                    {
                        value = self.raise(value);
                    }
                    value.with_tokens(quote!(#name = #value))
                }
                // What is only formatted is only borrowed.
                _ if syntax::is_standard_macro(name) => self.expr(argument),
                // A procedural macro may tell a literal from an expression.
                _ if is_procedural && is_float_literal(argument) => {
                    Lifted::loose(quote!(#argument), Kind::Open, syntax::path_span(&call.path))
                }
                _ => match self.expr(argument) {
                    variable if variable.kind == Kind::Variable => variable,
                    other => self.raise(other),
                },
            });
        }
        if name.ends_with("assert_eq") || name.ends_with("assert_ne") {
            let [left, right, ..] = &mut lifted[..] else {
                return None;
            };
            (*left, *right) = self.compared(left.clone(), right.clone());
        }
        let (facts, kind) = match (name, lifted.first()) {
            ("dbg", Some(only)) if lifted.len() == 1 => (only.facts, Kind::Value),
            ("dbg", _) => (Facts::LOOSE, Kind::Value),
            _ if syntax::is_standard_macro(name) => (Facts::INERT, Kind::Open),
            // It may not return, and then has no type to raise.
            _ => (Facts::LOOSE, Kind::Open),
        };
        Some((quote!(#(#lifted),*), facts, kind))
    }
}

/// Lifted, such an argument would no longer match a `literal`.
fn has_float_argument(call: &Macro) -> bool {
    listed_arguments(call).is_some_and(|list| list.iter().any(is_float_literal))
}
