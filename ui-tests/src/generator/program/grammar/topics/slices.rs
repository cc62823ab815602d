//! Slices that a branch chooses, and arrays that are borrowed from slices.

use super::{EMPTY, Topic};

pub const TOPIC: Topic = Topic {
    // A second slice to write to.
    letters: &[('m', "slice", true)],
    helpers: &[
        (1, "fn #1(#2: &mut [f64], #3: &[f64], #4: f64, n: usize) {«slice #3»«real #4»«int n» let mut #5 = [#4, $k, $e]; { let #6: &mut [f64] = if $b { &mut *#2 } else { &mut #5 };«mut slice #6» $S} #2[0] += #5[1].sin(); }«writer #1»"),
    ],
    statements: &[
        (2, "let #1 = match #I % 3 { 0 => &#A[..], 1 => &#B[#B.len() - 3..], _ => &[$k, $k, $k][..] };«freeze #A»«freeze #B»«slice #1» $S"),
        (2, "let #1 = longer(&#A[..], &#B[..]);«freeze #A»«freeze #B»«slice #1» $S"),
        (2, "let mut #1 = &#A[..];«freeze #A»«freeze #B» for #2 in 0..n + 1 {«repeat»«int #2» {«slice #1» $S} #1 = if $b { &#B[..] } else { &#1[#1.len() - 3..] }; }«slice #1» "),
        (1, "{«freeze #A»«freeze #B» for #1 in [&#A[..], &#B[..3]] {«loop #1»«slice #1» $S} } "),
        (4, "{ let #1 = if $b { &mut #M[..] } else { &mut #m[..3] };«hide #M»«hide #m»«mut slice #1» #1[$j] *= $u; $S} "),
        (2, "let mut #1 = #A.to_vec(); { let #2 = if $b { &mut #1[..] } else { &mut #M[..] };«hide #M»«mut slice #2» #2[$j] += $u; $S}«mut slice #1» "),
        (3, "for #1 in 0..n + 1 {«loop #1»«int #1»«hide #M»«hide #m» let (#2, #3) = if #1 % 2 == 0 { (&#M[..], &mut #m[..]) } else { (&#m[..], &mut #M[..]) };«slice #2»«mut slice #3» #3[$j] = #2[1] * $u; $S} "),
        (2, "{«hide #M»«hide #m» let (mut #1, mut #2) = (&mut #M[..], &mut #m[..]); for _ in 0..n {«repeat» #1[0] = #2[$j] * $u; std::mem::swap(&mut #1, &mut #2); }«mut slice #1» $S} "),
        (2, "{ let #1 = if $b { &mut #V } else { &mut #M[1] };«hide #V»«hide #M»«mut real (*#1)» *#1 *= $u; $S} "),
        (1, "{«hide #M» let #1 = end_of(&mut #M[..], $b);«mut slice #1» $S} "),
        (1, "{«hide #M» let mut #1 = &mut #M[..]; while let [#2, #3, ..] = #1 {«repeat» *#3 += *#2 * $u; #1 = &mut #1[2..]; } } "),
        (1, "let #1 = #A.first_chunk::<3>().unwrap();«freeze #A»«slice #1» "),
        (1, "if let Some(&[#1, #2, #3, #4]) = #A.last_chunk() {«real #1»«real #2»«real #3»«real #4» $S} "),
        (1, "if let Some(#1) = #M.first_chunk_mut::<3>() {«hide #M»«mut slice #1» #1[2] *= $u; $S} "),
        (1, "if let Some((#1, [#2, #3])) = #M.split_last_chunk_mut::<2>() {«hide #M»«mut real (*#2)»«mut real (*#3)» #1[0] += *#2 * $u; $S} "),
        (1, "{«freeze #A» let mut #1 = &#A[..]; while let Some((#2, #3)) = #1.split_first_chunk::<3>() { #1 = #3;«loop #2»«slice #2» $S} } "),
        (1, "«lifted»for #1 in #A.as_chunks::<3>().0 {«loop #1»«freeze #A»«slice #1» $S} "),
        (1, "«lifted»for [#1, #2] in #M.as_chunks_mut::<2>().0 {«loop #1»«hide #M»«mut real (*#1)»«mut real (*#2)» (*#1, *#2) = (*#2, *#1 * $u); $S} "),
        (1, "«lifted»if let Some((#1, #2)) = #M.split_at_mut_checked(#I + 1) {«hide #M»«mut real #1[0]» #2.iter_mut().for_each(|#3| *#3 += 0.2 * #1[0].sin()); $S} "),
        (1, "«lifted»if let Ok([#1, #2]) = #M.get_disjoint_mut([$j, 1]) {«hide #M»«mut real (*#1)»«mut real (*#2)» *#1 += *#2 * $u; $S} "),
    ],
    simple_statements: &[(1, "let #1 = $u; (if $b { &mut #M[..] } else { &mut #m[..] })[$j] += #1; "), (1, "let #1 = [$u, $u]; *#M.last_chunk_mut::<2>().unwrap() = #1; ")],
    expressions: &[
        (2, "(if $b { &#A[..] } else { &#B[1..] })[1]"),
        (4, "#F(«repeat»if $b { &#A[..] } else { &#B[..] }, $e, n)"),
        (1, "(0.2 * longer(&#A[1..], &#B[..]).iter().map(|&#1|«closure»«real #1» $u).sum::<f64>())"),
        (1, "#A.first_chunk().map_or($k, |#1| inner_of([$k, $k, $k, $k], #1))"),
        (1, "#A.split_last_chunk::<2>().map_or($k_f64, |(#1, [#2, #3])| #1[0] * #2 - #3)"),
        (1, "#A.get(#I..).unwrap_or(&#B[..]).first().copied().unwrap_or($e)"),
    ],
    fixed_items: &[
        ("longer", "fn longer<'a>(a: &'a [f64], b: &'a [f64]) -> &'a [f64] { if a.len() > b.len() { a } else { b } }"),
        ("end_of", "fn end_of(v: &mut [f64], front: bool) -> &mut [f64] { let k = v.len() - 3; if front { &mut v[..3] } else { &mut v[k..] } }"),
    ],
    ..EMPTY
};
