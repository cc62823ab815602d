//! Methods and associated items.

use autodiff_runtime::prelude::*;

#[autodiff]
pub struct Spring(pub f64);

#[autodiff]
pub struct Wire(pub f64);

#[autodiff]
pub struct Guard(pub u8);

#[autodiff]
trait Stored {
    fn energy(&self) -> f64;
}

#[autodiff]
impl Stored for Spring {
    fn energy(&self) -> f64 {
        self.0 * 2.0
    }
}

#[autodiff(Reverse, wrt(x))]
fn inherent_in_another_file(x: &[f64]) -> f64 {
    Spring(x[0]).energy()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn qualified_paths(x: &[f64]) -> f64 {
    <Spring as Stored>::energy(&Spring(x[0])) * Spring::energy(&Spring(x[1]))
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn method_in_another_file(x: &[f64]) -> f64 {
    Wire(x[0]).sag()
}

#[autodiff(Reverse, wrt(x))]
fn destructor_in_another_file(x: &[f64]) -> f64 {
    let guard = Guard(3);
    x[0] * x[1]
}

#[autodiff]
mod made_by_a_macro {
    pub struct Plate(f64);

    trait Bend {
        fn bend(&self) -> f64;
    }

    impl Bend for Plate {
        fn bend(&self) -> f64 {
            self.0 * 2.0
        }
    }

    macro_rules! inherent {
        ($name:ident) => {
            impl Plate {
                fn $name(&self) -> f64 {
                    self.0 * self.0
                }
            }
        };
    }
    inherent!(bend);

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        Plate(x[0]).bend()
    }
}

#[autodiff]
mod override_under_a_cfg {
    struct Rod(f64);

    trait Twist {
        fn angle(&self) -> f64;
        fn torque(&self) -> f64 {
            self.angle().sin()
        }
    }

    impl Twist for Rod {
        fn angle(&self) -> f64 {
            self.0
        }
        #[cfg(any())]
        fn torque(&self) -> f64 {
            self.0
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        Rod(x[0]).torque()
    }
}

#[autodiff]
mod trait_out_of_scope {
    struct Outer(Inner);
    struct Inner(f64);

    impl Inner {
        fn size(&self) -> f64 {
            self.0 * self.0
        }
    }

    impl std::ops::Deref for Outer {
        type Target = Inner;
        fn deref(&self) -> &Inner {
            &self.0
        }
    }

    mod hidden {
        pub trait Size {
            fn size(&self) -> f64;
        }

        impl Size for super::Outer {
            fn size(&self) -> f64 {
                self.0.0
            }
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        Outer(Inner(x[0])).size()
    }
}

#[autodiff]
mod standard_names_in_a_trait {
    trait Soft: Copy {
        const EPSILON: Self;
        fn tanh(self) -> Self;
        fn hypot(self, other: Self) -> Self;
    }

    impl Soft for f64 {
        const EPSILON: f64 = 0.25;
        fn tanh(self) -> f64 {
            self / (1.0 + self * self)
        }
        fn hypot(self, other: f64) -> f64 {
            other.hypot(other)
        }
    }

    fn by_path<T: Soft>(x: T) -> (T, T) {
        (T::tanh(x), T::EPSILON)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let (squashed, small) = by_path(x[0]);
        squashed * small + <f64 as Soft>::tanh(x[1]) * f64::tanh(x[2])
    }

    pub mod swapped {
        use super::Soft;

        fn length<T: Soft>(a: T, b: T) -> T {
            a.hypot(b)
        }

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            length(x[0], x[1])
        }
    }

    pub mod opaque {
        use super::Soft;

        fn squash(x: impl Soft + Into<f64>) -> f64 {
            x.tanh().into()
        }

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            squash(x[0])
        }
    }
}

#[autodiff]
mod by_value_comes_first {
    struct Mass(f64);

    impl Mass {
        fn into(&self) -> f64 {
            self.0
        }
    }

    impl From<Mass> for f64 {
        fn from(mass: Mass) -> f64 {
            mass.0 * mass.0
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let mass: f64 = Mass(x[0]).into();
        mass
    }
}

#[autodiff]
mod operators_beside_a_macro {
    #[derive(Clone, Copy)]
    struct Phase(f64);

    impl std::ops::Add for Phase {
        type Output = Phase;
        fn add(self, other: Phase) -> Phase {
            Phase(self.0 * other.0)
        }
    }

    macro_rules! operator {
        ($trait:ident, $method:ident, $owner:ident) => {
            impl std::ops::$trait<f64> for $owner {
                type Output = $owner;
                fn $method(self, other: f64) -> $owner {
                    $owner(self.0 + other)
                }
            }
        };
    }
    operator!(Add, add, Phase);

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        (Phase(x[0]) + Phase(x[1]) + x[2]).0
    }
}

#[autodiff]
mod own_trait_named_like_an_operator {
    struct Charge(f64);

    mod mine {
        pub trait Neg {
            fn neg(self) -> Self;
        }

        impl Neg for super::Charge {
            fn neg(self) -> Self {
                self
            }
        }
    }

    macro_rules! negation {
        () => {
            impl std::ops::Neg for Charge {
                type Output = Charge;
                fn neg(self) -> Charge {
                    Charge(-self.0)
                }
            }
        };
    }
    negation!();

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        (-Charge(x[0])).0
    }
}

#[autodiff]
mod bound_that_does_not_hold {
    struct Handle(Cell);
    struct Cell(f64);

    trait Weightless {}

    trait Weight {
        fn weight(&self) -> f64;
    }

    impl<T: Weightless> Weight for T {
        fn weight(&self) -> f64 {
            0.0
        }
    }

    impl Cell {
        fn weight(&self) -> f64 {
            self.0 * 3.0
        }
    }

    impl std::ops::Deref for Handle {
        type Target = Cell;
        fn deref(&self) -> &Cell {
            &self.0
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        Handle(Cell(x[0])).weight()
    }
}

ui_tests::cases! {
    own_trait_named_like_an_operator in own_trait_named_like_an_operator,
    bound_that_does_not_hold in bound_that_does_not_hold,
    inherent_in_another_file by d_inherent_in_another_file,
    qualified_paths by d_qualified_paths,
    method_in_another_file by d_method_in_another_file,
    destructor_in_another_file by d_destructor_in_another_file,
    made_by_a_macro in made_by_a_macro,
    override_under_a_cfg in override_under_a_cfg,
    trait_out_of_scope in trait_out_of_scope,
    standard_names_in_a_trait in standard_names_in_a_trait,
    swapped_operands in standard_names_in_a_trait::swapped,
    opaque_parameter in standard_names_in_a_trait::opaque,
    by_value_comes_first in by_value_comes_first,
    operators_beside_a_macro in operators_beside_a_macro,
}
