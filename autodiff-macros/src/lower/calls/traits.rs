//! Calls that name a trait and not a type: `Trait::method(..)`, and the methods of a `dyn Trait`.

use super::method::receiver_borrow;
use super::{Arg, Call, signature};
use crate::front::model::{Item, types};
use crate::lower::env::Instance;
use crate::lower::expr::operator::operation_named;
use crate::lower::lookup::Meaning;
use crate::lower::memory::Value;
use crate::lower::models::numeric_traits::is_numeric_trait;
use crate::lower::types::Shape;
use crate::lower::{Failure, Lowered, Lowerer, Modelled, standard};
use crate::names::Namespace;
use crate::syntax::{last_name, parent, word_set};
use syn::ExprPath;

impl Lowerer {
    /// Absent unless the path is a trait's function that the engine can follow.
    pub fn call_of_trait(&mut self, path: &ExprPath, call: &Call) -> Modelled {
        if path.qself.is_some() || path.path.segments.len() < 2 {
            return Ok(None);
        }
        let (name, trait_path) = (last_name(&path.path), parent(&path.path));
        let (declared, scope) =
            match self.meaning(self.frame.context.scope, &trait_path, Namespace::Types) {
                Meaning::Item(Item::Trait(it), scope) => (it, scope),
                Meaning::Outside(outside) => {
                    return self.call_of_standard_trait(&outside, &name, call);
                }
                _ => return Ok(None),
            };
        let is_it = |it: &&Item| it.function_names().first().is_some_and(|it| **it == name);
        let Some(signature) = declared.members.iter().find(is_it).and_then(signature) else {
            return Ok(None);
        };
        let (values, mut context) = (
            self.args(&call.args, &Shape::Unknown)?,
            Instance::new(scope),
        );
        context.generics.insert("Self".into(), Shape::Unknown);
        context.declare(&signature.generics, &call.generics);
        for (param, value) in signature.inputs.iter().zip(&values) {
            context.infer(&types::of_param(param), &self.shape_of(value));
        }
        self.infer_from_bounds(&mut context);
        if let Some(result) =
            types::of_result(signature).filter(|_| !matches!(call.hint, Shape::Discarded))
        {
            context.infer(result, call.hint);
        }
        let owner = context.generics["Self"].clone();
        if owner.is_unknown() {
            return Err(Failure::Untyped(
                "the type whose trait function this is, is not written near it",
            ));
        }
        let mut candidates = self.candidates(&name, &owner);
        candidates
            .retain(|it| it.0.is_unread() || it.0.implements(&declared.syntax.ident.to_string()));
        let call = Call {
            generics: call.generics.clone(),
            ..Call::of(values, call.hint)
        };
        self.call_member(candidates, call).map(Some)
    }

    fn call_of_standard_trait(&mut self, path: &[String], name: &str, call: &Call) -> Modelled {
        if is_numeric_trait(path)
            && let Some(number) = self.number_from_trait(&path[path.len() - 1], name, call)?
        {
            return Ok(Some(number));
        }
        let owner = standard(path).unwrap_or_default();
        let is_operator = operation_named(name).is_some() && owner.eq_ignore_ascii_case(name);
        let is_method = is_numeric_trait(path)
            && word_set!("ComplexField Float Real RealField").contains(&path[path.len() - 1])
            || word_set!("Clone Into Ord PartialOrd").contains(owner);
        if call.args.is_empty() || !is_operator && !is_method && (owner, name) != ("From", "from") {
            return Ok(None);
        }
        let mut values = self.args(&call.args, &Shape::Unknown)?;
        if is_operator {
            return self.operator_named(name, values).map(Some);
        }
        let receiver = values.remove(0);
        // An inherent method of the same name would be taken for the trait's.
        let shape = self.peeled(receiver.clone());
        let shape = self.shape_of(&shape);
        match name {
            "from" | "into" => self.converted(receiver, call.hint).map(Some),
            _ if self
                .candidates(name, &shape)
                .iter()
                .any(|it| it.0.is_inherent()) =>
            {
                Ok(None)
            }
            _ => self
                .method(receiver, name, Call::of(values, call.hint))
                .map(Some),
        }
    }

    /// Calls the method for each type that the object may have.
    pub fn dyn_method(
        &mut self,
        object: Value,
        trait_name: &str,
        name: &str,
        call: &Call,
    ) -> Lowered<Value> {
        self.for_each_form(object, call.hint, &mut |this, value| {
            this.ensure_no_rival_of_object(name, &this.shape_of(&value))?;
            let mut candidates = this.candidates(name, &this.shape_of(&value));
            candidates.retain(|it| !it.0.is_inherent());
            // Otherwise it is a supertrait's.
            if candidates.iter().any(|it| it.0.implements(trait_name)) {
                candidates.retain(|it| it.0.implements(trait_name));
            }
            let borrow = candidates.first().and_then(|it| receiver_borrow(&it.0));
            let args = [Arg::Value(value.borrowed(borrow))]
                .into_iter()
                .chain(call.args.clone());
            this.call_member(candidates, Call::new(args, call.hint))
        })
    }
}
