//! The syntax behind the map's definitions.
//!
//! A *unit* is the text of one outermost item. A marked one is entered into the map from its model,
//! since only the front end knows which derivatives it declares. Syntax is parsed when it is asked
//! for, and lasts for one macro call. That of the call's own unit has the user's spans.

use super::collect::{Collector, Entry, Origin};
use super::lexer::Text;
use super::scan::{self, Attributes};
use super::tree::{CrateId, DefId, DefKind, Reach, ScopeId, ScopeKind, UnitId};
use crate::front::check;
use crate::front::model::{self, Item};
use crate::syntax::excerpt::Excerpt;
use crate::syntax::push_if_new;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use syn::ext::IdentExt;

pub struct Unit {
    pub(super) text: Text,
    pub(super) scope: ScopeId,
    is_marked: bool,
    pub(super) origin: Origin,
    /// The scope of each item of the model, in the order of its walk.
    scopes: RefCell<Vec<ScopeId>>,
}

/// An item of a unit, or a member of one of its `impl` blocks or traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId {
    unit: UnitId,
    index: usize,
}

/// What lasts for one macro call.
#[derive(Default)]
struct Parsed {
    units: HashMap<UnitId, Rc<[Item]>>,
    ids: HashMap<*const (), ItemId>,
    /// The blocks and dependencies that this call has looked into, whose members may be meant.
    blocks: Vec<ScopeId>,
    crates: Vec<CrateId>,
    bodies: HashMap<(ScopeId, String), ScopeId>,
    own: Vec<UnitId>,
    /// The items that unmarked units would be if they were marked.
    as_marked: HashMap<UnitId, model::Unit>,
    /// While unmarked items pass for marked ones, their crates.
    pretended: Option<Vec<CrateId>>,
    retired: Vec<Rc<[Item]>>,
    excerpts: HashMap<UnitId, Excerpt>,
    /// The model of the module that the macro call was given, until the map meets its text.
    offered: Option<model::Unit>,
}

thread_local!(static PARSED: RefCell<Parsed> = RefCell::default());

/// The compiler's tokens may be held while this lives.
pub struct MacroCall(());

impl MacroCall {
    pub fn start() -> MacroCall {
        // Only a compiler is certain to expand the macros of one crate, from files that stay as they are.
        if crate::syntax::compiler::Compiler::get().is_none() {
            super::crates::forget();
        }
        MacroCall(())
    }
}

impl Drop for MacroCall {
    fn drop(&mut self) {
        PARSED.take();
    }
}

pub(super) fn opened() -> (Vec<ScopeId>, Vec<CrateId>) {
    PARSED.with_borrow(|it| (it.blocks.clone(), it.crates.clone()))
}

/// Spares the map from parsing a second time what may be a whole crate.
pub(super) fn offer(model: &model::Unit) {
    let is_module = matches!(&model.items[..], [Item::Module(_)]);
    PARSED.with_borrow_mut(|it| it.offered = is_module.then(|| model.clone()));
}

pub(super) fn is_pretending() -> bool {
    PARSED.with_borrow(|it| it.pretended.is_some())
}

/// Runs `work` while these items pass for marked ones, with those of their functions that are named. They have no twins.
pub fn pretending_marked<T>(items: &[(ItemId, Vec<String>)], work: impl FnOnce() -> T) -> T {
    fn keep_marks(items: &mut [Item], names: &[String]) {
        for item in items {
            match item {
                Item::Function(it) if !names.contains(&it.sig.ident.unraw().to_string()) => {
                    *it = Rc::new(it.with_mark(false))
                }
                Item::Impl(it) => keep_marks(&mut Rc::make_mut(it).members, names),
                Item::Trait(it) => keep_marks(&mut Rc::make_mut(it).members, names),
                _ => {}
            }
        }
    }
    let units = Vec::from_iter(items.iter().map(|it| (it.0.unit, it.0.unit.items())));
    for (id, names) in items {
        let mut model = id.unit.as_marked();
        keep_marks(&mut model.items, names);
        id.unit.bind(&model);
    }
    let crates = items.iter().map(|it| it.0.scope().krate()).collect();
    PARSED.with_borrow_mut(|it| it.pretended = Some(crates));
    let result = keeping_names_apart(work);
    PARSED.with_borrow_mut(|parsed| {
        parsed.pretended = None;
        for (unit, real) in units {
            // An address is an id only while its item lives.
            parsed.retired.extend(parsed.units.insert(unit, real));
        }
    });
    result
}

/// Runs `work`, after which no search finds the members of the blocks and crates that it has looked into.
pub fn keeping_names_apart<T>(work: impl FnOnce() -> T) -> T {
    let (before, bodies) = (opened(), PARSED.with_borrow(|it| it.bodies.clone()));
    let result = work();
    PARSED.with_borrow_mut(|it| ((it.blocks, it.crates), it.bodies) = (before, bodies));
    result
}

impl CrateId {
    /// Whether the engines read its code. Published crates without marks are large, and are read only on demand.
    pub fn is_followed(self) -> bool {
        let is_pretended = |it: &Parsed| it.pretended.iter().flatten().any(|it| *it == self);
        self.data().is_followed || PARSED.with_borrow(is_pretended)
    }

    /// Its traits that are public, and that it has objects of.
    pub fn traits_with_objects(self) -> Vec<DefId> {
        let mut names = Vec::new();
        for text in self.data().marked_code.borrow().iter() {
            let words = Vec::from_iter(text.words());
            names.extend(
                words
                    .windows(2)
                    .filter(|it| it[0] == "dyn")
                    .map(|it| it[1].to_owned()),
            );
        }
        let named = names.iter().flat_map(|it| self.named(it));
        Vec::from_iter(
            named.filter(|it| {
                it.data().kind == DefKind::Trait && it.data().reach == Reach::Everywhere
            }),
        )
    }

    /// The outermost items of its modules whose text has a word that passes the test.
    pub fn items_mentioning(self, test: impl Fn(&str) -> bool) -> Vec<ItemId> {
        self.read_all();
        let is_wanted = |unit: &UnitId| {
            let data = unit.data();
            let is_module =
                || matches!(&scan::items(&data.text.trees())[..], [it] if it.keyword() == "mod");
            data.scope.krate() == self
                && !data.scope.is_below_a_block()
                && (data.is_marked || !is_module())
                && data.text.mentions(&test)
        };
        let units = UnitId::all().filter(is_wanted);
        Vec::from_iter(units.map(|unit| ItemId { unit, index: 0 }))
    }

    /// Lets the members in this crate be found for the rest of the macro call.
    pub fn open_members(self) {
        PARSED.with_borrow_mut(|it| push_if_new(&mut it.crates, self));
    }
}

impl ScopeId {
    /// The same for the blocks around this scope.
    pub(super) fn open_members(self) {
        for block in self.ancestors().filter(|it| it.is_local()) {
            PARSED.with_borrow_mut(|it| push_if_new(&mut it.blocks, block));
        }
    }

    /// The marked items that stand here and in the blocks around.
    pub fn marked_items_in_blocks(self) -> Vec<ItemId> {
        let scopes = self.ancestors().filter(|it| it.is_below_a_block());
        let units = scopes.flat_map(|it| it.contents(|it| it.units.clone()));
        Vec::from_iter(units.map(|unit| ItemId { unit, index: 0 }))
    }

    /// The scope inside a block of marked code. Unlike its other items, a macro counts only [after](ScopeId::with_macro) its definition.
    pub fn with_items(self, statements: &[syn::Stmt]) -> ScopeId {
        let items = Vec::from_iter(statements.iter().filter_map(|statement| match statement {
            syn::Stmt::Item(syn::Item::Macro(it)) if it.ident.is_some() => None,
            syn::Stmt::Item(item) => Some(item),
            _ => None,
        }));
        if items.is_empty() {
            return self;
        }
        let key = (self, quote!(#(#items)*).to_string());
        if let Some(known) = PARSED.with_borrow(|it| it.bodies.get(&key).copied()) {
            return known;
        }
        let scope = self.child(ScopeKind::Body);
        let mut collector = Collector::new(scope, Origin::default());
        for item in items {
            let unit = check::unit(item.to_token_stream(), &mut Default::default());
            collector.given_unit(&unit);
        }
        scope.open_members();
        PARSED.with_borrow_mut(|it| it.bodies.insert(key, scope));
        scope
    }

    /// Enters items that a macro call puts at the start of a block here, and gives the scope inside it.
    pub fn with_generated(self, unit: &model::Unit) -> ScopeId {
        let scope = self.child(ScopeKind::Body);
        Collector::new(scope, Origin::default()).given_unit(unit);
        scope.open_members();
        scope
    }

    /// Enters a unit that stands here but is not in the source, and gives the scope of its items.
    pub fn with_unit(self, unit: &model::Unit) -> ScopeId {
        if !self.is_placed() {
            return self.with_generated(unit);
        }
        let scope = self.child(ScopeKind::Block);
        Collector::new(scope, Origin::default()).given_unit(unit);
        scope.open_members();
        scope
    }
}

impl UnitId {
    fn items(self) -> Rc<[Item]> {
        let known = PARSED.with_borrow(|it| it.units.get(&self).cloned());
        known.unwrap_or_else(|| self.bind(&self.parse(self.data().is_marked).0))
    }

    fn as_marked(self) -> model::Unit {
        let known = PARSED.with_borrow(|it| it.as_marked.get(&self).cloned());
        let model = known.unwrap_or_else(|| self.parse(true).0);
        PARSED.with_borrow_mut(|it| it.as_marked.insert(self, model.clone()));
        model
    }

    /// Also says whether every `cfg` in it could be evaluated.
    fn parse(self, is_marked: bool) -> (model::Unit, bool) {
        let (unit, tokens) = (self.data(), self.data().text.tokens());
        let configured = unit.scope.krate().data().cfg.apply(tokens.clone());
        let (is_configured, tokens) = (configured.is_ok(), configured.unwrap_or(tokens));
        let model = match is_marked {
            true => check::unit(tokens, &mut Default::default()),
            false => model::Unit {
                items: Vec::from_iter(syn::parse2(tokens).ok().map(check::unmarked)),
            },
        };
        (model, is_configured)
    }

    /// Makes this model the unit's syntax for the rest of the macro call.
    fn bind(self, model: &model::Unit) -> Rc<[Item]> {
        let items: Rc<[Item]> = model.walk().into_iter().cloned().collect();
        PARSED.with_borrow_mut(|parsed| {
            for (index, item) in items.iter().enumerate() {
                let id = ItemId { unit: self, index };
                parsed.ids.insert(item.address(), id);
            }
            parsed.units.insert(self, items.clone());
        });
        items
    }

    /// Takes the macro call's own model for this unit, if it has the same items.
    pub(super) fn adopt(self, model: &model::Unit) -> bool {
        let is_alike = self.data().scopes.borrow().len() == model.walk().len();
        if is_alike {
            self.bind(model);
            self.data().scope.open_members();
            PARSED.with_borrow_mut(|it| it.own.push(self));
        }
        is_alike
    }
}

impl ItemId {
    /// The id of an item that the map has given out or taken in. A model's have none, as nothing can call them.
    pub fn of(item: &Item) -> Option<ItemId> {
        let id = PARSED.with_borrow(|it| it.ids.get(&item.address()).copied());
        id.filter(|it| !it.scope().krate().data().is_model)
    }

    pub fn item(self) -> Option<Item> {
        self.unit.items().get(self.index).cloned()
    }

    /// The item as it is, or as it would be if it were marked.
    pub fn as_marked(self) -> Option<Item> {
        match self.is_in_marked_code() {
            true => self.item(),
            false => self.unit.as_marked().items.into_iter().next(),
        }
    }

    /// The file, line and column of the last of these words, which stand in this order in the item's text.
    pub fn place_of(self, words: &[&str]) -> Option<(Rc<PathBuf>, [usize; 2])> {
        let (mut unit, file) = (self.unit.data(), self.file()?);
        if let Some(outer) = unit.origin.unit {
            unit = outer.data();
        }
        (unit.origin.expansions == 0).then_some((file, unit.text.position_of(words)?))
    }

    /// The source of a function in this item, unless its tokens have their own spans or a macro has made it.
    pub fn excerpt_of(self, function: &model::Function) -> Option<Excerpt> {
        let unit = self.unit.data().origin.unit.unwrap_or(self.unit);
        let file = self
            .file()
            .filter(|_| !self.is_own() && unit.data().origin.expansions == 0)?;
        let read = || {
            let here = std::env::current_dir().unwrap_or_default();
            let file = file.strip_prefix(here).unwrap_or(&file);
            unit.data().text.excerpt(file.display().to_string())
        };
        let whole =
            PARSED.with_borrow_mut(|it| it.excerpts.entry(unit).or_insert_with(read).clone());
        let (signature, body) = (&function.sig, &function.body);
        whole.find(&quote!(#signature #body), None)
    }

    /// Whether its text has this word.
    pub fn mentions(self, word: &str) -> bool {
        self.unit.data().text.mentions(|it| it == word)
    }

    /// The first item of the macro call that marks it.
    pub fn outermost(self) -> ItemId {
        let origin = self.unit.data().origin.clone();
        let unit = origin
            .unit
            .filter(|_| origin.is_marked)
            .unwrap_or(self.unit);
        ItemId { unit, index: 0 }
    }

    /// Whether its text is this very piece of its file.
    pub(super) fn starts_at(self, text: &Text) -> bool {
        std::ptr::eq(self.unit.data().text.as_str(), text.as_str())
    }

    pub fn shares_unit_with(self, other: ItemId) -> bool {
        self.unit == other.unit
    }

    /// Those of its whole unit.
    pub fn tokens(self) -> TokenStream {
        self.unit.data().text.tokens()
    }

    /// Whether one attribute on a module, or one block, marks it along with others.
    pub fn is_marked_in_bulk(self) -> bool {
        let text = self.unit.data().text.clone();
        let is_bulk = |it: &scan::Item| it.keyword() == "mod" || it.marked_block().is_some();
        scan::items(&text.trees()).iter().any(is_bulk)
    }

    /// The names in the headers of the items of its unit that carry a bare `#[autodiff]`, with those of their members.
    pub fn names_marked_singly(self) -> Vec<String> {
        let text = self.unit.data().text.clone();
        let mut names = Vec::new();
        scan::note_marked_singly(&text.trees(), false, &mut names);
        names
    }

    /// The scope in which the item stands.
    pub fn scope(self) -> ScopeId {
        let unit = self.unit.data();
        let scope = unit.scopes.borrow().get(self.index).copied();
        scope.unwrap_or(unit.scope)
    }

    /// Whether it has or inherits an attribute of ours, which may say that it is passive.
    pub fn is_in_marked_code(self) -> bool {
        self.unit.data().is_marked
    }

    /// Whether it stands in the body of a marked function, or a macro call in marked code makes it.
    pub(super) fn is_inside_marked_item(self) -> bool {
        self.unit.data().origin.unit.is_some()
    }

    /// Whether a `macro_rules!` makes it and marked code around the call marks it, so that it stays as written.
    pub fn is_made(self) -> bool {
        let origin = &self.unit.data().origin;
        origin.expansions > 0 && origin.is_marked
    }

    /// Whether it is part of what the macro call was given.
    pub fn is_own(self) -> bool {
        let units = [Some(self.unit), self.unit.data().origin.unit];
        PARSED.with_borrow(|it| units.iter().flatten().any(|unit| it.own.contains(unit)))
    }

    pub fn file(self) -> Option<Rc<PathBuf>> {
        self.unit.data().origin.file.clone()
    }

    /// The items that were parsed with this one.
    pub fn neighbours(self) -> Rc<[Item]> {
        self.unit.items()
    }
}

impl DefId {
    /// Its own syntax. For a member that has no model of its own, that of its `impl`, trait or type.
    pub fn item(self) -> Option<Item> {
        let data = self.data();
        let item = data.item.item()?;
        let is_it = |it: &&Item| it.function_names().iter().any(|it| it.unraw() == data.name);
        let own = item.children().iter().find(is_it).cloned();
        Some(own.filter(|_| data.is_member()).unwrap_or(item))
    }
}

impl Collector {
    fn new_unit(&self, text: Text, is_marked: bool) -> UnitId {
        UnitId::new(Unit {
            text,
            scope: self.scope,
            is_marked,
            origin: self.origin.clone(),
            scopes: RefCell::default(),
        })
    }

    pub fn unmarked_item(&self, text: Text) -> ItemId {
        let unit = self.new_unit(text, false);
        ItemId { unit, index: 0 }
    }

    pub fn marked_item(&mut self, item: scan::Item, attributes: &Attributes) {
        let unit = self.new_unit(item.text(), true);
        self.scope.holder().contents(|it| it.units.push(unit));
        let krate = self.scope.krate().data();
        krate.marked_code.borrow_mut().push(item.text());
        let is_given = PARSED.with_borrow(|it| it.offered.is_some())
            && item.keyword() == "mod"
            && super::locate::is_call_on(&item, &self.origin);
        let offered = PARSED.with_borrow_mut(|it| it.offered.take_if(|_| is_given));
        let (model, is_configured) = offered.map_or_else(|| unit.parse(true), |it| (it, true));
        self.enter_unit(unit, &model, attributes.may_be_off || !is_configured);
    }

    fn given_unit(&mut self, model: &model::Unit) {
        let unit = self.new_unit(Text::of_tokens(TokenStream::new()), true);
        PARSED.with_borrow_mut(|it| it.own.push(unit));
        self.enter_unit(unit, model, false);
    }

    fn enter_unit(&mut self, unit: UnitId, model: &model::Unit, is_doubtful: bool) {
        unit.bind(model);
        let outer = self.origin.clone();
        self.origin.is_doubtful |= is_doubtful;
        self.origin.unit.get_or_insert(unit);
        self.enter_models(unit, &model.items);
        self.origin = outer;
    }

    fn enter_models(&mut self, unit: UnitId, items: &[Item]) {
        let data = unit.data();
        for item in items {
            let index = data.scopes.borrow().len();
            let members = match item {
                Item::Module(_) => 0,
                _ => item.children().len(),
            };
            (data.scopes.borrow_mut()).resize(index + 1 + members, self.scope);
            let (text, krate) = (Text::of_tokens(outline(item)), self.scope.krate().data());
            let trees = text.trees();
            for scanned in scan::items(&trees) {
                let attributes = scanned.attributes(&krate.cfg);
                let mut entry = Entry::new(scanned, attributes, ItemId { unit, index });
                entry.is_marked = Some(!matches!(item, Item::Other(it) if !it.marked));
                match (item, scanned.name()) {
                    (Item::Module(module), Some(name)) => {
                        let (scope, origin) = self.declare_module(name, &entry);
                        Collector { scope, origin }.enter_models(unit, &module.items);
                        self.take_macros_of(scope, &entry);
                    }
                    _ => self.enter(entry),
                }
            }
        }
    }
}

/// The item as plain Rust, with each function that it declares. Bodies matter only if they hold an `impl`.
fn outline(item: &Item) -> TokenStream {
    let members = item.children().iter().map(outline);
    match item {
        Item::Function(function) => {
            let (vis, name, body) = (&function.vis, &function.sig.ident, &function.body);
            let (attrs, _) = model::by_style(&function.attrs);
            match quote!(#body).to_string().contains("impl") {
                true => quote!(#(#attrs)* #vis fn #name() #body),
                false => quote!(#(#attrs)* #vis fn #name();),
            }
        }
        Item::Derivative(_) | Item::Rules(_) => {
            let (vis, names) = (item.visibility(), item.function_names());
            quote!(#(#vis fn #names();)*)
        }
        Item::Impl(block) => block.enclose(members.collect()),
        Item::Trait(declared) => declared.enclose(members.collect()),
        Item::Module(module) => module.enclose(quote!()),
        Item::Other(other) => other.syntax.to_token_stream(),
    }
}
