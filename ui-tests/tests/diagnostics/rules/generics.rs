use autodiff_runtime::prelude::*;

#[autodiff]
extern "autodiff" {
    fn first<T: Copy>(x: T, #[autodiff(passive)] _other: T) -> T {
        x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn first_rev<T: Copy>(_x: T, _other: T, seed: T) -> T {
        seed
    }
}

#[autodiff]
extern "autodiff" {
    fn same<T: Copy>(x: T) -> T {
        x
    }

    #[autodiff]
    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn same_rev<T: Copy>(_x: T, seed: T) -> T {
        seed
    }
}

autodiff_runtime::autodiff! {
    struct Length(f64);

    extern "autodiff" impl std::ops::Neg for Length {
        type Output = f64;

        fn neg(self) -> f64 {
            -self.0
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active, of = negate)]
        fn neg_rev(self, seed: f64) -> Self {
            Length(-seed)
        }
    }
}

fn main() {}
