//! The generic parameters of an item that is being read: their bounds, and what they are found to be.

use super::{Kind, RecordKind, Shape, parameters, path_arguments};
use crate::front::model::{Item, types};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::models::library::model_item;
use crate::names::{Namespace, ScopeId, Target};
use crate::syntax::{last_name, mentions, text, word_set};
use std::iter::{repeat, zip};
use std::rc::Rc;
use syn::{Expr, GenericArgument, Generics, Type, TypeParamBound, WherePredicate};

fn traits<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> impl Iterator<Item = syn::Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(it) => Some(it.path.clone()),
        _ => None,
    })
}

impl Instance {
    /// Adds generic parameters. Those that are not given are to be inferred.
    pub fn declare(&mut self, generics: &Generics, given: &[Shape]) {
        let given = given.iter().chain(repeat(&Shape::Unknown)).cloned();
        self.generics.extend(parameters(generics).zip(given));
        let own = generics
            .type_params()
            .map(|it| (it.ident.to_string(), &it.bounds));
        let clauses = generics
            .where_clause
            .iter()
            .flat_map(|it| &it.predicates)
            .filter_map(|it| match it {
                WherePredicate::Type(it) => Some((text(&it.bounded_ty), &it.bounds)),
                _ => None,
            });
        for (name, bounds) in own.chain(clauses) {
            Rc::make_mut(&mut self.bounds).extend(traits(bounds).map(|it| (name.clone(), it)));
        }
    }

    /// The parameters that nothing has told yet.
    pub fn open_generics(&self) -> Vec<String> {
        self.generics
            .iter()
            .filter(|it| it.1.is_unknown())
            .map(|it| it.0.clone())
            .collect()
    }

    pub fn has_open_generics(&self) -> bool {
        self.generics.values().any(Shape::is_unknown)
    }

    /// Whether the parameter is an argument of another's bound, as in `F: Fn() -> T`.
    pub fn is_in_a_bound(&self, name: &str) -> bool {
        self.bounds
            .iter()
            .any(|it| it.0 != name && mentions(&it.1, |word| word == name))
    }

    /// The bounds of `impl Trait`, `dyn Trait` or a parameter, which may be behind references.
    pub fn bounds_of_type(&self, ty: &Type) -> Vec<syn::Path> {
        match types::peel(ty) {
            Type::Reference(it) => self.bounds_of_type(&it.elem),
            Type::ImplTrait(it) => traits(&it.bounds).collect(),
            Type::TraitObject(it) => traits(&it.bounds).collect(),
            other => self.bounds_of(&text(other)),
        }
    }

    pub fn bounds_of(&self, parameter: &str) -> Vec<syn::Path> {
        self.bounds
            .iter()
            .filter(|it| it.0 == parameter)
            .map(|it| it.1.clone())
            .collect()
    }

    /// Whether a model's parameter stands for a float.
    pub fn is_float(&self, parameter: &str) -> bool {
        self.bounds_of(parameter)
            .iter()
            .any(|it| word_set!("Float One Zero").contains(&last_name(it)))
    }

    /// The traits that the parameter is known to have, with their supertraits.
    pub fn traits_of(&self, parameter: &str) -> Vec<Target> {
        let mut pending: Vec<(ScopeId, syn::Path)> = self
            .bounds_of(parameter)
            .into_iter()
            .map(|it| (self.scope, it))
            .collect();
        let mut found = Vec::new();
        while let Some((scope, path)) = pending.pop() {
            let target = scope.trusted(&(&path).into(), Namespace::Types);
            if found.contains(&target) {
                continue;
            }
            found.push(target);
            let (declared, home) = match meaning(scope, &path, Namespace::Types) {
                Meaning::Item(Item::Trait(it), home) => (it.syntax.clone(), home),
                Meaning::Item(Item::Other(it), home) => match &it.syntax {
                    syn::Item::Trait(it) => (it.clone(), home),
                    _ => continue,
                },
                _ => continue,
            };
            let mut own = Instance::new(home);
            own.declare(&declared.generics, &[]);
            pending.extend(
                traits(&declared.supertraits)
                    .chain(own.bounds_of("Self"))
                    .map(|it| (home, it)),
            );
        }
        found
    }

    /// Whether a trait that cannot be read may give the parameter a method of this name.
    pub fn may_have_unread_method(&self, parameter: &str, method: &str) -> bool {
        let is_harmless = |target: &Target| {
            match target {
            Target::Def(def) => def.is_followed(),
            Target::Outside(path) => crate::lower::standard(path).is_some_and(|name| {
                let snake = name.to_lowercase();
                let marks = word_set!("Add AddAssign Clone Copy Debug Default Display Div DivAssign Fn FnMut FnOnce From Into Mul MulAssign Neg PartialEq PartialOrd Product Send Sized Sub SubAssign Sum Sync");
                marks.contains(name) && snake != method.replace('_', "") && !word_set!("clone_from eq fmt ge gt le lt ne partial_cmp").contains(method)
            }),
            _ => false,
        }
        };
        !self.traits_of(parameter).iter().all(is_harmless)
    }

    /// Learns generic parameters from a value of this shape having this type.
    pub fn infer(&mut self, ty: &Type, shape: &Shape) {
        match (types::peel(ty), shape) {
            (_, Shape::Unknown) => {}
            (Type::Reference(it), Shape::Ref(_, to)) => self.infer(&it.elem, to),
            (Type::Array(_) | Type::Slice(_), Shape::Ref(_, to)) => self.infer(ty, to),
            (Type::Slice(it), Shape::Seq(_, element)) => self.infer(&it.elem, element),
            (Type::Array(it), Shape::Seq(kind, element)) => {
                if let (Expr::Path(name), Kind::Array(len)) = (&it.len, kind) {
                    self.learn(&name.path, &Shape::Constant(*len));
                }
                self.infer(&it.elem, element);
            }
            (Type::Tuple(it), Shape::Record(RecordKind::Tuple, fields)) => {
                zip(&it.elems, fields).for_each(|(ty, field)| self.infer(ty, field));
            }
            (Type::Path(it), _) if it.qself.is_none() => {
                self.learn(&it.path, shape);
                if path_arguments(&it.path).next().is_some() && self.has_open_generics() {
                    self.infer_arguments(&it.path, shape);
                }
            }
            _ => {}
        }
    }

    fn infer_arguments(&mut self, path: &syn::Path, shape: &Shape) {
        let meaning = match meaning(self.scope, path, Namespace::Types) {
            Meaning::Outside(outside) if shape.nominal().is_some_and(|it| it.is_model()) => {
                model_item(self.scope, &outside, Namespace::Types).unwrap_or(Meaning::Unknown)
            }
            other => other,
        };
        let actual = match (&meaning, shape.nominal()) {
            (Meaning::Item(Item::Other(item), scope), nominal) => match &item.syntax {
                // An alias may fix some arguments and reorder the others.
                syn::Item::Type(alias) => {
                    let mut inner = Instance::new(*scope);
                    inner.declare(&alias.generics, &[]);
                    inner.infer(&alias.ty, shape);
                    parameters(&alias.generics)
                        .map(|it| inner.generics[&it].clone())
                        .collect()
                }
                _ if nominal.is_some_and(|it| Rc::ptr_eq(&it.item, item)) => {
                    shape.arguments().to_vec()
                }
                _ => return,
            },
            _ => shape.arguments().to_vec(),
        };
        for (written, actual) in path_arguments(path).zip(&actual) {
            if let GenericArgument::Type(ty) = written {
                self.infer(ty, actual);
            }
        }
    }

    fn learn(&mut self, path: &syn::Path, shape: &Shape) {
        if let Some(name) = path.get_ident()
            && let Some(parameter @ Shape::Unknown) = self.generics.get_mut(&name.to_string())
        {
            *parameter = shape.clone();
        }
    }
}
