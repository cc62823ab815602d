//! The evals of [GradBench](https://github.com/gradbench/gradbench), one to a module.
//!
//! Each has a marked module with the mathematics, and a `Problem` that holds one input.

pub mod ba;
pub mod det;
pub mod gmm;
pub mod hello;
pub mod ht;
pub mod kmeans;
pub mod llsq;
pub mod lse;
pub mod lstm;
pub mod ode;
pub mod particle;
pub mod saddle;

/// A function and its derivative at one input. Both replace the contents of `out`, a buffer that the caller reuses.
pub trait Eval {
    /// Evaluates the function.
    fn primal(&mut self, out: &mut Vec<f64>);
    /// Evaluates the derivative that the eval asks for.
    fn derivative(&mut self, out: &mut Vec<f64>);
}

/// Replaces the contents of `out` by `len` zeros.
pub fn zeroed(out: &mut Vec<f64>, len: usize) -> &mut [f64] {
    out.clear();
    out.resize(len, 0.0);
    out
}
