//! What can go wrong with a derivative that returns a `Result`.

use std::fmt::{self, Display};

/// Why a recording, a plan, a check or a solver could not give its answer.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A second derivative was asked of a rule that gives only first ones.
    HvpNotSupported {
        /// The function, or the type that implements [`ReverseRule`](crate::ReverseRule).
        rule: &'static str,
    },
    /// A direction does not have as many numbers as the point.
    #[non_exhaustive]
    WrongLength {
        /// The count of numbers in the point.
        expected: usize,
        /// The count of numbers in the direction.
        found: usize,
    },
    /// A rule takes its tape by value, and has used it already.
    #[non_exhaustive]
    TapeConsumed {
        /// The rule.
        rule: &'static str,
        /// The tape's type.
        tape: &'static str,
    },
    /// No rule of a group differentiates all that its rules differentiate between them.
    #[non_exhaustive]
    NoAllActiveRule {
        /// The group's primal.
        function: &'static str,
        /// The parameters that one rule should cover.
        parameters: Vec<&'static str>,
    },
    /// A rule returns a value that is not the primal's.
    #[non_exhaustive]
    WrongValue {
        /// The rule.
        rule: &'static str,
        /// What it returned.
        found: f64,
        /// What the primal returned.
        expected: f64,
    },
    /// A check found two numbers that should agree and do not.
    #[non_exhaustive]
    Mismatch {
        /// The rule or derivative at fault.
        rule: &'static str,
        /// What it was held against, such as finite differences or another rule.
        against: String,
        /// The input element, such as `x[2]`.
        input: String,
        /// The output element, such as `result[0]`.
        output: String,
        /// What the rule gave.
        found: f64,
        /// What it should have given.
        expected: f64,
        /// What in the function may explain it, each with its file and line.
        causes: Box<[String]>,
    },
    /// A check found a value that is not finite, or a derivative where the function has none.
    #[non_exhaustive]
    NotFinite {
        /// The derivative that was checked.
        derivative: &'static str,
        /// The input element, such as `x[2]`. It is absent where the function's own value is at fault.
        input: Option<String>,
        /// The output element, such as `result[0]`.
        output: String,
        /// The infinity or the NaN.
        value: f64,
        /// The operation that made it so, with its file and line.
        causes: Box<[String]>,
    },
    /// A check cannot read or set the floats of an active argument or result.
    #[non_exhaustive]
    OutOfReach {
        /// The derivative that was checked.
        derivative: &'static str,
        /// The parameter, or `result`.
        part: &'static str,
    },
    /// A solver of [`implicit`](crate::implicit) found no solution.
    #[non_exhaustive]
    NotConverged {
        /// How far from zero the equations were where it stopped.
        residual: f64,
    },
    /// What a sparse plan was given, or what its closure gave, is not shaped as it was at the start.
    #[non_exhaustive]
    WrongShape {
        /// Such as `point` or `result`.
        what: &'static str,
        /// How it differs.
        difference: String,
    },
    /// A point needs an entry that the pattern of a sparse plan lacks.
    #[non_exhaustive]
    StalePattern {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
    },
    /// A rule has left an entry out of its [`pattern`](crate::ReverseRule::pattern).
    #[non_exhaustive]
    WrongPattern {
        /// The first rule that stated a pattern.
        rule: &'static str,
        /// A row of the plan's matrix that would be wrong.
        row: usize,
    },
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::WrongShape { what, difference } => write!(
                f,
                "the {what} has {difference}: keep the shape that the plan was made for, or make a new plan"
            ),
            Error::StalePattern { row, column } => write!(
                f,
                "this point needs the entry ({row}, {column}), which the pattern lacks: make a new plan here, or `cover` this point"
            ),
            Error::WrongPattern { rule, row } => write!(
                f,
                "row {row} needs an entry that the `pattern` of `{rule}`, or of a later rule, leaves out: list every input that an output may depend on"
            ),
            Error::OutOfReach { derivative, part } => write!(
                f,
                "`{derivative}` cannot be checked, because the floats of `{part}` are out of reach: put `#[autodiff]` on its type, or check a closure that takes and returns plain floats"
            ),
            Error::NotConverged { residual } => write!(
                f,
                "the solver stopped with a residual of {residual:e}: check that there is a solution, and start nearer to it"
            ),
            Error::HvpNotSupported { rule } => write!(
                f,
                "`{rule}` has no derivative of this order: put a bare `#[autodiff]` on the primal and its rules, or, for second order, implement all of `ReverseRule` for its tape"
            ),
            Error::WrongLength { expected, found } => write!(
                f,
                "the direction has {found} numbers, but the point has {expected}"
            ),
            Error::TapeConsumed { rule, tape } => write!(
                f,
                "`{rule}` consumes its tape, so it serves one use, and this is the second: take `&{tape}` instead"
            ),
            Error::NoAllActiveRule {
                function,
                parameters,
            } => write!(
                f,
                "`{function}` has no all-active rule: write one under `#[autodiff(Reverse, wrt({}))]`",
                parameters.join(", ")
            ),
            Error::WrongValue {
                rule,
                found,
                expected,
            } => write!(
                f,
                "`{rule}` returns the value {found:?} where its primal returns {expected:?}"
            ),
            Error::Mismatch {
                rule,
                against,
                input,
                output,
                found,
                expected,
                ..
            } => write!(
                f,
                "`{rule}` disagrees with {against}: for the derivative of `{output}` by `{input}` it gives {found:?}, not {expected:?}"
            ),
            Error::NotFinite {
                derivative,
                input,
                output,
                value,
                ..
            } => match input {
                Some(input) => write!(
                    f,
                    "`{derivative}` gives {value:?} for the derivative of `{output}` by `{input}`"
                ),
                None => write!(
                    f,
                    "`{derivative}` cannot be checked, because `{output}` is {value:?}"
                ),
            },
        }?;
        match self {
            Error::Mismatch { causes, .. } | Error::NotFinite { causes, .. } => {
                causes.iter().try_for_each(|cause| write!(f, "\n  {cause}"))
            }
            _ => Ok(()),
        }
    }
}

/// The message, because that is what `unwrap` should show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
