//! Enters items into a scope.

use super::lexer::{Text, Tree};
use super::resolve::Path;
use super::scan::{self, Attributes, Item};
use super::tree::{
    Def, DefId, DefKind, Impl, ImplId, Import, Index, Owner, PendingCall, Reach, ScopeId,
    ScopeKind, UnitId, Unread,
};
use super::units::ItemId;
use std::path::PathBuf;
use std::rc::Rc;

/// Where some text comes from, and what it inherits.
#[derive(Clone, Default)]
pub struct Origin {
    pub file: Option<Rc<PathBuf>>,
    /// The folder that holds the files of its `mod name;`, and the one that a `#[path]` starts from.
    pub module_folder: PathBuf,
    pub path_folder: PathBuf,
    /// Whether its items are marked without an attribute of their own.
    pub is_marked: bool,
    /// Whether it may not be compiled, or not as it was read.
    pub is_doubtful: bool,
    /// How many macro calls it has come through.
    pub expansions: usize,
    /// The outermost marked item around it.
    pub unit: Option<UnitId>,
}

impl Origin {
    /// Looks for files beside this one, as rustc does in a `mod.rs`.
    pub fn enter_folder_of(&mut self, file: &std::path::Path) {
        self.path_folder = file.parent().map(PathBuf::from).unwrap_or_default();
        self.module_folder.clone_from(&self.path_folder);
    }
}

pub struct Collector {
    /// The scope of the next item.
    pub scope: ScopeId,
    pub origin: Origin,
}

/// What the definitions of one item share.
pub struct Entry<'a> {
    pub item: Item<'a>,
    pub attributes: Attributes,
    pub id: ItemId,
    /// Whether it is marked, or is `#[autodiff(passive)]` in marked code. `None` outside marked code.
    pub is_marked: Option<bool>,
}

impl<'a> Entry<'a> {
    pub fn new(item: Item<'a>, attributes: Attributes, id: ItemId) -> Entry<'a> {
        Entry {
            item,
            attributes,
            id,
            is_marked: None,
        }
    }

    /// The name of a field or a variant.
    fn first_word(&self) -> Option<String> {
        Some(self.item.head.first()?.word()?.to_owned())
    }
}

impl ScopeId {
    /// Reads the items of a module, unless that has been done.
    pub(super) fn read(self) {
        let Some((unread, mut origin)) = self.contents(|it| it.unread.take()) else {
            return;
        };
        let text = match unread {
            Unread::Inline(text) => Some(text),
            Unread::File(path) => self.krate().read_file(&path, self, &mut origin),
        };
        match text {
            Some(text) => Collector::new(self, origin).items(&text),
            None => self.contents(|it| it.has_unseen = true),
        }
    }

    /// The scope inside the braces of a block that stands here.
    pub(super) fn block(self, braces: Tree, origin: &Origin) -> ScopeId {
        if let Some(known) = self.contents(|it| it.blocks.get(braces.as_str()).copied()) {
            return known;
        }
        let scope = self.child(ScopeKind::Block);
        self.contents(|it| it.blocks.insert(braces.as_str().to_owned(), scope));
        Collector::new(scope, origin.clone()).items(&braces.contents());
        scope
    }

    /// Lets the definition be found here by its name.
    pub(super) fn add(self, def: DefId) {
        let name = def.data().name.clone();
        self.contents(|it| it.defs.entry(name).or_default().push(def));
    }

    /// The index that lists what stands here: that of the innermost block, or else the crate's.
    pub(super) fn index<T>(self, change: impl FnOnce(&mut Index) -> T) -> T {
        match self.ancestors().find(|it| it.is_local()) {
            Some(block) => block.contents(|it| change(&mut it.index)),
            None => change(&mut self.krate().data().index.borrow_mut()),
        }
    }

    pub(super) fn is_local(self) -> bool {
        let kind = &self.data().kind;
        !matches!(kind, ScopeKind::Module(_) | ScopeKind::AfterMacro(_))
    }
}

impl Collector {
    pub fn new(scope: ScopeId, origin: Origin) -> Collector {
        Collector { scope, origin }
    }

    pub fn items(&mut self, text: &Text) {
        let (trees, krate) = (text.trees(), self.scope.krate().data());
        for item in scan::items(&trees) {
            let attributes = item.attributes(&krate.cfg);
            if item.is_inner_attribute() {
                self.origin.is_doubtful |= attributes.may_be_off;
                if attributes.is_off {
                    return;
                }
            } else if !attributes.is_off {
                self.item(item, attributes);
            }
        }
    }

    fn item(&mut self, item: Item, attributes: Attributes) {
        let is_item = scan::starts_item(item.keyword())
            && !item.head.get(1).is_some_and(|it| it.is_any(&[".", "="]));

        if attributes.has_ours || item.marked_block().is_some() || self.origin.is_marked && is_item
        {
            self.marked_item(item, &attributes);
        } else if is_item || item.macro_call().is_some() {
            self.enter(Entry::new(
                item,
                attributes,
                self.unmarked_item(item.text()),
            ));
        } else {
            self.search_blocks(item.head);
        }
    }

    pub fn enter(&mut self, entry: Entry) {
        let (item, holder) = (entry.item, self.scope.holder());
        let has_derives = !entry
            .attributes
            .derives
            .iter()
            .all(|it| crate::syntax::is_standard_derive(it));
        holder.contents(|it| {
            it.has_derives |= has_derives;
            it.has_unseen |= entry.attributes.has_macro && !has_derives;
        });
        if let Some((path, arguments)) = item.macro_call() {
            let mut origin = self.origin_inside(&entry);
            origin.is_marked = entry.is_marked.unwrap_or(origin.is_marked);
            let (arguments, scope) = (arguments.contents(), self.scope);
            let call = PendingCall {
                path,
                arguments,
                scope,
                origin,
            };
            return self.macro_call(call, item.whole[0].bytes().start);
        }
        match (item.keyword(), item.head) {
            ("use", [_, tree @ ..]) => self.imports(&entry, scan::imports(tree, &Path::default())),
            ("extern", [_, keyword, name @ ..]) if keyword.is("crate") => {
                self.extern_crate(&entry, name)
            }
            ("extern", [.., braces]) => {
                for member in self.members(&entry, scan::items, &braces.children()) {
                    self.define_item(&member, Owner::Scope);
                }
            }
            ("mod", _) => self.module(&entry, item.name().unwrap_or_default()),
            ("impl", [_, header @ .., braces]) => self.impl_block(&entry, header, *braces),
            ("macro_rules", [_, _, name, ..]) => self.macro_definition(&entry, *name),
            _ => self.define_item(&entry, Owner::Scope),
        }
    }

    fn origin_inside(&self, entry: &Entry) -> Origin {
        let mut origin = self.origin.clone();
        origin.is_doubtful |= entry.attributes.may_be_off;
        origin
    }

    /// A function, constant or type, with its members.
    fn define_item(&mut self, entry: &Entry, owner: Owner) {
        let (item, Some(name)) = (entry.item, entry.item.name()) else {
            return;
        };
        let braces = item.body();
        let inside = braces.map(Tree::children).unwrap_or_default();
        let listed = |this: &Self| this.members(entry, scan::split_list, &inside);
        let kind = match item.keyword() {
            "fn" => DefKind::Function,
            "const" | "static" => DefKind::Constant,
            "type" => DefKind::Alias,
            "trait" => DefKind::Trait,
            "struct" | "union" => DefKind::Struct {
                has_constructor: braces.is_none(),
            },
            "enum" => DefKind::Enum(listed(self).iter().filter_map(Entry::first_word).collect()),
            _ => return,
        };
        let own = Owner::Def(self.define(name, kind.clone(), owner, entry));
        match (kind, braces) {
            (DefKind::Trait, Some(_)) => {
                for member in self.members(entry, scan::items, &inside) {
                    self.define_item(&member, own);
                }
            }
            (DefKind::Struct { .. }, _) => {
                let tuple = || item.head.iter().find(|it| it.opens_with('(')).copied();
                self.define_fields(entry, braces.or_else(tuple), own);
            }
            (DefKind::Enum(_), _) => {
                for variant in listed(self) {
                    self.define_fields(&variant, variant.item.head.get(1).copied(), own);
                }
            }
            (DefKind::Function | DefKind::Constant, _) => self.search_blocks(item.head),
            _ => {}
        }
    }

    /// A field without a name is known by its index.
    fn define_fields(&self, entry: &Entry, list: Option<Tree>, owner: Owner) {
        let inside = list.map(Tree::children).unwrap_or_default();
        let has_names = list.is_some_and(|it| it.opens_with('{'));
        let fields = self.members(entry, scan::split_list, &inside);
        for (index, field) in fields.iter().enumerate() {
            let name = field.first_word().filter(|_| has_names);
            let name = name.unwrap_or_else(|| index.to_string());
            self.define(&name, DefKind::Field, owner, field);
        }
    }

    /// The members that are compiled. `cut` divides the trees into them.
    fn members<'a>(
        &self,
        outer: &Entry,
        cut: fn(&'a [Tree<'a>]) -> Vec<Item<'a>>,
        trees: &'a [Tree<'a>],
    ) -> Vec<Entry<'a>> {
        let krate = self.scope.krate().data();
        let each = cut(trees).into_iter().map(|item| {
            let mut attributes = item.attributes(&krate.cfg);
            attributes.may_be_off |= outer.attributes.may_be_off;
            Entry::new(item, attributes, outer.id)
        });
        each.filter(|it| !it.attributes.is_off).collect()
    }

    pub fn define(&self, name: &str, kind: DefKind, owner: Owner, entry: &Entry) -> DefId {
        let reach = match owner {
            Owner::Impl(block) if block.data().trait_.is_some() => Reach::Everywhere,
            Owner::Def(it) if !matches!(it.data().kind, DefKind::Struct { .. }) => {
                Reach::Everywhere
            }
            Owner::Scope if entry.attributes.macro_export => Reach::Everywhere,
            _ => self.scope.reach(&entry.item.visibility()),
        };
        let is_textual = kind == DefKind::Macro;
        let def = DefId::new(Def {
            name: name.to_owned(),
            kind,
            owner,
            scope: self.scope,
            reach,
            item: entry.id,
            is_reliable: !self.origin_inside(entry).is_doubtful,
            derives: entry.attributes.derives.clone(),
            has_unseen_members: entry.attributes.has_macro,
            text: entry.item.text(),
            memo: Default::default(),
        });
        if let Owner::Impl(block) = owner {
            block.data().members.borrow_mut().push(def);
        }
        let list = |index: &mut Index| index.named.entry(name.to_owned()).or_default().push(def);
        match owner {
            Owner::Impl(block) => self.scope_listing(&block.data().subject).index(list),
            _ => self.scope.index(list),
        }
        if owner == Owner::Scope && !is_textual {
            self.scope.holder().add(def);
        }
        def
    }

    fn impl_block(&mut self, entry: &Entry, header: &[Tree], braces: Tree) {
        let inside = braces.children();
        let (trait_, subject) = scan::impl_header(header);
        let members = self.members(entry, scan::items, &inside);
        let mut own = super::variables::Locals::default();
        own.note_parameters(entry.item.head);
        let subject = subject.filter(|it| !own.parameters.contains(&it.names[0]));
        let mut paths = scan::paths_in_impl_header(header);
        paths.retain(|it| !own.parameters.contains(it.first()));
        let calls = members.iter().filter(|it| it.item.macro_call().is_some());
        let listing = self.scope_listing(&subject);
        let block = ImplId::new(Impl {
            scope: self.scope,
            item: entry.id,
            trait_,
            subject,
            paths,
            is_reliable: !self.origin_inside(entry).is_doubtful && !entry.attributes.has_macro,
            is_generic: header.first().is_some_and(|it| it.is("<")),
            header: Vec::from_iter(Text::of_trees(header).words().map(str::to_owned)),
            members: Default::default(),
            memo: Default::default(),
            calls: calls.map(|it| Text::of_trees(it.item.head)).collect(),
        });
        listing.index(|it| it.impls.push(block));
        for member in &members {
            self.define_item(member, Owner::Impl(block));
        }
    }

    /// An `impl` in a block counts wherever its type can be named.
    fn scope_listing(&self, subject: &Option<Path>) -> ScopeId {
        let name = subject.as_ref().map_or("", Path::first);
        let holds_subject = |scope: &ScopeId| match scope.data().kind {
            ScopeKind::Block => scope.contents(|it| it.defs.contains_key(name)),
            _ => scope.is_local(),
        };
        let listing = self.scope.ancestors().find(holds_subject);
        listing.unwrap_or_else(|| self.scope.krate().root())
    }

    /// Reads the blocks among these trees that may hold an `impl`, which counts outside them too.
    pub fn search_blocks(&self, trees: &[Tree]) {
        let may_hold_impl = |it: &&Tree| it.is_group() && self.scope.may_hold_impl(&it.contents());
        for group in trees.iter().filter(may_hold_impl) {
            match group.opens_with('{') {
                true => drop(self.scope.block(*group, &self.origin)),
                false => self.search_blocks(&group.children()),
            }
        }
    }

    fn imports(&self, entry: &Entry, imports: Vec<(Option<String>, Path)>) {
        let (is_2015, holder) = (self.scope.krate().data().is_2015, self.scope.holder());
        for (name, mut path) in imports {
            let is_relative = matches!(path.first(), "self" | "super" | "crate");
            path.is_global |= is_2015 && !is_relative;
            let import = Import {
                name,
                path,
                scope: self.scope,
                reach: self.scope.reach(&entry.item.visibility()),
                is_marked: entry.is_marked == Some(true),
                is_passive: entry.is_marked == Some(false),
                is_reliable: !self.origin_inside(entry).is_doubtful,
                source: Default::default(),
            };
            holder.contents(|it| it.imports.push(import.into()));
        }
    }

    fn extern_crate(&self, entry: &Entry, tree: &[Tree]) {
        let (krate, mut imports) = (self.scope.krate(), scan::imports(tree, &Path::default()));
        for (name, path) in &mut imports {
            match path.names[0].as_str() {
                "self" => path.names[0] = "crate".to_owned(),
                _ => path.is_global = true,
            }
            let data = krate.data();
            if entry.attributes.macro_use {
                data.macro_crates.borrow_mut().push(path.clone());
            }
            if let Some(name) = name.clone().filter(|_| self.scope.holder() == krate.root()) {
                let original = path.first().to_owned();
                data.renamed_crates.borrow_mut().insert(name, original);
            }
        }
        self.imports(entry, imports);
    }

    /// Declares a module, and gives its scope with the origin of its items.
    pub fn declare_module(&self, name: &str, entry: &Entry) -> (ScopeId, Origin) {
        let module = self.scope.child(ScopeKind::Module(Some(name.to_owned())));
        self.define(name, DefKind::Module(module), Owner::Scope, entry);
        self.scope.krate().data().modules.borrow_mut().push(module);
        let mut origin = self.origin_inside(entry);
        origin.is_doubtful |= entry.attributes.has_macro;
        origin.is_marked = false;
        origin.module_folder = match &entry.attributes.path {
            Some(given) => origin.path_folder.join(given),
            None => origin.module_folder.join(name),
        };
        origin.path_folder.clone_from(&origin.module_folder);
        (module, origin)
    }

    fn module(&mut self, entry: &Entry, name: &str) {
        let (module, mut origin) = self.declare_module(name, entry);
        let unread = match entry.item.body() {
            Some(braces) => Unread::Inline(braces.contents()),
            None => {
                let own = origin.module_folder.clone();
                let file = match own.with_extension("rs") {
                    _ if entry.attributes.path.is_some() => own.clone(),
                    beside if beside.is_file() => beside,
                    _ => own.join("mod.rs"),
                };
                origin.enter_folder_of(&file);
                if entry.attributes.path.is_none() {
                    origin.module_folder = own;
                }
                Unread::File(file)
            }
        };
        module.contents(|it| it.unread = Some((unread, origin)));
        self.take_macros_of(module, entry);
    }
}
