//! The types that a bound gives to a closure's arguments or an iterator's items.
//!
//! Nothing else may say that the `k` of `sum(|k| ..)` is a `u64`, and not an `i32`.

use super::{RecordKind, Shape, arguments};
use crate::front::model::types;
use crate::lower::Lowerer;
use crate::lower::memory::Value;
use syn::{
    GenericArgument, Generics, NamedArg, PathArguments, ReturnType, Type, TypeParamBound,
    WherePredicate,
};

/// The bounds of `impl Trait`, `dyn Trait` or a type parameter.
pub fn bounds<'a>(ty: &'a Type, generics: &[&'a Generics]) -> Vec<&'a TypeParamBound> {
    match ty {
        Type::ImplTrait(it) => it.bounds.iter().collect(),
        Type::TraitObject(it) => it.bounds.iter().collect(),
        Type::Path(name) => {
            let declared = generics.iter().flat_map(|it| it.type_params());
            let declared = declared.filter(|it| name.path.is_ident(&it.ident));
            let clauses = generics.iter().flat_map(|it| &it.where_clause);
            let predicates = clauses.flat_map(|it| &it.predicates);
            let added = predicates.filter_map(|it| match it {
                WherePredicate::Type(it) if it.bounded_ty == *ty => Some(&it.bounds),
                _ => None,
            });
            Vec::from_iter(declared.map(|it| &it.bounds).chain(added).flatten())
        }
        _ => Vec::new(),
    }
}

impl Lowerer {
    /// Learns from the value being declared with this type.
    pub fn apply_bounds(&mut self, value: &Value, ty: &Type) {
        match (value, types::peel(ty)) {
            (Value::Ref { to, .. }, ty) => self.apply_bounds(to, ty),
            (_, Type::Reference(it)) => self.apply_bounds(value, &it.elem),
            (_, Type::FnPtr(it)) => self.expect_call(value, &it.inputs, &it.output),
            (_, ty) => {
                let context = self.context();
                let own = context.function().map(|it| &it.sig.generics);
                let outer = context.member.as_ref().map(|it| &it.block.generics);
                for bound in bounds(ty, &Vec::from_iter(own.into_iter().chain(outer))) {
                    if let TypeParamBound::Trait(bound) = bound
                        && let Some(last) = bound.path.segments.last()
                    {
                        self.apply_bound(value, &last.arguments);
                    }
                }
            }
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
        let inputs = inputs.into_iter().map(|it| self.shape(&it.ty)).collect();
        self.agree_with(&closure.inputs, Shape::tuple(inputs));
        if let ReturnType::Type(_, ty) = output {
            let output = self.shape(ty);
            self.agree_with(&closure.output, output);
        }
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
