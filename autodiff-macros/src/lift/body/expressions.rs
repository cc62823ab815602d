//! Lifts expressions.

use super::{Body, Facts, Kind, Lifted, Position};
use crate::builtins;
use crate::lift::definitions::Typed;
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprReference, Lit, UnOp};

impl Body {
    pub(super) fn expr(&mut self, expr: &Expr) -> Lifted {
        let lifted = self.unguarded(expr);
        let lifted = self.guard_address(expr, lifted);
        let lifted = self.with_tie_decided(expr, lifted);
        match expr {
            // Each link of a chain of calls is guarded as it is lifted.
            Expr::MethodCall(_) => lifted,
            _ => self.guard_leak(expr, lifted),
        }
    }

    fn unguarded(&mut self, expr: &Expr) -> Lifted {
        match expr {
            _ if self.is_computed_constant(expr) => {
                self.constant(&self.context.constant_expr(expr), expr.span())
            }
            Expr::Lit(literal) if is_float_literal(expr) => self.constant(expr, literal.lit.span()),
            Expr::Lit(literal) => Lifted::new(
                quote!(#literal),
                Facts::INERT,
                Kind::Value,
                literal.lit.span(),
            ),
            Expr::Unary(unary) if is_float_literal(expr) => self.constant(expr, unary.op.span()),
            Expr::Path(path) => self.path(path),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Call(call) => self.call(call, true),
            Expr::MethodCall(call) => self.method_call(call, None),
            Expr::Field(field) => self.field(field),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Reference(reference) => self
                .promoted(reference)
                .unwrap_or_else(|| self.reference(reference)),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(choice) => self.match_arms(choice),
            Expr::Closure(closure) => self.closure(closure, Facts::EXACT),
            Expr::Assign(assign) => self.assignment(assign),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Index(index) => self.index(index),
            Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => {
                let inner = self.expr(inner);
                Lifted {
                    tokens: quote_spanned!(inner.span=> (#inner)),
                    ..inner
                }
            }
            Expr::Array(_) | Expr::Tuple(_) | Expr::Repeat(_) | Expr::Range(_) => {
                self.aggregate(expr)
            }
            _ => self.scoped_by_label(expr),
        }
    }

    /// A label is noted like a variable, since it too can hide one that a macro names.
    fn scoped_by_label(&mut self, expr: &Expr) -> Lifted {
        match expr {
            Expr::Block(syn::ExprBlock { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. })
            | Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. }) => self.scoped(|body| {
                if let Some(label) = label {
                    body.variables.declare(label.name.to_string(), Facts::INERT);
                }
                body.control(expr)
            }),
            _ => self.control(expr),
        }
    }

    pub(super) fn constant(&self, plain: &impl ToTokens, span: Span) -> Lifted {
        let Context {
            private, engine, ..
        } = &self.context;
        let tokens = quote_spanned!(syntax::generated_at(span)=> #private::Real::<#engine, _>::constant(#plain));
        Lifted::new(tokens, Facts::EXACT, Kind::Value, span)
    }

    fn aggregate(&mut self, expr: &Expr) -> Lifted {
        let mut parts = Vec::new();
        let mut part = |expr: &Expr| {
            let lifted = self.value(expr);
            parts.push((
                lifted.facts,
                matches!(lifted.kind, Kind::Open | Kind::Borrow),
            ));
            lifted.tokens
        };
        let (tokens, span) = match expr {
            Expr::Array(array) => {
                let (elems, span) = (
                    Vec::from_iter(array.elems.iter().map(part)),
                    array.bracket_token.span.join(),
                );
                (quote_spanned!(span=> [#(#elems),*]), span)
            }
            Expr::Tuple(tuple) => {
                let (elems, span) = (
                    Vec::from_iter(tuple.elems.iter().map(part)),
                    tuple.paren_token.span.join(),
                );
                (quote_spanned!(span=> (#(#elems,)*)), span)
            }
            // A constant may be repeated though it is not `Copy`, but its twin is no constant.
            Expr::Repeat(repeat) if is_constant_item(&repeat.expr) => {
                let elem = match &*repeat.expr {
                    Expr::Const(it) => part(&Expr::Block(syn::ExprBlock {
                        attrs: Vec::new(),
                        label: None,
                        block: it.block.clone(),
                    })),
                    path => part(path),
                };
                let (length, span) = (
                    self.context.constant_expr(&repeat.len),
                    repeat.bracket_token.span.join(),
                );
                match self.position {
                    Position::Constant => (quote_spanned!(span=> [const { #elem }; #length]), span),
                    _ => (
                        quote_spanned!(syntax::generated_at(span)=> ::core::array::from_fn::<_, { #length }, _>(|_| #elem)),
                        span,
                    ),
                }
            }
            Expr::Repeat(repeat) => {
                let (elem, span) = (part(&repeat.expr), repeat.bracket_token.span.join());
                let length = self.context.constant_expr(&repeat.len);
                (quote_spanned!(span=> [#elem; #length]), span)
            }
            Expr::Range(range) => {
                let (start, end, limits) = (
                    range.start.as_deref().map(&mut part),
                    range.end.as_deref().map(part),
                    range.limits,
                );
                (quote!(#start #limits #end), limits.span())
            }
            _ => unreachable!("not an aggregate"),
        };
        let is_open = parts.is_empty() || parts.iter().any(|(_, open)| *open);
        let mut facts = Facts::joined(parts.iter().map(|(facts, _)| *facts));
        if let Expr::Range(range) = expr {
            // Both ends have one type, which is not a foreign one.
            facts = Facts {
                inert: parts.is_empty() || parts.iter().any(|(facts, _)| facts.inert),
                ..Facts::EXACT
            };
            return Lifted::new(tokens, facts, Kind::Open, range.limits.span());
        }
        Lifted::new(
            tokens,
            facts,
            if is_open { Kind::Open } else { Kind::Raised },
            span,
        )
    }

    fn control(&mut self, expr: &Expr) -> Lifted {
        let unit = |tokens, span| Lifted::new(tokens, Facts::INERT, Kind::Open, span);
        match expr {
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let block = self.block(block);
                let facts = if label.is_some() {
                    Facts {
                        inert: false,
                        ..block.facts.passive()
                    }
                } else {
                    block.facts
                };
                Lifted {
                    tokens: quote!(#label #block),
                    facts,
                    ..block
                }
            }
            Expr::Unsafe(syn::ExprUnsafe {
                unsafe_token,
                block,
                ..
            }) => {
                let block = self.block(block);
                Lifted {
                    tokens: quote!(#unsafe_token #block),
                    ..block
                }
            }
            Expr::Async(syn::ExprAsync {
                async_token,
                capture,
                block,
                ..
            }) => {
                let block = self.block(block);
                Lifted::new(
                    quote!(#async_token #capture #block),
                    Facts::EXACT,
                    Kind::Open,
                    async_token.span,
                )
            }
            Expr::Await(syn::ExprAwait {
                base, await_token, ..
            }) => {
                let base = self.expr(base);
                Lifted::new(
                    quote!(#base.#await_token),
                    Facts::LOOSE,
                    Kind::Value,
                    await_token.span,
                )
            }
            Expr::Try(syn::ExprTry {
                expr,
                question_token,
                ..
            }) => {
                let inner = self.expr(expr);
                let kind = if inner.kind == Kind::Open {
                    Kind::Open
                } else {
                    Kind::Value
                };
                Lifted {
                    tokens: quote!(#inner #question_token),
                    kind,
                    ..inner
                }
            }
            Expr::ForLoop(syn::ExprForLoop {
                label,
                for_token,
                pat,
                expr,
                body,
                ..
            }) => {
                let mut items = self.transient(expr);
                if items.kind == Kind::Constant {
                    items = self.raise(items);
                }
                items.facts.foreign = false;
                let (pattern, body) = self.scoped(|this| {
                    let (pattern, rebound) = (this.pattern(pat, items.facts), this.rebound(pat));
                    (pattern, this.block(body).after(rebound))
                });
                unit(
                    quote!(#label #for_token #pattern in #items #body),
                    for_token.span,
                )
            }
            Expr::While(syn::ExprWhile {
                label,
                while_token,
                cond,
                body,
                ..
            }) => {
                let (condition, body) = self.conditional(cond, body);
                unit(
                    quote!(#label #while_token #condition #body),
                    while_token.span,
                )
            }
            Expr::Loop(syn::ExprLoop {
                label,
                loop_token,
                body,
                ..
            }) => {
                let body = self.block(body);
                Lifted::new(
                    quote!(#label #loop_token #body),
                    Facts::EXACT,
                    Kind::Open,
                    loop_token.span,
                )
            }
            Expr::Let(syn::ExprLet {
                let_token,
                pat,
                expr,
                ..
            }) => {
                let scrutinee = self.expr(expr);
                let pattern = self.pattern(pat, scrutinee.facts);
                unit(quote!(#let_token #pattern = #scrutinee), let_token.span)
            }
            Expr::Break(syn::ExprBreak {
                break_token,
                label,
                expr,
                ..
            }) => {
                let value = expr.as_ref().map(|expr| self.value(expr));
                unit(quote!(#break_token #label #value), break_token.span)
            }
            Expr::Return(syn::ExprReturn {
                return_token, expr, ..
            }) => {
                let value = expr.as_ref().map(|expr| self.outliving(expr));
                unit(quote!(#return_token #value), return_token.span)
            }
            Expr::RawAddr(syn::ExprRawAddr {
                and_token,
                raw,
                mutability,
                expr,
                ..
            }) => {
                let place = self.expr(expr);
                Lifted {
                    tokens: quote!(#and_token #raw #mutability #place),
                    kind: Kind::Borrow,
                    ..place
                }
            }
            Expr::Const(block) => Lifted::new(
                self.context.constant_expr(expr),
                Facts::LOOSE,
                Kind::Value,
                block.const_token.span,
            ),
            _ => unit(expr.to_token_stream(), expr.span()),
        }
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Lifted {
        let (operand, op) = (self.expr(&unary.expr), unary.op);
        let kind = match (op, operand.kind) {
            (UnOp::Deref(_), Kind::Variable | Kind::Constant) => operand.kind,
            (UnOp::Deref(_), _) => Kind::Place,
            (_, Kind::Open) => Kind::Open,
            _ => Kind::Value,
        };
        Lifted {
            tokens: quote!(#op #operand),
            kind,
            ..operand
        }
    }

    fn index(&mut self, index: &syn::ExprIndex) -> Lifted {
        let base = self
            .flat_table(index)
            .unwrap_or_else(|| self.expr(&index.expr));
        let base = self.as_place(base);
        let position = match &*index.index {
            // An index is no float, and `..N` must not be mistaken for one.
            Expr::Range(syn::ExprRange {
                start, limits, end, ..
            }) => {
                let (start, end) = (
                    start.as_ref().map(|it| self.expr(it)),
                    end.as_ref().map(|it| self.expr(it)),
                );
                quote!(#start #limits #end)
            }
            position => {
                let position = self.expr(position);
                self.raise_constant(position).tokens
            }
        };
        let kind = if base.kind == Kind::Constant {
            Kind::Constant
        } else {
            Kind::Place
        };
        Lifted {
            tokens: quote_spanned!(index.bracket_token.span=> #base[#position]),
            kind,
            ..base
        }
    }

    fn field(&mut self, field: &ExprField) -> Lifted {
        let (base, member, dot) = (self.expr(&field.base), &field.member, field.dot_token);
        let kind = if matches!(base.kind, Kind::Variable | Kind::Constant) {
            base.kind
        } else {
            Kind::Place
        };
        Lifted::new(
            quote!(#base #dot #member),
            self.field_facts(base.facts, member),
            kind,
            member.span(),
        )
    }

    pub(super) fn field_facts(&self, owner: Facts, member: &syn::Member) -> Facts {
        let (name, scope) = (member.to_token_stream().to_string(), &self.context.scope);
        if owner.loose || owner.inert {
            return Facts {
                liftable: false,
                ..owner.passive()
            };
        }
        if let syn::Member::Unnamed(_) = member {
            // It may be a tuple's, which need not be active in every part.
            let is_exact = scope.all_fields(&name, |field| self.context.is_exact_typed(field));
            return Facts {
                loose: is_exact == Some(false),
                ..Facts::EXACT
            };
        }
        match scope.all_fields(&name, Typed::is_inert) {
            Some(true) => Facts::INERT,
            _ if scope.all_fields(&name, |field| self.context.is_exact_typed(field))
                == Some(true) =>
            {
                Facts {
                    active: owner.active
                        && scope.all_fields(&name, |field| field.has_floats) == Some(true),
                    ..owner
                }
            }
            _ => Facts::LOOSE,
        }
    }

    /// Lifts an expression that is not kept, so that a borrowed literal costs no look-up.
    pub(super) fn transient(&mut self, expr: &Expr) -> Lifted {
        match expr {
            Expr::Reference(reference) => self.reference(reference),
            _ => self.expr(expr),
        }
    }

    fn reference(&mut self, reference: &ExprReference) -> Lifted {
        let ExprReference {
            and_token,
            mutability,
            expr,
            ..
        } = reference;

        let target = self.expr(expr);
        let mut target = self.as_place(target);
        if mutability.is_none() && target.kind == Kind::Constant {
            return self.borrow_constant(target);
        }
        if !target.is_place() {
            target = self.raise(target);
        }
        let tokens = quote!(#and_token #mutability #target);
        let kind = if target.kind == Kind::Open {
            Kind::Open
        } else {
            Kind::Borrow
        };
        Lifted {
            tokens,
            kind,
            ..target
        }
    }
}

fn is_constant_item(expr: &Expr) -> bool {
    match expr {
        Expr::Path(it) => syntax::is_upper_case(&syntax::last_name(&it.path)),
        _ => matches!(expr, Expr::Const(_)),
    }
}

pub(super) fn is_float_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => is_float_lit(&literal.lit),
        Expr::Unary(unary) => {
            matches!((&unary.op, &*unary.expr), (UnOp::Neg(_), Expr::Lit(literal)) if is_float_lit(&literal.lit))
        }
        _ => false,
    }
}

pub fn is_float_lit(literal: &Lit) -> bool {
    matches!(literal, Lit::Float(_)) || builtins::is_float(literal.suffix())
}

impl Context {
    /// An expression in a constant context, which stays plain.
    pub fn constant_expr(&self, expr: &Expr) -> TokenStream {
        let own = self
            .self_ty
            .as_ref()
            .filter(|own| !self.mentions_type_param(own));
        syntax::replace_words(expr.to_token_stream(), &|word| {
            own.filter(|_| word == "Self").map(|own| quote!(<#own>))
        })
    }
}
