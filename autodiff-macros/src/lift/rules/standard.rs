//! The functions that one rule gives: as written, and with the standard signature.

use super::operands::Operands;
use crate::front::model::{Function, Rule, RuleGroup, Slot, TapeUse, types};
use crate::lift::passing::Passing;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse_quote;

/// Whether a caller has to supply this parameter. One that has a shadow is kept for its shape anyway.
pub fn takes(rule: &Rule, param: usize) -> bool {
    rule.reads[param] || !rule.declared.params[param].activity.is_const()
}

/// The function that holds the rule's body, and which lacks the parameters that it does not take.
pub fn lean(group: &RuleGroup, rule: &Rule) -> Function {
    let slots = rule.declared.slots();
    let param_at = |position: usize| match slots.get(position) {
        Some((Slot::Primal { param }, ..)) => Some(*param),
        _ => None,
    };
    let mut lean = rule.body.clone();
    lean.sig.inputs.clear();
    lean.passive_params.clear();
    for (position, input) in rule.body.sig.inputs.iter().enumerate() {
        if param_at(position).is_none_or(|param| takes(rule, param)) {
            lean.sig.inputs.push(input.clone());
            let is_passive = param_at(position).is_some_and(|it| group.primal.passive_params[it]);
            lean.passive_params.push(is_passive);
        }
    }
    if lean.sig.inputs.len() < rule.body.sig.inputs.len() {
        let span = rule.body.sig.ident.span();
        lean.sig.ident = format_ident!("__{}_lean", rule.declared.name(), span = span);
        lean.vis = syn::Visibility::Inherited;
    }
    lean.marked = super::describe::has_twin(group, rule);
    lean
}

/// The lean function and, if that has another signature, one with the written signature that calls it.
pub fn bodies(group: &RuleGroup, rule: &Rule) -> Vec<Function> {
    let lean = lean(group, rule);
    if lean.sig.ident == rule.body.sig.ident || rule.tape == TapeUse::None {
        return vec![lean];
    }
    let mut written = rule.body.clone();
    written.marked = lean.marked;
    written.attrs.retain(|it| it.style == syn::AttrStyle::Outer);
    written.sig.inputs = rule.declared.signature.inputs.clone();
    let tape = rule.body.sig.inputs.last().map(types::of_param);
    written.sig.inputs.push(parse_quote!(tape: #tape));
    let slots = rule.declared.slots().into_iter();
    let taken =
        slots.filter(|(slot, ..)| !matches!(slot, Slot::Primal { param } if !takes(rule, *param)));
    let arguments = taken.map(|(_, ident, _)| ident);
    let call = call(&lean, quote!(#(#arguments,)* tape));
    written.body = Some(parse_quote!({ #call }));
    vec![lean, written]
}

/// A call of a plain sibling that has the caller's generics.
pub fn call(function: &Function, arguments: TokenStream) -> TokenStream {
    let (path, generics) = (function.path(), types::turbofish(&function.sig));
    unsafely(function, quote!(#path #generics(#arguments)))
}

/// Whoever calls the derivative of an unsafe function has promised what it needs.
pub fn unsafely(function: &Function, call: TokenStream) -> TokenStream {
    match function.sig.safety {
        syn::Safety::Unsafe(keyword) => quote!(#keyword { #call }),
        _ => call,
    }
}

/// Runs the primal, then the rule on the values from before.
pub fn standard_body(operands: &Operands, rule: &Rule) -> TokenStream {
    let (group, declared, private) = (operands.group, &rule.declared, &operands.context.private);
    let mut params = operands.params.iter();
    let writes = params.any(|param| param.passing == Passing::Unique);
    // A rule that returns the value stands in for the primal, whose side effects must not happen twice.
    let runs_primal = rule.tape != TapeUse::None || writes || !declared.output.value;
    let (mut body, mut arguments) = (TokenStream::new(), Vec::new());
    for (slot, ident, _) in declared.slots() {
        arguments.push(match slot {
            Slot::Primal { param } if !takes(rule, param) => continue,
            Slot::Primal { param }
                if runs_primal && operands.params[param].passing != Passing::Shared =>
            {
                let operand = &operands.params[param];
                let keeper = operand.keeper(private, &quote!(#private::Bare));
                let before = operand.local("before");
                let target = operand.target(ident);
                body.extend(quote!(#[allow(unused_mut)] let mut #before = #keeper::keep(#target);));
                operand.lend(&keeper, &before)
            }
            _ => quote!(#ident),
        });
    }
    let params = declared.params.iter().map(|param| &param.ident);
    let primal = call(group.written(), quote!(#(#params),*));
    body.extend(match rule.tape {
        TapeUse::None => runs_primal.then(|| quote!(let _ = #primal;)),
        _ => Some(quote!(let (__tape, _) = #primal;)),
    });
    arguments.extend(match rule.tape {
        TapeUse::None => None,
        TapeUse::Borrowed => Some(quote!(&__tape)),
        TapeUse::Consumed => Some(quote!(__tape)),
    });
    body.extend(call(&lean(group, rule), quote!(#(#arguments),*)));
    body
}
