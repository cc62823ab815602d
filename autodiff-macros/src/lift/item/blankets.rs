//! Lets the twin of a blanket `impl` stand beside that of a concrete one.
//!
//! `impl<T: HasCore> Weigh for T` and `impl Weigh for Core` do not overlap, since only their own crate
//! could give `Core` that trait. But any crate could implement `__MarkedHasCore<E>` for an engine of its
//! own. So that twin gets a supertrait, `__HasHasCore<At<E>>`, which no other crate can give a type of ours.

use crate::lift::spelling::{trait_of_bound, type_predicates};
use crate::lift::types::Context;
use crate::names::{self, DefId, ImplId, Namespace, Target};
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Generics, Path};

fn name(trait_: &str) -> Ident {
    format_ident!("__Has{trait_}")
}

/// Whether a blanket `impl` of a trait that has other blocks too asks for this one.
fn is_needed(def: DefId) -> bool {
    let (name, mut blocks) = (def.data().name.clone(), names::impls());
    blocks
        .retain(|it| it.data().scope.krate() == def.krate() && it.data().item.is_in_marked_code());
    let has_rival = |blanket: &ImplId| {
        let implemented = blanket
            .trait_target()
            .filter(|it| matches!(it, Target::Def(it) if *it != def));
        implemented.is_some()
            && blocks
                .iter()
                .any(|it| it != blanket && it.trait_target() == implemented)
    };
    let asks = |it: &&ImplId| {
        it.data().subject.is_none()
            && it.mentions(&name)
            && it.data().scope.type_at(&*name) == Target::Def(def)
    };
    blocks.iter().filter(asks).any(has_rival)
}

/// The supertrait of the twin of the trait at this path, if it has one.
pub fn supertrait(context: &Context, trait_: &Path) -> Option<TokenStream> {
    let is_plain =
        trait_.segments.last()?.arguments.is_none() && context.classify(trait_).marked().is_some();
    let def = context
        .scope
        .id
        .type_at(trait_)
        .def()
        .filter(|it| is_plain && is_needed(*it))?;
    let mut path = context
        .scope
        .id
        .path_with_twin(def, Namespace::Types)?
        .to_syntax(syntax::path_span(trait_));
    path.segments.last_mut()?.ident = name(&def.data().name);
    let (private, engine) = context.runtime();
    Some(quote!(#path<#private::At<#engine>>))
}

/// The definition of that supertrait, and the bound that names it.
pub fn declare(context: &Context, declared: &syn::ItemTrait) -> Option<(TokenStream, TokenStream)> {
    let own = Path::from(declared.ident.clone());
    let bound = supertrait(context, &own).filter(|_| declared.generics.params.is_empty())?;
    let (vis, name) = (&declared.vis, name(&syntax::last_name(&own)));
    Some((quote!(#[doc(hidden)] #vis trait #name<World> {}), bound))
}

/// The check for overlap does not look at supertraits, so a blanket `impl` must name them.
pub fn add_bounds(context: &Context, own: &Generics, lifted: &mut Generics) {
    let inline = own
        .type_params()
        .map(|it| (quote::ToTokens::to_token_stream(&it.ident), &it.bounds));
    let stated = type_predicates(own).map(|it| {
        (
            quote::ToTokens::to_token_stream(&context.ty(&it.bounded_ty)),
            &it.bounds,
        )
    });
    for (ty, bounds) in inline.chain(stated) {
        for bound in bounds
            .iter()
            .filter_map(trait_of_bound)
            .filter_map(|it| supertrait(context, it))
        {
            lifted
                .make_where_clause()
                .predicates
                .push(syn::parse_quote!(#ty: #bound));
        }
    }
}
