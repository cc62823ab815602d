//! Lifts the body of a function.
//!
//! The aim is that each expression of the twin has the lifted type of the original's. Literals and
//! casts are easy. But a field or a result of something unmarked is a plain float, and tokens do
//! not always show what is marked. So each expression comes with [`Facts`], and one that may be
//! plain is *raised* where it is used as a value: rustc converts it if its type calls for that.

mod addresses;
mod arguments;
mod callees;
mod calls;
mod constants;
mod expressions;
mod getters;
mod integrations;
mod leaks;
mod macros;
mod memory;
mod methods;
mod operators;
mod order;
mod out_of_line;
mod paths;
mod patterns;
mod preamble;
mod receivers;
mod statements;
mod ties;
mod unmarked;
mod variables;

pub use constants::{constant, initializer, is_constructor};
pub use expressions::is_float_lit;
pub use getters::lends_plain_floats;

use super::types::Context;
use crate::analysis;
use crate::front::model::types::{self, peel};
use crate::syntax;
use preamble::Preamble;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::Visit;
use syn::{Block, Expr, FnArg, Signature, Type};
use variables::Variables;

/// What is known of an expression or a variable without its type.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// It may be a plain float, or hold some.
    loose: bool,
    /// It holds no floats.
    inert: bool,
    /// It is certainly computed from a parameter that a declared derivative varies.
    active: bool,
    /// Part of its type is still to be inferred, so that a conversion would have to guess.
    undecided: bool,
    /// It is plain, but of a type that raising converts completely.
    liftable: bool,
    /// It is a closure's parameter, whose type may come from a later call.
    untyped: bool,
    /// It is a variable of an unmarked type, so that a method with a name from `std` is its own.
    foreign: bool,
    /// It is a closure that takes this many arguments.
    arity: Option<u8>,
}

impl Facts {
    const EXACT: Facts = Facts {
        loose: false,
        inert: false,
        active: false,
        undecided: false,
        liftable: false,
        untyped: false,
        foreign: false,
        arity: None,
    };
    const LOOSE: Facts = Facts {
        loose: true,
        ..Facts::EXACT
    };
    const INERT: Facts = Facts {
        inert: true,
        ..Facts::EXACT
    };

    /// The facts of a value that is built from, or chosen among, these.
    fn joined(parts: impl IntoIterator<Item = Facts>) -> Facts {
        let joined = parts.into_iter().reduce(|a, b| Facts {
            loose: a.loose || b.loose,
            inert: a.inert && b.inert,
            undecided: a.undecided || b.undecided,
            ..Facts::EXACT
        });
        joined.unwrap_or(Facts::EXACT)
    }

    fn passive(self) -> Facts {
        Facts {
            active: false,
            ..self
        }
    }
}

/// How an expression can be wrapped in a conversion.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A variable or a field of one, which can be named twice at no cost.
    Variable,
    /// Any other place.
    Place,
    /// A place in a constant or a static.
    Constant,
    Value,
    /// The value of a constant's twin, which is not `'static` as it stands.
    Twinned,
    /// A value whose parts have been raised already.
    Raised,
    /// A reference, which only an argument can be converted through.
    Borrow,
    /// A value whose type comes from where it stands, so that a wrapper would hide it.
    Open,
}

/// A lifted expression.
#[derive(Clone)]
struct Lifted {
    tokens: TokenStream,
    facts: Facts,
    kind: Kind,
    span: Span,
}

impl Lifted {
    fn new(tokens: TokenStream, facts: Facts, kind: Kind, span: Span) -> Lifted {
        Lifted {
            tokens,
            facts,
            kind,
            span: syntax::generated_at(span),
        }
    }

    fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Variable | Kind::Place | Kind::Constant)
    }

    /// The same value, after these statements.
    fn after(self, statements: TokenStream) -> Lifted {
        match statements.is_empty() {
            true => self,
            false => Lifted {
                tokens: quote!({ #statements #self }),
                ..self
            },
        }
    }
}

/// The name of a variable that the user's code cannot see.
fn hidden(name: &str) -> syn::Ident {
    syn::Ident::new(name, Span::mixed_site())
}

impl ToTokens for Lifted {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

struct Body {
    context: Context,
    source: Source,
    variables: Variables,
    preamble: Preamble,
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
    differences: analysis::Differences,
    leaks: analysis::Leaks,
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
    original: &crate::front::model::Function,
    signature: &mut Signature,
    active: &[bool],
) -> TokenStream {
    let Some(block) = &original.body else {
        return quote!(;);
    };
    let mut body = Body::new(context.with_generics(&original.sig.generics));
    if signature.constness.is_some() {
        body.position = Position::Constant;
    }
    let has_unsafe = syntax::mentions(original, |word| word == "unsafe");
    body.source = Source {
        has_captures: false,
        has_pointers: has_unsafe || syntax::mentions(original, |word| word.contains("ptr")),
        has_unsafe,
        differences: analysis::Differences::of(|it| it.visit_block(block)),
        leaks: analysis::Leaks::of(context.scope.id, &block.stmts),
    };
    for (index, (param, lifted)) in original
        .sig
        .inputs
        .iter()
        .zip(&mut signature.inputs)
        .enumerate()
    {
        let ty = types::of_param(param);
        let facts = match original.passive_params.get(index) {
            Some(true) if !body.context.is_inert(&ty) => Facts::LOOSE,
            // What is behind `&mut` may have been overwritten with constants.
            _ => Facts {
                active: active.get(index) == Some(&true) && !types::is_mutable_reference(&ty),
                ..body.facts_of(&ty)
            },
        };
        match (param, lifted) {
            (FnArg::Typed(param), FnArg::Typed(lifted)) => {
                *lifted.pat = syn::Pat::Verbatim(body.pattern(&param.pat, facts))
            }
            _ => body.variables.declare("self".to_owned(), facts),
        }
    }
    let statements = body.statements(&block.stmts).tokens;
    let tracker = body.text_tracker();
    body.finish(quote!(#tracker #statements))
}

/// A lifted closure, as an expression. The variables that it captures are plain.
pub fn closure(context: &Context, closure: &syn::ExprClosure) -> TokenStream {
    let mut body = Body::new(context.clone());
    body.source = Source {
        has_captures: true,
        leaks: analysis::Leaks::of(
            context.scope.id,
            &[syn::Stmt::Expr((*closure.body).clone(), None)],
        ),
        differences: analysis::Differences::of(|it| it.visit_expr(&closure.body)),
        has_pointers: false,
        has_unsafe: syntax::mentions(closure, |word| word == "unsafe"),
    };
    let mut closure = closure.clone();
    if let Some(tracker) = body.text_tracker() {
        let statements = [
            syn::Stmt::Item(syn::Item::Verbatim(tracker)),
            syn::Stmt::Expr(*closure.body, None),
        ];
        let block = syn::Block {
            brace_token: Default::default(),
            stmts: statements.into(),
        };
        *closure.body = syn::Expr::Block(syn::ExprBlock {
            attrs: Vec::new(),
            label: None,
            block,
        });
    }
    let closure = body
        .closure(
            &closure,
            Facts {
                active: true,
                ..Facts::EXACT
            },
        )
        .tokens;
    body.finish(closure)
}

impl Body {
    fn new(context: Context) -> Body {
        Body {
            context,
            source: Source::default(),
            variables: Variables::default(),
            preamble: Preamble::default(),
            only_reads: false,
            position: Position::Function,

            macro_depth: 0,
            closure_depth: 0,
            operations: 0,
        }
    }

    fn finish(self, statements: TokenStream) -> TokenStream {
        self.preamble.before(statements, &self.context)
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

    fn raise(&mut self, lifted: Lifted) -> Lifted {
        match lifted.kind {
            Kind::Raised | Kind::Borrow | Kind::Open => lifted,
            _ if self.position == Position::Constant => lifted,
            _ if lifted.facts.loose && !lifted.facts.undecided => {
                self.raise_as(quote!(Owning), lifted)
            }
            _ => lifted,
        }
    }

    /// `kind` names the runtime's type for the values that are to be converted.
    fn raise_as(&mut self, kind: TokenStream, lifted: Lifted) -> Lifted {
        self.preamble.use_fallbacks();
        let (private, engine) = (
            &syntax::located(&self.context.private, lifted.span),
            &self.context.engine,
        );
        let hint = self.type_hint(&lifted, private);
        let tokens = quote_spanned! {lifted.span=>
            #private::Raise::<#engine, _, #private::#kind>::new(#hint, #lifted).sift().cross().get()
        };
        let facts = if lifted.facts.liftable {
            Facts::EXACT
        } else {
            lifted.facts
        };
        Lifted {
            tokens,
            facts,
            kind: Kind::Raised,
            span: lifted.span,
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
                self.raise(Lifted {
                    tokens: quote!(#receiver.#method()),
                    kind: Kind::Value,
                    ..receiver
                })
            }
            _ => self.value(expr),
        }
    }

    /// As `hand`, for an argument. If that borrows floats, the callee may be lent a converted copy.
    fn lend(&mut self, lifted: Lifted) -> Lifted {
        let Facts {
            inert,
            undecided,
            untyped,
            active,
            loose,
            ..
        } = lifted.facts;
        if inert || undecided || untyped || matches!(lifted.kind, Kind::Open | Kind::Constant) {
            return self.hand(lifted);
        }
        self.preamble.use_fallbacks();
        let (private, engine) = (
            &syntax::located(&self.context.private, lifted.span),
            &self.context.engine,
        );
        let hint = self.type_hint(&lifted, private);
        let offered =
            quote_spanned!(lifted.span=> #private::Offered::<#engine, _>::new(#hint, #lifted));
        let tokens = match active && !loose {
            true => quote_spanned!(lifted.span=> #offered.sift().hand_active(0)),
            false => quote_spanned!(lifted.span=> #offered.lend().sift().hand(0)),
        };
        Lifted {
            tokens,
            kind: Kind::Open,
            ..lifted
        }
    }

    /// Converts a value for a destination that may be lifted or plain.
    fn hand(&mut self, lifted: Lifted) -> Lifted {
        if lifted.facts.inert
            || lifted.facts.undecided
            || matches!(lifted.kind, Kind::Borrow | Kind::Open)
        {
            return lifted;
        }
        let lifted = if lifted.kind == Kind::Constant {
            self.raise(lifted)
        } else {
            lifted
        };
        let private = &syntax::located(&self.context.private, lifted.span);
        let hint = self.type_hint(&lifted, private);
        let tokens = match lifted.facts.active && !lifted.facts.loose {
            true => quote_spanned!(lifted.span=> #private::hand_active(#hint, #lifted, 0)),
            false => quote_spanned!(lifted.span=> #private::hand(#hint, #lifted, 0)),
        };
        Lifted {
            tokens,
            kind: Kind::Open,
            ..lifted
        }
    }

    fn block(&mut self, block: &Block) -> Lifted {
        let statements = self.statements(&block.stmts);
        let span = block.brace_token.span.join();
        Lifted {
            tokens: quote_spanned!(span=> { #statements }),
            span: syntax::generated_at(span),
            ..statements
        }
    }
}

/// The number of parameters of an `impl Fn` or a `dyn Fn`, or of a reference to one.
fn arity_of(ty: &Type) -> Option<u8> {
    match peel(ty) {
        Type::Reference(reference) => arity_of(&reference.elem),
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
            bounds.iter().find_map(|bound| match bound {
                syn::TypeParamBound::Trait(bound) => match &bound.path.segments.last()?.arguments {
                    syn::PathArguments::Parenthesized(list) => list.inputs.len().try_into().ok(),
                    _ => None,
                },
                _ => None,
            })
        }
        _ => None,
    }
}
