//! Checks the rules and the tape of an `extern "autodiff"` group.

use super::declare::{bind_plainly, bound_name, inherited};
use super::declared::{adopt, difference, expected, mismatch};
use super::group::{Written, only_request, stand_in};
use super::same::{mentions, same_type};
use crate::front::model::{
    Derivative, Function, Item, Rule, RuleGroup, Slot, Source, TapeUse, types,
};
use crate::front::parse::Tape;
use crate::syntax::report::{Report, listed};
use crate::syntax::{is_punct, pretty, replace_self, text};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::iter::zip;
use std::rc::Rc;
use syn::{
    Attribute, Error, FnArg, Ident, Pat, ReturnType, Safety, Type, WherePredicate, parse_quote,
};

/// The group, and stand-ins for the rules that are faulty.
pub fn group(
    primal: &Written,
    rules: Vec<&Written>,
    tape: Option<Tape>,
    report: &mut Report,
) -> (RuleGroup, Vec<Item>) {
    let mut group = RuleGroup {
        name: primal.function.sig.ident.clone(),
        primal: primal.opaque_unless_marked(),
        augmented: None,
        reverse_rule: tape.as_ref().is_some_and(|tape| tape.reverse_rule),
        tape: tape.map(|tape| tape.ty),
        rules: Vec::new(),
    };
    split_tape(&mut group, report);
    let mut stand_ins = Vec::new();
    for written in rules {
        let checked = rule(written, &group, report);
        match report.accept(checked) {
            Some(rule) => group.rules.push(rule),
            None => stand_ins.push(stand_in(&without_tape(&written.function, &group).0)),
        }
    }
    (group, stand_ins)
}

/// Whether this function can have rules at all.
pub fn is_possible(primal: &Function, report: &mut Report) -> bool {
    let before = report.len();
    if primal.body.is_none() {
        report.on(&primal.sig.ident, "a primal needs a body");
    }
    check_parameters(primal, report);
    report.len() == before
}

/// A rule runs on plain floats, so each argument must be one that can be taken down to those.
fn check_parameters(primal: &Function, report: &mut Report) {
    /// The runtime keeps a bit for each parameter and one for the result.
    const MAX_PARAMS: usize = 63;
    if primal.sig.inputs.len() > MAX_PARAMS {
        let message = format!(
            "a function with rules has at most {MAX_PARAMS} parameters; gather some in a struct"
        );
        report.on(&primal.sig.ident, message);
    }
    let generics = primal.all_generics();
    let is_callback = |name: &Ident| {
        let inline = generics.iter().flat_map(|it| it.type_params());
        let inline = inline.filter(|it| it.ident == *name).map(|it| &it.bounds);
        let clauses = generics.iter().flat_map(|it| &it.where_clause);
        let stated = clauses
            .flat_map(|it| &it.predicates)
            .filter_map(|it| match it {
                WherePredicate::Type(it) if *name == text(&it.bounded_ty) => Some(&it.bounds),
                _ => None,
            });
        (inline.chain(stated)).any(|it| {
            ["Fn", "FnMut", "FnOnce"]
                .iter()
                .any(|name| mentions(it, name))
        })
    };
    let carried = primal.carried_types();
    for (param, &passive) in zip(&primal.sig.inputs, &primal.passive_params) {
        let ty = replace_self(types::of_param(param), primal.place.self_ty());
        let mut named = carried.iter().filter(|it| mentions(&ty, &it.to_string()));
        if let (true, Some(name)) = (passive, named.clone().next()) {
            report.on(param, format!("`{name}` holds derivatives in another parameter, so this one cannot be passive; give it a type parameter of its own, or make it `Const` in the rules"));
        } else if !passive && (mentions(&ty, "impl") || named.any(is_callback)) {
            report.on(param, "a function with rules cannot take derivatives through a closure or an `impl Trait`; name the type with a parameter, or, if it never holds a derivative, put `#[autodiff(passive)]` on the parameter");
        }
    }
}

/// Makes the primal as written the augmented one, and the plain one a call of it.
fn split_tape(group: &mut RuleGroup, report: &mut Report) {
    let Some(tape) = &group.tape else { return };
    let written = &group.primal;
    let returned = types::of_result(&written.sig);
    let pair = returned.and_then(|ty| match types::peel(ty) {
        Type::Tuple(pair) if pair.elems.len() == 2 => Some((&pair.elems[0], &pair.elems[1])),
        _ => None,
    });
    let result = pair.map(|(_, result)| result.clone());
    if !pair.is_some_and(|(first, _)| same_type(first, tape, &written.place)) {
        let shown = result.as_ref().or(returned);
        let (tape, shown) = (pretty::ty(tape), shown.map_or("()".to_owned(), pretty::ty));
        let at = returned.map_or(written.sig.ident.to_token_stream(), Type::to_token_stream);
        let message = format!(
            "with a custom tape the primal returns the tape and its result: `({tape}, {shown})`"
        );
        report.on(at, message);
    }
    let Some(result) = result else { return };
    let mut augmented = written.clone();
    let name = &written.sig.ident;
    augmented.sig.ident = format_ident!("{name}_augmented", span = name.span());
    let summary = format!(" Runs `{name}`, and returns its tape with its result.");
    let is_kept = |attr: &Attribute| !is_doc(attr) || inherited(attr).is_some();
    augmented.attrs.retain(is_kept);
    augmented.attrs.insert(0, parse_quote!(#[doc = #summary]));

    let primal = &mut group.primal;
    let is_kept = |attr: &Attribute| is_doc(attr) || inherited(attr).is_some();
    primal.attrs.retain(is_kept);
    primal.sig.output = match types::is_unit(&result) {
        true => ReturnType::Default,
        false => parse_quote!(-> #result),
    };
    let params = primal.sig.inputs.iter_mut().enumerate();
    let arguments = Vec::from_iter(params.map(|(index, param)| bind_plainly(param, index)));
    let (path, generics) = (augmented.path(), types::turbofish(&primal.sig));
    let call = quote!(#path #generics(#(#arguments),*).1);
    primal.body = Some(match primal.sig.safety {
        Safety::Unsafe(keyword) => parse_quote!({ #keyword { #call } }),
        _ => parse_quote!({ #call }),
    });
    group.augmented = Some(augmented);
}

/// The rule with the standard signature, if its last parameter looks like the tape.
fn without_tape(written: &Function, group: &RuleGroup) -> (Function, TapeUse) {
    let mut standard = written.clone();
    let last = written.sig.inputs.last().map(types::of_param);
    let is_tape =
        |ty| (group.tape.as_ref()).is_some_and(|tape| same_type(ty, tape, &written.place));
    let tape = match (&last, last.as_ref().and_then(types::reference)) {
        (Some(ty), _) if is_tape(ty) => TapeUse::Consumed,
        (_, Some(reference)) if reference.mutability.is_none() && is_tape(&reference.elem) => {
            TapeUse::Borrowed
        }
        _ => return (standard, TapeUse::None),
    };
    standard.sig.inputs.pop();
    standard.passive_params.pop();
    (standard, tape)
}

fn rule(written: &Written, group: &RuleGroup, report: &mut Report) -> syn::Result<Rule> {
    let (function, primal) = (&written.function, &group.primal);
    let request = only_request(written.requests(), "a rule", report)?;
    if let Some((_, span)) = request.width.filter(|&(width, _)| width > 1) {
        let message = "a rule is written for one lane, and callers apply it to each of theirs; remove `width`";
        return Err(Error::new(span, message));
    }
    if let Some((_, span)) = request.engine {
        let message = "a rule is its own body, so no engine writes it; remove `engine`";
        report.at(span, message);
    }
    if let Some(span) = written.directives.mark
        && !primal.carried_types().is_empty()
    {
        let message = "a generic rule cannot be differentiated in turn; remove `#[autodiff]`, and for second order implement `ReverseRule` for a tape";
        return Err(Error::new(span, message));
    }
    let source = Source::Function(Rc::new(primal.clone()));
    let expected = expected(request, function, primal, source, report)?;
    // A tape of the seed's type is told from the seed by the count.
    let (standard, tape) = match expected.signature.inputs.len() == function.sig.inputs.len() {
        true if difference(&expected, &function.sig).is_none() => (function.clone(), TapeUse::None),
        _ => without_tape(function, group),
    };
    if let Some(at) = difference(&expected, &standard.sig) {
        let mut signature = expected.signature.clone();
        let one_more = function.sig.inputs.len() == signature.inputs.len() + 1;
        if let (Some(ty), Some(last)) = (&group.tape, function.sig.inputs.last())
            && one_more
            && tape == TapeUse::None
        {
            let ty = pretty::ty(ty);
            let message = format!(
                "this group's tape is `{ty}`; take it as `&{ty}`, or as `{ty}` to consume it"
            );
            return Err(Error::new_spanned(last, message));
        }
        if let Some(ty) = &group.tape {
            signature.inputs.push(parse_quote!(tape: &#ty));
        }
        return Err(mismatch(at, &signature));
    }
    let slots = expected.slots().into_iter().zip(&function.sig.inputs);
    let primals = slots.filter(|((slot, ..), _)| matches!(slot, Slot::Primal { .. }));
    let reads = primals.map(|(_, param)| is_read(param)).collect();
    let name = &function.sig.ident;
    let mut body = written.opaque_unless_marked();
    let cfgs = request.cfgs.iter().chain(primal.cfgs());
    body.attrs.retain(|attr| !is_doc(attr));
    body.attrs.splice(..0, cfgs.cloned());
    if tape == TapeUse::None {
        body.sig.ident = format_ident!("__{name}_rule", span = name.span());
        body.attrs.insert(0, parse_quote!(#[doc(hidden)]));
    } else {
        body.sig.ident = format_ident!("{name}_with_tape", span = name.span());
        let summary = format!(
            " As `{name}`, but takes the tape of an earlier call and does not run the primal."
        );
        body.attrs.insert(0, parse_quote!(#[doc = #summary]));
    }
    let mut declared = adopt(expected, &standard);
    let is_kept = |attr: &Attribute| is_doc(attr) || inherited(attr).as_ref() == Some(attr);
    declared.attrs.retain(is_kept);
    declared.attrs.extend(primal.cfgs().cloned());
    let rule = Rule {
        declared,
        body,
        tape,
        reads,
    };
    check_unread(&rule, function, report);
    check_distinct(rule, group)
}

fn is_doc(attr: &Attribute) -> bool {
    attr.path().is_ident("doc")
}

fn is_read(param: &FnArg) -> bool {
    let wild = matches!(param, FnArg::Typed(typed) if matches!(*typed.pat, Pat::Wild(_)));
    !wild && !bound_name(param).is_some_and(|name| name.to_string().starts_with('_'))
}

/// An argument bound as `_name` is not kept, so reading it would give a wrong number in silence.
fn check_unread(rule: &Rule, function: &Function, report: &mut Report) {
    for (param, reads) in zip(&rule.declared.params, &rule.reads) {
        if !reads && let Some(used) = first_use(&param.ident, function.body.to_token_stream()) {
            let plain = used.to_string().trim_start_matches('_').to_owned();
            report.on(&used, format!("a rule cannot read `{used}`: the underscore says not to keep it; call it `{plain}`"));
        }
    }
}

/// The first mention of the name that is not a field's or a method's.
fn first_use(name: &Ident, tokens: TokenStream) -> Option<Ident> {
    let mut after_dot = false;
    tokens.into_iter().find_map(|token| {
        let is_member = after_dot;
        after_dot = !after_dot && is_punct(&token, '.');
        match token {
            TokenTree::Group(group) => first_use(name, group.stream()),
            TokenTree::Ident(ident) if ident == *name && !is_member => Some(ident),
            _ => None,
        }
    })
}

fn check_distinct(rule: Rule, group: &RuleGroup) -> syn::Result<Rule> {
    let name = rule.declared.name();
    if !rule.active().any(|active| active) {
        let message =
            format!("`{name}` has no active parameter, so it would never be used; remove it");
        return Err(Error::new(rule.declared.span, message));
    }
    let same = |other: &&Rule| {
        other.declared.mode == rule.declared.mode
            && other.declared.cfgs().eq(rule.declared.cfgs())
            && other.active().eq(rule.active())
    };
    if let Some(other) = group.rules.iter().find(same) {
        let other = other.declared.name();
        let message = format!(
            "`{other}` is already the rule for this mode and these activities; remove one of the two"
        );
        return Err(Error::new(name.span(), message));
    }
    Ok(rule)
}

/// Refuses a derivative of a group's own primal that neither a rule nor the body can give.
pub fn check_served(derivative: &Derivative, report: &mut Report) {
    let Source::Rules(group) = &derivative.primal.source else {
        return;
    };
    let active = Vec::from_iter(derivative.params.iter().map(|it| !it.activity.is_const()));
    let covered = group.serves(&active);
    // After another mistake, the missing rule may be the faulty one.
    if covered || group.written().marked || !active.contains(&true) || !report.is_empty() {
        return;
    }
    let names: Vec<_> = (group.primal.sig.inputs.iter().zip(&derivative.params))
        .filter(|(_, param)| !param.activity.is_const())
        .map(|(written, param)| bound_name(written).unwrap_or(param.ident.clone()))
        .map(|name| name.to_string())
        .collect();
    let (primal, mode) = (&group.name, derivative.mode);
    report.at(derivative.span, format!(
        "no rule of `{primal}` covers {}; write one under `#[autodiff({mode:?}, wrt({}))]`, or put a bare `#[autodiff]` on `{primal}` to differentiate its body",
        listed(&names, "and"),
        names.join(", "),
    ));
}
