#![allow(unused_variables)]
use autodiff_runtime::prelude::*;

struct Tape;

#[autodiff_custom_tape(Tape)]
#[autodiff_custom_tape(Tape)]
extern "autodiff" {
    fn twice(x: f64) -> (Tape, f64) {
        (Tape, x)
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn twice_back(_x: f64, seed: f64, _tape: &Tape) -> f64 {
        seed
    }
}

macro_rules! crowded {
    ($($name:ident)*) => {
        #[autodiff]
        extern "autodiff" {
            fn crowded(x: f64, $($name: u8),*) -> f64 { x }

            #[autodiff(Forward, wrt(x))]
            fn crowded_along(x: f64, dx: f64, $($name: u8),*) -> (f64, f64) { (x, dx) }
        }
    };
}
crowded!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 b0 b1 b2 b3 b4 b5 b6 b7 b8 c0 c1 c2 c3 c4 c5 c6 c7 c8 d0 d1 d2 d3 d4
    d5 d6 d7 d8 e0 e1 e2 e3 e4 e5 e6 e7 e8 f0 f1 f2 f3 f4 f5 f6 f7 f8 g0 g1 g2 g3 g4 g5 g6 g7 g8
);

fn main() {
    check_rule!(twice);
}
