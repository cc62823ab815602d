//! What a call makes of its callee's generic parameters.

use super::Call;
use crate::front::model::types;
use crate::lower::env::Instance;
use crate::lower::memory::{Closure, Value};
use crate::lower::types::{Class, RecordKind, Shape, arguments};
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use crate::syntax::{mentions, text};
use std::rc::Rc;
use syn::{GenericArgument, PathArguments, ReturnType, Signature};

impl Instance {
    fn infer_result(&mut self, result: Option<&syn::Type>, expected: &Shape) {
        result.into_iter().for_each(|it| self.infer(it, expected));
        // `Self` may have parameters that only the expected type gives.
        if let Some(member) = self
            .member
            .clone()
            .filter(|_| result.is_some_and(|it| text(it) == "Self"))
        {
            self.infer(&member.block.self_ty, expected);
        }
    }
}

impl Value {
    /// A closure from whose trial call the real one learns nothing wrong.
    fn with_types_of_its_own(&self) -> Value {
        match self {
            Value::Closure(it) => Value::Closure(Rc::new(Closure {
                inputs: Default::default(),
                output: Default::default(),
                ..(**it).clone()
            })),
            other => other.clone(),
        }
    }
}

impl Lowerer {
    /// Lowers the arguments, and learns the generics from them and from the expected type.
    pub fn arguments_for(
        &mut self,
        signature: &Signature,
        body: Option<&syn::Block>,
        context: &mut Instance,
        call: &Call,
    ) -> Lowered<Vec<Value>> {
        if signature.inputs.len() != call.args.len() {
            return refuse("the number of arguments is wrong");
        }
        let (types, mut values) = (
            Vec::from_iter(signature.inputs.iter().map(types::of_param)),
            Vec::new(),
        );
        let result = types::of_result(signature).filter(|_| !matches!(call.hint, Shape::Discarded));
        // The literals among the arguments may have no other way to learn their types.
        if call.hint.nominal().is_some()
            && result
                .is_some_and(|it| !context.generics.contains_key(&text(it)) || text(it) == "Self")
        {
            context.infer_result(result, call.hint);
        }
        for (ty, arg) in types.iter().zip(&call.args) {
            let expected = self.shape_in(&Rc::new(context.clone()), ty);
            let value = self.arg(arg, &expected)?;
            let value = self.conform(value, &expected)?;
            if context.has_open_generics() {
                context.infer(ty, &self.shape_of(&value));
                self.infer_from_bounds(context);
            }
            values.push(value);
        }
        context.infer_result(result, call.hint);
        let is_needed = |name: &String| body.is_some_and(|it| mentions(it, |word| word == name));
        for (ty, value) in types.iter().zip(&values) {
            if context.open_generics().iter().any(is_needed) {
                self.infer_from_callable(context, ty, value);
            }
        }
        if context.is_model() {
            self.assume_floats(context);
        }
        self.refresh_self(context);
        // Only where the value goes can tell the `S` of `fn emit<S: From<f64>>(..) -> S`.
        let is_given = |name: &String| {
            types.iter().any(|ty| mentions(ty, |word| word == name)) || context.is_in_a_bound(name)
        };
        let is_result = |name: &String| {
            result.is_some_and(|it| text(it) == *name)
                && !is_given(name)
                && signature.generics.type_params().any(|it| it.ident == name)
        };
        match context.open_generics().iter().any(is_result) {
            true => Err(Failure::Untyped(
                "the type that this generic function gives is not written near it",
            )),
            false => Ok(values),
        }
    }

    /// The elements of `Vector3::zeros()` are floats, of a type that their first use tells.
    fn assume_floats(&mut self, context: &mut Instance) {
        for name in context.open_generics() {
            if context.is_float(&name) {
                context
                    .generics
                    .insert(name, Shape::Scalar(self.types.fresh(Class::Float)));
            }
        }
    }

    /// `Self` is the `impl`'s type, with what has been learnt of the `impl`'s parameters.
    fn refresh_self(&mut self, context: &mut Instance) {
        let Some(member) = context.member.clone().filter(|it| it.is_generic()) else {
            return;
        };
        if context
            .generics
            .get("Self")
            .is_some_and(|it| it.arguments().iter().any(Shape::is_unknown))
            && let owner @ Shape::Record(..) =
                self.shape_in(&Rc::new(context.clone()), &member.block.self_ty)
        {
            context.generics.insert("Self".into(), owner);
        }
    }

    /// Learns the `T` of `I: Iterator<Item = T>` from `I`.
    pub fn infer_from_bounds(&mut self, context: &mut Instance) {
        for (name, bound) in context.bounds.clone().iter() {
            let Some(owner) = context
                .generics
                .get(name)
                .filter(|it| !it.is_unknown())
                .cloned()
            else {
                continue;
            };
            for argument in bound
                .segments
                .last()
                .into_iter()
                .flat_map(|it| arguments(&it.arguments))
            {
                if let GenericArgument::AssocType(it) = argument
                    && context
                        .open_generics()
                        .iter()
                        .any(|name| mentions(&it.ty, |word| word == name))
                {
                    let shape = match &owner {
                        Shape::Seq(_, element) if it.ident == "Item" => Some((**element).clone()),
                        _ => self.associated_type(
                            &Rc::new(context.clone()),
                            &owner,
                            &it.ident.to_string(),
                            &[bound],
                        ),
                    };
                    context.infer(&it.ty, &shape.unwrap_or(Shape::Unknown));
                }
            }
        }
    }

    /// Learns the `S` of `impl Fn(usize) -> S` from a trial call, whose code is dropped.
    fn infer_from_callable(&mut self, context: &mut Instance, ty: &syn::Type, callable: &Value) {
        for bound in context.bounds_of_type(ty) {
            if let Some(PathArguments::Parenthesized(it)) =
                bound.segments.last().map(|it| &it.arguments)
                && let ReturnType::Type(_, output) = &it.output
            {
                let (Shape::Record(_, inputs), _) =
                    self.signature_shapes(&Rc::new(context.clone()), &it.inputs, &it.output)
                else {
                    continue;
                };
                // An argument whose type is not known either is tried as a number.
                let number = |this: &mut Self| Shape::Scalar(this.types.fresh(Class::Any));
                let inputs = Vec::from_iter(
                    inputs
                        .into_iter()
                        .map(|it| if it.is_unknown() { number(self) } else { it }),
                );
                let trial = self.nested(|this| {
                    let args = this.each(&inputs, Self::placeholder)?;
                    this.apply(&callable.with_types_of_its_own(), args, &Shape::Unknown)
                });
                let shape = trial.map_or(Shape::Unknown, |it| self.shape_of(&it.1));
                if !matches!(shape, Shape::Scalar(ty) if self.types.class(ty) == Some(Class::Any)) {
                    context.infer(output, &shape);
                }
            }
        }
    }

    /// Some value of this shape.
    fn placeholder(&mut self, shape: &Shape) -> Lowered<Value> {
        Ok(match shape {
            Shape::Scalar(ty) => Value::Scalar(self.symbols.var(*ty).into()),
            Shape::Ref(mutable, to) => {
                let to = self.placeholder(to)?;
                Value::reference(*mutable, self.mutable("trial", to)?)
            }
            Shape::Record(kind, fields) if !matches!(kind, RecordKind::Dyn(_)) => {
                Value::record(kind.clone(), self.each(fields, Self::placeholder)?)
            }
            Shape::Seq(kind, element) => Value::Seq(self.unfilled(*kind, element)),
            _ => return refuse("the type of this argument is not known"),
        })
    }
}
