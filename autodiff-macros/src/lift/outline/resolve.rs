//! Name resolution through outlines: a function's body, then the unit, then the source file.

use super::files::{self, File};
use super::{Definition, Function, Module, Outline, Typed};
use crate::lift::standard;
use crate::model::{Item, Unit};
use proc_macro2::Ident;
use std::cell::OnceCell;
use std::rc::Rc;

/// Imports can form cycles.
const MAX_HOPS: usize = 6;

/// A place from which names are looked up.
#[derive(Clone)]
pub struct Scope {
    outline: Rc<Outline>,
    module: usize,
    around: Around,
    source: Rc<Source>,
}

/// What the root of an outline sees around it.
#[derive(Clone)]
enum Around {
    Scope(Rc<Scope>),
    File,
    Nothing,
}

/// The files around a unit, which are read only if the unit does not define a name.
struct Source {
    /// Definitions of the unit, by which its place in the file is found.
    landmarks: Vec<(String, usize)>,
    file: OnceCell<Option<Rc<File>>>,
    module: OnceCell<Option<usize>>,
    neighbours: OnceCell<Vec<Rc<File>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Types,
    Values,
}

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

impl Scope {
    pub fn of_unit(unit: &Unit) -> Scope {
        let source = Source {
            landmarks: unit.items.iter().flat_map(landmarks).take(4).collect(),
            file: OnceCell::new(),
            module: OnceCell::new(),
            neighbours: OnceCell::new(),
        };
        Scope {
            outline: Rc::new(Outline::of_unit(unit)),
            module: 0,
            around: Around::File,
            source: Rc::new(source),
        }
    }

    /// The scope inside a block that has these items.
    pub fn with_items(&self, outline: Outline) -> Scope {
        Scope {
            outline: Rc::new(outline),
            module: 0,
            around: Around::Scope(Rc::new(self.clone())),
            source: self.source.clone(),
        }
    }

    /// The scope inside a module of this one.
    pub fn enter(&self, name: &Ident) -> Scope {
        match self.names().types.get(&name.to_string()) {
            Some(Definition::Module(Some(module))) => self.at(*module),
            _ => self.clone(),
        }
    }

    fn at(&self, module: usize) -> Scope {
        Scope {
            module,
            ..self.clone()
        }
    }

    fn names(&self) -> &Module {
        &self.outline.modules[self.module]
    }

    pub fn file(&self) -> Option<&Rc<File>> {
        self.source.file.get_or_init(File::current).as_ref()
    }

    pub fn neighbours(&self) -> &[Rc<File>] {
        self.source.neighbours.get_or_init(|| {
            let files = self.file().map_or_else(Vec::new, |file| file.neighbours());
            if files.is_empty() {
                Vec::from_iter(self.file().cloned())
            } else {
                files
            }
        })
    }

    /// The unit's own place in its file, if that can be told.
    pub fn in_file(&self) -> Option<Scope> {
        let file = self.file()?;
        let module = self.source.module.get_or_init(|| {
            let only_one = (file.outline().modules.len() == 1).then_some(0);
            self.source
                .landmarks
                .iter()
                .find_map(|(definition, line)| file.module_of(definition, *line))
                .or(only_one)
        });
        Some(Scope {
            outline: file.outline().clone(),
            module: (*module)?,
            around: Around::Nothing,
            source: self.source.clone(),
        })
    }

    fn outer(&self) -> Option<Scope> {
        match (self.names().parent, &self.around) {
            (Some(parent), _) => Some(self.at(parent)),
            (None, Around::Scope(scope)) => Some((**scope).clone()),
            (None, Around::File) => self.in_file(),
            (None, Around::Nothing) => None,
        }
    }

    /// This scope and those whose names it sees, innermost first. The last is a real module.
    fn visible(&self) -> impl Iterator<Item = Scope> {
        let mut next = Some((self.clone(), false));
        // The file is not read until its turn comes.
        std::iter::from_fn(move || {
            let (scope, visited) = next.take()?;
            let scope = if visited { scope.outer()? } else { scope };
            next = scope.names().name.is_none().then(|| (scope.clone(), true));
            Some(scope)
        })
    }

    /// The name of the module that this scope is in, and the scope around that module.
    pub fn enclosing(&self) -> Option<(String, Option<Scope>)> {
        let module = self.visible().last()?;
        match &module.names().name {
            Some(name) => Some((name.clone(), module.outer())),
            None => Some((self.file()?.module_name()?.to_owned(), None)),
        }
    }

    /// Whether this scope has its own type or module of this name.
    pub fn defines_type(&self, name: &str) -> bool {
        // The unit's own root continues in its file; a function and an import of one name are a function and a module.
        let own = self.visible().take(if self.module == 0 { 2 } else { 1 });
        own.into_iter().any(|scope| {
            scope.names().types.contains_key(name)
                || (scope.names().imports.contains_key(name)
                    && scope.names().values.contains_key(name))
        })
    }

    pub fn imports(&self, name: &str) -> bool {
        self.visible()
            .any(|scope| scope.names().imports.contains_key(name))
    }

    /// The paths of the marked traits that unmarked `use` items bring into scope.
    pub fn traits_without_twins(&self) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        for scope in self.visible() {
            for import in scope
                .names()
                .imports
                .values()
                .filter(|import| !import.marked)
            {
                let is_capitalised = import
                    .path
                    .last()
                    .is_some_and(|name| name.starts_with(char::is_uppercase));
                if is_capitalised
                    && let Resolved::Found(found) = scope.resolve(&import.path, Namespace::Types)
                    && matches!(found.definition, Definition::Trait { marked: true, .. })
                    && (found.nameable || self.is_defined_at(&import.path))
                {
                    paths.push(found.import.unwrap_or_else(|| import.path.clone()));
                }
            }
        }
        paths.sort();
        paths
    }

    /// Whether the module that this path names defines its last segment, and does not re-export it.
    fn is_defined_at(&self, path: &[String]) -> bool {
        let [.., module, name] = path else {
            return false;
        };
        self.neighbours()
            .iter()
            .filter(|file| files::has_phrase(&file.text, name))
            .any(|file| {
                file.outline().modules.iter().any(|it| {
                    let own_name = it.name.as_deref().or(file.module_name()).unwrap_or("crate");
                    it.types.contains_key(name) && (own_name == module || module == "super")
                })
            })
    }

    pub fn resolve(&self, path: &[String], namespace: Namespace) -> Resolved {
        let [first, ..] = path else {
            return Resolved::Unknown(None);
        };
        if standard::is_prelude(first) && !self.names().types.contains_key(first) {
            return Resolved::Generic;
        }
        match self.follow(path, namespace, MAX_HOPS) {
            Resolved::Unknown(None) if standard::is_generic_name(first) => Resolved::Generic,
            Resolved::Unknown(import) if namespace == Namespace::Types => {
                let renamed = self
                    .visible()
                    .find_map(|scope| scope.names().imports.get(first)?.path.last().cloned());
                let name = renamed
                    .as_ref()
                    .filter(|_| path.len() == 1)
                    .or(path.last())
                    .unwrap_or(first);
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
            resolved => resolved,
        }
    }

    fn follow(&self, path: &[String], namespace: Namespace, hops: usize) -> Resolved {
        let unknown = Resolved::Unknown(None);
        let (Some(hops), [first, rest @ ..]) = (hops.checked_sub(1), path) else {
            return unknown;
        };
        if rest.is_empty() && !matches!(first.as_str(), "self" | "super" | "crate") {
            let mut left_a_block = false;
            for scope in self.visible() {
                match scope.look_up(first, namespace, hops) {
                    Some(Resolved::Found(found)) => {
                        return Resolved::Found(Found {
                            may_be_hidden: found.may_be_hidden || left_a_block,
                            ..found
                        });
                    }
                    Some(resolved) => return resolved,
                    None => left_a_block |= scope.names().parent.is_some(),
                }
            }
            return by_crate(first);
        }
        let (module, namespace_of_rest) = match first.as_str() {
            "self" => (self.visible().last(), namespace),
            "super" => (self.enclosing().and_then(|(_, around)| around), namespace),
            "crate" => {
                let is_root = self.file().is_some_and(|file| file.module_name().is_none());
                (
                    self.in_file().filter(|_| is_root).map(|scope| scope.at(0)),
                    namespace,
                )
            }
            _ => match self.follow(&path[..1], Namespace::Types, hops + 1) {
                Resolved::Found(Found {
                    definition: Definition::Module(Some(module)),
                    home: Some(home),
                    ..
                }) => (Some(home.at(module)), namespace),
                Resolved::Found(Found {
                    definition: Definition::Data(_),
                    ..
                }) => return Resolved::Variant(path[..1].to_vec()),
                outside @ (Resolved::Generic | Resolved::Unmarked) => return outside,
                _ => return unknown,
            },
        };
        match module {
            None => unknown,
            Some(module) if rest.is_empty() => {
                let definition = Definition::Module(Some(module.module));
                Resolved::Found(Found {
                    definition,
                    home: Some(module),
                    import: None,
                    nameable: true,
                    may_be_hidden: false,
                })
            }
            Some(module) => match module.follow(rest, namespace_of_rest, hops + 1) {
                // That import's path means nothing from here.
                Resolved::Found(found) if found.import.is_some() => Resolved::Found(Found {
                    import: None,
                    nameable: false,
                    ..found
                }),
                Resolved::Unknown(_) => unknown,
                Resolved::Variant(_) => Resolved::Variant(path[..path.len() - 1].to_vec()),
                resolved => resolved,
            },
        }
    }

    fn look_up(&self, name: &str, namespace: Namespace, hops: usize) -> Option<Resolved> {
        let names = self.names();
        let definitions = if namespace == Namespace::Types {
            &names.types
        } else {
            &names.values
        };
        if let Some(definition) = definitions.get(name) {
            let home = Some(self.clone());
            return Some(Resolved::Found(Found {
                definition: definition.clone(),
                home,
                import: None,
                nameable: true,
                may_be_hidden: false,
            }));
        }
        if let Some(import) = names.imports.get(name) {
            let unmarked = (!import.marked).then(|| import.path.clone());
            return Some(match self.follow(&import.path, namespace, hops) {
                Resolved::Found(found) if import.marked => Resolved::Found(Found {
                    nameable: found.nameable && found.import.is_none(),
                    ..found
                }),
                Resolved::Found(found) => Resolved::Found(Found {
                    import: found.import.or(unmarked),
                    ..found
                }),
                Resolved::Unknown(_) => match by_crate(&import.path[0]) {
                    Resolved::Unknown(_) => {
                        enum_of(&import.path).map_or(Resolved::Unknown(unmarked), Resolved::Variant)
                    }
                    outside => outside,
                },
                resolved => resolved,
            });
        }
        names
            .globs
            .iter()
            .find_map(|glob| self.look_through(glob, name, namespace, hops.checked_sub(1)?))
    }

    fn look_through(
        &self,
        glob: &[String],
        name: &str,
        namespace: Namespace,
        hops: usize,
    ) -> Option<Resolved> {
        if glob.first().is_some_and(|first| first == name) {
            return None;
        }
        let target = match self.follow(glob, Namespace::Types, hops.min(2)) {
            Resolved::Found(found) => found,
            Resolved::Unknown(_) if glob.last()?.starts_with(char::is_uppercase) => {
                let Definition::Data(data) =
                    files::only_definition(self.neighbours(), glob.last()?)?
                else {
                    return None;
                };
                return data
                    .variants
                    .iter()
                    .any(|variant| variant == name)
                    .then(|| Resolved::Variant(glob.to_vec()));
            }
            _ => return None,
        };
        match (target.definition, target.home) {
            (Definition::Data(data), _) => data
                .variants
                .iter()
                .any(|variant| variant == name)
                .then(|| Resolved::Variant(glob.to_vec())),
            (Definition::Module(Some(module)), Some(home)) => Some(
                match home
                    .at(module)
                    .visible()
                    .find_map(|scope| scope.look_up(name, namespace, hops))?
                {
                    Resolved::Found(found) if found.import.is_some() => Resolved::Found(Found {
                        may_be_hidden: true,
                        nameable: false,
                        import: None,
                        ..found
                    }),
                    Resolved::Found(found) => Resolved::Found(Found {
                        may_be_hidden: true,
                        ..found
                    }),
                    resolved => resolved,
                },
            ),
            _ => None,
        }
    }

    /// The entries for a name in the innermost outline that has any.
    fn first_with<T>(&self, entries: impl Fn(&Outline) -> Option<T>) -> Option<T> {
        entries(&self.outline).or_else(|| match &self.around {
            Around::Scope(scope) => scope.first_with(entries),
            Around::File => entries(self.file()?.outline()),
            Around::Nothing => None,
        })
    }

    /// Whether `test` holds for every field of this name in a marked type; `None` if there is none.
    pub fn all_fields(&self, name: &str, test: impl Fn(&Typed) -> bool) -> Option<bool> {
        self.first_with(|outline| Some(outline.fields.get(name)?.iter().all(&test)))
    }

    pub fn associated_constants(&self, name: &str) -> Vec<Rc<Typed>> {
        self.first_with(|outline| outline.constants.get(name).cloned())
            .unwrap_or_default()
    }

    /// Whether the crate has a function of this name anywhere.
    pub fn has_function_named(&self, name: &str) -> bool {
        let phrase = format!("fn {name}");
        self.neighbours()
            .iter()
            .any(|file| files::has_phrase(&file.text, &phrase))
    }

    pub fn methods(&self, name: &str) -> Vec<Rc<Function>> {
        self.first_with(|outline| outline.methods.get(name).cloned())
            .unwrap_or_default()
    }

    /// The rules of the one `macro_rules!` of this name in the unit, its file or its crate.
    pub fn macro_rules(&self, name: &str) -> Option<String> {
        let rules = self
            .first_with(|outline| outline.macros.get(name).cloned())
            .unwrap_or_else(|| {
                let phrase = format!("macro_rules! {name}");
                let likely = self
                    .neighbours()
                    .iter()
                    .filter(|file| files::has_phrase(&file.text, &phrase));
                likely
                    .filter_map(|file| file.outline().macros.get(name))
                    .flatten()
                    .cloned()
                    .collect()
            });
        rules
            .iter()
            .all(|text| *text == rules[0])
            .then(|| rules.first().cloned())?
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

fn landmarks(item: &Item) -> Vec<(String, usize)> {
    let landmark =
        |keyword: &str, name: &Ident| vec![(format!("{keyword} {name}"), name.span().start().line)];
    match item {
        Item::Function(function) => landmark("fn", &function.sig.ident),
        Item::Derivative(derivative) => landmark("fn", derivative.name()),
        Item::Impl(block) => block.members.iter().flat_map(landmarks).collect(),
        Item::Trait(declared) => landmark("trait", &declared.syntax.ident),
        Item::Module(module) => landmark("mod", &module.ident),
        Item::Rules(_) => Vec::new(),
        Item::Other(other) => match &other.syntax {
            syn::Item::Struct(it) => landmark("struct", &it.ident),
            syn::Item::Enum(it) => landmark("enum", &it.ident),
            syn::Item::Type(it) => landmark("type", &it.ident),
            _ => Vec::new(),
        },
    }
}

impl Scope {
    /// The methods in unmarked inherent `impl` blocks of the type that is defined here as `name`.
    /// Each comes with its header if that means the same here.
    pub fn unmarked_methods(&self, name: &str) -> Vec<(String, Option<String>)> {
        let (Some(file), here) = (self.file(), self.in_file()) else {
            return Vec::new();
        };
        let phrase = format!("impl {name}");
        let files = self.neighbours().iter().filter(|file| {
            files::has_phrase(&file.text, &phrase) || file.text.contains(&format!("> {name}<"))
        });
        let is_unique = OnceCell::new();
        let mut methods = Vec::new();
        for other in files {
            for method in other
                .outline()
                .unmarked_methods
                .get(name)
                .into_iter()
                .flatten()
            {
                let is_beside = Rc::ptr_eq(file, other)
                    && self.module == 0
                    && here
                        .as_ref()
                        .is_some_and(|here| here.module == method.module);
                if is_beside
                    || *is_unique
                        .get_or_init(|| files::only_definition(self.neighbours(), name).is_some())
                {
                    let is_universal = |header: &String| {
                        !header.contains("::")
                            && header.split(|c: char| !c.is_alphanumeric()).all(|word| {
                                !word.starts_with(char::is_uppercase)
                                    || word == "Self"
                                    || word == name
                                    || standard::is_prelude(word)
                            })
                    };
                    methods.push((
                        method.name.clone(),
                        method
                            .header
                            .clone()
                            .filter(|header| is_beside || is_universal(header)),
                    ));
                }
            }
        }
        methods
    }
}
