//! A closure that only calls one function has the gradient that the function declares.
//!
//! That needs nothing of the function's body, which may use what is private to another crate.

use crate::front::check::mentions;
use crate::front::model::{Activity, Derivative, Engine, Function, Item, Mode, Param, types};
use crate::lower::lookup::{Meaning, meaning, path_to};
use crate::lower::{identifiers, only_member};
use crate::names::{ItemId, Namespace, ScopeId};
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, Type};

/// A call of the declared derivative that gives the value of `body`, and adds its gradient to `shadow`.
///
/// `variable` is a shared reference to a `target`.
pub fn gradient(
    body: &Expr,
    variable: &Ident,
    target: &Type,
    shadow: &Ident,
    home: ScopeId,
) -> Option<(TokenStream, Ident)> {
    let arguments = match body {
        Expr::Call(it) => Vec::from_iter(&it.args),
        Expr::MethodCall(it) if it.turbofish.is_none() => syntax::operands(it),
        _ => return None,
    };
    let uses = |it: &&Expr| {
        let names = identifiers(it.to_token_stream());
        names.iter().any(|it| it == variable || it == "return")
    };
    let position = arguments.iter().position(uses)?;
    let is_plain = matches!(arguments[position], Expr::Path(it) if it.path.is_ident(variable));
    (is_plain && !arguments[position + 1..].iter().any(uses)).then_some(())?;
    let find = |function: &Rc<Function>| {
        let is_own = |it: &Derivative| it.function().is_some_and(|it| Rc::ptr_eq(it, function));
        let id = ItemId::of(&Item::Function(function.clone()))?;
        id.neighbours().iter().find_map(|item| match item {
            Item::Derivative(it) if is_own(it) && fits(it, position, target) => Some(it.clone()),
            _ => None,
        })
    };
    let mut given = Vec::from_iter(arguments.iter().map(ToTokens::to_token_stream));
    given.insert(position + 1, quote!(#shadow));

    match body {
        Expr::Call(call) => {
            let path = match &*call.func {
                Expr::Path(it) if it.qself.is_none() => &it.path,
                _ => return None,
            };
            let Meaning::Item(Item::Function(function), scope) =
                meaning(home, path, Namespace::Values)
            else {
                return None;
            };
            let name = find(&function)?.name().clone();
            let [derivative, primal] =
                [&name, &function.sig.ident].map(|it| path_to(it, Namespace::Values, scope, home));
            let (derivative, primal) = (derivative?, primal?);
            // rustc confirms that the path names the function that it was taken for.
            let call = quote!({ let _ = [&#primal, &#path]; #derivative(#(#given,)* 1.0) });
            Some((call, name))
        }
        Expr::MethodCall(call) if position > 0 => {
            let member = only_member(&call.method.to_string())?;
            let (Item::Function(function), scope) = member.item? else {
                return None;
            };
            let derivative = find(&function).filter(|it| home.may_name(&it.vis, scope))?;
            let (name, receiver, rest) = (derivative.name(), &given[0], &given[1..]);
            Some((quote!((#receiver).#name(#(#rest,)* 1.0)), name.clone()))
        }
        _ => None,
    }
}

/// Whether it gives the value and the gradient by that parameter alone.
fn fits(derivative: &Derivative, position: usize, target: &Type) -> bool {
    let (params, output) = (&derivative.params, &derivative.output);
    let signature = &derivative.signature;
    let is_fitting = |(index, param): (usize, &Param)| match types::reference(&param.ty) {
        _ if index != position => param.activity.is_const(),
        Some(it) => {
            param.activity == Activity::Duplicated
                && it.mutability.is_none()
                && kind(&it.elem) == kind(target)
        }
        None => false,
    };
    derivative.mode == Mode::Reverse
        && derivative.width == 1
        && derivative.engine != Engine::Lifted
        && signature.generics.params.is_empty()
        && !mentions(&signature.inputs, "impl")
        && matches!(signature.safety, syn::Safety::Default)
        && output.value
        && output.active
        && output.ty.as_ref().is_some_and(types::is_float)
        && position < params.len()
        && params.iter().enumerate().all(is_fitting)
}

/// The name of a type, or nothing for a list, since one list can be lent as another.
fn kind(ty: &Type) -> Option<&Ident> {
    match types::peel(ty) {
        Type::Path(it) => Some(&it.path.segments.last()?.ident).filter(|it| *it != "Vec"),
        _ => None,
    }
}
