//! The hidden methods by which a `dyn Trait` of a marked trait enters a derivative.
//!
//! The runtime's `object` module says how they are used.

use crate::front::model::types::peel;
use crate::front::model::{Item, Trait};
use crate::lift::definitions::Definition;
use crate::lift::naming;
use crate::lift::types::{Context, Named};
use crate::syntax;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Path, Type, TypeParamBound};

/// The three hooks for `world`, with these bodies.
fn hooks(
    context: &Context,
    world: TokenStream,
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
    let hooks = hooks(
        context,
        world,
        [unavailable.clone(), unavailable.clone(), unavailable],
    );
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
    provided(
        context,
        quote!(#private::Bare),
        makes_objects(context, declared).then(|| quote!(dyn #name)),
    )
}

/// What a trait's twin gains, and the items that make a form of its objects.
pub(super) fn twin_trait_hooks(context: &Context, declared: &Trait) -> (TokenStream, TokenStream) {
    let (
        Context {
            private, engine, ..
        },
        name,
    ) = (context, &declared.syntax.ident);
    let (twin, world) = (naming::twin_name(name), quote!(#private::At<#engine>));
    if !makes_objects(context, declared) {
        return (provided(context, world, None), TokenStream::new());
    }
    let form = quote!(#private::with_std! { #private::object_form!(#name, #twin); });
    (
        provided(context, world, Some(quote!(dyn #twin<#engine>))),
        form,
    )
}

/// What a marked `impl` of a marked trait gains.
pub fn impl_hooks(context: &Context, block: &syn::ItemImpl) -> TokenStream {
    let Some((path, form)) = block
        .trait_
        .as_ref()
        .and_then(|(path, _)| Some((path, concrete_form(context, block, path)?)))
    else {
        return TokenStream::new();
    };
    let (
        Context {
            private, engine, ..
        },
        own,
    ) = (context, &block.self_ty);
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
    hooks(
        context,
        world.clone(),
        [
            quote!(#private::object::Erased::<#world>::new::<#form>(self)),
            quote!(self),
            cross,
        ],
    )
}

pub(super) fn twin_impl_hooks(
    context: &Context,
    block: &syn::ItemImpl,
    path: &Path,
) -> TokenStream {
    let Some(form) = concrete_form(context, block, path) else {
        return TokenStream::new();
    };
    let (
        Context {
            private, engine, ..
        },
        own,
    ) = (context, &block.self_ty);
    let world = quote!(#private::At<#engine>);
    let cross = quote!(<#own as #path>::__boxed(<#form as #private::Convert<#world, #private::Bare>>::convert(self, &#private::values())));
    hooks(
        context,
        world.clone(),
        [
            quote!(#private::object::Erased::<#world>::twin::<#form>(self)),
            quote!(self),
            cross,
        ],
    )
}

/// The form of the type of an `impl` of a marked trait, if its values can be erased.
fn concrete_form(context: &Context, block: &syn::ItemImpl, path: &Path) -> Option<TokenStream> {
    let Type::Path(own) = peel(&block.self_ty) else {
        return None;
    };
    let is_concrete = block.generics.params.is_empty()
        && path
            .segments
            .iter()
            .all(|segment| segment.arguments.is_none())
        && !context.borrows(&block.self_ty)
        && matches!(
            context.classify(&own.path),
            Named::Float | Named::Twin(..) | Named::Unknown(_)
        );
    let lacks_hooks = matches!(context.classify(path), Named::Twin(_, found) if matches!(found.definition, Definition::Trait { has_hooks: false, .. }));
    (is_concrete && context.is_marked_trait(path) && !lacks_hooks)
        .then(|| context.active_form(&block.self_ty))?
}

/// Whether `dyn Trait` is certainly a type. A wrong yes would be a compile error.
fn makes_objects(context: &Context, declared: &Trait) -> bool {
    let is_compatible = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            matches!(
                syntax::last_name(&bound.path).as_str(),
                "Send" | "Sync" | "Debug" | "Display" | "Any" | "Unpin"
            ) || matches!(context.classify(&bound.path), Named::Twin(_, found) if matches!(found.definition, Definition::Trait { makes_objects: true, .. }))
        }
        _ => true,
    };
    let syn::ItemTrait {
        generics,
        supertraits,
        items,
        ..
    } = &declared.syntax;
    generics.params.is_empty()
        && generics.where_clause.is_none()
        && items.is_empty()
        && supertraits.iter().all(is_compatible)
        && declared.members.iter().all(|member| matches!(member, Item::Function(method) if crate::lift::definitions::is_dispatchable(&method.sig)))
}
