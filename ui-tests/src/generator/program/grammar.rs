//! The programs' language, as weighted templates. To cover a new construct, add a line.
//!
//! | In a template | Becomes |
//! |---|---|
//! | `$e`, `$u`, `$k` | an `f64` expression, one that stays small, a literal |
//! | `$b`, `$j` | a condition, an index below 3 |
//! | `$S`, `$R` | statements; a sum of the variables in scope |
//! | `#1` to `#9` | a fresh name |
//! | `#A` and other letters | a name in scope, by [`LETTERS`] |
//! | `@A`, `~A` | an element of that slice, or an index into it; every slice has at least three |
//! | `«role #1»`, `«mut role #1»` | puts a name in scope, up to the closing bracket |
//! | `«index #1 #A»` | the same for an index into `#A` |
//! | `«freeze #A»`, `«hide #M»` | keeps what follows from writing to, or using, a borrowed name |
//! | `«loop #1»`, `«repeat»`, `«closure»` | enters a loop that can be left, one that cannot, or a closure |

pub type Choices = &'static [(usize, &'static str)];

/// Each letter's role, and whether it is written to. Those that are come first, and are distinct from the rest.
pub const LETTERS: &[(char, &str, bool)] = &[
    ('M', "slice", true),
    ('V', "real", true),
    ('W', "real", true),
    ('P', "pair", true),
    ('K', "int", true),
    ('A', "slice", false),
    ('B', "slice", false),
    ('X', "real", false),
    ('Q', "pair", false),
    ('I', "int", false),
    ('J', "small", false),
    ('L', "loop", false),
    ('O', "label", false),
    ('T', "return", false),
    ('C', "function", false),
    ('F', "pure", false),
    ('G', "writer", false),
    ('H', "updater", false),
];

/// What only an open program may call.
pub const OPEN: &[&str] = &["draw(", "ruled_"];

/// Items that a program has if it mentions their name.
pub const FIXED_ITEMS: &[(&str, &str)] = &[
    ("Pair", "#[derive(Clone, Copy)] struct Pair { a: f64, b: f64 }"),
    (
        "Pair",
        "impl Pair {
            fn norm(&self) -> f64 { (self.a * self.a + self.b * self.b + 0.5).sqrt() }
            fn turn(&mut self, angle: f64) {
                let old = self.a;
                self.a = old * angle.cos() - self.b * angle.sin();
                self.b = old * angle.sin() + self.b * angle.cos();
            }
        }",
    ),
    (
        "Pair",
        "impl std::ops::Add for Pair {
            type Output = Pair;
            fn add(self, other: Pair) -> Pair { Pair { a: 0.5 * (self.a + other.b), b: 0.5 * (self.b - other.a) } }
        }",
    ),
];

/// Likewise, each function that has rules, and its rules.
pub const RULED_FUNCTIONS: &[(&str, &str, &str)] = &[
    (
        "ruled_wave",
        "fn ruled_wave(a: f64, b: f64) -> f64 { a * b.sin() }",
        "#[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
        fn wave_by_both(a: f64, b: f64, seed: f64) -> (f64, f64) { (seed * b.sin(), seed * a * b.cos()) }
        #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const)]
        fn wave_by_first(_a: f64, da: f64, b: f64) -> f64 { da * b.sin() }",
    ),
    (
        "ruled_sines",
        "fn ruled_sines(v: &mut [f64]) { v.iter_mut().for_each(|v| *v = v.sin()); }",
        "#[autodiff(Reverse, Duplicated)]
        fn sines_back(v: &mut [f64], dv: &mut [f64]) { dv.iter_mut().zip(v).for_each(|(d, v)| *d *= v.cos()); }",
    ),
];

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
];

pub const LEAVES: Choices = &[
    (16, "#X"),
    (20, "@A"),
    (1, "$k_f64"),
    (1, "(#I as f64 * 0.1)"),
    (3, "#Q.a"),
    (3, "#Q.b"),
    (1, "draw(#I)"),
];

/// These keep repeated assignments from overflowing.
pub const BOUNDED: Choices = &[
    (3, "$e.sin()"),
    (2, "$e.cos()"),
    (3, "$e.tanh()"),
    (1, "$e.atan()"),
    (3, "(0.3 * $e)"),
    (1, "$e.clamp(-$k, $k)"),
];

pub const EXPRESSIONS: Choices = &[
    // Arithmetic.
    (14, "($e + $e)"),
    (10, "($e - $e)"),
    (22, "($e * $e)"),
    (5, "($k * $e)"),
    (3, "($k - $e)"),
    (3, "(-$e)"),
    (3, "(#X * #X)"),
    (5, "($e / ($u.powi(2) + $k))"),
    (2, "$e.mul_add($u, $e)"),
    (8, "$u"),
    // Primitives, inside their domains.
    (2, "$u.exp()"),
    (1, "$u.exp_m1()"),
    (1, "$u.exp2()"),
    (1, "$u.sinh()"),
    (1, "$u.cosh()"),
    (1, "$u.powi(3)"),
    (1, "$e.asinh()"),
    (1, "$e.sin_cos().1"),
    (1, "$e.sin().tan()"),
    (1, "(0.8 * $e.sin()).asin()"),
    (1, "(0.8 * $e.cos()).acos()"),
    (1, "(0.8 * $e.tanh()).atanh()"),
    (2, "($e.powi(2) + $k).sqrt()"),
    (2, "($e.abs() + $k).ln()"),
    (1, "$e.powi(2).ln_1p()"),
    (1, "($e.sin() + 1.5).log10()"),
    (1, "($e.cos() + 1.5).recip()"),
    (1, "($e.cos() + 1.5).cbrt()"),
    (1, "($e.sin() + 1.5).powi(n as i32 - 2)"),
    (2, "($e.sin() + 1.5).powf($e.cos())"),
    (1, "$e.atan2($e.cos() + 1.5)"),
    (1, "$e.hypot($e.sin() + 1.5)"),
    // Kinks and choices.
    (3, "$e.max($e)"),
    (3, "$e.min($e)"),
    (1, "$e.max(0.0)"),
    (2, "$e.abs()"),
    (1, "($e + $e.floor())"),
    (1, "($e % 0.83)"),
    (5, "(if $b { $e } else { $e })"),
    (1, "(if $b { $e } else { 0.0 })"),
    (1, "(match #I % 3 { 0 => $e, 1 => $e, _ => $k })"),
    (2, "({ let #1 = $e; let #2 = #1.sqrt() * #1.ln(); if #1 > 0.2 { #2 } else { $e } })"),
    // Iterator chains.
    (3, "(0.2 * #A.iter().map(|&#1|«closure»«real #1» $e).sum::<f64>())"),
    (3, "(0.2 * #A.iter().zip(#B.iter()).map(|(#1, #2)|«closure»«real (*#1)»«real (*#2)» #1 * $e + #2).sum::<f64>())"),
    (1, "(0.2 * #A.iter().rev().zip(&#B[1..]).enumerate().map(|(#1, (&#2, &#3))|«closure»«int #1»«real #2»«real #3» $e).sum::<f64>())"),
    (2, "(0.2 * (0..#A.len()).map(|#1|«closure»«index #1 #A» $e).sum::<f64>())"),
    (1, "#A.iter().skip(1).step_by(2).take(n).map(|#1|«closure»«real (*#1)» 1.0 + 0.5 * $u).product::<f64>()"),
    (1, "#A[..3].iter().product::<f64>()"),
    (1, "(0.2 * #A.iter().filter(|#1|«closure» **#1 > -0.2).sum::<f64>())"),
    (2, "#A.iter().fold($e, |#1, &#2|«closure»«real #1»«real #2» 0.5 * #1 + $u)"),
    (1, "#A.iter().copied().fold(f64::NEG_INFINITY, f64::max)"),
    (1, "#A.iter().map(|&#1|«closure»«real #1» $e).fold(f64::INFINITY, f64::min)"),
    (1, "(0.2 * #A.windows(3).map(|#1|«closure»«slice #1» #1[0] * $e).sum::<f64>())"),
    (1, "(0.2 * #A.chunks_exact(3).map(|#1|«closure»«slice #1» #1[2] * $e).sum::<f64>())"),
    (1, "(0.2 * #A.chunks(2).map(|#1|«closure» #1[#1.len() - 1] * $e).sum::<f64>())"),
    // Calls.
    (10, "#F(«repeat»&#A[..], $e, n)"),
    (3, "#F(«repeat»&#A[#A.len() - 3..], $k, 2)"),
    (4, "#C($e)"),
    (4, "#Q.norm()"),
    (2, "ruled_wave($e, $e)"),
];

pub const CONDITIONS: Choices = &[
    (5, "($e > $e)"),
    (3, "($e <= 0.15)"),
    (2, "(#I % 2 == 0)"),
    (1, "(#I >= 2)"),
    (1, "($e > -0.35 && #I != 1)"),
    (1, "(#I == 0 || $e >= 0.25)"),
];

pub const SMALL_INDICES: Choices = &[(1, "0"), (1, "1"), (1, "2"), (3, "#J"), (2, "#I % 3")];

pub const SIMPLE_STATEMENTS: Choices = &[
    (5, "let #1 = $e;«real #1» "),
    (3, "let mut #1 = $e;«mut real #1» "),
    (5, "#V = $u; "),
    (8, "#V += $u; "),
    (2, "#V -= $u; "),
    (3, "#V *= 0.8 + 0.2 * $u; "),
    (1, "#V /= 1.1 + $u.powi(2); "),
    (1, "#V = $k; "),
    (1, "#V = #X; "),
    (7, "let #1 = ~M; #M[#1] = $u; "),
    (6, "let #1 = ~M; #M[#1] += $u; "),
    (3, "let #1 = ~M; #M[#1] *= $e.cos(); "),
    (1, "let #1 = ~M; #M[#1] = $k; "),
    (2, "let #1 = ~M; #M[#1] = @M; "),
    (3, "#M[$j] -= $u; "),
    (2, "#M.swap($j, $j); "),
    (2, "std::mem::swap(&mut #V, &mut #W); "),
    (2, "(#V, #W) = (#W, $u); "),
    (3, "#P.a = $u; "),
    (3, "#P.b += $u; "),
    (4, "#K += 1; "),
    (2, "if $b { break /* #L */; } "),
    (2, "if $b { continue /* #L */; } "),
    (2, "if $b { break '#O; } "),
    (2, "if $b { continue '#O; } "),
    (1, "if $b { return /* #T */ $e; } "),
    (1, "draw(#I); "),
];

pub const STATEMENTS: Choices = &[
    // Variables.
    (2, "let mut #1 = [$e, $e, $e];«mut slice #1» "),
    (2, "let mut #1 = vec![$e; n + 3];«mut slice #1» "),
    (3, "let mut #1 = #A.to_vec();«mut slice #1» "),
    (2, "let mut #1: Vec<f64> = #A.iter().map(|&#2|«closure»«real #2» $e).collect();«mut slice #1» "),
    (1, "let mut #1: [f64; 4] = std::array::from_fn(|#2|«closure»«int #2» $e);«mut slice #1» "),
    (1, "let #1 = [$e, $k, $e].map(|#2|«closure»«real #2» $e);«slice #1» "),
    (1, "let mut #1: Vec<f64> = Vec::new(); for #2 in 0..n + 3 {«repeat»«int #2» #1.push($e); }«mut slice #1» "),
    (1, "let mut #1 = vec![vec![$e; 3]; 2]; #1[n % 2][$j] = $e;«mut slice #1[1]» "),
    (1, "let mut #1 = [[$e; 3]; 3]; for #2 in 0..3 {«repeat»«small #2»«int #2» #1[#2][$j] += $e; }«mut slice #1[n%3]» "),
    (1, "let #1 = &#A[#A.len() - 3..];«freeze #A»«slice #1» "),
    (1, "let #1 = if $b { &#A[..] } else { &#B[..3] };«freeze #A»«freeze #B»«slice #1» "),
    (2, "let (#1, mut #2) = if $b { ($e, $e) } else { ($k, $e) };«real #1»«mut real #2» "),
    (1, "let mut #1 = ($e, $e);«mut real #1.0»«mut real #1.1» "),
    (3, "let mut #1 = Pair { a: $e, b: $e };«mut pair #1» "),
    (2, "let mut #1: usize = 0;«mut int #1» "),
    (1, "let #1 = ($e.abs() * 2.9 + 0.03) as usize % 3;«small #1» "),
    (1, "let mut #1 = 0; for #2 in 1..#A.len() {«repeat» if #A[#2] > #A[#1] { #1 = #2; } }«index #1 #A» "),
    (1, "let #1 = { let #2 = $e; move |#3: f64| #2 * #3.sin() };«function #1» "),
    // Branches.
    (5, "if $b { $S} "),
    (5, "if $b { $S} else { $S} "),
    (1, "match #I % 3 { 0 => { $S} 1 => { $S} _ => {} } "),
    // Loops. The name in a comment ties a `break` to its loop while shrinking.
    (8, "for #1 in 0..#A.len() {«loop #1»«index #1 #A» $S} "),
    (4, "for #1 in 0..#M.len() {«loop #1»«index #1 #M» #M[#1] = $u; $S} "),
    (2, "for #1 in 1..#M.len() {«repeat»«index #1 #M» #M[#1] = 0.5 * #M[#1 - 1] + $u; } "),
    (2, "for #1 in (0..#A.len()).rev() {«loop #1»«index #1 #A» $S} "),
    (3, "for #1 in 0..3 {«loop #1»«small #1»«int #1» $S} "),
    (2, "for #1 in 0..#I % 5 {«loop #1»«int #1» $S} "),
    (1, "for #1 in (1..=n + 2).step_by(2) {«loop #1»«int #1» $S} "),
    (2, "'#1: for #2 in 0..=n {«loop #2»«label #1»«int #2» $S} "),
    (2, "let mut #1 = 0; while #1 < 4 && $b { #1 += 1;«loop #1»«int #1» $S} "),
    (1, "let mut #1 = 0; let #2 = loop {«repeat»«closure» #1 += 1; $S if #1 > 2 || $b { break $e; } };«real #2» "),
    (3, "for &#1 in #A.iter() {«loop #1»«freeze #A»«real #1» $S} "),
    (2, "for #1 in #M.iter_mut() {«loop #1»«hide #M»«mut real (*#1)» *#1 = $u; $S} "),
    (3, "for (#1, #2) in #M.iter_mut().zip(#A.iter()) {«loop #1»«hide #M»«freeze #A»«mut real (*#1)»«real (*#2)» *#1 += #2 * $u; $S} "),
    (2, "for #1 in #M.chunks_exact_mut(3) {«loop #1»«hide #M»«mut slice #1» #1[1] = $u; $S} "),
    (1, "#M.iter_mut().enumerate().rev().for_each(|(#1, #2)| {«closure»«hide #M»«int #1»«mut real (*#2)» $S *#2 *= $e.cos(); }); "),
    (3, "let mut #1 = 0.0; for #2 in 0..#A.len() {«loop #2»«index #2 #A» $S #1 += $e; } let #3: f64 = 0.2 * #1;«real #3» "),
    (1, "let (mut #1, mut #2) = (#A.to_vec(), #A.to_vec()); for _ in 0..n { for #3 in 1..#1.len() {«repeat»«slice #1»«index #3 #1» #2[#3] = 0.5 * #1[#3 - 1] + $u; } std::mem::swap(&mut #1, &mut #2); }«mut slice #1» "),
    // Shapes on either side of an optimisation's precondition.
    (2, "let mut #1 = 0; for #2 in 0..3 {«repeat»«small #2»«int #2» for #3 in 0..#2 {«small #3» #V += #A[#1] * $u; #1 += 1; } } "),
    (2, "for #1 in 0..#M.len() {«repeat»«index #1 #M» let mut #2 = 0.0; for #3 in 0..#1 {«repeat»«int #3» #2 += #M[#3] * $u; } #M[#1] = (#M[#1] - 0.2 * #2).sin(); } "),
    (2, "for #1 in 0..#M.len() - 1 {«repeat»«index #1 #M» #M[#1] = #M[#1 + 1] * $u; } "),
    (2, "for #1 in 1..#M.len() - 1 {«repeat»«index #1 #M» #M[#1] += (#A[(#1 - 1) % 3] - #M[#1 + 1]) * $u; } "),
    (2, "let mut #1 = #A.to_vec(); for #2 in 1..#A.len() - 1 {«repeat»«index #2 #A» #1[#2] = #A[#2 - 1] * #A[#2 + 1] - 0.5 * #A[#2] * $e; }«mut slice #1» "),
    (2, "let mut #1 = #A.to_vec(); for #2 in 0..#1.len() - 2 {«repeat»«index #2 #1» #1[#2] = 0.5 * #1[#2] * #1[#2 + 2] + 0.3 * #1[#2 + 1] * $e; }«mut slice #1» "),
    (1, "let mut #1 = #A.to_vec(); for #2 in (1..#1.len()).rev() {«repeat»«index #2 #1» #1[#2] = 0.5 * #1[#2] * #1[#2 - 1] + $e; }«mut slice #1» "),
    (1, "let mut #1 = #A.to_vec(); for #2 in 0..#1.len() - 1 {«repeat»«index #2 #1» #1[#2] = 0.3 * $e; #1[#2 + 1] += 0.5 * #1[#2] * #1[#2 + 1]; }«mut slice #1» "),
    (1, "let mut #1 = #A.to_vec(); for #2 in 0..3 {«repeat»«small #2»«int #2» for #3 in #2 + $j..#1.len() {«index #3 #1» let #4 = 0.1 * $u; #1[#2] += #4 * #1[#3].sin(); #1[#3] -= #4; } }«mut slice #1» "),
    (1, "let mut #1 = #A.to_vec(); for #2 in 1..#1.len() {«repeat»«index #2 #1» for #3 in 0..#2 + $j % 2 {«index #3 #1» #1[#2] -= 0.05 * #1[#3] * $u; } }«mut slice #1» "),
    (2, "let mut #1 = #A.to_vec(); let #2 = #1.len() / 2 - n % 2; for #3 in 0..#1.len() / 2 {«repeat»«int #3» #1[#2 + #3] -= 0.4 * #1[#3] * $e; }«mut slice #1» "),
    (1, "let mut #1 = #A.to_vec(); let #2 = #1.len() / 2 - n % 2; for #3 in (0..#1.len() / 2).rev() {«repeat»«int #3» #1[#3] *= #1[#2 + #3]; #1[#2 + #3] = $e; }«mut slice #1» "),
    (2, "for #1 in #A.chunks(n % 2 + 1) {«repeat»«freeze #A» let mut #2 = $e; for #3 in #1 {«real (*#3)» #2 *= 0.9 + 0.1 * #3 * $e; } #V += 0.1 * #2; } "),
    (1, "let mut #1 = $e; for #2 in 0..#A.len() {«repeat»«index #2 #A» $S #1 = $e.max(#1); }«real #1» "),
    (3, "let mut #1 = vec![$e; n + 3]; for #2 in 0..#A.len() {«repeat»«index #2 #A» for #3 in 0..n + 3 {«repeat»«index #3 #1» #1[#3] = $e; }«mut slice #1» $S #V += #1[$j] * $u; } "),
    (2, "let mut #1 = vec![$e; n + 3]; for #2 in 0..#A.len() {«repeat»«index #2 #A» for #3 in 0..n + 2 {«repeat»«index #3 #1» #1[#3] = $e; } #1[n + 2] += $u; #V += #1[n + 2] * #1[$j].sin(); } "),
    (1, "for #1 in 0..#A.len() {«repeat»«index #1 #A» let mut #2 = f64::INFINITY; for #3 in #B.chunks_exact(3) {«repeat» #2 = #2.min(#3.iter().map(|#4| (#4 - #A[#1]).powi(2)).sum()); } #V += 0.1 * #2; } "),
    // Parts of slices.
    (2, "{«hide #M» let #1 = &mut #M[..3];«mut slice #1» $S} "),
    (2, "{«hide #M» let (#1, #2) = #M.split_at_mut(1);«mut real #1[0]»«mut real #2[1]» #2[0] += #1[0] * $u; $S} "),
    (1, "{«hide #M» let #1 = &mut #M[$j];«mut real (*#1)» *#1 *= $e.cos(); $S} "),
    (1, "{«hide #M» #M[1..].fill($e); } "),
    (1, "#M[1..3].copy_from_slice(&#A[..2]); "),
    (1, "#M.reverse(); "),
    // Calls.
    (10, "{«repeat»«hide #M» #G(&mut #M[..], &#A[..], $e, n); } "),
    (3, "let mut #1 = [$e, $e, $k, $e, $k, $e]; {«repeat» let (#2, #3) = #1.split_at_mut(3); #G(#2, #3, $e, n); #G(#3, #2, $k, 1); }«mut slice #1» "),
    (8, "let #1 = #H(«repeat»&mut #V, &#A[..], n);«real #1» "),
    (5, "#P.turn($e); "),
    (4, "#P = #P + Pair { a: $e, ..#P }; "),
    (1, "ruled_sines(&mut #M[..]); "),
];
