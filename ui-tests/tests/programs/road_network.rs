//! Transport: travel times over the shortest routes of a congested network.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::cmp::{Ordering, Reverse};
    use std::collections::{BinaryHeap, HashMap, HashSet};

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    struct Town(u8);

    #[derive(PartialEq)]
    struct Minutes(f64);

    impl Eq for Minutes {}

    impl PartialOrd for Minutes {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl Ord for Minutes {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.partial_cmp(&other.0).expect("no time is NaN")
        }
    }

    #[derive(Default)]
    struct Network {
        roads: HashMap<Town, Vec<(Town, f64)>>,
    }

    impl FromIterator<(u8, u8, f64)> for Network {
        fn from_iter<I: IntoIterator<Item = (u8, u8, f64)>>(roads: I) -> Self {
            let mut network = Self::default();
            for (a, b, time) in roads {
                network
                    .roads
                    .entry(Town(a))
                    .or_default()
                    .push((Town(b), time));
                network
                    .roads
                    .entry(Town(b))
                    .or_insert_with(Vec::new)
                    .push((Town(a), time));
            }
            network
        }
    }

    impl Network {
        fn quickest(&self, from: Town, to: Town) -> Option<f64> {
            let mut settled = HashSet::new();
            let mut frontier = BinaryHeap::from([Reverse((Minutes(0.0), from))]);
            while let Some(Reverse((Minutes(time), town))) = frontier.pop() {
                if town == to {
                    return Some(time);
                }
                if !settled.insert(town) {
                    continue;
                }
                frontier.extend(
                    self.roads[&town]
                        .iter()
                        .map(|&(next, leg)| Reverse((Minutes(time + leg), next))),
                );
            }
            None
        }
    }

    const ROADS: &str = "0 1 10.0\n1 2 12.5\n0 2 30.0\n2 3 7.0\n1 3 26.0";

    fn parse(line: &str) -> Option<(u8, u8, f64)> {
        let mut words = line.split_whitespace();
        Some((
            words.next()?.parse().ok()?,
            words.next()?.parse().ok()?,
            words.next()?.parse::<f64>().ok()?,
        ))
    }

    pub fn objective(loads: &[f64]) -> f64 {
        let congested = |free: f64, load: &f64| free * (1.0 + 0.15 * load.powf(4.0));
        let network: Network = ROADS
            .lines()
            .flat_map(parse)
            .zip(loads)
            .map(|((a, b, free), load)| (a, b, congested(free, load)))
            .collect();
        let mut times: Vec<f64> = [(0, 3), (0, 2), (3, 1)]
            .into_iter()
            .map(|(from, to)| {
                network
                    .quickest(Town(from), Town(to))
                    .unwrap_or(f64::INFINITY)
            })
            .collect();
        times.sort_by(|a, b| b.partial_cmp(a).unwrap());
        times
            .iter()
            .zip([3.0, 2.0, 1.0])
            .map(|(time, weight)| time * weight)
            .sum()
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.8, 1.1, 0.4, 0.9, 0.3];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
