//! Lifts expressions.

use super::{Body, Facts, Kind, Lifted, Position};
use crate::lift::definitions::Typed;
use crate::lift::types::Context;
use crate::{builtins, syntax};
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
            Expr::Lit(it) => Lifted::inert(quote!(#it), Kind::Value, it.lit.span()),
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
                inner.with_tokens(quote_spanned!(inner.span=> (#inner)))
            }
            Expr::Array(_) | Expr::Tuple(_) | Expr::Repeat(_) => self.aggregate(expr),
            Expr::Range(range) => self.range(range),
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
        let (private, engine) = self.context.runtime();
        let tokens = quote_spanned!(syntax::generated_at(span)=> #private::Real::<#engine, _>::constant(#plain));
        Lifted::exact(tokens, Kind::Value, span)
    }

    /// Lifts an array or a tuple.
    fn aggregate(&mut self, expr: &Expr) -> Lifted {
        let (parts, tokens, span) = match expr {
            Expr::Array(array) => {
                let (parts, span) = (self.values(&array.elems), array.bracket_token.span.join());
                let tokens = quote_spanned!(span=> [#(#parts),*]);
                (parts, tokens, span)
            }
            Expr::Tuple(tuple) => {
                let (parts, span) = (self.values(&tuple.elems), tuple.paren_token.span.join());
                let tokens = quote_spanned!(span=> (#(#parts,)*));
                (parts, tokens, span)
            }
            Expr::Repeat(repeat) => {
                let (part, tokens) = self.repeat(repeat);
                (vec![part], tokens, repeat.bracket_token.span.join())
            }
            _ => unreachable!("not an aggregate"),
        };
        let is_open = |part: &Lifted| matches!(part.kind, Kind::Open | Kind::Borrow);
        let kind = Kind::built(parts.is_empty() || parts.iter().any(is_open));
        Lifted::new(tokens, Facts::joined(&parts), kind, span)
    }

    pub(super) fn values<'a>(&mut self, all: impl IntoIterator<Item = &'a Expr>) -> Vec<Lifted> {
        all.into_iter().map(|it| self.value(it)).collect()
    }

    /// The element of `[element; length]`, and the whole.
    fn repeat(&mut self, repeat: &syn::ExprRepeat) -> (Lifted, TokenStream) {
        let elem = match &*repeat.expr {
            Expr::Const(it) => self.value(&Expr::Block(syn::ExprBlock {
                attrs: Vec::new(),
                label: None,
                block: it.block.clone(),
            })),
            other => self.value(other),
        };
        let length = self.context.constant_expr(&repeat.len);
        let span = repeat.bracket_token.span.join();
        let tokens = match self.position {
            _ if !is_constant_item(&repeat.expr) => quote_spanned!(span=> [#elem; #length]),
            // A constant may be repeated though it is not `Copy`, but its twin is no constant.
            Position::Constant => quote_spanned!(span=> [const { #elem }; #length]),
            _ => {
                quote_spanned!(syntax::generated_at(span)=> ::core::array::from_fn::<_, { #length }, _>(|_| #elem))
            }
        };
        (elem, tokens)
    }

    fn range(&mut self, range: &syn::ExprRange) -> Lifted {
        let [start, end] =
            [&range.start, &range.end].map(|it| it.as_ref().map(|it| self.value(it)));
        let (limits, ends) = (range.limits, Vec::from_iter(start.iter().chain(&end)));
        // Both ends have one type, which is not a foreign one.
        let facts =
            Facts::EXACT.with_inert(ends.is_empty() || ends.iter().any(|it| it.facts.inert));
        let tokens = quote!(#start #limits #end);
        Lifted::new(tokens, facts, Kind::Open, limits.span())
    }

    fn control(&mut self, expr: &Expr) -> Lifted {
        let unit = |tokens, span| Lifted::inert(tokens, Kind::Open, span);
        match expr {
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let mut block = self.block(block);
                if label.is_some() {
                    block.facts = block.facts.with_active(false).with_inert(false);
                }
                block.with_tokens(quote!(#label #block))
            }
            Expr::Unsafe(it) => {
                let (keyword, block) = (it.unsafe_token, self.block(&it.block));
                block.with_tokens(quote!(#keyword #block))
            }
            Expr::Async(it) => {
                let (keyword, capture, block) = (it.async_token, it.capture, self.block(&it.block));
                Lifted::exact(quote!(#keyword #capture #block), Kind::Open, keyword.span)
            }
            Expr::Await(it) => {
                let (base, keyword) = (self.expr(&it.base), it.await_token);
                Lifted::loose(quote!(#base.#keyword), Kind::Value, keyword.span)
            }
            Expr::Try(it) => {
                let (inner, question) = (self.expr(&it.expr), it.question_token);
                inner.wrapped(quote!(#inner #question), inner.kind.open_or(Kind::Value))
            }
            Expr::ForLoop(it) => {
                let (label, keyword, items) = (&it.label, it.for_token, self.transient(&it.expr));
                let mut items = self.raise_constant(items);
                items.facts.foreign = false;
                let (pattern, body) = self.scoped(|this| {
                    let pattern = this.pattern(&it.pat, items.facts);
                    let rebound = this.rebound(&it.pat);
                    (pattern, this.block(&it.body).after(rebound))
                });
                let tokens = quote!(#label #keyword #pattern in #items #body);
                unit(tokens, keyword.span)
            }
            Expr::While(it) => {
                let (label, keyword) = (&it.label, it.while_token);
                let (condition, body) = self.conditional(&it.cond, &it.body);
                unit(quote!(#label #keyword #condition #body), keyword.span)
            }
            Expr::Loop(it) => {
                let (label, keyword, body) = (&it.label, it.loop_token, self.block(&it.body));
                Lifted::exact(quote!(#label #keyword #body), Kind::Open, keyword.span)
            }
            Expr::Let(it) => {
                let (keyword, scrutinee) = (it.let_token, self.expr(&it.expr));
                let pattern = self.pattern(&it.pat, scrutinee.facts);
                unit(quote!(#keyword #pattern = #scrutinee), keyword.span)
            }
            Expr::Break(it) => {
                let (keyword, label) = (it.break_token, &it.label);
                let value = it.expr.as_ref().map(|expr| self.value(expr));
                unit(quote!(#keyword #label #value), keyword.span)
            }
            Expr::Return(it) => {
                let keyword = it.return_token;
                let value = it.expr.as_ref().map(|expr| self.outliving(expr));
                unit(quote!(#keyword #value), keyword.span)
            }
            Expr::RawAddr(it) => {
                let (and, raw, mutability) = (it.and_token, it.raw, &it.mutability);
                let place = self.expr(&it.expr);
                place.wrapped(quote!(#and #raw #mutability #place), Kind::Borrow)
            }
            Expr::Const(it) => {
                let tokens = self.context.constant_expr(expr);
                Lifted::loose(tokens, Kind::Value, it.const_token.span)
            }
            _ => unit(expr.to_token_stream(), expr.span()),
        }
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Lifted {
        let (operand, op) = (self.expr(&unary.expr), unary.op);
        let kind = match (op, operand.kind) {
            (UnOp::Deref(_), Kind::Variable | Kind::Constant) => operand.kind,
            (UnOp::Deref(_), _) => Kind::Place,
            (_, kind) => kind.open_or(Kind::Value),
        };
        operand.wrapped(quote!(#op #operand), kind)
    }

    fn index(&mut self, index: &syn::ExprIndex) -> Lifted {
        let table = self.flat_table(index);
        let base = table.unwrap_or_else(|| self.expr(&index.expr));
        let base = self.as_place(base);
        let position = match &*index.index {
            // An index is no float, and `..N` must not be mistaken for one.
            Expr::Range(range) => {
                let ends = [&range.start, &range.end];
                let [start, end] = ends.map(|it| it.as_ref().map(|it| self.expr(it)));
                let limits = range.limits;
                quote!(#start #limits #end)
            }
            position => {
                let position = self.expr(position);
                self.raise_constant(position).tokens
            }
        };
        let kind = match base.kind {
            Kind::Constant => Kind::Constant,
            _ => Kind::Place,
        };
        let span = index.bracket_token.span;
        base.wrapped(quote_spanned!(span=> #base[#position]), kind)
    }

    fn field(&mut self, field: &ExprField) -> Lifted {
        let (base, member, dot) = (self.expr(&field.base), &field.member, field.dot_token);
        let kind = match base.kind {
            Kind::Variable | Kind::Constant => base.kind,
            _ => Kind::Place,
        };
        let facts = self.field_facts(base.facts, member);
        Lifted::new(quote!(#base #dot #member), facts, kind, member.span())
    }

    pub(super) fn field_facts(&self, owner: Facts, member: &syn::Member) -> Facts {
        let (name, scope) = (member.to_token_stream().to_string(), &self.context.scope);
        if owner.loose || owner.inert {
            return Facts {
                liftable: false,
                ..owner.with_active(false)
            };
        }
        let is_exact = || scope.all_fields(&name, |field| self.context.is_exact_typed(field));
        if let syn::Member::Unnamed(_) = member {
            // It may be a tuple's, which need not be active in every part.
            Facts::EXACT.with_loose(is_exact() == Some(false))
        } else if scope.all_fields(&name, Typed::is_inert) == Some(true) {
            Facts::INERT
        } else if is_exact() == Some(true) {
            let has_floats = || scope.all_fields(&name, |field| field.has_floats) == Some(true);
            owner.with_active(owner.active && has_floats())
        } else {
            Facts::LOOSE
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
        let (and_token, mutability) = (reference.and_token, reference.mutability);
        let target = self.expr(&reference.expr);
        let mut target = self.as_place(target);
        if mutability.is_none() && target.kind == Kind::Constant {
            return self.borrow_constant(target);
        }
        if !target.is_place() {
            target = self.raise(target);
        }
        let tokens = quote!(#and_token #mutability #target);
        target.wrapped(tokens, target.kind.open_or(Kind::Borrow))
    }
}

fn is_constant_item(expr: &Expr) -> bool {
    match expr {
        Expr::Path(it) => syntax::is_upper_case(&syntax::last_name(&it.path)),
        _ => matches!(expr, Expr::Const(_)),
    }
}

pub(super) fn is_borrowed_array(expr: &Expr) -> bool {
    matches!(expr, Expr::Reference(it) if matches!(*it.expr, Expr::Array(_)))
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
        let own = self.self_ty.as_ref();
        let own = own.filter(|own| !self.mentions_type_param(own));
        syntax::replace_self(expr, own.map(|own| quote!(<#own>)))
    }
}
