//! Quantitative finance: barrier and Asian options by Monte Carlo, with running statistics.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::f64::consts::{FRAC_1_SQRT_2, TAU};
    use std::num::{NonZeroUsize, Wrapping};

    pub struct Lcg(Wrapping<u64>);

    impl Iterator for Lcg {
        type Item = f64;
        fn next(&mut self) -> Option<f64> {
            self.0 = self.0 * Wrapping(6364136223846793005) + Wrapping(1442695040888963407);
            Some(f64::from_bits(0x3FF << 52 | self.0.0 >> 12) - 1.0)
        }
    }

    trait Normals: Iterator<Item = f64> + Sized {
        fn normal(&mut self) -> f64 {
            let (u, v) = self.next().zip(self.next()).expect("the stream is endless");
            (-2.0 * (1.0 - u).ln()).sqrt() * (TAU * v).cos()
        }
    }

    impl<I: Iterator<Item = f64>> Normals for I {}

    #[derive(Default, Debug)]
    struct Moments {
        count: usize,
        mean: f64,
        squares: f64,
    }

    impl Extend<f64> for Moments {
        fn extend<T: IntoIterator<Item = f64>>(&mut self, samples: T) {
            for sample in samples {
                self.count += 1;
                let change = sample - self.mean;
                self.mean += change / self.count as f64;
                self.squares += change * (sample - self.mean);
            }
        }
    }

    #[derive(Clone, Copy)]
    struct Market {
        spot: f64,
        rate: f64,
        volatility: f64,
    }

    impl Default for Market {
        fn default() -> Self {
            Market {
                spot: 100.0,
                rate: 0.03,
                volatility: 0.2,
            }
        }
    }

    enum Payoff {
        Asian {
            strike: f64,
        },
        KnockOut {
            strike: f64,
            barrier: std::ops::RangeInclusive<f64>,
        },
    }

    impl Payoff {
        fn on(&self, path: &[f64]) -> f64 {
            match (self, path) {
                (_, []) => 0.0,
                (Self::Asian { strike }, _) => {
                    (path.iter().sum::<f64>() / path.len() as f64 - strike).max(0.)
                }
                (Self::KnockOut { barrier, .. }, _)
                    if !path.iter().all(|price| barrier.contains(price)) =>
                {
                    0.0
                }
                (Self::KnockOut { strike, .. }, [.., last]) => f64::max(last - strike, 0.0),
            }
        }
    }

    fn simulate<R: Normals>(market: Market, steps: NonZeroUsize, random: &mut R) -> Vec<f64> {
        let dt = (steps.get() as f64).recip();
        let drift = (market.rate - (market.volatility * FRAC_1_SQRT_2).powi(2)) * dt;
        let mut price = market.spot;
        std::iter::repeat_with(|| {
            price *= (drift + market.volatility * dt.sqrt() * random.normal()).exp();
            price
        })
        .take(steps.into())
        .collect()
    }

    pub fn objective(p: &[f64]) -> f64 {
        let market = Market {
            spot: p[0],
            volatility: p[1],
            ..Market::default()
        };
        let book = [
            Payoff::Asian { strike: p[2] },
            Payoff::KnockOut {
                strike: 95.0,
                barrier: 70.0..=140.0,
            },
        ];
        let (mut random, mut moments) = (Lcg(Wrapping(7)), Moments::default());
        moments.extend((0..40).map(|_| {
            let path = simulate(market, NonZeroUsize::new(6).unwrap(), &mut random);
            book.iter().map(|payoff| payoff.on(&path)).sum::<f64>()
        }));
        (-market.rate).exp()
            * (moments.mean + (moments.squares / (moments.count - 1) as f64).sqrt())
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [101.0, 0.25, 98.0];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
