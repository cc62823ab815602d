//! The compiled engine: tangent and adjoint loops for the numeric core, as plain Rust.

mod ad;
mod catalog;
mod emit;
mod ir;
mod lower;
mod notes;
mod opt;
#[cfg(test)]
mod tests;

use crate::model::{Derivative, Unit};
use ir::Program;
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub struct Compiled {
    pub body: TokenStream,
    /// What `AUTODIFF_EXPLAIN` says is stored.
    pub notes: String,
}

/// Why a derivative goes to the lifted engine.
#[derive(Clone)]
pub struct Decline {
    /// Absent if no one piece of code is at fault.
    pub span: Option<Span>,
    pub reason: String,
}

pub fn derivative(unit: &Unit, derivative: &Derivative) -> Result<Compiled, Decline> {
    let lower::Entry {
        mut program,
        result,
    } = lower::lower(unit, derivative)?;
    transform(&mut program)?;
    let body = emit::program(&program, &result)?;
    Ok(Compiled {
        body: quote!(#[allow(warnings, unconditional_panic, arithmetic_overflow)] return #body;),
        notes: notes::of(&program),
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
    loop {
        opt::prepare(program);
        ad::advance_seeds(program);
        opt::lighten_loops(program);
        ad::differentiate_innermost(&mut program.symbols, &mut program.body)?;
        if ad::is_finished(program) {
            return Ok(());
        }
        opt::split_lanes(program);
    }
}

fn verified(program: &Program) -> Result<(), Decline> {
    ir::verify(program)
        .map_err(|fault| Decline::whole(&format!("its lowered form is faulty: {fault}")))
}

impl Decline {
    fn whole(reason: &str) -> Decline {
        let reason = reason.to_owned();
        Decline { span: None, reason }
    }

    fn at(span: Span, reason: &str) -> Decline {
        Decline::whole(reason).or_at(span)
    }

    fn or_at(mut self, span: Span) -> Decline {
        self.span.get_or_insert(span);
        self
    }
}
