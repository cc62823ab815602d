//! Whether two spellings mean one type.

use crate::front::model::Place;
use crate::front::model::types::peel;
use syn::{Expr, GenericArgument, Path, PathArguments, Type};

/// Compares types, but not their lifetimes or the modules in their paths. Where it cannot tell,
/// it agrees, and rustc has the last word.
pub fn same_type(a: &Type, b: &Type, place: &Place) -> bool {
    let same = |a, b| same_type(a, b, place);
    match (resolve(a, place), resolve(b, place)) {
        (Type::Reference(a), Type::Reference(b)) => {
            a.mutability.is_some() == b.mutability.is_some() && same(&a.elem, &b.elem)
        }
        (Type::Slice(a), Type::Slice(b)) => same(&a.elem, &b.elem),
        (Type::Array(a), Type::Array(b)) => {
            let both_literal = matches!((&a.len, &b.len), (Expr::Lit(_), Expr::Lit(_)));
            same(&a.elem, &b.elem) && (!both_literal || a.len == b.len)
        }
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.elems.len() == b.elems.len() && a.elems.iter().zip(&b.elems).all(|(a, b)| same(a, b))
        }
        (Type::Path(a), Type::Path(b)) => {
            let name = |path: &Path| path.segments.last().map(|last| last.ident.clone());
            name(&a.path) == name(&b.path)
                && arguments(&a.path)
                    .zip(arguments(&b.path))
                    .all(|(a, b)| same(a, b))
        }
        (Type::Macro(_), _) | (_, Type::Macro(_)) => true,
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

fn resolve<'a>(ty: &'a Type, place: &'a Place) -> &'a Type {
    let self_ty = place
        .owner
        .as_ref()
        .and_then(|owner| owner.self_ty.as_ref());
    match (peel(ty), self_ty) {
        // A header that mentions `Self` is for rustc to refuse; resolving it would not end.
        (Type::Path(path), Some(self_ty))
            if path.path.is_ident("Self") && !mentions(self_ty, "Self") =>
        {
            peel(self_ty)
        }
        (other, _) => other,
    }
}

pub fn mentions(syntax: &impl quote::ToTokens, wanted: &str) -> bool {
    let text = syntax.to_token_stream().to_string();
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| word == wanted)
}

fn arguments(path: &Path) -> impl Iterator<Item = &Type> {
    let list = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter()
        .flatten()
        .filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
}
