//! Summarises a definition from its syntax.

use super::{Alias, Data, Definition, Function, Generics, Receiver, Typed};
use crate::front::model::{Item, Other, Trait, types};
use crate::front::parse::ATTRIBUTES;
use crate::lift::{derivative, item, neutral, rules};
use crate::names::{DefId, DefKind, Owner};
use crate::{builtins, syntax};
use quote::ToTokens;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Attribute, Fields, Signature, Type};

impl Definition {
    pub fn of(def: DefId) -> Option<Definition> {
        def.remembered(|def| match (&def.data().kind, def.item()?) {
            (DefKind::Function, _) => function(def).map(Definition::Function),
            (_, Item::Trait(declared)) => Some(marked_trait(def, &declared)),
            (_, Item::Other(other)) => other_definition(def, &other),
            _ => None,
        })
    }
}

fn marked_trait(def: DefId, declared: &Trait) -> Definition {
    if neutral::is_neutral_in_unit(declared) {
        return Definition::NeutralTrait;
    }
    let (Trait { syntax, members }, has_hooks) = (declared, !def.data().item.is_made());
    let is_method = |it: &Item| matches!(it, Item::Function(it) if is_dispatchable(&it.sig));
    Definition::Trait {
        marked: true,
        makes_objects: has_hooks
            && is_bare(syntax)
            && syntax.items.is_empty()
            && members.iter().all(is_method),
        has_hooks,
        generics: generics(&syntax.generics),
        is_marker: members.is_empty() && syntax.items.is_empty(),
    }
}

fn other_definition(def: DefId, other: &Other) -> Option<Definition> {
    let (marked, none) = (other.marked, syn::Generics::default());
    Some(match &other.syntax {
        syn::Item::Struct(syn::ItemStruct { generics, .. })
        | syn::Item::Enum(syn::ItemEnum { generics, .. }) => {
            Definition::Data(Rc::new(data(def, other, generics)))
        }
        syn::Item::Trait(it) => Definition::Trait {
            marked: false,
            makes_objects: is_bare(it)
                && it
                    .items
                    .iter()
                    .all(|it| matches!(it, syn::TraitItem::Fn(it) if is_dispatchable(&it.sig))),
            has_hooks: true,
            generics: generics(&it.generics),
            is_marker: it.items.is_empty(),
        },
        syn::Item::Type(it) => {
            let target = it.ty.to_token_stream().to_string();
            Definition::Alias(Rc::new(Alias {
                marked,
                generics: generics(&it.generics),
                target,
            }))
        }
        syn::Item::Const(syn::ItemConst { ty, expr, .. })
        | syn::Item::Static(syn::ItemStatic { ty, expr, .. }) => {
            Definition::Constant(Rc::new(Typed {
                changes: matches!(&other.syntax, syn::Item::Static(it) if it.mutability != syn::StaticMutability::None),
                has_twin: marked && item::constant_with_twin(&other.syntax).is_some(),
                ..constant(None, ty, expr, &none)
            }))
        }
        syn::Item::ForeignMod(block) => block.items.iter().find_map(|item| match item {
            syn::ForeignItem::Static(it) if it.ident.unraw() == def.data().name => {
                Some(Definition::Constant(Rc::new(Typed {
                    changes: true,
                    ..typed(&it.ty, &none)
                })))
            }
            _ => None,
        })?,
        _ => return None,
    })
}

/// The name and the fields of each variant. A struct has one, without a name.
fn variants(item: &syn::Item) -> Vec<(String, &Fields)> {
    match item {
        syn::Item::Struct(it) => vec![(String::new(), &it.fields)],
        syn::Item::Enum(it) => Vec::from_iter(
            it.variants
                .iter()
                .map(|it| (it.ident.to_string(), &it.fields)),
        ),
        _ => Vec::new(),
    }
}

fn data(def: DefId, other: &Other, params: &syn::Generics) -> Data {
    let mut derives = def.data().derives.clone();
    let marked = other.marked && !derives_error(&derives);
    derives.retain(|it| syntax::is_standard_derive(it));
    let mut data = Data {
        marked,
        generics: generics(params),
        derives,
        ..Data::default()
    };
    for (at, (variant, fields)) in variants(&other.syntax).into_iter().enumerate() {
        data.restores = variant.is_empty() && borrows_directly(params, fields.iter());
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let (passive, typed) = (
                other.passive_fields.contains(&(at, index)),
                typed(&field.ty, params),
            );
            let name = member.to_token_stream().to_string();
            data.passive_fields
                .extend(passive.then(|| (variant.clone(), name.clone())));
            data.generic_fields.extend(
                (typed.generic && !passive).then(|| field.ty.to_token_stream().to_string()),
            );
            data.field_types.extend(typed.names.clone());
            data.fields
                .push((name, Rc::new(Typed { passive, ..typed })));
        }
        data.variants
            .extend((!variant.is_empty()).then_some(variant));
    }
    data
}

/// The type of a field of a marked struct.
pub fn field(def: DefId) -> Option<Rc<Typed>> {
    let Owner::Def(owner) = def.data().owner else {
        return None;
    };
    let Some(Definition::Data(data)) = Definition::of(owner) else {
        return None;
    };
    let own = data
        .fields
        .iter()
        .find(|it| it.0.trim_start_matches("r#") == def.data().name);
    own.filter(|_| data.marked).map(|it| it.1.clone())
}

/// The `impl` or the trait that an item is, marked or not.
fn container(def: DefId) -> Option<syn::Item> {
    match def.data().item.item()? {
        Item::Impl(block) => Some(syn::Item::Impl(block.syntax.clone())),
        Item::Trait(declared) => Some(syn::Item::Trait(declared.syntax.clone())),
        Item::Other(other) => Some(other.syntax.clone()),
        _ => None,
    }
}

pub fn associated_constant(def: DefId) -> Option<Rc<Typed>> {
    let is_it = |name: &syn::Ident| name.unraw() == def.data().name;
    let typed = match container(def)? {
        syn::Item::Impl(block) if block.trait_.is_none() => {
            block.items.iter().find_map(|item| match item {
                syn::ImplItem::Const(it) if is_it(&it.ident) => Some(constant(
                    Some(&block.self_ty),
                    &it.ty,
                    &it.expr,
                    &block.generics,
                )),
                _ => None,
            })
        }
        syn::Item::Trait(declared) => declared.items.iter().find_map(|item| match item {
            syn::TraitItem::Const(it) if is_it(&it.ident) => {
                Some(typed(&it.ty, &declared.generics))
            }
            _ => None,
        }),
        _ => None,
    };
    typed.map(Rc::new)
}

pub fn function(def: DefId) -> Option<Rc<Function>> {
    let data = def.data();
    let owner = match data.is_member().then(|| container(def)) {
        Some(Some(syn::Item::Impl(block))) => syntax::type_names(&block.self_ty).into_iter().next(),
        _ => None,
    };
    Some(Rc::new(Function {
        owner,
        ..function_in(&def.item()?, &data.name)?
    }))
}

fn function_in(item: &Item, name: &str) -> Option<Function> {
    let named = |signature: &Signature, marked: bool, passive: Vec<bool>| {
        (signature.ident.unraw() == name).then(|| of_signature(signature, marked, passive))
    };
    let plain =
        |signature: &Signature| named(signature, false, vec![false; signature.inputs.len()]);
    match item {
        Item::Function(it) => named(&it.sig, it.marked, it.passive_params.clone()),
        Item::Derivative(it) => named(&it.signature, true, derivative::passive_slots(it)),
        Item::Rules(group) => named(&group.primal.sig, true, group.primal.passive_params.clone())
            .or_else(|| {
                rules::marked_items(group)
                    .iter()
                    .find_map(|it| function_in(it, name))
            }),
        Item::Other(other) => match &other.syntax {
            syn::Item::Fn(it) => plain(&it.sig),
            syn::Item::Impl(it) => it.items.iter().find_map(|it| {
                if let syn::ImplItem::Fn(it) = it {
                    plain(&it.sig)
                } else {
                    None
                }
            }),
            syn::Item::Trait(it) => it.items.iter().find_map(|it| {
                if let syn::TraitItem::Fn(it) = it {
                    plain(&it.sig)
                } else {
                    None
                }
            }),
            syn::Item::ForeignMod(it) => it.items.iter().find_map(|it| {
                if let syn::ForeignItem::Fn(it) = it {
                    plain(&it.sig)
                } else {
                    None
                }
            }),
            _ => None,
        },
        _ => None,
    }
}

/// A type whose `Display` and `From` come from a derive has no twin: it could not have them.
pub fn derives_error(derives: &[String]) -> bool {
    derives.iter().any(|it| it == "Error")
}

/// Whether a trait that has this method can still have objects.
pub fn is_dispatchable(signature: &Signature) -> bool {
    let mut types = signature
        .inputs
        .iter()
        .skip(1)
        .map(types::of_param)
        .chain(types::of_result(signature).cloned());
    syntax::mentions(&signature.generics.where_clause, |word| word == "Sized")
        || (signature.receiver().is_some()
            && signature.asyncness.is_none()
            && !syntax::is_generic(signature)
            && !types.any(|ty| syntax::mentions(ty, |word| word == "Self" || word == "impl")))
}

/// Whether a struct is generic over lifetimes alone, and has them only in fields that are a `&`.
pub fn borrows_directly<'a>(
    generics: &syn::Generics,
    mut fields: impl Iterator<Item = &'a syn::Field>,
) -> bool {
    let borrows =
        |ty: &Type| syntax::mentions(ty, |word| word.starts_with('\'') && word != "'static");
    generics.lifetimes().count() == generics.params.len()
        && !generics.params.is_empty()
        && fields.all(|field| match types::reference(&field.ty) {
            Some(reference) => reference.mutability.is_none() && !borrows(&reference.elem),
            None => !borrows(&field.ty),
        })
}

fn is_bare(declared: &syn::ItemTrait) -> bool {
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
        marked |= ours;
    }
    marked
}

fn of_signature(signature: &Signature, marked: bool, passive_params: Vec<bool>) -> Function {
    let words = syntax::words(signature.to_token_stream());
    Function {
        marked,
        generic: syntax::is_generic(signature),
        names_floats: words.iter().any(|word| builtins::is_float(word)),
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
    }
}

/// The parameters of a method's `impl` are not at hand, and are told by their single letters.
fn result(ty: &syn::Type, params: &syn::Generics) -> Typed {
    let mut typed = typed(ty, params);
    typed.generic |= typed.names.iter().any(|name| name.len() == 1);
    typed.names.retain(|name| name.len() > 1);
    typed
}

fn typed(ty: &syn::Type, params: &syn::Generics) -> Typed {
    let (mut typed, params) = (Typed::default(), generics(params).params);
    typed.borrows =
        ty.to_token_stream().to_string().contains('&') || syntax::mentions(ty, |word| word == "fn");
    typed.is_float = builtins::is_float(&ty.to_token_stream().to_string());
    typed.is_reference = types::reference(ty).is_some();
    typed.nests_references =
        ty.to_token_stream().to_string().matches('&').count() > usize::from(typed.is_reference);
    typed.holds_code = syntax::mentions(ty, |word| word == "fn" || word == "dyn");
    for name in syntax::type_names(ty) {
        if builtins::is_float(&name) {
            typed.has_floats = true;
        } else if name == "Self" || params.iter().any(|(param, _)| *param == name) {
            typed.generic = true;
        } else if !builtins::is_primitive(&name) {
            typed.names.push(name);
        }
    }
    typed
}

fn constant(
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

fn generics(generics: &syn::Generics) -> Generics {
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
