//! Hands foreign code the parts of a variable that it uses, and not the whole.
//!
//! `self.name.len()` and `helper(x.len())` are passive, however active `self` and `x` are.

use super::mentions::{Mentions, is_plain_place, root};
use crate::ir::{Atom, Ty};
use crate::lower::memory::{Layout, Nature, Value};
use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer};
use crate::syntax::is_upper_case;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident};

impl Lowerer {
    /// The expression with each such part replaced by a new variable.
    pub fn narrowed(&mut self, expr: &Expr) -> Lowered<Expr> {
        let (mentions, mut narrowed) = (Mentions::of(expr)?, expr.clone());
        let mut narrower = Narrower {
            lowerer: self,
            mentions,
            fields: Vec::new(),
            is_unconditional: true,
        };
        narrower.visit_expr_mut(&mut narrowed);
        if narrower.fields.is_empty() {
            return Ok(narrowed);
        }
        // Each variable may be handed over as a copy, so no two of them may overlap.
        let mut all = Vec::from_iter(Mentions::of(&narrowed)?.values.keys().map(Ident::to_string));
        all.extend(narrower.fields.iter().map(|it| it.0.clone()));
        let lies_in_another = |field: &str| {
            all.iter().any(|it| {
                field
                    .strip_prefix(&**it)
                    .is_some_and(|it| it.starts_with(['.', '[']))
            })
        };
        let overlaps = narrower.fields.iter().any(|it| lies_in_another(&it.0));
        Ok(if overlaps { expr.clone() } else { narrowed })
    }
}

struct Narrower<'a> {
    lowerer: &'a mut Lowerer,
    mentions: Mentions,
    /// Each chain of fields that has been replaced, and its variable.
    fields: Vec<(String, Ident)>,
    /// Whether the code that is being visited is certain to run, so that its indices can be checked beforehand.
    is_unconditional: bool,
}

impl Narrower<'_> {
    /// What a variable or a chain of its fields stands for, and whether that is behind a `&`.
    fn place(&mut self, expr: &Expr) -> Option<(Value, bool)> {
        let (base, member) = match expr {
            Expr::Field(it) => (&it.base, &it.member),
            // Only an element of our own storage, of which nothing can be changed here.
            Expr::Index(it) if is_plain_place(expr) => {
                let ((list, is_shared), index) = (self.place(&it.expr)?, self.index(&it.index)?);
                let is_shared = is_shared || self.lowerer.settled(list.clone()).is_shared();
                let Value::Seq(list) = self.lowerer.peeled(list) else {
                    return None;
                };
                let is_foreign = |it: &Shape| matches!(it, Shape::Foreign(_));
                let is_wanted = list.element.has_foreign_part()
                    || matches!(list.element, Layout::Native(..))
                        && self
                            .lowerer
                            .layout_shape(&list.element)
                            .has_part(&is_foreign);
                (is_wanted && self.is_unconditional).then_some(())?;
                return Some((self.lowerer.checked_element(&list, index).ok()?, is_shared));
            }
            Expr::Path(_) => {
                let name = root(expr).filter(|&name| !self.mentions.bound.contains(name))?;
                let (_, value) = self.lowerer.frame.variable(name)?;
                return (!self.mentions.values.get(name)?.is_replaced)
                    .then(|| (value.clone(), false));
            }
            _ => return None,
        };
        let (base, is_shared) = self.place(base)?;
        let is_shared = is_shared || self.lowerer.settled(base.clone()).is_shared();
        match self.lowerer.peeled(base) {
            Value::Record(it) => Some((it.field(member)?.clone(), is_shared)),
            _ => None,
        }
    }

    fn index(&mut self, index: &Expr) -> Option<Atom> {
        let is_own = root(index).is_none_or(|it| {
            !self.mentions.bound.contains(it)
                && !self.mentions.values.get(it).is_some_and(|it| it.is_changed)
        });
        let value = self
            .lowerer
            .expr(Some(index).filter(|_| is_own)?, &Shape::Unknown)
            .ok()?;
        matches!(self.lowerer.shape_of(&value), Shape::Scalar(_))
            .then(|| self.lowerer.scalar_of(value, Ty::USIZE).ok())?
    }

    fn is_hidden_constant(&self, name: &Ident) -> bool {
        is_upper_case(&name.to_string())
            && !self.mentions.bound.contains(name)
            && self.lowerer.frame.variable(name).is_none()
            && !self.lowerer.can_name(name)
    }

    fn part(&mut self, expr: &Expr) -> Option<Value> {
        match expr {
            Expr::Field(_) => Some(match self.place(expr)? {
                (slot @ Value::Slot(_), true) => self.lowerer.read(slot).ok()?,
                (Value::Foreign(mut foreign), true) if foreign.nature == Nature::Variable => {
                    foreign.nature = Nature::Shared;
                    Value::Foreign(foreign)
                }
                (value, _) => value,
            }),
            // A constant that is private to another module is handed over as its value.
            Expr::Path(it)
                if it
                    .path
                    .get_ident()
                    .is_some_and(|name| self.is_hidden_constant(name)) =>
            {
                let value = self.lowerer.path(it, &Shape::Unknown).ok()?;
                let is_literal =
                    matches!(&value, Value::Foreign(it) if it.nature == Nature::Invariant);
                (is_literal || matches!(value, Value::Scalar(_))).then_some(value)
            }
            Expr::MethodCall(it) if it.method == "len" && it.args.is_empty() => {
                let (receiver, is_shared) = self.place(&it.receiver)?;
                let is_changed = self.mentions.values.get(root(&it.receiver)?)?.is_changed;
                match self.lowerer.peeled(receiver) {
                    Value::Seq(seq) if is_shared || seq.kind != Kind::Vec && !is_changed => {
                        Some(Value::Scalar(self.lowerer.len(&seq)))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl VisitMut for Narrower<'_> {
    /// An array's length, a type or a pattern needs a constant itself.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if let syn::Pat::Guard(it) = pattern {
            self.visit_expr_mut(&mut it.guard);
        }
    }
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}
    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(part) = self.part(expr) else {
            let runs_its_parts = matches!(
                expr,
                Expr::Call(_)
                    | Expr::MethodCall(_)
                    | Expr::Reference(_)
                    | Expr::Paren(_)
                    | Expr::Cast(_)
                    | Expr::Unary(_)
            ) || matches!(expr, Expr::Binary(it) if !matches!(it.op, syn::BinOp::And(_) | syn::BinOp::Or(_)));
            let outer = self.is_unconditional;
            self.is_unconditional &= runs_its_parts;
            visit_mut::visit_expr_mut(self, expr);
            return self.is_unconditional = outer;
        };
        let text = expr.to_token_stream().to_string().replace(' ', "");
        let known = self.fields.iter().find(|it| it.0 == text);
        let name = known.map(|it| it.1.clone()).unwrap_or_else(|| {
            let name = self.lowerer.fresh_name("part");
            self.lowerer.frame.bind(&name, part);
            self.fields
                .extend(matches!(expr, Expr::Field(_)).then(|| (text, name.clone())));
            name
        });
        *expr = syn::parse_quote!(#name);
    }
}
