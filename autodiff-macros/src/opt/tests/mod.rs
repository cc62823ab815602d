//! Each pass on a small program, written as the IR is printed.
//!
//! A program may use the slices `x`, `y` and `d`, the floats `a` and `b`, and the integers `n` and
//! `k`. Adjoints go to `d`, which alone may round differently after a pass. A region
//! differentiates by `x`. Each [`case`] gives a result, and the edits that stop the pass.

mod cleaning;
mod finishing;
mod loops;
mod patterns;
pub mod read;

use crate::ir::interpret::{self, Number};
use crate::ir::{Mem, Op, Program, Var, verify};
use std::collections::HashMap;

/// A pass, and a program that it rewrites.
struct Case<T> {
    pass: fn(&mut Program) -> T,
    input: String,
}

#[must_use]
fn case<T>(pass: fn(&mut Program) -> T, input: &str) -> Case<T> {
    let input = input.into();
    Case { pass, input }
}

impl<T> Case<T> {
    /// The pass gives this text, where `..` stands for any, and the program computes what it did.
    #[track_caller]
    fn becomes(self, expected: &str) -> Self {
        let ([before, after], [was, is]) = self.apply(&self.input);
        assert_ne!(was, is, "the pass did nothing");
        assert!(fits(&is, expected), "the pass gave\n{is}");
        assert_same_results(&before, &after);
        self
    }

    /// With `new` in the place of `old` the precondition fails, and the pass changes nothing.
    #[track_caller]
    fn unless(self, old: &str, new: &str) -> Self {
        assert!(self.input.contains(old), "the input has no `{old}`");
        let (_, [was, is]) = self.apply(&self.input.replace(old, new));
        assert_eq!(was, is);
        self
    }

    #[track_caller]
    fn apply(&self, input: &str) -> ([Program; 2], [String; 2]) {
        let (before, names) = read::program(input);
        let mut after = before.clone();
        (self.pass)(&mut after);
        assert_eq!([verify(&before), verify(&after)], [Ok(()), Ok(())]);
        let outlines = [&before, &after].map(|it| outline(it, &names));
        ([before, after], outlines)
    }
}

fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once("..") else {
        return text == pattern;
    };
    let rest = text.strip_prefix(start);
    rest.is_some_and(|rest| (0..=rest.len()).any(|at| fits(&rest[at..], pattern)))
}

/// Compares values and tangents, for loops that are empty, short and long, and for `0 * inf`.
#[track_caller]
fn assert_same_results(before: &Program, after: &Program) {
    let sizes = [(0, 0), (1, 2), (19, 0), (19, 3), (19, 25), (520, 3)];
    let floats = [(0.7, -1.3), (-0.7, 1.3), (0.0, f64::INFINITY)];
    for ((n, k), (a, b)) in sizes.into_iter().flat_map(|it| floats.map(|ab| (it, ab))) {
        let [want, got] = [before, after].map(|program| {
            let mut arguments = HashMap::new();
            for (name, value) in [("a", a), ("b", b), ("n", n.into()), ("k", k.into())] {
                arguments.insert(name.into(), vec![Number::constant(value)]);
            }
            for (name, pace) in [("x", 1.0), ("y", 2.0), ("d", 3.0)] {
                let element = |at: i32| Number::new((pace * f64::from(at + 1)).sin(), [at.into()]);
                arguments.insert(name.into(), (0..n + 99).map(element).collect());
            }
            interpret::run(program, &mut arguments);
            arguments
        });
        for (name, tolerance) in [("x", 0.0), ("y", 0.0), ("d", 1e-9)] {
            let agree =
                |p: f64, q: f64| p == q || (p - q).abs() < tolerance || p.is_nan() && q.is_nan();
            for (at, (p, q)) in want[name].iter().zip(&got[name]).enumerate() {
                let is_same = agree(p.primal(), q.primal()) && agree(p.tangent(), q.tangent());
                assert!(is_same, "{name}[{at}] at n={n} k={k} a={a}: {p:?}, {q:?}");
            }
        }
    }
}

/// Splits text into names and the characters between them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let words = (text.as_bytes()).chunk_by(move |a, b| is_name(a) && is_name(b));
    words.map(|it| str::from_utf8(it).unwrap())
}

/// The program on one line, with the input's names. Other variables count up from `v0`, and a
/// second memory called `t` is `t'`.
fn outline(program: &Program, vars: &HashMap<String, Var>) -> String {
    let numbered = |(name, var): (&String, &Var)| (format!("v{}", var.0), name.clone());
    let mut names: HashMap<_, _> = vars.iter().map(numbered).collect();
    let mems = &program.symbols.mems;
    for (at, info) in mems.iter().enumerate() {
        let primes = "'".repeat(mems[..at].iter().filter(|it| it.name == info.name).count());
        let printed = program.symbols.name(Mem(at as u32));
        names.insert(printed, info.name.clone() + &primes);
    }
    let (text, named) = (nested(&program.to_string(), &names), names.len());
    let renamed = words(&text).map(|word| match word.strip_prefix('v').map(str::parse::<u32>) {
        Some(Ok(_)) => {
            let fresh = format!("v{}", names.len() - named);
            names.entry(word.into()).or_insert(fresh).clone()
        }
        _ => names.get(word).cloned().unwrap_or(word.into()),
    });
    let arguments = ["a", "b", "n", "k"].map(|it| format!("let {it} = {it}; "));
    (arguments.iter()).fold(renamed.collect(), |text: String, it| text.replace(it, ""))
}

/// Joins the lines, and writes an unnamed value in place if only the next statement uses it.
fn nested(text: &str, names: &HashMap<String, String>) -> String {
    let mut lines: Vec<(String, bool)> = Vec::new();
    for line in text.lines().map(str::trim) {
        let is_sign = |word| Op::INFIX.iter().any(|it| it.0 == word);
        let is_infix = line.starts_with("let ") && line.split(' ').any(is_sign);
        let mut line = match line.split_once(':').zip(line.split_once(" =")) {
            Some(((start, _), (_, value))) => format!("{start} ={value}"),
            None => line.into(),
        };
        while let Some((last, was_infix)) = lines.last()
            && let ["let", var, "=", value] = Vec::from_iter(last.splitn(4, ' '))[..]
            && !names.contains_key(var)
            && words(text).filter(|it| *it == var).count() == 2
            && words(&line).any(|it| it == var)
        {
            let mut value = value.replace(';', "");
            if is_infix && *was_infix {
                value = format!("({value})");
            }
            line = String::from_iter(words(&line).map(|it| if it == var { &value } else { it }));
            lines.pop();
        }
        lines.push((line, is_infix));
    }
    Vec::from_iter(lines.into_iter().map(|it| it.0)).join(" ")
}
