//! Methods of passive enums.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff]
mod method_of_a_passive_enum {

    #[derive(Clone, Copy)]
    enum Activation {
        Leaky(#[autodiff(passive)] f64),
        Tanh,
    }

    impl Activation {
        fn apply(&self, v: f64) -> f64 {
            match self {
                Self::Leaky(slope) => {
                    if v > 0.0 {
                        v
                    } else {
                        slope * v
                    }
                }
                Activation::Tanh => v.tanh(),
            }
        }

        fn gain(self) -> f64 {
            if let Self::Tanh = self { 2.0 } else { 1.0 }
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let layers = [Activation::Leaky(0.1), Activation::Tanh];
        let mut total = 0.0;
        for (i, &v) in x.iter().enumerate() {
            let activation: Activation = layers[i % 2];
            total = activation.apply(total + v) * activation.gain();
        }
        total
    }
}

#[autodiff]
mod enum_in_a_field {

    #[derive(Clone, Copy)]
    enum Kind {
        Square,
        Sine,
    }

    struct Layer {
        weight: f64,
        kind: Kind,
    }

    impl Kind {
        fn apply(self, v: f64) -> f64 {
            match self {
                Kind::Square => v * v,
                Self::Sine => v.sin(),
            }
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let layer = Layer {
            weight: x[0],
            kind: Kind::Sine,
        };
        layer.kind.apply(layer.weight * x[1])
    }
}

ui_tests::cases! {
    method_of_a_passive_enum in method_of_a_passive_enum,
    enum_in_a_field in enum_in_a_field,
}
