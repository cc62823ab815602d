//! The source files of the crate being compiled, read and outlined once.

use super::{Definition, Outline};
use proc_macro2::Span;
use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

pub struct File {
    pub path: PathBuf,
    pub text: String,
    modified: Option<SystemTime>,
    outline: OnceCell<Rc<Outline>>,
    word_pairs: OnceCell<HashSet<String>>,
}

impl File {
    /// The file that holds the macro call.
    pub fn current() -> Option<Rc<File>> {
        File::read(&Span::call_site().local_file()?)
    }

    fn read(path: &Path) -> Option<Rc<File>> {
        thread_local!(static READ: RefCell<HashMap<PathBuf, Rc<File>>> = RefCell::default());
        // An editor keeps the macro loaded while the files change.
        let modified = path.metadata().ok()?.modified().ok();
        READ.with_borrow_mut(|files| {
            if files.get(path).is_none_or(|file| file.modified != modified) {
                let text = std::fs::read_to_string(path).ok()?;
                let file = File {
                    path: path.to_owned(),
                    text,
                    modified,
                    outline: OnceCell::new(),
                    word_pairs: OnceCell::new(),
                };
                files.insert(path.to_owned(), Rc::new(file));
            }
            files.get(path).cloned()
        })
    }

    pub fn outline(&self) -> &Rc<Outline> {
        self.outline.get_or_init(|| {
            let items = syn::parse_file(&self.text).map_or_else(|_| Vec::new(), |file| file.items);
            Rc::new(Outline::of_items(&items, false))
        })
    }

    /// The library root of the dependency that this crate calls `name`, if it is given by its path.
    pub fn dependency(name: &str) -> Option<Rc<File>> {
        thread_local!(static ROOTS: RefCell<HashMap<PathBuf, HashMap<String, PathBuf>>> = RefCell::default());
        let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
        let root = ROOTS.with_borrow_mut(|roots| {
            roots
                .entry(package)
                .or_insert_with_key(|package| library_roots(package))
                .get(name)
                .cloned()
        });
        File::read(&root?)
    }

    /// Whether the text has `keyword name` anywhere, which is found out without parsing it.
    pub fn may_define(&self, keyword: &str, name: &str) -> bool {
        let pairs = self.word_pairs.get_or_init(|| {
            let words = Vec::from_iter(
                self.text
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .filter(|word| !word.is_empty()),
            );
            let definitions = words.windows(2).filter(|pair| {
                matches!(
                    pair[0],
                    "fn" | "struct" | "enum" | "trait" | "type" | "macro_rules"
                )
            });
            definitions.map(|pair| pair.join(" ")).collect()
        });
        pairs.contains(&format!("{keyword} {name}"))
    }

    /// The module in which the definition `keyword name` at `line` stands.
    pub fn module_of(&self, definition: &str, line: usize) -> Option<usize> {
        let modules = self.outline().places.get(definition)?;
        if modules.iter().all(|module| *module == modules[0]) {
            return Some(modules[0]);
        }
        // Tokens parsed from text have no lines, so definitions are matched with the text by rank.
        let lines = (1..).zip(self.text.lines());
        let code = lines.filter(|(_, text)| {
            !text.trim_start().starts_with("//") && has_phrase(text, definition)
        });
        let lines: Vec<usize> = code.map(|(number, _)| number).collect();
        let rank = lines.iter().position(|number| *number == line)?;
        (lines.len() == modules.len()).then(|| modules[rank])
    }

    /// The name of the module that this file is, unless it is the root of a crate.
    pub fn module_name(&self) -> Option<&str> {
        let folder = self
            .path
            .parent()?
            .file_name()
            .and_then(|name| name.to_str());
        match self.path.file_stem()?.to_str()? {
            "lib" | "main" => None,
            _ if matches!(
                folder,
                None | Some("tests" | "examples" | "benches" | "bin")
            ) =>
            {
                None
            }
            "mod" => folder,
            stem => Some(stem),
        }
    }

    /// The folder of this module's own modules.
    fn folder(&self) -> Option<PathBuf> {
        match self.module_name() {
            Some(_) if !self.path.ends_with("mod.rs") => Some(self.path.with_extension("")),
            _ => self.path.parent().map(Path::to_owned),
        }
    }

    /// The file of `mod name;`.
    pub fn child(&self, name: &str) -> Option<Rc<File>> {
        let base = self.folder()?.join(name.trim_start_matches("r#"));
        File::read(&base.with_extension("rs")).or_else(|| File::read(&base.join("mod.rs")))
    }

    /// The file that declares this one as a module, if just one near it does.
    pub fn parent(&self) -> Option<Rc<File>> {
        let (name, own) = (self.module_name()?, self.folder()?);
        let (folder, declaration) = (own.parent()?, format!("mod {name}"));
        let candidates = ["mod.rs", "lib.rs", "main.rs"]
            .map(|file| folder.join(file))
            .into_iter()
            .chain([folder.with_extension("rs")]);
        let mut parents = candidates
            .filter_map(|path| File::read(&path))
            .filter(|file| {
                has_phrase(&file.text, &declaration)
                    && matches!(
                        file.outline().modules[0].types.get(name),
                        Some(Definition::File(_))
                    )
            });
        parents.next().filter(|_| parents.next().is_none())
    }

    /// The files of the same crate, as far as their declarations lead from this one.
    pub fn neighbours(self: &Rc<File>) -> Vec<Rc<File>> {
        let mut files =
            Vec::from_iter(std::iter::successors(Some(self.clone()), |file| file.parent()).last());
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            // A look at the text spares parsing every file.
            let declared = file
                .text
                .lines()
                .filter_map(|line| line.trim().strip_suffix(';')?.rsplit_once("mod "));
            files.extend(
                declared
                    .filter_map(|(_, name)| file.child(name))
                    .filter(|child| child.path != file.path),
            );
            next += 1;
        }
        if !files.iter().any(|file| file.path == self.path) {
            files.push(self.clone());
        }
        files
    }
}

/// The root files of a package's own library and of those that it or its workspace names by path.
fn library_roots(package: &Path) -> HashMap<String, PathBuf> {
    let mut roots = HashMap::new();
    for folder in package.ancestors() {
        let text = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let Ok(manifest) = toml_edit::Document::parse(text) else {
            continue;
        };
        let mut add = |name: &str, path: &str| {
            roots
                .entry(name.replace('-', "_"))
                .or_insert_with(|| folder.join(path).join("src/lib.rs"));
        };
        let own = ["dependencies", "dev-dependencies"]
            .map(|table| manifest.get(table).filter(|_| folder == package));
        let shared = manifest
            .get("workspace")
            .and_then(|workspace| workspace.get("dependencies"));
        for (name, dependency) in own
            .into_iter()
            .chain([shared])
            .flatten()
            .filter_map(|table| table.as_table_like())
            .flat_map(|table| table.iter())
        {
            dependency
                .get("path")
                .and_then(|path| path.as_str())
                .into_iter()
                .for_each(|path| add(name, path));
        }
        let name = manifest
            .get("package")
            .and_then(|it| it.get("name")?.as_str());
        name.filter(|_| folder == package)
            .into_iter()
            .for_each(|name| add(name, ""));
    }
    // Its twins are partly written by hand, and are left to rustc to find.
    roots.remove(&crate::runtime::name());
    roots
}

/// Whether `phrase` stands in `text` as whole words.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(phrase).any(|(at, _)| {
        !text[..at].ends_with(in_word) && !text[at + phrase.len()..].starts_with(in_word)
    })
}

/// The one type, alias or trait of this name in these files.
pub fn only_definition(files: &[Rc<File>], name: &str) -> Option<Definition> {
    let likely = files.iter().filter(|file| {
        ["struct", "enum", "trait", "type"]
            .iter()
            .any(|keyword| file.may_define(keyword, name))
    });
    let mut definitions = likely
        .flat_map(|file| &file.outline().modules)
        .filter_map(|module| module.types.get(name));
    let first = definitions.next()?;
    definitions.next().is_none().then(|| first.clone())
}
