//! Finds what a twin calls for the function at a path, and how that takes its arguments.

use super::Body;
use super::paths::{Owner, with_inferred_arguments};
use crate::builtins::{self, Libm};
use crate::front::model::types;
use crate::lift::definitions::{Definition, Found, Function, Namespace, Resolved};
use crate::lift::item::carrier_elsewhere;
use crate::lift::spelling::{has_arguments, outer_name};
use crate::lift::types::{Context, Named};
use crate::names::DefKind;
use crate::{analysis, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{ExprPath, Path, PathArguments};

/// What a twin calls, and how.
type Callee = (TokenStream, Takes);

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
            let takes = match self.context.is_exact(&qself.ty) {
                true => Takes::Lifted(None),
                false => Takes::Either,
            };
            return (self.context.qualified(qself, path), takes);
        }
        if builtins::WANT_PLAIN_FLOATS.contains(&syntax::last_name(path))
            && !self.is_function(&names)
            && !self.context.is_exact_owner(path)
        {
            return (self.context.plain(path), Takes::Plain(false));
        }
        if typed_by_context(&self.context, path).is_some_and(|it| it.inputs.is_empty()) {
            return (
                self.context.arguments(path).into_token_stream(),
                Takes::Anything,
            );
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
        let own_name = outer_name(&self.context.plain_ty(&owner_ty)).unwrap_or_default();
        let home = named.traced().and_then(|found| found.home.as_ref());
        let home = home.unwrap_or(&self.context.scope);
        let methods = home.methods_of(&own_name, &name);
        let is_lifted =
            |method: &Rc<Function>| method.marked && !method.passive_params.contains(&true);
        let method = || match &methods[..] {
            [only] if only.marked => Takes::Lifted(Some(only.clone())),
            [_, ..] if methods.iter().all(is_lifted) => Takes::Twins,
            _ => Takes::Either,
        };
        if let Some(found) = named.traced()
            && let Definition::Trait(declared) = &found.definition
            && declared.marked
        {
            let inferred = with_inferred_arguments(&owner, &declared.generics);
            let twin = self.context.trait_path(&inferred);
            return (quote!(#twin::#last), Takes::Lifted(None));
        }

        let is_foreign = || {
            builtins::FOREIGN_TRAITS.contains(&own_name)
                && !self.context.scope.id.imports_name(&own_name)
        };
        match named {
            Named::Float | Named::Expanded(_) => {
                let ty = self.context.ty(&owner_ty);
                (quote!(<#ty>::#last), Takes::Anything)
            }
            Named::Unknown(None) if is_foreign() => (quote!(#lifted), Takes::Anything),
            Named::Primitive | Named::Generic => (quote!(#lifted), Takes::Anything),
            Named::Parameter => (quote!(#lifted), method()),
            Named::Unknown(None) if !has_arguments(&owner) => {
                self.preamble.use_fallbacks();
                let ty = self.context.ty(&owner_ty);
                let lifts = self.context.probe(&owner, "LIFTS");
                let (private, engine) = self.context.runtime();
                let carrier = quote!(<#private::CalleeOf<#owner, #engine, #lifts>>);
                (quote!(<#ty>::#last), Takes::AsCarrier(carrier))
            }
            _ => match self.data_path(&owner) {
                (_, Owner::Unmarked) => (self.context.plain(path), Takes::Plain(false)),
                (twin, Owner::Generic) => (quote!(#twin::#last), Takes::Anything),
                (twin, _) => (quote!(#twin::#last), method()),
            },
        }
    }

    fn free(&mut self, path: &Path) -> Callee {
        let (names, last) = (syntax::names(path), path.segments.last());
        let has_turbofish = last.is_some_and(|last| !last.arguments.is_none());
        let direct = |function| (self.context.twin_function(path), Takes::Lifted(function));
        let plain = |takes| (self.context.plain(path), takes);
        let lifted = || self.context.arguments(path).into_token_stream();
        let generic = || (lifted(), Takes::Anything);
        // A variable around a call-site macro may hide a function, which `use` would not see.
        let may_be_captured = self.source.has_captures && names.len() == 1;
        if let Some(callee) = self.libm(path) {
            return callee;
        }
        match self.resolve(&names[..]) {
            Resolved::Generic => generic(),
            Resolved::Unmarked => plain(Takes::Plain(false)),
            // An identity check catches an item out of sight that hides this one, where it can be made.
            Resolved::Found(Found {
                definition: Definition::Function(function),
                may_be_hidden,
                def,
                ..
            }) if !may_be_hidden || may_be_captured || function.generic || !function.marked => {
                if function.marked && may_be_captured && !function.generic {
                    let (twin, takes) = direct(Some(function));
                    let (carrier, engine) = (self.context.carrier_of(path), &self.context.engine);
                    self.preamble.use_fallbacks();
                    (quote!(#carrier::<#engine>::__pick(#twin, #path)), takes)
                } else if function.marked {
                    direct(Some(function))
                } else if function.generic && analysis::asks_about_its_types(def) {
                    plain(Takes::PlainThoughGeneric)
                } else if function.generic && !function.names_floats {
                    generic()
                } else {
                    plain(Takes::Plain(function.result.outlives_arguments()))
                }
            }
            _ if has_turbofish || carrier_elsewhere(&self.context.scope, path).is_some() => {
                direct(None)
            }
            _ => self.look_up(path),
        }
    }

    fn libm(&self, path: &Path) -> Option<Callee> {
        let scope = &self.context.scope;
        let (krate, name) = scope.in_unmarked_crate(path, Namespace::Values)?;
        let (function, float) = builtins::libm(&name).filter(|_| krate == "libm")?;
        let ((private, engine), float) = (self.context.runtime(), format_ident!("{float}"));
        let real = quote!(#private::Real::<#engine, ::core::primitive::#float>);
        let tokens = match function {
            Libm::Method(method, _) => {
                let method = format_ident!("{method}");
                quote!(#real::#method)
            }
            Libm::InRuntime(name) => {
                let name = format_ident!("{name}");
                quote!(#private::libm::#name::<#real>)
            }
        };
        Some((tokens, Takes::Lifted(None)))
    }

    /// Leaves it to rustc to find whether the function has a carrier.
    fn look_up(&mut self, path: &Path) -> Callee {
        self.preamble.use_fallbacks();
        let (private, engine) = self.context.runtime();
        let is_ambiguous = match &syntax::names(path)[..] {
            [name] => builtins::BUILT_IN_NAMES.contains(name),
            [module, _] => builtins::is_float(module),
            _ => false,
        };
        let prefix = is_ambiguous.then(|| quote!(self::));
        let path = quote!(#prefix #path);
        let name = self.preamble.carrier(&path, private);
        let carrier = quote!(#name::<#engine>);
        // A generic function's carrier has a variant that hides it, since inference could not finish it.
        let original = quote!({ use #path as __Original; { use #name::*; __Original } });
        let span = syntax::generated_at(path.span());
        let tokens = quote_spanned!(span=> #carrier::__pick(#carrier::twin, #original));
        (tokens, Takes::AsCarrier(carrier))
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
        let last = self.arguments(path).segments.pop();
        let arguments = last.map(|last| last.arguments);
        if let Some(last) = carrier.segments.last_mut() {
            last.arguments = PathArguments::None;
        }
        quote_spanned!(span=> #carrier::<#engine>::#name #arguments)
    }
}

/// The signature, if it is a function of a trait without a twin, and only the context can tell its `Self`.
pub(super) fn typed_by_context(context: &Context, path: &Path) -> Option<syn::Signature> {
    let owner = Some(syntax::parent(path)).filter(|it| !it.segments.is_empty())?;
    let declared = context.scope.id.type_at(&owner).def()?;
    (declared.data().kind == DefKind::Trait && !context.is_marked_trait(&owner)).then_some(())?;
    let signature = declared
        .members(&syntax::last_name(path))
        .into_iter()
        .find_map(analysis::code)?
        .signature;
    let is_shown = |param| syntax::text(types::innermost(&types::of_param(param))) == "Self";
    (!signature.inputs.iter().any(is_shown)).then_some(signature)
}
