use autodiff_runtime::prelude::*;

#[autodiff(Forward, Duplicated, Duplicated)]
fn alone(x: f64, dx: f64) -> (f64, f64);

#[autodiff]
mod ambiguous {
    fn square(x: f64) -> f64 {
        x * x
    }

    fn cube(x: f64) -> f64 {
        x * x * x
    }

    #[autodiff(Forward, Duplicated, Duplicated)]
    fn slope(x: f64, dx: f64) -> (f64, f64);

    fn forgotten(x: f64) -> f64;
}

#[autodiff]
mod misplaced {
    fn square(x: f64) -> f64 {
        x * x
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated)]
    fn square_rule(x: f64, dx: f64) -> f64 {
        2.0 * x * dx
    }
}

#[autodiff(Forward, wrt(x))]
#[autodiff(Reverse, wrt(x))]
fn same_name(x: f64) -> f64 {
    x
}

#[autodiff]
extern "autodiff" fn shorthand(x: f64) -> f64 {
    x
}

fn main() {}
