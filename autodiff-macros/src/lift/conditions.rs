//! Code under a `cfg`. A macro cannot tell whether one holds, so where that changes the positions
//! of arguments or fields, both cases are lifted and rustc keeps one.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Pat, Token, parse_quote};

/// Each condition doubles the code.
pub const MAX_CONDITIONS: usize = 6;

/// The predicate under which something with these attributes exists, unless it always does.
pub fn of(attrs: &[Attribute]) -> Option<TokenStream> {
    all(attrs.iter().map(|attr| &attr.meta))
}

fn all<'a>(metas: impl Iterator<Item = &'a Meta>) -> Option<TokenStream> {
    let each = Vec::from_iter(metas.filter_map(|meta| {
        let list = meta.require_list().ok()?;
        if !list.path.is_ident("cfg_attr") {
            return list.path.is_ident("cfg").then(|| list.tokens.clone());
        }
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        let parts = parts.ok()?;
        let (applies, inner) = (parts.first()?, all(parts.iter().skip(1))?);
        Some(quote!(any(not(#applies), #inner)))
    }));
    (!each.is_empty()).then(|| quote!(all(#(all(#each)),*)))
}

/// Both outcomes of a predicate, each with the attribute that keeps its code.
pub fn cases(predicate: &TokenStream) -> [(bool, Attribute); 2] {
    [
        (true, parse_quote!(#[cfg(#predicate)])),
        (false, parse_quote!(#[cfg(not(#predicate))])),
    ]
}

/// Whether something with these attributes stays if `predicate` holds or fails. If that settles it,
/// the attributes are removed.
pub fn stays(attrs: &mut Vec<Attribute>, predicate: &TokenStream, holds: bool) -> bool {
    let is_settled = of(attrs).is_some_and(|own| own.to_string() == predicate.to_string());
    if is_settled {
        attrs.clear();
    }
    holds || !is_settled
}

/// Matches each kind of expression, and gives what `$then` makes of its node.
macro_rules! with_node {
    ($expr:expr, $node:ident => $then:expr) => {
        with_node!($expr, $node => $then, Array Assign Async Await Binary Block Break Call Cast
            Closure Const Continue Field ForLoop Group If Index Let Lit Loop Macro Match MethodCall
            Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
    };
    ($expr:expr, $node:ident => $then:expr, $($kind:ident)*) => {
        match $expr { $(Expr::$kind($node) => $then,)* _ => None }
    };
}

pub fn of_expr(expr: &Expr) -> Option<TokenStream> {
    with_node!(expr, node => of(&node.attrs))
}

fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    with_node!(expr, node => Some(&mut node.attrs))
}

/// The expression without its own attributes.
pub fn bare(expr: &Expr) -> Expr {
    let mut bare = expr.clone();
    attributes(&mut bare).map(std::mem::take);
    bare
}

/// The different predicates on the arguments of a call or the parameters of a closure.
pub fn on_positions(expr: &Expr) -> Vec<TokenStream> {
    fn collect(expr: &Expr, found: &mut Vec<TokenStream>) {
        let list = match expr {
            Expr::MethodCall(call) => {
                collect(&call.receiver, found);
                &call.args
            }
            Expr::Call(call) => &call.args,
            Expr::Array(array) => &array.elems,
            Expr::Tuple(tuple) => &tuple.elems,
            Expr::Reference(reference) => return collect(&reference.expr, found),
            Expr::Assign(assignment) => return collect(&assignment.left, found),
            Expr::Closure(closure) => {
                let mut params = closure.inputs.clone();
                return found.extend(params.iter_mut().filter_map(|it| of(of_param(it)?)));
            }
            _ => return,
        };
        for part in list {
            found.extend(of_expr(part));
            collect(part, found);
        }
    }
    let mut found = Vec::new();
    // An element of these keeps its own attribute.
    if !matches!(expr, Expr::Array(_) | Expr::Tuple(_) | Expr::Reference(_)) {
        collect(expr, &mut found);
    }
    found.sort_by_key(ToString::to_string);
    found.dedup_by_key(|it| it.to_string());
    found
}

/// Settles one of the predicates that [`on_positions`] finds.
pub fn settle(expr: &mut Expr, predicate: &TokenStream, holds: bool) {
    let keeps = |attrs: Option<&mut _>| attrs.is_none_or(|attrs| stays(attrs, predicate, holds));
    let list = match expr {
        Expr::MethodCall(call) => {
            settle(&mut call.receiver, predicate, holds);
            &mut call.args
        }
        Expr::Call(call) => &mut call.args,
        Expr::Array(array) => &mut array.elems,
        Expr::Tuple(tuple) => &mut tuple.elems,
        Expr::Reference(reference) => return settle(&mut reference.expr, predicate, holds),
        Expr::Assign(assignment) => return settle(&mut assignment.left, predicate, holds),
        Expr::Closure(closure) => return retain(&mut closure.inputs, |it| keeps(of_param(it))),
        _ => return,
    };
    retain(list, |part| {
        settle(part, predicate, holds);
        keeps(attributes(part))
    });
}

pub fn retain<T>(list: &mut Punctuated<T, Token![,]>, keeps: impl FnMut(&mut T) -> bool) {
    let mut parts = Vec::from_iter(std::mem::take(list));
    parts.retain_mut(keeps);
    list.extend(parts);
}

fn of_param(param: &mut Pat) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => { match param { $(Pat::$kind(it) => Some(&mut it.attrs),)* _ => None } };
    }
    of!(Ident Paren Reference Slice Struct Tuple TupleStruct Type Wild)
}

pub fn too_many(code: impl ToTokens) -> TokenStream {
    let message = format!(
        "marked code takes {MAX_CONDITIONS} different `cfg`s in one call or tuple type; use `let` or named fields for some"
    );
    syn::Error::new_spanned(code, message).into_compile_error()
}
