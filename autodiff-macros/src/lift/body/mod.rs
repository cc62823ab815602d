//! Lifts the body of a function.
//!
//! The aim is that each expression of the twin has the lifted type of the original's. Literals and
//! casts are easy. But a field or a result of something unmarked is a plain float, and tokens do
//! not always show what is marked. So each expression comes with [`Facts`], and one that may be
//! plain is *raised* where it is used as a value: rustc converts it if its type calls for that.

mod addresses;
mod arguments;
mod blame;
mod callees;
mod calls;
mod constants;
mod expressions;
mod getters;
mod integrations;
mod leaks;
mod lifted;
mod macros;
mod memory;
mod messages;
mod methods;
mod operators;
mod order;
mod out_of_line;
mod parallel;
mod paths;
mod patterns;
mod preamble;
mod receivers;
mod sites;
mod statements;
mod ties;
mod unmarked;
mod variables;

pub use constants::{constant, initializer, is_constructor};
pub use expressions::is_float_lit;
pub use getters::lends_plain_floats;

use super::definitions::{Namespace, Resolved};
use super::types::Context;
use crate::front::model::Function;
use crate::front::model::types::{self, peel};
use crate::lift::spelling::{call_signature, has_word, outer_name};
use crate::{analysis, names, syntax};
use lifted::{Facts, Kind, Lifted};
use preamble::Preamble;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use sites::Sites;
use syn::visit::Visit;
use syn::{Block, Expr, FnArg, Signature, Type};
use variables::Variables;

struct Body {
    context: Context,
    source: Source,
    variables: Variables,
    preamble: Preamble,
    sites: Sites,
    /// Whether the variable that is being lifted is an argument that its callee only reads.
    only_reads: bool,
    position: Position,
    macro_depth: usize,
    closure_depth: usize,
    /// How many arithmetic operations have been lifted.
    operations: usize,
}

/// What is known of the original code before any of it is lifted.
#[derive(Default)]
struct Source {
    /// Whether an unknown name is a variable from outside, and not a function.
    has_captures: bool,
    /// Whether it has `unsafe` code or pointers, so that a `cast` may be a pointer's.
    has_pointers: bool,
    /// Without `unsafe` code, a pointer serves only to tell values apart.
    has_unsafe: bool,
    /// Whether the iterations of its parallel loops may pass values to each other.
    synchronises: bool,
    differences: analysis::Differences,
    leaks: analysis::Leaks,
    /// The span of one of its tokens.
    written: Option<Span>,
}

/// Where the lifted code stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Function,
    /// In a function that gives the value of a constant, where whatever is borrowed is `'static`.
    Initializer,
    /// In a constant, where nothing can be computed or converted.
    Constant,
}

/// The lifted body of a function, whose lifted `signature` gets its lifted patterns.
///
/// `active` says which parameters a declared derivative varies.
pub fn function(
    context: &Context,
    original: &Function,
    signature: &mut Signature,
    active: &[bool],
) -> TokenStream {
    let Some(block) = &original.body else {
        return quote!(;);
    };
    let position = match signature.constness {
        Some(_) => Position::Constant,
        None => Position::Function,
    };
    let mut body = Body::new(context.with_generics(&original.sig.generics), position);
    body.sites.function = match context.self_ty.as_ref().and_then(outer_name) {
        Some(owner) => format!("{owner}::{}", original.sig.ident),
        None => original.sig.ident.to_string(),
    };
    body.sites.excerpt =
        (original.excerpt.as_ref()).map(|it| it.find(block, None).unwrap_or(it.clone()));
    let has_unsafe = has_word(original, "unsafe");
    body.source = Source {
        written: Some(block.brace_token.span.open()),
        has_captures: false,
        has_pointers: has_unsafe || syntax::mentions(original, |word| word.contains("ptr")),
        has_unsafe,
        synchronises: parallel::synchronises(original),
        differences: analysis::Differences::of(|it| it.visit_block(block)),
        leaks: analysis::Leaks::of(context.scope.id, &block.stmts),
    };
    let params = original.sig.inputs.iter().zip(&mut signature.inputs);
    for (index, (param, lifted)) in params.enumerate() {
        let ty = types::of_param(param);
        // What is behind `&mut` may have been overwritten with constants.
        let is_active = active.get(index) == Some(&true) && !types::is_mutable_reference(&ty);
        let facts = match original.passive_params.get(index) {
            Some(true) if !body.context.is_inert(&ty) => Facts::LOOSE,
            _ => body.facts_of(&ty).with_active(is_active),
        };
        match (param, lifted) {
            (FnArg::Typed(param), FnArg::Typed(lifted)) => {
                *lifted.pat = syn::Pat::Verbatim(body.pattern(&param.pat, facts))
            }
            _ => body.variables.declare("self".to_owned(), facts),
        }
    }
    let iterators = body.parallel_parameters(&original.sig);
    let signed = analysis::with_agreeing_signs(&block.stmts);
    let statements = body.statements(signed.as_ref().unwrap_or(&block.stmts));
    let tracker = body.text_tracker();
    body.finish(quote!(#tracker #iterators #statements))
}

/// A lifted closure, as an expression. The variables that it captures are plain.
pub fn closure(context: &Context, closure: &syn::ExprClosure) -> TokenStream {
    let (mut body, closure) = around(context, closure);
    let closure = body.closure(&closure, Facts::EXACT.with_active(true));
    body.finish(closure.tokens)
}

/// The same as the argument of a twin. It also captures lifted `variables`, which have these plain types.
pub fn closure_argument(
    context: &Context,
    variables: &[(syn::Ident, Option<syn::Type>)],
    closure: &syn::ExprClosure,
) -> TokenStream {
    let (mut body, closure) = around(context, closure);
    for (name, ty) in variables {
        let facts = ty.as_ref().map_or(Facts::EXACT, |ty| body.facts_of(ty));
        body.variables.declare(name.to_string(), facts);
    }
    let closure = body.raised_argument(&syn::Expr::Closure(closure));
    body.finish(closure.tokens)
}

/// The body that holds nothing but this closure, and the closure as it is to be lifted.
fn around(context: &Context, closure: &syn::ExprClosure) -> (Body, syn::ExprClosure) {
    let mut body = Body::new(context.clone(), Position::Function);
    let statement = vec![syn::Stmt::Expr((*closure.body).clone(), None)];
    body.source = Source {
        written: Some(closure.inputs_begin.span),
        has_captures: true,
        leaks: analysis::Leaks::of(context.scope.id, &statement),
        differences: analysis::Differences::of(|it| it.visit_expr(&closure.body)),
        has_pointers: false,
        has_unsafe: has_word(closure, "unsafe"),
        synchronises: parallel::synchronises(closure),
    };
    let mut closure = closure.clone();
    let signed = analysis::with_agreeing_signs(&statement);
    let tracker = body.text_tracker().map(syn::Item::Verbatim);
    if signed.is_some() || tracker.is_some() {
        let mut block: syn::ExprBlock = syn::parse_quote!({});
        block.block.stmts.extend(tracker.map(syn::Stmt::Item));
        block.block.stmts.extend(signed.unwrap_or(statement));
        *closure.body = syn::Expr::Block(block);
    }
    (body, closure)
}

impl Body {
    fn new(context: Context, position: Position) -> Body {
        Body {
            context,
            source: Source::default(),
            variables: Variables::default(),
            preamble: Preamble::default(),
            sites: Sites::default(),
            only_reads: false,
            position,
            macro_depth: 0,
            closure_depth: 0,
            operations: 0,
        }
    }

    fn finish(self, statements: TokenStream) -> TokenStream {
        self.preamble.before(statements, &self.context)
    }

    /// What a path in an expression or a pattern names, variables aside.
    fn resolve(&self, path: impl Into<names::Path>) -> Resolved {
        self.context.scope.resolve(path, Namespace::Values)
    }

    /// Runs `lift`, and forgets the variables that it declares.
    fn scoped<T>(&mut self, lift: impl FnOnce(&mut Body) -> T) -> T {
        let known = self.variables.mark();
        let lifted = lift(self);
        self.variables.forget_since(known);
        lifted
    }

    fn facts_of(&self, ty: &Type) -> Facts {
        let is_exact = || {
            self.context.is_exact(&self.context.plain_ty(ty)) && !matches!(peel(ty), Type::Macro(_))
        };
        match self.context.is_inert(ty) {
            true => Facts::INERT,
            false => Facts {
                loose: !is_exact(),
                arity: arity_of(ty),
                foreign: self.context.is_unmarked_data(ty),
                ..Facts::EXACT
            },
        }
    }

    /// Lifts an expression that is used as a value.
    fn value(&mut self, expr: &Expr) -> Lifted {
        let lifted = self.expr(expr);
        self.raise(lifted)
    }

    /// Raises what is not a place, of which a pattern or a `..base` may move only a part.
    fn raise_temporary(&mut self, lifted: Lifted) -> Lifted {
        match lifted.kind {
            Kind::Variable | Kind::Place => lifted,
            _ => self.raise(lifted),
        }
    }

    fn raise_constant(&mut self, lifted: Lifted) -> Lifted {
        match lifted.kind {
            Kind::Constant => self.raise(lifted),
            _ => lifted,
        }
    }

    fn raise(&mut self, lifted: Lifted) -> Lifted {
        let may_be_plain = lifted.facts.loose && !lifted.facts.undecided;
        match lifted.kind {
            Kind::Raised | Kind::Borrow | Kind::Open => lifted,
            _ if self.position == Position::Constant || !may_be_plain => lifted,
            _ => self.raise_as(quote!(Owning), lifted),
        }
    }

    /// `kind` names the runtime's type for the values that are to be converted.
    fn raise_as(&mut self, kind: TokenStream, lifted: Lifted) -> Lifted {
        self.preamble.use_fallbacks();
        let private = &syntax::located(&self.context.private, lifted.span);
        let engine = &self.context.engine;
        let hint = self.type_hint(&lifted, private);
        let tokens = quote_spanned! {lifted.span=>
            #private::Raise::<#engine, _, #private::#kind>::new(#hint, #lifted).sift().cross().get()
        };
        let raised = lifted.wrapped(tokens, Kind::Raised);
        match lifted.facts.liftable {
            true => raised.with_facts(Facts::EXACT),
            false => raised,
        }
    }

    /// Tells rustc the type before the value, so that it reborrows a `&mut` and does not move it.
    fn type_hint(&self, value: &Lifted, private: &TokenStream) -> TokenStream {
        match value.kind {
            Kind::Variable | Kind::Place if self.only_reads => {
                quote!(#private::Read(#private::type_of(&#value)).shared())
            }
            Kind::Variable => quote!(#private::type_of(&#value)),
            _ => quote!(#private::PhantomData),
        }
    }

    /// Lifts a value that leaves its block.
    fn outliving(&mut self, expr: &Expr) -> Lifted {
        match expr {
            // The type of a returned iterator may be spelt out, so its items are left as they are.
            Expr::MethodCall(call)
                if (call.method == "copied" || call.method == "cloned") && call.args.is_empty() =>
            {
                let receiver = self.expr(&call.receiver);
                let method = &call.method;
                self.raise(receiver.wrapped(quote!(#receiver.#method()), Kind::Value))
            }
            _ => self.value(expr),
        }
    }

    /// As `hand`, for an argument. If that borrows floats, the callee may be lent a converted copy.
    fn lend(&mut self, argument: &Expr) -> Lifted {
        let lifted = self.expr(argument);
        let facts = lifted.facts;
        let is_unknown = facts.undecided || facts.untyped;
        if facts.inert || is_unknown || matches!(lifted.kind, Kind::Open | Kind::Constant) {
            return self.hand(lifted);
        }
        self.preamble.use_fallbacks();
        let private = &syntax::located(&self.context.private, lifted.span);
        let engine = &self.context.engine;
        let hint = self.type_hint(&lifted, private);
        let offered =
            quote_spanned!(lifted.span=> #private::Offered::<#engine, _>::new(#hint, #lifted));
        let tokens = match facts.active && !facts.loose {
            true => quote_spanned!(lifted.span=> #offered.sift().hand_active(0)),
            false => quote_spanned!(self.written_at(lifted.span)=> #offered.lend().sift().hand(0)),
        };
        lifted.wrapped(tokens, Kind::Open)
    }

    /// Converts a value for a destination that may be lifted or plain.
    fn hand(&mut self, lifted: Lifted) -> Lifted {
        let facts = lifted.facts;
        if facts.inert || facts.undecided || matches!(lifted.kind, Kind::Borrow | Kind::Open) {
            return lifted;
        }
        let lifted = self.raise_constant(lifted);
        let private = &syntax::located(&self.context.private, lifted.span);
        let hint = self.type_hint(&lifted, private);
        let tokens = match lifted.facts.active && !lifted.facts.loose {
            true => quote_spanned!(lifted.span=> #private::hand_active(#hint, #lifted, 0)),
            false => self.blamed(
                lifted.span,
                quote_spanned!(lifted.span=> #private::hand),
                quote!(#hint, #lifted, 0),
            ),
        };
        lifted.wrapped(tokens, Kind::Open)
    }

    fn block(&mut self, block: &Block) -> Lifted {
        let statements = self.statements(&block.stmts);
        let span = block.brace_token.span.join();
        let tokens = quote_spanned!(span=> { #statements });
        Lifted::new(tokens, statements.facts, statements.kind, span)
    }
}

/// The number of parameters of an `impl Fn` or a `dyn Fn`, or of a reference to one.
fn arity_of(ty: &Type) -> Option<u8> {
    match peel(ty) {
        Type::Reference(reference) => arity_of(&reference.elem),
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => bounds
            .iter()
            .find_map(|bound| call_signature(bound)?.inputs.len().try_into().ok()),
        _ => None,
    }
}
