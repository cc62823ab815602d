//! Generic, recursive and borrowing types, inside marked code and as arguments.
use autodiff_runtime::prelude::*;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use ui_tests::{all_close, close};

#[derive(Clone, Copy, Debug, PartialEq, Default)]
#[autodiff]
struct Pair<T> {
    first: T,
    second: T,
}

#[autodiff]
impl<T: Copy + std::ops::Mul<Output = T>> Pair<T> {
    fn new(first: T, second: T) -> Self {
        Pair { first, second }
    }
    fn product(self) -> T {
        self.first * self.second
    }
}

#[autodiff(Reverse, wrt(pair))]
fn mixed(pair: Pair<f64>, counts: &Pair<u32>) -> f64 {
    assert_eq!(format!("{pair:?}"), "Pair { first: 2.0, second: 3.0 }");
    pair.product() * Pair::new(pair.first, 2.0).product() * f64::from(counts.product())
}

#[test]
fn a_generic_struct_with_its_derive_above_the_attribute() {
    assert_eq!(
        d_mixed(Pair::new(2.0, 3.0), &Pair::new(1, 2), 1.0),
        (48.0, Pair::new(48.0, 16.0))
    );
}

#[autodiff]
#[derive(Clone, Debug, PartialEq)]
enum Formula {
    Input,
    Number(f64),
    Sum(Vec<Formula>),
    Product(Box<Formula>, Box<Self>),
}

#[autodiff(Reverse, wrt(formula, x))]
fn evaluate(formula: &Formula, x: f64) -> f64 {
    use Formula::{Input, Number};
    match formula {
        Input => x,
        Number(value) => *value,
        Formula::Sum(terms) => terms.iter().map(|term| evaluate(term, x)).sum(),
        Formula::Product(a, b) => evaluate(a, x) * evaluate(b, x),
    }
}

fn line(slope: f64, offset: f64) -> Formula {
    Formula::Sum(vec![
        Formula::Product(Formula::Number(slope).into(), Formula::Input.into()),
        Formula::Number(offset),
    ])
}

#[test]
fn a_recursive_enum() {
    let mut shadow = line(0.0, 0.0);
    assert_eq!(
        d_evaluate(&line(3.0, 1.0), &mut shadow, 5.0, 1.0),
        (16.0, 3.0)
    );
    assert_eq!(shadow, line(5.0, 1.0));
}

#[test]
#[should_panic(expected = "`formula` and its shadow hold different enum variants")]
fn a_shadow_of_another_variant() {
    d_evaluate(&line(3.0, 1.0), &mut Formula::Input, 5.0, 1.0);
}

#[autodiff]
struct Data<'a> {
    inputs: &'a [f64],
    name: &'a str,
    fixed: &'static [f64],
    shared: Rc<Vec<f64>>,
}

#[autodiff]
impl Data<'_> {
    #[autodiff(Reverse, wrt(x))]
    fn misfit(&self, x: f64, rows: &[&[f64]], extra: Option<&f64>) -> f64 {
        x * (self.inputs[0]
            + self.fixed[0]
            + self.shared[0]
            + rows[1][0]
            + extra.unwrap_or(&0.5)
            + self.name.len() as f64)
    }
}

#[autodiff(Forward, wrt(x))]
fn slope_of_misfit(x: f64, data: &Data) -> f64 {
    x * data.d_misfit(x, &[&[], &[x]], None, 1.0).1
}

#[test]
fn borrowed_fields_and_nested_slices() {
    let inputs = vec![1.0];
    let data = Data {
        inputs: &inputs,
        name: "ab",
        fixed: &[10.0],
        shared: Rc::new(vec![100.0]),
    };
    close(
        data.d_misfit(1.0, &[&[], &[1000.0]], Some(&0.25), 1.0).1,
        1113.25,
    );
    close(d_slope_of_misfit(2.0, 1.0, &data).1, 117.5);
}

#[autodiff(Reverse, wrt(prices, stock, queue))]
#[autodiff(Forward, wrt(prices, stock, queue), name = worth_along)]
fn worth(
    prices: &HashMap<String, f64>,
    stock: &BTreeMap<String, (u8, f32)>,
    queue: &mut VecDeque<f64>,
) -> f64 {
    queue.rotate_left(1);
    stock
        .iter()
        .map(|(name, &(count, share))| prices[name] * f64::from(count) * share as f64)
        .sum()
}

#[test]
fn maps_and_deques() {
    let names = || (0..20).map(|i| format!("item {i}"));
    let prices = HashMap::from_iter(names().zip((0..).map(f64::from)));
    let mut d_prices = HashMap::from_iter(names().map(|name| (name, 0.0)));
    let stock = BTreeMap::from([("item 7".to_owned(), (3, 0.5))]);
    let mut d_stock = BTreeMap::from([("item 7".to_owned(), (0, 0.0))]);
    let (mut queue, mut d_queue) = (
        VecDeque::from([1.0, 2.0, 3.0]),
        VecDeque::from([10.0, 20.0, 30.0]),
    );
    close(
        d_worth(
            &prices,
            &mut d_prices,
            &stock,
            &mut d_stock,
            &mut queue,
            &mut d_queue,
            1.0,
        ),
        10.5,
    );
    assert_eq!(
        (
            d_prices["item 7"],
            d_prices.values().sum::<f64>(),
            d_stock["item 7"]
        ),
        (1.5, 1.5, (0, 21.0))
    );
    assert_eq!(d_queue, [30.0, 10.0, 20.0]);
    close(
        worth_along(
            &prices,
            &d_prices,
            &stock,
            &d_stock,
            &mut queue,
            &mut d_queue,
        )
        .1,
        1.5 * 1.5 + 21.0 * 21.0,
    );
}

#[autodiff(Forward, wrt(x, out))]
fn powers<const N: usize>(x: f64, out: &mut Vec<f64>) -> Result<[f64; 1], String> {
    out.clear();
    out.extend((1..=N as i32).map(|n| x.powi(n)));
    out.last()
        .map(|last| [*last])
        .ok_or_else(|| format!("no powers of {x}"))
}

#[test]
fn an_output_that_grows() {
    let (mut out, mut tangents) = (Vec::new(), Vec::new());
    assert_eq!(
        d_powers::<3>(2.0, 1.0, &mut out, &mut tangents),
        (Ok([8.0]), Ok([12.0]))
    );
    all_close(&tangents, &[1.0, 4.0, 12.0]);
}

#[autodiff]
trait Shape: std::fmt::Debug {
    const SIDES: f64;
    fn side(&self) -> f64;

    #[autodiff(Reverse, wrt(scale))]
    fn perimeter(&self, scale: f64) -> f64 {
        Self::SIDES * self.side() * scale
    }
}

#[autodiff]
impl Shape for Pair<f64> {
    const SIDES: f64 = 4.0;
    fn side(&self) -> f64 {
        self.first
    }
}

#[autodiff(Reverse, wrt(shape))]
fn squared_perimeter<S: Shape>(shape: &S, other: &impl Shape) -> f64 {
    Shape::perimeter(shape, 1.0) * other.perimeter(1.0)
}

#[test]
fn derivatives_of_a_provided_method_and_by_an_anonymous_type() {
    let (square, mut shadow) = (Pair::new(3.0, 0.0), Pair::default());
    assert_eq!(square.d_perimeter(2.0, 1.0), (24.0, 12.0));
    close(
        d_squared_perimeter(&square, &mut shadow, &square, 1.0),
        144.0,
    );
    close(shadow.first, 48.0);
}

#[autodiff]
mod containers {
    use std::cell::Cell;
    use std::collections::{BTreeMap, HashMap};

    pub struct Weights<K>(pub HashMap<K, f64>);
    pub struct Layer<K>(pub Vec<Weights<K>>);
    pub struct Trie<K>(pub BTreeMap<K, Trie<K>>, pub Cell<K>);
    pub struct Row<'a, T>(pub &'a [T]);

    type Callback<T> = Box<dyn Fn(T) -> T>;
    pub struct Stage<T>(Callback<T>, Cell<Vec<T>>);

    #[autodiff(Reverse, wrt(layer))]
    pub fn cubed(layer: &Layer<char>) -> f64 {
        let stage = Stage(
            Box::new(|x: f64| x * x),
            Cell::new(vec![layer.0[0].0[&'a']]),
        );
        let trie = Trie(BTreeMap::new(), Cell::new(0));
        let kept = stage.1.take();
        let x = Row(&kept).0[trie.0.len() + trie.1.get()];
        x * stage.0(x)
    }
}

#[test]
fn a_definition_may_leave_out_the_bounds_of_its_containers() {
    use containers::{Layer, Weights, d_cubed};
    let [layer, mut gradient] = [2.0, 0.0].map(|x| Layer(vec![Weights([('a', x)].into())]));
    assert_eq!(d_cubed(&layer, &mut gradient, 1.0), 8.0);
    assert_eq!(gradient.0[0].0[&'a'], 12.0);
}
