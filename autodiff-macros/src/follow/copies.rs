//! What a derivative must have a copy of.
//!
//! It starts with the unmarked code that active values reach. A copy of a type is another type, so
//! whatever names a copy is copied too. So is what a copy needs and cannot name from where it stands.

use super::activity::{Findings, Written, fields};
use super::code::Code;
use super::node::{Header, Holder, Implements, Node};
use super::reach::Reach;
use super::source::{Source, Status};
use super::uses::Uses;
use crate::names::{DefId, DefKind, Namespace, Path, ScopeId};
use crate::{builtins, syntax};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Cause {
    Active,
    /// It is marked, and its twin was left out.
    NoTwin,
    Names(Node),
    NeededBy(Node),
    /// Its `impl` or trait is copied, and some code has a call of that name.
    Offered,
}

/// What earlier attempts have found that cannot be copied.
#[derive(Default)]
pub struct Exclusions {
    /// It is not copied for its own sake.
    pub barred: BTreeSet<Node>,
    /// Members whose copies only panic, with their message.
    pub stubs: BTreeMap<Node, String>,
    pub dropped: BTreeSet<Node>,
    /// What cannot be copied, and may get an active value from code other than a rule.
    pub given_active_values: BTreeSet<Node>,
    /// How many attempts there have been.
    pub rounds: usize,
}

impl Exclusions {
    /// What the node's copy names. A stub has only its signature.
    pub fn uses(&self, node: &Node, code: &Code) -> Rc<Uses> {
        match self.stubs.contains_key(node) {
            true => code.interface(node),
            false => code.uses(node),
        }
    }
}

pub struct Copies {
    pub causes: BTreeMap<Node, Cause>,
    pub reach: Reach,
}

pub struct Copier<'a> {
    pub code: &'a Rc<Code>,
    /// Where the derivative stands.
    pub home: ScopeId,
    pub entry: Option<&'a Node>,
    pub findings: &'a Findings,
    pub exclusions: &'a Exclusions,
    pub has_twin: &'a dyn Fn(&Node) -> bool,
}

impl Copier<'_> {
    pub fn run(&self, reach: Reach) -> Copies {
        let mut copies = Copies {
            causes: BTreeMap::new(),
            reach,
        };
        loop {
            copies.reach.settle();
            let before = (copies.causes.len(), copies.reach.nodes.len());
            for node in copies.reach.nodes.clone() {
                match copies.has(&node) {
                    true => self
                        .needs(&node, &copies)
                        .into_iter()
                        .for_each(|it| self.add(it, Cause::NeededBy(node.clone()), &mut copies)),
                    false => self
                        .cause(&node, &copies)
                        .into_iter()
                        .for_each(|cause| self.add(node.clone(), cause, &mut copies)),
                }
            }
            if let (Some(entry), Some(first)) = (self.entry, copies.causes.keys().next().cloned()) {
                self.add(entry.clone(), Cause::Names(first), &mut copies);
            }
            copies.reach.settle();
            // Only now is it known which traits stay real.
            if before == (copies.causes.len(), copies.reach.nodes.len()) {
                self.complete_impls(&mut copies);
                copies.reach.settle();
            }
            if before == (copies.causes.len(), copies.reach.nodes.len()) {
                return copies;
            }
        }
    }

    fn add(&self, node: Node, cause: Cause, copies: &mut Copies) {
        if copies.has(&node) || self.exclusions.dropped.contains(&node) {
            return;
        }
        self.code.open(node.scope().krate());
        // What is needed may be active as well.
        let cause = self
            .cause(&node, copies)
            .filter(|it| matches!(it, Cause::Active | Cause::NoTwin))
            .unwrap_or(cause);
        match self.exclusions.stubs.contains_key(&node) {
            true => copies.reach.add(node.clone()),
            false => copies.reach.enter(&node),
        }
        copies.reach.note_interface(&self.code.interface(&node));
        // A trait and its blocks must have the same members.
        if node.declaration().is_some() {
            copies.reach.note_name(&node.own_name());
        }
        copies.causes.insert(node, cause);
    }

    /// A copy that implements a real trait needs all its members.
    fn complete_impls(&self, copies: &mut Copies) {
        for node in copies.causes.keys() {
            if let Node::Impl(block) = node
                && Header::of(*block)
                    .read_trait()
                    .is_some_and(|it| !copies.causes.contains_key(&Node::Item(it)))
            {
                copies.reach.complete(*block);
            }
        }
    }

    fn cause(&self, node: &Node, copies: &Copies) -> Option<Cause> {
        let is_active = self.findings.active.contains_key(node);
        if !is_active && !self.code.is_open(node.scope().krate()) {
            return None;
        }
        let (status, holder) = (self.code.status(node), node.holder());
        if holder
            .iter()
            .chain(&node.declaration())
            .any(|it| self.exclusions.dropped.contains(it))
        {
            return None;
        } else if !self.exclusions.barred.contains(node) {
            match status {
                Status::Unmarked if is_active => return Some(Cause::Active),
                Status::Marked
                    if (is_active || node.is_function_or_member()) && !(self.has_twin)(node) =>
                {
                    return Some(Cause::NoTwin);
                }
                // It has a twin only if its type has one.
                Status::Marked if is_active && self.is_of_unmarked_type(node) => {
                    return Some(Cause::Active);
                }
                _ => {}
            }
        }
        if holder.is_some_and(|it| copies.has(&it)) {
            return Some(Cause::Offered);
        }
        let runs_lifted =
            status == Status::Marked && !matches!(self.code.source(node), Some(Source::Rules(_)));
        let uses = if runs_lifted {
            self.code.uses(node)
        } else {
            self.code.interface(node)
        };
        let traits = copies
            .reach
            .implied_traits
            .get(node)
            .filter(|_| runs_lifted);
        let named = uses
            .defs
            .iter()
            .chain(traits.into_iter().flatten())
            .map(|it| Node::Item(*it));
        // The real function does as well as a copy that was made only to be within reach.
        let mut named = named.filter(|it| match copies.causes.get(it) {
            Some(Cause::NeededBy(_)) => !it.is_function_or_member(),
            other => other.is_some(),
        });
        named.next().map(Cause::Names)
    }

    fn is_of_unmarked_type(&self, node: &Node) -> bool {
        let Node::Member(Holder::Impl(block), _) = node else {
            return false;
        };
        let subject = Header::of(*block)
            .subject
            .filter(|it| it.data().is_data())
            .map(Node::Item);
        subject.is_some_and(|it| self.code.status(&it) == Status::Unmarked)
    }

    fn needs(&self, node: &Node, copies: &Copies) -> Vec<Node> {
        let uses = self.exclusions.uses(node, self.code);
        let traits = copies.reach.implied_traits.get(node).into_iter().flatten();
        let unnameable = uses.defs.iter().chain(traits).filter(|it| {
            // Lifting cannot see through another crate's alias, and a copy of one is the same type.
            let is_opaque_alias =
                it.data().kind == DefKind::Alias && !it.krate().data().uses_runtime;
            !copies.has(&Node::Item(**it))
                && (is_opaque_alias || real_path(self.home, **it).is_none())
        });
        let mut needed = Vec::from_iter(unnameable.map(|it| Node::Item(*it)));
        let is_used = |other: &&Node| match other {
            Node::Member(_, name) => uses.members.contains(name),
            other => matches!(other, Node::Item(_)),
        };
        let others = copies.reach.nodes.iter().filter(is_used);
        let others =
            others.filter(|it| !copies.has(it) && it.scope().krate() == node.scope().krate());
        needed.extend(
            others
                .filter(|it| self.is_hidden(it, &uses, node.scope()))
                .cloned(),
        );
        needed.extend(node.holder());
        match node {
            Node::Impl(block) | Node::Member(Holder::Impl(block), _) => {
                needed.extend(self.owners(
                    &Header::of(*block),
                    self.findings.active.contains_key(node),
                    copies,
                ));
            }
            Node::Item(_) | Node::Member(..) => {}
        }
        // A derivative reads the body of its function.
        if let Some(Source::Derivative(derivative)) = self.code.source(node)
            && let Some(function) = derivative.function()
        {
            let name = syn::ext::IdentExt::unraw(&function.sig.ident).to_string();
            needed.extend(match node {
                Node::Member(holder, _) => self.code.member(*holder, &name),
                _ => node
                    .scope()
                    .own_name(&name, Namespace::Values)
                    .and_then(|it| it.target.def())
                    .map(Node::Item),
            });
        }
        needed
    }

    /// What must be a copy, so that a copy of this `impl` is not a second one, and can have a twin.
    fn owners(&self, header: &Header, is_active: bool, copies: &Copies) -> Vec<Node> {
        let (subject, trait_) = (
            header.subject.map(Node::Item),
            header.read_trait().map(Node::Item),
        );
        let lacks_twin = |it: &Node| {
            is_active && (self.code.status(it) != Status::Marked || !(self.has_twin)(it))
        };
        let mut owners = Vec::from_iter(
            subject
                .iter()
                .chain(&trait_)
                .filter(|it| lacks_twin(it))
                .cloned(),
        );
        let is_new = |it: &Node| copies.has(it) || owners.contains(it);
        let names_a_copy = header.types.iter().any(|it| is_new(&Node::Item(*it)));
        let owner = match &header.implements {
            _ if subject.iter().chain(&trait_).any(is_new) => None,
            Implements::Nothing => subject,
            Implements::Read(_) if names_a_copy || subject.is_none() => trait_,
            Implements::Outside(_) if names_a_copy => None,
            _ => header.types.first().copied().map(Node::Item),
        };
        owners.extend(owner);
        owners
    }

    /// Whether code in `user` may use a field or a member that the derivative's module cannot see.
    fn is_hidden(&self, node: &Node, uses: &Uses, user: ScopeId) -> bool {
        let is_closed = |vis: &syn::Visibility| {
            !self.home.may_name(vis, node.scope()) && user.may_name(vis, node.scope())
        };
        match node {
            Node::Member(Holder::Impl(block), name)
                if block.data().trait_.is_none() && uses.members.contains(name) =>
            {
                self.code
                    .source(node)
                    .and_then(|it| it.visibility())
                    .is_some_and(|it| is_closed(&it))
            }
            Node::Item(def) if def.data().is_data() => {
                let is_named = uses.defs.contains(def);
                let is_used = |name: &str| match name.starts_with(|it: char| it.is_ascii_digit()) {
                    true => is_named || uses.fields.contains("0"),
                    false => uses.fields.contains(name) || is_named && uses.words.contains(name),
                };
                let is_sealed = || {
                    self.code
                        .source(node)
                        .is_some_and(|it| syntax::mentions(it.whole(), |it| it == "non_exhaustive"))
                };
                let is_closed = |name: &str| {
                    def.members(name)
                        .iter()
                        .any(|it| !self.home.sees(it.data().reach) && user.sees(it.data().reach))
                };
                fields(*def, self.code)
                    .iter()
                    .any(|it| is_used(&it.name) && is_closed(&it.name))
                    || is_named && !def.krate().is_own() && is_sealed()
            }
            _ => false,
        }
    }
}

/// The path of the item itself for a module inside the derivative, from the derivative's module.
pub fn real_path(home: ScopeId, def: DefId) -> Option<Path> {
    let namespace = match def.data().kind {
        DefKind::Function | DefKind::Constant => Namespace::Values,
        DefKind::Macro => Namespace::Macros,
        _ => Namespace::Types,
    };
    let is_full = |path: &Path| path.is_global || matches!(path.first(), "self" | "crate");
    let with_twin = home.path_with_twin(def, namespace).filter(is_full);
    with_twin.or_else(|| home.full_path_to(def, namespace).filter(is_full))
}

impl Copies {
    pub fn has(&self, node: &Node) -> bool {
        self.causes.contains_key(node)
    }

    /// Whether a call of this member, or of one of this `impl`, would still compile without it, and run other code.
    pub fn has_rival(&self, node: &Node, code: &Code) -> bool {
        let (Node::Impl(block) | Node::Member(Holder::Impl(block), _)) = node else {
            return false;
        };
        let (header, name) = (Header::of(*block), node.own_name());
        let is_in_a_trait =
            |it: &Node| matches!(it, Node::Member(Holder::Trait(_), other) if *other == name);
        header
            .subject
            .is_some_and(|it| code.implements(it, "Deref"))
            || header.implements == Implements::Nothing
                && (builtins::may_be_of_standard_trait(&name)
                    || self.reach.nodes.iter().any(is_in_a_trait))
    }

    /// Whether code that runs in the derivative may tell a value from its copy.
    pub fn use_addresses(&self, code: &Code) -> bool {
        let runs = |it: &&Node| {
            it.is_function_or_member() && (self.has(it) || it.item_id().is_in_marked_code())
        };
        self.reach.nodes.iter().filter(runs).any(|function| {
            let uses = code.uses(function);
            let has = |word: &str| uses.words.contains(word);
            let text = || {
                code.source(function)
                    .map(|it| syntax::text(it.whole()).replace(' ', ""))
            };
            uses.members.iter().any(|it| {
                builtins::shows_address(std::slice::from_ref(it))
                    || it == "as_ptr"
                    || it == "as_ptr_range"
            }) || uses
                .outside
                .iter()
                .any(|it| builtins::shows_address(it) || builtins::counts_owners(it))
                || has("const") && (has("raw") || text().is_some_and(|it| it.contains("as*const")))
        })
    }

    /// The node, and the chain of those on whose account it is copied.
    pub fn chain(&self, node: &Node) -> Vec<Node> {
        let next = |node: &Node| match self.causes.get(node)? {
            Cause::Active | Cause::NoTwin => None,
            Cause::Names(other) | Cause::NeededBy(other) => Some(other.clone()),
            Cause::Offered => node.holder(),
        };
        std::iter::successors(Some(node.clone()), next).collect()
    }

    /// The copies that get twins. The others are only called with passive values.
    pub fn marked(&self, code: &Code) -> BTreeSet<Node> {
        let mut marked = BTreeSet::new();
        loop {
            let before = marked.len();
            for (node, cause) in &self.causes {
                let names_marked = || {
                    code.interface(node)
                        .defs
                        .iter()
                        .any(|it| marked.contains(&Node::Item(*it)))
                };
                let is_marked = match code.status(node) {
                    Status::Passive => false,
                    _ if marked.contains(node) => true,
                    Status::Marked => true,
                    Status::Unmarked => {
                        *cause == Cause::Active
                            // An `impl` that is marked for a member's sake needs its type marked too.
                            || marked.contains(node)
                            || matches!(node, Node::Item(it) if matches!(it.data().kind, DefKind::Constant | DefKind::Alias))
                            || is_plain_record(node, code)
|| node.holder().is_some_and(|it| marked.contains(&it))
                            || names_marked()
                    }
                };
                if is_marked {
                    let mut owners = Vec::from_iter(node.holder());
                    if let Node::Impl(block) = node {
                        let header = Header::of(*block);
                        owners.extend(
                            header
                                .subject
                                .into_iter()
                                .chain(header.read_trait())
                                .map(Node::Item),
                        );
                    }
                    marked.extend(
                        owners
                            .into_iter()
                            .filter(|it| self.has(it) && code.status(it) != Status::Passive),
                    );
                    marked.insert(node.clone());
                }
            }
            if marked.len() == before {
                return marked;
            }
        }
    }
}

/// A struct of numbers alone. The compiled engine takes it apart only if it is marked.
fn is_plain_record(node: &Node, code: &Code) -> bool {
    let Node::Item(def) = node else { return false };
    let is_number =
        |it: &Written| it.types.is_empty() && !it.is_partial && !it.lends && !it.names_self;
    let is_bare = code.impls(*def).is_empty() && code.interface(node).outside.is_empty();
    matches!(def.data().kind, DefKind::Struct { .. })
        && is_bare
        && fields(*def, code).iter().all(|it| is_number(&it.written))
}
