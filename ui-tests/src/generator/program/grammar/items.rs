//! The items that are the same in every program that uses them.

/// Items that a program has if it, or an item above them, mentions their name. `|` separates several names.
pub const FIXED_ITEMS: &[(&str, &str)] = &[
    // Enums.
    ("Layer", "#[derive(Clone, Copy)] struct Layer { weight: f64, mode: Mode }"),
    ("Layer", "impl Layer { fn pass(&self, t: f64) -> f64 { self.mode.apply(self.weight * t) } }"),
    ("Mode", "#[derive(Clone, Copy, PartialEq)] enum Mode { Sine, Soft, Ramp }"),
    (
        "Mode",
        "impl Mode {
            fn of(k: usize) -> Mode { match k % 3 { 0 => Mode::Sine, 1 => Mode::Soft, _ => Self::Ramp } }
            fn apply(self, t: f64) -> f64 { match self { Mode::Sine => t.sin(), Mode::Soft => t.tanh(), Mode::Ramp => t.max(0.1 * t) } }
        }",
    ),
    ("Loss", "#[derive(Clone, Copy)] enum Loss { Square, Huber(f64), Power { exponent: i32 } }"),
    (
        "Loss",
        "impl Loss {
            fn of(&self, r: f64) -> f64 {
                match self {
                    Loss::Huber(delta) if r.abs() > *delta => delta * (r.abs() - 0.5 * delta),
                    Loss::Power { exponent } => r.powi(*exponent),
                    _ => 0.5 * r * r,
                }
            }
        }",
    ),
    ("root_of", "fn root_of(t: f64) -> Result<f64, f64> { if t > 0.1 { Ok(t.sqrt()) } else { Err(t * t) } }"),
    ("ratio_of", "fn ratio_of(v: &[f64], k: usize) -> Option<f64> { Some(v.get(k)? / (1.5 + v.get(2 * k)?.sin())) }"),
    // Traits.
    ("Summed", "#[derive(Clone, Copy)] struct Summed<A, B>(A, B);"),
    (
        "Summed",
        "impl<A: Curve, B: Curve> Curve for Summed<A, B> {
            fn at(&self, t: f64, v: &[f64], n: usize) -> f64 { 0.5 * (self.0.at(t, v, n) + self.1.at(-t, v, n)) }
            fn shift(&mut self, by: f64) { self.1.shift(by) }
        }",
    ),
    (
        "Curve",
        "trait Curve {
            fn at(&self, t: f64, v: &[f64], n: usize) -> f64;
            fn shift(&mut self, by: f64);
            fn twice(&self, t: f64, v: &[f64], n: usize) -> f64 { self.at(self.at(t, v, n), v, n) }
        }",
    ),
    (".energy()", "trait Energy { const GAIN: f64; type Out; fn energy(&self) -> Self::Out; }"),
    (".energy()", "impl Energy for f64 { const GAIN: f64 = 0.7; type Out = f64; fn energy(&self) -> f64 { Self::GAIN * self.sin() * self } }"),
    (
        ".energy()",
        "impl Energy for [f64] {
            const GAIN: f64 = 0.1;
            type Out = (f64, usize);
            fn energy(&self) -> (f64, usize) { (Self::GAIN * self.iter().map(|t| t * t).sum::<f64>(), self.len()) }
        }",
    ),
    // Generics.
    ("Both", "#[derive(Clone, Copy)] struct Both<T> { left: T, right: T }"),
    (
        "Both",
        "impl<T> Both<T> {
            fn each<U>(self, mut g: impl FnMut(T) -> U) -> Both<U> { Both { right: g(self.right), left: g(self.left) } }
            fn side(&mut self, k: usize) -> &mut T { if k % 2 == 0 { &mut self.left } else { &mut self.right } }
        }",
    ),
    ("one_of", "fn one_of<T>(first: bool, a: T, b: T) -> T { if first { a } else { b } }"),
    ("tripled", "fn tripled<T: Copy + std::ops::Add<Output = T>>(a: T, b: T) -> T { a + b + a }"),
    ("inner_of", "fn inner_of<const N: usize>(a: [f64; N], b: &[f64; N]) -> f64 { (0..N).map(|k| a[k] * b[N - 1 - k]).sum::<f64>() / N as f64 }"),
    ("mean_of", "fn mean_of<I>(items: I) -> f64 where I: IntoIterator<Item = f64> { items.into_iter().fold(0.1, |m, t| 0.6 * m + 0.4 * t) }"),
    // Closures.
    ("iterated", "fn iterated<G: FnMut(f64) -> f64>(mut g: G, mut t: f64, k: usize) -> f64 { for _ in 0..k { t = g(t); } t }"),
    ("once_with", "fn once_with(g: impl FnOnce(f64) -> f64, t: f64) -> f64 { g(t.sin()) }"),
    ("wave_of", "fn wave_of(a: f64) -> impl Fn(f64) -> f64 + Copy { move |t| a * t.cos() }"),
    ("tally_from", "fn tally_from(mut total: f64) -> impl FnMut(f64) -> f64 { move |t| { total = 0.5 * total + t.sin(); total } }"),
    // Structs.
    ("Pair", "#[derive(Clone, Copy, PartialEq)] struct Pair { a: f64, b: f64 }"),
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
