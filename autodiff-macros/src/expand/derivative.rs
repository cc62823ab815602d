//! One derivative: the choice of engine, and all that surrounds the engine's body.

use super::explain::{Explanation, location};
use super::{by_style, docs};
use crate::model::{Derivative, Engine, Source, Unit};
use crate::{compile, lift, runtime};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

pub fn function(unit: &Unit, derivative: &Derivative) -> TokenStream {
    let (body, explanation) =
        choose_engine(unit, derivative, || lift::derivative(unit, derivative));
    let dependency = Explanation::dependency();
    let (warning, mention) = (warning(derivative), mention_primal(derivative));
    let tokens = around(derivative, quote!(#dependency #warning #mention), body);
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
pub fn around(derivative: &Derivative, preamble: TokenStream, body: TokenStream) -> TokenStream {
    let Derivative {
        attrs,
        vis,
        signature,
        ..
    } = derivative;
    let ((attrs, _), docs) = (by_style(attrs), docs::of(derivative));
    let (prologue, checks) = (derivative.prologue(), shape_checks(derivative));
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

/// Nothing is written until every shadow is known to fit.
fn shape_checks(derivative: &Derivative) -> TokenStream {
    let private = runtime::private();
    let checks = derivative.params.iter().flat_map(|param| {
        let (ident, private) = (&param.ident, &private);
        let name = ident.to_string();
        param
            .shadows
            .iter()
            .map(move |shadow| quote!(#private::check_shape(#name, &#ident, &#shadow);))
    });
    checks.collect()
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
