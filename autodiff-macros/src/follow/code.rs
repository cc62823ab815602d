//! Reads nodes on demand, and finds the `impl` blocks of types and traits.

use super::activity::{self, Findings, Start};
use super::node::{Header, Holder, Node};
use super::obstacles::Obstacle;
use super::source::{Container, Source, Status};
use super::uses::Uses;
use crate::names::{CrateId, DefId, DefKind, ImplId, ItemId, ScopeId, Sight};
use crate::syntax;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::rc::Rc;

/// The code as one macro call sees it.
pub struct Code {
    /// The `impl` blocks in the blocks around the derivative.
    local: Vec<ImplId>,
    /// The crates that may have `impl` blocks of interest.
    crates: RefCell<Vec<CrateId>>,
    impls: Cache<DefId, Rc<[ImplId]>>,
    sources: Cache<Node, Option<Source>>,
    containers: Cache<Holder, Option<Rc<Container>>>,
}

/// What is known of a node without its tokens, so that it lasts for later macro calls.
pub struct Summary {
    pub status: Status,
    pub is_generic: bool,
    /// The same, or it is a member of what is generic, or of a trait.
    pub has_open_types: bool,
    /// Whether a body that only panics would not have its result's type.
    pub needs_body: bool,
    pub interface: Rc<Uses>,
    whole: OnceCell<(Rc<Uses>, Option<Obstacle>)>,
}

struct Cache<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    fn get(&self, key: &K, work_out: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let value = work_out();
        self.0.borrow_mut().insert(key.clone(), value.clone());
        value
    }
}

/// With the crates that the analysis has opened.
type Analysed = (Rc<Findings>, Vec<CrateId>);

#[derive(Default)]
struct Lasting {
    summaries: Cache<Node, Option<Rc<Summary>>>,
    member_names: Cache<Holder, Rc<[String]>>,
    members: Cache<(Holder, String), bool>,
    sights: Cache<ScopeId, Rc<Sight>>,
    findings: Cache<(Node, BTreeSet<Node>), Analysed>,
}

fn lasting() -> Rc<Lasting> {
    CrateId::own().remembered(|_| Rc::default())
}

impl Code {
    pub fn new(home: ScopeId) -> Code {
        Code {
            local: home.local_impls(),
            crates: RefCell::new(vec![home.krate()]),
            impls: Cache::default(),
            sources: Cache::default(),
            containers: Cache::default(),
        }
    }

    pub fn source(&self, node: &Node) -> Option<Source> {
        self.sources.get(node, || {
            let source = match node {
                Node::Impl(block) => self.container(Holder::Impl(*block))?.header.clone(),
                Node::Item(def) if def.data().kind == DefKind::Trait => {
                    self.container(Holder::Trait(*def))?.header.clone()
                }
                Node::Item(def) => Source::of_item(*def)?,
                Node::Member(holder, name) => self
                    .container(*holder)?
                    .members
                    .iter()
                    .find(|it| it.0 == *name)?
                    .1
                    .clone(),
            };
            Some(source.expanded(node.scope()))
        })
    }

    fn container(&self, holder: Holder) -> Option<Rc<Container>> {
        self.containers
            .get(&holder, || Container::of(holder).map(Rc::new))
    }

    fn container_of(&self, node: &Node) -> Option<Rc<Container>> {
        match node {
            Node::Member(holder, _) => self.container(*holder),
            Node::Impl(block) => self.container(Holder::Impl(*block)),
            Node::Item(def) => {
                (def.data().kind == DefKind::Trait).then(|| self.container(Holder::Trait(*def)))?
            }
        }
    }

    pub fn member_names(&self, holder: Holder) -> Rc<[String]> {
        lasting().member_names.get(&holder, || {
            let container = self.container(holder);
            container
                .iter()
                .flat_map(|it| &it.members)
                .map(|it| it.0.clone())
                .collect()
        })
    }

    pub fn member(&self, holder: Holder, name: &str) -> Option<Node> {
        // An `impl` is not parsed unless it has the name.
        let may_have = || match holder {
            Holder::Impl(block) => block.may_have(|it| it == name),
            Holder::Trait(def) => !def.members(name).is_empty() || def.may_make_members(),
        };
        let has = || may_have() && self.member_names(holder).iter().any(|it| it == name);
        (lasting().members.get(&(holder, name.to_owned()), has))
            .then(|| Node::Member(holder, name.to_owned()))
    }

    /// The function that an outermost item is, or those that it holds.
    pub fn functions_in(&self, unit: ItemId) -> Vec<Node> {
        let names = BTreeSet::from_iter(syntax::words(unit.tokens()));
        let defs = names.iter().flat_map(|it| unit.scope().krate().named(it));
        let own = defs.filter(|it| {
            it.data().kind == DefKind::Function && it.data().item.shares_unit_with(unit)
        });
        Vec::from_iter(own.filter_map(Node::of))
    }

    pub fn summary(&self, node: &Node) -> Option<Rc<Summary>> {
        lasting().summaries.get(node, || {
            let source = self.source(node)?;
            let is_passive =
                source.is_passive() || self.container_of(node).is_some_and(|it| it.is_passive);
            let status = match node.item_id().is_in_marked_code() {
                _ if matches!(source, Source::Foreign(_)) => Status::Unmarked,
                _ if is_passive => Status::Passive,
                true => Status::Marked,
                false => Status::Unmarked,
            };
            let signature = source.signature();
            Some(Rc::new(Summary {
                status,
                is_generic: source.is_generic(),
                has_open_types: matches!(&source, Source::Function(it) if activity::is_generic(it)),
                needs_body: signature.is_none_or(|it| {
                    it.constness.is_some() || syntax::mentions(&it.output, |it| it == "impl")
                }),
                interface: Rc::new(Uses::of(source.interface(), node.scope())),
                whole: OnceCell::new(),
            }))
        })
    }

    pub fn status(&self, node: &Node) -> Status {
        self.summary(node).map_or(Status::Passive, |it| it.status)
    }

    pub fn interface(&self, node: &Node) -> Rc<Uses> {
        self.summary(node)
            .map(|it| it.interface.clone())
            .unwrap_or_default()
    }

    pub fn uses(&self, node: &Node) -> Rc<Uses> {
        self.whole(node).map(|it| it.0).unwrap_or_default()
    }

    pub fn obstacle(&self, node: &Node) -> Option<Obstacle> {
        self.whole(node)
            .map_or(Some(Obstacle::Unreadable), |it| it.1)
    }

    fn whole(&self, node: &Node) -> Option<(Rc<Uses>, Option<Obstacle>)> {
        let summary = self.summary(node)?;
        if summary.whole.get().is_none() {
            let source = self.source(node)?;
            let uses = Uses::of(source.whole(), node.scope());
            let has_unseen =
                node.holder().is_none() && self.container_of(node).is_some_and(|it| it.has_unseen);
            let obstacle =
                Obstacle::of(node, &source, &uses).or(has_unseen.then_some(Obstacle::Unreadable));
            let _ = summary.whole.set((Rc::new(uses), obstacle));
        }
        summary.whole.get().cloned()
    }

    /// What the analysis finds from a derivative. Several macro calls ask the same.
    pub fn findings(&self, entry: &Node, barred: &BTreeSet<Node>) -> Findings {
        let analyse = || {
            (
                Rc::new(activity::analyse(self, &Start::Derivative(entry), barred)),
                self.open_crates(),
            )
        };
        let (findings, crates) = match entry.scope().is_below_a_block() {
            true => analyse(),
            false => lasting()
                .findings
                .get(&(entry.clone(), barred.clone()), analyse),
        };
        crates.into_iter().for_each(|it| self.open(it));
        Findings::clone(&findings)
    }

    pub fn sight(&self, scope: ScopeId) -> Rc<Sight> {
        lasting()
            .sights
            .get(&scope.holder(), || Rc::new(scope.traits_in_sight()))
    }

    /// Whether the `impl` blocks of this crate are looked at. Those of a published one wait for an active value.
    pub fn is_open(&self, krate: CrateId) -> bool {
        krate.is_followed() || self.crates.borrow().contains(&krate)
    }

    pub fn open_crates(&self) -> Vec<CrateId> {
        self.crates.borrow().clone()
    }

    pub fn open(&self, krate: CrateId) {
        if !self.crates.borrow().contains(&krate) {
            self.crates.borrow_mut().push(krate);
            self.impls.0.borrow_mut().clear();
        }
    }

    /// Whether the type has a written `impl` of the trait of this name.
    pub fn implements(&self, def: DefId, trait_: &str) -> bool {
        let is_it = |block: &ImplId| {
            Header::of(*block).subject == Some(def)
                && block
                    .data()
                    .trait_
                    .as_ref()
                    .is_some_and(|it| it.last() == trait_)
        };
        self.impls(def).iter().any(is_it)
    }

    /// The blocks whose headers name this type or trait.
    pub fn impls(&self, def: DefId) -> Rc<[ImplId]> {
        self.impls.get(&def, || {
            let (name, mut crates) = (def.data().name.clone(), self.crates.borrow().clone());
            syntax::push_if_new(&mut crates, def.krate());
            // Only a crate that can name it can have one.
            crates.retain(|it| *it == def.krate() || !def.krate().is_own());
            let all = crates
                .iter()
                .flat_map(|it| it.impls_for(&name, self.is_open(*it)));
            let names_it = |block: &ImplId| {
                (block.mentions(&name) || block.data().scope.krate().is_followed()) && {
                    let header = Header::of(*block);
                    header.subject == Some(def)
                        || header.read_trait() == Some(def)
                        || header.types.contains(&def)
                }
            };
            all.chain(self.local.iter().copied())
                .filter(names_it)
                .collect()
        })
    }
}
