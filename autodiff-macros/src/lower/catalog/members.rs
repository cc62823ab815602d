//! Finds the `impl` blocks that have a member of some name.

use super::pieces::Kind;
use super::{Catalog, Meaning, Namespace, ScopeId, declared, is_certain, is_conditional};
use crate::front::model::Item;
use std::rc::Rc;
use syn::{ImplItem, ItemImpl, TraitItem};

/// A function, constant or type that an `impl` has, by its own text or by its trait's default.
#[derive(Clone)]
pub struct Member {
    pub block: Rc<ItemImpl>,
    /// Where the `impl` stands.
    pub scope: ScopeId,
    /// A marked function, derivative or rule group, and where its text stands.
    pub item: Option<(Item, ScopeId)>,
    /// Whether the `impl` is compiled, and as it is written.
    pub is_certain: bool,
}

pub fn is_called(item: &Item, name: &str) -> bool {
    declared(item, Namespace::Values).is_some_and(|it| it.0 == name)
}

impl Member {
    /// The last name of its trait's path.
    pub fn trait_name(&self) -> Option<&syn::Ident> {
        Some(&self.block.trait_.as_ref()?.0.segments.last()?.ident)
    }

    /// Whether it stands for an `impl` that cannot be read.
    pub fn is_unread(&self) -> bool {
        matches!(*self.block.self_ty, syn::Type::Infer(_))
    }

    /// Whether its `impl` holds only for types that meet some bound.
    pub fn has_bounds(&self) -> bool {
        let generics = &self.block.generics;
        generics.where_clause.is_some() || generics.type_params().any(|it| !it.bounds.is_empty())
    }

    /// The constant of this name, unless a `cfg` may remove it.
    pub fn constant(&self, name: &str) -> Option<&syn::ImplItemConst> {
        match self.associated(name)? {
            ImplItem::Const(it) if self.is_certain && is_certain(&it.attrs) => Some(it),
            _ => None,
        }
    }

    pub fn associated(&self, name: &str) -> Option<&ImplItem> {
        associated(&self.block, name)
    }
}

fn associated<'a>(block: &'a ItemImpl, name: &str) -> Option<&'a ImplItem> {
    block.items.iter().find(|item| match item {
        ImplItem::Fn(it) => it.sig.ident == name,
        ImplItem::Const(it) => it.ident == name,
        ImplItem::Type(it) => it.ident == name,
        _ => false,
    })
}

impl Catalog {
    /// Every member of this name that the struct or enum `owner` may have, and those of some other types.
    /// Without an owner, every one that a type of the standard library may have.
    pub fn members(&mut self, name: &str, owner: Option<&str>) -> Vec<Member> {
        let rivals = self.rivals(name, owner);
        let mut traits = rivals.traits;
        let mut scope = 0;
        while scope < self.scopes.len() {
            self.open_modules(ScopeId(scope));
            self.parse(ScopeId(scope), name);
            for item in self.scopes[scope].items.clone() {
                if let Item::Module(module) = item {
                    self.child(ScopeId(scope), &module.ident.to_string());
                }
            }
            traits.extend(
                self.scopes[scope]
                    .items
                    .iter()
                    .filter_map(|item| match item {
                        Item::Trait(it) if it.members.iter().any(|it| is_called(it, name)) => {
                            Some(it.syntax.ident.to_string())
                        }
                        _ => None,
                    }),
            );
            scope += 1;
        }
        let mut found = rivals.unread;
        for scope in (0..self.scopes.len()).map(ScopeId) {
            if !traits.is_empty() {
                self.parse_members(scope);
            }
            for item in self.scopes[scope.0].items.clone() {
                found.extend(self.member(&item, scope, name, &traits));
            }
        }
        found
    }

    fn member(
        &mut self,
        item: &Item,
        scope: ScopeId,
        name: &str,
        traits: &[String],
    ) -> Option<Member> {
        let (block, members) = match item {
            Item::Impl(it) => (&it.syntax, &it.members[..]),
            Item::Other(other) => match &other.syntax {
                syn::Item::Impl(block) => (block, &[][..]),
                _ => return None,
            },
            _ => return None,
        };
        let mut written = members.iter().filter(|it| is_called(it, name));
        let mut own = written.next().map(|it| (it.clone(), scope));
        let is_plain = |it: &(Item, _)| {
            declared(&it.0, Namespace::Values).is_some_and(|it| !is_conditional(it.2))
        };
        let is_single = written.next().is_none() && own.iter().all(is_plain);
        let has_macros = block
            .items
            .iter()
            .any(|it| matches!(it, ImplItem::Macro(_)));
        let is_written = own.is_some() || associated(block, name).is_some();
        if !is_written {
            let (path, _) = block.trait_.as_ref().filter(|_| !traits.is_empty())?;
            let path = crate::lower::segments(path);
            own = match self.resolve(scope, &path, Namespace::Types) {
                Meaning::Item(Item::Trait(declared), home) => {
                    let has_constant = declared
                        .syntax
                        .items
                        .iter()
                        .any(|it| matches!(it, TraitItem::Const(it) if it.ident == name));
                    let mut defaults = declared.members.iter().filter(|it| is_called(it, name));
                    let default = defaults.next();
                    (has_constant || default.is_some()).then_some(())?;
                    let is_used =
                        matches!(item, Item::Impl(_)) && !has_macros && defaults.next().is_none();
                    default.filter(|_| is_used).map(|it| (it.clone(), home))
                }
                Meaning::Item(item, _) if traits.contains(&super::name_of(&item)?.to_string()) => {
                    None
                }
                _ if traits.contains(path.last()?) => None,
                _ => return None,
            };
        }
        let is_certain = is_certain(&block.attrs) && !self.is_doubtful(scope);
        Some(Member {
            block: Rc::new(block.clone()),
            scope,
            item: own.filter(|_| is_certain && is_single),
            is_certain,
        })
    }

    pub fn parse_members(&mut self, scope: ScopeId) {
        self.parse_where(scope, |it| matches!(it.kind, Kind::Members | Kind::Group));
    }

    fn open_modules(&mut self, scope: ScopeId) {
        self.parse_where(scope, |it| {
            matches!(it.kind, Kind::Module(_)) && !it.marked && it.contents().is_some()
        });
    }
}
