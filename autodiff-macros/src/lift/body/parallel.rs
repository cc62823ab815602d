//! Lifts rayon's loops and tasks, which would take lifted numbers away from their thread's tape.
//!
//! The runtime takes over iterators, `join` and `install`. All else, and everything without the
//! feature, is *confined*: the tape refuses its operations on whichever thread they run.

use super::{Body, Lifted};
use crate::builtins::rayon;
use crate::lift::definitions::{Function, Namespace};
use crate::syntax::{self, word_set};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{
    Expr, ExprMethodCall, FnArg, Pat, PatIdent, PatType, Path, Signature, Type, TypeParamBound,
};

/// Whether the code takes a lock or sends on a channel.
pub(super) fn synchronises(code: &impl ToTokens) -> bool {
    let words = word_set!("lock try_lock send try_send RwLock");
    rayon::ENABLED && syntax::mentions(code, |it| words.contains(it))
}

fn gives_parallel_iterator(callees: &[Rc<Function>]) -> bool {
    let gives = |it: &Rc<Function>| {
        it.result
            .names
            .iter()
            .any(|it| it.ends_with("ParallelIterator"))
    };
    !callees.is_empty() && callees.iter().all(gives)
}

fn is_parallel_iterator(bound: &TypeParamBound) -> bool {
    let names = word_set!("ParallelIterator IndexedParallelIterator");
    matches!(bound, TypeParamBound::Trait(it) if names.contains(&syntax::last_name(&it.path)))
}

fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => unwrapped(&it.expr),
        Expr::Group(it) => unwrapped(&it.expr),
        _ => expr,
    }
}

impl Body {
    /// `sort_by` for `par_sort_by`, and the like.
    pub(super) fn serial_form(&self, call: &ExprMethodCall) -> Option<ExprMethodCall> {
        let name = call.method.to_string();
        let serial = rayon::serial_twin(&name)?;
        (self.context.scope.methods_anywhere(&name).is_empty()).then(|| ExprMethodCall {
            method: Ident::new(serial, call.method.span()),
            ..call.clone()
        })
    }

    /// The call, if it may start work on other threads. `known` are the methods in sight that it may mean.
    pub(super) fn parallel_method(
        &mut self,
        receiver: &Lifted,
        call: &ExprMethodCall,
        arguments: &[Lifted],
        known: &[Rc<Function>],
    ) -> Option<TokenStream> {
        let (method, turbofish, name) = (&call.method, &call.turbofish, call.method.to_string());
        let as_written = || quote!(#receiver.#method #turbofish (#(#arguments),*));
        let (private, engine) = self.context.runtime();
        if !known.is_empty() {
            return gives_parallel_iterator(known).then(|| self.source_of_loop(as_written()));
        }
        let takes_closure = matches!(call.args.last(), Some(Expr::Closure(_)));
        Some(match (&*name, unwrapped(&call.receiver), arguments) {
            ("into_par_iter", Expr::Range(_), []) if rayon::ENABLED => {
                let threads = self.threads();
                quote!(#private::parallel::counted::<#engine, _>(#receiver, #threads))
            }
            ("par_bridge", _, []) if rayon::ENABLED => {
                let threads = self.threads();
                quote!(#private::parallel::bridged::<#engine, _>(#receiver, #threads))
            }
            ("install", _, [work]) if takes_closure && rayon::ENABLED => {
                quote!(#private::parallel::install::<#engine, _>(&#receiver, #work))
            }
            ("install" | "par_fold", ..) if takes_closure => self.confined(as_written()),
            ("try_fold", ..)
                if rayon::ENABLED && matches!(call.args.first(), Some(Expr::Closure(_))) =>
            {
                self.source_of_loop(as_written())
            }
            _ if rayon::ENABLED && rayon::is_rare_adaptor(&name) => {
                self.source_of_loop(as_written())
            }
            ("take" | "zip", Expr::Call(it), [_]) if matches!(&*it.func, Expr::Path(it) if self.in_rayon(&it.path).is_some_and(|it| it == "repeat")) => {
                self.source_of_loop(as_written())
            }
            _ => rayon::source(&name).map(|_| self.source_of_loop(as_written()))?,
        })
    }

    /// The same for a call of the function at a path.
    pub(super) fn parallel_call(
        &mut self,
        path: &Path,
        callee: &TokenStream,
        arguments: &[Lifted],
        known: &[Rc<Function>],
    ) -> Option<TokenStream> {
        let as_written = || quote!(#callee(#(#arguments),*));
        let is_source = known.is_empty() && rayon::source(&syntax::last_name(path)).is_some();
        if is_source || gives_parallel_iterator(known) {
            return Some(self.source_of_loop(as_written()));
        }
        let (private, engine) = self.context.runtime();
        let spawns = word_set!(
            "broadcast in_place_scope in_place_scope_fifo join join_context scope scope_fifo"
        );
        let name = known.is_empty().then(|| self.in_rayon(path))??;
        Some(match &*name {
            "join" if rayon::ENABLED => {
                let threads = self.threads();
                quote!(#private::parallel::join::<#engine, _, _>(#threads, #(#arguments),*))
            }
            "once" | "repeat_n" | "repeatn" => self.source_of_loop(as_written()),
            _ => spawns
                .contains(&name)
                .then(|| self.confined(as_written()))?,
        })
    }

    /// The statements that take over the parameters of type `impl ParallelIterator`.
    pub(super) fn parallel_parameters(&mut self, signature: &Signature) -> TokenStream {
        let mut statements = TokenStream::new();
        for param in &signature.inputs {
            if let FnArg::Typed(PatType { pat, ty, .. }) = param
                && let (
                    Pat::Ident(PatIdent {
                        ident, mutability, ..
                    }),
                    Type::ImplTrait(it),
                ) = (&**pat, &**ty)
                && it.bounds.iter().any(is_parallel_iterator)
            {
                let items = self.source_of_loop(quote!(#ident));
                statements.extend(quote!(let #mutability #ident = #items;));
            }
        }
        statements
    }

    /// The name of rayon's function at this path.
    fn in_rayon(&self, path: &Path) -> Option<String> {
        let (krate, name) = (self.context.scope).in_unmarked_crate(path, Namespace::Values)?;
        matches!(&*krate, "rayon" | "rayon_core").then_some(name)
    }

    fn threads(&self) -> TokenStream {
        let private = &self.context.private;
        match self.source.synchronises {
            true => quote!(#private::parallel::Threads::Own),
            false => quote!(#private::parallel::Threads::Any),
        }
    }

    fn source_of_loop(&mut self, items: TokenStream) -> TokenStream {
        self.preamble.use_fallbacks();
        let ((private, engine), threads) = (self.context.runtime(), self.threads());
        if !rayon::ENABLED {
            return quote!(#items.map(#private::Confined::<#engine>::start().holding()));
        }
        quote!(#private::parallel::Source::<#engine, _>::new(#items, #threads).parallel())
    }

    pub(super) fn confined(&self, call: TokenStream) -> TokenStream {
        let (private, engine) = self.context.runtime();
        quote!(#private::Confined::<#engine>::start().over(#call))
    }
}
