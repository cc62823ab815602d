//! The loss of one attention block: ndarray's `Zip`, `mapv`, `s![]`, broadcasting, sums along an
//! axis and `dot`.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;
use ndarray::Array2;

#[autodiff]
mod model {
    use ndarray::{Array2, ArrayView1, ArrayView2, Axis, Zip, s};

    const HEADS: usize = 2;

    fn layer_norm(x: &Array2<f64>, gain: ArrayView1<f64>, bias: ArrayView1<f64>) -> Array2<f64> {
        let mean = x.mean_axis(Axis(1)).expect("a token has features");
        let centred = x - &mean.insert_axis(Axis(1));
        let variance = centred.mapv(|c| c * c).sum_axis(Axis(1)) / x.ncols() as f64;
        let scale = variance.mapv(|v| (v + 1e-5).sqrt().recip());
        centred * &scale.insert_axis(Axis(1)) * gain + bias
    }

    fn softmax_rows(scores: &mut Array2<f64>) {
        for mut row in scores.rows_mut() {
            let largest = row.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
            row.mapv_inplace(|score| (score - largest).exp());
            let total = row.sum();
            row /= total;
        }
    }

    fn attend(x: &Array2<f64>, projection: ArrayView2<f64>) -> Array2<f64> {
        let (width, size) = (x.ncols(), x.ncols() / HEADS);
        let projected = x.dot(&projection.t());
        let mut output = Array2::zeros(x.raw_dim());
        for head in 0..HEADS {
            let start = head * size;
            let part =
                |k: usize| projected.slice(s![.., k * width + start..k * width + start + size]);
            let mut scores = part(0).dot(&part(1).t()) / (size as f64).sqrt();
            softmax_rows(&mut scores);
            output
                .slice_mut(s![.., start..start + size])
                .assign(&scores.dot(&part(2)));
        }
        output
    }

    /// Each token is to predict the next. The last two rows of `weights` are the gain and the bias.
    #[autodiff(Reverse, wrt(weights))]
    pub fn objective(weights: &[f64], tokens: &Array2<f64>) -> f64 {
        let width = tokens.ncols();
        let weights =
            ArrayView2::from_shape((3 * width + 2, width), weights).expect("the weights fit");
        let normal = layer_norm(tokens, weights.row(3 * width), weights.row(3 * width + 1));
        let mut hidden = attend(&normal, weights.slice(s![..3 * width, ..]));
        Zip::from(&mut hidden)
            .and(tokens)
            .for_each(|h, &token| *h = token + h.tanh());
        let last = tokens.nrows() - 1;
        let error = Zip::from(hidden.slice(s![..last, ..]))
            .and(tokens.slice(s![1.., ..]))
            .fold(0.0, |sum, guess, next| sum + (guess - next).powi(2));
        error / last as f64
    }
}

pub fn case() -> Case {
    let tokens = Array2::from_shape_vec((48, 24), numbers(48 * 24, -1.0..1.0)).unwrap();
    case!(numbers((3 * 24 + 2) * 24, -0.6..0.6), &tokens)
}
