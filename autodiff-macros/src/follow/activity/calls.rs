//! Calls by path, constructors, and what a call does to its callee.

use super::flow::{Activity, Callee, Flow, Place};
use super::{Analysis, Written, fields, own_types};
use crate::analysis::messages::{self, Message};
use crate::follow::node::{Holder, Node, without_aliases};
use crate::follow::source::{Source, Status};
use crate::follow::uses::spellings;
use crate::front::model::types;
use crate::names::{DefId, DefKind, Namespace, Path, Target};
use crate::{builtins, syntax};
use std::collections::BTreeSet;
use syn::{Expr, ExprPath};

impl Analysis<'_> {
    fn resolve(&self, path: &Path, namespace: Namespace) -> Target {
        let scope = self.frame.scope;
        let answers = spellings(path, &self.frame.imports, scope)
            .into_iter()
            .map(|it| scope.resolve(&it, namespace));
        let answer = answers.reduce(|first, next| {
            if first.target == Target::Unknown {
                next
            } else {
                first
            }
        });
        answer
            .filter(|it| !it.is_passive)
            .map_or(Target::Unknown, |it| it.target)
    }

    /// The struct or enum that a literal or a pattern names.
    pub(super) fn constructed(&self, path: &syn::Path) -> Option<DefId> {
        let path = Path::from(path);
        let def = match self.resolve(&path, Namespace::Types) {
            _ if path.first() == "Self" => {
                let node = self.frame.node.as_ref()?;
                self.associated_type(node, path.names.get(1))
                    .or_else(|| own_types(node).pop())?
            }
            Target::Def(def) | Target::Variant(def, _) => def,
            // A variant behind an alias.
            _ => self.resolve(&path.parent(), Namespace::Types).def()?,
        };
        without_aliases(def, 0).filter(|it| it.data().is_data())
    }

    /// What `Self::name` stands for, if the function's `impl` says.
    fn associated_type(&self, function: &Node, name: Option<&String>) -> Option<DefId> {
        let (name, Source::Impl(block)) = (name?, self.code.source(&function.holder()?)?) else {
            return None;
        };
        block.items.iter().find_map(|item| match item {
            syn::ImplItem::Type(syn::ImplItemType {
                ident,
                ty: syn::Type::Path(it),
                ..
            }) if ident == name => self.frame.scope.type_at(&it.path).def(),
            _ => None,
        })
    }

    pub(super) fn construct(&mut self, def: Option<DefId>, parts: Vec<(String, Flow)>) -> Flow {
        let mut kept = Vec::new();
        let Some(def) = def else {
            return Flow::holding(&Vec::from_iter(parts.into_iter().map(|it| it.1)));
        };
        let all = fields(def, self.code);
        for (name, mut flow) in parts {
            let mut namesakes = all.iter().filter(|it| it.name == name && !it.is_passive);
            if !namesakes.any(|it| !flow.is_active() || it.written.may_hold_floats(self.code)) {
                flow = flow.at_most(Activity::Passive);
            }
            if std::mem::take(&mut flow.is_open) && flow.is_active() {
                let types = all
                    .iter()
                    .filter(|it| it.name == name)
                    .flat_map(|it| &it.written.types);
                types.for_each(|it| self.carry(*it, Activity::Maybe));
            }
            self.grow(Place::Field(def, name), &flow);
            kept.push(flow);
        }
        let held = Flow::holding(&kept);
        let is_generic = all.iter().any(|it| it.written.is_partial);
        Flow {
            types: held
                .types
                .into_iter()
                .filter(|_| is_generic)
                .chain([def])
                .collect(),
            targets: held.targets,
            ..Flow::with(held.activity)
        }
    }

    /// A constant, a variant, or a function that is not called here.
    pub(super) fn named(&mut self, path: &ExprPath) -> Flow {
        let mut flow = Flow::default();
        flow.types.extend(self.constructed(&path.path));
        for node in self.meanings(path, &Flow::default()) {
            match self.code.source(&node) {
                Some(source) if source.signature().is_some() => {
                    _ = flow.callees.insert(Callee::Function(node))
                }
                _ => {
                    let named = self.code.interface(&node).defs.clone();
                    flow.types.extend(
                        named
                            .into_iter()
                            .filter_map(|it| without_aliases(it, 0))
                            .chain(own_types(&node)),
                    );
                    // It may be a table of functions.
                    if self.code.interface(&node).words.contains("fn") {
                        let functions = self
                            .code
                            .uses(&node)
                            .defs
                            .clone()
                            .into_iter()
                            .map(Node::Item);
                        flow.callees.extend(
                            functions
                                .filter(Node::is_function_or_member)
                                .map(Callee::Function),
                        );
                    }
                }
            }
        }
        flow
    }

    /// The functions and constants that a path may name. `arguments` covers them all.
    fn meanings(&mut self, expr: &ExprPath, arguments: &Flow) -> Vec<Node> {
        let (path, given) = (Path::from(&expr.path), &arguments.types);
        let (name, mut owners) = (path.last().to_owned(), BTreeSet::new());
        if let Some(qself) = &expr.qself {
            let written = self.written(&qself.ty, self.frame.scope);
            owners = self.types_of(&written);
        } else if let Target::Def(def) = self.resolve(&path, Namespace::Values) {
            return Vec::from_iter((!def.data().is_data()).then_some(Node::Item(def)));
        } else if path.names.len() == 1 {
            return Vec::new();
        }
        let (owner, is_self) = (path.clone().parent(), path.first() == "Self");
        let is_open = match self.resolve(&owner, Namespace::Types) {
            _ if is_self => {
                owners.extend(self.frame.node.iter().flat_map(own_types));
                owners.is_empty()
            }
            Target::Def(def) if def.data().kind == DefKind::Trait => {
                owners.extend(given);
                return self.trait_methods(def, &name, &owners);
            }
            Target::Def(def) => {
                owners.extend(without_aliases(def, 0));
                false
            }
            Target::Module(_) if expr.qself.is_none() => return Vec::new(),
            // A parameter or a trait from outside, whose type the arguments may show.
            _ => owners.is_empty(),
        };
        if is_open {
            owners.extend(given);
        }
        self.methods(&name, &owners, arguments, is_open && self.frame.is_generic)
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Flow {
        let arguments = self.each(&call.args);
        if Message::of_function(self.frame.scope, call).is_some() {
            return self.message(&arguments);
        }
        match syntax::ungrouped(&call.func) {
            Expr::Path(path) if path.qself.is_some() || self.variable(&path.path).is_none() => {
                self.call_path(path, &arguments)
            }
            other => {
                let function = self.expr(other);
                self.call_value(&function, &arguments)
            }
        }
    }

    pub(super) fn call_path(&mut self, path: &ExprPath, arguments: &[Flow]) -> Flow {
        let name = syntax::last_name(&path.path);
        let meanings = self.meanings(path, &Flow::any(arguments));
        if meanings.iter().any(|it| {
            self.code
                .source(it)
                .is_some_and(|it| it.signature().is_none())
        }) {
            let function = self.named(path);
            return self.call_value(&function, arguments);
        } else if !meanings.is_empty() {
            return self.call_any(&meanings, arguments);
        } else if syntax::is_capitalised(&name) {
            let parts = arguments
                .iter()
                .enumerate()
                .map(|(index, it)| (index.to_string(), it.clone()));
            return self.construct(self.constructed(&path.path), parts.collect());
        }
        let outside = match self.resolve(&(&path.path).into(), Namespace::Values) {
            Target::Outside(path) => path,
            _ => syntax::names(&path.path),
        };
        let is_float_method = builtins::method(&name)
            .is_some_and(|it| matches!(it, builtins::Method::Smooth | builtins::Method::Combines));
        let mut result = match &*outside[outside.len() - 1] {
            "detach" | "zeros_like" => Flow::any(arguments).computed().at_most(Activity::Passive),
            "zip" => Flow::tuple(arguments.to_vec()),
            _ if is_float_method => Flow::any(arguments).computed(),
            _ => self.unseen_call(arguments, true),
        };
        // A derive or a library makes one of these.
        let owner = self.constructed(&path.path);
        result.types.extend(owner);
        result.is_open |= matches!(&*name, "from" | "from_iter" | "default" | "try_from");
        result
    }

    /// A call of MPI. What it receives may be active, whatever this rank holds.
    pub(super) fn message(&mut self, arguments: &[Flow]) -> Flow {
        let received = Flow::with(Activity::Maybe);
        self.store(&Flow::any(arguments).targets, &received);
        received
    }

    /// A call whose callee is not read. It may pass any argument to any function among them.
    pub(super) fn unseen_call(&mut self, arguments: &[Flow], may_write: bool) -> Flow {
        let (functions, values): (Vec<_>, Vec<_>) = arguments
            .iter()
            .cloned()
            .partition(|it| !it.callees.is_empty());
        let mut result = Flow::holding(&values).at_most(Activity::Maybe);
        for function in &functions {
            let given = self.call_value(function, &vec![result.clone(); 3]);
            result.join(&Flow::any([&given, function]).at_most(Activity::Maybe));
        }
        if may_write {
            self.store(&result.targets, &result);
        }
        result
    }

    pub(super) fn call_value(&mut self, function: &Flow, arguments: &[Flow]) -> Flow {
        if function.callees.is_empty() {
            return Flow::any(arguments.iter().chain([function])).at_most(Activity::Maybe);
        }
        let results = function.callees.iter().map(|callee| match callee {
            Callee::Function(node) => self.call_function(node, arguments).at_most(Activity::Maybe),
            Callee::Closure(_) => {
                self.pass(callee, arguments.iter().cloned());
                let most = Flow::any(arguments.iter().chain([function])).activity;
                self.read(&Place::Result(callee.clone())).at_most(most)
            }
        });
        Flow::any(&Vec::from_iter(results))
    }

    fn pass(&mut self, callee: &Callee, arguments: impl Iterator<Item = Flow>) {
        for (index, argument) in arguments.enumerate() {
            self.grow(Place::Parameter(callee.clone(), index), &argument);
        }
    }

    /// A call of one of these functions.
    pub(super) fn call_any(&mut self, functions: &[Node], arguments: &[Flow]) -> Flow {
        let most = if functions.len() == 1 {
            Activity::Surely
        } else {
            Activity::Maybe
        };
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.clone().at_most(most)));
        self.findings
            .called
            .extend(functions.iter().filter(|_| functions.len() == 1).cloned());
        Flow::any(&Vec::from_iter(
            functions
                .iter()
                .map(|it| self.call_function(it, &arguments)),
        ))
    }

    pub(super) fn call_function(&mut self, node: &Node, arguments: &[Flow]) -> Flow {
        let Some(source) = self.code.source(node) else {
            return Flow::any(arguments).at_most(Activity::Maybe);
        };
        let Some(signature) = source.signature() else {
            return Flow::default();
        };
        let is_generic = self.code.summary(node).is_some_and(|it| it.has_open_types)
            || !matches!(source, Source::Function(_));
        let arguments = Vec::from_iter(std::iter::zip(&signature.inputs, arguments).enumerate().map(|(index, (param, argument))| {
            let is_passive = matches!(&source, Source::Function(it) if it.passive_params[index]);
            let is_plain = argument.is_active()
                && (is_passive || matches!(param, syn::FnArg::Typed(it) if !self.written(&it.ty, node.scope()).may_hold_floats(self.code)));
            let mut argument = argument.clone().at_most(if is_plain { Activity::Passive } else { Activity::Surely });
let is_open = match param {
syn::FnArg::Typed(it) => self.written(&it.ty, node.scope()).is_partial,
syn::FnArg::Receiver(_) => false,
};
// The callee goes by its own types, so more of them would only make it run again.
if !is_open && !is_generic {
argument.types.clear();
argument.parts.iter_mut().for_each(|it| it.types.clear());
}
argument
        }));
        let (mut given, status) = (Flow::any(&arguments), self.code.status(node));
        if messages::is_in_use() && node.definition().is_some_and(messages::communicates) {
            given.activity = given.activity.max(Activity::Maybe);
        }
        // Generic code may ask it for a number of its own type, as in `cast(0.5)` or `Zero::zero()`.
        let is_in_generic_code = self.frame.is_generic
            && self
                .frame
                .node
                .as_ref()
                .is_some_and(|it| self.findings.active.contains_key(it));
        let makes_a_number = is_in_generic_code && has_open_result(node, signature);
        if (given.is_active() || makes_a_number) && status != Status::Passive {
            self.note_active(node.clone(), given.activity.max(Activity::Maybe));
        }
        let (callee, is_barred) = (Callee::Function(node.clone()), self.barred.contains(node));
        let is_entered = status == Status::Marked
            || status == Status::Unmarked && (given.is_active() || makes_a_number) && !is_barred;
        if is_entered {
            self.enter(node);
            self.pass(&callee, arguments.iter().cloned());
        }
        let mut result = match &source {
            Source::Function(it) if is_entered && it.body.is_some() => {
                self.read(&Place::Result(callee)).at_most(given.activity)
            }
            Source::Function(_) | Source::Foreign(_) if !is_entered => Flow::default(),
            _ => self.unseen_call(&arguments, true).computed(),
        };
        let written = types::of_result(signature)
            .map(|ty| self.written(ty, node.scope()))
            .unwrap_or_default();
        self.add_result_types(&mut result, &written, node, &given);
        result
    }

    fn add_result_types(&self, result: &mut Flow, written: &Written, node: &Node, given: &Flow) {
        let mut types = written.types.clone();
        if written.names_self || written.is_partial {
            types.extend(own_types(node));
        }
        if written.is_partial || written.names_self && own_types(node).is_empty() {
            types.extend(&given.types);
            // An associated type is in the header.
            if let Node::Member(Holder::Impl(block), _) = node {
                types.extend(
                    self.code
                        .interface(&Node::Impl(*block))
                        .defs
                        .iter()
                        .filter(|it| it.data().is_data()),
                );
            }
        }
        for part in &mut result.parts {
            part.types.extend(&types);
        }
        result.types.extend(types);
    }
}

/// Whether its result is a type that its caller chooses, and that no argument shows.
fn has_open_result(node: &Node, signature: &syn::Signature) -> bool {
    let Some(result) = types::of_result(signature).map(syntax::text) else {
        return false;
    };
    let is_for_numbers = matches!(node, Node::Member(Holder::Impl(block), _)
        if block.data().subject.as_ref().is_some_and(|it| builtins::is_float(it.last())));
    let is_open = signature
        .generics
        .type_params()
        .any(|it| it.ident == result)
        || is_for_numbers && (result == "Self" || builtins::is_float(&result));
    is_open && !syntax::mentions(&signature.inputs, |it| it == result || it == "self")
}
