//! Lifts calls: to a function's twin if it has one, else to the function, with plain arguments.

use super::arguments::{Early, borrows_briefly, ending_statement, is_only_read};
use super::paths::{Owner, with_inferred_arguments};
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted, hidden};
use crate::lift::item::carrier_elsewhere;
use crate::lift::outline::{Definition, Found, Function, Namespace, Resolved, Typed};
use crate::lift::types::{Context, Named};
use crate::lift::{standard, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprCall, ExprPath, Path, PathArguments};

/// The carriers have a function for each of this many arguments, and one for all the others.
const POSITIONS: usize = 16;

pub(super) struct Callee {
    pub tokens: TokenStream,
    takes: Takes,
}

impl Callee {
    pub(super) fn is_looked_up(&self) -> bool {
        matches!(self.takes, Takes::AsCarrier(_))
    }
}

/// How a callee takes its arguments.
enum Takes {
    /// It is a twin; the function is there if its definition is in sight.
    Lifted(Option<Rc<Function>>),
    /// It is one of several twins of one name.
    Twins,
    /// It is generic, and takes what it is given.
    Anything,
    /// It is unmarked. The flag says that its result borrows from no argument.
    Plain(bool),
    /// It is a method of a type that may or may not be marked.
    Either,
    /// This carrier knows.
    AsCarrier(TokenStream),
}

impl Body {
    /// Whether a name that is called in a call-site macro's closure is a variable from outside it.
    fn is_captured(&self, name: &str) -> bool {
        self.has_captures && self.context.scope.binds_closure(name)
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
                    self.local(&name.to_string()).is_some() || self.is_captured(&name.to_string())
                }) =>
            {
                path
            }
            _ => return self.call_value(call),
        };
        if let Some(special) = self
            .transmutation(&path.path, call)
            .or_else(|| self.size(&path.path, call))
            .or_else(|| self.float_from(&path.path, call))
        {
            return special;
        }
        let (name, span) = (syntax::last_name(&path.path), syntax::path_span(&path.path));
        if path.qself.is_none()
            && (syntax::is_capitalised(&name) || self.context.is_data(&path.path))
        {
            match self
                .context
                .scope
                .resolve(&syntax::names(&path.path), Namespace::Values)
            {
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
                        && self.context.scope.has_function_named(&name) => {}
                _ => return self.tuple_literal(&path.path, call),
            }
        }
        let Callee {
            tokens: callee,
            takes,
        } = self.callee(path);
        let resolved = self
            .context
            .scope
            .resolve(&syntax::names(&path.path), Namespace::Values);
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
            Takes::Plain(_) | Takes::Either => Lifted::new(tokens, Facts::LOOSE, Kind::Value, span),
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
        if !matches!(&names[..], [float, name] if standard::is_float(float) && name == "from") {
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

    /// What to call for the function at this path.
    pub(super) fn callee(&mut self, expr: &ExprPath) -> Callee {
        let (path, names) = (&expr.path, syntax::names(&expr.path));
        if let Some(qself) = &expr.qself {
            let takes = if self.context.is_exact(&qself.ty) {
                Takes::Lifted(None)
            } else {
                Takes::Either
            };
            return Callee {
                tokens: self.context.qualified(qself, path),
                takes,
            };
        }
        if standard::wants_plain_floats(&syntax::last_name(path))
            && !self.is_function(&names)
            && !self.context.is_exact_owner(path)
        {
            return Callee {
                tokens: self.context.plain(path),
                takes: Takes::Plain(false),
            };
        }
        match &names[..] {
            // A module may have a float's name, which only an import tells from the type.
            [owner, _] if standard::is_float(owner) && self.is_function(&names) => {
                self.look_up(path)
            }
            [.., owner, _]
                if standard::is_float(owner)
                    || standard::is_primitive(owner)
                    || self.context.is_type(&syntax::parent(path)) =>
            {
                self.associated(path)
            }
            _ => self.free(path),
        }
    }

    /// The function `Type::name` or `Trait::name`.
    fn associated(&mut self, path: &Path) -> Callee {
        let (owner, lifted) = (syntax::parent(path), self.context.arguments(path));
        let (last, name) = (lifted.segments.last(), syntax::last_name(path));
        let owner_ty: syn::Type = syn::parse_quote!(#owner);
        let named = self.context.classify(&owner);
        let own_name = syntax::type_names(&self.context.plain_ty(&owner_ty))
            .into_iter()
            .next()
            .unwrap_or_default();
        let methods = match &named {
            Named::Twin(
                _,
                Found {
                    home: Some(home), ..
                },
            )
            | Named::Unknown(Some(Found {
                home: Some(home), ..
            })) => home.methods_of(&own_name, &name),
            _ => self.context.scope.methods_of(&own_name, &name),
        };
        let is_lifted =
            |method: &Rc<Function>| method.marked && !method.passive_params.contains(&true);
        let method = || match &methods[..] {
            [only] if only.marked => Takes::Lifted(Some(only.clone())),
            [_, ..] if methods.iter().all(is_lifted) => Takes::Twins,
            _ => Takes::Either,
        };
        match named {
            Named::Twin(
                _,
                Found {
                    definition: Definition::Trait { generics, .. },
                    ..
                },
            )
            | Named::Unknown(Some(Found {
                definition:
                    Definition::Trait {
                        marked: true,
                        generics,
                        ..
                    },
                ..
            })) => {
                let twin = self
                    .context
                    .trait_path(&with_inferred_arguments(&owner, &generics));
                Callee {
                    tokens: quote!(#twin::#last),
                    takes: Takes::Lifted(None),
                }
            }
            Named::Float | Named::Expanded(_) => {
                let ty = self.context.ty(&owner_ty);
                Callee {
                    tokens: quote!(<#ty>::#last),
                    takes: Takes::Anything,
                }
            }
            Named::Unknown(None)
                if standard::is_foreign_trait(&own_name)
                    && !self.context.scope.imports(&own_name) =>
            {
                Callee {
                    tokens: quote!(#lifted),
                    takes: Takes::Anything,
                }
            }
            Named::Primitive | Named::Generic => Callee {
                tokens: quote!(#lifted),
                takes: Takes::Anything,
            },
            Named::Parameter => Callee {
                tokens: quote!(#lifted),
                takes: method(),
            },
            Named::Unknown(None)
                if owner
                    .segments
                    .iter()
                    .all(|segment| segment.arguments.is_none()) =>
            {
                self.uses_fallbacks = true;
                let (
                    ty,
                    lifts,
                    Context {
                        private, engine, ..
                    },
                ) = (
                    self.context.ty(&owner_ty),
                    self.context.probe(&owner, "LIFTS"),
                    &self.context,
                );
                Callee {
                    tokens: quote!(<#ty>::#last),
                    takes: Takes::AsCarrier(quote!(<#private::CalleeOf<#owner, #engine, #lifts>>)),
                }
            }
            _ => {
                let takes = method();
                match self.data_path(&owner) {
                    (_, Owner::Unmarked) => Callee {
                        tokens: self.context.plain(path),
                        takes: Takes::Plain(false),
                    },
                    (twin, Owner::Generic) => Callee {
                        tokens: quote!(#twin::#last),
                        takes: Takes::Anything,
                    },
                    (twin, _) => Callee {
                        tokens: quote!(#twin::#last),
                        takes,
                    },
                }
            }
        }
    }

    fn free(&mut self, path: &Path) -> Callee {
        let names = syntax::names(path);
        let has_turbofish = path
            .segments
            .last()
            .is_some_and(|last| !last.arguments.is_none());
        let direct = |function| Callee {
            tokens: self.context.twin_function(path),
            takes: Takes::Lifted(function),
        };
        let plain = || Callee {
            tokens: self.context.plain(path),
            takes: Takes::Plain(false),
        };
        let generic = || Callee {
            tokens: self.context.arguments(path).into_token_stream(),
            takes: Takes::Anything,
        };
        // A variable around a call-site macro may hide a function, which `use` would not see.
        let may_be_captured = self.has_captures && names.len() == 1;
        match self.context.scope.resolve(&names, Namespace::Values) {
            Resolved::Generic => generic(),
            Resolved::Unmarked => self.libm(path).unwrap_or_else(plain),
            // An identity check catches an item out of sight that hides this one, where it can be made.
            Resolved::Found(Found {
                definition: Definition::Function(function),
                may_be_hidden,
                ..
            }) if !may_be_hidden || may_be_captured || function.generic || !function.marked => {
                match (function.marked, function.generic && !function.names_floats) {
                    (true, _) if may_be_captured && !function.generic => {
                        let Callee { tokens, takes } = direct(Some(function));
                        let (carrier, engine) =
                            (self.context.carrier_of(path), &self.context.engine);
                        let tokens = quote!(#carrier::<#engine>::__pick(#tokens, #path));
                        self.uses_fallbacks = true;
                        Callee { tokens, takes }
                    }
                    (true, _) => direct(Some(function)),
                    (false, true) => generic(),
                    (false, false) => Callee {
                        takes: Takes::Plain(function.result.outlives_arguments()),
                        ..plain()
                    },
                }
            }
            _ if has_turbofish || carrier_elsewhere(&self.context.scope, path).is_some() => {
                direct(None)
            }
            _ => self.look_up(path),
        }
    }

    /// A function of `libm` has its own value and the derivatives of the float method that it matches.
    fn libm(&self, path: &Path) -> Option<Callee> {
        let (method, arity) = standard::libm_method(&syntax::last_name(path))?;
        let (
            Context {
                private, engine, ..
            },
            method,
        ) = (&self.context, format_ident!("{method}"));
        let operands = &["a", "b", "c"].map(hidden)[..arity];
        let real = quote!(#private::Real::<#engine, _>);
        let tokens = quote!((|#(#operands: #real),*| #real { value: #path(#(#operands.value),*), ..#real::#method(#(#operands),*) }));
        Some(Callee {
            tokens,
            takes: Takes::Anything,
        })
    }

    /// Leaves it to rustc to find whether the function has a carrier.
    fn look_up(&mut self, path: &Path) -> Callee {
        self.uses_fallbacks = true;
        let Context {
            private, engine, ..
        } = self.context.clone();
        let is_ambiguous = match &syntax::names(path)[..] {
            [name] => standard::is_built_in(name),
            [module, _] => standard::is_float(module),
            _ => false,
        };
        let path = if is_ambiguous {
            quote!(self::#path)
        } else {
            quote!(#path)
        };
        let (name, is_new) = self.declared(path.to_string(), |name| quote!(use #path as #name;));
        if is_new {
            self.fallbacks
                .extend(quote!(use #private::Unmarked as #name;));
        }
        let carrier = quote!(#name::<#engine>);
        // A generic function's carrier has a variant that hides it, since inference could not finish it.
        let original = quote!({ use #path as __Original; { use #name::*; __Original } });
        let span = syntax::generated_at(syn::spanned::Spanned::span(&path));
        Callee {
            tokens: quote_spanned!(span=> #carrier::__pick(#carrier::twin, #original)),
            takes: Takes::AsCarrier(carrier),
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

impl Context {
    /// The twin of the marked function at this path.
    pub fn twin_function(&self, path: &Path) -> TokenStream {
        self.carried(path, "twin")
    }

    /// The carrier of the marked function at this path.
    pub fn carrier_of(&self, path: &Path) -> Path {
        carrier_elsewhere(&self.scope, path).unwrap_or_else(|| path.clone())
    }

    /// A function in the carrier of the marked function at this path, with the path's generic arguments.
    pub fn carried(&self, path: &Path, name: &str) -> TokenStream {
        let span = syntax::generated_at(syntax::path_span(path));
        let name = proc_macro2::Ident::new(name, span);
        let (mut carrier, engine) = (self.carrier_of(path), &self.engine);
        let arguments = self
            .arguments(path)
            .segments
            .pop()
            .map(|last| last.arguments);
        if let Some(last) = carrier.segments.last_mut() {
            last.arguments = PathArguments::None;
        }
        quote_spanned!(span=> #carrier::<#engine>::#name #arguments)
    }
}
