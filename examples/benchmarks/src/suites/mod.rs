//! What is measured: a suite to a table.

mod build_cost;
pub mod evals;
mod growth;
#[cfg(feature = "kernels")]
mod kernels;
mod library;
mod modes;
#[cfg(feature = "peers")]
mod peers;
mod sparse;

use crate::subject::Entry;
use crate::table::Column;

/// One table.
pub struct Suite {
    pub name: &'static str,
    pub columns: &'static [(&'static str, Column)],
    pub rows: Vec<Row>,
}

/// Entries that are timed in turns, so that their ratios hold on a busy machine.
pub struct Row {
    pub name: String,
    pub entries: Vec<Entry>,
}

impl Suite {
    /// The name that filters match.
    pub fn path(&self, row: &Row) -> String {
        format!("{}/{}", self.name, row.name)
    }
}

impl Row {
    fn new(name: impl Into<String>, entries: impl IntoIterator<Item = Entry>) -> Self {
        Self {
            name: name.into(),
            entries: entries.into_iter().collect(),
        }
    }
}

pub fn all() -> Vec<Suite> {
    vec![
        evals::suite(),
        modes::suite(),
        growth::suite(),
        library::rule_suite(),
        library::checkpoint_suite(),
        sparse::suite(),
        #[cfg(feature = "kernels")]
        kernels::suite(),
        #[cfg(feature = "peers")]
        peers::reverse_suite(),
        #[cfg(feature = "peers")]
        peers::forward_suite(),
        build_cost::suite(),
    ]
}
