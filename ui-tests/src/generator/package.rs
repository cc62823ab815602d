//! A scratch package in which rustc builds programs.

use super::program::Program;
use super::source;
use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// The fault of a program that no error names, as when rustc crashes.
const UNEXPLAINED: &str = "rustc fails";

/// Decides whether the macro is optimised, which takes minutes.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    Long,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    pub fn of(program: &Program) -> Self {
        if program.seed % 5 == 4 {
            Self::Release
        } else {
            Self::Dev
        }
    }

    /// What it changes in Cargo's `dev` profile. Under `--release`, Cargo would build the macro a second time.
    fn settings(self) -> &'static [&'static str] {
        match self {
            Self::Dev => &[],
            Self::Release => &[
                "opt-level=3",
                "debug=false",
                "debug-assertions=false",
                "overflow-checks=false",
            ],
        }
    }
}

/// The engine that took a program's reverse derivative.
pub enum Engine {
    Compiled,
    /// With the compiled engine's reason.
    Lifted(String),
}

pub struct Built {
    /// It takes the program's position in the list as its argument.
    pub executable: Result<PathBuf, String>,
    /// Absent if the macro did not get that far.
    pub engine: Option<Engine>,
}

pub struct Package {
    name: String,
    pub folder: PathBuf,
}

impl Package {
    pub fn new(name: &str, length: Length) -> io::Result<Self> {
        let oracle = Path::new(env!("CARGO_MANIFEST_DIR"));
        let workspace = oracle.parent().expect("this crate is in a workspace");
        let (folder, runtime) = (
            workspace.join("target/campaign").join(name),
            workspace.join("autodiff-runtime"),
        );
        let level = if length == Length::Long { 3 } else { 0 };
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[features]\ndefault = ['on']\non = []\noff = []\n\
             [dependencies]\nautodiff-runtime.path = {runtime:?}\nui-tests.path = {oracle:?}\n\
             [profile.dev]\nincremental = false\n\
             [profile.dev.build-override]\n\
             opt-level = {level}\ndebug = false\ndebug-assertions = true\noverflow-checks = true\n"
        );
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let name = name.into();
        Ok(Self { name, folder })
    }

    /// The executables last until the next call.
    pub fn build(&self, programs: &[Program], most_per_crate: usize) -> io::Result<Vec<Built>> {
        fs::create_dir_all(self.folder.join("src/bin"))?;
        let mut built = BTreeMap::new();
        for (at, program) in programs.iter().enumerate() {
            source::write(program, &self.folder.join(format!("src/p{at}")))?;
        }
        let cores = std::thread::available_parallelism()?.get();
        for profile in [Profile::Dev, Profile::Release] {
            let numbers = (0..programs.len()).filter(|&at| Profile::of(&programs[at]) == profile);
            let mut numbers = Vec::from_iter(numbers);
            // If a crate fails, its programs that no error names are built again one by one.
            for size in [numbers.len().div_ceil(cores).clamp(1, most_per_crate), 1] {
                let crates = Vec::from_iter(numbers.chunks(size));
                built.extend(self.build_crates(profile, &crates)?);
                numbers.retain(|at| size > 1 && built[at].executable == Err(UNEXPLAINED.into()));
            }
        }
        Ok(built.into_values().collect())
    }

    /// Builds, in parallel, an executable for each list of programs.
    fn build_crates(
        &self,
        profile: Profile,
        crates: &[&[usize]],
    ) -> io::Result<Vec<(usize, Built)>> {
        if crates.is_empty() {
            return Ok(Vec::new());
        }
        let name = |numbers: &[usize]| format!("{}-{}", self.name, numbers[0]);
        let executable = |numbers| {
            self.folder
                .join("../build/debug")
                .join(name(numbers) + EXE_SUFFIX)
        };
        for numbers in crates {
            fs::write(
                self.folder.join(format!("src/bin/{}.rs", name(numbers))),
                main_of(numbers),
            )?;
            if executable(numbers).exists() {
                fs::remove_file(executable(numbers))?;
            }
        }
        let output = Command::new(env!("CARGO"))
            .args([
                "build",
                "--quiet",
                "--keep-going",
                "--message-format=short",
                "--target-dir=../build",
            ])
            .args(
                crates
                    .iter()
                    .map(|numbers| format!("--bin={}", name(numbers))),
            )
            .args(
                profile
                    .settings()
                    .iter()
                    .map(|setting| format!("--config=profile.dev.{setting}")),
            )
            .current_dir(&self.folder)
            .env("AUTODIFF_EXPLAIN", "reverse")
            .output()?;
        let (log, mut built) = (String::from_utf8_lossy(&output.stderr), Vec::new());
        for numbers in crates {
            let path = Some(executable(numbers)).filter(|path| path.exists());
            if path.is_none() && !log.contains(&format!("(bin \"{}\")", name(numbers))) {
                return Err(io::Error::other(format!(
                    "the build failed outside the programs:\n{log}"
                )));
            }
            for &at in *numbers {
                let executable = path.clone().ok_or_else(|| error_of(at, &log));
                let engine = engine_of(at, &log);
                built.push((at, Built { executable, engine }));
            }
        }
        Ok(built)
    }
}

/// A crate that checks the program whose number is its argument.
fn main_of(numbers: &[usize]) -> String {
    let (mut modules, mut arms) = (String::new(), String::new());
    for at in numbers {
        modules += &format!("#[path = \"../p{at}/mod.rs\"] mod p{at};\n");
        arms += &format!("Some(\"{at}\") => ui_tests::generator::oracle::report(&p{at}::CASE),\n");
    }
    format!(
        "#![allow(warnings)]\n{modules}\
         fn main() {{ match std::env::args().nth(1).as_deref() {{\n{arms}_ => panic!(\"no such program\") }} }}\n"
    )
}

/// Reads a line such as `src/bin/../p3/mod.rs:7:1: error[E0308]: mismatched types`.
fn error_of(program: usize, log: &str) -> String {
    let file = format!("/p{program}/");
    let error = log
        .lines()
        .find_map(|line| line.split_once(&file)?.1.split_once(": error"));
    error.map_or(UNEXPLAINED.into(), |(_, error)| {
        format!("does not compile{error}")
    })
}

fn engine_of(program: usize, log: &str) -> Option<Engine> {
    let file = format!("/p{program}/");
    let (_, engine) = log.lines().find_map(|line| {
        let place = line.strip_prefix("autodiff: ")?;
        place.split_once(&file)?.1.split_once(" uses the ")
    })?;
    Some(match engine.strip_prefix("lifted engine: ") {
        Some(reason) => Engine::Lifted(
            reason
                .split_once(": ")
                .map_or(reason, |(_place, why)| why)
                .into(),
        ),
        None => Engine::Compiled,
    })
}
