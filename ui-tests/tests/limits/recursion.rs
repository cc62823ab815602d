//! Recursion that allocates, returns collections, and reaches data that only rustc understands.
use autodiff_runtime::prelude::*;
use std::collections::HashMap;

/// Declares a gradient, a tangent and a Hessian product of each function, all compiled, and holds
/// them against central differences.
macro_rules! differentiated {
    ($($name:ident: |$x:ident| $body:expr;)*) => {$(
        mod $name {
            use super::*;

            autodiff_runtime::autodiff! {
                #[autodiff(Reverse, wrt($x), engine = compiled)]
                #[autodiff(Forward, wrt($x), name = along, engine = compiled)]
                fn f($x: &[f64]) -> f64 { $body }

                #[autodiff(Forward, Duplicated, Duplicated, name = curvature, engine = compiled)]
                fn gradient(x: &[f64], slopes: &mut [f64]) { d_f(x, slopes, 1.0); }
            }

            #[test]
            fn agrees_with_differences() {
                let (x, direction) = ([0.3, -0.7, 1.1, 0.4, 0.9], [1.0, 0.5, -0.25, 2.0, -1.0]);
                let moved = |by: f64| -> [f64; 5] { std::array::from_fn(|i| x[i] + by * direction[i]) };
                let slopes = |x: [f64; 5]| {
                    let mut slopes = [0.0; 5];
                    assert_eq!(d_f(&x, &mut slopes, 1.0), f(&x));
                    slopes
                };
                let slope = (f(&moved(1e-6)) - f(&moved(-1e-6))) / 2e-6;
                near(along(&x, &direction).1, slope);
                near(slopes(x).iter().zip(direction).map(|(a, b)| a * b).sum(), slope);

                let (ahead, behind, mut product) = (slopes(moved(1e-6)), slopes(moved(-1e-6)), [0.0; 5]);
                curvature(&x, &direction, &mut [0.0; 5], &mut product);
                (0..5).for_each(|i| near(product[i], (ahead[i] - behind[i]) / 2e-6));
            }
        }
    )*};
}
pub(crate) use differentiated;

#[track_caller]
pub fn near(got: f64, want: f64) {
    assert!(
        (got - want).abs() < 1e-6 * (1.0 + want.abs()),
        "got {got}, want {want}"
    );
}

/// De Casteljau's algorithm. Each level reads its own vector again after the inner call.
#[autodiff]
fn bezier(points: &[f64], t: f64) -> f64 {
    if points.len() == 1 {
        return points[0];
    }
    let next: Vec<f64> = points
        .windows(2)
        .map(|p| p[0] + t * (p[1] - p[0]))
        .collect();
    bezier(&next, t) + 0.1 * next[0] * points[1]
}

#[autodiff]
fn halves(x: &[f64]) -> Vec<f64> {
    if x.len() == 1 {
        return vec![x[0].sin()];
    }
    let (left, right) = x.split_at(x.len() / 2);
    let mut all = halves(left);
    for value in halves(right) {
        all.push(value * all[0]);
    }
    all
}

#[autodiff]
fn power(m: [f64; 4], n: u32) -> [f64; 4] {
    if n > 1 {
        let [a, b, c, d] = power([m[3], m[1], m[2], 0.5 * m[0]], n - 1);
        [
            a * m[0] + b * m[2],
            a * m[1] + b * m[3],
            c * m[0] + d * m[2],
            c * m[1] + d * m[3],
        ]
    } else {
        m
    }
}

#[autodiff]
fn best(x: &[f64], from: usize, floor: Option<f64>) -> Option<f64> {
    if from == x.len() {
        return floor;
    }
    let here = floor.map_or(x[from], |it| (it * x[from]).sin());
    let later = (from + 1..x.len() + 1).filter_map(|next| best(x, next, Some(here)));
    let total: f64 = later.sum();
    (from != 3).then_some(total * here)
}

#[autodiff]
fn smooth(values: &mut [f64], rounds: usize) {
    if rounds > 0 {
        let mut coarse: Vec<f64> = values.iter().skip(1).map(|it| it.cos()).collect();
        smooth(&mut coarse, rounds - 1);
        for (value, correction) in values.iter_mut().zip(&coarse) {
            *value *= correction;
        }
    }
}

#[autodiff]
fn even(x: &[f64], n: usize) -> f64 {
    let scaled = [x[0] * x[1], x[n % 5]];
    if n == 0 {
        x[2]
    } else {
        odd(x, &scaled, n - 1, 2) * scaled[1]
    }
}

#[autodiff]
fn odd(x: &[f64], weights: &[f64; 2], n: usize, waits: usize) -> f64 {
    match waits {
        0 => even(x, n).sin() * weights[0],
        _ => odd(x, weights, n, waits - 1) * weights[1] + even(x, n / 2),
    }
}

#[autodiff]
fn integral(f: &impl Fn(f64) -> f64, from: f64, to: f64, depth: u32) -> f64 {
    let middle = 0.5 * (from + to);
    match depth {
        0 => (to - from) * f(middle),
        _ => integral(f, from, middle, depth - 1) + integral(f, middle, to, depth - 1),
    }
}

#[autodiff]
struct Memo {
    values: Vec<f64>,
    known: Vec<bool>,
}

#[autodiff]
fn memoised(memo: &mut Memo, x: &[f64], n: usize) -> f64 {
    if !memo.known[n] {
        memo.values[n] = match n {
            0 | 1 => x[n],
            _ => (memoised(memo, x, n - 1) * x[n % 5]).sin() + memoised(memo, x, n - 2),
        };
        memo.known[n] = true;
    }
    memo.values[n]
}

fn largest(path: &[usize]) -> f64 {
    path.iter().copied().max().unwrap_or(0) as f64
}

#[autodiff]
fn walks(x: &[f64], path: Vec<usize>) -> f64 {
    if path.len() == 3 {
        return path.iter().map(|&it| x[it]).product();
    }
    let mut total = 0.0;
    for step in 0..3 {
        let mut longer = path.clone();
        longer.push(step + path.len());
        let weight: f64 = largest(&longer);
        total += weight * walks(x, longer);
    }
    total
}

#[autodiff]
enum Term {
    Gap,
    Number(f64),
    Sine(Box<Term>),
    Product(Box<Term>, Box<Term>),
    Sum(Vec<Term>),
}

#[autodiff]
impl Term {
    fn at(&self, gap: f64) -> f64 {
        match self {
            Term::Gap => gap,
            Term::Number(it) => *it,
            Term::Sine(inner) => inner.at(gap).sin(),
            Term::Product(a, b) => a.at(gap) * b.at(gap),
            Term::Sum(terms) => terms.iter().map(|it| it.at(gap)).sum(),
        }
    }

    fn of(x: &[f64]) -> Term {
        match x {
            [] => Term::Gap,
            [first, rest @ ..] => {
                let product =
                    Term::Product(Box::new(Term::Number(*first)), Box::new(Term::of(rest)));
                Term::Sum(vec![Term::Sine(Box::new(product)), Term::Gap])
            }
        }
    }
}

#[autodiff]
fn fraction(x: &[f64], at: usize) -> Result<f64, String> {
    if at > x.len() {
        return Err(format!("there is no term {at}"));
    }
    if at == x.len() {
        return Ok(1.0);
    }
    Ok(2.0 + x[at] / fraction(x, at + 1)?)
}

differentiated! {
    builds_and_walks_a_tree: |x| Term::of(x).at(x[1]);
    returns_a_result: |x| fraction(x, 0).unwrap_or(0.0) * fraction(x, 9).unwrap_or(x[0]);
    passes_its_own_vector: |x| bezier(x, x[0]);
    returns_a_vector: |x| halves(x).iter().map(|it| it * it).sum();
    takes_and_returns_an_array: |x| power([x[0], x[1], x[2], x[3]], 4)[1];
    returns_an_option_to_a_closure: |x| best(x, 0, None).unwrap_or(0.0);
    lends_its_own_vector: |x| { let mut values = x.to_vec(); smooth(&mut values, 3); values.iter().sum() };
    two_call_each_other: |x| even(x, 3);
    takes_a_closure: |x| integral(&|t| (x[0] * t).sin() * x[1], x[2], x[3], 3);
    keeps_a_memo: |x| memoised(&mut Memo { values: vec![0.0; 31], known: vec![false; 31] }, x, 30);
    shows_its_vector_to_unmarked_code: |x| walks(x, Vec::new());
}

trait Weights {
    fn at(&self, node: usize) -> f64;
}

impl Weights for f64 {
    fn at(&self, node: usize) -> f64 {
        self * node as f64
    }
}

#[autodiff]
struct Node {
    gains: Vec<f64>,
    children: Vec<usize>,
}

#[autodiff]
fn flow(nodes: &[Node], at: usize, weights: &dyn Weights, visits: &mut HashMap<usize, u32>) -> f64 {
    *visits.entry(at).or_default() += 1;
    let (node, weight): (&Node, f64) = (&nodes[at], weights.at(at));
    let below = node.children.iter().zip(&node.gains);
    weight
        + below
            .map(|(&child, gain)| gain * flow(nodes, child, weights, visits))
            .sum::<f64>()
}

#[autodiff(Reverse, wrt(nodes), engine = compiled)]
fn two_flows(nodes: &[Node], weights: &dyn Weights, visits: &mut HashMap<usize, u32>) -> f64 {
    let first = flow(nodes, 0, weights, visits);
    visits.remove(&0);
    first + flow(nodes, 1, weights, visits)
}

#[test]
fn nested_data_and_unmarked_code() {
    let graph = |gains: [&[f64]; 3]| {
        let children = [vec![1, 2], vec![2], vec![]];
        let node = |(gains, children): (&[f64], _)| Node {
            gains: gains.to_vec(),
            children,
        };
        Vec::from_iter(gains.into_iter().zip(children).map(node))
    };
    let (nodes, mut slopes) = (
        graph([&[2.0, 3.0], &[5.0], &[]]),
        graph([&[0.0; 2], &[0.0], &[]]),
    );
    let mut visits = HashMap::new();
    // With gains a, b and c, it is a(1 + 2c) + 2b + 1 + 2c.
    assert_eq!(
        d_two_flows(&nodes, &mut slopes, &1.0, &mut visits, 1.0),
        39.0
    );
    assert_eq!(
        [&slopes[0].gains[..], &slopes[1].gains].concat(),
        [11.0, 2.0, 6.0]
    );
    assert_eq!(visits, HashMap::from([(1, 2), (2, 3)]));
}

/// Only its twin can take this.
#[autodiff]
fn softened(x: f64) -> f64 {
    std::collections::LinkedList::from([x, x])
        .into_iter()
        .rev()
        .skip_while(|it| *it > 9.0)
        .product()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn nested_squares(x: f64, n: u32) -> f64 {
    if n == 0 {
        x
    } else {
        softened(nested_squares(x, n - 1))
    }
}

#[test]
fn a_twin_at_every_level() {
    assert_eq!(d_nested_squares(1.0, 3, 1.0), (1.0, 8.0));
    let (.., curvature) = hessian!(|x: [f64; 1]| nested_squares(x[0], 3), [1.0]);
    assert_eq!(curvature[(0, 0)], 56.0);
}

#[autodiff(Reverse, wrt(x))]
fn from_the_start(x: f64) -> f64 {
    with_the_last(x, None, 3)
}

/// `last` points into the caller's own vector, which is not this level's.
#[autodiff]
fn with_the_last(x: f64, last: Option<&[f64]>, n: u32) -> f64 {
    let own = vec![x * f64::from(n); n as usize + 1];
    let here = last.map_or(0.0, |it| it[0] * x);
    if n == 0 {
        here
    } else {
        here + with_the_last(x, Some(&own), n - 1)
    }
}

#[test]
fn a_reference_into_the_level_above() {
    assert_eq!(d_from_the_start(2.0, 1.0), (24.0, 24.0));
}
