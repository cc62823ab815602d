//! Writes the modules and files through which a program's constants, functions, types and macros reach it.

use super::Random;
use super::grammar::{self, Choices};
use std::path::PathBuf;
use std::str::Chars;

/// Below this many templates a name is simply defined.
const DEEPEST: usize = 5;
const PRELUDE: &str = "use autodiff_runtime::prelude::*;";

/// Items for the top of a program's first file, and the files that they lead to.
#[derive(Default)]
pub struct Modules {
    pub items: String,
    /// Paths start from the folder of the first file, which is a `mod.rs`.
    pub files: Vec<(PathBuf, String)>,
}

/// Where rustc looks for files.
#[derive(Clone, Default)]
struct Folders {
    of_modules: PathBuf,
    of_path_attributes: PathBuf,
    of_includes: PathBuf,
}

#[derive(Clone, Copy)]
struct Wanted<'a> {
    name: &'a str,
    definitions: Choices,
    depth: usize,
}

/// What the holes of one template stand for.
struct Bindings<'a> {
    wanted: Wanted<'a>,
    fresh: [String; 2],
    predicate: &'static str,
}

struct Writer {
    random: Random,
    names: usize,
    files: Vec<(PathBuf, String)>,
}

impl Modules {
    /// Provides each name that `code` mentions, at the top and in the module `far`.
    pub fn new(seed: u64, code: &str) -> Self {
        let mut modules = Self::default();
        let mentions = |name: &str| {
            code.split(|c: char| !c.is_alphanumeric())
                .any(|word| word == name)
        };
        let routes = grammar::NAMES
            .iter()
            .map(|&(name, definitions)| (name, definitions, grammar::ROUTES));
        let mut far = String::new();
        for (at, (name, definitions, routes)) in routes
            .chain([("damp", &[][..], grammar::MACROS)])
            .enumerate()
        {
            if !mentions(name) {
                continue;
            }
            // Each name has its own numbers, so that shrinking away one leaves the others as they are.
            let random = Random::new(seed.wrapping_mul(16).wrapping_add(at as u64));
            let mut writer = Writer {
                random,
                names: 1000 * at,
                files: Vec::new(),
            };
            let wanted = Wanted {
                name,
                definitions,
                depth: 0,
            };
            modules.items += &(writer.choose(routes, wanted, &Folders::default()) + "\n");
            if mentions("far") {
                far += &(writer.choose(routes, wanted, &Folders::default().inline("far")) + "\n");
            }
            modules.files.append(&mut writer.files);
        }
        if mentions("far") {
            modules.items += &format!("mod far {{ {PRELUDE}\n{far}}}\n");
        }
        modules
    }
}

impl Folders {
    fn all(folder: PathBuf) -> Self {
        Self {
            of_modules: folder.clone(),
            of_path_attributes: folder.clone(),
            of_includes: folder,
        }
    }

    fn inline(&self, name: &str) -> Self {
        Self {
            of_includes: self.of_includes.clone(),
            ..Self::all(self.of_modules.join(name))
        }
    }
}

impl Writer {
    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn choose(&mut self, choices: Choices, mut wanted: Wanted, folders: &Folders) -> String {
        wanted.depth += 1;
        let template = if wanted.depth > DEEPEST {
            choices[0].1
        } else {
            self.random.weighted(choices)
        };
        let bindings = Bindings {
            wanted,
            fresh: [self.fresh(), self.fresh()],
            predicate: self
                .random
                .pick(grammar::PREDICATES)
                .expect("the list is not empty"),
        };
        self.fill(&mut template.chars(), &bindings, folders)
    }

    /// Reads up to the end of the template, or of the module or `include!` that is open.
    fn fill(&mut self, template: &mut Chars, bindings: &Bindings, folders: &Folders) -> String {
        let mut text = String::new();
        while let Some(c) = template.next().filter(|c| !"›⟩".contains(*c)) {
            text += &match c {
                '@' => bindings.wanted.name.into(),
                '%' => self.hole(
                    template.next().expect("a letter follows"),
                    bindings,
                    folders,
                ),
                '‹' => self.module(template, bindings, folders),
                '⟨' => {
                    let name = self.fresh();
                    let folder = folders.of_includes.join(&name);
                    let items = self.fill(template, bindings, &Folders::all(folder.clone()));
                    self.files.push((folder.join("items.rs"), items));
                    format!("include!(\"{name}/items.rs\");")
                }
                _ => c.into(),
            };
        }
        text
    }

    fn hole(&mut self, letter: char, bindings: &Bindings, folders: &Folders) -> String {
        let wanted = bindings.wanted;
        let other = Wanted {
            name: &bindings.fresh[1],
            ..wanted
        };
        match letter {
            '1' => bindings.fresh[0].clone(),
            '2' => bindings.fresh[1].clone(),
            '?' => bindings.predicate.into(),
            'k' => format!("{:?}", (200 + self.random.below(1000)) as f64 / 1000.0),
            'd' => self.choose(wanted.definitions, wanted, folders),
            'e' => self.choose(grammar::EXPLICIT_ROUTES, wanted, folders),
            'r' => self.choose(grammar::ROUTES, wanted, folders),
            'n' => self.choose(grammar::ROUTES, other, folders),
            'c' => self.choose(
                grammar::ROUTES,
                Wanted {
                    definitions: grammar::CONSTANTS,
                    ..other
                },
                folders,
            ),
            _ => panic!("the grammar has an unknown hole: %{letter}"),
        }
    }

    fn module(&mut self, template: &mut Chars, bindings: &Bindings, outer: &Folders) -> String {
        let name: String = template.take_while(|&c| c != ' ').collect();
        let name = self.fill(&mut name.chars(), bindings, outer);
        let own = outer.of_modules.join(&name);
        // Of two modules with one name and opposite `cfg`s, only the first can have the usual files.
        let is_taken = self
            .files
            .iter()
            .any(|(path, _)| path.with_extension("").starts_with(&own));
        let (attribute, file, folders) = match self.random.below(6) {
            0 if !is_taken => (String::new(), own.join("mod.rs"), Folders::all(own)),
            1 if !is_taken => {
                let beside = Folders::all(outer.of_modules.clone());
                (
                    String::new(),
                    own.with_extension("rs"),
                    Folders {
                        of_modules: own,
                        ..beside
                    },
                )
            }
            choice @ 0..4 => {
                let moved = self.fresh();
                let (path, folder) = (
                    format!("path = \"{moved}/moved.rs\""),
                    outer.of_path_attributes.join(moved),
                );
                let attribute = if choice == 3 {
                    format!("#[cfg_attr(feature = \"on\", {path})] ")
                } else {
                    format!("#[{path}] ")
                };
                (attribute, folder.join("moved.rs"), Folders::all(folder))
            }
            _ => {
                return format!(
                    "pub mod {name} {{ {PRELUDE}\n{}\n}}",
                    self.fill(template, bindings, &outer.inline(&name))
                );
            }
        };
        let items = self.fill(template, bindings, &folders);
        self.files.push((file, format!("{PRELUDE}\n{items}\n")));
        format!("{attribute}pub mod {name};\n")
    }
}
