//! Turns a seed into a well-typed program, as source text, and inputs for it.
//!
//! This module uses only `std` and itself, so other crates' tests can include it with `#[path]`.
//! Every program ends, stays in bounds, and has this entry point:
//!
//! ```text
//! pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64
//! ```

mod expand;
#[rustfmt::skip]
mod grammar;
mod random;
mod scope;
mod tree;

pub use random::Random;
use tree::Node;

/// What a program may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only its own items, so that an interpreter can run it.
    Closed,
    /// Also functions with rules, and the unmarked `draw(tag: usize) -> f64`, which has a side effect.
    Open,
}

/// One random program.
#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// Which of `x`, `c`, `y` and `s` to differentiate by. At least one is set.
    pub active: [bool; 4],
    /// The helpers, then `f`.
    functions: Node,
}

impl Program {
    pub fn new(seed: u64, reach: Reach) -> Self {
        let mut random = Random::new(seed);
        let mut active = [85, 30, 70, 60].map(|percent| random.chance(percent));
        active[0] |= !active.contains(&true);
        Self {
            seed,
            active,
            functions: expand::functions(random, reach),
        }
    }

    /// The source of each item, without marks. The last is `f`.
    pub fn items(&self) -> Vec<String> {
        let functions = self.functions.children().map(Node::to_string);
        let text = self.functions.to_string();
        let fixed = grammar::FIXED_ITEMS
            .iter()
            .filter(|(name, _)| text.contains(name));
        fixed
            .map(|(_, item)| item.to_string())
            .chain(functions)
            .collect()
    }

    /// Every program that is one deletion or simplification away, those that remove most first.
    pub fn simplifications(&self) -> Vec<Self> {
        let mut simpler = self.functions.simplifications();
        simpler.retain(Node::is_closed);
        simpler.sort_by_cached_key(|functions| functions.to_string().len());
        simpler
            .into_iter()
            .map(|functions| Self { functions, ..*self })
            .collect()
    }
}

/// Arguments for `f`, or a direction or adjoint of the same shape.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub x: Vec<f64>,
    pub c: Vec<f64>,
    pub y: Vec<f64>,
    pub s: f64,
    pub n: usize,
}

impl Inputs {
    /// The slices differ in length, and `x` is long enough to fill vector lanes and leave a remainder.
    pub fn new(random: &mut Random) -> Self {
        let [x, c, y] = [19, 9, 6].map(|len| (0..len).map(|_| random.real()).collect());
        Self {
            x,
            c,
            y,
            s: random.real(),
            n: random.below(5),
        }
    }
}
