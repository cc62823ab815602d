//! What a group with rules expands to in the user's own module or `impl`.

use super::{expand, messages};
use crate::front::model::{Rule, RuleGroup};
use crate::lift::Lifter;
use crate::lift::rules::operands::Operands;
use crate::lift::rules::standard::{bodies, standard_body};
use crate::lift::rules::{describe, generic, linearise, quietly};
use crate::syntax::report::Raise;
use proc_macro2::TokenStream;
use quote::quote;

pub fn functions(lifter: &Lifter, group: &RuleGroup) -> TokenStream {
    let context = lifter.context(&group.primal.place);
    let operands = Operands::new(&context, group);
    let (primal, augmented) = (expand::primal(&group.primal), &group.augmented);
    let rules = group.rules.iter();
    let rules = rules.map(|rule| rule_functions(lifter, &operands, rule));
    let hidden = quietly([describe::function(&operands), linearise::plain(&operands)]);
    let refusal = messages::refuse_in_rules(lifter.scope(), group).err();
    let errors = (operands.errors.iter().chain(&refusal)).map(Raise::raised);
    quote!(#(#errors)* #primal #augmented #(#rules)* #hidden)
}

/// The rule as it is written, and with the standard signature.
fn rule_functions(lifter: &Lifter, operands: &Operands, rule: &Rule) -> TokenStream {
    let bodies = bodies(operands.group, rule);
    let body = standard_body(operands, rule);
    let mut declared = rule.declared.clone();
    declared.signature = generic::with_plain_bounds(operands.group, &declared.signature);
    let standard = expand::around(lifter, &declared, quote!(), body);
    quote!(#(#[allow(dead_code, clippy::too_many_arguments)] #bodies)* #standard)
}
