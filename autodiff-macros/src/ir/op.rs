//! The operations on scalars.

use super::{Atom, Primitive, Ty};

/// On lanes an operation works lane by lane, and a scalar operand serves all of them.
///
/// Integer operators other than `/` and `%` wrap, as they do in a release build. So they can be moved
/// out of the branch or loop that kept them from overflowing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Not,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Compare(Comparison),
    /// The second operand if the first holds, else the third.
    Select,
    /// To the type of the variable that it defines.
    Cast,
    /// How many integers lie in `first..second`, as a `usize`.
    Distance,
    Method(&'static Primitive),
    /// Takes the primitive's operands, its result, and a step for each further differentiation.
    Slope(Slope),
    /// A derivative times a factor. It is zero if the derivative is, whatever the factor.
    /// Where the factor is a derivative too, `either` lets its zero win as well.
    Scale {
        either: bool,
    },
    /// A derivative times a factor, where the derivative is known not to be zero.
    Stretch,
    /// A copy without a derivative.
    Detach,
    /// The first operand, with the derivative of the second.
    Graft,
    Pack,
    /// One scalar in every lane.
    Splat,
    /// The lanes added up, in any order.
    Sum,
    /// Whether any lane is not zero.
    Nonzero,
    Lane(usize),
    /// A copy of lanes that LLVM must make as one vector, however they are taken apart afterwards.
    Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

/// A partial derivative of a primitive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slope {
    pub primitive: &'static Primitive,
    pub operand: usize,
    /// The slope is a function of the operands and the result; it is differentiated by these.
    /// Each has a step, by which the derivative is multiplied.
    pub further: Vec<usize>,
}

impl Op {
    pub fn may_panic(&self, operand: Ty, args: &[Atom]) -> bool {
        let positive = |atom: &Atom| atom.as_int().is_some_and(|value| value > 0);
        match self {
            Op::Div | Op::Rem => operand.is_int() && !positive(&args[1]),
            Op::Method(primitive) => primitive.may_panic() && operand.is_int(),
            _ => false,
        }
    }

    /// Whether it multiplies, and needs no test for a zero derivative.
    pub fn is_plain_product(&self, args: &[Atom]) -> bool {
        match self {
            Op::Scale { .. } => (args[1].as_float()).is_some_and(|it| it.is_finite() && it != 0.0),
            _ => matches!(self, Op::Mul | Op::Stretch),
        }
    }

    /// Whether it has a form on lanes that costs about one call of the library.
    pub fn is_approximate(&self) -> bool {
        match self {
            Op::Method(primitive) => primitive.is_approximate,
            Op::Slope(it) => {
                it.primitive.is_approximate
                    && it.primitive.has_costly_slope()
                    && it.further.is_empty()
            }
            _ => false,
        }
    }

    /// Whether computing it again costs more than storing and loading it.
    pub fn is_costly(&self) -> bool {
        match self {
            Op::Method(primitive) => primitive.costly,
            Op::Slope(slope) => slope.primitive.has_costly_slope(),
            _ => false,
        }
    }
}

impl Comparison {
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Lt => left < right,
            Comparison::Le => left <= right,
            Comparison::Gt => left > right,
            Comparison::Ge => left >= right,
            Comparison::Eq => left == right,
            Comparison::Ne => left != right,
        }
    }
}

impl Slope {
    /// The first-order partial by this operand.
    pub fn first(primitive: &'static Primitive, operand: usize) -> Slope {
        Slope {
            primitive,
            operand,
            further: Vec::new(),
        }
    }

    /// The runtime's name for the first-order slope.
    pub fn function(&self) -> String {
        let name = self.primitive.name;
        match self.primitive.slopes().len() {
            1 => name.into(),
            _ => format!("{name}_{}", self.operand),
        }
    }

    pub fn is_step(&self, position: usize) -> bool {
        position > self.primitive.arity
    }

    /// Whether it reads this operand; the result and the steps follow the primitive's own.
    pub fn reads(&self, position: usize) -> bool {
        let letter = match position {
            _ if self.is_step(position) => return true,
            _ if position == self.primitive.arity => 'y',
            0 => 'a',
            _ => 'b',
        };
        self.primitive.slopes()[self.operand].contains(letter)
    }
}
