//! Builds the C evals with Enzyme, and drives each in a process of its own (see `c/driver.c`).

use crate::subject::{Entry, Subject};
use crate::{Result, scratch};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

/// Keeps freed memory in the process, so that Enzyme's tapes do not pay for fresh pages on each call.
const WARM_HEAP: &str =
    "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184:glibc.malloc.top_pad=67108864";
/// The instruction set that rustc targets by default, for comparing primals.
const BASELINE: &[&str] = &[];
const NATIVE: &[&str] = &["-march=native"];

pub fn compiler() -> Option<String> {
    env::var("ENZYME_CC")
        .ok()
        .filter(|command| !command.is_empty())
}

/// The C primal of `eval`, built for the same instruction set as ours.
pub fn primal(
    name: &'static str,
    eval: &'static str,
    inputs: impl Fn() -> Vec<Vec<f64>> + 'static,
) -> Entry {
    Entry::new(name, move || {
        Drivers::start(eval, Function::Primal, &[BASELINE], &inputs())
    })
}

/// Enzyme's derivative of `eval`. Its time is that of the faster of two builds.
pub fn derivative(
    name: &'static str,
    eval: &'static str,
    inputs: impl Fn() -> Vec<Vec<f64>> + 'static,
) -> Entry {
    Entry::new(name, move || {
        Drivers::start(eval, Function::Derivative, &[NATIVE, BASELINE], &inputs())
    })
}

fn build(eval: &str, flags: &[&str]) -> Result<PathBuf> {
    let compiler = compiler().ok_or("ENZYME_CC is not set")?;
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("c");
    let mut key = DefaultHasher::new();
    (&compiler, flags).hash(&mut key);
    for file in [&format!("{eval}.c"), "driver.c", "eval.h", "descent.h"] {
        fs::read(sources.join(file))?.hash(&mut key);
    }
    let program = scratch().join(format!("{eval}-{:x}", key.finish()));
    if !program.exists() {
        let object = program.with_extension("o");
        let mut compile = Command::new("sh");
        compile.args(["-c", &format!("{compiler} \"$@\""), "sh"]);
        compile
            .arg(sources.join(format!("{eval}.c")))
            .arg(&object)
            .args(flags);
        let mut link = Command::new("cc");
        link.arg(sources.join("driver.c"))
            .arg(&object)
            .arg("-o")
            .arg(&program);
        link.args([
            "-O2",
            "-lm",
            "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free",
        ]);
        for mut step in [compile, link] {
            if !step.status()?.success() {
                return Err(format!("{step:?} failed").into());
            }
        }
    }
    Ok(program)
}

#[derive(Clone, Copy)]
enum Function {
    Primal,
    Derivative,
}

enum Question {
    Seconds,
    Output,
    PeakBytes,
}

/// One function in one or more builds of an eval.
struct Drivers {
    function: Function,
    builds: Vec<Child>,
}

fn send(driver: &mut Child, words: impl IntoIterator<Item = u64>) -> Result<()> {
    let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_ne_bytes).collect();
    Ok(driver.stdin.as_mut().ok_or("no stdin")?.write_all(&bytes)?)
}

impl Drivers {
    fn start(
        eval: &str,
        function: Function,
        builds: &[&[&str]],
        inputs: &[Vec<f64>],
    ) -> Result<Self> {
        let mut drivers = Self {
            function,
            builds: Vec::new(),
        };
        for flags in builds {
            let mut command = Command::new(build(eval, flags)?);
            let mut driver = command
                .env("GLIBC_TUNABLES", WARM_HEAP)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?;
            send(&mut driver, [inputs.len() as u64])?;
            for array in inputs {
                send(&mut driver, [array.len() as u64])?;
                send(&mut driver, array.iter().map(|x| x.to_bits()))?;
            }
            drivers.builds.push(driver);
        }
        Ok(drivers)
    }

    fn ask(&mut self, build: usize, question: Question, calls: u32) -> Result<Vec<f64>> {
        let driver = &mut self.builds[build];
        send(
            driver,
            [self.function as u64, question as u64, calls.into()],
        )?;
        let mut reply = BufReader::new(driver.stdout.as_mut().ok_or("no stdout")?);
        let mut word = || -> Result<u64> {
            let mut bytes = [0; 8];
            reply.read_exact(&mut bytes)?;
            Ok(u64::from_ne_bytes(bytes))
        };
        (0..word()?).map(|_| word().map(f64::from_bits)).collect()
    }
}

impl Subject for Drivers {
    fn time(&mut self, calls: u32) -> Result<Duration> {
        let mut least = f64::INFINITY;
        for build in 0..self.builds.len() {
            least = least.min(self.ask(build, Question::Seconds, calls)?[0]);
        }
        Ok(Duration::from_secs_f64(least))
    }

    fn output(&mut self) -> Result<Vec<f64>> {
        self.ask(0, Question::Output, 1)
    }

    fn peak_bytes(&mut self, _len: usize) -> Result<usize> {
        Ok(self.ask(0, Question::PeakBytes, 1)?[0] as usize)
    }
}

impl Drop for Drivers {
    fn drop(&mut self) {
        // Waiting closes the driver's stdin, which ends it.
        for driver in &mut self.builds {
            let _ = driver.wait();
        }
    }
}
