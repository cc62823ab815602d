//! Patterns: whether a value matches one, and what it binds.

use super::own_field;
use crate::ir::Comparison::{Eq, Ge, Le, Lt};
use crate::ir::{Atom, Op, Role, Ty};
use crate::lower::memory::{Access, Nature, Record, Seq, Value};
use crate::lower::opaque::{Code, is_binding};
use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer, give_up, refuse, required};

use proc_macro2::Ident;
use quote::quote;
use std::iter::zip;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, PatIdent, PatSlice, PatTuple, PatTupleStruct, RangeLimits, parse_quote};

/// Shows each pattern that is a name to a closure, which may rewrite it.
pub struct EachName<F>(pub F);

impl<F: FnMut(&mut Pat)> VisitMut for EachName<F> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        if let Pat::Ident(_) = pattern {
            self.0(pattern);
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }
}

/// A copy of the pattern, after `change` has seen each binding.
pub fn with_bindings(pattern: &Pat, mut change: impl FnMut(&mut Pat)) -> Pat {
    let mut copy = pattern.clone();
    let change_binding = |name: &mut Pat| match name {
        Pat::Ident(it) if is_binding(it) => change(name),
        _ => {}
    };
    EachName(change_binding).visit_pat_mut(&mut copy);
    copy
}

pub fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(it) => it.subpat.as_ref().is_some_and(|it| is_rest(&it.1)),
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

pub fn binds_nothing(pattern: &Pat) -> bool {
    let mut count = 0;
    with_bindings(pattern, |_| count += 1);
    count == 0
}

pub fn has_only_ref_bindings(pattern: &Pat) -> bool {
    let mut all = true;
    with_bindings(pattern, |it| {
        all &= matches!(it, Pat::Ident(it) if it.by_ref.is_some())
    });
    all
}

/// Whether it has a `|` with variables in it.
pub fn has_alternatives(pattern: &Pat) -> bool {
    struct Search(bool);
    impl syn::visit::Visit<'_> for Search {
        fn visit_pat_or(&mut self, it: &syn::PatOr) {
            self.0 |= !it.cases.iter().all(binds_nothing);
        }
    }
    let mut search = Search(false);
    syn::visit::Visit::visit_pat(&mut search, pattern);
    search.0
}

pub fn has_ref_mut(pattern: &Pat) -> bool {
    let mut found = false;
    with_bindings(pattern, |it| {
        found |= matches!(it, Pat::Ident(it) if it.by_ref.is_some() && it.mutability.is_some());
    });
    found
}

impl Lowerer {
    /// What a variable of this name is bound to, given the value that was just read.
    pub fn variable(&mut self, name: &Ident, value: Value, mutable: bool) -> Lowered<Value> {
        let stem = name.to_string().replace("r#", "");
        let is_assigned = self.frame.context.assigned.contains(&name.unraw());
        if let Value::Foreign(foreign) = &value {
            if mutable
                && is_assigned
                && foreign.ty.is_none()
                && !self.is_left_to_rustc(name)
                && !self.mixes_with_floats(&parse_quote!(#name))
            {
                let atom = self.scalar(value)?;
                self.doubt(atom, name);
                return self.mutable(&stem, Value::Scalar(atom));
            }
            self.expressions.foreign_variables += usize::from(foreign.nature != Nature::Invariant);
        }
        match value {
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

    /// Brings a variable into scope, with the value that was just read.
    pub fn declare(&mut self, name: &Ident, value: Value, mutable: bool) -> Lowered<()> {
        let bound = self.variable(name, value, mutable)?;
        self.frame.bind(name, bound);
        Ok(())
    }

    /// Binds the variables of a pattern that is known to match.
    pub fn bind(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        match pattern {
            Pat::Ident(it) if is_binding(it) => {
                if let Some((_, inner)) = it.subpat.as_ref().filter(|it| !is_rest(&it.1)) {
                    self.bind(inner, value.clone())?;
                }
                let mutable = it.mutability.is_some();
                if it.by_ref.is_some() {
                    self.frame.bind(&it.ident, Value::reference(mutable, value));
                    return Ok(());
                }
                let value = self.read(value)?;
                self.declare(&it.ident, value, mutable)
            }
            Pat::Paren(it) => self.bind(&it.pat, value),
            Pat::Type(it) => {
                let shape = self.shape(&it.ty);
                let value = self.conform(value, &shape)?;
                self.bind(&it.pat, value)
            }
            _ if binds_nothing(pattern) => Ok(()),
            _ if self.is_outside(&value) => self.bind_foreign(pattern, value),
            Pat::Or(it) => self.bind_alternatives(it, &value),
            _ => (self.parts(pattern, value)?.into_iter())
                .try_for_each(|(part, value)| self.bind(part, value)),
        }
    }

    /// The first alternative that matches gives the variables their values.
    fn bind_alternatives(&mut self, pattern: &syn::PatOr, value: &Value) -> Lowered<()> {
        let mut names = Vec::new();
        with_bindings(&pattern.cases[0], |it| {
            if let Pat::Ident(it) = it {
                names.push(it.clone())
            }
        });
        let values = self.with_exit(&Shape::Unknown, |this, done| {
            for case in &pattern.cases {
                let matches = this.test(case, value.clone())?;
                this.when_possible(matches, |this| {
                    this.scoped(|this| {
                        this.bind(case, value.clone())?;
                        let bound = Vec::from_iter(
                            names
                                .iter()
                                .filter_map(|it| Some(this.frame.variable(&it.ident)?.1.clone())),
                        );
                        let bound = this.read(Value::tuple(bound))?;
                        this.leave(done, bound).map(drop)
                    })
                })?;
            }
            Ok(Value::Never)
        })?;
        let Value::Record(values) = values else {
            return refuse("no alternative of this pattern can match");
        };
        zip(&names, values.fields).try_for_each(|(it, value)| {
            self.declare(
                &it.ident,
                value,
                it.mutability.is_some() && it.by_ref.is_none(),
            )
        })
    }

    /// The position of the variant that the pattern names, if it names one of the record's.
    fn variant_in(&mut self, pattern: &Pat, record: &Record) -> Option<usize> {
        let path = match pattern {
            Pat::Ident(it) => &it.ident.clone().into(),
            Pat::Path(syn::ExprPath {
                path, qself: None, ..
            })
            | Pat::TupleStruct(PatTupleStruct {
                path, qself: None, ..
            })
            | Pat::Struct(syn::PatStruct {
                path, qself: None, ..
            }) => path,
            _ => return None,
        };
        record.kind.as_enum()?;
        let (shape, position) = self.variant_at(path)?;
        shape.kind()?.is(&record.kind).then_some(position)
    }

    /// The pattern and the value, as rustc is to match them.
    fn foreign_pattern(&mut self, pattern: &Pat, value: Value) -> Lowered<(Pat, Code)> {
        let reason = "this pattern names an unmarked type from inside another module";
        let pattern = required(self.rerouted_pattern(pattern), reason)?;
        let scrutinee = match self.settled(value) {
            // A test must leave it where it is.
            Value::Foreign(it) => self.usable(&it),
            other => self.built(other, Role::Opaque),
        };
        Ok((pattern, scrutinee?))
    }

    fn bind_foreign(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        let value = match self.settled(value) {
            Value::Foreign(it)
                if matches!(it.nature, Nature::Held(_)) && !has_only_ref_bindings(pattern) =>
            {
                self.moved(&it)
            }
            other => other,
        };
        let (pattern, scrutinee) = self.foreign_pattern(pattern, value)?;
        let mut names = Vec::<(Ident, Ident, bool)>::new();
        let renamed = with_bindings(&pattern, |binding| {
            let Pat::Ident(it) = binding else { return };
            if let Some((_, fresh, _)) = names.iter().find(|known| known.0 == it.ident) {
                it.ident = fresh.clone();
                return;
            }
            let fresh = self.fresh_name(&it.ident.to_string());
            let name = std::mem::replace(&mut it.ident, fresh.clone());
            names.push((name, fresh, it.mutability.is_some() && it.by_ref.is_none()));
        });
        let bind = |value| quote!(let (#renamed) = (#value) else { ::core::unreachable!() };);
        self.run(scrutinee.map(bind), Role::Opaque);
        for (name, fresh, is_mutable) in names {
            let foreign = self.foreign_variable(&fresh, Nature::Temporary);
            self.declare(&name, Value::Foreign(foreign), is_mutable)?;
        }
        Ok(())
    }

    pub fn test(&mut self, pattern: &Pat, value: Value) -> Lowered<Atom> {
        let compare = |this: &mut Self, comparison, bound: &Expr| {
            if let Value::Record(_) | Value::Seq(_) = this.peeled(value.clone()) {
                let right = this.expr(bound, &Shape::Unknown)?;
                return this.equal(value.clone(), right);
            }
            let left = this.scalar(value.clone())?;
            let right = this.expr(bound, &Shape::Unknown)?;
            let right = this.scalar(right)?;
            this.scalar_operation(Op::Compare(comparison), left, right)
        };
        let variant = match self.peeled(value.clone()) {
            Value::Record(record) => self.variant_in(pattern, &record).map(|it| (record, it)),
            _ => None,
        };
        match pattern {
            Pat::Ident(it) if variant.is_some() && is_binding(it) => give_up(
                it.ident.span(),
                "this variant is named as a variable would be",
            ),
            Pat::Ident(_) | Pat::Path(_) if variant.is_some() => {
                variant.map_or(Ok(Atom::FALSE), |(record, at)| self.is_variant(&record, at))
            }
            Pat::Wild(_) | Pat::Rest(_) => Ok(Atom::TRUE),
            Pat::Ident(it) if self.frame.context.misreads(it) => give_up(
                it.ident.span(),
                "the case of this name does not say whether it is a variable or a constant",
            ),
            Pat::Ident(it) if is_binding(it) => {
                (it.subpat.as_ref()).map_or(Ok(Atom::TRUE), |it| self.test(&it.1, value))
            }
            Pat::Paren(it) => self.test(&it.pat, value),
            Pat::Type(it) => self.test(&it.pat, value),
            _ if self.is_outside(&value) => {
                let (pattern, scrutinee) = self.foreign_pattern(pattern, value.clone())?;
                let plain = with_bindings(&pattern, |binding| {
                    if let Pat::Ident(it) = binding {
                        *binding = it.subpat.take().map_or(parse_quote!(_), |it| *it.1);
                    }
                });

                // A parameter of an inlined function has not been coerced to its type.
                let code = scrutinee.map(|value| match is_text(&plain) {
                    true => {
                        quote!(::core::matches!(::core::convert::identity::<&str>(&#value), #plain))
                    }
                    false => quote!(::core::matches!(#value, #plain)),
                });
                Ok(self.evaluate(code, Ty::Bool))
            }

            Pat::Lit(it) => compare(self, Eq, &Expr::Lit(it.clone())),
            Pat::Path(it) => compare(self, Eq, &Expr::Path(it.clone())),
            Pat::Ident(PatIdent { ident, .. }) => compare(self, Eq, &parse_quote!(#ident)),
            Pat::Range(it) => {
                let upper = match it.limits {
                    RangeLimits::Closed(_) => Le,
                    RangeLimits::HalfOpen(_) => Lt,
                };
                let mut within = |comparison, end: &Option<Box<Expr>>| match end {
                    Some(end) => compare(self, comparison, end),
                    None => Ok(Atom::TRUE),
                };
                let (above, below) = (within(Ge, &it.start)?, within(upper, &it.end)?);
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
                let (len, fixed) = (self.len(&seq), Atom::usize(it.elems.len() - rest));
                let comparison = if rest == 1 { Ge } else { Eq };
                self.out().compare(comparison, len, fixed)
            }
            (Pat::TupleStruct(_) | Pat::Struct(_), Value::Record(record))
                if record.kind.as_enum().is_some() =>
            {
                let position = required(
                    self.variant_in(pattern, &record),
                    "this variant cannot be seen from here",
                )?;
                self.is_variant(&record, position)?
            }
            _ => Atom::TRUE,
        };
        let all_match = |this: &mut Self| {
            let mut all = Atom::TRUE;
            for (part, value) in this.parts(pattern, value)? {
                let matches = this.test(part, value)?;
                all = this.out().op(Op::And, &[all, matches]);
            }
            Ok(Value::Scalar(all))
        };
        let fails = |_: &mut Self| Ok(Value::Scalar(Atom::FALSE));
        let matches = self.decided(has_parts, &Shape::BOOL, all_match, fails)?;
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
        // A variant's fields are matched as a struct's are.
        let mut members = None;
        if let Value::Record(record) = &mut value
            && let Some(it) = record.kind.as_enum().cloned()
        {
            let variant = &it.variants[required(
                self.variant_in(pattern, record),
                "this variant cannot be seen from here",
            )?];
            (record.fields, members) = (
                record.fields[variant.fields.clone()].to_vec(),
                Some(variant.members.clone()),
            );
        }
        let parts: Vec<(&Pat, Value)> = match (pattern, value) {
            (
                Pat::Tuple(PatTuple { elems, .. }) | Pat::TupleStruct(PatTupleStruct { elems, .. }),
                Value::Record(Record { fields, .. }),
            ) => {
                let rest = elems.iter().position(is_rest).unwrap_or(elems.len());
                let front = zip(elems.iter().take(rest), fields.clone());
                let back = zip(elems.iter().skip(rest + 1).rev(), fields.into_iter().rev());
                front.chain(back).collect()
            }
            (Pat::Struct(it), Value::Record(record)) => self.each(&it.fields, |_, it| {
                let field = match &members {
                    Some(members) => members
                        .iter()
                        .position(|own| *own == it.member)
                        .map(|at| &record.fields[at]),
                    None => record.field(&it.member),
                };
                Ok((&*it.pat, own_field(field)?.clone()))
            })?,
            (Pat::Slice(it), Value::Seq(seq)) => self.slice_parts(it, &seq)?,
            _ => return refuse("this pattern is outside the numeric core"),
        };
        let mode = |part| borrow.filter(|_| !resets_binding_mode(part));
        let borrowed = |(part, value): (&'a Pat, Value)| (part, value.borrowed(mode(part)));
        Ok(parts.into_iter().map(borrowed).collect())
    }

    fn slice_parts<'a>(&mut self, it: &'a PatSlice, seq: &Seq) -> Lowered<Vec<(&'a Pat, Value)>> {
        let (len, count) = (self.len(seq), it.elems.len());
        let rest = it.elems.iter().position(is_rest).unwrap_or(count);
        if seq.is_array() && rest == count {
            self.unify_lengths(len, Atom::usize(count));
        }
        self.each(it.elems.iter().enumerate(), |this, (position, part)| {
            let mut index = Atom::usize(position);
            if position == rest {
                let middle = this.out().sub(len, Atom::usize(count - 1));
                let mut middle = this.part(seq, index, middle);
                if seq.is_array() {
                    middle.kind = Kind::Array(this.len(&middle));
                }
                return Ok((part, Value::Seq(middle)));
            }
            if position > rest {
                index = this.out().sub(len, Atom::usize(count - position));
            }
            Ok((part, this.element(seq, index)?))
        })
    }
}

fn is_text(pattern: &Pat) -> bool {
    match pattern {
        Pat::Lit(it) => matches!(it.lit, syn::Lit::Str(_)),
        Pat::Or(it) => it.cases.iter().all(is_text),
        _ => false,
    }
}
