//! Iterators of floats.

use super::Choices;

pub const SOURCES: Choices = &[
    (6, "#A.iter().copied()"),
    (2, "#A.to_vec().into_iter()"),
    (1, "[$k_f64, $k, $k].into_iter()"),
    (1, "#A.windows(2).map(|#1| #1[0] * #1[1])"),
    (1, "#A.chunks(n + 1).map(|#1| #1[#1.len() - 1])"),
    (1, "«open»(0..n + 1).map(|#1| draw(#1))"),
];

/// Adaptors that keep both the length and the back end.
pub const COUNTED_ADAPTORS: Choices = &[
    (4, "$p.map(|#1|«closure»«real #1» $u)"),
    (1, "$p.enumerate().map(|(#1, #2)|«closure»«int #1»«real #2» #2 * $u)"),
    (2, "$p.rev()"),
    (2, "$p.skip(#I % 4)"),
    (2, "$p.take(#I + 2)"),
    (1, "$p.step_by(n + 1)"),
    (3, "$p.zip($p).map(|(#1, #2)| #1 * #2)"),
];

pub const ADAPTORS: Choices = &[
    (3, "$i.map(|#1|«closure»«real #1» $u)"),
    (1, "$i.map({ let mut #1 = $e; move |#2| { #1 = 0.5 * #1 + #2; #1 } })"),
    (2, "$i.filter(|&#1|«closure»«real #1» $b)"),
    (1, "$i.filter_map(|#1|«closure»«real #1» $b.then(|| $u))"),
    (1, "$i.take_while(|#1| *#1 < 0.8)"),
    (1, "$i.skip_while(|#1| *#1 < 0.3)"),
    (1, "$i.scan($e, |#1, #2| { *#1 = 0.5 * *#1 + #2; Some(*#1) })"),
    (1, "$i.flat_map(|#1| [#1, #1.sin()]).take(9)"),
    (2, "$i.chain($i)"),
    (1, "$i.skip(#I % 4)"),
    (1, "$i.take(#I + 2)"),
    (1, "$i.step_by(2)"),
    (3, "$i.zip($p).map(|(#1, #2)| #1 * #2)"),
    (2, "«lifted»$i.zip($i).map(|(#1, #2)| #1 - #2)"),
    (1, "«lifted»$i.peekable()"),
];
