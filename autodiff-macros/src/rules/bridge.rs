//! The bridge: when lifted code calls a function that the compiled engine can take, the tape gets
//! one entry for the whole call.
//!
//! The function is treated as a group with one reverse rule, whose body the compiled engine writes.

use super::operands::Operands;
use super::{describe, hidden, linearise, twin};
use crate::lift::{self, Lifter};
use crate::model::{Derivative, Function, Rule, RuleGroup, TapeUse, Unit, types};
use crate::{check, compile};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, GenericArgument, Pat, PathArguments, Type, parse_quote};

/// The function's carrier, with a twin that takes the bridge, and all that it needs.
pub fn twins(unit: &Unit, lifter: &Lifter, function: &Rc<Function>) -> Option<TokenStream> {
    let group = group(unit, function)?;
    let context = lifter.context(&function.place);
    let (operands, private) = (Operands::new(&context, &group), &context.private);
    let mut twin: syn::ImplItemFn =
        syn::parse2(lifter.twin_of(&context, function, Some("twin"))).ok()?;
    let names = twin.sig.inputs.iter().map(|param| match param {
        FnArg::Typed(syn::PatType { pat, .. }) => match &**pat {
            Pat::Ident(binding) if binding.by_ref.is_none() => Some(binding.ident.clone()),
            _ => None,
        },
        FnArg::Receiver(_) => None,
    });
    let names: Vec<_> = names.collect::<Option<_>>()?;
    let lists = names
        .iter()
        .zip(&operands.params)
        .filter(|(_, param)| is_list(&param.ty))
        .map(|(name, _)| name);
    let (engine, arguments, dispatch) = (
        &context.engine,
        operands.arguments(),
        twin::dispatch(&operands),
    );
    twin.block.stmts.insert(0, parse_quote! {
        #private::with_std! {
            if const { <#engine as #private::rules::Level<#engine>>::BRIDGES } && #private::rules::is_worth_a_bridge(0 #(+ #lists.len())*) {
                let (#arguments) = (#(#names,)*);
                return { #dispatch };
            }
        }
    });
    let carrier = lift::carrier(&context, function, quote!(#twin));
    let pullback = &group.rules[0].body;
    let functions = [
        quote!(#pullback),
        describe::function(&operands),
        linearise::plain(&operands),
    ];
    let functions = super::quietly(&group, functions);
    Some(quote!(#carrier #private::with_std! { #functions }))
}

fn group(unit: &Unit, function: &Rc<Function>) -> Option<RuleGroup> {
    if !is_candidate(function) {
        return None;
    }
    let declared: Derivative = check::all_active_pullback(function, hidden(function, "pullback"))?;
    let code = compile::repeatable::kernel(unit, &declared).ok()?.body;
    let body = Function {
        attrs: Vec::new(),
        vis: syn::Visibility::Inherited,
        passive_params: vec![false; declared.signature.inputs.len()],
        sig: declared.signature.clone(),
        body: Some(syn::Block {
            brace_token: Default::default(),
            stmts: vec![syn::Stmt::Expr(Expr::Verbatim(code), None)],
        }),
        marked: false,
        place: function.place.clone(),
    };
    let reads = vec![true; declared.params.len()];
    Some(RuleGroup {
        primal: Function {
            marked: false,
            ..(**function).clone()
        },
        augmented: None,
        tape: None,
        reverse_rule: false,
        rules: vec![Rule {
            declared,
            body,
            tape: TapeUse::None,
            reads,
        }],
    })
}

/// A quick look, because it is taken at every marked function.
fn is_candidate(function: &Function) -> bool {
    let signature = &function.sig;
    let params = Vec::from_iter(signature.inputs.iter().map(types::of_param));
    let is_simple = |ty: &Type| match types::reference(ty) {
        // A pullback needs its seeds in the shape that the argument had.
        Some(it) if it.mutability.is_some() => is_numeric(&it.elem, false),
        Some(it) => is_numeric(&it.elem, true),
        None => is_numeric(ty, true),
    };
    let mut nesting = Nesting::default();
    function.marked
        && function.place.owner.is_none()
        && signature.generics.type_params().next().is_none()
        && matches!(signature.safety, syn::Safety::Default)
        && !function.passive_params.contains(&true)
        && params.len() < 32
        && params.iter().any(is_list)
        && params.iter().all(is_simple)
        && types::of_result(signature).is_none_or(|ty| is_numeric(ty, true))
        && {
            function
                .body
                .iter()
                .for_each(|body| nesting.visit_block(body));
            nesting.found
        }
}

fn is_list(ty: &Type) -> bool {
    match types::peel(ty) {
        Type::Reference(reference) => is_list(&reference.elem),
        Type::Slice(_) | Type::Array(_) => true,
        other => vec_element(other).is_some(),
    }
}

/// Whether the type is made of nothing but numbers, so that copying it cannot fail.
fn is_numeric(ty: &Type, may_grow: bool) -> bool {
    const SCALARS: [&str; 9] = [
        "f64", "f32", "usize", "isize", "u32", "i32", "u64", "i64", "bool",
    ];
    match types::peel(ty) {
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            is_numeric(elem, may_grow)
        }
        Type::Tuple(tuple) => tuple.elems.iter().all(|elem| is_numeric(elem, may_grow)),
        Type::Path(path) if SCALARS.iter().any(|name| path.path.is_ident(name)) => true,
        other => may_grow && vec_element(other).is_some_and(|elem| is_numeric(elem, true)),
    }
}

fn vec_element(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Vec")?;
    match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(element) => Some(element),
            _ => None,
        },
        _ => None,
    }
}

/// Looks for a loop, a closure or a call inside a loop or a closure.
#[derive(Default)]
struct Nesting {
    inside: bool,
    found: bool,
}

impl Visit<'_> for Nesting {
    fn visit_expr(&mut self, expr: &Expr) {
        let repeats = matches!(
            expr,
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Closure(_)
        );
        self.found |= self.inside && (repeats || matches!(expr, Expr::Call(_)));
        let outer = self.inside;
        self.inside |= repeats;
        visit::visit_expr(self, expr);
        self.inside = outer;
    }
}
