//! Dynamic programming with kinks: the price of an American put on a binomial tree.

use autodiff_runtime::prelude::*;

#[autodiff]
fn step_back(values: &mut [f64], prices: &mut [f64], up: f64, weights: [f64; 2], strike: f64) {
    for i in 0..values.len() - 1 {
        prices[i] *= up;
        let held = weights[0] * values[i] + weights[1] * values[i + 1];
        values[i] = held.max(strike - prices[i]);
    }
}

/// `market` is the spot price, the volatility and the rate; `contract` is the strike and the term, cut in `n` steps.
#[autodiff(Reverse, wrt(market))]
pub fn objective(market: &[f64], contract: &[f64], n: usize) -> f64 {
    let dt = contract[1] / n as f64;
    let (up, growth) = ((market[1] * dt.sqrt()).exp(), (market[2] * dt).exp());
    let rise = (growth - 1.0 / up) / (up - 1.0 / up);
    let weights = [(1.0 - rise) / growth, rise / growth];
    let (mut prices, mut values) = (vec![0.0; n + 1], vec![0.0; n + 1]);
    for i in 0..=n {
        prices[i] = market[0] * up.powi(2 * i as i32 - n as i32);
        values[i] = (contract[0] - prices[i]).max(0.0);
    }
    for level in (1..=n).rev() {
        step_back(&mut values[..=level], &mut prices, up, weights, contract[0]);
    }
    values[0]
}
