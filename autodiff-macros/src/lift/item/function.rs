//! The twin of a function, and the carrier through which callers find it.

use crate::front::model::Function;
use crate::lift::outline::{Definition, Found, Namespace, Resolved, Scope};
use crate::lift::types::Context;
use crate::lift::{body, standard};
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use syn::{FnArg, Path};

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
    let body = body.unwrap_or_else(|| body::function(context, function, &mut signature, active));
    for param in &mut signature.inputs {
        if let FnArg::Typed(typed) = param {
            typed.attrs.retain(|attr| attr.path().is_ident("cfg"));
        }
    }
    let kept = function.attrs.iter().filter(|attr| {
        matches!(attr.style, syn::AttrStyle::Outer)
            && ["cfg", "inline", "track_caller"]
                .iter()
                .any(|name| attr.path().is_ident(name))
    });
    let vis = if name.is_some() {
        quote!(pub)
    } else {
        quote::ToTokens::to_token_stream(&function.vis)
    };
    quote!(#(#kept)* #vis #signature #body)
}

/// The carrier of a free function, whose `members` include its `twin`.
pub fn carrier(context: &Context, function: &Function, members: TokenStream) -> TokenStream {
    let Context {
        private, engine, ..
    } = context;
    let (cfgs, quiet, vis) = (
        syntax::cfg_tokens(&function.attrs),
        syntax::quiet(),
        &function.vis,
    );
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
    } else if context.scope.is_in_block() {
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
        #cfgs #[doc(hidden)] #quiet
        #vis enum #name<#engine> { #stand_in __Engine(#engine) }
        #cfgs #[doc(hidden)] #quiet
        impl<#engine: #private::Engine> #name<#engine> { #members #pick #(#passive)* }
    }
}

/// The name of the carrier of a function that is defined in this scope.
pub fn carrier_name(scope: &Scope, function: &Ident) -> Ident {
    match clashes(scope, &function.to_string()) {
        true => syntax::renamed_carrier(function),
        false => function.clone(),
    }
}

/// Whether a carrier of this name would meet or hide a type or a module: `mod solve; use solve::solve;`.
fn clashes(scope: &Scope, name: &str) -> bool {
    standard::is_float(name)
        || standard::is_primitive(name)
        || matches!(name, "std" | "core" | "alloc")
        || scope.defines_type(name)
        || (scope.module_name().is_some_and(|module| module == name)
            && scope
                .parent_module()
                .is_some_and(|around| around.imports(name)))
}

/// The path of the carrier of the marked function at `path`, if that is not the same path.
pub fn carrier_elsewhere(scope: &Scope, path: &Path) -> Option<Path> {
    let (names, last) = (syntax::names(path), &path.segments.last()?.ident);
    let Resolved::Found(Found {
        definition: Definition::Function(function),
        home: Some(home),
        import,
        ..
    }) = scope.resolve(&names, Namespace::Values)
    else {
        return None;
    };
    let name = last.to_string();
    if !function.marked || !clashes(&home, &name) {
        return None;
    }
    let mut module = import.unwrap_or(names);
    let is_named_as_module = home.module_name().is_some_and(|module| module == name);
    let is_home = module.len() == 1 && !scope.imports(&name);
    // A path that leads to the re-export names the module as well as the function.
    if !is_named_as_module || is_home || module.ends_with(&[name.clone(), name]) {
        module.pop();
    }
    let mut carrier = syntax::path_from(&module, last.span());
    carrier.segments.push(syntax::renamed_carrier(last).into());
    Some(carrier)
}
