//! Takes the calls for which an earlier attempt has asked for the twin.

use super::Callee;
use crate::front::model::{Item, types};
use crate::ir::{Detour, Ty};
use crate::lower::calls::{Call, signature};
use crate::lower::env::Instance;
use crate::lower::memory::Value;
use crate::lower::types::{Member, Shape};
use crate::lower::{Lowered, Lowerer};
use std::rc::Rc;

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
        let detour = Detour::twin_of(item).filter(|it| self.calls.detours.contains(it))?;
        let signature = signature(item)?;
        let callee = match callee? {
            Callee::Member => {
                // A trait's twin may not be in scope, and a twin is named without generic arguments.
                let is_nameable = context.member.as_ref().is_some_and(Member::is_inherent)
                    && self.home.may_name(item.visibility()?, context.scope)
                    && call.generics.is_empty();
                is_nameable.then_some(Callee::Method(
                    context.generics.get("Self")?,
                    &signature.ident,
                ))?
            }
            other => other,
        };
        // A rule that runs on plain floats cannot be differentiated again.
        let is_direct =
            self.calls.order == 1 && matches!(item, Item::Rules(group) if group.is_direct());
        let passive = match item {
            Item::Function(function) if function.marked => function.passive_params.clone(),
            // What no rule differentiates, such as a workspace, stays passive from call to call.
            Item::Rules(group) if is_direct => {
                group.differentiated().iter().map(|it| !it).collect()
            }
            Item::Rules(group) => group.primal.passive_params.clone(),
            _ => return None,
        };
        let context = Rc::new(context.clone());
        let params = signature.inputs.iter().zip(passive);
        let shapes = params
            .map(|(it, passive)| (!passive).then(|| self.shape_in(&context, &types::of_param(it))));
        let args = values.iter().cloned().zip(shapes).collect();
        let result = self.result_shape(&context, signature);
        self.calls.called_twins.push(detour);
        Some(self.writing_back(|this| this.through_twin(callee, args, &result, is_direct)))
    }

    /// A function whose signature cannot be seen takes what it is given, and gives what is expected.
    pub fn call_unseen(&mut self, path: &syn::Path, detour: Detour, call: Call) -> Lowered<Value> {
        self.calls.called_twins.push(detour);
        let result = match call.hint {
            Shape::Unknown if self.calls.insists => &Shape::Scalar(Ty::F64),
            // It may be a `Result`.
            Shape::Record(kind, _) if kind.is_option() => &Shape::Unknown,
            Shape::Discarded if !self.calls.insists => &Shape::Unknown,
            known => known,
        };
        let args = self.each(&call.args, |this, arg| {
            let value = this.arg(arg, &Shape::Unknown)?;
            // A bare literal has no type but the one that the callee would give it.
            if let (Shape::Scalar(ty), true) = (this.shape_of(&value), this.calls.insists)
                && this.types.is_float(ty)
                && this.types.may_unify(ty, Ty::F64)
            {
                this.unify(ty, Ty::F64)?;
            }
            let shape = this.shape_of(&value);
            Ok((value, Some(shape)))
        })?;
        self.writing_back(|this| this.through_twin(Callee::Unseen(path), args, result, false))
    }
}
