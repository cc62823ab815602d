//! In a debug build, a derivative holds its value against that of the function itself.
//!
//! Nearly any fault in an engine also changes the value. The function runs a second time for this,
//! so it must be seen to have no side effect.

use crate::analysis::{can_be_cloned, closure_is_pure, is_pure};
use crate::front::model::{Activity, Derivative, Mode, types};
use crate::names::ScopeId;
use crate::syntax::cfg::Cfg;
use crate::syntax::{self, pretty, runtime};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

fn is_wanted() -> bool {
    Cfg::Own.holds(&quote!(debug_assertions)) == Some(true)
}

/// The `body` of the derivative with the check around it, if it can have one. `engine` is the one that wrote it.
pub fn around(
    derivative: &Derivative,
    scope: ScopeId,
    engine: &str,
    body: &TokenStream,
) -> Option<TokenStream> {
    let (function, owner) = (
        derivative.function().filter(|_| is_wanted())?,
        derivative.place.owner.as_ref(),
    );
    let own = owner.and_then(|it| it.self_ty.as_ref());
    let is_generic =
        owner.is_some_and(|it| own.is_none() || it.generics.type_params().next().is_some());
    let (result, path) = (derivative.signature.output.clone(), &derivative.primal.path);
    let borrows = |it: &dyn quote::ToTokens| quote!(#it).to_string().contains(['&', '\'']);
    let is_hidden = derivative.slots().iter().any(|it| path.path.is_ident(it.1));
    let is_opaque = borrows(&result) || syntax::mentions(&result, |it| it == "impl");
    (!is_generic
        && !is_hidden
        && !is_opaque
        && is_pure(scope, &function.sig, function.body.as_ref()?, own))
    .then_some(())?;

    let (private, value) = (
        runtime::private(),
        derivative.output.value && derivative.output.active,
    );
    let (mut copies, mut reborrows) = (quote!(), quote!());
    let (mut arguments, mut expected, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for (index, param) in derivative.params.iter().enumerate() {
        let (name, copy) = (&param.ident, format_ident!("__copy{index}"));
        let ty = syn::parse2(syntax::replace_words(
            quote::ToTokens::to_token_stream(&param.ty),
            &|word| own.filter(|_| word == "Self").map(|it| quote!(#it)),
        ))
        .ok()?;
        arguments.push(match types::reference(&ty) {
            Some(shared) if shared.mutability.is_none() => quote!(#name),
            Some(unique) => {
                let target = Some(&unique.elem).filter(|it| can_be_cloned(scope, it))?;
                copies.extend(quote!(let mut #copy = <#target as #private::check::ToOwned>::to_owned(&*#name);));
                // The body may move its reference, so it gets another. `self` cannot be bound again.
                if param.activity == Activity::Duplicated && name != "self" {
                    reborrows.extend(quote!(let #name = &mut *#name;));
                    expected.push(quote!(#copy));
                    found.push(quote!(*#name));
                }
                quote!(&mut #copy)
            }
            None => {
                copies.extend(can_be_cloned(scope, &ty).then(|| quote!(let #copy = <#ty as ::core::clone::Clone>::clone(&#name);))?);
                quote!(#copy)
            }
        });
    }
    if value {
        expected.push(quote!(__expected));
        found.push(value_in_result(derivative));
    }
    let (generics, name) = (
        types::turbofish(&function.sig),
        function.sig.ident.to_string(),
    );
    let comparison = comparison(
        &format!("`{}`", derivative.name()),
        &format!("`{name}`"),
        engine,
        &expected,
        &found,
    );
    (!found.is_empty()).then(|| {
        quote! {
            #private::with_std! { #copies }
            let __result = { #reborrows (|| #result { #body })() };
        #private::with_std! { let __expected = #path #generics(#(#arguments),*); }
        #comparison
            __result
        }
    })
}

fn value_in_result(derivative: &Derivative) -> TokenStream {
    match derivative.mode {
        Mode::Forward if derivative.width > 1 => quote!(__result[0]),
        Mode::Reverse if derivative.active_by_value().next().is_none() => quote!(__result),
        _ => quote!(__result.0),
    }
}

/// The same for a call-site macro, whose `result` starts with the value. The closure can take `__point` and leave it.
pub fn around_closure(
    closure: &syn::ExprClosure,
    scope: ScopeId,
    name: &str,
    engine: &str,
    result: &TokenStream,
) -> Option<TokenStream> {
    (is_wanted() && closure_is_pure(scope, closure)).then_some(())?;
    let function = match &*closure.body {
        syn::Expr::Call(call) => format!("`{}`", pretty::ty(&call.func)),
        _ => "the closure".to_owned(),
    };
    let comparison = comparison(
        &format!("`{name}!`"),
        &function,
        engine,
        &[quote!(__expected)],
        &[quote!(__result.0)],
    );
    Some(quote! {
        let __result = { #result };
        let __expected = (#closure)(__point);
        #comparison
        __result
    })
}

fn comparison(
    derivative: &str,
    function: &str,
    engine: &str,
    expected: &[TokenStream],
    found: &[TokenStream],
) -> TokenStream {
    let private = runtime::private();
    quote!(#private::with_std! { use #private::check::{Floats, Numeric as _, Opaque as _};
        #(#private::check::same_value([#derivative, #function, #engine], (&Floats(&#expected)).get(), (&Floats(&#found)).get());)*
    })
}
