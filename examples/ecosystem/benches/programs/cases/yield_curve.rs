//! Fits a discount curve to quotes: enums with floats, `Result` and `?`, a borrowing struct.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    #[derive(Debug)]
    pub enum CurveError {
        BeyondLastPillar { time: f64 },
        NoPayments,
    }

    pub enum Instrument {
        Deposit { maturity: f64 },
        Future { start: f64, end: f64, sigma: f64 },
        Swap { years: u32, frequency: u32 },
    }

    struct Curve<'a> {
        pillars: &'a [f64],
        zero_rates: &'a [f64],
    }

    impl Curve<'_> {
        fn discount(&self, time: f64) -> Result<f64, CurveError> {
            let next = self.pillars.partition_point(|&pillar| pillar < time);
            let beyond = CurveError::BeyondLastPillar { time };
            let right = *self.zero_rates.get(next).ok_or(beyond)?;
            let rate = match next.checked_sub(1) {
                None => right,
                Some(last) => {
                    let (from, to) = (self.pillars[last], self.pillars[next]);
                    let left = self.zero_rates[last];
                    left + (right - left) * (time - from) / (to - from)
                }
            };
            Ok((-rate * time).exp())
        }

        fn forward(&self, start: f64, end: f64) -> Result<f64, CurveError> {
            Ok((self.discount(start)? / self.discount(end)? - 1.0) / (end - start))
        }
    }

    impl Instrument {
        fn par_rate(&self, curve: &Curve) -> Result<f64, CurveError> {
            match *self {
                Self::Deposit { maturity } => curve.forward(0.0, maturity),
                Self::Future { start, end, sigma } => {
                    Ok(curve.forward(start, end)? + 0.5 * sigma * sigma * start * end)
                }
                Self::Swap { years: 0, .. } => Err(CurveError::NoPayments),
                Self::Swap { years, frequency } => {
                    let accrual = 1.0 / f64::from(frequency);
                    let annuity = (1..=years * frequency)
                        .map(|k| Ok(accrual * curve.discount(f64::from(k) * accrual)?))
                        .sum::<Result<f64, CurveError>>()?;
                    Ok((1.0 - curve.discount(f64::from(years))?) / annuity)
                }
            }
        }
    }

    fn misfit(curve: &Curve, quotes: &[(Instrument, f64)]) -> Result<f64, CurveError> {
        let mut total = 0.0;
        for (instrument, quote) in quotes {
            total += (1e2 * (instrument.par_rate(curve)? - quote)).powi(2);
        }
        Ok(total)
    }

    #[autodiff(Reverse, wrt(zero_rates))]
    pub fn objective(zero_rates: &[f64], pillars: &[f64], quotes: &[(Instrument, f64)]) -> f64 {
        match misfit(
            &Curve {
                pillars,
                zero_rates,
            },
            quotes,
        ) {
            Ok(total) => total,
            Err(CurveError::BeyondLastPillar { time }) => panic!("the curve ends before {time}"),
            Err(error) => panic!("a bad quote: {error:?}"),
        }
    }
}

pub fn case() -> Case {
    use model::Instrument::{Deposit, Future, Swap};
    let pillars: Vec<f64> = (1..=40).map(|k| f64::from(k * k) / 50.0).collect();
    let quote = |k: u32| {
        let start = f64::from(k) / 100.0;
        let instrument = match k % 4 {
            0 => Deposit {
                maturity: 0.1 + start,
            },
            1 => Future {
                start,
                end: start + 0.25,
                sigma: 0.01,
            },
            frequency => Swap {
                years: 1 + k % 29,
                frequency,
            },
        };
        (instrument, 0.02 + 0.004 * start)
    };
    let quotes: Vec<_> = (0..300).map(quote).collect();
    case!(numbers(40, 0.02..0.04), &pillars, &quotes)
}
