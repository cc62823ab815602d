//! The source files of the crate being compiled and of its dependencies, each read once.
//!
//! A macro is handed one item, and both engines need to know what the names in it mean. This layer
//! finds the files. `lift::outline` and `compile::catalog` each read from them what they need.

mod command;
mod dependencies;
mod survey;

pub use survey::{Impl, Subject, Survey};

use crate::lift::Outline;
use command::Command;
use proc_macro2::{Span, TokenStream};
use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

pub struct File {
    pub path: PathBuf,
    pub text: String,
    pub place: Place,
    pub survey: Survey,
    /// What the lifted engine keeps of it between macro calls.
    pub outline: OnceCell<Rc<Outline>>,
    pub word_pairs: OnceCell<HashSet<String>>,
    root: PathBuf,
    modified: Option<SystemTime>,
}

/// Where a file stands in its crate.
pub enum Place {
    Root,
    /// `path` leads from the top of `parent`, through its inline modules, to this module.
    Module {
        parent: Rc<File>,
        path: Vec<String>,
    },
    /// A macro, an `include!` or a `cfg_attr` brings it in, or two declarations do.
    Unknown,
}

thread_local! {
    /// The files of each crate, by its root, which comes first.
    static CRATES: RefCell<HashMap<PathBuf, Rc<[Rc<File>]>>> = RefCell::default();
}

impl File {
    /// The file that holds the macro call.
    pub fn current() -> Option<Rc<File>> {
        let (path, command) = (Span::call_site().local_file()?, Command::get());
        let path = path.canonicalize().ok()?;
        let Some(command) = command else {
            // An editor keeps the macro loaded while the files change.
            let is_fresh = |file: &Rc<File>| file.modified == modified(&file.path);
            CRATES.with_borrow_mut(|all| all.retain(|_, files| files.iter().all(is_fresh)));
            return File::in_likely_crate(&path, Place::Root);
        };
        let files = command.root.as_ref().map(|root| files(root, Place::Root));
        let mut found = files.iter().flat_map(|it| it.iter());
        match (
            found.find(|file| file.path == path),
            found.find(|file| file.path == path),
        ) {
            (Some(file), None) => Some(file.clone()),
            (Some(_), Some(_)) => self::files(&path, Place::Unknown).first().cloned(),
            _ => File::in_likely_crate(&path, Place::Unknown),
        }
    }

    /// Whether the compiler reads the files that spans name. For a doctest it does not.
    pub fn is_compiled() -> bool {
        proc_macro::is_available() && Command::get().is_none_or(|it| it.root.is_some())
    }

    /// The file as part of the crate that the names of the files around it suggest.
    fn in_likely_crate(path: &Path, top: Place) -> Option<Rc<File>> {
        let root = std::iter::successors(Some(path.to_owned()), |it| likely_parent(it)).last()?;
        let is_root = likely_name(&root).is_none();
        let around = files(&root, if is_root { top } else { Place::Unknown });
        let found = around.iter().find(|file| file.path == path).cloned();
        found.or_else(|| files(path, Place::Unknown).first().cloned())
    }

    /// The library root of the dependency that this crate calls `name`.
    pub fn dependency(name: &str) -> Option<Rc<File>> {
        files(&dependencies::root(name)?, Place::Root)
            .first()
            .cloned()
    }

    /// What this crate calls its dependencies.
    pub fn dependency_names() -> Vec<&'static str> {
        let names = Command::get()
            .into_iter()
            .flat_map(|it| it.libraries.keys());
        names.map(String::as_str).collect()
    }

    /// The files of the same crate, this one among them. The root comes first.
    pub fn neighbours(&self) -> Rc<[Rc<File>]> {
        files(&self.root, Place::Unknown)
    }

    /// The name of the module that this file is, unless it is the root of a crate.
    pub fn module_name(&self) -> Option<&str> {
        match &self.place {
            Place::Root => None,
            Place::Module { path, .. } => path.last().map(String::as_str),
            Place::Unknown => likely_name(&self.path),
        }
    }

    /// The file that declares this one as a module at its top.
    pub fn parent(&self) -> Option<Rc<File>> {
        match &self.place {
            Place::Module { parent, path } if path.len() == 1 => Some(parent.clone()),
            _ => None,
        }
    }

    /// The one file that this one declares at the end of a path through its inline modules.
    pub fn child(&self, names: &[impl AsRef<str>]) -> Option<Rc<File>> {
        let files = self.neighbours();
        let mut children = files.iter().filter(|file| {
            matches!(&file.place, Place::Module { parent, path }
                if parent.path == self.path && path.iter().eq(names.iter().map(AsRef::as_ref)))
        });
        (children.next().filter(|_| children.next().is_none())).cloned()
    }
}

/// Whether the code that is being compiled will never run.
pub fn is_only_checked() -> bool {
    Command::get().is_some_and(|it| it.only_checks)
}

/// rustc's lexer is many times faster than an unoptimised one of ours.
pub fn lex(text: &str) -> Option<TokenStream> {
    match proc_macro::is_available() {
        true => text.parse::<proc_macro::TokenStream>().ok().map(Into::into),
        false => text.parse().ok(),
    }
}

/// The files of the crate at `root`, which has this place if it is read now.
fn files(root: &Path, place: Place) -> Rc<[Rc<File>]> {
    CRATES.with_borrow_mut(|crates| {
        let read = || {
            let mut files = Vec::new();
            mount(root, root, place, true, &mut files);
            files.into()
        };
        crates.entry(root.to_owned()).or_insert_with(read).clone()
    })
}

/// Adds a file and those that it declares. With `owns_folder`, they lie beside it, as for a `mod.rs`.
fn mount(
    root: &Path,
    path: &Path,
    place: Place,
    owns_folder: bool,
    files: &mut Vec<Rc<File>>,
) -> Option<()> {
    let (folder, text) = (path.parent()?, std::fs::read_to_string(path).ok()?);
    let canonical = path.canonicalize().ok()?;
    // A second copy shows that its place is in doubt. More could only come from a cycle.
    let copies = files.iter().filter(|file| file.path == canonical);
    (copies.count() < 2).then_some(())?;
    let is_rust = path.extension().is_some_and(|it| it == "rs");
    let tokens = is_rust.then(|| lex(&text)).flatten();
    let file = Rc::new(File {
        path: canonical,
        survey: Survey::of(tokens.unwrap_or_default()),
        text,
        place,
        outline: OnceCell::new(),
        word_pairs: OnceCell::new(),
        root: root.to_owned(),
        modified: modified(path),
    });
    files.push(file.clone());
    for declared in &file.survey.files {
        let mut base = match owns_folder {
            true => folder.to_owned(),
            false => path.with_extension(""),
        };
        base.extend(declared.path.iter().map(|it| it.trim_start_matches("r#")));
        let child = match &declared.file {
            Some(given) if declared.path.len() > 1 => base.parent()?.join(given),
            Some(given) => folder.join(given),
            None if base.with_extension("rs").is_file() => base.with_extension("rs"),
            None => base.join("mod.rs"),
        };
        let place = match declared.is_plain {
            true => Place::Module {
                parent: file.clone(),
                path: declared.path.clone(),
            },
            false => Place::Unknown,
        };
        let owns_folder = declared.file.is_some() || child.ends_with("mod.rs");
        mount(root, &child, place, owns_folder, files);
    }
    Some(())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The name of the module that a file is, going by Cargo's layout. A crate's root has none.
fn likely_name(path: &Path) -> Option<&str> {
    let folder = path.parent()?.file_name()?.to_str()?;
    match path.file_stem()?.to_str()? {
        "lib" | "main" => None,
        _ if ["tests", "examples", "benches", "bin"].contains(&folder) => None,
        "mod" => Some(folder),
        stem => Some(stem),
    }
}

/// The file near this one that declares it as a module, if just one does.
fn likely_parent(path: &Path) -> Option<PathBuf> {
    let declaration = format!("mod {};", likely_name(path)?);
    let folder = path
        .ancestors()
        .nth(1 + path.ends_with("mod.rs") as usize)?;
    let beside = ["mod.rs", "lib.rs", "main.rs"].map(|file| folder.join(file));
    let declares = |file: &PathBuf| {
        file != path && std::fs::read_to_string(file).is_ok_and(|it| it.contains(&declaration))
    };
    let mut parents = (beside.into_iter().chain([folder.with_extension("rs")])).filter(declares);
    parents.next().filter(|_| parents.next().is_none())
}
