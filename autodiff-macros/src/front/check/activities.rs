//! Matches an attribute's words to a function's parameters and result.

use crate::front::model::{Activity, Mode, types};
use crate::front::parse::{Dialect, Request, Word, WordKind, closest};
use crate::syntax::pretty;
use crate::syntax::report::{Report, counted, listed};
use proc_macro2::Span;
use syn::{Error, Ident, Type};

/// What activities are matched to: the parameters and result of a primal.
#[derive(Clone)]
pub struct Shape {
    pub name: String,
    pub params: Vec<Input>,
    pub result: Option<Type>,
}

#[derive(Clone)]
pub struct Input {
    /// Absent if the parameter is bound to a pattern.
    pub ident: Option<Ident>,
    pub ty: Type,
    pub passive: bool,
}

pub struct Assigned {
    pub params: Vec<Assignment>,
    /// Whether the derivative returns the primal's value.
    pub value: bool,
    pub active_result: bool,
}

#[derive(Clone, Copy)]
pub struct Assignment {
    pub activity: Activity,
    /// All lanes are in one slice.
    pub packed: bool,
}

/// A word that does not fit is reported and replaced by the one that would. `Err` is for a list
/// that cannot be lined up with the parameters.
pub fn assign(request: &Request, shape: &Shape, report: &mut Report) -> syn::Result<Assigned> {
    let (params, result) = match &request.activities.wrt {
        Some(names) => (
            by_name(request, names, shape)?,
            request.activities.words.first(),
        ),
        None => {
            let (params, result) = by_position(request, shape)?;
            (params.to_vec(), result)
        }
    };
    let params = (params.iter().zip(&shape.params))
        .map(|(word, input)| of_param(request, word, input, report))
        .collect();
    let (value, active_result) = of_result(request, result, shape, report);
    Ok(Assigned {
        params,
        value,
        active_result,
    })
}

fn by_position<'a>(
    request: &'a Request,
    shape: &Shape,
) -> syn::Result<(&'a [Word], Option<&'a Word>)> {
    let words = &request.activities.words[..];
    let (count, returns) = (shape.params.len(), shape.result.is_some());
    match (request.dialect, words) {
        (Dialect::Own, [result, params @ ..])
            if params.len() == count && (returns || result.kind == WordKind::Const) =>
        {
            return Ok((params, Some(result)));
        }
        (Dialect::Std, [params @ .., result]) if params.len() == count && returns => {
            return Ok((params, Some(result)));
        }
        _ if words.len() == count && (request.dialect == Dialect::Own || !returns) => {
            return Ok((words, None));
        }
        _ => {}
    }
    let (name, found) = (&shape.name, words.len());
    let has = counted(count, "parameter", "parameters");
    let needs = counted(count + usize::from(returns), "activity", "activities");
    let order = match (returns, request.dialect) {
        (false, _) => "one for each parameter, and none for a result",
        (true, Dialect::Own) => "the result's, then one for each parameter",
        (true, Dialect::Std) => "one for each parameter, then the result's",
    };
    let mut message = format!("`{name}` has {has}, so it needs {needs}, not {found}: {order}");
    let first = shape
        .params
        .iter()
        .filter(|input| !types::is_discrete(&input.ty))
        .find_map(|input| input.ident.as_ref());
    if let (Dialect::Own, Some(first)) = (request.dialect, first) {
        let mode = request.mode;
        message +=
            &format!("\nor name the parameters that vary: `#[autodiff({mode:?}, wrt({first}))]`");
    }
    Err(request.error(message))
}

/// The words that `wrt(..)` stands for.
fn by_name(request: &Request, names: &[Ident], shape: &Shape) -> syn::Result<Vec<Word>> {
    if let [_, extra, ..] = &request.activities.words[..] {
        let message = "`wrt(..)` replaces the parameters' activities; keep at most the result's";
        return Err(Error::new(extra.ident.span(), message));
    }
    let known: Vec<_> = shape
        .params
        .iter()
        .filter_map(|input| Some(input.ident.as_ref()?.to_string()))
        .collect();
    let unknown = names
        .iter()
        .filter(|name| !shape.params.iter().any(|input| input.is_called(name)));
    let errors = unknown.map(|name| {
        let advice = match closest(&name.to_string(), known.iter().map(String::as_str)) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None if known.is_empty() => String::new(),
            None => format!("; it has {}", listed(&known, "and")),
        };
        Error::new(
            name.span(),
            format!("`{}` has no parameter `{name}`{advice}", shape.name),
        )
    });
    if let Some(error) = errors.reduce(|mut all, error| {
        all.combine(error);
        all
    }) {
        return Err(error);
    }
    let word = |input: &Input| {
        let named = names.iter().find(|name| input.is_called(name));
        let (text, kind) = match named {
            None => ("Const", WordKind::Const),
            Some(_) if is_active_by_value(request.mode, &input.ty) => ("Active", WordKind::Active),
            Some(_) => ("Duplicated", WordKind::Duplicated),
        };
        Word {
            ident: Ident::new(text, named.map_or(request.span, Ident::span)),
            kind,
        }
    };
    Ok(shape.params.iter().map(word).collect())
}

/// Whether a varying parameter of this type is `Active` rather than `Duplicated`.
pub fn is_active_by_value(mode: Mode, ty: &Type) -> bool {
    mode == Mode::Reverse && types::reference(ty).is_none()
}

impl Input {
    /// A rule writes `_x` for an `x` that it does not read.
    pub fn is_called(&self, name: &Ident) -> bool {
        self.ident
            .as_ref()
            .is_some_and(|ident| ident == name || *ident == format!("_{name}"))
    }

    fn described(&self) -> String {
        self.ident
            .as_ref()
            .map_or("this parameter".to_owned(), |ident| format!("`{ident}`"))
    }
}

fn of_param(request: &Request, word: &Word, input: &Input, report: &mut Report) -> Assignment {
    use WordKind::*;
    let (mode, name, written) = (request.mode, input.described(), &word.ident);
    let ty = || pretty::ty(&input.ty);
    let by_value = is_active_by_value(mode, &input.ty);
    let (fitting, fitting_word) = match (by_value, mode, request.dialect) {
        (true, ..) => (Activity::Active, "Active"),
        (false, Mode::Forward, Dialect::Std) => (Activity::Duplicated, "Dual"),
        (false, ..) => (Activity::Duplicated, "Duplicated"),
    };
    let leave_out = match request.activities.wrt {
        Some(_) => "leave it out of `wrt(..)`",
        None => "write `Const`",
    };
    let packed = matches!(word.kind, Dualv | DualvOnly) && request.width() > 1;
    let (activity, mistake) = match word.kind {
        Const => (Activity::Const, None),
        _ if input.passive => (
            Activity::Const,
            Some(format!("{name} is `#[autodiff(passive)]`; {leave_out}")),
        ),
        _ if matches!(types::peel(&input.ty), Type::Ptr(_)) => (
            Activity::Const,
            Some(format!(
                "{name} is a raw pointer, whose extent is unknown; take a reference or a slice"
            )),
        ),
        _ if matches!(types::innermost(&input.ty), Type::ImplTrait(_)) => (
            Activity::Const,
            Some(format!(
                "{name} has an `impl Trait` type, which its shadow cannot repeat; name the type with a generic parameter, or {leave_out}"
            )),
        ),
        _ if types::is_discrete(&input.ty) => (
            Activity::Const,
            Some(format!(
                "{name} has the type `{}`, which has no derivative; {leave_out}",
                ty()
            )),
        ),
        _ if is_foreign(request, word.kind) => (
            fitting,
            Some(format!(
                "`{written}` is not an activity of {} mode; write `{fitting_word}` for {name}",
                mode_name(mode)
            )),
        ),
        ActiveOnly => (
            fitting,
            Some(format!(
                "`ActiveOnly` is for results: on a parameter the gradient would have no way out; write `{fitting_word}` for {name}"
            )),
        ),
        Active if !by_value => (
            fitting,
            Some(format!(
                "`Active` is for parameters passed by value, and {name} is a reference; write `Duplicated`"
            )),
        ),
        Active if request.dialect == Dialect::Std && request.width() > 1 => (
            fitting,
            Some(format!(
                "std returns one gradient for {name} whatever the width, so lanes would be lost; use `#[autodiff(Reverse, .., width = {})]`, which returns them all",
                request.width()
            )),
        ),
        Active => (Activity::Active, None),
        _ if by_value => (
            fitting,
            Some(format!(
                "in reverse mode `{written}` needs a reference to add the gradient into, and {name} is passed by value; write `Active`, or take `&{}`",
                ty()
            )),
        ),
        _ if packed && !is_slice(&input.ty) => (
            fitting,
            Some(format!(
                "`{written}` puts all lanes in one slice, and {name} is not a slice; write `Dual`"
            )),
        ),
        Duplicated | Dual | Dualv => (Activity::Duplicated, None),
        DuplicatedNoNeed | DualOnly | DuplicatedOnly | DualvOnly => {
            (Activity::DuplicatedNoNeed, None)
        }
    };
    let packed = packed && mistake.is_none();
    if let Some(message) = mistake {
        report.on(written, message);
    }
    Assignment { activity, packed }
}

/// Whether the value is returned, and whether the result is active.
fn of_result(
    request: &Request,
    word: Option<&Word>,
    shape: &Shape,
    report: &mut Report,
) -> (bool, bool) {
    use WordKind::*;
    let span: Span = word.map_or(request.span, |word| word.ident.span());
    let kind = word.map(|word| word.kind);
    let Some(ty) = &shape.result else {
        if kind.is_some_and(|kind| kind != Const) {
            report.at(
                span,
                format!(
                    "`{}` returns nothing; leave out the result's activity",
                    shape.name
                ),
            );
        }
        return (false, false);
    };
    if kind == Some(Const) {
        return (true, false);
    }
    if types::is_discrete(ty) || types::reference(ty).is_some() {
        let why = if !types::is_discrete(ty) {
            "is borrowed, so it cannot carry a derivative"
        } else {
            "has no derivative"
        };
        let advice = if word.is_some() {
            "write `Const` for it"
        } else {
            "write `Const` for it after the mode"
        };
        report.at(
            span,
            format!("the result `{}` {why}; {advice}", pretty::ty(ty)),
        );
        // A borrowed result would leave the stand-in's signature with a lifetime to guess.
        return (types::reference(ty).is_none(), false);
    }
    let Some(word) = word else {
        return (true, true);
    };
    let value = matches!(word.kind, Duplicated | Dual | Dualv | Active);
    let fitting = match (request.mode, request.dialect, value) {
        (Mode::Forward, Dialect::Own, true) => "Duplicated",
        (Mode::Forward, Dialect::Std, true) => "Dual",
        (Mode::Forward, Dialect::Std, false) => "DualOnly",
        (Mode::Reverse, _, true) => "Active",
        (Mode::Reverse, Dialect::Std, false) => "ActiveOnly",
        (_, Dialect::Own, false) => "DuplicatedNoNeed",
    };
    let written = &word.ident;
    if is_foreign(request, word.kind)
        && !(word.kind == ActiveOnly && request.dialect == Dialect::Own)
    {
        let mode = mode_name(request.mode);
        report.at(
            span,
            format!(
                "`{written}` is not an activity of {mode} mode; write `{fitting}` for the result"
            ),
        );
    } else if request.dialect == Dialect::Std
        && matches!(word.kind, Duplicated | DuplicatedOnly | DuplicatedNoNeed)
    {
        report.at(
            span,
            format!("std's attributes do not take `{written}` on a result; write `{fitting}`"),
        );
    } else if word.kind == Dualv && request.width() > 1 {
        report.at(
            span,
            "a `Dualv` result has room for one lane only; write `Dual`",
        );
    }
    (value, true)
}

/// Whether the word belongs to the other mode.
fn is_foreign(request: &Request, kind: WordKind) -> bool {
    use WordKind::*;
    let std = request.dialect == Dialect::Std;
    match request.mode {
        Mode::Forward => {
            matches!(kind, Active | ActiveOnly)
                || std && matches!(kind, Duplicated | DuplicatedOnly | DuplicatedNoNeed)
        }
        Mode::Reverse => {
            matches!(kind, Dualv | DualvOnly) || std && matches!(kind, Dual | DualOnly)
        }
    }
}

fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::Forward => "forward",
        Mode::Reverse => "reverse",
    }
}

fn is_slice(ty: &Type) -> bool {
    types::reference(ty)
        .is_some_and(|reference| matches!(types::peel(&reference.elem), Type::Slice(_)))
}
