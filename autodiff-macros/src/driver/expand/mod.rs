//! From the model to tokens: the user's items, their derivatives and their twins.

mod confirm;
mod derivative;
mod docs;
mod explain;
mod imports;
pub mod ledger;
mod outline;
pub mod value_check;

pub use derivative::around;
pub use explain::Explanation;
pub use imports::mention_prelude;
pub use outline::outline;

use super::call_site;
use super::timing::stage;
use crate::front::model::{Function, Impl, Item, Module, RuleGroup, Trait, Unit, by_style};
use crate::lift::{self, rules};
use crate::names::ScopeId;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::rc::Rc;
use syn::{Attribute, ImplItem, TraitItem};

pub fn unit(unit: &Unit, scope: ScopeId) -> TokenStream {
    let primals = unit.walk().into_iter().filter_map(|item| match item {
        Item::Derivative(derivative) => derivative.function().map(Rc::as_ptr),
        _ => None,
    });
    let mut lifter = lift::Lifter::new(unit, scope);
    let bridges = Rc::new(super::bridge::Bridges::of(unit, &lifter));
    let leading = bridges.clone();
    lifter.amendment = Some(Rc::new(move |lifter, function, twin| {
        leading.lead_from(lifter, function, twin)
    }));
    let expander = Expander {
        lifter,
        bridges,
        primals: Rc::new(primals.collect()),
    };
    expander.items_and_twins(&unit.items)
}

#[derive(Clone)]
struct Expander {
    lifter: lift::Lifter,
    bridges: Rc<super::bridge::Bridges>,
    /// The functions that have a declared derivative.
    primals: Rc<HashSet<*const Function>>,
}

impl Expander {
    fn items_and_twins(&self, items: &[Item]) -> TokenStream {
        let mut tokens = TokenStream::new();
        for item in items {
            let here = Expander {
                lifter: self.lifter.at(item),
                ..self.clone()
            };
            tokens.extend([
                here.item(item),
                stage("lift", || here.lifter.twins(item)),
                stage("confirm names", || {
                    confirm::confirmations(item, here.lifter.scope())
                }),
            ]);
        }
        tokens
    }

    fn item(&self, item: &Item) -> TokenStream {
        let (place, companions) = match item {
            Item::Derivative(derivative) => (
                &derivative.place,
                vec![(
                    call_site::OF_DERIVATIVE,
                    call_site::primal_for_checks(derivative),
                )],
            ),
            Item::Rules(group) => {
                let probe = rules::probe(&self.lifter.context(&group.primal.place), group);
                (
                    &group.primal.place,
                    vec![
                        (call_site::OF_GROUP, Some(probe)),
                        (RuleGroup::DIRECT, rules::direct(group)),
                    ],
                )
            }
            Item::Function(function) => {
                let bridge = self.bridges.functions(&self.lifter, function);
                return [self.item_alone(item), bridge].into_iter().collect();
            }
            _ => return self.item_alone(item),
        };
        let context = self.lifter.context(place);
        let companions = companions
            .into_iter()
            .filter_map(|(job, function)| Some(context.define_companion(place, job, function?)));
        [self.item_alone(item)]
            .into_iter()
            .chain(companions)
            .collect()
    }

    fn item_alone(&self, item: &Item) -> TokenStream {
        match item {
            Item::Function(function) if self.primals.contains(&Rc::as_ptr(function)) => {
                primal(function)
            }
            Item::Function(function) => function.to_token_stream(),
            Item::Derivative(declared) => derivative::function(&self.lifter, declared),
            Item::Rules(group) => super::rules::functions(&self.lifter, group),
            Item::Impl(block) => {
                let Impl {
                    mut syntax,
                    members,
                } = (**block).clone();
                syntax.items.extend(
                    members
                        .iter()
                        .map(|member| ImplItem::Verbatim(self.item(member))),
                );
                syntax
                    .items
                    .push(ImplItem::Verbatim(self.lifter.hooks(item)));
                syntax.into_token_stream()
            }
            Item::Trait(declared) => {
                let Trait {
                    mut syntax,
                    members,
                } = (**declared).clone();
                syntax.items.extend(
                    members
                        .iter()
                        .map(|member| TraitItem::Verbatim(self.item(member))),
                );
                syntax
                    .items
                    .push(TraitItem::Verbatim(self.lifter.hooks(item)));
                syntax.into_token_stream()
            }
            Item::Module(module) => {
                let Module {
                    attrs,
                    vis,
                    ident,
                    items,
                } = &**module;
                let (outer, inner) = by_style(attrs);
                let items = self.items_and_twins(items);
                quote!(#(#outer)* #vis mod #ident { #(#inner)* #items })
            }
            Item::Other(other) => imports::tolerate_unused(&other.syntax),
        }
    }
}

/// A function that has a declared derivative.
pub fn primal(function: &Function) -> TokenStream {
    let has_own = function
        .attrs
        .iter()
        .any(|attr| attr.path().is_ident("inline") || is_conditional_inline(attr));
    let inline = (function.body.is_some() && !has_own).then(|| quote!(#[inline(never)]));
    // The derivative uses it, though the compiled engine's copy does not name it.
    quote!(#inline #[allow(dead_code)] #function)
}

fn is_conditional_inline(attr: &Attribute) -> bool {
    let mut words = attr
        .meta
        .require_list()
        .into_iter()
        .flat_map(|list| list.tokens.clone());
    attr.path().is_ident("cfg_attr") && words.any(|word| word.to_string() == "inline")
}
