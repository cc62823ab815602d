//! The twin of a function, and the carrier through which callers find it.

use crate::lift::outline::{Definition, Found, Namespace, Resolved, Scope, files};
use crate::lift::types::Context;
use crate::lift::{body, standard, syntax};
use crate::model::Function;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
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
    let name = match clashes(&context.scope, &function.sig.ident.to_string()) {
        true => syntax::renamed_carrier(&function.sig.ident),
        false => function.sig.ident.clone(),
    };
    let is_generic = syntax::is_generic(&function.sig);
    let stand_in = is_generic.then(|| quote!(__Original,));
    let pick = is_generic.then(|| {
        quote!(
            pub fn __pick<T>(twin: T, _: Self) -> T {
                twin
            }
        )
    });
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

/// Whether a carrier of this name would meet or hide a type or a module: `mod solve; use solve::solve;`.
fn clashes(scope: &Scope, name: &str) -> bool {
    standard::is_float(name)
        || standard::is_primitive(name)
        || matches!(name, "std" | "core" | "alloc")
        || scope.defines_type(name)
        || match scope.enclosing() {
            Some((module, Some(around))) => module == name && around.imports(name),
            Some((module, None)) => module == name && is_imported_beside_its_module(scope, name),
            None => false,
        }
}

fn is_imported_beside_its_module(scope: &Scope, name: &str) -> bool {
    let declaration = format!("mod {name}");
    let parents = scope
        .neighbours()
        .iter()
        .filter(|file| files::has_phrase(&file.text, &declaration));
    parents
        .flat_map(|file| &file.outline().modules)
        .any(|module| module.types.contains_key(name) && module.imports.contains_key(name))
}

/// The path of the carrier of the marked function at `path`, if that is not the same path.
pub fn carrier_elsewhere(scope: &Scope, path: &Path) -> Option<Path> {
    let (names, last) = (syntax::names(path), &path.segments.last()?.ident);
    let (name, renamed) = (last.to_string(), syntax::renamed_carrier(&last.unraw()));
    let in_module = match scope.resolve(&names, Namespace::Values) {
        Resolved::Found(Found {
            definition: Definition::Function(function),
            home: Some(home),
            import,
            ..
        }) => {
            if !function.marked || !clashes(&home, &name) {
                return None;
            }
            let is_home = names.len() == 1
                && import.is_none()
                && (home.defines_type(&name) || !scope.imports(&name));
            let is_named_as_module = home.enclosing().is_some_and(|(module, _)| module == name);
            if let (false, Some(import)) = (is_named_as_module, import) {
                let module = syntax::path_from(&import[..import.len() - 1], last.span());
                return Some(syn::parse_quote!(#module::#renamed));
            }
            is_home || !is_named_as_module || names.ends_with(&[name.clone(), name])
        }
        Resolved::Unknown(import) => {
            let file = scope
                .neighbours()
                .iter()
                .find(|file| file.module_name() == Some(&name))?;
            let is_marked = matches!(file.outline().modules[0].values.get(&name), Some(Definition::Function(it)) if it.marked);
            if !is_marked || !is_imported_beside_its_module(scope, &name) {
                return None;
            }
            let doubled = [name.clone(), name];
            if let Some(import) = import.filter(|import| import.ends_with(&doubled)) {
                let module = syntax::path_from(&import[..import.len() - 1], last.span());
                return Some(syn::parse_quote!(#module::#renamed));
            }
            names.ends_with(&doubled)
        }
        _ => return None,
    };
    // Otherwise the path names the module as well as the function.
    let mut carrier = if in_module {
        syntax::parent(path)
    } else {
        syntax::path_from(&names, last.span())
    };
    carrier.segments.push(renamed.into());
    Some(carrier)
}
