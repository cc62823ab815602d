//! The twin of each kind of item.

mod blankets;
mod constants;
mod data;
mod function;
mod imports;
mod members;
mod objects;

pub use constants::constant_with_twin;
pub use function::{carrier, carrier_elsewhere, carrier_name, stub, twin_function};
pub use objects::{impl_hooks, trait_hooks};

use super::definitions::{Scope, is_marked};
use super::types::Context;
use super::{Lifter, derivative, naming, neutral, rules, statics};
use crate::follow::Twin;
use crate::front::model::{Item, Other};
use crate::lift::spelling::names_engine;
use crate::names::ItemId;
use crate::syntax::report::Report;
use crate::syntax::{self, macro_rules};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// What goes beside a marked item.
pub fn twin(lifter: &Lifter, item: &Item) -> TokenStream {
    let context = Context::new(lifter.scope.clone());
    match item {
        _ if lifter.kind_of_twin(item) == Twin::Absent => TokenStream::new(),
        Item::Function(function) if function.marked => {
            let twin = lifter.twin_of(&context, function, Some("twin"));
            carrier(&context, function, twin)
        }
        Item::Derivative(declared) => {
            let twin = lifter.twin_of_derivative(&context, declared, Some("twin"));
            carrier(&context, &derivative::as_function(declared), twin)
        }
        Item::Impl(block) => members::twin_impl(&lifter.inside(item), &context, block),
        Item::Trait(declared) if neutral::is_neutral(declared) => TokenStream::new(),
        Item::Trait(declared) => members::twin_trait(&lifter.inside(item), &context, declared),
        Item::Other(other) if other.marked => twin_of_other(lifter, &context, other),
        Item::Rules(group) => {
            let primal = rules::twin(&context, group, Some("twin"));
            let marked = rules::marked_items(group).into_iter();
            let twins = marked.map(|item| twin(&lifter.for_every_item(), &item));
            let carrier = carrier(&context, &group.primal, primal);
            twins.chain([carrier]).collect()
        }
        Item::Function(_) | Item::Module(_) | Item::Other(_) => TokenStream::new(),
    }
}

fn twin_of_other(lifter: &Lifter, context: &Context, other: &Other) -> TokenStream {
    match &other.syntax {
        syn::Item::Struct(_) | syn::Item::Enum(_) => data::twin(context, other),
        syn::Item::Const(_) | syn::Item::Static(_) => constants::twin(context, &other.syntax),
        syn::Item::Type(alias) => twin_alias(context, alias),
        syn::Item::Use(import) => imports::twin(context, import),
        syn::Item::Macro(call) if call.ident.is_none() => twins_of_expansion(lifter, context, call),
        _ => TokenStream::new(),
    }
}

fn twin_alias(context: &Context, alias: &syn::ItemType) -> TokenStream {
    let context = context.with_generics(&alias.generics);
    let (private, engine) = context.runtime();
    let (quiet, vis, name) = (syntax::quiet(), &alias.vis, naming::twin_name(&alias.ident));
    let generics = context.generics_with_engine(&alias.generics);
    let mut target = context.ty(&alias.ty).into_token_stream();
    if !names_engine(&target) {
        target = quote!(#private::TwinOf<#target, #engine, false>);
    }
    quote!(#[doc(hidden)] #quiet #vis type #name #generics = #target;)
}

/// The twins of the items that a `macro_rules!` call makes. rustc expands the call itself.
fn twins_of_expansion(lifter: &Lifter, context: &Context, call: &syn::ItemMacro) -> TokenStream {
    thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    let expansion = context.scope.id.items_made(&call.mac);
    let Some(expansion) = expansion.filter(|_| DEPTH.get() < macro_rules::MAX_ITEM_DEPTH) else {
        return TokenStream::new();
    };
    // Items that carry the attribute get their twins when rustc expands them.
    if syntax::mentions(&expansion, |word| word.starts_with("autodiff")) {
        return TokenStream::new();
    }
    DEPTH.set(DEPTH.get() + 1);
    let twins = twins_of(&context.scope, lifter.unit, expansion);
    DEPTH.set(DEPTH.get() - 1);
    twins
}

/// An item in a marked function's body, and its twin.
pub fn nested(scope: &Scope, item: &syn::Item) -> TokenStream {
    let attrs = syntax::attributes(item);
    let marks_itself = is_marked(attrs, false) || !is_marked(attrs, true);
    match item {
        _ if marks_itself => item.to_token_stream(),
        syn::Item::Mod(_) => {
            let runtime = quote::format_ident!("{}", syntax::runtime::name());
            quote!(#[::#runtime::prelude::autodiff] #item)
        }
        _ => {
            let twins = twins_of(scope, None, item.to_token_stream());
            quote!(#item #twins)
        }
    }
}

fn twins_of(scope: &Scope, marker: Option<ItemId>, items: TokenStream) -> TokenStream {
    let errors = statics::errors_within(&items);
    if !errors.is_empty() {
        return errors;
    }
    let unit = crate::front::check::unit(items, &mut Report::default());
    let mut lifter = Lifter::within(scope, marker);
    let each = unit.items.iter().map(|item| {
        if let Some(syn::Item::Macro(it @ syn::ItemMacro { ident: Some(_), .. })) = item.syntax() {
            lifter.scope.id = lifter.scope.id.with_macro(it);
        }
        twin(&lifter, item)
    });
    each.collect()
}
