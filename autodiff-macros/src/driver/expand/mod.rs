//! From the model to tokens: the user's items, their derivatives and their twins.

mod confirm;
mod derivative;
mod docs;
mod explain;
mod imports;
pub mod ledger;
mod outline;
pub mod value_check;

pub use derivative::{around, function as derivative};
pub use explain::{Explanation, refusal};
pub use imports::mention_prelude;
pub use outline::outline;

use super::bridge::Bridges;
use super::call_site;
use super::timing::stage;
use crate::front::model::{Derivative, Function, Item, Place, RuleGroup, Unit, named};
use crate::lift::{self, Extent, rules};
use crate::names::{ImplId, ScopeId};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::rc::Rc;

pub fn unit(unit: &Unit, scope: ScopeId) -> TokenStream {
    Expander::new(unit, lift::Lifter::new(unit, scope)).items_and_twins(&unit.items)
}

/// The members of a unit that stands for a part of this unmarked `impl`.
pub fn methods(unit: &Unit, block: ImplId) -> TokenStream {
    let mut lifter = lift::Lifter::new(unit, block.data().scope);
    lifter.unmarked_impl = Some(block);
    let expander = Expander::new(&Unit::default(), lifter);
    unit.items
        .iter()
        .take(1)
        .flat_map(Item::children)
        .map(|it| expander.item(it))
        .collect()
}

/// Each item of the copies that a derivative follows. The derivative's own copy is `written` already.
pub fn copies(
    unit: &Unit,
    scope: ScopeId,
    extent: Extent,
    written: Option<(Rc<Derivative>, TokenStream)>,
) -> Vec<TokenStream> {
    let is_written = |it: &Rc<Derivative>| {
        written
            .as_ref()
            .is_some_and(|written| Rc::ptr_eq(it, &written.0))
    };
    let may_call_twins = |item: &&Item| {
        matches!(item, Item::Rules(_)) || matches!(item, Item::Derivative(it) if !is_written(it))
    };
    let mut lifter = lift::Lifter::new(unit, scope);
    lifter.copies = Some(if unit.walk().iter().any(may_call_twins) {
        Extent::All
    } else {
        extent
    });
    let expander = Expander {
        written,
        ..Expander::new(unit, lifter)
    };
    Vec::from_iter(unit.items.chunks(1).map(|it| expander.items_and_twins(it)))
}

#[derive(Clone)]
struct Expander {
    lifter: lift::Lifter,
    bridges: Rc<Bridges>,
    /// The functions that have a declared derivative.
    primals: Rc<HashSet<*const Function>>,
    written: Option<(Rc<Derivative>, TokenStream)>,
}

impl Expander {
    fn new(unit: &Unit, mut lifter: lift::Lifter) -> Expander {
        let primals = unit.walk().into_iter().filter_map(|item| match item {
            Item::Derivative(derivative) => derivative.function().map(Rc::as_ptr),
            _ => None,
        });
        let bridges = Rc::new(Bridges::of(unit, &lifter));
        let leading = bridges.clone();
        lifter.amendment = Some(Rc::new(move |lifter, function, twin| {
            leading.lead_from(lifter, function, twin)
        }));
        Expander {
            lifter,
            bridges,
            primals: Rc::new(primals.collect()),
            written: None,
        }
    }

    fn items_and_twins(&self, items: &[Item]) -> TokenStream {
        let mut tokens = TokenStream::new();
        for item in items {
            let here = Expander {
                lifter: self.lifter.at(item),
                ..self.clone()
            };
            let confirm = || confirm::confirmations(item, here.lifter.scope());
            tokens.extend(here.item(item));
            tokens.extend(stage("lift", || here.lifter.twins(item)));
            tokens.extend(stage("confirm names", confirm));
        }
        tokens
    }

    fn item(&self, item: &Item) -> TokenStream {
        let lifter = &self.lifter;
        match item {
            Item::Function(function) => {
                let bridge = self.bridges.functions(lifter, function);
                let own = match self.primals.contains(&Rc::as_ptr(function))
                    || crate::follow::is_pointer_target(lifter.scope(), &function.sig.ident)
                {
                    true => primal(function),
                    false => function.to_token_stream(),
                };
                quote!(#own #bridge)
            }
            Item::Derivative(declared) => {
                if let Some((_, tokens)) = self
                    .written
                    .as_ref()
                    .filter(|it| Rc::ptr_eq(&it.0, declared))
                {
                    return tokens.clone();
                }
                let written = derivative::function(lifter, declared);
                let own = &written.tokens;
                let twin = match &written.follows {
                    Some(plan) => call_site::Twin::OfCopy(plan),
                    None => call_site::Twin::Own {
                        is_lifted: written.is_lifted,
                    },
                };
                let for_checks = call_site::primal_for_checks(lifter, declared, twin);
                let for_checks =
                    self.companion(&declared.place, call_site::OF_DERIVATIVE, for_checks);
                quote!(#own #for_checks)
            }
            Item::Rules(group) => {
                let place = &group.primal.place;
                let probe = rules::probe(&lifter.context(place), group);
                let (direct, own) = (rules::direct(group), super::rules::functions(lifter, group));
                let probe = self.companion(place, call_site::OF_GROUP, Some(probe));
                let direct = self.companion(place, RuleGroup::DIRECT, direct);
                quote!(#own #probe #direct)
            }
            Item::Impl(block) => block.enclose(self.members(item)),
            Item::Trait(declared) => declared.enclose(self.members(item)),
            Item::Module(module) => module.enclose(self.items_and_twins(&module.items)),
            Item::Other(other) => {
                let (own, accessors) = (
                    imports::tolerate_unused(&other.syntax),
                    crate::front::model::accessors::of(other),
                );
                quote!(#own #accessors)
            }
        }
    }

    fn members(&self, owner: &Item) -> TokenStream {
        let members = TokenStream::from_iter(owner.children().iter().map(|it| self.item(it)));
        let hooks = self.lifter.hooks(owner);
        quote!(#members #hooks)
    }

    fn companion(
        &self,
        place: &Place,
        job: &str,
        code: Option<syn::ItemFn>,
    ) -> Option<TokenStream> {
        let context = self.lifter.context(place);
        Some(context.define_companion(place, job, code?))
    }
}

/// A function that has a declared derivative.
pub fn primal(function: &Function) -> TokenStream {
    let has_own = named(&function.attrs, "inline").next().is_some()
        || named(&function.attrs, "cfg_attr").any(lists_inline);
    let inline = (function.body.is_some() && !has_own).then(|| quote!(#[inline(never)]));
    // The derivative uses it, though the compiled engine's copy does not name it.
    quote!(#inline #[allow(dead_code)] #function)
}

fn lists_inline(attr: &syn::Attribute) -> bool {
    let list = attr.meta.require_list().into_iter();
    list.flat_map(|list| list.tokens.clone())
        .any(|word| word.to_string() == "inline")
}
