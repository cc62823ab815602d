//! Finds the method, operator or associated function that a call means.

use super::{Member, Shape, impls};
use crate::front::model::types;
use crate::lower::calls::twins::Callee;
use crate::lower::calls::{Arg, Call};
use crate::lower::env::Instance;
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
        for member in impls::members(name, owner.name().as_deref()) {
            let mut context = Instance::new(member.scope);
            context.declare(&member.block.generics, &[]);
            context.infer(&member.block.self_ty, owner);
            let shape = self.shape_in(&Rc::new(context.clone()), &member.block.self_ty);
            if self.fits(&shape, owner) {
                let own = shape.unless_unknown(owner).clone();
                context.generics.insert("Self".into(), own);
                context.member = Some(member.clone());
                found.push((member, context));
            }
        }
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
        match context.has_bounds() || context.member.as_ref().is_some_and(is_own) {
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
            let is_plain = |it: &Member| it.item.is_some() && !it.is_generic();
            if found.iter().any(|it| it.0.is_inherent() && is_plain(&it.0)) {
                found.retain(|it| it.0.is_inherent());
            }
            return self.ensure_in_scope(&found).map(|()| found);
        }
        let mut found = self.candidates(name, owner);
        let had_any = !found.is_empty();
        let written = (path.qself.as_ref()).and_then(|it| it.position.checked_sub(1));
        let written = written.map(|at| &path.path.segments[at].ident);
        found.retain(|it| {
            (it.0.trait_name())
                .is_some_and(|name| written.is_none_or(|it| it == name || name == "__Unknown"))
        });
        let is_standard = matches!(owner, Shape::Scalar(_)) && written.is_none()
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
        let is_parameter = (self.frame.context.parameters())
            .any(|it| matches!(it.1, Shape::Record(..)) && self.fits(it.1, owner));
        // A method that takes `self` is tried before one that takes `&self`.
        let evidence = match name {
            "into" | "try_into" => return borrows || is_parameter,
            "max" | "min" | "clamp" => "cmp",
            _ => "next",
        };
        let is_standard = |it: &Candidate| it.0.implements("Ord") || it.0.implements("Iterator");
        let derives = owner.as_struct().is_some_and(|it| it.derives("Ord"));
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
        let only = found.pop().filter(|_| found.is_empty());
        let Some((Some((item, scope)), context)) = only.map(|it| (it.0.item, it.1)) else {
            return refuse(
                "this method is not marked code that can be seen from here, or is ambiguous",
            );
        };
        let callee = Some(Callee::Member);
        self.call_item(&item, callee, Instance { scope, ..context }, call)
    }

    /// Whether the values may be its arguments. Any may, if its signature is not known.
    fn accepts(&mut self, (member, context): &Candidate, values: &[Value]) -> bool {
        let Some(signature) = member.signature() else {
            return true;
        };
        let mut context = context.clone();
        context.declare(&signature.generics, &[]);
        let context = Rc::new(context);
        let fits = |(param, value)| {
            let expected = self.shape_in(&context, &types::of_param(param));
            match (expected, self.shape_of(value)) {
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
        candidates.retain(|it| self.accepts(it, &values));
        self.call_member(candidates, Call::of(values, &Shape::Unknown))
    }
}

/// Whether the member only hands its parameters, in order, to the standard method of its name.
pub fn only_forwards(member: &Member, name: &str) -> bool {
    let Some(syn::ImplItem::Fn(function)) = member.associated(name) else {
        return false;
    };
    let [syn::Stmt::Expr(body, None)] = &function.block.stmts[..] else {
        return false;
    };
    let is_noise = |c| " *&()<>".contains(c);
    let text = |it: &dyn ToTokens| it.to_token_stream().to_string().replace(is_noise, "");
    let standard = ["f64", "f32", "Self", "Vec"].map(|ty| format!("{ty}::{name}"));
    let operands = match body {
        Expr::MethodCall(it) if it.method == name => {
            Vec::from_iter([&*it.receiver].into_iter().chain(&it.args))
        }
        Expr::Call(it) if standard.contains(&text(&it.func)) => Vec::from_iter(&it.args),
        _ => return false,
    };
    let params = function.sig.inputs.iter().map(|param| match param {
        FnArg::Typed(it) => text(&it.pat),
        FnArg::Receiver(_) => "self".to_owned(),
    });
    operands.into_iter().map(|it| text(it)).eq(params)
}
