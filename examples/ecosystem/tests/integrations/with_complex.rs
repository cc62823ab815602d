use autodiff_runtime::prelude::*;
use num_complex::{Complex, Complex64};
use ui_tests::all_close;

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let z = Complex64::new(x[0], x[1]);
    let w = match case {
        "arithmetic" => (2.0 - z) * z.conj() / (1.0 + z * z * 0.5) + x[0] / z + x[1] * z,
        "exp" => (Complex64::i() * z).exp() + z.sin() * z.ln() + z.powf(1.5) + z.powi(3),
        "roots" => z.sqrt() + z.cbrt(),
        "inverses" => z.asin() + 2.0 * z.acos() + z.asinh() + (z + 2.0).acosh(),
        "power" => Complex64::new(2.0, 1.0).powc(z),
        _ => unreachable!(),
    };
    w.re + 2.0 * w.im + w.norm()
}

crate::checks!();

#[test]
fn operations_off_and_on_the_axes() {
    for z in [[0.3, -0.8], [4.0, 0.0], [0.0, 2.0]] {
        for case in ["arithmetic", "exp", "roots"] {
            check(&z, case);
        }
    }
    for z in [[0.3, -0.8], [0.5, 0.0], [0.0, 0.5], [0.0, 0.0]] {
        check(&z, "inverses");
    }
}

#[autodiff(Forward, wrt(z))]
fn root(z: Complex64) -> Complex64 {
    z.sqrt()
}

#[test]
fn the_root_on_the_real_axis() {
    let (value, tangent) = d_root(Complex::new(4.0, 0.0), Complex::i());
    all_close(
        &[value.re, value.im, tangent.re, tangent.im],
        &[2.0, 0.0, 0.0, 0.25],
    );
}

#[test]
fn an_exponent_of_zero() {
    check(&[0.0, 0.0], "power");
}
