//! Operations whose result is known without running them. No fold changes a bit of a value.

use super::{Atom, Comparison, Op, Symbols, Ty};

/// The result of `op`, of type `ty`, if it is a constant or one of the operands.
pub fn fold(symbols: &Symbols, ty: Ty, op: &Op, args: &[Atom]) -> Option<Atom> {
    let keeps_width = |it: &Atom| !ty.is_wide() || symbols.ty(*it) == ty;
    fold_any(symbols, ty, op, args).filter(keeps_width)
}

fn fold_any(symbols: &Symbols, ty: Ty, op: &Op, args: &[Atom]) -> Option<Atom> {
    match (op, args) {
        (Op::Copy, &[only]) => Some(only),
        (Op::Cast, &[only]) if symbols.ty(only) == ty => Some(only),
        (Op::Detach, &[only @ Atom::Const(..)]) => Some(only),
        (Op::Select, &[condition, then, otherwise]) => match condition.as_int() {
            Some(holds) => Some(if holds == 1 { then } else { otherwise }),
            None if then == otherwise => Some(then),
            None => ((then, otherwise) == (Atom::TRUE, Atom::FALSE)).then_some(condition),
        },
        (Op::Pack, &[first @ Atom::Const(_, bits), ..]) if args.iter().all(|&it| it == first) => {
            Some(Atom::Const(ty, bits))
        }
        (Op::Slope(it), _) if args[it.primitive.arity + 1..].iter().any(|it| it.is_zero()) => {
            Some(Atom::empty_sum(ty))
        }
        (Op::Lane(_), &[Atom::Const(_, bits)]) => Some(Atom::Const(ty, bits)),
        _ => match symbols.ty(args[0]) {
            Ty::Float(_) | Ty::Lanes(..) => fold_float(ty, op, args),
            Ty::Int(_) | Ty::Bool => fold_integer(ty, op, args),
            Ty::Unknown(_) if args.iter().all(|arg| arg.as_int().is_some()) => {
                fold_integer(ty, op, args)
            }
            _ => None,
        },
    }
}

fn fold_float(ty: Ty, op: &Op, args: &[Atom]) -> Option<Atom> {
    let (first, second) = (args[0], *args.get(1).unwrap_or(&args[0]));
    let (left, right) = (first.as_float(), second.as_float());
    let is_empty_sum =
        |value: Option<f64>| value.is_some_and(|it| it == 0.0 && it.is_sign_negative());
    // One operation in `f64`, rounded to `f32`, is that operation in `f32`.
    let value = match (op, left, right) {
        (Op::Scale { .. }, Some(0.0), _) | (Op::Scale { either: true }, _, Some(0.0)) => -0.0,
        (Op::Add, Some(a), Some(b)) => a + b,
        (Op::Sub, Some(a), Some(b)) => a - b,
        (Op::Mul | Op::Scale { .. } | Op::Stretch, Some(a), Some(b)) => a * b,
        (Op::Div, Some(a), Some(b)) => a / b,
        (Op::Neg, Some(a), _) => -a,
        (Op::Cast, Some(a), _) if ty.lane().is_float() => a,
        (Op::Compare(comparison), Some(a), Some(b)) => {
            return Some(Atom::bool(comparison.holds(a, b)));
        }
        (Op::Add, ..) if is_empty_sum(left) => return Some(second),
        (Op::Add, ..) if is_empty_sum(right) => return Some(first),
        (Op::Mul | Op::Div | Op::Scale { .. } | Op::Stretch, _, Some(1.0)) => return Some(first),
        (Op::Mul | Op::Scale { .. } | Op::Stretch, Some(1.0), _) if ty.is_float() => {
            return Some(second);
        }
        _ => return None,
    };
    (!value.is_nan()).then(|| Atom::float(ty, value))
}

fn fold_integer(ty: Ty, op: &Op, args: &[Atom]) -> Option<Atom> {
    let (first, second) = (args[0], *args.get(1).unwrap_or(&args[0]));
    let (Some(a), Some(b)) = (first.as_int(), second.as_int()) else {
        return identity(ty, op, first, second);
    };
    let value = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.checked_mul(b)?,
        Op::Div => a.checked_div(b)?,
        Op::Rem => a.checked_rem(b)?,
        Op::Neg => -a,
        Op::Not if ty == Ty::Bool => 1 - a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl if (0..31).contains(&b) => a << b,
        Op::Shr if (0..8).contains(&b) => a >> b,
        Op::Compare(comparison) => comparison.holds(a, b).into(),
        Op::Distance => (b - a).max(0),
        Op::Cast if ty.is_float() && a.abs() < 1 << 53 => return Some(Atom::float(ty, a as f64)),
        Op::Cast if !ty.is_float() => a,
        Op::Method(primitive) if primitive.name == "min" => a.min(b),
        Op::Method(primitive) if primitive.name == "saturating_add" => a + b,
        Op::Method(primitive) if primitive.name == "max" => a.max(b),
        Op::Method(primitive) if primitive.name == "div_ceil" && b > 0 => (a + b - 1) / b,
        _ => return None,
    };
    let fits = match ty {
        // The target's pointers may be narrower than ours.
        Ty::Int(int) if int.bits.is_none() => {
            i32::try_from(value).is_ok() && int.wrap(value) == value
        }
        Ty::Int(int) => int.wrap(value) == value,
        _ => (0..128).contains(&value),
    };
    fits.then_some(Atom::Const(ty, value))
}

fn identity(ty: Ty, op: &Op, first: Atom, second: Atom) -> Option<Atom> {
    let boolean = ty == Ty::Bool;
    Some(match (op, first.as_int(), second.as_int()) {
        (Op::Add | Op::Sub | Op::Or | Op::Shl | Op::Shr, _, Some(0)) => first,
        (Op::Mul | Op::Div, _, Some(1)) | (Op::Mul | Op::And, Some(0), _) => first,
        (Op::Add | Op::Or, Some(0), _) | (Op::Mul, Some(1), _) => second,
        (Op::Mul | Op::And, _, Some(0)) => second,
        (Op::And, _, Some(1)) | (Op::Or, Some(1), _) if boolean => first,
        (Op::And, Some(1), _) | (Op::Or, _, Some(1)) if boolean => second,
        (Op::Sub | Op::Distance, ..) if first == second => Atom::zero(ty),
        (Op::Distance, Some(0), _) if first == Atom::usize(0) => second,
        (Op::Compare(Comparison::Le), ..) if first == Atom::usize(0) => Atom::TRUE,
        (Op::Compare(comparison), ..) if first == second => Atom::bool(comparison.holds(0, 0)),
        (Op::Method(primitive), ..)
            if first == second && ["min", "max"].contains(&primitive.name) =>
        {
            first
        }
        _ => return None,
    })
}
