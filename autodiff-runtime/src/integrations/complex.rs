//! num-complex. A complex number is differentiated as the pair of its parts.

use super::call::{Rule, method};
use super::forms::owned_form;
use super::short_cuts::{Probe, ShortCut, Test, active};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use core::ops::{Add, Div, Mul, Sub};
use num_complex_0_4::Complex;
use num_traits::Zero;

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

pub const SHORT_CUTS: &[ShortCut] = &[
    // On the axes the roots drop a part, and so does a power of zero. The polar form is smooth there.
    ShortCut::needless(Test::IsZero, || {
        _ = Complex::new(active(1.0), active(0.0)).sqrt()
    }),
    ShortCut::needless(Test::IsZero, || {
        _ = Complex::new(active(0.0), active(1.0)).sqrt()
    }),
    ShortCut::needless(Test::IsZero, || {
        _ = Complex::new(active(1.0), active(0.0)).cbrt()
    }),
    ShortCut::needless(Test::IsZero, || {
        _ = Complex::new(active(0.0), active(1.0)).cbrt()
    }),
    ShortCut::needless(Test::IsZero, || _ = Complex::i().powf(active(0.0))),
    // It is not smooth at zero.
    ShortCut::refused(Test::Singularity, || _ = Complex::from(active(0.0)).arg()),
    // Every test of a complex number for zero ends here, so what depends on the answer is unknown.
    ShortCut::refused(Test::IsZero, || {
        _ = Complex::new(Probe::zero(), active(0.0)).is_zero()
    })
    .when(|question| question.is_active || question.follows == Some(Test::IsZero)),
];

fn value<E: Engine, F: Float>(z: Complex<Real<E, F>>) -> Complex<F> {
    Complex::new(z.re.value, z.im.value)
}

fn with_value<E: Engine, F: Float>(
    smooth: Complex<Real<E, F>>,
    value: Complex<F>,
) -> Complex<Real<E, F>> {
    Complex::new(
        smooth.re.with_value(value.re),
        smooth.im.with_value(value.im),
    )
}

/// The polar form rounds differently from the short cuts on the axes. These rules restore their values.
macro_rules! rules {
    ($($name:ident)*) => {$(
        impl<E: Engine, F: Float + num_traits::Float> Rule<E, method::$name, ()> for Complex<Real<E, F>> {
            type Output = Self;
            type Accepted = ();

            fn apply(&self, (): ()) -> Self {
                with_value(self.$name(), value(*self).$name())
            }
        }
    )*};
}

rules!(sqrt cbrt asin acos asinh acosh);

impl<E: Engine, F: Float + num_traits::Float> Rule<E, method::powc, Self> for Complex<Real<E, F>> {
    type Output = Self;
    type Accepted = Self;

    fn apply(&self, exponent: Self) -> Self {
        with_value(
            (exponent * self.ln()).exp(),
            value(*self).powc(value(exponent)),
        )
    }
}

// Where the user asks, it is a branch like any other.
impl<E: Engine, F: Float> Rule<E, method::is_zero, ()> for Complex<Real<E, F>> {
    type Output = bool;
    type Accepted = ();

    fn apply(&self, (): ()) -> bool {
        self.re.value == F::ZERO && self.im.value == F::ZERO
    }
}
