//! Derivatives of generic functions: the bounds by which a type parameter can be lifted, and
//! parameters that are closures.

use super::{Level, local};
use crate::front::model::types::peel;
use crate::front::model::{self, Derivative, Param};
use crate::lift::passing::Passing;
use crate::lift::rules::generic;
use crate::lift::spelling::{
    call_signature, has_word, names_engine, outer_name, trait_of_bound, type_predicates,
};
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
    for param in &mut named.params {
        Naming(&mut generics).visit_type_mut(&mut param.ty);
    }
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
    for predicate in bounds.into_iter().flat_map(syn::parse2) {
        let clause = signature.generics.make_where_clause();
        clause.predicates.push(predicate);
    }
}

fn all_generics(derivative: &Derivative) -> impl Iterator<Item = &Generics> {
    let outer = derivative.place.owner.iter().map(|owner| &owner.generics);
    outer.chain([&derivative.signature.generics])
}

/// The bounds of a type parameter, inline or not.
fn bounds_of<'a>(
    derivative: &'a Derivative,
    name: &'a str,
) -> impl Iterator<Item = &'a TypeParamBound> {
    all_generics(derivative).flat_map(move |generics| {
        let is_it = move |ty: &Type| matches!(ty, Type::Path(ty) if ty.path.is_ident(name));
        let inline = generics.type_params().filter(move |it| it.ident == name);
        let stated = type_predicates(generics).filter(move |it| is_it(&it.bounded_ty));
        let inline = inline.flat_map(|it| &it.bounds);
        inline.chain(stated.flat_map(|it| &it.bounds))
    })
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
    let names = |ty: &Type| has_word(ty, name);
    let mut params = derivative.params.iter().filter(|param| names(&param.ty));
    let only = params.next().filter(|_| params.next().is_none())?;
    let is_whole = matches!(peel(&only.ty), Type::Path(it) if it.path.is_ident(name));
    if !is_whole || !only.activity.is_const() || derivative.output.ty.as_ref().is_some_and(names) {
        return None;
    }
    bounds_of(derivative, name).find_map(|bound| {
        let last = trait_of_bound(bound)?.segments.last()?;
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
    let mut unchanged = context.type_params.clone();
    unchanged.retain(|name| {
        let names = |ty: &Type| has_word(context.plain(ty), name);
        let is_whole =
            |it: &Param| it.activity.is_const() && syntax::type_names(&it.ty) == [name.clone()];
        let mut params = derivative.params.iter();
        bounds_of(derivative, name).all(|bound| !names_engine(context.bound(bound)))
            && params.all(|param| !names(&param.ty) || is_whole(param))
            && !derivative.output.ty.as_ref().is_some_and(names)
    });
    unchanged
}

impl Level<'_> {
    /// The `where` predicates under which the type parameters can be carried and the twin called.
    pub(super) fn bounds(&self) -> Vec<TokenStream> {
        let (private, from, to) = self.worlds();
        let (context, derivative) = (&self.context, self.derivative);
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
            if *name == "Self" {
                if let Some(path) = derivative.place.trait_() {
                    let (inner, trait_) = (&self.inner.renamed[*name], self.inner.trait_path(path));
                    bounds.push(quote!(#inner: #trait_));
                }
                bounds.push(quote!(Self: ::core::marker::Sized));
            }
        }
        let is_lifted = |word: &str| lifted.iter().any(|name| *name == word);
        for generics in all_generics(derivative) {
            let is_relevant = |ty: &Type| syntax::mentions(ty, is_lifted);
            bounds.extend(self.inner.predicates(generics, is_relevant));
        }
        let mut reaching = match &derivative.primal.source {
            model::Source::Function(function) => generic::reaching_rules(context, function),
            model::Source::Rules(group) => group.primal.carried_types(),
            model::Source::Elsewhere => Vec::new(),
        };
        reaching.retain(|it| is_lifted(&it.to_string()));
        let generics = Vec::from_iter(all_generics(derivative));
        let of_rules = generic::twin_bounds(&self.inner, &generics, &reaching);
        bounds.extend(of_rules.iter().map(|it| quote!(#it)));
        bounds
    }

    /// An argument for the twin that gives the same as the caller's iterator, `AsRef` or `Into`, lifted.
    pub(super) fn converted_source(&self, param: &Param) -> Option<TokenStream> {
        let (private, from, to) = self.worlds();
        let (name, ident, arena) = (outer_name(&param.ty)?, &param.ident, local("arena", 0));
        let entering = self.entering(quote!(&#arena));
        let converted = |ty: &Type, value: TokenStream| {
            let form = self.context.form(&super::elided(ty))?;
            let convert = quote!(#private::Convert<#from, #to, &#private::Arena>);
            Some(quote!(<#form as #convert>::convert(#value, #entering)))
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
        let ((private, from, to), engine) = (self.worlds(), &self.engine);
        let (ty, passing) = Passing::of(&param.ty);
        let name = outer_name(ty).unwrap_or_default();
        let signature = match peel(ty) {
            Type::TraitObject(object) if passing != Passing::Value => {
                object.bounds.iter().find_map(call_signature)
            }
            Type::Path(path) if path.path.is_ident(&name) => {
                bounds_of(self.derivative, &name).find_map(call_signature)
            }
            _ => None,
        }
        .filter(|_| param.activity.is_const())?;
        let callback = &param.ident;
        let message = format!(
            "an active value was given to the closure `{callback}`, which comes from outside marked code. Its derivative would be lost: make the closure inside the differentiated code, or write `detach(..)` if the value is meant to be a constant"
        );
        let refuse = quote::quote_spanned!(callback.span()=> || panic!(#message));
        let (mut inputs, mut before, mut arguments, mut after) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let lowering = quote!(&#private::lowering::<#from, #engine>(#refuse));
        let entering = self.entering(quote!(()));
        for (index, input) in signature.inputs.iter().enumerate() {
            let (ty, passing) = Passing::of(&input.ty);
            let (name, held) = (local("input", index), local("lowered", index));
            let lifted = self.inner.ty(&super::elided(&input.ty));
            let argument = self.context.argument(&super::elided(ty))?;
            let carrier = quote!(<#argument as #private::Argument<#to, #from, ()>>);
            inputs.push(quote!(#name: #lifted));
            if passing != Passing::Value {
                before.push(quote!(let mut #held = #carrier::hold(&*#name, #lowering);));
            }
            arguments.push(match passing {
                Passing::Value => {
                    quote!(<#argument as #private::Moved<#to, #from, ()>>::moved(#name, #lowering))
                }
                Passing::Shared => quote!(#carrier::shared(&#held, #name)),
                Passing::Unique => quote!(#carrier::unique(&mut #held, &mut *#name)),
            });
            if passing == Passing::Unique {
                after.push(quote!(#carrier::store(&#held, #name, #entering);));
            }
        }
        let (result, own) = (local("returned", 0), local("callback", 0));
        let raised = match &signature.output {
            syn::ReturnType::Type(_, ty) => {
                let argument = self.context.argument(ty)?;
                quote!(<#argument as #private::Moved<#from, #to, ()>>::moved(#result, #entering))
            }
            syn::ReturnType::Default => quote!(),
        };
        let closure = quote! {{
            let mut #own = #callback;
            move |#(#inputs),*| { #(#before)* let #result = #own(#(#arguments),*); #(#after)* #raised }
        }};
        Some(match passing {
            Passing::Value => closure,
            Passing::Shared => quote!(&#closure),
            Passing::Unique => quote!(&mut #closure),
        })
    }
}
