//! The functions of the runtime's `implicit` module, whose twins are written by hand.

use crate::front::model::{Function, Item};
use crate::lower::Lowerer;
use crate::lower::lookup::{Meaning, meaning};
use crate::names::Namespace;
use crate::syntax::runtime;
use quote::format_ident;
use syn::parse_quote;

impl Lowerer {
    /// The function at this path, as a signature, if it is a solver.
    pub(super) fn solver_at(&self, path: &syn::Path) -> Option<Item> {
        let name = self.solver_path(path)?.segments.pop()?.ident;
        let runtime = format_ident!("{}", runtime::name());
        let signature = parse_quote! {
            fn #name<X, P: ?Sized>(
                guess: X,
                parameters: &P,
                equation: impl Fn(&X, &P) -> X,
            ) -> ::core::result::Result<X, ::#runtime::Error>
        };
        let function = Function::new(Vec::new(), parse_quote!(pub), signature, None);
        Some(Item::Function(function.with_mark(true).into()))
    }

    /// A path that names it anywhere.
    pub(super) fn solver_path(&self, path: &syn::Path) -> Option<syn::Path> {
        let scope = self.frame.context.scope;
        let Meaning::Outside(names) = meaning(scope, path, Namespace::Values) else {
            return None;
        };
        let [krate, module, name] = &names[..] else {
            return None;
        };
        let is_solver = *krate == runtime::name()
            && module == "implicit"
            && ["root", "fixed_point"].contains(&name.as_str());
        let [krate, name] = [krate, name].map(|it| format_ident!("{it}"));
        is_solver.then(|| parse_quote!(::#krate::implicit::#name))
    }
}
