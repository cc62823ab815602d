//! The compiled engine: tangent and adjoint loops for the numeric core, as plain Rust.

pub mod delegate;
mod frame;
pub mod kernel;
mod notes;
pub mod repeatable;
#[cfg(test)]
mod tests;
mod twins;

use super::timing::stage;
use crate::front::model::Derivative;
use crate::ir::{self, Decline, Detour, Program};
use crate::lift::Lifter;
use crate::lower::Request;
use crate::{ad, emit, lower, opt};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;

pub struct Compiled {
    pub body: TokenStream,
    /// What `AUTODIFF_EXPLAIN` says is stored.
    pub notes: String,
    /// Whether it has no counted loop, so that a caller's constant seeds and shadows can simplify it.
    pub is_inlinable: bool,
    pub calls_twins: bool,
}

pub fn derivative(lifter: &Lifter, derivative: &Derivative) -> Result<Compiled, Decline> {
    let request = request(lifter, derivative);
    retrying(|_| true, |detours| lower::lower(&request, detours))
}

fn request<'a>(lifter: &Lifter, derivative: &'a Derivative) -> Request<'a> {
    Request {
        derivative,
        home: lifter.scope(),
        twins: Rc::new(twins::Lifted::new(lifter, derivative, None)),
        most_variables: None,
    }
}

/// Attempts again for as long as a failure names a way round that is allowed.
fn retrying(
    is_allowed: fn(&Detour) -> bool,
    lower: impl Fn(&[Detour]) -> Result<lower::Entry, Decline>,
) -> Result<Compiled, Decline> {
    const MOST_ATTEMPTS: usize = 12;
    let (mut detours, mut causes) = (Vec::new(), Vec::<Decline>::new());
    loop {
        let reasons = Vec::from_iter(detours.iter().cloned().zip(causes.iter().cloned()));
        let entry = stage("lower", || lower(&detours));
        let decline = match entry.and_then(|entry| finish(entry, &reasons)) {
            Ok(compiled) => return Ok(compiled),
            Err(decline) => decline,
        };
        // What is outside the core may be left to the twin of the function that it is in.
        let is_open = |it: &&Detour| !detours.contains(it) && is_allowed(it);
        let next = decline.detours.iter().find(is_open).cloned();
        let is_cause = |it: &&Decline| it.detours.iter().any(|it| decline.detours.contains(it));
        let cause = causes.iter().find(is_cause).cloned().unwrap_or(decline);
        causes.push(cause.clone());
        match next.filter(|_| detours.len() < MOST_ATTEMPTS) {
            Some(detour) => detours.push(detour),
            None => return Err(cause),
        }
    }
}

/// `reasons` says why each function may have had to be called through its twin.
fn finish(entry: lower::Entry, reasons: &[(Detour, Decline)]) -> Result<Compiled, Decline> {
    let (mut program, result, twins) = (entry.program, entry.result, entry.twins);
    let reasons = reasons.iter().filter(|it| twins.contains(&it.0));
    stage("differentiate and optimise", || transform(&mut program))?;
    frame::check(&program)?;
    let body = stage("emit", || emit::program(&program, &result))?;
    Ok(Compiled {
        body: quote!(#[allow(warnings, unconditional_panic, arithmetic_overflow)] return #body;),
        notes: notes::of(&program, reasons),
        calls_twins: !twins.is_empty(),
        is_inlinable: !emit::gains_from_dispatch(&program),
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
    opt::clean(program);
    ad::choose_leaders(program);
    loop {
        opt::prepare(program);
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
