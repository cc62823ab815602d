//! Structs and enums. `Option`, `Result` and `Ordering` are enums like any other.

use super::{RecordKind, Shape};
use crate::front::model::Other;
use crate::ir::{Atom, Ty};
use crate::lower::Lowerer;
use crate::lower::env::Instance;
use crate::lower::lookup::{is_as_written, path_to};
use crate::lower::opaque::identifiers;
use crate::names::{Namespace, ScopeId};
use crate::syntax::attributes;
use proc_macro2::Ident;
use quote::{format_ident, quote};
use std::iter::zip;
use std::ops::Range;
use std::rc::Rc;
use syn::{Fields, Generics, Member, parse_quote};

/// A struct or an enum whose source can be read, with its generic arguments.
pub struct Nominal {
    pub item: Rc<Other>,
    pub scope: ScopeId,
    /// One for each type or const parameter.
    pub arguments: Vec<Shape>,
    /// Whether it holds values of its own type, as a tree does. Those are kept in an arena.
    pub is_recursive: bool,
}

/// An enum is a record: first its tag, then the fields of all of its variants.
pub struct Enum {
    pub origin: Origin,
    pub variants: Rc<[Variant]>,
    /// The declared shape of each field of the record.
    pub fields: Vec<Shape>,
}

#[derive(Clone)]
pub enum Origin {
    Option,
    Result,
    Ordering,
    Declared(Rc<Nominal>),
}

pub struct Variant {
    pub name: Ident,
    pub members: Vec<Member>,
    /// Where its fields lie in the record.
    pub fields: Range<usize>,
}

impl Nominal {
    pub fn or(self: &Rc<Self>, other: &Nominal) -> Rc<Nominal> {
        if !self
            .arguments
            .iter()
            .any(|it| it.has_part(&Shape::is_unknown))
        {
            return self.clone();
        }
        let arguments = zip(&self.arguments, &other.arguments)
            .map(|(a, b)| a.or(b))
            .collect();
        Rc::new(Nominal {
            item: self.item.clone(),
            arguments,
            ..**self
        })
    }

    pub fn name(&self) -> &Ident {
        self.header().0
    }

    pub fn generics(&self) -> &Generics {
        self.header().1
    }

    pub fn visibility(&self) -> &syn::Visibility {
        self.header().2
    }

    fn header(&self) -> (&Ident, &Generics, &syn::Visibility) {
        match &self.item.syntax {
            syn::Item::Struct(it) => (&it.ident, &it.generics, &it.vis),
            syn::Item::Enum(it) => (&it.ident, &it.generics, &it.vis),
            _ => unreachable!("only structs and enums are nominal"),
        }
    }

    /// Those of a struct, or of each variant in turn.
    pub fn fields(&self) -> Vec<&syn::Field> {
        field_lists(&self.item.syntax)
            .into_iter()
            .flatten()
            .collect()
    }

    /// How a struct's fields are named.
    pub fn members(&self) -> Vec<Member> {
        field_lists(&self.item.syntax)
            .into_iter()
            .flat_map(Fields::members)
            .collect()
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        attributes(&self.item.syntax)
            .iter()
            .any(|it| it.path().is_ident(name))
    }

    pub fn derives(&self, name: &str) -> bool {
        self.lists("derive", name)
    }

    /// Whether an attribute such as `repr(..)` has this word in it.
    pub fn lists(&self, attribute: &str, word: &str) -> bool {
        let lists = attributes(&self.item.syntax)
            .iter()
            .filter(|it| it.path().is_ident(attribute));
        lists
            .flat_map(|it| identifiers(quote!(#it)))
            .any(|it| it == word)
    }

    /// The position of the variant that is marked `#[default]`.
    pub fn default_variant(&self) -> Option<usize> {
        let syn::Item::Enum(it) = &self.item.syntax else {
            return None;
        };
        it.variants
            .iter()
            .position(|it| it.attrs.iter().any(|it| it.path().is_ident("default")))
    }

    pub fn has_discriminants(&self) -> bool {
        matches!(&self.item.syntax, syn::Item::Enum(it) if it.variants.iter().any(|it| it.discriminant.is_some()))
    }

    pub fn is_model(&self) -> bool {
        self.scope.krate().data().is_model
    }

    /// Whether code in our own crate may build it, and match on it without a `_`.
    pub fn is_exhaustive(&self) -> bool {
        let is_open = |it: &syn::Variant| {
            it.attrs
                .iter()
                .any(|it| it.path().is_ident("non_exhaustive"))
        };
        let has_open_variant =
            matches!(&self.item.syntax, syn::Item::Enum(it) if it.variants.iter().any(is_open));
        self.scope.krate().is_own() || !self.has_attribute("non_exhaustive") && !has_open_variant
    }

    /// The path by which code in `home` names it.
    pub fn path(&self, home: ScopeId) -> Option<syn::Path> {
        path_to(self.name(), Namespace::Types, self.scope, home).filter(|_| !self.is_model())
    }
}

fn field_lists(item: &syn::Item) -> Vec<&Fields> {
    match item {
        syn::Item::Struct(it) => vec![&it.fields],
        syn::Item::Enum(it) => it.variants.iter().map(|it| &it.fields).collect(),
        _ => Vec::new(),
    }
}

impl Enum {
    /// The position of `Some` and of `Ok`. Its tag is `true`, and its payload is field 1.
    pub const SUCCESS: usize = 1;

    fn standard(origin: Origin, variants: &[(&str, Range<usize>)], payloads: Vec<Shape>) -> Shape {
        let variant = |(name, fields): &(&str, Range<usize>)| Variant {
            name: format_ident!("{name}"),
            members: (0..fields.len()).map(Member::from).collect(),
            fields: fields.clone(),
        };
        Enum::shape(origin, variants.iter().map(variant).collect(), payloads)
    }

    fn shape(origin: Origin, variants: Rc<[Variant]>, payloads: Vec<Shape>) -> Shape {
        let tag = if variants.len() == 2 {
            Ty::Bool
        } else {
            Ty::U32
        };
        let fields = [vec![Shape::Scalar(tag)], payloads].concat();
        let it = Enum {
            origin,
            variants,
            fields: fields.clone(),
        };
        Shape::Record(RecordKind::Enum(it.into()), fields)
    }

    pub fn or(self: &Rc<Self>, other: &Enum) -> Rc<Enum> {
        if !self.fields.iter().any(|it| it.has_part(&Shape::is_unknown)) {
            return self.clone();
        }
        let origin = match (self.nominal(), other.nominal()) {
            (Some(a), Some(b)) => Origin::Declared(a.or(b)),
            _ => self.origin.clone(),
        };
        let fields = zip(&self.fields, &other.fields)
            .map(|(a, b)| a.or(b))
            .collect();
        Rc::new(Enum {
            origin,
            variants: self.variants.clone(),
            fields,
        })
    }

    pub fn tag(&self, position: usize) -> Atom {
        match self.variants.len() {
            2 => Atom::bool(position == 1),
            _ => Atom::Const(Ty::U32, position as i128),
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|it| it.name == name)
    }

    pub fn nominal(&self) -> Option<&Rc<Nominal>> {
        match &self.origin {
            Origin::Declared(it) => Some(it),
            _ => None,
        }
    }

    pub fn is(&self, other: &Enum) -> bool {
        match (self.nominal(), other.nominal()) {
            (Some(a), Some(b)) => Rc::ptr_eq(&a.item, &b.item),
            _ => std::mem::discriminant(&self.origin) == std::mem::discriminant(&other.origin),
        }
    }

    /// The path by which code in `home` names the type.
    pub fn path(&self, home: ScopeId) -> Option<syn::Path> {
        match &self.origin {
            Origin::Option => Some(parse_quote!(::core::option::Option)),
            Origin::Result => Some(parse_quote!(::core::result::Result)),
            Origin::Ordering => Some(parse_quote!(::core::cmp::Ordering)),
            Origin::Declared(it) => it.path(home).filter(|_| it.is_exhaustive()),
        }
    }

    /// The same for each variant.
    pub fn variant_paths(&self, home: ScopeId) -> Option<Vec<syn::Path>> {
        let path = self.path(home)?;
        let names = self.variants.iter().map(|it| &it.name);
        Some(names.map(|name| parse_quote!(#path::#name)).collect())
    }
}

impl Shape {
    pub fn option(payload: Shape) -> Shape {
        Enum::standard(
            Origin::Option,
            &[("None", 1..1), ("Some", 1..2)],
            vec![payload],
        )
    }

    pub fn result(payload: Shape, error: Shape) -> Shape {
        Enum::standard(
            Origin::Result,
            &[("Err", 2..3), ("Ok", 1..2)],
            vec![payload, error],
        )
    }

    pub fn ordering() -> Shape {
        let variants = ["Less", "Equal", "Greater"].map(|name| (name, 1..1));
        Enum::standard(Origin::Ordering, &variants, Vec::new())
    }
}

impl Lowerer {
    pub fn nominal_shape(
        &mut self,
        item: &Rc<Other>,
        scope: ScopeId,
        arguments: Vec<Shape>,
    ) -> Option<Shape> {
        let generics = match &item.syntax {
            syn::Item::Struct(it) => &it.generics,
            syn::Item::Enum(it) if item.passive_fields.is_empty() && !it.variants.is_empty() => {
                (is_as_written(&it.attrs) || item.marked).then_some(&it.generics)?
            }
            _ => return None,
        };
        let open = &self.shapes.open_types;
        if let Some(depth) = open.iter().position(|it| Rc::ptr_eq(&it.0, item)) {
            self.uses_models().then_some(())?;
            self.shapes.open_types[depth..]
                .iter_mut()
                .for_each(|it| it.1 = true);
            return Some(Shape::Unknown);
        }
        let inner = Instance::of_item(scope, generics, &arguments);
        let lists = field_lists(&item.syntax);
        self.shapes.open_types.push((item.clone(), false));
        let fields = lists
            .iter()
            .copied()
            .flatten()
            .map(|it| self.shape_in(&inner, &it.ty));
        let fields = fields.collect();
        let it = Rc::new(Nominal {
            item: item.clone(),
            scope,
            arguments,
            is_recursive: self.shapes.open_types.pop()?.1,
        });
        let syn::Item::Enum(syntax) = &item.syntax else {
            return Some(Shape::Record(RecordKind::Struct(it), fields));
        };
        let mut end = 1;
        let variants = syntax.variants.iter().map(|variant| {
            end += variant.fields.len();
            Variant {
                name: variant.ident.clone(),
                members: variant.fields.members().collect(),
                fields: end - variant.fields.len()..end,
            }
        });
        Some(Enum::shape(
            Origin::Declared(it),
            variants.collect(),
            fields,
        ))
    }
}
