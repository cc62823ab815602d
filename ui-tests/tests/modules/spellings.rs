//! Names that look like something they are not.
#![allow(non_snake_case, const_item_mutation)]
use autodiff_runtime::prelude::*;

#[autodiff]
mod steam {
    pub fn Tsat(p: f64) -> f64 {
        p * p
    }

    pub fn H(p: f64) -> f64 {
        3.0 * p
    }

    pub struct Table;

    impl Table {
        pub fn Cp(p: f64) -> f64 {
            p * p * p
        }
    }

    fn at(property: fn(f64) -> f64, p: f64) -> f64 {
        property(p)
    }

    #[autodiff(Reverse, wrt(p))]
    pub fn properties(p: f64) -> f64 {
        let Tsat = at(Tsat, p);
        Tsat + at(H, p) + at(Table::Cp, p)
    }
}

#[test]
fn functions_with_capitals_as_values() {
    assert_eq!(steam::d_properties(2.0, 1.0), (18.0, 19.0));
}

#[autodiff]
mod easing {
    mod f64 {
        pub fn clamp(p: f64) -> f64 {
            p.clamp(0.0, 1.0)
        }
    }

    #[autodiff(Reverse, wrt(p))]
    pub fn ease(p: f64) -> f64 {
        f64::clamp(p) * f64::abs(p)
    }
}

#[test]
fn a_module_named_like_a_float() {
    assert_eq!(easing::d_ease(0.5, 1.0), (0.25, 1.0));
    assert_eq!(easing::d_ease(2.0, 1.0), (2.0, 1.0));
}

#[autodiff]
mod wrapped {
    #[derive(Clone, Copy)]
    pub struct Length(f64);

    impl Length {
        const UNIT: Length = Length(1.0);

        fn hypot(self, other: Length) -> Length {
            Length(self.0.hypot(other.0))
        }

        fn grow(&mut self, by: f64) -> f64 {
            self.0 += by;
            self.0
        }
    }

    const BASE: Length = Length(3.0);

    #[autodiff(Reverse, wrt(x))]
    pub fn diagonal(x: f64) -> f64 {
        Length::UNIT.hypot(Length(x)).0
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn grown(x: f64) -> f64 {
        BASE.grow(x) * BASE.grow(x)
    }
}

#[test]
fn a_constant_with_a_method_named_like_a_floats() {
    assert_eq!(wrapped::d_diagonal(0.75, 1.0), (1.25, 0.6));
}

#[test]
fn a_constant_is_changed_in_a_copy() {
    assert_eq!(wrapped::d_grown(1.0, 1.0), (16.0, 8.0));
}

#[autodiff(Reverse, wrt(x))]
fn raw(x: f64) -> f64 {
    let s = 2.0 * x;
    let r#s = r#s * x;
    s * x
}

#[test]
fn a_raw_name_is_the_same_variable() {
    assert_eq!(d_raw(2.0, 1.0), (16.0, 24.0));
}

#[derive(Clone, Copy)]
struct Offset(f64);

impl std::ops::Add<f64> for Offset {
    type Output = Offset;
    fn add(self, other: f64) -> Offset {
        Offset(self.0 + other)
    }
}

impl std::ops::Sub<Offset> for f64 {
    type Output = f64;
    fn sub(self, other: Offset) -> f64 {
        self - other.0
    }
}

#[autodiff(Reverse, wrt(x))]
fn shifted(x: f64) -> f64 {
    let step = 2.0;
    let mut offset = Offset(1.0) + step;
    offset = offset + step;
    x * (step - offset)
}

#[test]
fn a_variable_that_is_used_like_a_number() {
    assert_eq!(d_shifted(2.0, 1.0), (-6.0, -3.0));
}

#[autodiff]
mod units {
    pub mod area {
        macro_rules! measure {
            ($name:ident) => {
                pub fn $name(x: f64) -> f64 {
                    x * x
                }
            };
        }
        measure!(square);
    }

    pub mod volume {
        macro_rules! measure {
            ($name:ident) => {
                pub fn $name(x: f64) -> f64 {
                    x * x * x
                }
            };
        }
        measure!(cube);
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn both(x: f64) -> f64 {
        area::square(x) + 2.0 * volume::cube(x)
    }
}

#[test]
fn each_module_has_its_own_macro_of_one_name() {
    assert_eq!(units::d_both(2.0, 1.0), (20.0, 28.0));
}

#[autodiff]
mod scaling {
    trait Scale<By> {
        fn scale(&self, by: By) -> f64;
    }

    struct Mass(f64);

    impl Scale<f64> for Mass {
        fn scale(&self, by: f64) -> f64 {
            self.0 * by
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn squared(x: f64) -> f64 {
        Scale::scale(&Mass(x), x)
    }
}

#[test]
fn a_generic_trait_without_its_arguments() {
    assert_eq!(scaling::d_squared(3.0, 1.0), (9.0, 6.0));
}

#[autodiff]
mod namesakes {
    const LOW: f64 = 0.0;
    const HIGH: f64 = 5.0;

    struct Span(f64, f64);

    impl Span {
        fn cloned(&self, factor: f64) -> Span {
            Span(self.0 * factor, self.1)
        }
        fn squared(&self) -> Span {
            self.cloned(self.0)
        }
        fn size_of(span: &Span) -> f64 {
            span.0 - span.1
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn measured(x: f64) -> f64 {
        let mut end = f64::from(<f64>::RADIX);
        if let LOW..=HIGH = x {
            Span(end, ..) = Span(x, end).squared();
        }
        Span::size_of(&Span(end, x))
    }
}

#[test]
fn ranges_of_constants_assignments_to_fields_and_names_from_std() {
    assert_eq!(namesakes::d_measured(3.0, 1.0), (6.0, 5.0));
}

#[autodiff(Reverse, wrt(a), engine = lifted)]
fn item_hides_variable(a: f64) -> f64 {
    let f = |x: f64| x * a;
    let inner = {
        fn f(x: f64) -> f64 {
            x * x
        }
        f(a)
    };
    inner + f(2.0)
}

#[test]
fn an_inner_function_hides_a_closure() {
    assert_eq!(d_item_hides_variable(3.0, 1.0), (15.0, 8.0));
}
