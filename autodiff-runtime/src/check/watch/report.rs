//! Chooses among the notes of a watched run, and puts them into words.

use super::notes::{Kind, Note, Operation};
use super::number::Watched;
use crate::scalar::Scalar;
use std::fmt::{self, Display};

/// A comparison this near to a tie changes within every step of the finite differences, or nearly.
const CLOSE: f64 = 1e-5;
/// One comparison that comes near to a tie this often is closing in on something.
const SEARCHES: usize = 4;
const MOST_TIES: usize = 3;

/// `output` is the number that the run gave. The labels are the input's and the output's.
pub fn causes(output: Watched<f64>, notes: &[Note], [input, result]: [&str; 2]) -> Vec<String> {
    let by_id = |id: Option<u32>| notes.get(id? as usize);
    if let Some(note) = by_id(output.bad_value().or(output.history.bad_slope)) {
        return vec![not_finite(note)];
    }
    let all = |kind| notes.iter().filter(move |note| note.kind == kind);
    let mut causes = Vec::from_iter(all(Kind::Detached).take(1).map(|note| {
        format!(
            "`detach` ends the derivative of a value that depends on `{input}`{}",
            note.backtrace
        )
    }));
    let nearest = all(Kind::NearTie).min_by(|a, b| a.number.total_cmp(&b.number));
    let search = all(Kind::NearTie).find(|note| note.count >= SEARCHES && note.number < CLOSE);
    let advice = "If this solves an equation, find the solution with `autodiff_runtime::implicit`";
    match (search, nearest) {
        (_, Some(nearest)) if !output.is_active() && causes.is_empty() => {
            let Note { operation, backtrace, .. } = search.unwrap_or(nearest);
            causes.push(format!(
                "`{result}` depends on `{input}` only through comparisons and rounding, which have no slope, such as {operation}. {advice}{backtrace}"
            ));
        }
        (Some(Note { operation, backtrace, .. }), _) => causes.push(format!(
            "`{result}` may depend on `{input}` through a search, whose comparisons have no slope: it closes in on {operation}. {advice}{backtrace}"
        )),
        (None, Some(Note { operation, backtrace, number, .. })) if *number < CLOSE => causes.push(format!(
            "{operation} nearly ties, so the differences cross to its other side: check at a point further from it{backtrace}"
        )),
        _ => {}
    }
    causes.extend(all(Kind::Tie).take(MOST_TIES).map(|Note { operation, backtrace, .. }| {
        format!("{operation} ties exactly, and the derivative sees only the side that was taken{backtrace}")
    }));
    causes.extend(by_id(output.history.rule).map(|Note { operation, backtrace, .. }| {
        format!("the derivative comes through the rule of {operation}: test it with `check_rule!`{backtrace}")
    }));
    causes
}

fn not_finite(
    Note {
        kind,
        operation,
        number,
        backtrace,
        ..
    }: &Note,
) -> String {
    let what = match kind {
        _ if operation.operands.iter().any(|it| !it.is_finite()) => {
            format!("{operation} is given an input or a constant that is not finite")
        }
        Kind::Value => format!("{operation} is {number:?}"),
        Kind::Overflow => format!("the derivative grows to {number:?} in {operation}"),
        _ => format!("the slope of {operation} is {number:?}"),
    };
    format!("{what}{backtrace}")
}

impl Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name;
        match self.operands[..] {
            [x] if name == "as" => write!(f, "`{x:?} as _`"),
            [x] => write!(f, "`{name}({x:?})`"),
            [a, b] if name.starts_with(char::is_alphabetic) => write!(f, "`{name}({a:?}, {b:?})`"),
            [a, b] => write!(f, "`{a:?} {name} {b:?}`"),
            _ => write!(f, "`{name}`"),
        }
    }
}
