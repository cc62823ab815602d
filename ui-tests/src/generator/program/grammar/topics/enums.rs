//! Enums with active payloads.

use super::Topic;

pub const TOPIC: Topic = Topic {
    // A `Shape`, a `Force`, and a `Vec<Force>` that is never empty.
    letters: &[('s', "shape", true), ('f', "force", true), ('v', "forces", true)],
    summaries: &[("shape", "#.size()"), ("force", "#.on(0.3)"), ("forces", "#.iter().fold(0.2, |t, it| it.on(t).sin())")],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 {«slice #2»«real #3»«int n»«return f» let mut #4 = Shape::Line(#3);«mut shape #4» $S #4.grow($u); #4.size().sin() }«pure #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 {«slice #2»«real #3»«int n» let mut #4 = Force::of(n, #3); #1_step(&mut #4, #2, n).on(#4.on(0.4)).sin() }¶fn #1_step(#5: &mut Force, #6: &[f64], n: usize) -> Force {«slice #6»«int n»«mut force (*#5)» $S Force::of(n + 1, $u) }«pure #1»"),
    ],
    statements: &[
        (5, "let mut #1 = match #I % 4 { 0 => Shape::Dot, 1 => Shape::Line($e), 2 => Shape::Rect { w: $e, h: $u }, _ => Shape::Path(#A.to_vec()) };«mut shape #1» $S"),
        (3, "let mut #1 = Force::of(#I, $e);«mut force #1» $S"),
        (2, "let mut #1 = Force::Idle; for #2 in 0..#A.len() {«loop #2»«index #2 #A»«mut force #1» #1 = match #1 { Force::Idle if $b => Force::Push($u), Force::Push(#3) if #3 > 0.1 => Force::Spring { k: #3, rest: $u }, Force::Spring { k: #4, .. } => Force::Push(#4 * $u), #5 => #5 }; $S}«mut force #1» "),
        (2, "let mut #1 = vec![Force::Push($e), Force::Idle, Force::Spring { k: $u, rest: $k }];«mut forces #1» $S"),
        (2, "let mut #1: Vec<Force> = #A.iter().take(5).enumerate().map(|(#2, &#3)|«closure»«int #2»«real #3» Force::of(#2 + n, $e)).collect();«mut forces #1» $S"),
        (1, "let mut #1 = vec![Shape::Dot, Shape::Path(#A.to_vec()), Shape::Line($e)]; for #2 in &mut #1 {«loop #2»«mut shape (*#2)» $S} let #3 = #1[$j].size();«real #3» "),
        (1, "let mut #1 = [Force::Idle; 3]; #1[$j] = Force::of(#I, $e); for #2 in #1 {«repeat» #V = #2.on(#V).sin(); } "),
        (6, "if let Shape::Line(#1) | Shape::Rect { h: #1, .. } = &mut #s {«hide #s»«mut real (*#1)» *#1 = $u; $S} "),
        (4, "if let Shape::Path(#1) = &mut #s {«hide #s»«mut slice #1» $S} "),
        (4, "let #1 = std::mem::replace(&mut #s, Shape::Dot).size();«real #1» "),
        (2, "let mut #1 = #s.clone();«mut shape #1» $S std::mem::swap(&mut #1, &mut #s); "),
        (6, "match #f { Force::Push(#1) if («real #1»$b) => {«real #1» $S} Force::Spring { k: #2, rest: #3 } => {«real #2»«real #3» $S} _ => #f = Force::Push($u) } "),
        (4, "match &mut #f { Force::Drag(#1, #2) => {«hide #f»«mut pair (*#1)» *#2 += 1; $S} Force::Spring { rest: #3, .. } => {«hide #f»«mut real (*#3)» *#3 *= $u; $S} _ => {} } "),
        (3, "while let Force::Push(#1) = #f {«repeat»«real #1» #f = if #1.abs() > 0.3 { Force::Push(0.4 * #1.sin()) } else { Force::Spring { k: #1, rest: $u } }; } "),
        (2, "let Force::Push(#1) = #f else { continue /* #L */; };«real #1» "),
        (6, "for #1 in &mut #v {«loop #1»«hide #v»«mut force (*#1)» $S} "),
        (3, "#v.retain(|#1| !matches!(#1, Force::Push(#2) if *#2 < 0.0)); #v.push(Force::Idle); #v.truncate(8); "),
    ],
    simple_statements: &[
        (3, "#s.grow(«hide #s»$u); "),
        (1, "#s = Shape::Rect { w: $u, h: #s.size().sin() }; "),
        (3, "#f = Force::of(#I + 1, $u); "),
        (1, "#f = Force::Idle; "),
        (2, "#f = #f.reversed(); "),
        (2, "if #v.len() < 8 { #v.push(Force::of(#I, $u)); } "),
        (2, "let #1 = #I % #v.len(); #v[#1] = Force::Push($u); "),
        (1, "#v.rotate_left(1); "),
        (2, "std::mem::swap(&mut #f, &mut #v[0]); "),
    ],
    expressions: &[
        (1, "Loss::Huber($u.abs() + 0.1).of($e)"),
        (2, "(if $b { Shape::Line($e) } else { Shape::Rect { w: $e, h: $u } }).size()"),
        (2, "Force::of(#I, $e).on($e)"),
        (1, "(match (if $b { Either::Left($e) } else { Either::Right(Pair { a: $e, b: $k }) }) { Either::Left(#1) => («real #1»$e), Either::Right(#2) => («pair #2»#2.a * $e) })"),
        (8, "(match &#s { Shape::Line(#1) if *#1 > 0.0 => («real (*#1)»$e), Shape::Rect { w: #2, .. } => #2 * $k, _ => $e })"),
        (6, "#f.on($e)"),
        (4, "«lifted»(match (#f, Force::of(#I, $e)) { (Force::Push(#1), Force::Push(#2)) => #1 * #2, (Force::Spring { k: #3, .. }, _) | (_, Force::Push(#3)) if #3 > -0.2 => («real #3»$e), _ => $e })"),
        (6, "(0.2 * #v.iter().map(|#1|«closure» #1.on($u)).sum::<f64>())"),
        (4, "#v.iter().find_map(|#1| if let Force::Spring { k: #2, rest: #3 } = #1 { Some(#2 * #3) } else { None }).unwrap_or($e)"),
    ],
    leaves: &[(1, "#s.size()"), (1, "#f.on($k)"), (1, "#v[#I % #v.len()].on($k)")],
    conditions: &[(1, "matches!(#s, Shape::Dot | Shape::Rect { .. })"), (1, "matches!(#f, Force::Push(#1) if #1 > 0.1)"), (1, "(#f == Force::Idle)")],
    fixed_items: &[
        ("Either", "enum Either<L, R> { Left(L), Right(R) }"),
        ("Force", "#[derive(Clone, Copy, PartialEq)] enum Force { Idle, Push(f64), Spring { k: f64, rest: f64 }, Drag(Pair, usize) }"),
        (
            "Force",
            "impl Force {
                fn of(k: usize, t: f64) -> Self {
                    match k % 4 { 0 => Self::Push(t), 1 => Self::Spring { k: t.cos(), rest: t }, 2 => Self::Drag(Pair { a: t, b: 0.5 }, k), _ => Self::Idle }
                }
                fn on(&self, t: f64) -> f64 {
                    match *self {
                        Force::Idle => t,
                        Force::Push(by) if by < 0.0 => t * by,
                        Force::Push(by) => t + by,
                        Force::Spring { k, rest } => k * (rest - t),
                        Force::Drag(Pair { a, b }, k) => a * t + b / (1 + k) as f64,
                    }
                }
                fn reversed(self) -> Force {
                    match self { Force::Push(by) => Force::Push(-by), Force::Spring { k, rest } => Force::Drag(Pair { a: rest, b: k }, 1), other => other }
                }
            }",
        ),
        ("Shape", "#[derive(Clone)] enum Shape { Dot, Line(f64), Rect { w: f64, h: f64 }, Path(Vec<f64>) }"),
        (
            "Shape",
            "impl Shape {
                fn size(&self) -> f64 {
                    match self { Shape::Dot => 0.25, Shape::Line(l) => *l, Shape::Rect { w, h } => w * h, Shape::Path(p) => 0.2 * p.iter().sum::<f64>() }
                }
                fn grow(&mut self, by: f64) {
                    match self {
                        Self::Dot => *self = Self::Line(by),
                        Self::Line(w) => *self = Self::Rect { w: *w, h: by },
                        Self::Rect { w, h } => std::mem::swap(w, h),
                        Self::Path(p) => p[0] *= by,
                    }
                }
            }",
        ),
    ],
};
