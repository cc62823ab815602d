//! Lifts method calls. A twin has its original's methods, so the call itself stays as it is.

use super::arguments::{Early, borrows_briefly, ending_statement, is_only_read};
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted, hidden};
use crate::analysis;
use crate::builtins::{self, Method};
use crate::lift::definitions::Function;
use crate::names::{DefId, Owner};
use crate::syntax;
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::{Block, Expr, ExprMethodCall, ReturnType, Stmt};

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
            builtins::method(&call.method.to_string()) == Some(Method::Unlocks)
        };
        if receiver.kind == Kind::Constant
            && let Some(contents) = self.contents_of_static(chain[chain.len() - 1])
        {
            receiver = contents;
            chain.pop();
        } else if receiver.kind == Kind::Constant
            && chain
                .last()
                .is_some_and(|first| first.method == "get_or_init")
        {
            receiver = chain
                .pop()
                .map(|first| self.initialised(&receiver, first))
                .unwrap_or(receiver);
        } else if receiver.kind == Kind::Constant
            && chain.iter().any(unlocks)
            && !self.uses_variables(&Expr::MethodCall(call.clone()))
        {
            return Lifted::new(quote!(#call), Facts::LOOSE, Kind::Value, call.method.span());
        }
        while let Some(call) = chain.pop() {
            receiver = self.method(receiver, call, float.filter(|_| chain.is_empty()));
            receiver = self.guard_address_method(call, receiver);
            receiver = self.guard_open_downcast(call, receiver);
            if !self.source.leaks.is_empty() {
                receiver = self.guard_leak(&Expr::MethodCall(call.clone()), receiver);
            }
        }
        receiver
    }

    /// The contents of a static `OnceLock`, which are a constant from then on.
    fn initialised(&mut self, cell: &Lifted, call: &ExprMethodCall) -> Lifted {
        let (method, place) = (
            &call.method,
            &Recipient::fixed("a `static`", "keep it in a variable"),
        );
        let arguments = Vec::from_iter(
            call.args
                .iter()
                .map(|argument| self.lowered(argument, place)),
        );
        let contents = quote!(*#cell.#method(#(#arguments),*));
        self.borrow_constant(Lifted::new(
            contents,
            Facts::LOOSE,
            Kind::Constant,
            method.span(),
        ))
    }

    fn method(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        let ExprMethodCall {
            method, dot_token, ..
        } = call;
        let (name, span) = (method.to_string(), method.span());
        let standard = self.standard_method(call);
        if standard == Some(Method::Draws)
            && (receiver.facts.loose || self.context.scope.methods(&name).is_empty())
        {
            return self.draw(receiver, call, float);
        }
        if name == "to_int_unchecked" {
            self.preamble.use_fallbacks();
            let (private, types) = (&self.context.private, &call.turbofish);
            return Lifted::new(
                quote!(#private::CastSource(#receiver).get().#method #types ()),
                Facts::INERT,
                Kind::Open,
                span,
            );
        } else if let Some(guarded) = self.pointer_method(&receiver, call) {
            return guarded;
        }
        if let Some(error) = telling_method(call) {
            return Lifted::new(error, Facts::LOOSE, Kind::Open, span);
        }
        let receiver = self.guard_downcast(receiver, call);
        let mut receiver = self.receiver(receiver, call, standard);
        let turbofish = call
            .turbofish
            .as_ref()
            .map(|list| self.context.turbofish(list));
        // Nobody's own `sqrt` is worth reading a file for.
        let is_arithmetic = matches!(standard, Some(Method::Smooth | Method::SmoothOfSeveral))
            && !receiver.facts.loose;
        let mut known = if is_arithmetic {
            Vec::new()
        } else if standard.is_none() {
            self.context.scope.methods_anywhere(&name)
        } else {
            self.context.scope.methods(&name)
        };
        known.retain(|function| {
            function.receiver.is_some() && function.passive_params.len() == call.args.len() + 1
        });
        for method in known
            .iter_mut()
            .filter(|it| it.names_floats && it.owner.as_deref().is_some_and(builtins::is_primitive))
        {
            // An `impl` for an integer has no twin.
            Rc::make_mut(method).marked = false;
        }
        if standard.is_none() || !known.is_empty() {
            self.preamble.use_twin_traits();
        }
        if self.wants_twin(&receiver, call, &known) {
            receiver = self.raised_receiver(receiver);
        }

        if receiver.facts.loose && known.is_empty() && !receiver.facts.undecided {
            if name == "into" && receiver.kind != Kind::Open {
                let (private, engine) = (&self.context.private, &self.context.engine);
                let tokens = quote_spanned!(syntax::generated_at(span)=> #private::converted::<#engine, _, _, _>(#receiver, 0));
                return Lifted::new(
                    tokens,
                    Facts {
                        undecided: true,
                        ..Facts::LOOSE
                    },
                    Kind::Open,
                    span,
                );
            } else if builtins::Property::GathersItems.holds_for(&name)
                || (name == "fold" && matches!(call.args.last(), Some(Expr::Path(_))))
            {
                receiver = Lifted {
                    kind: receiver.kind,
                    ..self.raise_items(receiver.tokens, span)
                };
            }
        }

        let mut seen = receiver.facts;
        let mut arguments = Vec::new();
        let all = Vec::from_iter([&*call.receiver].into_iter().chain(&call.args));
        for (index, argument) in call.args.iter().enumerate() {
            // The signatures in sight say nothing of a method of `std` with the same name.
            let callees = if standard.is_none() { &known[..] } else { &[] };
            let only_reads = is_only_read(&all, index + 1, callees)
                || (known.is_empty() && builtins::Property::ReadsArgument.holds_for(&name));
            let argument = self.reading(argument, only_reads, |body| {
                body.method_argument(call, index, &known, receiver.facts, seen)
            });
            seen.loose |= argument.facts.loose;
            seen.undecided |= argument.facts.undecided;
            arguments.push(argument);
        }
        // A receiver with effects would have to come first.
        let early = match receiver.kind == Kind::Variable || matches!(*call.receiver, Expr::Path(_))
        {
            true => Early::take(&call.args, &mut arguments),
            false => Early::default(),
        };
        let tokens = self.ruled_method(&receiver, call, &arguments).unwrap_or_else(|| {
            let mut tokens = receiver.tokens;
            tokens.extend(
                quote_spanned!(call.paren_token.span=> #dot_token #method #turbofish (#(#arguments),*)),
            );
            tokens
        });
        let mut tokens = early.before(tokens);
        let lends = |it: &Expr| matches!(it, Expr::Reference(it) if it.mutability.is_some());
        let is_brief = !known.is_empty() && known.iter().all(|it| borrows_briefly(it));
        if standard.is_none() && is_brief && call.args.iter().any(lends) {
            tokens = ending_statement(tokens);
        }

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
        if has_open_error(call) {
            // The closure has raised its own result.
            let facts = Facts {
                loose: seen.loose || !known.is_empty(),
                undecided: seen.undecided,
                ..Facts::EXACT
            };
            return Lifted::new(tokens, facts, Kind::Open, span);
        }
        let known_are_marked = known.iter().all(|function| function.marked);
        let Some(standard) = standard.filter(|_| known_are_marked) else {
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
                    Kind::Value
                },
                span,
            ),
        }
    }

    /// The kind of the method of `std` that the call may be.
    fn standard_method(&mut self, call: &ExprMethodCall) -> Option<Method> {
        let name = call.method.to_string();
        let is_own = self
            .variable_mut(&call.receiver)
            .is_some_and(|it| it.foreign)
            && self
                .context
                .scope
                .methods_anywhere(&name)
                .iter()
                .any(|it| !it.marked && it.owner.is_some());
        let is_rare = || {
            builtins::Property::Rare.holds_for(&name)
                && self.context.scope.methods_anywhere(&name).is_empty()
        };
        builtins::method(&name)
            .filter(|_| !is_own)
            .or_else(|| is_rare().then_some(Method::Other))
    }

    /// `known` are the methods in sight that the call may mean. `seen` joins the receiver and earlier arguments.
    fn method_argument(
        &mut self,
        call: &ExprMethodCall,
        index: usize,
        known: &[Rc<Function>],
        receiver: Facts,
        seen: Facts,
    ) -> Lifted {
        let (name, argument) = (call.method.to_string(), &call.args[index]);
        let standard = self.standard_method(call);
        let is_passive =
            |function: &Rc<Function>| !function.marked || function.passive_params[index + 1];
        // A method of `std` may have the same name, but those that take a `&mut` are few.
        let is_theirs = standard.is_none()
            || (receiver.loose
                && name != "append"
                && matches!(argument, Expr::Reference(it) if it.mutability.is_some()));
        match argument {
            _ if is_theirs
                && !known.is_empty()
                && known.iter().all(|it| is_passive(it) && it.names_floats) =>
            {
                let place = match known[0].marked {
                    true => Recipient::passive(format!("a passive parameter of `{name}`")),
                    false => {
                        let owner = known[0].owner.as_ref().filter(|_| known.len() == 1);
                        let owner = owner
                            .map_or_else(|| "the type".to_owned(), |owner| format!("`{owner}`"));
                        Recipient::unmarked(
                            format_args!("`{name}`"),
                            format_args!("{owner} and on the `impl` that holds `fn {name}`"),
                        )
                    }
                };
                self.lowered(argument, &place)
            }
            Expr::Closure(closure) => {
                let is_itemwise =
                    standard.is_some() && closure.inputs.len() == 1 && call.args.len() == 1;
                let params = Facts {
                    loose: standard.is_some() && seen.loose,
                    active: is_itemwise && seen.active,
                    ..Facts::EXACT
                };
                self.closure(closure, params)
            }
            _ if builtins::Property::ReadsArgument.holds_for(&name) && !receiver.loose => {
                self.raised_argument(argument)
            }
            _ if name == "extend" && known.iter().all(is_passive) && !receiver.loose => {
                self.raised_items(argument)
            }
            _ if builtins::Property::ReadsArgument.holds_for(&name)
                || (standard == Some(Method::Other) && receiver.loose) =>
            {
                let argument = self.expr(argument);
                self.lend(argument)
            }
            // It may be the user's own method, of a type that is not marked.
            _ if standard.is_some()
                && !((receiver.loose || matches!(argument, Expr::Reference(_)))
                    && known
                        .iter()
                        .any(|it| is_passive(it) && it.names_floats && !it.generic)) =>
            {
                self.any_argument(argument)
            }
            _ if !known.is_empty() && !receiver.loose && !known.iter().any(is_passive) => {
                self.raised_argument(argument)
            }
            _ => {
                let argument = self.expr(argument);
                match receiver.loose || !known.is_empty() {
                    true => self.lend(argument),
                    // It would stall the inference of a generic method, and can only stay as it is.
                    false if argument.facts.active => argument,
                    false => self.hand(argument),
                }
            }
        }
    }

    /// Something to iterate over, with lifted numbers for its plain ones and for references to them.
    fn raised_items(&mut self, items: &Expr) -> Lifted {
        let items = self.value(items);
        if !items.facts.loose || items.facts.undecided {
            return items;
        }
        let item = hidden("item");
        let number = self.raise_as(
            quote!(Receivers),
            Lifted::new(quote!(#item), Facts::LOOSE, Kind::Value, items.span),
        );
        self.raise_items(
            quote!(::core::iter::IntoIterator::into_iter(#items).map(|#item| #number)),
            items.span,
        )
    }

    /// Makes lifted numbers of an iterator's plain ones, which could not be collected with them.
    pub(super) fn raise_items(
        &mut self,
        mut tokens: proc_macro2::TokenStream,
        span: proc_macro2::Span,
    ) -> Lifted {
        let item = hidden("item");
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
        let arguments = Vec::from_iter(call.args.iter().map(|argument| {
            self.lowered(
                argument,
                &Recipient::fixed(
                    "a random number generator",
                    "scale and shift a standard draw",
                ),
            )
        }));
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

/// Whether the call gives a `Result` that a closure built, so that the type of its error may come from the context.
fn has_open_error(call: &ExprMethodCall) -> bool {
    match &*call.receiver {
        Expr::MethodCall(earlier) if call.method == "transpose" => has_open_error(earlier),
        _ => {
            builtins::Property::ReturnsClosureResult.holds_for(&call.method.to_string())
                && call.args.last().is_some_and(ends_in_ok)
        }
    }
}

fn ends_in_ok(expr: &Expr) -> bool {
    let ends = |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_ok(last));
    match expr {
        Expr::Closure(it) => matches!(it.output, ReturnType::Default) && ends_in_ok(&it.body),
        Expr::Block(it) => ends(&it.block),
        Expr::If(it) => {
            ends(&it.then_branch) || it.else_branch.iter().any(|(_, other)| ends_in_ok(other))
        }
        Expr::Match(it) => it.arms.iter().any(|arm| ends_in_ok(&arm.body)),
        Expr::Group(it) => ends_in_ok(&it.expr),
        Expr::Call(it) => matches!(&*it.func, Expr::Path(name) if name.path.is_ident("Ok")),
        _ => false,
    }
}

/// An unmarked `impl` for every type would run on lifted numbers too, and must not be able to tell.
fn telling_method(call: &ExprMethodCall) -> Option<proc_macro2::TokenStream> {
    let is_blanket = |def: &DefId| match def.data().owner {
        Owner::Impl(block) => block.data().subject.is_none(),
        _ => true,
    };
    let methods = analysis::methods(&call.method);
    let message = format!(
        "`{}` asks about the size or the name of a type, which differ inside a derivative; put `#[autodiff]` on its trait and its `impl`",
        call.method
    );
    let tells =
        methods.iter().all(is_blanket) && methods.into_iter().any(analysis::asks_about_its_types);
    tells.then(|| syn::Error::new(call.method.span(), message).into_compile_error())
}
