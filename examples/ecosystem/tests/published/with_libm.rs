use crate::{assert_close, slope};
use autodiff_runtime::prelude::*;

macro_rules! slopes {
    ($($name:ident: |$x:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            let plain = |$x: f64| $body;
            let chosen = gradient!(|$x: f64| $body, 0.7);
            let lifted = gradient!(|$x: f64| $body, 0.7, engine = lifted);
            for (value, found) in [chosen, lifted] {
                assert_eq!(value, plain(0.7));
                assert_close(found, slope(plain, 0.7));
            }
        }
    )*};
}

slopes! {
    circular: |x| libm::sin(x) * libm::cos(x) + libm::tan(x) + libm::sincos(x).1;
    arcs: |x| libm::asin(x) * libm::acos(x) + libm::atan(x) + libm::atan2(x, x * x + 1.0);
    hyperbolic: |x| libm::sinh(x) * libm::cosh(x) + libm::tanh(x);
    areas: |x| libm::asinh(x) * libm::acosh(x + 1.0) + libm::atanh(0.5 * x);
    exponentials: |x| libm::exp(x) + libm::exp2(x) * libm::exp10(x) + libm::expm1(x);
    logarithms: |x| libm::log(x) + libm::log2(x) * libm::log10(x) + libm::log1p(x);
    powers: |x| libm::pow(x, x) + libm::sqrt(x) * libm::cbrt(x) + libm::hypot(x, 2.0 * x);
    errors: |x| libm::erf(x) + 3.0 * libm::erfc(x);
    gammas: |x| libm::tgamma(x + 1.0) + libm::lgamma(x) + libm::lgamma_r(x + 2.0).0;
    first_kind: |x| libm::j0(x) + 2.0 * libm::j1(x) + 3.0 * libm::jn(3, x);
    second_kind: |x| libm::y0(x + 2.0) + 2.0 * libm::y1(x + 2.0) + 3.0 * libm::yn(3, x + 2.0);
    remainders: |x| libm::fmod(5.0, x) + libm::remainder(3.0 * x, 0.5) + libm::remquo(6.0, x).0;
    parts: |x| libm::frexp(9.0 * x).0 + libm::modf(5.0 * x).0 + libm::ldexp(x, 3) + libm::scalbn(x, -1);
    choices: |x| libm::fmax(x, 0.1) + libm::fmin(x * x, 2.0) + libm::fdim(3.0 * x, 1.0) + libm::copysign(x, -1.0);
    steps: |x| x * (libm::floor(3.0 * x) + libm::ceil(x) + libm::round(x)) + libm::fma(x, x, libm::fabs(-x));
}

#[test]
fn second_derivatives_satisfy_the_equation_of_bessel() {
    let (y, slope, curvature) = hessian!(|x: f64| libm::jn(2, x), 1.5);
    assert_close(
        2.25 * curvature[(0, 0)] + 1.5 * slope + (2.25 - 4.0) * y,
        0.0,
    );
}
