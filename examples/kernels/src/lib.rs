//! Numeric kernels of eight kinds, each spelt four ways, to show that speed does not depend on the spelling.
//!
//! A kernel is written twice, with indices and with iterators, and marked item by item. The build script wraps a copy
//! of each file in one marked module. Every entry point is `objective(x, data, n)`, differentiated by `x`.

/// The kernels with index loops.
#[allow(clippy::needless_range_loop)]
pub mod index {
    pub mod cholesky;
    pub mod elasticity;
    pub mod heat;
    pub mod hidden_markov;
    pub mod lennard_jones;
    pub mod logistic;
    pub mod option_tree;
    pub mod perceptron;

    /// The same, each as one marked module.
    pub mod whole {
        use autodiff_runtime::prelude::*;
        include!(concat!(env!("OUT_DIR"), "/index.rs"));
    }
}

/// The kernels with iterators.
pub mod iterator {
    pub mod cholesky;
    pub mod elasticity;
    pub mod heat;
    pub mod hidden_markov;
    pub mod lennard_jones;
    pub mod logistic;
    pub mod option_tree;
    pub mod perceptron;

    /// The same, each as one marked module.
    pub mod whole {
        use autodiff_runtime::prelude::*;
        include!(concat!(env!("OUT_DIR"), "/iterator.rs"));
    }
}

pub mod inputs;

use inputs::Input;

/// The names of a kernel's spellings, in order.
pub const SPELLINGS: [&str; 4] = [
    "Indices, module",
    "Indices, one by one",
    "Iterators, module",
    "Iterators, one by one",
];

/// Takes `x`, its shadow, `data`, `n` and a seed, and returns the value.
pub type Gradient = fn(&[f64], &mut [f64], &[f64], usize, f64) -> f64;

/// One way to write a kernel.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub objective: fn(&[f64], &[f64], usize) -> f64,
    pub gradient: Gradient,
}

/// One piece of mathematics.
pub struct Kernel {
    pub name: &'static str,
    /// Makes an input for a given `n`.
    pub input: fn(usize) -> Input,
    /// The `n` at which to measure it.
    pub size: usize,
    pub spellings: [Spelling; 4],
}

macro_rules! spelling {
    ($($module:ident)::+) => {
        Spelling { objective: $($module)::+::objective, gradient: $($module)::+::d_objective }
    };
}

macro_rules! kernel {
    ($name:ident, $size:literal) => {
        Kernel {
            name: stringify!($name),
            input: inputs::$name,
            size: $size,
            spellings: [
                spelling!(index::whole::$name),
                spelling!(index::$name),
                spelling!(iterator::whole::$name),
                spelling!(iterator::$name),
            ],
        }
    };
}

/// All the kernels.
pub const KERNELS: [Kernel; 8] = [
    kernel!(cholesky, 128),
    kernel!(elasticity, 10_000),
    kernel!(heat, 64),
    kernel!(hidden_markov, 16),
    kernel!(lennard_jones, 300),
    kernel!(logistic, 50),
    kernel!(option_tree, 500),
    kernel!(perceptron, 128),
];
