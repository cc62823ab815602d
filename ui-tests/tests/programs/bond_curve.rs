//! Finance: a portfolio priced on a curve that is bootstrapped from par rates.
use autodiff_runtime::prelude::*;
use std::collections::BTreeMap;
use std::fmt;

#[autodiff]
#[derive(Debug)]
pub enum CurveError {
    Empty,
    Negative { months: u32, factor: f64 },
}

#[autodiff]
impl fmt::Display for CurveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CurveError::Empty => write!(f, "no quotes"),
            CurveError::Negative { months, factor } => write!(f, "{factor:.3} at {months} months"),
        }
    }
}

#[autodiff]
impl std::error::Error for CurveError {}

type Result<T> = std::result::Result<T, CurveError>;

#[autodiff]
#[derive(Default)]
struct Curve {
    factors: BTreeMap<u32, f64>,
}

#[autodiff]
impl Curve {
    fn bootstrap(rates: &[f64]) -> Result<Self> {
        if rates.is_empty() {
            return Err(CurveError::Empty);
        }
        let mut curve = Curve::default();
        curve.factors.insert(0, 1.0);
        for (months, rate) in (12..).step_by(12).zip(rates) {
            let annuity: f64 = curve.factors.values().skip(1).sum();
            let factor = (1.0 - rate * annuity) / (1.0 + rate);
            if factor <= 0.0 {
                return Err(CurveError::Negative { months, factor });
            }
            curve.factors.insert(months, factor);
        }
        Ok(curve)
    }

    fn discount(&self, months: u32) -> Option<f64> {
        let (&before, low) = self.factors.range(..=months).next_back()?;
        let (&after, high) = self.factors.range(months..).next()?;
        let weight = if after == before {
            0.0
        } else {
            (months - before) as f64 / (after - before) as f64
        };
        Some(((1.0 - weight) * low.ln() + weight * high.ln()).exp())
    }
}

#[autodiff]
#[derive(Clone, Copy)]
enum Frequency {
    Annual = 1,
    Semiannual = 2,
    Quarterly = 4,
}

#[autodiff]
enum Instrument {
    Zero(u32, f64),
    Bond {
        months: u32,
        coupon: f64,
        frequency: Frequency,
    },
    Basket(Vec<(f64, Instrument)>),
}

use Instrument::*;

static HOLDINGS: [f64; 3] = [2.0, -0.5, 1.25];

#[autodiff]
fn price(instrument: &Instrument, curve: &Curve) -> Option<f64> {
    match *instrument {
        Zero(months, face) => curve.discount(months).map(|factor| face * factor),
        Bond {
            months,
            coupon,
            frequency,
        } => {
            let period = 12 / frequency as u32;
            let coupons = (1..=months / period)
                .map(|k| curve.discount(k * period))
                .sum::<Option<f64>>()?;
            Some(100.0 * (curve.discount(months)? + coupons * coupon / frequency as u8 as f64))
        }
        Basket(ref parts) => parts.iter().try_fold(0.0, |sum, (weight, part)| {
            Some(sum + weight * price(part, curve)?)
        }),
    }
}

#[autodiff]
fn value(rates: &[f64]) -> std::result::Result<f64, Box<dyn std::error::Error>> {
    let curve = Curve::bootstrap(rates)?;
    let bonds = [
        Frequency::Annual,
        Frequency::Semiannual,
        Frequency::Quarterly,
    ]
    .map(|frequency| Bond {
        months: 36,
        coupon: 0.04,
        frequency,
    });
    let mut parts: Vec<_> = HOLDINGS.iter().copied().zip(bonds).collect();
    parts.push((3.0, Zero(41, 50.0)));
    Ok(price(&Basket(parts), &curve).ok_or("past the curve's end")?)
}

#[autodiff]
pub fn objective(rates: &[f64]) -> f64 {
    value(rates).unwrap_or_else(|error| panic!("cannot price: {error}"))
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.02, 0.025, 0.03, 0.032];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
