//! Holds the engine and the size of each derivative in a suite against the suite's `engines.txt`.
//!
//! After a deliberate change, run the suite with `ENGINES=overwrite` and read the difference.

use std::collections::BTreeMap;
use std::path::Path;

/// Makes the test. It stands in the `main.rs` of a suite.
#[macro_export]
macro_rules! engines_are_as_recorded {
    () => {
        #[test]
        fn engines_are_as_recorded() {
            $crate::ledger::check(env!("CARGO_CRATE_NAME"));
        }
    };
}

/// A derivative may grow by this factor before it has to be recorded again.
const TOLERATED_GROWTH: f64 = 1.25;

/// The engine and the number of tokens, by file, name, and rank among those of that name.
type Entries<'a> = BTreeMap<(&'a str, &'a str, usize), (&'a str, f64)>;

pub fn check(suite: &str) {
    let built = Path::new(env!("AUTODIFF_LEDGER")).join(format!("{suite}.txt"));
    let built = std::fs::read_to_string(built).expect("the macro writes the ledger");
    let recorded = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/{suite}/engines.txt"));
    let built = built
        .replace('\\', "/")
        .replace(&format!("ui-tests/tests/{suite}/"), "");
    let built = entries(&built);
    if std::env::var_os("ENGINES").is_some_and(|it| it == "overwrite") {
        let lines = (built.iter())
            .map(|((file, name, _), (engine, size))| format!("{file} {name} {engine} {size}\n"));
        std::fs::write(&recorded, String::from_iter(lines)).expect("the record can be written");
    }
    let recorded = std::fs::read_to_string(recorded).unwrap_or_default();
    let differences = differences(&entries(&recorded), &built);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn entries(text: &str) -> Entries<'_> {
    let mut entries = Entries::new();
    for line in text.lines() {
        let [file, name, engine, size] = Vec::from_iter(line.split(' '))[..] else {
            panic!("`{line}` is no entry");
        };
        let rank = entries
            .range((file, name, 0)..(file, name, usize::MAX))
            .count();
        entries.insert((file, name, rank), (engine, size.parse().expect("a size")));
    }
    entries
}

fn differences(recorded: &Entries, built: &Entries) -> Vec<String> {
    let gone = recorded.keys().filter(|key| !built.contains_key(key));
    let changed = built
        .iter()
        .filter_map(|(key, now)| match recorded.get(key) {
            Some(then) if then.0 == now.0 && now.1 <= then.1 * TOLERATED_GROWTH => None,
            then => Some(format!("{key:?} was {then:?} and is {now:?}")),
        });
    gone.map(|key| format!("{key:?} is gone"))
        .chain(changed)
        .collect()
}

#[test]
fn a_fall_to_the_tape_and_a_growth_are_differences() {
    let recorded = entries("a.rs d_f compiled 100\na.rs d_f compiled 100");
    let count = |built| differences(&recorded, &entries(built)).len();
    assert_eq!(count("a.rs d_f compiled 120\na.rs d_f compiled 50"), 0);
    assert_eq!(count("a.rs d_f compiled 100\na.rs d_f lifted 100"), 1);
    assert_eq!(count("a.rs d_f compiled 130"), 2);
}
