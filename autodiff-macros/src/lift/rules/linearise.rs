//! The code that runs the primal and makes the requested rule ready for that call.
//!
//! It reads `__argument0` and so on, and `__request`, and its value is the primal's result.

use super::describe::trait_tape;
use super::operands::{Operand, Operands};
use super::standard::{call, lean, takes};
use super::{generic, hidden};
use crate::front::model::{Activity, Function, Mode, Rule, RuleGroup, Slot, TapeUse, types};
use crate::lift::passing::Passing;
use crate::syntax::pretty;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

/// Where the code runs: among plain values, or among twins.
pub struct World<'a> {
    pub name: TokenStream,
    /// Calls a function of the group there.
    pub call: &'a dyn Fn(&Function, TokenStream) -> TokenStream,
}

/// The hidden function that does it on plain values.
pub fn plain(operands: &Operands) -> TokenStream {
    let (group, private) = (operands.group, &operands.context.private);
    let world = World {
        name: quote!(#private::Bare),
        call: &call,
    };
    let arguments = operands.arguments();
    let primal = call(&group.primal, arguments.clone());
    let written = call(group.written(), arguments);
    let rules = group.rules.iter().filter(|_| operands.errors.is_empty());
    let arms = rules.enumerate().map(|(index, rule)| {
        let run = match rule.tape {
            TapeUse::None => quote!(((), #primal)),
            _ => written.clone(),
        };
        arm(operands, index, rule, &world, run)
    });
    let by_trait = trait_tape(group).map(|tape| {
        let answer = quote_spanned!(tape.span()=> answer_with_trait(__tape));
        quote! {
            ::core::option::Option::Some(_) => {
                let (__tape, __result) = #written;
                __request.#answer;
                __result
            }
        }
    });
    function(operands, quote!(#(#arms)* #by_trait))
}

/// The hidden function, with these `match` arms for its rules.
pub fn function(operands: &Operands, arms: TokenStream) -> TokenStream {
    let (primal, private) = (&operands.group.primal, &operands.context.private);
    let (name, declarations) = (hidden(primal, "linearise"), operands.declarations());
    let signature = generic::with_plain_bounds(operands.group, &primal.sig);
    let (generics, output) = (&signature.generics, &signature.output);
    let (bounds, alone) = (&generics.where_clause, call(primal, operands.arguments()));
    quote! {
        #[inline]
        fn #name #generics(#declarations __request: &mut #private::rules::Request<#private::Plain>) #output #bounds {
            match __request.rule {
                #arms
                _ => #alone,
            }
        }
    }
}

/// The `match` arm for one rule. `run` gives the tape and the result.
pub fn arm(
    operands: &Operands,
    index: usize,
    rule: &Rule,
    world: &World,
    run: TokenStream,
) -> TokenStream {
    let private = &operands.context.private;
    let keep = |operand: &Operand, role, from: &syn::Ident| {
        let (copy, target) = (operand.local(role), operand.target(from));
        let keeper = operand.keeper(private, &world.name);
        quote!(let #copy = #keeper::keep(#target);)
    };
    let taken = operands.params.iter().filter(|it| takes(rule, it.index));
    let before = taken.map(|param| keep(param, "before", &param.local("argument")));
    let seeded = operands.params.iter().filter(|param| has_seed(rule, param));
    let after = seeded.map(|param| keep(param, "after", &param.local("argument")));
    let has_seeds = !rule.declared.output.seeds.is_empty();
    let result = operands.result.iter().filter(|_| has_seeds);
    let result = result.map(|result| keep(result, "after", &syn::parse_quote!(__result)));
    let consumable = (rule.tape == TapeUse::Consumed)
        .then(|| quote!(let __tape = #private::rules::Consumable::new(__tape);));
    let body = application(operands, rule, world);
    quote! {
        ::core::option::Option::Some(#index) => {
            #(#before)*
            let (__tape, __result) = #run;
            #(#after)*
            #(#result)*
            #consumable
            __request.answer(move |__exchange| { #body });
            __result
        }
    }
}

/// Whether the parameter's shadow starts out shaped like its value after the call.
fn has_seed(rule: &Rule, param: &Operand) -> bool {
    let duplicated = rule.declared.params[param.index].activity.has_shadow();
    rule.declared.mode == Mode::Reverse && param.passing == Passing::Unique && duplicated
}

/// One use of the rule: builds its shadows from `__exchange`, calls it, and hands back what it found.
fn application(operands: &Operands, rule: &Rule, world: &World) -> TokenStream {
    let (private, declared, name) = (&operands.context.private, &rule.declared, &world.name);
    let reverse = declared.mode == Mode::Reverse;
    let read = |operand: &Operand, like| {
        let Operand { kind, index, .. } = operand;
        let (keeper, like) = (operand.keeper(private, name), operand.local(like));
        quote!(__exchange.read::<#kind, #name>(#index, #keeper::shared(&#like)))
    };
    let write = |Operand { kind, index, .. }: &Operand, value| quote!(__exchange.write::<#kind, #name>(#index, #value););
    let (mut setup, mut arguments, mut findings) =
        (TokenStream::new(), Vec::new(), TokenStream::new());
    for (slot, ..) in declared.slots() {
        match slot {
            Slot::Primal { param } if !takes(rule, param) => {}
            Slot::Primal { param } => {
                let param = &operands.params[param];
                let (keeper, mut copy) = (param.keeper(private, name), param.local("before"));
                if param.passing != Passing::Shared {
                    let before = std::mem::replace(&mut copy, param.local("copy"));
                    setup.extend(quote!(let mut #copy = #keeper::keep(#keeper::shared(&#before));));
                }
                arguments.push(param.lend(&keeper, &copy));
            }
            Slot::Shadow { param, .. } | Slot::PackedShadows { param } => {
                let param = &operands.params[param];
                let (keeper, shadow) = (param.keeper(private, name), param.local("shadow"));
                let filled = match has_seed(rule, param) {
                    true => read(param, "after"),
                    false => read(param, "before"),
                };
                setup.extend(quote!(let mut #shadow = #filled;));
                if reverse || param.passing == Passing::Unique {
                    arguments.push(quote!(#keeper::unique(&mut #shadow)));
                    findings.extend(write(param, quote!(#keeper::shared(&#shadow))));
                } else {
                    arguments.push(param.lend(&keeper, &shadow));
                }
            }
            Slot::Seed => {
                arguments.extend(operands.result.iter().map(|result| read(result, "after")))
            }
        }
    }
    let tape = operands.group.tape.as_ref().map(pretty::ty);
    arguments.extend(match rule.tape {
        TapeUse::None => None,
        TapeUse::Borrowed => Some(quote!(&__tape)),
        TapeUse::Consumed => Some(quote!(__exchange.consume(&__tape, #tape)?)),
    });
    let is_by_value = |it: &&Operand| declared.params[it.index].activity == Activity::Active;
    let mut gradients = Vec::new();
    for param in operands.params.iter().filter(is_by_value) {
        let gradient = param.local("gradient");
        findings.extend(write(param, quote!(&#gradient)));
        gradients.push(vec![quote!(#gradient)]);
    }
    if let Some(result @ Operand { kind, .. }) = &operands.result {
        if !reverse && declared.output.active {
            findings.extend(write(result, quote!(&__tangent)));
        }
        if declared.output.value {
            findings.extend(quote!(__exchange.value::<#kind, #name>(&__value);));
        }
    }
    // What a derivative returns is spelt the same as the pattern that takes it apart.
    let pattern = declared.returned(&quote!(__value), &[quote!(__tangent)], &gradients);
    let call = (world.call)(&lean(operands.group, rule), quote!(#(#arguments),*));
    quote! {
        #setup
        let #pattern = #call;
        #findings
        ::core::result::Result::Ok(())
    }
}

/// The companion through which compiled code calls a group, if the group [is direct](RuleGroup::is_direct).
pub fn direct(group: &RuleGroup) -> Option<syn::ItemFn> {
    let (primal, private) = (&group.primal, crate::syntax::runtime::private());
    if !group.is_direct() {
        return None;
    }
    let [description, linearise] =
        ["group", "linearise"].map(|job| primal.place.path_of(&hidden(primal, job)));
    let indices = 0..primal.sig.inputs.len();
    let names = Vec::from_iter(indices.map(|index| format_ident!("__argument{index}")));
    let types = primal.sig.inputs.iter().map(types::of_param);
    let turbofish = types::turbofish(&primal.sig);
    let signature = generic::with_plain_bounds(group, &primal.sig);
    let (ident, generics, output) = (&signature.ident, &signature.generics, &signature.output);
    let (vis, bounds) = (&primal.vis, &generics.where_clause);
    Some(syn::parse_quote! {
        #vis fn #ident #generics(#(#names: #types,)* __call: &mut #private::rules::Direct) #output #bounds {
            #linearise #turbofish(#(#names,)* __call.request(#description()))
        }
    })
}
