//! Runs a long campaign of random programs through rustc.

use std::collections::BTreeSet;
use std::process::ExitCode;
use ui_tests::generator::campaign::{self, Campaign};
use ui_tests::generator::package::Length;

const USAGE: &str = "\
Usage: cargo run -p ui-tests --bin campaign -- FIRST_SEED COUNT [--no-shrink]

Checks COUNT random programs. The first that fails each check is shrunk, and all that fail are saved.";

/// From this many programs on, optimising the macro pays.
const LONG: u64 = 50;

fn main() -> std::io::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (numbers, shrink) = match arguments.split_last() {
        Some((last, numbers)) if last == "--no-shrink" => (numbers, false),
        _ => (&arguments[..], true),
    };
    let [Ok(first), Ok(count)] = numbers
        .iter()
        .map(|number| number.parse::<u64>())
        .collect::<Vec<_>>()[..]
    else {
        eprintln!("{USAGE}");
        return Ok(ExitCode::FAILURE);
    };

    let length = if count < LONG {
        Length::Short
    } else {
        Length::Long
    };
    let campaign = Campaign::new(&format!("from-{first}"), length)?;
    let mut reported = 0;
    let tally = campaign.run(first..first.saturating_add(count), |tally| {
        // A long campaign may be stopped, so each failure is saved when it is found.
        for (program, fault) in &tally.failures[reported..] {
            println!("{}: {fault}", campaign.save(program)?.display());
        }
        reported = tally.failures.len();
        eprintln!("{tally}");
        Ok(())
    })?;
    for (reason, count) in &tally.declined {
        println!("{count:5} lifted: {reason}");
    }
    let mut shrunk = BTreeSet::new();
    for (program, fault) in &tally.failures {
        if shrink && shrunk.insert(campaign::kind(fault)) {
            let (program, fault) = campaign.shrink(program.clone(), fault.clone())?;
            println!("shrunk {}: {fault}", campaign.save(&program)?.display());
        }
    }
    println!("{tally}");
    Ok(if tally.failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
