//! The hidden methods by which a `dyn Trait` of a marked trait enters a derivative.
//!
//! The runtime's `object` module says how they are used.

use crate::front::model::Trait;
use crate::front::model::types::peel;
use crate::lift::definitions::{Definition, has_only_dispatchable_methods};
use crate::lift::naming;
use crate::lift::spelling::{has_arguments, trait_of_bound};
use crate::lift::types::{Context, Named};
use crate::syntax;
use crate::syntax::word_set;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Path, Type};

/// The three hooks for `world`, with these bodies.
fn hooks(
    context: &Context,
    world: &TokenStream,
    [erased, any_mut, cross]: [TokenStream; 3],
) -> TokenStream {
    let (private, quiet) = (&context.private, syntax::quiet());
    quote! {
        #private::with_std! {
            #[doc(hidden)] #quiet
            fn __erased(&self) -> #private::object::Erased<'_, #world> { #erased }
            #[doc(hidden)] #quiet
            fn __any_mut(&mut self) -> &mut dyn ::core::any::Any { #any_mut }
            #[doc(hidden)] #quiet
            fn __cross(&self, engine: ::core::any::TypeId) -> #private::Box<dyn ::core::any::Any> { #cross }
        }
    }
}

/// The hooks of a trait, which fail until an `impl` overrides them, and the way to box an object.
fn provided(context: &Context, world: TokenStream, object: Option<TokenStream>) -> TokenStream {
    let (private, quiet) = (&context.private, syntax::quiet());
    let unavailable = quote!(#private::object::unavailable::<Self>());
    let boxed = object.map_or(
        unavailable.clone(),
        |object| quote!(#private::Box::new(#private::Box::new(self) as #private::Box<#object>)),
    );
    let bodies = [unavailable.clone(), unavailable.clone(), unavailable];
    let hooks = hooks(context, &world, bodies);
    quote! {
        #hooks
        #private::with_std! {
            #[doc(hidden)] #quiet
            fn __boxed(self) -> #private::Box<dyn ::core::any::Any> where Self: ::core::marker::Sized + 'static { #boxed }
        }
    }
}

/// What a marked trait gains.
pub fn trait_hooks(context: &Context, declared: &Trait) -> TokenStream {
    let (private, name) = (&context.private, &declared.syntax.ident);
    let object = makes_objects(context, declared).then(|| quote!(dyn #name));
    provided(context, quote!(#private::Bare), object)
}

/// What a trait's twin gains, and the items that make a form of its objects.
pub(super) fn twin_trait_hooks(context: &Context, declared: &Trait) -> (TokenStream, TokenStream) {
    let (private, engine) = context.runtime();
    let name = &declared.syntax.ident;
    let (twin, world) = (naming::twin_name(name), quote!(#private::At<#engine>));
    if !makes_objects(context, declared) {
        return (provided(context, world, None), TokenStream::new());
    }
    let form = quote!(#private::with_std! { #private::object_form!(#name, #twin); });
    let object = quote!(dyn #twin<#engine>);
    (provided(context, world, Some(object)), form)
}

/// What a marked `impl` of a marked trait gains.
pub fn impl_hooks(context: &Context, block: &syn::ItemImpl) -> TokenStream {
    let path = block.trait_.as_ref().map(|(path, _)| path);
    let Some((path, form)) = path.zip(path.and_then(|it| concrete_form(context, block, it))) else {
        return TokenStream::new();
    };
    let (private, engine) = context.runtime();
    let own = &block.self_ty;
    let twin = context.trait_path(path);
    let cross = quote! {
        struct Lifter<'a>(&'a #own);
        impl #private::object::Lifter for Lifter<'_> {
            fn lift<#engine: #private::Engine>(&self) -> #private::Box<dyn ::core::any::Any> {
                #twin::__boxed(<#form as #private::Convert<#private::Bare, #private::At<#engine>>>::convert(self.0, &#private::values()))
            }
        }
        #private::object::lift(&Lifter(self), engine)
    };
    let world = quote!(#private::Bare);
    let erased = quote!(#private::object::Erased::<#world>::new::<#form>(self));
    hooks(context, &world, [erased, quote!(self), cross])
}

pub(super) fn twin_impl_hooks(
    context: &Context,
    block: &syn::ItemImpl,
    path: &Path,
) -> TokenStream {
    let Some(form) = concrete_form(context, block, path) else {
        return TokenStream::new();
    };
    let (private, engine) = context.runtime();
    let own = &block.self_ty;
    let world = quote!(#private::At<#engine>);
    let cross = quote!(<#own as #path>::__boxed(<#form as #private::Convert<#world, #private::Bare>>::convert(self, &#private::values())));
    let erased = quote!(#private::object::Erased::<#world>::twin::<#form>(self));
    hooks(context, &world, [erased, quote!(self), cross])
}

/// The form of the type of an `impl` of a marked trait, if its values can be erased.
fn concrete_form(context: &Context, block: &syn::ItemImpl, path: &Path) -> Option<TokenStream> {
    let Type::Path(own) = peel(&block.self_ty) else {
        return None;
    };
    let may_lift = |it| matches!(it, Named::Float | Named::Twin(..) | Named::Unknown(_));
    let is_concrete = block.generics.params.is_empty()
        && !has_arguments(path)
        && !context.borrows(&block.self_ty)
        && may_lift(context.classify(&own.path));
    let named = context.classify(path);
    let lacks_hooks = matches!(named.marked(), Some(Definition::Trait(it)) if !it.has_hooks);
    (is_concrete && context.is_marked_trait(path) && !lacks_hooks)
        .then(|| context.active_form(&block.self_ty))?
}

/// Whether `dyn Trait` is certainly a type. A wrong yes would be a compile error.
fn makes_objects(context: &Context, declared: &Trait) -> bool {
    let is_compatible = |path: &Path| {
        let has_objects = |it: &Definition| matches!(it, Definition::Trait(it) if it.makes_objects);
        let name = syntax::last_name(path);
        word_set!("Send Sync Debug Display Any Unpin").contains(&name)
            || context.classify(path).marked().is_some_and(has_objects)
    };
    let (generics, supertraits) = (&declared.syntax.generics, &declared.syntax.supertraits);
    let mut supertraits = supertraits.iter().filter_map(trait_of_bound);
    generics.params.is_empty()
        && generics.where_clause.is_none()
        && has_only_dispatchable_methods(declared)
        && supertraits.all(is_compatible)
}
