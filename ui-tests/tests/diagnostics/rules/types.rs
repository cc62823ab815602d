use autodiff_runtime::prelude::*;

struct Workspace;
struct Saved;

#[autodiff]
extern "autodiff" {
    fn generic<T: Fn()>(x: f64, _extra: T) -> f64 {
        x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn generic_rev<T: Fn()>(_x: f64, _extra: T, seed: f64) -> f64 {
        seed
    }
}

#[autodiff]
extern "autodiff" {
    fn solve(x: f64, _workspace: &Workspace) -> f64 {
        x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn solve_rev(_x: f64, workspace: &Workspace, seed: f64) -> f64 {
        solve(seed, workspace)
    }
}

#[autodiff_custom_tape(Saved: ReverseRule)]
extern "autodiff" {
    fn unimplemented(x: f64) -> (Saved, f64) {
        (Saved, x)
    }
}

fn main() {}

#[autodiff]
extern "autodiff" {
    fn first(rows: &[&[f64]], x: f64) -> f64 {
        rows[0][0] * x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Const, Active)]
    fn first_rev(rows: &[&[f64]], _x: f64, seed: f64) -> f64 {
        rows[0][0] * seed
    }
}
