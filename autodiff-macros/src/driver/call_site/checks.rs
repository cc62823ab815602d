//! `check_rule!` and `check_derivative!`.

use crate::front::check::hidden_method;
use crate::front::model::{Activity, Derivative, Slot, types};
use crate::lift;
use crate::syntax::{runtime, ungrouped};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Expr, ExprPath};

// rustc shows these names when the function is not what the checker takes.
pub const OF_GROUP: &str = "rules_to_check";
pub const OF_DERIVATIVE: &str = "primal_to_check_against";

pub fn check_rule(tokens: TokenStream) -> syn::Result<TokenStream> {
    let usage = "expected a call of a group's primal, as in `check_rule!(dot(&a, &b))`";
    let (path, arguments) = call(tokens, usage)?;
    let (private, probe) = (runtime::private(), companion(&path, OF_GROUP));
    Ok(quote!(#private::check::check_rule(|__probe| #probe(#(#arguments,)* __probe))))
}

pub fn check_derivative(tokens: TokenStream) -> syn::Result<TokenStream> {
    let usage =
        "expected a call of a derivative, as in `check_derivative!(d_loss(&w, &mut dw, 1.0))`";
    let (path, arguments) = call(tokens, usage)?;
    let (private, primal) = (runtime::private(), companion(&path, OF_DERIVATIVE));
    let names = Vec::from_iter((0..arguments.len()).map(|it| format_ident!("__argument{it}")));
    // A `match` keeps the temporaries of the arguments alive.
    Ok(quote! {
        #private::check::check_derivative(|__trial| match (#(#private::check::Argument::new(#arguments),)*) {
            (#(#names,)*) => {
                #[allow(unused_imports)]
                use #private::check::by_kind::{Owned as _, Shared as _, Unique as _, Unmarked as _};
                #(let mut #names = (&&&&#names).enter(__trial);)*
                if __trial.of_primal {
                    __trial.primal_returned(#primal(#(#names.get()),*));
                } else {
                    __trial.returned(#path(#(#names.get()),*));
                }
                #(#names.leave(__trial);)*
            }
        })
    })
}

fn call(tokens: TokenStream, usage: &str) -> syn::Result<(ExprPath, Vec<Expr>)> {
    let expr: Expr = syn::parse2(tokens).map_err(|error| Error::new(error.span(), usage))?;
    match ungrouped(&expr) {
        Expr::Call(call) => match ungrouped(&call.func) {
            Expr::Path(path) => Ok((path.clone(), call.args.iter().cloned().collect())),
            other => Err(Error::new_spanned(other, usage)),
        },
        Expr::MethodCall(call) => {
            let name = &call.method;
            let message = format!("call the method by its path, as in `Type::{name}(&value, ..)`");
            Err(Error::new_spanned(name, message))
        }
        other => Err(Error::new_spanned(other, usage)),
    }
}

/// The path of the companion of the function at `path`.
fn companion(path: &ExprPath, job: &str) -> TokenStream {
    let owner = path.path.segments.iter().nth_back(1);
    let is_method = owner.is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase));
    if path.qself.is_none() && !is_method {
        return super::context(crate::names::call_site()).companion(&path.path, job);
    }
    if let (Some(qself @ syn::QSelf { position: 1.., .. }), OF_GROUP) = (&path.qself, job) {
        let (owner, method) = (&qself.ty, &path.path.segments[path.path.segments.len() - 1]);
        let mut trait_ = path.path.clone();
        trait_.segments.pop();
        let name = lift::method_companion(&hidden_method(&trait_, &method.ident), job);
        let generics = &method.arguments;
        return quote!(<#owner>::#name #generics);
    }
    let mut path = path.clone();
    if let Some(last) = path.path.segments.last_mut() {
        last.ident = lift::method_companion(&last.ident, job);
    }
    quote!(#path)
}

/// Gives the primal's result and a description of the derivative. It has the derivative's
/// parameters, so it needs nothing of their types.
pub fn primal_for_checks(derivative: &Derivative) -> Option<syn::ItemFn> {
    let (private, slots) = (runtime::private(), derivative.slots());
    if derivative.place.trait_().is_some() {
        return None;
    }
    let params = slots.iter().map(|(slot, ident, _)| {
        let role = match *slot {
            Slot::Primal { param } => match derivative.params[param].activity {
                Activity::Const => quote!(Const),
                Activity::Active => quote!(Active),
                Activity::Duplicated | Activity::DuplicatedNoNeed => {
                    let output = types::is_mutable_reference(&derivative.params[param].ty);
                    quote!(Duplicated { output: #output })
                }
            },
            Slot::Shadow { .. } | Slot::PackedShadows { .. } => quote!(Shadow),
            Slot::Seed => quote!(Seed),
        };
        let name = ident.to_string();
        quote!((#name, #private::check::Role::#role))
    });
    let (vis, width, output) = (&derivative.vis, derivative.width, &derivative.output);
    let name = derivative.name().to_string();
    let mode = format_ident!("{}", format!("{:?}", derivative.mode));
    let (value, active, result) = (output.value, output.active, output.ty_or_unit());
    let mut signature = derivative.signature.clone();
    signature.abi = None;
    signature.output = syn::parse_quote!(-> (#result, &'static #private::check::Signature));
    // A parameter may have its function's name, and would hide it.
    let path = &derivative.primal.path;
    let unhidden = |ident: &syn::Ident| match path.path.is_ident(ident) {
        true => format_ident!("__{ident}"),
        false => ident.clone(),
    };
    for input in &mut signature.inputs {
        if let syn::FnArg::Typed(typed) = input
            && let syn::Pat::Ident(binding) = &mut *typed.pat
        {
            binding.ident = unhidden(&binding.ident);
        }
    }
    let arguments = derivative.params.iter().map(|param| unhidden(&param.ident));
    let generics = derivative.function().map(|it| types::turbofish(&it.sig));
    Some(syn::parse_quote! {
        #vis #signature {
            (#path #generics(#(#arguments),*), &#private::check::Signature {
                name: #name,
                mode: #private::rules::Mode::#mode,
                width: #width,
                params: &[#(#params),*],
                value: #value,
                active_result: #active,
            })
        }
    })
}
