//! Lifts expressions.

use super::{Body, Facts, Kind, Lifted};
use crate::lift::outline::Typed;
use crate::lift::types::{Context, Named};
use crate::lift::{standard, syntax};
use crate::model::types::peel;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, ExprField, ExprReference, Lit, Type, UnOp};

impl Body {
    pub(super) fn expr(&mut self, expr: &Expr) -> Lifted {
        match expr {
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
            Expr::Reference(reference) => self.reference(reference),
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
                let mut items = self.expr(expr);
                if items.kind == Kind::Constant {
                    items = self.raise(items);
                }
                let (pattern, body) =
                    self.scoped(|this| (this.pattern(pat, items.facts), this.block(body)));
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
                let (condition, body) = self.scoped(|this| (this.expr(cond), this.block(body)));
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
            (UnOp::Deref(_), Kind::Variable) => Kind::Variable,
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
        let base = self.expr(&index.expr);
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
            position => self.expr(position).tokens,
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

    fn reference(&mut self, reference: &ExprReference) -> Lifted {
        let ExprReference {
            and_token,
            mutability,
            expr,
            ..
        } = reference;
        if mutability.is_none() && is_float_literal(expr) {
            // rustc makes a borrowed literal `'static`, but not a borrowed call.
            let Context {
                private, engine, ..
            } = &self.context;
            return Lifted::new(
                quote!(#private::borrowed_literal!(#engine, #expr)),
                Facts::EXACT,
                Kind::Borrow,
                and_token.span,
            );
        }
        let mut target = self.expr(expr);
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

    /// A reference to the lifted copy of a constant or a static, which is made once.
    pub(super) fn borrow_constant(&mut self, place: Lifted) -> Lifted {
        let borrowed = Lifted {
            tokens: quote!(&#place),
            kind: Kind::Borrow,
            ..place
        };
        match borrowed.facts.loose {
            true => Lifted {
                kind: Kind::Borrow,
                ..self.raise_as(quote!(Constants), borrowed)
            },
            false => borrowed,
        }
    }

    fn assignment(&mut self, assign: &syn::ExprAssign) -> Lifted {
        let (value, place) = (self.expr(&assign.right), self.assignee(&assign.left));
        if let Some(variable) = self.variable_mut(&assign.left) {
            variable.active = value.facts.active;
        }
        let value = match self.passive_field(&assign.left, &place) {
            Some(field) if value.facts.active => self.refuse(value, &field),
            _ if place.facts.loose && place.is_place() => self.hand(value),
            _ => self.raise(value),
        };
        let equals = assign.eq_token;
        Lifted::new(
            quote!(#place #equals #value),
            Facts::INERT,
            Kind::Open,
            equals.span,
        )
    }

    /// Describes the place, if it is certainly a passive field.
    fn passive_field(&mut self, place: &Expr, lifted: &Lifted) -> Option<String> {
        let Expr::Field(field) = place else {
            return None;
        };
        let name = field.member.to_token_stream().to_string();
        let is_passive = lifted.facts.loose
            && self.context.scope.all_fields(&name, |it| it.passive)?
            && !self.expr(&field.base).facts.loose;
        is_passive.then(|| format!("the passive field `{name}`"))
    }

    /// The left side of an assignment, which may destructure.
    fn assignee(&mut self, expr: &Expr) -> Lifted {
        let mut parts = |parts: &syn::punctuated::Punctuated<Expr, _>| {
            Vec::from_iter(parts.iter().map(|part| self.assignee(part)))
        };
        let tokens = match expr {
            Expr::Tuple(tuple) => {
                let parts = parts(&tuple.elems);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = parts(&array.elems);
                quote!([#(#parts),*])
            }
            _ => return self.expr(expr),
        };
        Lifted::new(tokens, Facts::EXACT, Kind::Open, Span::call_site())
    }

    fn variable_mut(&mut self, expr: &Expr) -> Option<&mut Facts> {
        let Expr::Path(path) = expr else { return None };
        self.local(&path.path.get_ident()?.to_string())
    }

    fn binary(&mut self, binary: &ExprBinary) -> Lifted {
        // A sum of thousands of terms leans left, so that side is followed without recursion.
        let mut spine = vec![binary];
        while let Some(Expr::Binary(left)) = spine.last().map(|last| &*last.left) {
            spine.push(left);
        }
        let mut left = self.expr(&spine[spine.len() - 1].left);
        for binary in spine.into_iter().rev() {
            let right = self.expr(&binary.right);
            left = self.operation(left, binary, right);
        }
        left
    }

    fn operation(&mut self, left: Lifted, binary: &ExprBinary, right: Lifted) -> Lifted {
        use BinOp::*;
        let op = binary.op;
        let facts = Facts {
            loose: (left.facts.loose || left.facts.inert)
                && (right.facts.loose || right.facts.inert)
                && !(left.facts.inert && right.facts.inert),
            inert: left.facts.inert && right.facts.inert,
            active: left.facts.active || right.facts.active,
            ..Facts::EXACT
        };
        let (mut left, right, facts, kind) = match op {
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                let (left, right) = self.compared(left, right);
                (left, right, Facts::INERT, Kind::Value)
            }
            And(_) | Or(_) => (left, right, Facts::INERT, Kind::Value),
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_)
                if !left.facts.inert && !right.facts.inert =>
            {
                // References stay plain, and two of them give a plain result.
                let kind = if left.kind == Kind::Open || right.kind == Kind::Open {
                    Kind::Raised
                } else {
                    Kind::Value
                };
                let (left, right) = (self.operand(left), self.operand(right));
                let loose = left.facts.loose && right.facts.loose;
                (left, right, Facts { loose, ..facts }, kind)
            }
            AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_) => {
                if let Some(variable) = self.variable_mut(&binary.left) {
                    variable.active = facts.active;
                }
                if let Some(field) = self
                    .passive_field(&binary.left, &left)
                    .filter(|_| right.facts.active)
                {
                    let value = self.refuse(right, &field);
                    return Lifted::new(
                        quote!(#left = #value),
                        Facts::INERT,
                        Kind::Open,
                        op.span(),
                    );
                }
                let right = if left.facts.inert {
                    right
                } else {
                    self.operand(right)
                };
                if !left.facts.inert
                    && (left.kind != Kind::Variable
                        || syntax::mentions(&right, |word| {
                            syntax::mentions(&left, |own| own == word)
                        }))
                {
                    // For floats rustc evaluates the right side first, and for other types the left.
                    let value = syn::Ident::new("value", Span::mixed_site().located_at(right.span));
                    return Lifted::new(
                        quote!((match (#right) { #value => #left #op #value })),
                        Facts::INERT,
                        Kind::Open,
                        op.span(),
                    );
                }
                (left, right, Facts::INERT, Kind::Open)
            }
            _ if facts.loose => (
                self.raise_constant(left),
                self.raise_constant(right),
                facts,
                Kind::Value,
            ),
            _ => (left, right, facts, Kind::Value),
        };
        if matches!(op, Mul(_) | Div(_))
            && [&left, &right].iter().any(|it| it.facts.loose)
            && !left.facts.inert
            && !right.facts.inert
        {
            return self.scaling(left, binary, right, facts);
        }
        if let Some(product) = self.ruled_product(&left, binary, &right) {
            return Lifted::new(product, facts, kind, op.span());
        }
        op.to_tokens(&mut left.tokens);
        left.tokens.extend(right.tokens);
        Lifted::new(left.tokens, facts, kind, op.span())
    }

    /// A product or a quotient with an operand that may be of an unmarked type, which takes plain floats.
    fn scaling(
        &mut self,
        left: Lifted,
        binary: &ExprBinary,
        right: Lifted,
        facts: Facts,
    ) -> Lifted {
        self.uses_fallbacks = true;
        let (op, span) = (binary.op, syntax::generated_at(binary.op.span()));
        let bound = |name, operand: &Lifted| {
            let name = syn::Ident::new(name, Span::mixed_site().located_at(operand.span));
            Lifted {
                tokens: name.into_token_stream(),
                kind: Kind::Value,
                ..*operand
            }
        };
        let (a, b, private) = (
            bound("factor", &left),
            bound("scale", &right),
            &self.context.private,
        );
        let product = self
            .ruled_product(&a, binary, &b)
            .unwrap_or_else(|| quote!(#a #op #b));
        let tokens = quote_spanned! {span=>
            (match #private::Factors(#left, #right).fit().lower_left().lower_right().get() { (#a, #b) => #product })
        };
        Lifted::new(
            tokens,
            Facts {
                loose: true,
                active: false,
                ..facts
            },
            Kind::Raised,
            span,
        )
    }

    fn raise_constant(&mut self, operand: Lifted) -> Lifted {
        if operand.kind == Kind::Constant {
            self.raise(operand)
        } else {
            operand
        }
    }

    /// Raises the operands of a comparison, which does not move them.
    pub(super) fn compared(&mut self, left: Lifted, right: Lifted) -> (Lifted, Lifted) {
        if left.facts.inert || right.facts.inert {
            return (left, right);
        }
        let mut operand = |lifted: Lifted| match lifted.kind {
            Kind::Variable | Kind::Place if lifted.facts.loose => {
                self.uses_fallbacks = true;
                let Context {
                    private, engine, ..
                } = &self.context;
                Lifted {
                    tokens: quote_spanned!(lifted.span=> (*#private::Compared::<#engine, _>::new(&#lifted).get())),
                    ..lifted
                }
            }
            _ => self.raise(lifted),
        };
        (operand(left), operand(right))
    }

    fn cast(&mut self, cast: &ExprCast) -> Lifted {
        let (source, keyword, ty) = (self.expr(&cast.expr), cast.as_token, &cast.ty);
        let (
            Context {
                private, engine, ..
            },
            span,
        ) = (&self.context, syntax::generated_at(keyword.span));
        if let Some(float) = self.context.float_of(ty) {
            if source.facts.inert {
                return self.constant(&quote!(#source #keyword #float), span);
            }
            let tokens =
                quote_spanned!(span=> #private::AsFloat::<#engine>::as_float::<#float>(#source));
            return Lifted::new(
                tokens,
                Facts {
                    active: source.facts.active,
                    ..Facts::EXACT
                },
                Kind::Value,
                span,
            );
        }
        let named = match peel(ty) {
            Type::Path(path) if path.qself.is_none() => Some(self.context.classify(&path.path)),
            _ => None,
        };
        match named {
            Some(Named::Primitive) if source.facts.inert => Lifted::new(
                quote!(#source #keyword #ty),
                Facts::INERT,
                Kind::Value,
                span,
            ),
            Some(Named::Primitive | Named::Generic | Named::Expanded(_) | Named::Twin(..))
                if !syntax::mentions(ty, standard::is_container) =>
            {
                self.uses_fallbacks = true;
                let tokens =
                    quote_spanned!(span=> #private::CastSource(#source).get() #keyword #ty);
                Lifted::new(tokens, Facts::INERT, Kind::Value, span)
            }
            // An alias out of sight may be a float's, and so may `_`.
            _ if matches!(named, Some(Named::Unknown(_))) || matches!(peel(ty), Type::Infer(_)) => {
                let ty = self.context.ty(ty);
                let tokens = quote_spanned!(span=> #private::cast::<#ty, _>(#source));
                Lifted::new(
                    tokens,
                    Facts {
                        undecided: named.is_none(),
                        ..Facts::EXACT
                    },
                    Kind::Open,
                    span,
                )
            }
            _ => {
                let ty = self.context.ty(ty);
                Lifted::new(
                    quote!(#source #keyword #ty),
                    source.facts.passive(),
                    Kind::Open,
                    span,
                )
            }
        }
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

pub(super) fn is_float_lit(literal: &Lit) -> bool {
    matches!(literal, Lit::Float(_)) || standard::is_float(literal.suffix())
}

/// Whether the expression is an array of literals, some of them floats.
pub(super) fn is_table(expr: &Expr) -> bool {
    let has_floats = || expr.to_token_stream().to_string().contains('.');
    matches!(expr, Expr::Array(_) | Expr::Repeat(_)) && is_literal(expr) && has_floats()
}
fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Array(array) => array.elems.iter().all(is_literal),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_literal),
        Expr::Repeat(repeat) => is_literal(&repeat.expr),
        _ => matches!(expr, Expr::Lit(_)) || is_float_literal(expr),
    }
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
