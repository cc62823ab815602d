//! The code that some roots can reach.
//!
//! A method call does not say its type. So a method is reached if both its name and its type are,
//! which is known as rapid type analysis.

use super::code::Code;
use super::node::{Header, Holder, Implements, Node};
use super::source::Status;
use super::uses::Uses;
use crate::builtins;
use crate::names::{self, DefId, DefKind, ImplId, ScopeId};
use crate::syntax::is_standard_crate;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

pub struct Reach {
    code: Rc<Code>,
    pub nodes: BTreeSet<Node>,
    /// The nodes whose bodies count. Of the others, only the interface does.
    entered: BTreeSet<Node>,
    /// For each entered node, the traits whose methods it may call without naming the trait.
    pub implied_traits: BTreeMap<Node, Vec<DefId>>,
    members: HashSet<String>,
    words: HashSet<String>,
    /// The traits all of whose blocks count, since a value of any type may come in behind them.
    objects: BTreeSet<DefId>,
    /// The blocks all of whose members count.
    complete: BTreeSet<ImplId>,
    pending: Vec<Node>,
}

impl Reach {
    pub fn new(code: Rc<Code>) -> Reach {
        Reach {
            code,
            nodes: BTreeSet::new(),
            entered: BTreeSet::new(),
            implied_traits: BTreeMap::new(),
            members: HashSet::new(),
            words: HashSet::new(),
            objects: BTreeSet::new(),
            complete: BTreeSet::new(),
            pending: Vec::new(),
        }
    }

    pub fn add(&mut self, node: Node) {
        if self.nodes.insert(node.clone()) {
            self.pending
                .extend(node.holder().filter(|it| self.nodes.insert(it.clone())));
            self.pending.push(node);
        }
    }

    pub fn has(&self, def: DefId) -> bool {
        self.nodes.contains(&Node::Item(def))
    }

    pub fn enter(&mut self, node: &Node) {
        self.add(node.clone());
        if self.entered.insert(node.clone()) {
            let traits = self.note(&self.code.uses(node), node.scope());
            self.implied_traits.insert(node.clone(), traits);
        }
    }

    /// Lets every member of the block count.
    pub fn complete(&mut self, block: ImplId) {
        self.complete.insert(block);
    }

    /// Counts a word whose use is not known.
    pub fn note_name(&mut self, name: &str) {
        self.members.insert(name.to_owned());
        self.words.insert(name.to_owned());
    }

    pub fn add_object(&mut self, declared: DefId) {
        self.add(Node::Item(declared));
        self.objects.insert(declared);
    }

    /// Adds what some code uses, and gives the traits in scope whose methods it may call.
    pub fn note(&mut self, uses: &Uses, scope: ScopeId) -> Vec<DefId> {
        self.note_interface(uses);
        self.members.extend(uses.members.iter().cloned());
        if uses.members.is_empty() {
            return Vec::new();
        }
        let is_called = |def: &DefId| {
            uses.members
                .iter()
                .any(|it| self.code.member(Holder::Trait(*def), it).is_some())
        };
        let traits = Vec::from_iter(
            self.code
                .sight(scope)
                .traits
                .union(&uses.imported_traits)
                .copied()
                .filter(is_called),
        );
        traits.iter().for_each(|it| self.add(Node::Item(*it)));
        traits
    }

    pub fn note_interface(&mut self, uses: &Uses) {
        uses.defs.iter().for_each(|it| self.add(Node::Item(*it)));
        self.words.extend(uses.words.iter().cloned());
        self.objects.extend(&uses.objects);
    }

    pub fn settle(&mut self) {
        loop {
            while let Some(node) = self.pending.pop() {
                self.visit(&node);
            }
            for node in self.nodes.clone() {
                match node {
                    Node::Item(def) if self.code.is_open(def.krate()) => self.add_from_item(def),
                    Node::Impl(block) => self.add_members(block),
                    _ => {}
                }
            }
            if self.pending.is_empty() {
                return;
            }
        }
    }

    fn visit(&mut self, node: &Node) {
        let krate = node.scope().krate();
        let Some(summary) = self
            .code
            .is_open(krate)
            .then(|| self.code.summary(node))
            .flatten()
        else {
            return;
        };
        if krate.is_followed() {
            self.code.open(krate);
        }
        // Generic code runs on twins as it is, and may call their methods.
        match summary.status == Status::Marked || summary.is_generic && krate.is_followed() {
            true => self.enter(node),
            false => self.note_interface(&summary.interface),
        }
    }

    fn add_from_item(&mut self, def: DefId) {
        let data = def.data();
        if data.kind == DefKind::Trait {
            self.add_named(Holder::Trait(def));
        } else if !data.is_data() {
            return;
        }
        for block in self.code.impls(def).iter() {
            if !self.nodes.contains(&Node::Impl(*block)) && self.applies(*block) {
                self.add(Node::Impl(*block));
            }
        }
    }

    fn applies(&self, block: ImplId) -> bool {
        let header = Header::of(block);
        let has_types = header.types.iter().all(|it| self.has(*it));
        let is_named = || block.may_have(|it| self.members.contains(it));
        match &header.implements {
            Implements::Nothing => has_types && is_named(),
            Implements::Read(def) => self.has(*def) && has_types || self.objects.contains(def),
            Implements::Outside(path) => {
                let name = &path[path.len() - 1];
                let is_implied = match builtins::words_that_use(name) {
                    Some(words) => {
                        words.words().any(|it| self.words.contains(it))
                            || self.has_outside_trait(&header)
                    }
                    None if path.len() == 1 || is_standard_crate(&path[0]) => true,
                    // A generic library may call it on a twin.
                    None => {
                        names::is_generic_crate(&path[0])
                            && block.data().item.is_in_marked_code()
                            && self.words.contains(&path[0])
                    }
                };
                has_types && (is_implied || self.words.contains(name) || is_named())
            }
        }
    }

    /// Whether the subject has a reached `impl` of a library's trait, which may ask for any standard one.
    fn has_outside_trait(&self, header: &Header) -> bool {
        let is_it = |block: &ImplId| {
            self.nodes.contains(&Node::Impl(*block))
                && matches!(&Header::of(*block).implements, Implements::Outside(path) if path.len() > 1 && !is_standard_crate(&path[0]))
        };
        header
            .subject
            .is_some_and(|it| self.code.impls(it).iter().any(is_it))
    }

    fn add_members(&mut self, block: ImplId) {
        let is_called_unseen = match Header::of(block).implements {
            Implements::Nothing => false,
            Implements::Read(def) => {
                let is_marked = |node: &Node| self.code.status(node) == Status::Marked;
                is_marked(&Node::Impl(block))
                    && !(is_marked(&Node::Item(def)) && def.krate() == block.data().scope.krate())
            }
            Implements::Outside(_) => true,
        };
        if !is_called_unseen && !self.complete.contains(&block) {
            return self.add_named(Holder::Impl(block));
        }
        for name in self.code.member_names(Holder::Impl(block)).iter() {
            self.add(Node::Member(Holder::Impl(block), name.clone()));
        }
    }

    fn add_named(&mut self, holder: Holder) {
        // The twin of a trait, or of its `impl`, has every member.
        let keeps_all = self.code.status(&holder.node()) == Status::Marked
            && !matches!(holder, Holder::Impl(block) if block.data().trait_.is_none());
        for name in self.code.member_names(holder).iter() {
            let member = Node::Member(holder, name.clone());
            if self.members.contains(name)
                || keeps_all && self.code.summary(&member).is_some_and(|it| it.needs_body)
            {
                self.add(member);
            } else if keeps_all {
                self.note_interface(&self.code.interface(&member));
            }
        }
    }
}
