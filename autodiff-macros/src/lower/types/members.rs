//! Finds the method, operator or associated function that a call means.

use super::{Kind, Member, Shape, path_arguments};
use crate::front::model::{Item, types};
use crate::lower::calls::twins::Callee;
use crate::lower::calls::{Arg, Call};
use crate::lower::env::Instance;
use crate::lower::lookup::is_bare;
use crate::lower::memory::Value;
use crate::lower::{Lowered, Lowerer, ensure, refuse};
use crate::syntax::last_name;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, ExprPath, FnArg, Ident};

/// A member, with what its `impl` makes of the generics.
pub type Candidate = (Member, Instance);

impl Lowerer {
    /// The members of this name that the type has.
    pub fn candidates(&mut self, name: &str, owner: &Shape) -> Vec<Candidate> {
        let mut found = Vec::new();
        for member in self.members_for(name, owner) {
            let mut context = Instance::new(member.scope);
            context.declare(&member.block.generics, &[]);
            context.infer(&member.block.self_ty, owner);
            let shape = self.shape_in(&Rc::new(context.clone()), &member.block.self_ty);
            if self.fits(&shape, owner)
                && may_have_type(owner, &member.block.self_ty)
                && self.may_meet_bounds(&member, &context)
            {
                let own = shape.or(owner);
                context.generics.insert("Self".into(), own);
                context.member = Some(member.clone());
                found.push((member, context));
            }
        }
        // An `impl` for the type itself shows that a blanket one of the same trait does not apply.
        let own = Vec::from_iter(
            found
                .iter()
                .filter(|it| !it.0.is_blanket() && !it.0.has_bounds())
                .map(|it| it.0.clone()),
        );
        let has_no_arguments =
            |it: &Member| it.block.trait_.as_ref().is_some_and(|it| is_bare(&it.0));
        found.retain(|(it, _)| {
            !(it.is_blanket()
                && has_no_arguments(it)
                && own.iter().any(|own| own.shares_trait_with(it)))
        });
        // No two blocks implement one trait for the same types, unless bounds tell them apart.
        let is_sole =
            |it: &Member| !it.is_unread() && it.block.generics.type_params().next().is_none();
        let sole = found.iter().filter(|it| is_sole(&it.0));
        let sole = Vec::from_iter(sole.filter_map(|it| it.0.trait_name().cloned()));
        found.retain(|(it, _)| {
            let is_beside =
                |name: &Ident| sole.contains(name) || name == "__Unknown" && !sole.is_empty();
            !(it.is_unread() && it.trait_name().is_some_and(is_beside))
        });
        found
    }

    fn members_for(&self, name: &str, owner: &Shape) -> Vec<Member> {
        let (owner_name, is_inside) = (owner.name(), self.frame.context.is_model());
        let is_model = owner
            .nominal()
            .or(owner.referent().nominal())
            .is_some_and(|it| it.is_model());
        let mut members = match is_inside && is_model {
            true => Vec::new(),
            false => self.shapes.members.named(name, owner_name.as_deref()),
        };
        // A model's own traits must not take the calls of the user's code on other types.
        let is_offered = |it: &Member| {
            is_model || is_inside || !it.has_own_trait() || name.starts_with(char::is_uppercase)
        };
        members.extend(
            self.models
                .members(name, owner_name.as_deref())
                .into_iter()
                .filter(is_offered),
        );
        members
    }

    /// False if the type is seen to lack a bound of this blanket `impl`.
    fn may_meet_bounds(&mut self, member: &Member, context: &Instance) -> bool {
        let parameter = Some(&member.block.self_ty)
            .filter(|_| member.is_blanket())
            .map(crate::syntax::text);
        let Some(owner) = parameter
            .as_ref()
            .and_then(|it| context.generics.get(it))
            .filter(|it| !it.is_unknown())
        else {
            return true;
        };
        context
            .bounds_of(&parameter.unwrap_or_default())
            .iter()
            .all(|bound| match &*last_name(bound) {
                "Fn" | "FnMut" | "FnOnce" => {
                    owner.nominal().is_none() && !matches!(owner, Shape::Scalar(_) | Shape::Seq(..))
                }
                "Iterator" => !matches!(owner, Shape::Scalar(_) | Shape::Seq(..)),
                _ => owner
                    .nominal()
                    .is_none_or(|it| super::impls::may_implement(it, bound, member.scope)),
            })
    }

    pub fn has_member(&mut self, name: &str, owner: &Shape) -> bool {
        !self.candidates(name, owner).is_empty()
    }

    /// The candidates without those whose trait is certainly not in scope.
    pub fn callable(&mut self, name: &str, owner: &Shape) -> Vec<Candidate> {
        let mut found = self.candidates(name, owner);
        found.retain(|it| self.sees_trait_of(&it.0) != Some(false));
        found
    }

    /// `None` if that cannot be told. A bound or an `impl` lends its trait's members without an import.
    fn sees_trait_of(&self, member: &Member) -> Option<bool> {
        let context = &self.frame.context;
        let is_own = |it: &Member| it.shares_trait_with(member);
        if member.is_hidden_from(context) {
            return Some(false);
        }
        match member.is_model()
            || context.has_bounds()
            || context.member.as_ref().is_some_and(is_own)
        {
            true => Some(true),
            false => member.is_in_scope(context.scope),
        }
    }

    /// Whether `Type::name` can only be a trait's: the path says so, or the type is a parameter.
    pub fn is_through_trait(&self, path: &ExprPath) -> bool {
        let first = match &path.qself {
            Some(qself) if qself.position > 0 => return true,
            Some(qself) => qself.ty.to_token_stream().to_string(),
            None => path.path.segments[0].ident.to_string(),
        };
        self.frame.context.parameters().any(|it| *it.0 == first)
    }

    /// The members that `Type::name` or `<Type as Trait>::name` may be.
    pub fn named_by(&mut self, path: &ExprPath, owner: &Shape) -> Lowered<Vec<Candidate>> {
        let name = &*last_name(&path.path);
        if !self.is_through_trait(path) {
            let mut found = self.callable(name, owner);
            // An inherent member comes before any trait's.
            let is_plain = |it: &Member| it.item.is_some() && (!it.has_bounds() || it.is_model());
            if found.iter().any(|it| it.0.is_inherent() && is_plain(&it.0)) {
                found.retain(|it| it.0.is_inherent());
            }
            return self.ensure_in_scope(&found).map(|()| found);
        }
        let mut found = self.candidates(name, owner);
        found.retain(|it| !it.0.is_hidden_from(&self.frame.context));
        let had_any = !found.is_empty();
        let written = path
            .qself
            .as_ref()
            .filter(|it| it.position + 1 == path.path.segments.len());
        let written = written.and_then(|it| it.position.checked_sub(1));
        let written = written.map(|at| &path.path.segments[at].ident);
        found.retain(|it| {
            (it.0.trait_name())
                .is_some_and(|name| written.is_none_or(|it| it == name || name == "__Unknown"))
        });
        let is_standard = matches!(owner, Shape::Scalar(_))
            && written.is_none_or(|it| it == "NumCast")
            || ["from", "default"].contains(&name);
        match found.is_empty() && (had_any || !is_standard) {
            true => refuse("the trait's `impl` is not marked code that can be seen from here"),
            false => Ok(found),
        }
    }

    /// A trait that is not in scope leaves the call to something else, such as the target of a `Deref`.
    pub fn ensure_in_scope(&self, candidates: &[Candidate]) -> Lowered<()> {
        let is_seen = |it: &Candidate| self.sees_trait_of(&it.0) == Some(true);
        let reason = "this method's trait is not seen to be in scope";
        ensure(candidates.iter().all(is_seen), reason)
    }

    /// Whether a call with method syntax may mean a trait's method, and not this inherent one.
    pub fn may_yield_to_trait(&mut self, owner: &Shape, name: &str, borrows: bool) -> bool {
        // Generic code sees only the methods of its bounds, which may be another crate's defaults.
        let context = self.context();
        let may_come_first = |it: (&String, &Shape)| {
            matches!(it.1, Shape::Record(..))
                && self.fits(it.1, owner)
                && context.may_have_unread_method(it.0, name)
        };
        let is_parameter = !context.is_model() && context.parameters().any(may_come_first);
        // A method that takes `self` is tried before one that takes `&self`.
        let evidence = match name {
            "into" | "try_into" => return borrows || is_parameter,
            "max" | "min" | "clamp" => "cmp",
            _ => "next",
        };
        let is_standard = |it: &Candidate| it.0.implements("Ord") || it.0.implements("Iterator");
        let derives = owner.nominal().is_some_and(|it| it.derives("Ord"));
        is_parameter
            || borrows
                && (evidence == "cmp" && derives
                    || self.candidates(evidence, owner).iter().any(is_standard))
    }

    /// Calls the one member that the arguments fit. The first is the receiver, if there is one.
    pub fn call_member(&mut self, mut found: Vec<Candidate>, mut call: Call) -> Lowered<Value> {
        if found.len() > 1 {
            let values = self.args(&call.args, &Shape::Unknown)?;
            found.retain(|it| self.accepts(it, &values));
            call.args = values.into_iter().map(Arg::Value).collect();
        }
        if found.len() > 1 && !matches!(call.hint, Shape::Discarded) {
            found.retain(|it| self.may_give(it, call.hint));
        }
        // Where an `impl` for this very argument fits, a generic one would overlap it unless its bounds fail.
        if found.len() > 1 && found.iter().all(|it| it.0.is_model()) {
            let fewest = found.iter().map(|it| it.0.open_arguments()).min();
            found.retain(|it| Some(it.0.open_arguments()) == fewest);
        }
        let only = found.pop().filter(|_| found.is_empty());
        let Some((Some((item, scope)), mut context)) = only.map(|it| (it.0.item, it.1)) else {
            return refuse(
                "this method is not marked code that can be seen from here, or is ambiguous",
            );
        };
        self.declare_trait_generics(&item, &mut context);
        let callee = Some(Callee::Member);
        self.call_item(&item, callee, Instance { scope, ..context }, call)
    }

    /// A trait's default method sees the trait's parameters, with the arguments that the `impl` gives them.
    fn declare_trait_generics(&mut self, item: &Item, context: &mut Instance) {
        let (Item::Function(function), Some(member)) = (item, context.member.clone()) else {
            return;
        };
        let Some(owner) = function
            .place
            .owner
            .as_ref()
            .filter(|_| member.is_default())
        else {
            return;
        };
        let (of_impl, written) = (Rc::new(context.clone()), member.block.trait_.iter());
        let given = Vec::from_iter(
            written
                .flat_map(|it| path_arguments(&it.0))
                .map(|it| self.argument(&of_impl, it)),
        );
        context.generics.retain(|name, _| name == "Self");
        context.bounds = Rc::new(Vec::from_iter(
            owner.trait_.clone().map(|it| ("Self".to_owned(), it)),
        ));
        context.declare(&owner.generics, &given);
    }

    /// Whether its result may have the type that is expected.
    fn may_give(&mut self, (member, context): &Candidate, expected: &Shape) -> bool {
        let Some(ty) = member
            .signature()
            .filter(|it| it.generics.params.is_empty())
            .and_then(types::of_result)
        else {
            return true;
        };
        let result = self.shape_in(&Rc::new(context.clone()), ty);
        // A reference may be coerced, and an `Option` is expected of whatever is unwrapped.
        matches!(result, Shape::Ref(..) | Shape::Foreign(_))
            || expected.kind().is_some_and(|it| it.is_fallible())
            || self.fits(&result, expected)
    }

    /// Whether the values may be its arguments. Any may, if its signature is not known.
    pub fn accepts(&mut self, (member, context): &Candidate, values: &[Value]) -> bool {
        let Some(signature) = member.signature() else {
            return true;
        };
        let mut context = context.clone();
        context.declare(&signature.generics, &[]);
        // A parameter that two arguments share must be the same in both.
        for (param, value) in signature
            .inputs
            .iter()
            .zip(values)
            .filter(|_| member.is_model())
        {
            context.infer(&types::of_param(param), &self.shape_of(value));
        }
        let context = Rc::new(context);
        let fits = |(param, value)| {
            let ty = types::of_param(param);
            match (self.shape_in(&context, &ty), self.shape_of(value)) {
                (Shape::Unknown, Shape::Record(..) | Shape::Seq(..))
                    if member.is_model() && context.is_float(&crate::syntax::text(&ty)) =>
                {
                    false
                }
                (Shape::Unknown, found) => may_have_type(&found, &ty),
                (Shape::Foreign(_) | Shape::Ref(..), _) if value.is_foreign() => true,
                (Shape::Ref(_, expected), Shape::Ref(_, found)) => {
                    matches!((&*expected, &*found), (Shape::Seq(..), Shape::Seq(..)))
                        || self.fits(&expected, &found)
                }
                (expected, found) => self.fits(&expected, &found),
            }
        };
        signature.inputs.len() == values.len() && signature.inputs.iter().zip(values).all(fits)
    }

    /// An operator of the user's, by the name of its trait's method.
    pub fn overloaded(&mut self, name: &str, values: Vec<Value>) -> Lowered<Value> {
        let (mut candidates, mut values) = (self.overloads(name, &values), values);
        if candidates.is_empty() && !name.starts_with("index") && !name.starts_with("deref") {
            (candidates, values) = self.overloads_of_models(name, values)?;
        }
        self.call_member(candidates, Call::of(values, &Shape::Unknown))
    }

    /// A model has each operator once, where its library has it for references and views too.
    fn overloads_of_models(
        &mut self,
        name: &str,
        values: Vec<Value>,
    ) -> Lowered<(Vec<Candidate>, Vec<Value>)> {
        let mut spellings = Vec::new();
        for (position, value) in values.iter().enumerate() {
            let target = self.peeled(value.clone());
            let mut all = vec![value.clone()];
            let is_assigned = position == 0 && name.ends_with("_assign");
            if self
                .shape_of(&target)
                .nominal()
                .is_some_and(|it| it.is_model())
                && !is_assigned
            {
                all.push(if value.is_reference() {
                    target.clone()
                } else {
                    target.clone().shared()
                });
                all.extend(
                    self.deref_target(&target, false)?
                        .into_iter()
                        .flat_map(|it| [it.clone(), it.shared()]),
                );
            } else if value.is_reference()
                && !is_assigned
                && matches!(self.shape_of(&target), Shape::Scalar(_))
            {
                all.push(target);
            }
            spellings.push(all);
        }
        let others = spellings.get(1).map_or(1, Vec::len);
        let mut choices =
            Vec::from_iter((0..spellings[0].len()).flat_map(|a| (0..others).map(move |b| [a, b])));
        choices.sort_by_key(|[a, b]| a + b);
        for choice in choices.into_iter().skip(1) {
            let values = Vec::from_iter(
                spellings
                    .iter()
                    .zip(choice)
                    .map(|(all, at)| all[at].clone()),
            );
            let mut candidates = self.overloads(name, &values);
            candidates.retain(|it| it.0.is_model());
            if !candidates.is_empty() {
                return Ok((candidates, values));
            }
        }
        Ok((Vec::new(), values))
    }

    fn overloads(&mut self, name: &str, values: &[Value]) -> Vec<Candidate> {
        let borrows =
            name.starts_with("index") || name.starts_with("deref") || name.ends_with("_assign");
        let owner = match self.shape_of(&values[0]) {
            Shape::Ref(_, to) if borrows => *to,
            other => other,
        };
        let trait_name = name.replace('_', "");
        let mut candidates = self.candidates(name, &owner);
        candidates.retain(|(member, _)| {
            let name = member.trait_name().map(|it| it.to_string().to_lowercase());
            name.is_some_and(|name| name == trait_name || name == "__unknown")
                && (member.is_unread() || !member.has_own_trait())
        });
        let right = values.get(1).map(|it| self.shape_of(it));
        let right = right
            .as_ref()
            .and_then(|it| it.nominal().or(it.referent().nominal()));
        candidates.retain(|it| right.is_none_or(|right| it.0.may_take_operand(right)));
        candidates.retain(|it| self.accepts(it, values));
        candidates
    }
}

/// An array's type has no shape until its length is known, yet it fits only arrays.
fn may_have_type(shape: &Shape, ty: &syn::Type) -> bool {
    !matches!(ty, syn::Type::Array(_))
        || matches!(shape, Shape::Unknown | Shape::Seq(Kind::Array(_), _))
}

/// Whether the member only hands its parameters, in order, to the standard method of its name.
pub fn only_forwards(member: &Member, name: &str) -> bool {
    let (signature, block) = match (member.associated(name), &member.item) {
        (Some(syn::ImplItem::Fn(it)), _) => (&it.sig, Some(&it.block)),
        (_, Some((Item::Function(it), _))) => (&it.sig, it.body.as_ref()),
        _ => return false,
    };
    let Some([syn::Stmt::Expr(body, None)]) = block.map(|it| &it.stmts[..]) else {
        return false;
    };
    let is_noise = |c| " *&()<>".contains(c);
    let text = |it: &dyn ToTokens| it.to_token_stream().to_string().replace(is_noise, "");
    let standard = ["f64", "f32", "Self", "Vec", "[f64]", "[T]"].map(|ty| format!("{ty}::{name}"));
    let operands = match body {
        Expr::MethodCall(it) if it.method == name => {
            Vec::from_iter([&*it.receiver].into_iter().chain(&it.args))
        }
        Expr::Call(it) if standard.contains(&text(&it.func)) => Vec::from_iter(&it.args),
        _ => return false,
    };
    let params = signature.inputs.iter().map(|param| match param {
        FnArg::Typed(it) => text(&it.pat),
        FnArg::Receiver(_) => "self".to_owned(),
    });
    operands.into_iter().map(|it| text(it)).eq(params)
}
