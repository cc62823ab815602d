//! The derivative of one operation, in the form that both modes use.
//!
//! Forward mode applies each factor to the operand's tangent, and reverse mode to the result's
//! adjoint. The slopes themselves are the runtime's.

use crate::ir::{Atom, Behaviour, Builder, Expr, Op, Primitive, Slope, Stmt, Ty};

#[derive(Clone)]
pub enum Factor {
    One,
    MinusOne,
    Times {
        factor: Atom,
        either: bool,
    },
    /// Minus the product of these, which are applied in turn because that may be out of range.
    MinusBoth(Atom, Atom),
    /// A higher partial and its operands. The one at this position is a step, which takes the
    /// derivative, for the same reason.
    Step(Slope, Vec<Atom>, usize),
    /// One if the condition has this value, else nothing: not even a NaN passes.
    When(Atom, bool),
    /// One, from one float type to the other.
    Convert,
}

/// The positions of the operands that a derivative is taken by. A square has one.
pub fn operands<'a>(op: &'a Op, args: &'a [Atom]) -> impl Iterator<Item = (usize, Atom)> + 'a {
    let count = if is_square(op, args) { 1 } else { args.len() };
    let operands = args.iter().copied().enumerate().take(count);
    operands.filter(|&(position, _)| passes_derivative(op, position))
}

fn is_square(op: &Op, args: &[Atom]) -> bool {
    *op == Op::Mul && args[0] == args[1]
}

/// Whether the operation's float result can vary smoothly with this operand.
fn passes_derivative(op: &Op, position: usize) -> bool {
    match op {
        Op::Detach => false,
        Op::Graft => position == 1,
        Op::Method(primitive) => primitive.behaviour != Behaviour::Flat,
        Op::Slope(slope) => slope.reads(position),
        _ => true,
    }
}

/// The partial derivative of `result = op(args)` by the operand at `position`.
pub fn factor(out: &mut Builder, result: Atom, op: &Op, args: &[Atom], position: usize) -> Factor {
    let times = |factor| Factor::Times {
        factor,
        either: false,
    };
    if is_square(op, args) {
        return times(out.add(args[0], args[0]));
    }
    let slope = |out, it| first_slope(out, Slope::first(it, position), args, result);
    match op {
        Op::Neg => Factor::MinusOne,
        Op::Sub if position == 1 => Factor::MinusOne,
        Op::Mul => times(args[1 - position]),
        Op::Div => {
            let reciprocal = out.op(Op::Method(Primitive::RECIP), &args[1..]);
            match position {
                0 => times(reciprocal),
                _ => Factor::MinusBoth(reciprocal, result),
            }
        }
        Op::Rem => times(slope(out, Primitive::REM)),
        Op::Select => Factor::When(args[0], position == 1),
        Op::Cast => Factor::Convert,
        Op::Scale { either } => Factor::Times {
            factor: args[1 - position],
            either: *either || position == 1,
        },
        Op::Method(primitive) => match primitive.behaviour {
            Behaviour::MulAdd if position == 2 => Factor::One,
            Behaviour::MulAdd => times(args[1 - position]),
            // A square root has half the range, so this square fits, and the derivative is multiplied once.
            Behaviour::Reciprocal if is_root(out, args[0]) => {
                let square = out.mul(result, result);
                times(out.op(Op::Neg, &[square]))
            }
            Behaviour::Reciprocal => Factor::MinusBoth(result, result),
            Behaviour::Choice => {
                let weight = first_slope(out, Slope::first(primitive, 0), args, result);
                Factor::When(out.is_nonzero(weight), position == 0)
            }
            _ => times(slope(out, primitive)),
        },
        Op::Slope(slope) if slope.is_step(position) => {
            Factor::Step(slope.clone(), args.to_vec(), position)
        }
        Op::Slope(lower) => {
            let (mut slope, ty) = (lower.clone(), out.symbols.ty(result));
            slope.further.push(position);
            let (position, args) = (args.len(), [args, &[Atom::float(ty, 1.0)]].concat());
            match slope.primitive.is_like_a_power() {
                true => Factor::Step(slope, args, position),
                false => times(out.typed(ty, Op::Slope(slope), &args)),
            }
        }
        _ => Factor::One,
    }
}

/// It looks only at recent statements, so that a long block takes linear time. A miss costs one product.
fn is_root(out: &Builder, atom: Atom) -> bool {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Let(var, Expr::Op(Op::Method(it), _)) if it.name == "sqrt" && atom == (*var).into());
    out.block.iter().rev().take(256).any(is_it)
}

fn first_slope(out: &mut Builder, slope: Slope, args: &[Atom], result: Atom) -> Atom {
    // What the slope does not read need not be kept for it.
    let args = args.iter().chain([&result]).enumerate();
    let args = args.map(|(position, &arg)| match slope.reads(position) {
        true => arg,
        false => Atom::zero(out.symbols.ty(arg)),
    });
    let args: Vec<Atom> = args.collect();
    out.typed(out.symbols.ty(result), Op::Slope(slope), &args)
}

impl Factor {
    /// The derivative times this factor, as a value of type `ty`.
    pub fn apply(self, out: &mut Builder, derivative: Atom, ty: Ty) -> Atom {
        let nothing = Atom::empty_sum(ty);
        match self {
            Factor::One => derivative,
            Factor::MinusOne => out.op(Op::Neg, &[derivative]),
            Factor::Times { factor, either } => out.op(Op::Scale { either }, &[derivative, factor]),
            Factor::MinusBoth(first, second) => {
                let scale = Op::Scale { either: false };
                let partway = out.op(scale.clone(), &[derivative, first]);
                let product = out.op(scale, &[partway, second]);
                out.op(Op::Neg, &[product])
            }
            Factor::Step(slope, mut args, position) => {
                args[position] = derivative;
                out.typed(ty, Op::Slope(slope), &args)
            }
            Factor::When(condition, true) => out.select(condition, derivative, nothing),
            Factor::When(condition, false) => out.select(condition, nothing, derivative),
            Factor::Convert => out.typed(ty, Op::Cast, &[derivative]),
        }
    }
}
