//! Builds programs with rustc, runs the oracle on each, and shrinks those that fail.

use super::oracle::Coverage;
use super::package::{Built, Engine, Length, Package, Profile};
use super::program::{Program, Reach};
use super::source;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fmt, fs, io};
use wait_timeout::ChildExt;

const BATCH: usize = 125;
/// Programs in one crate share their copies of the runtime's generic code, which halves their cost.
const MOST_PER_CRATE: usize = 25;
/// Smaller, because shrinking uses only the first candidate that still fails.
const SHRINKING_BATCH: usize = 6;
const PATIENCE: Duration = Duration::from_secs(60);

/// The outcome for one program.
type Verdict = Result<Coverage, String>;

/// What a campaign has seen.
#[derive(Default)]
pub struct Tally {
    pub programs: usize,
    /// Those that were built for release.
    pub optimised: usize,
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
            "{} programs, {} in release, {} compiled, {} failed; ",
            self.programs,
            self.optimised,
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

/// Campaigns with different names can run at once.
pub struct Campaign {
    package: Package,
}

impl Campaign {
    pub fn new(name: &str, length: Length) -> io::Result<Self> {
        Package::new(name, length).map(|package| Self { package })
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
            let outcomes = self.judge(&programs, MOST_PER_CRATE)?;
            for (program, (verdict, engine)) in programs.into_iter().zip(outcomes) {
                tally.programs += 1;
                tally.optimised += usize::from(Profile::of(&program) == Profile::Release);
                match engine {
                    Some(Engine::Compiled) => tally.compiled += 1,
                    Some(Engine::Lifted(reason)) => *tally.declined.entry(reason).or_default() += 1,
                    None => {}
                }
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
                // Each is built alone, as the one that is saved will be.
                for (i, (verdict, _)) in self.judge(batch, 1)?.into_iter().enumerate() {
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
        let path = self.package.folder.join(format!("seed_{}", program.seed));
        source::write(program, &path)?;
        Ok(path)
    }

    /// Each program's verdict, and which engine took it.
    fn judge(
        &self,
        programs: &[Program],
        most_per_crate: usize,
    ) -> io::Result<Vec<(Verdict, Option<Engine>)>> {
        let judge = |(at, built): (usize, Built)| {
            let verdict = match (built.executable, &built.engine) {
                // The verifier has turned a fault of the compiler into a decline.
                (_, Some(Engine::Lifted(reason))) if reason.contains("faulty") => {
                    Err(reason.clone())
                }
                (Ok(executable), _) => self.execute(&executable, at)?,
                (Err(error), _) => Err(error),
            };
            Ok((verdict, built.engine))
        };
        self.package
            .build(programs, most_per_crate)?
            .into_iter()
            .enumerate()
            .map(judge)
            .collect()
    }

    /// Runs one program in a process of its own, so that a crash or a hang is its alone.
    fn execute(&self, executable: &Path, program: usize) -> io::Result<Verdict> {
        let log = self.package.folder.join("output.txt");
        let file = fs::File::create(&log)?;
        let mut command = Command::new(executable);
        command
            .arg(program.to_string())
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null());
        let mut child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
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

/// The check that a fault names.
pub fn kind(fault: &str) -> String {
    fault.split(':').next().unwrap_or(fault).into()
}
