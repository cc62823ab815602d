//! Large products and inverses, which a library's model leaves to the runtime's matrix rules.

use super::{Twin, outside};
use crate::front::model::Function;
use crate::lower::env::Instance;
use crate::lower::memory::Value;
use crate::lower::{Lowered, Lowerer};
use crate::syntax::{local, text};
use quote::quote;
use std::rc::Rc;

/// Whether the whole body of this function of a model is `by_rule()`.
pub fn is_by_rule(function: &Function) -> bool {
    matches!(function.body.as_ref().map(|it| &it.stmts[..]), Some([only]) if text(only).replace(' ', "") == "by_rule()")
}

impl Lowerer {
    /// Calls the library's own method of the same name, less any `_by_rule`, on lifted numbers.
    pub fn call_by_rule(
        &mut self,
        function: &Function,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let result = self.result_shape(&Rc::new(context), &function.sig);
        let args = Vec::from_iter(values.into_iter().map(|it| self.passed(it)));
        let (types, form) = (
            self.each(&args, |this, it| this.form(&it.shape))?,
            self.form(&result)?,
        );
        let names = Vec::from_iter((0..args.len()).map(|it| local(&format!("given{it}"))));
        let method = quote::format_ident!(
            "{}",
            function.sig.ident.to_string().trim_end_matches("_by_rule")
        );
        let (receiver, rest) = (&names[0], &names[1..]);
        let body = match method == "mul" {
            true => quote!(#receiver #(* #rest)*),
            false => quote!(#receiver.#method(#(#rest),*)),
        };
        let closure =
            syn::parse2(quote!(|#(#names: #types),*| -> #form { #body })).or_else(|_| outside())?;
        let lifted = self.calls.twins.closure(&closure);
        let twin = Twin {
            name: quote!((#lifted)),
            is_direct: false,
            has_effects: false,
            is_costly: true,
        };
        self.writing_back(|this| this.through_twin(twin, args, &result))
    }
}
