//! Other files and other crates, each read when a path first leads into it.

use super::pieces::{Kind, Piece, cut};
use super::{Catalog, ScopeId};
use crate::source::{self, File, Place};
use std::rc::Rc;

impl Catalog {
    fn add_file(&mut self, parent: Option<ScopeId>, file: Rc<File>) -> Option<ScopeId> {
        let pieces = cut(source::lex(&file.text)?);
        let name = file.module_name().unwrap_or_default().to_owned();
        let scope = self.add_scope(parent, Some(name), Vec::new());
        self.scopes[scope.0].file = Some(file);
        self.add_pieces(scope, pieces);
        Some(scope)
    }

    /// The scope inside a module that is not marked.
    pub fn open_module(&mut self, scope: ScopeId, piece: &Piece) -> Option<ScopeId> {
        let Kind::Module(name) = &piece.kind else {
            return None;
        };
        let known = self.scopes[scope.0].children.get(name).copied();
        let child = match (piece.contents(), known) {
            (Some(contents), _) => {
                let child = self.add_scope(Some(scope), Some(name.clone()), Vec::new());
                self.add_pieces(child, cut(contents.stream()));
                child
            }
            (None, Some(known)) => return Some(known),
            (None, None) => self.add_file(Some(scope), self.declared_file(scope, name)?)?,
        };
        let (attrs, visibility) = piece.header()?;
        self.describe_module(child, &attrs, visibility);
        let children = &mut self.scopes[scope.0].children;
        children.entry(name.clone()).or_insert(child);
        Some(child)
    }

    /// The file of a `mod name;` in this scope.
    fn declared_file(&self, scope: ScopeId, name: &str) -> Option<Rc<File>> {
        let mut path = vec![name];
        for scope in self.ancestors(scope).map(|it| &self.scopes[it.0]) {
            match &scope.file {
                Some(file) => return file.child(&path),
                None => path.insert(0, scope.module.as_deref()?),
            }
        }
        None
    }

    /// Reads the file that declares this one as a module.
    pub fn open_parent(&mut self, scope: ScopeId) -> Option<ScopeId> {
        let file = self.scopes[scope.0].file.clone()?;
        let Place::Module { parent, path } = &file.place else {
            return None;
        };
        let ((name, inline), top) = (path.split_last()?, self.add_file(None, parent.clone())?);
        let parent = self.descend(top, inline)?;
        self.scopes[parent.0].children.insert(name.clone(), scope);
        self.scopes[scope.0].parent = Some(parent);
        Some(parent)
    }

    fn descend(&mut self, scope: ScopeId, modules: &[String]) -> Option<ScopeId> {
        modules.iter().try_fold(scope, |scope, name| {
            self.parse(scope, name);
            self.child(scope, name)
        })
    }

    /// The scope at the end of a path through the inline modules of a file.
    pub fn open(&mut self, file: &Rc<File>, modules: &[String]) -> Option<ScopeId> {
        let find = |this: &Self| {
            let is_it = |it: &super::Scope| it.file.as_ref().is_some_and(|it| Rc::ptr_eq(it, file));
            this.scopes.iter().position(is_it).map(ScopeId)
        };
        // The files above the unit's are linked from below, so that none is read twice.
        let top = find(self).or_else(|| {
            self.crate_root(Catalog::UNIT);
            find(self)
        });
        let top = match (top, &file.place) {
            (Some(top), _) => top,
            (None, Place::Module { parent, path }) => self.open(parent, path)?,
            (None, _) => return None,
        };
        self.descend(top, modules)
    }

    pub fn crate_root(&mut self, scope: ScopeId) -> Option<ScopeId> {
        let mut module = self.module(scope);
        while let Some(parent) = self.parent_module(module) {
            module = parent;
        }
        let file = self.scopes[module.0].file.as_ref()?;
        matches!(file.place, Place::Root).then_some(module)
    }

    /// The root of a crate that the code in `from` depends on. Only our own are known.
    pub fn open_dependency(&mut self, from: ScopeId, name: &str) -> Option<ScopeId> {
        (self.dependency_of(from).is_none() && proc_macro::is_available()).then_some(())?;
        let is_it = |it: &super::Scope| it.dependency.as_deref() == Some(name);
        if let Some(known) = self.scopes.iter().position(is_it) {
            return Some(ScopeId(known));
        }
        let root = self.add_file(None, File::dependency(name)?)?;
        self.scopes[root.0].dependency = Some(name.to_owned());
        Some(root)
    }

    /// What we call the crate that the scope is in, unless that is our own.
    pub fn dependency_of(&self, scope: ScopeId) -> Option<&str> {
        self.scopes[self.ancestors(scope).last()?.0]
            .dependency
            .as_deref()
    }

    /// Every file of our own crate and of those that have been opened.
    pub fn files_in_reach(&mut self) -> Vec<Rc<File>> {
        self.read_file();
        let roots = self.scopes.iter().filter(|it| it.dependency.is_some());
        let roots = roots.filter_map(|it| it.file.as_ref()).chain(&self.file);
        roots.flat_map(|it| it.neighbours().to_vec()).collect()
    }
}
