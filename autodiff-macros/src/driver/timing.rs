//! Times the stages of the compiler. With `AUTODIFF_LEDGER=folder`, the totals go to `folder/CRATE.times`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

thread_local! {
    static TOTALS: RefCell<BTreeMap<&'static str, Duration>> = RefCell::default();
    /// For each stage that is under way, the time that the stages inside it have taken.
    static OPEN: RefCell<Vec<Duration>> = RefCell::default();
}

/// Counts the time of `work` for this stage, apart from that of the stages inside it.
pub fn stage<T>(name: &'static str, work: impl FnOnce() -> T) -> T {
    OPEN.with_borrow_mut(|open| open.push(Duration::ZERO));
    let start = Instant::now();
    let (result, whole) = (work(), start.elapsed());
    let (inner, is_outermost) = OPEN.with_borrow_mut(|open| {
        let inner = open.pop().unwrap_or_default();
        if let Some(outer) = open.last_mut() {
            *outer += whole;
        }
        (inner, open.is_empty())
    });
    TOTALS.with_borrow_mut(|totals| {
        *totals.entry(name).or_default() += whole.saturating_sub(inner);
        if let Some(file) = super::expand::ledger::file("times").filter(|_| is_outermost) {
            let line = |(name, time): (_, &Duration)| format!("{name} {} ms\n", time.as_millis());
            let _ = std::fs::write(file, String::from_iter(totals.iter().map(line)));
        }
    });
    result
}
