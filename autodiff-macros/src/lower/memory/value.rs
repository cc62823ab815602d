//! What an expression stands for while it is being lowered.
//!
//! Only scalars exist at run time. A struct is its fields, a reference is what it points to, and
//! a closure is its text, so all of them cost nothing in the generated code.

use crate::ir::{Atom, Hole, Mem, Place, Step};
use crate::lower::env::Frame;
use crate::lower::models::iterator::Iter;
use crate::lower::opaque::Code;
use crate::lower::types::{Common, Kind, RecordKind, Shape};
use std::cell::{OnceCell, RefCell};
use std::iter::zip;
use std::rc::Rc;

#[derive(Clone)]
pub enum Value {
    Scalar(Atom),
    /// A scalar in memory.
    Slot(Place),
    Record(Record),
    Seq(Seq),
    Ref {
        mutable: bool,
        to: Box<Value>,
    },
    /// A reference in memory: one like the template, whose atoms are in these places.
    Indirect(Rc<Value>, Vec<Place>),
    /// A variable whose form is settled by the first assignment.
    Late(Rc<Late<Value>>),
    Closure(Rc<Closure>),
    /// A function that is named but not called.
    Path(Rc<(syn::ExprPath, Frame)>),
    Iter(Iter),
    Foreign(Foreign),
    /// No value: control does not get here, or this is the payload of `None`.
    Never,
}

#[derive(Clone)]
pub struct Record {
    pub kind: RecordKind,
    pub fields: Vec<Value>,
    /// The Rust value that holds it, if one does.
    pub origin: Option<(Path, Vec<Atom>, Shape)>,
    /// Whether it can be assigned to. Its fields do not tell, if they are all references.
    pub is_mutable: bool,
}

/// An array, vector or slice: `len` elements from `start` on.
#[derive(Clone)]
pub struct Seq {
    pub kind: Kind,
    pub element: Layout,
    /// The indices that lead to a native sequence.
    pub outer: Vec<Atom>,
    pub start: Atom,
    pub len: Extent,
    pub access: Access,
    /// Whether it is all of its storage, and has that storage's Rust type.
    pub whole: bool,
}

#[derive(Clone)]
pub enum Extent {
    Known(Atom),
    /// Of a native sequence.
    Measured(Place),
    /// Of a local vector.
    Stored(Mem),
    /// Of a vector inside another: its start and length are there, and `top` ends their arena.
    Nested {
        start: Place,
        len: Place,
        top: Mem,
    },
}

/// Decides when taking a sequence by value must copy it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Nothing else refers to it.
    Temporary,
    /// It never changes, so it may be shared.
    Frozen,
    Mutable,
}

/// Where the elements of a sequence lie. Local storage has one flat memory for each scalar field.
#[derive(Clone)]
pub enum Layout {
    Native(Path, Rc<Shape>),
    Scalar(Mem),
    Record(RecordKind, Vec<Layout>),
    Array(Atom, Box<Layout>),
    /// All the inner vectors share one arena.
    Vec {
        start: Mem,
        len: Mem,
        top: Mem,
        element: Box<Layout>,
    },
    Indirect(Rc<Value>, Vec<Mem>),
    /// Those of the first slice if the condition holds, else those of the second. They are only read.
    Chosen(Atom, Box<[Value; 2]>),
    /// Settled by the first element that is stored; then room is made for this many.
    Late(Rc<Late<Layout>>, Option<Atom>),
}

/// A way into a Rust value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path {
    pub root: usize,
    pub steps: Vec<Step>,
}

pub struct Late<T> {
    /// The memories are declared where this cell is.
    pub anchor: Mem,
    pub shape: RefCell<Shape>,
    pub settled: OnceCell<T>,
}

#[derive(Clone)]
pub struct Closure {
    pub syntax: syn::ExprClosure,
    pub frame: Frame,
    /// The variables that it has taken by `move` and may change. A copy of it has its own.
    pub state: Vec<syn::Ident>,
    /// The other variables that it reads, and how often each had been assigned when it was made.
    pub watched: Vec<(syn::Ident, usize)>,
    /// The types of its arguments, as a tuple.
    pub inputs: Common,
    pub output: Common,
}

/// A value that only rustc understands.
#[derive(Clone)]
pub struct Foreign {
    /// A place expression.
    pub code: Code,
    /// Its value, should it turn out to be a scalar that has not changed.
    pub scalar: Option<Atom>,
    pub nature: Nature,
    /// Its declared type, as the derivative would write it.
    pub ty: Option<Rc<syn::Type>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// It is the same throughout the call, and can be named anywhere.
    Invariant,
    Temporary,
    Variable,
    /// A place behind a shared reference, out of which a pattern can only copy.
    Shared,
    /// It may hold a `&mut` to memory of ours, through which writes would go unseen.
    Borrowing,
    /// An enum's variant, made from the number in its one hole. It is a copy of what is stored.
    Tagged,
}

impl Value {
    pub fn unit() -> Value {
        Value::tuple(Vec::new())
    }

    pub fn tuple(fields: Vec<Value>) -> Value {
        Value::record(RecordKind::Tuple, fields)
    }

    pub fn record(kind: RecordKind, fields: Vec<Value>) -> Value {
        Value::Record(Record {
            kind,
            fields,
            origin: None,
            is_mutable: false,
        })
    }

    pub fn option(present: Atom, payload: Value) -> Value {
        Value::record(RecordKind::Option, vec![Value::Scalar(present), payload])
    }

    pub fn some(payload: Value) -> Value {
        Value::option(Atom::TRUE, payload)
    }

    pub fn none() -> Value {
        Value::option(Atom::FALSE, Value::Never)
    }

    pub fn reference(mutable: bool, to: Value) -> Value {
        let to = Box::new(if mutable { to } else { to.frozen() });
        Value::Ref { mutable, to }
    }

    pub fn shared(self) -> Value {
        Value::reference(false, self)
    }

    /// A reference to it of this mutability, if one is given.
    pub fn borrowed(self, mutable: Option<bool>) -> Value {
        match mutable {
            Some(mutable) => Value::reference(mutable, self),
            None => self,
        }
    }

    pub fn as_seq(&self) -> Option<&Seq> {
        match self {
            Value::Seq(seq) => Some(seq),
            _ => None,
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Value::Ref { .. })
    }

    pub fn is_shared(&self) -> bool {
        matches!(self, Value::Ref { mutable: false, .. })
    }

    pub fn is_never(&self) -> bool {
        matches!(self, Value::Never)
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self, Value::Foreign(_))
    }

    /// Whether building it would move a foreign value.
    pub fn has_foreign_field(&self) -> bool {
        matches!(self, Value::Record(it) if it.fields.iter().any(|it| it.is_foreign() || it.has_foreign_field()))
    }

    /// Whether it is a closure that may change what it has moved into itself.
    pub fn has_state(&self) -> bool {
        matches!(self, Value::Closure(it) if !it.state.is_empty())
    }

    /// Whether it is, or has, storage that can be assigned to.
    pub fn is_writable(&self) -> bool {
        match self {
            Value::Slot(_) | Value::Late(_) | Value::Indirect(..) => true,
            Value::Seq(seq) => seq.access == Access::Mutable,
            Value::Record(it) => it.is_mutable || it.fields.iter().any(Value::is_writable),
            Value::Foreign(foreign) => foreign.nature == Nature::Variable,
            Value::Iter(iter) => iter.is_cursor(),
            Value::Closure(_) => self.has_state(),
            _ => false,
        }
    }

    /// The value once it has a name or is borrowed, so that no copy of it may take its storage.
    pub fn frozen(mut self) -> Value {
        match &mut self {
            Value::Seq(seq) if seq.access == Access::Temporary => seq.access = Access::Frozen,
            Value::Record(record) => {
                let fields = std::mem::take(&mut record.fields).into_iter();
                record.fields = fields.map(Value::frozen).collect();
            }
            _ => {}
        }
        self
    }

    /// Says how the sequences that it owns may be taken from now on.
    pub fn with_access(mut self, change: impl Fn(Access) -> Access + Copy) -> Value {
        match &mut self {
            Value::Seq(seq) => seq.access = change(seq.access),
            Value::Record(record) => {
                let fields = std::mem::take(&mut record.fields).into_iter();
                record.fields = fields.map(|it| it.with_access(change)).collect();
            }
            Value::Late(late) => {
                if let Some(settled) = late.settled.get() {
                    return settled.clone().with_access(change);
                }
            }
            _ => {}
        }
        self
    }

    /// Goes over what can differ at run time between two values of one form.
    pub fn atoms_mut(&mut self, f: &mut impl FnMut(&mut Atom)) {
        match self {
            Value::Scalar(atom) => f(atom),
            Value::Slot(place) => place.indices.iter_mut().for_each(f),
            Value::Indirect(_, places) => {
                places.iter_mut().flat_map(|it| &mut it.indices).for_each(f)
            }
            Value::Ref { to, .. } => to.atoms_mut(f),
            Value::Foreign(it) if it.nature == Nature::Tagged => {
                if let [Hole::Value(tag)] = &mut it.code.holes[..] {
                    f(tag)
                }
            }
            Value::Record(record) => {
                record.origin = None;
                record.fields.iter_mut().for_each(|it| it.atoms_mut(f));
            }
            Value::Seq(seq) => {
                seq.whole = false;
                if let Layout::Chosen(condition, slices) = &mut seq.element {
                    f(condition);
                    slices.iter_mut().for_each(|it| it.atoms_mut(f));
                }
                seq.outer.iter_mut().for_each(&mut *f);
                f(&mut seq.start);
                match &mut seq.len {
                    Extent::Known(_) if matches!(seq.kind, Kind::Array(_)) => {}
                    Extent::Known(len) => f(len),
                    Extent::Measured(place) => place.indices.iter_mut().for_each(f),
                    Extent::Stored(_) => {}
                    Extent::Nested { start, len, .. } => {
                        start.indices.iter_mut().chain(&mut len.indices).for_each(f)
                    }
                }
            }
            _ => {}
        }
    }

    pub fn atoms(&self) -> Vec<Atom> {
        let mut atoms = Vec::new();
        self.clone().atoms_mut(&mut |atom| atoms.push(*atom));
        atoms
    }

    pub fn with_atoms(&self, atoms: impl IntoIterator<Item = Atom>) -> Value {
        let (mut value, mut atoms) = (self.clone(), atoms.into_iter());
        value.atoms_mut(&mut |atom| *atom = atoms.next().unwrap_or(*atom));
        value
    }

    /// Whether the two differ in their atoms alone.
    pub fn has_form_of(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Scalar(_), Value::Scalar(_)) | (Value::Never, Value::Never) => true,
            (Value::Slot(a), Value::Slot(b)) => a.mem == b.mem,
            (Value::Ref { to: a, .. }, Value::Ref { to: b, .. }) => a.has_form_of(b),
            (Value::Record(a), Value::Record(b)) => {
                a.fields.len() == b.fields.len()
                    && zip(&a.fields, &b.fields).all(|(a, b)| a.has_form_of(b))
            }
            (Value::Seq(a), Value::Seq(b)) => {
                let same_extent = match (&a.len, &b.len) {
                    (Extent::Stored(a), Extent::Stored(b)) => a == b,
                    (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
                };
                same_extent && a.kind == b.kind && a.element.is(&b.element)
            }
            (Value::Closure(a), Value::Closure(b)) => Rc::ptr_eq(a, b),
            (Value::Path(a), Value::Path(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Record {
    pub fn field(&self, member: &syn::Member) -> Option<&Value> {
        self.fields.get(self.kind.position(member)?)
    }
}

impl Seq {
    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    pub fn into_mutable(mut self) -> Seq {
        self.access = Access::Mutable;
        self
    }
}

impl Layout {
    /// Absent while no element has been stored.
    pub fn settled(&self) -> Option<&Layout> {
        match self {
            Layout::Late(late, _) => late.settled.get(),
            _ => Some(self),
        }
    }

    pub fn is(&self, other: &Layout) -> bool {
        match (self.settled(), other.settled()) {
            (Some(Layout::Native(a, _)), Some(Layout::Native(b, _))) => a == b,
            (Some(Layout::Chosen(_, a)), Some(Layout::Chosen(_, b))) => {
                a.iter().zip(b.iter()).all(|(a, b)| a.has_form_of(b))
            }
            (Some(a), Some(b)) => !a.mems().is_empty() && a.mems() == b.mems(),
            _ => false,
        }
    }

    /// The cells that end the arenas of the vectors inside.
    pub fn tops(&self) -> Vec<Mem> {
        match self.settled() {
            Some(Layout::Record(_, fields)) => fields.iter().flat_map(Layout::tops).collect(),
            Some(Layout::Array(_, element)) => element.tops(),
            Some(Layout::Vec { top, element, .. }) => [vec![*top], element.tops()].concat(),
            _ => Vec::new(),
        }
    }

    /// The local memories, in a fixed order.
    pub fn mems(&self) -> Vec<Mem> {
        match self.settled() {
            Some(Layout::Scalar(mem)) => vec![*mem],
            Some(Layout::Record(_, fields)) => fields.iter().flat_map(Layout::mems).collect(),
            Some(Layout::Array(_, element)) => element.mems(),
            Some(Layout::Vec {
                start,
                len,
                element,
                ..
            }) => [vec![*start, *len], element.mems()].concat(),
            Some(Layout::Indirect(_, mems)) => mems.clone(),
            _ => Vec::new(),
        }
    }
}

impl Path {
    pub fn then(&self, step: Step) -> Path {
        let mut path = self.clone();
        path.steps.push(step);
        path
    }

    /// The way to what holds it, which is this many steps long.
    pub fn prefix(&self, steps: usize) -> Path {
        let mut path = self.clone();
        path.steps.truncate(steps);
        path
    }
}
