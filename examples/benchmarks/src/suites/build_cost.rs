//! What marking costs in `cargo check`, on one module of functions that each call the one before twice.

use super::{Row, Suite};
use crate::subject::{Entry, Subject};
use crate::table::Column::{Ratio, Time};
use crate::{Result, scratch};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub fn suite() -> Suite {
    let row = |name, declaration: &'static str| {
        let entry = |name, count, mark, declaration| {
            Entry::new(name, move || Check::new(source(count, mark, declaration)))
        };
        let entries = [
            entry("50", 50, "#[autodiff]", declaration),
            entry("500", 500, "#[autodiff]", declaration),
            entry("unmarked", 500, "", ""),
        ];
        Row::new(name, entries)
    };
    Suite {
        name: "build",
        columns: &[
            ("50 functions", Time("50")),
            ("500 functions", Time("500")),
            ("500 unmarked", Time("unmarked")),
            ("500 / 50", Ratio("500", "50")),
            ("500 / unmarked", Ratio("500", "unmarked")),
        ],
        rows: vec![
            row("marked", ""),
            row("marked, with a gradient", "#[autodiff(Reverse, wrt(x))]"),
        ],
    }
}

/// The `declaration` goes on the last function.
fn source(count: usize, mark: &str, declaration: &str) -> String {
    let mut source = format!("pub use autodiff_runtime::prelude::*;\n{mark}\npub mod chain {{\n");
    source += "pub fn link0(x: &[f64], scale: f64) -> f64 { scale * x[0] }\n";
    for i in 1..count {
        let (attribute, before) = (if i + 1 == count { declaration } else { "" }, i - 1);
        source += &format!(
            "{attribute}
            pub fn link{i}(x: &[f64], scale: f64) -> f64 {{
                let mut sum = 0.0;
                for value in x {{
                    sum += (value * scale).sin();
                }}
                link{before}(x, sum) * link{before}(x, scale + {i}.0)
            }}\n"
        );
    }
    source + "}\n"
}

/// A check of one source, in a scratch package whose dependencies are already built.
struct Check {
    package: PathBuf,
    source: String,
}

impl Check {
    fn new(source: String) -> Result<Self> {
        let package = scratch().join("build-cost");
        let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../autodiff-runtime");
        fs::create_dir_all(package.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'chain'\nedition = '2024'\n[workspace]\n[dependencies]\nautodiff-runtime.path = {runtime:?}\n"
        );
        fs::write(package.join("Cargo.toml"), manifest)?;
        Ok(Self { package, source })
    }
}

impl Subject for Check {
    fn time(&mut self, calls: u32) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..calls {
            fs::write(self.package.join("src/lib.rs"), &self.source)?;
            let mut cargo = Command::new(env!("CARGO"));
            cargo
                .args(["check", "--quiet"])
                .env("CARGO_INCREMENTAL", "0")
                .current_dir(&self.package);
            if !cargo.status()?.success() {
                return Err(format!("{cargo:?} failed").into());
            }
        }
        Ok(start.elapsed())
    }

    fn output(&mut self) -> Result<Vec<f64>> {
        self.time(1).map(|_| Vec::new())
    }

    fn peak_bytes(&mut self, _len: usize) -> Result<usize> {
        Err("the compiler's memory is not measured".into())
    }
}
