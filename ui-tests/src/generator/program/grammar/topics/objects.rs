//! `Box` and trait objects.

use super::{EMPTY, Topic};

pub const TOPIC: Topic = Topic {
    // A `Box<dyn Curve>`, a `Vec` of them that is never empty, and a `&dyn Curve`.
    letters: &[('b', "boxed", true), ('v', "boxes", true), ('o', "object", false)],
    summaries: &[("boxed", "#.at(0.3, c, n)"), ("boxes", "#[n % #.len()].at(0.3, c, n)"), ("object", "#.at(0.3, c, n)")],
    helpers: &[
        (2, "#[derive(Clone, Copy)] struct T_#1 { a: f64 }¶impl Curve for T_#1 { fn at(&self, #2: f64, #3: &[f64], n: usize) -> f64 {«slice #3»«real #2»«real self.a»«int n»«return f» $S self.a.sin() * $u } fn shift(&mut self, #4: f64) { self.a = 0.5 * self.a + #4; } }«curve T_#1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_on(&*curve_of(n, #3), #2, n) }¶fn #1_on(#4: &dyn Curve, #5: &[f64], n: usize) -> f64 {«object #4»«slice #5»«int n»«return f» $S #4.at($u, #5, n) }«pure #1»"),
    ],
    statements: &[
        (1, "let mut #1 = Box::new($e);«mut real (*#1)» "),
        (1, "let mut #1 = Box::new(Pair { a: $e, b: $e });«mut real #1.a»«mut real #1.b» "),
        (1, "let mut #1: Box<[f64]> = #A.to_vec().into_boxed_slice();«mut slice #1» "),
        (1, "let mut #1 = Box::new([$e, $k, $e]);«mut slice #1» "),
        (3, "let mut #1 = curve_of(#I, $e);«mut boxed #1» $S"),
        (3, "let mut #1: Box<dyn Curve> = if $b { Box::new(#U { a: $e }) } else { Box::new(Flat) };«mut boxed #1» $S"),
        (2, "let mut #1: Vec<Box<dyn Curve>> = (0..3).map(|#2|«closure»«int #2» curve_of(#2 + n, $e)).collect();«mut boxes #1» $S"),
        (3, "let mut #1: Vec<Box<dyn Curve>> = vec![Box::new(#U { a: $e }), Box::new(Summed(#U { a: $k }, Ripple($e)))];«mut boxes #1» $S"),
        (3, "let (#1, #2) = (Ripple($e), Knots { at: #A.to_vec() }); let #3: &dyn Curve = if $b { &#1 } else { &#2 };«object #3» $S"),
        (1, "let (mut #1, mut #2) = (Ripple($e), Ripple($e)); let #3: &mut dyn Curve = if $b { &mut #1 } else { &mut #2 }; #3.shift($u);«real #1.0»«mut real #2.0» "),
        (1, "let #1 = Ripple($e); for #2 in [&#1 as &dyn Curve, &Flat] {«loop #2»«object #2» $S} "),
        (6, "for #1 in &mut #v {«loop #1»«hide #v»«mut boxed (*#1)» #1.shift($u); $S} "),
        (6, "for #1 in #v.iter() {«loop #1»«hide #v»«object #1» #V = #1.at(#V, &#A[..], n).sin(); $S} "),
        (3, "let mut #1: Box<dyn Curve> = Box::new(Damped { inner: std::mem::replace(&mut #b, Box::new(Flat)), by: $u });«mut boxed #1» "),
    ],
    simple_statements: &[
        (3, "#b.shift(«hide #b»$u); "),
        (2, "#b = curve_of(#I, $u); "),
        (2, "if #v.len() < 5 { #v.push(Box::new(Ripple($u))); } "),
        (1, "#v[0].shift(«hide #v»$u); "),
        (1, "#v.reverse(); "),
        (1, "std::mem::swap(&mut #b, &mut #v[0]); "),
    ],
    expressions: &[
        (1, "(*Box::new($e))"),
        (1, "curve_of(#I, $e).twice($e, &#A[..], n)"),
        (2, "(&#U { a: $e } as &dyn Curve).twice(«repeat»$e, &#A[..], n)"),
        (4, "#Y::<dyn Curve, _>(«repeat»&#U { a: $e }, f64::sin, &#A[..], n)"),
        (6, "#b.at(«repeat»$e, &#A[..], n)"),
        (6, "#o.twice(«repeat»$e, &#A[..], n)"),
        (6, "(0.3 * #v.iter().map(|#1|«closure» #1.at($u, &#A[..], n)).sum::<f64>())"),
    ],
    leaves: &[(1, "#b.at($k, &#A[..], n)"), (1, "#o.at($k, &#A[..], n)")],
    fixed_items: &[
        ("curve_of", "fn curve_of(k: usize, a: f64) -> Box<dyn Curve> { match k % 3 { 0 => Box::new(Ripple(a)), 1 => Box::new(Knots { at: vec![a, 0.4, a.cos()] }), _ => Box::new(Flat) } }"),
        ("Damped", "struct Damped { inner: Box<dyn Curve>, by: f64 }"),
        ("Damped", "impl Curve for Damped { fn at(&self, t: f64, v: &[f64], n: usize) -> f64 { self.by * self.inner.at(t, v, n) } fn shift(&mut self, by: f64) { self.inner.shift(by * self.by) } }"),
        ("Flat", "struct Flat;"),
        ("Flat", "impl Curve for Flat { fn at(&self, t: f64, _: &[f64], _: usize) -> f64 { 0.5 * t } fn shift(&mut self, _: f64) {} fn twice(&self, t: f64, v: &[f64], _: usize) -> f64 { t * v[1] } }"),
        ("Ripple", "struct Ripple(f64);"),
        ("Ripple", "impl Curve for Ripple { fn at(&self, t: f64, v: &[f64], n: usize) -> f64 { (self.0 * t + v[n % 3]).sin() } fn shift(&mut self, by: f64) { self.0 = 0.5 * self.0 + by; } }"),
        ("Knots", "struct Knots { at: Vec<f64> }"),
        (
            "Knots",
            "impl Curve for Knots {
                fn at(&self, t: f64, v: &[f64], _: usize) -> f64 { 0.2 * self.at.iter().zip(v).map(|(a, b)| (a - t).cos() * b).sum::<f64>() }
                fn shift(&mut self, by: f64) { if self.at.len() < 5 { self.at.push(by) } else { self.at[0] = by } }
            }",
        ),
    ],
    ..EMPTY
};
