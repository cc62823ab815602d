//! Method calls.

use super::{Arg, Call};
use crate::analysis::messages::Message;
use crate::builtins::{Property, rayon};
use crate::front::model::types;
use crate::ir::{Primitive, Role};
use crate::lower::env::Instance;
use crate::lower::expr::operator::operation_named;
use crate::lower::expr::{is_literal, peel};
use crate::lower::lookup::declaration;
use crate::lower::memory::{Foreign, Value};
use crate::lower::models::iterator::Iter;
use crate::lower::opaque::is_plain_place;
use crate::lower::types::members::{Candidate, only_forwards};
use crate::lower::types::{Kind, Member, RecordKind, Shape, impls};
use crate::lower::{Lowered, Lowerer, refuse};
use crate::names::Namespace;
use crate::syntax::word_set;
use std::rc::Rc;
use syn::{Expr, FnArg, ReceiverKind, Type};

pub fn unknown<T>() -> Lowered<T> {
    refuse("this function is outside the numeric core, and its source is not followed")
}

impl Lowerer {
    pub fn method_call(&mut self, it: &syn::ExprMethodCall, hint: &Shape) -> Lowered<Value> {
        let (name, context) = (it.method.to_string(), self.context());
        if let Some(message) = Message::of_method(context.scope, it) {
            return self.message(&message, hint);
        }
        let given = it.turbofish.iter().flat_map(|it| &it.args);
        let mut call = Call::new(it.args.iter().map(Arg::Expr), hint);
        call.generics = given.map(|it| self.argument(&context, it)).collect();
        let declared = (name == "into" && hint.is_unknown())
            .then(|| self.declared_conversion(&it.receiver))
            .flatten();
        call.hint = declared.as_ref().unwrap_or(hint);
        let start = self.block.len();
        let receiver_hint = match name.as_str() {
            "unwrap" | "expect" if !matches!(hint, Shape::Discarded) => Shape::option(hint.clone()),
            "ok" => Shape::result(hint.field(1).clone(), Shape::Unknown),
            _ => Shape::Unknown,
        };
        let mut receiver = self.expr(&it.receiver, &receiver_hint)?;
        let is_variable = matches!(peel(&it.receiver), Expr::Path(_)) && receiver.is_writable();
        if !is_variable && self.changes_receiver(&name, &receiver) {
            self.block.truncate(start);
            receiver = self.place(&it.receiver, true, &Shape::Unknown)?;
        }
        if let Some(typed) = self.captured_receiver(it, &receiver, start)? {
            receiver = typed;
        }
        let value = self.peeled(receiver.clone());
        let parallel = self.parallel_source(&name);
        let is_listed = matches!(
            parallel,
            Some("iter" | "chunks" | "chunks_exact" | "windows")
        );
        if value.is_foreign() && (is_listed || Property::Iterates.holds_for(&name)) {
            self.block.truncate(start);
            let source = self.scoped(|this| {
                let mut it = it.clone();
                this.keep_temporary(&mut it.receiver)?;
                this.verbatim(&Expr::MethodCall(it), &Shape::Unknown, Role::Opaque)
            })?;
            if is_listed {
                return self.listed_loop(source);
            }
            let is_view = name != "into_iter" && !impls::may_be_declared(&name, self.home);
            return Ok(Value::Iter(Iter::unopened(source, is_view)));
        }
        if name == "par_extend" && rayon::ENABLED && matches!(value, Value::Seq(_)) {
            return self.extend_in_parallel(receiver, &call);
        }
        if let Some(serial) = parallel.filter(|_| !value.is_foreign()) {
            return self.parallel_loop(receiver, serial, call);
        }
        if let Value::Foreign(Foreign { ty: Some(ty), .. }) = &value
            && let Some(member) = self.method_of_whole(ty, &name)
        {
            // The value stays with rustc, and the method's body is inlined around it.
            let mut context = Instance::new(member.scope);
            let owner = Shape::Foreign(Some(ty.clone()));
            context.generics.insert("Self".into(), owner);
            context.member = Some(member.clone());
            let this = self.peeled(receiver).borrowed(receiver_borrow(&member));
            call.args.insert(0, Arg::Value(this));
            return self.call_member(vec![(member, context)], call);
        }
        if value.is_foreign()
            && let Some(result) = self.foreign_option_method(receiver.clone(), &name, &call)?
        {
            return Ok(result);
        }
        match value {
            // It can only be a float if it takes one of ours in a float's method, for the result.
            Value::Foreign(_)
                if Primitive::named(&name).is_none()
                    || it.args.iter().all(is_literal)
                    || matches!(hint, Shape::Discarded)
                    || self.is_left_to_rustc(it) =>
            {
                self.foreign_method(it, value, call)
            }
            Value::Foreign(mut foreign) => {
                // It may be a `&mut` to a number, which has changed since it was made.
                foreign.scalar = None;
                let result = self.method(Value::Foreign(foreign), &name, call)?;
                if let Value::Scalar(atom) = result {
                    self.doubt(atom, it);
                }
                Ok(result)
            }
            Value::Iter(iter) => {
                let is_variable =
                    !matches!(peel(&it.receiver), Expr::MethodCall(_) | Expr::Call(_));
                let is_lent = matches!(self.settled(receiver), Value::Ref { mutable: true, .. })
                    || is_variable && Property::LeavesItems.holds_for(&name);
                let iter = if is_lent {
                    self.lent(&iter)?
                } else {
                    self.opened(iter)?
                };
                self.method(Value::Iter(iter), &name, call)
            }
            _ => self.method(receiver, &name, call),
        }
    }

    /// The marked inherent method of this name, if the type has no parameters and is not taken apart:
    /// an enum, or a struct with private fields.
    fn method_of_whole(&mut self, ty: &Type, name: &str) -> Option<Member> {
        let item_at = |scope, ty: &Type| match ty {
            Type::Path(it) => {
                Some(declaration(scope, &it.path, Namespace::Types)?.0).filter(|it| it.marked)
            }
            _ => None,
        };
        let item = item_at(self.home, ty)?;
        let owner = match &item.syntax {
            syn::Item::Enum(it) if it.generics.params.is_empty() => it.ident.to_string(),
            syn::Item::Struct(it) if it.generics.params.is_empty() => it.ident.to_string(),
            _ => return None,
        };
        let mut members = self.shapes.members.named(name, Some(&owner));
        members.retain(|it| {
            it.is_unread()
                || item_at(it.scope, &it.block.self_ty).is_some_and(|it| Rc::ptr_eq(&it, &item))
        });
        let [member] = <[Member; 1]>::try_from(members).ok()?;
        let is_plain = member.is_inherent() && member.item.is_some();
        (is_plain && receiver_borrow(&member) != Some(true)).then_some(member)
    }

    /// Gives a name to the temporary that a place lies in, so that a borrow can outlive the expression.
    fn keep_temporary(&mut self, place: &mut Expr) -> Lowered<()> {
        match place {
            Expr::Path(_) => Ok(()),
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. }) => self.keep_temporary(inner),
            Expr::Unary(_) if is_plain_place(place) => Ok(()),
            _ => {
                if let Expr::MethodCall(it) = place {
                    self.keep_temporary(&mut it.receiver)?;
                }
                let name = self.fresh_name("temporary");
                let value = self.verbatim(place, &Shape::Unknown, Role::Opaque)?;
                *place = syn::parse_quote!(#name);
                self.declare(&name, value, false)
            }
        }
    }

    /// Whether the receiver is to be borrowed by `&mut`. A temporary then needs storage of its own,
    /// and an element is reached through `index_mut`.
    fn changes_receiver(&mut self, name: &str, receiver: &Value) -> bool {
        let value = self.peeled(receiver.clone());
        let is_builtin = match &value {
            Value::Seq(_) => {
                name.contains("_mut")
                    || name == "par_extend"
                    || Property::ChangesList.holds_for(name)
            }
            Value::Record(it) if it.kind.is_fallible() => Property::ChangesOption.holds_for(name),
            Value::Record(_) => {
                let is_own = self.has_member(name, &self.shape_of(&value));
                let target = |this: &mut Self| {
                    let target = this.deref_target(&value, false)?;
                    Ok(target.is_some_and(|it| this.changes_receiver(name, &it)))
                };
                let is_lent = Property::LeavesItems.holds_for(name) && self.is_iterator(&value);
                !is_own
                    && (is_lent || self.nested(target).is_ok_and(|it| it.1))
                    && !receiver.is_reference()
            }
            Value::Slot(_) if Primitive::named(name).is_none() => false,
            _ => return false,
        };
        let owners = self.owners(&self.shape_of(&value));
        let borrows_mutably = |it: &Candidate| receiver_borrow(&it.0) == Some(true);
        let is_own = |owner| self.candidates(name, owner).iter().any(borrows_mutably);
        is_builtin || !receiver.is_reference() && owners.iter().any(is_own)
    }

    /// The types whose methods a value of this shape can call: its own, a reference's and a slice's.
    fn owners(&self, shape: &Shape) -> Vec<Shape> {
        let mut owners = vec![shape.clone(), shape.clone().shared()];
        if let Shape::Seq(_, element) = shape {
            owners.push(Shape::Seq(Kind::Slice, element.clone()));
        }
        owners
    }

    /// Whether rustc may know a value here only by its traits, where the engine knows its type.
    fn may_see_only_bounds(&self) -> bool {
        self.frame.context.has_bounds() || self.calls.hides_types
    }

    /// Whether a trait of the user's may take this call from the standard library. On a
    /// number it can only through a reference, and in generic code.
    fn may_be_hidden(&mut self, receiver: &Value, value: &Value, name: &str) -> bool {
        if self.frame.context.is_model() || self.frame.context.is_snippet {
            return false;
        }
        let is_exposed = match value {
            Value::Seq(_) | Value::Record(_) => true,
            Value::Iter(_) => {
                return self
                    .shapes
                    .members
                    .named(name, None)
                    .iter()
                    .any(Member::is_blanket);
            }
            Value::Scalar(_) | Value::Slot(_) => receiver.is_reference(),
            _ => return false,
        };
        let context = self.context();
        if !is_exposed && !self.may_see_only_bounds() {
            return false;
        }
        let owners = self.owners(&self.shape_of(value));
        let members = owners.iter().flat_map(|owner| self.candidates(name, owner));
        let mut members = Vec::from_iter(members.map(|it| it.0));
        members.retain(|it| !only_forwards(it, name) && !it.is_model());
        let is_in_trait_impl = context.member.as_ref().is_some_and(|it| !it.is_inherent());
        let has_bounds = self.may_see_only_bounds() || is_in_trait_impl;
        (members.iter()).any(|it| has_bounds || it.is_in_scope(context.scope) != Some(false))
    }

    /// The place that a pointer, or a type's own `Deref` or `DerefMut`, leads to.
    pub fn deref_target(&mut self, value: &Value, changing: bool) -> Lowered<Option<Value>> {
        let name = if changing { "deref_mut" } else { "deref" };
        let Value::Record(record) = value else {
            return Ok(None);
        };
        if record.kind.pointer().is_some() && !record.kind.is_indirect() {
            return Ok(Some(record.fields[0].clone()));
        }
        if record.kind.nominal().is_none() || !self.has_member(name, &self.shape_of(value)) {
            return Ok(None);
        }
        match self.overloaded(name, vec![Value::reference(changing, value.clone())])? {
            Value::Ref { to, .. } => Ok(Some(*to)),
            _ => refuse("this lock or pointer is outside the numeric core"),
        }
    }

    pub fn method(&mut self, receiver: Value, name: &str, call: Call) -> Lowered<Value> {
        let value = self.peeled(receiver.clone());
        if let ("clone", Value::Ref { to, .. }) = (name, &receiver)
            && let reference @ Value::Ref { mutable: false, .. } = self.settled((**to).clone())
        {
            return Ok(reference);
        }
        let start = self.block.len();
        let builtin = match &value {
            Value::OneOf(..) if !matches!(self.shape_of(&value), Shape::Scalar(_)) => None,
            Value::Scalar(_) | Value::Slot(_) | Value::Foreign(_) | Value::OneOf(..) => {
                self.scalar_method(&receiver, &value, name, &call)?
            }
            Value::Seq(seq) => self.slice_method(&receiver, seq, name, &call)?,
            Value::Iter(iter) => self.iterator_method(iter, name, &call)?,
            Value::Record(record) => match &record.kind {
                RecordKind::Dyn(of) => {
                    return self.dyn_method(record.fields[0].clone(), of, name, &call);
                }
                RecordKind::Enum(_) => self.enum_method(record, name, &call)?,
                RecordKind::Pointer { .. } => self.pointer_method(record, name, &call)?,
                RecordKind::Range { .. }
                    if word_set!("contains end is_empty start").contains(name) =>
                {
                    self.range_method(record, name, &call)?
                }
                RecordKind::Range { .. }
                    if name != "clone"
                        && !self.has_member(name, &self.shape_of(&value))
                        && !value.is_writable() =>
                {
                    let iter = self.iterator_over(value.clone())?;
                    self.iterator_method(&iter, name, &call)?
                }
                _ => None,
            },
            _ => None,
        };
        match builtin {
            Some(_) if self.may_be_hidden(&receiver, &value, name) => {
                refuse(&format!("a trait may hide the standard `{name}`"))
            }
            Some(result) => Ok(result),
            None => {
                self.block.truncate(start);
                self.own_method(receiver, value, name, call)
            }
        }
    }

    fn own_method(
        &mut self,
        receiver: Value,
        value: Value,
        name: &str,
        mut call: Call,
    ) -> Lowered<Value> {
        let shape = self.shape_of(&value);
        if value.is_foreign() {
            return unknown();
        }
        if shape.is_unknown() && !matches!(value, Value::Iter(_)) {
            return refuse(&format!("`{name}` is outside the numeric core"));
        }
        let receiver = self.settled(receiver);
        let is_borrowed = receiver.is_reference();
        let owners = self.owners(&shape);
        let mut found = Vec::from_iter(owners.iter().map(|owner| self.callable(name, owner)));
        // One for references that only passes the call on makes no difference.
        found[1].retain(|it| !(it.0.is_blanket() && only_forwards(&it.0, name)));
        // Code of the standard library knows the user's types only by their traits.
        if self.frame.context.is_snippet || self.frame.context.is_model() {
            found.iter_mut().for_each(|it| {
                it.retain(|it| it.0.is_model() || !it.0.is_inherent() && !it.0.has_own_trait())
            });
        } else if !matches!(value, Value::Iter(_)) {
            self.ensure_no_rival(name, &shape, &found.concat())?;
        }
        // The operands choose among the standard `impl`s of an operator and the user's.
        if matches!(shape, Shape::Scalar(_)) && operation_named(name).is_some() {
            found
                .iter_mut()
                .for_each(|it| it.retain(|it| it.0.has_own_trait() || it.0.is_unread()));
        }
        if let Value::Iter(_) = value {
            found.truncate(1);
            found[0]
                .retain(|it| it.0.is_blanket() && types::reference(&it.0.block.self_ty).is_none());
        }
        found
            .iter_mut()
            .for_each(|it| self.prefer_inherent(it, name, &shape));
        let mut found = found.into_iter().enumerate().filter(|it| !it.1.is_empty());
        let Some((position, candidates)) = found.next() else {
            return self.implied_method(receiver, value, name, call);
        };
        let (borrow, chosen) = (receiver_borrow(&candidates[0].0), &candidates[0].0);
        // Bounds are not checked, so nothing else may be able to take the call.
        let mut later = found.clone().flat_map(|it| it.1);
        let may_not_apply = chosen.has_bounds()
            && !chosen.is_inherent()
            && !chosen.is_model()
            && (later.any(|it| it.0.block != chosen.block)
                || shape.kind().is_some_and(|it| it.pointer().is_some())
                || self.has_member("deref", &shape));
        if may_not_apply
            || candidates.iter().any(|it| receiver_borrow(&it.0) != borrow)
            || is_borrowed
                && position == 0
                && found.next().is_some_and(|it| {
                    it.0 == 1
                        && !it
                            .1
                            .iter()
                            .all(|it| it.0.block == chosen.block || it.0.is_model())
                })
        {
            return refuse("this method is ambiguous");
        }
        let is_inherent = candidates.iter().any(|it| it.0.is_inherent());
        if is_inherent && self.may_yield_to_trait(&shape, name, borrow.is_some()) {
            return refuse("a trait's method of this name may come first");
        }
        self.ensure_in_scope(&candidates)?;
        let this = if position == 1 { value.shared() } else { value };
        call.args.insert(0, Arg::Value(this.borrowed(borrow)));
        self.call_member(candidates, call)
    }

    /// An inherent method hides a trait's that takes its receiver in the same way, except from generic code.
    fn prefer_inherent(&self, candidates: &mut Vec<Candidate>, name: &str, owner: &Shape) {
        let Some(inherent) = candidates
            .iter()
            .map(|it| it.0.clone())
            .find(Member::is_inherent)
        else {
            return;
        };
        let context = &self.frame.context;
        let is_generic = context.has_opaque_parameters()
            || context
                .parameters()
                .any(|it| it.1.kind().is_some() && self.fits(it.1, owner));
        if inherent.is_model() {
            let wants_trait =
                is_generic && context.is_model() && candidates.iter().any(|it| !it.0.is_inherent());
            candidates.retain(|it| it.0.is_inherent() != wants_trait);
        } else if (!self.may_see_only_bounds()
            || candidates
                .iter()
                .all(|it| it.0.is_inherent() || only_forwards(&it.0, name)))
            && !inherent.has_bounds()
            && candidates
                .iter()
                .all(|it| receiver_borrow(&it.0) == receiver_borrow(&inherent))
        {
            candidates.retain(|it| it.0.is_inherent());
        }
    }

    /// A method that no `impl` in sight writes: a derived one, a standard trait's default, or one behind `Deref`.
    fn implied_method(
        &mut self,
        receiver: Value,
        value: Value,
        name: &str,
        call: Call,
    ) -> Lowered<Value> {
        let shape = self.shape_of(&value);
        let is_ordered = |name| shape.nominal().is_none_or(|it| it.derives(name));
        match (name, &call.args[..]) {
            ("clone" | "to_owned", []) => return self.cloned(value),
            ("into", []) => return self.converted(receiver, call.hint),
            ("try_into", []) if call.hint.field(1).nominal().is_some() => {
                let candidates = self.candidates("try_from", call.hint.field(1));
                return self.call_member(candidates, Call::of(vec![receiver], &Shape::Unknown));
            }
            ("cmp" | "partial_cmp", [other])
                if is_ordered("PartialOrd") && shape.kind().is_some() =>
            {
                let other = self.arg(other, &Shape::Unknown)?;
                return self.compared(name, value, other);
            }
            _ if operation_named(name).is_some() && matches!(shape, Shape::Scalar(_)) => {
                let operands = [vec![value], self.args(&call.args, &Shape::Unknown)?].concat();
                return self.operator_named(name, operands);
            }
            _ if self.is_iterator(&value) => {
                let is_lent = receiver.is_reference() || Property::LeavesItems.holds_for(name);
                let iter = self.iterator_over(value.borrowed(is_lent.then_some(true)))?;
                return self.method(Value::Iter(iter), name, call);
            }
            ("into_iter", []) if shape.nominal().is_some_and(|it| it.is_model()) => {
                return self.iterator_over(receiver).map(Value::Iter);
            }
            _ => {}
        }
        let shared = self.nested(|this| {
            let target = this.deref_target(&value, false)?;
            Ok(target.map(|it| this.changes_receiver(name, &it)))
        })?;
        let target = match shared.1 {
            Some(changing) if !self.may_yield_to_trait(&shape, name, true) => {
                self.deref_target(&value, changing)?
            }
            _ => None,
        };
        match (target, name) {
            (Some(target), "deref" | "deref_mut") => Ok(Value::reference(name != "deref", target)),
            (None, "deref" | "deref_mut") if matches!(shape, Shape::Seq(Kind::Vec, _)) => self
                .method(
                    receiver,
                    &name
                        .replace("deref", "as_slice")
                        .replace("slice_mut", "mut_slice"),
                    call,
                ),
            (Some(target), _) => self.method(target, name, call),
            _ => refuse(&format!(
                "`{name}` is not in the numeric core, nor marked code that can be seen from here"
            )),
        }
    }
}

/// Whether the method takes `&mut self` or `&self`; absent if it takes `self` or is unknown.
pub fn receiver_borrow(member: &Member) -> Option<bool> {
    let Some(FnArg::Receiver(receiver)) = member.signature()?.inputs.first() else {
        return None;
    };
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => Some(mutability.is_some()),
        ReceiverKind::Typed(_, ty) => types::reference(ty).map(|it| it.mutability.is_some()),
        _ => None,
    }
}
