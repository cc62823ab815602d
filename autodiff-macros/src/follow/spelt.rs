//! A written type, with the meaning of the names in it.

use crate::front::model::types;
use crate::names::{DefId, ScopeId, Target};
use crate::syntax;
use std::rc::Rc;
use syn::Type;

#[derive(Clone)]
pub struct Spelt {
    pub(super) ty: Type,
    pub(super) scope: ScopeId,
    pub(super) parameters: Rc<Vec<(String, Spelt)>>,
}

impl Spelt {
    pub fn new(ty: &Type, scope: ScopeId, own: Option<&Type>) -> Spelt {
        let ty = syn::parse2(syntax::replace_self(ty, own)).unwrap_or_else(|_| ty.clone());
        let parameters = Rc::default();
        Spelt {
            ty,
            scope,
            parameters,
        }
    }

    pub(super) fn with(&self, ty: &Type) -> Spelt {
        let part = Spelt {
            ty: types::peel(ty).clone(),
            ..self.clone()
        };
        let is_it =
            |it: &&(String, Spelt)| matches!(&part.ty, Type::Path(ty) if ty.path.is_ident(&it.0));
        self.parameters
            .iter()
            .find(is_it)
            .map_or(part.clone(), |it| it.1.clone())
    }

    /// The type behind all references, and how many those are.
    pub(super) fn referent(&self) -> (Spelt, usize) {
        let inner = |it: &Spelt| types::reference(&it.ty).map(|reference| it.with(&reference.elem));
        let (depth, last) = std::iter::successors(Some(self.clone()), inner)
            .enumerate()
            .last()
            .unwrap_or((0, self.clone()));
        (last, depth)
    }

    /// The type `ty` from the definition `def`, which this one names.
    pub(super) fn inside(&self, def: DefId, generics: &syn::Generics, ty: &Type) -> Spelt {
        let Type::Path(written) = &self.ty else {
            return self.clone();
        };
        let names = generics.type_params().map(|it| it.ident.to_string());
        let given = syntax::type_arguments(&written.path).map(|it| self.with(it));
        let parameters = names.zip(given).chain([("Self".to_owned(), self.clone())]);
        let whole = Spelt {
            ty: ty.clone(),
            scope: def.data().scope,
            parameters: Rc::new(parameters.collect()),
        };
        whole.with(ty)
    }
}

pub(super) fn definition(spelt: &Spelt) -> Option<DefId> {
    match &spelt.ty {
        Type::Path(it) if it.qself.is_none() => spelt.scope.type_at(&it.path).def(),
        _ => None,
    }
}

pub(super) fn standard_name(spelt: &Spelt) -> Option<String> {
    let Type::Path(it) = &spelt.ty else {
        return None;
    };
    match spelt.scope.type_at(&it.path) {
        Target::Outside(mut path) if path.len() == 1 || syntax::is_standard_crate(&path[0]) => {
            path.pop()
        }
        _ => None,
    }
}

/// Whether it owns its elements, and is `Clone` only if they are.
pub(super) fn is_container(spelt: &Spelt) -> bool {
    let is_object = syntax::mentions(&spelt.ty, |it| it == "dyn");
    !is_object
        && (matches!(spelt.ty, Type::Array(_) | Type::Tuple(_))
            || matches!(
                standard_name(spelt).as_deref(),
                Some("Vec" | "VecDeque" | "Option" | "Box")
            ))
}
