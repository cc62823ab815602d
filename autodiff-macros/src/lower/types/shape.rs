//! Types, as far as the engine knows them.

use super::{Enum, Nominal, Origin};
use crate::ir::{Atom, Ty};
use crate::lower::Lowerer;
use crate::lower::memory::{Foreign, Layout, Value};
use crate::lower::opaque::identifiers;
use quote::quote;
use std::iter::zip;
use std::rc::Rc;
use syn::{GenericArgument, GenericParam, Generics, PathArguments, Type, parse_quote};

#[derive(Clone)]
pub enum Shape {
    Scalar(Ty),
    Record(RecordKind, Vec<Shape>),
    Seq(Kind, Box<Shape>),
    Ref(bool, Box<Shape>),
    /// The value of a const parameter.
    Constant(Atom),
    /// A type outside the numeric core, with its spelling where the derivative can use that.
    Foreign(Option<Rc<Type>>),
    Unknown,
    /// As what is expected of an expression: its value is thrown away.
    Discarded,
    /// Anything that can be called: its arguments as a tuple, and its result.
    Function(Rc<(Shape, Shape)>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Array(Atom),
    Vec,
    Slice,
}

#[derive(Clone)]
pub enum RecordKind {
    Tuple,

    Range {
        inclusive: bool,
    },

    /// `PhantomData`, which has no fields.
    Phantom,
    Struct(Rc<Nominal>),
    Enum(Rc<Enum>),
    /// Its one field is what it points to. A boxed slice is held as a vector.
    Pointer {
        kind: Pointer,
        is_slice: bool,
    },
    /// A `dyn` of the trait with this name. Its one field is the value, whatever type that has.
    Dyn(Rc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointer {
    Box,
    Rc,
    Arc,
    /// A `Cell` or a `RefCell`. Its contents are in an arena, where a shared reference can change them.
    Cell,
}

impl RecordKind {
    pub fn is(&self, other: &RecordKind) -> bool {
        match (self, other) {
            (RecordKind::Struct(a), RecordKind::Struct(b)) => Rc::ptr_eq(&a.item, &b.item),
            (RecordKind::Enum(a), RecordKind::Enum(b)) => a.is(b),
            (RecordKind::Pointer { kind: a, .. }, RecordKind::Pointer { kind: b, .. }) => a == b,
            (RecordKind::Range { inclusive: a }, RecordKind::Range { inclusive: b }) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// This kind, with the generic arguments that it lacks taken from another of the same type.
    pub fn or(&self, other: &RecordKind) -> RecordKind {
        match (self, other) {
            _ if !self.is(other) => self.clone(),
            (RecordKind::Struct(a), RecordKind::Struct(b)) => RecordKind::Struct(a.or(b)),
            (RecordKind::Enum(a), RecordKind::Enum(b)) => RecordKind::Enum(a.or(b)),
            (
                RecordKind::Pointer {
                    is_slice: false, ..
                },
                _,
            ) => other.clone(),
            _ => self.clone(),
        }
    }

    pub fn as_enum(&self) -> Option<&Rc<Enum>> {
        match self {
            RecordKind::Enum(it) => Some(it),
            _ => None,
        }
    }

    pub fn nominal(&self) -> Option<&Rc<Nominal>> {
        match self {
            RecordKind::Struct(it) => Some(it),
            _ => self.as_enum()?.nominal(),
        }
    }

    pub fn pointer(&self) -> Option<Pointer> {
        match self {
            RecordKind::Pointer { kind, .. } => Some(*kind),
            _ => None,
        }
    }

    pub fn is_option(&self) -> bool {
        self.as_enum()
            .is_some_and(|it| matches!(it.origin, Origin::Option))
    }

    /// Whether it is an `Option` or a `Result`.
    pub fn is_fallible(&self) -> bool {
        self.as_enum()
            .is_some_and(|it| matches!(it.origin, Origin::Option | Origin::Result))
    }

    pub fn is_recursive(&self) -> bool {
        self.nominal().is_some_and(|it| it.is_recursive)
    }

    /// Whether the one field stays in an arena, or can have several types.
    pub fn is_indirect(&self) -> bool {
        matches!(self, RecordKind::Dyn(_)) || self.pointer() == Some(Pointer::Cell)
    }

    pub fn is_range(&self) -> bool {
        matches!(self, RecordKind::Range { .. })
    }

    pub fn position(&self, member: &syn::Member) -> Option<usize> {
        match (self, member) {
            (RecordKind::Struct(it), _) => it.members().iter().position(|it| it == member),
            (RecordKind::Tuple, syn::Member::Unnamed(index)) => Some(index.index as usize),
            (RecordKind::Range { .. }, syn::Member::Named(name)) => {
                ["start", "end"].iter().position(|it| name == it)
            }
            _ => None,
        }
    }
}

impl Shape {
    pub const BOOL: Shape = Shape::Scalar(Ty::Bool);
    pub const USIZE: Shape = Shape::Scalar(Ty::USIZE);

    pub fn tuple(fields: Vec<Shape>) -> Shape {
        Shape::Record(RecordKind::Tuple, fields)
    }

    pub fn spelt(ty: Type) -> Shape {
        Shape::Foreign(Some(Rc::new(ty)))
    }

    /// `&Self`.
    pub fn shared(self) -> Shape {
        Shape::Ref(false, self.into())
    }

    /// `[Self]`.
    pub fn slice(self) -> Shape {
        Shape::Seq(Kind::Slice, self.into())
    }

    /// What holds a copy of it: a vector, if it is a slice.
    pub fn owned(self) -> Shape {
        match self {
            Shape::Seq(Kind::Slice, element) => Shape::Seq(Kind::Vec, element),
            other => other,
        }
    }

    pub fn function() -> Shape {
        Shape::Function(Rc::new((Shape::Unknown, Shape::Unknown)))
    }

    pub fn kind(&self) -> Option<&RecordKind> {
        match self {
            Shape::Record(kind, _) => Some(kind),
            _ => None,
        }
    }

    pub fn nominal(&self) -> Option<&Rc<Nominal>> {
        self.kind()?.nominal()
    }

    /// The generic arguments of its type.
    pub fn arguments(&self) -> &[Shape] {
        match (self, self.nominal()) {
            (_, Some(it)) => &it.arguments,
            (Shape::Record(RecordKind::Enum(_), fields), _) => &fields[1..],
            (Shape::Record(RecordKind::Pointer { .. }, fields), _) => fields,

            (Shape::Record(RecordKind::Range { .. }, ends), _) => ends
                .iter()
                .find(|it| !it.is_missing_end())
                .map_or(&[], std::slice::from_ref),
            (Shape::Seq(Kind::Vec, element), _) => std::slice::from_ref(element),
            _ => &[],
        }
    }

    /// A range has a unit for an end that it lacks.
    pub fn is_missing_end(&self) -> bool {
        matches!(self, Shape::Record(RecordKind::Tuple, _))
    }

    /// The type of a Rust variable that can hold it, if it is foreign.
    pub fn foreign_type(&self) -> Option<Rc<Type>> {
        match self {
            Shape::Foreign(Some(ty)) if !identifiers(quote!(#ty)).iter().any(|it| it == "impl") => {
                Some(ty.clone())
            }
            Shape::Ref(false, to) => to.foreign_type().map(|ty| match *ty {
                Type::TraitObject(_) => Rc::new(parse_quote!(&(#ty))),
                _ => Rc::new(parse_quote!(&#ty)),
            }),
            _ => None,
        }
    }

    /// Whether it or one of its parts passes the test. What is behind a reference is no part.
    pub fn has_part(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self)
            || match self {
                Shape::Record(_, fields) => fields.iter().any(|it| it.has_part(test)),
                Shape::Seq(_, element) => element.has_part(test),
                _ => false,
            }
    }

    pub fn as_struct(&self) -> Option<&Rc<Nominal>> {
        match self {
            Shape::Record(RecordKind::Struct(it), _) => Some(it),
            _ => None,
        }
    }

    /// The name of the struct or enum that it is, or refers to.
    pub fn name(&self) -> Option<String> {
        match self {
            Shape::Ref(_, to) => to.name(),
            _ => Some(self.nominal()?.name().to_string()),
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Shape::Unknown)
    }

    pub fn unless_unknown<'a>(&'a self, other: &'a Shape) -> &'a Shape {
        if self.is_unknown() { other } else { self }
    }

    pub fn has_reference(&self) -> bool {
        self.has_part(&|it| matches!(it, Shape::Ref(..)))
    }

    /// Whether it is, or holds, a foreign type that the derivative cannot name.
    pub fn is_unspelt(&self) -> bool {
        self.has_part(&|it| matches!(it, Shape::Foreign(None)))
    }

    /// Whether it is all ours, and borrows nothing.
    pub fn is_owned(&self) -> bool {
        match self {
            Shape::Record(_, fields) => fields.iter().all(Shape::is_owned),
            Shape::Seq(kind, element) => *kind != Kind::Slice && element.is_owned(),
            _ => matches!(self, Shape::Scalar(_)),
        }
    }

    /// Whether it is a scalar, or tuples of them.
    pub fn is_numbers(&self) -> bool {
        match self {
            Shape::Record(RecordKind::Tuple, fields) => fields.iter().all(Shape::is_numbers),
            _ => matches!(self, Shape::Scalar(_)),
        }
    }

    /// This shape, with what it leaves unknown taken from another spelling of the same type.
    pub fn or(&self, other: &Shape) -> Shape {
        match self {
            Shape::Unknown if !matches!(other, Shape::Discarded) => other.clone(),
            Shape::Record(kind, fields) => {
                let is_same = other.kind().is_some_and(|it| it.is(kind));
                let field = |(at, it): (usize, &Shape)| {
                    if is_same {
                        it.or(other.field(at))
                    } else {
                        it.clone()
                    }
                };
                let kind = other.kind().map_or(kind.clone(), |it| kind.or(it));
                Shape::Record(kind, fields.iter().enumerate().map(field).collect())
            }
            Shape::Seq(kind, element) => Shape::Seq(*kind, element.or(other.element()).into()),
            Shape::Ref(mutable, to) if to.is_unknown() => {
                Shape::Ref(*mutable, other.referent().clone().into())
            }
            _ => self.clone(),
        }
    }

    pub fn field(&self, position: usize) -> &Shape {
        match self {
            Shape::Record(_, fields) => fields.get(position).unwrap_or(&Shape::Unknown),
            _ => &Shape::Unknown,
        }
    }

    pub fn element(&self) -> &Shape {
        match self {
            Shape::Seq(_, element) => element,
            _ => &Shape::Unknown,
        }
    }

    pub fn referent(&self) -> &Shape {
        match self {
            Shape::Ref(_, to) => to,
            _ => &Shape::Unknown,
        }
    }
}

/// The names of the type and const parameters.
pub fn parameters(generics: &Generics) -> impl Iterator<Item = String> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(it) => Some(it.ident.to_string()),
        GenericParam::Const(it) => Some(it.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    })
}

pub fn arguments(arguments: &PathArguments) -> Vec<&GenericArgument> {
    let PathArguments::AngleBracketed(it) = arguments else {
        return Vec::new();
    };
    let is_lifetime = |it| matches!(it, &GenericArgument::Lifetime(_));
    it.args.iter().filter(|it| !is_lifetime(it)).collect()
}

/// The arguments of all of the path's segments.
pub fn path_arguments(path: &syn::Path) -> impl Iterator<Item = &GenericArgument> {
    path.segments.iter().flat_map(|it| arguments(&it.arguments))
}

impl Lowerer {
    pub fn shape_of(&self, value: &Value) -> Shape {
        match value {
            Value::Scalar(atom) => Shape::Scalar(self.ty(*atom)),
            Value::Slot(place) => Shape::Scalar(self.symbols[place.mem].ty),
            Value::Record(it) => {
                let field = |(at, field)| match &it.kind {
                    RecordKind::Dyn(_) => Shape::Unknown,
                    RecordKind::Enum(it) => self.stored_shape(field).or(&it.fields[at]),
                    _ => self.stored_shape(field),
                };
                Shape::Record(
                    it.kind.clone(),
                    it.fields.iter().enumerate().map(field).collect(),
                )
            }
            Value::Seq(seq) => Shape::Seq(seq.kind, self.layout_shape(&seq.element).into()),
            Value::Ref { mutable, to } => Shape::Ref(*mutable, self.shape_of(to).into()),
            Value::Union(union, _) => union.shape(),
            Value::OneOf(_, cases) => {
                (cases.iter()).fold(Shape::Unknown, |known, it| known.or(&self.shape_of(&it.1)))
            }
            Value::Stored(arena, _) => self.layout_shape(&arena.element),
            Value::Pending(layout, ..) => self.layout_shape(layout),
            Value::Closure(_) | Value::Path(_) => Shape::function(),
            Value::Late(late) => {
                (late.settled.get()).map_or(Shape::Unknown, |it| self.shape_of(it))
            }
            _ => Shape::Unknown,
        }
    }

    /// As [`Lowerer::shape_of`], but a foreign value of a declared type is not taken for a possible number.
    pub fn stored_shape(&self, value: &Value) -> Shape {
        match value {
            Value::Foreign(Foreign { ty: Some(ty), .. }) => match &**ty {
                Type::Reference(it) => Shape::spelt((*it.elem).clone()).shared(),
                _ => Shape::Foreign(Some(ty.clone())),
            },
            _ => self.shape_of(value),
        }
    }

    pub fn layout_shape(&self, layout: &Layout) -> Shape {
        match layout {
            Layout::Native(_, shape) => (**shape).clone(),
            Layout::Scalar(mem) => Shape::Scalar(self.symbols[*mem].ty),
            Layout::Record(kind, fields) => {
                let field = |it| match kind {
                    RecordKind::Dyn(_) => Shape::Unknown,
                    _ => self.layout_shape(it),
                };
                Shape::Record(kind.clone(), fields.iter().map(field).collect())
            }
            Layout::Array(len, element) => {
                Shape::Seq(Kind::Array(*len), self.layout_shape(element).into())
            }
            Layout::Vec { element, .. } => Shape::Seq(Kind::Vec, self.layout_shape(element).into()),
            Layout::Union(union) => union.shape(),
            Layout::Flattened(rows, _) => self.layout_shape(&rows.element).element().clone(),
            Layout::Held(_, shape) => (**shape).clone(),
            Layout::Chosen(_, lists) => self.layout_shape(&lists[0].1.element),
            Layout::Late(late, _) | Layout::Lazy { late, .. } => match late.settled.get() {
                Some(settled) => self.layout_shape(settled),
                None => late.shape.borrow().clone(),
            },
        }
    }

    /// Whether the two can be one type. An unknown part fits anything.
    pub fn fits(&self, a: &Shape, b: &Shape) -> bool {
        let all = |a: &[Shape], b: &[Shape]| a.iter().zip(b).all(|(a, b)| self.fits(a, b));
        let may_equal = |a: &Atom, b: &Atom| a.as_int().zip(b.as_int()).is_none_or(|(a, b)| a == b);
        match (a, b) {
            (Shape::Unknown, _) | (_, Shape::Unknown) => true,
            (Shape::Foreign(_) | Shape::Function(_), Shape::Foreign(_) | Shape::Function(_)) => {
                true
            }
            (Shape::Scalar(a), Shape::Scalar(b)) => self.types.may_unify(*a, *b),
            (Shape::Constant(a), Shape::Constant(b)) => may_equal(a, b),
            (Shape::Ref(m, a), Shape::Ref(n, b)) => m == n && self.fits(a, b),
            (Shape::Seq(Kind::Array(m), a), Shape::Seq(Kind::Array(n), b)) => {
                may_equal(m, n) && self.fits(a, b)
            }
            (Shape::Seq(m, a), Shape::Seq(n, b)) => m == n && self.fits(a, b),
            (Shape::Record(m, a), Shape::Record(n, b)) if m.nominal().is_some() => {
                let field_fits = |pair| match pair {
                    (&Shape::Foreign(_), _) | (_, &Shape::Foreign(_)) => true,
                    (a, b) => self.fits(a, b),
                };
                let arguments = m.nominal().zip(n.nominal());
                m.is(n)
                    && arguments.is_some_and(|(m, n)| all(&m.arguments, &n.arguments))
                    && zip(a, b).all(field_fits)
            }
            (Shape::Record(RecordKind::Range { .. }, a), Shape::Record(_, b))
                if zip(a, b).any(|(a, b)| a.is_missing_end() != b.is_missing_end()) =>
            {
                false
            }
            (Shape::Record(m, a), Shape::Record(n, b)) => {
                m.is(n) && a.len() == b.len() && all(a, b)
            }
            _ => false,
        }
    }
}
