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
    numbers: |z| [&z.re, &z.im], [&mut z.re, &mut z.im],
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

// On the axes num-complex takes short cuts that drop a part. The polar form is smooth across them.
macro_rules! roots {
    ($($root:ident: $degree:literal),*) => {$(
        impl<E: Engine, F: Float + num_traits::Float> Rule<E, method::$root, ()> for Complex<Real<E, F>> {
            type Output = Self;
            type Accepted = ();

            fn apply(&self, (): ()) -> Self {
                let value = Complex::new(self.re.value, self.im.value).$root();
                let (radius, angle) = self.to_polar();
                let root = Complex::from_polar(radius.$root(), angle / F::narrow($degree));
                Complex::new(root.re.with_value(value.re), root.im.with_value(value.im))
            }
        }
    )*};
}

roots!(sqrt: 2.0, cbrt: 3.0);
