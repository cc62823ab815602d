//! Finds the `impl` blocks that have a member of some name.

use super::outline::Kind;
use super::{Catalog, Meaning, Namespace, ScopeId, is_conditional};
use crate::model::Item;
use std::rc::Rc;
use syn::{ImplItem, ItemImpl};

/// A function, constant or type that an `impl` has, by its own text or by its trait's default.
#[derive(Clone)]
pub struct Member {
    pub block: Rc<ItemImpl>,
    /// Where the `impl` stands.
    pub scope: ScopeId,
    /// A marked function, derivative or rule group, and where its text stands.
    pub item: Option<(Item, ScopeId)>,
}

fn is_called(item: &Item, name: &str) -> bool {
    super::declared(item, Namespace::Values).is_some_and(|it| it.0 == name)
}

impl Member {
    pub fn associated(&self, name: &str) -> Option<&ImplItem> {
        self.block.items.iter().find(|item| match item {
            ImplItem::Fn(it) => it.sig.ident == name,
            ImplItem::Const(it) => it.ident == name,
            ImplItem::Type(it) => it.ident == name,
            _ => false,
        })
    }
}

impl Catalog {
    /// Every member of this name in the file, whatever its type.
    pub fn members(&mut self, name: &str) -> Vec<Member> {
        self.read_file();
        let mut is_default = false;
        let mut scope = 0;
        while scope < self.scopes.len() {
            self.open_modules(ScopeId(scope));
            self.parse(ScopeId(scope), name);
            for item in self.scopes[scope].items.clone() {
                if let Item::Module(module) = item {
                    self.child(ScopeId(scope), &module.ident.to_string());
                }
            }
            let declares = |item: &Item| matches!(item, Item::Trait(it) if it.members.iter().any(|it| is_called(it, name)));
            is_default |= self.scopes[scope].items.iter().any(declares);
            scope += 1;
        }
        let mut found = Vec::new();
        for scope in (0..self.scopes.len()).map(ScopeId) {
            if is_default {
                self.parse_all(scope, |kind| matches!(kind, Kind::Members | Kind::Group));
            }
            for item in self.scopes[scope.0].items.clone() {
                found.extend(self.member(&item, scope, name, is_default));
            }
        }
        found
    }

    fn member(
        &mut self,
        item: &Item,
        scope: ScopeId,
        name: &str,
        is_default: bool,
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
        let is_certain = written.next().is_none() && !is_conditional(&block.attrs);
        let has_macros = block
            .items
            .iter()
            .any(|it| matches!(it, ImplItem::Macro(_)));
        let block = Rc::new(block.clone());
        let mut member = Member {
            block,
            scope,
            item: None,
        };
        if own.is_none() && member.associated(name).is_none() {
            let (path, _) = member.block.trait_.as_ref().filter(|_| is_default)?;
            let path: Vec<String> = path
                .segments
                .iter()
                .map(|it| it.ident.to_string())
                .collect();
            let Meaning::Item(Item::Trait(declared), home) =
                self.resolve(scope, &path, Namespace::Types)
            else {
                return None;
            };
            let default = declared.members.iter().find(|it| is_called(it, name))?;
            own = (matches!(item, Item::Impl(_)) && !has_macros).then(|| (default.clone(), home));
        }
        member.item = own.filter(|_| is_certain);
        Some(member)
    }

    fn parse_all(&mut self, scope: ScopeId, wanted: impl Fn(&Kind) -> bool) {
        let unparsed = &mut self.scopes[scope.0].unparsed;
        for piece in Vec::from_iter(unparsed.extract_if(.., |piece| wanted(&piece.kind))) {
            self.parse_piece(scope, piece);
        }
    }

    fn open_modules(&mut self, scope: ScopeId) {
        let unparsed = &mut self.scopes[scope.0].unparsed;
        let is_plain = |piece: &mut super::Piece| {
            matches!(piece.kind, Kind::Module(_)) && !piece.marked && piece.contents().is_some()
        };
        for piece in Vec::from_iter(unparsed.extract_if(.., is_plain)) {
            self.parse_piece(scope, piece);
        }
    }
}
