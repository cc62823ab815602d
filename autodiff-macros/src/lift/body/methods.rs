//! Lifts method calls. A twin has its original's methods, so the call itself stays as it is.

use super::arguments::{Early, borrows_briefly, ending_statement, is_only_read};
use super::expressions::is_float_literal;
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted};
use crate::analysis::{self, messages::Message};
use crate::builtins::{self, Method};
use crate::lift::definitions::Function;
use crate::lift::spelling::has_word;
use crate::names::{DefId, Owner};
use crate::syntax::report::Raise;
use crate::syntax::{self, local};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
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
        let first = chain[chain.len() - 1];
        let mut receiver = self.expr(&first.receiver);
        let unlocks = |call: &&ExprMethodCall| {
            builtins::method(&call.method.to_string()) == Some(Method::Unlocks)
        };
        let is_constant = receiver.kind == Kind::Constant;
        if is_constant && let Some(contents) = self.contents_of_static(first) {
            receiver = contents;
            chain.pop();
        } else if is_constant && first.method == "get_or_init" {
            receiver = self.initialised(&receiver, first);
            chain.pop();
        } else if is_constant
            && chain.iter().any(unlocks)
            && !self.uses_variables(&Expr::MethodCall(call.clone()))
        {
            return Lifted::loose(quote!(#call), Kind::Value, call.method.span());
        }
        while let Some(call) = chain.pop() {
            let was_inert = receiver.facts.inert;
            receiver = self.method(receiver, call, float.filter(|_| chain.is_empty()));
            if !receiver.facts.inert
                || !was_inert && builtins::method(&call.method.to_string()) != Some(Method::Counts)
            {
                self.note_operation(call.method.to_string(), call.method.span());
            }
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
        let place = Recipient::fixed("a `static`", "keep it in a variable");
        let (method, arguments) = (&call.method, self.each_lowered(&call.args, &place));
        let contents = quote!(*#cell.#method(#(#arguments),*));
        self.borrow_constant(Lifted::loose(contents, Kind::Constant, method.span()))
    }

    fn method(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        if let Some(message) = Message::of_method(self.context.scope.id, call) {
            let turbofish = self.context.turbofish(call).map(|it| quote!(#it));
            return self.message(&message, Some(&receiver), turbofish, call.method.span());
        }
        let serial = self.serial_form(call);
        let call = serial.as_ref().unwrap_or(call);
        let (method, dot_token) = (&call.method, call.dot_token);
        let (name, span) = (method.to_string(), method.span());
        let standard = self.standard_method(call);
        if standard == Some(Method::Draws)
            && (receiver.facts.loose || self.context.scope.methods(&name).is_empty())
        {
            return self.draw(receiver, call, float);
        }
        if name == "sample" && self.context.scope.methods_anywhere(&name).is_empty() {
            return self.sample(receiver, call, float);
        }
        if is_debug_entry(call) && self.context.scope.methods(&name).is_empty() {
            let arguments = Vec::from_iter(call.args.iter().map(|it| self.expr(it)));
            return Lifted::inert(
                quote!(#receiver #dot_token #method(#(#arguments),*)),
                Kind::Open,
                span,
            );
        }
        if name == "to_int_unchecked" {
            self.preamble.use_fallbacks();
            let (private, types) = (&self.context.private, &call.turbofish);
            let tokens = quote!(#private::CastSource(#receiver).get().#method #types ());
            return Lifted::inert(tokens, Kind::Open, span);
        } else if let Some(guarded) = self.pointer_method(&receiver, call) {
            return guarded;
        }
        if let Some(error) = telling_method(call) {
            return Lifted::loose(error, Kind::Open, span);
        }
        let receiver = self.guard_downcast(receiver, call);
        let mut receiver = self.receiver(receiver, call, standard);
        let turbofish = self.context.turbofish(call);
        let known = self.known_methods(call, standard, receiver.facts);
        if standard.is_none() || !known.is_empty() {
            self.preamble.use_twin_traits();
        }
        if self.wants_twin(&receiver, call, &known) {
            receiver = self.raised_receiver(receiver);
        }

        if receiver.facts.loose && known.is_empty() && !receiver.facts.undecided {
            if name == "into" && receiver.kind != Kind::Open {
                let (private, engine) = self.context.runtime();
                let tokens = quote_spanned!(syntax::generated_at(span)=> #private::converted::<#engine, _, _, _>(#receiver, 0));
                return Lifted::new(tokens, Facts::LOOSE.with_undecided(true), Kind::Open, span);
            } else if builtins::Property::GathersItems.holds_for(&name)
                || (name == "fold" && matches!(call.args.last(), Some(Expr::Path(_))))
            {
                let items = self.raise_items(receiver.tokens, span);
                receiver = items.with_kind(receiver.kind);
            }
        }

        let mut seen = receiver.facts;
        let mut arguments = Vec::new();
        let all = syntax::operands(call);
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
        let is_named = receiver.kind == Kind::Variable || matches!(*call.receiver, Expr::Path(_));
        let early = match is_named {
            true => Early::take(&call.args, &mut arguments),
            false => Early::default(),
        };
        let special = (self.parallel_method(&receiver, call, &arguments, &known))
            .or_else(|| self.ruled_method(&receiver, call, &arguments));
        let tokens = special.unwrap_or_else(|| {
            let mut tokens = receiver.tokens;
            tokens.extend(
                quote_spanned!(call.paren_token.span=> #dot_token #method #turbofish (#(#arguments),*)),
            );
            tokens
        });
        let mut tokens = early.before(tokens);
        let is_brief = !known.is_empty() && known.iter().all(|it| borrows_briefly(it));
        if standard.is_none() && is_brief && call.args.iter().any(syntax::is_unique_borrow) {
            tokens = ending_statement(tokens);
        }

        if standard == Some(Method::Infers) && turbofish.is_none() && !known.is_empty() {
            // It may be the user's own `sum`, but if it is not, its type cannot be asked yet.
            return Lifted::new(tokens, Facts::LOOSE.with_undecided(true), Kind::Open, span);
        }
        let facts = Facts::EXACT.with_undecided(seen.undecided);
        if has_open_error(call) {
            // The closure has raised its own result.
            let facts = facts.with_loose(seen.loose || !known.is_empty());
            return Lifted::new(tokens, facts, Kind::Open, span);
        }
        let known_are_marked = known.iter().all(|function| function.marked);
        let Some(standard) = standard.filter(|_| known_are_marked) else {
            return match !known.is_empty() && known_are_marked && !receiver.facts.loose {
                true => self.result_of(&known, tokens, seen, span),
                false => Lifted::loose(tokens, Kind::Value, span),
            };
        };
        let is_exact = |it: &Rc<Function>| self.context.is_exact_typed(&it.result);
        let loose = seen.loose || !known.iter().all(is_exact);
        let facts = facts.with_loose(loose);
        let kind = match receiver.facts.loose {
            true => receiver.kind.open_or(Kind::Value),
            false => Kind::Value,
        };
        let (facts, kind) = match standard {
            _ if !known.is_empty() => (facts, kind),
            Method::Counts => (Facts::INERT, Kind::Value),
            Method::Smooth | Method::Combines => match receiver.facts.inert {
                true => (Facts::INERT, Kind::Value),
                false => (facts.with_active(seen.active), Kind::Value),
            },
            Method::Views if loose && matches!(name.as_str(), "copied" | "cloned") => {
                return self.raise_items(tokens, span);
            }
            Method::Views => {
                let mut facts = receiver.facts.with_loose(loose);
                facts.liftable = false;
                (facts, kind)
            }
            Method::Infers => {
                let facts = facts.with_active(seen.active && name != "parse");
                let has_hole = seen.undecided && has_word(&turbofish, "_");
                match turbofish {
                    None => (facts.with_undecided(true), Kind::Open),
                    Some(_) => (facts.with_undecided(has_hole), Kind::Raised),
                }
            }
            Method::Adapts if name == "map" => {
                let is_active = arguments.first().is_some_and(|it| it.facts.active);
                (facts.with_active(is_active), kind)
            }
            _ => (facts, receiver.kind.open_or(Kind::Value)),
        };
        Lifted::new(tokens, facts, kind, span)
    }

    /// The methods in sight that the call may mean.
    fn known_methods(
        &self,
        call: &ExprMethodCall,
        standard: Option<Method>,
        receiver: Facts,
    ) -> Vec<Rc<Function>> {
        let (scope, name) = (&self.context.scope, call.method.to_string());
        let mut known = match standard {
            // Nobody's own `sqrt` is worth reading a file for.
            Some(Method::Smooth | Method::Combines) if !receiver.loose => Vec::new(),
            Some(_) => scope.methods(&name),
            None => scope.methods_anywhere(&name),
        };
        known.retain(|it| it.receiver.is_some() && it.passive_params.len() == call.args.len() + 1);
        for method in &mut known {
            // An `impl` for an integer has no twin.
            if method.names_floats && method.owner.as_deref().is_some_and(builtins::is_primitive) {
                Rc::make_mut(method).marked = false;
            }
        }
        known
    }

    /// The kind of the method of `std` that the call may be.
    fn standard_method(&mut self, call: &ExprMethodCall) -> Option<Method> {
        let name = call.method.to_string();
        let variable = self.variable_mut(&call.receiver);
        let is_foreign = variable.is_some_and(|it| it.foreign);
        let known = || self.context.scope.methods_anywhere(&name);
        let is_own = is_foreign && known().iter().any(|it| !it.marked && it.owner.is_some());
        let is_rare = || builtins::Property::Rare.holds_for(&name) && known().is_empty();
        let serial = builtins::rayon::like(&name).filter(|_| known().is_empty());
        let standard = builtins::method(serial.unwrap_or(&name)).filter(|_| !is_own);
        standard.or_else(|| is_rare().then_some(Method::Other))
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
            || (receiver.loose && name != "append" && syntax::is_unique_borrow(argument));
        let takes_plain = |it: &Rc<Function>| is_passive(it) && it.names_floats;
        let only_reads = builtins::Property::ReadsArgument.holds_for(&name);
        match argument {
            _ if is_theirs && !known.is_empty() && known.iter().all(takes_plain) => {
                self.lowered(argument, &recipient(&name, known))
            }
            Expr::Closure(closure) => {
                let is_itemwise =
                    standard.is_some() && closure.inputs.len() == 1 && call.args.len() == 1;
                let params = Facts::EXACT
                    .with_loose(standard.is_some() && seen.loose)
                    .with_active(is_itemwise && seen.active);
                self.closure(closure, params)
            }
            _ if only_reads && !receiver.loose => self.raised_argument(argument),
            _ if name == "extend" && known.iter().all(is_passive) && !receiver.loose => {
                self.raised_items(argument)
            }
            _ if only_reads || (standard == Some(Method::Other) && receiver.loose) => {
                self.lend(argument)
            }
            // It may be the user's own method, of a type that is not marked.
            _ if standard.is_some()
                && !((receiver.loose || matches!(argument, Expr::Reference(_)))
                    && known.iter().any(|it| takes_plain(it) && !it.generic)) =>
            {
                self.any_argument(argument)
            }
            _ if !known.is_empty() && !receiver.loose && !known.iter().any(is_passive) => {
                self.raised_argument(argument)
            }
            _ if receiver.loose || !known.is_empty() => self.lend(argument),
            _ => match self.expr(argument) {
                // It would stall the inference of a generic method, and can only stay as it is.
                argument if argument.facts.active => argument,
                argument => self.hand(argument),
            },
        }
    }

    /// Something to iterate over, with lifted numbers for its plain ones and for references to them.
    fn raised_items(&mut self, items: &Expr) -> Lifted {
        let items = self.value(items);
        if !items.facts.loose || items.facts.undecided {
            return items;
        }
        let item = local("item");
        let plain = Lifted::loose(quote!(#item), Kind::Value, items.span);
        let number = self.raise_as(quote!(Receivers), plain);
        let numbers = quote!(::core::iter::IntoIterator::into_iter(#items).map(|#item| #number));
        self.raise_items(numbers, items.span)
    }

    /// Makes lifted numbers of an iterator's plain ones, which could not be collected with them.
    pub(super) fn raise_items(&mut self, mut tokens: TokenStream, span: Span) -> Lifted {
        let item = local("item");
        let raised = self.raise(Lifted::loose(quote!(#item), Kind::Value, span));
        tokens.extend(quote_spanned!(syntax::generated_at(span)=> .map(|#item| #raised)));
        Lifted::loose(tokens, Kind::Raised, span)
    }

    /// A draw from a distribution of `rand`. Those without parameters give whichever float is wanted.
    fn sample(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        let is_of_floats = |it: &&Expr| matches!(it, Expr::Path(it) if syntax::word_set!("Exp1 Open01 OpenClosed01 StandardNormal").contains(&syntax::last_name(&it.path)));
        let drawn = self.draw(receiver, call, None);
        match float {
            Some(float) => Lifted::loose(
                quote!(::core::convert::identity::<#float>(#drawn)),
                Kind::Value,
                drawn.span,
            ),
            None if syntax::operands(call).iter().any(is_of_floats) => {
                self.constant(&drawn.tokens, drawn.span)
            }
            None => drawn,
        }
    }

    /// A random number generator is generic over what it draws, but cannot draw a lifted number.
    fn draw(&mut self, receiver: Lifted, call: &ExprMethodCall, float: Option<&Ident>) -> Lifted {
        let remedy = "scale and shift a standard draw";
        let generator = Recipient::fixed("a random number generator", remedy);
        let arguments = self.each_lowered(&call.args, &generator);
        let (method, turbofish) = (&call.method, &call.turbofish);
        let wanted = float.filter(|_| turbofish.is_none() && arguments.is_empty());
        let inferred = wanted.map(|float| quote!(::<#float>));
        let tokens = quote!(#receiver.#method #turbofish #inferred (#(#arguments),*));
        let span = method.span();
        match call.args.first() {
            Some(Expr::Range(range)) if range.start.as_deref().is_some_and(is_float_literal) => {
                self.constant(&tokens, span)
            }
            None if turbofish.is_none() && float.is_none() => {
                Lifted::loose(tokens, Kind::Open, span)
            }
            _ => Lifted::loose(tokens, Kind::Value, span),
        }
    }
}

/// Describes the `known` methods of this name, all of which take a plain argument.
fn recipient(name: &str, known: &[Rc<Function>]) -> Recipient {
    if known[0].marked {
        return Recipient::passive(format!("a passive parameter of `{name}`"));
    }
    let owner = known[0].owner.as_ref().filter(|_| known.len() == 1);
    let owner = owner.map_or_else(|| "the type".to_owned(), |owner| format!("`{owner}`"));
    let definition = format!("{owner} and on the `impl` that holds `fn {name}`");
    Recipient::unmarked(format!("`{name}`"), definition)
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
fn telling_method(call: &ExprMethodCall) -> Option<TokenStream> {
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
    tells.then(|| syn::Error::new(call.method.span(), message).raised())
}

/// Whether it may give a value to one of the builders of `Formatter`, which show twins as they are.
fn is_debug_entry(call: &ExprMethodCall) -> bool {
    match &*call.receiver {
        Expr::MethodCall(before) => {
            syntax::word_set!("entries entry field key value").contains(&call.method.to_string())
                && (before.method.to_string().starts_with("debug_") || is_debug_entry(before))
        }
        _ => call.method == "field" && matches!(call.args.last(), Some(Expr::Reference(_))),
    }
}
