//! A seeded input for each kernel, at which it is smooth.

use std::ops::Range;

/// The arguments of a kernel's `objective`.
pub struct Input {
    pub x: Vec<f64>,
    pub data: Vec<f64>,
    pub n: usize,
}

fn uniform(count: usize, range: Range<f64>) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count)
        .map(|_| range.start + (range.end - range.start) * random.f64())
        .collect()
}

pub fn cholesky(n: usize) -> Input {
    let mut x = uniform(n * n, -1.0..1.0);
    x.iter_mut()
        .step_by(n + 1)
        .for_each(|diagonal| *diagonal += n as f64 + 1.0);
    Input {
        x,
        data: uniform(n, -1.0..1.0),
        n,
    }
}

pub fn elasticity(n: usize) -> Input {
    let mut x = uniform(9 * n, -0.1..0.1);
    for gradient in x.chunks_mut(9) {
        gradient
            .iter_mut()
            .step_by(4)
            .for_each(|diagonal| *diagonal += 1.0);
    }
    Input {
        x,
        data: uniform(2 * n, 1.0..2.0),
        n,
    }
}

pub fn heat(n: usize) -> Input {
    Input {
        x: uniform(n * n, 0.0..1.0),
        data: vec![0.5; n * n],
        n,
    }
}

pub fn hidden_markov(n: usize) -> Input {
    Input {
        x: uniform(n * n + n, -1.0..1.0),
        data: uniform(64 * n, -2.0..2.0),
        n,
    }
}

pub fn lennard_jones(n: usize) -> Input {
    let mut x = uniform(3 * n, -0.1..0.1);
    for (i, atom) in x.chunks_mut(3).enumerate() {
        for (coordinate, site) in atom.iter_mut().zip([i % 7, i / 7 % 7, i / 49]) {
            *coordinate += 1.2 * site as f64;
        }
    }
    Input {
        x,
        data: uniform(n, -1.0..1.0),
        n,
    }
}

pub fn logistic(n: usize) -> Input {
    let mut data = uniform(100 * n * (n + 1), -1.0..1.0);
    data.chunks_mut(n + 1)
        .for_each(|row| row[n] = row[n].signum());
    Input {
        x: uniform(n, -1.0..1.0),
        data,
        n,
    }
}

pub fn option_tree(n: usize) -> Input {
    Input {
        x: vec![1.0, 0.25, 0.05],
        data: vec![1.1, 1.5],
        n,
    }
}

pub fn perceptron(n: usize) -> Input {
    let (inputs, outputs) = (2 * n, 10);
    let x = uniform((inputs + 1) * n + (n + 1) * outputs, -0.1..0.1);
    Input {
        x,
        data: uniform(32 * (inputs + outputs), 0.0..1.0),
        n,
    }
}
