//! Finds the method, operator or associated function that a call means.

use super::call::{Arg, Call, signature};
use super::env::Context;
use super::external::Callee;
use super::shape::Shape;
use super::value::Value;
use super::{Lowered, Lowerer, refuse};
use crate::compile::catalog::Member;
use crate::model::types;
use std::rc::Rc;
use syn::{FnArg, Signature};

impl Lowerer {
    /// The members of this name that the type has, each with what its `impl` makes of the generics.
    pub(super) fn candidates(&mut self, name: &str, owner: &Shape) -> Vec<(Member, Context)> {
        let mut found = Vec::new();
        for member in self.catalog.members(name) {
            let mut context = Context::new(member.scope);
            context.declare(&member.block.generics, &[]);
            context.infer(&member.block.self_ty, owner);
            let shape = self.shape_in(&Rc::new(context.clone()), &member.block.self_ty);
            if self.fits(&shape, owner) {
                context.generics.insert(
                    "Self".into(),
                    if matches!(shape, Shape::Unknown) {
                        owner.clone()
                    } else {
                        shape
                    },
                );
                context.member = Some(member.clone());
                found.push((member, context));
            }
        }
        found
    }

    /// Calls the one member that the arguments fit. The first is the receiver, if there is one.
    pub(super) fn call_member(
        &mut self,
        mut candidates: Vec<(Member, Context)>,
        mut call: Call,
    ) -> Lowered<Value> {
        if candidates.len() > 1 {
            let values = call.args.iter().map(|arg| self.arg(arg, &Shape::Unknown));
            let values: Vec<Value> = values.collect::<Lowered<_>>()?;
            candidates.retain(|(member, context)| match &member.item {
                Some((item, _)) => {
                    signature(item).is_none_or(|it| self.accepts(it, context, &values))
                }
                None => true,
            });
            call.args = values.into_iter().map(Arg::Value).collect();
        }
        match (candidates.pop(), candidates.is_empty()) {
            (
                Some((
                    Member {
                        item: Some((item, scope)),
                        ..
                    },
                    context,
                )),
                true,
            ) => {
                // A trait's twin may not be in scope.
                let is_inherent = context
                    .member
                    .as_ref()
                    .is_some_and(|it| it.block.trait_.is_none());
                let owner = context
                    .generics
                    .get("Self")
                    .cloned()
                    .filter(|_| is_inherent);
                let callee = owner
                    .as_ref()
                    .zip(signature(&item))
                    // The twin would be named without the generic arguments.
                    .filter(|_| call.generics.is_empty())
                    .map(|(owner, it)| Callee::Method(owner, &it.ident));
                self.call_item(&item, callee, Context { scope, ..context }, call)
            }
            _ => {
                refuse("this method is not marked code that can be seen from here, or is ambiguous")
            }
        }
    }

    fn accepts(&mut self, signature: &Signature, context: &Context, values: &[Value]) -> bool {
        let mut context = context.clone();
        context.declare(&signature.generics, &[]);
        let context = Rc::new(context);
        let fits = |(param, value): (&FnArg, &Value)| match (
            self.shape_in(&context, &types::of_param(param)),
            self.shape_of(value),
        ) {
            (Shape::Ref(_, expected), Shape::Ref(_, found)) => {
                matches!((&*expected, &*found), (Shape::Seq(..), Shape::Seq(..)))
                    || self.fits(&expected, &found)
            }
            (expected, found) => self.fits(&expected, &found),
        };
        signature.inputs.len() == values.len() && signature.inputs.iter().zip(values).all(fits)
    }

    /// An operator of the user's, by the name of its trait's method.
    pub(super) fn overloaded(&mut self, name: &str, values: Vec<Value>) -> Lowered<Value> {
        let owner = match self.shape_of(&values[0]) {
            Shape::Ref(_, to)
                if name.starts_with("index")
                    || name.starts_with("deref")
                    || name.ends_with("_assign") =>
            {
                *to
            }
            other => other,
        };
        let trait_name = name.replace('_', "");
        let mut candidates = self.candidates(name, &owner);
        candidates.retain(|(member, _)| {
            let last = member
                .block
                .trait_
                .as_ref()
                .and_then(|it| it.0.segments.last());
            last.is_some_and(|it| it.ident.to_string().to_lowercase() == trait_name)
        });
        let accepts = |this: &mut Self, it: &(Member, Context)| {
            let signature = it.0.item.as_ref().and_then(|it| signature(&it.0));
            signature.is_none_or(|signature| this.accepts(signature, &it.1, &values))
        };
        candidates.retain(|it| accepts(self, it));
        self.call_member(candidates, Call::of(values, &Shape::Unknown))
    }
}
