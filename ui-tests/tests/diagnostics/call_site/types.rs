use autodiff_runtime::prelude::*;

#[autodiff]
fn marked(x: f64) -> f64 {
    x
}

fn main() {
    gradient!(|x: &[f64]| vec![x[0]], &[1.0]);
    check_rule!(marked(1.0));
}
