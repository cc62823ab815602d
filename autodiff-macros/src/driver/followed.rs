//! Derivatives whose active values reach code that has no twin.
//!
//! The compiled engine can often read that code where it stands. Otherwise the derivative is taken of a copy.

use super::call_site::{Input, Twin, primal_for_checks};
use super::compile::Compiled;
use super::expand;
use super::timing::stage;
use crate::follow::{Crossing, Direction, Mirror, Passed, Plan, Root, Spelt};
use crate::front::model::{Derivative, Item, types};
use crate::ir::Decline;
use crate::lift::{Extent, Lifter};
use crate::names::keeping_names_apart;
use crate::syntax::report::Raise;
use crate::syntax::{self, local};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::rc::Rc;

pub fn plan(root: Option<Root>) -> Option<Rc<Plan>> {
    stage("follow calls", || Plan::of(root?).map(Rc::new))
}

pub fn plan_of(input: &Input) -> Option<Rc<Plan>> {
    plan(Root::closure(&input.closure, input.scope))
}

/// The compiled derivative, if it needs no copy and no twin that is missing.
pub fn in_place(plan: &Plan, attempt: impl Fn() -> Result<Compiled, Decline>) -> Option<Compiled> {
    // Guards fall back on the twin.
    let attempt = || attempt().ok().filter(|it| it.guards.is_empty());
    // Only the compiled engine can tell that the values are passive after all, so that the real code runs.
    let as_it_is = (!plan.is_certain).then(attempt).flatten();
    let is_worth_reading = !plan.enters_published_crates() || plan.is_blocked();
    as_it_is.or_else(|| is_worth_reading.then(|| plan.in_place(attempt))?)
}

/// Whether the values that have derivatives are of types that the runtime can walk.
pub fn has_only_marked_shadows(plan: &Plan, derivative: &Derivative) -> bool {
    let result = derivative
        .output
        .ty
        .iter()
        .filter(|_| derivative.output.active);
    let mut types = derivative.varying().map(|it| &it.ty).chain(result);
    !types.any(|it| plan.follows_type(syntax::replace_self(it, derivative.place.self_ty())))
}

/// A derivative that calls its copy: its declaration, its body, and whether the lifted engine has taken the copy.
pub fn by_copy(
    plan: &Plan,
    lifter: &Lifter,
    derivative: &Derivative,
) -> Option<(Derivative, TokenStream, bool)> {
    plan.has_copies().then_some(())?;
    let (mirror, home) = (
        stage("follow calls", || Mirror::of(plan, derivative.span)),
        lifter.scope(),
    );
    let (entry, callee) = (mirror.entry.clone()?, Mirror::path_of_entry(plan)?);
    let (copies, is_lifted) = keeping_names_apart(|| {
        let scope = home.with_generated(&mirror.unit);
        let mut lifter = Lifter::new(&mirror.unit, scope).at(&Item::Derivative(entry.clone()));
        lifter.copies = Some(Extent::All);
        let written = expand::derivative(&lifter, &entry);
        let extent = match written.calls_twins {
            true => Extent::All,
            false if has_only_marked_shadows(plan, derivative) => Extent::Nothing,
            false => Extent::Types,
        };
        let copies = expand::copies(&mirror.unit, scope, extent, Some((entry, written.tokens)));
        (TokenStream::from_iter(copies), written.is_lifted)
    });

    let derivative = match is_lifted && is_generic(derivative) {
        true => lifter.derivative(derivative).0,
        false => derivative.clone(),
    };
    let (mut crossing, result) = (Crossing::new(plan), local("result"));
    let spelt = |ty: &syn::Type| Spelt::new(ty, home, derivative.place.self_ty());
    let passed = Vec::from_iter(
        derivative
            .slots()
            .iter()
            .map(|(_, name, ty)| crossing.argument(name, &spelt(ty))),
    );
    let (before, arguments, after) = (
        passed.iter().map(|it| &it.before),
        passed.iter().map(|it| &it.argument),
        passed.iter().map(|it| &it.after),
    );
    let returned = types::of_result(&derivative.signature)
        .map(|ty| crossing.moved(quote!(#result), &spelt(ty), Direction::ToReal));
    let (functions, generics) = (
        crossing.into_functions(),
        types::turbofish(&derivative.signature),
    );
    let body = quote! {
        #copies
        #functions
        #(#before)*
        let #result = #callee #generics(#(#arguments),*);
        #(#after)*
        #returned
    };
    Some((derivative, body, is_lifted))
}

/// An expression that runs the twin of a copy of the primal, and gives `watcher` back if it can.
///
/// The copy takes as long to build as the derivative's own, so only a crate that checks the derivative gets one.
pub fn watched(
    plan: &Plan,
    lifter: &Lifter,
    derivative: &Derivative,
    watcher: &Ident,
) -> Option<TokenStream> {
    let (home, name) = (lifter.scope(), derivative.name().to_string());
    let checks = home.krate().items_mentioning(|it| it == "check_derivative");
    (checks.iter().any(|it| it.mentions(&name)) && !is_generic(derivative)).then_some(())?;

    (plan.has_copies() && plan.refusal(derivative.span).is_none()).then_some(())?;
    let (mirror, callee) = (
        Mirror::of(plan, derivative.span),
        Mirror::path_of_entry(plan)?,
    );
    let entry = mirror.entry.clone()?;
    let copies = keeping_names_apart(|| {
        let scope = home.with_generated(&mirror.unit);
        let lifter = Lifter::new(&mirror.unit, scope).at(&Item::Derivative(entry.clone()));
        // It stands in the place of the derivative's copy.
        let companion = primal_for_checks(&lifter, &entry, Twin::Own { is_lifted: true })?;
        let written = Some((entry, quote!(#[inline] #companion)));
        Some(expand::copies(&mirror.unit, scope, Extent::All, written))
    })?;
    let (mut crossing, private) = (Crossing::new(plan), syntax::runtime::private());
    let spelt = |ty: &syn::Type| Spelt::new(ty, home, derivative.place.self_ty());
    let slots = derivative.slots().into_iter();
    let passed = slots.map(|(_, name, ty)| crossing.argument(name, &spelt(&ty)));
    let (before, arguments): (Vec<_>, Vec<_>) = passed.map(|it| (it.before, it.argument)).unzip();
    let functions = crossing.into_functions();
    Some(quote!({
        #(#copies)*
        #functions
        #(#before)*
        #callee(#(#arguments,)* #private::check::Trial::watched_by(#watcher)).1.watcher
    }))
}

pub fn is_generic(derivative: &Derivative) -> bool {
    let owner = derivative.place.owner.as_ref();
    syntax::is_generic(&derivative.signature)
        || owner.is_some_and(|it| !it.generics.params.is_empty())
}

/// What a call-site macro does with its point.
#[derive(Clone, Copy)]
pub enum Point {
    Read,
    /// The second part of its result is shaped like the point.
    Gradient {
        parts: usize,
    },
    /// Its result keeps the point's type.
    Kept,
}

/// What `compute` makes of a call-site macro's closure, which calls copies where it has to.
///
/// The code reads `__point`. `compute` also says whether it calls twins.
pub fn closure(
    plan: Option<&Plan>,
    input: &Input,
    point: Point,
    compute: impl FnOnce(&Input) -> (TokenStream, bool),
) -> TokenStream {
    let span = input.closure.inputs_begin.span;
    match (
        plan.filter(|it| it.has_copies()),
        plan.and_then(|it| it.refusal(span)),
    ) {
        (_, Some(error)) => error.raised(),
        (None, None) => compute(input).0,
        (Some(plan), None) => {
            closure_by_copy(plan, input, point, compute).unwrap_or_else(|it| it.raised())
        }
    }
}

fn closure_by_copy(
    plan: &Plan,
    input: &Input,
    usage: Point,
    compute: impl FnOnce(&Input) -> (TokenStream, bool),
) -> syn::Result<TokenStream> {
    let (mirror, mut crossing) = (
        stage("follow calls", || {
            Mirror::of(plan, input.closure.inputs_begin.span)
        }),
        Crossing::new(plan),
    );
    let (point, name) = (
        Spelt::new(&input.ty, input.scope, None),
        quote::format_ident!("__point"),
    );
    let moves_point = crossing.names_a_copy(&point);
    if moves_point && matches!(usage, Point::Kept) {
        let message = "this macro keeps its point, so the point's type needs `#[autodiff]`, and so do the types in it and their `impl` blocks; or take a slice, and make the value inside the closure";
        return Err(syn::Error::new_spanned(&input.ty, message));
    }
    let mut closure = input.closure.clone();
    let captures = crossing.captures(&mut closure);
    let (captures, declarations) = (captures.before, captures.declarations);
    let closure = Mirror::closure(plan, &closure)?;
    let (result, mut items) = keeping_names_apart(|| {
        let scope = input.scope.with_generated(&mirror.unit);
        let (result, calls_twins) = compute(&Input {
            declarations,
            ..input.with(closure, scope)
        });
        let extent = match calls_twins {
            true => Extent::All,
            false if moves_point => Extent::Types,
            false => Extent::Nothing,
        };
        (
            result,
            expand::copies(&mirror.unit, scope, extent, None).into_iter(),
        )
    });
    let (module, imports) = (items.next(), items);
    let Passed {
        before, argument, ..
    } = crossing.argument(&name, &point);
    let rebound = moves_point.then(|| quote!(#before let #name = #argument;));
    let mut result = quote!({ #rebound { #(#imports)* #result } });
    if let (Point::Gradient { parts }, true) = (usage, moves_point) {
        let parts = Vec::from_iter((0..parts).map(|it| local(&format!("part{it}"))));
        let slopes = &parts[1];
        let real = crossing.owned(
            quote!(&#slopes),
            &Spelt::new(input.target(), input.scope, None),
            Direction::ToReal,
        );
        result = quote!({ let (#(#parts,)*) = #result; let #slopes = #real; (#(#parts,)*) });
    }
    let functions = crossing.into_functions();
    Ok(quote!({ #module #functions #captures #result }))
}
