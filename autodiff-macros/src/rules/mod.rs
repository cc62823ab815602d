//! What a group with rules expands to.

use crate::expand;
use crate::model::RuleGroup;
use proc_macro2::TokenStream;
use quote::quote;

pub fn functions(group: &RuleGroup) -> TokenStream {
    let (primal, augmented) = (expand::primal(&group.primal), &group.augmented);
    let bodies = group.rules.iter().map(|rule| &rule.body);
    quote!(#primal #augmented #(#[allow(dead_code)] #bodies)*)
}
