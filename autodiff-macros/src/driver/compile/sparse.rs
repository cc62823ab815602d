//! The two compiled forms of the closure of `sparse_jacobian!` or `sparse_hessian!`.

use super::repeatable::without_effects;
use super::{Compiled, frame, request, retrying, verified};
use crate::driver::timing::stage;
use crate::front::model::Derivative;
use crate::ir::{Decline, Detour, Float, Program, Stmt, Threads, Ty, statements, visit_mut};
use crate::lift::Lifter;
use crate::{ad, emit, lower, opt};
use proc_macro2::TokenStream;
use quote::quote;

pub use ad::sparse::{recorder, stream_variables};

pub struct Forms {
    /// Tells the recorder the graph, and gives the result and its nodes.
    pub graph: TokenStream,
    /// Writes the partials and the log.
    pub partials: TokenStream,
    /// Whether a node's number may pass through an `f32`.
    pub has_single_precision: bool,
}

/// `derivative` is forward, and `join` makes one body of its forms.
///
/// A plan may run the code more than once at a point, so it must have no side effect.
pub fn derivative(
    lifter: &Lifter,
    derivative: &Derivative,
    is_hessian: bool,
    join: impl Fn(Forms) -> TokenStream,
) -> Result<Compiled, Decline> {
    let (request, arguments) = (request(lifter, derivative), derivative.slots().len());
    let finish = |mut entry: lower::Entry, _: &[(Detour, Decline)]| {
        let program = &mut entry.program;
        let programs = stage("differentiate and optimise", || {
            prepare(program, arguments)?;
            let mut programs = ad::sparse::differentiate(program, is_hessian)?;
            opt::clean(&mut programs.graph);
            opt::finish(&mut programs.partials);
            Ok::<_, Decline>(programs)
        })?;
        let is_single = |ty| ty == Ty::Float(Float::F32);
        let forms = Forms {
            graph: emitted(&programs.graph, &entry.result)?,
            partials: emitted(&programs.partials, &quote!())?,
            has_single_precision: program.symbols.mems.iter().any(|it| is_single(it.ty)),
        };
        Ok(Compiled {
            body: join(forms),
            notes: String::new(),
            parts: Vec::new(),
            is_inlinable: false,
            calls_twins: false,
            guards: entry.guards,
        })
    };
    retrying(
        &|it| matches!(it, Detour::Receiver(_) | Detour::Models),
        |detours| without_effects(lower::lower(&request, detours)?),
        &finish,
    )
}

/// Leaves the outermost region alone, with both arms of its branches.
fn prepare(program: &mut Program, arguments: usize) -> Result<(), Decline> {
    // The partials are written in one order.
    visit_mut(&mut program.body, &mut |stmt| {
        if let Stmt::For(it) = stmt {
            it.threads = Threads::One;
        }
    });
    opt::remove_jumps(program);
    verified(program)?;
    ad::settle_refusals(program);
    opt::clean(program);
    ad::choose_leaders(program);
    loop {
        opt::prepare_for_a_pattern(program, arguments)?;
        let is_region = |it: &&Stmt| matches!(it, Stmt::Differentiate(_));
        if statements(&program.body).filter(is_region).count() <= 1 {
            opt::lighten_loops(program);
            return verified(program);
        }
        ad::advance_seeds(program);
        opt::lighten_loops(program);
        ad::differentiate_innermost(&mut program.symbols, &mut program.body)?;
        opt::split_lanes(program)?;
    }
}

fn emitted(program: &Program, tail: &TokenStream) -> Result<TokenStream, Decline> {
    verified(program)?;
    let body = stage("emit", || emit::program(program, tail))?;
    Ok(frame::with_room(program, body))
}
