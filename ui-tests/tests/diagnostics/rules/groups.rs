use autodiff_runtime::prelude::*;

#[autodiff]
extern "autodiff" {
    fn product(a: f64, b: f64) -> f64 {
        a * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn by_a(_a: f64, _b: f64, seed: f64) -> f64 {
        seed * _b
    }

    #[autodiff(Reverse, Active, Active, Const)]
    fn by_a_again(a: f64, b: f64, seed: f64) -> (f64, f64) {
        (a * b, seed * b)
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, width = 2)]
    fn wide(_a: f64, da: f64, ea: f64, b: f64) -> [f64; 2] {
        [da * b, ea * b]
    }

    #[autodiff(Forward, DuplicatedNoNeed, Const, Duplicated, engine = lifted)]
    fn with_engine(a: f64, _b: f64, db: f64) -> f64 {
        a * db
    }

    #[autodiff(Forward, DuplicatedNoNeed, Const, Const)]
    fn idle(_a: f64, _b: f64) -> f64 {
        0.0
    }

    
}

#[autodiff]
extern "autodiff" {
    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn orphan(_x: f64, seed: f64) -> f64 {
        seed
    }
}

#[autodiff]
extern "autodiff" {
    fn double(x: f64) -> f64 {
        x + x
    }

    fn helper(x: f64) -> f64 {
        2.0 * x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn whose(_x: f64, seed: f64) -> f64 {
        helper(seed)
    }
}

struct Wrapped(f64);

autodiff_runtime::autodiff! {
    extern "autodiff" impl From<Wrapped> for f64 {
        fn from(x: Wrapped) -> Self {
            x.0
        }

        #[autodiff(Forward, DuplicatedNoNeed, Duplicated)]
        fn d_from(_x: Wrapped, dx: Wrapped) -> Self {
            dx.0
        }
    }
}

fn main() {}
