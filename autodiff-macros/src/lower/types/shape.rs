//! Types, as far as they can be told from their spelling.

use crate::front::model::{Item, Other, types};
use crate::ir::{Atom, Ty};
use crate::lower::env::Instance;
use crate::lower::expr::results::Fate;
use crate::lower::lookup::{Meaning, declaration, meaning};
use crate::lower::memory::{Layout, Value};
use crate::lower::opaque::identifiers;
use crate::lower::{Lowered, Lowerer, standard};
use crate::names::{Namespace, ScopeId};
use quote::quote;
use std::iter::zip;
use std::rc::Rc;
use syn::{
    GenericArgument, GenericParam, Generics, ImplItem, ItemStruct, PathArguments, Type, parse_quote,
};

const DEEPEST_TYPE: usize = 12;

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
    /// As a third field of the `Option` that is expected: it may be a `Result` whose error has this fate.
    Doomed(Rc<Fate>),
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
    /// Whether it is `Some`, and the payload.
    Option,
    Range {
        inclusive: bool,
    },
    /// Whether it is `Less`, and whether it is `Greater`.
    Ordering,
    /// `PhantomData`, which has no fields.
    Phantom,
    Struct(Rc<Struct>),
}

pub struct Struct {
    pub item: Rc<Other>,
    pub syntax: ItemStruct,
    pub scope: ScopeId,
    /// One for each type or const parameter.
    pub arguments: Vec<Shape>,
}

impl Struct {
    pub fn derives(&self, name: &str) -> bool {
        let lists = (self.syntax.attrs.iter()).filter(|it| it.path().is_ident("derive"));
        let mut words = lists.flat_map(|it| identifiers(quote!(#it)));
        words.any(|it| it == name)
    }
}

impl RecordKind {
    pub fn is(&self, other: &RecordKind) -> bool {
        match (self, other) {
            (RecordKind::Struct(a), RecordKind::Struct(b)) => Rc::ptr_eq(&a.item, &b.item),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub fn is_option(&self) -> bool {
        matches!(self, RecordKind::Option)
    }

    pub fn is_range(&self) -> bool {
        matches!(self, RecordKind::Range { .. })
    }

    pub fn position(&self, member: &syn::Member) -> Option<usize> {
        match (self, member) {
            (RecordKind::Struct(it), _) => it.syntax.fields.members().position(|it| it == *member),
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

    pub fn as_struct(&self) -> Option<&Rc<Struct>> {
        match self {
            Shape::Record(RecordKind::Struct(it), _) => Some(it),
            _ => None,
        }
    }

    /// The name of the struct that it is, or refers to.
    pub fn name(&self) -> Option<String> {
        match self {
            Shape::Ref(_, to) => to.name(),
            _ => Some(self.as_struct()?.syntax.ident.to_string()),
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Shape::Unknown)
    }

    pub fn unless_unknown<'a>(&'a self, other: &'a Shape) -> &'a Shape {
        if self.is_unknown() { other } else { self }
    }

    pub fn has_reference(&self) -> bool {
        match self {
            Shape::Record(_, fields) => fields.iter().any(Shape::has_reference),
            Shape::Seq(_, element) => element.has_reference(),
            _ => matches!(self, Shape::Ref(..)),
        }
    }

    /// Whether it is, or holds, a foreign type that the derivative cannot name.
    pub fn is_unspelt(&self) -> bool {
        match self {
            Shape::Record(_, fields) => fields.iter().any(Shape::is_unspelt),
            Shape::Seq(_, element) => element.is_unspelt(),
            _ => matches!(self, Shape::Foreign(None)),
        }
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
            Shape::Unknown => other.clone(),
            Shape::Record(kind, fields) => {
                let field = |(at, it): (usize, &Shape)| it.or(other.field(at));
                Shape::Record(kind.clone(), fields.iter().enumerate().map(field).collect())
            }
            Shape::Seq(kind, element) => Shape::Seq(*kind, element.or(other.element()).into()),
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
    pub fn shape(&mut self, ty: &Type) -> Shape {
        self.shape_in(&self.context(), ty)
    }

    pub fn shape_in(&mut self, context: &Rc<Instance>, ty: &Type) -> Shape {
        self.shapes.type_depth += 1;
        let known = (self.shapes.type_depth < DEEPEST_TYPE).then(|| self.known_shape(context, ty));
        self.shapes.type_depth -= 1;
        known.flatten().unwrap_or_else(|| {
            let is_nameable = self.is_nameable(context, ty);
            Shape::Foreign(is_nameable.then(|| Rc::new(ty.clone())))
        })
    }

    fn known_shape(&mut self, context: &Rc<Instance>, ty: &Type) -> Option<Shape> {
        Some(match types::peel(ty) {
            Type::Reference(it) => {
                let to = self.shape_in(context, &it.elem);
                Shape::Ref(it.mutability.is_some(), to.into())
            }
            Type::Slice(it) => self.shape_in(context, &it.elem).slice(),
            Type::Array(it) => {
                let element = self.shape_in(context, &it.elem).into();
                match self.constant(context, &it.len) {
                    Ok(len) => Shape::Seq(Kind::Array(len), element),
                    Err(_) => Shape::Unknown,
                }
            }
            Type::Tuple(it) => {
                let fields = it.elems.iter().map(|field| self.shape_in(context, field));
                Shape::tuple(fields.collect())
            }
            Type::ImplTrait(_) if !context.is_entry => Shape::Unknown,
            Type::Infer(_) => Shape::Unknown,
            Type::Path(it) if it.qself.is_none() => self.path_shape(context, &it.path, true)?,
            _ => return None,
        })
    }

    /// The type that a path in an expression names.
    pub fn named_shape(&mut self, path: &syn::Path) -> Option<Shape> {
        self.path_shape(&self.context(), path, false)
    }

    fn path_shape(
        &mut self,
        context: &Rc<Instance>,
        path: &syn::Path,
        is_type: bool,
    ) -> Option<Shape> {
        let names = crate::syntax::names(path);
        if let Some(parameter) = context.generics.get(&names[0]) {
            return match &names[1..] {
                [] => Some(parameter.clone()),
                [name] if names[0] == "Self" => Some(self.associated_type(context, name)),
                [_] => Some(Shape::Unknown),
                _ => None,
            };
        }
        if let Some(ty) = Ty::named(&names[0]).filter(|_| names.len() == 1)
            && context.scope.type_at(path).def().is_none()
        {
            return Some(Shape::Scalar(ty));
        }
        let given = arguments(&path.segments.last()?.arguments).into_iter();
        let mut given: Vec<Shape> = given.map(|it| self.argument(context, it)).collect();
        let first = given.first().cloned().unwrap_or(Shape::Unknown);
        // Only an expression that gives no arguments leaves them to be inferred.
        let takes_defaults = is_type || !given.is_empty();
        match meaning(context.scope, path, Namespace::Types) {
            Meaning::Outside(path) => match standard(&path)? {
                "Vec" => Some(Shape::Seq(Kind::Vec, first.into())),
                "PhantomData" => Some(Shape::Record(RecordKind::Phantom, Vec::new())),
                "Option" => Some(Shape::option(first, None)),
                _ => None,
            },
            Meaning::Item(Item::Other(item), scope) => match &item.syntax {
                syn::Item::Type(alias) => {
                    if takes_defaults {
                        self.add_defaults(scope, &alias.generics, &mut given);
                    }
                    let inner = Instance::of_item(scope, &alias.generics, &given);
                    Some(self.shape_in(&inner, &alias.ty))
                        .filter(|it| !matches!(it, Shape::Foreign(_)))
                }
                syn::Item::Struct(it) if takes_defaults => {
                    self.add_defaults(scope, &it.generics, &mut given);
                    self.struct_shape(&item, scope, given)
                }
                _ => self.struct_shape(&item, scope, given),
            },
            _ => None,
        }
    }

    fn add_defaults(&mut self, scope: ScopeId, generics: &Generics, given: &mut Vec<Shape>) {
        let params = (generics.params.iter()).filter(|it| !matches!(it, GenericParam::Lifetime(_)));
        for param in params.skip(given.len()) {
            let default = match param {
                GenericParam::Type(it) => it.default.clone().map(|it| GenericArgument::Type(it.1)),
                GenericParam::Const(it) => {
                    it.default.clone().map(|it| GenericArgument::Const(it.1))
                }
                GenericParam::Lifetime(_) => None,
            };
            let Some(default) = default else { return };
            given.push(self.argument(&Instance::of_item(scope, generics, given), &default));
        }
    }

    pub fn struct_shape(
        &mut self,
        item: &Rc<Other>,
        scope: ScopeId,
        arguments: Vec<Shape>,
    ) -> Option<Shape> {
        let syn::Item::Struct(syntax) = &item.syntax else {
            return None;
        };

        let is_it = |it: &Rc<Other>| Rc::ptr_eq(it, item);
        if self.shapes.open_structs.iter().any(is_it) {
            return None;
        }
        let inner = Instance::of_item(scope, &syntax.generics, &arguments);
        self.shapes.open_structs.push(item.clone());
        let types = syntax.fields.iter().map(|field| &field.ty);
        let fields = types.map(|ty| self.shape_in(&inner, ty)).collect();
        self.shapes.open_structs.pop();
        let it = Struct {
            item: item.clone(),
            syntax: syntax.clone(),
            scope,
            arguments,
        };
        Some(Shape::Record(RecordKind::Struct(it.into()), fields))
    }

    pub fn argument(&mut self, context: &Rc<Instance>, argument: &GenericArgument) -> Shape {
        let expr = match argument {
            GenericArgument::Const(expr) => expr,
            GenericArgument::Type(ty) => match (self.shape_in(context, ty), ty) {
                // The name of a constant parses as a type.
                (Shape::Foreign(_), Type::Path(it)) if is_constant(context.scope, &it.path) => {
                    &parse_quote!(#it)
                }
                (shape, _) => return shape,
            },
            _ => return Shape::Unknown,
        };
        let value = self.constant(context, expr);
        value.map_or(Shape::Unknown, Shape::Constant)
    }

    /// `Self::Output`, in the `impl` that says what it is.
    fn associated_type(&mut self, context: &Rc<Instance>, name: &str) -> Shape {
        match context.member.as_ref().and_then(|it| it.associated(name)) {
            Some(ImplItem::Type(it)) => self.shape_in(context, &it.ty),
            _ => Shape::Unknown,
        }
    }

    /// The length of an array, computed where every statement can see it.
    pub fn constant(&mut self, context: &Rc<Instance>, expr: &syn::Expr) -> Lowered<Atom> {
        self.in_prologue(context, |this| this.scalar_expr(expr, Ty::USIZE))
    }

    pub fn shape_of(&self, value: &Value) -> Shape {
        match value {
            Value::Scalar(atom) => Shape::Scalar(self.ty(*atom)),
            Value::Slot(place) => Shape::Scalar(self.symbols[place.mem].ty),
            Value::Record(it) => Shape::Record(
                it.kind.clone(),
                it.fields.iter().map(|it| self.shape_of(it)).collect(),
            ),
            Value::Seq(seq) => Shape::Seq(seq.kind, self.layout_shape(&seq.element).into()),
            Value::Ref { mutable, to } => Shape::Ref(*mutable, self.shape_of(to).into()),
            Value::Indirect(template, _) => self.shape_of(template),
            Value::Late(late) => {
                (late.settled.get()).map_or(Shape::Unknown, |it| self.shape_of(it))
            }
            _ => Shape::Unknown,
        }
    }

    pub fn layout_shape(&self, layout: &Layout) -> Shape {
        match layout {
            Layout::Native(_, shape) => (**shape).clone(),
            Layout::Scalar(mem) => Shape::Scalar(self.symbols[*mem].ty),
            Layout::Record(kind, fields) => Shape::Record(
                kind.clone(),
                fields.iter().map(|it| self.layout_shape(it)).collect(),
            ),
            Layout::Array(len, element) => {
                Shape::Seq(Kind::Array(*len), self.layout_shape(element).into())
            }
            Layout::Vec { element, .. } => Shape::Seq(Kind::Vec, self.layout_shape(element).into()),
            Layout::Indirect(template, _) => self.shape_of(template),
            Layout::Chosen(_, slices) => self.shape_of(&slices[0]).element().clone(),
            Layout::Late(late, _) => match late.settled.get() {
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
            (Shape::Foreign(_), Shape::Foreign(_)) => true,
            (Shape::Scalar(a), Shape::Scalar(b)) => self.types.may_unify(*a, *b),
            (Shape::Constant(a), Shape::Constant(b)) => may_equal(a, b),
            (Shape::Ref(m, a), Shape::Ref(n, b)) => m == n && self.fits(a, b),
            (Shape::Seq(Kind::Array(m), a), Shape::Seq(Kind::Array(n), b)) => {
                may_equal(m, n) && self.fits(a, b)
            }
            (Shape::Seq(m, a), Shape::Seq(n, b)) => m == n && self.fits(a, b),
            (Shape::Record(RecordKind::Struct(m), a), Shape::Record(RecordKind::Struct(n), b)) => {
                let field_fits = |pair| match pair {
                    (&Shape::Foreign(_), _) | (_, &Shape::Foreign(_)) => true,
                    (a, b) => self.fits(a, b),
                };
                Rc::ptr_eq(&m.item, &n.item)
                    && all(&m.arguments, &n.arguments)
                    && zip(a, b).all(field_fits)
            }
            (Shape::Record(m, a), Shape::Record(n, b)) => {
                m.is(n) && a.len() == b.len() && all(a, b)
            }
            _ => false,
        }
    }
}

fn is_constant(scope: ScopeId, path: &syn::Path) -> bool {
    let found = declaration(scope, path, Namespace::Values);
    found.is_some_and(|it| matches!(it.0.syntax, syn::Item::Const(_)))
}
