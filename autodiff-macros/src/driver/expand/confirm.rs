//! Has rustc confirm what the front end assumed of a marked item.

use crate::front::model::{Impl, Item};
use crate::names::{self, Namespace, Owner, ScopeId};
use crate::syntax::runtime;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

pub fn confirmations(item: &Item, scope: ScopeId) -> TokenStream {
    let names = names::confirmations(scope, code(item));
    let methods = match item {
        Item::Impl(block) => none_is_hidden(block, scope),
        _ => None,
    };
    quote!(#names #methods)
}

/// The part of the item whose names an engine may rely on.
fn code(item: &Item) -> TokenStream {
    let own = match item {
        Item::Function(function) if function.marked => function.to_token_stream(),
        Item::Derivative(derivative) => {
            let (signature, primal) = (&derivative.signature, &derivative.primal.path);
            quote!(#signature #primal)
        }
        Item::Rules(group) => group.primal.sig.to_token_stream(),
        Item::Impl(block) => block.syntax.to_token_stream(),
        Item::Trait(declared) => declared.syntax.to_token_stream(),
        Item::Other(other) => match other.syntax {
            syn::Item::Use(_) | syn::Item::Mod(_) | syn::Item::Fn(_) => TokenStream::new(),
            _ => other.syntax.to_token_stream(),
        },
        _ => return TokenStream::new(),
    };
    let children = item.children().iter().map(code);
    quote!(#own #(#children)*)
}

/// Another crate's macro may give the type an inherent method, which would take the calls of a trait's.
///
/// So each name is looked up where the only trait in scope has a constant of that name.
fn none_is_hidden(block: &Impl, scope: ScopeId) -> Option<TokenStream> {
    let header = &block.syntax;
    let (syn::Type::Path(written), Some((trait_, _))) = (&*header.self_ty, &header.trait_) else {
        return None;
    };
    let [own, trait_] = [&written.path, trait_].map(|it| scope.type_at(it).def());
    let own = own.filter(|it| {
        header.generics.params.is_empty()
            && (it.data().has_unseen_members || names::is_unseen_member(&it.data().name))
    })?;
    let mut path = scope.full_path_to(own, Namespace::Types)?;
    if path.names[0] == "self" {
        path.names[0] = "super".to_owned();
    }
    let (mut ty, declared) = (path.to_syntax(Span::call_site()), trait_?.item()?);
    let last = written.path.segments.last();
    let span = last.filter(|it| it.arguments.is_none())?.ident.span();
    ty.segments.last_mut()?.ident.set_span(span);
    let is_inherent = |owner| {
        matches!(owner, Owner::Impl(it) if it.data().trait_.is_none()
            && it.subject_target().and_then(|it| it.def()) == Some(own))
    };
    let is_seen = |name: &&syn::Ident| {
        let definitions = names::definitions_named(&name.to_string());
        definitions.iter().any(|it| is_inherent(it.data().owner))
    };
    let methods = declared.children().iter().flat_map(Item::function_names);
    let methods = Vec::from_iter(methods.filter(|it| !is_seen(it)));
    let private = runtime::private();
    Some(quote! {
        #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = {
            #[no_implicit_prelude]
            mod inherent_methods {
                trait Absent { #(const #methods: () = ();)* }
                impl Absent for #ty {}
                #(const _: () = #private::is_not_hidden(&<#ty>::#methods);)*
            }
        };
    })
}
