//! Converts the arguments of a call for a twin or for unmarked code.

use super::order::Effects;
use super::{Body, Facts, Kind, Lifted, Position};
use crate::lift::definitions::Function;
use crate::lift::passing::Passing;
use crate::syntax::{self, local, text};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::Expr;
use syn::punctuated::Punctuated;

impl Body {
    /// Runs `lift` on an argument. If the callee `only_reads` it, a conversion must not borrow a
    /// `&mut` uniquely: the original call leaves it free to be read.
    pub(super) fn reading(
        &mut self,
        argument: &Expr,
        only_reads: bool,
        lift: impl FnOnce(&mut Body) -> Lifted,
    ) -> Lifted {
        self.only_reads = only_reads && variable_text(argument).is_some();
        if self.only_reads {
            self.preamble.use_fallbacks();
        }
        let lifted = lift(self);
        self.only_reads = false;
        lifted
    }

    /// Lifts each argument of a call that may mean one of `callees`. `lift` is given its index.
    pub(super) fn each_argument(
        &mut self,
        call: &syn::ExprCall,
        callees: &[Rc<Function>],
        lift: impl Fn(&mut Body, usize, &Expr) -> Lifted,
    ) -> Vec<Lifted> {
        let all = Vec::from_iter(&call.args);
        Vec::from_iter(all.iter().enumerate().map(|(index, argument)| {
            let only_reads = is_only_read(&all, index, callees);
            self.reading(argument, only_reads, |body| lift(body, index, argument))
        }))
    }

    /// An argument for a twin. Unlike other values, a reference can be raised here.
    pub(super) fn raised_argument(&mut self, argument: &Expr) -> Lifted {
        let lifted = self.function_or_expr(argument);
        self.for_twin(lifted)
    }

    pub(super) fn for_twin(&mut self, lifted: Lifted) -> Lifted {
        let is_raised = lifted.kind == Kind::Raised || self.position == Position::Constant;
        match lifted.facts.loose && !is_raised {
            true => self.pass_to_twin(lifted),
            false => lifted,
        }
    }

    pub(super) fn pass_to_twin(&mut self, argument: Lifted) -> Lifted {
        let (private, engine) = self.context.runtime();
        self.pass(
            quote!(#private::ToTwin::<#engine>::NEW),
            "marked code",
            argument,
        )
    }

    /// An argument for generic code.
    pub(super) fn any_argument(&mut self, argument: &Expr) -> Lifted {
        let lifted = self.function_or_expr(argument);
        self.raise(lifted)
    }

    /// Lifts an argument. The name of an unmarked function becomes a closure that converts for it.
    fn function_or_expr(&mut self, argument: &Expr) -> Lifted {
        if let Expr::Path(path) = argument
            && !self.variables.has(&syntax::last_name(&path.path))
            && let Some(function) = self.resolve(&path.path).function()
            && !function.marked
            && function.names_floats
            && !function.generic
        {
            let closure = calling(argument, function.passive_params.len());
            return self.closure(&closure, Facts::EXACT.with_untyped(true));
        }
        self.expr(argument)
    }

    /// Whether the expression names anything that is not the same in the twin. If not, the
    /// original expression is its own plain value.
    pub(super) fn uses_variables(&mut self, expr: &Expr) -> bool {
        let words = syntax::words(expr.to_token_stream());
        words.iter().any(|word| {
            matches!(word.as_str(), "Self" | "self")
                || self.context.is_type_param(word)
                || self.variables.find(word).is_some_and(|facts| !facts.inert)
        })
    }

    /// Converts an argument as `mode` says: the runtime's `ToTwin` or `ToPlain`.
    pub(super) fn pass(&mut self, mode: TokenStream, label: &str, argument: Lifted) -> Lifted {
        if argument.facts.inert || argument.facts.undecided || argument.kind == Kind::Open {
            return argument;
        }
        self.preamble.use_fallbacks();
        let hint = self.type_hint(&argument, &self.context.private);
        let (span, label) = (argument.span, self.recipient_at(label, argument.span));
        let tokens = match argument.facts {
            Facts { loose: true, .. } => {
                quote_spanned!(span=> #mode.loose(#label, #hint, #argument).sift().cross().get())
            }
            Facts { active: true, .. } => {
                quote_spanned!(span=> #mode.active(#hint, #argument).sift().hand(0))
            }
            _ => quote_spanned!(span=> #mode.lifted(#label, #hint, #argument).sift().cross().get()),
        };
        argument.wrapped(tokens, Kind::Raised)
    }
}

/// The text of a variable, or of a part of one that can be named twice without an effect.
fn variable_text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Path(it) => it.path.get_ident().map(ToString::to_string),
        Expr::Field(it) => Some(format!("{}.{}", variable_text(&it.base)?, text(&it.member))),
        Expr::Index(it) if matches!(*it.index, Expr::Lit(_) | Expr::Path(_)) => {
            Some(format!("{}[{}]", variable_text(&it.expr)?, text(&it.index)))
        }
        Expr::Group(it) => variable_text(&it.expr),
        Expr::Paren(it) => variable_text(&it.expr),
        _ => None,
    }
}

/// Whether a call only reads the argument at `index`, among `all` with the receiver. The signatures
/// of the `callees` that it may mean tell, and so does another argument that borrows the same.
pub(super) fn is_only_read(all: &[&Expr], index: usize, callees: &[Rc<Function>]) -> bool {
    fn borrows(expr: &Expr, variable: &str) -> bool {
        variable_text(expr).is_some_and(|it| it == variable)
            || match expr {
                Expr::Index(it) => borrows(&it.expr, variable),
                Expr::Unary(it) => borrows(&it.expr, variable),
                Expr::Field(it) => borrows(&it.base, variable),
                _ => false,
            }
    }
    let Some(variable) = variable_text(all[index]) else {
        return false;
    };
    let is_alias = |other: &Expr| match other {
        Expr::Reference(it) => borrows(&it.expr, &variable),
        _ => variable_text(other).is_some_and(|it| it == variable),
    };
    let is_shared = |it: &Rc<Function>| it.passing.get(index) == Some(&Passing::Shared);
    (!callees.is_empty() && callees.iter().all(is_shared))
        || (0..all.len()).any(|other| other != index && is_alias(all[other]))
}

/// The closure that calls `function` with its own arguments.
pub(super) fn calling(function: &Expr, arity: usize) -> syn::ExprClosure {
    let span = syntax::generated_at(syn::spanned::Spanned::span(function));
    let names =
        Vec::from_iter((0..arity).map(|index| format_ident!("__argument{index}", span = span)));
    syn::parse_quote!(|#(#names),*| #function(#(#names),*))
}

/// Whether a call converts arguments, and has a result that can outlive them.
pub(super) fn borrows_briefly(callee: &Function) -> bool {
    let converts = !callee.marked || callee.passive_params.contains(&true);
    converts && callee.names_floats && callee.result.outlives_arguments() && !callee.diverges
}

/// The call in a statement of its own, so that converted arguments are copied back right after it.
pub(super) fn ending_statement(call: TokenStream) -> TokenStream {
    let result = local("result");
    quote!(({ let #result = #call; #result }))
}

/// Arguments such as the second of `f(v, v.len())`, which are evaluated before the call. rustc
/// lets them read a `&mut` that an earlier argument lends, but not once that is being converted.
#[derive(Default)]
pub(super) struct Early {
    names: Vec<syn::Ident>,
    values: Vec<TokenStream>,
}

impl Early {
    pub(super) fn take<P>(written: &Punctuated<Expr, P>, lifted: &mut [Lifted]) -> Early {
        let (mut lent, mut count) = (Vec::new(), 0);
        for (index, (argument, lifted)) in written.iter().zip(&*lifted).enumerate() {
            match argument {
                Expr::Path(path) if !lifted.facts.inert && lifted.kind != Kind::Variable => {
                    lent.push(syntax::last_name(&path.path))
                }
                // It would lose the type that it is coerced to.
                Expr::Reference(_) => {}
                _ if syntax::mentions(argument, |word| lent.iter().any(|name| name == word)) => {
                    count = index + 1
                }
                _ => {}
            }
        }
        // Those before them may have effects, which must keep their order.
        let mut early = Early::default();
        for (index, (argument, lifted)) in written.iter().zip(lifted).enumerate().take(count) {
            let mut later = written.iter().take(count).skip(index + 1);
            let is_early = match argument {
                Expr::Lit(_) | Expr::Closure(_) => false,
                Expr::Path(it) => {
                    later.any(|other| Effects::of(other).writes(&syntax::last_name(&it.path)))
                }
                Expr::Reference(it) => {
                    !matches!(*it.expr, Expr::Closure(_)) && Effects::of(argument).calls
                }
                _ => true,
            };
            if is_early {
                let name = format_ident!("early{index}", span = Span::mixed_site());
                let value = std::mem::replace(&mut lifted.tokens, quote!(#name));
                early.values.push(value);
                early.names.push(name);
            }
        }
        early
    }

    pub(super) fn before(self, call: TokenStream) -> TokenStream {
        let Early { names, values } = self;
        match names.is_empty() {
            true => call,
            false => quote!((match (#(#values,)*) { (#(#names,)*) => #call })),
        }
    }
}
