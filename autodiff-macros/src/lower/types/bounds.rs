//! The types that a bound gives to a closure's arguments or an iterator's items.
//!
//! Nothing else may say that the `k` of `sum(|k| ..)` is a `u64`, and not an `i32`.

use super::{RecordKind, Shape, arguments};
use crate::front::model::types;
use crate::lower::Lowerer;
use crate::lower::memory::Value;
use syn::{GenericArgument, NamedArg, PathArguments, ReturnType, Type};

impl Lowerer {
    /// Learns from the value being declared with this type.
    pub fn apply_bounds(&mut self, value: &Value, ty: &Type) {
        match (value, types::peel(ty)) {
            (Value::Ref { to, .. }, ty) => self.apply_bounds(to, ty),
            (_, Type::Reference(it)) => self.apply_bounds(value, &it.elem),
            (_, Type::FnPtr(it)) => self.expect_call(value, &it.inputs, &it.output),
            (Value::Closure(_) | Value::Iter(_) | Value::Seq(_) | Value::Record(_), ty) => {
                for bound in self.context().bounds_of_type(ty) {
                    bound
                        .segments
                        .last()
                        .into_iter()
                        .for_each(|it| self.apply_bound(value, &it.arguments));
                }
            }
            _ => {}
        }
    }

    fn apply_bound(&mut self, value: &Value, given: &PathArguments) {
        if let PathArguments::Parenthesized(it) = given {
            self.expect_call(value, &it.inputs, &it.output);
        }
        for argument in arguments(given) {
            if let GenericArgument::AssocType(it) = argument
                && it.ident == "Item"
            {
                let item = self.shape(&it.ty);
                self.expect_items(value, item);
            }
        }
    }

    fn expect_call<'a>(
        &mut self,
        callee: &Value,
        inputs: impl IntoIterator<Item = &'a NamedArg>,
        output: &ReturnType,
    ) {
        let Value::Closure(closure) = callee else {
            return;
        };
        let (inputs, output) = self.signature_shapes(&self.context(), inputs, output);
        self.agree_with(&closure.inputs, inputs);
        self.agree_with(&closure.output, output);
    }

    fn expect_items(&mut self, source: &Value, item: Shape) {
        match (source, self.shape_of(source)) {
            (Value::Iter(iter), _) => self.agree_with(&iter.items, item),
            (_, Shape::Seq(_, element)) => self.agree(&element, &item),
            (_, Shape::Record(RecordKind::Range { .. }, ends)) => self.agree(&ends[0], &item),
            _ => {}
        }
    }
}
