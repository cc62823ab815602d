//! Keeps libraries off the short cuts that are right for the value alone.
//!
//! A library that finds an angle to be zero may return a constant, and so drop a derivative. Rules
//! avoid many of these places, but generic code reaches them all. There the test gets the answer
//! that leads to the general formula if that formula holds, and otherwise the derivative is refused.
//!
//! Anywhere else the same test is an ordinary branch. [`sites`] tells the two apart.

mod sites;

use super::precision::epsilon;
use crate::lifted::number::{Engine, Forward, Plain, Real};
use crate::scalar::{Float, Scalar};
use std::cell::Cell;
use std::panic::Location;

/// What a library can ask of a number on its way to a short cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    IsZero,
    /// A function such as `sqrt`, `acos` or `atan2` is taken where it is not smooth.
    Singularity,
    /// A vector is divided by a length of zero.
    Normalization,
}

/// One test of a number that is close to zero or one, or against a bound that is close to zero.
pub struct Question {
    test: Test,
    number: f64,
    bound: f64,
    epsilon: f64,
    /// The true answer.
    pub holds: bool,
    pub is_active: bool,
    /// The test before this one, if it was of an active number.
    pub follows: Option<Test>,
}

impl Question {
    /// Whether the number is within a bound that only rounding errors can meet.
    pub fn is_negligible(&self) -> bool {
        self.number.abs() <= self.bound && is_tiny(self.bound, self.epsilon)
    }

    pub fn is_unit(&self) -> bool {
        is_unit(self.number, self.epsilon)
    }
}

fn is_tiny(number: f64, epsilon: f64) -> bool {
    number * number <= 16.0 * epsilon
}

fn is_unit(number: f64, epsilon: f64) -> bool {
    (number.abs() - 1.0).abs() <= 16.0 * epsilon
}

/// One place in a library where a derivative would be lost.
pub struct ShortCut {
    test: Test,
    is_taken: fn(&Question) -> bool,
    remedy: Remedy,
    /// A call whose first question of this kind is asked at the place.
    probe: fn(),
}

#[derive(Clone, Copy)]
enum Remedy {
    /// The other branch has the same value, and the derivatives too.
    OtherBranch,
    Refusal(&'static str),
}

impl ShortCut {
    /// One beside a general formula that holds at its point too.
    pub const fn needless(test: Test, probe: fn()) -> Self {
        ShortCut {
            test,
            is_taken: |question| question.is_active,
            remedy: Remedy::OtherBranch,
            probe,
        }
    }

    pub const fn refused(test: Test, probe: fn()) -> Self {
        Self::needless(test, probe).saying(
            "a library takes a short cut where an active value is zero or negligible, which would lose its \
             derivative: use an operation that has a rule, write the formula out, or move the point off zero",
        )
    }

    pub const fn saying(self, refusal: &'static str) -> Self {
        let remedy = Remedy::Refusal(refusal);
        ShortCut { remedy, ..self }
    }

    /// Narrows it from every question that is asked at its place about an active number.
    pub const fn when(self, is_taken: fn(&Question) -> bool) -> Self {
        ShortCut { is_taken, ..self }
    }
}

/// The number that probes run on.
pub type Probe = Real<Forward<Plain, 1>>;

pub fn active(value: f64) -> Probe {
    Probe::constant(value).with_lane(0, Real::constant(1.0))
}

thread_local! {
    static LAST_ACTIVE_TEST: Cell<Option<Test>> = const { Cell::new(None) };
    static LAST_ZERO: Cell<Option<&'static Location<'static>>> = const { Cell::new(None) };
}

/// The answer to a comparison, whose true answer is `holds`.
#[inline(always)]
#[track_caller]
pub fn compare<E: Engine, F: Float>(
    test: Test,
    number: Real<E, F>,
    bound: Real<E, F>,
    holds: bool,
) -> bool {
    let zero_from = (test == Test::Unequal).then(|| LAST_ZERO.take()).flatten();
    let (x, limit, epsilon) = (number.to_f64(), bound.to_f64(), epsilon::<F>());
    let is_delicate =
        is_tiny(x, epsilon) || is_unit(x, epsilon) || (limit > 0.0 && is_tiny(limit, epsilon));
    if is_delicate && number.is_active() {
        return ask(test, [number.value, bound.value], true, holds, zero_from);
    }
    holds
}

/// The answer to `Zero::is_zero`.
#[inline]
#[track_caller]
pub fn is_zero<E: Engine, F: Float>(number: Real<E, F>) -> bool {
    // A complex number is tested part by part, and its imaginary part may be the passive one.
    let is_watched = || number.is_active() || LAST_ACTIVE_TEST.get().is_some();
    number.value == F::ZERO
        && (!is_watched() || ask(Test::IsZero, [F::ZERO; 2], number.is_active(), true, None))
}

/// Sees a step that has no answer, if its operand is at the point that matters.
#[inline]
#[track_caller]
pub fn notice<E: Engine, F: Float>(test: Test, operand: Real<E, F>, is_at_point: bool) {
    if is_at_point && operand.is_active() {
        ask(test, [operand.value; 2], true, true, None);
    }
}

/// Sees each call of a trait's `atan2`. The polar form of zero hides every change of the number.
#[inline]
#[track_caller]
pub fn notice_angle<E: Engine, F: Float>(y: Real<E, F>, x: Real<E, F>) {
    let is_origin = x.value == F::ZERO && y.value == F::ZERO;
    notice(
        Test::Singularity,
        if x.vanishes() { y } else { x },
        is_origin && !(x.vanishes() && y.vanishes()),
    );
}

/// Sees each call of `Zero::zero`.
///
/// simba's `simd_ne` is one place, whoever calls it. Its callers differ in where they got their zero.
#[inline(always)]
#[track_caller]
pub fn notice_zero() {
    LAST_ZERO.set(Some(Location::caller()));
}

#[cold]
#[track_caller]
fn ask<F: Float>(
    test: Test,
    [number, bound]: [F; 2],
    is_active: bool,
    holds: bool,
    zero_from: Option<&'static Location<'static>>,
) -> bool {
    let question = Question {
        test,
        number: number.widen(),
        bound: bound.widen(),
        epsilon: epsilon::<F>(),
        holds,
        is_active,
        follows: LAST_ACTIVE_TEST.get(),
    };
    let place = sites::Place {
        caller: Location::caller(),
        zero_from,
    };
    let short_cut = sites::find(place, &question);
    LAST_ACTIVE_TEST.set(is_active.then_some(test));
    match short_cut.map(|short_cut| short_cut.remedy) {
        None => holds,
        Some(Remedy::OtherBranch) => !holds,
        Some(Remedy::Refusal(reason)) => panic!("{reason}"),
    }
}
