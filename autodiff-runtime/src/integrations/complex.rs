//! num-complex. A complex number is differentiated as the pair of its parts.

use super::call::{Rule, method};
use super::forms::owned_form;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use core::ops::{Add, Div, Mul, Sub};
use num_complex_0_4::Complex;

owned_form! {
    [] Complex<D> => Complex<D::In>, Complex<D::Plain>,
    element: [], bounds: [],
    same: |_, _| Ok(()),
    lines: |z| [[&z.re, &z.im]], [[&mut z.re, &mut z.im]],
    rebuild: |z, each| Complex::new(each(&z.re), each(&z.im)),
}

// num-complex has these for each primitive, and spells them as here.
macro_rules! scalar_on_the_left {
    ($($op:ident $method:ident |$x:ident, $z:ident| $result:expr;)*) => {$(
        impl<E: Engine, F: Float> $op<Complex<Real<E, F>>> for Real<E, F> {
            type Output = Complex<Real<E, F>>;

            fn $method(self, $z: Self::Output) -> Self::Output {
                let $x = self;
                $result
            }
        }
        scalar_on_the_left!(@borrowed $op $method Real<E, F>, &Complex<Real<E, F>>);
        scalar_on_the_left!(@borrowed $op $method &Real<E, F>, Complex<Real<E, F>>);
        scalar_on_the_left!(@borrowed $op $method &Real<E, F>, &Complex<Real<E, F>>);
    )*};
    (@borrowed $op:ident $method:ident $left:ty, $right:ty) => {
        impl<E: Engine, F: Float> $op<$right> for $left {
            type Output = Complex<Real<E, F>>;

            fn $method(self, z: $right) -> Self::Output {
                Real { value: self.value, link: self.link }.$method(Complex::new(z.re, z.im))
            }
        }
    };
}

scalar_on_the_left! {
    Add add |x, z| Complex::new(x + z.re, z.im);
    Sub sub |x, z| Complex::new(x - z.re, Self::default() - z.im);
    Mul mul |x, z| Complex::new(x * z.re, x * z.im);
    Div div |x, z| Complex::new(x * z.re / z.norm_sqr(), Self::default() - x * z.im / z.norm_sqr());
}

// On the axes num-complex's roots take short cuts that drop a part. The polar form is smooth across them.
fn sqrt<T: num_traits::Float>(z: Complex<T>) -> Complex<T> {
    Complex::from_polar(z.norm().sqrt(), z.arg() / (T::one() + T::one()))
}

/// Each rule gives the library's value the derivatives of a formula, with the same branch cuts.
macro_rules! rules {
    (|$z:ident, $one:ident, $i:ident| $($name:ident = $formula:expr;)*) => {$(
        impl<E: Engine, F: Float + num_traits::Float> Rule<E, method::$name, ()> for Complex<Real<E, F>> {
            type Output = Self;
            type Accepted = ();

            #[allow(unused_variables)]
            fn apply(&self, (): ()) -> Self {
                let value = Complex::new(self.re.value, self.im.value).$name();
                let ($z, $one, $i) = (*self, <Self as num_traits::One>::one(), Self::i());
                let smooth: Self = $formula;
                Complex::new(smooth.re.with_value(value.re), smooth.im.with_value(value.im))
            }
        }
    )*};
}

rules! {
    |z, one, i|
    sqrt = sqrt(z);
    cbrt = Complex::from_polar(z.norm().cbrt(), z.arg() / F::narrow(3.0));
    asin = -i * (sqrt(one - z * z) + i * z).ln();
    acos = -i * (i * sqrt(one - z * z) + z).ln();
    asinh = (z + sqrt(one + z * z)).ln();
    acosh = (one + one) * (sqrt((z + one) / (one + one)) + sqrt((z - one) / (one + one))).ln();
}
