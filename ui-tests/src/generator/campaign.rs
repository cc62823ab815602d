//! Builds programs with rustc, a batch to a crate, runs the oracle on each, and shrinks those that fail.

use super::oracle::Coverage;
use super::program::{Program, Reach};
use super::source;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fmt, fs, io};
use wait_timeout::ChildExt;

const BATCH: usize = 25;
/// Smaller, because shrinking uses only the first candidate that still fails.
const SHRINKING_BATCH: usize = 12;
const PATIENCE: Duration = Duration::from_secs(60);

/// The outcome for one program.
type Verdict = Result<Coverage, String>;

/// What a campaign has seen.
#[derive(Default)]
pub struct Tally {
    pub programs: usize,
    /// The programs whose reverse derivative the compiled engine accepted.
    pub compiled: usize,
    /// How often the compiled engine gave each reason for declining.
    pub declined: BTreeMap<String, usize>,
    pub coverage: Coverage,
    pub failures: Vec<(Program, String)>,
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Coverage {
            values,
            derivatives,
            differences,
            hessians,
        } = self.coverage;
        write!(
            out,
            "{} programs, {} compiled, {} failed; ",
            self.programs,
            self.compiled,
            self.failures.len()
        )?;
        write!(
            out,
            "points checked: {values} for values, {derivatives} for derivatives, "
        )?;
        write!(out, "{differences} by differences, {hessians} for Hessians")
    }
}

/// A scratch package. Campaigns with different names can run at once.
pub struct Campaign {
    name: String,
    package: PathBuf,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this crate is in a workspace")
}

impl Campaign {
    pub fn new(name: &str) -> io::Result<Self> {
        let package = workspace().join("target/campaign").join(name);
        fs::create_dir_all(package.join("src"))?;
        let (runtime, oracle) = (
            workspace().join("autodiff-runtime"),
            workspace().join("ui-tests"),
        );
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n\
             [dependencies]\nautodiff-runtime.path = {runtime:?}\nui-tests.path = {oracle:?}\n\
             [profile.dev]\ndebug = false\npackage.{name}.incremental = false\n"
        );
        fs::write(package.join("Cargo.toml"), manifest)?;
        Ok(Self {
            name: name.into(),
            package,
        })
    }

    /// Checks the programs of these seeds, and calls `progress` after each batch.
    pub fn run(
        &self,
        seeds: Range<u64>,
        mut progress: impl FnMut(&Tally) -> io::Result<()>,
    ) -> io::Result<Tally> {
        let mut tally = Tally::default();
        for seeds in seeds.collect::<Vec<_>>().chunks(BATCH) {
            let programs: Vec<Program> = seeds
                .iter()
                .map(|&seed| Program::new(seed, Reach::Open))
                .collect();
            let (verdicts, log) = self.judge(&programs)?;
            for engine in log.lines().filter_map(|line| {
                Some(line.strip_prefix("autodiff: ")?.split_once(" uses the ")?.1)
            }) {
                match engine.strip_prefix("lifted engine: ") {
                    Some(reason) => *tally.declined.entry(without_digits(reason)).or_default() += 1,
                    None => tally.compiled += 1,
                }
            }
            for (program, verdict) in programs.into_iter().zip(verdicts) {
                tally.programs += 1;
                match verdict {
                    Ok(coverage) => tally.coverage += coverage,
                    Err(fault) => tally.failures.push((program, fault)),
                }
            }
            progress(&tally)?;
        }
        Ok(tally)
    }

    /// Simplifies a program for as long as it fails the same check.
    pub fn shrink(&self, mut program: Program, mut fault: String) -> io::Result<(Program, String)> {
        let wanted = kind(&fault);
        // Candidates that were tried in vain mostly come first again, so each round starts after them.
        let mut skip = 0;
        'smaller: loop {
            let mut candidates = program.simplifications();
            let start = skip.min(candidates.len());
            candidates.rotate_left(start);
            for (round, batch) in candidates.chunks(SHRINKING_BATCH).enumerate() {
                for (i, verdict) in self.judge(batch)?.0.into_iter().enumerate() {
                    if let Some(same) = verdict.err().filter(|fault| kind(fault) == wanted) {
                        skip = (start + round * SHRINKING_BATCH + i) % candidates.len();
                        (program, fault) = (batch[i].clone(), same);
                        continue 'smaller;
                    }
                }
            }
            return Ok((program, fault));
        }
    }

    /// Writes a program as a module that can go into `tests/generated`.
    pub fn save(&self, program: &Program) -> io::Result<PathBuf> {
        let path = self.package.join(format!("seed_{}.rs", program.seed));
        fs::write(&path, source::file(program))?;
        Ok(path)
    }

    /// Each program's verdict, and what the first build printed.
    fn judge(&self, programs: &[Program]) -> io::Result<(Vec<Verdict>, String)> {
        for (i, program) in programs.iter().enumerate() {
            fs::write(
                self.package.join(format!("src/p{i}.rs")),
                source::file(program),
            )?;
        }
        let mut refused: BTreeMap<usize, String> = BTreeMap::new();
        let mut first_log = None;
        loop {
            let remaining: Vec<usize> = (0..programs.len())
                .filter(|i| !refused.contains_key(i))
                .collect();
            let (built, log) = self.build(&remaining)?;
            let log_to_keep = first_log.get_or_insert_with(|| log.clone());
            if built {
                let verdict = |i| {
                    refused
                        .remove(&i)
                        .map_or_else(|| self.execute(i), |error| Ok(Err(error)))
                };
                return Ok((
                    (0..programs.len())
                        .map(verdict)
                        .collect::<io::Result<_>>()?,
                    std::mem::take(log_to_keep),
                ));
            }
            for (i, error) in log.lines().filter_map(compile_error) {
                refused.entry(i).or_insert(error);
            }
            if remaining.iter().all(|i| !refused.contains_key(i)) {
                return Err(io::Error::other(format!(
                    "the build failed outside the programs:\n{log}"
                )));
            }
        }
    }

    fn build(&self, programs: &[usize]) -> io::Result<(bool, String)> {
        let modules: String = programs.iter().map(|i| format!("mod p{i};\n")).collect();
        let cases: String = programs
            .iter()
            .map(|i| format!("({i}, p{i}::CASE), "))
            .collect();
        let main = format!(
            "#![allow(warnings)]\n{modules}fn main() {{ ui_tests::generator::oracle::report(&[{cases}]); }}\n"
        );
        fs::write(self.package.join("src/main.rs"), main)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([
                "build",
                "--quiet",
                "--message-format=short",
                "--target-dir",
                "../build",
            ])
            .current_dir(&self.package);
        let output = cargo.env("AUTODIFF_EXPLAIN", "reverse").output()?;
        Ok((
            output.status.success(),
            String::from_utf8_lossy(&output.stderr).into(),
        ))
    }

    /// Runs one program in a process of its own, so that a crash or a hang is its alone.
    fn execute(&self, program: usize) -> io::Result<Verdict> {
        let log = self.package.join("output.txt");
        let file = fs::File::create(&log)?;
        let mut batch = Command::new(self.package.join("../build/debug").join(&self.name));
        batch
            .arg(program.to_string())
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null());
        let mut child = batch.stdout(file.try_clone()?).stderr(file).spawn()?;
        let Some(status) = child.wait_timeout(PATIENCE)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Err("hangs".into()));
        };
        let output = fs::read_to_string(log)?;
        let counts: Vec<usize> = output
            .split_whitespace()
            .filter_map(|word| word.parse().ok())
            .collect();
        Ok(match counts[..] {
            _ if !status.success() => Err(format!("crashes: {}", output.trim().replace('\n', " "))),
            [values, derivatives, differences, hessians] if output.starts_with("ok ") => {
                Ok(Coverage {
                    values,
                    derivatives,
                    differences,
                    hessians,
                })
            }
            _ => Err(output.trim().into()),
        })
    }
}

/// The program and the fault in a line such as `src/p3.rs:7:1: error[E0308]: mismatched types`.
fn compile_error(line: &str) -> Option<(usize, String)> {
    let (number, rest) = line.strip_prefix("src/p")?.split_once(".rs:")?;
    let (code, message) = rest.split_once(": error")?.1.split_once(':')?;
    Some((
        number.parse().ok()?,
        format!("does not compile{code}:{message}"),
    ))
}

/// The check that a fault names.
pub fn kind(fault: &str) -> String {
    fault.split(':').next().unwrap_or(fault).into()
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}
