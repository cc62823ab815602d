//! Parallel loops over arguments of other shapes than a list of floats.

use crate::{numbers, on_any_pool};
use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use std::marker::PhantomData;
use std::rc::Rc;
use ui_tests::all_close;

const LEN: usize = 6000;

#[autodiff]
struct Model {
    /// It keeps the model from being `Sync`.
    local: PhantomData<Rc<()>>,
    gain: f64,
    points: Vec<[f64; 2]>,
}

#[autodiff(Reverse, wrt(model), engine = compiled)]
fn energy(model: &Model) -> f64 {
    let (points, gain) = (&model.points, model.gain);
    points
        .par_iter()
        .map(|p| gain * p[0].exp() * p[1].sin())
        .sum()
}

#[test]
fn a_struct_with_nested_lists() {
    let model = |gain, numbers: &[f64]| Model {
        local: PhantomData,
        gain,
        points: numbers.as_chunks().0.to_vec(),
    };
    let x = numbers(2 * LEN, 0.37);
    let (value, gain, points) = on_any_pool(|| {
        let mut shadow = model(0.0, &vec![1.0; 2 * LEN]);
        let value = d_energy(&model(2.0, &x), &mut shadow, 1.0);
        (value, shadow.gain, shadow.points.concat())
    });
    let slopes = |p: &[f64]| [p[1].sin(), p[1].cos()].map(|it| 1.0 + 2.0 * p[0].exp() * it);
    let errors = x
        .chunks(2)
        .flat_map(slopes)
        .zip(points)
        .map(|(a, b)| (a - b).abs());
    assert!(errors.fold(0.0, f64::max) < 1e-14);
    all_close(&[gain], &[value / 2.0]);
}

#[autodiff(Reverse, wrt(x, y), engine = compiled)]
#[autodiff(Forward, wrt(x, y), name = two_ways, width = 2, engine = compiled)]
fn scale(x: &[f32], y: &mut [f32]) {
    y.par_iter_mut().zip(x).for_each(|(y, x)| *y *= x.exp());
}

#[test]
fn an_output_in_single_precision() {
    let x = Vec::from_iter(numbers(LEN, 0.37).into_iter().map(|it| it as f32));
    let times = |factor: f32| Vec::from_iter(x.iter().map(|x| factor * x.exp()));
    let filled = |value: f32| vec![value; LEN];
    let reverse = on_any_pool(|| {
        let [mut dx, mut y, mut dy] = [0.0, 2.0, 1.0].map(filled);
        d_scale(&x, &mut dx, &mut y, &mut dy);
        [dx, y, dy]
    });
    assert!(reverse == [2.0, 2.0, 1.0].map(times));
    let forward = on_any_pool(|| {
        let [mut y, mut first, mut second] = [2.0, 0.0, 1.0].map(filled);
        two_ways(
            &x,
            &filled(1.0),
            &filled(0.0),
            &mut y,
            &mut first,
            &mut second,
        );
        [y, first, second]
    });
    assert!(forward == [2.0, 2.0, 1.0].map(times));
}

#[autodiff(Reverse, wrt(rows), engine = compiled)]
fn norms(rows: &[Vec<f64>], columns: &[usize]) -> f64 {
    let norm = |row: &Vec<f64>| row.iter().map(|v| v.exp()).sum::<f64>().ln();
    let picked = columns.par_iter().map(|&column| rows[0][column].sin());
    rows.par_iter().map(norm).sum::<f64>() + picked.sum::<f64>()
}

#[test]
fn a_list_of_lists_and_a_table_of_indices() {
    let rows = Vec::from_iter((1..200).map(|row| numbers(60 + row % 7, row as f64)));
    let columns = Vec::from_iter((0..LEN).map(|i| i * 60 / LEN));
    let gradient = on_any_pool(|| {
        let mut shadow = Vec::from_iter(rows.iter().map(|row| vec![0.0; row.len()]));
        d_norms(&rows, &mut shadow, &columns, 1.0);
        shadow
    });
    for (r, row) in rows.iter().enumerate() {
        let total: f64 = row.iter().map(|v| v.exp()).sum();
        let picks = |c| {
            if r == 0 && c < 60 {
                (LEN / 60) as f64
            } else {
                0.0
            }
        };
        let slope = |(c, v): (usize, &f64)| v.exp() / total + picks(c) * v.cos();
        all_close(
            &gradient[r],
            &Vec::from_iter(row.iter().enumerate().map(slope)),
        );
    }
}

#[test]
fn a_closure_over_captured_data() {
    let data = numbers(LEN, 0.37);
    let (_, gradient) = on_any_pool(|| {
        gradient!(
            |w: &[f64]| data
                .par_iter()
                .map(|y| (w[0] * y).exp() + w[1] * y * y)
                .sum::<f64>(),
            &[0.5, 2.0]
        )
    });
    let sum = |term: fn(&f64) -> f64| data.iter().map(term).sum::<f64>();
    all_close(&gradient, &[sum(|y| y * (0.5 * y).exp()), sum(|y| y * y)]);
    let hessian = on_any_pool(|| {
        let cost = hessian!(
            |w: &[f64]| data.par_iter().map(|y| (w[0] * y).powi(2)).sum::<f64>(),
            &[0.5]
        );
        cost.2[(0, 0)]
    });
    all_close(&[hessian], &[2.0 * sum(|y| y * y)]);
}
