//! Structures: the compliance of a truss, assembled with a builder and solved by elimination.
use autodiff_runtime::prelude::*;
#[autodiff]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Support {
    Free,
    Roller,
    Pinned,
}

#[autodiff]
#[derive(Debug, Clone)]
pub struct Joint {
    position: [f64; 2],
    support: Support,
    load: Option<[f64; 2]>,
}

#[autodiff]
#[derive(Debug, Clone, Default)]
pub struct Truss {
    joints: Vec<Joint>,
    bars: Vec<(usize, usize, f64)>,
}

#[autodiff]
impl Truss {
    const MODULUS: f64 = 2.1e2;

    pub fn joint(mut self, position: impl Into<[f64; 2]>, support: Support) -> Self {
        self.joints.push(Joint {
            position: position.into(),
            support,
            load: None,
        });
        self
    }

    pub fn loaded(mut self, load: [f64; 2]) -> Self {
        if let Some(joint) = self.joints.last_mut() {
            joint.load.replace(load);
        }
        self
    }

    pub fn bar<A: Into<f64>>(&mut self, from: usize, to: usize, area: A) -> &mut Self {
        self.bars.push((from, to, area.into()));
        self
    }

    fn system(&self) -> (Vec<Vec<f64>>, Vec<f64>) {
        let n = 2 * self.joints.len();
        let mut k = vec![vec![0.; n]; n];
        for &(a, b, area) in self.bars.iter() {
            let [[xa, ya], [xb, yb]] = [a, b].map(|i| self.joints[i].position);
            let length = f64::sqrt((xb - xa).powi(2) + (yb - ya).powi(2));
            let (c, s) = ((xb - xa) / length, (yb - ya) / length);
            let ends = [(2 * a, -c), (2 * a + 1, -s), (2 * b, c), (2 * b + 1, s)];
            for (i, u) in ends {
                for (j, v) in ends {
                    k[i][j] += Self::MODULUS * area / length * u * v;
                }
            }
        }
        for (i, joint) in self.joints.iter().enumerate() {
            let held: &[usize] = match joint.support {
                Support::Free => &[],
                Support::Roller => &[1],
                Support::Pinned => &[0, 1],
            };
            for axis in held {
                k[2 * i + axis][2 * i + axis] += 1e6;
            }
        }
        (
            k,
            self.joints
                .iter()
                .flat_map(|joint| joint.load.unwrap_or_default())
                .collect(),
        )
    }
}

#[autodiff]
fn eliminate(mut a: Vec<Vec<f64>>, mut b: Vec<f64>) -> Result<Vec<f64>, &'static str> {
    let n = b.len();
    for col in 0..n {
        let pivot = (col..n)
            .max_by(|&i, &j| a[i][col].abs().partial_cmp(&a[j][col].abs()).unwrap())
            .ok_or("empty")?;
        if a[pivot][col].abs() < f64::EPSILON {
            Err("singular")?
        }
        a.swap(col, pivot);
        b.swap(col, pivot);
        let (done, rest) = a.split_at_mut(col + 1);
        for (offset, row) in rest.iter_mut().enumerate() {
            let factor = row[col] / done[col][col];
            row.iter_mut()
                .zip(&done[col])
                .for_each(|(r, p)| *r -= factor * *p);
            b[col + 1 + offset] -= factor * b[col];
        }
    }
    for i in (0..n).rev() {
        b[i] = (b[i] - (i + 1..n).map(|j| a[i][j] * b[j]).sum::<f64>()) / a[i][i];
    }
    Ok(b)
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let mut truss = Truss::default()
        .joint((0.0, 0.0), Support::Pinned)
        .joint([4.0, 0.0], Support::Roller)
        .joint((p[0], p[1]), Support::Free)
        .loaded([1.0, -5.0]);
    truss
        .bar(0, 1, 2u8)
        .bar(1, 2, p[2])
        .bar(2, 0, p[3])
        .bar(0, 1, 0.5f32);
    let (stiffness, loads) = truss.system();
    let moves = eliminate(stiffness, loads.clone()).expect("the truss is rigid");
    std::iter::zip(moves, loads).map(|(u, f)| u * f).sum()
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [1.5, 2.5, 0.8, 1.3];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
