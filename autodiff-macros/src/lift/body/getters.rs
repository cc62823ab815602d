//! Getters that lend out unmarked data, whose twins return it as it is: a copy would not live long enough.

use crate::builtins::{self, Method};
use crate::front::model::{Function, types};
use crate::lift::definitions::Typed;
use crate::lift::types::Context;
use crate::syntax::{self, word_set};
use syn::{Expr, FnArg, Stmt, Type};

/// Whether the function's result borrows floats from a passive field or from an unmarked type.
pub fn lends_plain_floats(context: &Context, function: &Function) -> bool {
    let is_required = function.place.trait_().is_some() || function.place.is_trait_declaration();
    let borrows = |ty: &Type| context.borrows(ty) && syntax::mentions(ty, builtins::is_float);
    let Some(Stmt::Expr(result, None)) = function.body.as_ref().and_then(|body| body.stmts.last())
    else {
        return false;
    };
    if is_required || !types::of_result(&function.sig).is_some_and(borrows) {
        return false;
    }
    let is_unmarked = |names: &[String]| names.iter().any(|name| context.is_unmarked_name(name));
    let mut part = result;
    loop {
        part = match part {
            Expr::Reference(it) => &it.expr,
            Expr::Index(it) => &it.expr,
            Expr::Paren(it) => &it.expr,
            Expr::MethodCall(it) if lends(&it.method.to_string()) => &it.receiver,
            Expr::Field(it) => {
                let name = syntax::text(&it.member);
                let is_own = matches!(&*it.base, Expr::Path(base) if base.path.is_ident("self"));
                let is_plain = |field: &Typed| field.passive || is_unmarked(&field.names);
                if is_own && context.scope.all_fields(&name, is_plain) == Some(true) {
                    return true;
                }
                &it.base
            }
            Expr::Path(name) => {
                return function.sig.inputs.iter().any(|param| {
                    matches!(param, FnArg::Typed(it) if syntax::text(&it.pat) == syntax::last_name(&name.path) && is_unmarked(&syntax::type_names(&it.ty)))
                });
            }
            _ => return false,
        }
    }
}

/// Whether the method passes on references into its receiver. Any but those of `std` may.
fn lends(method: &str) -> bool {
    match builtins::method(method) {
        Some(Method::Views) => !matches!(method, "copied" | "cloned"),
        Some(_) => {
            word_set!("get get_mut iter_mut as_deref as_mut_slice unwrap values").contains(method)
        }
        None => true,
    }
}
