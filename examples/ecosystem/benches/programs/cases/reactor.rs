//! Fits the rates of a reaction network: types that hold strings and maps, closures as arguments.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::collections::{BTreeMap, HashMap};

    pub struct Experiment {
        pub temperature: f64,
        pub feed: BTreeMap<String, f64>,
        pub measured: Vec<(String, f64)>,
    }

    struct Reaction {
        reactants: Vec<usize>,
        products: Vec<usize>,
        rate: f64,
    }

    #[derive(Default)]
    struct Network {
        species: HashMap<String, usize>,
        reactions: Vec<Reaction>,
    }

    impl Network {
        fn intern(&mut self, name: &str) -> usize {
            let next = self.species.len();
            *self.species.entry(name.to_owned()).or_insert(next)
        }

        fn add(&mut self, equation: &str, rate: f64) {
            let (left, right) = equation.split_once("->").expect("an equation has an arrow");
            let reactants = left
                .split('+')
                .map(|name| self.intern(name.trim()))
                .collect();
            let products = right
                .split('+')
                .map(|name| self.intern(name.trim()))
                .collect();
            self.reactions.push(Reaction {
                reactants,
                products,
                rate,
            });
        }

        fn production(&self, amounts: &[f64], out: &mut [f64]) {
            out.fill(0.0);
            for reaction in &self.reactions {
                let flux = reaction.rate
                    * reaction
                        .reactants
                        .iter()
                        .map(|&s| amounts[s])
                        .product::<f64>();
                reaction.reactants.iter().for_each(|&s| out[s] -= flux);
                reaction.products.iter().for_each(|&s| out[s] += flux);
            }
        }
    }

    fn midpoint_rule(
        state: &mut [f64],
        step: f64,
        steps: usize,
        mut rhs: impl FnMut(&[f64], &mut [f64]),
    ) {
        let (mut slope, mut middle) = (vec![0.0; state.len()], vec![0.0; state.len()]);
        for _ in 0..steps {
            rhs(state, &mut slope);
            for ((middle, y), k) in middle.iter_mut().zip(&*state).zip(&slope) {
                *middle = y + 0.5 * step * k;
            }
            rhs(&middle, &mut slope);
            state
                .iter_mut()
                .zip(&slope)
                .for_each(|(y, k)| *y += step * k);
        }
    }

    /// `arrhenius` holds the log of each reaction's prefactor, and its activation energy.
    #[autodiff(Reverse, wrt(arrhenius))]
    pub fn objective(arrhenius: &[f64], equations: &[&str], experiments: &[Experiment]) -> f64 {
        let mut total = 0.0;
        for experiment in experiments {
            let mut network = Network::default();
            for (equation, law) in equations.iter().zip(arrhenius.chunks(2)) {
                network.add(equation, (law[0] - law[1] / experiment.temperature).exp());
            }
            let mut amounts = vec![0.0; network.species.len()];
            for (name, amount) in &experiment.feed {
                amounts[network.species[name]] = *amount;
            }
            midpoint_rule(&mut amounts, 0.01, 300, |y, out| network.production(y, out));
            for (name, measured) in &experiment.measured {
                total += (amounts[network.species[name]] - measured).powi(2);
            }
        }
        total
    }
}

pub fn case() -> Case {
    let equations = [
        "E + S -> ES",
        "ES -> E + S",
        "ES -> E + P",
        "E + I -> EI",
        "EI -> E + I",
        "P + P -> D",
        "D + S -> W",
    ];
    let experiment = |k: u8| model::Experiment {
        temperature: 1.0 + 0.1 * f64::from(k),
        feed: [("E", 0.5), ("S", 1.0 + f64::from(k)), ("I", 0.2)]
            .map(|(s, c)| (s.into(), c))
            .into(),
        measured: vec![("P".into(), 0.3), ("W".into(), 0.1)],
    };
    let experiments: Vec<_> = (0..6).map(experiment).collect();
    case!(numbers(14, 0.2..1.2), &equations, &experiments)
}
