//! Checks the entries of a row against each other, then takes their times and memory.

use crate::Result;
use crate::suites::{self, Row, Suite};
use crate::table::Column;
use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

/// A sample repeats a quick call until it takes about this long, so that the clock's own cost vanishes.
const SAMPLE: Duration = Duration::from_micros(100);
/// An entry's turn is several samples where they fit, so that some of them find the caches warm.
const TURN: Duration = Duration::from_millis(20);
const FEWEST_ROUNDS: u32 = 3;

/// What one row measured, by entry.
#[derive(Default)]
pub struct Figures {
    pub row: String,
    pub seconds: HashMap<&'static str, f64>,
    pub bytes: HashMap<&'static str, f64>,
    output_lens: HashMap<&'static str, usize>,
}

impl Figures {
    pub fn ratio(&self, of: &str, to: &str) -> Option<f64> {
        Some(self.seconds.get(of)? / self.seconds.get(to)?)
    }
}

/// The least time of one call of each entry, with the entries taking turns.
pub fn times(row: &Row, budget: Duration) -> Result<Figures> {
    let mut figures = Figures {
        row: row.name.clone(),
        ..Figures::default()
    };
    let mut subjects = Vec::new();
    let mut outputs: HashMap<_, Vec<f64>> = HashMap::new();
    for entry in &row.entries {
        let mut subject = (entry.make)()?;
        let output = subject.output()?;
        if let Some(other) = entry
            .agrees_with
            .filter(|other| !agree(&output, &outputs[other]))
        {
            return Err(format!("{}: `{}` disagrees with `{other}`", row.name, entry.name).into());
        }
        figures.output_lens.insert(entry.name, output.len());
        outputs.insert(entry.name, output);
        let calls = SAMPLE.div_duration_f64(subject.time(1)?).clamp(1.0, 1e4) as u32;
        subjects.push((entry.name, subject, calls));
    }
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < budget {
        for (name, subject, calls) in &mut subjects {
            let least = figures.seconds.entry(name).or_insert(f64::INFINITY);
            let turn = Instant::now();
            while turn.elapsed() < TURN || least.is_infinite() {
                *least = least.min(subject.time(*calls)?.as_secs_f64() / f64::from(*calls));
            }
        }
        rounds += 1;
    }
    Ok(figures)
}

/// Loose enough for the rounding of a sum of a million terms that cancels.
fn agree(got: &[f64], wanted: &[f64]) -> bool {
    let scale = wanted
        .iter()
        .fold(0.0, |largest: f64, x| largest.max(x.abs()));
    got.len() == wanted.len()
        && got
            .iter()
            .zip(wanted)
            .all(|(got, wanted)| (got - wanted).abs() <= 1e-6 * scale)
}

/// Makes this program measure one entry's memory and exit.
pub const MEMORY_FLAG: &str = "--memory-of";

/// Measures each entry in a process of its own, because memory kept from earlier calls would hide its need.
pub fn add_memory(suite: &Suite, row: &Row, figures: &mut Figures) -> Result<()> {
    for (_, column) in suite.columns {
        let Column::Memory(entry) = *column else {
            continue;
        };
        let Some(len) = figures.output_lens.get(entry) else {
            continue;
        };
        let request = format!("{}|{entry}|{len}", suite.path(row));
        let child = Command::new(std::env::current_exe()?)
            .args([MEMORY_FLAG, &request])
            .output()?;
        if !child.status.success() {
            return Err(String::from_utf8_lossy(&child.stderr).into());
        }
        figures
            .bytes
            .insert(entry, String::from_utf8(child.stdout)?.trim().parse()?);
    }
    Ok(())
}

/// The other end of [`add_memory`].
pub fn answer_memory(request: &str) -> Result<()> {
    let (wanted, len) = request
        .rsplit_once('|')
        .ok_or("the request has no length")?;
    for suite in suites::all() {
        for row in &suite.rows {
            if let Some(entry) = row
                .entries
                .iter()
                .find(|entry| format!("{}|{}", suite.path(row), entry.name) == wanted)
            {
                println!("{}", (entry.make)()?.peak_bytes(len.parse()?)?);
            }
        }
    }
    Ok(())
}
