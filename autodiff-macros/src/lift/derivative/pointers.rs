//! Function pointers as `Const` parameters.

use super::{Level, local};
use crate::follow;
use crate::front::model::Param;
use crate::front::model::types::peel;
use crate::lift::body;
use crate::names::Namespace;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, parse_quote};

impl Level<'_> {
    /// The twin of the marked function that the parameter points to.
    pub(super) fn pointed_twin(&self, param: &Param) -> Option<TokenStream> {
        let (Type::FnPtr(pointer), true) = (peel(&param.ty), param.activity.is_const()) else {
            return None;
        };
        let (scope, ident, plain) = (self.context.scope.id, &param.ident, &param.ty);
        let paths = follow::pointer_targets(scope, plain).into_iter();
        let paths = paths.filter_map(|it| scope.path_with_twin(it, Namespace::Values));
        let paths = Vec::from_iter(paths.map(|it| it.to_syntax(ident.span())));
        let names = Vec::from_iter((0..pointer.inputs.len()).map(|it| local("input", it)));
        let (inputs, output) = (
            Vec::from_iter(pointer.inputs.iter().map(|it| &it.ty)),
            &pointer.output,
        );
        let twins = paths.iter().map(|path| {
            body::closure(
                &self.inner,
                &parse_quote!(|#(#names: #inputs),*| #output { #path(#(#names),*) }),
            )
        });
        let (private, lifted, label) = (
            &self.context.private,
            self.inner.ty(plain),
            ident.to_string(),
        );
        Some(quote!(#private::pointed_twin::<#lifted>(#label, &[#((
            ::core::ptr::fn_addr_eq(#ident, ::core::convert::identity::<#plain>(#paths)),
            #twins,
        )),*])))
    }
}
