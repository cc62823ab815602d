//! The crate's other files, each read when a path first leads into it.

use super::outline::{Kind, Piece, cut};
use super::{Catalog, ScopeId};
use crate::lift::File;
use std::rc::Rc;

impl Catalog {
    fn add_file(&mut self, parent: Option<ScopeId>, file: Rc<File>) -> Option<ScopeId> {
        let tokens: proc_macro::TokenStream = file.text.parse().ok()?;
        let name = file.module_name().unwrap_or_default().to_owned();
        let scope = self.add_scope(parent, Some(name), Vec::new());
        self.scopes[scope.0].file = Some(file);
        self.add_pieces(scope, cut(tokens.into()));
        Some(scope)
    }

    /// Reads the file of a `mod name;`, unless an attribute may choose another.
    pub(super) fn open_file(&mut self, scope: ScopeId, piece: &Piece) -> Option<ScopeId> {
        let (Kind::Module(name), None) = (&piece.kind, piece.contents()) else {
            return None;
        };
        if let Some(&known) = self.scopes[scope.0].children.get(name) {
            return Some(known);
        }
        if ["path", "cfg", "cfg_attr"]
            .iter()
            .any(|&it| piece.names.contains(it))
        {
            return None;
        }
        let file = self.scopes[scope.0].file.as_ref()?.child(name)?;
        let child = self.add_file(Some(scope), file)?;
        self.scopes[scope.0].children.insert(name.clone(), child);
        Some(child)
    }

    /// Reads the file that declares this one as a module.
    pub(super) fn open_parent(&mut self, scope: ScopeId) -> Option<ScopeId> {
        let file = self.scopes[scope.0].file.clone()?;
        let (name, parent) = (
            file.module_name()?.to_owned(),
            self.add_file(None, file.parent()?)?,
        );
        self.scopes[parent.0].children.insert(name.clone(), scope);
        let own = &mut self.scopes[scope.0];
        (own.parent, own.module) = (Some(parent), Some(name));
        Some(parent)
    }

    pub(super) fn crate_root(&mut self, scope: ScopeId) -> Option<ScopeId> {
        let mut module = self.module(scope);
        while let Some(parent) = self.parent_module(module) {
            module = parent;
        }
        let file = self.scopes[module.0].file.as_ref()?;
        file.module_name().is_none().then_some(module)
    }
}
