//! Holds the value that a derivative computed against that of the function itself, in debug builds.

use crate::call_site::point::Point;

/// `(&Floats(&value)).get()` gives the floats of a value, or none if its type does not say them.
pub struct Floats<'a, T: ?Sized>(pub &'a T);

pub trait Numeric {
    fn get(&self) -> Vec<f64>;
}

impl<T: Point + ?Sized> Numeric for Floats<'_, T> {
    fn get(&self) -> Vec<f64> {
        self.0.floats()
    }
}

pub trait Opaque {
    fn get(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl<T: ?Sized> Opaque for &Floats<'_, T> {}

/// Both engines do the function's own arithmetic. This leaves room for a library's `powi` or `exp` alone.
const TOLERANCE: f64 = 1e-6;

#[track_caller]
pub fn same_value([derivative, function, engine]: [&str; 3], expected: Vec<f64>, found: Vec<f64>) {
    let finite = expected.iter().filter(|it| it.is_finite());
    let bound = TOLERANCE * finite.fold(0.0, |most, it| it.abs().max(most));
    let agree = |a: f64, b: f64| a == b || (a - b).abs() <= bound || a.is_nan() && b.is_nan();
    let difference = match expected.iter().zip(&found).find(|(a, b)| !agree(**a, **b)) {
        _ if expected.len() != found.len() => format!(
            "{} floats where {function} gives {}",
            found.len(),
            expected.len()
        ),
        Some((expected, found)) => format!("{found:?} where {function} gives {expected:?}"),
        None => return,
    };
    let other = if engine == "lifted" {
        "compiled"
    } else {
        "lifted"
    };
    panic!(
        "{derivative} computes {difference}, so its derivative cannot be trusted. The {engine} engine has misread some \
         code, or some code can tell that it runs in a derivative. Declare the derivative with `engine = {other}`, or give \
         the function at fault a rule, and please report this"
    );
}

#[cfg(test)]
mod tests {
    use super::same_value;

    const NAMES: [&str; 3] = ["`d_f`", "`f`", "compiled"];

    #[test]
    fn rounding_and_equal_non_finite_values_agree() {
        same_value(
            NAMES,
            vec![1.0, 1e-20, f64::NAN, f64::INFINITY],
            vec![1.0 + 1e-15, 0.0, f64::NAN, f64::INFINITY],
        );
    }

    #[test]
    #[should_panic(expected = "`d_f` computes 2.5 where `f` gives 2.0")]
    fn another_value_is_refused() {
        same_value(NAMES, vec![f64::INFINITY, 2.0], vec![f64::INFINITY, 2.5]);
    }
}
