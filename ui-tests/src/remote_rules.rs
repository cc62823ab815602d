//! Groups for the tests of rules to call from another crate.

autodiff_runtime::autodiff! {
    pub struct Beam {
        pub length: f64,
    }

    #[autodiff_custom_tape = f64]
    extern "autodiff" impl Beam {
        pub fn sag(&self, load: f64) -> (f64, f64) {
            let cube = self.length.powi(3);
            (cube, load * cube)
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Active)]
        pub fn sag_rev(&self, shadow: &mut Self, load: f64, seed: f64, cube: &f64) -> f64 {
            shadow.length += seed * 3.0 * load * self.length.powi(2);
            seed * cube
        }
    }

    extern "autodiff" {
        /// Rounds, and passes derivatives through as if it did not.
        pub fn quantise(x: f64) -> f64 {
            x.round()
        }

        #[autodiff]
        #[autodiff(Forward, DuplicatedNoNeed, Duplicated)]
        fn straight_through(_x: f64, dx: f64) -> f64 {
            dx
        }
    }
}
