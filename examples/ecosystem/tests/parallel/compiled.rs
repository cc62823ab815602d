//! Each kind of loop in the compiled engine. The longer list is cut into pieces, and the shorter is not.

use autodiff_runtime::prelude::*;
use rayon::prelude::*;

const LENGTHS: [usize; 2] = [24, 12_000];

#[autodiff]
#[derive(Clone, Copy)]
struct Body {
    position: f64,
    speed: f64,
}

#[autodiff(passive)]
fn weight(index: usize) -> f64 {
    0.1 * index.to_string().len() as f64
}

#[autodiff]
fn halves(x: &[f64]) -> f64 {
    if x.len() <= 4 {
        return x[0].sin();
    }
    let (left, right) = x.split_at(x.len() / 2);
    let (a, b) = rayon::join(|| halves(left), || halves(right));
    a + b + 0.1 * (a * b).tanh()
}

table! { compiled, |x|
    a_sum_with_shared_operands { x.par_iter().map(|v| (v * x[0] + x[1] * x[2]).sin()).sum() }
    a_sum_that_is_used_again {
        let pairs = x.par_iter().zip(&x[1..]).enumerate();
        pairs.filter(|(i, _)| i % 3 != 0).map(|(_, (a, b))| (a * b).exp()).sum::<f64>().sqrt()
    }
    rows_with_inner_loops {
        let rows = x.par_chunks(6).map(|row| {
            let scratch: Vec<f64> = row.iter().zip(x).map(|(a, b)| (a * b).tanh()).collect();
            scratch.iter().fold(1.0, |product, v| product * (1.0 + 0.5 * v))
        });
        rows.sum::<f64>().ln()
    }
    inner_loops_of_many_lengths {
        let ends = x.par_chunks(x.len().min(7)).map(|chunk| {
            let mut state = 1.0;
            for i in (0..chunk.len() - 1).rev() {
                for v in &chunk[i..] {
                    state = (state * v + chunk[i]).sin();
                }
            }
            (0..chunk.len()).fold(state, |state, i| (state + chunk[i]).cos())
        });
        ends.sum::<f64>().powi(2)
    }
    folded_and_reduced {
        let sums = x.par_iter().fold(|| (0.0, 1.0), |(s, p), v| (s + v.exp(), p * (1.0 + 0.01 * v)));
        let (sum, product) = sums.reduce(|| (0.0, 1.0), |a, b| (a.0 + b.0, a.1 * b.1));
        let best = x.par_iter().enumerate().map(|(i, v)| v.sin() / (1 + i) as f64).reduce_with(f64::max);
        sum * product + best.unwrap() * x.par_iter().map(|v| 1.0 + 0.01 * v).product::<f64>()
    }
    a_histogram {
        let add = |mut bins: Vec<f64>, (i, v): (usize, &f64)| {
            bins[i % 3] += v.exp();
            bins
        };
        let merge = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(&b).map(|(a, b)| a + b).collect();
        let bins = x.par_iter().enumerate().fold(|| vec![0.0; 3], add).reduce(|| vec![0.0; 3], merge);
        bins[0] * bins[1] / bins[2]
    }
    a_stencil {
        let (mut u, mut next) = (x.to_vec(), x.to_vec());
        for _ in 0..x.len().min(3) {
            let inside = next[1..x.len() - 1].par_iter_mut().enumerate();
            inside.for_each(|(i, out)| *out = u[i + 1] + 0.2 * (u[i] * u[i + 2]).tanh());
            std::mem::swap(&mut u, &mut next);
        }
        u.into_par_iter().map(|v| v * v).sum()
    }
    a_plate_by_rows {
        let (width, mut u) = (x.len().isqrt(), x.to_vec());
        let rows = x.len() / width;
        for _ in 0..rows.min(2) {
            let old = u.clone();
            u.par_chunks_mut(width).enumerate().skip(1).take(rows - 2).for_each(|(r, row)| {
                for c in 1..width - 1 {
                    let at = r * width + c;
                    row[c] = row[c].sin() * (old[at - width] + old[at + width]) + row[c - 1] * 0.1;
                }
            });
        }
        u.iter().map(|v| v * v).sum()
    }
    a_ring_and_a_gather {
        let n = x.len();
        let order: Vec<usize> = (0..n).map(|i| i * 7919 % n).collect();
        let ring: Vec<f64> = (0..n)
            .into_par_iter()
            .map(|i| (x[if i == 0 { n - 1 } else { i - 1 }] * x[(i + 1) % n]).sin())
            .collect();
        order.par_iter().zip(&ring).rev().map(|(&j, r)| (ring[j] * r).exp()).sum()
    }
    structs_in_place {
        let mut bodies: Vec<Body> = x.par_windows(2).map(|w| Body { position: w[0], speed: w[1].sin() }).collect();
        bodies.par_iter_mut().for_each(|it| it.position += (it.speed * it.position).exp());
        bodies.par_iter().map(|it| it.position * it.speed).sum()
    }
    nested_loops {
        let inner = |k: i32| x.par_iter().map(|v| (v * x[k as usize]).cos()).sum::<f64>();
        let pairs = (0..x.len()).into_par_iter().flat_map(|i| (0..2).into_par_iter().map(move |j| x[i] * x[j]));
        (0..3).into_par_iter().map(|k| inner(k).sqrt()).sum::<f64>() + pairs.map(f64::sin).sum::<f64>()
    }
    scratch_space_and_lists_of_lists {
        let mut grid: Vec<Vec<f64>> = x.chunks(4).map(|row| row.to_vec()).collect();
        grid.par_iter_mut().for_each_init(|| vec![0.0; 4], |old, row| {
            old.copy_from_slice(row);
            (1..row.len()).for_each(|c| row[c] = (old[c - 1] * old[c]).exp());
        });
        let mut ends = Vec::new();
        grid.par_iter().map(|row| row[1] * row[3].ln()).collect_into_vec(&mut ends);
        ends.iter().sum()
    }
    a_history_in_one_array {
        let (n, mut history) = (x.len(), x.repeat(2));
        let (old, new) = history.split_at_mut(n);
        new.par_iter_mut().enumerate().for_each(|(i, out)| *out = (old[i] * old[n - 1 - i]).sin());
        history.iter().map(|v| v * v).sum()
    }
    passive_calls { (0..x.len()).into_par_iter().map(|i| (x[i] * weight(i)).sin()).sum() }
    kept_by_a_filter {
        let kept: Vec<f64> = x.par_iter().step_by(2).filter(|v| **v > 0.1).map(|v| v * v).collect();
        kept.iter().zip(x).map(|(a, b)| a * b).sum()
    }
    joins_in_a_recursion { halves(x) }
}
