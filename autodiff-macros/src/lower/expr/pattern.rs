//! Patterns: whether a value matches one, and what it binds.

use crate::ir::{Atom, Comparison, Decline, Op, Role, Ty};
use crate::lower::memory::value::{Access, Foreign, Nature, Value};
use crate::lower::opaque::{Code, is_binding};
use crate::lower::types::shape::{RecordKind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, PatIdent};

/// The bindings of a pattern, each of which `change` may rewrite.
struct Bindings<F>(F);

impl<F: FnMut(&mut Pat)> VisitMut for Bindings<F> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        if matches!(pattern, Pat::Ident(it) if is_binding(it)) {
            self.0(pattern);
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }
}

pub fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent {
            subpat: Some((_, inner)),
            ..
        }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

/// Before edition 2024, `mut x`, `ref x` and `&x` match a part itself even through a reference.
pub fn resets_binding_mode(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(it) => it.by_ref.is_some() || it.mutability.is_some(),
        Pat::Paren(it) => resets_binding_mode(&it.pat),
        _ => matches!(pattern, Pat::Reference(_)),
    }
}

fn is_variant(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|it| it.ident == name)
}

pub fn binds_nothing(pattern: &Pat) -> bool {
    let mut count = 0;
    Bindings(|_: &mut Pat| count += 1).visit_pat_mut(&mut pattern.clone());
    count == 0
}

pub fn has_ref_mut(pattern: &Pat) -> bool {
    let mut found = false;
    let mut note = |it: &mut Pat| {
        found |= matches!(it, Pat::Ident(it) if it.by_ref.is_some() && it.mutability.is_some());
    };
    Bindings(&mut note).visit_pat_mut(&mut pattern.clone());
    found
}

impl Lowerer {
    /// What a variable of this name is bound to, given the value that was just read.
    pub fn variable(&mut self, name: &Ident, value: Value, mutable: bool) -> Lowered<Value> {
        let stem = name.to_string().replace("r#", "");
        let is_assigned = self.frame.context.assigned.contains(&name.unraw());
        match value {
            Value::Foreign(_)
                if mutable
                    && is_assigned
                    && !self.is_left_to_rustc(name)
                    && !self.mixes_with_floats(&syn::parse_quote!(#name)) =>
            {
                let atom = self.scalar(value)?;
                self.doubt(atom, name);
                self.mutable(&stem, Value::Scalar(atom))
            }
            Value::Foreign(foreign) => {
                self.expressions.foreign_variables +=
                    usize::from(foreign.nature != Nature::Invariant);
                if mutable {
                    self.mutable(&stem, Value::Foreign(foreign))
                } else {
                    Ok(Value::Foreign(foreign))
                }
            }
            Value::Ref { .. } if mutable => {
                let home = Value::Late(self.late(Shape::Unknown));
                self.assign(&home, value)?;
                Ok(home)
            }
            _ if mutable => self.mutable(&stem, value),
            _ => {
                if let Value::Seq(seq) = &value
                    && seq.access == Access::Temporary
                {
                    self.name_elements(seq, &stem);
                }
                Ok(value.frozen())
            }
        }
    }

    /// Binds the variables of a pattern that is known to match.
    pub fn bind(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        match pattern {
            Pat::Ident(it) if is_binding(it) => {
                if let Some((_, inner)) = it.subpat.as_ref().filter(|it| !is_rest(&it.1)) {
                    self.bind(inner, value.clone())?;
                }
                let bound = match it.by_ref {
                    Some(_) => Value::reference(it.mutability.is_some(), value),
                    None => {
                        let value = self.read(value)?;
                        self.variable(&it.ident, value, it.mutability.is_some())?
                    }
                };
                self.frame.bind(&it.ident, bound);
                Ok(())
            }
            Pat::Paren(it) => self.bind(&it.pat, value),
            Pat::Type(it) => {
                let shape = self.shape(&it.ty);
                let value = self.conform(value, &shape)?;
                self.bind(&it.pat, value)
            }
            _ if binds_nothing(pattern) => Ok(()),
            _ if self.peeled(value.clone()).is_foreign() => self.bind_foreign(pattern, value),
            Pat::Or(_) => refuse("alternatives that bind variables are outside the numeric core"),
            _ => (self.parts(pattern, value)?.into_iter())
                .try_for_each(|(part, value)| self.bind(part, value)),
        }
    }

    fn foreign_pattern(&mut self, pattern: &Pat, value: Value) -> Lowered<Code> {
        let mut plain = pattern.clone();
        Bindings(|it: &mut Pat| *it = syn::parse_quote!(_)).visit_pat_mut(&mut plain);
        let mut names = Vec::new();
        crate::lower::opaque::first_names(&plain, &mut names);
        let context = self.frame.context.clone();
        if !names
            .iter()
            .all(|name| self.is_nameable(&context, &name.to_token_stream()))
        {
            return refuse("this pattern names an unmarked type from inside another module");
        }
        self.built(value, Role::Opaque)
    }

    fn bind_foreign(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        let scrutinee = self.foreign_pattern(pattern, value.clone())?;
        if let Some(parts) = self.setting_parts(pattern, &value) {
            return (parts.into_iter()).try_for_each(|(part, value)| self.bind(part, value));
        }
        let (mut renamed, mut names) = (pattern.clone(), Vec::<(Ident, Ident, bool)>::new());
        let rename = |binding: &mut Pat| {
            let Pat::Ident(it) = binding else { return };
            if !names.iter().any(|known| known.0 == it.ident) {
                let is_mutable = it.mutability.is_some() && it.by_ref.is_none();
                names.push((
                    it.ident.clone(),
                    self.fresh_name(&it.ident.to_string()),
                    is_mutable,
                ));
            }
            it.ident = names
                .iter()
                .find(|known| known.0 == it.ident)
                .map_or(it.ident.clone(), |it| it.1.clone());
        };
        Bindings(rename).visit_pat_mut(&mut renamed);
        self.run(
            scrutinee
                .map(|value| quote!(let (#renamed) = (#value) else { ::core::unreachable!() };)),
            Role::Opaque,
        );
        for (name, fresh, is_mutable) in names {
            let mut foreign = Foreign::named(&fresh, Nature::Temporary);
            foreign.scalar = Some(self.foreign_scalar(&foreign));
            let bound = self.variable(&name, Value::Foreign(foreign), is_mutable)?;
            self.frame.bind(&name, bound);
        }
        Ok(())
    }

    pub fn test(&mut self, pattern: &Pat, value: Value) -> Lowered<Atom> {
        let compare = |this: &mut Self, comparison, bound: &Expr| {
            let (left, right) = (
                this.scalar(value.clone())?,
                this.expr(bound, &Shape::Unknown)?,
            );
            let right = this.scalar(right)?;
            this.scalar_operation(Op::Compare(comparison), left, right)
        };
        let is_none = matches!(pattern, Pat::Ident(it) if it.ident == "None")
            || matches!(pattern, Pat::Path(it) if is_variant(&it.path, "None"));
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Ok(Atom::TRUE),
            Pat::Ident(it) if self.is_misread(it) => Err(Failure::Limit(Decline::at(
                it.ident.span(),
                "the case of this name does not say whether it is a variable or a constant",
            ))),
            Pat::Ident(it) if is_binding(it) => it
                .subpat
                .as_ref()
                .map_or(Ok(Atom::TRUE), |it| self.test(&it.1, value)),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
                self.test(pat, value)
            }
            _ if self.peeled(value.clone()).is_foreign() => {
                let (scrutinee, mut plain) = (
                    self.foreign_pattern(pattern, value.clone())?,
                    pattern.clone(),
                );
                let unbind = |it: &mut Pat| {
                    let inner = if let Pat::Ident(it) = it {
                        it.subpat.take()
                    } else {
                        None
                    };
                    *it = inner.map_or(syn::parse_quote!(_), |it| *it.1);
                };
                Bindings(unbind).visit_pat_mut(&mut plain);
                if let Some(matches) = self.test_setting(&plain, &value) {
                    return Ok(matches);
                }
                Ok(self.evaluate(
                    scrutinee.map(|value| quote!(::core::matches!(#value, #plain))),
                    Ty::Bool,
                ))
            }
            _ if is_none => self
                .option(value)
                .map(|(present, _)| self.out().not(present)),
            Pat::Lit(it) => compare(self, Comparison::Eq, &Expr::Lit(it.clone())),
            Pat::Path(it) => compare(self, Comparison::Eq, &Expr::Path(it.clone())),
            Pat::Ident(PatIdent { ident, .. }) => {
                compare(self, Comparison::Eq, &syn::parse_quote!(#ident))
            }
            Pat::Range(it) => {
                let upper = if matches!(it.limits, syn::RangeLimits::Closed(_)) {
                    Comparison::Le
                } else {
                    Comparison::Lt
                };
                let above = it
                    .start
                    .as_ref()
                    .map_or(Ok(Atom::TRUE), |it| compare(self, Comparison::Ge, it))?;
                let below = it
                    .end
                    .as_ref()
                    .map_or(Ok(Atom::TRUE), |it| compare(self, upper, it))?;
                Ok(self.out().op(Op::And, &[above, below]))
            }
            Pat::Or(it) => it.cases.iter().try_fold(Atom::FALSE, |any, case| {
                let matches = self.test(case, value.clone())?;
                Ok(self.out().op(Op::Or, &[any, matches]))
            }),
            _ => self.test_parts(pattern, value),
        }
    }

    fn test_parts(&mut self, pattern: &Pat, value: Value) -> Lowered<Atom> {
        let has_parts = match (pattern, self.peeled(value.clone())) {
            (Pat::Slice(it), Value::Seq(seq)) => {
                let rest = usize::from(it.elems.iter().any(is_rest));
                let (len, comparison) = (
                    self.len(&seq),
                    if rest == 1 {
                        Comparison::Ge
                    } else {
                        Comparison::Eq
                    },
                );
                self.out()
                    .compare(comparison, len, Atom::usize(it.elems.len() - rest))
            }
            (Pat::TupleStruct(it), _) if is_variant(&it.path, "Some") => {
                self.option(value.clone())?.0
            }
            _ => Atom::TRUE,
        };
        let all_match = |this: &mut Self| {
            let mut parts = this.parts(pattern, value)?.into_iter();
            let all = parts.try_fold(Atom::TRUE, |all, (part, value)| {
                let matches = this.test(part, value)?;
                Ok(this.out().op(Op::And, &[all, matches]))
            });
            all.map(Value::Scalar)
        };
        let matches =
            self.branch_possibly(has_parts, &Shape::Scalar(Ty::Bool), all_match, |_| {
                Ok(Value::Scalar(Atom::FALSE))
            })?;
        self.scalar(matches)
    }

    /// The patterns inside this one, each with its part of the value.
    fn parts<'a>(&mut self, pattern: &'a Pat, value: Value) -> Lowered<Vec<(&'a Pat, Value)>> {
        let mut value = self.settled(value);
        if let (Pat::Reference(it), Value::Ref { to, .. }) = (pattern, &value) {
            return Ok(vec![(&it.pat, (**to).clone())]);
        }
        // Matching through a reference binds references.
        let mut borrow = None;
        while let Value::Ref { mutable, to } = value {
            (borrow, value) = (Some(mutable && borrow != Some(false)), self.settled(*to));
        }
        let parts: Vec<(&Pat, Value)> = match (pattern, value) {
            (Pat::TupleStruct(it), Value::Record(record))
                if matches!(record.kind, RecordKind::Option) =>
            {
                it.elems.iter().zip([record.fields[1].clone()]).collect()
            }
            (
                Pat::Tuple(syn::PatTuple { elems, .. })
                | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }),
                Value::Record(record),
            ) => {
                let rest = elems.iter().position(is_rest).unwrap_or(elems.len());
                let back = elems
                    .iter()
                    .skip(rest + 1)
                    .rev()
                    .zip(record.fields.iter().rev().cloned());
                elems
                    .iter()
                    .take(rest)
                    .zip(record.fields.iter().cloned())
                    .chain(back)
                    .collect()
            }
            (Pat::Struct(it), Value::Record(record)) => {
                let part = |field: &'a syn::FieldPat| {
                    Some((
                        &*field.pat,
                        record
                            .fields
                            .get(record.kind.position(&field.member)?)?
                            .clone(),
                    ))
                };
                it.fields
                    .iter()
                    .map(part)
                    .collect::<Option<_>>()
                    .map_or_else(|| refuse("this field is not one of the struct's own"), Ok)?
            }
            (Pat::Slice(it), Value::Seq(seq)) => {
                let (len, count) = (self.len(&seq), it.elems.len());
                if matches!(seq.kind, crate::lower::types::shape::Kind::Array(_))
                    && !it.elems.iter().any(is_rest)
                {
                    self.unify_lengths(len, Atom::usize(count));
                }
                let (rest, mut parts) = (
                    it.elems.iter().position(is_rest).unwrap_or(count),
                    Vec::new(),
                );
                for (position, part) in it.elems.iter().enumerate() {
                    let (from_start, from_end) =
                        (Atom::usize(position), Atom::usize(count - position));
                    let value = if position == rest {
                        let middle = self.out().sub(len, Atom::usize(count - 1));
                        let mut middle = self.part(&seq, from_start, middle);
                        if matches!(seq.kind, crate::lower::types::shape::Kind::Array(_)) {
                            middle.kind =
                                crate::lower::types::shape::Kind::Array(self.len(&middle));
                        }
                        Value::Seq(middle)
                    } else {
                        let index = if position < rest {
                            from_start
                        } else {
                            self.out().sub(len, from_end)
                        };
                        self.element(&seq, index)?
                    };
                    parts.push((part, value));
                }
                parts
            }
            _ => return refuse("this pattern is outside the numeric core"),
        };
        let borrowed = |part, value| match borrow {
            Some(mutable) if !resets_binding_mode(part) => Value::reference(mutable, value),
            _ => value,
        };
        Ok(parts
            .into_iter()
            .map(|(part, value)| (part, borrowed(part, value)))
            .collect())
    }
}
