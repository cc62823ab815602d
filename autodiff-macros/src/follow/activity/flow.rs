//! What the analysis knows of a value.

use crate::follow::node::Node;
use crate::names::DefId;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    #[default]
    Passive,
    /// It may hold an active float.
    Maybe,
    /// Its floats are active, on some path.
    Surely,
}

/// The address of a piece of syntax, which outlives the analysis.
pub type Address = usize;

pub fn address<T>(syntax: &T) -> Address {
    std::ptr::from_ref(syntax).addr()
}

/// Where a value is kept. A field stands for that of every value of its type.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Variable(Address),
    Field(DefId, String),
    /// A parameter of a closure or a function, by its position.
    Parameter(Callee, usize),
    Result(Callee),
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Callee {
    Closure(Address),
    Function(Node),
}

/// A container, an iterator or a reference is taken for what it holds.
#[derive(Clone, Default, PartialEq)]
pub struct Flow {
    pub activity: Activity,
    /// The structs and enums that it may be, and the traits that it may be an object of.
    pub types: BTreeSet<DefId>,
    pub callees: BTreeSet<Callee>,
    /// What a write through it would change.
    pub targets: BTreeSet<Place>,
    /// For a tuple, each part. The other fields cover all parts.
    pub parts: Vec<Flow>,
    /// Whether its type comes from where it goes, as after `into`.
    pub is_open: bool,
}

impl Flow {
    pub fn with(activity: Activity) -> Flow {
        Flow {
            activity,
            ..Flow::default()
        }
    }

    pub fn is_active(&self) -> bool {
        self.activity > Activity::Passive
    }

    pub fn at_most(mut self, activity: Activity) -> Flow {
        self.activity = self.activity.min(activity);
        self.parts = Vec::from_iter(self.parts.into_iter().map(|it| it.at_most(activity)));
        self
    }

    pub fn join(&mut self, other: &Flow) {
        if *self == Flow::default() {
            return self.clone_from(other);
        } else if self.parts.len() == other.parts.len() {
            std::iter::zip(&mut self.parts, &other.parts).for_each(|(own, other)| own.join(other));
        } else if *other != Flow::default() {
            self.parts.clear();
        }
        self.activity = self.activity.max(other.activity);
        self.types.extend(&other.types);
        self.callees.extend(other.callees.iter().cloned());
        self.targets.extend(other.targets.iter().cloned());
        self.is_open |= other.is_open;
    }

    /// A value that is any of these.
    pub fn any<'a>(flows: impl IntoIterator<Item = &'a Flow>) -> Flow {
        let mut joined = Flow::default();
        flows.into_iter().for_each(|it| joined.join(it));
        joined
    }

    /// A value that holds all of these, so that some of its floats may be constants.
    pub fn holding(flows: &[Flow]) -> Flow {
        let least = flows.iter().map(|it| it.activity).min().unwrap_or_default();
        Flow::any(flows).at_most(least.max(Activity::Maybe))
    }

    pub fn tuple(parts: Vec<Flow>) -> Flow {
        /// A loop could nest them without end.
        const DEEPEST: usize = 4;
        let whole = Flow::holding(&parts);
        let is_shallow = parts.iter().all(|it| it.depth() < DEEPEST);
        Flow {
            parts: if is_shallow { parts } else { Vec::new() },
            ..whole
        }
    }

    fn depth(&self) -> usize {
        self.parts
            .iter()
            .map(|it| 1 + it.depth())
            .max()
            .unwrap_or(0)
    }

    pub fn part(&self, index: usize) -> Flow {
        self.parts.get(index).unwrap_or(self).clone()
    }

    /// A value that is computed from this one, and borrows nothing.
    pub fn computed(self) -> Flow {
        Flow {
            activity: self.activity,
            types: self.types,
            ..Flow::default()
        }
    }
}
