//! Lifts method calls. A twin has its original's methods, so the call itself stays as it is.

use super::{Body, Facts, Kind, Lifted};
use crate::lift::standard::{self, Method};
use crate::lift::syntax;
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall};

impl Body {
    /// `float` is the type of the result, if an annotation says that it is a float.
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        // A long chain is followed without recursion.
        let mut chain = vec![call];
        while let Some(Expr::MethodCall(earlier)) = chain.last().map(|last| &*last.receiver) {
            chain.push(earlier);
        }
        let mut receiver = self.expr(&chain[chain.len() - 1].receiver);
        let unlocks = |call: &&ExprMethodCall| {
            standard::method(&call.method.to_string()) == Some(Method::Unlocks)
        };
        if receiver.kind == Kind::Constant
            && chain.iter().any(unlocks)
            && !self.uses_variables(&Expr::MethodCall(call.clone()))
        {
            return Lifted::new(quote!(#call), Facts::LOOSE, Kind::Value, call.method.span());
        }
        while let Some(call) = chain.pop() {
            receiver = self.method(receiver, call, float.filter(|_| chain.is_empty()));
        }
        receiver
    }

    fn method(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        let ExprMethodCall {
            method, dot_token, ..
        } = call;
        let (name, span) = (method.to_string(), method.span());
        let standard = standard::method(&name);
        if standard == Some(Method::Draws)
            && (receiver.facts.loose || self.context.scope.methods(&name).is_empty())
        {
            return self.draw(receiver, call, float);
        }
        let receiver = self.receiver(receiver, call, standard);
        let turbofish = call
            .turbofish
            .as_ref()
            .map(|list| self.context.turbofish(list));
        // Nobody's own `sqrt` is worth reading a file for.
        let is_arithmetic = matches!(standard, Some(Method::Smooth | Method::SmoothOfSeveral))
            && !receiver.facts.loose;
        let mut known = if is_arithmetic {
            Vec::new()
        } else {
            self.context.scope.methods(&name)
        };
        known.retain(|function| {
            function.has_receiver && function.passive_params.len() == call.args.len() + 1
        });
        self.calls_unknown_methods |= standard.is_none() || !known.is_empty();

        let mut seen = receiver.facts;
        let mut arguments = Vec::new();
        for (index, argument) in (1..).zip(&call.args) {
            let is_passive = |function: &std::rc::Rc<crate::lift::outline::Function>| {
                !function.marked || function.passive_params[index]
            };
            let argument = match argument {
                _ if !known.is_empty()
                    && standard.is_none()
                    && known.iter().all(is_passive)
                    && known.iter().all(|it| it.names_floats) =>
                {
                    self.lowered(
                        argument,
                        &if known[0].marked {
                            format!("a passive parameter of `{name}`")
                        } else {
                            format!("`{name}`, which is not marked")
                        },
                    )
                }
                Expr::Closure(closure) => {
                    let is_itemwise =
                        standard.is_some() && closure.inputs.len() == 1 && call.args.len() == 1;
                    self.closure(
                        closure,
                        Facts {
                            loose: standard.is_some() && seen.loose,
                            active: is_itemwise && seen.active,
                            ..Facts::EXACT
                        },
                    )
                }
                _ if standard
                    .is_some_and(|kind| kind != Method::Other || !receiver.facts.loose) =>
                {
                    self.value(argument)
                }
                _ if !known.is_empty()
                    && !receiver.facts.loose
                    && !known.iter().any(is_passive) =>
                {
                    self.raised_argument(argument)
                }
                _ => {
                    let argument = self.expr(argument);
                    self.hand(argument)
                }
            };
            seen.loose |= argument.facts.loose;
            seen.undecided |= argument.facts.undecided;
            arguments.push(argument);
        }
        let tokens = self.ruled_method(&receiver, call, &arguments).unwrap_or_else(|| {
            let mut tokens = receiver.tokens;
            tokens.extend(
                quote_spanned!(call.paren_token.span=> #dot_token #method #turbofish (#(#arguments),*)),
            );
            tokens
        });

        if standard == Some(Method::Infers) && turbofish.is_none() && !known.is_empty() {
            // It may be the user's own `sum`, but if it is not, its type cannot be asked yet.
            return Lifted::new(
                tokens,
                Facts {
                    undecided: true,
                    ..Facts::LOOSE
                },
                Kind::Open,
                span,
            );
        }
        let known_are_marked = known.iter().all(|function| function.marked);
        let Some(standard) = standard.filter(|_| known.is_empty() || known_are_marked) else {
            return match !known.is_empty() && known_are_marked && !receiver.facts.loose {
                true => self.result_of(&known, tokens, seen, span),
                false => Lifted::new(tokens, Facts::LOOSE, Kind::Value, span),
            };
        };
        let is_own = !known.is_empty();
        let loose = seen.loose
            || known
                .iter()
                .any(|function| !self.context.is_exact_typed(&function.result));
        let facts = Facts {
            loose,
            undecided: seen.undecided,
            ..Facts::EXACT
        };
        let kind = if receiver.kind == Kind::Open && receiver.facts.loose {
            Kind::Open
        } else {
            Kind::Value
        };
        match standard {
            _ if is_own => Lifted::new(tokens, facts, kind, span),
            Method::Counts => Lifted::new(tokens, Facts::INERT, Kind::Value, span),
            Method::Smooth | Method::SmoothOfSeveral if receiver.facts.inert => {
                Lifted::new(tokens, Facts::INERT, Kind::Value, span)
            }
            Method::Smooth | Method::SmoothOfSeveral => Lifted::new(
                tokens,
                Facts {
                    active: seen.active,
                    ..facts
                },
                Kind::Value,
                span,
            ),
            Method::Views if loose && matches!(name.as_str(), "copied" | "cloned") => {
                self.raise_items(tokens, span)
            }
            Method::Views => Lifted::new(
                tokens,
                Facts {
                    loose,
                    liftable: false,
                    ..receiver.facts
                },
                kind,
                span,
            ),
            Method::Infers if turbofish.is_none() => Lifted::new(
                tokens,
                Facts {
                    active: seen.active && name != "parse",
                    undecided: true,
                    ..facts
                },
                Kind::Open,
                span,
            ),
            Method::Infers => Lifted::new(
                tokens,
                Facts {
                    active: seen.active && name != "parse",
                    undecided: seen.undecided && syntax::mentions(&turbofish, |word| word == "_"),
                    ..facts
                },
                Kind::Raised,
                span,
            ),
            Method::Adapts if name == "map" => {
                let active = arguments
                    .first()
                    .is_some_and(|closure| closure.facts.active);
                Lifted::new(tokens, Facts { active, ..facts }, kind, span)
            }
            _ => Lifted::new(
                tokens,
                facts,
                if receiver.kind == Kind::Open {
                    Kind::Open
                } else {
                    kind
                },
                span,
            ),
        }
    }

    fn receiver(
        &mut self,
        receiver: Lifted,
        call: &ExprMethodCall,
        standard: Option<Method>,
    ) -> Lifted {
        if !receiver.facts.loose || matches!(receiver.kind, Kind::Raised | Kind::Open) {
            return receiver;
        }
        let has_floats = standard == Some(Method::SmoothOfSeveral) && !call.args.is_empty();
        match receiver.kind {
            _ if has_floats => self.raise_as(quote!(Receivers), receiver),
            Kind::Constant
                if matches!(
                    standard,
                    Some(Method::Counts | Method::Smooth | Method::Unlocks)
                ) =>
            {
                receiver
            }
            Kind::Constant if standard::consumes_receiver(&call.method.to_string()) => {
                self.raise(receiver)
            }
            Kind::Constant => {
                let borrowed = self.borrow_constant(receiver);
                Lifted {
                    tokens: quote_spanned!(borrowed.span=> (*#borrowed)),
                    kind: Kind::Place,
                    ..borrowed
                }
            }
            Kind::Value => self.raise(receiver),
            _ => receiver,
        }
    }

    /// Makes lifted numbers of an iterator's plain ones, which could not be collected with them.
    fn raise_items(
        &mut self,
        mut tokens: proc_macro2::TokenStream,
        span: proc_macro2::Span,
    ) -> Lifted {
        let item = Ident::new("item", proc_macro2::Span::mixed_site());
        let raised = self.raise(Lifted::new(
            item.to_token_stream(),
            Facts::LOOSE,
            Kind::Value,
            span,
        ));
        tokens.extend(quote_spanned!(syntax::generated_at(span)=> .map(|#item| #raised)));
        Lifted::new(tokens, Facts::LOOSE, Kind::Raised, span)
    }

    /// A random number generator is generic over what it draws, but cannot draw a lifted number.
    fn draw(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        let arguments = Vec::from_iter(
            call.args
                .iter()
                .map(|argument| self.lowered(argument, "a random number generator")),
        );
        let (method, turbofish) = (&call.method, &call.turbofish);
        let inferred = float
            .filter(|_| turbofish.is_none() && arguments.is_empty())
            .map(|float| quote!(::<#float>));
        let tokens = quote!(#receiver.#method #turbofish #inferred (#(#arguments),*));
        match call.args.first() {
            Some(Expr::Range(range))
                if range
                    .start
                    .as_deref()
                    .is_some_and(super::expressions::is_float_literal) =>
            {
                self.constant(&tokens, method.span())
            }
            None if turbofish.is_none() && float.is_none() => {
                Lifted::new(tokens, Facts::LOOSE, Kind::Open, method.span())
            }
            _ => Lifted::new(tokens, Facts::LOOSE, Kind::Value, method.span()),
        }
    }
}
