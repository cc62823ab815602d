//! Followed code may call C with constants, or through a rule, even where the declaration is private.
#![allow(unsafe_code)]
use autodiff_runtime::prelude::*;

mod model {
    use autodiff_runtime::prelude::*;

    unsafe extern "C" {
        #[link_name = "cosh"]
        safe fn hyperbolic(x: f64) -> f64;
    }

    #[autodiff]
    extern "autodiff" {
        fn ruled(x: f64) -> f64 {
            hyperbolic(x)
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn ruled_reverse(x: f64, seed: f64) -> f64 {
            seed * x.sinh()
        }
    }

    pub fn energy(x: f64) -> f64 {
        ruled(x) + x * hyperbolic(0.0)
    }
}

#[test]
fn a_private_declaration_is_no_obstacle() {
    let (_, slope) = gradient!(|x: f64| model::energy(x), 1.0);
    assert!((slope - 1.0_f64.sinh() - 1.0).abs() < 1e-12);
}
