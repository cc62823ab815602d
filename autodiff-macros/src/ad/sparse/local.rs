//! Sparse forward mode at compile time: each active variable gets its partials by a few *sources*,
//! such as the elements that one iteration has loaded.

use crate::ad::linearise;
use crate::ir::{Atom, Builder, Expr, Op, Stmt, Var};
use crate::syntax::word_set;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source(pub usize);

type Slopes = BTreeMap<Source, Atom>;

/// The partials of one value. One that is absent is zero at every point.
#[derive(Clone, Default)]
pub struct Local {
    pub first: Slopes,
    /// By two sources, the later first.
    pub second: BTreeMap<(Source, Source), Atom>,
}

impl Local {
    /// The source itself. `one` has its type.
    pub fn of(source: Source, one: Atom) -> Local {
        Local {
            first: [(source, one)].into(),
            second: BTreeMap::new(),
        }
    }

    pub fn sources(&self) -> BTreeSet<Source> {
        let curved = self.second.keys().flat_map(|&(a, b)| [a, b]);
        self.first.keys().copied().chain(curved).collect()
    }

    /// The source that it only passes on, if it does no more.
    pub fn only_source(&self) -> Option<Source> {
        let (&source, slope) = self.first.first_key_value()?;
        let is_copy = self.first.len() == 1 && slope.as_float() == Some(1.0);
        (is_copy && self.second.is_empty()).then_some(source)
    }

    /// The partials of its partial by `source`.
    fn row(&self, source: Source) -> Slopes {
        let entries = self.second.iter().filter_map(|(&(a, b), &it)| {
            (a == source || b == source).then_some((if a == source { b } else { a }, it))
        });
        entries.collect()
    }
}

/// An operation that defines an active variable.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub var: Var,
    pub op: &'a Op,
    pub args: &'a [Atom],
}

impl Operation<'_> {
    /// `operands` has the partials of those that are active.
    pub fn first_order(self, out: &mut Builder, operands: &HashMap<Atom, Local>) -> Local {
        let first = self.chain(out, |it| operands.get(&it).map(|it| &it.first));
        let second = BTreeMap::new();
        Local { first, second }
    }

    /// The second partials are the first partials of the code that computes the first ones.
    pub fn second_order(self, out: &mut Builder, operands: &HashMap<Atom, Local>) -> Local {
        let (mut known, mut copies) = (HashMap::<Atom, Slopes>::new(), HashMap::new());
        for (_, arg) in linearise::operands(self.op, self.args) {
            let Some(local) = operands.get(&arg).filter(|_| !copies.contains_key(&arg)) else {
                continue;
            };
            // A partial may be the same variable as an operand whose sources have changed since.
            let mut first = local.first.clone();
            for (&source, slope) in first.iter_mut().filter(|it| it.1.var().is_some()) {
                let copy = out.symbols.var(out.symbols.ty(*slope));
                out.push(Stmt::Let(copy, Expr::copy(*slope)));
                known.insert(copy.into(), local.row(source));
                *slope = copy.into();
            }
            known.insert(arg, local.first.clone());
            copies.insert(arg, first);
        }
        let start = out.block.len();
        let first = self.chain(out, |it| copies.get(&it));
        known.insert(self.var.into(), first.clone());
        let added = out.block[start..].to_vec();
        for stmt in added {
            if let Stmt::Let(var, Expr::Op(op, args)) = &stmt
                && out.symbols.ty(*var).is_float()
                && !is_constant_between_kinks(op)
            {
                let step = Operation {
                    var: *var,
                    op,
                    args,
                };
                let slopes = step.chain(out, |it| known.get(&it));
                known.insert((*var).into(), slopes);
            }
        }
        let rows = first
            .iter()
            .filter_map(|(&a, slope)| Some((a, known.get(slope)?)));
        let second = rows.flat_map(|(a, row)| row.range(..=a).map(move |(&b, &it)| ((a, b), it)));
        Local {
            second: second.collect(),
            first,
        }
    }

    fn chain<'s>(
        self,
        out: &mut Builder,
        slopes_of: impl Fn(Atom) -> Option<&'s Slopes>,
    ) -> Slopes {
        let (ty, mut sums) = (out.symbols.ty(self.var), Slopes::new());
        let nothing = Atom::empty_sum(ty);
        if let (Op::Select, &[condition, then, otherwise]) = (self.op, self.args) {
            // One choice between two equal slopes folds, where a sum of two choices would not.
            let arms = [then, otherwise].map(&slopes_of);
            for &source in arms.iter().flatten().flat_map(|it| it.keys()) {
                let [a, b] =
                    arms.map(|arm| *arm.and_then(|it| it.get(&source)).unwrap_or(&nothing));
                (sums.entry(source)).or_insert_with(|| out.select(condition, a, b));
            }
            return sums;
        }
        for (position, arg) in linearise::operands(self.op, self.args) {
            let Some(slopes) = slopes_of(arg).filter(|it| !it.is_empty()) else {
                continue;
            };
            let factor = linearise::factor(out, self.var.into(), self.op, self.args, position);
            for (&source, &slope) in slopes {
                let term = factor.clone().apply(out, slope, ty);
                let sum = sums.entry(source).or_insert(nothing);
                *sum = out.add(*sum, term);
            }
        }
        sums.retain(|_, it| !it.is_zero());
        sums
    }
}

/// Whether it is the slope of a function that is made of straight pieces.
fn is_constant_between_kinks(op: &Op) -> bool {
    matches!(op, Op::Slope(it) if word_set!("abs copysign rem rem_euclid").contains(it.primitive.name))
}
