//! Lifts calls: to a function's twin if it has one, else to the function, with plain arguments.

use super::arguments::{Early, borrows_briefly, ending_statement, is_only_read};
use super::callees::{Callee, Takes};
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted};
use crate::builtins;
use crate::lift::definitions::{Definition, Found, Function, Namespace, Resolved, Typed};
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprCall, Path};

/// The carriers have a function for each of this many arguments, and one for all the others.
const POSITIONS: usize = 16;

impl Body {
    /// Whether a name that is called in a call-site macro's closure is a variable from outside it.
    fn is_captured(&self, name: &str) -> bool {
        self.source.has_captures
            && self
                .context
                .scope
                .id
                .resolve(&name.into(), Namespace::Values)
                .target
                == crate::names::Target::Local
    }

    /// `is_used` is false for a statement, whose result is not converted.
    pub(super) fn call(&mut self, call: &ExprCall, is_used: bool) -> Lifted {
        let mut function = &*call.func;
        while let Expr::Group(group) = function {
            function = &group.expr;
        }
        let path = match function {
            Expr::Path(path)
                if !path.path.get_ident().is_some_and(|name| {
                    self.variables.find(&name.to_string()).is_some()
                        || self.is_captured(&name.to_string())
                }) =>
            {
                path
            }
            _ => return self.call_value(call),
        };
        if let Some(special) = self
            .transmutation(&path.path, call)
            .or_else(|| self.description(&path.path, call))
            .or_else(|| self.float_from(&path.path, call))
        {
            return special;
        }
        let (name, span) = (syntax::last_name(&path.path), syntax::path_span(&path.path));
        if path.qself.is_none()
            && (syntax::is_capitalised(&name) || self.context.is_data(&path.path))
        {
            match self.context.scope.resolve(&path.path, Namespace::Values) {
                Resolved::Found(Found {
                    definition: Definition::Function(_),
                    ..
                }) => {}
                Resolved::Found(Found {
                    definition: Definition::Constant(_),
                    ..
                }) => return self.call_value(call),
                Resolved::Unknown(_)
                    if !self.context.is_data(&path.path)
                        && crate::lift::definitions::has_function_named(&name) => {}
                _ => return self.tuple_literal(&path.path, call),
            }
        }
        let Callee {
            tokens: callee,
            takes,
        } = self.callee(path);
        let resolved = self.context.scope.resolve(&path.path, Namespace::Values);
        let (diverges, is_fallible) = match &resolved {
            Resolved::Found(Found {
                definition: Definition::Function(it),
                ..
            }) => (
                it.diverges,
                it.result.has_floats
                    && it.result.names.first().is_some_and(|name| name == "Result"),
            ),
            _ => (false, false),
        };
        let (all, callees) = (
            Vec::from_iter(&call.args),
            self.callees(&path.path, resolved),
        );
        let mut arguments = Vec::from_iter(all.iter().enumerate().map(|(index, argument)| {
            self.reading(argument, is_only_read(&all, index, &callees), |body| {
                body.argument(&takes, &path.path, index, argument)
            })
        }));
        let early = Early::take(&call.args, &mut arguments);
        let mut tokens = self
            .ruled_constructor(&path.path, &callee, &arguments)
            .unwrap_or_else(|| quote_spanned!(call.paren_token.span=> #callee(#(#arguments),*)));
        tokens = early.before(tokens);
        let is_brief = match &takes {
            Takes::Lifted(Some(function)) => borrows_briefly(function),
            _ => matches!(takes, Takes::Plain(true)) && !diverges,
        };
        if is_brief {
            tokens = ending_statement(tokens);
        } else if matches!(takes, Takes::Plain(_)) && is_fallible {
            // The error may be of a type that cannot be copied.
            tokens = self.raise_items(tokens, span).tokens;
        }
        let joined = Facts {
            inert: false,
            ..Facts::joined(arguments.iter().map(|argument| argument.facts))
        };
        match takes {
            _ if diverges => Lifted::new(tokens, Facts::INERT, Kind::Open, span),
            Takes::Lifted(Some(function)) => self.result_of(&[function], tokens, joined, span),
            Takes::Lifted(None) => Lifted::new(tokens, Facts::EXACT, Kind::Open, span),
            Takes::Anything => Lifted::new(
                tokens,
                Facts {
                    undecided: joined.undecided || call.args.is_empty(),
                    ..joined
                },
                Kind::Open,
                span,
            ),
            Takes::Twins => Lifted::new(tokens, Facts::LOOSE, Kind::Raised, span),
            Takes::Plain(_) | Takes::PlainThoughGeneric | Takes::Either => {
                Lifted::new(tokens, Facts::LOOSE, Kind::Value, span)
            }
            Takes::AsCarrier(carrier) if is_used => {
                let tokens = quote_spanned!(syntax::generated_at(span)=> #carrier::__result(#tokens).sift().cross().get());
                Lifted::new(tokens, Facts::LOOSE, Kind::Raised, span)
            }
            Takes::AsCarrier(_) => Lifted::new(tokens, Facts::LOOSE, Kind::Raised, span),
        }
    }

    /// The functions in sight that a path may mean.
    fn callees(&self, path: &Path, resolved: Resolved) -> Vec<Rc<Function>> {
        match (resolved, &syntax::names(path)[..]) {
            (
                Resolved::Found(Found {
                    definition: Definition::Function(it),
                    ..
                }),
                _,
            ) => vec![it],
            (_, [.., owner, name]) if syntax::is_capitalised(owner) => {
                let mut methods = self.context.scope.methods_of(owner, name);
                let is_open = owner == "Self" || self.context.is_type_param(owner);
                methods.retain(|it| is_open || it.owner.as_ref() == Some(owner));
                methods
            }
            _ => Vec::new(),
        }
    }

    /// `f64::from(value)`, where the value may be of an unmarked type that converts to a plain float.
    fn float_from(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let (names, owner) = (syntax::names(path), syntax::parent(path));
        if !matches!(&names[..], [float, name] if builtins::is_float(float) && name == "from") {
            return None;
        }
        let (
            value,
            Context {
                private, engine, ..
            },
        ) = (self.value(call.args.first()?), &self.context);
        let (real, facts) = (
            self.context.ty(&syn::parse_quote!(#owner)),
            Facts {
                active: value.facts.active,
                ..Facts::EXACT
            },
        );
        let tokens = match value.facts.loose {
            true => quote!(#private::converted::<#engine, #real, _, _>(#value, 0)),
            false => quote!(<#real>::from(#value)),
        };
        Some(Lifted::new(
            tokens,
            facts,
            Kind::Value,
            syntax::path_span(path),
        ))
    }

    /// The result of a call to one of these marked functions.
    pub(super) fn result_of(
        &self,
        functions: &[Rc<Function>],
        tokens: TokenStream,
        arguments: Facts,
        span: proc_macro2::Span,
    ) -> Lifted {
        let results = || functions.iter().map(|function| &function.result);
        let inert = results().all(Typed::is_inert);
        let is_generic = results().any(|result| result.generic);
        let loose = !inert
            && (results().any(|result| !self.context.is_exact_typed(result))
                || (is_generic && arguments.loose)
                || (results().any(|result| result.borrows && result.has_floats)
                    && self.context.may_hold_plain(functions)));
        let kind = if is_generic && functions.iter().any(|function| function.generic) {
            Kind::Open
        } else if loose && results().any(|result| result.borrows) {
            Kind::Value
        } else {
            Kind::Raised
        };
        Lifted::new(
            tokens,
            Facts {
                loose,
                inert,
                ..Facts::EXACT
            },
            kind,
            span,
        )
    }

    /// Calls a closure or a function pointer.
    fn call_value(&mut self, call: &ExprCall) -> Lifted {
        let function = self.expr(&call.func);
        let is_loose = function.facts.loose;
        let all = Vec::from_iter(&call.args);
        let arguments = all.iter().enumerate().map(|(index, argument)| {
            self.reading(argument, is_only_read(&all, index, &[]), |body| {
                if is_loose {
                    let argument = body.expr(argument);
                    body.lend(argument)
                } else {
                    let argument = body.raised_argument(argument);
                    body.raise(argument)
                }
            })
        });
        let arguments = Vec::from_iter(arguments);
        let tokens = quote_spanned!(call.paren_token.span=> #function(#(#arguments),*));
        Lifted::new(
            tokens,
            Facts {
                loose: is_loose,
                ..Facts::EXACT
            },
            Kind::Value,
            function.span,
        )
    }

    fn argument(&mut self, takes: &Takes, path: &Path, index: usize, argument: &Expr) -> Lifted {
        let (engine, label) = (
            self.context.engine.clone(),
            format!("`{}`", syntax::last_name(path)),
        );
        match takes {
            Takes::Lifted(Some(function)) if function.passive_params.get(index) == Some(&true) => {
                self.lowered(
                    argument,
                    &Recipient::passive(format!("a passive parameter of {label}")),
                )
            }
            Takes::Lifted(Some(function))
                if !function.keeps_references
                    && matches!(argument, Expr::Reference(it) if matches!(*it.expr, Expr::Array(_))) =>
            {
                let argument = self.transient(argument);
                self.for_twin(argument)
            }
            Takes::Lifted(_) | Takes::Twins => self.raised_argument(argument),
            Takes::Anything => self.any_argument(argument),
            Takes::Plain(is_brief) => self.lowered_for(*is_brief, argument, &unmarked_callee(path)),
            Takes::PlainThoughGeneric if !self.uses_variables(argument) => Lifted::new(
                quote!(#argument),
                Facts::LOOSE,
                Kind::Open,
                syntax::path_span(path),
            ),
            Takes::PlainThoughGeneric => {
                let (lifted, private) = (self.expr(argument), self.context.private.clone());
                let kind = if lifted.kind == Kind::Open {
                    Kind::Value
                } else {
                    lifted.kind
                };
                let label = format!("{label}, which asks about the size or the name of a type");
                self.pass(
                    quote!(#private::ToPlain::<#engine>::NEW),
                    &label,
                    Lifted {
                        kind,
                        facts: Facts::LOOSE,
                        ..lifted
                    },
                )
            }
            Takes::Either => {
                let argument = self.expr(argument);
                self.lend(argument)
            }
            Takes::AsCarrier(carrier) => {
                let position = if index < POSITIONS {
                    format_ident!("__{index}")
                } else {
                    format_ident!("__later")
                };
                let argument = self.expr(argument);
                self.pass(quote!(#carrier::#position::<#engine>()), &label, argument)
            }
        }
    }
}

fn unmarked_callee(path: &Path) -> Recipient {
    let name = syntax::last_name(path);
    let definition = match &syntax::names(path)[..] {
        [.., owner, _] if syntax::is_capitalised(owner) => {
            format!("`{owner}` and on the `impl` that holds `fn {name}`")
        }
        _ => format!("`fn {name}`"),
    };
    Recipient::unmarked(format_args!("`{name}`"), definition)
}
