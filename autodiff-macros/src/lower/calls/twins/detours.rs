//! Takes the calls for which an earlier attempt has asked for the twin.

use super::{Callee, Passed, Twin, TwinCall, TwinKind};
use crate::analysis::is_pure;
use crate::front::model::{Function, Item, types};
use crate::ir::{Block, Detour, Stmt, Ty, visit_mut};
use crate::lower::calls::{Call, Calls, signature};
use crate::lower::env::Instance;
use crate::lower::lookup::is_as_written;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer};
use crate::names::ScopeId;
use crate::syntax::{extend_with_new, last_name, pretty};
use std::iter::zip;
use std::rc::Rc;

impl Calls {
    /// The expression that is being lowered adds itself afterwards, as the call.
    pub(super) fn note_twin(&mut self, name: String, kind: TwinKind, detour: Option<Detour>) {
        let call = None;
        self.twin_calls.push(TwinCall {
            name,
            kind,
            detour,
            call,
        });
    }

    /// Offers the ways round calls of unknown type for all code that was passed through. Such a call
    /// may be the cause, though its own statement has gone with the block that it was in.
    pub fn offer_untyped(&self, block: &mut Block) {
        visit_mut(block, &mut |stmt| {
            if let Stmt::Foreign(it) = stmt {
                extend_with_new(&mut it.why.detours, self.untyped.iter().cloned());
            }
        });
    }
}

impl Lowerer {
    /// Absent if the call is to be inlined.
    pub fn call_twin_if_asked(
        &mut self,
        item: &Item,
        callee: Option<Callee>,
        context: &Instance,
        values: &[Value],
        call: &Call,
    ) -> Option<Lowered<Value>> {
        let (callee, signature) = (callee?, signature(item)?);
        let detour = Detour::twin_of(item).filter(|it| self.calls.detours.contains(it));
        let is_solver = matches!(callee, Callee::Solver(_));
        let is_asked = is_solver || matches!(callee, Callee::Object(_)) || detour.is_some();
        if !is_asked {
            let is_opaque = matches!(item, Item::Rules(_));
            let detour = Detour::twin_of(item).filter(|_| is_opaque);
            extend_with_new(&mut self.calls.untyped, detour);
            return None;
        }
        // A rule that runs on plain floats cannot be differentiated again.
        let is_first_order = self.calls.order == 1 && !self.calls.is_for_a_sparse_hessian();
        let is_direct = is_first_order && matches!(item, Item::Rules(group) if group.is_direct());
        let (function, passive) = match item {
            Item::Function(it) if it.marked => (&**it, it.passive_params.clone()),
            // What no rule differentiates, such as a workspace, stays passive from call to call.
            Item::Rules(it) if is_direct => {
                let passive = it.differentiated().into_iter().map(|it| !it);
                (it.written(), passive.collect())
            }
            Item::Rules(it) => (it.written(), it.primal.passive_params.clone()),
            _ => return None,
        };
        let context = Rc::new(context.clone());
        let mut args = Vec::new();
        for ((param, value), is_passive) in zip(&signature.inputs, values).zip(passive) {
            let ty = types::of_param(param);
            let (value, shape) = (value.clone(), self.shape_in(&context, &ty));
            let callback = self.callback(&value, &ty, &context, is_solver);
            args.push(Passed {
                value,
                shape,
                is_passive,
                callback,
            });
        }
        let is_repeated = self.calls.twins.journal().is_some();
        let name = match callee {
            Callee::Solver(path) => self.solver_twin(path, &mut args)?,
            _ => self.twin_name(&callee, item, &context, call, is_direct)?,
        };
        let twin = Twin {
            name,
            is_direct,
            // A solver's equation must be pure.
            has_effects: is_repeated && !is_solver && !is_seen_to_be_pure(function, context.scope),
            is_costly: is_direct
                || is_solver
                || matches!(item, Item::Rules(it) if it.tape.is_some()),
        };
        let result = self.result_shape(&context, signature);
        let kind = match (callee, item) {
            (Callee::Solver(_), _) => TwinKind::Solver,
            (Callee::Object(_), _) => TwinKind::Object,
            (_, Item::Rules(_)) if self.calls.order == 1 => TwinKind::Rule,
            (_, Item::Rules(_)) => TwinKind::NestedRule,
            _ => TwinKind::Function,
        };
        let name = match function.place.self_ty() {
            Some(owner) => format!("{}::{}", pretty::ty(owner), signature.ident),
            None => signature.ident.to_string(),
        };
        self.calls.note_twin(name, kind, detour);
        Some(self.writing_back(|this| this.through_twin(twin, args, &result)))
    }

    /// A function whose signature cannot be seen takes what it is given, and gives what is expected.
    pub fn call_unseen(&mut self, path: &syn::Path, detour: Detour, call: Call) -> Lowered<Value> {
        if let Some(solver) = self.solver_at(path) {
            let context = Instance::new(self.frame.context.scope);
            return self.call_item(&solver, Some(Callee::Solver(path)), context, call);
        }
        self.calls
            .note_twin(last_name(path), TwinKind::Function, Some(detour));
        let result = match call.hint {
            Shape::Unknown if self.calls.insists => &Shape::Scalar(Ty::F64),
            // It may be a `Result`.
            Shape::Record(kind, _) if kind.is_option() => &Shape::Unknown,
            Shape::Discarded if !self.calls.insists => &Shape::Unknown,
            known => known,
        };
        let args = self.each(&call.args, |this, arg| {
            let value = this.arg(arg, &Shape::Unknown)?;
            if this.calls.insists {
                // A bare literal has no type but the one that the callee would give it.
                this.default_to_f64(&this.shape_of(&value));
            }
            Ok(this.passed(value))
        })?;
        let twin = Twin {
            name: self.unseen_twin_name(path, &args, result)?,
            is_direct: false,
            has_effects: true,
            is_costly: false,
        };
        self.writing_back(|this| this.through_twin(twin, args, result))
    }

    /// Gives the floats of open type the one that rustc falls back on.
    pub(super) fn default_to_f64(&mut self, shape: &Shape) {
        match shape {
            Shape::Scalar(ty) if self.types.is_float(*ty) && self.types.may_unify(*ty, Ty::F64) => {
                self.agree(shape, &Shape::Scalar(Ty::F64))
            }
            Shape::Record(_, fields) => fields.iter().for_each(|it| self.default_to_f64(it)),
            Shape::Seq(_, inner) | Shape::Ref(_, inner) => self.default_to_f64(inner),
            _ => {}
        }
    }
}

fn is_seen_to_be_pure(function: &Function, scope: ScopeId) -> bool {
    let (own, body) = (function.place.self_ty(), function.body.as_ref());
    is_as_written(&function.attrs)
        && !function.place.is_trait_declaration()
        && body.is_some_and(|body| is_pure(scope, &function.sig, body, own))
}
