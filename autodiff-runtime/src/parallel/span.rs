//! Interval arithmetic on indices, with which compiled code says what a piece of a loop may reach.
//!
//! Integers wrap, so a span holds a number that equals the true one modulo 2⁶⁴. That is exact for
//! sums and products. The other operations give up on a negative operand, which may be a huge one.

use std::ops::Range;

/// From `low` to `high`, both included. A condition is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    low: i64,
    high: i64,
}

impl Span {
    pub const ANY: Span = Span::new(i64::MIN, i64::MAX);
    pub(super) const EMPTY: Span = Span::new(i64::MAX, i64::MIN);
    const UNDECIDED: Span = Span::new(0, 1);

    pub(super) const fn new(low: i64, high: i64) -> Span {
        Span { low, high }
    }

    pub fn of(value: i64) -> Span {
        Span::new(value, value)
    }

    /// For an operation whose extremes lie at the ends of its operands.
    fn corners(self, other: Span, operation: fn(i64, i64) -> Option<i64>) -> Span {
        let mut all = Span::EMPTY;
        for a in [self.low, self.high] {
            for b in [other.low, other.high] {
                all.cover(operation(a, b).map_or(Span::ANY, Span::of));
            }
        }
        all
    }

    fn natural(self, other: Span, operation: fn(i64, i64) -> Option<i64>) -> Span {
        match self.low >= 0 && other.low >= 0 {
            true => self.corners(other, operation),
            false => Span::ANY,
        }
    }

    pub fn plus(self, other: Span) -> Span {
        self.corners(other, i64::checked_add)
    }

    pub fn minus(self, other: Span) -> Span {
        self.corners(other, i64::checked_sub)
    }

    pub fn times(self, other: Span) -> Span {
        self.corners(other, i64::checked_mul)
    }

    pub fn quotient(self, other: Span) -> Span {
        self.natural(other, i64::checked_div)
    }

    pub fn remainder(self, other: Span) -> Span {
        match self.quotient(other) {
            Span::ANY => Span::ANY,
            quotient if quotient.low == quotient.high && other.low == other.high => {
                self.minus(quotient.times(other))
            }
            _ => Span::new(0, other.high - 1),
        }
    }

    /// `saturating_sub`.
    pub fn excess(self, other: Span) -> Span {
        self.natural(other, |a, b| Some((a - b).max(0)))
    }

    pub fn least(self, other: Span) -> Span {
        self.natural(other, |a, b| Some(a.min(b)))
    }

    pub fn greatest(self, other: Span) -> Span {
        self.natural(other, |a, b| Some(a.max(b)))
    }

    pub fn is_below(self, other: Span) -> Span {
        match self.natural(other, |a, b| Some((a < b).into())) {
            Span::ANY => Span::UNDECIDED,
            condition => condition,
        }
    }

    pub fn is_at_most(self, other: Span) -> Span {
        Span::of(1).minus(other.is_below(self))
    }

    pub fn equals(self, other: Span) -> Span {
        self.is_at_most(other).least(other.is_at_most(self))
    }

    pub fn differs(self, other: Span) -> Span {
        Span::of(1).minus(self.equals(other))
    }

    pub fn select(self, then: Span, otherwise: Span) -> Span {
        let mut either = then.when(self, true);
        either.cover(otherwise.when(self, false));
        either
    }

    /// Nothing, unless the condition may have this value.
    pub fn when(self, condition: Span, holds: bool) -> Span {
        match condition == Span::of((!holds).into()) {
            true => Span::EMPTY,
            false => self,
        }
    }

    /// The index of a loop with this count.
    pub fn below(self) -> Span {
        match self.low >= 0 {
            true => Span::new(0, (self.high - 1).max(0)),
            false => Span::ANY,
        }
    }

    pub fn within(self, low: i64, high: i64) -> Span {
        match low <= self.low && self.high <= high {
            true => self,
            false => Span::new(low, high),
        }
    }

    /// The elements at these positions of a table.
    pub fn looked_up_in<T: Copy + Ord + TryInto<i64>>(self, table: &[T]) -> Span {
        let elements = table[self.clipped(table.len())].iter().copied();
        let ends = [elements.clone().min(), elements.max()];
        match ends.map(|end| end?.try_into().ok()) {
            [Some(low), Some(high)] => Span::new(low, high),
            _ => Span::ANY,
        }
    }

    /// The largest count, if it is known.
    pub fn most_or(self, typical: f64) -> f64 {
        if self.low >= 0 {
            self.high as f64
        } else {
            typical
        }
    }

    pub fn cover(&mut self, other: Span) {
        *self = Span::new(self.low.min(other.low), self.high.max(other.high));
    }

    /// Its indices in an array of this length. The others would panic with or without a window.
    pub(super) fn clipped(self, len: usize) -> Range<usize> {
        let clip = |index: i64| usize::try_from(index.max(0)).map_or(len, |it| it.min(len));
        match clip(self.low)..clip(self.high.saturating_add(1)) {
            range if range.is_empty() => 0..0,
            range => range,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Span;

    type Operation = (fn(Span, Span) -> Span, fn(u64, u64) -> Option<u64>);

    #[test]
    fn a_span_holds_every_wrapping_result() {
        let operations: [Operation; 12] = [
            (Span::plus, |a, b| Some(a.wrapping_add(b))),
            (Span::minus, |a, b| Some(a.wrapping_sub(b))),
            (Span::times, |a, b| Some(a.wrapping_mul(b))),
            (Span::quotient, u64::checked_div),
            (Span::remainder, u64::checked_rem),
            (Span::excess, |a, b| Some(a.saturating_sub(b))),
            (Span::least, |a, b| Some(a.min(b))),
            (Span::greatest, |a, b| Some(a.max(b))),
            (Span::is_below, |a, b| Some((a < b).into())),
            (Span::is_at_most, |a, b| Some((a <= b).into())),
            (Span::equals, |a, b| Some((a == b).into())),
            (Span::differs, |a, b| Some((a != b).into())),
        ];
        let starts = (-3..8).chain([i64::MIN, i64::MAX - 3]);
        let spans = starts.flat_map(|low| (0..4).map(move |more| Span::new(low, low + more)));
        let spans = Vec::from_iter(spans);
        let pairs = spans
            .iter()
            .flat_map(|&a| spans.iter().map(move |&b| (a, b)));
        for (a, b) in pairs {
            for (number, (on_spans, exactly)) in operations.iter().enumerate() {
                let Span { low, high } = on_spans(a, b);
                let operands = (a.low..=a.high).flat_map(|a| (b.low..=b.high).map(move |b| (a, b)));
                let mut results = operands.filter_map(|(a, b)| exactly(a as u64, b as u64));
                let holds = results.all(|it| (low..=high).contains(&(it as i64)));
                assert!(holds, "operation {number} of {a:?} and {b:?}");
            }
        }
    }
}
