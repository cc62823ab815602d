//! Lifts statements and control flow.

use super::{Body, Facts, Kind, Lifted};
use crate::front::model::types::peel;
use crate::lift::definitions::Function;
use crate::lift::spelling::has_word;
use crate::lift::{item, statics};
use crate::syntax;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprClosure, ExprIf, ExprMatch, Local, Pat, ReturnType, Stmt};

enum Statement {
    Effect(TokenStream),
    /// The value of its block.
    Value(Lifted),
}

impl Body {
    /// The contents of a block, with the facts of its value.
    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Lifted {
        let items = Vec::from_iter(statements.iter().filter_map(|statement| match statement {
            Stmt::Item(item) => Some(item.clone()),
            _ => None,
        }));
        let errors = statics::errors(statements, &items);
        if !errors.is_empty() {
            return Lifted::inert(errors, Kind::Open, Span::call_site());
        }
        // A macro's expansion may define another macro, in a block that shows no items.
        let outer = self.context.scope.clone();
        if !items.is_empty() {
            self.enter_items(statements);
            self.preamble.open_block();
        }
        let hidden = self.variables.hide_behind(&items);
        let lifted = self.scoped(|body| body.sequence(statements));
        self.variables.show(hidden);
        let declarations = (!items.is_empty()).then(|| self.preamble.close_block());
        self.context.scope = outer;
        lifted.with_tokens(quote!(#declarations #lifted))
    }

    /// Brings the items among these statements into scope.
    pub(super) fn enter_items(&mut self, statements: &[Stmt]) {
        self.context.scope.id = self.context.scope.id.with_items(statements);
    }

    pub(super) fn sequence(&mut self, statements: &[Stmt]) -> Lifted {
        let (mut tokens, mut value, mut has_site) = (TokenStream::new(), None, false);
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            let (lifted, site) =
                self.with_site(statement, |body| body.statement(statement, is_last));
            if let Some(site) = site {
                tokens.extend(self.announce(&site, !has_site));
                has_site = true;
            }
            match lifted {
                Statement::Effect(effect) => tokens.extend(effect),
                Statement::Value(last) => value = Some(last),
            }
        }
        match value {
            None => Lifted::inert(tokens, Kind::Open, Span::call_site()),
            Some(value) => {
                let facts = value.facts;
                chosen(quote!(#tokens #value), &[value], Span::call_site()).with_facts(facts)
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, is_last: bool) -> Statement {
        Statement::Effect(match statement {
            Stmt::Local(local) => self.let_statement(local),
            Stmt::Item(syn::Item::Macro(definition)) if definition.ident.is_some() => {
                self.define_macro(definition);
                definition.to_token_stream()
            }
            Stmt::Item(nested) => item::nested(&self.context.scope, nested),
            Stmt::Macro(call) if call.semi_token.is_some() || !is_last => {
                self.macro_statement(&call.mac)
            }
            Stmt::Macro(call) => {
                let lifted = self.expr(&Expr::Macro(syn::ExprMacro {
                    attrs: Vec::new(),
                    mac: call.mac.clone(),
                }));
                return Statement::Value(self.raise(lifted).with_kind(Kind::Open));
            }
            Stmt::Expr(expr, None) if is_last => return Statement::Value(self.outliving(expr)),
            Stmt::Expr(expr, semicolon) => {
                let lifted = self.effect(expr);
                quote!(#lifted #semicolon)
            }
        })
    }

    /// Lifts an expression whose value is dropped, and may be of type `!`.
    fn effect(&mut self, expr: &Expr) -> Lifted {
        match expr {
            Expr::Call(call) if !self.source.leaks.contains(expr) => self.call(call, false),
            _ => self.expr(expr),
        }
    }

    fn let_statement(&mut self, local: &Local) -> TokenStream {
        let (pattern, annotation) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        let (mut facts, mut rest) = (Facts::EXACT, TokenStream::new());
        if let Some(init) = &local.init {
            let float = annotation.and_then(|ty| self.context.float_of(ty));
            let lifted = match (&*init.expr, float) {
                (Expr::MethodCall(call), Some(float)) => self.method_call(call, Some(&float)),
                (Expr::Closure(closure), _) => {
                    self.closure(closure, Facts::EXACT.with_untyped(annotation.is_none()))
                }
                (expr, _) => self.expr(expr),
            };
            // Any other pattern may move only part of a place, or borrow it.
            let moves = matches!(pattern, Pat::Ident(binding) if binding.by_ref.is_none());
            let lifted = match moves {
                true => self.raise(lifted),
                false => self.raise_temporary(lifted),
            };
            // Where the type is still open, a later conversion would have to guess it.
            let is_guess = lifted.facts.undecided
                || (lifted.kind == Kind::Open && !matches!(*init.expr, Expr::Reference(_)));
            facts = lifted.facts;
            if is_guess {
                let is_active = facts.active && !matches!(*init.expr, Expr::Closure(_));
                facts = Facts::EXACT.with_inert(facts.inert).with_active(is_active);
            }
            facts.arity = match &*init.expr {
                Expr::Closure(closure) => closure.inputs.len().try_into().ok(),
                _ => None,
            };
            facts.foreign = self.makes_unmarked(&init.expr);
            let otherwise = init.diverge.iter().map(|(_, block)| self.expr(block));
            rest = quote!(= #lifted #(else #otherwise)*);
        }
        if let Some(ty) = annotation {
            let declared = self.facts_of(ty);
            let is_loose = declared.loose || (has_word(ty, "_") && facts.loose);
            facts = declared.with_loose(is_loose).with_active(facts.active);
        }
        // A borrow of something that may be plain cannot be raised, so its type is left to inference.
        let keeps_plain = local.init.iter().any(|it| self.is_loose_borrow(&it.expr));
        let annotation = annotation.map(|ty| match keeps_plain {
            true => open_floats(ty),
            false => self.context.ty(ty).into_token_stream(),
        });
        let annotation = annotation.into_iter();
        facts.loose |= keeps_plain;
        let (pattern, keyword) = (self.pattern(pattern, facts), local.let_token);
        let rebound = match &local.pat {
            Pat::Ident(_) | Pat::Type(_) => TokenStream::new(),
            _ if local.init.is_none() => TokenStream::new(),
            parts => self.rebound(parts),
        };
        quote!(#keyword #pattern #(: #annotation)* #rest; #rebound)
    }

    /// Whether the expression is a literal or a constructor of an unmarked type.
    fn makes_unmarked(&self, expr: &Expr) -> bool {
        let path = match expr {
            Expr::Struct(literal) => literal.path.clone(),
            Expr::Call(syn::ExprCall { func, .. }) => match &**func {
                Expr::Path(it) if it.path.segments.len() > 1 => {
                    let (owner, name) = (syntax::parent(&it.path), syntax::last_name(&it.path));
                    let own = syntax::last_name(&owner);
                    let makes = |it: &Rc<Function>| {
                        it.result.names == [own.clone()]
                            || (it.result.generic && it.result.names.is_empty())
                    };
                    if !self.context.scope.methods_of(&own, &name).iter().all(makes) {
                        return false;
                    }
                    owner
                }
                Expr::Path(it) => it.path.clone(),
                _ => return false,
            },
            _ => return false,
        };
        syntax::is_capitalised(&syntax::last_name(&path))
            && self.context.is_unmarked_data(&syn::parse_quote!(#path))
    }

    fn is_loose_borrow(&mut self, expr: &Expr) -> bool {
        let Expr::Reference(reference) = expr else {
            return false;
        };
        let mut place = &*reference.expr;
        while let Expr::Index(index) = place {
            place = &index.expr;
        }
        matches!(place, Expr::Field(_)) && {
            let lifted = self.expr(place);
            lifted.kind == Kind::Variable && lifted.facts.loose
        }
    }

    /// A condition, and the block that sees its variables.
    pub(super) fn conditional(&mut self, condition: &Expr, block: &syn::Block) -> (Lifted, Lifted) {
        self.scoped(|body| {
            let (lifted, rebound) = (body.expr(condition), body.rebound_in(condition));
            (lifted, body.block(block).after(rebound))
        })
    }

    pub(super) fn if_else(&mut self, branch: &ExprIf) -> Lifted {
        // A long `else if` chain is followed without recursion.
        let (mut tokens, mut arms, mut next) = (TokenStream::new(), Vec::new(), Some(branch));
        let before = self.variables.activity();
        while let Some(branch) = next.take() {
            let (condition, then) = self.conditional(&branch.cond, &branch.then_branch);
            let keyword = branch.if_token;
            tokens.extend(quote!(#keyword #condition #then));
            arms.push(then);
            self.variables.limit_activity(&before);
            if let Some((keyword, otherwise)) = &branch.else_branch {
                keyword.to_tokens(&mut tokens);
                match &**otherwise {
                    Expr::If(chained) => next = Some(chained),
                    block => {
                        arms.push(self.expr(block));
                        arms.last().to_tokens(&mut tokens);
                    }
                }
            }
        }
        chosen(tokens, &arms, branch.if_token.span)
    }

    pub(super) fn match_arms(&mut self, choice: &ExprMatch) -> Lifted {
        let scrutinee = self.expr(&choice.expr);
        let scrutinee = match choice.arms.iter().any(|arm| self.tests_float(&arm.pat)) {
            true => self.raise(scrutinee),
            false => self.raise_temporary(scrutinee),
        };
        let (mut tokens, mut values) = (TokenStream::new(), Vec::new());
        let before = self.variables.activity();
        for arm in &choice.arms {
            self.variables.limit_activity(&before);
            let (pattern, value) = self.scoped(|body| {
                let pattern = body.pattern(&arm.pat, scrutinee.facts);
                let rebound = body.rebound(&arm.pat);
                let value = body.announced(&arm.body, |body| body.outliving(&arm.body));
                (pattern, value.after(rebound))
            });
            tokens.extend(quote!(#pattern => #value,));
            values.push(value);
        }
        // The twin of an enum without fields has one more variant, which cannot be made.
        let keyword = choice.match_token;
        let tokens = quote!(#keyword #scrutinee { #tokens _ => ::core::unreachable!() });
        chosen(tokens, &values, keyword.span)
    }

    /// `params` are the facts of the parameters whose types are not spelt.
    pub(super) fn closure(&mut self, closure: &ExprClosure, params: Facts) -> Lifted {
        let (lifetimes, asyncness) = (&closure.lifetimes, closure.asyncness);
        let (capture, inputs) = (closure.capture, &closure.inputs);
        self.scoped(|this| {
            let patterns = Vec::from_iter(inputs.iter().map(|input| this.pattern(input, params)));
            // A whole parameter may be an accumulator, whose type is still open.
            let in_parts = inputs.iter().filter(|it| !matches!(it, Pat::Ident(_)));
            let rebound = in_parts.map(|it| this.rebound(it)).collect();
            this.closure_depth += 1;
            let body = this.announced(&closure.body, |this| this.value(&closure.body));
            let (inputs, body) = (patterns, body.after(rebound));
            this.closure_depth -= 1;
            let output = match &closure.output {
                ReturnType::Type(arrow, ty) => {
                    let ty = this.context.ty(ty);
                    quote!(#arrow #ty)
                }
                ReturnType::Default => quote!(),
            };
            let span = closure.inputs_begin.span;
            let tokens =
                quote_spanned!(span=> #lifetimes #asyncness #capture |#(#inputs),*| #output #body);
            let undecided = body.facts.undecided && output.is_empty();
            let facts = body.facts.with_inert(false).with_undecided(undecided);
            Lifted::new(tokens, facts, Kind::Open, span)
        })
    }
}

/// An expression whose value is that of one of its `arms`.
fn chosen(tokens: TokenStream, arms: &[Lifted], span: Span) -> Lifted {
    let is_open = |arm: &Lifted| matches!(arm.kind, Kind::Open | Kind::Borrow);
    let facts = Facts::joined(arms).with_active(arms.iter().all(|arm| arm.facts.active));
    Lifted::new(tokens, facts, Kind::built(arms.iter().all(is_open)), span)
}

/// The type with `_` for everything but its references and slices.
fn open_floats(ty: &syn::Type) -> TokenStream {
    match peel(ty) {
        syn::Type::Reference(reference) => {
            let (mutability, elem) = (reference.mutability, open_floats(&reference.elem));
            quote!(&#mutability #elem)
        }
        syn::Type::Slice(_) => quote!([_]),
        _ => quote!(_),
    }
}
