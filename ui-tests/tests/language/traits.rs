//! Traits, the user's own and the standard ones.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff]
mod static_dispatch {

    trait System {
        const ORDER: f64 = 1.0;
        fn rate(&self, y: f64) -> f64;
        fn step(&self, y: f64) -> f64 {
            y + 0.1 * self.rate(y)
        }
    }

    struct Decay(f64);

    struct Growth {
        rate: f64,
    }

    impl System for Decay {
        fn rate(&self, y: f64) -> f64 {
            -self.0 * y
        }
    }

    impl System for Growth {
        fn rate(&self, y: f64) -> f64 {
            self.rate * y
        }
        fn step(&self, y: f64) -> f64 {
            y * (0.1 * self.rate).exp()
        }
    }

    fn integrate<S: System>(s: &S, mut y: f64) -> f64 {
        for _ in 0..3 {
            y = s.step(y);
        }
        y
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        integrate(&Decay(x[0]), x[1])
            + integrate(&Growth { rate: x[2] }, x[3])
            + <Decay as System>::ORDER * x[4]
    }
}

#[autodiff]
mod trait_hides_a_slice_method {

    trait Ends {
        fn last(&self) -> f64;
        fn sum(&self) -> f64;
    }

    impl Ends for [f64; 3] {
        fn last(&self) -> f64 {
            self[0] * self[1]
        }
        fn sum(&self) -> f64 {
            self[2]
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let a = [x[0], x[1], x[2]];
        a.last() * a.len() as f64 + a.sum()
    }
}

#[autodiff]
mod trait_hides_a_reversal {

    trait Reverse {
        fn reverse(&mut self);
    }

    impl Reverse for Vec<f64> {
        fn reverse(&mut self) {
            for v in self.iter_mut() {
                *v = -*v;
            }
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let mut a = vec![x[0], x[1]];
        a.reverse();
        a[0] * 2.0 + a[1]
    }
}

#[autodiff]
mod trait_on_references {

    trait Extra {
        fn twice(self) -> f64;
        fn abs(self) -> f64;
    }

    impl Extra for &f64 {
        fn twice(self) -> f64 {
            2.0 * self
        }
        fn abs(self) -> f64 {
            self * self
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let v = x[0];
        let r = &v;
        v.twice() + r.abs() * x[1]
    }
}

#[autodiff]
mod hand_written_clone {

    struct Tagged {
        value: f64,
    }

    impl Clone for Tagged {
        fn clone(&self) -> Self {
            Tagged {
                value: self.value * 2.0,
            }
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let a = Tagged { value: x[0] };
        let all = vec![a.clone(); 2];
        all[0].value + 3.0 * all[1].value
    }
}

#[autodiff]
mod conversions {

    #[derive(Clone, Copy)]
    struct Metres(f64);

    impl From<f64> for Metres {
        fn from(v: f64) -> Self {
            Metres(v * 0.3)
        }
    }

    impl From<Metres> for f64 {
        fn from(v: Metres) -> f64 {
            v.0 * 2.0
        }
    }

    impl From<Metres> for (f64, f64) {
        fn from(v: Metres) -> Self {
            (v.0, -v.0)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let m: Metres = x[0].into();
        let back = f64::from(Metres::from(x[1]));
        let pair: (f64, f64) = Metres(x[2]).into();
        let same: Metres = m.into();
        same.0 * back * pair.1
    }
}

#[autodiff]
mod newtype_with_deref {

    struct Samples(Vec<f64>);

    impl std::ops::Deref for Samples {
        type Target = [f64];
        fn deref(&self) -> &[f64] {
            &self.0
        }
    }

    impl std::ops::DerefMut for Samples {
        fn deref_mut(&mut self) -> &mut [f64] {
            &mut self.0
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut s = Samples(x.to_vec());
        s[0] *= x[1];
        s.iter().sum::<f64>() * s.len() as f64
    }
}

#[autodiff]
mod generic_arithmetic {
    use std::ops::{Add, Mul};

    struct Pair<T> {
        a: T,
        b: T,
    }

    impl<T: Add<Output = T> + Copy> Pair<T> {
        fn sum(&self) -> T {
            self.a + self.b
        }
    }

    fn square<T: Mul<Output = T> + Copy>(v: T) -> T {
        v * v
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let p = Pair { a: x[0], b: x[1] };
        square(p.sum()) * square(3usize) as f64
    }
}

#[autodiff]
mod compared_structs {

    #[derive(PartialEq, PartialOrd)]
    struct Cost(f64);

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let (a, b) = (Cost(x[0]), Cost(x[1]));
        if a < b || [x[2], x[3]] == [0.0, 0.0] {
            a.0 * a.0
        } else {
            b.0
        }
    }
}

#[autodiff]
mod destructor {
    use ui_tests::note;

    struct Timer {
        at: f64,
    }

    impl Drop for Timer {
        fn drop(&mut self) {
            note(1.0);
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let a = {
            let t = Timer { at: 1.0 };
            x[0] * t.at
        };
        a * note(2.0)
    }
}

ui_tests::cases! {
    static_dispatch in static_dispatch,
    trait_hides_a_slice_method in trait_hides_a_slice_method,
    trait_hides_a_reversal in trait_hides_a_reversal,
    trait_on_references in trait_on_references,
    hand_written_clone in hand_written_clone,
    conversions in conversions,
    newtype_with_deref in newtype_with_deref,
    generic_arithmetic in generic_arithmetic,
    compared_structs in compared_structs,
    destructor in destructor,
}
