//! Gives the closure of a call-site macro copies of what it captures, where its callees take those.

use super::crossing::{Crossing, Direction};
use super::node::{Header, Holder, Node};
use super::spelt::Spelt;
use crate::analysis::captured_type;
use crate::front::model::types;
use crate::names::Target;
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, parse_quote};

#[derive(Default)]
pub struct Captures {
    /// Statements that make the copies.
    pub before: TokenStream,
    /// Statements that tell the compiled engine the type of each.
    pub declarations: TokenStream,
}

impl Crossing<'_> {
    /// Replaces the captured places that have types with copies.
    pub fn captures(&mut self, closure: &mut ExprClosure) -> Captures {
        let mut replacer = Replacer {
            crossing: self,
            bound: Vec::new(),
            places: Vec::new(),
            made: Captures::default(),
        };
        replacer.visit_expr_closure_mut(closure);
        replacer.made
    }
}

struct Replacer<'a, 'b> {
    crossing: &'a mut Crossing<'b>,
    /// The closure's own variables that are in scope.
    bound: Vec<Ident>,
    places: Vec<String>,
    made: Captures,
}

impl Replacer<'_, '_> {
    /// Runs `visit`, after which the variables that it has met are out of scope.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        visit(self);
        self.bound.truncate(outer);
    }

    /// Refuses to copy a captured place that the closure changes, since the original would stay as it was.
    fn note_change(&mut self, place: &Expr) {
        if let Some(ty) = self.known_type(place).filter(|_| self.is_captured(place)) {
            self.crossing
                .refuse(&ty, "is changed by a closure that captures it");
        }
    }

    /// Whether it is a variable from outside, or a chain of its fields.
    fn is_captured(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Field(it) => self.is_captured(&it.base),
            Expr::Path(it) => it.path.get_ident().is_some_and(|name| {
                !self.bound.contains(name)
                    && (name == "self"
                        || self.variable(expr).is_some()
                        || self.crossing.home.value_at(name) == Target::Local)
            }),
            _ => false,
        }
    }

    fn known_type(&self, place: &Expr) -> Option<Spelt> {
        let written = captured_type(self.crossing.home, place);
        (written.map(|it| Spelt::new(&it.ty, it.scope, None)))
            .or_else(|| self.variable(place).cloned())
    }

    fn variable(&self, place: &Expr) -> Option<&Spelt> {
        let is_it = |name: &Ident| matches!(place, Expr::Path(it) if it.path.is_ident(name));
        let found = self.crossing.variables.iter().find(|it| is_it(&it.0));
        found.map(|it| &it.1)
    }

    /// A reference to the copy of the place, which is a `target` behind any number of references.
    fn copy(&mut self, place: &Expr, target: &Spelt) -> Ident {
        let text = syntax::text(place);
        let known = self.places.iter().position(|it| *it == text);
        let serial = known.unwrap_or(self.places.len());
        let name = format_ident!("__captured_{serial}");
        if known.is_none() {
            self.places.push(text);
            let borrowed = match self.crossing.spelt(target, Direction::ToReal) {
                Some(ty) => quote!(::core::convert::identity::<&#ty>(&#place)),
                None => quote!(&#place),
            };
            let (copy, ty) = (
                self.crossing.owned(borrowed, target, Direction::ToCopy),
                self.crossing.spelt(target, Direction::ToCopy).into_iter(),
            );
            self.made.before.extend(quote!(let #name = &#copy;));
            self.made
                .declarations
                .extend(quote!(#(let #name: &#ty = #name;)*));
        }
        name
    }

    /// Replaces a place of this type, and says whether it has.
    fn replace(&mut self, place: &mut Expr, ty: &Spelt) -> bool {
        let is_copied = self.crossing.names_a_copy(ty);
        if is_copied {
            let (target, depth) = ty.referent();
            let (name, borrows) = (
                self.copy(place, &target),
                vec![quote!(&); depth.saturating_sub(1)],
            );
            *place = match depth {
                0 => parse_quote!((*#name)),
                _ => parse_quote!((#(#borrows)* #name)),
            };
        }
        is_copied
    }

    fn may_change_receiver(&self, call: &syn::ExprMethodCall) -> bool {
        let is_it = |it: &&Node| matches!(it, Node::Member(_, name) if call.method == name);
        let borrows_uniquely = |it: &Node| {
            let source = self.crossing.code.source(it);
            source
                .as_ref()
                .and_then(|it| it.signature()?.inputs.first())
                .is_some_and(types::is_written_to)
        };
        let mut namesakes = self.crossing.copies.causes.keys().filter(is_it).peekable();
        namesakes.peek().is_some() && namesakes.all(borrows_uniquely)
    }

    /// The type of an argument may be known only from its parameter.
    fn argument(&mut self, argument: &mut Expr, callee: &Node, index: usize) {
        let source = self.crossing.code.source(callee);
        let param = source
            .as_ref()
            .and_then(|it| it.signature()?.inputs.get(index).map(types::of_param));
        let own = match callee {
            Node::Member(Holder::Impl(block), _) => Header::of(*block)
                .subject
                .map(|it| syntax::identifier(&it.data().name, proc_macro2::Span::call_site())),
            _ => None,
        };
        let own = own.map(|it| parse_quote!(#it));
        let place = match &*argument {
            Expr::Reference(it) if it.mutability.is_none() => &it.expr,
            other => other,
        };
        let is_unknown = self.is_captured(place) && self.known_type(place).is_none();
        let ty = param
            .filter(|it| is_unknown && !types::is_mutable_reference(it))
            .map(|it| Spelt::new(&it, callee.scope(), own.as_ref()));
        let mut place = place.clone();
        match ty.is_some_and(|it| self.replace(&mut place, &it)) {
            true => *argument = place,
            false => self.visit_expr_mut(argument),
        }
    }
}

impl VisitMut for Replacer<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.is_captured(expr) {
            self.known_type(expr)
                .iter()
                .for_each(|it| _ = self.replace(expr, it));
            return;
        }
        let (copies, home) = (self.crossing.copies, self.crossing.home);
        match &*expr {
            Expr::Reference(it) if it.mutability.is_some() => self.note_change(&it.expr),
            Expr::MethodCall(call) if self.may_change_receiver(call) => {
                self.note_change(&call.receiver)
            }
            _ => {}
        }
        match expr {
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.visit_pat_mut(&mut it.pat);
            }
            Expr::If(it) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut it.cond);
                    this.visit_block_mut(&mut it.then_branch);
                });
                it.else_branch
                    .iter_mut()
                    .for_each(|it| self.visit_expr_mut(&mut it.1));
            }
            Expr::While(it) => self.scoped(|this| visit_mut::visit_expr_while_mut(this, it)),
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.scoped(|this| {
                    this.visit_pat_mut(&mut it.pat);
                    this.visit_block_mut(&mut it.body);
                });
            }
            Expr::Call(call) => {
                let callee = match &*call.func {
                    Expr::Path(it) => home.value_at(&it.path).def().map(Node::Item),
                    _ => None,
                };
                let Some(callee) = callee.filter(|it| copies.has(it)) else {
                    return visit_mut::visit_expr_call_mut(self, call);
                };
                call.args
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, it)| self.argument(it, &callee, index));
            }
            Expr::MethodCall(call) => {
                let is_it = |it: &&Node| matches!(it, Node::Member(Holder::Impl(_), name) if call.method == name);
                let namesakes = Vec::from_iter(copies.causes.keys().filter(is_it));
                let ([callee], None) = (
                    &namesakes[..],
                    crate::builtins::method(&call.method.to_string()),
                ) else {
                    return visit_mut::visit_expr_method_call_mut(self, call);
                };
                let operands = [&mut *call.receiver].into_iter().chain(&mut call.args);
                operands
                    .enumerate()
                    .for_each(|(index, it)| self.argument(it, callee, index));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.bound.push(binding.ident.clone());
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local
            .init
            .iter_mut()
            .for_each(|it| self.visit_local_init_mut(it));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut ExprClosure) {
        self.scoped(|this| visit_mut::visit_expr_closure_mut(this, closure));
    }

    /// It can capture nothing.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        if let Some(mut list) = syntax::listed_arguments(call) {
            list.iter_mut().for_each(|it| self.visit_expr_mut(it));
            call.tokens = list.into_token_stream();
        }
    }
}
