//! Draws are constants, and each is made once.
use autodiff_runtime::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, Normal, StandardNormal};

#[autodiff(Reverse, wrt(x))]
#[autodiff(Reverse, wrt(x), engine = lifted, name = on_tape)]
fn noisy(x: f64, rng: &mut StdRng) -> f64 {
    let shock: f64 = StandardNormal.sample(rng);
    let other: f64 = rng.sample(StandardNormal);
    let drift = Normal::new(0.5, 2.0).unwrap().sample(rng);
    x * (shock + other + drift + rng.random::<f64>() + rng.random_range(0.0..2.0))
}

#[test]
fn the_slope_is_the_sum_of_the_draws() {
    let mut plain = StdRng::seed_from_u64(7);
    let (sum, next) = (noisy(1.0, &mut plain), plain.random::<u64>());
    for derivative in [d_noisy, on_tape] {
        let mut rng = StdRng::seed_from_u64(7);
        assert_eq!(derivative(2.0, &mut rng, 1.0), (2.0 * sum, sum));
        assert_eq!(rng.random::<u64>(), next);
    }
}
