//! What a second thread gives the gradient of a parallel loop, beside what it gives the function.

mod timing;

use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The same programs for serial and for parallel iterators.
macro_rules! programs {
    ($module:ident: $iter:ident $iter_mut:ident $chunks:ident) => {
        #[autodiff]
        mod $module {
            use super::*;

            #[autodiff(Reverse, wrt(w))]
            #[autodiff(Reverse, wrt(w), name = taped_regression, engine = lifted)]
            pub fn regression(w: &[f64], rows: &[f64]) -> f64 {
                let score = |row: &[f64]| w.iter().zip(row).map(|(w, x)| w * x).sum::<f64>();
                let losses = rows.$chunks(w.len()).map(|row| score(row).exp().ln_1p());
                losses.sum()
            }

            #[autodiff(Reverse, wrt(start))]
            pub fn stencil(start: &[f64], rates: &[f64]) -> f64 {
                let (mut u, mut next) = (start.to_vec(), start.to_vec());
                for rate in rates {
                    let inside = next[1..start.len() - 1].$iter_mut().enumerate();
                    inside.for_each(|(i, out)| {
                        *out = u[i + 1] + rate * (u[i] + u[i + 2] - 2.0 * u[i + 1]).tanh()
                    });
                    std::mem::swap(&mut u, &mut next);
                }
                u.$iter().map(|v| v * v).sum()
            }

            #[autodiff(Reverse, wrt(x))]
            pub fn forces(x: &[f64], masses: &[f64]) -> f64 {
                let pull = |a: f64| {
                    let terms = x
                        .iter()
                        .zip(masses)
                        .map(|(b, m)| m * (-(a - b) * (a - b)).exp());
                    terms.sum::<f64>()
                };
                let pulls: Vec<f64> = x.$iter().map(|&a| pull(a)).collect();
                pulls.windows(2).map(|pair| pair[0] * pair[1]).sum()
            }
        }
    };
}

programs!(serial: iter iter_mut chunks);
programs!(parallel: par_iter par_iter_mut par_chunks);

type Function = fn(&[f64], &[f64]) -> f64;
type Gradient = fn(&[f64], &mut [f64], &[f64], f64) -> f64;

fn numbers(len: usize) -> Vec<f64> {
    Vec::from_iter((0..len).map(|i| 0.2 * (1.0 + (i % 9973) as f64 * 0.37).sin()))
}

fn row(name: &str, function: Function, [serial, parallel]: [Gradient; 2], lens: [usize; 2]) {
    if !timing::is_selected(name) {
        return;
    }
    let [one, two] = [1, 2].map(|it| ThreadPoolBuilder::new().num_threads(it).build().unwrap());
    let [x, data] = lens.map(numbers);
    let value = |pool: &ThreadPool| pool.install(|| function(&x, &data));
    let gradient = |pool: &ThreadPool, derivative: Gradient, shadow: &mut [f64]| {
        pool.install(|| derivative(&x, shadow, &data, 1.0))
    };
    let [mut a, mut b, mut c] = [(); 3].map(|()| vec![0.0; x.len()]);
    let [value_one, value_two, serial, on_one, on_two] = timing::least(
        300,
        [
            &mut || value(&one),
            &mut || value(&two),
            &mut || gradient(&one, serial, &mut a),
            &mut || gradient(&one, parallel, &mut b),
            &mut || gradient(&two, parallel, &mut c),
        ],
    );
    let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * (1.0 + a.abs());
    assert!(b == c && a.iter().zip(&b).all(agree), "{name} differs");
    println!(
        "| {name} | {:.2} | {:.2} | {:.2} | {:.2} |",
        on_one / value_one,
        on_one / serial,
        value_one / value_two,
        on_one / on_two,
    );
}

fn main() {
    println!(
        "| Program | Gradient over function | Over the serial loop's gradient | Function's gain | Gradient's gain |"
    );
    println!("|---|---|---|---|---|");
    let gradients = [serial::d_regression, parallel::d_regression];
    row("sum", parallel::regression, gradients, [16, 1_600_000]);
    let gradients = [serial::d_stencil, parallel::d_stencil];
    row("stencil", parallel::stencil, gradients, [50_000, 5]);
    let gradients = [serial::d_forces, parallel::d_forces];
    row("all pairs", parallel::forces, gradients, [700, 700]);
    let gradients = [serial::taped_regression, parallel::taped_regression];
    row(
        "sum, lifted",
        parallel::regression,
        gradients,
        [16, 100_000],
    );
}
