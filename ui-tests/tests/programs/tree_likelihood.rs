//! Genetics: the likelihood of a phylogeny by pruning, over a shared tree with a cache.
use autodiff_runtime::prelude::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::TryFrom;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
#[autodiff]
enum Base {
    A,
    C,
    G,
    T,
}

#[autodiff]
impl TryFrom<char> for Base {
    type Error = String;
    fn try_from(letter: char) -> Result<Self, Self::Error> {
        use Base::*;
        Ok(match letter {
            'A' => A,
            'C' => C,
            'G' => G,
            'T' => T,
            other => return Err(format!("{other:?} is no base")),
        })
    }
}

#[autodiff]
impl Base {
    const ALL: [Self; 4] = [Self::A, Self::C, Self::G, Self::T];
    fn is_purine(self) -> bool {
        matches!(self, Base::A | Base::G)
    }
}

#[autodiff]
enum Node {
    Leaf(&'static str),
    Fork { children: Vec<(Rc<Node>, usize)> },
}

#[autodiff]
struct Model {
    kappa: f64,
    times: Vec<f64>,
    cache: RefCell<HashMap<(Base, Base, usize), f64>>,
}

#[autodiff]
impl Model {
    fn transition(&self, from: Base, to: Base, branch: usize) -> f64 {
        *self
            .cache
            .borrow_mut()
            .entry((from, to, branch))
            .or_insert_with(|| {
                let time = self.times[branch];
                let slow = (-4.0 * time / (self.kappa + 2.0)).exp();
                let fast = (-2.0 * time * (self.kappa + 1.0) / (self.kappa + 2.0)).exp();
                match (from == to, from.is_purine() == to.is_purine()) {
                    (true, _) => 0.25 + 0.25 * slow + 0.5 * fast,
                    (false, true) => 0.25 + 0.25 * slow - 0.5 * fast,
                    (false, false) => 0.25 - 0.25 * slow,
                }
            })
    }

    fn partials(&self, node: &Node, site: usize) -> [f64; 4] {
        match node {
            Node::Leaf(sequence) => {
                let mut seen = [0.0; 4];
                let base: Base = sequence.chars().nth(site).unwrap().try_into().unwrap();
                seen[base as usize] = 1.0;
                seen
            }
            Node::Fork { children } => Base::ALL.map(|from| {
                children
                    .iter()
                    .map(|(child, branch)| -> f64 {
                        let below = self.partials(child, site);
                        Base::ALL
                            .iter()
                            .map(|&to| self.transition(from, to, *branch) * below[to as usize])
                            .sum()
                    })
                    .product()
            }),
        }
    }
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let leaf = |sequence| Rc::new(Node::Leaf(sequence));
    let apes = Rc::new(Node::Fork {
        children: vec![(leaf("ACGTA"), 0), (leaf("ACGCA"), 1)],
    });
    let root = Node::Fork {
        children: vec![(apes.clone(), 2), (leaf("GCTTA"), 3)],
    };
    let model = Model {
        kappa: p[4],
        times: p[..4].to_vec(),
        cache: Default::default(),
    };
    (0..5)
        .map(|site| model.partials(&root, site).iter().sum::<f64>() / 4.)
        .map(f64::ln)
        .sum()
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.11, 0.11, 0.23, 0.41, 2.5];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
