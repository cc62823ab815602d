//! A derivative is NaN or wrong, or panics, and the message leads to the line.

mod closures;
mod followed;
mod large;
mod not_finite;
mod panics;
mod wrong_slopes;

use autodiff_runtime::Error;

/// `file:line` of the one line that ends in the comment `// mark`.
#[macro_export]
macro_rules! marked {
    ($mark:literal) => {{
        let name = file!().rsplit(['/', '\\']).next().unwrap();
        let path = format!("{}/tests/diagnosis/{name}", env!("CARGO_MANIFEST_DIR"));
        let source = std::fs::read_to_string(path).unwrap();
        let is_it = |line: &str| line.ends_with(concat!("// ", $mark));
        format!(
            "{}:{}",
            file!(),
            1 + source.lines().position(is_it).unwrap()
        )
    }};
}

/// The check must fail, and say these things in this order. Gives the message.
#[track_caller]
fn says(outcome: Result<(), Error>, parts: &[&str]) -> String {
    let message = outcome.unwrap_err().to_string();
    let mut rest = message.as_str();
    for part in parts {
        let found = rest.split_once(part);
        rest = found
            .unwrap_or_else(|| panic!("no `{part}` in:\n{message}"))
            .1;
    }
    message
}
