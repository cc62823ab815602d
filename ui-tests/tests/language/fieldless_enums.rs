//! Enums without fields, in structs that the compiled engine stores.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff]
mod layers {
    #[derive(Clone, Copy, PartialEq)]
    pub enum Activation {
        Relu,
        Tanh = 7,
        Square,
    }

    #[derive(Clone)]
    pub struct Layer {
        weight: f64,
        activation: Activation,
    }

    impl Activation {
        fn apply(self, x: f64) -> f64 {
            match self {
                Activation::Relu => x.max(0.0),
                Activation::Tanh => x.tanh(),
                Activation::Square => x * x,
            }
        }

        #[autodiff(passive)]
        fn advance(&mut self) {
            *self = Activation::Square;
        }
    }

    #[autodiff(passive)]
    fn advance(activation: &mut Activation) {
        activation.advance();
    }

    fn layer(weight: f64) -> Layer {
        if weight > 0.0 {
            Layer {
                weight,
                activation: Activation::Tanh,
            }
        } else {
            Layer {
                weight: -weight,
                activation: Activation::Relu,
            }
        }
    }

    fn run(layers: &[Layer], input: f64) -> f64 {
        let mut value = input;
        for layer in layers {
            value = layer.activation.apply(value * layer.weight + 1.0);
        }
        value
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut layers: Vec<Layer> = x.iter().map(|&weight| layer(weight)).collect();
        let (before, old) = (layers.clone(), layers[2].activation);
        layers[2].activation = Activation::Square;
        layers[5].activation = old;
        layers.swap(0, 1);
        let last = layers.get(9).map_or(1.0, |it| it.activation.apply(x[1]));
        run(&layers, x[0]) * run(&before, x[1]) + last
    }

    pub mod changed_by_unmarked_code {
        use super::*;

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            let mut layers = vec![layer(x[0]), layer(x[1])];
            advance(&mut layers[0].activation);
            run(&layers, x[2])
        }
    }

    pub mod changed_by_a_method {
        use super::*;

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            let mut layers = vec![layer(x[0]), layer(x[1])];
            for layer in &mut layers {
                layer.activation.advance();
            }
            run(&layers, x[2])
        }
    }

    pub mod changed_through_a_reference {
        use super::*;

        fn reset(activation: &mut Activation) {
            *activation = Activation::Square;
        }

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let mut layers = vec![layer(x[0]), layer(x[1]), layer(x[3])];
            reset(&mut layers[0].activation);
            let Layer { activation, .. } = &mut layers[1];
            *activation = Activation::Square;
            run(&layers, x[2])
        }
    }

    pub mod changed_in_a_copy {
        use super::*;

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            let layers = vec![layer(x[0]), layer(x[1])];
            let mut copy = layers[1].clone();
            if layers[0].activation == Activation::Tanh {
                copy.activation = Activation::Square;
            }
            run(&layers, x[2]) * run(&[copy], x[3])
        }
    }
}

ui_tests::cases! {
    layers in layers,
    changed_by_unmarked_code in layers::changed_by_unmarked_code,
    changed_by_a_method in layers::changed_by_a_method,
    changed_through_a_reference in layers::changed_through_a_reference,
    changed_in_a_copy in layers::changed_in_a_copy,
}
