//! What the names in marked code refer to, as far as that is certain or rustc confirms it.

use crate::front::model::{Item, Other};
use crate::names::{DefId, DefKind, Namespace, Path, ScopeId, Target, definitions_named};
use crate::syntax::is_inert_attribute;
use proc_macro2::{Ident, Span};
use std::rc::Rc;
use syn::Attribute;
use syn::ext::IdentExt;

#[derive(Clone)]
pub enum Meaning {
    Item(Item, ScopeId),
    /// A path that leaves the source in reach, with its imports spelt out: `std::f64::consts::PI`.
    Outside(Vec<String>),
    /// It is left to rustc.
    Unknown,
}

pub fn meaning(scope: ScopeId, path: impl Into<Path>, namespace: Namespace) -> Meaning {
    match scope.trusted(&path.into(), namespace) {
        Target::Def(def) => {
            let (data, krate) = (def.data(), def.data().scope.krate().data());
            match def.is_followed() {
                true => readable(def).unwrap_or(Meaning::Unknown),
                false => Meaning::Outside(krate.name.iter().chain([&data.name]).cloned().collect()),
            }
        }
        Target::Outside(path) => Meaning::Outside(path),
        Target::Module(_) | Target::Variant(..) | Target::Local | Target::Unknown => {
            Meaning::Unknown
        }
    }
}

pub fn readable(def: DefId) -> Option<Meaning> {
    let (data, item) = (def.data(), def.item()?);
    let is_readable = match &item {
        Item::Other(other) if matches!(other.syntax, syn::Item::ForeignMod(_)) => false,
        Item::Other(_) if data.kind == DefKind::Function => true,
        Item::Other(_) => def.has_certain_names(),
        // A group has more functions than its primal.
        _ => (item.function_names().first()).is_none_or(|it| it.unraw() == data.name),
    };
    if !data.scope.krate().data().is_model {
        data.scope.krate().open_members();
    }
    is_readable.then_some(Meaning::Item(item, data.scope))
}

/// The struct, enum, alias or constant at this path, and where it stands.
pub fn declaration(
    scope: ScopeId,
    path: impl Into<Path>,
    namespace: Namespace,
) -> Option<(Rc<Other>, ScopeId)> {
    match meaning(scope, path, namespace) {
        Meaning::Item(Item::Other(item), home) => Some((item, home)),
        _ => None,
    }
}

/// Whether the path has no generic arguments.
pub fn is_bare(path: &syn::Path) -> bool {
    path.segments.iter().all(|it| it.arguments.is_none())
}

/// A path by which code in `from` can name an item of `home`.
pub fn path_to(
    name: &Ident,
    namespace: Namespace,
    home: ScopeId,
    from: ScopeId,
) -> Option<syn::Path> {
    let answer = home.own_name(&name.unraw().to_string(), namespace)?;
    let path = from.path_to(answer.target.def()?, namespace)?;
    Some(path.to_syntax(Span::call_site()))
}

/// A path by way of modules, by which code in `from` can name the value that `path` names in `scope`.
pub fn full_path(scope: ScopeId, path: &syn::Path, from: ScopeId) -> Option<syn::Path> {
    let def = scope.trusted(&path.into(), Namespace::Values).def()?;
    let path = from.full_path_to(def, Namespace::Values)?;
    Some(path.to_syntax(Span::call_site()))
}

/// Whether a field or method that code in `home` uses may be closed to code in `from`.
pub fn may_be_private(member: &str, home: ScopeId, from: ScopeId) -> bool {
    let is_index = member.starts_with(|c: char| c.is_ascii_digit());
    let is_closed = |def: &DefId| def.data().is_member() && !from.sees(def.data().reach);
    !from.may_name(&syn::Visibility::Inherited, home)
        && (is_index || definitions_named(member).iter().any(is_closed))
}

/// Whether no attribute can be a macro that rewrites the item. The `cfg_attr`s that are left are inert.
pub fn is_as_written(attrs: &[Attribute]) -> bool {
    let mut names = attrs.iter().filter_map(|it| it.path().segments.first());
    names.all(|it| it.ident == "cfg_attr" || is_inert_attribute(&it.ident.to_string()))
}
