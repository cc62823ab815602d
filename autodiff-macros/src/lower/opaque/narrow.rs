//! Hands foreign code the parts of a variable that it uses, and not the whole.
//!
//! `self.name.len()` and `helper(x.len())` are passive, however active `self` and `x` are.

use super::mentions::{Mentions, root};
use crate::lower::memory::{Nature, Value};
use crate::lower::types::Kind;
use crate::lower::{Lowered, Lowerer};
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
        };
        narrower.visit_expr_mut(&mut narrowed);
        if narrower.fields.is_empty() {
            return Ok(narrowed);
        }
        // Each variable may be handed over as a copy, so no two of them may overlap.
        let mut all = Vec::from_iter(Mentions::of(&narrowed)?.values.keys().map(Ident::to_string));
        all.extend(narrower.fields.iter().map(|it| it.0.clone()));
        let lies_in_another =
            |field: &str| all.iter().any(|it| field.starts_with(&format!("{it}.")));
        let overlaps = narrower.fields.iter().any(|it| lies_in_another(&it.0));
        Ok(if overlaps { expr.clone() } else { narrowed })
    }
}

struct Narrower<'a> {
    lowerer: &'a mut Lowerer,
    mentions: Mentions,
    /// Each chain of fields that has been replaced, and its variable.
    fields: Vec<(String, Ident)>,
}

impl Narrower<'_> {
    /// What a variable or a chain of its fields stands for, and whether that is behind a `&`.
    fn place(&mut self, expr: &Expr) -> Option<(Value, bool)> {
        let (base, member) = match expr {
            Expr::Field(it) => (&it.base, &it.member),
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
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(part) = self.part(expr) else {
            return visit_mut::visit_expr_mut(self, expr);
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
