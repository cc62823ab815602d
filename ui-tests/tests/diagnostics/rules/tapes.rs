use autodiff_runtime::prelude::*;

struct Tape(f64);
struct Other;

#[autodiff_custom_tape(Tape)]
extern "autodiff" {
    fn no_tape(x: f64) -> f64 {
        x.exp()
    }
}

#[autodiff_custom_tape(Tape)]
extern "autodiff" {
    fn grow(x: f64) -> (Tape, f64) {
        (Tape(x.exp()), x.exp())
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated)]
    fn wrong_tape(x: f64, dx: f64, _: &Other) -> f64 {
        dx * x.exp()
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn no_seed(_x: f64, tape: &Tape) -> f64 {
        tape.0
    }
}

#[autodiff_custom_tape(Tape)]
fn outside_a_group(x: f64) -> f64 {
    x
}

#[autodiff_custom_tape]
extern "autodiff" {}

fn main() {}
