//! A dual number that remembers where it stopped being finite.

use super::notes::{self, Kind, NoteId, note};
use crate::check::differences::{LARGEST_STEP, scale_of};
use crate::lifted::number::Link;
use crate::lifted::number::level::Mode;
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Float, Partial, Scalar, slope};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

#[derive(Clone, Copy)]
pub struct History {
    /// Absent unless the number was computed from the input.
    pub tangent: Option<f64>,
    /// Why the value is not finite, and why the derivative is not.
    pub bad_value: Option<NoteId>,
    pub bad_slope: Option<NoteId>,
    /// A rule that the derivative has come through.
    pub rule: Option<NoteId>,
}

impl Link for History {
    const NONE: Self = History {
        tangent: None,
        bad_value: None,
        bad_slope: None,
        rule: None,
    };
}

#[derive(Clone, Copy)]
pub struct Watched<F> {
    pub value: F,
    pub history: History,
}

pub fn earliest(notes: impl IntoIterator<Item = Option<NoteId>>) -> Option<NoteId> {
    notes.into_iter().flatten().min()
}

impl<F: Float> Watched<F> {
    /// The input. Its tangent is the unit of the steps that finite differences take.
    pub fn variable(value: F) -> Self {
        let tangent = Some(scale_of(value.widen()));
        Watched {
            value,
            history: History {
                tangent,
                ..Link::NONE
            },
        }
    }

    pub fn bad_value(self) -> Option<NoteId> {
        self.history
            .bad_value
            .filter(|_| !self.to_f64().is_finite())
    }

    /// The result of an operation. `partial` gives that by each operand that varies.
    fn result<G: Float>(
        name: &'static str,
        operands: &[Self],
        value: G,
        partial: impl Fn(usize) -> Partial<F>,
    ) -> Watched<G> {
        let blame = |kind, number| {
            let values = Vec::from_iter(operands.iter().map(|it| it.to_f64()));
            note(kind, name, &values, number)
        };
        let mut history = History::NONE;
        let inherited = earliest(operands.iter().map(|it| it.bad_value()));
        if !value.widen().is_finite() {
            history.bad_value = inherited.or_else(|| Some(blame(Kind::Value, value.widen())));
        }
        let cause = inherited.or(history.bad_value);
        for (side, operand) in operands.iter().enumerate() {
            let Some(tangent) = operand.history.tangent else {
                continue;
            };
            let partial = partial(side);
            let term = partial.apply(tangent, |term, factor| term.scale(factor.widen()));
            let sum = history.tangent.unwrap_or(0.0) + term;
            let is_finite = partial.apply(true, |all, factor| all && factor.widen().is_finite());
            let (slope, earlier) = (partial.product().widen(), operand.history.bad_slope);
            // A zero wins over what comes after it: a tangent in forward mode, and an adjoint in reverse.
            let is_bad = match notes::mode() {
                Mode::Forward => !sum.is_finite(),
                Mode::Reverse => {
                    slope != 0.0
                        && (earlier.is_some()
                            || !is_finite
                            || tangent.is_finite() && !sum.is_finite())
                }
            };
            if is_bad {
                let known = earliest([history.bad_slope, earlier, cause]);
                history.bad_slope = known.or_else(|| match is_finite {
                    true => Some(blame(Kind::Overflow, sum)),
                    false => Some(blame(Kind::Slope, slope)),
                });
            }
            history.tangent = Some(sum);
            history.rule = history.rule.or(operand.history.rule);
        }
        Watched { value, history }
    }

    fn with_partials(self, name: &'static str, other: Self, value: F, partials: [F; 2]) -> Self {
        Self::result(name, &[self, other], value, |side| partials[side].into())
    }

    /// Notes a choice between the two, if moving the input by a step could change it.
    pub fn compare(self, name: &'static str, other: Self, operands: &[f64]) {
        let [ours, theirs] = [self, other].map(|it| it.history.tangent.unwrap_or(0.0));
        let distance = ((self.to_f64() - other.to_f64()) / (ours - theirs)).abs();
        if self.value == other.value && ours != theirs {
            note(Kind::Tie, name, operands, 0.0);
        } else if distance <= LARGEST_STEP {
            note(Kind::NearTie, name, operands, distance);
        }
    }
}

impl<F: Float> Scalar for Watched<F> {
    type Float = F;
    type Cast<G: Float> = Watched<G>;
    const ORDER: usize = 1;

    fn from_float(value: F) -> Self {
        let history = Link::NONE;
        Watched { value, history }
    }

    fn value(self) -> F {
        self.value
    }

    fn with_value(self, value: F) -> Self {
        Watched { value, ..self }
    }

    fn is_active(self) -> bool {
        self.history.tangent.is_some()
    }

    fn vanishes(self) -> bool {
        !self.is_active() && self.value.vanishes()
    }

    fn scale(self, partial: Self) -> Self {
        match self.vanishes() {
            true => self,
            false => self.with_partials(
                "*",
                partial,
                self.value.scale(partial.value),
                [partial.value, self.value],
            ),
        }
    }

    fn cast<G: Float>(self) -> Watched<G> {
        let (value, history) = (G::narrow(self.to_f64()), self.history);
        match self.to_f64().is_finite() && !value.widen().is_finite() {
            true => Self::result("as", &[self], value, |_| F::from_f64(1.0).into()),
            false => Watched { value, history },
        }
    }

    fn unary<P: Unary>(self) -> Self {
        let (x, y) = (self.value, self.value.unary::<P>());
        if P::NAME == primitive::abs::NAME {
            self.compare(P::NAME, Self::from_f64(0.0), &[x.widen()]);
        }
        Self::result(P::NAME, &[self], y, |_| P::slope(x, y).into())
    }

    fn binary<P: Binary>(self, other: Self) -> Self {
        let (a, b) = (self.value, other.value);
        let y = a.binary::<P>(b);
        let name = match P::NAME {
            "div" => "/",
            "rem" => "%",
            method => method,
        };
        Self::result(name, &[self, other], y, |side| {
            [P::slope_0, P::slope_1][side](a, b, y)
        })
    }

    fn powi(self, n: i32) -> Self {
        let (x, y) = (self.value, self.value.powi(n));
        let operands = [self, Self::from_f64(n.into())];
        Self::result("powi", &operands, y, |_| slope::powi_partial(x, n, y))
    }
}

impl<F: Float> Add for Watched<F> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.with_partials(
            "+",
            other,
            self.value + other.value,
            [1.0, 1.0].map(F::from_f64),
        )
    }
}

impl<F: Float> Sub for Watched<F> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.with_partials(
            "-",
            other,
            self.value - other.value,
            [1.0, -1.0].map(F::from_f64),
        )
    }
}

impl<F: Float> Mul for Watched<F> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.with_partials(
            "*",
            other,
            self.value * other.value,
            [other.value, self.value],
        )
    }
}

impl<F: Float> Div for Watched<F> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self.binary::<primitive::div>(other)
    }
}

impl<F: Float> Rem for Watched<F> {
    type Output = Self;
    fn rem(self, other: Self) -> Self {
        self.binary::<primitive::rem>(other)
    }
}

impl<F: Float> Neg for Watched<F> {
    type Output = Self;
    fn neg(mut self) -> Self {
        self.history.tangent = self.history.tangent.map(Neg::neg);
        self.with_value(-self.value)
    }
}
