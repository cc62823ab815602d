//! Evaluates the same expressions with a library and with its model, and compares their bits.

pub const ROUNDS: u64 = 600;

/// Seeded inputs. Some rounds draw from a few special values, so that zeros of both signs meet.
pub struct Inputs {
    state: u64,
    round: u64,
}

impl Inputs {
    pub fn new(round: u64) -> Self {
        Self {
            state: round,
            round,
        }
    }

    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn float(&mut self) -> f64 {
        let uniform = self.below(1 << 30) as f64 / 268_435_459.0 - 2.0;
        match self.round % 8 {
            0 => self.pick(&[0.0, -0.0]),
            1 => self.pick(&[0.0, -0.0, 1.0, -1.0]),
            2 => self.pick(&[
                0.0,
                0.0,
                -0.0,
                std::f64::consts::PI,
                std::f64::consts::FRAC_PI_2,
                uniform,
            ]),
            3 => uniform * [0.05, 1e-2, 1e-5, 1e-9, 2e-16, 1e-170][(self.round / 8 % 6) as usize],
            _ => uniform,
        }
    }

    pub fn floats(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.float()).collect()
    }
}

/// A result as a list of words.
pub trait Bits {
    fn bits(&self) -> Vec<u64>;
}

impl Bits for f64 {
    // Rust does not fix the bits of a NaN.
    fn bits(&self) -> Vec<u64> {
        vec![if self.is_nan() {
            u64::MAX
        } else {
            self.to_bits()
        }]
    }
}

macro_rules! bits {
    ($([$($generics:tt)*] $Kind:ty, |$this:ident| $parts:expr;)*) => {$(
        impl<$($generics)*> Bits for $Kind {
            fn bits(&self) -> Vec<u64> {
                let $this = self;
                $parts.bits()
            }
        }
    )*};
}

impl Bits for usize {
    fn bits(&self) -> Vec<u64> {
        vec![*self as u64]
    }
}
impl<T: Bits> Bits for [T] {
    fn bits(&self) -> Vec<u64> {
        self.iter()
            .flat_map(T::bits)
            .chain(self.len().bits())
            .collect()
    }
}
impl<A: Bits, B: Bits> Bits for (A, B) {
    fn bits(&self) -> Vec<u64> {
        [self.0.bits(), self.1.bits()].concat()
    }
}

bits! {
    [] f32, |x| f64::from(*x);
    [T: Bits + ?Sized] &T, |x| (**x);
    [T: Bits] Vec<T>, |x| x[..];
    [T: Bits, const N: usize] [T; N], |x| x[..];
    [T: Bits] Option<T>, |x| x.as_slice();
    [A: Bits, B: Bits, C: Bits] (A, B, C), |x| (&x.0, (&x.1, &x.2));
}

/// A test of each case, after the statements in braces. It imports from `library`, then from
/// `model`.
macro_rules! same {
    ($name:ident, |$inputs:ident| { $($setup:tt)* } $($case:expr;)*) => {
        #[test]
        // A case is written for both sides, and `1..-1` is not empty in `s![]`.
        #[allow(clippy::op_ref, clippy::useless_conversion, clippy::reversed_empty_ranges)]
        fn $name() {
            use crate::harness::{Bits, Inputs, ROUNDS};
            fn with_library($inputs: &mut Inputs) -> Vec<Vec<u64>> {
                use library::*;
                $($setup)*
                vec![$($case.bits()),*]
            }
            fn with_model($inputs: &mut Inputs) -> Vec<Vec<u64>> {
                use model::*;
                $($setup)*
                vec![$($case.bits()),*]
            }
            let cases = [$(stringify!($case)),*];
            let mut failures = std::collections::BTreeMap::new();
            for round in 0..ROUNDS {
                let expected = with_library(&mut Inputs::new(round));
                let found = with_model(&mut Inputs::new(round));
                for k in (0..cases.len()).filter(|&k| expected[k] != found[k]) {
                    failures.entry(cases[k]).or_insert(round);
                }
            }
            assert!(failures.is_empty(), "cases and their first wrong rounds: {failures:#?}");
        }
    };
}

/// The value that a statement leaves in a copy of a variable.
macro_rules! after {
    ($variable:ident, $statement:expr) => {{
        #[allow(clippy::clone_on_copy)]
        let mut $variable = $variable.clone();
        $statement;
        $variable
    }};
}
