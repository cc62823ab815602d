//! Method calls and operators.

use super::Analysis;
use super::flow::{Activity, Flow};
use crate::analysis::messages::Message;
use crate::builtins::{self, Method, Property};
use crate::follow::node::{Header, Holder, Node};
use crate::follow::uses::traits_behind;
use crate::front::model::types;
use crate::names::{DefId, DefKind, ImplId};
use crate::syntax::{push_if_new, word_set};
use std::collections::BTreeSet;
use syn::ext::IdentExt;

type Types = BTreeSet<DefId>;

/// All on which the members that a call may mean depend.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question {
    name: String,
    owners: Types,
    given: Types,
    open_crates: usize,
}

impl Analysis<'_> {
    /// The members of this name that one of the `owners` has, or a type that is not read.
    ///
    /// `operands` covers them all. If the owner `is_unknown`, every `impl` of a trait counts.
    pub(super) fn methods(
        &mut self,
        name: &str,
        owners: &Types,
        operands: &Flow,
        is_unknown: bool,
    ) -> Vec<Node> {
        let given: &Types = &owners.union(&operands.types).copied().collect();
        if operands.is_active() {
            given.iter().for_each(|it| self.code.open(it.krate()));
        }
        let mut found = self.methods_of_types(name, owners, given);
        // A float's own method wins over a trait's, unless the code does not know that it has a float.
        if builtins::method(name).is_some() && !self.frame.is_generic
            || !found.is_empty() && !is_unknown && !self.frame.is_generic
        {
            return found;
        }
        for def in self.traits_in_scope(name) {
            if operands.is_active() {
                self.code.open(def.krate());
            }
            for block in self
                .code
                .impls(def)
                .iter()
                .filter(|it| is_unknown || fits(**it, owners, given))
            {
                self.add_method(*block, name, &mut found);
            }
        }
        found
    }

    /// The members of this name in the blocks that name one of the `given` types.
    fn methods_of_types(&mut self, name: &str, owners: &Types, given: &Types) -> Vec<Node> {
        let question = Question {
            name: name.to_owned(),
            owners: owners.clone(),
            given: given.clone(),
            open_crates: self.code.open_crates().len(),
        };
        if let Some(known) = self.known_methods.get(&question) {
            return known.clone();
        }
        let mut found = Vec::new();
        for def in given {
            let is_object = def.data().kind == DefKind::Trait && owners.contains(def);
            for block in self
                .code
                .impls(*def)
                .iter()
                .filter(|it| is_object || fits(**it, owners, given))
            {
                self.add_method(*block, name, &mut found);
            }
        }
        self.known_methods.insert(question, found.clone());
        found
    }

    pub(super) fn trait_methods(&mut self, def: DefId, name: &str, given: &Types) -> Vec<Node> {
        self.code.open(def.krate());
        let mut found = Vec::new();
        for block in self
            .code
            .impls(def)
            .iter()
            .filter(|it| given.is_empty() || given.contains(&def) || fits(**it, given, given))
        {
            self.add_method(*block, name, &mut found);
        }
        found
    }

    /// Those with a member of this name that an import or a bound brings.
    fn traits_in_scope(&self, name: &str) -> Types {
        let mut traits = self.code.sight(self.frame.scope).traits.clone();
        if let Some(node) = &self.frame.node {
            let holder = node.holder().map(|it| self.code.interface(&it));
            traits.extend(
                self.code
                    .uses(node)
                    .defs
                    .iter()
                    .chain(holder.iter().flat_map(|it| &it.defs)),
            );
        }
        traits.extend(
            self.frame
                .imports
                .iter()
                .filter_map(|it| self.frame.scope.type_at(it.1.clone()).def()),
        );
        let globs = self.frame.imports.iter().filter(|it| it.0.is_none());
        traits.extend(traits_behind(
            globs.map(|it| it.1.clone()),
            self.frame.scope,
        ));
        traits.retain(|it| it.data().kind == DefKind::Trait);
        if self.frame.is_generic {
            let supertraits = traits
                .iter()
                .flat_map(|it| self.code.interface(&Node::Item(*it)).defs.clone());
            traits.extend(Vec::from_iter(
                supertraits.filter(|it| it.data().kind == DefKind::Trait),
            ));
        }
        traits.retain(|it| self.code.member(Holder::Trait(*it), name).is_some());
        traits
    }

    /// The block's own member, or else the one that its trait provides.
    fn add_method(&self, block: ImplId, name: &str, found: &mut Vec<Node>) {
        let provided = || {
            self.code
                .member(Holder::Trait(Header::of(block).read_trait()?), name)
        };
        if let Some(member) = self
            .code
            .member(Holder::Impl(block), name)
            .or_else(provided)
        {
            push_if_new(found, member);
        }
    }

    /// The result, if an operand's type has the operator.
    pub(super) fn operator(&mut self, name: &str, operands: &[Flow]) -> Option<Flow> {
        let given = Flow::any(operands);
        if given.types.is_empty() {
            return None;
        }
        if given.is_active() {
            given.types.iter().for_each(|it| self.code.open(it.krate()));
        }
        let mut found = self.methods_of_types(name, &operands[0].types, &given.types);
        found.retain(|it| matches!(it, Node::Member(Holder::Impl(_), _)));
        let is_none = found.is_empty();
        // The operands may be floats from a container of those types.
        let result = Flow::any([
            &self.call_any(&found, operands),
            &Flow::with(given.activity.min(Activity::Maybe)),
        ]);
        (!is_none).then_some(result)
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Flow {
        let name = call.method.unraw().to_string();
        let target = self.target(&call.receiver);
        // Only the receiver's own references are written through, unless the method borrows it uniquely.
        let receiver = match &*call.receiver {
            syn::Expr::Path(_) | syn::Expr::Field(_) | syn::Expr::Index(_)
                if !is_changing(&name) =>
            {
                Flow {
                    targets: BTreeSet::new(),
                    ..target.clone()
                }
            }
            _ => target.clone(),
        };
        let mut operands = [vec![receiver], self.each(&call.args)].concat();
        if Message::of_method(self.frame.scope, call).is_some() {
            return self.message(&operands[1..]);
        }
        let given = Flow::any(&operands);
        let owners = self.with_dereferenced(&operands[0].types);

        let mut found = match given.is_active() || !owners.is_empty() {
            true => self.methods(&name, &owners, &given, false),
            false => Vec::new(),
        };
        let takes_them = |node: &Node| {
            let source = self.code.source(node);
            source
                .as_ref()
                .and_then(|it| it.signature())
                .is_some_and(|it| it.receiver().is_some() && it.inputs.len() == operands.len())
        };
        found.retain(takes_them);
        if found.is_empty() && builtins::method(&name).is_none() && self.frame.node.is_none() {
            found = self.methods_of_captures(&name, &given);
        }
        if word_set!("add div mul neg rem sub").contains(&name)
            && operands.len() <= 2
            && (found.is_empty() || owners.is_empty())
        {
            return self
                .operator(&name, &operands)
                .unwrap_or_else(|| given.computed());
        }
        let standard = (found.is_empty() || builtins::method(&name).is_some())
            .then(|| self.standard_method(call, &name, &operands, &target));
        let writes = |node: &Node| {
            self.code
                .source(node)
                .as_ref()
                .and_then(|it| it.signature()?.inputs.first())
                .is_some_and(types::is_written_to)
        };
        if found.iter().any(writes) {
            operands[0] = target;
        }
        if standard.is_some() {
            operands = Vec::from_iter(operands.into_iter().map(|it| it.at_most(Activity::Maybe)));
        }
        self.note_defaults(&found, &owners, &given);
        let was_called = found.iter().all(|it| self.findings.called.contains(it));
        let own = self.call_any(&found, &operands);
        if let ([only], true) = (&found[..], standard.is_some() && !was_called) {
            self.findings.called.remove(only);
        }
        Flow::any(standard.iter().chain([&own]))
    }

    /// A type whose trait's provided method takes active values needs a twin, to have that method's twin.
    fn note_defaults(&mut self, found: &[Node], owners: &Types, given: &Flow) {
        for node in found.iter().filter(|_| given.is_active()) {
            if let Node::Member(Holder::Trait(def), _) = node {
                let blocks = self.code.impls(*def);
                for block in blocks
                    .iter()
                    .filter(|it| owners.contains(def) || fits(**it, owners, owners))
                {
                    self.note_active(Node::Impl(*block), Activity::Maybe);
                }
            }
        }
    }

    /// The type of a variable that a call-site macro's closure captures may not be known.
    fn methods_of_captures(&self, name: &str, given: &Flow) -> Vec<Node> {
        let all = crate::names::members_named(name, DefKind::Function)
            .into_iter()
            .filter(|_| given.is_active());
        let blocks = all.filter_map(|def| match def.data().owner {
            crate::names::Owner::Impl(block) => self.code.member(Holder::Impl(block), name),
            _ => None,
        });
        let all = Vec::from_iter(blocks);
        // The types that are imported here are the likeliest. A wrong guess does not compile.
        let is_imported = |node: &&Node| {
            let own = super::own_types(node);
            own.iter()
                .any(|it| self.frame.scope.type_at(it.data().name.as_str()).def() == Some(*it))
        };
        match Vec::from_iter(all.iter().filter(is_imported).cloned()) {
            imported if imported.is_empty() => all,
            imported => imported,
        }
    }

    fn standard_method(
        &mut self,
        call: &syn::ExprMethodCall,
        name: &str,
        operands: &[Flow],
        target: &Flow,
    ) -> Flow {
        let (receiver, arguments) = (&operands[0], &operands[1..]);
        let items = Flow::any(
            self.operator("next", &operands[..1])
                .iter()
                .chain([receiver]),
        );
        let tests = word_set!(
            "all any contains contains_key eq ne lt le gt ge cmp partial_cmp total_cmp position rposition is_some_and"
        );
        let maps = word_set!("map filter_map flat_map find_map map_while and_then then");
        let keeps = word_set!(
            "unwrap expect filter take_while skip_while inspect peekable next nth get find flatten by_ref ok ok_or floor ceil"
        );
        match (builtins::method(name), arguments) {
            (_, [other]) if name == "zip" => Flow::tuple(vec![items, other.clone()]),
            (_, []) if name == "enumerate" => Flow::tuple(vec![Flow::default(), items]),
            (_, [function])
                if !function.callees.is_empty()
                    && (maps.contains(name) || name.ends_with("for_each")) =>
            {
                self.call_value(function, &[items])
            }
            (_, [first, function]) if name.ends_with("fold") || name == "scan" => {
                let state = self.call_value(function, &[first.clone(), items.clone()]);
                Flow::any([
                    first,
                    &self.call_value(function, &[state.at_most(Activity::Maybe), items]),
                ])
            }
            (Some(Method::Counts), _) => Flow::default(),
            (Some(Method::Smooth), _) => Flow::with(receiver.activity),
            (Some(Method::Combines), _) => Flow::any(operands).computed(),
            (Some(Method::Infers), _) => {
                let open = Flow {
                    is_open: true,
                    targets: BTreeSet::new(),
                    ..items
                };
                match call.turbofish.iter().flat_map(|it| &it.args).next() {
                    Some(syn::GenericArgument::Type(ty)) => self.typed(open, ty),
                    _ => open,
                }
            }
            (kind, _)
                if kind == Some(Method::Views) || keeps.contains(name) || tests.contains(name) =>
            {
                for function in arguments.iter().filter(|it| !it.callees.is_empty()) {
                    self.call_value(function, std::slice::from_ref(&items));
                }
                if tests.contains(name) {
                    Flow::default()
                } else {
                    items
                }
            }
            (kind, _) => {
                let result = self.unseen_call(&[&[items], arguments].concat(), false);
                if kind.is_none() || is_changing(name) {
                    let value = Flow::any(
                        arguments
                            .iter()
                            .map(|it| if it.callees.is_empty() { it } else { &result }),
                    );
                    self.store(&target.targets, &value);
                    self.store(&Flow::any(arguments).targets, &result);
                }
                result
            }
        }
    }
}

/// Whether the block may be for one of the `owners`. One whose subject is not read may be for any value.
fn fits(block: ImplId, owners: &Types, given: &Types) -> bool {
    let header = Header::of(block);
    let is_for_integers = || {
        block
            .data()
            .subject
            .as_ref()
            .is_some_and(|it| builtins::is_primitive(it.last()))
    };
    match header.subject {
        Some(subject) => {
            owners.contains(&subject)
                && (header.outside_trait().is_none()
                    || header.types.iter().all(|it| given.contains(it)))
        }
        None => !is_for_integers() && header.types.iter().all(|it| given.contains(it)),
    }
}

/// Whether the standard method of this name changes its receiver, or lends it to be changed.
fn is_changing(name: &str) -> bool {
    name.contains("_mut")
        || word_set!("entry set replace").contains(name)
        || [
            Property::ChangesList,
            Property::ChangesOption,
            Property::Stores,
        ]
        .iter()
        .any(|it| it.holds_for(name))
}
