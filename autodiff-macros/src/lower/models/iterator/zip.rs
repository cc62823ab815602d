//! `zip`, and its surplus: the item that it may take from its first iterator before it finds the second empty.
//!
//! `Zip::next` takes the surplus. Where std can trust both lengths, it counts the pairs beforehand and does not,
//! by specialisations that change between versions. So a `zip` is lowered only if the surplus is certain to be
//! taken, or if nobody could tell.

use super::{Consumer, Count, Iter, Node, ZERO};
use crate::lower::env::Target;
use crate::lower::memory::Value;
use crate::lower::{Lowered, Lowerer, ONE, refuse};

#[derive(Clone)]
pub struct Zip {
    pub first: Iter,
    pub second: Iter,
    /// Whether it is run by `next`, and never by `fold`.
    is_stepped: bool,
}

impl Zip {
    fn takes_surplus(&self) -> bool {
        // Even `next` counts beforehand if both iterators can be indexed.
        let has_no_index =
            |node: &Node| matches!(node, Node::Lent(..) | Node::Chain(..) | Node::Flatten(_));
        self.first.has(Node::hides_length)
            || self.is_stepped && (self.first.has(has_no_index) || self.second.has(has_no_index))
    }
}

impl Node {
    /// Whether taking an item may do more than move this node on.
    fn may_be_noticed(&self) -> bool {
        match self {
            Node::Foreign { is_view, .. } => !is_view,
            Node::Cloned { is_copy, .. } => !is_copy,
            Node::Map(..) | Node::Lent(..) | Node::Asked(_) => true,
            _ => false,
        }
    }
}

impl Iter {
    /// The iterator as a `for` loop runs it.
    pub fn stepped(&self) -> Iter {
        self.with_node(match &*self.node {
            Node::Map(inner, f) => Node::Map(inner.stepped(), f.clone()),
            Node::Enumerate(inner) => Node::Enumerate(inner.stepped()),
            Node::Zip(zip) => Node::Zip(Zip {
                first: zip.first.stepped(),
                second: zip.second.clone(),
                is_stepped: true,
            }),
            _ => return self.clone(),
        })
    }
}

impl Lowerer {
    pub fn zip(&mut self, first: &Iter, second: &Value) -> Lowered<Iter> {
        let (first, second) = (first.clone(), self.iterator_over(second.clone())?);
        let count = match (first.count, second.count) {
            (Count::Exactly(a), Count::Exactly(b)) => Count::Exactly(self.out().min(a, b)),
            (Count::Endless, count) | (count, Count::Endless) => count,
            _ => Count::Unknown,
        };
        let zip = Zip {
            first,
            second,
            is_stepped: false,
        };
        Ok(Node::Zip(zip).of(count))
    }

    /// Runs a `zip` whose pairs cannot be found by position.
    pub fn stream_pairs(
        &mut self,
        zip: &Zip,
        done: &Target,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let Zip { first, second, .. } = zip;
        // If it is not certain to be taken, the surplus must not be computed: that might panic.
        let first = match (first.count, second.count) {
            _ if zip.takes_surplus() || !first.has(Node::may_be_noticed) => first.clone(),
            (_, Count::Endless) => first.clone(),
            (Count::Exactly(_) | Count::Endless, _) => {
                return self.drive(&Node::From(ZERO).of(first.count), &mut |this, index| {
                    let index = this.scalar(index)?;
                    let other = this.pull(second, index, done)?;
                    let item = this.skippable(first, index)?;
                    consumer(this, Value::tuple(vec![item, other]))
                });
            }
            (Count::Unknown, Count::Exactly(most)) if self.has_no_effects(first) => {
                Node::Take(first.clone(), most).of(Count::Unknown)
            }
            _ => {
                return refuse(
                    "std may or may not take one more item from the first iterator of this `zip`",
                );
            }
        };
        let counter = self.out().cell("position", ZERO);
        self.drive(&first, &mut |this, item| {
            let (index, _) = this.out().advance(counter, ONE);
            let other = this.pull(second, index, done)?;
            consumer(this, Value::tuple(vec![item, other]))
        })
    }

    /// Lowers a run of the iterator to see what it does, and drops the code.
    fn has_no_effects(&mut self, iter: &Iter) -> bool {
        let run = |this: &mut Self| this.drive(iter, &mut |_, _| Ok(()));
        self.nested(|this| this.repeatably(run)).is_ok()
    }
}
