//! The shape of a type as it is written.

use super::{Kind, Pointer, RecordKind, Shape, arguments};
use crate::front::model::{Item, types};
use crate::ir::{Atom, Ty};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, declaration};
use crate::lower::{Lowered, Lowerer, standard};
use crate::names::{Namespace, ScopeId};
use crate::syntax::{last_name, mentions};
use std::rc::Rc;
use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, GenericParam, Generics, ImplItem, PathArguments, Type, TypeParamBound,
    parse_quote,
};

const DEEPEST_TYPE: usize = 32;

/// Replaces each type parameter that is known to stand for a primitive number.
struct NumberArguments<'a>(&'a Lowerer, &'a Instance);

impl VisitMut for NumberArguments<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::Path(written @ syn::TypePath { qself: None, .. }) = ty
            && let Some(name) = written.path.get_ident()
            && let Some(Shape::Scalar(number)) = self.1.generics.get(&name.to_string())
            && let number @ (Ty::Float(_) | Ty::Int(_)) = self.0.types.resolve(*number)
        {
            written.path = crate::syntax::identifier(&number.to_string(), name.span()).into();
        }
        visit_mut::visit_type_mut(self, ty);
    }
}

impl Lowerer {
    pub fn shape(&mut self, ty: &Type) -> Shape {
        self.shape_in(&self.context(), ty)
    }

    pub fn shape_in(&mut self, context: &Rc<Instance>, ty: &Type) -> Shape {
        self.shapes.type_depth += 1;
        let known = (self.shapes.type_depth < DEEPEST_TYPE).then(|| self.known_shape(context, ty));
        self.shapes.type_depth -= 1;
        known
            .flatten()
            .unwrap_or_else(|| Shape::Foreign(self.respelt(context, ty).map(Rc::new)))
    }

    /// The type as the derivative's own code can write it.
    fn respelt(&self, context: &Instance, ty: &Type) -> Option<Type> {
        if self.is_nameable(context, ty) {
            return Some(ty.clone());
        }
        let mut ty = ty.clone();
        NumberArguments(self, context).visit_type_mut(&mut ty);
        let is_generic = mentions(&ty, |word| context.generics.contains_key(word));
        let has_lifetime = crate::syntax::text(&ty)
            .replace("'static", "")
            .contains('\'');
        (!is_generic && !has_lifetime && !context.is_model()).then_some(())?;
        self.home.respelt(ty, context.scope, &[])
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
            Type::Path(it) => match &it.qself {
                None => self.path_shape(context, &it.path, true)?,
                Some(qself) => {
                    let owner = self.shape_in(context, &qself.ty);
                    self.associated_type(
                        context,
                        &owner,
                        &last_name(&it.path),
                        &[&crate::syntax::parent(&it.path)],
                    )?
                }
            },
            Type::FnPtr(it) => self.function_shape(context, &it.inputs, &it.output)?,
            Type::TraitObject(it) => it
                .bounds
                .iter()
                .find_map(|it| self.object_shape(context, it))?,
            _ => return None,
        })
    }

    fn function_shape<'a>(
        &mut self,
        context: &Rc<Instance>,
        inputs: impl IntoIterator<Item = &'a syn::NamedArg>,
        output: &syn::ReturnType,
    ) -> Option<Shape> {
        self.uses_models()
            .then(|| Shape::Function(self.signature_shapes(context, inputs, output).into()))
    }

    /// The arguments as a tuple, and the result.
    pub fn signature_shapes<'a>(
        &mut self,
        context: &Rc<Instance>,
        inputs: impl IntoIterator<Item = &'a syn::NamedArg>,
        output: &syn::ReturnType,
    ) -> (Shape, Shape) {
        let inputs = inputs
            .into_iter()
            .map(|it| self.shape_in(context, &it.ty))
            .collect();
        let output = match output {
            syn::ReturnType::Type(_, ty) => self.shape_in(context, ty),
            syn::ReturnType::Default => Shape::Unknown,
        };
        (Shape::tuple(inputs), output)
    }

    /// A `dyn` of a closure's trait, or of a marked one.
    fn object_shape(&mut self, context: &Rc<Instance>, bound: &TypeParamBound) -> Option<Shape> {
        let TypeParamBound::Trait(bound) = bound else {
            return None;
        };
        if let PathArguments::Parenthesized(it) = &bound.path.segments.last()?.arguments {
            return self.function_shape(context, &it.inputs, &it.output);
        }
        let Meaning::Item(Item::Trait(it), _) =
            self.meaning(context.scope, &bound.path, Namespace::Types)
        else {
            return None;
        };
        let kind = RecordKind::Dyn(it.syntax.ident.to_string().into());
        self.uses_models()
            .then(|| Shape::Record(kind, vec![Shape::Unknown]))
    }

    /// A type of the standard library that the engine takes apart by itself.
    fn standard_shape(&mut self, path: &[String], given: &[Shape]) -> Option<Shape> {
        let [first, second] = [0, 1].map(|at| given.get(at).cloned().unwrap_or(Shape::Unknown));
        let module = path.len().checked_sub(2).map_or("", |it| path[it].as_str());
        let kind = match (module, standard(path)?) {
            (_, "Vec") => return Some(Shape::Seq(Kind::Vec, first.into())),
            (_, "PhantomData") => return Some(Shape::Record(RecordKind::Phantom, Vec::new())),
            (_, "Option") => return Some(Shape::option(first)),
            ("" | "result", "Result") => return Some(Shape::result(first, second)),
            ("cmp", "Ordering") => return Some(Shape::ordering()),
            ("ops", name)
                if name.starts_with("Range") && name != "RangeBounds" && self.uses_models() =>
            {
                let end = |is_there| {
                    if is_there {
                        first.clone()
                    } else {
                        Shape::tuple(Vec::new())
                    }
                };
                let ends = [!name.starts_with("RangeTo"), name != "RangeFrom"]
                    .map(|it| end(it && name != "RangeFull"));
                return Some(Shape::Record(
                    RecordKind::Range {
                        inclusive: name.ends_with("Inclusive"),
                    },
                    ends.into(),
                ));
            }
            ("" | "boxed", "Box") => Pointer::Box,
            ("rc", "Rc") => Pointer::Rc,
            ("sync", "Arc") => Pointer::Arc,
            ("cell", "Cell" | "RefCell") => Pointer::Cell,
            _ => return None,
        };
        (!matches!(first, Shape::Foreign(_)) && self.uses_models()).then_some(())?;
        let is_slice = matches!(first, Shape::Seq(Kind::Slice, _));
        Some(Shape::Record(
            RecordKind::Pointer { kind, is_slice },
            vec![first.owned()],
        ))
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
            let own = context.member.as_ref().filter(|_| names[0] == "Self");
            let (mut shape, mut bounds) = (parameter.clone(), context.bounds_of(&names[0]));
            for (depth, name) in names[1..].iter().enumerate() {
                shape = match own
                    .filter(|_| depth == 0)
                    .and_then(|it| it.associated(name))
                {
                    Some(ImplItem::Type(it)) if !context.is_in_trait() => {
                        self.shape_in(context, &it.ty)
                    }
                    _ => self
                        .associated_type(context, &shape, name, &Vec::from_iter(&bounds))
                        .unwrap_or(Shape::Unknown),
                };
                bounds.clear();
            }
            return Some(shape);
        }
        if let Some(ty) = Ty::named(&names[0]).filter(|_| names.len() == 1)
            && context.scope.type_at(path).def().is_none()
        {
            return Some(Shape::Scalar(ty));
        }
        let given = arguments(&path.segments.last()?.arguments).into_iter();
        let mut given: Vec<Shape> = given.map(|it| self.argument(context, it)).collect();
        // Only an expression that gives no arguments leaves them to be inferred.
        let takes_defaults = is_type || !given.is_empty();
        match self.meaning(context.scope, path, Namespace::Types) {
            Meaning::Outside(path) => self.standard_shape(&path, &given),
            Meaning::Item(Item::Other(item), scope) => match &item.syntax {
                syn::Item::Type(alias) => {
                    if takes_defaults {
                        self.add_defaults(scope, &alias.generics, &mut given);
                    }
                    let inner = Instance::of_item(scope, &alias.generics, &given);
                    Some(self.shape_in(&inner, &alias.ty))
                        .filter(|it| !matches!(it, Shape::Foreign(_)))
                }
                syn::Item::Struct(syn::ItemStruct { generics, .. })
                | syn::Item::Enum(syn::ItemEnum { generics, .. }) => {
                    if takes_defaults {
                        self.add_defaults(scope, generics, &mut given);
                    }
                    let count = super::parameters(generics).count();
                    // A model lacks the parameters that it does not cover, such as a map's hasher.
                    (given.len() <= count).then_some(())?;
                    given.resize(count, Shape::Unknown);
                    is_modelled(&item, scope, &given).then_some(())?;
                    self.nominal_shape(&item, scope, given)
                }
                _ => None,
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
        let value = match expr {
            syn::Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Bool(it),
                ..
            }) => Ok(Atom::bool(it.value)),
            _ => self.constant(context, expr),
        };
        value.map_or(Shape::Unknown, Shape::Constant)
    }

    /// The length of an array, computed where every statement can see it.
    pub fn constant(&mut self, context: &Rc<Instance>, expr: &syn::Expr) -> Lowered<Atom> {
        self.in_prologue(context, |this| this.scalar_expr(expr, Ty::USIZE))
    }
}

/// A library's model is of its arithmetic on primitive numbers, and `Cow`'s is of slices.
fn is_modelled(item: &crate::front::model::Other, scope: ScopeId, arguments: &[Shape]) -> bool {
    let krate = scope.krate().data();
    let (true, Some(first)) = (krate.is_model, arguments.first()) else {
        return true;
    };
    let has_elements = |it: &syn::ItemStruct| {
        it.generics
            .type_params()
            .next()
            .is_some_and(|it| it.ident == "T")
    };
    match &item.syntax {
        syn::Item::Enum(it) if it.ident == "Cow" => {
            matches!(first, Shape::Unknown | Shape::Seq(Kind::Slice, _))
        }
        syn::Item::Struct(it) if krate.name.as_deref() != Some("std") && has_elements(it) => {
            matches!(first, Shape::Unknown | Shape::Scalar(_))
                && !arguments.iter().any(|it| matches!(it, Shape::Foreign(_)))
        }
        _ => true,
    }
}

fn is_constant(scope: ScopeId, path: &syn::Path) -> bool {
    let found = declaration(scope, path, Namespace::Values);
    found.is_some_and(|it| matches!(it.0.syntax, syn::Item::Const(_)))
}
