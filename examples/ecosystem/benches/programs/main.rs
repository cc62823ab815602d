//! Times the gradients of ordinary programs against the programs themselves.
//!
//! Run it with `cargo bench -p ecosystem --bench programs`. Further arguments select rows by a
//! part of their name.

mod cases;
#[path = "../timing/mod.rs"]
mod timing;

use cases::Case;
use std::hint::black_box;

fn main() {
    println!("| Program | Inputs | Function, µs | Gradient, µs | Ratio |\n|---|---|---|---|---|");
    let mut ratios = Vec::new();
    for (name, Case { point, run }) in cases::all() {
        if !timing::is_selected(name) {
            continue;
        }
        let mut shadow = vec![0.0; point.len()];
        let mut function = || run(black_box(&point), None);
        let mut gradient = || run(black_box(&point), Some(black_box(&mut shadow)));
        assert_eq!(function(), gradient(), "{name}: the derivative's value");
        let [function, gradient] =
            timing::least(500, [&mut function, &mut gradient]).map(|s| s * 1e6);
        let (inputs, ratio) = (point.len(), gradient / function);
        println!("| {name} | {inputs} | {function:.0} | {gradient:.0} | {ratio:.1} |");
        ratios.push(ratio);
    }
    ratios.sort_by(f64::total_cmp);
    if let Some(last) = ratios.len().checked_sub(1) {
        let median = ratios[last / 2].midpoint(ratios[last.div_ceil(2)]);
        println!("| median | | | | {median:.1} |");
    }
}
