//! The definition map: crates, scopes, definitions and `impl` blocks, each with a typed id.

use super::collect::Origin;
use super::crates::Crate;
use super::lexer::Text;
use super::memo::Memo;
use super::resolve::{Answer, Namespace, Path};
use super::units::{ItemId, Unit};

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

macro_rules! ids {
    ($($id:ident: $data:ident in $list:ident;)*) => {
        #[derive(Default)]
        struct Arena {
            $($list: Vec<Rc<$data>>,)*
        }

        $(#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(usize);

        impl $id {
            pub(super) fn new(data: $data) -> $id {
                ARENA.with_borrow_mut(|arena| {
                    arena.$list.push(Rc::new(data));
                    $id(arena.$list.len() - 1)
                })
            }

            pub fn data(self) -> Rc<$data> {
                ARENA.with_borrow(|arena| arena.$list[self.0].clone())
            }
        })*
    };
}

ids! {
    CrateId: Crate in crates;
    ScopeId: Scope in scopes;
    DefId: Def in defs;
    ImplId: Impl in impls;
    UnitId: Unit in units;
}

thread_local!(static ARENA: RefCell<Arena> = RefCell::default());

impl UnitId {
    pub(super) fn all() -> impl Iterator<Item = UnitId> {
        (0..ARENA.with_borrow(|arena| arena.units.len())).map(UnitId)
    }
}

/// Ends the life of every id.
pub(super) fn clear() {
    ARENA.take();
}

pub struct Scope {
    pub krate: CrateId,
    pub parent: Option<ScopeId>,
    pub(super) kind: ScopeKind,
    pub(super) contents: RefCell<Contents>,
    pub(super) memo: Memo,
}

pub(super) enum ScopeKind {
    /// The root of a crate has no name.
    Module(Option<String>),
    /// A block around the macro call, or one that is read from a file.
    Block,
    /// A block inside marked code, as an engine meets it.
    Body,
    /// What follows a `macro_rules!`, which only later code can call. It holds nothing else.
    AfterMacro(DefId),
    /// What is around a macro call that was not found in the crate's source.
    Unplaced,
}

#[derive(Default)]
pub(super) struct Contents {
    pub defs: HashMap<String, Vec<DefId>>,
    pub imports: Vec<Rc<Import>>,
    /// The text of a module that no name has led into yet.
    pub unread: Option<(Unread, Origin)>,
    /// Macro calls, which are expanded when a name that they may define is looked for.
    pub calls: Vec<PendingCall>,
    /// Whether a macro or a file that cannot be read may define more names.
    pub has_unseen: bool,
    /// Whether a derive from another crate may.
    pub has_derives: bool,
    /// The marked items, among which a macro call looks for its own.
    pub units: Vec<UnitId>,
    /// The scopes that follow its `macro_rules!`, each with the offset at which it starts.
    pub after_macros: Vec<(usize, ScopeId)>,
    /// The blocks inside that have been read, by their text.
    pub blocks: HashMap<String, ScopeId>,
    /// What a block holds. Those of modules are listed by their crate.
    pub index: Index,
    pub answers: HashMap<(Path, Namespace), Answer>,
    pub variables: HashSet<String>,
    pub parameters: HashSet<String>,
    pub bindings: Option<super::Bindings>,
}

pub(super) enum Unread {
    Inline(Text),
    File(PathBuf),
}

pub(super) struct PendingCall {
    pub path: Path,
    pub arguments: Text,
    pub scope: ScopeId,
    pub origin: Origin,
}

/// Finds definitions and members by their own name alone.
#[derive(Default)]
pub(super) struct Index {
    pub named: HashMap<String, Vec<DefId>>,
    pub impls: Vec<ImplId>,
    /// The input of each macro that could not be expanded.
    pub unseen: Vec<Text>,
}

impl Index {
    pub fn definitions(&self, name: &str) -> Vec<DefId> {
        self.named.get(name).cloned().unwrap_or_default()
    }
}

pub(super) struct Import {
    /// Absent for a glob. Any number of traits can be imported as `_`.
    pub name: Option<String>,
    pub path: Path,
    pub scope: ScopeId,
    pub reach: Reach,
    /// A marked `use` imports twins too. One that is `passive` says that there are none.
    pub is_marked: bool,
    pub is_passive: bool,
    pub is_reliable: bool,
    /// What a glob's path names.
    pub source: OnceCell<Answer>,
}

/// Where a name is visible.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    Within(ScopeId),
}

pub struct Def {
    pub name: String,
    pub kind: DefKind,
    pub owner: Owner,
    /// Where the names in its text are looked up.
    pub scope: ScopeId,
    pub reach: Reach,
    /// The item that it is, or is a member of.
    pub item: ItemId,
    /// Whether it is certainly compiled, and from the text that was read.
    pub is_reliable: bool,
    /// The last name of each of its derives.
    pub derives: Vec<String>,
    /// Whether a derive or an attribute from another crate may give it members.
    pub has_unseen_members: bool,
    pub(super) text: Text,
    pub(super) memo: Memo,
}

#[derive(Clone, PartialEq, Eq)]
pub enum DefKind {
    Module(ScopeId),
    /// A tuple or unit struct has a constructor, which is a value.
    Struct {
        has_constructor: bool,
    },
    /// With the names of its variants.
    Enum(Vec<String>),
    Trait,
    Alias,
    Function,
    /// A constant or a static.
    Constant,
    Field,
    Macro,
}

/// What a definition is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Scope,
    Impl(ImplId),
    /// A trait, or a struct or an enum for its fields.
    Def(DefId),
}

pub struct Impl {
    pub scope: ScopeId,
    pub item: ItemId,
    pub trait_: Option<Path>,
    /// The path of its type, without references and arguments. Absent for a parameter, a slice, an array or a tuple.
    pub subject: Option<Path>,
    pub is_generic: bool,
    /// The paths in its trait and its type, other than its own parameters.
    pub paths: Vec<Path>,
    /// Whether it is certainly compiled, and as it is written.
    pub is_reliable: bool,
    /// The macro calls among its members.
    pub(super) calls: Vec<Text>,
    /// The words before its braces.
    pub(super) header: Vec<String>,
    pub(super) members: RefCell<Vec<DefId>>,
    pub(super) memo: Memo,
}

impl Def {
    pub fn is_member(&self) -> bool {
        self.owner != Owner::Scope
    }

    /// Whether it is a struct or an enum.
    pub fn is_data(&self) -> bool {
        matches!(self.kind, DefKind::Struct { .. } | DefKind::Enum(_))
    }
}

impl DefId {
    pub fn krate(self) -> CrateId {
        self.data().scope.krate()
    }

    /// Whether the code of its crate is read.
    pub fn is_followed(self) -> bool {
        self.krate().is_followed()
    }
}

impl ScopeId {
    pub(super) fn child(self, kind: ScopeKind) -> ScopeId {
        ScopeId::with(self.krate(), Some(self), kind)
    }

    pub(super) fn with(krate: CrateId, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        ScopeId::new(Scope {
            krate,
            parent,
            kind,
            contents: RefCell::default(),
            memo: Memo::default(),
        })
    }

    /// A scope in which only the prelude has names.
    pub fn empty() -> ScopeId {
        ScopeId::with(CrateId::own(), None, ScopeKind::Module(None))
    }

    pub fn krate(self) -> CrateId {
        self.data().krate
    }

    /// It tells this scope from every other.
    pub fn number(self) -> usize {
        self.0
    }

    pub(super) fn contents<T>(self, read: impl FnOnce(&mut Contents) -> T) -> T {
        read(&mut self.data().contents.borrow_mut())
    }

    /// This scope and all those around it, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self), |it| it.data().parent)
    }

    /// The scopes whose names code here sees, innermost first. The last is its module.
    pub fn lexical(self) -> Vec<ScopeId> {
        let mut scopes = Vec::new();
        for scope in self.ancestors() {
            match scope.data().kind {
                ScopeKind::AfterMacro(_) => {}
                ScopeKind::Module(_) => return [scopes, vec![scope]].concat(),
                _ => scopes.push(scope),
            }
        }
        scopes
    }

    /// The module or block that holds the items which stand here.
    pub fn holder(self) -> ScopeId {
        let holds = |it: &ScopeId| it.macro_before().is_none();
        self.ancestors().find(holds).unwrap_or(self)
    }

    /// The `macro_rules!` with which this scope starts.
    pub(super) fn macro_before(self) -> Option<DefId> {
        match self.data().kind {
            ScopeKind::AfterMacro(def) => Some(def),
            _ => None,
        }
    }

    /// What `self` names here.
    pub fn module(self) -> ScopeId {
        self.lexical().pop().unwrap_or(self)
    }

    /// What `super` names here.
    pub fn parent_module(self) -> Option<ScopeId> {
        Some(self.module().data().parent?.module())
    }

    /// This module and those around it, innermost first.
    pub(super) fn modules(self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.module()), |it| it.parent_module())
    }

    pub fn module_name(self) -> Option<String> {
        match &self.module().data().kind {
            ScopeKind::Module(name) => name.clone(),
            _ => None,
        }
    }

    /// Whether the scope is known to be a block, or inside one.
    pub fn is_in_block(self) -> bool {
        let holder = self.holder().data();
        matches!(holder.kind, ScopeKind::Block | ScopeKind::Body)
    }

    /// Whether a block is around it, so that no path from the crate's root leads here.
    pub fn is_below_a_block(self) -> bool {
        self.ancestors().any(ScopeId::is_local)
    }

    pub fn is_in_body(self) -> bool {
        self.outside_body() != self
    }

    /// The scope of the marked item whose body this is in.
    pub(super) fn outside_body(self) -> ScopeId {
        let is_outside = |it: &ScopeId| !matches!(it.holder().data().kind, ScopeKind::Body);
        self.ancestors().find(is_outside).unwrap_or(self)
    }

    pub fn is_placed(self) -> bool {
        !matches!(self.module().data().kind, ScopeKind::Unplaced)
    }

    /// Whether code here may name what has this reach.
    pub fn sees(self, reach: Reach) -> bool {
        match reach {
            Reach::Everywhere => true,
            Reach::Within(module) => {
                module == self.krate().root() || self.ancestors().any(|it| it == module)
            }
        }
    }

    /// The reach of an item here. `visibility` is the words of its `pub(..)`.
    pub(super) fn reach(self, visibility: &[&str]) -> Reach {
        let mut modules = self.modules();
        let module = match visibility {
            ["pub"] => return Reach::Everywhere,
            [.., "crate"] => Some(self.krate().root()),
            [.., "super"] => modules.nth(visibility.iter().filter(|it| **it == "super").count()),
            [_, "in", .., name] => modules.find(|it| it.module_name().as_deref() == Some(name)),
            _ => None,
        };
        Reach::Within(module.unwrap_or(self.module()))
    }

    /// Whether code here may name something that has this visibility in `home`.
    pub fn may_name(self, visibility: &syn::Visibility, home: ScopeId) -> bool {
        let text = Text::of_tokens(quote::quote!(#visibility));
        self.sees(home.reach(&Vec::from_iter(text.words())))
    }
}
