//! Finds the functions and the types that active values may reach.
//!
//! It runs before any type is known, so it keeps one [`Flow`] for each variable, field and parameter,
//! and goes over the code until none grows. It need not be exact. Code that it misses stays plain, and
//! the lifted engine refuses an active value there. Code that it takes in without need is only copied.

mod calls;
mod expressions;
mod flow;
mod methods;
mod patterns;
mod types;

pub use flow::Activity;
use types::holds_floats;
pub use types::{Written, fields};

use super::code::Code;
use super::node::{Header, Holder, Node};
use super::source::{Source, Status};
use super::uses::Imports;
use crate::builtins;
use crate::front::model::types as spelling;
use crate::names::{DefId, DefKind, ScopeId};
use flow::{Address, Callee, Flow, Place, address};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Findings {
    /// The functions that are given active values, and the types that hold some.
    pub active: BTreeMap<Node, Activity>,
    /// Who gives them. The closure of a call-site macro is no node.
    pub givers: BTreeSet<(Option<Node>, Node)>,
    /// The functions that are called on a value whose type is known.
    pub called: BTreeSet<Node>,
}

/// Where the analysis starts.
pub enum Start<'a> {
    Derivative(&'a Node),
    /// With the variables that it captures, where their types are known.
    Closure(&'a syn::ExprClosure, ScopeId, &'a [(syn::Ident, Written)]),
}

/// No active value is followed into what is `barred`.
pub fn analyse(code: &Code, start: &Start, barred: &BTreeSet<Node>) -> Findings {
    let scope = match start {
        Start::Derivative(node) => node.scope(),
        Start::Closure(_, scope, _) => *scope,
    };
    let mut analysis = Analysis {
        code,
        barred,
        findings: Findings::default(),
        places: HashMap::new(),
        functions: Vec::new(),
        stale: BTreeSet::from([None]),
        readers: HashMap::new(),
        running: None,
        known_methods: HashMap::new(),
        depth: 0,
        frame: Frame::new(None, scope),
        written: HashMap::new(),
        macro_arguments: HashMap::new(),
    };
    while !analysis.stale.is_empty() {
        let crates = code.open_crates().len();
        // Arguments flow down the list, and results up.
        while let Some(next) = analysis
            .stale
            .range(analysis.running..)
            .next()
            .or(analysis.stale.first())
            .copied()
        {
            analysis.stale.remove(&next);
            analysis.running = next;
            match next {
                Some(index) => analysis.function(&analysis.functions[index].clone()),
                None => {
                    analysis.frame = Frame::new(None, scope);
                    analysis.start(start);
                }
            }
        }
        // A crate that was opened may have an `impl` for an earlier call.
        if code.open_crates().len() > crates {
            analysis
                .stale
                .extend((0..analysis.functions.len()).map(Some).chain([None]));
        }
    }
    analysis.findings
}

/// A position among the functions, or else the start.
type Reader = Option<usize>;

struct Analysis<'a> {
    code: &'a Code,
    barred: &'a BTreeSet<Node>,
    findings: Findings,
    places: HashMap<Place, Flow>,
    /// Those whose bodies are looked into.
    functions: Vec<Node>,
    /// Those that have read a place before it last grew.
    stale: BTreeSet<Reader>,
    readers: HashMap<Place, BTreeSet<Reader>>,
    running: Reader,
    known_methods: HashMap<methods::Question, Vec<Node>>,
    /// How many expressions are open.
    depth: usize,
    frame: Frame,
    written: HashMap<Address, Rc<Written>>,
    macro_arguments: HashMap<Address, Rc<[syn::Expr]>>,
}

/// The function that is being gone over.
struct Frame {
    node: Option<Node>,
    scope: ScopeId,
    variables: Vec<(String, Address)>,
    imports: Imports,
    /// What a `return` leaves.
    returns_from: Option<Callee>,
    /// What the `break`s of the loops and blocks that are open have given.
    breaks: Flow,
    /// For each open closure, how many variables are outside it, and whether it reads an active one of those.
    closures: Vec<(usize, bool)>,
    is_generic: bool,
}

impl Frame {
    fn new(node: Option<Node>, scope: ScopeId) -> Frame {
        Frame {
            returns_from: node.clone().map(Callee::Function),
            node,
            scope,
            variables: Vec::new(),
            imports: Imports::new(),
            breaks: Flow::default(),
            closures: Vec::new(),
            is_generic: false,
        }
    }
}

impl Analysis<'_> {
    fn start(&mut self, start: &Start) {
        match *start {
            Start::Derivative(node) => self.enter(node),
            Start::Closure(closure, _, captures) => {
                for capture @ (name, written) in captures {
                    let flow = Flow {
                        types: written.types.clone(),
                        ..Flow::default()
                    };
                    self.declare(name.to_string(), address(capture), &flow);
                }
                if let Some(syn::Pat::Type(point)) = closure.inputs.first() {
                    let flow = self.entering(&point.ty, true);
                    self.grow(
                        Place::Parameter(Callee::Closure(address(closure)), 0),
                        &flow,
                    );
                }
                self.closure(closure);
            }
        }
    }

    fn enter(&mut self, node: &Node) {
        if !self.functions.contains(node) {
            self.stale.insert(Some(self.functions.len()));
            self.functions.push(node.clone());
        }
    }

    fn function(&mut self, node: &Node) {
        self.frame = Frame::new(Some(node.clone()), node.scope());
        match self.code.source(node) {
            Some(Source::Function(function)) => {
                let callee = Callee::Function(node.clone());
                self.frame.is_generic = self.code.summary(node).is_some_and(|it| it.has_open_types);
                if self.frame.is_generic && self.findings.active.contains_key(node) {
                    self.note_traits_of_floats(node);
                }
                for (index, param) in function.sig.inputs.iter().enumerate() {
                    let flow = self.read(&Place::Parameter(callee.clone(), index));
                    self.parameter(param, flow);
                }
                let result = function
                    .body
                    .as_ref()
                    .map(|it| self.block(it))
                    .unwrap_or_default();
                let result = match spelling::of_result(&function.sig) {
                    Some(ty) => self.typed(result, ty),
                    None => Flow::default(),
                };
                self.grow(Place::Result(callee), &result);
            }
            Some(Source::Derivative(derivative)) => {
                let arguments = derivative
                    .params
                    .iter()
                    .map(|it| self.entering(&it.ty, !it.activity.is_const()));
                let arguments = Vec::from_iter(arguments);
                if let Some(ty) = derivative
                    .output
                    .ty
                    .as_ref()
                    .filter(|_| derivative.output.active)
                {
                    let written = self.written(ty, self.frame.scope);
                    self.types_of(&written)
                        .into_iter()
                        .for_each(|it| self.carry(it, Activity::Maybe));
                }
                self.call_path(&derivative.primal.path, &arguments);
            }
            Some(Source::Rules(group)) => {
                let rules = group.rules.iter().map(|it| &it.body);
                for function in rules.chain([group.written()]).filter(|it| it.marked) {
                    for param in &function.sig.inputs {
                        self.parameter(param, Flow::with(Activity::Maybe));
                    }
                    function.body.iter().for_each(|it| drop(self.block(it)));
                }
            }
            _ => {}
        }
    }

    /// Active numbers must meet the bounds that floats meet, even where no method of those is called on one.
    fn note_traits_of_floats(&mut self, node: &Node) {
        let (mut pending, mut seen) = (Vec::from_iter(node.holder()), BTreeSet::new());
        pending.push(node.clone());
        while let Some(next) = pending.pop() {
            for &def in &self.code.interface(&next).defs {
                if def.data().kind != DefKind::Trait || !seen.insert(def) {
                    continue;
                }
                pending.push(Node::Item(def));
                for &block in self.code.impls(def).iter() {
                    match &block.data().subject {
                        Some(it) if builtins::is_float(it.last()) => {
                            _ = self.note_active(Node::Impl(block), Activity::Maybe)
                        }
                        Some(_) => {}
                        None => pending.push(Node::Impl(block)),
                    }
                }
            }
        }
    }

    /// The `World` of a `Point<f64, World>` holds nothing, and still needs a twin for the point to have one.
    fn note_tags(&mut self, named: &BTreeSet<DefId>) {
        let code = self.code;
        let is_generic = |def: &DefId| {
            def.data().is_data() && fields(*def, code).iter().any(|it| it.written.is_partial)
        };
        let is_tag = |def: &&DefId| def.data().is_data() && fields(**def, code).is_empty();
        for tag in named
            .iter()
            .filter(is_tag)
            .filter(|_| named.iter().any(is_generic))
        {
            self.note_active(Node::Item(*tag), Activity::Maybe);
        }
    }

    fn parameter(&mut self, param: &syn::FnArg, mut flow: Flow) {
        match param {
            syn::FnArg::Typed(typed) => {
                let flow = self.typed(flow, &typed.ty);
                self.bind(&typed.pat, &flow);
            }
            syn::FnArg::Receiver(receiver) => {
                let own = self.frame.node.as_ref().map(own_types).unwrap_or_default();
                let is_concrete = !self.frame.is_generic;
                flow.types.retain(|_| !is_concrete);
                flow.types.extend(own);
                self.declare("self".to_owned(), address(receiver), &flow);
            }
        }
    }

    /// An argument of the derivative. All the floats of an active one are active, at any depth.
    fn entering(&mut self, ty: &syn::Type, is_active: bool) -> Flow {
        let written = self.written(ty, self.frame.scope);
        let types = self.types_of(&written);
        if is_active {
            self.note_tags(&types);
        }
        let each = types.iter().map(|it| (*it, written.names_floats));
        let mut pending = Vec::from_iter(each.filter(|_| is_active));
        let mut seen = BTreeSet::new();
        while let Some((def, is_given_floats)) = pending.pop() {
            if seen.insert(def)
                && def.data().is_data()
                && holds_floats(def, self.code, is_given_floats, &mut Vec::new())
            {
                self.carry(def, Activity::Surely);
                for field in fields(def, self.code).iter().filter(|it| !it.is_passive) {
                    self.grow(
                        Place::Field(def, field.name.clone()),
                        &Flow::with(Activity::Surely),
                    );
                    let is_given_floats =
                        field.written.names_floats || field.written.is_partial && is_given_floats;
                    pending.extend(field.written.types.iter().map(|it| (*it, is_given_floats)));
                }
            }
        }
        Flow {
            types,
            ..Flow::with(if is_active {
                Activity::Surely
            } else {
                Activity::Passive
            })
        }
    }

    fn read(&mut self, place: &Place) -> Flow {
        self.readers
            .entry(place.clone())
            .or_default()
            .insert(self.running);
        self.places.get(place).cloned().unwrap_or_default()
    }

    fn grow(&mut self, place: Place, flow: &Flow) {
        if let (Place::Field(def, _), true) = (&place, flow.is_active()) {
            self.carry(*def, flow.activity);
        }
        let known = self.places.entry(place.clone()).or_default();
        if known != flow {
            let before = known.clone();
            known.join(flow);
            if *known != before {
                self.stale
                    .extend(self.readers.get(&place).into_iter().flatten());
            }
        }
    }

    /// Says whether that is news.
    fn note_active(&mut self, node: Node, activity: Activity) -> bool {
        self.code.open(node.scope().krate());
        self.findings
            .givers
            .insert((self.frame.node.clone(), node.clone()));
        let is_new = !self.findings.active.contains_key(&node);
        let known = self.findings.active.entry(node).or_default();
        *known = activity.max(*known);
        is_new
    }

    /// Notes that values of this type hold active floats. The language may then call its `impl` blocks unseen.
    fn carry(&mut self, def: DefId, activity: Activity) {
        let node = Node::Item(def);
        let is_carrier = def.data().is_data()
            && self.code.status(&node) != Status::Passive
            && holds_floats(def, self.code, true, &mut Vec::new());
        if !is_carrier || !self.note_active(node.clone(), activity) || self.barred.contains(&node) {
            return;
        }
        self.note_traits_of_floats(&node);
        fields(def, self.code)
            .iter()
            .for_each(|it| self.note_tags(&it.written.types));
        let value = Flow {
            types: [def].into(),
            ..Flow::with(Activity::Maybe)
        };
        for block in self.code.impls(def).iter() {
            let header = Header::of(*block);
            if header
                .outside_trait()
                .is_some_and(crate::builtins::is_called_unseen)
                && header.types.iter().all(|it| *it == def)
            {
                for name in self.code.member_names(Holder::Impl(*block)).iter() {
                    self.call_function(
                        &Node::Member(Holder::Impl(*block), name.clone()),
                        &[value.clone(), value.clone()],
                    );
                }
            }
        }
    }

    fn written(&mut self, ty: &syn::Type, scope: ScopeId) -> Rc<Written> {
        let known = self.written.entry(address(ty));
        known
            .or_insert_with(|| Rc::new(Written::of(ty, scope)))
            .clone()
    }

    fn types_of(&self, written: &Written) -> BTreeSet<DefId> {
        let own = self
            .frame
            .node
            .as_ref()
            .filter(|_| written.names_self)
            .map(own_types);
        written
            .types
            .iter()
            .copied()
            .chain(own.unwrap_or_default())
            .collect()
    }

    /// The value, now that it is known to have this type.
    fn typed(&mut self, mut flow: Flow, ty: &syn::Type) -> Flow {
        let written = self.written(ty, self.frame.scope);
        let types = self.types_of(&written);
        if flow.is_active() && !written.may_hold_floats(self.code) {
            flow = flow.at_most(Activity::Passive);
        }
        if std::mem::take(&mut flow.is_open) && flow.is_active() {
            types.iter().for_each(|it| self.carry(*it, Activity::Maybe));
        }

        if !written.is_partial && (!written.names_self || !self.frame.is_generic) {
            flow.types.clear();
        }
        if !written.is_partial && !written.lends && !written.names_self {
            flow.targets.clear();
        }
        for part in &mut flow.parts {
            part.types.extend(&types);
        }
        flow.types.extend(types);
        flow
    }
}

/// What `Self` may be in a member.
fn own_types(node: &Node) -> Vec<DefId> {
    match node {
        Node::Member(Holder::Impl(block), _) => Header::of(*block).subject.into_iter().collect(),
        _ => Vec::new(),
    }
}

pub(super) fn is_generic(function: &crate::front::model::Function) -> bool {
    crate::syntax::is_generic(&function.sig)
        || function.place.is_trait_declaration()
        || (function.all_generics().iter()).any(|it| it.type_params().next().is_some())
}
