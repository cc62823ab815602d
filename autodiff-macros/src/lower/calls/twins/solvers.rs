//! The functions of the runtime's `implicit` module, whose twins are written by hand.

use super::Passed;
use crate::front::model::{Function, Item};
use crate::ir::Foreign;
use crate::lower::Lowerer;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::memory::Value;
use crate::names::Namespace;
use crate::syntax::runtime;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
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

    /// If the equation can be passed as it is written too, it joins `args`, and the iterations run on that.
    pub(super) fn solver_twin(
        &mut self,
        path: &syn::Path,
        args: &mut Vec<Passed>,
    ) -> Option<TokenStream> {
        let (path, equation) = (self.solver_path(path)?, args.last()?.clone());
        let (value, callback) = (equation.value.clone(), equation.callback?);
        let trial = self.nested(|this| {
            this.writing_back(|this| this.plain_callback(value, callback).map(|_| Value::unit()))
        });
        if trial.is_err() {
            return Some(self.calls.twins.function(&path));
        }
        let (engine, is_passive) = (Foreign::engine(), true);
        args.push(Passed {
            is_passive,
            ..equation
        });
        Some(quote!(#path::<#engine>::twin_with_plain))
    }

    /// A path that names it anywhere.
    fn solver_path(&self, path: &syn::Path) -> Option<syn::Path> {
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
