//! Second derivatives of parallel loops, by every route.

use crate::{agree, dot, numbers, on_any_pool};
use autodiff_runtime::prelude::*;
use rayon::prelude::*;

macro_rules! routes {
    ($engine:ident, $len:literal) => {
        #[autodiff]
        mod $engine {
            use super::*;

            #[autodiff(Reverse, wrt(x), name = gradient, engine = $engine)]
            pub fn cubic(x: &[f64]) -> f64 {
                let products: Vec<f64> = x.par_windows(2).map(|w| w[0] * w[1]).collect();
                products.par_iter().map(|p| p * x[0]).sum()
            }

            #[autodiff(Forward, wrt(x), name = forward_over_reverse, engine = $engine)]
            #[autodiff(Reverse, wrt(x), name = reverse_over_reverse, engine = $engine)]
            pub fn slope(x: &[f64], v: &[f64]) -> f64 {
                let mut g = vec![0.0; x.len()];
                gradient(x, &mut g, 1.0);
                g.iter().zip(v).map(|(g, v)| g * v).sum()
            }

            #[test]
            fn second_derivatives() {
                let [x, v, w] = [0.37, 1.93, 0.71].map(|step| numbers($len, step));
                let want = curvature(&x, &v, &w);
                agree(
                    on_any_pool(|| forward_over_reverse(&x, &w, &v)).1,
                    want,
                    1e-10,
                );
                let product = on_any_pool(|| {
                    let mut product = vec![0.0; x.len()];
                    reverse_over_reverse(&x, &mut product, &v, 1.0);
                    product
                });
                agree(dot(&product, &w), want, 1e-10);
            }
        }
    };
}

routes!(compiled, 60_000);
routes!(lifted, 200);

/// The second derivative of `cubic` along `v` and `w`. It is linear in each of three copies of `x`.
fn curvature(x: &[f64], v: &[f64], w: &[f64]) -> f64 {
    let form = |a: &[f64], b: &[f64], c: &[f64]| a[0] * dot(b, &c[1..]);
    let both = |a, b, c| form(a, b, c) + form(a, c, b);
    both(x, v, w) + both(v, x, w) + both(w, x, v)
}

#[test]
fn a_recording_runs_its_loops_in_order() {
    let [x, v, w] = [0.37, 1.93, 0.71].map(|step| numbers(200, step));
    let product = on_any_pool(|| {
        let recording = record!(|x: &[f64]| lifted::cubic(x), &x[..]);
        recording.hvp(&v).unwrap()
    });
    agree(dot(&product, &w), curvature(&x, &v, &w), 1e-10);
}
