use autodiff_runtime::prelude::*;

#[autodiff(Forward, wrt(x), name = a, widht = 2)]
#[autodiff(Forward, wrt(x), name = b, width = 0)]
#[autodiff(Forward, wrt(x), name = c, width = 1000)]
#[autodiff(Forward, wrt(x), name = d, width = N)]
#[autodiff(Forward, 4, wrt(x), name = e)]
#[autodiff(Forward, wrt(x), name = "quoted")]
#[autodiff(Forward, wrt(x), name = g, name = h)]
#[autodiff(Forward, wrt(x), name = i, engine = fast)]
#[autodiff(Forward, wrt(x), name = j, of = elsewhere)]
#[autodiff(Forward, wrt(x), name = k, inline = true)]
#[autodiff(Forward, wrt(x.0), name = l)]
#[autodiff(Forward, "x")]
#[autodiff = "Forward"]
fn f(x: f64) -> f64 {
    x
}

fn main() {}
