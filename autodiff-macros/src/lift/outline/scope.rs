//! Scopes: a function's body sees its unit, the unit its source file, and that the crate's other files.

use super::files::{self, File};
use super::resolve::{Namespace, Resolved};
use super::{Definition, Function, Module, Outline, Typed};
use crate::front::model::{Item, Unit};
use crate::lift::standard;
use proc_macro2::Ident;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// A place from which names are looked up.
#[derive(Clone)]
pub struct Scope {
    pub(super) outline: Rc<Outline>,
    module: usize,
    around: Around,
    pub(super) source: Rc<Source>,
    pub(super) resolved: Rc<RefCell<Resolutions>>,
}

type Resolutions = HashMap<(Vec<String>, Namespace), Resolved>;

/// What the root of an outline is.
#[derive(Clone)]
enum Around {
    /// A block in this scope.
    Block(Rc<Scope>),
    /// The unit, which continues in its file.
    Unit,
    File(Rc<File>),
}

/// The files around a unit, which are read only if the unit does not define a name.
#[derive(Default)]
pub(super) struct Source {
    /// Definitions of the unit, by which its place in the file is found.
    landmarks: Vec<(String, usize)>,
    file: OnceCell<Option<Rc<File>>>,
    module: OnceCell<Option<usize>>,
    neighbours: OnceCell<Vec<Rc<File>>>,
    /// The files of the other crates that names have led into.
    dependencies: RefCell<HashMap<String, Vec<Rc<File>>>>,
    /// The lookups under way, since imports can form cycles.
    pub(super) pending: RefCell<Vec<(*const Module, String)>>,
}

impl Scope {
    pub fn of_unit(unit: &Unit) -> Scope {
        let landmarks = unit.items.iter().flat_map(landmarks).take(4).collect();
        Scope {
            outline: Rc::new(Outline::of_unit(unit)),
            module: 0,
            around: Around::Unit,
            source: Rc::new(Source {
                landmarks,
                ..Source::default()
            }),
            resolved: Rc::default(),
        }
    }

    fn root_of(&self, outline: Rc<Outline>, around: Around) -> Scope {
        Scope {
            outline,
            module: 0,
            around,
            source: self.source.clone(),
            resolved: Rc::default(),
        }
    }

    fn of_file(&self, file: Rc<File>) -> Scope {
        self.root_of(file.outline().clone(), Around::File(file))
    }

    /// The scope inside a block that has these items.
    pub fn with_items(&self, outline: Outline) -> Scope {
        self.root_of(Rc::new(outline), Around::Block(Rc::new(self.clone())))
    }

    /// The scope inside an inline module of this one.
    pub fn enter(&self, name: &Ident) -> Scope {
        match self.names().types.get(&name.to_string()) {
            Some(Definition::Module(module)) => self.at(*module),
            _ => self.clone(),
        }
    }

    pub(super) fn at(&self, module: usize) -> Scope {
        Scope {
            module,
            resolved: Rc::default(),
            ..self.clone()
        }
    }

    /// The same scope without what it has resolved, which would otherwise own itself.
    pub(super) fn at_same_place(&self) -> Scope {
        self.at(self.module)
    }

    /// The scope inside the module that this one declares as `mod name;`.
    pub(super) fn enter_file(&self, name: &str) -> Option<Scope> {
        let Around::File(file) = &self.around else {
            return None;
        };
        (self.module == 0).then(|| Some(self.of_file(file.child(&[name])?)))?
    }

    pub(super) fn names(&self) -> &Module {
        &self.outline.modules[self.module]
    }

    pub(super) fn file(&self) -> Option<&Rc<File>> {
        self.source.file.get_or_init(File::current).as_ref()
    }

    /// Whether the file binds a closure to this name, with `let` or as a parameter, and has no such function.
    pub fn binds_closure(&self, name: &str) -> bool {
        let says = |phrase: &str| self.file().is_some_and(|file| file.text.contains(phrase));
        let bindings = [
            " = |",
            " = move |",
            ": impl Fn",
            ": &impl Fn",
            ": &dyn Fn",
            ": fn(",
        ];
        let binds =
            |rest: &&str| says(&format!(" {name}{rest}")) || says(&format!("({name}{rest}"));
        bindings.iter().any(binds) && !says(&format!("fn {name}(")) && !self.imports(name)
    }

    pub(super) fn neighbours(&self) -> &[Rc<File>] {
        self.source.neighbours.get_or_init(|| {
            self.file()
                .map_or_else(Vec::new, |it| it.neighbours().to_vec())
        })
    }

    /// The unit's own place in its file, if that can be told.
    pub fn in_file(&self) -> Option<Scope> {
        let file = self.file()?;
        let module = self.source.module.get_or_init(|| {
            let mut landmarks = self.source.landmarks.iter();
            let only_one = (file.outline().modules.len() == 1).then_some(0);
            landmarks
                .find_map(|(definition, line)| file.module_of(definition, *line))
                .or(only_one)
        });
        Some(self.of_file(file.clone()).at((*module)?))
    }

    /// The scope in which this module or block stands.
    pub(super) fn outer(&self) -> Option<Scope> {
        match (self.names().parent, &self.around) {
            (Some(parent), _) => Some(self.at(parent)),
            (None, Around::Block(scope)) => Some((**scope).clone()),
            (None, Around::Unit) => self.in_file(),
            (None, Around::File(file)) => Some(self.of_file(file.parent()?)),
        }
    }

    /// Whether this is a block of the function that is being lifted.
    pub(super) fn is_body(&self) -> bool {
        self.module == 0 && matches!(self.around, Around::Block(_))
    }

    fn is_module(&self) -> bool {
        self.names().name.is_some() || (self.module == 0 && matches!(self.around, Around::File(_)))
    }

    /// This scope and those whose names it sees, innermost first, up to the module that holds it.
    pub(super) fn visible(&self) -> impl Iterator<Item = Scope> {
        let mut next = Some((self.clone(), false));
        // The file is not read until its turn comes.
        std::iter::from_fn(move || {
            let (scope, visited) = next.take()?;
            let scope = if visited { scope.outer()? } else { scope };
            next = (!scope.is_module()).then(|| (scope.clone(), true));
            Some(scope)
        })
    }

    /// What `self` names here.
    pub(super) fn own_module(&self) -> Option<Scope> {
        self.visible().last().filter(Scope::is_module)
    }

    /// What `super` names here, with the blocks between.
    pub fn parent_module(&self) -> Option<Scope> {
        self.own_module()?.outer()
    }

    /// What `crate` names here.
    pub(super) fn root_module(&self) -> Option<Scope> {
        let top = std::iter::successors(Some(self.clone()), Scope::outer).last()?;
        matches!(&top.around, Around::File(file) if file.module_name().is_none()).then_some(top)
    }

    /// The root of another crate, if its source is at hand.
    pub(super) fn dependency(&self, name: &str) -> Option<Scope> {
        // Only the manifest of the crate being compiled is read.
        let is_own = !matches!(&self.around, Around::File(file) if !self.neighbours().iter().any(|it| it.path == file.path));
        let file = File::dependency(name).filter(|_| is_own)?;
        self.source
            .dependencies
            .borrow_mut()
            .entry(name.to_owned())
            .or_insert_with(|| file.neighbours().to_vec());
        Some(self.of_file(file))
    }

    pub fn module_name(&self) -> Option<String> {
        let module = self.own_module()?;
        match (&module.names().name, &module.around) {
            (None, Around::File(file)) => file.module_name().map(str::to_owned),
            (name, _) => name.clone(),
        }
    }

    /// Whether the scope of a function of this name has a type or a module of the name too.
    pub fn defines_type(&self, name: &str) -> bool {
        // The unit's root continues in its file.
        let mut own =
            self.visible()
                .take(if self.module == 0 && matches!(self.around, Around::Unit) {
                    2
                } else {
                    1
                });
        own.any(|scope| {
            let names = scope.names();
            names.types.contains_key(name)
                || (names.imports.contains_key(name) && names.values.contains_key(name))
        })
    }

    /// Whether the unit itself stands in a function's body.
    pub fn is_in_block(&self) -> bool {
        self.module == 0
            && matches!(self.around, Around::Unit)
            && self.in_file().is_some_and(|scope| !scope.is_module())
    }

    pub fn imports(&self, name: &str) -> bool {
        self.visible()
            .any(|scope| scope.names().imports.contains_key(name))
    }

    /// The entries for a name in the innermost outline that has any.
    pub(super) fn first_with<T>(&self, entries: impl Fn(&Outline) -> Option<T>) -> Option<T> {
        entries(&self.outline).or_else(|| match &self.around {
            Around::Block(scope) => scope.first_with(entries),
            Around::Unit => entries(self.file()?.outline()),
            Around::File(_) => None,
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
        self.neighbours()
            .iter()
            .any(|file| file.may_define("fn", name))
    }

    /// The methods of this name, or if some belong to the type `owner`, those alone.
    pub fn methods_of(&self, owner: &str, name: &str) -> Vec<Rc<Function>> {
        let is_own = |method: &Rc<Function>| method.owner.as_deref() == Some(owner);
        let mut methods = self.methods(name);
        if methods.iter().any(is_own) {
            methods.retain(is_own);
        }
        methods
    }

    /// The dependency that the path, or the import that it starts with, leads into.
    pub(super) fn dependency_of(&self, path: &[String]) -> Option<String> {
        let imported = self
            .visible()
            .find_map(|scope| Some(scope.names().imports.get(&path[0])?.path[0].clone()));
        let root = imported.unwrap_or_else(|| path[0].clone());
        File::dependency_names()
            .contains(&root.as_str())
            .then_some(root)
    }

    /// Whether the path leads into a dependency that cannot mark anything.
    pub fn is_in_unmarked_crate(&self, path: &[String]) -> bool {
        self.dependency_of(path).is_some_and(|root| {
            root != crate::syntax::runtime::name() && File::dependency(&root).is_none()
        })
    }

    /// Lets `methods` see into every dependency, for a value whose type no path names.
    pub fn open_dependencies(&self) {
        for name in File::dependency_names() {
            self.dependency(name);
        }
    }

    /// The methods of this name. One that `std` has too is not looked for beyond this file.
    pub fn methods(&self, name: &str) -> Vec<Rc<Function>> {
        match standard::method(name) {
            Some(_) => self
                .first_with(|outline| outline.methods.get(name).cloned())
                .unwrap_or_default(),
            None => self.methods_anywhere(name),
        }
    }

    pub fn methods_anywhere(&self, name: &str) -> Vec<Rc<Function>> {
        let near = self.first_with(|outline| outline.methods.get(name).cloned());
        near.unwrap_or_else(|| {
            let dependencies = self.source.dependencies.borrow();
            let files = self
                .neighbours()
                .iter()
                .chain(dependencies.values().flatten());
            let likely = files.filter(|file| file.may_define("fn", name));
            likely
                .filter_map(|file| file.outline().methods.get(name))
                .flatten()
                .cloned()
                .collect()
        })
    }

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
