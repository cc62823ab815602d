//! The source files of the crate being compiled, read and outlined once.

use super::{Definition, Outline};
use proc_macro2::Span;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

pub struct File {
    pub path: PathBuf,
    pub text: String,
    modified: Option<SystemTime>,
    outline: OnceCell<Rc<Outline>>,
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

    /// The files of the same crate: those under the nearest folder that has a crate's root.
    pub fn neighbours(&self) -> Vec<Rc<File>> {
        let is_root = |folder: &&Path| {
            ["lib.rs", "main.rs"]
                .iter()
                .any(|root| folder.join(root).exists())
        };
        let mut folders = self
            .path
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.join("Cargo.toml").exists());
        let mut pending = Vec::from_iter(folders.find(is_root).map(Path::to_owned));
        let mut files = Vec::new();
        while let Some(folder) = pending.pop() {
            for path in std::fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
            {
                match path.extension() {
                    Some(extension) if extension == "rs" => files.extend(File::read(&path)),
                    None if path.is_dir() && !path.is_symlink() => pending.push(path),
                    _ => {}
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }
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
    let phrases = ["struct", "enum", "trait", "type"].map(|keyword| format!("{keyword} {name}"));
    let likely = files
        .iter()
        .filter(|file| phrases.iter().any(|phrase| has_phrase(&file.text, phrase)));
    let mut definitions = likely
        .flat_map(|file| &file.outline().modules)
        .filter_map(|module| module.types.get(name));
    let first = definitions.next()?;
    definitions.next().is_none().then(|| first.clone())
}
