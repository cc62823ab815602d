//! A front of the Fisher equation `u' = u'' + u (1 - u)`, by diffsol's BDF method with a plan's pattern and entries.

use autodiff_runtime::{SparseJacobian, prelude::*};
use diffsol::{
    ConstantOp, FaerContext, FaerSparseLU, FaerSparseMat, FaerVec, Matrix, NonLinearOp,
    NonLinearOpJacobian, OdeBuilder, OdeEquations, OdeEquationsRef, OdeSolverMethod, Op,
    UnitCallable, Vector, VectorCommon,
};
use ecosystem::{Result, Series, plot};
use faer::sparse::SymbolicSparseColMat;

const CELLS: usize = 200;
const SPACING: f64 = 0.2;
const END: f64 = 4.0;

/// Ablowitz and Zeppetella's travelling wave, which gives the start and both ends.
fn wave(cell: f64, time: f64) -> f64 {
    let place = cell * SPACING - 15.0;
    (1.0 + (place / 6.0_f64.sqrt() - 5.0 * time / 6.0).exp()).powi(-2)
}

#[autodiff(Forward, wrt(u, rate), name = along)]
fn fisher(u: &[f64], time: f64, rate: &mut [f64]) {
    for i in 0..CELLS {
        let left = if i > 0 { u[i - 1] } else { wave(-1.0, time) };
        let right = if i + 1 < CELLS {
            u[i + 1]
        } else {
            wave(CELLS as f64, time)
        };
        rate[i] = (left - 2.0 * u[i] + right) / (SPACING * SPACING) + u[i] * (1.0 - u[i]);
    }
}

fn floats(vector: &FaerVec<f64>) -> &[f64] {
    vector.inner().col_as_slice(0)
}

fn floats_mut(vector: &mut FaerVec<f64>) -> &mut [f64] {
    vector.inner_mut().col_as_slice_mut(0)
}

struct Fisher {
    plan: SparseJacobian<'static, [f64], f64>,
    context: FaerContext,
}

impl NonLinearOp for Fisher {
    fn call_inplace(&self, u: &FaerVec<f64>, time: f64, rate: &mut FaerVec<f64>) {
        fisher(floats(u), time, floats_mut(rate));
    }
}

impl NonLinearOpJacobian for Fisher {
    fn jac_mul_inplace(
        &self,
        u: &FaerVec<f64>,
        time: f64,
        v: &FaerVec<f64>,
        out: &mut FaerVec<f64>,
    ) {
        along(
            floats(u),
            floats(v),
            time,
            &mut [0.0; CELLS],
            floats_mut(out),
        );
    }

    fn jacobian_sparsity(&self) -> Option<SymbolicSparseColMat<usize>> {
        let pattern = self.plan.pattern();
        Some(pattern.to_faer(vec![0.0; pattern.len()]).into_parts().0)
    }

    fn jacobian_inplace(&self, u: &FaerVec<f64>, time: f64, jacobian: &mut FaerSparseMat<f64>) {
        let values = jacobian.inner_mut()[0].val_mut();
        (self.plan.evaluate_with(floats(u), &time, values))
            .expect("the pattern is the same at all times");
    }
}

impl ConstantOp for Fisher {
    fn call_inplace(&self, time: f64, u: &mut FaerVec<f64>) {
        (0..CELLS).for_each(|i| u[i] = wave(i as f64, time));
    }
}

impl Op for Fisher {
    type T = f64;
    type V = FaerVec<f64>;
    type M = FaerSparseMat<f64>;
    type C = FaerContext;

    fn context(&self) -> &FaerContext {
        &self.context
    }
    fn nstates(&self) -> usize {
        CELLS
    }
    fn nout(&self) -> usize {
        CELLS
    }
    fn nparams(&self) -> usize {
        0
    }
}

impl<'a> OdeEquationsRef<'a> for Fisher {
    type Rhs = &'a Fisher;
    type Init = &'a Fisher;
    type Mass = diffsol::ParameterisedOp<'a, UnitCallable<Self::M>>;
    type Root = Self::Mass;
    type Out = Self::Mass;
    type Reset = Self::Mass;
}

impl OdeEquations for Fisher {
    fn rhs(&self) -> &Fisher {
        self
    }
    fn init(&self) -> &Fisher {
        self
    }
    fn mass(&self) -> Option<<Self as OdeEquationsRef<'_>>::Mass> {
        None
    }
    fn set_params(&mut self, _: &FaerVec<f64>) {}
    fn get_params(&self, _: &mut FaerVec<f64>) {}
}

/// Gives the largest distance from the exact wave.
pub fn solve() -> Result<f64> {
    let plan = sparse_jacobian!(
        |u: &[f64], time: f64, rate: &mut [f64]| fisher(u, time, rate),
        &[0.0; CELLS],
        0.0,
        CELLS
    );
    println!("Fisher: {CELLS} cells, {} entries", plan.pattern().len());
    let context = FaerContext::default();
    let problem =
        OdeBuilder::<FaerSparseMat<f64>>::new().build_from_eqn(Fisher { plan, context })?;
    let mut solver = problem.bdf::<FaerSparseLU<f64>>()?;
    while solver.state().t < END {
        solver.step()?;
    }
    let u = solver.interpolate(END)?;

    let points = Vec::from_iter((0..CELLS).map(|i| (i as f64, u[i])));
    let errors = points.iter().map(|&(cell, u)| (u - wave(cell, END)).abs());
    let error = errors.fold(0.0, f64::max);
    plot(
        "fisher",
        "The front, and the exact wave",
        &[Series::new(points, |cell| wave(cell, END))],
    )?;
    Ok(error)
}

#[test]
fn follows_the_exact_wave() {
    let error = solve().unwrap();
    assert!(error < 1e-3, "{error}");
}
