//! Source text with just enough structure to shrink it.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An expression of type `f64`.
    Real,
    /// An iterator of `f64`.
    Iterator,
    /// A statement, which can be left out.
    Optional,
    /// A helper, which can be left out too.
    Item,
    /// Anything else.
    Fixed,
}

#[derive(Clone)]
pub enum Part {
    Text(String),
    Child(Node),
}

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub parts: Vec<Part>,
    /// The names that this node's own text binds. Each is `v` and a number, and is bound nowhere else.
    pub binds: Vec<String>,
}

impl Node {
    pub fn new(kind: Kind, parts: impl IntoIterator<Item = Part>) -> Self {
        Self {
            kind,
            parts: parts.into_iter().collect(),
            binds: Vec::new(),
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().filter_map(|part| match part {
            Part::Child(child) => Some(child),
            Part::Text(_) => None,
        })
    }

    /// A copy in which the value of each expression is passed to a function called `shaken`.
    pub fn shaken(&self) -> Node {
        let parts = self.parts.iter().map(|part| match part {
            Part::Child(child) => Part::Child(child.shaken()),
            text => text.clone(),
        });
        let (open, close) = if self.kind == Kind::Real {
            ("shaken(", ")")
        } else {
            ("", "")
        };
        let [open, close] = [open, close].map(|text| std::iter::once(Part::Text(text.into())));
        Node::new(self.kind, open.chain(parts).chain(close))
    }

    fn binds(&self, name: &str) -> bool {
        self.binds.iter().any(|bound| bound == name)
            || self.children().any(|child| child.binds(name))
    }

    /// Whether every name in use is still bound. Shrinking only removes, so this is all that can go wrong.
    pub fn is_closed(&self) -> bool {
        let is_generated = |word: &&str| {
            word.strip_prefix('v')
                .is_some_and(|number| number.parse::<usize>().is_ok())
        };
        let text = self.to_string();
        text.split(|c: char| !c.is_alphanumeric())
            .filter(is_generated)
            .all(|name| self.binds(name))
    }

    /// Copies of this node in which one descendant is removed, or replaced by a part of it or by a constant.
    pub fn simplifications(&self) -> Vec<Node> {
        let mut simpler = Vec::new();
        for (at, part) in self.parts.iter().enumerate() {
            let Part::Child(child) = part else { continue };
            let mut replacements: Vec<Vec<Node>> = child
                .simplifications()
                .into_iter()
                .map(|node| vec![node])
                .collect();
            let of_its_kind = child
                .children()
                .filter(|inner| inner.kind == child.kind)
                .cloned();
            match child.kind {
                Kind::Real => {
                    replacements.extend(of_its_kind.map(|inner| vec![inner]));
                    if child.to_string() != CONSTANT {
                        replacements
                            .push(vec![Node::new(Kind::Real, [Part::Text(CONSTANT.into())])]);
                    }
                }
                Kind::Iterator => replacements.extend(of_its_kind.map(|inner| vec![inner])),
                Kind::Optional => {
                    replacements.push(Vec::new());
                    replacements.extend(
                        Some(of_its_kind.collect()).filter(|body: &Vec<_>| !body.is_empty()),
                    );
                }
                Kind::Item => replacements.push(Vec::new()),
                Kind::Fixed => {}
            }
            for replacement in replacements {
                let mut node = self.clone();
                node.parts
                    .splice(at..=at, replacement.into_iter().map(Part::Child));
                simpler.push(node);
            }
        }
        simpler
    }
}

const CONSTANT: &str = "0.7_f64";

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.parts.iter().try_for_each(|part| match part {
            Part::Text(text) => out.write_str(text),
            Part::Child(child) => child.fmt(out),
        })
    }
}
