//! The cost of transport between two clouds of points: nalgebra's `DMatrix` and `DVector`, with
//! indexing, views and element-wise work.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};

#[autodiff]
mod model {
    use nalgebra::{DMatrix, DVector};

    const BLUR: f64 = 0.3;
    const ITERATIONS: usize = 20;

    /// Weighted points, one in each column.
    pub struct Cloud {
        pub points: DMatrix<f64>,
        pub weights: DVector<f64>,
    }

    impl Cloud {
        /// Each column of `table` is a point, and below it the log of its weight.
        fn from_table(table: &DMatrix<f64>) -> Self {
            let dimension = table.nrows() - 1;
            let weights = table.row(dimension).transpose().map(f64::exp);
            Self {
                points: table.rows(0, dimension).into_owned(),
                weights: &weights / weights.sum(),
            }
        }

        fn squared_distances(&self, other: &Cloud) -> DMatrix<f64> {
            DMatrix::from_fn(self.points.ncols(), other.points.ncols(), |i, j| {
                (self.points.column(i) - other.points.column(j)).norm_squared()
            })
        }
    }

    fn transport_plan(
        cost: &DMatrix<f64>,
        supply: &DVector<f64>,
        demand: &DVector<f64>,
    ) -> DMatrix<f64> {
        let mut kernel = cost.map(|c| (-c / BLUR).exp());
        let mut u = DVector::from_element(supply.len(), 1.0);
        let mut v = DVector::from_element(demand.len(), 1.0);
        for _ in 0..ITERATIONS {
            u = supply.component_div(&(&kernel * &v));
            v = demand.component_div(&kernel.tr_mul(&u));
        }
        for (j, mut column) in kernel.column_iter_mut().enumerate() {
            column.component_mul_assign(&u);
            column *= v[j];
        }
        kernel
    }

    #[autodiff(Reverse, wrt(table))]
    pub fn objective(table: &[f64], target: &Cloud) -> f64 {
        let rows = target.points.nrows() + 1;
        let source =
            Cloud::from_table(&DMatrix::from_column_slice(rows, table.len() / rows, table));
        let cost = source.squared_distances(target);
        let plan = transport_plan(&cost, &source.weights, &target.weights);
        let mut entropy = 0.0;
        for j in 0..plan.ncols() {
            for i in 0..plan.nrows() {
                entropy -= plan[(i, j)] * (plan[(i, j)].ln() - 1.0);
            }
        }
        plan.component_mul(&cost).sum() - BLUR * entropy
    }
}

pub fn case() -> Case {
    let target = model::Cloud {
        points: DMatrix::from_vec(3, 70, numbers(210, -0.5..1.0)),
        weights: DVector::from_element(70, 1.0 / 70.0),
    };
    case!(numbers(4 * 60, -1.0..1.0), &target)
}
