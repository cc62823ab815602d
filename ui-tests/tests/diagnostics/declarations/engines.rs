use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn queued(x: f64) -> f64 {
    let mut queue = std::collections::LinkedList::new();
    queue.push_back(x);
    queue.iter().sum()
}

#[autodiff(Forward, wrt(x), engine = "lifted")]
fn quoted(x: f64) -> f64 {
    x
}

#[autodiff(Forward, wrt(x), of = "queued")]
fn along(x: f64, dx: f64) -> (f64, f64);

fn main() {}
