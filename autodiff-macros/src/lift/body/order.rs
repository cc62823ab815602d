//! Keeps the order in which `place += value` is evaluated.
//!
//! rustc takes the value first for floats, and the place first for other types, lifted numbers among
//! them. So a twin takes the value first by hand, and asks for the types where the order could show.

use super::{Body, Lifted};
use crate::builtins::{self, Method};
use crate::lift::passing::Passing;
use crate::syntax::{self, local, word_set};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprBinary, UnOp};

/// A variable and some fields of it.
type Trail = Vec<String>;

/// What an expression may do to the variables around it.
#[derive(Default)]
pub(super) struct Effects {
    named: Vec<Trail>,
    /// What it assigns to or borrows uniquely.
    written: Vec<Trail>,
    /// What it calls a method on.
    receivers: Vec<Trail>,
    /// The names of the methods that it calls, other than those of floats.
    methods: Vec<String>,
    /// What it passes whole, which may be a `&mut`.
    passed: Vec<Trail>,
    /// Whether it calls anything that may have state of its own.
    pub calls: bool,
}

impl Effects {
    pub(super) fn of(expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        effects.visit_expr(expr);
        effects
    }

    pub(super) fn writes(&self, variable: &str) -> bool {
        self.written.iter().any(|trail| trail[0] == variable)
    }

    /// Whether `other` may come out differently after this than before it.
    fn disturbs(&self, other: &Effects) -> bool {
        let changes = |read: &Trail| {
            let mut changed = self.written.iter().chain(&self.receivers);
            let is_inside = |it: &Trail| read.len() > it.len() && read.starts_with(it);
            changed.any(|it| overlap(it, read)) || self.passed.iter().any(is_inside)
        };
        (self.calls && other.calls) || other.named.iter().any(changes)
    }
}

impl Visit<'_> for Effects {
    fn visit_expr(&mut self, mut expr: &Expr) {
        // A long sum is followed without recursion.
        while let Expr::Binary(it) = expr {
            if syntax::assigns(it.op) {
                self.written.extend(root(&it.left));
            }
            self.visit_expr(&it.right);
            expr = &it.left;
        }
        if let Some(trail) = trail(expr) {
            return self.named.push(trail);
        }
        if let Expr::MethodCall(it) = expr {
            let name = it.method.to_string();
            match builtins::method(&name) {
                Some(Method::Smooth | Method::Combines) => {}
                _ => self.methods.push(name),
            }
        }
        match expr {
            Expr::Assign(it) => self.written.extend(root(&it.left)),
            Expr::Reference(it) if it.mutability.is_some() => self.written.extend(root(&it.expr)),
            Expr::Call(it) => {
                self.calls |= !matches!(&*it.func, Expr::Path(it) if syntax::is_capitalised(&syntax::last_name(&it.path)));
                self.passed.extend(it.args.iter().filter_map(trail));
            }
            Expr::MethodCall(it) if may_change_receiver(&it.method.to_string()) => {
                self.calls = true;
                self.receivers.extend(root(&it.receiver));
                self.passed.extend(it.args.iter().filter_map(trail));
            }
            Expr::Macro(it) => {
                self.calls = true;
                let words = syntax::words(it.mac.tokens.clone());
                let words = Vec::from_iter(words.into_iter().map(|word| vec![word]));
                self.named.extend(words.clone());
                self.receivers.extend(words);
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

fn may_change_receiver(method: &str) -> bool {
    matches!(builtins::method(method), None | Some(Method::Draws))
        || word_set!("next next_back nth pop pop_back pop_front remove swap_remove take replace")
            .contains(method)
}

fn overlap(a: &Trail, b: &Trail) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn trail(expr: &Expr) -> Option<Trail> {
    let (base, step) = match expr {
        Expr::Path(it) => return Some(vec![it.path.get_ident()?.to_string()]),
        Expr::Paren(it) => return trail(&it.expr),
        Expr::Group(it) => return trail(&it.expr),
        Expr::Field(it) => (&it.base, it.member.to_token_stream().to_string()),
        Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => (&it.expr, "*".to_owned()),
        _ => return None,
    };
    Some([trail(base)?, vec![step]].concat())
}

/// The variable or the field in which a place lies.
fn root(expr: &Expr) -> Option<Trail> {
    trail(expr).or_else(|| match expr {
        Expr::Field(it) => root(&it.base),
        Expr::Group(it) => root(&it.expr),
        Expr::Index(it) => root(&it.expr),
        Expr::MethodCall(it) => root(&it.receiver),
        Expr::Paren(it) => root(&it.expr),
        Expr::Try(it) => root(&it.expr),
        Expr::Unary(it) => root(&it.expr),
        _ => None,
    })
}

/// Puts a name for each index of a place, and notes what it stands for. False if it has calls too.
fn name_indices(place: &mut Expr, indices: &mut Vec<(Ident, Expr)>) -> bool {
    match place {
        Expr::Index(it) => {
            let is_plain = name_indices(&mut it.expr, indices);
            let name = local(&format!("index{}", indices.len()));
            let index = std::mem::replace(&mut *it.index, Expr::Verbatim(quote!(#name)));
            indices.push((name, index));
            is_plain
        }
        Expr::Field(it) => name_indices(&mut it.base, indices),
        Expr::Group(it) => name_indices(&mut it.expr, indices),
        Expr::Paren(it) => name_indices(&mut it.expr, indices),
        Expr::Unary(it) => name_indices(&mut it.expr, indices),
        _ => matches!(place, Expr::Path(_)),
    }
}

impl Body {
    /// The compound assignment `binary`, whose sides are `left` and `right` when lifted.
    pub(super) fn in_order(
        &mut self,
        left: &Lifted,
        binary: &ExprBinary,
        right: &Lifted,
    ) -> TokenStream {
        let op = binary.op;
        let value = Ident::new("value", Span::mixed_site().located_at(right.span));
        // A plain place refuses an active value, at the span from the one side to the other.
        let side = |side: &dyn ToTokens| quote_spanned!(self.written_at(op.span())=> (#side));
        let (place, given) = (side(left), side(&value));
        let assignment = self.applied(place, op, &given, [left.facts, right.facts]);
        let value_first = quote!((match (#right) { #value => #assignment }));
        let Some(place_first) = self.place_first(left, binary, right) else {
            return value_first;
        };
        self.preamble.use_fallbacks();
        let (private, types, place) = (&self.context.private, local("types"), local("place"));
        // The first branch only tells rustc the types. It never ends, so what it moves is still there.
        quote!(({
            let mut #types = ::core::default::Default::default();
            if false {
                match (#right, &mut #left) {
                    (#value, #place) => { #types = #private::operand_types(&*#place, &#value); *#place #op #value }
                }
                loop {}
            }
            if #types.evaluates_value_first() { #value_first } else { #place_first }
        }))
    }

    /// The assignment in the other order, if that may differ and would compile for floats too.
    fn place_first(
        &mut self,
        left: &Lifted,
        binary: &ExprBinary,
        right: &Lifted,
    ) -> Option<TokenStream> {
        let (mut place, mut indices, op) = ((*binary.left).clone(), Vec::new(), binary.op);
        let is_plain = name_indices(&mut place, &mut indices);
        let mut finding = Effects::default();
        match is_plain {
            true => indices.iter().for_each(|(_, it)| finding.visit_expr(it)),
            false => finding.visit_expr(&binary.left),
        }
        if finding.named.is_empty() && !finding.calls {
            return None;
        }
        let (computing, value) = (Effects::of(&binary.right), local("value"));
        if !finding.disturbs(&computing) && !computing.disturbs(&finding) {
            return None;
        }
        if is_plain {
            let names = indices.iter().map(|(name, _)| name);
            let indices = Vec::from_iter(indices.iter().map(|(_, it)| self.expr(it)));
            let place = self.expr(&place);
            return Some(
                quote!(match (#(#indices,)* #right) { (#(#names,)* #value) => #place #op #value }),
            );
        }
        let owner = root(&binary.left);
        let is_free =
            owner.is_none_or(|owner| !computing.named.iter().any(|it| overlap(it, &owner)));
        let called = || finding.methods.iter().chain(&computing.methods);
        // Where one side borrows the value uniquely, rustc accepts the original only for numbers.
        let only_borrows =
            || computing.written.is_empty() && called().all(|it| self.only_borrows(it));
        let (private, span) = (&self.context.private, syntax::generated_at(op.span()));
        Some(match is_free || only_borrows() {
            true => quote!(#left #op #right),
            false => quote_spanned!(span=> #private::unknown_order()),
        })
    }

    /// Whether every method of this name takes `&self`.
    fn only_borrows(&self, method: &str) -> bool {
        let known = self.context.scope.methods_anywhere(method);
        match known.is_empty() {
            true => word_set!("borrow borrow_mut get len lock unwrap").contains(method),
            false => known.iter().all(|it| it.receiver == Some(Passing::Shared)),
        }
    }
}
