//! The twin of a function, and the carrier through which callers find it.

use crate::front::model::Function;
use crate::lift::definitions::{Namespace, Scope};
use crate::lift::types::Context;
use crate::lift::{body, naming, rules};
use crate::names::{self, DefId, DefKind, ScopeId, Target};
use crate::{analysis, builtins, syntax};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Path, ReturnType, Signature, Type};

/// The twin of `function`, named `name` or as the original, with `body` in place of the lifted one.
///
/// `active` says which parameters a declared derivative varies.
pub fn twin_function(
    context: &Context,
    function: &Function,
    name: Option<&str>,
    active: &[bool],
    body: Option<TokenStream>,
) -> TokenStream {
    let mut signature = context.signature(&function.sig, &function.passive_params);
    if let Some(name) = name {
        signature.ident = Ident::new(name, syntax::generated_at(signature.ident.span()));
    }
    if body.is_none() && body::lends_plain_floats(context, function) {
        signature.output = function.sig.output.clone();
    }
    // The constant of a trait may call it.
    if body.is_none() && body::is_constructor(function) {
        signature.constness = function.sig.constness;
    }
    if body.is_none() {
        rules::generic::add_caller_bounds(context, function, &mut signature);
    }
    let body = body.unwrap_or_else(|| {
        let body = body::function(context, function, &mut signature, active);
        with_stack(context, function, &signature, body)
    });
    for param in &mut signature.inputs {
        if let FnArg::Typed(typed) = param {
            typed.attrs.clear();
        }
    }
    let kept = function.attrs.iter().filter(|attr| {
        matches!(attr.style, syn::AttrStyle::Outer)
            && (attr.path().is_ident("inline") || attr.path().is_ident("track_caller"))
    });
    let vis = name.map_or_else(|| function.vis.to_token_stream(), |_| quote!(pub));
    quote!(#(#kept)* #vis #signature #body)
}

/// A twin that only has its signature, since no derivative calls it. Absent if that would not compile.
pub fn stub(context: &Context, function: &Function, name: Option<&str>) -> Option<TokenStream> {
    let is_fixed = function.sig.constness.is_some()
        || syntax::mentions(&function.sig.output, |it| it == "impl");
    (!is_fixed && !body::lends_plain_floats(context, function)).then_some(())?;
    let (mut bare, own) = (function.clone(), &function.sig.ident);
    for param in &mut bare.sig.inputs {
        if let FnArg::Typed(typed) = param {
            *typed.pat = syn::parse_quote!(_);
        }
    }
    let message = format!(
        "a derivative calls `{own}` in a way that the macro did not foresee; call it by its name, outside any macro"
    );
    Some(twin_function(
        context,
        &bare,
        name,
        &[],
        Some(quote!({ ::core::panic!(#message) })),
    ))
}

/// The body of a twin that gets more stack as it recurs, since its frames are larger than the function's.
fn with_stack(
    context: &Context,
    function: &Function,
    twin: &Signature,
    body: TokenStream,
) -> TokenStream {
    let (result, name) = (&twin.output, &function.sig.ident);
    let fits_a_closure = twin.constness.is_none()
        && !syntax::mentions(result, |it| it == "impl")
        && !matches!(result, ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)));
    let recurs = |it| analysis::may_recur(context.scope.id, name, it);
    if !fits_a_closure || !function.body.as_ref().is_some_and(recurs) {
        return body;
    }
    let private = context.runtime().0;
    quote!({ #private::stack::level(|| #result { #body }) })
}

/// The carrier of a free function, whose `members` include its `twin`.
pub fn carrier(context: &Context, function: &Function, members: TokenStream) -> TokenStream {
    let (private, engine) = context.runtime();
    let (quiet, vis) = (syntax::quiet(), &function.vis);
    let name = carrier_name(&context.scope, &function.sig.ident);
    let is_generic = syntax::is_generic(&function.sig);
    let stand_in = is_generic.then(|| quote!(__Original,));
    let original = &function.sig.ident;
    let pick = if is_generic {
        quote!(
            pub fn __pick<T>(twin: T, _: Self) -> T {
                twin
            }
        )
    } else if context.scope.id.is_in_block() && !original.to_string().starts_with("__") {
        // Functions in different blocks of one body have one name, so their types are compared.
        quote!(#[track_caller] pub fn __pick<T, O: 'static>(twin: T, named: O) -> T { #private::check_same(&#original, &named); twin })
    } else {
        quote!()
    };
    let passive = function.passive_params.iter().enumerate().filter(|(_, passive)| **passive).map(|(index, _)| {
        let position = format_ident!("__{index}");
        quote!(pub fn #position<Same>() -> #private::ToPlain<#engine> { #private::ToPlain::NEW })
    });
    quote! {
        #[doc(hidden)] #quiet
        #vis enum #name<#engine> { #stand_in __Engine(#engine) }
        #[doc(hidden)] #quiet
        impl<#engine: #private::Engine> #name<#engine> { #members #pick #(#passive)* }
    }
}

/// The name of the carrier of a function that is defined in this scope.
pub fn carrier_name(scope: &Scope, function: &Ident) -> Ident {
    match clashes(scope.id, &function.unraw().to_string()) {
        true => naming::renamed_carrier(function),
        false => function.clone(),
    }
}

/// Whether a carrier of this name would meet or hide a type or a module: `mod solve; use solve::solve;`.
fn clashes(scope: ScopeId, name: &str) -> bool {
    let namesakes = || names::definitions_named(name).into_iter();
    let is_imported_beside = |def: DefId| {
        let module = def.data();
        matches!(module.kind, DefKind::Module(_))
            && module.scope.krate() == scope.krate()
            && (module.scope.imports_name(name)
                || module
                    .scope
                    .glob_sources()
                    .contains(&Target::Module(scope.module())))
    };
    builtins::is_float(name)
        || builtins::is_primitive(name)
        || syntax::is_standard_crate(name)
        || scope.own_name(name, Namespace::Types).is_some()
        || namesakes().any(is_imported_beside)
}

/// The path of the carrier of the marked function at `path`, if that is not the same path.
pub fn carrier_elsewhere(scope: &Scope, path: &Path) -> Option<Path> {
    let resolved = scope.resolve(path, Namespace::Values);
    let (function, def) = (resolved.function()?, scope.id.value_at(path).def()?);
    let is_renamed = clashes(def.data().scope, &def.data().name);
    // A glob does not bring a carrier whose name is taken.
    let is_hidden = matches!(scope.id.type_at(path), Target::Module(_) | Target::Def(_));
    (function.marked && (is_renamed || is_hidden)).then_some(())?;
    let carrier = scope.id.path_with_twin(def, Namespace::Values)?;
    let mut carrier = carrier.to_syntax(syntax::path_span(path));
    let last = &mut carrier.segments.last_mut()?.ident;
    if is_renamed {
        *last = naming::renamed_carrier(last);
    }
    Some(carrier)
}
