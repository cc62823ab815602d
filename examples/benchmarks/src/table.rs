//! Prints a suite as a Markdown table, a row at a time.

use crate::measure::Figures;
use crate::suites::Suite;

/// What a column shows of the entries that it names.
pub enum Column {
    Time(&'static str),
    /// The first entry's time over the second's.
    Ratio(&'static str, &'static str),
    /// The slowest entry's time over the fastest's.
    #[cfg_attr(not(feature = "kernels"), expect(dead_code))]
    Spread(&'static [&'static str]),
    Memory(&'static str),
}

impl Column {
    fn cell(&self, figures: &Figures) -> Option<String> {
        Some(match self {
            Self::Time(entry) => scaled(figures.seconds.get(entry)? * 1e9, ["ns", "µs", "ms", "s"]),
            Self::Ratio(of, to) => three_digits(figures.ratio(of, to)?),
            Self::Spread(entries) => {
                let pairs = entries
                    .iter()
                    .flat_map(|of| entries.iter().map(move |to| (of, to)));
                three_digits(
                    pairs
                        .filter_map(|(of, to)| figures.ratio(of, to))
                        .reduce(f64::max)?,
                )
            }
            Self::Memory(entry) => scaled(*figures.bytes.get(entry)?, ["B", "kB", "MB", "GB"]),
        })
    }
}

pub fn three_digits(x: f64) -> String {
    let decimals = [10.0, 100.0]
        .iter()
        .filter(|&&bound| 0.0 < x && x < bound)
        .count();
    format!("{x:.decimals$}")
}

fn scaled(x: f64, units: [&str; 4]) -> String {
    let thousands = (x.log10() / 3.0).clamp(0.0, 3.0) as usize;
    format!(
        "{} {}",
        three_digits(x / 1e3_f64.powi(thousands as i32)),
        units[thousands]
    )
}

fn print_line(suite: &Suite, first: &str, cell: impl Fn(&str, &Column) -> String, fill: &str) {
    let padding =
        |text: &str, width: usize| fill.repeat(width.saturating_sub(text.chars().count()));
    let name_width = suite
        .rows
        .iter()
        .map(|row| row.name.len())
        .max()
        .unwrap_or(0);
    print!("| {first}{} |", padding(first, name_width));
    for (title, column) in suite.columns {
        let text = cell(title, column);
        print!(" {}{text} |", padding(&text, title.chars().count().max(7)));
    }
    println!();
}

pub fn print_header(suite: &Suite) {
    println!("\n## {}\n", suite.name);
    print_line(suite, "", |title, _| title.into(), " ");
    print_line(suite, "", |_, _| ":".into(), "-");
}

pub fn print_row(suite: &Suite, figures: &Figures) {
    print_line(
        suite,
        &figures.row,
        |_, column| column.cell(figures).unwrap_or("-".into()),
        " ",
    );
}
