//! The compiled engine: tangent and adjoint loops for the numeric core, as plain Rust.

pub mod delegate;
mod frame;
pub mod kernel;
mod notes;
pub mod repeatable;
pub mod sparse;
#[cfg(test)]
mod tests;
mod twins;

pub use notes::Part;

use super::timing::stage;
use crate::front::model::{Derivative, Item};
use crate::ir::{self, Decline, Detour, Program};
use crate::lift::Lifter;
use crate::lower::Request;
use crate::{ad, emit, lower, opt, syntax};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;

pub struct Compiled {
    pub body: TokenStream,
    /// What `AUTODIFF_EXPLAIN` says is stored.
    pub notes: String,
    pub parts: Vec<Part>,
    /// Whether it has no counted loop, so that a caller's constant seeds and shadows can simplify it.
    pub is_inlinable: bool,
    pub calls_twins: bool,
    /// What must hold of the arguments. Where it does not, the lifted engine takes the call.
    pub guards: Vec<TokenStream>,
}

pub fn derivative(lifter: &Lifter, derivative: &Derivative) -> Result<Compiled, Decline> {
    let request = request(lifter, derivative);
    retrying(
        &|it| may_take(lifter, it),
        |detours| lower::lower(&request, detours),
        &finish,
    )
}

/// Where unmarked code is followed in place, it has no twins, and nor have the closures that may call it.
fn may_take(lifter: &Lifter, detour: &Detour) -> bool {
    let takes_code = |item: &Item| {
        let signature = match item {
            Item::Function(it) => &it.sig,
            Item::Rules(it) => &it.primal.sig,
            _ => return true,
        };
        syntax::is_generic(signature)
            || syntax::mentions(signature, |it| it == "dyn")
            || syntax::mentions(&signature.inputs, |it| it == "fn")
    };
    match (&lifter.in_place, detour) {
        (None, _) | (_, Detour::Models | Detour::Receiver(_)) => true,
        (Some(plan), &Detour::Twin(id)) => {
            id.is_in_marked_code()
                && !plan.follows(id)
                && !id.item().is_none_or(|it| takes_code(&it))
        }
        (Some(_), Detour::Unseen(..)) => false,
    }
}

fn request<'a>(lifter: &Lifter, derivative: &'a Derivative) -> Request<'a> {
    Request {
        derivative,
        home: lifter.scope(),
        twins: Rc::new(twins::Lifted::new(lifter, derivative, None)),
        most_variables: None,
    }
}

/// Takes a lowered derivative the rest of the way. It is told why each twin had to be called.
type Finish<'a> = &'a dyn Fn(lower::Entry, &[(Detour, Decline)]) -> Result<Compiled, Decline>;

/// Attempts again for as long as a failure names a way round that is allowed.
fn retrying(
    is_allowed: &dyn Fn(&Detour) -> bool,
    lower: impl Fn(&[Detour]) -> Result<lower::Entry, Decline>,
    finish: Finish,
) -> Result<Compiled, Decline> {
    let attempt = |detours: &[_], reasons: &[_]| attempt(&lower, finish, detours, reasons);
    let first = match attempt(&[], &[]) {
        Ok(compiled) => return Ok(compiled),
        Err(decline) => decline,
    };
    // Models come second, since passive code is best left to the library itself.
    let modelled = first.detours.contains(&Detour::Models).then(|| {
        let start = vec![Detour::Models];
        attempt(&start, &[])
            .map(|it| (it, 0))
            .or_else(|decline| with_detours(is_allowed, &attempt, start, decline))
    });
    match modelled {
        Some(Ok((compiled, 0))) => Ok(compiled),
        None => with_detours(is_allowed, &attempt, Vec::new(), first).map(|it| it.0),
        Some(modelled) => match (
            modelled,
            with_detours(is_allowed, &attempt, Vec::new(), first),
        ) {
            (Ok(a), Ok(b)) => Ok(if a.1 <= b.1 { a.0 } else { b.0 }),
            (Ok((only, _)), _) | (_, Ok((only, _))) => Ok(only),
            (Err(decline), _) => Err(decline),
        },
    }
}

/// Adds to the detours, starting from the failure that they gave. It also says how many it added.
fn with_detours(
    is_allowed: &dyn Fn(&Detour) -> bool,
    attempt: &impl Fn(&[Detour], &[(Detour, Decline)]) -> Result<Compiled, Decline>,
    mut detours: Vec<Detour>,
    mut decline: Decline,
) -> Result<(Compiled, usize), Decline> {
    const MOST_ATTEMPTS: usize = 12;
    let mut reasons: Vec<(Detour, Decline)> = Vec::new();
    loop {
        // What is outside the core may be left to the twin of the function that it is in.
        decline.detours.retain(|it| *it != Detour::Models);
        let next = decline
            .detours
            .iter()
            .find(|it| !detours.contains(it) && is_allowed(it))
            .cloned();
        // If the call of a twin has failed, the cause is still what asked for that twin.
        let is_call_of = |detour: &Detour| {
            let call = detour.name().zip(decline.culprit.as_ref());
            call.is_some_and(|(name, culprit)| culprit.calls(&name))
        };
        let earlier = reasons.iter().find(|it| is_call_of(&it.0));
        let cause = earlier.map_or(decline.clone(), |it| it.1.clone());
        let Some(detour) = next.filter(|_| reasons.len() < MOST_ATTEMPTS) else {
            return Err(cause);
        };
        detours.push(detour.clone());
        reasons.push((detour, cause));
        match attempt(&detours, &reasons) {
            Ok(compiled) => return Ok((compiled, reasons.len())),
            Err(next) => decline = next,
        }
    }
}

fn attempt(
    lower: &impl Fn(&[Detour]) -> Result<lower::Entry, Decline>,
    finish: Finish,
    detours: &[Detour],
    reasons: &[(Detour, Decline)],
) -> Result<Compiled, Decline> {
    let entry = stage("lower", || lower(detours))?;
    let wants_models = entry.wants_models;
    finish(entry, reasons).map_err(|mut decline| {
        decline
            .detours
            .extend(wants_models.then_some(Detour::Models));
        decline
    })
}

/// `reasons` says why each function may have had to be called through its twin.
fn finish(entry: lower::Entry, reasons: &[(Detour, Decline)]) -> Result<Compiled, Decline> {
    let (mut program, result, twins) = (entry.program, entry.result, entry.twins);
    stage("differentiate and optimise", || transform(&mut program))?;
    if entry.has_journal {
        opt::pin_ends(&mut program);
    }

    let body = stage("emit", || emit::program(&program, &result))?;
    let body = frame::with_room(&program, body);
    Ok(Compiled {
        body: quote!(#[allow(warnings, unconditional_panic, arithmetic_overflow)] return #body;),
        notes: notes::storage(&program),
        parts: notes::parts(&twins, reasons),
        calls_twins: !twins.is_empty(),
        guards: entry.guards,
        is_inlinable: emit::is_inlinable(&program),
    })
}

fn transform(program: &mut Program) -> Result<(), Decline> {
    opt::remove_jumps(program);
    verified(program)?;
    differentiate(program)?;
    opt::finish(program);
    verified(program)
}

/// Replaces the regions from the inside out, tidying each before it is differentiated.
fn differentiate(program: &mut Program) -> Result<(), Decline> {
    ad::settle_refusals(program);
    opt::clean(program);
    ad::choose_leaders(program);
    loop {
        opt::prepare(program)?;
        ad::advance_seeds(program);
        opt::lighten_loops(program);
        ad::differentiate_innermost(&mut program.symbols, &mut program.body)?;
        if ad::is_finished(program) {
            return Ok(());
        }
        opt::split_lanes(program)?;
    }
}

fn verified(program: &Program) -> Result<(), Decline> {
    ir::verify(program)
        .map_err(|fault| Decline::whole(&format!("its lowered form is faulty: {fault}")))
}
