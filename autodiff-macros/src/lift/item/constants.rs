//! The twin of a constant that holds functions. Other constants are converted where they are used.

use crate::lift::body;
use crate::lift::spelling::has_word;
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Item, Type, Visibility};

/// The parts of a `const` or a `static`, if its value names a function or a closure.
pub fn constant_with_twin(item: &Item) -> Option<(&Visibility, &Ident, &Type, &Expr)> {
    struct Functions(bool);
    impl Visit<'_> for Functions {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Closure(_) => self.0 = true,
                Expr::Path(it) => self.0 |= !syntax::is_capitalised(&syntax::last_name(&it.path)),
                Expr::Call(it) => it.args.iter().for_each(|it| self.visit_expr(it)),
                Expr::Array(_)
                | Expr::Cast(_)
                | Expr::Reference(_)
                | Expr::Struct(_)
                | Expr::Tuple(_) => visit::visit_expr(self, expr),
                _ => {}
            }
        }
    }
    let (vis, name, ty, value) = match item {
        Item::Const(it) => (&it.vis, &it.ident, &*it.ty, &*it.expr),
        Item::Static(it) if it.mutability == syn::StaticMutability::None => {
            (&it.vis, &it.ident, &*it.ty, &*it.expr)
        }
        _ => return None,
    };
    let mut functions = Functions(has_word(ty, "fn"));
    functions.visit_expr(value);
    // The closure of a `LazyLock` is not its value, and a copy must not have state of its own.
    let stateful = ["Lazy", "Once", "Atomic", "Mutex", "RwLock"];
    let is_stateful = |word: &str| stateful.iter().any(|part| word.contains(part));
    let has_state = syntax::mentions(quote!(#ty #value), is_stateful);
    (functions.0 && !has_state && syntax::is_upper_case(&name.to_string()))
        .then_some((vis, name, ty, value))
}

/// A carrier, as functions have, whose `twin` gives the lifted value.
pub fn twin(context: &Context, item: &Item) -> TokenStream {
    let Some((vis, name, ty, value)) = constant_with_twin(item) else {
        return TokenStream::new();
    };
    let (private, engine) = context.runtime();
    let quiet = syntax::quiet();
    let (value, ty) = (body::initializer(context, ty, value), context.ty(ty));
    // The parameter gives a meaning to the lifetimes that the constant's type leaves out.
    quote! {
        #[doc(hidden)] #quiet
        #vis enum #name<#engine> { __Engine(#engine) }
        #[doc(hidden)] #quiet
        impl<#engine: #private::Engine> #name<#engine> { #vis fn twin(_: &'static ()) -> #ty #value }
    }
}
