//! Methods of the trait objects that come in as constants, whose types only the run can tell.

use super::Callee;
use crate::analysis::{owns_a_cell, pointee};
use crate::front::model::{self, Function, Item, types};
use crate::ir::{Detour, Hole};
use crate::lower::calls::{Arg, Call, blame};
use crate::lower::env::Instance;
use crate::lower::memory::{Foreign, Nature, Value};
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, refuse};
use crate::names::{self, DefId, DefKind, ImplId, Namespace, Owner, ScopeId, Target};
use crate::{builtins, syntax};
use quote::ToTokens;
use std::rc::Rc;
use syn::{ExprMethodCall, Type, TypeParamBound};

impl Lowerer {
    /// A method of a value whose type is outside the numeric core.
    pub fn foreign_method(
        &mut self,
        it: &ExprMethodCall,
        receiver: Value,
        mut call: Call,
    ) -> Lowered<Value> {
        let name = it.method.to_string();
        let refusal = refuse("the type of this receiver is outside the numeric core");
        let Some((object, declared, method)) = self.object_method(receiver, &name) else {
            let detour = (self.is_capture(&it.receiver)).then_some(Detour::Receiver(name));
            self.calls.untyped.extend(detour.clone());
            return blame(detour, refusal);
        };
        let detour = Detour::twin_of(&Item::Function(method.clone()));
        if !(detour.as_ref()).is_some_and(|it| self.calls.detours.contains(it)) {
            self.calls.untyped.extend(detour.clone());
            return blame(detour, refusal);
        }
        let mut context = Instance::new(declared.data().scope);
        (context.generics).insert("Self".into(), Shape::Foreign(object.ty.clone()));
        call.args
            .insert(0, Arg::Value(Value::Foreign(object).shared()));
        // A provided body must not be inlined, since the object's type may have its own.
        let body = None;
        let method = Item::Function(
            Function {
                body,
                ..Function::clone(&method)
            }
            .into(),
        );
        self.call_item(&method, Some(Callee::Object(declared)), context, call)
    }

    /// The object, the trait that declares the method, and the method.
    fn object_method(
        &mut self,
        receiver: Value,
        name: &str,
    ) -> Option<(Foreign, DefId, Rc<Function>)> {
        let Value::Foreign(mut object) = receiver else {
            return None;
        };
        let mut lent = object.code.holes.iter().flat_map(Hole::covers);
        let is_given =
            object.nature == Nature::Invariant || lent.any(|&it| self.is_fixed(it, false));
        let mut ty = Type::clone(object.ty.as_ref()?);
        while let Some(inner) = pointee(self.home, &ty) {
            (ty, object) = (inner.clone(), object.dereferenced());
        }
        let own = traits_of(self.home, &ty).next()?;
        // The lifted engine takes any object that marked code makes, and only some that come in.
        let can_enter = |it: ImplId| matches!(it.data().item.item(), Some(Item::Impl(it)) if it.syntax.generics.params.is_empty() && !syntax::text(&it.syntax.self_ty).contains(['&', '\'']));
        (object.nature != Nature::Borrowing && (is_given || impls_of(own).all(can_enter)))
            .then_some(())?;
        let declared_in = |def: &DefId| match def.data().owner {
            Owner::Def(owner) => Some(owner),
            _ => None,
        };
        let mut found = names::members_named(name, DefKind::Function);
        found.retain(|it| declared_in(it).is_some());
        if found.iter().any(|it| declared_in(it) == Some(own)) {
            found.retain(|it| declared_in(it) == Some(own));
        }
        let [def] = found[..] else { return None };
        let (declared, Item::Function(function)) = (declared_in(&def)?, def.item()?) else {
            return None;
        };
        let receiver = types::of_param(function.sig.inputs.first()?);
        let is_shared = types::reference(&receiver).is_some_and(|it| it.mutability.is_none());
        let is_generic = |it: &model::Owner| !it.generics.params.is_empty();
        let is_plain = function.marked && !function.place.owner.as_ref().is_some_and(is_generic);
        object.ty = Some(Rc::new(ty));
        (is_shared && is_plain && def.data().is_reliable && has_only_own_impls(name))
            .then_some((object, declared, function))
    }
}

/// Whether only structs, enums and numbers have a method of this name, so that no pointer takes the call.
pub fn has_only_own_impls(name: &str) -> bool {
    let named = names::members_named(name, DefKind::Function);
    let has_it = |block: &ImplId| {
        let trait_ = block.trait_target().and_then(|it| it.def());
        let owners = [Some(Owner::Impl(*block)), trait_.map(Owner::Def)];
        named
            .iter()
            .any(|it| owners.contains(&Some(it.data().owner)))
    };
    let is_own = |block: ImplId| match block.subject_target() {
        Some(Target::Def(def)) => def.data().is_data(),
        Some(Target::Outside(path)) => builtins::is_float(&path[0]),
        _ => false,
    };
    !names::is_unseen_member(name) && names::impls().into_iter().filter(has_it).all(is_own)
}

fn impls_of(declared: DefId) -> impl Iterator<Item = ImplId> {
    let is_meant = move |it: &ImplId| it.trait_target() == Some(Target::Def(declared));
    names::impls().into_iter().filter(is_meant)
}

/// The user's traits that the type is an object of.
fn traits_of(scope: ScopeId, ty: &Type) -> impl Iterator<Item = DefId> {
    let bounds = match types::peel(ty) {
        Type::TraitObject(it) => Some(&it.bounds),
        _ => None,
    };
    bounds
        .into_iter()
        .flatten()
        .filter_map(move |bound| match bound {
            TypeParamBound::Trait(it) => scope.trusted(&(&it.path).into(), Namespace::Types).def(),
            _ => None,
        })
}

/// Whether the type has a cell, or any type in sight does that its trait objects may be.
pub(super) fn may_hold_cell(scope: ScopeId, ty: &Type) -> bool {
    let words = syntax::words(ty.to_token_stream());
    let named = words
        .iter()
        .filter_map(|it| scope.type_at(it.as_str()).def());
    let has_cell = |block: ImplId| {
        let data = block.data();
        matches!(data.item.item(), Some(Item::Impl(it)) if owns_a_cell(data.scope, &it.syntax.self_ty))
    };
    owns_a_cell(scope, ty)
        || traits_of(scope, ty)
            .chain(named)
            .flat_map(impls_of)
            .any(has_cell)
}
