//! Quantum computing: the energy of a variational circuit, with a type state and a fast transform.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::f64::consts::FRAC_1_SQRT_2 as HALF_ROOT;
    use std::marker::PhantomData;

    type Amplitude = (f64, f64);
    type Gate = [[Amplitude; 2]; 2];

    const HADAMARD: Gate = [
        [(HALF_ROOT, 0.0), (HALF_ROOT, 0.0)],
        [(HALF_ROOT, 0.0), (-HALF_ROOT, 0.0)],
    ];

    const fn times((a, b): Amplitude, (c, d): Amplitude) -> Amplitude {
        (a * c - b * d, a * d + b * c)
    }
    const fn plus(x: Amplitude, y: Amplitude) -> Amplitude {
        (x.0 + y.0, x.1 + y.1)
    }

    fn rotation(axis: char, angle: f64) -> Gate {
        let (s, c) = (0.5 * angle).sin_cos();
        match axis {
            'x' | 'X' => [[(c, 0.), (0., -s)], [(0., -s), (c, 0.)]],
            'y' | 'Y' => [[(c, 0.), (-s, 0.)], [(s, 0.), (c, 0.)]],
            _ => unimplemented!("a rotation about {axis}"),
        }
    }

    pub enum Building {}
    pub enum Measured {}

    pub struct Register<Stage = Building> {
        amplitudes: Vec<Amplitude>,
        stage: PhantomData<Stage>,
    }

    impl Register {
        pub fn new(qubits: u32) -> Self {
            let mut amplitudes = vec![Default::default(); 1 << qubits];
            amplitudes[0] = (1.0, 0.0);
            Self {
                amplitudes,
                stage: PhantomData,
            }
        }

        pub fn apply(&mut self, gate: &Gate, target: usize, control: Option<usize>) {
            for (block, chunk) in self.amplitudes.chunks_mut(2 << target).enumerate() {
                let (zeros, ones) = chunk.split_at_mut(1 << target);
                for (offset, (zero, one)) in zeros.iter_mut().zip(ones).enumerate() {
                    if control.is_some_and(|bit| (block * (2 << target) + offset) >> bit & 1 == 0) {
                        continue;
                    }
                    [*zero, *one] = gate.map(|[a, b]| plus(times(a, *zero), times(b, *one)));
                }
            }
        }

        pub fn measure(self) -> Register<Measured> {
            Register {
                amplitudes: self.amplitudes,
                stage: PhantomData,
            }
        }
    }

    impl Register<Measured> {
        pub fn expect(&self, observable: fn(usize) -> f64) -> f64 {
            self.amplitudes
                .iter()
                .enumerate()
                .map(|(state, (re, im))| observable(state) * (re * re + im * im))
                .sum()
        }
    }

    fn ising(state: usize) -> f64 {
        let spin = |bit: usize| 1.0 - 2.0 * (state >> bit & 1) as f64;
        -spin(0) * spin(1) - spin(1) * spin(2) + 0.3 * spin(0) + 0.1 * state.count_ones() as f64
    }

    pub fn objective(angles: &[f64]) -> f64 {
        let mut register = Register::new(3);
        register.apply(&HADAMARD, 0, None);
        for (layer, (&angle, axis)) in angles.iter().zip("yxy".chars().cycle()).enumerate() {
            register.apply(
                &rotation(axis, angle),
                layer % 3,
                (layer >= 3).then_some((layer + 1) % 3),
            );
        }
        register.measure().expect(ising)
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.3, 1.1, -0.7, 0.9, 0.4, 1.6];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
