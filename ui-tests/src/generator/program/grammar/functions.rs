//! The entry point and its helpers.

use super::Choices;

pub const ENTRY: Choices = &[
    (3, "pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {«slice c»«mut slice y»«slice x»«real s»«int n»«return f» let mut #1 = $e;«mut real #1» $S $e$R }"),
    // A sum over independent iterations with scratch space: the shape that the optimiser works hardest on.
    (1, "pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {«slice c»«slice y»«slice x»«real s»«int n» $S let mut #1 = vec![0.0_f64; 4]; let mut #2 = 0.0; for #3 in 0..x.len() {«repeat»«index #3 x» for #4 in 0..4 {«repeat»«int #4» #1[#4] = $e; }«mut slice #1» $S #2 += $e; } $k * #2 + $e }"),
];

pub const HELPERS: Choices = &[
    (3, "fn #1(#2: &[f64], mut #3: f64, n: usize) -> f64 {«slice #2»«mut real #3»«int n»«return f» $S $u }«pure #1»"),
    (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 {«slice #2»«real #3»«int n» if n == 0 { return $e; } let #4 = #1(#2, $u, n - 1);«real #4» (#4 * $u + $u) }«pure #1»"),
    (3, "fn #1(#2: &mut [f64], #3: &[f64], #4: f64, n: usize) {«slice #3»«mut slice #2»«real #4»«int n» $S @2 = $u; }«writer #1»"),
    (2, "fn #1(#2: &mut f64, #3: &[f64], n: usize) -> f64 {«slice #3»«mut real (*#2)»«int n»«return f» $S *#2 += $u; $u }«updater #1»"),
    (1, "fn #1(#2: &mut impl Iterator<Item = f64>, #3: &[f64], n: usize) -> f64 {«slice #3»«mut iterator (*#2)»«int n»«return f» let #4 = #2.next().unwrap_or($k);«real #4» $S #4 * $u }«reader #1»"),
    (3, "#[derive(Clone, Copy)] struct T_#1 { a: f64 }¶impl Curve for T_#1 { fn at(&self, #2: f64, #3: &[f64], n: usize) -> f64 {«slice #3»«real #2»«real self.a»«int n»«return f» $S self.a.sin() * $u } fn shift(&mut self, #4: f64) { self.a = 0.5 * self.a + #4; } }«curve T_#1»"),
    (3, "fn #1</* #U */ C: Curve + ?Sized, G: Fn(f64) -> f64>(#2: &C, #3: G, #4: &[f64], n: usize) -> f64 {«slice #4»«int n»«return f» let #5 = #3(#2.at($e, #4, n));«real #5» $S #2.twice(#5, #4, n) * #3($u) }«generic #1»"),
];
