//! Which marked items get twins.
//!
//! A mark on a module or a block covers much that no derivative calls. That gets no twin, so it costs
//! nothing and cannot break the build. Every macro call in the crate comes to the same answer, from
//! the crate's source. A derivative that needs a twin which was left out follows the code by a copy.

use super::activity::fields;
use super::code::Code;
use super::node::{Header, Holder, Node};
use super::plan::{Plan, Root};
use super::reach::Reach;
use super::source::{Source, Status};
use super::uses::Uses;
use crate::front::model::Item;
use crate::front::parse::{ATTRIBUTES, depth};
use crate::names::{CrateId, DefId, DefKind, ItemId, Macro, Owner, ScopeId};
use crate::syntax::{self, is_punct, word_set};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::rc::Rc;
use syn::visit_mut::VisitMut;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twin {
    Whole,
    /// It gives active values to unmarked code, so derivatives copy it. Its twin has only a signature.
    Stub,
    Absent,
}

/// The module, the `impl` or trait, and the name. Macros make items that have no id.
type Key = (ScopeId, String, String);

#[derive(Default)]
struct Twins {
    reached: HashSet<Key>,
    stubs: HashSet<Key>,
    /// The marked modules and blocks of which only what is reached has twins.
    pruned: HashSet<ItemId>,
}

/// The twin of what is called `name` in this scope and `container`. `unit` is any item of the macro call that marks it.
pub fn twin_of(unit: Option<ItemId>, scope: ScopeId, container: &str, name: &str) -> Twin {
    let Some(unit) = unit.filter(|_| scope.is_placed() && !scope.is_in_body()) else {
        return Twin::Whole;
    };
    let twins = match scope.is_below_a_block() {
        true => unit
            .outermost()
            .scope()
            .holder()
            .remembered(|it| Rc::new(Twins::in_block(it))),
        false => scope.krate().remembered(|it| Rc::new(Twins::of(it))),
    };
    let key = (
        scope.holder(),
        container.to_owned(),
        name.trim_start_matches("r#").to_owned(),
    );
    match twins.stubs.contains(&key) {
        true => Twin::Stub,
        false if twins.reached.contains(&key) || !twins.pruned.contains(&unit.outermost()) => {
            Twin::Whole
        }
        false => Twin::Absent,
    }
}

/// What [`twin_of`] calls an `impl`.
pub fn container_name(block: &syn::ItemImpl) -> String {
    let (trait_, subject) = (block.trait_.as_ref().map(|it| &it.0), &block.self_ty);
    let mut words = syntax::words(quote!(impl #trait_ #subject));
    words.sort();
    words.join(" ")
}

fn key(code: &Code, node: &Node) -> Key {
    let container = |holder: Holder| match holder {
        Holder::Trait(def) => def.data().name.clone(),
        Holder::Impl(block) => {
            #[derive(Clone)]
            struct Name(String);
            let name = |block| match code.source(&Node::Impl(block)) {
                Some(Source::Impl(it)) => Name(container_name(&it)),
                _ => Name(String::new()),
            };
            block.remembered(name).0
        }
    };
    let (container, name) = match node {
        Node::Item(def) => (String::new(), def.data().name.clone()),
        Node::Impl(block) => (container(Holder::Impl(*block)), String::new()),
        Node::Member(holder, name) => (container(*holder), name.clone()),
    };
    (node.scope().holder(), container, name)
}

pub(super) fn is_whole(code: &Code, node: &Node) -> bool {
    let (scope, container, name) = key(code, node);
    twin_of(Some(node.item_id()), scope, &container, &name) == Twin::Whole
}

fn is_call_site_macro(word: &str) -> bool {
    word_set!("check_derivative gradient hessian jacobian record sparse_hessian sparse_jacobian")
        .contains(word)
}

pub(super) fn is_ours(word: &str) -> bool {
    ATTRIBUTES.contains(&word) || is_call_site_macro(word)
}

impl Twins {
    /// A block holds little, so nothing in it is left out.
    fn in_block(scope: ScopeId) -> Twins {
        let (krate, code) = (scope.krate(), Rc::new(Code::new(scope)));
        let mut survey = Survey {
            krate,
            code,
            reach: None,
            stubs: HashSet::new(),
        };
        scope
            .marked_items_in_blocks()
            .into_iter()
            .for_each(|it| survey.unit(it));
        Twins {
            stubs: survey.stubs,
            ..Twins::default()
        }
    }

    fn of(krate: CrateId) -> Twins {
        let code = Rc::new(Code::new(krate.root()));
        let units = krate.items_mentioning(is_ours);
        let in_bulk = Vec::from_iter(
            units
                .iter()
                .copied()
                .filter(|it| it.is_in_marked_code() && it.is_marked_in_bulk()),
        );
        let mut survey = Survey {
            krate,
            reach: (!in_bulk.is_empty()).then(|| Reach::new(code.clone())),
            code,
            stubs: HashSet::new(),
        };
        units.iter().for_each(|it| survey.unit(*it));
        survey.macro_calls(&units);
        let mut twins = Twins::default();
        if let Some(reach) = &mut survey.reach {
            reach.settle();
            let used = HashSet::<ItemId>::from_iter(
                reach
                    .nodes
                    .iter()
                    .filter(|it| it.is_function_or_member())
                    .map(|it| it.item_id().outermost()),
            );
            // What a library does not use itself is marked for other crates.
            let (pruned, for_others): (Vec<_>, Vec<_>) = in_bulk
                .into_iter()
                .partition(|it| used.contains(it) || !krate.is_library());
            for_others.iter().for_each(|it| survey.keep_whole(*it));
            twins.pruned = pruned.into_iter().collect();
            twins.reached = survey.reached();
        }
        twins.stubs = survey.stubs;
        twins
    }
}

/// Goes over all that may ask for a derivative in a crate.
struct Survey {
    krate: CrateId,
    code: Rc<Code>,
    /// Absent if nothing is marked in bulk.
    reach: Option<Reach>,
    stubs: HashSet<Key>,
}

impl Survey {
    fn unit(&mut self, unit: ItemId) {
        if !unit.is_in_marked_code() {
            return self.plain_code(unit.tokens(), unit.scope());
        }
        let is_single = !unit.is_marked_in_bulk();
        for item in unit.neighbours().iter() {
            let scope = ItemId::of(item).map_or(unit.scope(), ItemId::scope);
            match item {
                Item::Derivative(derivative) => {
                    let is_generic = derivative.place.is_trait_declaration()
                        || derivative
                            .place
                            .owner
                            .iter()
                            .any(|it| it.generics.type_params().next().is_some())
                        || derivative.signature.generics.type_params().next().is_some()
                        || syntax::mentions(&derivative.signature.inputs, |it| it == "impl");
                    self.by_name(if is_generic {
                        self.krate.type_names()
                    } else {
                        Vec::new()
                    });
                    let pointed = derivative
                        .params
                        .iter()
                        .flat_map(|it| super::pointers::targets(scope, &it.ty));
                    self.by_name(pointed.map(|it| it.data().name.clone()).collect());
                    Root::derivative(derivative, scope)
                        .into_iter()
                        .for_each(|it| self.root(it));
                }
                Item::Rules(group) => self.words_of(Source::Rules(group.clone()).whole(), scope),
                Item::Function(it)
                    if !it.marked
                        || it
                            .body
                            .iter()
                            .flat_map(|it| &it.stmts)
                            .any(|it| matches!(it, syn::Stmt::Item(_))) =>
                {
                    self.plain_code(it.to_token_stream(), scope);
                }
                Item::Other(it)
                    if matches!(
                        it.syntax,
                        syn::Item::Impl(_) | syn::Item::Macro(_) | syn::Item::Trait(_)
                    ) =>
                {
                    self.plain_code(it.syntax.to_token_stream(), scope)
                }
                _ => {}
            }
        }
        match unit.item() {
            _ if !is_single => self.by_name(unit.names_marked_singly()),
            Some(Item::Function(function)) => {
                let own = unit.scope().own_name(
                    &syn::ext::IdentExt::unraw(&function.sig.ident).to_string(),
                    crate::names::Namespace::Values,
                );
                let own = own
                    .and_then(|it| it.target.def())
                    .filter(|_| function.marked);
                self.reach
                    .iter_mut()
                    .zip(own)
                    .for_each(|(reach, own)| reach.add(Node::Item(own)));
            }
            _ => self.keep_whole(unit),
        }
    }

    fn root(&mut self, root: Root) {
        if let (Some(reach), Some(entry)) = (&mut self.reach, root.entry()) {
            reach.enter(entry);
        }
        let krate = self.krate;
        let plan = Plan::given(root, &|code, node| {
            node.scope().krate() == krate || is_whole(code, node)
        });
        let givers = plan
            .iter()
            .flat_map(Plan::givers)
            .filter(|it| it.scope().krate() == krate && it.is_function_or_member());
        self.stubs.extend(givers.map(|it| key(&self.code, it)));
    }

    fn keep_whole(&mut self, unit: ItemId) {
        if self.reach.is_some() {
            self.words_of(unit.tokens(), unit.scope());
        }
    }

    /// Code that has no twin itself, and may hold call-site macros or marked items.
    fn plain_code(&mut self, tokens: TokenStream, scope: ScopeId) {
        let words = syntax::words(tokens.clone());
        if !words.iter().any(|it| is_ours(it)) {
            return;
        }
        let changes_names = words
            .iter()
            .any(|it| word_set!("macro_rules mod use").contains(it));
        let mut calls = Vec::new();
        note_call_sites(tokens.clone(), &mut calls);
        for arguments in calls {
            let parse = |input: syn::parse::ParseStream| {
                Ok((
                    input.parse::<syn::ExprClosure>()?,
                    input.parse::<TokenStream>()?,
                )
                    .0)
            };
            let mut closure = depth::check_nesting(arguments.clone())
                .and_then(|()| syn::parse::Parser::parse2(parse, arguments.clone()))
                .ok();
            if let Some(it) = &mut closure
                && depth::flatten(|cutter| cutter.visit_expr_closure_mut(it)).is_err()
            {
                // The macro call reports it. Even dropping it could overflow the stack.
                std::mem::forget(closure);
                continue;
            }
            closure
                .and_then(|it| Root::closure(&it, scope))
                .into_iter()
                .for_each(|it| self.root(it));
            match &mut self.reach {
                // A variable here must not bring in a function of its name from some other module.
                Some(reach) if !changes_names && !arguments.to_string().contains('!') => {
                    reach.note(&Uses::of(arguments.clone(), scope), scope);
                    let is_free_function =
                        |it: DefId| it.data().kind == DefKind::Function && !it.data().is_member();
                    let mut names = syntax::words(arguments);
                    names.retain(|it| !self.krate.named(it).into_iter().all(is_free_function));
                    self.by_name(names);
                }
                _ => self.words_of(arguments, scope),
            }
        }
        if words
            .iter()
            .any(|it| ATTRIBUTES.contains(&it.as_str()) || it == "macro_rules")
        {
            return self.words_of(tokens, scope);
        }
        // A closure may capture what any of these gives.
        if let Some(reach) = &mut self.reach {
            for def in words.iter().flat_map(|it| self.krate.named(it)) {
                match (Node::of(def), def.data().kind.clone()) {
                    (Some(node), DefKind::Function | DefKind::Constant) => {
                        reach.note_interface(&self.code.interface(&node))
                    }
                    (Some(node), DefKind::Struct { .. } | DefKind::Enum(_) | DefKind::Alias) => {
                        reach.add(node)
                    }
                    _ => {}
                }
            }
        }
    }

    /// The arguments of a macro that asks for derivatives may name any function.
    fn macro_calls(&mut self, units: &[ItemId]) {
        let defined = |unit: &ItemId| match &Vec::from_iter(unit.tokens())[..] {
            [.., TokenTree::Ident(keyword), _, TokenTree::Ident(name), _]
                if keyword == "macro_rules" =>
            {
                Some(name.to_string())
            }
            _ => None,
        };
        let names = Vec::from_iter(
            units
                .iter()
                .filter(|it| self.reach.is_some() && !it.is_in_marked_code())
                .filter_map(defined),
        );
        if !names.is_empty() {
            self.krate
                .items_mentioning(|word| names.iter().any(|it| it == word))
                .into_iter()
                .for_each(|it| self.keep_whole(it));
        }
    }

    /// Lets all that the tokens may name be reached, whatever scope they end up in.
    fn words_of(&mut self, tokens: TokenStream, scope: ScopeId) {
        let Some(reach) = &mut self.reach else { return };
        reach.note(&Uses::of(tokens.clone(), scope), scope);
        let mut words = syntax::words(tokens);
        let macros = words
            .iter()
            .filter(|it| !syntax::is_standard_macro(it))
            .filter_map(|it| match scope.find_macro(&it.as_str().into()) {
                Macro::Rules(def) => syntax::lex(&def.rules()),
                _ => None,
            });
        words.extend(Vec::from_iter(macros.flat_map(syntax::words)));
        self.by_name(words);
    }

    fn by_name(&mut self, names: Vec<String>) {
        let Some(reach) = &mut self.reach else { return };
        for name in HashSet::<String>::from_iter(names) {
            reach.note_name(&name);
            for def in self.krate.named(name.trim_start_matches("r#")) {
                match (def.data().owner, &def.data().kind) {
                    (Owner::Scope, DefKind::Trait) => reach.add_object(def),
                    (Owner::Scope, _) => Node::of(def).into_iter().for_each(|it| reach.add(it)),
                    (Owner::Def(owner), _) => reach.add(Node::Item(owner)),
                    // Any type that has a method of an unusual name may be its receiver.
                    (Owner::Impl(block), _)
                        if crate::builtins::method(&name).is_none()
                            && !word_set!("new default from fmt").contains(&name) =>
                    {
                        Header::of(block)
                            .subject
                            .into_iter()
                            .for_each(|it| reach.add(Node::Item(it)));
                    }
                    (Owner::Impl(_), _) => {}
                }
            }
        }
    }

    fn reached(&mut self) -> HashSet<Key> {
        let Some(mut reach) = self.reach.take() else {
            return HashSet::new();
        };
        // Another crate may pass an object of any of them to a derivative.
        for def in self
            .krate
            .traits_with_objects()
            .into_iter()
            .filter(|_| self.krate.is_library())
        {
            reach.add_object(def);
            self.code
                .member_names(Holder::Trait(def))
                .iter()
                .for_each(|it| reach.note_name(it));
        }
        reach.settle();
        let types = self
            .krate
            .type_names()
            .into_iter()
            .flat_map(|it| self.krate.named(&it));
        let plain = types
            .filter(|it| it.data().is_data() && self.is_plain_data(*it, &reach, &mut Vec::new()))
            .map(Node::Item);
        let marked = reach
            .nodes
            .iter()
            .cloned()
            .chain(plain)
            .filter(|it| it.item_id().is_in_marked_code());
        marked.map(|it| key(&self.code, &it)).collect()
    }

    /// Whether the twin of this type needs no `impl`, and so cannot fail. It lets `zeros_like` and other crates take the type.
    fn is_plain_data(&self, def: DefId, reach: &Reach, seen: &mut Vec<DefId>) -> bool {
        let (node, derives) = (Node::Item(def), def.data().derives.clone());
        if reach.has(def)
            || seen.contains(&def)
            || !def.data().item.is_in_marked_code()
            || self.code.status(&node) != Status::Marked
        {
            return true;
        }
        seen.push(def);
        let has = |name: &str| derives.iter().any(|it| it == name);
        let implied = [
            ("Copy", "Clone"),
            ("Eq", "PartialEq"),
            ("PartialOrd", "PartialEq"),
            ("Ord", "Eq"),
            ("Ord", "PartialOrd"),
        ];
        let (all, interface) = (fields(def, &self.code), self.code.interface(&node));
        let mut is_plain = |inner: &DefId| {
            let has_derives = derives
                .iter()
                .filter(|it| syntax::is_standard_derive(it))
                .all(|it| inner.data().derives.contains(it));
            inner.data().is_data() && has_derives && self.is_plain_data(*inner, reach, seen)
        };
        implied
            .iter()
            .all(|(derived, needed)| !has(derived) || has(needed))
            && interface
                .outside
                .iter()
                .all(|it| syntax::is_standard_crate(&it[0]))
            && self.code.summary(&node).is_some_and(|it| !it.is_generic)
            && !self.code.impls(def).iter().any(|it| it.mentions("Drop"))
            && all
                .iter()
                .all(|it| !it.written.is_partial && it.written.types.iter().all(&mut is_plain))
    }
}

/// Notes the arguments of each call of `gradient!` or its like.
fn note_call_sites(tokens: TokenStream, calls: &mut Vec<TokenStream>) {
    let trees = Vec::from_iter(tokens);
    for (at, tree) in trees.iter().enumerate() {
        match (&trees[..at], tree) {
            ([.., TokenTree::Ident(name), bang], TokenTree::Group(group))
                if is_punct(bang, '!') && is_call_site_macro(&name.to_string()) =>
            {
                calls.push(group.stream())
            }
            (_, TokenTree::Group(group)) => note_call_sites(group.stream(), calls),
            _ => {}
        }
    }
}
