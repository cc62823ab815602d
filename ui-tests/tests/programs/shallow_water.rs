//! Fluids: a dam break by finite volumes, ported from Fortran with its names and its loops.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    #![allow(non_snake_case, non_upper_case_globals)]

    const NX: usize = 12;
    const g: f64 = 9.81;
    static LIMITER: fn(f64, f64) -> f64 = minmod;

    type Field = [[f64; NX + 2]; 2];

    fn minmod(a: f64, b: f64) -> f64 {
        if a * b <= 0.0 {
            0.0
        } else {
            a.signum() * a.abs().min(b.abs())
        }
    }

    fn FLUX(H: f64, Q: f64, F: &mut [f64; 2]) {
        F[0] = Q;
        F[1] = Q * Q / H + 0.5 * g * H * H;
    }

    fn walls(U: &mut Field) {
        U[0][0] = U[0][1];
        U[1][0] = -U[1][1];
        U[0][NX + 1] = U[0][NX];
        U[1][NX + 1] = -U[1][NX];
    }

    fn STEP(U: &mut Field, DX: f64, DT: f64, manning: f64) -> f64 {
        let mut F = [[0f64; 2]; NX + 1];
        let (mut FL, mut FR) = ([0.0; 2], [0.0; 2]);
        let mut SMAX: f64 = 0.0;
        walls(U);
        let mut i = 0;
        while i <= NX {
            FLUX(U[0][i], U[1][i], &mut FL);
            FLUX(U[0][i + 1], U[1][i + 1], &mut FR);
            let S = (U[1][i] / U[0][i]).abs() + (g * U[0][i]).sqrt();
            if S > SMAX {
                SMAX = S;
            }
            for k in 0..2 {
                let JUMP = U[k][i + 1] - U[k][i];
                F[i][k] = 0.5 * (FL[k] + FR[k] - S * (JUMP - 0.1 * minmod(JUMP, 0.5 * JUMP)));
            }
            i += 1;
        }
        for i in 1..NX + 1 {
            for k in 0..2 {
                U[k][i] -= DT / DX * (F[i][k] - F[i - 1][k]);
            }
            U[1][i] /= 1.0 + DT * g * manning * manning * U[1][i].abs() / U[0][i].powf(7.0 / 3.0);
        }
        return SMAX * DT / DX;
    }

    pub fn objective(p: &[f64]) -> f64 {
        let mut U: Field = [[0.0; NX + 2]; 2];
        let DX = 1.0 / NX as f64;
        for i in 1..=NX {
            let X = (i as f64 - 0.5) * DX;
            U[0][i] = p[1] + (p[0] - p[1]) / (1.0 + (20.0 * (X - 0.5)).exp());
            U[1][i] = 0.01 + LIMITER(0.02, 0.03);
        }
        let mut T = 0.0;
        loop {
            let CFL = STEP(&mut U, DX, 0.005, p[2]);
            if CFL > 1.0 {
                eprintln!("unstable at T = {T:.3}: CFL = {CFL}");
                std::process::exit(1);
            }
            T += 0.005;
            if T > 0.052 {
                break;
            }
        }
        U[0][9] + 10.0 * U[1][7]
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [2.0, 1.0, 0.3];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
