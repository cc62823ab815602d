//! Closures as arguments, in fields, and chosen while the program runs.

use super::{EMPTY, Topic};

pub const TOPIC: Topic = Topic {
    // Helpers that take an `impl Fn`, a `&dyn Fn` and a `&mut impl FnMut`.
    letters: &[('a', "applier", false), ('d', "dispatcher", false), ('v', "visitor", false)],
    helpers: &[
        (1, "fn #1(#2: impl Fn(f64) -> f64, #3: &[f64], n: usize) -> f64 {«function #2»«slice #3»«int n»«return f» $S #2(#2($e).sin()) }«applier #1»"),
        (1, "fn #1(#2: &dyn Fn(f64) -> f64, #3: &[f64], n: usize) -> f64 {«function #2»«slice #3»«int n»«return f» $S #2($e) * $u }«dispatcher #1»"),
        (1, "fn #1<G: FnMut(f64) -> f64>(#2: &mut G, #3: &[f64], n: usize) -> f64 {«mut counter (*#2)»«slice #3»«int n»«return f» #2(#3[0]); $S #2(#3[1]) }«visitor #1»"),
    ],
    statements: &[
        (2, "let #1: Box<dyn Fn(f64) -> f64> = Box::new(move |#2|«closure»«moving»«real #2» $u);«function #1» $S"),
        (2, "let #1: fn(f64) -> f64 = match #I % 3 { 0 => f64::sin, 1 => |#2| #2 / (1.0 + #2 * #2), _ => softened };«function #1» $S"),
        (1, "let #1 = if $b { |#2: f64| #2.cos() } else { |#2: f64| 0.5 * #2 };«function #1» $S"),
        (2, "let #1 = (|#2: f64|«closure»«lasting»«real #2» $u); let #3 = wave_of($e); let #4: &dyn Fn(f64) -> f64 = if $b { &#1 } else { &#3 };«function #4» $S"),
        (2, "let #1: Box<dyn Fn(f64) -> f64> = if $b { Box::new(move |#2|«closure»«moving»«real #2» $u) } else { Box::new(wave_of($e)) };«function #1» $S"),
        (1, "let #1 = response_of(#I, $e);«function #1» $S"),
        (1, "let mut #1: Box<dyn FnMut(f64) -> f64> = if $b { Box::new(tally_from($e)) } else { Box::new(f64::cos) };«mut counter #1» $S"),
        (1, "let #1: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(wave_of($e)), Box::new(move |#2|«closure»«moving»«real #2» $u)]; for #3 in &#1 {«loop #3»«function #3» #V = #3(#V); $S} "),
        (1, "let #1 = composed(wave_of($e), move |#2|«closure»«moving»«real #2» $u);«function #1» $S"),
        (1, "let #1 = Scaled { by: $e, inner: (move |#2: f64|«closure»«moving»«real #2» $u) }; let #3 = #1.call($e);«real #3»«function (#1.inner)» "),
        (2, "each_pair(«freeze #A»&#A[..3], |#1, #2| {«closure»«int #1»«real #2» $S}); "),
        (1, "in_place(«hide #M»&mut #M[..], |#1| {«closure»«mut real (*#1)» *#1 *= $u; $S}); "),
        (8, "let #1 = #v(«repeat»«freeze #A»&mut |#2: f64| {«closure»«real #2» #V = 0.5 * #V + #2.sin(); $S $u }, &#A[..], n);«real #1» "),
    ],
    simple_statements: &[(1, "#V = #C(#V).sin(); ")],
    expressions: &[
        (10, "#a(«repeat»|#1|«closure»«real #1» $u, &#A[..], n)"),
        (4, "#a(«repeat»&#C, &#A[..], n)"),
        (3, "#a(«repeat»if $b { f64::sin } else { softened }, &#A[..], n)"),
        (10, "#d(«repeat»&|#1|«closure»«real #1» $u, &#A[..], n)"),
        (4, "#d(«repeat»&#C, &#A[..], n)"),
        (6, "#v(«repeat»&mut tally_from($e), &#A[..], n)"),
        (4, "(0.2 * #A.iter().copied().map(&#C).sum::<f64>())"),
        (1, "«lifted»([f64::sin, f64::tanh, softened] as [fn(f64) -> f64; 3])[$j]($e)"),
        (1, "response_of(#I, $e)($e)"),
        (1, "midpoints($u, n + 1, |#1|«closure»«real #1» $e)"),
    ],
    leaves: &[(1, "#C(@A)")],
    fixed_items: &[
        ("response_of", "fn response_of(k: usize, a: f64) -> Box<dyn Fn(f64) -> f64> { match k % 3 { 0 => Box::new(move |t| a * t.sin()), 1 => Box::new(move |t| (a - t).tanh()), _ => Box::new(softened) } }"),
        ("softened", "fn softened(t: f64) -> f64 { t / (1.0 + t * t).sqrt() }"),
        ("composed", "fn composed(g: impl Fn(f64) -> f64, h: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 { move |t| g(h(t)) }"),
        ("each_pair", "fn each_pair(v: &[f64], mut g: impl FnMut(usize, f64)) { for (k, w) in v.windows(2).enumerate() { g(k, w[0] * w[1]); } }"),
        ("in_place", "fn in_place<G>(v: &mut [f64], g: G) where G: FnMut(&mut f64) { v.iter_mut().take(4).for_each(g) }"),
        ("midpoints", "fn midpoints(to: f64, k: usize, g: impl Fn(f64) -> f64) -> f64 { let h = to / k as f64; (0..k).map(|i| h * g(h * (i as f64 + 0.5))).sum() }"),
        ("Scaled", "struct Scaled<G> { by: f64, inner: G }"),
        ("Scaled", "impl<G: Fn(f64) -> f64> Scaled<G> { fn call(&self, t: f64) -> f64 { self.by * (self.inner)(t) } }"),
    ],
    ..EMPTY
};
