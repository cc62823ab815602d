//! Finds the macro call in the crate's source, and with it the scope that it stands in.

use super::collect::Origin;
use super::lexer::{Text, Tree};
use super::macros::Macro;
use super::resolve::{Namespace, Target};
use super::scan::{self, Item};
use super::tree::{CrateId, ImplId, ScopeId, ScopeKind, UnitId};
use super::variables::Locals;
use crate::front::model;
use crate::syntax::macro_rules::as_written;
use proc_macro2::{Span, TokenStream};
use std::path::PathBuf;

/// Makes `model` the syntax of the item that the macro was given as `tokens`, and gives its scope.
///
/// The item in the source is taken for it only if their tokens agree.
pub fn place(tokens: TokenStream, model: &model::Unit) -> ScopeId {
    let given = Text::of_tokens(tokens);
    let is_it = |unit: &UnitId| essence(&unit.data().text, true) == essence(&given, false);
    super::units::offer(model);
    let site = Site::find();
    let mut found = site.as_ref().map_or_else(Vec::new, |it| units_in(it.scope));
    found.retain(is_it);
    if found.is_empty() {
        // A macro has made it, wherever that is called.
        let modules = CrateId::own().data().modules.borrow().clone();
        found = modules.into_iter().flat_map(units_in).collect();
        found.retain(|unit| unit.data().origin.expansions > 0 && is_it(unit));
    }
    match found[..] {
        [only] if only.adopt(model) => only.data().scope,
        _ => {
            // Another attribute may have changed the item first.
            let site = site.filter(|it| it.is_on_item && !it.is_in_macro);
            site.map_or_else(unplaced, |it| it.scope).with_unit(model)
        }
    }
}

/// The scope of a macro call that is an expression.
pub fn call_site() -> ScopeId {
    let Some(site) = Site::find() else {
        return unplaced();
    };
    let scope = site.scope.child(ScopeKind::Block);
    scope.contents(|it| {
        (it.variables, it.parameters) = (site.locals.variables, site.locals.parameters);
        it.bindings = (!site.is_in_macro).then_some(site.locals.bindings);
        it.has_unseen = site.is_in_macro;
    });
    scope.open_members();
    scope
}

/// The unmarked inherent `impl` on one of whose members the attribute stands.
pub fn impl_around() -> Option<ImplId> {
    let site = Site::find()?;
    let (header, scope) = site.in_impl?;
    let blocks = [scope.krate().impls_for("", false), scope.local_impls()].concat();
    let is_it = |it: &ImplId| {
        it.data().trait_.is_none()
            && !it.data().item.is_in_marked_code()
            && it.data().item.starts_at(&header)
    };
    blocks.into_iter().find(is_it)
}

/// Whether the macro call is the first attribute of this item, and so has been given it as it is written.
pub(super) fn is_call_on(item: &Item, origin: &Origin) -> bool {
    let start = Span::call_site().start();
    origin.expansions == 0
        && origin.file.as_deref().and_then(|it| it.canonicalize().ok()) == own_file()
        && item.text().offset(start.line, start.column) == Some(item.whole[0].bytes().start)
}

/// The file that the macro call stands in.
pub fn own_file() -> Option<PathBuf> {
    proc_macro::is_available().then_some(())?;
    Span::call_site().local_file()?.canonicalize().ok()
}

fn unplaced() -> ScopeId {
    ScopeId::with(CrateId::own(), None, ScopeKind::Unplaced)
}

fn units_in(scope: ScopeId) -> Vec<UnitId> {
    scope.holder().expand_calls(&|_| false);
    scope.holder().contents(|it| it.units.clone())
}

/// The words, literals and signs of an item. rustc changes its attributes and brackets on the way.
fn essence(text: &Text, may_be_block: bool) -> Vec<String> {
    fn note(trees: &[Tree], essence: &mut Vec<String>) {
        for (at, tree) in trees.iter().enumerate() {
            let follows = |back: usize, sign: &str| at >= back && trees[at - back].is(sign);
            let is_attribute = follows(1, "#") || follows(2, "#") && follows(1, "!");
            match tree.word() {
                Some("__fragment") => {}
                Some(word) => essence.push(as_written(word).to_owned()),
                None if tree.is_group() && is_attribute => {}
                None if tree.is_group() => note(&tree.children(), essence),
                // Hygiene renames the variables in a format string.
                None if "#!,;".contains(tree.as_str()) || tree.as_str().contains('{') => {}
                None => essence.push(tree.as_str().to_owned()),
            }
        }
    }
    let (trees, mut essence) = (text.trees(), Vec::new());
    let block = scan::items(&trees).first().and_then(Item::marked_block);
    match block.filter(|_| may_be_block) {
        Some(block) => note(&block.children(), &mut essence),
        None => note(&trees, &mut essence),
    }
    essence
}

/// What is around the macro call.
struct Site {
    offset: usize,
    origin: Origin,
    scope: ScopeId,
    locals: Locals,
    /// Whether it is the attribute of an item of `scope`.
    is_on_item: bool,
    /// Whether it is in the input of a macro, which may put anything around it.
    is_in_macro: bool,
    /// The whole `impl` and its scope, if the call is the attribute of a member.
    in_impl: Option<(Text, ScopeId)>,
}

impl Site {
    /// `None` if the call is in a macro's definition, or its file is not one module of the crate.
    fn find() -> Option<Site> {
        let (krate, span) = (CrateId::own(), Span::call_site());
        let path = own_file()?;
        krate.read_all();
        let [file] = &krate.copies_of(&path)[..] else {
            return None;
        };
        let offset = file.text.offset(span.start().line, span.start().column)?;
        let mut site = Site {
            offset,
            origin: file.origin.clone(),
            scope: file.scope,
            locals: Locals::default(),
            is_on_item: false,
            is_in_macro: false,
            in_impl: None,
        };
        site.among_items(&file.text.trees())?;
        Some(site)
    }

    fn holds(&self, trees: &[Tree]) -> bool {
        let ends = trees.first().zip(trees.last());
        let bytes = ends.map(|(first, last)| first.bytes().start..last.bytes().end);
        bytes.is_some_and(|it| it.contains(&self.offset))
    }

    fn among_items(&mut self, trees: &[Tree]) -> Option<()> {
        let after_macros = self.scope.holder().contents(|it| it.after_macros.clone());
        let earlier = after_macros.iter().take_while(|it| it.0 <= self.offset);
        self.scope = earlier.last().map_or(self.scope, |it| it.1);
        let items = scan::items(trees);
        let item = items.iter().find(|it| self.holds(it.whole))?;
        let block = item.marked_block();
        self.is_on_item = !self.holds(item.head) || block.is_some_and(|it| !self.holds(&[it]));
        match (item.keyword(), item.body(), block) {
            _ if self.is_on_item => Some(()),
            ("macro_rules", ..) => None,
            ("mod", Some(braces), _) => {
                let answer = self.scope.own_name(item.name()?, Namespace::Types)?;
                let Target::Module(module) = answer.target else {
                    return None;
                };
                module.read();
                (self.scope, self.locals) = (module, Locals::default());
                self.among_items(&braces.children())
            }
            (.., Some(contents)) => self.among_items(&contents.children()),
            ("impl" | "trait" | "extern", Some(braces), _) => {
                self.locals = Locals::default();
                self.locals.note_parameters(item.head);
                self.locals.bindings.enter_impl(item.head);
                let members = braces.children();
                let members = scan::items(&members);
                let member = members.iter().find(|it| self.holds(it.whole))?;
                self.in_impl = (!self.holds(member.head)).then(|| (item.text(), self.scope));
                self.inside(member.whole)
            }
            ("fn", ..) => {
                self.locals = Locals::default();
                self.inside(item.whole)
            }
            _ => self.inside(trees),
        }
    }

    /// Follows the call down through the trees of a function or an expression.
    fn inside(&mut self, trees: &[Tree]) -> Option<()> {
        let at = trees.iter().position(|it| self.holds(&[*it]))?;
        self.locals.note(&trees[..at], self.scope);
        if !trees[at].is_group() {
            return Some(());
        }
        if let [.., name, bang] = &trees[..at]
            && bang.is("!")
            && !name.is_any(&["if", "while", "return", "match"])
            && let Some(name) = name.word()
        {
            self.is_in_macro |= self.scope.find_macro(&name.into()) != Macro::BuiltIn;
        }
        if !trees[at].opens_with('{') {
            return self.inside(&trees[at].children());
        }
        self.scope = self.scope.block(trees[at], &self.origin);
        self.among_items(&trees[at].children())
    }
}
