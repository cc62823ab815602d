//! What can be told of a type or a path from the definitions in reach.

use super::definitions::{Data, Definition, Found, Function, Namespace, Resolved, Typed};
use super::types::{Context, Named};
use crate::builtins;
use crate::front::model::types::peel;
use crate::names::Target;
use crate::syntax;
use proc_macro2::Ident;
use std::rc::Rc;
use syn::{Path, Type, TypePath};

impl Context {
    /// Whether a value of this type is lifted through and through, with nothing plain inside.
    pub fn is_exact(&self, ty: &Type) -> bool {
        syntax::type_names(ty)
            .iter()
            .all(|name| self.is_exact_name(name))
    }

    pub fn is_exact_typed(&self, typed: &Typed) -> bool {
        !typed.passive && typed.names.iter().all(|name| self.is_exact_name(name))
    }

    /// Whether one of these methods belongs to a type with a field that is passive or not marked.
    pub fn may_hold_plain(&self, methods: &[Rc<Function>]) -> bool {
        let owners = methods.iter().filter_map(|method| method.owner.as_ref());
        owners
            .filter_map(|owner| self.marked_data(owner))
            .any(|data| {
                !data.passive_fields.is_empty()
                    || !data.field_types.iter().all(|name| self.is_exact_name(name))
            })
    }

    /// Whether a value of this type is of an unmarked struct or enum, or a reference to one.
    pub fn is_unmarked_data(&self, ty: &Type) -> bool {
        match peel(ty) {
            Type::Reference(reference) => self.is_unmarked_data(&reference.elem),
            Type::Path(TypePath {
                qself: None, path, ..
            }) => {
                matches!(self.classify(path), Named::Unmarked(Some(Found { definition: Definition::Data(data), .. })) if data.generics.params.is_empty())
            }
            _ => false,
        }
    }

    /// Whether the path names a type or a trait, and not a module. Failing all else its case decides.
    pub fn is_type(&self, path: &Path) -> bool {
        match self.scope.id.resolve(&path.into(), Namespace::Types).target {
            _ if path.segments.is_empty() => false,
            Target::Def(_) => true,
            Target::Module(_) => false,
            Target::Outside(full) => full
                .last()
                .is_some_and(|it| syntax::is_capitalised(it) || builtins::is_closed_alias(it)),
            _ => syntax::is_capitalised(&syntax::last_name(path)),
        }
    }

    /// Whether the path names a struct, whatever its case, and no function.
    pub fn is_data(&self, path: &Path) -> bool {
        let names = syntax::names(path);
        matches!(
            self.scope.resolve(&names[..], Namespace::Values),
            Resolved::Unknown(_)
        ) && matches!(
            self.scope.resolve(&names[..], Namespace::Types),
            Resolved::Found(Found {
                definition: Definition::Data(_),
                home: Some(_),
                ..
            })
        )
    }

    /// The struct or enum of this name, if it is known to be marked.
    fn marked_data(&self, name: &str) -> Option<Rc<Data>> {
        match self.classify_name(name) {
            Named::Twin(_, found) => found.data(),
            _ => None,
        }
    }

    pub fn is_marked_name(&self, name: &str) -> bool {
        self.marked_data(name).is_some()
    }

    /// Whether this is the name of a marked type that derives `Copy`.
    pub fn is_copy(&self, name: &str) -> bool {
        self.marked_data(name)
            .is_some_and(|data| data.derives.iter().any(|it| it == "Copy"))
    }

    /// Whether the path is that of a member of a type that is known to be marked.
    pub fn is_exact_owner(&self, path: &Path) -> bool {
        matches!(self.classify(&syntax::parent(path)), Named::Twin(..))
    }

    pub fn is_exact_name(&self, name: &str) -> bool {
        match self.classify_name(name) {
            Named::Twin(
                _,
                found @ Found {
                    definition: Definition::Alias(_),
                    ..
                },
            ) => self
                .alias_target(&found)
                .is_some_and(|ty| self.inside_alias().is_exact(&ty)),
            Named::Expanded(ty) => self.inside_alias().is_exact(&ty),
            Named::Unmarked(_) | Named::Unknown(_) => false,
            _ => true,
        }
    }

    /// What an alias stands for, with its parameters left in.
    pub fn alias_target(&self, found: &Found) -> Option<Type> {
        let Definition::Alias(alias) = &found.definition else {
            return None;
        };
        let params = Vec::from_iter(alias.generics.params.iter().map(|it| it.0.as_str()));
        let target = syn::parse_str(&alias.target)
            .ok()
            .filter(|_| self.can_expand())?;
        self.scope
            .id
            .respelt(target, found.def.data().scope, &params)
    }

    /// Whether the type is spelt without floats and without anything that could hold one.
    pub fn is_inert(&self, ty: &Type) -> bool {
        let mut names = syntax::type_names(ty).into_iter();
        !matches!(peel(ty), Type::Infer(_) | Type::Macro(_))
            && names.all(|name| {
                builtins::is_primitive(&name)
                    || matches!(name.as_str(), "Vec" | "Option" | "String")
            })
            && !syntax::mentions(ty, |word| word == "_")
    }

    /// The two arguments of a `Result`, also behind an alias that is not marked.
    pub fn result_parts(&self, ty: &Type) -> Option<[Type; 2]> {
        let Type::Path(TypePath {
            qself: None, path, ..
        }) = peel(ty)
        else {
            return None;
        };
        match self.classify(path) {
            Named::Expanded(target) => self.inside_alias().result_parts(&target),
            Named::Generic if syntax::last_name(path) == "Result" => {
                Vec::from_iter(syntax::type_arguments(path).cloned())
                    .try_into()
                    .ok()
            }
            _ => None,
        }
    }

    /// `f32` or `f64`, if the type is one of them under any name.
    pub fn float_of(&self, ty: &Type) -> Option<Ident> {
        let Type::Path(TypePath {
            qself: None, path, ..
        }) = peel(ty)
        else {
            return None;
        };
        match self.classify(path) {
            Named::Float => Some(path.segments.last()?.ident.clone()),
            Named::Expanded(target) => self.inside_alias().float_of(&target),
            Named::Twin(_, found) => self.inside_alias().float_of(&self.alias_target(&found)?),
            Named::Parameter if path.is_ident("Self") => self
                .self_ty
                .as_ref()
                .filter(|own| *own != ty)
                .and_then(|own| self.float_of(own)),
            _ => None,
        }
    }
}
