//! Aligns two sequences over several semirings, of which one counts in integers.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::fmt::Debug;

    pub trait Semiring: Copy + Debug + PartialEq {
        fn zero() -> Self;
        fn one() -> Self;
        fn plus(self, o: Self) -> Self;
        fn times(self, o: Self) -> Self;
        fn total<I: IntoIterator<Item = Self>>(it: I) -> Self {
            it.into_iter().fold(Self::zero(), Self::plus)
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct LogProb(f64);

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Tropical(f64);

    impl Semiring for u64 {
        fn zero() -> u64 {
            0
        }
        fn one() -> u64 {
            1
        }
        fn plus(self, o: u64) -> u64 {
            self + o
        }
        fn times(self, o: u64) -> u64 {
            self * o
        }
    }

    impl Semiring for f64 {
        fn zero() -> f64 {
            0.0
        }
        fn one() -> f64 {
            1.0
        }
        fn plus(self, o: f64) -> f64 {
            self + o
        }
        fn times(self, o: f64) -> f64 {
            self * o
        }
    }

    impl Semiring for LogProb {
        fn zero() -> Self {
            LogProb(f64::NEG_INFINITY)
        }
        fn one() -> Self {
            LogProb(0.0)
        }
        fn plus(self, o: Self) -> Self {
            match (self.0, o.0) {
                (f64::NEG_INFINITY, x) | (x, f64::NEG_INFINITY) => LogProb(x),
                (a, b) => LogProb(a.max(b) + (-(a - b).abs()).exp().ln_1p()),
            }
        }
        fn times(self, o: Self) -> Self {
            LogProb(self.0 + o.0)
        }
    }

    impl Semiring for Tropical {
        fn zero() -> Self {
            Self(f64::INFINITY)
        }
        fn one() -> Self {
            Self(0.0)
        }
        fn plus(self, o: Self) -> Self {
            if o.0 < self.0 { o } else { self }
        }
        fn times(self, o: Self) -> Self {
            Self(self.0 + o.0)
        }
    }

    impl<A: Semiring, B: Semiring> Semiring for (A, B) {
        fn zero() -> Self {
            (A::zero(), B::zero())
        }
        fn one() -> Self {
            (A::one(), B::one())
        }
        fn plus(self, o: Self) -> Self {
            (self.0.plus(o.0), self.1.plus(o.1))
        }
        fn times(self, o: Self) -> Self {
            (self.0.times(o.0), self.1.times(o.1))
        }
    }

    #[derive(Clone, Copy)]
    enum Edit {
        Match(u8, u8),
        Gap,
    }

    fn align<S: Semiring>(a: &[u8], b: &[u8], weight: impl Fn(Edit) -> S) -> S {
        let mut row: Vec<S> =
            std::iter::successors(Some(S::one()), |s| Some(s.times(weight(Edit::Gap))))
                .take(b.len() + 1)
                .collect();
        for &x in a {
            let mut diag = row[0];
            row[0] = diag.times(weight(Edit::Gap));
            for (j, &y) in b.iter().enumerate() {
                let best = Semiring::total([
                    diag.times(weight(Edit::Match(x, y))),
                    S::plus(row[j], row[j + 1]).times(weight(Edit::Gap)),
                ]);
                diag = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[b.len()]
    }

    #[autodiff(Reverse, wrt(p), name = reverse)]
    #[autodiff(Forward, wrt(p), name = forward)]
    pub fn objective(p: &[f64]) -> f64 {
        let cost = |e| match e {
            Edit::Gap => p[1],
            Edit::Match(x, y) if x == y => 0.1 * p[2],
            Edit::Match(b'A' | b'G', b'A' | b'G') => p[0],
            Edit::Match(..) => p[3],
        };
        let (a, b) = (b"GATTACA", b"GCATGC");
        let (LogProb(z), Tropical(best)) = align(a, b, |e| (LogProb(-cost(e)), Tropical(cost(e))));
        z + 0.5 * best + align(a, b, |e| (-cost(e)).exp()) + (align(a, b, |_| 1u64) as f64).ln()
    }
}

#[test]
fn matches_finite_differences() {
    let point = [0.7, 1.3, 0.4, 2.1];
    ui_tests::check_both_modes(&point, model::objective, model::reverse, model::forward);
}
