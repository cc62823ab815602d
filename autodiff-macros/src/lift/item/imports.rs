//! The twin of a `use`: it imports the twins of the types and traits that the original imports.

use crate::lift::definitions::{Namespace, Resolved};
use crate::lift::naming;
use crate::lift::types::{Context, Named};
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemUse, Path, UseTree};

pub fn twin(context: &Context, import: &ItemUse) -> TokenStream {
    let mut leaves = Vec::new();
    let root = Path {
        leading_colon: import.leading_colon,
        segments: Default::default(),
    };
    flatten(&import.tree, root, &mut leaves);
    let (quiet, vis) = (syntax::quiet(), &import.vis);
    let head = quote!(#[doc(hidden)] #quiet);
    let mut tokens = TokenStream::new();
    for (path, name) in leaves {
        let (Some(last), names) = (path.segments.last(), syntax::names(&path)) else {
            continue;
        };
        if let Some(carrier) = super::carrier_elsewhere(&context.scope, &path)
            .filter(|it| name == last.ident && syntax::last_name(it) != names[names.len() - 1])
        {
            tokens.extend(quote!(#head #vis use #carrier;));
        }
        let is_variant = matches!(&names[..], [.., owner, _] if syntax::is_capitalised(owner));
        let value = context.scope.resolve(&names[..], Namespace::Values);
        let is_value = matches!(value, Resolved::Found(_));
        if names.len() < 2 || is_variant || is_value || !context.is_type(&path) {
            continue;
        }
        let (module, twin) = (syntax::parent(&path), naming::twin_name(&last.ident));
        let local = match name == "_" {
            true => name.clone(),
            false => naming::twin_name(&name),
        };
        match context.classify(&path) {
            Named::Twin(twin, _) => tokens.extend(quote!(#head #vis use #twin as #local;)),
            Named::Unknown(_) => {
                // A glob brings the twin if there is one, and the constant keeps the import valid if not.
                let line = last.ident.span().start().line;
                let serial = format!("{}_{name}_{line}", names.join("_")).replace("r#", "");
                let source = format_ident!("__source_{serial}");
                let filter = format_ident!("__twin_{serial}");
                let source_path = if matches!(names[0].as_str(), "super" | "self" | "crate") {
                    inside_child(&module)
                } else {
                    tokens.extend(quote!(#head use #module as #source;));
                    quote!(super::#source)
                };
                tokens.extend(quote! {
                    #head mod #filter { pub use #source_path::*; pub const #twin: () = (); }
                    #head #vis use #filter::#twin as #local;
                });
            }
            _ => {}
        }
    }
    tokens
}

/// The same module, named from one level further down.
fn inside_child(module: &Path) -> TokenStream {
    let rest = module.segments.iter().skip(1);
    match syntax::names(module)[0].as_str() {
        "crate" => quote!(#module),
        "self" => quote!(super #(::#rest)*),
        _ => quote!(super::#module),
    }
}

fn flatten(tree: &UseTree, mut prefix: Path, leaves: &mut Vec<(Path, Ident)>) {
    let (ident, name) = match tree {
        UseTree::Path(path) => {
            prefix.segments.push(path.ident.clone().into());
            return flatten(&path.tree, prefix, leaves);
        }
        UseTree::Group(group) => {
            let trees = group.items.iter();
            return trees.for_each(|tree| flatten(tree, prefix.clone(), leaves));
        }
        UseTree::Glob(_) => return,
        UseTree::Name(name) => (&name.ident, None),
        UseTree::Rename(rename) => (&rename.ident, Some(&rename.rename)),
    };
    if ident != "self" {
        prefix.segments.push(ident.clone().into());
    }
    let last = prefix.segments.last().map(|last| &last.ident);
    let name = name.or(last).cloned();
    leaves.extend(name.map(|name| (prefix, name)));
}
