//! Equality and order: of numbers, of what the standard library or a derive compares, and of the user's own.

use crate::ir::{Atom, Comparison, Op, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::{Record, Value};
use crate::lower::types::{RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, Modelled, refuse};
use std::iter::zip;

/// Whether the first is less, equal or greater. Values without an order are none of them.
type Order = [Atom; 3];

fn outside<T>() -> Lowered<T> {
    refuse("comparing this type is outside the numeric core")
}

impl Lowerer {
    fn ordering(&mut self, [less, _, greater]: Order) -> Value {
        let [first, second, third] = [0, 1, 2].map(|it| Atom::Const(Ty::U32, it));
        let rest = self.out().select(greater, third, second);
        let tag = self.out().select(less, first, rest);
        if tag.var().is_some() {
            // A search for a maximum is recognised by its comparison, so that must not hide in the tag.
            self.expressions
                .remember_tests(tag, [(0, less), (2, greater)]);
        }
        Value::of_shape(&Shape::ordering(), vec![Value::Scalar(tag)])
    }

    /// `cmp`, `partial_cmp` or `total_cmp`.
    pub fn compared(&mut self, name: &str, a: Value, b: Value) -> Lowered<Value> {
        let order @ [less, equal, greater] = self.order(name, a, b)?;
        let ordering = self.ordering(order);
        if name != "partial_cmp" {
            return Ok(ordering);
        }
        let at_most = self.out().op(Op::Or, &[less, equal]);
        Ok(Value::option(
            self.out().op(Op::Or, &[at_most, greater]),
            ordering,
        ))
    }

    /// An operator of comparison, on anything but two numbers.
    pub fn comparison(&mut self, sense: Comparison, a: Value, b: Value) -> Lowered<Atom> {
        if let Comparison::Eq | Comparison::Ne = sense {
            let is_equal = self.equal(a, b)?;
            return Ok(if sense == Comparison::Eq {
                is_equal
            } else {
                self.out().not(is_equal)
            });
        }
        let [less, equal, greater] = self.order("partial_cmp", a, b)?;
        Ok(match sense {
            Comparison::Lt => less,
            Comparison::Gt => greater,
            Comparison::Le => self.out().op(Op::Or, &[less, equal]),
            _ => self.out().op(Op::Or, &[greater, equal]),
        })
    }

    pub fn ordering_method(&mut self, record: &Record, name: &str) -> Modelled {
        let [less, equal, greater] = self.order_of(Value::Record(record.clone()))?;
        Ok(Some(Value::Scalar(match name {
            "reverse" => return Ok(Some(self.ordering([greater, equal, less]))),
            "is_lt" => less,
            "is_eq" => equal,
            "is_gt" => greater,
            "is_ge" => self.out().not(less),
            "is_ne" => self.out().not(equal),
            "is_le" => self.out().not(greater),
            _ => return Ok(None),
        })))
    }

    /// What an `Ordering`, or an `Option` of one, says.
    pub fn order_of(&mut self, ordering: Value) -> Lowered<Order> {
        let ordering = match ordering {
            Value::Foreign(_) => self.conform(ordering, &Shape::ordering())?,
            other => other,
        };
        let Value::Record(record) = self.peeled(ordering) else {
            return outside();
        };
        if !record.kind.is_option() {
            return Ok([
                self.is_variant(&record, 0)?,
                self.is_variant(&record, 1)?,
                self.is_variant(&record, 2)?,
            ]);
        }
        match self.option(Value::Record(record))? {
            (Atom::FALSE, _) => Ok([Atom::FALSE; 3]),
            (is_some, payload) => Ok(self
                .order_of(payload)?
                .map(|it| self.out().op(Op::And, &[is_some, it]))),
        }
    }

    fn order(&mut self, name: &str, a: Value, b: Value) -> Lowered<Order> {
        let (a, b) = (self.peeled(a), self.peeled(b));
        if let Shape::Scalar(ty) = self.shape_of(&a) {
            let (a, b) = (self.scalar(a)?, self.scalar_of(b, ty)?);
            if name == "total_cmp" {
                let (less, greater) = (self.precedes(a, b), self.precedes(b, a));
                let differs = self.out().op(Op::Or, &[less, greater]);
                return Ok([less, self.out().not(differs), greater]);
            }
            return Ok([Comparison::Lt, Comparison::Eq, Comparison::Gt]
                .map(|it| self.out().compare(it, a, b)));
        }
        let (trait_name, others) = if name == "cmp" {
            ("Ord", &[][..])
        } else {
            ("PartialOrd", &["lt", "le", "gt", "ge"][..])
        };
        if let Some(own) = self.own_comparison(trait_name, name, others, &a, &b)? {
            return self.order_of(own);
        }
        let mut order = [Atom::FALSE, Atom::TRUE, Atom::FALSE];
        if matches!(&a, Value::Record(it) if it.kind.nominal().is_some_and(|it| it.has_discriminants()))
        {
            return outside();
        }
        for (is_there, a, b) in self.pairs(a, b)? {
            // A later field counts only if those before it are equal.
            let counts = self.out().op(Op::And, &[order[1], is_there]);
            let own = |this: &mut Self| {
                Ok(Value::tuple(
                    this.order(name, a, b)?.map(Value::Scalar).into(),
                ))
            };
            let before = |_: &mut Self| Ok(Value::tuple(order.map(Value::Scalar).into()));
            let [less, equal, greater] =
                self.decided(counts, &Shape::Unknown, own, before)?.atoms()[..]
            else {
                return outside();
            };
            order = [less, equal, greater];
        }
        Ok(order)
    }

    /// The total order of floats, except that NaNs of one sign are equal whatever their payloads.
    fn precedes(&mut self, a: Atom, b: Atom) -> Atom {
        let mut out = self.out();
        let mut tests = |name| [a, b].map(|it| out.method(Ty::Bool, name, &[it]));
        let (negative, nan) = (tests("is_sign_negative"), tests("is_nan"));
        // Where one is a NaN, it lies at the far end of its sign.
        let is_outer = out.select(negative[0], nan[0], nan[1]);
        let less = out.compare(Comparison::Lt, a, b);
        let one_nan = out.op(Op::Xor, &nan);
        let within_sign = out.select(one_nan, is_outer, less);
        let signs_differ = out.op(Op::Xor, &negative);
        out.select(signs_differ, negative[0], within_sign)
    }

    pub fn equal(&mut self, a: Value, b: Value) -> Lowered<Atom> {
        let (a, b) = (self.peeled(a), self.peeled(b));
        if matches!(
            (self.shape_of(&a), self.shape_of(&b)),
            (Shape::Scalar(_), Shape::Scalar(_))
        ) {
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            return self.scalar_operation(Op::Compare(Comparison::Eq), a, b);
        }
        let b = match b {
            Value::Foreign(it)
                if matches!(&a, Value::Record(a) if a.kind.as_enum().is_some())
                    && it.ty.is_some() =>
            {
                let borrowed = self.adopt(it.borrowed(false), &self.shape_of(&a).shared())?;
                self.peeled(borrowed)
            }
            other => other,
        };
        if let Some(own) = self.own_comparison("PartialEq", "eq", &["ne"], &a, &b)? {
            return self.scalar_of(own, Ty::Bool);
        }
        if let (Value::Seq(first), Value::Seq(_)) = (&a, &b)
            && self
                .len(first)
                .as_usize()
                .is_none_or(|len| len > LONGEST_UNROLLED || !first.is_array())
        {
            let text = "this.len() == a.len() && this.iter().zip(a).all(|(x, y)| x == y)";
            let is_equal = self.in_rust(text, a.shared(), &[b.shared()], &Shape::BOOL)?;
            return self.scalar(is_equal);
        }
        let mut all = Atom::TRUE;
        for (is_there, a, b) in self.pairs(a, b)? {
            let is_number = matches!(self.shape_of(&a), Shape::Scalar(_));
            if is_number && is_there == Atom::TRUE {
                let is_equal = self.equal(a, b)?;
                all = self.out().op(Op::And, &[all, is_equal]);
                continue;
            }
            let counts = self.out().op(Op::And, &[all, is_there]);
            let own = |this: &mut Self| this.equal(a, b).map(Value::Scalar);
            let so_far = self.decided(counts, &Shape::BOOL, own, |_| Ok(Value::Scalar(all)))?;
            all = self.scalar(so_far)?;
        }
        Ok(all)
    }

    /// The result of the type's own method, unless the comparison is derived or the standard library's.
    fn own_comparison(
        &mut self,
        trait_name: &str,
        name: &str,
        others: &[&str],
        a: &Value,
        b: &Value,
    ) -> Modelled {
        let shape = self.shape_of(a);
        if shape
            .nominal()
            .is_none_or(|it| it.derives(trait_name) && self.fits(&shape, &self.shape_of(b)))
        {
            return Ok(None);
        }
        if others.iter().any(|it| {
            self.candidates(it, &shape)
                .iter()
                .any(|it| it.0.implements(trait_name))
        }) {
            return outside();
        }
        let mut candidates = self.candidates(name, &shape);
        candidates.retain(|it| it.0.is_unread() || it.0.implements(trait_name));
        let call = Call::of(
            vec![a.clone().shared(), b.clone().shared()],
            &Shape::Unknown,
        );
        self.call_member(candidates, call).map(Some)
    }

    /// The parts that are compared in turn, each with whether both values have it if all before are equal.
    fn pairs(&mut self, a: Value, b: Value) -> Lowered<Vec<(Atom, Value, Value)>> {
        match (a, b) {
            (Value::Record(a), Value::Record(b))
                if a.kind.is(&b.kind) && !a.kind.is_indirect() && !a.kind.is_recursive() =>
            {
                let mut pairs = Vec::new();
                for (position, (x, y)) in zip(&a.fields, &b.fields).enumerate() {
                    let is_there = match a.kind {
                        RecordKind::Enum(_) if self.has_field(&b, position)? == Atom::FALSE => {
                            Atom::FALSE
                        }
                        _ => self.has_field(&a, position)?,
                    };
                    pairs.extend(
                        (is_there != Atom::FALSE).then(|| (is_there, x.clone(), y.clone())),
                    );
                }
                // `Err` has the lower tag, and is the greater.
                if a.kind.is_fallible() && !a.kind.is_option() {
                    (pairs[0].1, pairs[0].2) = (pairs[0].2.clone(), pairs[0].1.clone());
                }
                Ok(pairs)
            }
            (Value::Seq(a), Value::Seq(b)) if a.kind == b.kind && a.is_array() => {
                match self.len(&a).as_usize() {
                    Some(len @ ..=LONGEST_UNROLLED) => self
                        .each((0..len).map(Atom::usize), |this, at| {
                            Ok((Atom::TRUE, this.element(&a, at)?, this.element(&b, at)?))
                        }),
                    _ => outside(),
                }
            }
            _ => outside(),
        }
    }
}

const LONGEST_UNROLLED: usize = 16;
