//! A model of num-complex 0.4, which gives the library's values bit for bit.

use crate::intrinsics::{graft, no_derivative};
use num_traits::Float;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

#[derive(Clone, Copy, PartialEq)]
pub struct Complex<T> {
    pub re: T,
    pub im: T,
}

pub type Complex32 = Complex<f32>;
pub type Complex64 = Complex<f64>;

impl<T: Float> Complex<T> {
    pub fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
    pub fn zero() -> Self {
        Self::new(T::zero(), T::zero())
    }
    pub fn one() -> Self {
        Self::new(T::one(), T::zero())
    }
    pub fn i() -> Self {
        Self::new(T::zero(), T::one())
    }
    pub fn cis(phase: T) -> Self {
        Self::new(phase.cos(), phase.sin())
    }
    pub fn from_polar(radius: T, phase: T) -> Self {
        Self::cis(phase).scale(radius)
    }
    pub fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }
    pub fn norm(self) -> T {
        self.re.hypot(self.im)
    }
    pub fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }
    pub fn arg(self) -> T {
        if self.re == T::zero() && self.im == T::zero() {
            no_derivative(
                (self.re, self.im),
                "a root, power or phase of the complex zero has no derivative; use `powi` or a product",
            );
        }
        self.im.atan2(self.re)
    }
    pub fn conj(&self) -> Self {
        Self::new(self.re, -self.im)
    }
    pub fn scale(&self, factor: T) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }
    pub fn unscale(&self, divisor: T) -> Self {
        Self::new(self.re / divisor, self.im / divisor)
    }
    pub fn inv(&self) -> Self {
        self.conj().unscale(self.norm_sqr())
    }
    pub fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }

    pub fn exp(self) -> Self {
        let (re, im) = (self.re, self.im);
        if re.is_finite() {
            Self::from_polar(re.exp(), im)
        } else if re < T::zero() {
            Self::from_polar(T::zero(), if im.is_finite() { im } else { T::zero() })
        } else if im == T::zero() {
            self
        } else if im.is_finite() {
            Self::from_polar(re, im)
        } else {
            Self::new(re, T::nan())
        }
    }

    pub fn sqrt(self) -> Self {
        let (zero, two) = (T::zero(), T::from(2.0).unwrap());
        let polar = Self::from_polar(self.norm().sqrt(), self.arg() / two);
        if self.re != zero && self.im != zero {
            return polar;
        }
        // On the axes the library has exact formulas, which ignore the part that is zero.
        let (re, im) = if self.im != zero {
            let part = (self.im.abs() / two).sqrt();
            (part, part)
        } else if self.re.is_sign_positive() {
            (self.re.sqrt(), zero)
        } else {
            (zero, (-self.re).sqrt())
        };
        Self::new(re, if self.im.is_sign_positive() { im } else { -im }).grafted(polar)
    }

    pub fn powu(&self, exponent: u32) -> Self {
        // The usual exponents need no loop.
        if exponent == 2 {
            return *self * *self;
        } else if exponent == 3 {
            return *self * (*self * *self);
        }
        let (mut power, mut square, mut rest, mut started) = (Self::one(), *self, exponent, false);
        while rest > 0 {
            if rest & 1 == 1 {
                power = if started { power * square } else { square };
                started = true;
            }
            square = square * square;
            rest /= 2;
        }
        power
    }
    pub fn powi(&self, exponent: i32) -> Self {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu((exponent as i64).abs() as u32)
    }
    pub fn powf(self, exponent: T) -> Self {
        let power = Self::from_polar(self.norm().powf(exponent), self.arg() * exponent);
        if exponent == T::zero() {
            Self::one().grafted(power)
        } else {
            power
        }
    }

    pub fn sin(self) -> Self {
        Self::new(
            self.re.sin() * self.im.cosh(),
            self.re.cos() * self.im.sinh(),
        )
    }
    pub fn cos(self) -> Self {
        Self::new(
            self.re.cos() * self.im.cosh(),
            -self.re.sin() * self.im.sinh(),
        )
    }
    pub fn tan(self) -> Self {
        let Self { re, im } = self + self;
        Self::new(re.sin(), im.sinh()).unscale(re.cos() + im.cosh())
    }
    pub fn sinh(self) -> Self {
        self.swapped().sin().swapped()
    }
    pub fn cosh(self) -> Self {
        self.swapped().cos().conj()
    }
    pub fn tanh(self) -> Self {
        self.swapped().tan().swapped()
    }

    fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }
    fn grafted(self, smooth: Self) -> Self {
        Self::new(graft(self.re, smooth.re), graft(self.im, smooth.im))
    }
}

impl<T: Float> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Self::new(re, T::zero())
    }
}
impl<T: Float> Neg for Complex<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}
impl<T: Float> Sum for Complex<T> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::zero(), |sum, term| sum + term)
    }
}
impl<'a, T: Float> Sum<&'a Complex<T>> for Complex<T> {
    fn sum<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
        terms.fold(Self::zero(), |sum, term| sum + *term)
    }
}
impl<T: Float> Product for Complex<T> {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::one(), |product, factor| product * factor)
    }
}

/// An operator and its assignment, from the two parts of the result.
macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident: $B:ty|
        $parts:expr;)*) => {$(
        impl<T: Float> $Op<$B> for Complex<T> {
            type Output = Self;
            fn $op(self, $b: $B) -> Self {
                let $a = self;
                let (re, im) = $parts;
                Self { re, im }
            }
        }
        impl<T: Float> $Assign<$B> for Complex<T> {
            fn $assign(&mut self, other: $B) { *self = $Op::$op(*self, other); }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign |a, b: Complex<T>| (a.re + b.re, a.im + b.im);
    Sub sub SubAssign sub_assign |a, b: Complex<T>| (a.re - b.re, a.im - b.im);
    Mul mul MulAssign mul_assign |a, b: Complex<T>|
        (a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    Div div DivAssign div_assign |a, b: Complex<T>|
        ((a.re * b.re + a.im * b.im) / b.norm_sqr(), (a.im * b.re - a.re * b.im) / b.norm_sqr());
    Add add AddAssign add_assign |a, b: T| (a.re + b, a.im);
    Sub sub SubAssign sub_assign |a, b: T| (a.re - b, a.im);
    Mul mul MulAssign mul_assign |a, b: T| (a.re * b, a.im * b);
    Div div DivAssign div_assign |a, b: T| (a.re / b, a.im / b);
}

macro_rules! float_on_the_left {
    ($($Op:ident $op:ident |$a:ident, $b:ident| $parts:expr;)*) => {$(
        float_on_the_left!(f32: $Op $op |$a, $b| $parts);
        float_on_the_left!(f64: $Op $op |$a, $b| $parts);
    )*};
    ($F:ident: $Op:ident $op:ident |$a:ident, $b:ident| $parts:expr) => {
        impl $Op<Complex<$F>> for $F {
            type Output = Complex<$F>;
            fn $op(self, $b: Complex<$F>) -> Complex<$F> {
                let $a = self;
                let (re, im) = $parts;
                Complex { re, im }
            }
        }
    };
}

// `0.0 - x` differs from `-x` in the sign of zero.
float_on_the_left! {
    Add add |a, b| (a + b.re, b.im);
    Sub sub |a, b| (a - b.re, 0.0 - b.im);
    Mul mul |a, b| (a * b.re, a * b.im);
    Div div |a, b| (a * b.re / b.norm_sqr(), 0.0 - a * b.im / b.norm_sqr());
}
