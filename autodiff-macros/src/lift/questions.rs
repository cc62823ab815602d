//! What can be told of a type or a path from the definitions in reach.

use super::definitions::{Data, Definition, Found, Function, Namespace, Resolved, Typed};
use super::spelling::{has_word, type_path};
use super::types::{Context, Named};
use crate::front::model::types::peel;
use crate::names::Target;
use crate::{builtins, syntax};
use proc_macro2::Ident;
use std::rc::Rc;
use syn::{Path, Type};

impl Context {
    /// Whether a value of this type is lifted through and through, with nothing plain inside.
    pub fn is_exact(&self, ty: &Type) -> bool {
        let names = syntax::type_names(ty);
        names.iter().all(|name| self.is_exact_name(name))
    }

    pub fn is_exact_typed(&self, typed: &Typed) -> bool {
        !typed.passive && typed.names.iter().all(|name| self.is_exact_name(name))
    }

    /// Whether one of these methods belongs to a type with a field that is passive or not marked.
    pub fn may_hold_plain(&self, methods: &[Rc<Function>]) -> bool {
        let is_exact = |data: Rc<Data>| data.fields.iter().all(|(_, it)| self.is_exact_typed(it));
        let owners = methods.iter().filter_map(|method| method.owner.as_ref());
        !owners.filter_map(|it| self.marked_data(it)).all(is_exact)
    }

    /// Whether a value of this type is of an unmarked struct or enum, or a reference to one.
    pub fn is_unmarked_data(&self, ty: &Type) -> bool {
        match peel(ty) {
            Type::Reference(reference) => self.is_unmarked_data(&reference.elem),
            Type::Path(it) if it.qself.is_none() => match self.classify(&it.path) {
                Named::Unmarked(Some(found)) => {
                    found.data().is_some_and(|it| it.generics.params.is_empty())
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether the path names a type or a trait, and not a module. Failing all else its case decides.
    pub fn is_type(&self, path: &Path) -> bool {
        match self.scope.id.type_at(path) {
            _ if path.segments.is_empty() => false,
            Target::Def(_) => true,
            Target::Module(_) => false,
            Target::Outside(full) => full.last().is_some_and(|it| {
                syntax::is_capitalised(it) || builtins::CLOSED_ALIASES.contains(it)
            }),
            _ => syntax::is_capitalised(&syntax::last_name(path)),
        }
    }

    /// Whether the path names a struct, whatever its case, and no function.
    pub fn is_data(&self, path: &Path) -> bool {
        let names = syntax::names(path);
        let resolve = |namespace| self.scope.resolve(&names[..], namespace);
        let is_data = |found: &Found| found.data().is_some() && found.home.is_some();
        matches!(resolve(Namespace::Values), Resolved::Unknown(_))
            && matches!(resolve(Namespace::Types), Resolved::Found(found) if is_data(&found))
    }

    /// The struct or enum of this name, if it is known to be marked.
    fn marked_data(&self, name: &str) -> Option<Rc<Data>> {
        match self.classify_name(name) {
            Named::Twin(_, found) => found.data(),
            _ => None,
        }
    }

    /// Whether each name in the type is that of a marked struct or enum.
    pub fn is_marked(&self, typed: &Typed) -> bool {
        typed.names.iter().all(|it| self.marked_data(it).is_some())
    }

    /// Whether this is the name of a type that is in sight, and not marked.
    pub fn is_unmarked_name(&self, name: &str) -> bool {
        matches!(self.classify_name(name), Named::Unmarked(Some(_)))
    }

    /// Whether this is the name of a marked type that derives `Copy`.
    pub fn is_copy(&self, name: &str) -> bool {
        self.marked_data(name).is_some_and(|it| it.derives_copy)
    }

    /// Whether the path is that of a member of a type that is known to be marked.
    pub fn is_exact_owner(&self, path: &Path) -> bool {
        matches!(self.classify(&syntax::parent(path)), Named::Twin(..))
    }

    fn is_exact_name(&self, name: &str) -> bool {
        match self.classify_name(name) {
            Named::Twin(_, found) if matches!(found.definition, Definition::Alias(_)) => self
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
        let target = syn::parse_str(&alias.target).ok()?;
        let (here, home) = (self.scope.id, found.def.data().scope);
        self.can_expand()
            .then(|| here.respelt(target, home, &params))?
    }

    /// Whether the type is spelt without floats and without anything that could hold one.
    pub fn is_inert(&self, ty: &Type) -> bool {
        let mut names = syntax::type_names(ty).into_iter();
        !matches!(peel(ty), Type::Infer(_) | Type::Macro(_))
            && names.all(|name| {
                builtins::is_primitive(&name)
                    || matches!(name.as_str(), "Vec" | "Option" | "String")
            })
            && !has_word(ty, "_")
    }

    /// The two arguments of a `Result`, also behind an alias that is not marked.
    pub fn result_parts(&self, ty: &Type) -> Option<[Type; 2]> {
        let path = type_path(ty)?;
        match self.classify(path) {
            Named::Expanded(target) => self.inside_alias().result_parts(&target),
            Named::Generic if syntax::last_name(path) == "Result" => {
                let arguments = Vec::from_iter(syntax::type_arguments(path).cloned());
                arguments.try_into().ok()
            }
            _ => None,
        }
    }

    /// `f32` or `f64`, if the type is one of them under any name.
    pub fn float_of(&self, ty: &Type) -> Option<Ident> {
        let path = type_path(ty)?;
        match self.classify(path) {
            Named::Float => Some(path.segments.last()?.ident.clone()),
            Named::Expanded(target) => self.inside_alias().float_of(&target),
            Named::Twin(_, found) => self.inside_alias().float_of(&self.alias_target(&found)?),
            Named::Parameter if path.is_ident("Self") => {
                self.float_of(self.self_ty.as_ref().filter(|own| *own != ty)?)
            }
            _ => None,
        }
    }
}
