//! Lowers values for unmarked code, which must get no active ones.

use super::arguments::calling;
use super::{Body, Facts, Kind, Lifted};
use crate::builtins;
use crate::syntax::{self, local, word_set};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprClosure};

/// What takes a plain value, in the words of the error for an active one.
pub(super) struct Recipient {
    description: String,
    remedy: String,
}

impl Recipient {
    /// `definition` says where the attribute is missing.
    pub(super) fn unmarked(name: String, definition: String) -> Recipient {
        Recipient {
            description: format!("{name}, which is not marked `#[autodiff]`"),
            remedy: format!("put `#[autodiff]` on {definition}"),
        }
    }

    pub(super) fn passive(description: String) -> Recipient {
        Recipient {
            description,
            remedy: "remove `#[autodiff(passive)]` there".to_owned(),
        }
    }

    /// Something that cannot be marked.
    pub(super) fn fixed(description: &str, remedy: &str) -> Recipient {
        Recipient {
            description: description.to_owned(),
            remedy: remedy.to_owned(),
        }
    }
}

impl Body {
    /// A value for unmarked code, which must not be active.
    pub(super) fn lowered(&mut self, value: &Expr, place: &Recipient) -> Lifted {
        self.lowered_for(false, value, place)
    }

    pub(super) fn each_lowered<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a Expr>,
        place: &Recipient,
    ) -> Vec<Lifted> {
        Vec::from_iter(values.into_iter().map(|it| self.lowered(it, place)))
    }

    /// Lowers the parts of a value that cannot be converted as a whole.
    fn lowered_parts(&mut self, value: &Expr, place: &Recipient) -> Option<TokenStream> {
        let is_borrow = |part: &Expr| matches!(part, Expr::Reference(_));
        let mut each = |parts| self.each_lowered(parts, place);
        Some(match value {
            Expr::Tuple(tuple) => {
                let parts = each(&tuple.elems);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) if array.elems.iter().any(is_borrow) => {
                let parts = each(&array.elems);
                quote!([#(#parts),*])
            }
            Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some") || syntax::names(&it.path) == ["Box", "new"]) =>
            {
                let (wrapper, parts) = (&call.func, each(&call.args));
                quote!(#wrapper(#(#parts),*))
            }
            Expr::Closure(closure) => self.lowered_closure(closure, place),
            Expr::Range(syn::ExprRange {
                start, limits, end, ..
            }) => {
                let [start, end] =
                    [start, end].map(|it| it.as_ref().map(|it| self.lowered(it, place)));
                quote!(#start #limits #end)
            }
            Expr::Reference(reference) => {
                let (expr, mutability) = (&reference.expr, reference.mutability);
                let target = match (&**expr, self.arity(expr)) {
                    (_, Some(arity)) => self.lowered_closure(&calling(expr, arity), place),
                    (Expr::Closure(_) | Expr::Array(_), _) => self.lowered_parts(expr, place)?,
                    _ => return None,
                };
                quote!(&#mutability #target)
            }
            Expr::Path(name) => {
                let closure = ExprClosure {
                    capture: Some(Default::default()),
                    ..calling(value, self.arity(value)?)
                };
                let closure = self.lowered_closure(&closure, place);
                quote!({ let mut #name = #name; #closure })
            }
            Expr::MethodCall(call) if call.method == "collect" && call.turbofish.is_none() => {
                let items = self.expr(&call.receiver);
                let items = self.lower_items(items, place);
                quote!(#items.collect())
            }
            Expr::MethodCall(call)
                if builtins::Property::YieldsValues.holds_for(&call.method.to_string()) =>
            {
                let items = self.expr(value);
                match items.facts.active && !items.facts.loose {
                    true => self.refuse(items, place).tokens,
                    false => self.lower_items(items, place),
                }
            }
            _ => return None,
        })
    }

    fn lower_items(&mut self, items: Lifted, place: &Recipient) -> TokenStream {
        let (private, engine) = self.context.runtime();
        self.preamble.use_fallbacks();
        let (item, description) = (
            local("item"),
            self.recipient_at(&place.description, items.span),
        );
        quote_spanned! {items.span=>
            #items.map(|#item| #private::Lower::<#engine, _, #private::Owning>::to(#description, #item).sift().cross().get())
        }
    }

    /// How many arguments this variable takes, if it is known to be a closure.
    fn arity(&mut self, variable: &Expr) -> Option<usize> {
        self.variable_mut(variable)?.arity.map(usize::from)
    }

    /// As `lowered`. The call `is_brief` if it is made by `ending_statement`.
    pub(super) fn lowered_for(
        &mut self,
        is_brief: bool,
        value: &Expr,
        place: &Recipient,
    ) -> Lifted {
        let plain = |tokens| Lifted::loose(tokens, Kind::Open, Span::call_site());
        if !self.uses_variables(value) {
            return plain(quote!(#value));
        } else if let Some(tokens) = self.lowered_parts(value, place) {
            return plain(tokens);
        }
        let mut lifted = self.expr(value);
        if lifted.facts.untyped && lifted.kind == Kind::Variable {
            return self.hand(lifted);
        }
        if lifted.facts.active && !lifted.facts.loose {
            return self.refuse(lifted, place);
        }
        if has_own_type(value) {
            lifted.kind = lifted.kind.closed();
            lifted.facts.undecided = false;
        }
        let (private, engine) = self.context.runtime();
        let mode = quote!(#private::ToPlain::<#engine, #is_brief>::NEW);
        self.pass(mode, &place.description, lifted)
    }

    /// A closure that takes and returns plain values, and may capture lifted ones.
    fn lowered_closure(&mut self, closure: &ExprClosure, place: &Recipient) -> TokenStream {
        let (capture, inputs) = (closure.capture, &closure.inputs);
        let (output, body) = (&closure.output, &closure.body);
        self.scoped(|this| {
            let is_closed = !this.uses_variables(body);
            for input in inputs {
                let untyped = match input {
                    syn::Pat::Type(typed) => &*typed.pat,
                    _ => input,
                };
                this.pattern(untyped, Facts::LOOSE);
            }
            let body = match is_closed {
                true => quote!(#body),
                false => this.lowered(body, place).tokens,
            };
            quote!(#capture |#inputs| #output { #body })
        })
    }

    /// An active value that is given to `place`, which takes plain ones: an error, unless the place
    /// turns out to be generic. The runtime's `hand` module explains the `0`.
    pub(super) fn refuse(&self, lifted: Lifted, place: &Recipient) -> Lifted {
        let (description, remedy) = (&place.description, &place.remedy);
        let message = format!("an active value is given to {description}");
        let note =
            format!("{remedy}, or write `detach(..)` if the value is meant to be a constant");
        let tokens = quote_spanned! {lifted.span=> ({
            #[diagnostic::on_unimplemented(message = #message, label = "this carries a derivative, which would be lost", note = #note)]
            trait Passive<To, Tie> { fn pass(self, _: Tie) -> To; }
            #[diagnostic::do_not_recommend]
            impl<T> Passive<T, i32> for T { fn pass(self, _: i32) -> T { self } }
            #[diagnostic::do_not_recommend]
            impl<T> Passive<(), u8> for T { fn pass(self, _: u8) {} }
            Passive::pass(#lifted, 0)
        })};
        lifted.wrapped(tokens, Kind::Open)
    }
}

/// Whether an expression that may lean on its context for its type does not in fact.
fn has_own_type(expr: &Expr) -> bool {
    let leaning = word_set!("collect into sum product parse default new None Box");
    !syntax::mentions(expr, |word| leaning.contains(word))
        && !matches!(expr, Expr::Path(_) | Expr::Closure(_))
}
