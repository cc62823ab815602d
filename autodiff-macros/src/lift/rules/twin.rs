//! The twin of a primal that has rules, and the like function that `check_rule!` calls.

use super::describe::has_twin;
use super::linearise::{self, World};
use super::operands::{Operand, Operands};
use super::standard::{bodies, unsafely};
use super::{generic, hidden};
use crate::front::model::{Function, Item, RuleGroup, TapeUse, types};
use crate::lift::passing::Passing;
use crate::lift::{self, Context};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use syn::FnArg;

/// What gets an ordinary twin, so that marked code can call it.
pub fn marked_items(group: &RuleGroup) -> Vec<Item> {
    let rules = group.rules.iter().flat_map(|rule| bodies(group, rule));
    let functions = rules.chain([marked_body(group)]).filter(|it| it.marked);
    let mut items = Vec::from_iter(functions.map(Rc::new).map(Item::Function));
    // A twin would lift the bounds of a passive parameter's type.
    let signature = &group.primal.sig;
    let is_generic = signature.generics.type_params().next().is_some()
        || !group.primal.carried_types().is_empty()
        || crate::front::check::mentions(&signature.inputs, "impl");
    if !is_generic {
        let standard = group.rules.iter().map(|it| Rc::new(it.declared.clone()));
        items.extend(standard.map(Item::Derivative));
    }
    items
}

/// The primal as written, under a name that does not lead to its rules.
fn marked_body(group: &RuleGroup) -> Function {
    group.augmented.clone().unwrap_or_else(|| {
        let mut body = group.primal.clone();
        body.sig.ident = hidden(&group.primal, "body");
        body
    })
}

/// The twin of the primal, named `name` or as the primal is.
pub fn twin(context: &Context, group: &RuleGroup, name: Option<&str>) -> TokenStream {
    let (operands, mut primal) = (Operands::in_twin(context, group), group.primal.clone());
    let bounds = generic::twin_bounds(context, &primal.all_generics(), &operands.lifted_types);
    generic::extend(&mut primal.sig.generics, bounds);
    let mut receiver = None;
    for (input, param) in primal.sig.inputs.iter_mut().zip(&operands.params) {
        let argument = param.local("argument");
        match input {
            FnArg::Typed(typed) => typed.pat = syn::parse_quote!(#argument),
            FnArg::Receiver(syn::Receiver { self_token, .. }) => {
                receiver = Some(quote!(let #argument = #self_token;))
            }
        }
    }
    let dispatch = match operands.errors.is_empty() {
        true => dispatch(&operands),
        false => quote!(::core::unreachable!()),
    };
    let body = quote!({ #receiver #dispatch });
    lift::twin_function(context, &primal, name, &[], Some(body))
}

/// Chooses a rule, runs the primal and gives its result. It reads `__argument0` and so on.
fn dispatch(operands: &Operands) -> TokenStream {
    let Operands { group, context, .. } = operands;
    let (private, engine, arguments) = (&context.private, &context.engine, operands.arguments());
    let names = Vec::from_iter(operands.params.iter().map(|it| it.local("argument")));
    let (call, to_plain) = (call(operands, &names), plain_route(operands));
    let has_marked = group.rules.iter().any(|rule| has_twin(group, rule));
    let to_marked = has_marked.then(|| {
        let inner = quote!(<#engine as #private::rules::Level<#engine>>::Inner);
        let world = quote!(#private::At<#inner>);
        let linearise = marked_rules(operands, &context.with_engine(inner), &world);
        let trip = round_trip(operands, &world, linearise);
        quote!(#private::rules::Route::Marked => { let mut __run = __call.marked(); #trip })
    });
    let to_body = group.written().marked.then(|| {
        let call = call_twin(context, &marked_body(group), arguments.clone());
        let result = group.augmented.as_ref().map(|_| quote!(.1));
        quote!(#private::rules::Route::Body => (#call) #result,)
    });
    quote! {
        #call
        match __call.route() {
            #to_marked
            #to_body
            _ => { #to_plain }
        }
    }
}

/// The path, from a twin, of one of the group's hidden functions.
fn plain(operands: &Operands, job: &str) -> TokenStream {
    let owner = operands
        .context
        .self_ty
        .iter()
        .map(|it| operands.plainly(it));
    let name = hidden(&operands.group.primal, job);
    quote!(#(<#owner>::)* #name)
}

/// Makes `__call`, and shows it the arguments, which have these names.
pub fn call(operands: &Operands, names: &[syn::Ident]) -> TokenStream {
    let (private, engine) = operands.context.runtime();
    let notes = operands.params.iter().zip(names).map(|(param, name)| {
        let (Operand { kind, index, .. }, target) = (param, param.target(name));
        quote!(__call.note::<#kind>(#index, #target);)
    });
    let description = plain(operands, "group");
    quote!(let mut __call = #private::rules::Call::<#engine>::new(#description()); #(#notes)*)
}

/// Runs the primal and the rule that `__call` has chosen on plain floats, and gives the result.
pub fn plain_route(operands: &Operands) -> TokenStream {
    let (private, arguments) = (&operands.context.private, operands.arguments());
    let linearise = plain(operands, "linearise");
    let generics = operands.plainly(types::turbofish(&operands.group.primal.sig));
    let linearise = quote!(#linearise #generics(#arguments __request));
    let trip = round_trip(operands, &quote!(#private::Bare), linearise);
    quote!(let mut __run = __call.plain(); #trip)
}

fn call_twin(context: &Context, function: &Function, arguments: TokenStream) -> TokenStream {
    let (name, generics) = (&function.sig.ident, types::turbofish(&function.sig));
    let path = match context.self_ty.as_ref().map(|owner| context.ty(owner)) {
        Some(owner) => quote!(<#owner>::#name),
        None => context.twin_function(&name.clone().into()),
    };
    unsafely(function, quote!(#path #generics(#arguments)))
}

/// Runs the primal and readies a marked rule, in the engine of `inner`.
fn marked_rules(operands: &Operands, inner: &Context, world: &TokenStream) -> TokenStream {
    let group = operands.group;
    let world = World {
        name: world.clone(),
        call: &|function, arguments| call_twin(inner, function, arguments),
    };
    // Without a tape to fill, the levels below get their derivatives from the rules too.
    let primal = call_twin(inner, &group.primal, operands.arguments());
    let primal = quote!({ __request.descend(); #primal });
    let rules = group.rules.iter().enumerate();
    let marked = rules.filter(|(_, rule)| has_twin(group, rule));
    let arms = marked.map(|(index, rule)| {
        let run = match rule.tape {
            TapeUse::None => quote!(((), #primal)),
            _ => call_twin(inner, group.written(), operands.arguments()),
        };
        linearise::arm(operands, index, rule, &world, run)
    });
    quote!(match __request.rule { #(#arms)* _ => #primal })
}

/// Takes the arguments to `world` by way of `__run`, evaluates `linearise` there, and shows `__run` the outputs.
fn descent(
    operands: &Operands,
    outer: &TokenStream,
    world: &TokenStream,
    linearise: TokenStream,
) -> TokenStream {
    let private = &operands.context.private;
    let (mut enter, mut lend, mut outputs) =
        (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for param @ Operand { kind, index, .. } in &operands.params {
        let (argument, held) = (param.local("argument"), param.local("held"));
        let crossing = quote!(<#kind as #private::Argument<#outer, #world, ()>>);
        enter.extend(match param.passing {
            Passing::Value => quote!(let #argument = __run.pass::<#kind>(#index, #argument);),
            _ => quote!(let mut #held = __run.hold::<#kind>(#index, &*#argument);),
        });
        lend.extend(match param.passing {
            Passing::Value => quote!(),
            Passing::Shared => quote!(let #argument = #crossing::shared(&#held, #argument);),
            Passing::Unique => {
                quote!(let #argument = #crossing::unique(&mut #held, &mut *#argument);)
            }
        });
        if param.is_output {
            outputs.extend(
                quote!(__run.output::<#kind>(#index, #crossing::shared(&#held, &*#argument));),
            );
        }
    }
    for Operand { kind, index, .. } in operands.result.iter().filter(|result| result.is_output) {
        outputs.extend(quote!(__run.output::<#kind>(#index, &__result);));
    }
    quote! {
        #enter
        let __result = { #lend let __request = &mut __run.request; #linearise };
        #outputs
    }
}

/// A [`descent`], and the way back with the outputs' derivatives.
fn round_trip(operands: &Operands, world: &TokenStream, linearise: TokenStream) -> TokenStream {
    let (private, engine) = operands.context.runtime();
    let outer = quote!(#private::At<#engine>);
    let mut trip = descent(operands, &outer, world, linearise);
    trip.extend(quote!(__run.finish();));
    for param @ Operand { kind, .. } in &operands.params {
        let (argument, held) = (param.local("argument"), param.local("held"));
        let crossing = quote!(<#kind as #private::Argument<#outer, #world, ()>>);
        if param.passing == Passing::Unique {
            trip.extend(quote!(#crossing::store(&#held, &mut *#argument, &__run.raising());));
        }
        if param.is_output {
            trip.extend(quote!(__run.raise::<#kind>(&mut *#argument);));
        }
    }
    if let Some(result @ Operand { kind, .. }) = &operands.result {
        trip.extend(quote!(let mut __result = <#kind as #private::Moved<#world, #outer, ()>>::moved(__result, &__run.raising());));
        if result.is_output {
            trip.extend(quote!(__run.raise::<#kind>(&mut __result);));
        }
    }
    quote!(#trip __result)
}

/// The hidden function that `check_rule!` calls. It works on copies, so the arguments stay as they are.
pub fn probe(context: &Context, group: &RuleGroup) -> syn::ItemFn {
    let operands = &Operands::new(context, group);
    let (primal, private) = (&group.primal, &context.private);
    let [description, linearise] =
        ["group", "linearise"].map(|job| primal.place.path_of(&hidden(primal, job)));
    let (declarations, arguments) = (operands.declarations(), operands.arguments());
    let (bare, turbofish) = (quote!(#private::Bare), types::turbofish(&primal.sig));
    let linearise = quote!(#linearise #turbofish(#arguments __request));
    let descent = descent(operands, &bare, &bare, linearise);
    let generics = generic::with_plain_bounds(group, &primal.sig).generics;
    let (vis, safety) = (&primal.vis, &primal.sig.safety);
    let (name, bounds) = (&primal.sig.ident, &generics.where_clause);
    syn::parse_quote! {
        #vis #safety fn #name #generics(#declarations __run: &mut #private::check::Probe) #bounds {
            __run.begin(#description());
            #descent
        }
    }
}
