//! Summarises a definition from its syntax.

use super::{Alias, Data, Definition, Function, Generics, Trait, Typed};
use crate::builtins;
use crate::follow::{self, Twin};
use crate::front::model::{self, Item, Other, types, variants};
use crate::front::parse::ATTRIBUTES;
use crate::lift::passing::Passing;
use crate::lift::spelling::{has_word, is_short_lifetime, outer_name};
use crate::lift::{derivative, item, neutral, rules};
use crate::names::{DefId, DefKind, Owner};
use crate::syntax::{self, text};
use quote::ToTokens;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Attribute, Signature, TraitItem, Type};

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

fn marked_trait(def: DefId, declared: &model::Trait) -> Definition {
    if neutral::is_neutral(declared) {
        return Definition::NeutralTrait;
    } else if !has_twin(def) {
        return unmarked_trait(&declared.syntax, has_only_dispatchable_methods(declared));
    }
    let (model::Trait { syntax, members }, has_hooks) = (declared, !def.data().item.is_made());
    Definition::Trait(Trait {
        marked: true,
        makes_objects: has_hooks && is_bare(syntax) && has_only_dispatchable_methods(declared),
        has_hooks,
        generics: generics(&syntax.generics),
        is_marker: members.is_empty() && syntax.items.is_empty(),
    })
}

fn unmarked_trait(declared: &syn::ItemTrait, has_only_methods: bool) -> Definition {
    Definition::Trait(Trait {
        marked: false,
        makes_objects: is_bare(declared) && has_only_methods,
        has_hooks: true,
        generics: generics(&declared.generics),
        is_marker: declared.items.is_empty(),
    })
}

/// A marked item that no derivative reaches has none, and is as good as unmarked.
fn has_twin(def: DefId) -> bool {
    let data = def.data();
    follow::twin_of(Some(data.item), data.scope, "", &data.name) != Twin::Absent
}

fn other_definition(def: DefId, other: &Other) -> Option<Definition> {
    let (marked, none) = (other.marked && has_twin(def), syn::Generics::default());
    let is_method = |it: &TraitItem| matches!(it, TraitItem::Fn(it) if is_dispatchable(&it.sig));
    Some(match &other.syntax {
        syn::Item::Struct(syn::ItemStruct { generics, .. })
        | syn::Item::Enum(syn::ItemEnum { generics, .. }) => {
            Definition::Data(Rc::new(data(def, other, generics)))
        }
        syn::Item::Trait(it) => unmarked_trait(it, it.items.iter().all(is_method)),
        syn::Item::Type(it) => Definition::Alias(Rc::new(Alias {
            marked,
            generics: generics(&it.generics),
            target: text(&it.ty),
        })),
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

fn data(def: DefId, other: &Other, params: &syn::Generics) -> Data {
    let derives = &def.data().derives;
    let mut data = Data {
        marked: other.marked && !derives_error(derives) && has_twin(def),
        generics: generics(params),
        derives_copy: derives.iter().any(|it| it == "Copy"),
        ..Data::default()
    };
    for (at, (variant, fields)) in variants(&other.syntax).into_iter().enumerate() {
        data.restores = variant.is_none() && borrows_directly(params, fields.iter());
        let variant = variant.map(|it| it.ident.to_string());
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let (name, mut typed) = (text(member), typed(&field.ty, params));
            typed.passive = other.passive_fields.contains(&(at, index));
            if typed.passive {
                let variant = variant.clone().unwrap_or_default();
                data.passive_fields.push((variant, name.clone()));
            } else if typed.generic {
                data.generic_fields.push(text(&field.ty));
            }
            data.fields.push((name, Rc::new(typed)));
        }
        data.variants.extend(variant);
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
    let mut fields = data.fields.iter();
    let own = fields.find(|it| it.0.trim_start_matches("r#") == def.data().name);
    own.filter(|_| data.marked).map(|it| it.1.clone())
}

/// The `impl` or the trait that an item is, marked or not.
fn container(def: DefId) -> Option<syn::Item> {
    match def.data().item.item()? {
        Item::Impl(block) => Some(syn::Item::Impl(block.syntax.clone())),
        Item::Trait(declared) => Some(syn::Item::Trait(declared.syntax.clone())),
        other => other.syntax().cloned(),
    }
}

pub fn associated_constant(def: DefId) -> Option<Rc<Typed>> {
    let is_it = |name: &syn::Ident| name.unraw() == def.data().name;
    let typed = match container(def)? {
        syn::Item::Impl(block) if block.trait_.is_none() => {
            let owner = outer_name(&block.self_ty);
            block.items.iter().find_map(|item| match item {
                syn::ImplItem::Const(it) if is_it(&it.ident) => {
                    Some(constant(owner.clone(), &it.ty, &it.expr, &block.generics))
                }
                _ => None,
            })
        }
        syn::Item::Trait(declared) => declared.items.iter().find_map(|item| match item {
            TraitItem::Const(it) if is_it(&it.ident) => Some(typed(&it.ty, &declared.generics)),
            _ => None,
        }),
        _ => None,
    };
    typed.map(Rc::new)
}

pub fn function(def: DefId) -> Option<Rc<Function>> {
    let data = def.data();
    let owner = match data.is_member().then(|| container(def)) {
        Some(Some(syn::Item::Impl(block))) => outer_name(&block.self_ty),
        _ => None,
    };
    let function = function_in(&def.item()?, &data.name)?;
    // Methods are found by name alone, and no twin calls one that has none.
    let marked = function.marked && (data.is_member() || has_twin(def));
    Some(Rc::new(Function {
        owner,
        marked,
        ..function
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
        Item::Rules(group) => {
            let (primal, marked) = (&group.primal, || rules::marked_items(group));
            named(&primal.sig, true, primal.passive_params.clone())
                .or_else(|| marked().iter().find_map(|it| function_in(it, name)))
        }
        Item::Other(other) => match &other.syntax {
            syn::Item::Fn(it) => plain(&it.sig),
            syn::Item::Impl(it) => it.items.iter().find_map(|it| match it {
                syn::ImplItem::Fn(it) => plain(&it.sig),
                _ => None,
            }),
            syn::Item::Trait(it) => it.items.iter().find_map(|it| match it {
                TraitItem::Fn(it) => plain(&it.sig),
                _ => None,
            }),
            syn::Item::ForeignMod(it) => it.items.iter().find_map(|it| match it {
                syn::ForeignItem::Fn(it) => plain(&it.sig),
                _ => None,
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
    let params = signature.inputs.iter().skip(1).map(types::of_param);
    let mut types = params.chain(types::of_result(signature).cloned());
    has_word(&signature.generics.where_clause, "Sized")
        || (signature.receiver().is_some()
            && signature.asyncness.is_none()
            && !syntax::is_generic(signature)
            && !types.any(|ty| syntax::mentions(ty, |word| word == "Self" || word == "impl")))
}

pub fn has_only_dispatchable_methods(declared: &model::Trait) -> bool {
    let is_method = |it: &Item| matches!(it, Item::Function(it) if is_dispatchable(&it.sig));
    declared.syntax.items.is_empty() && declared.members.iter().all(is_method)
}

/// Whether a struct is generic over lifetimes alone, and has them only in fields that are a `&`.
pub fn borrows_directly<'a>(
    generics: &syn::Generics,
    mut fields: impl Iterator<Item = &'a syn::Field>,
) -> bool {
    let borrows = |ty: &Type| syntax::mentions(ty, is_short_lifetime);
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
    let params = signature.inputs.iter().map(types::of_param);
    let passing = Vec::from_iter(params.map(|ty| Passing::of(&ty).1));
    let output = types::of_result(signature);
    let result = output.map_or_else(Typed::default, |ty| result(ty, &signature.generics));
    let has_lifetimes = words.iter().any(|word| word.starts_with('\''));
    Function {
        marked,
        generic: syntax::is_generic(signature),
        names_floats: words.iter().any(|word| builtins::is_float(word)),
        passive_params,
        receiver: signature.receiver().and(passing.first().copied()),
        passing,
        owner: None,
        keeps_references: has_lifetimes || !result.outlives_arguments(),
        diverges: matches!(output, Some(Type::Never(_))),
        result,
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
    let (text, is_reference) = (text(ty), types::reference(ty).is_some());
    typed.borrows = text.contains('&') || has_word(ty, "fn");
    typed.is_float = builtins::is_float(&text);
    typed.is_reference = is_reference;
    typed.nests_references = text.matches('&').count() > usize::from(is_reference);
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

fn constant(owner: Option<String>, ty: &Type, value: &syn::Expr, params: &syn::Generics) -> Typed {
    let is_named =
        matches!(ty, Type::Path(it) if syntax::is_capitalised(&syntax::last_name(&it.path)));
    Typed {
        definition: is_named.then(|| (owner.unwrap_or_default(), text(value))),
        ..typed(ty, params)
    }
}

fn generics(generics: &syn::Generics) -> Generics {
    let params = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Lifetime(_) => None,
        syn::GenericParam::Type(it) => Some((it.ident.to_string(), None)),
        syn::GenericParam::Const(it) => Some((it.ident.to_string(), Some(text(&it.ty)))),
    });
    Generics {
        lifetimes: generics.lifetimes().count(),
        params: params.collect(),
    }
}
