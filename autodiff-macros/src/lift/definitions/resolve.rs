//! What a path names, and where its twin is.

use super::{Data, Definition, Function, Scope, Typed};
use crate::builtins;
use crate::names::{self, Answer, Certainty, DefId, DefKind, Namespace, Path, Target};
use std::rc::Rc;

#[derive(Clone)]
pub enum Resolved {
    Found(Found),
    /// A variant of the enum at this path.
    /// With the variant's own name.
    Variant(Path, String),
    /// In a crate whose code is generic over its numbers.
    Generic,
    /// In a crate that marks nothing.
    Unmarked,
    /// Out of sight, perhaps behind this unmarked import.
    Unknown(Option<Path>),
}

#[derive(Clone)]
pub struct Found {
    pub definition: Definition,
    pub def: DefId,
    /// Where it is defined, unless it was found by its name alone.
    pub home: Option<Scope>,
    /// The path beside which its twin stands, if that is not the one that was written.
    pub import: Option<Path>,
    /// Whether its twin is known to be where its own path, or `import`, says.
    pub nameable: bool,
    /// Whether an item out of sight may hide it.
    pub may_be_hidden: bool,
}

impl Resolved {
    pub fn definition(&self) -> Option<&Definition> {
        match self {
            Resolved::Found(found) => Some(&found.definition),
            _ => None,
        }
    }

    pub fn function(&self) -> Option<Rc<Function>> {
        match self.definition()? {
            Definition::Function(function) => Some(function.clone()),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<Rc<Typed>> {
        match self.definition()? {
            Definition::Constant(typed) => Some(typed.clone()),
            _ => None,
        }
    }
}

impl Found {
    /// The definition, if it is a struct's or an enum's.
    pub fn data(&self) -> Option<Rc<Data>> {
        match &self.definition {
            Definition::Data(data) => Some(data.clone()),
            _ => None,
        }
    }
}

impl Scope {
    pub fn resolve(&self, path: impl Into<Path>, namespace: Namespace) -> Resolved {
        let path = path.into();
        let answer = self.id.resolve(&path, namespace);
        match &answer.target {
            // A constructor is found as its type.
            Target::Def(def) if namespace == Namespace::Values && def.data().is_data() => {
                Resolved::Unknown(None)
            }
            Target::Def(def) if def.krate().data().uses_runtime => {
                self.found(*def, &answer, namespace)
            }
            // What an alias or a constant of another crate holds is for rustc to tell.
            Target::Def(def) if !matches!(def.data().kind, DefKind::Alias | DefKind::Constant) => {
                Resolved::Unmarked
            }
            Target::Variant(_, own)
                if path.names.len() > 1
                    && self.id.type_at(path.clone().parent()).def().is_some() =>
            {
                Resolved::Variant(path.parent(), own.clone())
            }
            Target::Variant(def, own) => (self.id.path_to(*def, Namespace::Types))
                .map_or(Resolved::Unknown(None), |it| {
                    Resolved::Variant(it, own.clone())
                }),
            Target::Outside(full) if is_generic(full) => Resolved::Generic,
            _ if answer.is_passive => Resolved::Unmarked,
            Target::Outside(_) | Target::Unknown
                if namespace == Namespace::Types && !self.id.is_placed() =>
            {
                self.only_type(&path, answer)
            }
            _ => Resolved::Unknown(answer.plain_import),
        }
    }

    fn found(&self, def: DefId, answer: &Answer, namespace: Namespace) -> Resolved {
        let Some(definition) = Definition::of(def) else {
            return Resolved::Unknown(None);
        };
        let import = answer.plain_import.as_ref();
        let elsewhere = import.map(|_| self.id.path_with_twin(def, namespace));
        Resolved::Found(Found {
            definition,
            def,
            home: Some(Scope::of(def.data().item)),
            nameable: !matches!(elsewhere, Some(None)),
            import: elsewhere.flatten().or_else(|| import.cloned()),
            may_be_hidden: answer.certainty != Certainty::Certain,
        })
    }

    /// Where the code's own place is not known, the crate's one type of that name is likely to be meant.
    fn only_type(&self, path: &Path, answer: Answer) -> Resolved {
        let mut all = names::definitions_named(path.last());
        all.retain(|it| !it.data().is_member() && it.data().kind.is_in(Namespace::Types));
        match (&all[..], all.first().copied().and_then(Definition::of)) {
            (&[def], Some(definition)) => Resolved::Found(Found {
                definition,
                def,
                home: None,
                import: answer.plain_import,
                nameable: false,
                may_be_hidden: true,
            }),
            _ => Resolved::Unknown(answer.plain_import),
        }
    }

    /// The name of the crate that the path leads into and its last name there, unless the crate may have marks.
    pub fn in_unmarked_crate(
        &self,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Option<(String, String)> {
        match self.id.resolve(&path.into(), namespace).target {
            Target::Def(def) => {
                let krate = def.krate().data();
                let name = krate.name.clone().filter(|_| !krate.uses_runtime)?;
                Some((name, def.data().name.clone()))
            }
            Target::Outside(path) if path.len() > 1 && names::is_unread_crate(&path[0]) => {
                Some((path[0].clone(), path.last()?.clone()))
            }
            _ => None,
        }
    }

    /// The paths of the marked traits that unmarked `use` items bring into scope.
    pub fn traits_without_twins(&self) -> Vec<Path> {
        let paths = self.id.imports().into_iter().filter_map(|(_, answer)| {
            let def = answer.target.def()?;
            let is_imported = def.data().kind == DefKind::Trait && answer.plain_import.is_some();
            (is_imported && matches!(Definition::of(def)?, Definition::Trait(it) if it.marked))
                .then(|| self.id.path_with_twin(def, Namespace::Types))?
        });
        paths.collect()
    }
}

/// Whether this path, whose imports are spelt out, leads to code that is generic over its numbers.
fn is_generic(path: &[String]) -> bool {
    let first = &path[0];
    (names::is_generic_crate(first)
        || names::is_prelude(first)
        || builtins::GENERIC_NAMES.contains(first))
        && !builtins::CLOSED_ALIASES.contains(&path[path.len() - 1])
}
