use autodiff_runtime::prelude::*;

#[autodiff_forward(Dual, Dual)]
#[autodiff_forward(a, Duplicated, Active)]
#[autodiff_reverse(b, Dual, Duplicated)]
#[autodiff_reverse(c, 2, Active, Active)]
#[autodiff_forward(d, 2, Dualv, Dualv)]
#[autodiff_forward(e, Dual, 2, Dual)]
#[autodiff_forward(g, Dual, Dual, width = 2)]
#[autodiff_reverse(h, wrt(x))]
fn f(x: f64) -> f64 {
    x
}

fn main() {}
