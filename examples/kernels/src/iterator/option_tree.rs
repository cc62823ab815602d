//! Dynamic programming with kinks: the price of an American put on a binomial tree.

use autodiff_runtime::prelude::*;

#[autodiff]
fn step_back(
    later: &[f64],
    values: &mut [f64],
    prices: &mut [f64],
    up: f64,
    weights: [f64; 2],
    strike: f64,
) {
    for ((value, price), pair) in values.iter_mut().zip(prices).zip(later.windows(2)) {
        *price *= up;
        *value = (weights[0] * pair[0] + weights[1] * pair[1]).max(strike - *price);
    }
}

/// `market` is the spot price, the volatility and the rate; `contract` is the strike and the term, cut in `n` steps.
#[autodiff(Reverse, wrt(market))]
pub fn objective(market: &[f64], contract: &[f64], n: usize) -> f64 {
    let (spot, volatility, rate) = (market[0], market[1], market[2]);
    let (strike, dt) = (contract[0], contract[1] / n as f64);
    let (up, growth) = ((volatility * dt.sqrt()).exp(), (rate * dt).exp());
    let rise = (growth - up.recip()) / (up - up.recip());
    let weights = [1.0 - rise, rise].map(|chance| chance / growth);
    let mut prices: Vec<f64> = (0..=n)
        .map(|i| spot * up.powi(2 * i as i32 - n as i32))
        .collect();
    let mut values: Vec<f64> = prices
        .iter()
        .map(|price| (strike - price).max(0.0))
        .collect();
    let mut later = values.clone();
    for level in (1..=n).rev() {
        std::mem::swap(&mut values, &mut later);
        step_back(
            &later[..=level],
            &mut values,
            &mut prices,
            up,
            weights,
            strike,
        );
    }
    values[0]
}
