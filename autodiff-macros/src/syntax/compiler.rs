//! What the compiler was asked to do. A macro runs inside it, and so shares its command line.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

#[derive(Default)]
pub struct Compiler {
    /// The crate's root file, as it was given. Absent where the code comes from standard input.
    pub root: Option<PathBuf>,
    /// The compiled library behind each name that the crate has for a dependency.
    pub libraries: BTreeMap<String, PathBuf>,
    pub is_2015: bool,
    /// Whether other crates can depend on what it builds.
    pub is_library: bool,
    /// What `--cfg` and `--test` turn on, as in `test` and `feature="std"`.
    pub given_cfgs: HashSet<String>,
    /// The arguments on which the other `cfg`s depend.
    target_arguments: Vec<String>,
}

impl Compiler {
    /// Absent in an editor, which runs macros in a process of its own, and in this crate's tests.
    pub fn get() -> Option<&'static Compiler> {
        static COMPILER: LazyLock<Option<Compiler>> = LazyLock::new(|| {
            let given = std::env::args_os().filter_map(|it| it.into_string().ok());
            Compiler::parse(given.flat_map(spelt_out)).filter(|_| proc_macro::is_available())
        });
        COMPILER.as_ref()
    }

    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Compiler> {
        const WITH_VALUE: &str = "--extern --cfg --crate-type --edition --target --codegen -C -Z";
        let mut compiler = Compiler {
            is_2015: true,
            ..Compiler::default()
        };
        while let Some(argument) = arguments.next() {
            let Some(option) = WITH_VALUE.split(' ').find(|it| argument.starts_with(it)) else {
                match argument.as_str() {
                    "--test" => drop(compiler.given_cfgs.insert("test".to_owned())),
                    "-O" => compiler.target_arguments.push(argument),
                    file if file.ends_with(".rs") => drop(compiler.root.get_or_insert(file.into())),
                    _ => {}
                }
                continue;
            };
            let value = match &argument[option.len()..] {
                "" => arguments.next()?,
                joined => joined.trim_start_matches('=').to_owned(),
            };
            match (option, value.split_once('=')) {
                // Options come before the name, as in `priv:name`.
                ("--extern", Some((name, path))) => {
                    (compiler.libraries).insert(name.rsplit(':').next()?.to_owned(), path.into());
                }
                ("--extern", None) => {}
                ("--cfg", Some((key, text))) => {
                    (compiler.given_cfgs).insert(format!("{}={}", key.trim(), text.trim()));
                }
                ("--cfg", None) => drop(compiler.given_cfgs.insert(value)),
                ("--crate-type", _) => {
                    compiler.is_library |= matches!(&*value, "lib" | "rlib" | "dylib")
                }
                ("--edition", _) => compiler.is_2015 = value == "2015",
                _ => compiler.target_arguments.extend([option.to_owned(), value]),
            }
        }
        (compiler.root.is_some() || !compiler.libraries.is_empty()).then_some(compiler)
    }

    /// The `cfg`s that the target and the profile turn on. Only rustc knows them, so it is asked.
    pub fn built_in_cfgs() -> &'static HashSet<String> {
        static CFGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
            let printed = Compiler::get().and_then(|compiler| {
                let mut rustc = Command::new(std::env::current_exe().ok()?);
                rustc.args(["--print", "cfg"]);
                rustc.args(&compiler.target_arguments);
                String::from_utf8(rustc.stdin(Stdio::null()).output().ok()?.stdout).ok()
            });
            HashSet::from_iter(printed.unwrap_or_default().lines().map(str::to_owned))
        });
        &CFGS
    }

    /// Whether the expansion is only looked at, by an editor or by rustdoc, and never run.
    pub fn wants_only_signatures() -> bool {
        Compiler::runs_in("rust-analyzer") || Compiler::runs_in("rustdoc")
    }

    pub fn runs_in(program: &str) -> bool {
        let path = std::env::current_exe().unwrap_or_default();
        path.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with(program))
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
    use std::path::Path;

    fn parse(line: &str) -> Option<Compiler> {
        Compiler::parse(line.split(' ').map(str::to_owned))
    }

    #[test]
    fn cargo_names_the_root_the_libraries_and_the_settings() {
        let line = "rustc --edition=2021 src/lib.rs --extern priv:a=deps/liba-1.rmeta --extern=b=libc.rlib \
                    --cfg feature=\"std\" --test -Copt-level=3 --target wasm32-wasip1";
        let compiler = parse(line).unwrap();
        assert_eq!(compiler.root.unwrap(), Path::new("src/lib.rs"));
        assert_eq!(compiler.libraries["a"], Path::new("deps/liba-1.rmeta"));
        assert_eq!(compiler.libraries["b"], Path::new("libc.rlib"));
        assert_eq!(
            compiler.given_cfgs,
            ["feature=\"std\"", "test"].map(String::from).into()
        );
        assert_eq!(
            compiler.target_arguments,
            ["-C", "opt-level=3", "--target", "wasm32-wasip1"]
        );
        assert!(!compiler.is_2015);
    }

    #[test]
    fn a_doctest_has_no_root_and_an_editor_no_command() {
        let doctest = parse("rustc - --extern a=liba.rlib").unwrap();
        assert!(doctest.root.is_none());
        assert!(parse("rust-analyzer-proc-macro-srv").is_none());
    }
}
