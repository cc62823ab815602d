//! Economics: the value of saving, by iteration on a grid with a memoised recursion beside it.
use autodiff_runtime::prelude::*;
use std::collections::HashMap;

#[autodiff]
mod preferences {
    #[derive(Debug, Clone, Copy)]
    pub struct Crra {
        pub(super) aversion: f64,
    }

    pub trait Utility: std::fmt::Debug {
        type Good;
        fn of(&self, amount: Self::Good) -> f64;
    }

    impl Utility for Crra {
        type Good = f64;
        fn of(&self, amount: f64) -> f64 {
            if (self.aversion - 1.0).abs() < 1e-12 {
                amount.ln()
            } else {
                (amount.powf(1.0 - self.aversion) - 1.0) / (1.0 - self.aversion)
            }
        }
    }

    impl<U: Utility + ?Sized> Utility for &U {
        type Good = U::Good;
        fn of(&self, amount: Self::Good) -> f64 {
            (**self).of(amount)
        }
    }
}

use preferences::{Crra, Utility};

#[autodiff]
fn interpolate(grid: &[f64], values: &[f64], at: f64) -> f64 {
    let right = match grid.binary_search_by(|node| node.partial_cmp(&at).unwrap()) {
        Ok(i) | Err(i) => i.clamp(1, grid.len() - 1),
    };
    let weight = (at - grid[right - 1]) / (grid[right] - grid[right - 1]);
    values[right - 1] * (1.0 - weight) + values[right] * weight
}

#[autodiff]
fn iterate(
    utility: impl Utility<Good = f64>,
    patience: f64,
    interest: f64,
) -> (Vec<f64>, Vec<f64>) {
    let grid: Vec<_> = (1..=12).map(|i| 0.1 * 1.5_f64.powi(i)).collect();
    let mut values = vec![0.0; grid.len()];
    for _ in 0..6 {
        values = grid
            .iter()
            .map(|&wealth| {
                [0.2, 0.45, 0.8]
                    .iter()
                    .map(|share| {
                        utility.of(share * wealth)
                            + patience
                                * interpolate(
                                    &grid,
                                    &values,
                                    (1.0 + interest) * (1.0 - share) * wealth + 0.3,
                                )
                    })
                    .max_by(f64::total_cmp)
                    .unwrap()
            })
            .collect();
    }
    (grid, values)
}

#[autodiff]
fn lottery(
    utility: &dyn Utility<Good = f64>,
    wins: u8,
    rounds: u8,
    odds: f64,
    memo: &mut HashMap<(u8, u8), f64>,
) -> f64 {
    if rounds == 0 {
        return utility.of(1.0 + wins as f64);
    }
    if let Some(&known) = memo.get(&(wins, rounds)) {
        return known;
    }
    let value = odds * lottery(utility, wins + 1, rounds - 1, odds, memo)
        + (1.0 - odds) * lottery(utility, wins, rounds - 1, odds, memo);
    memo.insert((wins, rounds), value);
    value
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let utility = Crra { aversion: p[0] };
    let (grid, values) = iterate(&utility, p[1], p[2]);
    interpolate(&grid, &values, 2.0) + lottery(&utility, 0, 10, p[3], &mut HashMap::new())
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [2.0, 0.95, 0.04, 0.3];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
