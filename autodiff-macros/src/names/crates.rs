//! The crate that is being compiled, and its dependencies.

use super::collect::Origin;
use super::dependency::Build;
use super::lexer::Text;
use super::macros::included_path;
use super::memo::Memo;
use super::resolve::Path;
use super::tree::{self, CrateId, DefId, ImplId, Index, ScopeId, ScopeKind, Unread};
use crate::syntax::cfg::Cfg;
use crate::syntax::compiler::Compiler;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Default)]
pub struct Crate {
    /// What our own crate calls it, or else the first to depend on it. Absent for our own.
    pub name: Option<String>,
    /// Whether it is only a dependency's dependency, so that no path of ours leads into it.
    pub is_indirect: bool,
    pub(super) memo: Memo,
    pub is_2015: bool,
    pub cfg: Cfg,
    /// Whether it may have marked items.
    pub uses_runtime: bool,
    pub(super) is_followed: bool,
    build: Option<Build>,
    /// The first is its root.
    pub(super) modules: RefCell<Vec<ScopeId>>,
    /// How many of `modules` have been read with all that their macros add to the index.
    indexed: Cell<usize>,
    pub(super) index: RefCell<Index>,
    files: RefCell<Vec<File>>,
    /// The text of its marked items, and of its macros.
    pub(super) marked_code: RefCell<Vec<Text>>,
    mentioned: RefCell<HashMap<&'static str, bool>>,
    /// The crates of `#[macro_use] extern crate`, and the names that `extern crate` gives at the root.
    pub(super) macro_crates: RefCell<Vec<Path>>,
    pub(super) renamed_crates: RefCell<HashMap<String, String>>,

    /// Whether it is not compiled at all, but stands for a library in the compiled engine.
    pub is_model: bool,
}

#[derive(Clone)]
pub(super) struct File {
    pub text: Text,
    /// The scope of its first item.
    pub scope: ScopeId,
    pub origin: Origin,
}

thread_local! {
    static OWN: Cell<Option<CrateId>> = const { Cell::new(None) };
    static MODELS: RefCell<HashMap<&'static str, CrateId>> = RefCell::default();
    /// By the path of the library, without its extension.
    static DEPENDENCIES: RefCell<HashMap<PathBuf, Option<CrateId>>> = RefCell::default();
}

/// Starts a new map.
pub(super) fn forget() {
    OWN.take();
    DEPENDENCIES.take();
    MODELS.take();
    tree::clear();
}

impl CrateId {
    pub fn own() -> CrateId {
        OWN.get().unwrap_or_else(|| {
            let root = Compiler::get().and_then(|it| it.root.clone());
            let own = CrateId::open_own(root.unwrap_or_default());
            OWN.set(Some(own));
            own
        })
    }

    pub(super) fn open_own(root: PathBuf) -> CrateId {
        let own = Crate {
            is_2015: Compiler::get().is_some_and(|it| it.is_2015),
            uses_runtime: true,
            is_followed: true,
            ..Crate::default()
        };
        CrateId::open(own, root)
    }

    /// Enters a crate whose root module is this file.
    fn open(krate: Crate, file: PathBuf) -> CrateId {
        let krate = CrateId::new(krate);
        let root = ScopeId::with(krate, None, ScopeKind::Module(None));
        let mut origin = Origin::default();
        origin.enter_folder_of(&file);
        root.contents(|it| it.unread = Some((Unread::File(file), origin)));

        krate.data().modules.borrow_mut().push(root);
        krate
    }

    /// The model of this name, all of whose items count as marked. No search by name finds them.
    pub fn model(name: &'static str, source: impl FnOnce() -> String) -> CrateId {
        let open = || {
            let krate = CrateId::new(Crate {
                name: Some(name.to_owned()),
                is_followed: true,
                is_model: true,
                ..Crate::default()
            });
            let root = ScopeId::with(krate, None, ScopeKind::Module(None));
            let origin = Origin {
                is_marked: true,
                ..Origin::default()
            };
            root.contents(|it| {
                it.unread = Text::new(source()).map(|it| (Unread::Inline(it), origin))
            });
            krate.data().modules.borrow_mut().push(root);
            krate
        };
        MODELS.with_borrow_mut(|all| *all.entry(name).or_insert_with(open))
    }

    /// Its own definitions of this name, and its `impl` blocks.
    pub fn members(self, name: &str) -> (Vec<DefId>, Vec<ImplId>) {
        self.read_all();
        (self.named(name), self.data().index.borrow().impls.clone())
    }

    pub fn root(self) -> ScopeId {
        self.data().modules.borrow()[0]
    }

    pub fn is_own(self) -> bool {
        self.data().name.is_none()
    }

    /// The compiled library that this crate calls `name`.
    fn library(self, name: &str) -> Option<PathBuf> {
        #[derive(Clone)]
        struct Libraries(Rc<BTreeMap<String, PathBuf>>);
        let listed = |_| {
            Libraries(
                self.data()
                    .build
                    .as_ref()
                    .map(Build::libraries)
                    .unwrap_or_default()
                    .into(),
            )
        };
        match self.is_own() {
            true => Compiler::get()?.libraries.get(name).cloned(),
            false => self.remembered(listed).0.get(name).cloned(),
        }
    }

    pub fn depends_on(self, name: &str) -> bool {
        self.library(name).is_some()
    }

    /// What our own crate calls the very library that this one calls `name`.
    pub fn own_name_for(self, name: &str) -> Option<&'static str> {
        own_name_of(&self.library(name)?)
    }

    /// The crate that this one calls `name`, if its source is read.
    pub(super) fn dependency(self, name: &str) -> Option<CrateId> {
        let library = self.library(name)?;
        let own_name = own_name_of(&library);
        let name = own_name.unwrap_or(name);
        let open = || {
            (name != crate::syntax::runtime::name() && !super::is_unread_crate(name))
                .then_some(())?;
            let build = Build::of(&library)?;
            let root = build.root.clone();
            let krate = Crate {
                name: Some(name.to_owned()),
                is_indirect: own_name.is_none(),
                is_2015: build.is_2015,
                cfg: Cfg::Dependency(build.cfgs()),
                uses_runtime: build.uses_runtime,
                is_followed: build.uses_runtime || !build.is_published,
                build: Some(build),
                ..Crate::default()
            };
            Some(CrateId::open(krate, root))
        };
        DEPENDENCIES
            .with_borrow_mut(|all| *all.entry(library.with_extension("")).or_insert_with(open))
    }

    /// Our own crate's dependencies that may have marked code.
    pub(super) fn marked_dependencies() -> Vec<CrateId> {
        #[derive(Clone)]
        struct Marked(Vec<CrateId>);
        let names = Compiler::get()
            .into_iter()
            .flat_map(|it| it.libraries.keys());
        let list = |own: CrateId| {
            let all = names.filter_map(|it| own.dependency(it));
            Marked(all.filter(|it| it.data().uses_runtime).collect())
        };
        CrateId::own().remembered(list).0
    }

    /// Whether our own crate depends on the crate of this name, or one of its dependencies that is followed does.
    pub fn is_depended_on(name: &str) -> bool {
        let own = CrateId::own();
        let names = Compiler::get()
            .into_iter()
            .flat_map(|it| it.libraries.keys());
        let mut others = names.filter_map(|it| own.dependency(it));
        own.depends_on(name) || others.any(|it| it.data().is_followed && it.depends_on(name))
    }

    /// Whether other crates can depend on it.
    pub fn is_library(self) -> bool {
        !self.is_own() || Compiler::get().is_some_and(|it| it.is_library)
    }

    /// Reads every module, and expands the macros that may add types or members.
    pub(super) fn read_all(self) {
        let krate = self.data();
        while let Some(module) = { krate.modules.borrow().get(krate.indexed.get()).copied() } {
            krate.indexed.set(krate.indexed.get() + 1);
            module.expand_calls(&|word| ["enum", "impl", "mod", "struct", "trait"].contains(&word));
        }
    }

    /// Reads the modules that may hold an `impl` for the type of this name. Reading all of a large crate takes seconds.
    pub(super) fn read_impls_for(self, name: &str) {
        let may_matter = |line: &str| {
            let line = line.trim_start();
            let is_header = line.contains("impl")
                || line.contains(" for ")
                || line.contains('!')
                || line.len() < name.len() + 3;
            !line.starts_with("//")
                && (is_header && line.contains(name)
                    || line.contains("mod ") && line.ends_with(';') && !line.contains('('))
                || line.starts_with("pub(") && line.contains(") mod ")
        };
        let (krate, mut next) = (self.data(), 0);
        while let Some(module) = { krate.modules.borrow().get(next).copied() } {
            next += 1;
            let file = module.contents(|it| match &it.unread {
                Some((Unread::File(path), _)) => Some(path.clone()),
                _ => None,
            });
            let text = file.and_then(|it| std::fs::read_to_string(it).ok());
            if text.is_none_or(|it| {
                (it.contains(name) || it.contains("mod ")) && it.lines().any(may_matter)
            }) {
                module.expand_calls(&|word| word == name);
            }
        }
    }

    /// Reads every module as it is written, which finds the exported macros.
    pub(super) fn read_modules(self) {
        let (krate, mut next) = (self.data(), 0);
        while let Some(module) = { krate.modules.borrow().get(next).copied() } {
            module.read();
            next += 1;
        }
    }

    pub(super) fn mentions(self, word: &'static str) -> bool {
        self.read_all();
        let krate = self.data();
        let (code, mut known) = (krate.marked_code.borrow(), krate.mentioned.borrow_mut());
        let search = || code.iter().any(|text| text.mentions(|it| it == word));
        *known.entry(word).or_insert_with(search)
    }

    /// The definitions of this name that have been read.
    pub fn named(self, name: &str) -> Vec<DefId> {
        self.data().index.borrow().definitions(name)
    }

    /// Each place in the crate where this file has been read.
    pub(super) fn copies_of(self, path: &std::path::Path) -> Vec<File> {
        let krate = self.data();
        let files = krate.files.borrow();
        Vec::from_iter(
            files
                .iter()
                .filter(|it| it.origin.file.as_deref().is_some_and(|it| it == path))
                .cloned(),
        )
    }

    /// Reads a file whose items stand in `scope`, and notes in `origin` where they come from.
    pub(super) fn read_file(
        self,
        path: &std::path::Path,
        scope: ScopeId,
        origin: &mut Origin,
    ) -> Option<Text> {
        /// A file can be two modules. More copies are likely to come from a cycle.
        const MOST_COPIES: usize = 8;
        let (krate, path) = (self.data(), Rc::new(path.canonicalize().ok()?));

        (self.copies_of(&path).len() < MOST_COPIES).then_some(())?;
        let source = std::fs::read_to_string(&*path).ok()?;
        let is_stale = |build: &Build| !build.was_built_from(&path, &source);
        origin.is_doubtful |= krate.build.as_ref().is_some_and(is_stale);
        origin.file = Some(path);
        let text = Text::new(without_shebang(source.trim_start_matches('\u{feff}')))?;
        krate.files.borrow_mut().push(File {
            text: text.clone(),
            scope,
            origin: origin.clone(),
        });
        Some(text)
    }

    /// Reads the file of an `include!` with these arguments.
    pub(super) fn include(
        self,
        arguments: &Text,
        scope: ScopeId,
        origin: &mut Origin,
    ) -> Option<Text> {
        let variable = |name: &str| match &self.data().build {
            Some(build) => build.variable(name),
            None => std::env::var(name).ok(),
        };
        let given = included_path(&arguments.trees(), &variable)?;
        let path = origin.file.as_ref()?.parent()?.join(given);
        origin.enter_folder_of(&path);
        self.read_file(&path, scope, origin)
    }
}

fn own_name_of(library: &std::path::Path) -> Option<&'static str> {
    let mut libraries = Compiler::get()?.libraries.iter();
    let same = libraries.find(|it| it.1.file_stem() == library.file_stem());
    same.map(|it| it.0.as_str())
}

/// The line becomes a comment, so that the others keep their places.
fn without_shebang(source: &str) -> String {
    match source.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => format!("//{rest}"),
        _ => source.to_owned(),
    }
}
