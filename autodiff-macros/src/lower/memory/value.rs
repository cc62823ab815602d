//! What an expression stands for while it is being lowered.
//!
//! Only scalars exist at run time. A struct is its fields, a reference is what it points to, and
//! a closure is its text, so all of them cost nothing in the generated code.

use super::Union;
use crate::ir::{Atom, Hole, Mem, Place, Step};
use crate::lower::calls::open::Site;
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
    /// A place in a union: its one cell, or the element with this index.
    Union(Rc<Union>, Option<Atom>),
    /// The case whose number the atom is.
    OneOf(Atom, Vec<(usize, Value)>),
    /// The element of an arena with this index. Moving it copies only the index.
    Stored(Rc<Seq>, Atom),
    /// An element of a [`Layout::Lazy`] that has no memories yet.
    Pending(Box<Layout>, Atom, Access),
    /// The result of a call such as `collect()`, whose type only later code tells.
    Open(Rc<Site>),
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
    /// Of a vector inside another: its start, length and capacity are there, and `top` ends their arena.
    Nested {
        start: Place,
        len: Place,
        room: Place,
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
        room: Mem,
        top: Mem,
        element: Box<Layout>,
    },
    Union(Rc<Union>),
    /// Foreign values of this shape, in the Rust variable of this name.
    Held(syn::Ident, Rc<Shape>),
    /// Those of the list whose number the atom is.
    Chosen(Atom, Vec<(usize, Seq)>),
    /// The elements of these arrays, each of which has this length.
    Flattened(Box<Seq>, Atom),
    /// A field that is settled by the first value that any element gives it, as a variant's is.
    /// Room for the `leader` stands for room in the memories that it will have.
    Lazy {
        late: Rc<Late<Layout>>,
        leader: Mem,
        count: Option<usize>,
    },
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
    /// The variables from outside that it uses.
    pub captured: Vec<syn::Ident>,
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
    /// It is in storage of ours, out of which it must be taken.
    Held(Access),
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

    /// A record of the same kind as the shape.
    pub fn of_shape(shape: &Shape, fields: Vec<Value>) -> Value {
        Value::record(shape.kind().cloned().unwrap_or(RecordKind::Tuple), fields)
    }

    pub fn option(present: Atom, payload: Value) -> Value {
        Value::of_shape(
            &Shape::option(Shape::Unknown),
            vec![Value::Scalar(present), payload],
        )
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

    /// The value of a number that is known already.
    pub fn constant(&self) -> Option<i128> {
        match self {
            Value::Scalar(atom) => atom.as_int(),
            _ => None,
        }
    }

    /// Whether it is only the index of a value in an arena, whichever form it has.
    pub fn is_in_arena(&self) -> bool {
        match self {
            Value::OneOf(_, cases) => cases.iter().all(|it| it.1.is_in_arena()),
            _ => matches!(self, Value::Stored(..)),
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
        let is_or_has = |it: &Value| {
            matches!(it, Value::Foreign(it) if !it.is_copy()) || it.has_foreign_field()
        };
        match self {
            Value::Record(it) => it.fields.iter().any(is_or_has),
            Value::Late(late) => late.settled.get().is_some_and(is_or_has),
            Value::OneOf(_, cases) => cases.iter().any(|it| is_or_has(&it.1)),
            Value::Seq(seq) => seq.element.has_foreign_part(),
            Value::Pending(layout, ..) => layout.has_foreign_part(),
            _ => false,
        }
    }

    /// Whether it is a closure that may change what it has moved into itself.
    pub fn has_state(&self) -> bool {
        matches!(self, Value::Closure(it) if !it.state.is_empty())
    }

    /// Whether it is, or has, storage that can be assigned to.
    pub fn is_writable(&self) -> bool {
        match self {
            Value::Slot(_) | Value::Late(_) | Value::Union(..) | Value::Pending(..) => true,
            Value::OneOf(_, cases) => cases.iter().any(|it| it.1.is_writable()),
            Value::Seq(seq) => seq.access == Access::Mutable,
            Value::Record(it) => it.is_mutable || it.fields.iter().any(Value::is_writable),
            Value::Foreign(it) => {
                matches!(it.nature, Nature::Variable | Nature::Held(Access::Mutable))
            }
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
            Value::Seq(Seq { access, .. })
            | Value::Pending(_, _, access)
            | Value::Foreign(Foreign {
                nature: Nature::Held(access),
                ..
            }) => *access = change(*access),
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
            Value::Union(_, index) => index.iter_mut().for_each(f),
            Value::Stored(_, index) | Value::Pending(_, index, _) => f(index),
            Value::OneOf(tag, cases) => {
                f(tag);
                cases.iter_mut().for_each(|it| it.1.atoms_mut(f));
            }
            Value::Ref { to, .. } => to.atoms_mut(f),
            Value::Closure(closure) => {
                let closure = Rc::make_mut(closure);
                for (name, mut value) in closure.captures() {
                    value.atoms_mut(f);
                    closure.frame.bind(&name, value);
                }
                closure.watched.clear();
            }
            Value::Foreign(it) => {
                it.scalar = None;
                for hole in &mut it.code.holes {
                    match hole {
                        Hole::Value(atom) => f(atom),
                        Hole::Place { place, .. } => place.indices.iter_mut().for_each(&mut *f),
                    }
                }
            }
            Value::Record(record) => {
                record.origin = None;
                record.fields.iter_mut().for_each(|it| it.atoms_mut(f));
            }
            Value::Seq(seq) => seq.atoms_mut(f),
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
                a.kind.is(&b.kind)
                    && a.fields.len() == b.fields.len()
                    && zip(&a.fields, &b.fields).all(|(a, b)| a.has_form_of(b))
            }
            (Value::Seq(a), Value::Seq(b)) => a.has_form_of(b),
            (Value::Union(a, _), Value::Union(b, _)) => Rc::ptr_eq(a, b),
            (Value::Late(a), Value::Late(b)) => Rc::ptr_eq(a, b),
            (Value::Stored(a, _), Value::Stored(b, _)) => Rc::ptr_eq(a, b),
            (Value::Pending(a, ..), Value::Pending(b, ..)) => a.is(b),
            (Value::OneOf(_, a), Value::OneOf(_, b)) => {
                a.len() == b.len() && zip(a, b).all(|(a, b)| a.0 == b.0 && a.1.has_form_of(&b.1))
            }
            (Value::Foreign(a), Value::Foreign(b)) => a.has_form_of(b),
            (Value::Closure(a), Value::Closure(b)) => {
                a.syntax == b.syntax
                    && a.frame.context.is(&b.frame.context)
                    && zip(a.captures(), b.captures()).all(|(a, b)| a.1.has_form_of(&b.1))
            }
            (Value::Path(a), Value::Path(b)) => a.0 == b.0 && a.1.context.is(&b.1.context),
            _ => false,
        }
    }
}

impl Record {
    pub fn field(&self, member: &syn::Member) -> Option<&Value> {
        self.fields.get(self.kind.position(member)?)
    }
}

impl Closure {
    pub fn captures(&self) -> Vec<(syn::Ident, Value)> {
        let variables = self
            .captured
            .iter()
            .filter_map(|it| self.frame.variable(it));
        variables
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }
}

impl Foreign {
    /// A plain variable has no form, since it may be out of scope wherever the form is used.
    fn has_form_of(&self, other: &Foreign) -> bool {
        let is_placed = matches!(self.nature, Nature::Invariant | Nature::Held(_))
            || matches!(self.code.holes[..], [Hole::Place { .. }]);
        let is_same = |pair: (&Hole, &Hole)| match pair {
            (
                Hole::Place {
                    place: a, steps: m, ..
                },
                Hole::Place {
                    place: b, steps: n, ..
                },
            ) => a.mem == b.mem && m == n,
            pair => matches!(pair, (Hole::Value(_), Hole::Value(_))),
        };
        is_placed
            && self.code.tokens.to_string() == other.code.tokens.to_string()
            && zip(&self.code.holes, &other.code.holes).all(is_same)
    }
}

impl Seq {
    fn atoms_mut(&mut self, f: &mut impl FnMut(&mut Atom)) {
        self.whole = false;
        if let Layout::Chosen(tag, lists) = &mut self.element {
            f(tag);
            lists.iter_mut().for_each(|it| it.1.atoms_mut(f));
        }
        self.outer.iter_mut().for_each(&mut *f);
        f(&mut self.start);
        match &mut self.len {
            Extent::Known(_) if matches!(self.kind, Kind::Array(_)) => {}
            Extent::Known(len) => f(len),
            Extent::Measured(place) => place.indices.iter_mut().for_each(f),
            Extent::Stored(_) => {}
            Extent::Nested {
                start, len, room, ..
            } => [start, len, room]
                .into_iter()
                .flat_map(|it| &mut it.indices)
                .for_each(f),
        }
    }

    pub fn has_form_of(&self, other: &Seq) -> bool {
        let same_extent = match (&self.len, &other.len) {
            (Extent::Stored(a), Extent::Stored(b)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        same_extent && self.kind == other.kind && self.element.is(&other.element)
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    pub fn into_mutable(mut self) -> Seq {
        self.access = Access::Mutable;
        self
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
