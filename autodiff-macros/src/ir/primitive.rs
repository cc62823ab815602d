//! The methods of floats and integers that the engine knows.

use crate::syntax::word_set;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Primitive {
    pub name: &'static str,
    /// The receiver counts.
    pub arity: usize,
    pub behaviour: Behaviour,
    /// Whether it calls into the maths library.
    pub costly: bool,
    /// Whether it may differ from the library in the last bits.
    pub is_approximate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Behaviour {
    /// The runtime has a slope for each operand. Each entry lists what that slope reads: the
    /// operands `a` and `b`, and the result `y`.
    Smooth(&'static [&'static str]),
    /// It returns one of its operands.
    Choice,
    MulAdd,
    /// It is differentiated as a division is.
    Reciprocal,
    /// Constant between its steps.
    Flat,
    /// It returns a `bool`.
    Test,
    /// Only integers have it.
    Integer,
}

const fn cheap(name: &'static str, arity: usize, behaviour: Behaviour) -> Primitive {
    Primitive {
        name,
        arity,
        behaviour,
        costly: false,
        is_approximate: false,
    }
}

const fn costly(name: &'static str, slopes: &'static [&'static str]) -> Primitive {
    Primitive {
        costly: true,
        ..cheap(name, slopes.len(), Behaviour::Smooth(slopes))
    }
}

const fn approximate(name: &'static str, slopes: &'static [&'static str]) -> Primitive {
    Primitive {
        is_approximate: true,
        ..costly(name, slopes)
    }
}

use Behaviour::{Choice, Flat, Integer, MulAdd, Reciprocal, Smooth, Test};

pub const PRIMITIVES: &[Primitive] = &[
    costly("rem", &["", "aby"]),
    cheap("min", 2, Choice),
    cheap("max", 2, Choice),
    cheap("div_ceil", 2, Integer),
    cheap("recip", 1, Reciprocal),
    cheap("signum", 1, Flat),
    costly("sqrt", &["y"]),
    costly("cbrt", &["y"]),
    costly("exp", &["y"]),
    costly("exp2", &["y"]),
    costly("exp_m1", &["ay"]),
    costly("ln", &["a"]),
    costly("ln_1p", &["a"]),
    costly("log2", &["a"]),
    costly("log10", &["a"]),
    costly("sin", &["a"]),
    costly("cos", &["a"]),
    costly("tan", &["y"]),
    costly("asin", &["a"]),
    costly("acos", &["a"]),
    costly("atan", &["a"]),
    costly("sinh", &["a"]),
    costly("cosh", &["a"]),
    costly("tanh", &["ay"]),
    costly("asinh", &["a"]),
    costly("acosh", &["a"]),
    costly("atanh", &["a"]),
    cheap("abs", 1, Smooth(&["a"])),
    cheap("fract", 1, Smooth(&[""])),
    cheap("next_up", 1, Smooth(&[""])),
    cheap("next_down", 1, Smooth(&[""])),
    cheap("to_degrees", 1, Smooth(&[""])),
    cheap("to_radians", 1, Smooth(&[""])),
    cheap("powi", 2, Smooth(&["aby"])),
    costly("powf", &["aby", "ay"]),
    costly("log", &["ab", "by"]),
    costly("hypot", &["aby", "aby"]),
    costly("atan2", &["ab", "ab"]),
    costly("rem_euclid", &["", "aby"]),
    cheap("midpoint", 2, Smooth(&["", ""])),
    cheap("copysign", 2, Smooth(&["ab", ""])),
    cheap("mul_add", 3, MulAdd),
    cheap("ceil", 1, Flat),
    cheap("floor", 1, Flat),
    cheap("round", 1, Flat),
    cheap("round_ties_even", 1, Flat),
    cheap("trunc", 1, Flat),
    cheap("div_euclid", 2, Flat),
    cheap("is_nan", 1, Test),
    cheap("is_finite", 1, Test),
    cheap("is_infinite", 1, Test),
    cheap("is_normal", 1, Test),
    cheap("is_subnormal", 1, Test),
    cheap("is_sign_positive", 1, Test),
    cheap("is_sign_negative", 1, Test),
    cheap("is_multiple_of", 2, Test),
    cheap("isqrt", 1, Integer),
    cheap("pow", 2, Integer),
    cheap("saturating_add", 2, Integer),
    cheap("saturating_sub", 2, Integer),
    cheap("wrapping_add", 2, Integer),
    cheap("wrapping_sub", 2, Integer),
    cheap("wrapping_mul", 2, Integer),
];

/// The methods that the runtime's `compiled::approximate` module has on lanes.
const APPROXIMATE: &[Primitive] = &[
    approximate("exp", &["y"]),
    approximate("ln", &["a"]),
    approximate("sin", &["a"]),
    approximate("cos", &["a"]),
    approximate("tanh", &["ay"]),
];

/// The functions of the runtime's `special` module.
const SPECIAL: &[Primitive] = &[
    costly("digamma", &["a"]),
    costly("erf", &["a"]),
    costly("erfc", &["a"]),
    costly("lgamma", &["a"]),
    costly("ln_beta", &["ab", "ab"]),
    costly("ln_normal_cdf", &["a"]),
    costly("sigmoid", &["a"]),
    costly("softplus", &["a"]),
    costly("xlogy", &["b", "ab"]),
];

/// The functions of the runtime's `libm` module. They round otherwise than the methods of the same names.
const LIBM: &[Primitive] = &[
    costly("libm_acos", &["a"]),
    costly("libm_acosh", &["a"]),
    costly("libm_asin", &["a"]),
    costly("libm_asinh", &["a"]),
    costly("libm_atan", &["a"]),
    costly("libm_atanh", &["a"]),
    costly("libm_cbrt", &["y"]),
    costly("libm_cos", &["a"]),
    costly("libm_cosh", &["a"]),
    costly("libm_erf", &["a"]),
    costly("libm_erfc", &["a"]),
    costly("libm_exp", &["y"]),
    costly("libm_exp10", &["y"]),
    costly("libm_exp2", &["y"]),
    costly("libm_expm1", &["ay"]),
    costly("libm_j0", &["a"]),
    costly("libm_j1", &["a"]),
    costly("libm_lgamma", &["a"]),
    costly("libm_log", &["a"]),
    costly("libm_log10", &["a"]),
    costly("libm_log1p", &["a"]),
    costly("libm_log2", &["a"]),
    costly("libm_sin", &["a"]),
    costly("libm_sinh", &["a"]),
    costly("libm_tan", &["y"]),
    costly("libm_tanh", &["ay"]),
    costly("libm_tgamma", &["ay"]),
    costly("libm_y0", &["a"]),
    costly("libm_y1", &["a"]),
    costly("libm_atan2", &["ab", "ab"]),
    costly("libm_bessel_j", &["", "ab"]),
    costly("libm_bessel_y", &["", "ab"]),
    costly("libm_hypot", &["aby", "aby"]),
    costly("libm_nextafter", &["", ""]),
    costly("libm_pow", &["aby", "ay"]),
    costly("libm_remainder", &["", "aby"]),
    costly("libm_scaled", &["b", ""]),
    cheap("libm_quotient", 2, Flat),
];

impl Primitive {
    pub const REM: &Primitive = &PRIMITIVES[0];
    pub const MIN: &Primitive = &PRIMITIVES[1];
    pub const MAX: &Primitive = &PRIMITIVES[2];
    pub const DIV_CEIL: &Primitive = &PRIMITIVES[3];
    pub const RECIP: &Primitive = &PRIMITIVES[4];
    pub const SIGNUM: &Primitive = &PRIMITIVES[5];

    /// The method of this name. The entry for `%` is no method.
    pub fn named(name: &str) -> Option<&'static Primitive> {
        PRIMITIVES[1..].iter().find(|it| it.name == name)
    }

    pub fn special(name: &str) -> Option<&'static Primitive> {
        SPECIAL.iter().find(|it| it.name == name)
    }

    pub fn of_libm(name: &str) -> Option<&'static Primitive> {
        LIBM.iter().find(|it| it.libm_name() == Some(name))
    }

    pub fn approximation(&self) -> Option<&'static Primitive> {
        APPROXIMATE.iter().find(|it| it.name == self.name)
    }

    pub fn libm_name(&self) -> Option<&'static str> {
        self.name.strip_prefix("libm_")
    }

    /// Whether it is a function of the runtime, and not a method.
    pub fn is_special(&self) -> bool {
        SPECIAL.contains(self) || self.libm_name().is_some()
    }

    pub fn slopes(&self) -> &'static [&'static str] {
        match self.behaviour {
            Smooth(slopes) => slopes,
            Choice => &["ab", "ab"],
            _ => &[],
        }
    }

    /// Whether its slope calls into the maths library again.
    pub fn has_costly_slope(&self) -> bool {
        word_set!("cos cosh exp_m1 log powf sin sinh tanh").contains(self.name) || self.is_special()
    }

    /// Whether it is known to be smooth throughout its domain. A root is not: a norm has a kink at zero.
    pub fn has_no_kink(&self) -> bool {
        word_set!(
            "asinh atan cos cosh erf erfc exp exp2 exp_m1 ln ln_1p log10 log2 mul_add powi recip \
             sigmoid sin sinh softplus tanh"
        )
        .contains(self.name)
    }

    /// Whether its higher partials go as powers of an operand, and so leave the range before it does.
    pub fn is_like_a_power(&self) -> bool {
        !self.has_costly_slope()
            || ["powf", "log", "xlogy", "libm_log", "libm_pow"].contains(&self.name)
    }

    /// Whether it can panic when given integers.
    pub fn may_panic(&self) -> bool {
        word_set!("abs div_ceil div_euclid isqrt pow rem_euclid").contains(self.name)
    }
}
