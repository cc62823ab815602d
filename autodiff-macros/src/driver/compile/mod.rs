//! The compiled engine: tangent and adjoint loops for the numeric core, as plain Rust.

pub mod delegate;
mod frame;
pub mod kernel;
mod notes;
pub mod repeatable;
#[cfg(test)]
mod tests;

use crate::front::model::{Derivative, Unit};
use crate::ir::{self, Decline, Program};
use crate::{ad, emit, lower, opt};
use proc_macro2::TokenStream;
use quote::quote;

pub struct Compiled {
    pub body: TokenStream,
    /// What `AUTODIFF_EXPLAIN` says is stored.
    pub notes: String,
    /// Whether it has no counted loop, so that a caller's constant seeds and shadows can simplify it.
    pub is_inlinable: bool,
    pub calls_twins: bool,
}

pub fn derivative(unit: &Unit, derivative: &Derivative) -> Result<Compiled, Decline> {
    retrying(
        |_| true,
        |external| lower::lower(unit, derivative, external),
    )
}

/// Attempts again for as long as a failure names a way round that is allowed.
fn retrying(
    is_allowed: fn(&str) -> bool,
    lower: impl Fn(&[String]) -> Result<lower::Entry, Decline>,
) -> Result<Compiled, Decline> {
    const MOST_ATTEMPTS: usize = 12;
    let (mut external, mut causes) = (Vec::new(), Vec::<Decline>::new());
    loop {
        let reasons = Vec::from_iter(external.iter().cloned().zip(causes.iter().cloned()));
        let decline = match lower(&external).and_then(|entry| finish(entry, &reasons)) {
            Ok(compiled) => return Ok(compiled),
            Err(decline) => decline,
        };
        // What is outside the core may be left to the twin of the function that it is in.
        let next = decline
            .within
            .iter()
            .find(|it| !external.contains(it) && is_allowed(it))
            .cloned();
        let is_cause = |it: &&Decline| it.within.iter().any(|name| decline.within.contains(name));
        let cause = causes.iter().find(is_cause).cloned().unwrap_or(decline);
        causes.push(cause.clone());
        match next.filter(|_| external.len() < MOST_ATTEMPTS) {
            Some(name) => external.push(name),
            None => return Err(cause),
        }
    }
}

/// `reasons` says why each function may have had to be called through its twin.
fn finish(entry: lower::Entry, reasons: &[(String, Decline)]) -> Result<Compiled, Decline> {
    let lower::Entry {
        mut program,
        result,
        twins,
        ..
    } = entry;
    let reasons = reasons.iter().filter(|it| twins.contains(&it.0));
    transform(&mut program)?;
    frame::check(&program)?;
    let body = emit::program(&program, &result)?;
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
