//! A small structured language of scalars, memories and loops.
//!
//! A variable is assigned once and is visible to the end of its block. Everything else lives in a
//! memory. Structs, references, closures and iterators are gone by now, and two memories never
//! overlap where one is written, so no pass needs an alias analysis. Derivatives are written in
//! the same language, tapes included, which is why they can be differentiated again.

mod affine;
mod build;
mod culprit;
mod decline;
mod dependence;
mod effects;
mod flow;
mod fold;
mod foreign;
mod function;
#[cfg(test)]
pub mod interpret;
mod native;
mod op;
mod parallel;
mod primitive;
mod print;
mod scalar;
mod transfers;
mod uses;
mod verify;
mod walk;

pub use affine::{Affine, Definitions};
pub use build::Builder;
pub use culprit::Culprit;
pub use decline::{Decline, Detour, decline};
pub use dependence::Apart;
pub use effects::{Access, Effects};
pub use flow::{Node, reach};
pub use fold::fold;
pub use foreign::{Foreign, Hole, Role, replace_idents};
pub use function::{Call, Function, Lent, Summaries, functions, is_link};
pub use native::{Accessor, Native, Step};
pub use op::{Comparison, Op, Slope};
pub use parallel::{Division, Threads, Window};
#[cfg(test)]
pub use primitive::PRIMITIVES;
pub use primitive::{Behaviour, Primitive};
pub use scalar::{Atom, Float, Lane, Ty, Var};
pub use transfers::Transfer;
pub use uses::Uses;
pub use verify::verify;
pub use walk::{Renaming, is_leaf, replace_mem, rewrite, statements, substitute, visit, visit_mut};

use crate::front::model::Mode;
use proc_macro2::TokenStream;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Program {
    pub symbols: Symbols,
    pub body: Block,
}

/// What the variables and memories of a program are.
#[derive(Clone, Default)]
pub struct Symbols {
    pub vars: Vec<Ty>,
    pub mems: Vec<MemInfo>,
    /// The Rust values that native memories lie in, as place expressions.
    pub roots: Vec<TokenStream>,
    pub divisions: Vec<Division>,
    /// Why parallel loops run serially, for `AUTODIFF_EXPLAIN`.
    pub serial_reasons: BTreeSet<&'static str>,
    labels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mem(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone)]
pub struct MemInfo {
    /// For people who read the output; it need not be unique.
    pub name: String,
    pub ty: Ty,
    pub storage: Storage,
}

#[derive(Clone, PartialEq)]
pub enum Storage {
    /// One scalar, zero when declared.
    Cell,
    /// Scalars on the stack, zero when declared.
    Array(usize),
    /// Starts each call empty, grows with zeros, and keeps its contents when it is declared again.
    Buffer,
    /// A buffer that grows with unspecified values.
    Tape,
    /// All the scalars that one path reaches in a Rust value, such as `net.layers[_].bias[_]`.
    Native(Native),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub mem: Mem,
    pub indices: Vec<Atom>,
}

pub type Block = Vec<Stmt>;

#[derive(Clone)]
pub enum Stmt {
    Let(Var, Expr),
    /// The memory is used only from here to the end of this block. Only a buffer keeps its contents.
    Declare(Mem),
    Store(Place, Atom),
    Add(Place, Atom, Order),
    /// Grows a buffer or tape to at least this length.
    Reserve(Mem, Atom),
    /// Panics unless the index is below the length.
    Bound(Atom, Atom),
    /// Panics with the message unless the condition holds.
    Require(Atom, Rc<str>),
    If(Atom, Block, Block),
    For(For),
    /// Runs the body, and again for as long as it leaves the cell true.
    Repeat(Block, Mem),
    /// Defines a function, for its own body and for the rest of this block. Nothing runs yet.
    Function(Box<Function>),
    Call(Call),
    Foreign(Box<Foreign>),
    /// A block that [`Stmt::Exit`] can leave. Gone before differentiation.
    Scope(Label, Block),
    Exit(Label),
    /// Gone after differentiation.
    Differentiate(Box<Region>),
    /// Adds the second operand to the adjoint of the first. Only inside a reverse [`Region`].
    Seed(Atom, Atom),
}

/// Whether a run of additions may be regrouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The primal's sums round as the user wrote them.
    Fixed,
    Free,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expr {
    Op(Op, Vec<Atom>),
    /// Lanes that are loaded from, or written to, a memory of scalars cover consecutive elements.
    Load(Place),
    /// The length along the first index that the place leaves out.
    Len(Place),
    /// A float as it was written, until its type is known.
    Literal(String),
    Invariant(Invariant),
}

/// Rust with no side effect whose value is the same throughout a call: a constant or an argument.
#[derive(Clone)]
pub struct Invariant(pub TokenStream);

/// A loop over `0..count`.
#[derive(Clone)]
pub struct For {
    pub index: Var,
    pub count: Atom,
    pub descending: bool,
    /// Whether a reverse sweep should run each iteration again, in place of storing its values.
    pub reruns: bool,
    /// Whether it takes the few iterations that a widened loop leaves over.
    pub is_leftover: bool,
    pub threads: Threads,
    pub body: Block,
}

/// Code to differentiate.
#[derive(Clone)]
pub struct Region {
    pub mode: Mode,
    pub width: usize,
    pub shadowed: Vec<Shadowed>,
    pub body: Block,
}

/// A memory from outside a region whose derivative goes in or out through other memories.
#[derive(Clone)]
pub struct Shadowed {
    pub mem: Mem,
    /// One per lane, each indexed as `mem` is.
    pub lanes: Vec<Mem>,
    /// Whether the derivative of what the region leaves in it matters.
    pub output: bool,
}

impl Region {
    /// The memories that derivatives go in and out through, and those that they belong to.
    pub fn mems(&self) -> impl Iterator<Item = Mem> {
        (self.shadowed.iter()).flat_map(|it| it.lanes.iter().copied().chain([it.mem]))
    }
}

impl Symbols {
    pub fn var(&mut self, ty: Ty) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn mem(&mut self, name: impl Into<String>, ty: Ty, storage: Storage) -> Mem {
        let name = name.into();
        self.mems.push(MemInfo { name, ty, storage });
        Mem(self.mems.len() as u32 - 1)
    }

    /// Another memory with the same name, type and storage.
    pub fn mem_like(&mut self, model: Mem) -> Mem {
        let info = self[model].clone();
        self.mem(info.name, info.ty, info.storage)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn ty(&self, atom: impl Into<Atom>) -> Ty {
        match atom.into() {
            Atom::Var(var) => self.vars[var.0 as usize],
            Atom::Const(ty, _) => ty,
        }
    }
}

impl std::ops::Index<Mem> for Symbols {
    type Output = MemInfo;

    fn index(&self, mem: Mem) -> &MemInfo {
        &self.mems[mem.0 as usize]
    }
}

impl std::ops::IndexMut<Mem> for Symbols {
    fn index_mut(&mut self, mem: Mem) -> &mut MemInfo {
        &mut self.mems[mem.0 as usize]
    }
}

impl MemInfo {
    /// How many indices name one scalar.
    pub fn rank(&self) -> usize {
        match &self.storage {
            Storage::Cell => 0,
            Storage::Array(_) | Storage::Buffer | Storage::Tape => 1,
            Storage::Native(it) => it.path.iter().filter(|&step| *step == Step::Index).count(),
        }
    }

    pub fn native(&self) -> Option<&Native> {
        match &self.storage {
            Storage::Native(native) => Some(native),
            _ => None,
        }
    }

    /// Whether nothing follows the last index, so that a row's scalars lie next to each other.
    pub fn has_contiguous_rows(&self) -> bool {
        self.native()
            .is_none_or(|it| it.path.last() == Some(&Step::Index))
    }

    /// Whether its scalars are spread over several rows or several structs.
    pub fn is_nested(&self) -> bool {
        self.rank() > usize::from(self.has_contiguous_rows())
            || self.native().is_some_and(Native::borrows_its_owner)
    }

    /// Whether it is one run of consecutive scalars.
    pub fn is_flat(&self) -> bool {
        self.rank() == 1 && self.has_contiguous_rows()
    }

    pub fn is_cell(&self) -> bool {
        self.storage == Storage::Cell
    }

    pub fn is_pooled(&self) -> bool {
        matches!(self.storage, Storage::Buffer | Storage::Tape)
    }

    pub fn has_fixed_length(&self) -> bool {
        !self.is_pooled() && !self.native().is_some_and(|native| native.resizable)
    }
}

impl Place {
    pub fn cell(mem: Mem) -> Place {
        let indices = Vec::new();
        Place { mem, indices }
    }

    pub fn at(mem: Mem, index: Atom) -> Place {
        let indices = vec![index];
        Place { mem, indices }
    }

    /// The same element of another memory.
    pub fn in_mem(&self, mem: Mem) -> Place {
        let indices = self.indices.clone();
        Place { mem, indices }
    }
}

impl Expr {
    pub fn copy(atom: Atom) -> Expr {
        Expr::Op(Op::Copy, vec![atom])
    }

    /// The memory whose contents or length the value depends on.
    pub fn depends_on(&self, symbols: &Symbols) -> Option<Mem> {
        match self {
            Expr::Load(place) => Some(place.mem),
            Expr::Len(place) if !symbols[place.mem].has_fixed_length() => Some(place.mem),
            _ => None,
        }
    }

    /// Whether evaluating it where the program would not could panic.
    pub fn may_panic(&self, symbols: &Symbols) -> bool {
        match self {
            Expr::Op(op, args) => op.may_panic(symbols.ty(args[0]), args),
            Expr::Load(place) | Expr::Len(place) => !place.indices.is_empty(),
            Expr::Literal(_) | Expr::Invariant(_) => false,
        }
    }
}

impl PartialEq for Invariant {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for Invariant {}

impl std::hash::Hash for Invariant {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.to_string().hash(state);
    }
}
