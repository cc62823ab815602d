//! Each kind of loop in the lifted engine.

use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

const LENGTHS: [usize; 2] = [8, 300];

#[autodiff]
fn halves(x: &[f64]) -> f64 {
    if let [only] = x {
        return only.sin();
    }
    let (left, right) = x.split_at(x.len() / 2);
    let (a, b) = rayon::join(|| halves(left), || halves(right));
    a + b + 0.1 * (a * b).tanh()
}

#[autodiff]
fn squares(x: &[f64]) -> impl IndexedParallelIterator<Item = f64> {
    x.par_iter().map(|v| v * v)
}

#[autodiff]
fn weighted(items: impl IndexedParallelIterator<Item = f64>) -> f64 {
    let pairs = items.enumerate().flat_map(|(i, v)| vec![v, v + i as f64]);
    pairs.map(|v| v * v).sum()
}

fn indices(len: usize) -> impl ParallelIterator<Item = usize> {
    (0..len).into_par_iter().filter(|i| i % 3 != 1)
}

fn pool() -> &'static rayon::ThreadPool {
    &crate::POOLS[2]
}

table! { lifted, |x|
    a_sum_with_a_shared_operand { x.par_iter().map(|v| (v * x[0] + x[1] * x[2]).sin()).sum() }
    zipped_and_enumerated {
        let pairs = x.par_iter().zip(&x[1..]).enumerate();
        pairs.filter(|(i, _)| i % 3 != 0).map(|(_, (a, b))| a * b).sum::<f64>().powi(2)
    }
    folded_and_reduced {
        let sums = x.par_iter().fold(|| (0.0, 1.0), |(s, p), v| (s + v * v, p * (1.0 + 0.01 * v)));
        let (sum, product) = sums.reduce(|| (0.0, 1.0), |a, b| (a.0 + b.0, a.1 * b.1));
        sum * product + x.par_iter().copied().reduce(|| f64::MIN, f64::max)
    }
    a_stencil {
        let (mut u, mut next) = (x.to_vec(), x.to_vec());
        for _ in 0..3 {
            let inside = next[1..x.len() - 1].par_iter_mut().enumerate();
            inside.for_each(|(i, out)| *out = u[i + 1] + 0.2 * (u[i] * u[i + 2]).tanh());
            std::mem::swap(&mut u, &mut next);
        }
        u.into_par_iter().map(|v| v * v).sum()
    }
    nested_loops_collected {
        let rows: Vec<f64> = (0..3u64)
            .into_par_iter()
            .map(|k| x.par_chunks(4).map(|c| (c[0] * c[3] * x[k as usize]).cos()).sum::<f64>())
            .collect();
        let mut copy = x.to_vec();
        copy.par_chunks_mut(3).for_each(|c| c[0] *= rows[0] - rows[1] * rows[2]);
        copy.par_windows(2).map(|w| w[0] * w[1]).sum::<f64>() / rows.par_iter().sum::<f64>()
    }
    recursive_joins { halves(x) }
    flattened_and_chained {
        let spread = x.par_iter().filter(|v| **v > 0.1).flat_map(|v| vec![v * v, v * x[1]]);
        spread.chain(x.to_vec()).map(|v| v * (v + x[0])).sum()
    }
    sources_without_positions {
        let map: BTreeMap<usize, f64> = x.iter().copied().enumerate().collect();
        let bridged = x.iter().map(|v| v * x[0]).par_bridge().map(|v| v * v).sum::<f64>();
        map.par_iter().map(|(&i, v)| v * x[i / 2]).sum::<f64>() + bridged
    }
    iterators_that_are_passed_around {
        let picked: f64 = indices(x.len()).map(|i| x[i] * x[0]).sum();
        picked + weighted(squares(x)) + squares(x).zip(x).map(|(a, b)| a * b).sum::<f64>()
    }
    rarer_adaptors {
        let sums = x.par_iter().try_fold(|| 0.0, |sum, v| Some(sum + v * v)).while_some();
        let spread = sums.flat_map(|sum| vec![sum * x[0]; 2]).map(|v| v * x[1]);
        spread.sum::<f64>() + x.par_iter().interleave(x).map(|v| v * v).sum::<f64>()
    }
    a_sum_behind_a_lock {
        let total = Mutex::new(0.0);
        x.par_iter().for_each(|v| *total.lock().unwrap() += v * x[0]);
        total.into_inner().unwrap()
    }
    sorted_by_a_computed_key {
        let mut sorted = x.to_vec();
        sorted.par_sort_by(|a, b| (a * a).total_cmp(&(b * b)));
        sorted[2] * sorted[5]
    }
    in_a_pool_of_its_own { x[1] * pool().install(|| x.par_iter().map(|v| v * x[0]).sum::<f64>()) }
}
