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
    let function = derivative.function().filter(|_| is_wanted())?;
    let (owner, own) = (derivative.place.owner.as_ref(), derivative.place.self_ty());
    let is_generic =
        owner.is_some_and(|it| own.is_none() || it.generics.type_params().next().is_some());
    let (result, path) = (&derivative.signature.output, &derivative.primal.path);
    let borrows = syntax::text(result).contains(['&', '\'']);
    let is_hidden = derivative.slots().iter().any(|it| path.path.is_ident(it.1));
    let is_opaque = borrows || syntax::mentions(result, |it| it == "impl");
    let body_is_pure = |body| is_pure(scope, &function.sig, body, own);
    if is_generic || is_hidden || is_opaque || !function.body.as_ref().is_some_and(body_is_pure) {
        return None;
    }

    let private = runtime::private();
    let (mut copies, mut reborrows) = (quote!(), quote!());
    let (mut arguments, mut pairs) = (Vec::new(), Vec::new());
    for (index, param) in derivative.params.iter().enumerate() {
        let (name, copy) = (&param.ident, format_ident!("__copy{index}"));
        let ty = syn::parse2(syntax::replace_self(&param.ty, own)).ok()?;
        arguments.push(match types::reference(&ty) {
            Some(shared) if shared.mutability.is_none() => quote!(#name),
            Some(unique) => {
                let target = Some(&unique.elem).filter(|it| can_be_cloned(scope, it))?;
                copies.extend(quote!(let mut #copy = <#target as #private::check::ToOwned>::to_owned(&*#name);));
                // The body may move its reference, so it gets another. `self` cannot be bound again.
                if param.activity == Activity::Duplicated && name != "self" {
                    reborrows.extend(quote!(let #name = &mut *#name;));
                    pairs.push((quote!(#copy), quote!(*#name)));
                }
                quote!(&mut #copy)
            }
            None => {
                copies.extend(can_be_cloned(scope, &ty).then(|| quote!(let #copy = <#ty as ::core::clone::Clone>::clone(&#name);))?);
                quote!(#copy)
            }
        });
    }
    if derivative.output.value && derivative.output.active {
        pairs.push((quote!(__expected), value_in_result(derivative)));
    }
    let generics = types::turbofish(&function.sig);
    let [name, primal] = [derivative.name(), &function.sig.ident].map(|it| format!("`{it}`"));
    let comparison = comparison([&name, &primal, engine], &pairs);
    (!pairs.is_empty()).then(|| {
        quote! {
            #private::with_std! { #copies }
            let __attempt = { #reborrows #private::Attempt::of(|| #result { #body }) };
            #private::with_std! { let __expected = #path #generics(#(#arguments),*); }
            let __result = __attempt.result();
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
    let (private, pair) = (runtime::private(), (quote!(__expected), quote!(__result.0)));
    let comparison = comparison([&format!("`{name}!`"), &function, engine], &[pair]);
    Some(quote! {
        let __attempt = #private::Attempt::of(|| { #result });
        let __expected = (#closure)(__point);
        let __result = __attempt.result();
        #comparison
        __result
    })
}

/// `names` are the derivative's, the function's and the engine's. Each pair is what is expected and what is found.
fn comparison(names: [&str; 3], pairs: &[(TokenStream, TokenStream)]) -> TokenStream {
    let (private, [derivative, function, engine]) = (runtime::private(), names);
    let (expected, found): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
    quote!(#private::with_std! { use #private::check::{Floats, Numeric as _, Opaque as _};
        #(#private::check::same_value([#derivative, #function, #engine], (&Floats(&#expected)).get(), (&Floats(&#found)).get());)*
    })
}
