//! A value that is one of several forms, as read from a [`Union`](super::Union).
//!
//! The choice moves inward as far as it can. One of two slices is a slice, each element of which is
//! one of two places, so code that uses it is lowered once and nothing is copied.

use super::{Access, Extent, Layout, Record, Seq, Value};
use crate::ir::{Atom, Block, Comparison, Expr, Stmt};
use crate::lower::types::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, refuse};

impl Value {
    /// The tag of its outermost choice, and the values that the tag can have.
    pub fn choice(&self) -> Option<(Atom, Vec<usize>)> {
        match self {
            Value::OneOf(tag, cases) => Some((*tag, cases.iter().map(|it| it.0).collect())),
            Value::Seq(Seq {
                element: Layout::Chosen(tag, lists),
                ..
            }) => Some((*tag, lists.iter().map(|it| it.0).collect())),
            Value::Ref { to, .. } => to.choice(),
            Value::Record(record) => record.fields.iter().find_map(Value::choice),
            _ => None,
        }
    }

    /// The value where the tag is known to be `case`.
    pub fn in_case(&self, tag: Atom, case: usize) -> Value {
        match self {
            Value::OneOf(own, cases) if *own == tag => {
                let found = cases.iter().find(|it| it.0 == case);
                found.map_or(Value::Never, |it| it.1.clone())
            }
            Value::Seq(
                seq @ Seq {
                    element: Layout::Chosen(own, lists),
                    ..
                },
            ) if *own == tag => {
                let Some((_, list)) = lists.iter().find(|it| it.0 == case) else {
                    return Value::Never;
                };
                let (element, outer) = (list.element.clone(), list.outer.clone());
                Value::Seq(Seq {
                    element,
                    outer,
                    ..seq.clone()
                })
            }
            Value::Ref { mutable, to } => Value::reference(*mutable, to.in_case(tag, case)),
            Value::Record(record) => Value::Record(Record {
                fields: record
                    .fields
                    .iter()
                    .map(|it| it.in_case(tag, case))
                    .collect(),
                ..record.clone()
            }),
            other => other.clone(),
        }
    }
}

impl Lowerer {
    /// Branches on the tag. What is left after the other cases is the last.
    pub fn by_case(
        &mut self,
        tag: Atom,
        cases: &[usize],
        hint: &Shape,
        lower: &mut dyn FnMut(&mut Self, usize) -> Lowered<Value>,
    ) -> Lowered<Value> {
        match cases {
            [] => Ok(Value::Never),
            &[only] => lower(self, only),
            &[first, ref rest @ ..] => {
                let is_first = self.out().compare(Comparison::Eq, tag, Atom::usize(first));
                let then = self.nested(|this| lower(this, first))?;
                let otherwise = self.nested(|this| this.by_case(tag, rest, hint, lower))?;
                self.merge(is_first, then, otherwise, hint)
            }
        }
    }

    /// Lowers the code once for each form that the value may have.
    pub fn for_each_form(
        &mut self,
        value: Value,
        hint: &Shape,
        lower: &mut dyn FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let value = self.resolved(value);
        let (Value::OneOf(..), Some((tag, cases))) = (&value, value.choice()) else {
            return if value.is_never() {
                Ok(value)
            } else {
                lower(self, value)
            };
        };
        self.by_case(tag, &cases, hint, &mut |this, case| {
            this.for_each_form(value.in_case(tag, case), hint, lower)
        })
    }

    /// The choice moved one level in, if its forms are alike on the outside.
    pub fn distributed(&mut self, tag: Atom, cases: &[(usize, Value)]) -> Option<Value> {
        let settle = |(case, value): &(usize, Value)| (*case, self.settled(value.clone()));
        let cases = Vec::from_iter(cases.iter().map(settle).filter(|it| !it.1.is_never()));
        let parts = |part: &dyn Fn(&Value) -> Option<Value>| {
            let parts = cases
                .iter()
                .map(|(case, value)| Some((*case, part(value)?)));
            Some(one_of(tag, parts.collect::<Option<_>>()?))
        };
        match &cases[..] {
            [] => Some(Value::Never),
            [(_, only)] => Some(only.clone()),
            [(_, Value::Ref { mutable, .. }), ..] => {
                let to = parts(&|it| match it {
                    Value::Ref { to, .. } => Some((**to).clone()),
                    _ => None,
                });
                Some(Value::reference(*mutable, to?))
            }
            [(_, first @ Value::Record(record)), ..] => {
                let is_alike =
                    |it: &(usize, Value)| self.fits(&self.shape_of(first), &self.shape_of(&it.1));
                cases.iter().all(is_alike).then_some(())?;
                let field = |position| {
                    parts(&|it| match it {
                        Value::Record(it) => it.fields.get(position).cloned(),
                        _ => None,
                    })
                };
                let fields = (0..record.fields.len()).map(field).collect::<Option<_>>()?;
                Some(Value::Record(Record {
                    fields,
                    origin: None,
                    ..record.clone()
                }))
            }
            [(_, Value::Seq(_)), ..] => self.chosen_list(tag, &cases).map(Value::Seq),
            [.., (_, Value::Scalar(last))] => cases
                .iter()
                .rev()
                .skip(1)
                .try_fold(*last, |others, (case, value)| {
                    let &Value::Scalar(own) = value else {
                        return None;
                    };
                    self.unify(self.ty(own), self.ty(others)).ok()?;
                    let is_it = self.out().compare(Comparison::Eq, tag, Atom::usize(*case));
                    Some(self.out().select(is_it, own, others))
                })
                .map(Value::Scalar),
            _ => None,
        }
    }

    fn chosen_list(&mut self, tag: Atom, cases: &[(usize, Value)]) -> Option<Seq> {
        let lists = cases
            .iter()
            .map(|(case, value)| Some((*case, value.as_seq()?.clone())));
        let lists: Vec<(usize, Seq)> = lists.collect::<Option<_>>()?;
        let numbers = Vec::from_iter(lists.iter().map(|it| it.0));
        let mut extent = |this: &mut Self, case| {
            let list = lists
                .iter()
                .find(|it| it.0 == case)
                .map(|it| this.slice_of(&it.1));
            let ends = list.into_iter().flat_map(|it| [it.start, this.len(&it)]);
            Ok(Value::tuple(ends.map(Value::Scalar).collect()))
        };
        let [start, len] = self
            .by_case(tag, &numbers, &Shape::Unknown, &mut extent)
            .ok()?
            .atoms()[..]
        else {
            return None;
        };
        let kind = Some(lists[0].1.kind).filter(|kind| lists.iter().all(|it| it.1.kind == *kind));
        Some(Seq {
            kind: kind.unwrap_or(Kind::Slice),
            element: Layout::Chosen(tag, lists),
            outer: Vec::new(),
            start,
            len: Extent::Known(if let Some(Kind::Array(len)) = kind {
                len
            } else {
                len
            }),
            // The lists may change once the borrow has ended, so a clone must copy them.
            access: Access::Mutable,
            whole: false,
        })
    }

    /// The index counts from the start of the storage, whichever list was chosen.
    pub fn chosen_element(
        &mut self,
        tag: Atom,
        lists: &[(usize, Seq)],
        index: Atom,
    ) -> Lowered<Value> {
        let cases = self.each(lists, |this, (case, list)| {
            let storage = Seq {
                start: ZERO,
                len: Extent::Known(ZERO),
                ..list.clone()
            };
            Ok((*case, this.element(&storage, index)?))
        })?;
        Ok(one_of(tag, cases))
    }

    /// A temporary that a branch lends out, as in `if c { &[a, b] } else { .. }`, is declared before the `if`.
    pub fn extend_temporary(&mut self, branch: &mut Block, lent: &Value) -> Lowered<()> {
        let mut extend = |part: &Value| self.extend_temporary(branch, part);
        match lent {
            Value::Record(record) if !matches!(record.kind, RecordKind::Enum(_)) => {
                record.fields.iter().try_for_each(extend)
            }
            Value::OneOf(_, cases) => cases.iter().try_for_each(|it| extend(&it.1)),
            Value::Seq(seq) => match &seq.element {
                Layout::Chosen(_, lists) => lists
                    .iter()
                    .try_for_each(|it| extend(&Value::Seq(it.1.clone()))),
                Layout::Late(late, room) => {
                    let declares =
                        |it: &Stmt| matches!(it, Stmt::Declare(mem) if *mem == late.anchor);
                    match (branch.iter().position(declares), room) {
                        (None, _) => {}
                        (Some(_), Some(Atom::Const(..))) if self.only_makes_table(branch, seq) => {
                            self.block.append(branch)
                        }
                        (Some(at), Some(Atom::Const(..))) => self.push(branch.remove(at)),
                        _ => return refuse("a branch lends out a vector that it has made"),
                    }
                    Ok(())
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Whether the code is like `&[0.5, 1.0 / 3.0]`, which can be run before the `if`, and so before any loop.
    pub fn only_makes_table(&self, code: &[Stmt], list: &Seq) -> bool {
        list.access == Access::Frozen
            && code.iter().all(|stmt| match stmt {
                Stmt::Declare(_) | Stmt::Let(_, Expr::Literal(_)) => true,
                Stmt::Let(var, Expr::Op(..)) => self.types.is_float(self.symbols.ty(*var)),
                Stmt::Store(place, _) => list.element.mems().contains(&place.mem),
                _ => false,
            })
    }
}

fn one_of(tag: Atom, mut cases: Vec<(usize, Value)>) -> Value {
    cases.retain(|it| !it.1.is_never());
    match cases.len() {
        0 | 1 => cases.pop().map_or(Value::Never, |it| it.1),
        _ => Value::OneOf(tag, cases),
    }
}
