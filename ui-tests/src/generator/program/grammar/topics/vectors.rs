//! Vectors that grow, nest and hold structs; sorting and searching.
//!
//! Sorts are stable, or leave no ties: equal values may have different derivatives.

use super::Topic;

pub const TOPIC: Topic = Topic {
    // A `Vec<f64>` of any length; a `Vec<Body>` and a `Vec<Vec<f64>>` that are never empty, though a row may be.
    letters: &[('l', "list", true), ('b', "bodies", true), ('r', "rows", true)],
    summaries: &[("list", "#.iter().fold(0.1, |m, t| 0.7 * m + t)"), ("bodies", "#.iter().fold(0.1, |m, it| 0.7 * m + it.moment())"), ("rows", "#.iter().flatten().fold(0.1, |m, t| 0.7 * m + t)")],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { let mut #4 = vec![#3]; #1_into(&mut #4, #2, n); #4.iter().sum::<f64>().sin() }¶fn #1_into(#5: &mut Vec<f64>, #6: &[f64], n: usize) {«mut list (*#5)»«slice #6»«int n» $S #5.push($u); }«pure #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_all(#2, #3, n).iter().map(Body::moment).sum::<f64>().sin() }¶fn #1_all(#4: &[f64], #5: f64, n: usize) -> Vec<Body> {«slice #4»«real #5»«int n» let mut #6 = vec![Body::new(n, #5)];«mut bodies #6» $S #6 }«pure #1»"),
    ],
    statements: &[
        (2, "let mut #1: Vec<f64> = Vec::new(); for &#2 in #A.iter().take(8) {«repeat»«real #2» if $b { #1.push($u); } }«mut list #1» $S"),
        (1, "let mut #1: Vec<f64> = $i.take(6).collect();«mut list #1» $S"),
        (3, "let mut #1: Vec<Body> = #A.iter().take(4).enumerate().map(|(#2, &#3)|«closure»«int #2»«real #3» Body::new(#2, $e)).collect();«mut bodies #1» $S"),
        (2, "let mut #1: Vec<Vec<f64>> = #A.chunks(n + 1).take(4).map(|#2| #2.to_vec()).collect();«mut rows #1» $S"),
        (1, "let mut #1: Vec<Vec<f64>> = vec![Vec::new(); 3]; for (#2, &#3) in #A.iter().enumerate() {«repeat»«int #2»«real #3» #1[if $b { 0 } else { #2 % 3 }].push($u); }«mut rows #1» $S"),
        (2, "let mut #1 = #A.to_vec(); #1.sort_by(|#2, #3| #2.partial_cmp(#3).unwrap_or(#2.is_nan().cmp(&#3.is_nan()))); let #4 = $e; let #5 = #1.partition_point(|#6| *#6 < #4).min(#1.len() - 1);«mut slice #1»«index #5 #1» "),
        (1, "«lifted»let mut #1: Vec<usize> = (0..#A.len()).collect(); #1.sort_unstable_by(|&#2, &#3| #A[#3].total_cmp(&#A[#2]).then(#2.cmp(&#3))); for &#4 in &#1[..3] {«loop #4»«index #4 #A» $S} "),
        (1, "let (mut #1, mut #2): (Vec<f64>, Vec<f64>) = #A.iter().partition(|#3| **#3 > 0.1);«mut list #1»«mut list #2» "),
        (1, "#M.sort_by(f64::total_cmp); "),
        (4, "while let Some(#1) = #l.pop() {«loop #1»«hide #l»«real #1» $S if $b { break; } } "),
        (3, "for #1 in #l.drain(..#l.len() / 2) {«loop #1»«hide #l»«real #1» $S} "),
        (2, "let mut #1 = #l.split_off(#l.len() / 2);«mut list #1» "),
        (2, "let mut #1 = std::mem::take(&mut #l); #1.resize(4, $e);«mut slice #1» "),
        (5, "for #1 in &mut #b {«loop #1»«hide #b»«mut real #1.mass»«mut pair #1.at»«mut list #1.trail» $S} "),
        (3, "for #1 in 0..#b.len() {«repeat» for #2 in 0..#1 {«repeat» let #3 = #b[#1].at.a - #b[#2].at.b;«real #3» #b[#2].mass += 0.1 * $u; } } "),
        (3, "if let Some(#1) = #b.iter_mut().find(|#2| #2.id == n) {«hide #b»«mut real #1.mass» #1.step($u); $S} "),
        (2, "if #b.len() > 1 { let Body { mass: #1, trail: mut #2, .. } = #b.swap_remove(0);«real #1»«mut list #2» $S} "),
        (2, "let mut #1 = #b.clone();«mut bodies #1» $S"),
        (5, "for #1 in #r.iter_mut().take(3) {«loop #1»«hide #r»«mut list (*#1)» $S} "),
        (2, "let mut #1 = #r.concat(); #1.truncate(9);«mut list #1» "),
    ],
    simple_statements: &[
        (4, "if #l.len() < 12 { #l.push($u); } "),
        (1, "#l.insert(#l.len() / 2, $u); #l.truncate(12); "),
        (1, "#l.extend_from_slice(&#A[..2]); #l.truncate(12); "),
        (1, "#l.sort_by(|#1, #2| #2.abs().total_cmp(&#1.abs())); "),
        (1, "#l.dedup_by(|#1, #2| (*#1 - *#2).abs() < 0.2); "),
        (1, "#l.clear(); "),
        (2, "if #b.len() < 6 { #b.push(Body::new(#I, $u)); } "),
        (2, "let #1 = #I % #b.len(); #b[#1].step(«hide #b»$u); "),
        (2, "#b.sort_by(|#1, #2| #1.mass.total_cmp(&#2.mass)); "),
        (1, "#b.sort_by_key(|#1| std::cmp::Reverse(#1.id)); "),
        (1, "#b[0] = #b[#b.len() - 1].clone(); "),
        (2, "if #r.len() < 5 { #r.push(vec![$u; n]); } "),
        (2, "let #1 = $u; if let Some(#2) = #r.last_mut().filter(|#3| #3.len() < 12) { #2.push(#1); } "),
        (1, "#r.sort_by_key(|#1| #1.len()); "),
        (1, "#r[0] = #l.clone(); "),
    ],
    expressions: &[
        (1, "#A.iter().position(|#1| *#1 > 0.3).map_or($k, |#2|«closure»«index #2 #A» #A[#2] * $e)"),
        (1, "({ let mut #1 = #A.to_vec(); #1.sort_by(f64::total_cmp); match #1.binary_search_by(|#2| #2.total_cmp(&0.15)) { Ok(#3) | Err(#3) => #1[#3 % #1.len()] * $e } })"),
        (4, "#l.iter().fold($e, |#1, #2| 0.5 * #1 + #2)"),
        (4, "#b.iter().max_by(|#1, #2| #1.mass.total_cmp(&#2.mass)).map_or($k, Body::moment)"),
        (4, "(0.2 * #b.iter().map(|#1|«closure»«real #1.mass»«pair #1.at» #1.moment() * $u).sum::<f64>())"),
        (4, "(0.1 * #r.iter().map(|#1| #1.iter().zip(#A.iter()).map(|(#2, #3)| #2 * #3).sum::<f64>()).sum::<f64>())"),
    ],
    leaves: &[(1, "#l.last().copied().unwrap_or($k)"), (1, "#b[#I % #b.len()].mass"), (1, "#b[0].moment()"), (1, "#r[#I % #r.len()].first().map_or($k_f64, |#1| *#1)")],
    conditions: &[(1, "#l.is_empty()"), (1, "#b.iter().any(|#1| #1.mass < 0.0)"), (1, "(#r[0].len() > 1)")],
    fixed_items: &[
        ("Body", "#[derive(Clone)] struct Body { id: usize, mass: f64, at: Pair, trail: Vec<f64> }"),
        (
            "Body",
            "impl Body {
                fn new(id: usize, t: f64) -> Self { Body { id, mass: t, at: Pair { a: t.sin(), b: 0.3 }, trail: Vec::new() } }
                fn step(&mut self, by: f64) { if self.trail.len() < 4 { self.trail.push(self.at.a); } self.at.turn(by); }
                fn moment(&self) -> f64 { self.mass * self.at.b + 0.2 * self.trail.iter().sum::<f64>() }
            }",
        ),
    ],
};
