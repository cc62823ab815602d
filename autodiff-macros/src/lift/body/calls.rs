//! Lifts calls: to a function's twin if it has one, else to the function, with plain arguments.

use super::arguments::{Early, borrows_briefly, ending_statement};
use super::callees::{Takes, typed_by_context};
use super::expressions::is_borrowed_array;
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted};
use crate::analysis::messages::Message;
use crate::front::check;

use crate::lift::definitions::{Definition, Function, Resolved, Typed, has_function_named};
use crate::names::Target;
use crate::{analysis, builtins, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprCall, Path};

/// The carriers have a function for each of this many arguments, and one for all the others.
const POSITIONS: usize = 16;

impl Body {
    /// Whether a called path is a variable, perhaps from outside a call-site macro's closure.
    fn is_variable(&self, path: &Path) -> bool {
        let Some(name) = path.get_ident().map(ToString::to_string) else {
            return false;
        };
        let is_local = || self.context.scope.id.value_at(&*name) == Target::Local;
        self.variables.has(&name) || (self.source.has_captures && is_local())
    }

    /// `is_used` is false for a statement, whose result is not converted.
    pub(super) fn call(&mut self, call: &ExprCall, is_used: bool) -> Lifted {
        let path = match syntax::ungrouped(&call.func) {
            Expr::Path(path) if !self.is_variable(&path.path) => path,
            _ => return self.call_value(call),
        };
        if let Some(message) = Message::of_function(self.context.scope.id, call) {
            return self.message(&message, None, None, syntax::path_span(&path.path));
        }
        if let Some(special) = self
            .transmutation(&path.path, call)
            .or_else(|| self.description(&path.path, call))
            .or_else(|| self.float_from(&path.path, call))
        {
            return special;
        }
        let (name, span) = (syntax::last_name(&path.path), syntax::path_span(&path.path));
        if path.qself.is_none()
            && (syntax::is_capitalised(&name) || self.context.is_data(&path.path))
        {
            let resolved = self.resolve(&path.path);
            match resolved.definition() {
                Some(Definition::Function(_)) => {}
                // As in `T::PI()`. A type parameter has no variants.
                _ if matches!(&syntax::names(&path.path)[..], [owner, _] if owner != "Self" && self.context.is_type_param(owner)) =>
                    {}
                Some(Definition::Constant(_)) => return self.call_value(call),
                None if matches!(resolved, Resolved::Unknown(_))
                    && !self.context.is_data(&path.path)
                    && has_function_named(&name) => {}
                _ => return self.tuple_literal(&path.path, call),
            }
        }
        self.note_operation(name, span);
        let (callee, takes) = self.callee(path);
        let function = self.resolve(&path.path).function();
        let diverges = function.as_ref().is_some_and(|it| it.diverges);
        let is_fallible = function.as_ref().is_some_and(|it| {
            it.result.has_floats && it.result.names.first().is_some_and(|name| name == "Result")
        });
        let callees = function.map_or_else(|| self.methods_at(&path.path), |it| vec![it]);
        let mut arguments = self.each_argument(call, &callees, |body, index, argument| {
            body.argument(&takes, &path.path, index, argument)
        });
        let early = Early::take(&call.args, &mut arguments);
        let ruled = (self.parallel_call(&path.path, &callee, &arguments, &callees))
            .or_else(|| self.ruled_constructor(&path.path, &callee, &arguments));
        // A twin may be `#[track_caller]`, as the runtime's own are.
        let as_written = || match takes {
            Takes::AsCarrier(_) | Takes::Lifted(_) => {
                self.blamed(span, callee.clone(), quote!(#(#arguments),*))
            }
            _ => quote_spanned!(call.paren_token.span=> #callee(#(#arguments),*)),
        };
        let mut tokens = early.before(ruled.unwrap_or_else(as_written));
        let is_brief = match &takes {
            Takes::Lifted(Some(function)) => borrows_briefly(function),
            _ => matches!(takes, Takes::Plain(true)) && !diverges,
        };
        if is_brief {
            tokens = ending_statement(tokens);
        } else if matches!(takes, Takes::Plain(_)) && is_fallible {
            // The error may be of a type that cannot be copied.
            tokens = self.raise_items(tokens, span).tokens;
        }
        let joined = Facts::joined(&arguments).with_inert(false);
        match takes {
            _ if diverges => Lifted::inert(tokens, Kind::Open, span),
            Takes::Lifted(Some(function)) => self.result_of(&[function], tokens, joined, span),
            Takes::Lifted(None) => Lifted::exact(tokens, Kind::Open, span),
            Takes::Anything => {
                let facts = joined.with_undecided(joined.undecided || call.args.is_empty());
                Lifted::new(tokens, facts, Kind::Open, span)
            }
            Takes::Plain(_) if typed_by_context(&self.context, &path.path).is_some() => {
                Lifted::loose(tokens, Kind::Open, span)
            }
            Takes::Plain(_) | Takes::PlainThoughGeneric | Takes::Either => {
                Lifted::loose(tokens, Kind::Value, span)
            }
            Takes::AsCarrier(carrier) if is_used => {
                let tokens = quote_spanned!(syntax::generated_at(span)=> #carrier::__result(#tokens).sift().cross().get());
                Lifted::loose(tokens, Kind::Raised, span)
            }
            Takes::AsCarrier(_) | Takes::Twins => Lifted::loose(tokens, Kind::Raised, span),
        }
    }

    /// The methods in sight that `Type::name` may mean.
    fn methods_at(&self, path: &Path) -> Vec<Rc<Function>> {
        match &syntax::names(path)[..] {
            [.., owner, name] if syntax::is_capitalised(owner) => {
                let mut methods = self.context.scope.methods_of(owner, name);
                let is_open = owner == "Self" || self.context.is_type_param(owner);
                methods.retain(|it| is_open || it.owner.as_ref() == Some(owner));
                methods
            }
            _ => Vec::new(),
        }
    }

    /// `f64::from(value)`, where the value may be of an unmarked type that converts to a plain float.
    fn float_from(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let (names, owner) = (syntax::names(path), syntax::parent(path));
        if !matches!(&names[..], [float, name] if builtins::is_float(float) && name == "from") {
            return None;
        }
        let value = self.value(call.args.first()?);
        let (private, engine) = self.context.runtime();
        let real = self.context.ty(&syn::parse_quote!(#owner));
        let facts = Facts::EXACT.with_active(value.facts.active);
        let tokens = match value.facts.loose {
            true => quote!(#private::converted::<#engine, #real, _, _>(#value, 0)),
            false => quote!(<#real>::from(#value)),
        };
        let span = syntax::path_span(path);
        Some(Lifted::new(tokens, facts, Kind::Value, span))
    }

    /// The result of a call to one of these marked functions.
    pub(super) fn result_of(
        &self,
        functions: &[Rc<Function>],
        tokens: TokenStream,
        arguments: Facts,
        span: proc_macro2::Span,
    ) -> Lifted {
        let results = || functions.iter().map(|function| &function.result);
        let inert = results().all(Typed::is_inert);
        let is_generic = results().any(|result| result.generic);
        let loose = !inert
            && (results().any(|result| !self.context.is_exact_typed(result))
                || (is_generic && arguments.loose)
                || (results().any(|result| result.borrows && result.has_floats)
                    && self.context.may_hold_plain(functions)));
        let kind = if is_generic && functions.iter().any(|function| function.generic) {
            Kind::Open
        } else if loose && results().any(|result| result.borrows) {
            Kind::Value
        } else {
            Kind::Raised
        };
        let facts = Facts::EXACT.with_loose(loose).with_inert(inert);
        Lifted::new(tokens, facts, kind, span)
    }

    /// Calls a closure or a function pointer.
    fn call_value(&mut self, call: &ExprCall) -> Lifted {
        let function = self.expr(&call.func);
        self.note_operation("()".to_owned(), function.span);
        let is_loose = function.facts.loose;
        let arguments = self.each_argument(call, &[], |body, _, argument| {
            if is_loose {
                return body.lend(argument);
            }
            let argument = body.raised_argument(argument);
            body.raise(argument)
        });
        let tokens = quote_spanned!(call.paren_token.span=> #function(#(#arguments),*));
        let facts = Facts::EXACT.with_loose(is_loose);
        Lifted::new(tokens, facts, Kind::Value, function.span)
    }

    fn argument(&mut self, takes: &Takes, path: &Path, index: usize, argument: &Expr) -> Lifted {
        let engine = self.context.engine.clone();
        let label = format!("`{}`", syntax::last_name(path));
        match takes {
            Takes::Lifted(Some(function)) if function.passive_params.get(index) == Some(&true) => {
                let recipient = Recipient::passive(format!("a passive parameter of {label}"));
                self.lowered(argument, &recipient)
            }
            Takes::Lifted(Some(function))
                if !function.keeps_references && is_borrowed_array(argument) =>
            {
                let argument = self.transient(argument);
                self.for_twin(argument)
            }
            Takes::Lifted(_) | Takes::Twins => self.raised_argument(argument),
            Takes::Anything => self.any_argument(argument),
            Takes::Plain(is_brief) => {
                self.lowered_for(*is_brief, argument, &self.plain_callee(path))
            }
            Takes::PlainThoughGeneric if !self.uses_variables(argument) => {
                Lifted::loose(quote!(#argument), Kind::Open, syntax::path_span(path))
            }
            Takes::PlainThoughGeneric => {
                let (lifted, private) = (self.expr(argument), self.context.private.clone());
                let loose = Lifted::loose(lifted.tokens, lifted.kind.closed(), lifted.span);
                let label = format!("{label}, which asks about the size or the name of a type");
                self.pass(quote!(#private::ToPlain::<#engine>::NEW), &label, loose)
            }
            Takes::Either => self.lend(argument),
            Takes::AsCarrier(carrier) => {
                let position = match index < POSITIONS {
                    true => format_ident!("__{index}"),
                    false => format_ident!("__later"),
                };
                let argument = self.expr(argument);
                self.pass(quote!(#carrier::#position::<#engine>()), &label, argument)
            }
        }
    }

    /// Says why the function at this path has no twin.
    fn plain_callee(&self, path: &Path) -> Recipient {
        let (name, def) = (
            syntax::last_name(path),
            self.context.scope.id.value_at(path).def(),
        );
        let body = def
            .and_then(analysis::code)
            .map(|it| it.body.to_token_stream());
        let is_passive =
            def.is_some_and(|it| it.data().item.is_in_marked_code() && !it.data().item.is_made());
        match body.and_then(check::call_site_macro) {
            Some(call) => Recipient::fixed(
                &format!("`{name}`, whose `{call}!` cannot be differentiated"),
                check::NESTING,
            ),
            // A copy is passive if something in it stands in the way.
            None if is_passive && def.is_some_and(|it| it.data().scope.is_in_body()) => {
                Recipient::fixed(
                    &format!("`{name}`, which cannot be followed"),
                    "give it a rule",
                )
            }
            None if is_passive => Recipient::passive(format!("`{name}`, which is passive")),
            None => unmarked_callee(path),
        }
    }
}

fn unmarked_callee(path: &Path) -> Recipient {
    let name = syntax::last_name(path);
    let definition = match &syntax::names(path)[..] {
        [.., owner, _] if syntax::is_capitalised(owner) => {
            format!("`{owner}` and on the `impl` that holds `fn {name}`")
        }
        _ => format!("`fn {name}`"),
    };
    Recipient::unmarked(format!("`{name}`"), definition)
}
