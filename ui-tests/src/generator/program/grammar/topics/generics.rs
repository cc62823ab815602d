//! Generic functions, associated types and conversions.

use super::{EMPTY, Topic};

pub const TOPIC: Topic = Topic {
    // A `Smoothed<Pair>`.
    letters: &[('s', "smoothed", true)],
    summaries: &[("smoothed", "#.state.length()")],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_in(#3, #2, n) - 0.5 * #1_in(Pair { a: #3, b: #2[0] }, #2, n) }¶fn #1_in<V: Space<Scalar = f64>>(#4: V, #5: &[f64], n: usize) -> f64 {«slice #5»«int n»«return f» let #6 = #4.length();«real #6» $S #4.scaled($u).plus(#4).length().sin() }«pure #1»"),
        (1, "fn #1(#2: impl AsRef<[f64]>, #3: impl Into<f64>, n: usize) -> f64 { let (#4, #5): (&[f64], f64) = (#2.as_ref(), #3.into());«slice #4»«real #5»«int n»«return f» $S $u }«pure #1»"),
    ],
    statements: &[
        (3, "let mut #1 = Smoothed::<Pair>::new($u);«mut smoothed #1» $S"),
        (2, "let mut #1 = Both { left: $e, right: $e }; *#1.side(#I) *= $u;«mut real #1.left»«real #1.right» "),
        (2, "let mut #1: Pair = ($e, $e).into();«mut pair #1» "),
        (1, "let mut #1: [f64; 3] = Pair::from(($e, $k)).into();«mut slice #1» "),
        (1, "let mut #1 = Vec::from([$e, $k, $e]);«mut slice #1» "),
        (1, "let mut #1: [f64; 3] = #A[..3].try_into().unwrap();«mut slice #1» "),
        (1, "let mut #1 = mapped(&#A[..], |&#2|«closure»«real #2» $u);«mut slice #1» "),
        (1, "let #1 = mapped(&#A[..3], |&#2|«closure»«real #2» Pair { a: #2, b: $u }); let mut #3 = total_of(&#1);«mut pair #3» "),
        (1, "let mut #1 = Smoothed::<f64>::new($u); for #2 in 0..#A.len() {«loop #2»«index #2 #A» #1.feed($e); $S}«mut real #1.state» "),
        (1, "shifted(«hide #M»&mut #M[..], $u); "),
    ],
    simple_statements: &[(3, "#s.feed(«hide #s»($u, $u).into()); "), (2, "#s.feed(#Q); "), (1, "#s.rate = $u; "), (1, "#P = #P.scaled($u).plus(Pair::ZERO); ")],
    expressions: &[
        (1, "Summed(#U { a: $e }, Summed(#U { a: $k }, #U { a: $e })).at(«repeat»$e, &#A[..], n)"),
        (1, "Curve::twice(«repeat»&#U { a: $e }, $e, &#A[..], n)"),
        (1, "(0.2 * total_of(&#A[..]))"),
        (1, "total_of(&[#Q, Pair { a: $e, b: $k }]).b"),
        (1, "<f64 as Space>::scaled($e, $u)"),
        (1, "Space::length(Pair::from(($e, $e)))"),
        (1, "f64::from(Metres($e))"),
        (1, "halved(Metres::from($e))"),
        (1, "halved($e)"),
        (1, "greatest(#A.iter().map(|&#1|«closure»«real #1» $e)).unwrap_or($k)"),
        (1, "greatest([($e, 1), ($e, 2)]).map_or($k, |#1| #1.0 * #1.1 as f64)"),
        (1, "horner(&#A[..3], $u)"),
    ],
    leaves: &[(1, "#s.state.a"), (1, "#s.state.length()")],
    fixed_items: &[
        ("horner", "fn horner<T>(terms: &[T], t: T) -> T where T: Copy + Default + std::ops::Add<Output = T> + std::ops::Mul<Output = T> { terms.iter().fold(T::default(), |sum, &it| sum * t + it) }"),
        ("greatest(", "fn greatest<I: IntoIterator>(items: I) -> Option<I::Item> where I::Item: PartialOrd { let mut best = None; for it in items { if best.as_ref().is_none_or(|old| it > *old) { best = Some(it); } } best }"),
        ("mapped", "fn mapped<T, U>(items: &[T], g: impl Fn(&T) -> U) -> Vec<U> { let mut out = Vec::with_capacity(items.len()); for it in items { out.push(g(it)); } out }"),
        ("shifted", "fn shifted<T: Copy + std::ops::SubAssign>(items: &mut [T], by: T) { for it in items { *it -= by; } }"),
        ("halved", "fn halved<T: Into<f64>>(t: T) -> f64 { 0.5 * t.into() }"),
        ("Metres", "struct Metres(f64);"),
        ("Metres", "impl From<f64> for Metres { fn from(t: f64) -> Self { Self(t.sin()) } }"),
        ("Metres", "impl From<Metres> for f64 { fn from(it: Metres) -> f64 { 0.9 * it.0 } }"),
        ("total_of", "fn total_of<V: Space>(items: &[V]) -> V { items.iter().copied().fold(V::ZERO, V::plus) }"),
        ("Smoothed", "struct Smoothed<V: Space> { state: V, rate: V::Scalar }"),
        (
            "Smoothed",
            "impl<V: Space> Smoothed<V> {
                fn new(rate: V::Scalar) -> Self { Self { state: V::ZERO, rate } }
                fn feed(&mut self, it: V) { self.state = self.state.scaled(self.rate).plus(it); }
            }",
        ),
        ("Space|Pair::ZERO", "trait Space: Copy { type Scalar: Copy; const ZERO: Self; fn plus(self, other: Self) -> Self; fn scaled(self, by: Self::Scalar) -> Self; fn length(self) -> Self::Scalar; }"),
        (
            "Space",
            "impl Space for f64 {
                type Scalar = f64;
                const ZERO: f64 = 0.0;
                fn plus(self, other: f64) -> f64 { self + other }
                fn scaled(self, by: f64) -> f64 { self * by.sin() }
                fn length(self) -> f64 { self.hypot(0.5) }
            }",
        ),
        (
            "Space",
            "impl Space for Pair {
                type Scalar = f64;
                const ZERO: Self = Pair { a: 0.0, b: 0.0 };
                fn plus(self, other: Self) -> Self { self + other }
                fn scaled(self, by: Self::Scalar) -> Self { Pair { a: self.a.scaled(by), b: self.b.scaled(by) } }
                fn length(self) -> f64 { self.norm() }
            }",
        ),
        (".into()|Pair::from", "impl From<(f64, f64)> for Pair { fn from((a, b): (f64, f64)) -> Self { Pair { a, b: a * b } } }"),
        ("Pair::from", "impl From<Pair> for [f64; 3] { fn from(it: Pair) -> Self { [it.a, it.b, it.norm()] } }"),
    ],
    ..EMPTY
};
