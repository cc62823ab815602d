//! Functions, constants and modules.

use autodiff_runtime::prelude::*;

#[autodiff]
mod squares {
    pub fn curve(x: f64) -> f64 {
        x * x
    }

    pub mod kernel {
        pub fn curve(x: f64) -> f64 {
            x.sin()
        }
    }
}

#[autodiff]
mod cubes {
    mod kernel {
        pub fn curve(x: f64) -> f64 {
            x.cos()
        }
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn module_at_a_path(x: &[f64]) -> f64 {
    super::relocated::scaled(x[0])
}

mod module_under_a_cfg {
    use super::squares::*;
    use autodiff_runtime::prelude::*;

    #[cfg(any())]
    mod kernel {
        #[autodiff]
        pub fn curve(x: f64) -> f64 {
            x
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        kernel::curve(x[0])
    }
}

mod private_module_behind_a_glob {
    use super::cubes::*;
    use super::squares::*;
    use autodiff_runtime::prelude::*;

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        kernel::curve(x[0])
    }
}

mod glob_of_what_a_macro_made {
    use super::squares::curve;
    use autodiff_runtime::prelude::*;

    mod made {
        use autodiff_runtime::prelude::*;

        macro_rules! define {
            ($name:ident) => {
                #[autodiff]
                pub fn $name(x: f64) -> f64 {
                    x.exp()
                }
            };
        }
        define!(curve);
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        use made::*;
        curve(x[0])
    }
}

mod renamed_imports {
    use autodiff_runtime::prelude::*;

    mod table {
        pub const LOW: f64 = 2.0;
        pub const HIGH: f64 = 5.0;
        pub fn low() -> f64 {
            LOW
        }
        pub fn high() -> f64 {
            HIGH
        }
    }

    mod inner {
        use super::table::high as level;
        use autodiff_runtime::prelude::*;

        #[autodiff]
        pub fn scaled(x: f64) -> f64 {
            x * level()
        }
    }

    use table::low as level;

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        inner::scaled(x[0]) * level()
    }
}

mod private_parts_of_another_module {
    use autodiff_runtime::prelude::*;

    #[autodiff]
    mod model {
        pub struct Line {
            slope: f64,
        }

        #[autodiff(passive)]
        pub fn fitted() -> Line {
            Line { slope: 3.0 }
        }

        impl Line {
            pub fn at(&self, x: f64) -> f64 {
                self.slope * x
            }
        }

        pub fn predict(x: f64) -> f64 {
            let line: Line = fitted();
            line.at(x)
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        model::predict(x[0])
    }
}

#[autodiff]
mod driven_from_inside {
    struct Gain(f64);

    impl Gain {
        fn apply(&self, x: f64) -> f64 {
            self.0 * x * x
        }
    }

    fn response(x: f64) -> f64 {
        Gain(3.0).apply(x)
    }

    #[test]
    fn the_call_site_sees_its_marked_neighbours() {
        assert_eq!(
            autodiff_runtime::gradient!(|x: f64| response(x), 2.0),
            (12.0, 12.0)
        );
    }
}

const PI: f64 = 3.0;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn standard_glob_in_a_block(x: &[f64]) -> f64 {
    let rough = x[0] * PI;
    {
        use std::f64::consts::*;
        rough * x[1] * PI
    }
}

const POWER: i32 = 2;

fn slope_of_power<const POWER: i32>(x: f64) -> f64 {
    gradient!(|x: f64| x.powi(POWER), x).1
}

struct Power<const POWER: i32>;

impl<const POWER: i32> Power<POWER> {
    fn slope(x: f64) -> f64 {
        gradient!(|x: f64| x.powi(POWER), x).1
    }
}

#[test]
fn a_generic_parameter_hides_a_constant() {
    assert_eq!(slope_of_power::<3>(2.0), 12.0);
    assert_eq!(Power::<4>::slope(2.0), 32.0);
}

ui_tests::cases! {
    standard_glob_in_a_block by d_standard_glob_in_a_block,
    module_at_a_path by d_module_at_a_path,
    module_under_a_cfg in module_under_a_cfg,
    private_module_behind_a_glob in private_module_behind_a_glob,
    glob_of_what_a_macro_made in glob_of_what_a_macro_made,
    renamed_imports in renamed_imports,
    private_parts_of_another_module in private_parts_of_another_module,
}
