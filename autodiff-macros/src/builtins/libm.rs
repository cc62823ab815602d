//! The functions of `libm`.

use crate::syntax::word_set;

pub enum Libm {
    /// It gives the same bits as this float method, which takes so many floats.
    Method(&'static str, usize),
    /// The runtime has it under this name, for every number.
    InRuntime(String),
}

/// The function of this name, and the float that it takes.
pub fn libm(function: &str) -> Option<(Libm, &'static str)> {
    let narrow = function
        .strip_suffix('f')
        .or((function == "lgammaf_r").then_some("lgamma_r"));
    let wide = of_f64(function).map(|it| (it, "f64"));
    wide.or_else(|| Some((of_f64(narrow?)?, "f32")))
}

fn of_f64(name: &str) -> Option<Libm> {
    let in_runtime = word_set!(
        "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim fmaximum \
         fmaximum_num fminimum fminimum_num fmod frexp hypot ilogb j0 j1 jn ldexp lgamma lgamma_r log log10 \
         log1p log2 modf nextafter pow remainder remquo scalbn sin sincos sinh tan tanh tgamma y0 y1 yn"
    );
    Some(match name {
        "ceil" => Libm::Method("ceil", 1),
        "copysign" => Libm::Method("copysign", 2),
        "fabs" => Libm::Method("abs", 1),
        "floor" => Libm::Method("floor", 1),
        "fma" => Libm::Method("mul_add", 3),
        "fmax" => Libm::Method("max", 2),
        "fmin" => Libm::Method("min", 2),
        "rint" | "roundeven" => Libm::Method("round_ties_even", 1),
        "round" => Libm::Method("round", 1),
        "sqrt" => Libm::Method("sqrt", 1),
        "trunc" => Libm::Method("trunc", 1),
        _ => Libm::InRuntime(in_runtime.contains(name).then(|| name.to_owned())?),
    })
}
