//! Rules that are generic over their numbers.
//!
//! In a twin a type parameter stands for a lifted type, and a rule runs on the plain one. So the
//! twin of the primal needs a bound that leads there, and so does generic code that calls it.

use crate::analysis;
use crate::front::model::{Function, Item, RuleGroup};
use crate::lift::spelling::{has_word, trait_of_bound, type_predicates};
use crate::lift::types::Context;
use crate::syntax::{self, runtime, word_set};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Signature, Type, TypeParamBound, WherePredicate};

/// The signature of a plain function that copies or reads the group's values.
pub fn with_plain_bounds(group: &RuleGroup, signature: &Signature) -> Signature {
    let (private, mut signature) = (runtime::private(), signature.clone());
    for name in group.primal.carried_types() {
        let predicate = predicate(quote!(#name), quote!(#private::rules::Carried));
        signature
            .generics
            .make_where_clause()
            .predicates
            .push(predicate);
    }
    signature
}

/// What a twin writes for the plain type of one of its parameters.
pub fn plain_type(context: &Context, name: &Ident) -> TokenStream {
    let ((private, engine), renamed) = (context.runtime(), context.renamed.get(&name.to_string()));
    let lifted = renamed.cloned().unwrap_or_else(|| quote!(#name));
    quote!(<#lifted as #private::rules::Lowers<#engine>>::Plain)
}

/// The tokens with the plain types of these parameters in their places.
pub fn plainly(context: &Context, names: &[Ident], tokens: impl ToTokens) -> TokenStream {
    syntax::replace_words(tokens.into_token_stream(), &|word| {
        Some(plain_type(context, names.iter().find(|it| *it == word)?))
    })
}

/// The predicates under which a twin can take these parameters of `generics` to plain types that
/// meet the bounds as they are written.
pub fn twin_bounds(
    context: &Context,
    generics: &[&Generics],
    names: &[Ident],
) -> Vec<WherePredicate> {
    let (private, engine) = context.runtime();
    let lowers = names.iter().map(|name| {
        let lifted = context.renamed.get(&name.to_string()).cloned();
        predicate(
            lifted.unwrap_or_else(|| quote!(#name)),
            quote!(#private::rules::Lowers<#engine>),
        )
    });
    let plain = |tokens| plainly(context, names, context.plain(tokens));
    let written = written_bounds(generics)
        .filter(|(ty, _)| names.iter().any(|it| has_word(ty, &it.to_string())));
    let written = written.map(|(ty, bound)| predicate(plain(ty), plain(bound.to_token_stream())));
    lowers.chain(written).collect()
}

/// The type parameters of the function and its `impl` that may reach a generic rule.
///
/// Types are not inferred. Those that share a bound with the rule's are taken, or else all but
/// closures and iterators. A wrong choice is a compile error.
pub fn reaching_rules(context: &Context, function: &Function) -> Vec<Ident> {
    let generics = function.all_generics();
    let mut names = Vec::from_iter(
        generics
            .iter()
            .flat_map(|it| it.type_params())
            .map(|it| it.ident.clone()),
    );
    let Some(body) = function.body.as_ref().filter(|_| !names.is_empty()) else {
        return Vec::new();
    };
    let groups = analysis::generic_rules_reached(context.scope.id, body);
    if groups.is_empty() {
        return Vec::new();
    }
    let wanted = groups.iter().flat_map(|group| {
        let (generics, carried) = (group.primal.all_generics(), group.primal.carried_types());
        Vec::from_iter(carried.iter().flat_map(|it| traits_of(&generics, it)))
    });
    let is_common = |it: &String| word_set!("Clone Copy Debug Send Sized Sync").contains(it);
    let wanted = Vec::from_iter(wanted.filter(|it| !is_common(it)));
    let is_code = |it: &String| it.starts_with("Fn") || it.ends_with("Iterator");
    names.retain(|name| !traits_of(&generics, name).iter().any(is_code));
    let shares = |name: &Ident| {
        traits_of(&generics, name)
            .iter()
            .any(|it| wanted.contains(it))
    };
    if names.iter().any(shares) {
        names.retain(shares);
    }
    names
}

/// Adds to a twin's signature what it needs to call generic rules. A trait's method gets that from its `impl`.
pub fn add_caller_bounds(context: &Context, function: &Function, twin: &mut Signature) {
    if function.place.trait_().is_none() {
        let bounds = twin_bounds(
            context,
            &function.all_generics(),
            &reaching_rules(context, function),
        );
        extend(&mut twin.generics, bounds);
    }
}

/// The same for the twin of a trait's `impl`, which has these `own` generics and these members.
pub fn add_impl_bounds(context: &Context, own: &Generics, members: &[Item], twin: &mut Generics) {
    let mut names = Vec::new();
    for member in members {
        if let Item::Function(function) = member {
            syntax::extend_with_new(&mut names, reaching_rules(context, function));
        }
    }
    names.retain(|name| own.type_params().any(|it| it.ident == *name));
    extend(twin, twin_bounds(context, &[own], &names));
}

pub fn extend(generics: &mut Generics, predicates: Vec<WherePredicate>) {
    for predicate in predicates {
        generics.make_where_clause().predicates.push(predicate);
    }
}

/// One that lifting leaves as it is.
fn predicate(ty: TokenStream, bound: TokenStream) -> WherePredicate {
    let mut predicate = syn::parse_quote!(T: Sized);
    if let WherePredicate::Type(it) = &mut predicate {
        (it.bounded_ty, it.bounds[0]) = (Type::Verbatim(ty), TypeParamBound::Verbatim(bound));
    }
    predicate
}

/// Each bound, inline or not, with what it bounds.
fn written_bounds<'a>(
    generics: &'a [&Generics],
) -> impl Iterator<Item = (TokenStream, &'a TypeParamBound)> {
    let inline = generics.iter().flat_map(|it| it.type_params());
    let inline = inline.map(|it| (it.ident.to_token_stream(), &it.bounds));
    let stated = generics
        .iter()
        .flat_map(|it| type_predicates(it))
        .map(|it| {
            let (binder, ty) = (&it.lifetimes, &it.bounded_ty);
            (quote!(#binder #ty), &it.bounds)
        });
    let all = inline
        .chain(stated)
        .flat_map(|(ty, bounds)| bounds.iter().map(move |it| (ty.clone(), it)));
    all.filter(|(_, bound)| matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_none()))
}

/// The names of the traits that bound a parameter.
fn traits_of(generics: &[&Generics], name: &Ident) -> Vec<String> {
    let own = written_bounds(generics).filter(|it| *name == it.0.to_string());
    Vec::from_iter(
        own.filter_map(|it| trait_of_bound(it.1))
            .map(syntax::last_name),
    )
}
