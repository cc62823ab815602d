//! What can be told of a type from its spelling.

use syn::{FnArg, ReceiverKind, ReturnType, Signature, Type, TypeReference, parse_quote_spanned};

/// The type without the parentheses, or the invisible group from a `macro_rules`, around it.
pub fn peel(mut ty: &Type) -> &Type {
    loop {
        match ty {
            Type::Group(group) => ty = &group.elem,
            Type::Paren(paren) => ty = &paren.elem,
            _ => return ty,
        }
    }
}

pub fn reference(ty: &Type) -> Option<&TypeReference> {
    match peel(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

pub fn is_mutable_reference(ty: &Type) -> bool {
    reference(ty).is_some_and(|reference| reference.mutability.is_some())
}

/// Whether the parameter is a `&mut`.
pub fn is_written_to(param: &FnArg) -> bool {
    is_mutable_reference(&of_param(param))
}

/// Whether it is the bare word `f64` or `f32`.
pub fn is_float(ty: &Type) -> bool {
    matches!(ty, Type::Path(it) if it.path.is_ident("f64") || it.path.is_ident("f32"))
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(peel(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

/// A parameter's type: `&Self` for `&self`.
pub fn of_param(param: &FnArg) -> Type {
    let receiver = match param {
        FnArg::Typed(typed) => return (*typed.ty).clone(),
        FnArg::Receiver(receiver) => receiver,
    };
    let span = receiver.self_token.span;
    match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => {
            parse_quote_spanned!(span=> &#lifetime #mutability Self)
        }
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => parse_quote_spanned!(span=> Self),
    }
}

/// What a function returns; absent if that is nothing or `()`.
pub fn of_result(signature: &Signature) -> Option<&Type> {
    match &signature.output {
        ReturnType::Type(_, ty) if !is_unit(ty) => Some(ty),
        _ => None,
    }
}

/// `::<T, N>`, to pass a function's own type and const parameters on to a sibling that has the same.
pub fn turbofish(signature: &Signature) -> proc_macro2::TokenStream {
    let params = signature.generics.params.iter();
    let names = params.filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(&param.ident),
        syn::GenericParam::Const(param) => Some(&param.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    match Vec::from_iter(names)[..] {
        [] => quote::quote!(),
        ref names => quote::quote!(::<#(#names),*>),
    }
}

/// The type under any references, slices and arrays.
pub fn innermost(ty: &Type) -> &Type {
    match peel(ty) {
        Type::Reference(reference) => innermost(&reference.elem),
        Type::Slice(slice) => innermost(&slice.elem),
        Type::Array(array) => innermost(&array.elem),
        other => other,
    }
}

/// Whether the type certainly holds no float.
pub fn is_discrete(ty: &Type) -> bool {
    const DISCRETE: [&str; 16] = [
        "bool", "char", "str", "String", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16",
        "i32", "i64", "i128", "isize",
    ];
    match innermost(ty) {
        Type::Path(path) => DISCRETE.iter().any(|name| path.path.is_ident(name)),
        Type::FnPtr(_) | Type::Never(_) => true,
        _ => false,
    }
}
