//! num-complex.

use crate::harness::Bits;
use crate::num_complex as model;
use ::num_complex as library;

bits! {
    [T: Bits] library::Complex<T>, |z| (&z.re, &z.im);
    [T: Bits] model::Complex<T>, |z| (&z.re, &z.im);
}

same! { complex_numbers, |inputs| {
        let [a, b] = [0; 2].map(|_| Complex64::new(inputs.float(), inputs.float()));
        let (t, n) = (inputs.float(), inputs.below(25) as i32 - 12);
        let [re, im] = [0; 2].map(|_| inputs.pick(&[0.0, -0.0, 2.0, 4.0, f64::INFINITY,
            -f64::INFINITY, f64::NAN]));
        let single = Complex32::new(a.re as f32, a.im as f32);
    }
    [a + b, a - b, a * b, a / b, -a];
    [a + t, a - t, a * t, a / t];
    [t + a, t - a, t * a, t / a];
    [after!(a, a += b), after!(a, a -= b), after!(a, a *= b), after!(a, a /= b)];
    [after!(a, a += t), after!(a, a -= t), after!(a, a *= t), after!(a, a /= t)];
    [a.norm(), a.norm_sqr(), a.arg()];
    [a.conj(), a.inv(), a.scale(t), a.unscale(t), Complex64::i(), Complex::from(t)];
    (a.to_polar(), Complex::from_polar(a.re, t), Complex::cis(t));
    [a.exp(), Complex::new(re, im).exp(), a.ln()];
    a.sqrt();
    [a.powi(n), a.powu(n.unsigned_abs()), a.powf(t)];
    [a.sin(), a.cos(), a.tan()];
    [a.sinh(), a.cosh(), a.tanh()];
    [[a, b].iter().sum::<Complex64>(), [a, b].into_iter().sum(), [a, b].into_iter().product()];
    2.0f32 / single * single.exp();
}
