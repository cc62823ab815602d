//! One derivative: the choice of engine, and all that surrounds the engine's body.

use super::explain::{Explanation, refusal};
use super::{docs, value_check};
use crate::driver::compile::{self, Compiled, Part};
use crate::driver::followed;
use crate::driver::timing::stage;
use crate::follow::{Plan, Root};
use crate::front::model::{Derivative, Engine, Source, by_style};
use crate::ir::Decline;
use crate::lift::Lifter;
use crate::lower::NumberParameters;
use crate::syntax::report::Raise;
use crate::syntax::runtime;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::rc::Rc;

/// The calls that fail a compiled derivative's guards.
const UNGUARDED: &str =
    "a call with numbers other than `f64`, or with an array whose layout is not standard,";

pub struct Written {
    pub tokens: TokenStream,
    /// Whether the lifted engine takes some calls or all, and so has added its bounds.
    pub is_lifted: bool,
    pub calls_twins: bool,
    /// How it follows code that has no twin, if it does.
    pub follows: Option<Rc<Plan>>,
}

pub fn function(lifter: &Lifter, derivative: &Derivative) -> Written {
    let is_compiled = derivative.engine != Engine::Lifted;
    let root = match lifter.unmarked_impl {
        Some(block) => Some(Root::method(derivative, block)),
        None => lifter
            .copies
            .is_none()
            .then(|| Root::derivative(derivative, lifter.scope()))
            .flatten(),
    };
    let Some(plan) = followed::plan(root) else {
        return with_engine(
            lifter,
            derivative,
            is_compiled.then(|| compile::derivative(lifter, derivative)),
        );
    };
    let mut reader = lifter.clone();
    reader.in_place = Some(plan.clone());
    let may_stay = is_compiled && followed::has_only_marked_shadows(&plan, derivative);
    let in_place =
        may_stay.then(|| followed::in_place(&plan, || compile::derivative(&reader, derivative)));
    let written = match (in_place.flatten(), plan.refusal(derivative.span)) {
        (Some(compiled), _) => with_engine(lifter, derivative, Some(Ok(compiled))),
        (None, Some(error)) => calling(derivative, error.raised(), false),
        (None, None) => match followed::by_copy(&plan, lifter, derivative) {
            Some((declared, body, is_lifted)) => {
                let engine = if is_lifted { "lifted" } else { "compiled" };
                let checked = value_check::around(&declared, lifter.scope(), engine, &body);
                calling(&declared, checked.unwrap_or(body), is_lifted)
            }
            None => {
                return with_engine(
                    lifter,
                    derivative,
                    is_compiled.then(|| compile::derivative(lifter, derivative)),
                );
            }
        },
    };
    Written {
        follows: Some(plan),
        ..written
    }
}

/// A derivative that leaves all the work to another.
fn calling(derivative: &Derivative, body: TokenStream, is_lifted: bool) -> Written {
    Written {
        tokens: declared(derivative, body),
        is_lifted,
        calls_twins: false,
        follows: None,
    }
}

/// `attempt` is the compiled engine's, if it was allowed one.
fn with_engine(
    lifter: &Lifter,
    derivative: &Derivative,
    mut attempt: Option<Result<Compiled, Decline>>,
) -> Written {
    if let Some(Ok(compiled)) = &mut attempt
        && !compiled.guards.is_empty()
        && derivative.engine != Engine::FullyCompiled
    {
        compiled.parts.push(Part::fallback(UNGUARDED));
    }
    let refusal = attempt
        .as_ref()
        .and_then(|it| refusal(derivative.engine, it, derivative.span));
    let calls_twins = matches!(&attempt, Some(Ok(compiled)) if compiled.calls_twins);
    let explanation = Explanation::of(attempt.as_ref(), derivative.span);
    let is_lifted = !matches!(&attempt, Some(Ok(compiled)) if compiled.guards.is_empty());
    let (derivative, body) = match attempt {
        _ if refusal.is_some() => (derivative.clone(), quote!(#refusal)),
        Some(Ok(compiled)) if !compiled.guards.is_empty() => guarded(lifter, derivative, compiled),
        Some(Ok(compiled)) if compiled.is_inlinable => (inlinable(derivative), compiled.body),
        Some(Ok(compiled)) => (derivative.clone(), compiled.body),
        // The lifted engine adds bounds to a generic derivative.
        _ => stage("lift", || lifter.derivative(derivative)),
    };
    let check = || value_check::around(&derivative, lifter.scope(), explanation.engine, &body);
    let body = stage("look for side effects", check).unwrap_or(body);
    let (private, dependency) = (runtime::private(), Explanation::dependency());
    let (warning, mention) = (warning(&derivative), mention_primal(&derivative));
    let no_bridge = (derivative.engine == Engine::Lifted).then(|| quote!(#private::with_std! { let __lifted_only = #private::rules::LiftedOnly::start(); }));
    let preamble = quote!(#dependency #warning #mention #no_bridge);
    let tokens = around(lifter, &derivative, preamble, body);
    explanation.report(&derivative.name().to_string(), &tokens);
    Written {
        tokens,
        is_lifted,
        calls_twins: calls_twins || is_lifted,
        follows: None,
    }
}

/// The compiled body where its guards hold, and the lifted one elsewhere.
fn guarded(
    lifter: &Lifter,
    derivative: &Derivative,
    compiled: Compiled,
) -> (Derivative, TokenStream) {
    let numbers = NumberParameters::of(derivative, lifter.scope()).names;
    let (mut derivative, lifted) = stage("lift", || lifter.derivative(derivative));
    let predicates = numbers
        .iter()
        .map(|it| -> syn::WherePredicate { syn::parse_quote!(#it: 'static) });
    derivative
        .signature
        .generics
        .make_where_clause()
        .predicates
        .extend(predicates);
    let (guards, body) = (compiled.guards, compiled.body);
    let refusal = format!(
        "`{}` has `engine = fully_compiled`, and {UNGUARDED} cannot be compiled",
        derivative.name()
    );
    let otherwise = match derivative.engine {
        Engine::FullyCompiled => quote!(::core::panic!(#refusal)),
        _ => lifted,
    };
    (derivative, quote!(if #(#guards)&&* { #body } #otherwise))
}

/// Adds `#[inline]`, unless the user has a say in how the function is linked.
fn inlinable(derivative: &Derivative) -> Derivative {
    let mut derivative = derivative.clone();
    let links = ["inline", "cold", "no_mangle", "export_name", "unsafe"];
    let has = |name: &&str| derivative.attrs.iter().any(|it| it.path().is_ident(name));
    if !links.iter().any(has) {
        derivative.attrs.push(syn::parse_quote!(#[inline]));
    }
    derivative
}

/// The whole function: attributes, docs, signature, `preamble`, the checks of the shadows, `body`.
pub fn around(
    lifter: &Lifter,
    derivative: &Derivative,
    preamble: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let (prologue, checks) = (derivative.prologue(), lifter.shape_checks(derivative));
    declared(derivative, quote!(#preamble #prologue #checks #body))
}

fn declared(derivative: &Derivative, body: TokenStream) -> TokenStream {
    let (vis, signature) = (&derivative.vis, &derivative.signature);
    let ((attrs, _), docs) = (by_style(&derivative.attrs), docs::of(derivative));
    quote! {
        #(#attrs)*
        #docs
        #[allow(dead_code, unused_variables, improper_ctypes_definitions, unsafe_op_in_unsafe_fn)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        #vis #signature { #body }
    }
}

/// Stable Rust gives a macro no way to warn but the use of something deprecated.
fn warning(derivative: &Derivative) -> Option<TokenStream> {
    let note = format!(
        "no parameter of `{}` is active, so it is always zero. The result's activity comes first; `wrt(..)` names the parameters that vary",
        derivative.name(),
    );
    let name = quote_spanned!(derivative.span=> nothing_is_active);
    derivative.varying().next().is_none().then(|| {
        quote!({
            #[deprecated(note = #note)]
            fn #name() {}
            #name();
        })
    })
}

/// Has rustc hold the declaration against a primal that is out of sight, and count that as used.
fn mention_primal(derivative: &Derivative) -> Option<TokenStream> {
    let path = &derivative.primal.path;
    let arguments = derivative.params.iter().map(|param| &param.ident);
    let result = derivative.output.ty_or_unit();
    let is_hidden = arguments.clone().any(|it| path.path.is_ident(it));
    (matches!(derivative.primal.source, Source::Elsewhere) && !is_hidden).then(|| {
        quote! {
            if false {
                let _: #result = #path(#(#arguments),*);
                ::core::unreachable!();
            }
        }
    })
}
