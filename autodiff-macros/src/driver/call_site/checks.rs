//! `check_rule!` and `check_derivative!`.

use super::closure::{self, Input, Product};
use crate::driver::followed::{self, Point};
use crate::driver::messages::refuse_repeats;
use crate::follow::{Crossing, Plan, Spelt, reader_of_marked};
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
    let (positions, read) = (0..arguments.len(), reader_of_marked(quote!(__result)));
    // A `match` keeps the temporaries of the arguments alive.
    Ok(quote! {
        #private::check::check_derivative(&mut |__trial| match (#(#private::check::Argument::new(#arguments),)*) {
            (#(#names,)*) => {
                #[allow(unused_imports)]
                use #private::check::by_kind::{Owned as _, Shared as _, Unique as _, Unmarked as _};
                #(let mut #names = (&&&&#names).enter(__trial);)*
                if __trial.of_primal || __trial.is_for_companion {
                    let __result;
                    (__result, *__trial) = #primal(#(#names.get(),)* ::core::mem::take(__trial));
                    if let ::core::option::Option::Some(__result) = __result {
                        __trial.returned(#read);
                    }
                } else {
                    let __result = #path(#(#names.get()),*);
                    __trial.returned(#read);
                }
                #(#names.leave(#positions, __trial);)*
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
        let target = input.target();
        let lifted = input.lifted(quote!(#private::check::Watch), Product::Gradient);
        (
            quote!(__trial.watch_closure::<#target, _, _>(#borrowed, #lifted)),
            true,
        )
    };
    let plan = (!Compiler::wants_only_signatures()).then(|| followed::plan_of(&input));
    // The compiled engine may take code of which no twin can be made.
    let plan = plan.filter(|it| {
        it.as_ref()
            .is_none_or(|it| it.refusal(Span::call_site()).is_none())
    });
    let watched = match &plan {
        Some(plan) => followed::closure(plan.as_deref(), &input, Point::Read, watch),
        None => quote!(__trial.watcher = ::core::option::Option::None),
    };
    let (plan, spelt) = (plan.flatten(), Spelt::new(&target, input.scope, None));
    let crossing = plan
        .as_deref()
        .filter(|it| it.has_copies())
        .map(Crossing::new);
    let (rebuild, read, functions) = match crossing.filter(|it| it.names_a_copy(&spelt)) {
        Some(mut crossing) => (
            crossing.rebuilder(borrowed.clone(), &spelt),
            crossing.reader(quote!(__slopes), &spelt),
            crossing.into_functions(),
        ),
        None => (
            quote!(|__swap| __swap.copy::<#target>(#borrowed)),
            quote!(|__swap| __swap.read(&__slopes)),
            quote!(),
        ),
    };
    quote! {
        match ::core::convert::identity::<#ty>(#point) {
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
            __point => #private::check::check_derivative(&mut |__trial| {
                use #private::check::Role::{Active as __Active, Seed as __Seed};
                #functions
                let __position = __trial.next_argument();
                let (__copy, __seed) = (__trial.enter(__position, #rebuild), __trial.argument(&1.0_f64));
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
                    let (_, __slopes) = #gradient;
                    __trial.gradient_returned(__seed, #read);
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
pub enum Twin<'a> {
    /// The primal's own. The callers of a derivative that `is_lifted` meet its bounds.
    Own { is_lifted: bool },
    /// That of a copy, since the derivative follows code that has no twin.
    OfCopy(&'a Plan),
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
        Twin::OfCopy(plan) => (None, followed::watched(plan, lifter, derivative, &watcher)),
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
        syn::parse_quote!(-> (::core::option::Option<#result>, #private::check::Trial));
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
    let trial = local("trial");
    signature
        .inputs
        .push(syn::parse_quote!(mut #trial: #private::check::Trial));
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
    let primal = quote!(#path #generics);
    let with_unmarked = match twin {
        Twin::OfCopy(plan) => {
            with_unmarked_arguments(plan, lifter, derivative, &primal, &unhidden, &trial)
        }
        Twin::Own { .. } => None,
    };
    let run = with_unmarked
        .unwrap_or_else(|| quote!(::core::option::Option::Some(#primal(#(#arguments),*))));
    Some(syn::parse_quote! {
        #vis #signature {
            #trial.signature = ::core::option::Option::Some(&#private::check::Signature {
                name: #name,
                mode: #private::rules::Mode::#mode,
                width: #width,
                params: &[#(#params),*],
                value: #value,
                active_result: #active,
            });
            let __result = match #trial.watcher.take() {
                ::core::option::Option::Some(mut #watcher) => {
                    #trial.watcher = #watched;
                    ::core::option::Option::None
                }
                _ => #run,
            };
            (__result, #trial)
        }
    })
}

/// Makes the call that `trial` asks for, if the call site cannot reach the floats of an argument or the result.
fn with_unmarked_arguments(
    plan: &Plan,
    lifter: &Lifter,
    derivative: &Derivative,
    primal: &TokenStream,
    variable: &dyn Fn(&syn::Ident) -> syn::Ident,
    trial: &syn::Ident,
) -> Option<TokenStream> {
    let is_copied = plan.has_copies() && !plan.is_blocked() && !followed::is_generic(derivative);
    (is_copied && !followed::has_only_marked_shadows(plan, derivative)).then_some(())?;
    let (mut crossing, slots) = (Crossing::new(plan), derivative.slots());
    let spelt = |ty: &syn::Type| Spelt::new(ty, lifter.scope(), derivative.place.self_ty());
    let passed = slots.iter().enumerate().map(|(position, (_, name, ty))| {
        crossing.tried(&variable(name), &spelt(ty), position, trial)
    });
    let passed = Vec::from_iter(passed);
    let own = std::iter::zip(&slots, &passed).filter(|it| matches!(it.0.0, Slot::Primal { .. }));
    let (own, all) = (
        own.map(|it| &it.1.argument),
        passed.iter().map(|it| &it.argument),
    );
    let (before, after) = (
        passed.iter().map(|it| &it.before),
        passed.iter().map(|it| &it.after),
    );
    let (unit, result) = (syn::parse_quote!(()), local("result"));
    let results = [
        derivative.output.ty.as_ref(),
        types::of_result(&derivative.signature),
    ];
    let [read_value, read_slopes] =
        results.map(|ty| crossing.reader(quote!(#result), &spelt(ty.unwrap_or(&unit))));
    let (functions, name) = (crossing.into_functions(), derivative.name());
    let owner = derivative.place.owner.as_ref().map(|_| quote!(Self::));
    Some(quote!({
        #functions
        #trial.is_for_companion = true;
        #(#before)*
        if #trial.of_primal {
            let #result = #primal(#(#own),*);
            #trial.returned(#read_value);
        } else {
            let #result = #owner #name(#(#all),*);
            #trial.returned(#read_slopes);
        }
        #(#after)*
        ::core::option::Option::None
    }))
}
