//! Name resolution, as far as outlines allow it.

use super::{Data, Definition, Import, Scope, files};
use crate::lift::standard;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

#[derive(Clone)]
pub enum Resolved {
    Found(Found),
    /// A variant that was imported from the enum at this path.
    Variant(Vec<String>),
    /// In a crate whose code is generic over its numbers.
    Generic,
    /// In a crate that marks nothing.
    Unmarked,
    /// Out of sight, perhaps behind this unmarked import.
    Unknown(Option<Vec<String>>),
}

#[derive(Clone)]
pub struct Found {
    pub definition: Definition,
    /// Where it is defined, unless it was found by its name alone.
    pub home: Option<Scope>,
    /// The unmarked import that names it. Its twin is at that path, and not in scope.
    pub import: Option<Vec<String>>,
    /// Whether its twin is known to be where its own path, or `import`, says.
    pub nameable: bool,
    /// Whether it comes from a glob or from outside a block, so that an item out of sight may hide it.
    pub may_be_hidden: bool,
}

impl Found {
    /// The definition, if it is a struct's or an enum's.
    pub fn data(&self) -> Option<Rc<Data>> {
        match &self.definition {
            Definition::Data(data) => Some(data.clone()),
            _ => None,
        }
    }

    /// The same item at the end of a path that starts with `first`, from where `import` may mean nothing.
    fn seen_from(self, first: &str) -> Found {
        let is_absolute = self.import.as_ref().is_none_or(|import| {
            import[0] == "crate" && matches!(first, "crate" | "super" | "self")
        });
        match is_absolute {
            true => self,
            false => Found {
                import: None,
                nameable: false,
                ..self
            },
        }
    }
}

impl Scope {
    pub fn resolve(&self, path: &[String], namespace: Namespace) -> Resolved {
        let [first, ..] = path else {
            return Resolved::Unknown(None);
        };
        if standard::is_prelude(first) && !self.names().types.contains_key(first) {
            return Resolved::Generic;
        }
        let key = (path.to_vec(), namespace);
        if let Some(known) = self.resolved.borrow().get(&key) {
            return known.clone();
        }
        let resolved = match self.follow(path, namespace) {
            Resolved::Unknown(None) if standard::is_generic_name(first) && !self.imports(first) => {
                Resolved::Generic
            }
            Resolved::Unknown(import) if namespace == Namespace::Types => {
                self.search_crate(path, import)
            }
            resolved => resolved,
        };
        self.resolved.borrow_mut().insert(key, resolved.clone());
        resolved
    }

    /// The last resort for a type: the one definition of its name in the crate.
    fn search_crate(&self, path: &[String], import: Option<Vec<String>>) -> Resolved {
        let renamed = self
            .visible()
            .find_map(|scope| scope.names().imports.get(&path[0])?.path.last().cloned());
        let name = renamed
            .as_ref()
            .filter(|_| path.len() == 1)
            .unwrap_or(&path[path.len() - 1]);
        match files::only_definition(self.neighbours(), name) {
            Some(definition) => Resolved::Found(Found {
                definition,
                home: None,
                import,
                nameable: false,
                may_be_hidden: false,
            }),
            None => Resolved::Unknown(import),
        }
    }

    fn follow(&self, path: &[String], namespace: Namespace) -> Resolved {
        let [prefix @ .., name] = path else {
            return Resolved::Unknown(None);
        };
        if prefix.is_empty() {
            return self
                .find(name, namespace, true)
                .unwrap_or_else(|| by_crate(name));
        }
        match self.module_at(prefix) {
            Ok(module) => match module.find(name, namespace, true) {
                Some(Resolved::Found(found)) => Resolved::Found(found.seen_from(&prefix[0])),
                Some(outside @ (Resolved::Generic | Resolved::Unmarked)) => outside,
                _ => Resolved::Unknown(None),
            },
            Err(Resolved::Found(Found {
                definition: Definition::Data(_),
                ..
            })) => Resolved::Variant(prefix.to_vec()),
            Err(Resolved::Generic) if standard::is_closed_alias(name) => Resolved::Unknown(None),
            Err(outside @ (Resolved::Generic | Resolved::Unmarked)) => outside,
            Err(_) => Resolved::Unknown(None),
        }
    }

    /// The inside of the module at this path, or else what the path names.
    fn module_at(&self, path: &[String]) -> Result<Scope, Resolved> {
        let Some((name, prefix)) = path.split_last() else {
            return Ok(self.clone());
        };
        let module = match name.as_str() {
            "self" => self.own_module(),
            "super" => self.module_at(prefix)?.parent_module(),
            "crate" => self.root_module(),
            _ => match self.follow(path, Namespace::Types) {
                Resolved::Found(Found {
                    definition: Definition::Module(module),
                    home: Some(home),
                    ..
                }) => Some(home.at(module)),
                Resolved::Found(Found {
                    definition: Definition::File(name),
                    home: Some(home),
                    ..
                }) => home.enter_file(&name),
                Resolved::Unknown(None) if prefix.is_empty() => self.dependency(name),
                other => return Err(other),
            },
        };
        module.ok_or(Resolved::Unknown(None))
    }

    fn find(&self, name: &str, namespace: Namespace, sees_private: bool) -> Option<Resolved> {
        let mut left_a_block = false;
        for scope in self.visible() {
            let (pending, entry) = (
                &self.source.pending,
                (std::ptr::from_ref(scope.names()), name.to_owned()),
            );
            let is_cycle = pending.borrow().contains(&entry);
            pending.borrow_mut().push(entry);
            let defined = scope
                .defined(name, namespace)
                .filter(|_| sees_private || !scope.names().private.contains(name));
            let found = defined
                .or_else(|| (!is_cycle).then(|| scope.imported(name, namespace, sees_private))?);
            pending.borrow_mut().pop();
            match found {
                Some(Resolved::Found(found)) => {
                    return Some(Resolved::Found(Found {
                        may_be_hidden: found.may_be_hidden || left_a_block,
                        ..found
                    }));
                }
                Some(resolved) => return Some(resolved),
                None => left_a_block |= scope.names().parent.is_some(),
            }
        }
        None
    }

    fn defined(&self, name: &str, namespace: Namespace) -> Option<Resolved> {
        let definitions = if namespace == Namespace::Types {
            &self.names().types
        } else {
            &self.names().values
        };
        let (definition, home) = (definitions.get(name)?.clone(), Some(self.at_same_place()));
        Some(Resolved::Found(Found {
            definition,
            home,
            import: None,
            nameable: true,
            may_be_hidden: false,
        }))
    }

    fn imported(&self, name: &str, namespace: Namespace, sees_private: bool) -> Option<Resolved> {
        let is_seen = |import: &&Import| sees_private || !import.private;
        let Some(import) = self.names().imports.get(name).filter(is_seen) else {
            let mut globs = self.names().globs.iter().filter(is_seen);
            return globs.find_map(|glob| self.through_glob(&glob.path, name, namespace));
        };
        let unmarked = (!import.marked).then(|| import.path.clone());
        Some(match self.follow(&import.path, namespace) {
            // A marked import brings the twin along, if that stands beside what it names.
            Resolved::Found(found) if import.marked => Resolved::Found(found),
            Resolved::Found(found) => Resolved::Found(Found {
                import: found.import.or(unmarked),
                ..found
            }),
            Resolved::Unknown(_) if import.passive => Resolved::Unmarked,
            Resolved::Unknown(_) => {
                enum_of(&import.path).map_or(Resolved::Unknown(unmarked), Resolved::Variant)
            }
            resolved => resolved,
        })
    }

    fn through_glob(&self, glob: &[String], name: &str, namespace: Namespace) -> Option<Resolved> {
        let last = glob.last().filter(|_| glob[0] != name)?;
        let definition = match self.module_at(glob) {
            Ok(module) => {
                let is_ancestor = glob
                    .iter()
                    .all(|segment| matches!(segment.as_str(), "super" | "crate"));
                return Some(match module.find(name, namespace, is_ancestor)? {
                    Resolved::Found(found) => Resolved::Found(Found {
                        // rustc could not be asked: an import of the name would be ambiguous there.
                        may_be_hidden: !self.is_body(),
                        ..found.seen_from(&glob[0])
                    }),
                    Resolved::Unknown(_) => Resolved::Unknown(None),
                    resolved => resolved,
                });
            }
            Err(Resolved::Generic)
                if standard::is_exported_by(&glob[0], name)
                    || standard::is_in_standard(last, name) =>
            {
                return Some(Resolved::Generic);
            }
            Err(Resolved::Found(found)) => found.definition,
            Err(Resolved::Unknown(_)) if last.starts_with(char::is_uppercase) => {
                files::only_definition(self.neighbours(), last)?
            }
            Err(_) => return None,
        };
        matches!(definition, Definition::Data(data) if data.variants.iter().any(|variant| variant == name)).then(|| Resolved::Variant(glob.to_vec()))
    }

    /// The paths of the marked traits that unmarked `use` items bring into scope.
    pub fn traits_without_twins(&self) -> Vec<Vec<String>> {
        let imported = self
            .visible()
            .flat_map(|scope| Vec::from_iter(scope.names().imports.keys().cloned()));
        let names = imported
            .filter(|name| name.starts_with(|first: char| first == '_' || first.is_uppercase()));
        let paths = names.filter_map(|name| match self.follow(&[name], Namespace::Types) {
            Resolved::Found(Found {
                definition: Definition::Trait { marked: true, .. },
                import,
                nameable: true,
                ..
            }) => import,
            _ => None,
        });
        let mut paths = Vec::from_iter(paths);
        paths.sort();
        paths
    }
}

fn by_crate(name: &str) -> Resolved {
    if standard::is_generic_crate(name) {
        Resolved::Generic
    } else if standard::is_unmarked_crate(name) {
        Resolved::Unmarked
    } else {
        Resolved::Unknown(None)
    }
}

/// The enum's path, if this one is spelt as a variant's.
fn enum_of(path: &[String]) -> Option<Vec<String>> {
    let [.., owner, _] = path else { return None };
    owner
        .starts_with(char::is_uppercase)
        .then(|| path[..path.len() - 1].to_vec())
}
