//! The two compiled forms of the closure of `sparse_jacobian!` or `sparse_hessian!`.

use super::repeatable::without_effects;
use super::twins::Lifted;
use super::{Compiled, frame, may_take, notes, request, retrying, verified};
use crate::driver::timing::stage;
use crate::front::model::{Derivative, Item};
use crate::ir::{Decline, Detour, Float, Program, Stmt, Threads, Ty, statements, visit_mut};
use crate::lift::Lifter;
use crate::syntax::runtime;
use crate::{ad, emit, lower, opt};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;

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
/// A plan may run the code more than once at a point, so it must have no side effect outside its rules.
pub fn derivative(
    lifter: &Lifter,
    derivative: &Derivative,
    is_hessian: bool,
    join: impl Fn(Forms) -> TokenStream,
) -> Result<Compiled, Decline> {
    let (mut request, arguments) = (request(lifter, derivative), derivative.slots().len());
    let mut twins = Lifted::new(lifter, derivative, None);
    twins.sparse_order = Some(if is_hessian { 2 } else { 1 });
    request.twins = Rc::new(twins);
    let finish = |mut entry: lower::Entry, reasons: &[(Detour, Decline)]| {
        let program = &mut entry.program;
        let is_call = |it: &Stmt| matches!(it, Stmt::Foreign(it) if it.flat_buffers().is_some());
        let calls_rules = statements(&program.body).any(is_call);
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
        let (calls, body) = (calls_rules.then(|| calls(is_hessian)), join(forms));
        Ok(Compiled {
            body: quote!({ #calls #body }),
            notes: String::new(),
            parts: notes::parts(&entry.twins, reasons),
            is_inlinable: false,
            calls_twins: calls_rules,
            guards: entry.guards,
        })
    };
    retrying(
        &|it| is_sparse(it) && may_take(lifter, it),
        |detours| without_effects(&request, lower::lower(&request, detours)?),
        &finish,
    )
}

/// A call through a twin is dense, as only that of a rule is in a recording too.
fn is_sparse(detour: &Detour) -> bool {
    match detour {
        Detour::Receiver(_) | Detour::Models => true,
        Detour::Twin(id) => matches!(id.item(), Some(Item::Rules(_))),
        Detour::Unseen(..) => false,
    }
}

/// Declares what the calls of rules go through.
fn calls(is_hessian: bool) -> TokenStream {
    let (private, variable) = (runtime::private(), ad::sparse::calls_variable());
    let order = if is_hessian {
        quote!(Hessian)
    } else {
        quote!(Jacobian)
    };
    quote!(let #variable = #private::sparse::Calls::new(#private::sparse::Order::#order);)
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
