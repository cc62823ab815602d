//! The float methods that `core` lacks, from `libm`.

macro_rules! libm_methods {
    ($($name:ident($($argument:ident),*) = $libm:ident;)*) => {
        pub(super) trait Libm: Sized {
            $(fn $name(self $(, $argument: Self)*) -> Self;)*
            fn fract(self) -> Self;
            fn log(self, base: Self) -> Self;
            fn powi(self, n: i32) -> Self;
            fn rem_euclid(self, divisor: Self) -> Self;
            fn div_euclid(self, divisor: Self) -> Self;
        }

        libm_methods!(f32: $($name($($argument),*) = $libm;)*);
        libm_methods!(f64: $($name($($argument),*) = $libm;)*);
    };
    ($float:ident: $($name:ident($($argument:ident),*) = $libm:ident;)*) => {
        impl Libm for $float {
            $(#[inline]
            fn $name(self $(, $argument: Self)*) -> Self {
                libm::Libm::<$float>::$libm(self $(, $argument)*)
            })*
            fn fract(self) -> Self {
                self - Libm::trunc(self)
            }
            fn log(self, base: Self) -> Self {
                Libm::ln(self) / Libm::ln(base)
            }
            fn powi(self, n: i32) -> Self {
                Libm::powf(self, n as $float)
            }
            fn rem_euclid(self, divisor: Self) -> Self {
                let remainder = self % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }
            fn div_euclid(self, divisor: Self) -> Self {
                let quotient = Libm::trunc(self / divisor);
                if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
            }
        }
    };
}

libm_methods! {
    acos() = acos; acosh() = acosh; asin() = asin; asinh() = asinh; atan() = atan; atanh() = atanh;
    cbrt() = cbrt; cos() = cos; cosh() = cosh; exp() = exp; exp2() = exp2; exp_m1() = expm1;
    ln() = log; ln_1p() = log1p; log10() = log10; log2() = log2; sin() = sin; sinh() = sinh;
    sqrt() = sqrt; tan() = tan; tanh() = tanh;
    ceil() = ceil; floor() = floor; round() = round; round_ties_even() = rint; trunc() = trunc;
    atan2(x) = atan2; hypot(y) = hypot; powf(exponent) = pow; mul_add(factor, term) = fma;
}
