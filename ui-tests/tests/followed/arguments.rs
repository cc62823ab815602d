//! Values of unmarked types that enter and leave a derivative.
use autodiff_runtime::prelude::*;
use std::cell::Cell;

mod model {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Layer {
        pub weights: Vec<f64>,
        pub bias: Option<f64>,
    }

    #[derive(Debug, PartialEq)]
    pub struct Network {
        pub layers: Vec<Layer>,
        pub name: String,
    }

    impl Layer {
        fn apply(&self, x: f64) -> f64 {
            self.weights.iter().map(|w| w * x).sum::<f64>() + self.bias.unwrap_or(0.0)
        }
    }

    impl Network {
        pub fn run(&self, x: f64) -> f64 {
            self.layers.iter().fold(x, |x, layer| layer.apply(x))
        }
    }

    #[derive(Debug, PartialEq)]
    pub enum Tree {
        Leaf(f64),
        Product(Box<Tree>, Box<Tree>),
    }

    impl Tree {
        pub fn value(&self) -> f64 {
            match self {
                Tree::Leaf(x) => *x,
                Tree::Product(a, b) => a.value() * b.value(),
            }
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Pair<T> {
        pub low: T,
        pub high: T,
    }

    pub type Span = Pair<f64>;

    pub fn widen(span: &mut Span, by: f64) {
        span.low -= by;
        span.high *= by;
    }
}

use model::{Layer, Network, Pair, Span, Tree};

fn network([a, b, bias]: [f64; 3]) -> Network {
    let layer = |weight, bias| Layer {
        weights: vec![weight],
        bias,
    };
    let layers = vec![layer(a, Some(bias)), layer(b, None)];
    Network {
        layers,
        name: "two".into(),
    }
}

#[autodiff(Reverse, wrt(network), name = by_network)]
#[autodiff(Forward, wrt(x), name = by_input)]
fn output(network: &Network, x: f64) -> f64 {
    network.run(x)
}

#[test]
fn a_struct_with_visible_fields_has_a_shadow() {
    let mut gradient = network([0.0, 0.0, 100.0]);
    assert_eq!(
        by_network(&network([2.0, 3.0, 1.0]), &mut gradient, 5.0, 1.0),
        33.0
    );
    assert_eq!(gradient, network([15.0, 11.0, 103.0]));
    assert_eq!(by_input(&network([2.0, 3.0, 1.0]), 5.0, 1.0), (33.0, 6.0));
}

#[test]
fn a_shadow_of_another_shape_is_refused() {
    let mut gradient = network([0.0; 3]);
    gradient.layers[1].weights.clear();
    ui_tests::assert_refused("`network`", || {
        by_network(&network([2.0; 3]), &mut gradient, 5.0, 1.0)
    });
}

#[autodiff(Forward, wrt(tree))]
fn evaluated(tree: &Tree) -> f64 {
    tree.value()
}

#[test]
fn a_recursive_enum() {
    let tree = |a, b| Tree::Product(Box::new(Tree::Leaf(a)), Box::new(Tree::Leaf(b)));
    assert_eq!(d_evaluated(&tree(2.0, 3.0), &tree(1.0, 10.0)), (6.0, 23.0));
}

#[autodiff(Forward, wrt(span, by), name = widened_in_place)]
fn widen(span: &mut Span, by: f64) {
    model::widen(span, by);
}

#[autodiff(Reverse, wrt(span))]
fn width(span: Span) -> Result<Span, String> {
    let mut wide = span;
    model::widen(&mut wide, 2.0);
    if wide.low < wide.high {
        Ok(wide)
    } else {
        Err("empty".into())
    }
}

#[test]
fn a_generic_struct_is_written_back_and_returned() {
    let pair = |low, high| Pair { low, high };
    let (mut span, mut tangent) = (pair(1.0, 2.0), pair(0.0, 1.0));
    widened_in_place(&mut span, &mut tangent, 3.0, 1.0);
    assert_eq!((span, tangent), (pair(-2.0, 6.0), pair(-1.0, 5.0)));
    assert_eq!(
        d_width(pair(1.0, 2.0), Ok(pair(1.0, 10.0))),
        (Ok(pair(-1.0, 4.0)), pair(1.0, 20.0))
    );
}

/// It cannot be copied, so the compiled engine reads it where it is.
struct Data {
    values: Vec<f64>,
    reads: Cell<usize>,
}

impl Data {
    fn misfit(&self, mean: f64) -> f64 {
        self.reads.set(self.reads.get() + 1);
        self.values.iter().map(|y| (y - mean).powi(2)).sum()
    }
}

#[autodiff(Reverse, wrt(mean), engine = compiled)]
fn misfit(mean: f64, data: &Data) -> f64 {
    data.misfit(mean)
}

#[test]
fn a_constant_is_used_in_place() {
    let data = Data {
        values: vec![1.0, 2.0],
        reads: Cell::new(0),
    };
    assert_eq!(d_misfit(3.0, &data, 1.0), (5.0, 6.0));
    assert_eq!(data.reads.get(), 1);
}

mod closed {
    use autodiff_runtime::prelude::*;

    #[autodiff]
    #[derive(Debug, PartialEq)]
    pub struct Spring {
        stiffness: f64,
        anchor: super::Span,
    }

    impl Spring {
        pub fn new(stiffness: f64, low: f64) -> Spring {
            Spring {
                stiffness,
                anchor: super::Pair { low, high: 0.0 },
            }
        }

        pub fn energy(&self, x: f64) -> f64 {
            self.stiffness * (x - self.anchor.low).powi(2)
        }
    }
}

#[autodiff(Reverse, wrt(spring))]
fn energy(spring: &closed::Spring, x: f64) -> f64 {
    spring.energy(x)
}

#[test]
fn private_fields_need_a_mark_on_their_type_alone() {
    let mut gradient = closed::Spring::new(0.0, 0.0);
    assert_eq!(
        d_energy(&closed::Spring::new(2.0, 1.0), &mut gradient, 4.0, 1.0),
        18.0
    );
    assert_eq!(gradient, closed::Spring::new(9.0, -12.0));
}
