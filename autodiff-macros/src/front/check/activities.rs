//! Matches an attribute's words to a function's parameters and result.

use crate::front::model::{Activity, Mode, types};
use crate::front::parse::{Dialect, Request, Word, WordKind, closest};
use crate::syntax::pretty;
use crate::syntax::report::{Report, counted, listed};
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
    let (params, result) = match &request.wrt {
        Some(names) => (by_name(request, names, shape)?, request.words.first()),
        None => by_position(request, shape)?,
    };
    let pairs = params.iter().zip(&shape.params);
    let params = Vec::from_iter(pairs.map(|(word, input)| of_param(request, word, input, report)));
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
) -> syn::Result<(Vec<Word>, Option<&'a Word>)> {
    let words = &request.words[..];
    let (count, returns) = (shape.params.len(), shape.result.is_some());
    let (params, result) = match (request.dialect, words) {
        (Dialect::Own, [result, params @ ..])
            if params.len() == count && (returns || result.kind == WordKind::Const) =>
        {
            (params, Some(result))
        }
        (Dialect::Std, [params @ .., result]) if params.len() == count && returns => {
            (params, Some(result))
        }
        _ if words.len() == count && (!request.is_std() || !returns) => (words, None),
        _ => return Err(wrong_count(request, shape)),
    };
    Ok((params.to_vec(), result))
}

fn wrong_count(request: &Request, shape: &Shape) -> Error {
    let (count, returns) = (shape.params.len(), shape.result.is_some());
    let (name, found) = (&shape.name, request.words.len());
    let has = counted(count, "parameter", "parameters");
    let needs = counted(count + usize::from(returns), "activity", "activities");
    let order = match (returns, request.dialect) {
        (false, _) => "one for each parameter, and none for a result",
        (true, Dialect::Own) => "the result's, then one for each parameter",
        (true, Dialect::Std) => "one for each parameter, then the result's",
    };
    let mut message = format!("`{name}` has {has}, so it needs {needs}, not {found}: {order}");
    let mut continuous = shape.params.iter().filter(|it| !types::is_discrete(&it.ty));
    let first = continuous.find_map(|input| input.ident.as_ref());
    if let (Dialect::Own, Some(first)) = (request.dialect, first) {
        let mode = request.mode;
        message +=
            &format!("\nor name the parameters that vary: `#[autodiff({mode:?}, wrt({first}))]`");
    }
    request.error(message)
}

/// The words that `wrt(..)` stands for.
fn by_name(request: &Request, names: &[Ident], shape: &Shape) -> syn::Result<Vec<Word>> {
    if let [_, extra, ..] = &request.words[..] {
        let message = "`wrt(..)` replaces the parameters' activities; keep at most the result's";
        return Err(Error::new(extra.ident.span(), message));
    }
    let known = shape.params.iter().filter_map(|input| input.ident.as_ref());
    let known: Vec<_> = known.map(Ident::to_string).collect();
    let is_unknown = |name: &&Ident| !shape.params.iter().any(|input| input.is_called(name));
    let mut errors = names.iter().filter(is_unknown).map(|name| {
        let advice = match closest(&name.to_string(), known.iter().map(String::as_str)) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None if known.is_empty() => String::new(),
            None => format!("; it has {}", listed(&known, "and")),
        };
        let message = format!("`{}` has no parameter `{name}`{advice}", shape.name);
        Error::new(name.span(), message)
    });
    if let Some(mut first) = errors.next() {
        first.extend(errors);
        return Err(first);
    }
    let word = |input: &Input| {
        let named = names.iter().find(|name| input.is_called(name));
        let (text, kind) = match named {
            None => ("Const", WordKind::Const),
            Some(_) if is_active_by_value(request.mode, &input.ty) => ("Active", WordKind::Active),
            Some(_) => ("Duplicated", WordKind::Duplicated),
        };
        let ident = Ident::new(text, named.map_or(request.span, Ident::span));
        Word { ident, kind }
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
        matches!(&self.ident, Some(ident) if ident == name || *ident == format!("_{name}"))
    }

    fn described(&self) -> String {
        let quoted = self.ident.as_ref().map(|ident| format!("`{ident}`"));
        quoted.unwrap_or("this parameter".to_owned())
    }
}

fn of_param(request: &Request, word: &Word, input: &Input, report: &mut Report) -> Assignment {
    use WordKind::*;
    let mut packed = false;
    let fitting = match is_active_by_value(request.mode, &input.ty) {
        true => Activity::Active,
        false => Activity::Duplicated,
    };
    let activity = if word.kind == Const {
        Activity::Const
    } else if let Some(message) = why_constant(request, input) {
        report.on(&word.ident, message);
        Activity::Const
    } else if let Some(message) = why_unfit(request, word, input) {
        report.on(&word.ident, message);
        fitting
    } else {
        packed = is_packed(request, word);
        match word.kind {
            DuplicatedNoNeed | DualOnly | DuplicatedOnly | DualvOnly => Activity::DuplicatedNoNeed,
            _ => fitting,
        }
    };
    Assignment { activity, packed }
}

/// The message for a parameter that cannot vary at all.
fn why_constant(request: &Request, input: &Input) -> Option<String> {
    let name = input.described();
    let leave_out = match request.wrt {
        Some(_) => "leave it out of `wrt(..)`",
        None => "write `Const`",
    };
    Some(if input.passive {
        format!("{name} is `#[autodiff(passive)]`; {leave_out}")
    } else if matches!(types::peel(&input.ty), Type::Ptr(_)) {
        format!("{name} is a raw pointer, whose extent is unknown; take a reference or a slice")
    } else if matches!(types::innermost(&input.ty), Type::ImplTrait(_)) {
        format!(
            "{name} has an `impl Trait` type, which its shadow cannot repeat; name the type with a generic parameter, or {leave_out}"
        )
    } else if types::is_discrete(&input.ty) {
        let ty = pretty::ty(&input.ty);
        format!("{name} has the type `{ty}`, which has no derivative; {leave_out}")
    } else {
        return None;
    })
}

/// The message for a parameter that can vary, but not under this word.
fn why_unfit(request: &Request, word: &Word, input: &Input) -> Option<String> {
    let (name, written, width) = (input.described(), &word.ident, request.width());
    let by_value = is_active_by_value(request.mode, &input.ty);
    let fitting = match (by_value, request.mode, request.dialect) {
        (true, ..) => "Active",
        (false, Mode::Forward, Dialect::Std) => "Dual",
        (false, ..) => "Duplicated",
    };
    Some(match word.kind {
        kind if is_foreign(request, kind) => wrong_mode(request, word, fitting, &name),
        WordKind::ActiveOnly => format!(
            "`ActiveOnly` is for results: on a parameter the gradient would have no way out; write `{fitting}` for {name}"
        ),
        WordKind::Active if !by_value => format!(
            "`Active` is for parameters passed by value, and {name} is a reference; write `Duplicated`"
        ),
        WordKind::Active if request.is_std() && width > 1 => format!(
            "std returns one gradient for {name} whatever the width, so lanes would be lost; use `#[autodiff(Reverse, .., width = {width})]`, which returns them all"
        ),
        WordKind::Active => return None,
        _ if by_value => format!(
            "in reverse mode `{written}` needs a reference to add the gradient into, and {name} is passed by value; write `Active`, or take `&{}`",
            pretty::ty(&input.ty)
        ),
        _ if is_packed(request, word) && !is_slice(&input.ty) => format!(
            "`{written}` puts all lanes in one slice, and {name} is not a slice; write `Dual`"
        ),
        _ => return None,
    })
}

fn is_packed(request: &Request, word: &Word) -> bool {
    matches!(word.kind, WordKind::Dualv | WordKind::DualvOnly) && request.width() > 1
}

/// Whether the value is returned, and whether the result is active.
fn of_result(
    request: &Request,
    word: Option<&Word>,
    shape: &Shape,
    report: &mut Report,
) -> (bool, bool) {
    use WordKind::*;
    let span = word.map_or(request.span, |word| word.ident.span());
    let kind = word.map(|word| word.kind);
    let Some(ty) = &shape.result else {
        if kind.is_some_and(|kind| kind != Const) {
            let name = &shape.name;
            let message = format!("`{name}` returns nothing; leave out the result's activity");
            report.at(span, message);
        }
        return (false, false);
    };
    if kind == Some(Const) {
        return (true, false);
    }
    if types::is_discrete(ty) || types::reference(ty).is_some() {
        let why = match types::is_discrete(ty) {
            true => "has no derivative",
            false => "is borrowed, so it cannot carry a derivative",
        };
        let (shown, position) = (pretty::ty(ty), word.map_or(" after the mode", |_| ""));
        let message = format!("the result `{shown}` {why}; write `Const` for it{position}");
        report.at(span, message);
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
    let message = match word.kind {
        ActiveOnly if !request.is_std() => return (value, true),
        kind if is_foreign(request, kind) => wrong_mode(request, word, fitting, "the result"),
        Duplicated | DuplicatedOnly | DuplicatedNoNeed if request.is_std() => {
            format!("std's attributes do not take `{written}` on a result; write `{fitting}`")
        }
        Dualv if request.width() > 1 => {
            "a `Dualv` result has room for one lane only; write `Dual`".to_owned()
        }
        _ => return (value, true),
    };
    report.at(span, message);
    (value, true)
}

/// Whether the word belongs to the other mode.
fn is_foreign(request: &Request, kind: WordKind) -> bool {
    use WordKind::*;
    match kind {
        Const => false,
        Active | ActiveOnly => request.mode == Mode::Forward,
        Dualv | DualvOnly => request.mode == Mode::Reverse,
        Dual | DualOnly => request.is_std() && request.mode == Mode::Reverse,
        Duplicated | DuplicatedOnly | DuplicatedNoNeed => {
            request.is_std() && request.mode == Mode::Forward
        }
    }
}

fn wrong_mode(request: &Request, word: &Word, fitting: &str, subject: &str) -> String {
    let (written, mode) = (&word.ident, format!("{:?}", request.mode).to_lowercase());
    format!("`{written}` is not an activity of {mode} mode; write `{fitting}` for {subject}")
}

fn is_slice(ty: &Type) -> bool {
    types::reference(ty).is_some_and(|it| matches!(types::peel(&it.elem), Type::Slice(_)))
}
