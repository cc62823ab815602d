//! What one derivative follows. Code that cannot be copied is left out, and the plan is made again.

use super::activity::{self, Activity, Findings, Start, Written};
use super::advice::{self, Blocked, Reason};
use super::caches;
use super::code::Code;
use super::copies::{Cause, Copier, Copies, Exclusions};
use super::crossing::Crossing;
use super::node::{Holder, Node};
use super::obstacles::Obstacle;
use super::reach::Reach;
use super::source::{Source, Status};
use super::twins;
use super::uses::Uses;
use crate::analysis::captured_type;
use crate::front::model::Derivative;
use crate::names::{self, DefKind, ImplId, ItemId, Owner, ScopeId, Target};
use crate::syntax;
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{ExprClosure, Ident, Type};

pub struct Root {
    pub(super) kind: Kind,
    /// Where the derivative stands.
    pub(super) home: ScopeId,
}

pub(super) enum Kind {
    Derivative(Node),
    Closure(Box<ExprClosure>, Vec<Capture>),
}

/// A variable from around a call-site macro, whose type the source says.
pub(super) struct Capture {
    pub name: Ident,
    pub ty: Type,
    /// Where the names in the type are looked up.
    pub scope: ScopeId,
}

impl Root {
    /// Absent where the derivative's place in the source is not known, so that no name can be trusted.
    pub fn derivative(derivative: &Derivative, home: ScopeId) -> Option<Root> {
        let name = derivative.name().unraw().to_string();
        let is_it = |def: &names::DefId| {
            def.item()
                .is_some_and(|it| it.address() == std::ptr::from_ref(derivative).cast())
        };
        home.is_placed().then_some(())?;
        let def = home.definitions_in_reach(&name).into_iter().find(is_it)?;
        let node = Node::of(def)?;
        Some(Root {
            home: node.scope(),
            kind: Kind::Derivative(node),
        })
    }

    /// For a derivative whose attribute stands on a method in an unmarked `impl`.
    pub fn method(derivative: &Derivative, block: ImplId) -> Root {
        Root {
            home: block.data().scope,
            kind: Kind::Derivative(Node::Member(
                Holder::Impl(block),
                derivative.name().unraw().to_string(),
            )),
        }
    }

    pub fn closure(closure: &ExprClosure, home: ScopeId) -> Option<Root> {
        let words = BTreeSet::from_iter(syntax::words(closure.body.to_token_stream()));
        let variables = words.into_iter().filter(|it| {
            it == "self" || !it.starts_with('\'') && home.value_at(&**it) == Target::Local
        });
        let captures = variables.filter_map(|name| {
            let name = syntax::identifier(&name, closure.inputs_begin.span);
            let written = captured_type(home, &syn::parse_quote!(#name))?;
            let (ty, scope) = (written.ty, written.scope);
            Some(Capture { name, ty, scope })
        });
        let kind = Kind::Closure(Box::new(closure.clone()), captures.collect());
        home.is_placed().then_some(Root { kind, home })
    }

    pub(super) fn entry(&self) -> Option<&Node> {
        match &self.kind {
            Kind::Derivative(node) => Some(node),
            Kind::Closure(..) => None,
        }
    }

    /// Adds a variable that the macro itself binds around the closure.
    pub fn with_capture(mut self, name: Ident, ty: Type) -> Root {
        if let Kind::Closure(_, captures) = &mut self.kind {
            let scope = self.home;
            captures.push(Capture { name, ty, scope });
        }
        self
    }

    fn reach(&self, code: &Rc<Code>) -> Reach {
        let mut reach = Reach::new(code.clone());
        match &self.kind {
            Kind::Derivative(node) => {
                reach.enter(node);
                // The header names its type.
                node.holder()
                    .iter()
                    .for_each(|it| reach.note_interface(&code.interface(it)));
            }
            Kind::Closure(closure, captures) => {
                let uses = Uses::of(closure.to_token_stream(), self.home);
                reach.note(&uses, self.home);
                captures.iter().for_each(|it| {
                    reach.note_interface(&Uses::of(it.ty.to_token_stream(), it.scope))
                });
                // The type of a captured receiver may not be known.
                let own = uses
                    .members
                    .iter()
                    .filter(|it| crate::builtins::method(it).is_none());
                for def in own.flat_map(|it| names::members_named(it, DefKind::Function)) {
                    if let Owner::Impl(block) = def.data().owner {
                        reach.note_interface(&code.interface(&Node::Impl(block)));
                    }
                }
            }
        }
        reach.settle();
        reach
    }

    fn analyse(&self, code: &Code, barred: &BTreeSet<Node>) -> Findings {
        match &self.kind {
            Kind::Derivative(node) => code.findings(node, barred),
            Kind::Closure(closure, captures) => {
                let captures = captures
                    .iter()
                    .map(|it| (it.name.clone(), Written::of(&it.ty, it.scope)));
                activity::analyse(
                    code,
                    &Start::Closure(closure, self.home, &Vec::from_iter(captures)),
                    barred,
                )
            }
        }
    }
}

pub struct Plan {
    pub root: Root,
    pub(super) code: Rc<Code>,
    pub(super) copies: Copies,
    pub(super) exclusions: Exclusions,
    pub(super) findings: Findings,
    /// All that would be copied if nothing stood in the way.
    wanted: BTreeSet<Node>,
    /// The code that active values surely reach, and that cannot be followed.
    blocked: Vec<Blocked>,
    /// Whether an active value surely reaches unmarked code.
    pub is_certain: bool,
}

impl Plan {
    /// Absent if there is nothing to follow.
    pub fn of(root: Root) -> Option<Plan> {
        Plan::given(root, &|code, node| twins::is_whole(code, node))
    }

    pub(super) fn given(root: Root, has_twin: &dyn Fn(&Code, &Node) -> bool) -> Option<Plan> {
        let code = Rc::new(Code::new(root.home));
        let may_be_followed = |node: &Node| match node {
            Node::Item(def) if matches!(def.data().kind, DefKind::Constant | DefKind::Alias) => {
                false
            }
            _ if !node.item_id().is_in_marked_code() => true,
            _ => code.status(node) == Status::Marked && !has_twin(&code, node),
        };
        root.reach(&code)
            .nodes
            .iter()
            .any(may_be_followed)
            .then_some(())?;

        let (mut exclusions, mut blocked) = (Exclusions::default(), BTreeMap::<_, Blocked>::new());
        let (mut first, mut setbacks) = (None, BTreeMap::new());
        loop {
            let findings = root.analyse(&code, &exclusions.barred);
            let copier = Copier {
                code: &code,
                home: root.home,
                entry: root.entry(),
                findings: &findings,
                exclusions: &exclusions,
                has_twin: &|node| has_twin(&code, node),
            };
            let copies = copier.run(root.reach(&code));
            let is_sure = |node: &Node| findings.active.get(node) == Some(&Activity::Surely);
            let (wanted, is_certain) = first.get_or_insert_with(|| {
                let is_certain = copies
                    .causes
                    .iter()
                    .any(|(node, cause)| *cause == Cause::Active && is_sure(node));
                (
                    BTreeSet::from_iter(copies.causes.keys().cloned()),
                    is_certain,
                )
            });
            let failures = failures(&root, &copier, &copies);
            let (mut is_settled, mut is_hopeless) = (true, false);
            for (node, reason) in failures {
                // The copies keep needing it, and each round would only give up one more of its users.
                const MOST_SETBACKS: usize = 3;
                let count = setbacks.entry(node.clone()).or_insert(0);
                *count += usize::from(
                    findings.active.contains_key(&node) || exclusions.barred.contains(&node),
                );
                if let Some(it) = blocked.get_mut(&node).filter(|_| *count > MOST_SETBACKS) {
                    it.lacks_twin = true;
                    is_hopeless = true;
                }
                is_settled &= !exclude(
                    &node,
                    reason,
                    &copies,
                    &findings,
                    &code,
                    &mut exclusions,
                    &mut blocked,
                );
            }
            exclusions.rounds += 1;
            if is_settled || is_hopeless {
                blocked.retain(|node, it: &mut Blocked| {
                    let refuses_twins = matches!(
                        it.reason,
                        Reason::Obstacle(Obstacle::AsksAboutTypes | Obstacle::NumTraits)
                    );
                    it.lacks_twin
                        || is_sure(node) && (refuses_twins || !takes_twins_as_it_is(node, &code))
                });
                return (!wanted.is_empty()).then(|| Plan {
                    wanted: std::mem::take(wanted),
                    is_certain: *is_certain,
                    blocked: blocked.into_values().collect(),
                    root,
                    code,
                    copies,
                    exclusions,
                    findings,
                });
            }
        }
    }

    pub fn has_copies(&self) -> bool {
        !self.copies.causes.is_empty() && !self.is_only_for_speed()
    }

    /// Whether it would copy only generic functions, which the lifted engine can call as they are.
    fn is_only_for_speed(&self) -> bool {
        let is_generic = |node: &Node| {
            matches!(node, Node::Item(it) if it.data().kind == DefKind::Function)
                && takes_twins_as_it_is(node, &self.code)
                && self
                    .code
                    .interface(node)
                    .defs
                    .iter()
                    .all(|it| it.data().kind == DefKind::Function)
        };
        let mut causes = self.copies.causes.iter();
        !self.is_blocked()
            && causes.all(|(node, cause)| match cause {
                Cause::Active => is_generic(node),
                Cause::NoTwin => false,
                _ => true,
            })
    }

    pub fn is_blocked(&self) -> bool {
        !self.blocked.is_empty()
    }

    /// The error, if an active value surely reaches what cannot be followed.
    pub fn refusal(&self, span: Span) -> Option<syn::Error> {
        self.is_blocked()
            .then(|| syn::Error::new(span, advice::message(&self.blocked, self)))
    }

    /// Whether this function or method would be copied, and so has no twin that can be called.
    pub fn follows(&self, id: ItemId) -> bool {
        let names = Vec::from_iter(
            id.item()
                .iter()
                .flat_map(|it| it.function_names())
                .map(|it| it.unraw().to_string()),
        );
        self.wanted
            .iter()
            .any(|node| node.item_id().shares_unit_with(id) && names.contains(&node.own_name()))
    }

    /// Whether the type, as the derivative writes it, names one that is followed.
    pub fn follows_type(&self, ty: impl ToTokens) -> bool {
        let uses = Uses::of(ty.to_token_stream(), self.root.home);
        uses.defs
            .iter()
            .any(|it| self.wanted.contains(&Node::Item(*it)))
    }

    /// Whether it follows a published crate, which the compiled engine would have to read whole.
    pub fn enters_published_crates(&self) -> bool {
        self.wanted
            .iter()
            .any(|it| !it.scope().krate().is_followed())
    }

    /// Runs `work` while the code that is followed passes for marked code where it stands.
    pub fn in_place<T>(&self, work: impl FnOnce() -> T) -> T {
        let is_readable = |node: &&Node| {
            self.code.status(node) == Status::Unmarked
                && self
                    .code
                    .obstacle(node)
                    .is_none_or(|it| it.allows_reading())
        };
        let mut items: Vec<(ItemId, Vec<String>)> = Vec::new();
        for node in self.wanted.iter().filter(is_readable) {
            match items.iter_mut().find(|it| it.0 == node.item_id()) {
                Some((_, names)) => names.push(node.own_name()),
                None => items.push((node.item_id(), vec![node.own_name()])),
            }
        }
        names::pretending_marked(&items, work)
    }

    /// The marked functions that give active values to unmarked code, whose twins might not compile.
    pub(super) fn givers(&self) -> impl Iterator<Item = &Node> {
        let has_copies = self.has_copies();
        let is_followed = move |node: &Node| {
            has_copies
                && matches!(
                    self.copies.causes.get(node),
                    Some(Cause::Active | Cause::NoTwin)
                )
                || self.blocked.iter().any(|it| it.seed == *node)
        };
        let edges = self
            .findings
            .givers
            .iter()
            .filter(move |it| is_followed(&it.1));
        let mut givers = Vec::from_iter(edges.filter_map(|it| it.0.as_ref()));
        // The twin of a generic one may have a bound that its callers' twins cannot meet.
        let mut next = 0;
        while let Some(&giver) = givers.get(next) {
            let is_generic = self.code.summary(giver).is_some_and(|it| it.is_generic);
            let callers = self
                .findings
                .givers
                .iter()
                .filter(|it| is_generic && it.1 == *giver);
            syntax::extend_with_new(&mut givers, callers.filter_map(|it| it.0.as_ref()));
            next += 1;
        }
        givers
            .into_iter()
            .filter(|it| self.code.status(it) == Status::Marked)
    }
}

/// Generic code that names no float runs on lifted numbers without being followed.
fn takes_twins_as_it_is(node: &Node, code: &Code) -> bool {
    let names_floats = code
        .interface(node)
        .words
        .iter()
        .any(|it| crate::builtins::is_float(it));
    node.scope().krate().is_followed()
        && !names_floats
        && code.summary(node).is_some_and(|it| it.is_generic)
}

fn failures(root: &Root, copier: &Copier, copies: &Copies) -> Vec<(Node, Reason)> {
    let is_static = |node: &Node| matches!(copier.code.source(node), Some(Source::Other(it)) if matches!(it.syntax, syn::Item::Static(_)));

    let can_be_declared_again = |node: &Node| {
        matches!(copier.code.source(node), Some(Source::Foreign(Some(_))))
            && matches!(copies.causes.get(node), Some(Cause::NeededBy(_)))
            && !copier.exclusions.given_active_values.contains(node)
            && node.scope().krate().is_own()
            && !copier
                .code
                .interface(node)
                .defs
                .iter()
                .any(|it| copies.has(&Node::Item(*it)))
    };
    let obstacle = |node: &Node| match copier.exclusions.stubs.contains_key(node) {
        true => copier.code.interface(node).obstacle.clone(),
        false if can_be_declared_again(node) => None,
        false if is_static(node) && copies.use_addresses(copier.code) => Some(Obstacle::Address),
        false => copier.code.obstacle(node).filter(|it| {
            !matches!(it, Obstacle::State | Obstacle::OwnStatic)
                || !caches::is_cache(node, copier.code)
        }),
    };
    let each = copies
        .causes
        .keys()
        .filter_map(|node| Some((node.clone(), Reason::Obstacle(obstacle(node)?))));
    let mut failures = Vec::from_iter(each);
    if failures.is_empty() && !copies.causes.is_empty() {
        failures = Crossing::failures(root, copier.code, copies);
    }
    failures
}

/// Gives up the least that lets the copies do without this node, and says whether that is anything new.
fn exclude(
    node: &Node,
    reason: Reason,
    copies: &Copies,
    findings: &Findings,
    code: &Code,
    exclusions: &mut Exclusions,
    blocked: &mut BTreeMap<Node, Blocked>,
) -> bool {
    let chain = copies.chain(node);
    let is_needed = |it: &&Node| matches!(copies.causes.get(it), Some(Cause::NeededBy(_)));
    let stubs = exclusions.stubs.clone();
    let can_be_stub = |it: &Node| {
        matches!(it, Node::Member(..))
            && code.summary(it).is_some_and(|it| !it.needs_body)
            && !stubs.contains_key(it)
    };
    // It may never be called, if only its name or its type has brought it in.
    let optional = chain.iter().find(|it| !is_needed(it)).filter(|it| {
        let is_offered = matches!((it, copies.causes.get(it)), (Node::Member(..), Some(Cause::Offered | Cause::Names(_))) | (Node::Impl(_), Some(Cause::Names(_))));
        let is_drop = |block: &names::ImplId| block.mentions("Drop");
        is_offered
            && !findings.called.contains(it)
&& (can_be_stub(it) || !copies.has_rival(it, code))
            && matches!(reason, Reason::Obstacle(_))
            && !matches!(it, Node::Impl(block) | Node::Member(Holder::Impl(block), _) if is_drop(block))
            && !matches!(code.source(it), Some(Source::Derivative(_) | Source::Rules(_)))
    });
    let Some(optional) = optional else {
        let seed = &chain[chain.len() - 1];
        let failure = Blocked {
            seed: seed.clone(),
            node: node.clone(),
            user: chain.get(1).cloned(),

            round: exclusions.rounds,
            lacks_twin: copies.causes.get(seed) == Some(&Cause::NoTwin)
                && (seed.scope().krate().is_own() || findings.active.contains_key(seed)),
            needed: copies
                .causes
                .keys()
                .filter(|it| code.status(it) == Status::Unmarked)
                .cloned()
                .collect(),
            reason,
        };
        blocked.entry(seed.clone()).or_insert(failure);
        let is_rule = |it: &Node| matches!(code.source(it), Some(Source::Rules(_)));
        if findings
            .givers
            .iter()
            .any(|it| it.1 == *node && !it.0.as_ref().is_some_and(is_rule))
        {
            exclusions.given_active_values.insert(node.clone());
        }
        return exclusions.barred.insert(seed.clone());
    };
    match optional {
        _ if can_be_stub(optional) => exclusions
            .stubs
            .insert(
                optional.clone(),
                advice::not_followed(optional, node, &reason),
            )
            .is_none(),
        Node::Member(Holder::Impl(block), _) if block.data().trait_.is_some() => {
            exclusions.dropped.insert(Node::Impl(*block))
        }
        _ => exclusions.dropped.insert(optional.clone()),
    }
}
