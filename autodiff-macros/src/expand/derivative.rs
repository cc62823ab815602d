//! One derivative: the choice of engine, and all that surrounds the engine's body.

use super::explain::{Explanation, location};
use super::{by_style, docs};
use crate::compile;
use crate::lift::Lifter;
use crate::model::{Derivative, Engine, Source, Unit};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

pub fn function(unit: &Unit, lifter: &Lifter, derivative: &Derivative) -> TokenStream {
    // The lifted engine adds bounds to a generic derivative.
    let mut bounded = None;
    let (body, explanation) = choose_engine(unit, derivative, || {
        let (declared, body) = lifter.derivative(derivative);
        bounded = Some(declared);
        body
    });
    let derivative = bounded.as_ref().unwrap_or(derivative);
    let dependency = Explanation::dependency();
    let (warning, mention) = (warning(derivative), mention_primal(derivative));
    let tokens = around(
        lifter,
        derivative,
        quote!(#dependency #warning #mention),
        body,
    );
    explanation.print_if_asked(&derivative.name().to_string(), derivative.span, &tokens);
    tokens
}

/// The compiled engine's body where it applies, else the lifted one.
pub fn choose_engine(
    unit: &Unit,
    derivative: &Derivative,
    lifted: impl FnOnce() -> TokenStream,
) -> (TokenStream, Explanation) {
    let explain = |engine, reason: &str, notes| Explanation {
        engine,
        reason: reason.to_owned(),
        notes,
    };
    if derivative.engine == Engine::Lifted {
        return (
            lifted(),
            explain("lifted", "it has `engine = lifted`", String::new()),
        );
    }
    let decline = match compile::derivative(unit, derivative) {
        Ok(compiled) => {
            return (
                compiled.body,
                explain(
                    "compiled",
                    "all of its code is in the numeric core",
                    compiled.notes,
                ),
            );
        }
        Err(decline) => decline,
    };
    let span = decline.span.unwrap_or(derivative.span);
    let reason = format!(
        "the compiled engine declined at {}: {}",
        location(span),
        decline.reason
    );
    if derivative.engine == Engine::Automatic {
        return (lifted(), explain("lifted", &reason, String::new()));
    }
    let message = format!(
        "the compiled engine cannot take this: {}\nremove `engine = compiled` from `{}` to let the lifted engine take it",
        decline.reason,
        derivative.name(),
    );
    (
        syn::Error::new(span, message).into_compile_error(),
        explain("compiled", &reason, String::new()),
    )
}

/// The whole function: attributes, docs, signature, `preamble`, the checks of the shadows, `body`.
pub fn around(
    lifter: &Lifter,
    derivative: &Derivative,
    preamble: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let Derivative {
        attrs,
        vis,
        signature,
        ..
    } = derivative;
    let ((attrs, _), docs) = (by_style(attrs), docs::of(derivative));
    let (prologue, checks) = (derivative.prologue(), lifter.shape_checks(derivative));
    quote! {
        #(#attrs)*
        #docs
        #[allow(dead_code, unused_variables, improper_ctypes_definitions, unsafe_op_in_unsafe_fn)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        #vis #signature {
            #preamble
            #prologue
            #checks
            #body
        }
    }
}

/// Stable Rust gives a macro no way to warn but the use of something deprecated.
fn warning(derivative: &Derivative) -> Option<TokenStream> {
    let constant = derivative
        .params
        .iter()
        .all(|param| param.activity.is_const());
    let note = format!(
        "no parameter of `{}` is active, so it is always zero. The result's activity comes first; `wrt(..)` names the parameters that vary",
        derivative.name(),
    );
    let name = quote_spanned!(derivative.span=> nothing_is_active);
    constant.then(|| {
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
    let result = derivative
        .output
        .ty
        .as_ref()
        .map_or(quote!(()), |ty| quote!(#ty));
    matches!(derivative.primal.source, Source::Elsewhere).then(|| {
        quote! {
            if false {
                let _: #result = #path(#(#arguments),*);
                ::core::unreachable!();
            }
        }
    })
}
