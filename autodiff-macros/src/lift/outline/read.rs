//! Reads off one item what an outline keeps of it.

use super::{Function, Generics, Receiver, Typed};
use crate::front::model::{self, Item, types};
use crate::front::parse::ATTRIBUTES;
use crate::lift::standard;
use crate::syntax;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Attribute, Fields, FnArg, Signature};

pub(super) fn is_bare(declared: &syn::ItemTrait) -> bool {
    declared.generics.params.is_empty()
        && declared.generics.where_clause.is_none()
        && declared.supertraits.is_empty()
}

/// Whether an item with these attributes is marked, in a container that is or is not.
pub fn is_marked(attrs: &[Attribute], inherited: bool) -> bool {
    let mut marked = inherited;
    for attr in attrs {
        let name = syntax::last_name(attr.path());
        let arguments = || match &attr.meta {
            syn::Meta::List(list) => list.tokens.to_string(),
            _ => String::new(),
        };
        let ours = ATTRIBUTES.contains(&name.as_str());
        if name == "test"
            || (name == "cfg" && arguments() == "test")
            || (ours && arguments() == "passive")
        {
            return false;
        }
        marked |= ours || (name == "cfg_attr" && arguments().contains("autodiff"));
    }
    marked
}

/// The standard traits that these attributes derive.
pub fn derives(attrs: &[Attribute]) -> Vec<String> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let names = lists.flat_map(|attr| syntax::words(attr.meta.to_token_stream()));
    names.filter(|name| standard::is_derivable(name)).collect()
}

/// The items of an `autodiff!` block. Groups are not Rust, and are left out.
pub(super) fn block_items(tokens: TokenStream) -> Vec<syn::Item> {
    let (mut items, mut current) = (Vec::new(), TokenStream::new());
    for token in tokens {
        let ends = match &token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Punct(punct) => punct.as_char() == ';',
            _ => false,
        };
        current.extend([token]);
        if ends {
            match syn::parse2(current.clone()) {
                Ok(item) => items.push(item),
                Err(_) if !syntax::words(current.clone()).contains(&"extern".to_owned()) => {
                    continue;
                }
                Err(_) => {}
            }
            current = TokenStream::new();
        }
    }
    items
}

pub(super) fn passive_fields(item: &syn::Item) -> Vec<(usize, usize)> {
    let variants: Vec<&Fields> = match item {
        syn::Item::Struct(it) => vec![&it.fields],
        syn::Item::Enum(it) => it.variants.iter().map(|variant| &variant.fields).collect(),
        _ => Vec::new(),
    };
    let mut passive = Vec::new();
    for (variant, fields) in variants.into_iter().enumerate() {
        let indices = fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !is_marked(&field.attrs, true));
        passive.extend(indices.map(|(index, _)| (variant, index)));
    }
    passive
}

pub(super) fn model_functions(item: &Item) -> Vec<(String, Rc<Function>)> {
    let named = |signature: &Signature, marked, passive| {
        (
            signature.ident.to_string(),
            function(signature, marked, passive),
        )
    };
    let of_derivative = |it: &model::Derivative| {
        named(
            &it.signature,
            true,
            crate::lift::derivative::passive_slots(it),
        )
    };
    match item {
        Item::Function(it) => vec![named(&it.sig, it.marked, it.passive_params.clone())],
        Item::Derivative(it) => vec![of_derivative(it)],
        Item::Rules(group) => {
            let primal = named(&group.primal.sig, true, group.primal.passive_params.clone());
            let marked = crate::lift::rules::marked_items(group);
            marked
                .iter()
                .flat_map(model_functions)
                .chain([primal])
                .collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn owned_by(owner: Option<&syn::Type>, method: &Function) -> Rc<Function> {
    let owner = owner.and_then(|ty| syntax::type_names(ty).into_iter().next());
    Rc::new(Function {
        owner,
        ..method.clone()
    })
}

pub(super) fn source_function(signature: &Signature, marked: bool) -> Rc<Function> {
    let passive = signature.inputs.iter().map(|param| match param {
        FnArg::Receiver(receiver) => !is_marked(&receiver.attrs, true),
        FnArg::Typed(typed) => !is_marked(&typed.attrs, true),
    });
    function(signature, marked, passive.collect())
}

pub(super) fn function(
    signature: &Signature,
    marked: bool,
    passive_params: Vec<bool>,
) -> Rc<Function> {
    let words = syntax::words(signature.to_token_stream());
    Rc::new(Function {
        marked,
        generic: syntax::is_generic(signature),
        names_floats: words.iter().any(|word| standard::is_float(word)),
        passive_params,
        shared_params: (signature.inputs.iter().map(types::of_param))
            .map(|ty| types::reference(&ty).is_some_and(|it| it.mutability.is_none()))
            .collect(),
        receiver: signature
            .receiver()
            .and(signature.inputs.first())
            .map(|first| match types::reference(&types::of_param(first)) {
                Some(reference) if reference.mutability.is_some() => Receiver::Unique,
                Some(_) => Receiver::Shared,
                None => Receiver::Value,
            }),
        owner: None,
        keeps_references: words.iter().any(|word| word.starts_with('\''))
            || types::of_result(signature)
                .is_some_and(|ty| !result(ty, &signature.generics).outlives_arguments()),
        diverges: matches!(types::of_result(signature), Some(syn::Type::Never(_))),
        result: types::of_result(signature)
            .map_or_else(Typed::default, |ty| result(ty, &signature.generics)),
    })
}

/// The parameters of a method's `impl` are not at hand, and are told by their single letters.
fn result(ty: &syn::Type, params: &syn::Generics) -> Typed {
    let mut typed = typed(ty, params);
    typed.generic |= typed.names.iter().any(|name| name.len() == 1);
    typed.names.retain(|name| name.len() > 1);
    typed
}

pub(super) fn typed(ty: &syn::Type, params: &syn::Generics) -> Typed {
    let (mut typed, params) = (Typed::default(), generics(params).params);
    typed.borrows =
        ty.to_token_stream().to_string().contains('&') || syntax::mentions(ty, |word| word == "fn");
    typed.is_float = standard::is_float(&ty.to_token_stream().to_string());
    typed.is_reference = types::reference(ty).is_some();
    typed.nests_references =
        ty.to_token_stream().to_string().matches('&').count() > usize::from(typed.is_reference);
    typed.holds_code = syntax::mentions(ty, |word| word == "fn" || word == "dyn");
    for name in syntax::type_names(ty) {
        if standard::is_float(&name) {
            typed.has_floats = true;
        } else if name == "Self" || params.iter().any(|(param, _)| *param == name) {
            typed.generic = true;
        } else if !standard::is_primitive(&name) {
            typed.names.push(name);
        }
    }
    typed
}

pub(super) fn constant(
    owner: Option<&syn::Type>,
    ty: &syn::Type,
    value: &syn::Expr,
    params: &syn::Generics,
) -> Typed {
    let owner = owner.and_then(|ty| syntax::type_names(ty).into_iter().next());
    let definition = || {
        (
            owner.unwrap_or_default(),
            value.to_token_stream().to_string(),
        )
    };
    Typed {
        definition: matches!(ty, syn::Type::Path(it) if syntax::is_capitalised(&syntax::last_name(&it.path))).then(definition),
        ..typed(ty, params)
    }
}

pub(super) fn generics(generics: &syn::Generics) -> Generics {
    let params = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Lifetime(_) => None,
        syn::GenericParam::Type(it) => Some((it.ident.to_string(), None)),
        syn::GenericParam::Const(it) => Some((
            it.ident.to_string(),
            Some(it.ty.to_token_stream().to_string()),
        )),
    });
    Generics {
        lifetimes: generics.lifetimes().count(),
        params: params.collect(),
    }
}
