//! Checks the rules and the tape of an `extern "autodiff"` group.

use super::declare::{bound_name, immutable, inherited};
use super::declared::{adopt, difference, expected, mismatch};
use super::group::{Written, only_request, stand_in};
use super::same::{mentions, same_type};
use crate::front::model::{
    Derivative, Function, Item, Primal, Rule, RuleGroup, Slot, Source, TapeUse, types,
};
use crate::front::parse::Tape;
use crate::syntax::pretty;
use crate::syntax::report::{Report, listed};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, FnArg, Ident, Pat, ReturnType, Safety, Type, parse_quote};

/// The group, and stand-ins for the rules that are faulty.
pub fn group(
    primal: &Written,
    rules: Vec<&Written>,
    tape: Option<Tape>,
    report: &mut Report,
) -> (RuleGroup, Vec<Item>) {
    let written = Function {
        marked: primal.directives.mark.is_some(),
        ..primal.function.clone()
    };
    let mut group = RuleGroup {
        primal: written,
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
    if let Some(owner) = primal
        .place
        .owner
        .as_ref()
        .and_then(|owner| owner.trait_.as_ref())
    {
        report.on(owner, "a trait's `impl` has no room for rules; put the group in an inherent `impl` and call its primal from here");
    }
    check_concrete(primal, report);
    report.len() == before
}

/// A rule runs on plain floats, and a value of unknown type cannot be taken down to those.
fn check_concrete(primal: &Function, report: &mut Report) {
    /// The runtime keeps a bit for each parameter and one for the result.
    const MAX_PARAMS: usize = 63;
    if primal.sig.inputs.len() > MAX_PARAMS {
        report.on(
            &primal.sig.ident,
            format!(
                "a function with rules has at most {MAX_PARAMS} parameters; gather some in a struct"
            ),
        );
    }
    let of_owner = primal
        .place
        .owner
        .iter()
        .flat_map(|owner| owner.generics.type_params());
    let mut unknown: Vec<_> = of_owner.map(|param| param.ident.to_string()).collect();
    if !unknown.is_empty() {
        unknown.push("Self".to_owned());
    }
    unknown.extend(
        primal
            .sig
            .generics
            .type_params()
            .map(|param| param.ident.to_string()),
    );
    unknown.push("impl".to_owned());
    for (param, _) in primal
        .sig
        .inputs
        .iter()
        .zip(&primal.passive_params)
        .filter(|(_, passive)| !**passive)
    {
        if unknown
            .iter()
            .any(|word| mentions(&types::of_param(param), word))
        {
            report.on(param, "a function with rules takes concrete types; spell this one out, or, if it never holds a derivative, put `#[autodiff(passive)]` on the parameter");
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
    let result = match pair {
        Some((first, result)) if same_type(first, tape, &written.place) => result.clone(),
        _ => {
            let result = pair.map(|(_, result)| result).or(returned);
            let (tape, shown) = (pretty::ty(tape), result.map_or("()".to_owned(), pretty::ty));
            let at = returned.map_or(written.sig.ident.to_token_stream(), Type::to_token_stream);
            report.on(at, format!("with a custom tape the primal returns the tape and its result: `({tape}, {shown})`"));
            match pair {
                Some((_, result)) => result.clone(),
                None => return,
            }
        }
    };
    let mut augmented = written.clone();
    let name = &written.sig.ident;
    augmented.sig.ident = format_ident!("{name}_augmented", span = name.span());
    let summary = format!(" Runs `{name}`, and returns its tape with its result.");
    augmented
        .attrs
        .retain(|attr| !attr.path().is_ident("doc") || inherited(attr).is_some());
    augmented.attrs.insert(0, parse_quote!(#[doc = #summary]));

    let primal = &mut group.primal;
    primal
        .attrs
        .retain(|attr| attr.path().is_ident("doc") || inherited(attr).is_some());
    primal.sig.output = if types::is_unit(&result) {
        ReturnType::Default
    } else {
        parse_quote!(-> #result)
    };
    let mut arguments = Vec::new();
    for (index, param) in primal.sig.inputs.iter_mut().enumerate() {
        let name = bound_name(param).unwrap_or_else(|| format_ident!("__arg{index}"));
        match param {
            FnArg::Receiver(receiver) => *receiver = immutable(receiver.clone()),
            FnArg::Typed(typed) => typed.pat = parse_quote!(#name),
        }
        arguments.push(name);
    }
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
    let Written {
        function,
        directives,
    } = written;
    let request = only_request(&directives.requests, "a rule", report)?;
    if let Some((_, span)) = request.width.filter(|&(width, _)| width > 1) {
        return Err(Error::new(
            span,
            "a rule is written for one lane, and callers apply it to each of theirs; remove `width`",
        ));
    }
    if let Some((_, span)) = request.engine {
        report.at(
            span,
            "a rule is its own body, so no engine writes it; remove `engine`",
        );
    }
    let primal = Primal {
        path: group.primal.path(),
        source: Source::Function(std::rc::Rc::new(group.primal.clone())),
    };
    let expected = expected(request, function, &group.primal, primal, report)?;
    // A tape of the seed's type is told from the seed by the count.
    let (standard, tape) = match expected.signature.inputs.len() == function.sig.inputs.len() {
        true if difference(&expected, &function.sig).is_none() => (function.clone(), TapeUse::None),
        _ => without_tape(function, group),
    };
    if let Some(at) = difference(&expected, &standard.sig) {
        let mut signature = expected.signature.clone();
        let one_more = function.sig.inputs.len() == signature.inputs.len() + 1;
        return Err(match (&group.tape, function.sig.inputs.last()) {
            (Some(tape_ty), Some(last)) if one_more && tape == TapeUse::None => {
                let ty = pretty::ty(tape_ty);
                Error::new_spanned(
                    last,
                    format!(
                        "this group's tape is `{ty}`; take it as `&{ty}`, or as `{ty}` to consume it"
                    ),
                )
            }
            (tape, _) => {
                signature.inputs.extend(
                    tape.iter()
                        .map(|tape| -> FnArg { parse_quote!(tape: &#tape) }),
                );
                mismatch(at, &signature)
            }
        });
    }
    let slots = expected.slots().into_iter().zip(&function.sig.inputs);
    let reads = slots
        .filter(|((slot, ..), _)| matches!(slot, Slot::Primal { .. }))
        .map(|(_, param)| is_read(param))
        .collect();
    let name = &function.sig.ident;
    let mut body = Function {
        marked: directives.mark.is_some(),
        ..function.clone()
    };
    body.attrs.retain(|attr| !attr.path().is_ident("doc"));
    body.attrs
        .splice(..0, request.cfgs.iter().chain(group.primal.cfgs()).cloned());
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
    declared.attrs.retain(|attr| {
        attr.path().is_ident("doc") || inherited(attr).is_some_and(|copy| copy == *attr)
    });
    declared.attrs.extend(group.primal.cfgs().cloned());
    let rule = Rule {
        declared,
        body,
        tape,
        reads,
    };
    check_unread(&rule, function, report);
    check_distinct(rule, group)
}

fn is_read(param: &FnArg) -> bool {
    let wild = matches!(param, FnArg::Typed(typed) if matches!(*typed.pat, Pat::Wild(_)));
    !wild && !bound_name(param).is_some_and(|name| name.to_string().starts_with('_'))
}

/// An argument bound as `_name` is not kept, so reading it would give a wrong number in silence.
fn check_unread(rule: &Rule, function: &Function, report: &mut Report) {
    struct Search<'a>(&'a Ident, Option<Ident>);
    impl Search<'_> {
        fn tokens(&mut self, tokens: proc_macro2::TokenStream) {
            let mut after_dot = false;
            for token in tokens {
                match &token {
                    proc_macro2::TokenTree::Group(group) => self.tokens(group.stream()),
                    proc_macro2::TokenTree::Ident(ident) if ident == self.0 && !after_dot => {
                        self.1.get_or_insert(ident.clone());
                    }
                    _ => {}
                }
                after_dot = matches!(token, proc_macro2::TokenTree::Punct(dot) if dot.as_char() == '.')
                    && !after_dot;
            }
        }
    }
    for (param, _) in rule
        .declared
        .params
        .iter()
        .zip(&rule.reads)
        .filter(|(_, reads)| !**reads)
    {
        let mut search = Search(&param.ident, None);
        search.tokens(function.body.to_token_stream());
        if let Some(used) = search.1 {
            let plain = used.to_string().trim_start_matches('_').to_owned();
            report.on(&used, format!("a rule cannot read `{used}`: the underscore says not to keep it; call it `{plain}`"));
        }
    }
}

fn check_distinct(rule: Rule, group: &RuleGroup) -> syn::Result<Rule> {
    let name = rule.declared.name();
    if !rule.active().any(|active| active) {
        return Err(Error::new(
            rule.declared.span,
            format!("`{name}` has no active parameter, so it would never be used; remove it"),
        ));
    }

    let same = |other: &&Rule| {
        other.declared.mode == rule.declared.mode
            && other.declared.cfgs().eq(rule.declared.cfgs())
            && other.active().eq(rule.active())
    };
    match group.rules.iter().find(same) {
        Some(other) => {
            let other = other.declared.name();
            Err(Error::new(
                name.span(),
                format!(
                    "`{other}` is already the rule for this mode and these activities; remove one of the two"
                ),
            ))
        }
        None => Ok(rule),
    }
}

/// Refuses a derivative of a group's own primal that neither a rule nor the body can give.
pub fn check_served(derivative: &Derivative, report: &mut Report) {
    let Source::Rules(group) = &derivative.primal.source else {
        return;
    };
    let active: Vec<_> = derivative
        .params
        .iter()
        .map(|param| !param.activity.is_const())
        .collect();
    let covered = group.serves(&active);
    // After another mistake, the missing rule may be the faulty one.
    if covered || group.written().marked || !active.contains(&true) || !report.is_empty() {
        return;
    }
    let names: Vec<_> = (group.primal.sig.inputs.iter().zip(&derivative.params))
        .filter(|(_, param)| !param.activity.is_const())
        .map(|(written, param)| {
            bound_name(written)
                .unwrap_or(param.ident.clone())
                .to_string()
        })
        .collect();
    let (primal, mode) = (&group.primal.sig.ident, derivative.mode);
    report.at(derivative.span, format!(
        "no rule of `{primal}` covers {}; write one under `#[autodiff({mode:?}, wrt({}))]`, or put a bare `#[autodiff]` on `{primal}` to differentiate its body",
        listed(&names, "and"),
        names.join(", "),
    ));
}
