//! Small tensor algebra: the Mooney–Rivlin energy of many deformation gradients.

use autodiff_runtime::prelude::*;

#[autodiff]
#[derive(Clone, Copy)]
struct Tensor([[f64; 3]; 3]);

#[autodiff]
impl Tensor {
    /// The product with its own transpose.
    fn gram(&self) -> Tensor {
        let mut product = [[0.0; 3]; 3];
        for i in 0..3 {
            for j in 0..3 {
                for k in 0..3 {
                    product[i][j] += self.0[i][k] * self.0[j][k];
                }
            }
        }
        Tensor(product)
    }

    fn trace(&self) -> f64 {
        self.0[0][0] + self.0[1][1] + self.0[2][2]
    }

    fn determinant(&self) -> f64 {
        let m = &self.0;
        let mut sum = 0.0;
        for i in 0..3 {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            sum += m[0][i] * (m[1][j] * m[2][k] - m[1][k] * m[2][j]);
        }
        sum
    }
}

#[autodiff]
fn energy(deformation: &Tensor, shear: f64, bulk: f64) -> f64 {
    let stretch = deformation.gram();
    let first = stretch.trace();
    let second = 0.5 * (first * first - stretch.gram().trace());
    let dilation = deformation.determinant().ln();
    shear * (first + second - 6.0 - 6.0 * dilation) + bulk * dilation * dilation
}

/// Each of `n` elements has a 3 by 3 deformation and two moduli.
#[autodiff(Reverse, wrt(deformations))]
pub fn objective(deformations: &[f64], moduli: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for element in 0..n {
        let mut deformation = Tensor([[0.0; 3]; 3]);
        for i in 0..3 {
            for j in 0..3 {
                deformation.0[i][j] = deformations[9 * element + 3 * i + j];
            }
        }
        total += energy(&deformation, moduli[2 * element], moduli[2 * element + 1]);
    }
    total
}
