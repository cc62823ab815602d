//! The likelihood of two models of volatility: code generic over `Float`, associated types, `From`
//! and `Into`, `split_first_chunk`.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use num_traits::Float;

    fn constant<T: Float>(value: f64) -> T {
        T::from(value).expect("a float holds any constant")
    }

    trait Filter<T> {
        type State: Copy;
        fn start(&self) -> Self::State;
        fn variance(&self, state: Self::State) -> T;
        fn update(&self, state: Self::State, shock: T) -> Self::State;
    }

    /// GARCH(1, 2), where a fall adds `leverage` to the weight of its shock.
    struct Threshold<T> {
        omega: T,
        alpha: T,
        leverage: T,
        beta: [T; 2],
    }

    impl<T> From<[T; 5]> for Threshold<T> {
        fn from([omega, alpha, leverage, recent, older]: [T; 5]) -> Self {
            Self {
                omega,
                alpha,
                leverage,
                beta: [recent, older],
            }
        }
    }

    impl<T: Float> Filter<T> for Threshold<T> {
        type State = (T, T);

        fn start(&self) -> (T, T) {
            let level = self.omega / (T::one() - self.alpha - self.beta[0] - self.beta[1]);
            (level, level)
        }

        fn variance(&self, state: (T, T)) -> T {
            state.0
        }

        fn update(&self, (recent, older): (T, T), shock: T) -> (T, T) {
            let weight = if shock < T::zero() {
                self.alpha + self.leverage
            } else {
                self.alpha
            };
            let memory = self.beta[0] * recent + self.beta[1] * older;
            (self.omega + weight * shock.powi(2) + memory, recent)
        }
    }

    /// EGARCH(1, 1), whose state is the log of the variance.
    struct Exponential<T>([T; 3]);

    impl<T: Float> Filter<T> for Exponential<T> {
        type State = T;

        fn start(&self) -> T {
            self.0[0] / (T::one() - self.0[2])
        }

        fn variance(&self, state: T) -> T {
            state.exp()
        }

        fn update(&self, state: T, shock: T) -> T {
            let [omega, alpha, beta] = self.0;
            let size = (shock * (-state / constant(2.0)).exp()).abs();
            omega + alpha * (size - constant(0.797_884_56)) + beta * state
        }
    }

    fn deviance<T: Float, F: Filter<T>>(filter: &F, mean: T, returns: &[f32]) -> T {
        let (mut state, mut total) = (filter.start(), T::zero());
        for &observed in returns {
            let (shock, variance) = (
                constant::<T>(observed.into()) - mean,
                filter.variance(state),
            );
            total = total + variance.ln() + shock * shock / variance;
            state = filter.update(state, shock);
        }
        total
    }

    #[autodiff(Reverse, wrt(parameters))]
    pub fn objective(parameters: &[f64], stocks: &[f32], bonds: &[f32]) -> f64 {
        let (threshold, rest) = parameters
            .split_first_chunk::<5>()
            .expect("five parameters");
        let exponential = Exponential(*rest.first_chunk().expect("three more"));
        let &[stock_mean, bond_mean] = rest.last_chunk().expect("two means");
        let threshold: Threshold<f64> = (*threshold).into();
        deviance(&threshold, stock_mean, stocks) + deviance(&exponential, bond_mean, bonds)
    }
}

pub fn case() -> Case {
    let returns: Vec<f32> = numbers(5000, -1.5..1.5).iter().map(|&r| r as f32).collect();
    let parameters = vec![0.05, 0.06, 0.08, 0.5, 0.3, -0.02, 0.15, 0.9, 0.03, 0.01];
    case!(parameters, &returns[..2500], &returns[2500..])
}
