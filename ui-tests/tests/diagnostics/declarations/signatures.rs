use autodiff_runtime::prelude::*;

autodiff_runtime::autodiff! {
    extern "autodiff" {
        fn loss(w: &[f64], scale: f64) -> f64 {
            scale * w[0]
        }

        #[autodiff(Reverse, Active, Duplicated, Const)]
        fn no_seed(w: &[f64], dw: &mut [f64], scale: f64) -> f64;

        #[autodiff(Reverse, Active, Duplicated, Const)]
        fn shared_shadow(w: &[f64], dw: &[f64], scale: f64, seed: f64) -> f64;

        #[autodiff(Forward, Duplicated, Duplicated, Const)]
        fn no_value(w: &[f64], dw: &[f64], scale: f64) -> f64;

        #[autodiff(Forward, wrt(scale), name = other)]
        #[autodiff(Reverse, wrt(scale))]
        fn twice(w: &[f64], scale: f64, tangent: f64) -> (f64, f64);

        #[autodiff_forward(std_form, Const, Dual, Dual)]
        fn std_form(w: &[f64], scale: f64, tangent: f64) -> (f64, f64);
    }
}

#[autodiff(Reverse, Active, Duplicated, Const, of = loss)]
fn no_shadow(w: &[f64], scale: f64, seed: f64) -> f64;

fn main() {
    no_seed(&[1.0], &mut [0.0], 2.0);
}
