//! Makes a derivative from a signature that the user spelt out.

use super::activities::{Input, Shape, assign, is_active_by_value};
use super::declare::{bound_name, build, immutable};
use super::same::same_type;
use crate::front::model::{
    Derivative, Function, Layout, Mode, Primal, SeedLayout, Slot, Source, types,
};
use crate::front::parse::{Request, WordKind};
use crate::syntax::pretty;
use crate::syntax::report::Report;
use quote::{ToTokens, quote};
use syn::{Error, ExprPath, FnArg, Ident, ReturnType, Signature, Type, parse_quote};

/// The derivative of `function` that `written` declares.
pub fn of_function(
    request: &Request,
    written: &Function,
    function: &Function,
    primal: Primal,
    report: &mut Report,
) -> syn::Result<Derivative> {
    let expected = expected(request, written, function, primal, report)?;
    adopt_if_same(expected, written)
}

fn adopt_if_same(expected: Derivative, written: &Function) -> syn::Result<Derivative> {
    match difference(&expected, &written.sig) {
        None => Ok(adopt(expected, written)),
        Some(at) => Err(mismatch(at, &expected.signature)),
    }
}

/// The derivative that the activities ask for, under the written name.
pub fn expected(
    request: &Request,
    written: &Function,
    function: &Function,
    primal: Primal,
    report: &mut Report,
) -> syn::Result<Derivative> {
    let shape = Shape::of(function);
    let assigned = assign(request, &shape, report)?;
    build(
        request,
        &shape,
        assigned,
        function,
        written.sig.ident.clone(),
        primal,
    )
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
    let shadows = assigned
        .params
        .iter()
        .filter(|it| it.activity.has_shadow())
        .count();
    let seeds = usize::from(request.mode == Mode::Reverse && assigned.active_result);
    let primal = Primal {
        path: function.path(),
        source: Source::Elsewhere,
    };
    written.sig.inputs.len() >= function.sig.inputs.len() + shadows + seeds
        && of_function(request, written, function, primal, &mut report).is_ok()
        && report.is_empty()
}

pub fn mismatch(at: impl ToTokens, expected: &Signature) -> Error {
    let message = format!(
        "this signature disagrees with its activities, which give\n    {}",
        pretty::signature(expected)
    );
    Error::new_spanned(at, message)
}

/// The first part of `written` that is not as expected.
pub fn difference(expected: &Derivative, written: &Signature) -> Option<proc_macro2::TokenStream> {
    let (slots, place) = (expected.slots(), &expected.place);
    if slots.len() != written.inputs.len() {
        let mut parameters = quote!();
        written
            .paren_token
            .surround(&mut parameters, |inside| written.inputs.to_tokens(inside));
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
    let slots: Vec<_> = derivative
        .slots()
        .into_iter()
        .map(|(slot, ..)| slot)
        .collect();
    let mut signature = written.sig.clone();
    for (index, (slot, param)) in slots.into_iter().zip(&mut signature.inputs).enumerate() {
        let name = bound_name(param).unwrap_or_else(|| quote::format_ident!("__arg{index}"));
        let ty = types::of_param(param);
        match param {
            FnArg::Receiver(receiver) => *receiver = immutable(receiver.clone()),
            FnArg::Typed(typed) => typed.pat = parse_quote!(#name),
        }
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
    let packed = derivative
        .params
        .iter_mut()
        .filter(|param| matches!(param.layout, Layout::Packed(_)));
    let seeds = Some(&mut derivative.output.seeds).filter(|seeds| seeds.len() > 1);
    for lane in packed
        .map(|param| &mut param.shadows)
        .chain(seeds)
        .flatten()
    {
        *lane = quote::format_ident!("__{lane}");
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
    let starts_const = request
        .activities
        .words
        .first()
        .is_some_and(|word| word.kind == WordKind::Const);
    let readings = [(1, true), (0, true), (0, false)]
        .into_iter()
        .chain(starts_const.then_some((1, false)));
    for (skip, returns) in readings {
        let Some(params) = read_params(request, written, skip, returns) else {
            continue;
        };
        let result = if returns {
            read_result(request, written, &params, skip)
        } else {
            None
        };
        if result.is_some() != returns {
            continue;
        }
        let params = params.into_iter().map(|(input, _)| input).collect();
        let shape = Shape {
            name: name.clone(),
            params,
            result,
        };
        let attempt = |report: &mut Report| {
            let primal = Primal {
                path: path.clone(),
                source: Source::Elsewhere,
            };
            let assigned = assign(request, &shape, report)?;
            let expected = build(
                request,
                &shape,
                assigned,
                written,
                written.sig.ident.clone(),
                primal,
            )?;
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

/// The primal's parameters, each with whether it is `Active`, if the first `skip` words are the result's.
fn read_params(
    request: &Request,
    written: &Function,
    skip: usize,
    returns: bool,
) -> Option<Vec<(Input, bool)>> {
    let words = &request.activities.words;
    let constant_result = words
        .get(..skip)?
        .iter()
        .any(|word| word.kind == WordKind::Const);
    let seeds = usize::from(request.mode == Mode::Reverse && returns && !constant_result);
    let all = Shape::of(written).params;
    let mut rest = all.get(..all.len().checked_sub(seeds)?)?;
    let mut words = words[skip..].iter();
    let mut params = Vec::new();
    while let [input, after @ ..] = rest {
        let by_value = is_active_by_value(request.mode, &input.ty);
        let (varies, shadows) = match &request.activities.wrt {
            Some(names) => (
                names.iter().any(|name: &Ident| input.is_called(name)),
                request.width(),
            ),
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
    let kind = request.activities.words[..skip]
        .first()
        .map(|word| word.kind);
    let value = matches!(
        kind,
        None | Some(WordKind::Duplicated | WordKind::Dual | WordKind::Active)
    );
    let returned = || types::of_result(&written.sig).cloned();
    let (holder, wrapped) = match (request.mode, kind) {
        (Mode::Forward, Some(WordKind::Const)) => (returned()?, false),
        (Mode::Forward, _) => (returned()?, value || request.width() > 1),
        (Mode::Reverse, Some(WordKind::Const)) => {
            (returned()?, params.iter().any(|(_, active)| *active))
        }
        (Mode::Reverse, _) => (
            types::of_param(written.sig.inputs.last()?),
            request.width() > 1,
        ),
    };
    Some(match types::peel(&holder) {
        Type::Tuple(tuple) if wrapped => tuple.elems.first()?.clone(),
        Type::Array(array) if wrapped => (*array.elem).clone(),
        _ => holder,
    })
}
