//! Turns a seed into a well-typed program, as source text, and inputs for it.
//!
//! This module uses only `std` and itself, so other crates' tests can include it with `#[path]`.
//! Every program ends, stays in bounds, and has this entry point:
//!
//! ```text
//! pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64
//! ```
//!
//! In some, `f32` stands for `f64` throughout.

mod expand;
#[rustfmt::skip]
mod grammar;
mod modules;
mod random;
mod scope;
mod tree;

pub use modules::Modules;
pub use random::Random;
use tree::Node;

/// What an open program expects to be in scope.
pub const IMPORTS: &str =
    "use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};\nuse std::rc::Rc;\n";

/// What a program may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only the numeric core in `f64`, so that an interpreter can run it.
    Closed,
    /// Also `f32`, the rest of Rust, modules, functions with rules, and the unmarked `draw(tag: usize) -> f64`, which has a side effect.
    Open,
}

/// One random program.
#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// Which of `x`, `c`, `y` and `s` to differentiate by. At least one is set.
    pub active: [bool; 4],
    /// Whether `f32` stands wherever the grammar says `f64`.
    is_single: bool,
    /// The helpers, then `f`.
    functions: Node,
}

impl Program {
    pub fn new(seed: u64, reach: Reach) -> Self {
        let mut random = Random::new(seed);
        let mut active = [85, 30, 70, 60].map(|percent| random.chance(percent));
        active[0] |= !active.contains(&true);
        let is_single = reach == Reach::Open && seed % 7 == 3;
        let has_modules = reach == Reach::Open && !is_single && seed % 3 == 1;
        Self {
            seed,
            active,
            is_single,
            functions: expand::functions(random, reach, has_modules),
        }
    }

    /// The type of the floats in the signature of `f`.
    pub fn float(&self) -> &'static str {
        if self.is_single { "f32" } else { "f64" }
    }

    /// The source of each item, without marks. The last is `f`.
    pub fn items(&self) -> Vec<String> {
        let with_rules = |function: &str, rules: &str| {
            format!("extern \"autodiff\" {{\n{function}\n{rules}\n}}")
        };
        let items = items_of(&self.functions, with_rules).into_iter();
        items
            .map(|item| item.replace("f64", self.float()))
            .collect()
    }

    /// What defines the names that the items use and do not define themselves.
    pub fn modules(&self) -> Modules {
        Modules::new(self.seed, &self.functions.to_string())
    }

    /// The same items without rules, all in `f64`, and with each expression passed to a function called `shaken`.
    pub fn model(&self) -> String {
        let items = items_of(&self.functions.shaken(), |function, _| function.into());
        items.join("\n").replace("f32", "f64")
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

/// The fixed items that the functions need, then the functions.
fn items_of(functions: &Node, with_rules: impl Fn(&str, &str) -> String) -> Vec<String> {
    let (mut text, mut items) = (functions.to_string(), Vec::new());
    let of_topics = grammar::TOPICS.iter().flat_map(|topic| topic.fixed_items);
    for (names, item) in of_topics.chain(grammar::FIXED_ITEMS) {
        if names.split('|').any(|name| text.contains(name)) {
            text += item;
            items.push(item.to_string());
        }
    }
    let ruled = grammar::RULED_FUNCTIONS
        .iter()
        .filter(|(name, ..)| text.contains(name));
    items.extend(ruled.map(|(_, function, rules)| with_rules(function, rules)));
    for function in functions.children() {
        items.extend(function.to_string().split('¶').map(String::from));
    }
    items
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
