//! Measures derivatives side by side, and prints the results as Markdown tables.

mod chart;
mod enzyme;
mod measure;
mod subject;
mod suites;
mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo run --release -p benchmarks [--features kernels,peers] -- [OPTIONS] [FILTER]...

  FILTER        run the rows whose `suite/row` name contains it, such as `evals/` or `evals/gmm`
  --quick       half a second for each row, and no memory figures
  --chart FILE  draw the `evals` suite as an SVG chart [default: target/benchmarks/evals.svg]

Set ENZYME_CC to a command that takes `IN.c OUT.o [FLAGS]` and compiles with Enzyme, to compare with it.";

/// Where generated files go.
fn scratch() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/benchmarks")
}

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    if let Some(request) = arguments.opt_value_from_str::<_, String>(measure::MEMORY_FLAG)? {
        return measure::answer_memory(&request);
    }
    let quick = arguments.contains("--quick");
    let chart = arguments
        .opt_value_from_str("--chart")?
        .unwrap_or_else(|| scratch().join("evals.svg"));
    let filters: Vec<String> = arguments
        .finish()
        .iter()
        .map(|word| word.display().to_string())
        .collect();

    let mut suites = suites::all();
    if let Some(filter) = filters.iter().find(|filter| {
        !suites.iter().any(|suite| {
            suite
                .rows
                .iter()
                .any(|row| suite.path(row).contains(*filter))
        })
    }) {
        return Err(format!("no row matches `{filter}`; see --help").into());
    }
    if enzyme::compiler().is_none() {
        eprintln!("ENZYME_CC is not set, so C and Enzyme are left out.");
    }
    std::fs::create_dir_all(scratch())?;
    let budget = Duration::from_millis(if quick { 500 } else { 3000 });
    for suite in &mut suites {
        let name = suite.name;
        suite.rows.retain(|row| {
            filters.is_empty()
                || filters
                    .iter()
                    .any(|filter| format!("{name}/{}", row.name).contains(filter))
        });
        if suite.rows.is_empty() {
            continue;
        }
        table::print_header(suite);
        let mut results = Vec::new();
        for row in &suite.rows {
            let mut figures = measure::times(row, budget)?;
            if !quick {
                measure::add_memory(suite, row, &mut figures)?;
            }
            table::print_row(suite, &figures);
            results.push(figures);
        }
        if name == suites::evals::NAME {
            suites::evals::print_summary(&results);
            chart::draw(&results, &chart)?;
        }
    }
    Ok(())
}
