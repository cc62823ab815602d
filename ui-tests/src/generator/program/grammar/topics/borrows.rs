//! Structs that borrow.

use super::Topic;

pub const TOPIC: Topic = Topic {
    // A `Window`, which reads a slice, and a `Cursor`, which writes to one.
    letters: &[('w', "window", false), ('c', "cursor", true)],
    summaries: &[("window", "#.at(1)")],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_of(&Window { data: #2, gain: #3 }, n) }¶fn #1_of(#4: &Window<'_>, n: usize) -> f64 {«window #4»«slice #4.data»«real #4.gain»«int n»«return f» $S $u }«pure #1»"),
        (1, "fn #1(#2: &mut [f64], #3: &[f64], #4: f64, n: usize) { #1_to(&mut Cursor { out: #2, at: n }, #3, #4, n) }¶fn #1_to(#5: &mut Cursor, #6: &[f64], #7: f64, n: usize) {«mut cursor #5»«slice #6»«real #7»«int n» $S #5.put(#7.sin()); }«writer #1»"),
    ],
    statements: &[
        (3, "let #1 = Window { gain: $e, data: &#A[..] };«freeze #A»«window #1» $S"),
        (2, "let #1 = if $b { Window::over(&#A[..]) } else { Window { gain: $e, data: &#B[..3] } };«freeze #A»«freeze #B»«window #1»«slice #1.data» $S"),
        (1, "let mut #1 = Window::over(&#A[..]);«freeze #A»«freeze #B» for #2 in 0..n {«repeat»«int #2»«window #1» #1 = Window { gain: $u, data: if $b { &#B[..] } else { #1.tail() } }; }«window #1» "),
        (1, "{«freeze #A» let #1: Vec<Window> = #A.windows(3).take(4).map(Window::over).collect(); for #2 in &#1 {«loop #2»«window #2» $S} } "),
        (4, "{«hide #M» let mut #1 = Cursor { out: &mut #M[..], at: #I };«mut cursor #1» #1.put($k); $S} "),
        (1, "let mut #1 = vec![$e; 4]; { let mut #2 = Cursor { out: &mut #1, at: 0 };«mut cursor #2» $S}«mut slice #1» "),
        (2, "{«hide #V»«freeze #A» let mut #1 = Ledger { total: &mut #V, source: Window::over(&#A[..]) }; for #2 in 0..n + 1 {«loop #2»«int #2» #1.book(#2, $u); $S} } "),
        (1, "{«freeze #A» for #1 in (Steps { rest: &#A[..], last: $e }).take(5) {«loop #1»«real #1» $S} } "),
        (4, "let #1 = #w.tail();«slice #1» "),
        (4, "let #1 = Window { gain: $u, ..#w.clone() };«window #1» "),
        (6, "{«hide #c» let #1 = #c.slot();«mut real (*#1)» *#1 *= $u; $S} "),
        (6, "{«hide #c» let Cursor { out: #1, .. } = #c.shorter();«mut slice #1» $S} "),
    ],
    simple_statements: &[(3, "#c.put(«hide #c»$u); "), (1, "#c.at += 1; "), (1, "#c.out[$j] -= $u; "), (1, "#V += #w.at(#I).sin(); ")],
    expressions: &[
        (1, "(Window { gain: $e, data: &#A[..] }).at(#I)"),
        (1, "(0.2 * (Steps { rest: &#A[..], last: $e }).sum::<f64>())"),
        (1, "(*larger(&$e, &@A))"),
        (6, "(#w.at(#I) * $e)"),
        (4, "(0.2 * #w.scaled().map(|#1|«closure»«real #1» $u).sum::<f64>())"),
    ],
    leaves: &[(2, "#w.at(#I)"), (1, "#w.gain"), (2, "#c.out[$j]")],
    conditions: &[(1, "(#c.at % 2 == 0)")],
    fixed_items: &[
        ("larger", "fn larger<'a>(a: &'a f64, b: &'a f64) -> &'a f64 { if a > b { a } else { b } }"),
        ("Steps", "struct Steps<'a> { rest: &'a [f64], last: f64 }"),
        (
            "Steps",
            "impl Iterator for Steps<'_> {
                type Item = f64;
                fn next(&mut self) -> Option<f64> { let (first, rest) = self.rest.split_first()?; self.rest = rest; Some(first * std::mem::replace(&mut self.last, *first)) }
            }",
        ),
        ("Ledger", "struct Ledger<'a, 'b> { total: &'a mut f64, source: Window<'b> }"),
        ("Ledger", "impl Ledger<'_, '_> { fn book(&mut self, k: usize, t: f64) { *self.total = 0.5 * *self.total + t * self.source.at(k); } }"),
        ("Cursor", "struct Cursor<'a> { out: &'a mut [f64], at: usize }"),
        (
            "Cursor",
            "impl<'a> Cursor<'a> {
                fn slot(&mut self) -> &mut f64 { &mut self.out[self.at % self.out.len()] }
                fn put(&mut self, t: f64) { let slot = self.slot(); *slot = 0.5 * *slot + t; self.at += 1; }
                fn shorter(&mut self) -> Cursor<'_> { Cursor { out: &mut self.out[..3], at: 0 } }
            }",
        ),
        ("Window", "#[derive(Clone, Copy)] struct Window<'a> { data: &'a [f64], gain: f64 }"),
        (
            "Window",
            "impl<'a> Window<'a> {
                fn over(data: &'a [f64]) -> Self { Self { data, gain: data[0].cos() } }
                fn at(&self, k: usize) -> f64 { self.gain * self.data[k % self.data.len()] }
                fn tail(&self) -> &'a [f64] { &self.data[self.data.len() - 3..] }
                fn scaled(&self) -> impl Iterator<Item = f64> + '_ { self.data.iter().map(|t| t * self.gain) }
            }",
        ),
    ],
};
