//! Clears a zonal power market hour by hour: nested `Vec`s of structs that grow, sorting and
//! searching, slices chosen by a branch.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    const PRICE_CAP: f64 = 500.0;

    pub struct Plant {
        pub name: String,
        pub zone: usize,
        pub capacity: f64,
        pub cost: f64,
    }

    pub struct Hour {
        pub is_peak: bool,
        pub demand: Vec<f64>,
    }

    struct Offer {
        plant: usize,
        price: f64,
        volume: f64,
    }

    /// Offers in merit order, with the volume up to and including each.
    struct Stack {
        offers: Vec<Offer>,
        cumulative: Vec<f64>,
    }

    impl Stack {
        fn new(mut offers: Vec<Offer>) -> Self {
            offers.retain(|offer| offer.price < PRICE_CAP);
            offers.sort_by(|a, b| a.price.total_cmp(&b.price));
            let running = offers.iter().scan(0.0, |sum, offer| {
                *sum += offer.volume;
                Some(*sum)
            });
            Self {
                cumulative: running.collect(),
                offers,
            }
        }

        /// The offers that are taken whole, and the price, interpolated along the marginal one.
        fn clear(&self, demand: f64) -> Option<(&[Offer], f64)> {
            let marginal = self
                .cumulative
                .binary_search_by(|v| v.total_cmp(&demand))
                .unwrap_or_else(|at| at);
            let (taken, rest) = self.offers.split_at(marginal);
            let offer = rest.first()?;
            let floor = taken.last().map_or(0.0, |last| last.price);
            let unused = (self.cumulative[marginal] - demand) / offer.volume;
            Some((taken, offer.price - unused * (offer.price - floor)))
        }
    }

    /// The profit of the plants of `owner`. `markups` has one for each plant off peak, then on peak.
    #[autodiff(Reverse, wrt(markups))]
    pub fn objective(markups: &[f64], plants: &[Plant], hours: &[Hour], owner: &str) -> f64 {
        let (off_peak, peak) = markups.split_at(plants.len());
        let mut profit = 0.0;
        for hour in hours {
            let markups = if hour.is_peak { peak } else { off_peak };
            let mut zones: Vec<Vec<Offer>> = hour.demand.iter().map(|_| Vec::new()).collect();
            for (index, (plant, markup)) in plants.iter().zip(markups).enumerate() {
                for (share, premium) in [(0.6, 1.0), (0.3, 1.2), (0.1, 1.9)] {
                    zones[plant.zone].push(Offer {
                        plant: index,
                        price: plant.cost * premium * (1.0 + markup),
                        volume: share * plant.capacity / (1.0 + 0.1 * markup),
                    });
                }
            }
            for (offers, &demand) in zones.into_iter().zip(&hour.demand) {
                let stack = Stack::new(offers);
                let (taken, price) = stack.clear(demand).unwrap_or((&stack.offers, PRICE_CAP));
                let owned = taken
                    .iter()
                    .filter(|offer| plants[offer.plant].name.starts_with(owner));
                profit += owned
                    .map(|offer| offer.volume * (price - plants[offer.plant].cost))
                    .sum::<f64>();
            }
        }
        profit
    }
}

pub fn case() -> Case {
    let plant = |(k, cost): (usize, f64)| model::Plant {
        name: format!("{} {k}", ["North", "Delta"][k % 2]),
        zone: k % 3,
        capacity: 400.0 - 2.0 * cost,
        cost,
    };
    let plants: Vec<_> = numbers(60, 10.0..160.0)
        .into_iter()
        .enumerate()
        .map(plant)
        .collect();
    let hour = |(k, demand): (usize, &[f64])| model::Hour {
        is_peak: (8..20).contains(&(k % 24)),
        demand: demand.to_vec(),
    };
    let hours: Vec<_> = numbers(3 * 48, 1500.0..4500.0)
        .chunks(3)
        .enumerate()
        .map(hour)
        .collect();
    case!(numbers(120, 0.05..0.4), &plants, &hours, "Delta")
}
