//! Lets compiled code call the lifted engine's twins.

use crate::lift::{self, Context};
use crate::lower::Twins;
use proc_macro2::{Ident, TokenStream};

impl Twins for Context {
    fn function(&self, path: &syn::Path) -> TokenStream {
        self.twin_function(path)
    }

    fn companion(&self, path: &syn::Path, job: &str) -> TokenStream {
        Context::companion(self, path, job)
    }

    fn method_companion(&self, method: &Ident, job: &str) -> Ident {
        lift::method_companion(method, job)
    }

    fn closure(&self, closure: &syn::ExprClosure) -> TokenStream {
        lift::closure(self, closure)
    }

    fn carrier(&self, ty: &syn::Type) -> Option<TokenStream> {
        self.argument(ty)
    }
}
