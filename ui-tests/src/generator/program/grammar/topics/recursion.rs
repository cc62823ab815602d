//! Recursion that writes, allocates, and walks boxed trees.

use super::{EMPTY, Topic};

pub const TOPIC: Topic = Topic {
    // A `Term`, a `Link`, and a helper that returns a `Vec` of at least three.
    letters: &[('t', "term", true), ('l', "link", true), ('g', "grower", false)],
    summaries: &[("term", "#.value(0.3)"), ("link", "#.total()")],
    helpers: &[
        (2, "fn #1(#2: &[f64], #3: f64, n: usize) -> Vec<f64> {«slice #2»«real #3»«int n» if n == 0 { return vec![$e, #3, $k]; } let mut #4 = #1(#2, $u, n - 1); {«mut slice #4» $S} #4.push($u); #4 }«grower #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 {«slice #2»«real #3»«int n» if #2.len() < 6 { return $u; } let (#4, #5) = #2.split_at(#2.len() / 2); #1(#4, $u, n) * #1(#5, #3, n).cos() }«pure #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 {«slice #2»«real #3»«int n» if n == 0 { $u } else { #1_back(#2, $u, n - 1) * $u } }¶fn #1_back(#4: &[f64], #5: f64, n: usize) -> f64 {«slice #4»«real #5»«int n»«return f» $S #1(#4, $u, n) + $u }«pure #1»"),
        (2, "fn #1(#2: &mut [f64], #3: &[f64], #4: f64, n: usize) {«slice #3»«mut slice #2»«real #4»«int n» @2 *= $u; if n > 0 { let #5 = $u; #1(#2, #3, #5, n - 1); } $S}«writer #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_on(&Term::over(#2, n), #2, #3, n) }¶fn #1_on(#4: &Term, #5: &[f64], #6: f64, n: usize) -> f64 {«slice #5»«real #6»«int n» match #4 { Term::Sum(#7, #8) => #1_on(#7, #5, $u, n) * #1_on(#8, #5, #6, n), #9 => #9.value($u).sin() } }«pure #1»"),
    ],
    statements: &[
        (8, "let mut #1 = #g(«repeat»&#A[..], $e, n);«mut slice #1» "),
        (2, "let mut #1 = Term::over(&#A[..], #I % 3);«mut term #1» $S"),
        (2, "let mut #1 = Term::Input; for #2 in 0..n + 1 {«repeat»«int #2» #1 = if $b { Term::Sine(Box::new(#1), $u) } else { Term::Sum(Box::new(Term::Number($e)), Box::new(#1)) }; }«mut term #1» $S"),
        (2, "let mut #1 = Link { value: $e, next: None }; for &#2 in &#A[..3] {«repeat»«real #2» #1.insert($u); }«mut link #1» $S"),
        (1, "let mut #1 = merged(&#A[..]);«mut slice #1» "),
        (1, "let mut #1 = vec![$k, $k, $k]; refine($e, $e, n % 3, &mut #1);«mut slice #1» "),
        (1, "butterfly(&mut #M[..]); "),
        (1, "let #1 = Branch::grown($e, n % 3).weight();«real #1» "),
        (4, "«lifted»let mut #1 = #t.slope();«mut term #1» "),
        (4, "if let Term::Sum(#1, _) | Term::Sine(#1, _) = &mut #t {«hide #t»«mut term (**#1)» $S} "),
        (4, "{«hide #l» let mut #1 = Some(&#l); while let Some(#2) = #1 { #1 = #2.next.as_deref();«loop #2»«real #2.value» $S} } "),
        (3, "if let Some(#1) = #l.next.take() { #l = *#1; } "),
    ],
    simple_statements: &[
        (2, "#t.scale(«hide #t»$u); "),
        (1, "«lifted»if #t.size() < 12 { #t = Term::Sine(Box::new(#t.clone()), $u); } "),
        (1, "#t = Term::Number(#t.value($u).sin()); "),
        (2, "if #l.count() < 8 { #l.insert(«hide #l»$u); } "),
        (1, "#l.value *= $u; "),
    ],
    expressions: &[
        (1, "power_of($u, #I % 7)"),
        (1, "Term::over(&#A[..], n % 3).value($e)"),
        (6, "#g(«repeat»&#A[..], $e, n).iter().fold($k_f64, |#1, #2| 0.5 * #1 + #2)"),
        (6, "#t.value($e)"),
    ],
    leaves: &[(1, "#t.value($k)"), (1, "#l.total()")],
    fixed_items: &[
        ("power_of", "fn power_of(t: f64, k: usize) -> f64 { match k { 0 => 1.0, _ if k % 2 == 0 => power_of(t * t, k / 2), _ => t * power_of(t, k - 1) } }"),
        ("refine", "fn refine(a: f64, b: f64, k: usize, out: &mut Vec<f64>) { let m = (a + b).sin(); if k > 0 { refine(a, m, k - 1, out); } out.push(m); if k > 0 { refine(m, b, k - 1, out); } }"),
        (
            "butterfly",
            "fn butterfly(v: &mut [f64]) {
                if v.len() < 2 { return; }
                let (low, high) = v.split_at_mut(v.len() / 2);
                butterfly(low);
                for (a, b) in low.iter_mut().zip(high.iter_mut()) { (*a, *b) = (0.6 * (*a + *b), *a * b.cos()); }
                butterfly(high);
            }",
        ),
        (
            "merged",
            "fn merged(v: &[f64]) -> Vec<f64> {
                if v.len() < 2 { return v.to_vec(); }
                let (a, b) = (merged(&v[..v.len() / 2]), merged(&v[v.len() / 2..]));
                let (mut out, mut i, mut j) = (Vec::new(), 0, 0);
                while i < a.len() && j < b.len() { if a[i] <= b[j] { out.push(a[i]); i += 1; } else { out.push(b[j]); j += 1; } }
                out.extend(&a[i..]);
                out.extend_from_slice(&b[j..]);
                out
            }",
        ),
        ("Branch", "struct Branch { length: f64, twigs: Vec<Branch> }"),
        (
            "Branch",
            "impl Branch {
                fn grown(t: f64, k: usize) -> Branch { Branch { length: t, twigs: (0..k).map(|i| Self::grown((t + i as f64).sin(), k - 1)).collect() } }
                fn weight(&self) -> f64 { self.length * (0.5 + self.twigs.iter().map(Branch::weight).sum::<f64>()) }
            }",
        ),
        ("Link", "struct Link { value: f64, next: Option<Box<Link>> }"),
        (
            "Link",
            "impl Link {
                fn insert(&mut self, value: f64) {
                    match &mut self.next { Some(next) if next.value < value => next.insert(value), _ => self.next = Some(Box::new(Link { value, next: self.next.take() })) }
                }
                fn count(&self) -> usize { 1 + self.next.as_ref().map_or(0, |it| it.count()) }
                fn total(&self) -> f64 { match &self.next { Some(next) => self.value + 0.6 * next.total(), None => self.value } }
            }",
        ),
        ("Term", "#[derive(Clone)] enum Term { Input, Number(f64), Sum(Box<Term>, Box<Term>), Sine(Box<Term>, f64) }"),
        (
            "Term",
            "impl Term {
                fn over(v: &[f64], k: usize) -> Term {
                    match k { 0 => Term::Sine(Box::new(Term::Input), v[0]), _ => Term::Sum(Box::new(Term::over(v, k - 1)), Box::new(Term::Number(v[k % 3]))) }
                }
                fn size(&self) -> usize { match self { Term::Sum(a, b) => 1 + a.size() + b.size(), Term::Sine(a, _) => 1 + a.size(), _ => 1 } }
                fn value(&self, t: f64) -> f64 {
                    match self { Term::Input => t, Term::Number(a) => *a, Term::Sum(a, b) => a.value(t) + 0.5 * b.value(t), Term::Sine(a, by) => by * a.value(t).sin() }
                }
                fn scale(&mut self, by: f64) {
                    match self { Term::Input => *self = Term::Number(by), Term::Number(a) => *a *= by.cos(), Term::Sum(a, b) => { a.scale(by); b.scale(-by) } Term::Sine(_, a) => *a = by }
                }
                fn slope(&self) -> Term {
                    match self { Term::Sum(a, b) => Term::Sum(Box::new(b.slope()), Box::new(a.slope())), Term::Sine(a, by) => Term::Sine(a.clone(), by * by), _ => Term::Input }
                }
            }",
        ),
    ],
    ..EMPTY
};
