//! A call that can fail leaves its caller compiled.
use autodiff_runtime::prelude::*;
use std::collections::LinkedList;

#[autodiff]
extern "autodiff" {
    /// Gives the reciprocals, and squares its argument.
    fn invert(x: &mut [f64]) -> Option<Vec<f64>> {
        let reciprocals = x.iter().map(|x| (*x > 0.0).then(|| 1.0 / x)).collect();
        x.iter_mut().for_each(|x| *x *= *x);
        reciprocals
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated)]
    fn invert_back(x: &mut [f64], dx: &mut [f64], seed: Option<Vec<f64>>) {
        for at in 0..x.len() {
            let seed = seed.as_ref().map_or(0.0, |seed| seed[at]);
            dx[at] = 2.0 * x[at] * dx[at] - seed / (x[at] * x[at]);
        }
    }
}

#[autodiff]
extern "autodiff" {
    fn root(x: f64) -> Result<f64, String> {
        Some(x.sqrt())
            .filter(|_| x > 0.0)
            .ok_or(format!("{x} has no root"))
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn root_back(x: f64, seed: Result<f64, String>) -> f64 {
        seed.map_or(0.0, |seed| seed / (2.0 * x.sqrt()))
    }
}

#[autodiff]
fn look_up(x: f64, key: u8) -> Option<(f64, u8)> {
    LinkedList::from([(x * x, 3)])
        .pop_front()
        .filter(|_| key == 1)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
#[autodiff(Forward, wrt(x), engine = compiled, name = along)]
fn total(x: &[f64]) -> f64 {
    let (mut list, mut sum) = (x.to_vec(), root(x[0]).expect("it is positive"));
    for key in 0..2 {
        if let Some(reciprocals) = invert(&mut list) {
            sum += reciprocals[1];
        }
        sum += list[1] * look_up(x[1], key).map_or(1.0, |it| it.0 * f64::from(it.1));
    }
    sum
}

#[test]
fn some_and_none() {
    for x in [[1.5, 0.8], [0.5, -1.2]] {
        assert_eq!(d_total(&x, &mut [0.0; 2], 1.0), total(&x));
        check_derivative!(d_total(&x, &mut [0.0; 2], 1.0)).unwrap();
        check_derivative!(along(&x, &[0.0; 2])).unwrap();
    }
}

#[test]
#[should_panic(expected = "it is positive: \"-1 has no root\"")]
fn the_error_is_shown() {
    d_total(&[-1.0, 1.0], &mut [0.0; 2], 1.0);
}
