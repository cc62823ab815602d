//! Chemical engineering: the yield of a reaction network, with rate laws chosen by name.
use autodiff_runtime::prelude::*;
use std::collections::BTreeMap;
use std::str::FromStr;

const GAS: f64 = 8.314;

#[autodiff]
struct Conditions {
    temperature: f64,
    amounts: BTreeMap<char, f64>,
}

#[autodiff]
impl std::ops::Index<char> for Conditions {
    type Output = f64;
    fn index(&self, species: char) -> &Self::Output {
        self.amounts.get(&species).unwrap_or(&0.0)
    }
}

#[autodiff]
trait RateLaw {
    fn rate(&self, at: &Conditions) -> f64;

    fn inhibited(self, by: char, constant: f64) -> Inhibited<Self>
    where
        Self: Sized,
    {
        Inhibited {
            law: self,
            by,
            constant,
        }
    }
}

#[autodiff]
impl<F: Fn(&Conditions) -> f64> RateLaw for F {
    fn rate(&self, at: &Conditions) -> f64 {
        self(at)
    }
}

#[autodiff]
struct Arrhenius {
    factor: f64,
    energy: f64,
    species: char,
}

#[autodiff]
impl RateLaw for Arrhenius {
    fn rate(&self, at: &Conditions) -> f64 {
        let &Arrhenius {
            factor,
            energy,
            species,
        } = self;
        factor * f64::exp(-energy / (GAS * at.temperature)) * at[species]
    }
}

#[autodiff]
struct Inhibited<L> {
    law: L,
    by: char,
    constant: f64,
}

#[autodiff]
impl<L: RateLaw> RateLaw for Inhibited<L> {
    fn rate(&self, at: &Conditions) -> f64 {
        self.law.rate(at) / (1.0 + at[self.by] / self.constant)
    }
}

#[autodiff]
struct Equation(Vec<(char, f64)>);

#[autodiff]
impl FromStr for Equation {
    type Err = std::num::ParseFloatError;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let terms = text.split(' ').map(|term| {
            let (count, species) = term.split_at(term.len() - 1);
            Ok((species.chars().next().unwrap(), f64::from_str(count)?))
        });
        terms.collect::<Result<_, _>>().map(Equation)
    }
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let mut state = Conditions {
        temperature: p[0],
        amounts: [('A', p[1]), ('B', 0.1)].into(),
    };
    let dimerise = |at: &Conditions| p[3] * at['B'].powi(2);
    let first = Arrhenius {
        factor: 1e3,
        energy: 2e4,
        species: 'A',
    }
    .inhibited('B', p[2]);
    let reactions: [(Equation, &dyn RateLaw); 2] = [
        ("-1A 1B".parse().unwrap(), &first),
        ("-2B 1C".parse().unwrap(), &dimerise),
    ];
    for _ in 0..25 {
        let rates: Vec<_> = reactions.iter().map(|(_, law)| law.rate(&state)).collect();
        for ((Equation(terms), _), rate) in reactions.iter().zip(&rates) {
            for (species, count) in terms {
                *state.amounts.entry(*species).or_insert(0.0) += 0.05 * count * rate;
            }
        }
        state.temperature += 2.0 * rates[0];
    }
    state['C'] / state.amounts.values().sum::<f64>()
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [350.0, 1.0, 0.7, 0.9];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
