//! The paths by which generated code can name a definition from where it stands.

use super::resolve::{Answer, Certainty, Namespace, Path, Target};
use super::tree::{DefId, ScopeId, ScopeKind};
use crate::syntax;
use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};

impl Path {
    fn join(mut self, name: &str) -> Path {
        self.names.push(name.to_owned());
        self
    }

    pub fn parent(mut self) -> Path {
        self.names.pop();
        self
    }

    pub fn to_syntax(&self, span: Span) -> syn::Path {
        // `::name` means another thing in the 2015 edition, which the user's own span may have.
        let span = syntax::generated_at(span);
        let lender = super::outside::lender(self.first()).filter(|_| self.is_global);
        let names = [&lender.unwrap_or_default()[..], &self.names].concat();
        let mut path = syntax::path_from(&names, span);
        path.leading_colon = self.is_global.then(|| syn::Token![::](span));
        path
    }
}

impl ScopeId {
    /// A path that names the definition here: its own name if that does, or else its full path.
    pub fn path_to(self, def: DefId, namespace: Namespace) -> Option<Path> {
        let own = Path::from(def.data().name.as_str());
        let answer = self.resolve(&own, namespace);
        match answer.target == Target::Def(def) && answer.certainty == Certainty::Certain {
            true => Some(own),
            false => self.full_path_to(def, namespace),
        }
    }

    /// A path by way of modules, so that no local name can hide it.
    pub fn full_path_to(self, def: DefId, namespace: Namespace) -> Option<Path> {
        let data = def.data();
        let is_it = |it: &Answer| it.target == Target::Def(def);
        self.route(&data.name, namespace, data.scope, &is_it)
    }

    /// A path beside whose last name the definition's twin stands too.
    pub fn path_with_twin(self, def: DefId, namespace: Namespace) -> Option<Path> {
        let data = def.data();
        let is_it = |it: &Answer| it.target == Target::Def(def) && it.plain_import.is_none();
        let own = Path::from(data.name.as_str());
        (self.route(&data.name, namespace, data.scope, &is_it))
            .or_else(|| is_it(&self.resolve(&own, namespace)).then_some(own))
    }

    /// A type that is written in `home`, with its paths changed to mean the same here. `params` stay as they are.
    pub fn respelt(self, mut ty: syn::Type, home: ScopeId, params: &[&str]) -> Option<syn::Type> {
        let mut respeller = Respeller {
            here: self,
            home,
            params,
            has_failed: false,
        };
        respeller.visit_type_mut(&mut ty);
        (!respeller.has_failed).then_some(ty)
    }

    /// The path of a module, by way of the one around it.
    pub(super) fn full_module_path(self, module: ScopeId) -> Option<Path> {
        let is_it = |it: &Answer| it.target == Target::Module(module);
        let (name, parent) = (module.module_name()?, module.data().parent?);
        self.route(&name, Namespace::Types, parent, &is_it)
    }

    /// Tries the module that defines the name, then those around it, which may export it again.
    fn route(
        self,
        name: &str,
        namespace: Namespace,
        home: ScopeId,
        is_it: &dyn Fn(&Answer) -> bool,
    ) -> Option<Path> {
        home.modules().find_map(|module| {
            let answer = module.export(name, namespace, self)?;
            (is_it(&answer) && answer.certainty == Certainty::Certain).then_some(())?;
            Some(self.module_path(module)?.join(name))
        })
    }

    pub fn module_path(self, module: ScopeId) -> Option<Path> {
        let (data, krate) = (module.data(), module.krate());
        let ScopeKind::Module(name) = &data.kind else {
            return None;
        };
        if let Some(depth) = self.modules().position(|it| it == module) {
            return Some((0..depth).fold(Path::from("self"), |path, _| path.join("super")));
        }
        let (Some(name), Some(parent)) = (name, data.parent) else {
            return match &krate.data().name {
                _ if module != krate.root() => None,
                Some(name) if self.krate().is_own() && !krate.data().is_indirect => {
                    Some(Path::global(vec![name.clone()]))
                }
                _ => (krate == self.krate()).then(|| Path::from("crate")),
            };
        };
        let is_it = |it: &Answer| it.target == Target::Module(module);
        match parent.holder().is_local() {
            // A module in a block has no path but its name.
            true => Some(Path::from(name.as_str()))
                .filter(|path| is_it(&self.resolve(path, Namespace::Types))),
            false => self.full_module_path(module),
        }
    }
}

struct Respeller<'a> {
    here: ScopeId,
    home: ScopeId,
    params: &'a [&'a str],
    has_failed: bool,
}

impl Respeller<'_> {
    /// The path that means here what `path` means at home, or `None` if there is none.
    fn route(&self, path: Path) -> Option<Path> {
        let is_absent = |it: &Target| it.is_bare() || *it == Target::Unknown;
        let is_constant = is_absent(&self.home.type_at(path.clone()))
            && !is_absent(&self.home.value_at(path.clone()));
        let namespace = match is_constant {
            true => Namespace::Values,
            false => Namespace::Types,
        };
        let [there, here] = [self.home, self.here].map(|it| it.resolve(&path, namespace));
        // A name that was not found may come from a glob.
        let is_universal = |name: &String| {
            super::is_prelude(name) || name == "Result" || !syntax::is_capitalised(name)
        };
        let is_near = self.here.lexical().contains(&self.home.holder());
        let is_trusted =
            is_near || !is_absent(&there.target) || path.names.iter().all(is_universal);
        match there.target {
            _ if there.target == here.target && is_trusted => Some(path),
            Target::Def(def) => self.here.path_to(def, namespace),
            Target::Outside(names) if names.len() > 1 => {
                let is_ours =
                    self.home.krate() == self.here.krate() || syntax::is_standard_crate(&names[0]);
                is_ours.then(|| Path::global(names))
            }
            _ => None,
        }
    }
}

impl VisitMut for Respeller<'_> {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        let written = Path::from(&*path);
        if self.params.contains(&written.names[0].as_str()) {
            return;
        }
        match self.route(written.clone()) {
            Some(route) if route == written => {}
            Some(route) => {
                let old = std::mem::replace(path, route.to_syntax(Span::call_site()));
                if let (Some(new), Some(old)) = (path.segments.last_mut(), old.segments.last()) {
                    new.arguments = old.arguments.clone();
                }
            }
            None => self.has_failed = true,
        }
    }

    // Its position counts the segments of its path.
    fn visit_qself_mut(&mut self, _: &mut syn::QSelf) {
        self.has_failed |= self.here.holder() != self.home.holder();
    }
}
