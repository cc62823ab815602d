//! Finds what a twin calls for the function at a path, and how that takes its arguments.

use super::paths::{Owner, with_inferred_arguments};
use super::{Body, hidden};
use crate::builtins;
use crate::lift::definitions::{Definition, Found, Function, Namespace, Resolved};
use crate::lift::item::carrier_elsewhere;
use crate::lift::types::{Context, Named};
use crate::syntax;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::{ExprPath, Path, PathArguments};

pub(super) struct Callee {
    pub tokens: TokenStream,
    pub takes: Takes,
}

impl Callee {
    pub(super) fn is_looked_up(&self) -> bool {
        matches!(self.takes, Takes::AsCarrier(_))
    }
}

/// How a callee takes its arguments.
pub(super) enum Takes {
    /// It is a twin; the function is there if its definition is in sight.
    Lifted(Option<Rc<Function>>),
    /// It is one of several twins of one name.
    Twins,
    /// It is generic, and takes what it is given.
    Anything,
    /// It is unmarked. The flag says that its result borrows from no argument.
    Plain(bool),
    /// It is unmarked and generic, but could tell a lifted number from a float.
    PlainThoughGeneric,
    /// It is a method of a type that may or may not be marked.
    Either,
    /// This carrier knows.
    AsCarrier(TokenStream),
}

impl Body {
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
        if builtins::wants_plain_floats(&syntax::last_name(path))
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
            [owner, _] if builtins::is_float(owner) && self.is_function(&names) => {
                self.look_up(path)
            }
            [.., owner, _]
                if builtins::is_float(owner)
                    || builtins::is_primitive(owner)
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
                if builtins::is_foreign_trait(&own_name)
                    && !self.context.scope.id.imports_name(&own_name) =>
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
                self.preamble.use_fallbacks();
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
        let may_be_captured = self.source.has_captures && names.len() == 1;
        if let Some(callee) = self.libm(path) {
            return callee;
        }
        match self.context.scope.resolve(&names[..], Namespace::Values) {
            Resolved::Generic => generic(),
            Resolved::Unmarked => plain(),
            // An identity check catches an item out of sight that hides this one, where it can be made.
            Resolved::Found(Found {
                definition: Definition::Function(function),
                may_be_hidden,
                def,
                ..
            }) if !may_be_hidden || may_be_captured || function.generic || !function.marked => {
                match (function.marked, function.generic && !function.names_floats) {
                    (true, _) if may_be_captured && !function.generic => {
                        let Callee { tokens, takes } = direct(Some(function));
                        let (carrier, engine) =
                            (self.context.carrier_of(path), &self.context.engine);
                        let tokens = quote!(#carrier::<#engine>::__pick(#tokens, #path));
                        self.preamble.use_fallbacks();
                        Callee { tokens, takes }
                    }
                    (true, _) => direct(Some(function)),
                    (false, _)
                        if function.generic && crate::analysis::asks_about_its_types(def) =>
                    {
                        Callee {
                            takes: Takes::PlainThoughGeneric,
                            ..plain()
                        }
                    }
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
        let (krate, name) = self
            .context
            .scope
            .in_unmarked_crate(path, Namespace::Values)?;
        let (method, arity) = builtins::libm_method(&name).filter(|_| krate == "libm")?;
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
        self.preamble.use_fallbacks();
        let Context {
            private, engine, ..
        } = self.context.clone();
        let is_ambiguous = match &syntax::names(path)[..] {
            [name] => builtins::is_built_in(name),
            [module, _] => builtins::is_float(module),
            _ => false,
        };
        let path = if is_ambiguous {
            quote!(self::#path)
        } else {
            quote!(#path)
        };
        let (name, is_new) = self
            .preamble
            .declared(path.to_string(), |name| quote!(use #path as #name;));
        if is_new {
            self.preamble
                .add_stand_in(quote!(use #private::Unmarked as #name;));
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
