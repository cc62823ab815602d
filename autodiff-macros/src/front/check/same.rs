//! Whether two spellings mean one type.

use crate::front::model::Place;
use crate::front::model::types::peel;
use crate::syntax::{last_name, type_arguments};
use std::iter::zip;
use syn::{Expr, Type};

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
            let mut arguments = zip(type_arguments(&a.path), type_arguments(&b.path));
            last_name(&a.path) == last_name(&b.path) && arguments.all(|(a, b)| same(a, b))
        }
        (Type::Macro(_), _) | (_, Type::Macro(_)) => true,
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

fn resolve<'a>(ty: &'a Type, place: &'a Place) -> &'a Type {
    match (peel(ty), place.self_ty()) {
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
