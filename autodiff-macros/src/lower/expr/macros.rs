//! The standard library's macros.

use super::string_literal;
use crate::ir::{Atom, Role, Stmt, Ty};
use crate::lower::memory::Value;
use crate::lower::opaque::identifiers;
use crate::lower::types::{Kind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, give_up, refuse};
use crate::names::{self, DefId};
use crate::syntax::{identifier, last_name, word_set};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Token, parse_quote};

impl Lowerer {
    pub fn macro_call(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let (name, span) = (&*last_name(&call.path), call.bang_token.span);
        match self.frame.context.scope.find_macro(&(&call.path).into()) {
            names::Macro::BuiltIn => {}
            names::Macro::Rules(def) if def.is_followed() => {
                // Passing it through would be no better: what it does to our variables cannot be seen.
                let reason = "this macro's expansion cannot be seen, or names or makes variables";
                return match self.expansion(def, call) {
                    Some(expansion) => self.block(&expansion, hint),
                    None => give_up(span, reason),
                };
            }
            names::Macro::Rules(def) if is_logger(def) && has_plain_arguments(call) => {
                return self.printed(call);
            }
            _ => {
                let modelled = match self
                    .frame
                    .context
                    .scope
                    .trusted(&(&call.path).into(), names::Namespace::Macros)
                {
                    names::Target::Outside(path) if path[0] == "approx" => {
                        Some(self.approximate(&path, call)?)
                    }
                    names::Target::Outside(path) => self.library_macro(&path, call, hint)?,
                    _ => None,
                };
                return crate::lower::required(modelled, "this macro's expansion cannot be seen");
            }
        }
        match name {
            "vec" => self.vector(call, hint),
            "matches" => {
                let rewritten = call.parse_body_with(|input: ParseStream| {
                    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                    let pattern: TokenStream = input.parse()?;
                    syn::parse2(quote!(match (#value) { #pattern => true, _ => false }))
                });
                self.expr(&rewritten.or_else(|_| unparsed())?, &Shape::BOOL)
            }
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq"
            | "debug_assert_ne" => {
                let args = arguments_of(call)?;
                let enabled = if name.starts_with("debug") {
                    self.invariant(quote!(::core::cfg!(debug_assertions)), Ty::Bool)
                } else {
                    Atom::TRUE
                };
                self.when(enabled, |this| this.assertion(name, &args))?;
                Ok(Value::unit())
            }
            "panic" | "todo" | "unimplemented" | "unreachable" => {
                let start = self.block.len();
                match self.diverging(|this| this.shown(call, &Shape::Discarded)) {
                    // What cannot be built here is shown by its placeholder.
                    Err(Failure::Outside(_)) => {
                        self.block.truncate(start);
                        let text = arguments_of(call)?.first().and_then(string_literal);
                        self.push(Stmt::Require(
                            Atom::FALSE,
                            text.unwrap_or(name.into()).into(),
                        ));
                    }
                    other => drop(other?),
                }
                Ok(Value::Never)
            }
            // Tokens that are read from a file have lost their place.
            "line" | "column" => give_up(span, "this value depends on where it is written"),
            "format" => self.shown(call, &Shape::Unknown),
            "eprint" | "eprintln" | "print" | "println" => self.printed(call),
            _ => refuse("this macro is outside the numeric core"),
        }
    }

    /// The expansion of a user's macro, if hygiene has no bearing on what it means.
    fn expansion(&mut self, def: DefId, call: &Macro) -> Option<syn::Block> {
        let expansion = def.expansion(call, self.frame.context.scope, self.opaque.serial())?;
        let is_variable = |name: &String| {
            let ident = || identifier(name, call.bang_token.span);
            !name.starts_with('\'') && self.frame.variable(&ident()).is_some()
        };
        let tokens = expansion.tokens;
        let block: syn::Block = syn::parse2(quote!({ #tokens })).ok()?;
        // Its own variables have been renamed, and end with the block. Those that the caller named would not.
        let given = identifiers(call.tokens.clone());
        let declares = block.stmts.iter().any(|it| match it {
            syn::Stmt::Local(local) => {
                (identifiers(local.pat.to_token_stream()).iter()).any(|it| given.contains(it))
            }
            other => matches!(other, syn::Stmt::Item(_)),
        });
        let needs_hygiene = expansion.captured.is_some() || expansion.free.iter().any(is_variable);
        (!needs_hygiene && !declares).then_some(block)
    }

    /// Whether the macro is a standard one or a logger's, and the derivative can call it by this path.
    pub fn is_plain_macro(&self, path: &syn::Path) -> bool {
        let [there, here] =
            [self.frame.context.scope, self.home].map(|it| it.find_macro(&path.into()));
        there == here
            && match here {
                names::Macro::Rules(def) => is_logger(def),
                other => other == names::Macro::BuiltIn,
            }
    }

    /// Output, which is to blame where the code would have to run twice.
    fn printed(&mut self, call: &Macro) -> Lowered<Value> {
        let shown = self.shown(call, &Shape::Discarded)?;
        let culprit = self.culprit(&parse_quote!(#call));
        if let Some(Stmt::Foreign(it)) = self.block.last_mut() {
            it.why.culprit = culprit;
        }
        Ok(shown)
    }

    /// A macro that turns its arguments into text, which ends their derivatives.
    fn shown(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let args = arguments_of(call)?;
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
                let name = this.fresh_name("shown");
                let borrowed = this.expr(&parse_quote!(&(#value)), &Shape::Unknown)?;
                this.frame.bind(&name, borrowed);
                named.push(quote!(#(#label =)* #name));
            }
            let path = &call.path;
            this.verbatim(&parse_quote!(#path!(#(#named),*)), hint, Role::Sink)
        })
    }

    /// A comparison of `approx`, which looks at values alone.
    fn approximate(&mut self, path: &[String], call: &Macro) -> Lowered<Value> {
        let args = arguments_of(call)?;
        self.scoped(|this| {
            let (mut compared, mut options, mut float) = (Vec::new(), Vec::new(), None);
            for arg in args {
                let (label, value) = match arg {
                    Expr::Assign(it) => (Some(it.left), *it.right),
                    other => (None, other),
                };
                let (name, value) = (
                    this.fresh_name("compared"),
                    this.operand(&value, &Shape::Unknown)?,
                );
                let value = this.peeled(value);
                let value = this
                    .scalar(value)
                    .and_then(|it| this.detached(Value::Scalar(it)))?;
                let shape = this.shape_of(&value);
                match label
                    .as_ref()
                    .is_some_and(|it| crate::syntax::text(it) == "max_ulps")
                {
                    true => this.agree(
                        &shape,
                        &Shape::Scalar(Ty::named("u32").unwrap_or(Ty::USIZE)),
                    ),
                    false => this.agree(&shape, float.get_or_insert(shape.clone())),
                };
                this.frame.bind(&name, value);
                match label {
                    Some(label) => options.push(quote!(.#label(#name))),
                    None => compared.push(name),
                }
            }
            let name = path[path.len() - 1].trim_start_matches("assert_");
            let (kind, sense) = name.rsplit_once('_').unwrap_or_default();
            let kind = match kind {
                "abs_diff" => "AbsDiff",
                "relative" => "Relative",
                _ => "Ulps",
            };
            let span = call.bang_token.span;
            let (kind, sense) = (
                names::Path::global(vec![path[0].clone(), kind.into()]).to_syntax(span),
                syn::Ident::new(sense, span),
            );
            let holds = this.verbatim(
                &parse_quote!(#kind::default() #(#options)* .#sense(#(&#compared),*)),
                &Shape::BOOL,
                Role::Sink,
            )?;
            let holds = this.scalar(holds)?;
            this.agree(&Shape::Scalar(this.ty(holds)), &Shape::BOOL);
            if !path[path.len() - 1].starts_with("assert_") {
                return Ok(Value::Scalar(holds));
            }
            let tokens = &call.tokens;
            this.push(Stmt::Require(
                holds,
                format!("assert_{name}!({tokens})").into(),
            ));
            Ok(Value::unit())
        })
    }

    fn assertion(&mut self, name: &str, args: &[Expr]) -> Lowered<()> {
        let (condition, message, sense): (Expr, _, _) = match (name.rsplit('_').next(), args) {
            (Some("eq"), [a, b, message @ ..]) => (parse_quote!((#a) == (#b)), message, Some("==")),
            (Some("ne"), [a, b, message @ ..]) => (parse_quote!((#a) != (#b)), message, Some("!=")),
            (_, [condition, message @ ..]) => (condition.clone(), message, None),
            _ => return refuse("this assertion has no condition"),
        };
        let holds = self.scalar_expr(&condition, Ty::Bool)?;
        let failure = sense.map(|it| format!("assertion `left {it} right` failed: "));
        let literal = match message {
            [only] => string_literal(only),
            _ => None,
        };
        let text = match (message, literal) {
            ([], _) => {
                failure.unwrap_or("assertion failed: ".into()) + &quote!(#condition).to_string()
            }
            (_, Some(text)) if !text.contains(['{', '}']) => failure.unwrap_or_default() + &text,
            _ => {
                let panic = parse_quote!(::core::panic!(#(#message),*));
                return self.unless(holds, |this| this.macro_call(&panic, &Shape::Discarded));
            }
        };
        self.push(Stmt::Require(holds, text.into()));
        Ok(())
    }

    fn vector(&mut self, call: &Macro, hint: &Shape) -> Lowered<Value> {
        let tokens = &call.tokens;
        if matches!(hint.element(), Shape::Foreign(_)) && !self.frame.context.is_model() {
            return refuse("the elements of this vector are outside the numeric core");
        }
        match syn::parse2(quote!([#tokens])) {
            Ok(Expr::Array(it)) => self.listed(Kind::Vec, &it, hint),
            Ok(Expr::Repeat(it)) => {
                let element = match self.operand(&it.expr, hint.element())? {
                    Value::Foreign(it) if it.ty.is_none() => {
                        Value::Scalar(self.scalar(Value::Foreign(it))?)
                    }
                    other => other,
                };
                let count = self.scalar_expr(&it.len, Ty::USIZE)?;
                self.repeated(Kind::Vec, element, count, hint)
            }
            _ => unparsed(),
        }
    }
}

fn unparsed<T>() -> Lowered<T> {
    refuse("this macro's arguments do not parse")
}

fn arguments_of(call: &Macro) -> Lowered<Vec<Expr>> {
    let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    list.map(Vec::from_iter).or_else(|_| unparsed())
}

/// Whether it is a macro of `log` or `tracing` that writes one message.
fn is_logger(def: DefId) -> bool {
    let data = def.data();
    let krate = data.scope.krate().data();
    matches!(krate.name.as_deref(), Some("log" | "tracing"))
        && word_set!("debug error info trace warn").contains(&data.name)
}

/// A logger evaluates its arguments only if it is on, which nothing can tell for variables and their fields.
fn has_plain_arguments(call: &Macro) -> bool {
    fn is_plain(expr: &Expr) -> bool {
        match expr {
            Expr::Assign(named) => is_plain(&named.right),
            Expr::Field(field) => is_plain(&field.base),
            other => matches!(other, Expr::Lit(_) | Expr::Path(_)),
        }
    }
    arguments_of(call).is_ok_and(|it| it.iter().all(is_plain))
}
