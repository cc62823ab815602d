//! Rewrites of one operation that look at how its operands were made.
//!
//! Precondition: the new form has the same value for all operands. So floats are never regrouped,
//! and only indices are expanded as polynomials.

use super::Simplify;
use crate::ir::{Atom, Block, Expr, Op, Primitive, Ty, Var};
use std::collections::BTreeMap;

/// Each product of variables, sorted, with its coefficient.
type Polynomial = BTreeMap<Vec<Var>, i128>;

impl Simplify<'_> {
    pub(super) fn rewritten(&mut self, var: Var, expr: Expr, out: &mut Block) -> Expr {
        let Expr::Op(op, args) = &expr else {
            return expr;
        };
        let ty = self.symbols.ty(var);
        let made = |position: usize| args.get(position).and_then(|&it| self.definition(it));
        let operation = |op: Op, args: &[Atom]| Expr::Op(op, args.to_vec());
        match (op, made(0), made(1)) {
            (Op::Neg, Some((Op::Neg, &[inner])), _) | (Op::Not, Some((Op::Not, &[inner])), _) => {
                Expr::copy(inner)
            }
            (Op::Lane(lane), Some((Op::Pack, lanes)), _) => Expr::copy(lanes[*lane]),
            (Op::Select, ..) => operation(Op::Select, &[self.decided(args[0]), args[1], args[2]]),
            (Op::Method(it), ..) if it.name == "powi" && args[1].as_int() == Some(2) => {
                operation(Op::Mul, &[args[0], args[0]])
            }
            (Op::Method(it), Some((Op::Method(inner), parts)), _)
                if it.name == "min" && it == inner && ty.is_int() && parts.contains(&args[1]) =>
            {
                Expr::copy(args[0])
            }
            (Op::Div, ..) if args[0].as_float() == Some(1.0) && ty.is_float() => {
                operation(Op::Method(Primitive::RECIP), &args[1..])
            }
            // Spelt out, these slopes share one division among themselves, the primal and every order.
            (Op::Slope(it), ..) if it.further.is_empty() => {
                let mut reciprocal = |position: usize| {
                    self.compute(Op::Method(Primitive::RECIP), &[args[position]], out)
                };
                match it.function().as_str() {
                    "exp" => Expr::copy(args[1]),
                    "ln" => Expr::copy(reciprocal(0)),
                    "sqrt" => operation(Op::Mul, &[Atom::float(ty, 0.5), reciprocal(1)]),
                    _ => expr,
                }
            }
            // With the sign outside, `s·a` and `s·(-a)` are one product.
            (Op::Scale { .. }, Some((Op::Neg, &[derivative])), _) => {
                let product = self.compute(op.clone(), &[derivative, args[1]], out);
                operation(Op::Neg, &[product])
            }
            (Op::Sub, ..) if ty == Ty::USIZE => self.difference(args).map_or(expr, Expr::copy),
            (Op::Cast, Some((Op::Cast, &[inner])), _)
                if ty.is_int()
                    && self.symbols.ty(inner) == ty
                    && is_as_wide(self.symbols.ty(args[0]), ty) =>
            {
                Expr::copy(inner)
            }
            _ => expr,
        }
    }

    /// The length of a range such as `i * n..(i + 1) * n`, if that is one variable or a constant.
    fn difference(&self, args: &[Atom]) -> Option<Atom> {
        let difference = self.polynomial(&Op::Sub, args, 4)?;
        match Vec::from_iter(difference).as_slice() {
            [] => Some(Atom::usize(0)),
            [(product, coefficient)] => match (product.as_slice(), coefficient) {
                ([], _) => usize::try_from(*coefficient).ok().map(Atom::usize),
                (&[var], 1) => Some(var.into()),
                _ => None,
            },
            _ => None,
        }
    }

    fn polynomial(&self, op: &Op, args: &[Atom], depth: usize) -> Option<Polynomial> {
        let expand = |atom: Atom| match (atom, self.definition(atom)) {
            (Atom::Const(_, value), _) => Some(Polynomial::from([(Vec::new(), value)])),
            (_, Some((op @ (Op::Add | Op::Sub | Op::Mul), args))) if depth > 0 => {
                self.polynomial(op, args, depth - 1)
            }
            (Atom::Var(var), _) => Some(Polynomial::from([(vec![var], 1)])),
        };
        let (left, right) = (expand(args[0])?, expand(args[1])?);
        let mut result = Polynomial::new();
        let mut add = |product: Vec<Var>, coefficient: i128| {
            let sum = result.entry(product).or_default();
            sum.checked_add(coefficient).map(|it| *sum = it)
        };
        if *op == Op::Mul {
            for ((a, x), (b, y)) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let mut product = [&a[..], &b[..]].concat();
                product.sort();
                add(product, x.checked_mul(*y)?)?;
            }
        } else {
            let sign = if *op == Op::Sub { -1 } else { 1 };
            left.into_iter().try_for_each(|(it, x)| add(it, x))?;
            right
                .into_iter()
                .try_for_each(|(it, y)| add(it, y.checked_mul(sign)?))?;
        }
        result.retain(|_, coefficient| *coefficient != 0);
        (result.len() <= 16).then_some(result)
    }
}

fn is_as_wide(middle: Ty, outer: Ty) -> bool {
    match (middle, outer) {
        (Ty::Int(middle), Ty::Int(outer)) => {
            middle.bits == outer.bits || middle.bits.unwrap_or(32) >= outer.bits.unwrap_or(64)
        }
        _ => false,
    }
}
