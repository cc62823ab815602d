//! Questions about the links of a chain of adaptors.

use super::{Iter, Node, Sieve, Zip};

impl Iter {
    /// Whether the test holds for any link of the chain.
    pub(super) fn has(&self, test: impl Fn(&Node) -> bool + Copy) -> bool {
        test(&self.node) || self.node.inputs().iter().any(|it| it.has(test))
    }

    /// If std can index a foreign iterator, a `skip` that leaves nothing may not run the closures below it.
    pub(super) fn may_skip_closures(&self) -> bool {
        self.has(|it| matches!(it, Node::Foreign { .. }))
            && self.has(|it| matches!(it, Node::Map(..) | Node::Cloned { is_copy: false, .. }))
            && !self.has(Node::hides_length)
    }
}

impl Node {
    /// The iterators that it takes its items from.
    fn inputs(&self) -> Vec<&Iter> {
        match self {
            Node::From(_)
            | Node::Repeat(_)
            | Node::Elements(..)
            | Node::Pieces { .. }
            | Node::Unopened { .. }
            | Node::Asked(_)
            | Node::Listed(_)
            | Node::Only(_)
            | Node::Foreign { .. } => Vec::new(),
            Node::Zip(Zip { first, second, .. }) | Node::Chain(first, second) => {
                vec![first, second]
            }
            Node::Map(inner, _)
            | Node::Cloned { inner, .. }
            | Node::Enumerate(inner)
            | Node::Pick(inner, ..)
            | Node::Rev(inner, _)
            | Node::Cycle(inner, _)
            | Node::Parallel(inner)
            | Node::Portion(inner, _)
            | Node::Sifted(inner, _)
            | Node::Flatten(inner)
            | Node::Take(inner, _)
            | Node::Cursor(inner, _)
            | Node::Lent(inner, _) => vec![inner],
        }
    }

    /// Whether a closure decides how many items there are, so that std has no length to specialise on.
    pub(super) fn hides_length(&self) -> bool {
        matches!(self, Node::Sifted(..)) || matches!(self, Node::Asked(it) if !it.is_endless())
    }

    /// Whether running it changes what it holds, so that it cannot stand for its own clone.
    pub(super) fn has_state(&self) -> bool {
        match self {
            Node::Map(_, f) | Node::Sifted(_, Sieve::Filter(f)) => f.may_change_itself(),
            Node::Elements(seq, None) => !seq.element.is_cloned_by_copying(),
            Node::From(_)
            | Node::Repeat(_)
            | Node::Elements(..)
            | Node::Pieces { .. }
            | Node::Cloned { .. }
            | Node::Enumerate(_)
            | Node::Pick(..)
            | Node::Rev(..)
            | Node::Zip(_)
            | Node::Chain(..) => false,
            _ => true,
        }
    }
}
