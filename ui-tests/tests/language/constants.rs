//! Constants, statics and what macros define, as numeric code has them.
use autodiff_runtime::prelude::*;
use ui_tests::check_both_modes;

#[autodiff]
mod tables {
    use std::f64::consts::PI;
    use std::sync::{LazyLock, OnceLock};

    static ROOTS: LazyLock<Vec<f64>> = LazyLock::new(|| vec![2f64.sqrt(), 3f64.sqrt()]);
    const ROWS: [(&str, &[f64]); 2] = [("short", &[1.0]), ("long", &[2.0, 3.0])];
    type Link = fn(f64) -> f64;
    const LINKS: &[Link] = &[square, f64::sin, |x| 2.0 * x];

    struct Tableau {
        rows: &'static [&'static [f64]],
    }

    fn square(x: f64) -> f64 {
        x * x
    }

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    fn nodes(order: usize) -> &'static [f64] {
        static HIGH: OnceLock<Vec<f64>> = OnceLock::new();
        match order {
            0 => ROWS[1].1,
            1 => &[-1.0 / 3.0, PI],
            _ => HIGH.get_or_init(|| vec![0.25; order]),
        }
    }

    fn heun() -> Tableau {
        Tableau {
            rows: &[&[], &[0.5], &[0.25, 0.75]],
        }
    }

    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn weighed(x: &[f64]) -> f64 {
        let linked: f64 = LINKS.iter().map(|link| link(x[0])).sum();
        let mut buckets = [const { Vec::new() }; 2];
        buckets[1].extend((0..3).map(|order| dot(nodes(order), x)));
        linked * dot(&ROOTS, x) + dot(heun().rows[2], &buckets[1]) * buckets[1][2]
    }
}

#[test]
fn tables_of_floats_references_and_functions() {
    check_both_modes(
        &[0.7, 1.3],
        tables::weighed,
        tables::reverse,
        tables::forward,
    );
}

#[autodiff]
mod algebra {
    use std::ops::*;

    trait Ring: Copy + Add<Output = Self> {
        const ZERO: Self;
        const HALF: Self;
    }

    impl Ring for f64 {
        const ZERO: f64 = 0.0;
        const HALF: f64 = 1.0 / 2.0;
    }

    macro_rules! unit {
        ($name:ident) => {
            #[derive(Clone, Copy)]
            struct $name(f64);

            impl Add for $name {
                type Output = Self;
                fn add(self, other: Self) -> Self {
                    Self(self.0 + other.0)
                }
            }
        };
    }
    unit!(Metres);

    // `fn(Metres)` must not pass for the definition of a function.
    const LENGTH: fn(Metres) -> f64 = |it| it.0;

    impl Metres {
        const ORIGIN: Self = Self::new(0.0);
        const fn new(length: f64) -> Self {
            Self(length)
        }
    }

    impl Ring for Metres {
        const ZERO: Self = Metres::ORIGIN;
        const HALF: Self = Metres::new(1.0 / 2.0);
    }

    fn total<T: Ring>(terms: impl Iterator<Item = T>) -> T {
        terms.fold(T::ZERO, Add::add) + T::HALF
    }

    #[derive(PartialEq)]
    enum Sign {
        Plus,
        Minus,
    }

    const USUAL: Sign = Sign::Plus;

    #[autodiff(Forward, wrt(x))]
    pub fn area(x: f64) -> f64 {
        let mut last = None::<f64>;
        last.replace(x);
        match if x > 0.0 { Sign::Plus } else { Sign::Minus } {
            USUAL => {
                LENGTH(total([x, 1.0].into_iter().map(Metres)) + Metres(0.0))
                    * total(last.into_iter())
            }
            _ => 0.0,
        }
    }
}

#[test]
fn constants_of_traits_and_of_types_that_a_macro_makes() {
    assert_eq!(algebra::d_area(2.0, 1.0), (8.75, 6.0));
}

static TRIM: std::sync::OnceLock<f64> = std::sync::OnceLock::new();

#[autodiff(Reverse, wrt(x))]
fn trimmed(x: f64) -> f64 {
    x * TRIM.get().unwrap_or(&1.0)
}

#[test]
fn a_static_that_is_set_later() {
    assert_eq!(d_trimmed(2.0, 1.0), (2.0, 1.0));
    TRIM.set(7.0).unwrap();
    assert_eq!(d_trimmed(2.0, 1.0), (14.0, 7.0));
}
