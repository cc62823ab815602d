//! Rules in the `impl` of a trait, which has no room for functions that the trait lacks.
//!
//! Each method that has rules moves with them to an inherent `impl`, under a hidden name. The
//! trait's method calls it there.

use super::declare::bind_plainly;
use super::group::{self, Entry, Wrapper, Written, is_rule};
use super::same::{mentions, same_type};
use crate::front::model::{Function, Impl, Item, Owner, Place, types};
use crate::front::parse::Directives;
use crate::syntax::report::Report;
use crate::syntax::{self, last_name};
use proc_macro2::Ident;
use quote::format_ident;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ItemImpl, Path, PathArguments, Type, parse_quote};

/// The hidden name of a trait's method that has rules. Two `impl`s of one trait differ in its arguments.
pub fn hidden_method(trait_: &Path, method: &Ident) -> Ident {
    let last = syntax::text(trait_.segments.last()).replace('&', " ref ");
    let words = last
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty());
    let prefix = Vec::from_iter(words).join("_");
    format_ident!("__{prefix}_{}", method.unraw(), span = method.span())
}

/// The members of the trait's `impl`, and the inherent `impl` that takes its groups, if it has any.
pub fn split(
    block: &ItemImpl,
    trait_: &Path,
    functions: Vec<Written>,
    wrapper: &Wrapper,
    report: &mut Report,
) -> (Vec<Item>, Option<Item>) {
    let (mut members, mut groups) = (Vec::new(), Vec::new());
    for (method, rules) in with_their_rules(functions, report) {
        let first = |it: &Type| match types::peel(it) {
            Type::Tuple(pair) => pair.elems.first().cloned(),
            _ => None,
        };
        let returned = types::of_result(&method.function.sig).and_then(first);
        let tape = wrapper.tape.clone().filter(|tape| {
            returned.is_some_and(|it| same_type(&it, &tape.ty, &method.function.place))
        });
        if rules.is_empty() && tape.is_none() || !has_room(block, report) {
            members.push(Entry::Function(method.into()));
            continue;
        }
        let (span, original) = (wrapper.span, method.function.clone());
        let mut primal = moved(block, trait_, method);
        primal.function.sig.ident = hidden_method(trait_, &original.sig.ident);
        primal.function.vis = parse_quote!(pub);
        (primal.function.attrs).push(parse_quote!(#[doc(hidden)]));
        let rules = rules.into_iter().map(|it| moved(block, trait_, it));
        let entries = [primal]
            .into_iter()
            .chain(rules)
            .map(|it| Entry::Function(it.into()));
        let mut items = group::resolve(entries.collect(), Some(Wrapper { span, tape }), report);
        let function = match items.first_mut() {
            Some(Item::Rules(group)) => {
                Rc::make_mut(group).name = original.sig.ident.clone();
                forwarder(original, &group.primal)
            }
            _ => original.with_mark(false),
        };
        let directives = Directives::default();
        members.push(Entry::Function(
            Written {
                function,
                directives,
            }
            .into(),
        ));
        groups.extend(items);
    }
    let mut syntax = block.clone();
    (syntax.trait_, syntax.unsafety, syntax.items) = (None, None, Vec::new());
    (syntax.attrs).push(parse_quote!(#[allow(non_snake_case, private_bounds, private_interfaces)]));
    let inherent = Impl {
        syntax,
        members: group::check_names(groups, report),
    };
    let inherent = (!inherent.members.is_empty()).then(|| Item::Impl(inherent.into()));
    (group::resolve(members, None, report), inherent)
}

/// A rule is for the method that its `of` names, or else for the last one before it.
fn with_their_rules(functions: Vec<Written>, report: &mut Report) -> Vec<(Written, Vec<Written>)> {
    let (mut methods, mut rules) = (Vec::<(Written, Vec<Written>)>::new(), Vec::new());
    for written in functions {
        let has_body = written.function.body.is_some();
        match has_body
            && written
                .requests()
                .first()
                .is_some_and(|it| is_rule(it, true))
        {
            true => rules.push((methods.len().checked_sub(1), written)),
            false => methods.push((written, Vec::new())),
        }
    }
    for (previous, rule) in rules {
        let position = match &rule.requests()[0].of {
            Some(of) => {
                (methods.iter()).position(|it| it.0.function.sig.ident == last_name(&of.path))
            }
            None => previous.or((methods.len() == 1).then_some(0)),
        };
        match position {
            Some(position) => methods[position].1.push(rule),
            None => report.on(&rule.function.sig.ident, "this rule is for no method of this `impl`; put it after its method, or name that with `of = method`"),
        }
    }
    methods
}

/// Whether the type can have an inherent `impl` with the block's generics.
fn has_room(block: &ItemImpl, report: &mut Report) -> bool {
    let (ty, generics) = (&block.self_ty, &block.generics);
    let is_parameter = |path: &Path| generics.type_params().any(|it| path.is_ident(&it.ident));
    let is_own = matches!(types::peel(ty), Type::Path(it) if !is_parameter(&it.path) && last_name(&it.path) != "Vec")
        && !types::is_float(ty)
        && !types::is_discrete(ty);
    let mut names = generics
        .type_params()
        .map(|it| &it.ident)
        .chain(generics.const_params().map(|it| &it.ident));
    let has_room = is_own && names.all(|it| mentions(ty, &it.to_string()));
    if !has_room {
        report.on(ty, "rules in a trait's `impl` need a struct or enum of this crate that has all of the `impl`'s parameters; give the rules to a free function, and call that from the method");
    }
    has_room
}

/// The function as a member of the inherent `impl`.
fn moved(block: &ItemImpl, trait_: &Path, mut written: Written) -> Written {
    let (function, mut spell) = (&mut written.function, AssociatedTypes(block));
    let owner = Owner {
        generics: block.generics.clone(),
        self_ty: Some((*block.self_ty).clone()),
        trait_: None,
    };
    function.place = Place { owner: Some(owner) };
    spell.visit_signature_mut(&mut function.sig);
    if let Some(body) = &mut function.body {
        spell.visit_block_mut(body);
        // Inside its `impl` a trait is in scope without an import.
        if trait_.segments.len() > 1 {
            let (root, names) = (
                trait_.leading_colon,
                trait_.segments.iter().map(|it| &it.ident),
            );
            let import = parse_quote!(#[allow(unused_imports)] use #root #(#names)::* as _;);
            body.stmts.insert(0, import);
        }
    }
    written
}

/// The trait's method, as a call of the group's primal.
fn forwarder(mut method: Function, primal: &Function) -> Function {
    let params = method.sig.inputs.iter_mut().enumerate();
    let arguments = Vec::from_iter(params.map(|(index, param)| bind_plainly(param, index)));
    let (path, generics) = (primal.path(), types::turbofish(&method.sig));
    method.body = Some(match method.sig.safety {
        syn::Safety::Unsafe(keyword) => {
            parse_quote!({ #keyword { #path #generics(#(#arguments),*) } })
        }
        _ => parse_quote!({ #path #generics(#(#arguments),*) }),
    });
    method.sig.output = primal.sig.output.clone();
    method
        .attrs
        .retain(|it| it.path().is_ident("doc") || it.path().is_ident("cfg"));
    method.attrs.push(parse_quote!(#[inline]));
    method.with_mark(true)
}

/// Writes out `Self::Output` and its like, which an inherent `impl` cannot name.
struct AssociatedTypes<'a>(&'a ItemImpl);

impl AssociatedTypes<'_> {
    /// The type that the path starts with.
    fn start_of(&self, path: &Path) -> Option<&Type> {
        let [own, name, ..] = &syntax::names(path)[..] else {
            return None;
        };
        self.0.items.iter().find_map(|item| match item {
            ImplItem::Type(it) if own == "Self" && it.ident == name => Some(&it.ty),
            _ => None,
        })
    }
}

impl VisitMut for AssociatedTypes<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::Path(syn::TypePath {
            qself: None, path, ..
        }) = ty
            && path.segments.len() == 2
            && let Some(spelt) = self.start_of(path)
        {
            *ty = spelt.clone();
            return;
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_path_mut(&mut self, path: &mut Path) {
        visit_mut::visit_path_mut(self, path);
        if let Some(Type::Path(syn::TypePath {
            qself: None,
            path: start,
            ..
        })) = self.start_of(path)
        {
            let mut spelt = start.clone();
            for segment in &mut spelt.segments {
                if let PathArguments::AngleBracketed(list) = &mut segment.arguments {
                    list.colon2_token = Some(Default::default());
                }
            }
            spelt.segments.extend(path.segments.iter().skip(2).cloned());
            *path = spelt;
        }
    }
}
