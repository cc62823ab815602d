//! Makes a derivative from a signature that the user spelt out.

use super::activities::{Input, Shape, assign, is_active_by_value};
use super::declare::{bind_plainly, build};
use super::same::same_type;
use crate::front::model::{
    Derivative, Function, Layout, Mode, Primal, SeedLayout, Slot, Source, types,
};
use crate::front::parse::{Request, WordKind};
use crate::syntax::pretty;
use crate::syntax::report::Report;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, ExprPath, ReturnType, Signature, Type};

pub fn adopt_if_same(expected: Derivative, written: &Function) -> syn::Result<Derivative> {
    match difference(&expected, &written.sig) {
        None => Ok(adopt(expected, written)),
        Some(at) => Err(mismatch(at, &expected.signature)),
    }
}

/// The derivative of `function` that the activities ask for, under the written name.
pub fn expected(
    request: &Request,
    written: &Function,
    function: &Function,
    source: Source,
    report: &mut Report,
) -> syn::Result<Derivative> {
    let (name, primal) = (written.sig.ident.clone(), Primal::new(function, source));
    let shape = Shape::of(function);
    build(request, &shape, function, name, primal, report)
}

/// Whether `written` is, without any mistake, a derivative of `function`.
pub fn fits(request: &Request, written: &Function, function: &Function) -> bool {
    // Most pairs in a large module end here.
    if request.broken.is_some() || written.sig.inputs.len() < function.sig.inputs.len() {
        return false;
    }
    let mut report = Report::default();
    let Ok(assigned) = assign(request, &Shape::of(function), &mut report) else {
        return false;
    };
    let shadows = assigned.params.iter().filter(|it| it.activity.has_shadow());
    let seeds = usize::from(request.mode == Mode::Reverse && assigned.active_result);
    written.sig.inputs.len() >= function.sig.inputs.len() + shadows.count() + seeds
        && expected(request, written, function, Source::Elsewhere, &mut report)
            .is_ok_and(|expected| difference(&expected, &written.sig).is_none())
        && report.is_empty()
}

pub fn mismatch(at: impl ToTokens, expected: &Signature) -> Error {
    let expected = pretty::signature(expected);
    let message =
        format!("this signature disagrees with its activities, which give\n    {expected}");
    Error::new_spanned(at, message)
}

/// The first part of `written` that is not as expected.
pub fn difference(expected: &Derivative, written: &Signature) -> Option<proc_macro2::TokenStream> {
    let (slots, place) = (expected.slots(), &expected.place);
    if slots.len() != written.inputs.len() {
        let mut parameters = quote!();
        let fill = |inside: &mut _| written.inputs.to_tokens(inside);
        written.paren_token.surround(&mut parameters, fill);
        return Some(parameters);
    }
    let mut pairs = slots.iter().zip(&written.inputs);
    if let Some((_, param)) =
        pairs.find(|((.., ty), param)| !same_type(ty, &types::of_param(param), place))
    {
        return Some(param.to_token_stream());
    }
    match (expected.returned_type(), types::of_result(written)) {
        (None, None) => None,
        (Some(expected), Some(written)) if same_type(&expected, written, place) => None,
        _ if matches!(written.output, ReturnType::Default) => Some(written.ident.to_token_stream()),
        _ => Some(written.output.to_token_stream()),
    }
}

/// Gives the derivative the user's names, types and attributes.
pub fn adopt(mut derivative: Derivative, written: &Function) -> Derivative {
    let slots = Vec::from_iter(derivative.slots().iter().map(|(slot, ..)| *slot));
    let mut signature = written.sig.clone();
    for (index, (slot, param)) in slots.into_iter().zip(&mut signature.inputs).enumerate() {
        let (ty, name) = (types::of_param(param), bind_plainly(param, index));
        match slot {
            Slot::Primal { param } => {
                let param = &mut derivative.params[param];
                (param.ident, param.ty) = (name, ty);
            }
            Slot::Shadow { param, lane } => derivative.params[param].shadows[lane] = name,
            Slot::PackedShadows { param } => derivative.params[param].layout = Layout::Packed(name),
            Slot::Seed => match &mut derivative.output.layout {
                SeedLayout::Direct => derivative.output.seeds[0] = name,
                SeedLayout::Array(ident) | SeedLayout::Shared(ident) => *ident = name,
            },
        }
    }
    // The lanes that the prologue binds must not take a name of the user's.
    let hide = |lane: &mut syn::Ident| *lane = format_ident!("__{lane}");
    for param in &mut derivative.params {
        if let Layout::Packed(_) = param.layout {
            param.shadows.iter_mut().for_each(hide);
        }
    }
    if derivative.output.seeds.len() > 1 {
        derivative.output.seeds.iter_mut().for_each(hide);
    }
    signature.constness = None;
    derivative.signature = signature;
    derivative.vis = written.vis.clone();
    derivative.attrs.extend(written.attrs.iter().cloned());
    derivative
}

/// The derivative that `written` declares of a function that is out of sight. The primal's
/// signature is worked out backwards.
pub fn of_path(
    request: &Request,
    written: &Function,
    path: &ExprPath,
    report: &mut Report,
) -> syn::Result<Derivative> {
    let name = path.to_token_stream().to_string().replace(' ', "");
    let mut first_error = None;
    // The list may start with the result's activity, or imply it, or there is no result.
    let mut readings = vec![(1, true), (0, true), (0, false)];
    readings.extend(starts_const(request).then_some((1, false)));
    for (skip, returns) in readings {
        let Some(params) = read_params(request, written, skip, returns) else {
            continue;
        };
        let result = match returns.then(|| read_result(request, written, &params, skip)) {
            Some(None) => continue,
            result => result.flatten(),
        };
        let shape = Shape {
            name: name.clone(),
            params: params.into_iter().map(|(input, _)| input).collect(),
            result,
        };
        let attempt = |report: &mut Report| {
            let (path, source) = (path.clone(), Source::Elsewhere);
            let (name, primal) = (written.sig.ident.clone(), Primal { path, source });
            let expected = build(request, &shape, written, name, primal, report)?;
            adopt_if_same(expected, written)
        };
        match attempt(&mut Report::default()) {
            Ok(_) => return attempt(report),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        let seed = match request.mode {
            Mode::Forward => "",
            Mode::Reverse => ", and a last parameter takes the seed of an active result",
        };
        let message = format!(
            "this signature disagrees with its activities: it must have the parameters of `{name}`, each duplicated one followed by its shadow{seed}"
        );
        Error::new_spanned(&written.sig, message)
    }))
}

fn starts_const(request: &Request) -> bool {
    matches!(request.words.first(), Some(word) if word.kind == WordKind::Const)
}

/// The primal's parameters, each with whether it is `Active`, if the first `skip` words are the result's.
fn read_params(
    request: &Request,
    written: &Function,
    skip: usize,
    returns: bool,
) -> Option<Vec<(Input, bool)>> {
    let mut words = request.words.get(skip..)?.iter();
    let constant_result = skip > 0 && starts_const(request);
    let seeds = usize::from(request.mode == Mode::Reverse && returns && !constant_result);
    let all = Shape::of(written).params;
    let mut rest = all.get(..all.len().checked_sub(seeds)?)?;
    let mut params = Vec::new();
    while let [input, after @ ..] = rest {
        let by_value = is_active_by_value(request.mode, &input.ty);
        let (varies, shadows) = match &request.wrt {
            Some(names) => (names.iter().any(|it| input.is_called(it)), request.width()),
            None => match words.next()?.kind {
                WordKind::Dualv | WordKind::DualvOnly => (true, 1),
                kind => (kind != WordKind::Const, request.width()),
            },
        };
        rest = after.get(if varies && !by_value { shadows } else { 0 }..)?;
        params.push((input.clone(), varies && by_value));
    }
    words.next().is_none().then_some(params)
}

fn read_result(
    request: &Request,
    written: &Function,
    params: &[(Input, bool)],
    skip: usize,
) -> Option<Type> {
    use WordKind::{Active, Const, Dual, Duplicated};
    let kind = request.words[..skip].first().map(|word| word.kind);
    let value = matches!(kind, None | Some(Duplicated | Dual | Active));
    let is_wide = request.width() > 1;
    let returned = || types::of_result(&written.sig).cloned();
    let (holder, wrapped) = match (request.mode, kind) {
        (Mode::Forward, Some(Const)) => (returned()?, false),
        (Mode::Forward, _) => (returned()?, value || is_wide),
        (Mode::Reverse, Some(Const)) => (returned()?, params.iter().any(|(_, active)| *active)),
        (Mode::Reverse, _) => (types::of_param(written.sig.inputs.last()?), is_wide),
    };
    Some(match types::peel(&holder) {
        Type::Tuple(tuple) if wrapped => tuple.elems.first()?.clone(),
        Type::Array(array) if wrapped => (*array.elem).clone(),
        _ => holder,
    })
}
