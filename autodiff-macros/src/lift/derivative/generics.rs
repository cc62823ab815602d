//! Derivatives of generic functions: the bounds by which a type parameter can be lifted, and
//! parameters that are closures.

use super::{Level, Passing, local, target};
use crate::front::model::types::peel;
use crate::front::model::{Derivative, Param};
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, GenericArgument, Generics, PathArguments, Signature, Type, TypeParamBound};

/// The derivative with a named parameter for each `impl Trait`, so that bounds can speak of it.
pub(super) fn name_anonymous(derivative: &Derivative) -> Derivative {
    struct Naming<'a>(&'a mut Generics);
    impl VisitMut for Naming<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
                let name = format_ident!("Impl{}", self.0.params.len());
                self.0.params.push(syn::parse_quote!(#name: #bounds));
                *ty = syn::parse_quote!(#name);
            }
        }
    }
    let mut named = derivative.clone();
    let mut generics = named.signature.generics.clone();
    named
        .params
        .iter_mut()
        .for_each(|param| Naming(&mut generics).visit_type_mut(&mut param.ty));
    if generics.params.len() > named.signature.generics.params.len() {
        let types = Vec::from_iter(named.slots().into_iter().map(|(.., ty)| ty));
        for (input, ty) in named.signature.inputs.iter_mut().zip(types) {
            if let FnArg::Typed(typed) = input {
                *typed.ty = ty;
            }
        }
        named.signature.generics = generics;
    }
    named
}

pub(super) fn add_bounds(signature: &mut Signature, bounds: Vec<TokenStream>) {
    let predicates = bounds
        .into_iter()
        .filter_map(|bound| syn::parse2::<syn::WherePredicate>(bound).ok());
    predicates.for_each(|predicate| {
        signature
            .generics
            .make_where_clause()
            .predicates
            .push(predicate)
    });
}

fn all_generics(derivative: &Derivative) -> impl Iterator<Item = &Generics> {
    derivative
        .place
        .owner
        .iter()
        .map(|owner| &owner.generics)
        .chain([&derivative.signature.generics])
}

/// The bounds of a type parameter, inline or not.
fn bounds_of<'a>(
    derivative: &'a Derivative,
    name: &'a str,
) -> impl Iterator<Item = &'a TypeParamBound> {
    all_generics(derivative).flat_map(move |generics| {
        let inline = generics.type_params().filter(move |param| param.ident == name).map(|param| &param.bounds);
        let stated = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(move |predicate| match predicate {
            syn::WherePredicate::Type(it) if matches!(&it.bounded_ty, Type::Path(ty) if ty.path.is_ident(name)) => Some(&it.bounds),
            _ => None,
        });
        inline.chain(stated).flatten()
    })
}

fn call_signature(bound: &TypeParamBound) -> Option<&syn::ParenthesizedGenericArguments> {
    let TypeParamBound::Trait(bound) = bound else {
        return None;
    };
    match &bound.path.segments.last()?.arguments {
        PathArguments::Parenthesized(signature) => Some(signature),
        _ => None,
    }
}

fn is_callback(derivative: &Derivative, name: &str) -> bool {
    bounds_of(derivative, name).any(|bound| call_signature(bound).is_some())
}

/// What the bound of a type parameter lets a function get from its one `Const` argument of that type.
enum Source<'a> {
    Items(&'a Type),
    Slice(&'a Type),
    Value(&'a Type),
}

fn source<'a>(derivative: &'a Derivative, name: &'a str) -> Option<Source<'a>> {
    let names = |ty: &Type| syntax::mentions(ty, |word| word == name);
    let mut params = derivative.params.iter().filter(|param| names(&param.ty));
    let only = params.next().filter(|_| params.next().is_none())?;
    let is_whole = matches!(peel(&only.ty), Type::Path(it) if it.path.is_ident(name));
    if !is_whole || !only.activity.is_const() || derivative.output.ty.as_ref().is_some_and(names) {
        return None;
    }
    bounds_of(derivative, name).find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else {
            return None;
        };
        let last = bound.path.segments.last()?;
        let PathArguments::AngleBracketed(list) = &last.arguments else {
            return None;
        };
        match (last.ident.to_string(), list.args.first()?) {
            (name, GenericArgument::AssocType(item)) if name.ends_with("Iterator") => {
                Some(Source::Items(&item.ty))
            }
            (name, GenericArgument::Type(slice @ Type::Slice(_))) if name == "AsRef" => {
                Some(Source::Slice(slice))
            }
            (name, GenericArgument::Type(ty)) if name == "Into" => Some(Source::Value(ty)),
            _ => None,
        }
    })
}

/// The type parameters that only `Const` parameters have as their whole type, and whose bounds
/// say nothing of floats: a random number generator, a writer.
pub(super) fn unchanged(context: &Context, derivative: &Derivative) -> Vec<String> {
    let is_unchanged = |name: &&String| {
        let names = |ty: &Type| syntax::mentions(context.plain(ty), |word| word == *name);
        let is_whole = |param: &Param| {
            param.activity.is_const() && syntax::type_names(&param.ty) == [(*name).clone()]
        };
        bounds_of(derivative, name)
            .all(|bound| !syntax::mentions(context.bound(bound), |word| word == "__E"))
            && derivative
                .params
                .iter()
                .all(|param| !names(&param.ty) || is_whole(param))
            && !derivative.output.ty.as_ref().is_some_and(names)
    };
    context
        .type_params
        .iter()
        .filter(is_unchanged)
        .cloned()
        .collect()
}

impl Level<'_> {
    /// The `where` predicates under which the type parameters can be carried and the twin called.
    pub(super) fn bounds(&self) -> Vec<TokenStream> {
        let Level {
            context: context @ Context { private, .. },
            from,
            to,
            derivative,
            ..
        } = self;
        let is_lifted = |name: &&String| {
            !self.unchanged.contains(name)
                && !is_callback(derivative, name)
                && source(derivative, name).is_none()
        };
        let lifted = Vec::from_iter(context.type_params.iter().filter(is_lifted));
        let mut bounds = Vec::new();
        for name in &lifted {
            let (param, form) = (Ident::new(name, Span::call_site()), &context.renamed[*name]);
            if form.to_string() != **name {
                bounds.push(quote!(#param: #private::Lifted<Plain: ::core::marker::Sized>));
            }
            bounds.push(quote! {
                #form: #private::Shape<#from, In = #param> + #private::Element<#from, #to> + #private::Element<#to, #from>
            });
            let trait_ = derivative
                .place
                .owner
                .as_ref()
                .and_then(|owner| owner.trait_.as_ref())
                .filter(|_| *name == "Self");
            let (inner, trait_) = (
                &self.inner.renamed[*name],
                trait_.map(|path| self.inner.trait_path(path)),
            );
            bounds.extend(trait_.map(|trait_| quote!(#inner: #trait_)));
            bounds.extend((*name == "Self").then(|| quote!(Self: ::core::marker::Sized)));
        }
        for generics in all_generics(derivative).filter(|_| !lifted.is_empty()) {
            let mut relevant = generics.clone();
            relevant.params = generics
                .type_params()
                .filter(|param| lifted.contains(&&param.ident.to_string()))
                .cloned()
                .map(syn::GenericParam::Type)
                .collect();
            if let Some(clause) = &mut relevant.where_clause {
                let is_relevant = |it: &syn::WherePredicate| matches!(it, syn::WherePredicate::Type(it) if syntax::mentions(&it.bounded_ty, |word| lifted.iter().any(|name| *name == word)));
                clause.predicates = clause
                    .predicates
                    .iter()
                    .filter(|it| is_relevant(it))
                    .cloned()
                    .collect();
            }
            bounds.extend(self.inner.predicates(&relevant));
        }
        bounds
    }

    /// An argument for the twin that gives the same as the caller's iterator, `AsRef` or `Into`, lifted.
    pub(super) fn converted_source(&self, param: &Param) -> Option<TokenStream> {
        let Level {
            context: context @ Context { private, .. },
            from,
            to,
            engine,
            ..
        } = self;
        let (name, ident, arena) = (
            syntax::type_names(&param.ty).into_iter().next()?,
            &param.ident,
            local("arena", 0),
        );
        let converted = |ty: &Type, value: TokenStream| {
            let form = context.form(&super::elided(ty))?;
            Some(
                quote!(<#form as #private::Convert<#from, #to, &#private::Arena>>::convert(#value, &#private::entering::<#from, #engine, _>(&#arena))),
            )
        };
        match source(self.derivative, &name)? {
            Source::Items(ty) => {
                let item = local("item", 0);
                let lifted = converted(ty, quote!(&#item))?;
                Some(quote!(::core::iter::IntoIterator::into_iter(#ident).map(|#item| #lifted)))
            }
            Source::Slice(ty) => converted(ty, quote!(::core::convert::AsRef::as_ref(&#ident))),
            Source::Value(ty) => converted(ty, quote!(&::core::convert::Into::into(#ident))),
        }
    }

    /// A closure for the twin that calls the caller's, whose code is out of reach. It panics if it
    /// is given an active value.
    pub(super) fn passive_callback(&self, param: &Param) -> Option<TokenStream> {
        let Level {
            context: context @ Context { private, .. },
            from,
            to,
            engine,
            ..
        } = self;
        let (ty, passing) = target(&param.ty);
        let name = syntax::type_names(ty)
            .into_iter()
            .next()
            .unwrap_or_default();
        let signature = match peel(ty) {
            Type::TraitObject(object) if passing != Passing::Moved => {
                object.bounds.iter().find_map(call_signature)
            }
            Type::Path(path) if path.path.is_ident(&name) => {
                bounds_of(self.derivative, &name).find_map(call_signature)
            }
            _ => None,
        }
        .filter(|_| param.activity.is_const())?;
        let (callback, label) = (&param.ident, format!("the closure `{}`", param.ident));
        let (mut inputs, mut before, mut arguments, mut after) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (lowering, entering) = (
            quote!(&#private::lowering::<#from, #engine>(#label)),
            quote!(&#private::entering::<#from, #engine, _>(())),
        );
        for (index, input) in signature.inputs.iter().enumerate() {
            let ((ty, passing), name, held) = (
                target(&input.ty),
                local("input", index),
                local("lowered", index),
            );
            let (lifted, argument) = (
                self.inner.ty(&super::elided(&input.ty)),
                context.argument(&super::elided(ty))?,
            );
            let carrier = quote!(<#argument as #private::Argument<#to, #from, ()>>);
            inputs.push(quote!(#name: #lifted));
            before.extend(
                (passing != Passing::Moved)
                    .then(|| quote!(let mut #held = #carrier::hold(&*#name, #lowering);)),
            );
            arguments.push(match passing {
                Passing::Moved => {
                    quote!(<#argument as #private::Moved<#to, #from, ()>>::moved(#name, #lowering))
                }
                Passing::Shared => quote!(#carrier::shared(&#held, #name)),
                Passing::Unique => quote!(#carrier::unique(&mut #held, &mut *#name)),
            });
            after.extend(
                (passing == Passing::Unique)
                    .then(|| quote!(#carrier::store(&#held, #name, #entering);)),
            );
        }
        let (result, own) = (local("returned", 0), local("callback", 0));
        let raised = match &signature.output {
            syn::ReturnType::Type(_, ty) => {
                let argument = context.argument(ty)?;
                quote!(<#argument as #private::Moved<#from, #to, ()>>::moved(#result, #entering))
            }
            syn::ReturnType::Default => quote!(),
        };
        let closure = quote! {{
            let mut #own = #callback;
            move |#(#inputs),*| { #(#before)* let #result = #own(#(#arguments),*); #(#after)* #raised }
        }};
        Some(match passing {
            Passing::Moved => closure,
            Passing::Shared => quote!(&#closure),
            Passing::Unique => quote!(&mut #closure),
        })
    }
}
