//! The twins of `impl` blocks and traits.

use super::{blankets, objects, twin_function};
use crate::follow::Twin;
use crate::front::check;
use crate::front::model::types::{self, peel};
use crate::front::model::{Function, Impl, Item, Trait};
use crate::lift::definitions::{Definition, Found};
use crate::lift::spelling::{has_word, names_engine};
use crate::lift::types::{Context, Named};
use crate::lift::{Lifter, body, naming, rules};
use crate::syntax::report::Raise;
use crate::{builtins, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, ImplItem, TraitItem, Type};

pub fn twin_impl(lifter: &Lifter, context: &Context, block: &Impl) -> TokenStream {
    let (unsafety, generics) = (block.syntax.unsafety, &block.syntax.generics);
    let self_ty = &block.syntax.self_ty;
    let mut context = context.with_generics(generics);
    let (twin_ty, lifted_generics) = (context.named_ty(self_ty), context.generics(generics));
    context.self_ty = Some((**self_ty).clone());
    let trait_ = block.syntax.trait_.as_ref().map(|(path, _)| path);
    let is_marked = trait_.is_some_and(|path| context.is_marked_trait(path));
    let twin_trait = trait_.map(|path| context.trait_path(path));

    // An impl that the engine does not change would clash with the original, or make its calls ambiguous.
    let bounds = &lifted_generics.where_clause;
    let is_changed = names_engine(quote!(#twin_ty #lifted_generics #bounds));
    let is_wanted = match trait_ {
        None => is_changed,
        Some(path) if is_marked => is_changed || serves_bounds_only(&context, block, path),
        Some(path) => {
            names_engine(quote!(#twin_ty #twin_trait)) && !fixes_floats(&context, block, path)
        }
    };
    if !is_wanted {
        return match trait_ {
            Some(_) if !is_marked || !names_a_struct(self_ty, &context) => TokenStream::new(),
            _ => unmarked_type(lifter, self_ty, block),
        };
    }

    let mut members = impl_members(lifter, &context, block, trait_, is_marked);
    if trait_.is_some_and(|path| syntax::last_name(path) == "Drop") {
        members = sparing_stand_ins(&context, members);
    }
    if let Some(path) = trait_.filter(|_| is_marked && !lifter.is_verbatim) {
        members.extend(objects::twin_impl_hooks(&context, &block.syntax, path));
    }
    let (quiet, own) = (syntax::quiet(), generics);
    let mut generics = context.generics_with_engine(own);
    if trait_.is_some() {
        rules::generic::add_impl_bounds(&context, own, &block.members, &mut generics);
    }
    if is_marked {
        blankets::add_bounds(&context, own, &mut generics);
    }
    let (twin_trait, bounds) = (twin_trait.iter(), &generics.where_clause);
    let supertrait = trait_.and_then(|it| blankets::supertrait(&context, it));
    let marker = supertrait
        .map(|it| quote!(#[doc(hidden)] #quiet impl #generics #it for #twin_ty #bounds {}));
    quote!(#marker #[doc(hidden)] #quiet #unsafety impl #generics #(#twin_trait for)* #twin_ty #bounds { #members })
}

/// Whether no method is going to be called on the type itself, which then may implement both traits.
fn serves_bounds_only(context: &Context, block: &Impl, trait_: &syn::Path) -> bool {
    matches!(context.classify(trait_).marked(), Some(Definition::Trait(it)) if it.is_marker)
        || types::is_unit(&block.syntax.self_ty)
}

/// Whether the unmarked trait has plain floats in its methods, so that no twin can implement it.
fn fixes_floats(context: &Context, block: &Impl, trait_: &syn::Path) -> bool {
    let mut methods = block.members.iter().filter_map(|member| match member {
        Item::Function(method) => Some(&method.sig),
        _ => None,
    });
    match context.classify(trait_) {
        Named::Unmarked(Some(Found { home, .. })) => methods.any(|signature| {
            let home = home.as_ref().unwrap_or(&context.scope);
            let declared = home.methods(&signature.ident.to_string());
            let mut of_traits = declared.iter().filter(|it| it.owner.is_none());
            of_traits.any(|it| !it.marked && it.names_floats)
        }),
        Named::Unknown(_) if !builtins::FOREIGN_TRAITS.contains(&syntax::last_name(trait_)) => {
            methods.any(|signature| syntax::mentions(signature, builtins::is_float))
        }
        _ => false,
    }
}

/// The twin of `drop`, which must not run for the copy of an argument.
fn sparing_stand_ins(context: &Context, twin: TokenStream) -> TokenStream {
    let private = &context.private;
    match syn::parse2(twin.clone()) {
        Ok(syn::ImplItemFn {
            attrs, sig, block, ..
        }) => quote!(#(#attrs)* #sig { if !#private::standing_in() #block }),
        Err(_) => twin,
    }
}

fn names_a_struct(ty: &Type, context: &Context) -> bool {
    matches!(peel(ty), Type::Path(path) if matches!(context.classify(&path.path), Named::Unmarked(Some(_))))
}

/// Methods with floats are of no use without their type's twin, which is better said than left out.
fn unmarked_type(lifter: &Lifter, ty: &Type, block: &Impl) -> TokenStream {
    // A derivative that follows the type has a copy of it.
    let is_wanted = |member: &Item| {
        matches!(member, Item::Derivative(_) | Item::Rules(_))
            && lifter.kind_of_twin(member) == Twin::Whole
    };
    if !block.members.iter().any(is_wanted) {
        return TokenStream::new();
    }
    let message = format!(
        "`{}` has a derivative among its methods, so its definition needs `#[autodiff]` too",
        ty.to_token_stream()
    );
    syn::Error::new_spanned(ty, message).raised()
}

fn impl_members(
    lifter: &Lifter,
    context: &Context,
    block: &Impl,
    trait_: Option<&syn::Path>,
    is_marked: bool,
) -> TokenStream {
    let (items, members) = (block.syntax.items.iter(), block.members.iter());
    let items = items.map(|item| impl_item(lifter, context, item, trait_, is_marked));
    let methods = members.map(|it| twin_member(lifter, context, it, trait_.is_some()));
    items.chain(methods).collect()
}

fn impl_item(
    lifter: &Lifter,
    context: &Context,
    item: &ImplItem,
    trait_: Option<&syn::Path>,
    is_marked: bool,
) -> TokenStream {
    match item {
        ImplItem::Type(it) => {
            let (context, ident) = (context.with_generics(&it.generics), &it.ident);
            let (generics, ty) = (context.generics(&it.generics), context.ty(&it.ty));
            let bounds = &generics.where_clause;
            quote!(type #ident #generics = #ty #bounds;)
        }
        ImplItem::Const(it) if trait_.is_none() && lifter.twin_named(&it.ident) == Twin::Absent => {
            TokenStream::new()
        }
        // A constant stays plain and is raised where it is used, unless a trait says that it is a `Self`.
        ImplItem::Const(it) => {
            let (vis, ident, ty, expr, own) =
                (&it.vis, &it.ident, &it.ty, &it.expr, &context.self_ty);
            let declared = context.scope.associated_constants(&ident.to_string());
            let is_generic = |path| matches!(context.classify(path), Named::Generic);
            let is_own = if !declared.is_empty() && (is_marked || trait_.is_some_and(is_generic)) {
                declared.iter().any(|it| it.generic)
            } else {
                has_word(ty, "Self")
                    || (own.as_ref() == Some(ty) && !(is_marked && context.float_of(ty).is_some()))
            };
            let (ty, value) = if (trait_.is_some() && is_own)
                || (context.mentions_type_param(ty) && !context.type_params.is_empty())
            {
                let value = match (context.float_of(ty), trait_) {
                    (Some(_), Some(trait_)) if context.type_params.is_empty() => {
                        let private = &context.private;
                        quote!(#private::Real::constant(<#own as #trait_>::#ident))
                    }
                    _ => body::constant(context, expr),
                };
                (context.ty(ty).into_token_stream(), value)
            } else if context.type_params.is_empty() {
                let trait_ = trait_.iter();
                (context.plain(ty), quote!(<#own #(as #trait_)*>::#ident))
            } else {
                (quote!(#ty), quote!(#expr))
            };
            quote!(#vis const #ident: #ty = #value;)
        }
        ImplItem::Macro(call) => match members_made(context, &call.mac, quote!(impl Self)) {
            Some(Item::Impl(block)) => impl_members(lifter, context, &block, trait_, is_marked),
            // Without what it makes, the trait's defaults would run in silence.
            _ if trait_.is_some() => call.to_token_stream(),
            _ => TokenStream::new(),
        },
        _ => TokenStream::new(),
    }
}

/// An `impl` or a trait, as `header` says, of the members that a call of a `macro_rules!` makes.
fn members_made(context: &Context, call: &syn::Macro, header: TokenStream) -> Option<Item> {
    let expansion = context.scope.id.items_made(call)?;
    let mut unit = check::unit(quote!(#header { #expansion }), &mut Default::default());
    unit.items.pop()
}

fn twin_member(
    lifter: &Lifter,
    context: &Context,
    member: &Item,
    is_required: bool,
) -> TokenStream {
    match member {
        _ if !is_required && lifter.kind_of_twin(member) == Twin::Absent => TokenStream::new(),
        Item::Function(method) if method.marked => lifter.twin_of(context, method, None),
        Item::Function(method) => forwarder(context, method, is_required).unwrap_or_default(),
        Item::Derivative(derivative) => lifter.twin_of_derivative(context, derivative, None),
        Item::Rules(group) => {
            let marked = rules::marked_items(group).into_iter();
            let twins = marked
                .map(|item| twin_member(&lifter.for_every_item(), context, &item, is_required));
            twins.chain([rules::twin(context, group, None)]).collect()
        }
        _ => TokenStream::new(),
    }
}

/// A method for a twin that calls the original's unmarked method, if its signature allows that.
///
/// Where no trait fixes them, float parameters stay plain, so that an active one is a compile error.
pub(super) fn forwarder(
    context: &Context,
    method: &Function,
    is_required: bool,
) -> Option<TokenStream> {
    let (own, signature) = (context.self_ty.as_ref()?, &method.sig);
    let borrows = types::of_result(signature).is_some_and(|ty| context.borrows(ty));
    let takes_code = syntax::mentions(signature, |word| {
        matches!(word, "impl" | "dyn" | "unsafe" | "async" | "Fn" | "FnMut")
    }) || has_word(&signature.inputs, "fn");
    let is_simple = !(borrows
        || takes_code
        || syntax::is_generic(signature)
        || !context.type_params.is_empty()
        || context.borrows(own));
    if !is_simple && !is_required {
        return None;
    }
    let (private, engine) = context.runtime();
    let name = &signature.ident;
    let (label, mut method, mut arguments) = (format!("`{name}`"), method.clone(), Vec::new());
    method.passive_params.resize(signature.inputs.len(), false);
    let is_built_in = |name: &String| !syntax::is_capitalised(name) || name == "Vec";
    for (index, param) in method.sig.inputs.iter_mut().enumerate() {
        let argument = match param {
            FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
            FnArg::Typed(typed) => {
                let argument = format_ident!("argument_{index}");
                method.passive_params[index] |= !is_required
                    && !has_word(&typed.ty, "Self")
                    && context.is_exact(&typed.ty)
                    && syntax::type_names(&typed.ty).iter().all(is_built_in);
                *typed.pat = syn::parse_quote!(#argument);
                argument.into_token_stream()
            }
        };
        arguments.push(quote!(#private::ToPlain::<#engine, true>::NEW.lifted(#label, #private::PhantomData, #argument).sift().cross().get()));
    }
    let trait_ = method.place.trait_().into_iter();
    let body = match is_simple {
        true => quote_spanned! {syntax::generated_at(name.span())=> {
            use #private::fallbacks::*;
            let result = <#own #(as #trait_)*>::#name(#(#arguments),*);
            #private::Unmarked::<#engine>::__result(result).sift().cross().get()
        }},
        false => {
            let message = format!(
                "the passive method {label} cannot be called from marked code, as its signature cannot be forwarded"
            );
            quote!({ ::core::panic!(#message) })
        }
    };
    let twin = twin_function(context, &method, None, &[], Some(body));
    Some(quote!(#[track_caller] #twin))
}

pub fn twin_trait(lifter: &Lifter, context: &Context, declared: &Trait) -> TokenStream {
    let header = &declared.syntax;
    let (vis, unsafety, ident) = (&header.vis, header.unsafety, &header.ident);
    let context = context.with_generics(&header.generics);
    let members = trait_members(lifter, &context, declared);
    let (hooks, object) = match lifter.is_verbatim {
        true => Default::default(),
        false => objects::twin_trait_hooks(&context, declared),
    };
    let (quiet, name) = (syntax::quiet(), naming::twin_name(ident));
    let generics = context.generics_with_engine(&header.generics);
    let (marker, marker_bound) = blankets::declare(&context, header).unzip();
    let supertraits = header
        .supertraits
        .iter()
        .map(|bound| context.bound(bound).into_token_stream());
    let supertraits = supertraits.chain(marker_bound);
    let bounds = &generics.where_clause;
    let message = format!("`{{Self}}` has no marked `impl {ident}`");
    quote! {
        #marker
        #[doc(hidden)] #quiet
        #[diagnostic::on_unimplemented(message = #message, note = "put `#[autodiff]` on the `impl` and on the type")]
        #vis #unsafety trait #name #generics: #(#supertraits)+* #bounds { #members #hooks }
        #quiet
        const _: () = { #object };
    }
}

fn trait_members(lifter: &Lifter, context: &Context, declared: &Trait) -> TokenStream {
    let items = declared.syntax.items.iter();
    let mut members: TokenStream = items.map(|it| trait_item(lifter, context, it)).collect();
    for member in &declared.members {
        members.extend(match member {
            Item::Function(method) if method.marked || method.body.is_none() => {
                lifter.twin_of(context, method, None)
            }
            Item::Function(method) => {
                let message = format!(
                    "the provided method `{}` is passive, so marked code cannot call it",
                    method.sig.ident
                );
                let body = quote!({ ::core::panic!(#message) });
                twin_function(context, method, None, &[], Some(body))
            }
            other => twin_member(lifter, context, other, true),
        });
    }
    members
}

fn trait_item(lifter: &Lifter, context: &Context, item: &TraitItem) -> TokenStream {
    match item {
        TraitItem::Type(it) => {
            let (context, ident) = (context.with_generics(&it.generics), &it.ident);
            let generics = context.generics(&it.generics);
            let bounds = it.bounds.iter().map(|bound| context.bound(bound));
            let conditions = &generics.where_clause;
            quote!(type #ident #generics: #(#bounds)+* #conditions;)
        }
        TraitItem::Const(it) => {
            let (ident, ty) = (&it.ident, &it.ty);
            let default = it.default.iter().map(|(_, value)| value);
            quote!(const #ident: #ty #(= #default)*;)
        }
        TraitItem::Macro(call) => match members_made(context, &call.mac, quote!(trait Made)) {
            Some(Item::Trait(made)) => trait_members(lifter, context, &made),
            _ => TokenStream::new(),
        },
        _ => TokenStream::new(),
    }
}
