//! Lifted code that calls a compiled kernel gets the derivatives that the lifted engine alone gives.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::collections::LinkedList;

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

fn count() {
    RUNS.set(RUNS.get() + 1);
}

#[autodiff]
fn convolve(signal: &[f64], taps: &[f64], gain: f64) -> Vec<f64> {
    let window = |window: &[f64]| window.iter().zip(taps).map(|(s, t)| s * t).sum::<f64>();
    signal
        .windows(taps.len())
        .map(|part| (gain * window(part)).tanh())
        .collect()
}

#[autodiff]
fn relax(cells: &mut [f64], sweeps: usize) {
    for _ in 0..sweeps {
        for i in 1..cells.len() {
            cells[i] += 0.1 * cells[i - 1] * cells[i];
        }
    }
}

#[autodiff]
fn noisy(x: &[f64]) -> f64 {
    count();
    let mut sum = 0.0;
    for a in x {
        for b in x {
            sum += a * b;
        }
    }
    sum
}

/// The linked list keeps this function itself on the lifted engine.
#[autodiff(Reverse, wrt(x, gain), name = bridged, width = 2)]
#[autodiff(Reverse, wrt(x, gain), name = unbridged, width = 2, engine = lifted)]
#[autodiff(Forward, wrt(gain), name = forward)]
fn model(x: &[f64], gain: f64) -> f64 {
    let layers = LinkedList::from([convolve(x, &x[..5], gain)]);
    let mut cells = convolve(layers.front().unwrap(), &[0.5, -0.25], 1.0);
    relax(&mut cells, 3);
    cells.iter().sum::<f64>() * noisy(&cells)
}

fn point() -> Vec<f64> {
    (0..60).map(|i| f64::from(i).sin()).collect()
}

#[test]
fn both_ways_agree_and_side_effects_happen_once() {
    let gradients = [bridged, unbridged].map(|derivative| {
        let (mut first, mut second) = (vec![0.0; 60], vec![0.0; 60]);
        let (value, by_gain) = derivative(&point(), &mut first, &mut second, 0.7, [1.0, -2.0]);
        assert_eq!(RUNS.take(), 1);
        assert_eq!(value, model(&point(), 0.7));
        RUNS.take();
        [first, second, by_gain.to_vec()].concat()
    });
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs().max(1.0);
    assert!(
        gradients[0].iter().zip(&gradients[1]).all(near),
        "{gradients:?}"
    );
    assert!(near((&forward(&point(), 0.7, 1.0).1, &gradients[0][120])));
    check_derivative!(bridged(
        &point(),
        &mut [0.0; 60],
        &mut [0.0; 60],
        0.7,
        [0.0; 2]
    ))
    .unwrap();
}

#[autodiff]
#[derive(Clone)]
struct Rod {
    heat: Vec<f64>,
    rate: f64,
}

#[autodiff]
impl Rod {
    fn cool(&mut self, steps: usize) {
        for _ in 0..steps {
            for i in 1..self.heat.len() {
                self.heat[i] += self.rate * (self.heat[i - 1] - self.heat[i]).sin();
            }
        }
    }

    fn doubled(&mut self) {
        let mut longer = Vec::new();
        for heat in &self.heat {
            for copy in 0..2 {
                longer.push(heat * f64::from(copy + 1));
            }
        }
        self.heat = longer;
    }

    fn roughness(&self, scale: f64) -> f64 {
        let bend = |w: &[f64]| (w[0] - 2.0 * w[1] + w[2]).powi(2) * scale / (1.0 + w[1] * w[1]);
        self.heat.windows(3).map(bend).sum()
    }

    /// It has a side effect, and runs only within its gradient.
    #[autodiff(Reverse, wrt(x))]
    pub fn overlap(&self, x: &[f64]) -> f64 {
        count();
        let row = |a: &f64| x.iter().map(|b| (a - b).cos()).sum::<f64>();
        self.heat.iter().map(row).sum()
    }
}

#[autodiff]
fn row_sum(x: &[f64], row: usize) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() / 20 {
        for j in 0..i {
            sum += x[3 * row + i] * x[3 * row + j];
        }
    }
    sum
}

#[autodiff(Reverse, wrt(x), name = methods_bridged)]
#[autodiff(Reverse, wrt(x), name = methods_unbridged, engine = lifted)]
fn methods(x: &[f64]) -> f64 {
    let fixed = Rod {
        heat: vec![0.25; 40],
        rate: 0.0,
    };
    let mut rods = LinkedList::from([fixed.clone()]);
    let rod = rods.front_mut().unwrap();
    (rod.heat, rod.rate) = (x.to_vec(), x[1]);
    rod.cool(2);
    rod.doubled();
    rod.roughness(x[2]) * fixed.overlap(&rod.heat) + rod.overlap(x) + row_sum(x, 2)
}

#[test]
fn methods_and_structs_cross_it() {
    let [bridged, unbridged] = [methods_bridged, methods_unbridged].map(|derivative| {
        let mut gradient = vec![0.0; 60];
        let value = derivative(&point(), &mut gradient, 0.5);
        assert_eq!((RUNS.take(), value), (2, methods(&point())));
        RUNS.take();
        gradient
    });
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-11 * b.abs().max(1.0);
    assert!(bridged.iter().zip(&unbridged).all(near));
}

/// How many nodes a twin's call puts on the tape, beyond those of its inputs.
macro_rules! nodes {
    (|$x:ident| $call:expr) => {{
        use autodiff_runtime::__private::{Plain, Real, Recorder, Reverse, new_slots};
        type E = Reverse<Plain>;
        let _recorder = Recorder::<Plain>::start();
        let first = new_slots::<Plain>(60);
        let number = |(at, x)| Real::<E>::constant(x).with_slot(first.offset(at));
        let $x = &Vec::from_iter(point().into_iter().enumerate().map(number));
        $call;
        let next = new_slots::<Plain>(1);
        (0..)
            .position(|count| first.offset(60 + count) == next)
            .unwrap()
    }};
}

#[test]
fn a_call_records_only_its_outputs() {
    let rod = |x: &Vec<_>, rate| __MarkedRod {
        heat: x.clone(),
        rate,
    };
    assert_eq!(nodes!(|x| convolve::<E>::twin(x, &x[..5], x[0])), 56);
    assert_eq!(nodes!(|x| rod(x, x[0]).cool(3)), 61);
    assert_eq!(nodes!(|x| rod(x, x[0]).roughness(x[1])), 1);
    assert!(nodes!(|x| row_sum::<E>::twin(x, 2)) > 1);
}
