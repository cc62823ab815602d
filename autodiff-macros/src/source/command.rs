//! What the compiler was asked to do. A macro runs inside it, and so shares its command line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub struct Command {
    /// Absent where the code comes from standard input, as a doctest's does.
    pub root: Option<PathBuf>,
    /// The compiled library behind each name that the crate has for a dependency.
    pub libraries: BTreeMap<String, PathBuf>,
    /// Whether no machine code is wanted, as under `cargo check`.
    pub only_checks: bool,
}

impl Command {
    /// Absent in an editor, which runs macros in a process of its own.
    pub fn get() -> Option<&'static Command> {
        static COMMAND: LazyLock<Option<Command>> = LazyLock::new(|| {
            let given = std::env::args_os().filter_map(|it| it.into_string().ok());
            Command::parse(given.flat_map(spelt_out))
        });
        COMMAND.as_ref()
    }

    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Command> {
        let (mut root, mut libraries) = (None, BTreeMap::new());
        let mut only_checks = false;
        while let Some(argument) = arguments.next() {
            only_checks |= argument == "--emit=dep-info,metadata";
            let library = match argument.as_str() {
                "--extern" => arguments.next(),
                other => other.strip_prefix("--extern=").map(str::to_owned),
            };
            if let Some((name, path)) = library.as_ref().and_then(|it| it.split_once('=')) {
                // Options come before the name, as in `priv:name`.
                libraries.insert(name.rsplit(':').next()?.to_owned(), path.into());
            } else if argument.ends_with(".rs") && root.is_none() {
                root = Path::new(&argument).canonicalize().ok();
            }
        }
        (root.is_some() || !libraries.is_empty()).then_some(Command {
            root,
            libraries,
            only_checks,
        })
    }
}

/// `@file` stands for the lines of the file.
fn spelt_out(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Command> {
        Command::parse(line.split(' ').map(str::to_owned))
    }

    #[test]
    fn cargo_names_the_root_and_the_libraries() {
        let line = "rustc src/lib.rs --extern priv:a=deps/liba-1.rmeta --extern=b=libc.rlib";
        let Command {
            root, libraries, ..
        } = parse(line).unwrap();
        assert_eq!(root, Path::new("src/lib.rs").canonicalize().ok());
        assert_eq!(libraries["a"], Path::new("deps/liba-1.rmeta"));
        assert_eq!(libraries["b"], Path::new("libc.rlib"));
    }

    #[test]
    fn a_doctest_has_no_root_and_an_editor_no_command() {
        assert!(
            parse("rustc - --extern a=liba.rlib")
                .unwrap()
                .root
                .is_none()
        );
        assert!(parse("rust-analyzer-proc-macro-srv").is_none());
    }
}
