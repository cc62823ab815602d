//! `check_rule!` and `check_derivative!`.

use super::closure::{self, Input, Product};
use crate::driver::followed::{self, Point};
use crate::driver::messages::refuse_repeats;
use crate::front::check::hidden_method;
use crate::front::model::{Activity, Derivative, Slot, types};
use crate::lift::{self, Lifter};
use crate::syntax::compiler::Compiler;
use crate::syntax::{local, runtime, ungrouped};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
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
    let starts_with_closure = |input: ParseStream| {
        let first: Expr = input.parse()?;
        input.parse::<TokenStream>()?;
        Ok(matches!(ungrouped(&first), Expr::Closure(_)))
    };
    if starts_with_closure.parse2(tokens.clone()).unwrap_or(false) {
        let input: Input = closure::parse(tokens)?;
        refuse_repeats(
            "check_derivative",
            input.scope,
            Expr::Closure(input.closure.clone()),
        )?;
        return Ok(check_closure(input));
    }
    let usage = "expected a call of a derivative, as in `check_derivative!(d_loss(&w, &mut dw, 1.0))`, or a closure and a point";
    let (path, arguments) = call(tokens, usage)?;
    refuse_repeats(
        "check_derivative",
        crate::names::call_site(),
        Expr::Path(path.clone()),
    )?;
    let (private, primal) = (runtime::private(), companion(&path, OF_DERIVATIVE));
    let names = Vec::from_iter((0..arguments.len()).map(|it| format_ident!("__argument{it}")));
    // A `match` keeps the temporaries of the arguments alive.
    Ok(quote! {
        #private::check::check_derivative(&mut |__trial| match (#(#private::check::Argument::new(#arguments),)*) {
            (#(#names,)*) => {
                #[allow(unused_imports)]
                use #private::check::by_kind::{Owned as _, Shared as _, Unique as _, Unmarked as _};
                #(let mut #names = (&&&&#names).enter(__trial);)*
                if __trial.of_primal {
                    __trial.primal_returned(#primal(#(#names.get(),)* __trial.watcher));
                } else {
                    __trial.returned(#path(#(#names.get()),*));
                }
                #(#names.leave(__trial);)*
            }
        })
    })
}

/// Checks what `gradient!` gives for the closure.
fn check_closure(mut input: Input) -> TokenStream {
    let (private, ty, target) = (runtime::private(), input.ty.clone(), input.target().clone());
    // It runs many times.
    input.closure.capture = None;
    let point = std::mem::replace(&mut input.point, syn::parse_quote!(__point));
    let gradient = closure::expansion(&input, Product::Gradient);
    let (closure, borrowed) = (&input.closure, input.borrowed_point());
    let name = match &input.pattern {
        syn::Pat::Ident(binding) => binding.ident.to_string(),
        _ => "point".to_owned(),
    };
    let copy = match types::reference(&ty) {
        Some(_) => quote!(::core::borrow::Borrow::<#target>::borrow(&__copy)),
        None => quote!(__copy),
    };
    let watch = |input: &Input| {
        let lifted = input.lifted(quote!(#private::check::Watch), Product::Gradient);
        (
            quote!(__trial.watch_closure::<#target, _, _>(#borrowed, #lifted)),
            true,
        )
    };
    let plan = (!Compiler::wants_only_signatures()).then(|| followed::plan_of(&input));
    let watched = match plan {
        // The compiled engine may take code of which no twin can be made.
        Some(plan)
            if plan
                .as_ref()
                .is_none_or(|it| it.refusal(Span::call_site()).is_none()) =>
        {
            followed::closure(plan.as_deref(), &input, Point::Kept, watch)
        }
        _ => quote!(__trial.watcher = ::core::option::Option::None),
    };
    quote! {
        match ::core::convert::identity::<#ty>(#point) {
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
            __point => #private::check::check_derivative(&mut |__trial| {
                use #private::check::Role::{Active as __Active, Seed as __Seed};
                let (__copy, __seed) = (__trial.argument::<#target>(#borrowed), __trial.argument(&1.0_f64));
                let __point = #copy;
                // The closure as it was written comes first, since it settles the types of what it captures.
                if __trial.of_primal && __trial.watcher.is_none() {
                    __trial.closure_returned((#closure)(__point), &#private::check::Signature {
                        name: "gradient!",
                        mode: #private::rules::Mode::Reverse,
                        width: 1,
                        params: &[(#name, __Active), ("seed", __Seed)],
                        value: false,
                        active_result: true,
                    });
                } else if __trial.of_primal {
                    #watched;
                } else {
                    __trial.gradient_returned(#gradient, __seed);
                }
            }),
        }
    }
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

/// The twin that a failed check can watch.
#[derive(Clone, Copy)]
pub enum Twin {
    /// The primal's own. The callers of a derivative that `is_lifted` meet its bounds.
    Own { is_lifted: bool },
    /// That of a copy, since the derivative follows code that has no twin.
    OfCopy,
}

/// Runs the primal, or its twin if it is given a watcher, and describes the derivative. It has the
/// derivative's parameters, so the check needs nothing of their types.
pub fn primal_for_checks(
    lifter: &Lifter,
    derivative: &Derivative,
    twin: Twin,
) -> Option<syn::ItemFn> {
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
    let (watcher, context) = (local("watcher"), lifter.context(&derivative.place));
    let (signature, watched) = match twin {
        Twin::OfCopy => (None, followed::watched(lifter, derivative, &watcher)),
        Twin::Own { is_lifted } => lift::watched(&context, derivative, is_lifted, &watcher)
            .map(|(signature, run)| {
                (
                    signature,
                    quote!({ #run ::core::option::Option::Some(#watcher) }),
                )
            })
            .unzip(),
    };
    let mut signature = signature.unwrap_or_else(|| derivative.signature.clone());
    signature.abi = None;
    signature.output =
        syn::parse_quote!(-> (#private::check::Ran<#result>, &'static #private::check::Signature));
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
    signature
        .inputs
        .push(syn::parse_quote!(#watcher: ::core::option::Option<#private::check::Watcher>));
    let names = || derivative.params.iter().map(|param| &param.ident);
    let renamed = names().find(|it| path.path.is_ident(*it));
    let restored = renamed
        .map(|name| (name, unhidden(name)))
        .map(|(name, given)| quote!(let #name = #given;));
    let watched = match watched {
        Some(run) => quote!({ #restored #run }),
        None => quote!(::core::option::Option::None),
    };
    let arguments = names().map(unhidden);
    let generics = derivative.function().map(|it| types::turbofish(&it.sig));
    Some(syn::parse_quote! {
        #vis #signature {
            let __ran = match #watcher {
                ::core::option::Option::Some(mut #watcher) => #private::check::Ran::Twin(#watched),
                _ => #private::check::Ran::Primal(#path #generics(#(#arguments),*)),
            };
            (__ran, &#private::check::Signature {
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
