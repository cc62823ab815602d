//! Types that hold both numbers and what the engine leaves to rustc.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use ui_tests::note;

mod generator {
    use autodiff_runtime::prelude::*;

    pub struct Random(u64);
    impl Random {
        fn next(&mut self) -> f64 {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
            (self.0 >> 40) as f64 / 1e7
        }
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        fn noisy(v: f64, #[autodiff(passive)] random: &mut Random) -> f64 {
            v * v + random.next() * v
        }

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let mut random = Random(7);
            let mut total = 0.0;
            for v in x {
                total += noisy(*v, &mut random) * random.next();
            }
            total
        }
    }
}

#[autodiff]
mod struct_with_text {
    use ui_tests::note;

    #[derive(Debug)]
    struct Body {
        name: String,
        mass: f64,
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let mut body = Body {
            name: String::from("a"),
            mass: x[0],
        };
        body.mass *= x[1];
        let text = format!("{body:?} {} {:.1}", body.name, body.mass);
        body.name.push('b');
        note(body.name.len() as f64);
        body.mass
    }
}

#[autodiff]
mod state_machine {

    #[derive(Clone, Copy, PartialEq)]
    enum Phase {
        Rising,
        Falling,
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut phase = Phase::Rising;
        let mut total = 0.0;
        for &v in x {
            match phase {
                Phase::Rising => {
                    total += v;
                    if v < 0.0 {
                        phase = Phase::Falling;
                    }
                }
                Phase::Falling => total *= v,
            }
        }
        total
    }
}

#[autodiff]
mod enum_chooses_a_formula {

    #[derive(Clone, Copy)]
    enum Kind {
        Square,
        Sine,
    }

    impl Kind {
        fn apply(self, v: f64) -> f64 {
            match self {
                Kind::Square => v * v,
                Self::Sine => v.sin(),
            }
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        [Kind::Square, Kind::Sine]
            .iter()
            .zip(x)
            .map(|(k, &v)| k.apply(v))
            .sum::<f64>()
            + Kind::Sine.apply(x[3])
    }
}

#[autodiff]
mod enum_as_argument {

    #[derive(Clone, Copy)]
    enum Kind {
        Square,
        Power(i32),
    }

    fn apply(kind: Kind, v: f64) -> f64 {
        match kind {
            Kind::Square => v * v,
            Kind::Power(n) => v.powi(n),
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        apply(Kind::Square, x[0]) * apply(Kind::Power(3), x[1])
    }
}

#[autodiff]
mod struct_fields_in_written_order {
    use ui_tests::note;

    struct Point {
        a: f64,
        b: f64,
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let p = Point {
            b: note(1.0) * x[0],
            a: note(2.0) * x[1],
        };
        Some(p.a).unwrap_or(note(3.0)) * p.b
    }
}

mod passive_parts_of_an_active_struct {
    use autodiff_runtime::prelude::*;
    use ui_tests::note;

    pub fn record(visits: &mut Vec<usize>, seen: &mut std::collections::BTreeSet<usize>) {
        seen.insert(visits.len() % 4);
        visits.push(seen.len());
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        struct Walker {
            at: f64,
            visits: Vec<usize>,
            seen: std::collections::BTreeSet<usize>,
        }

        impl Walker {
            fn step(&mut self, v: f64) {
                record(&mut self.visits, &mut self.seen);
                self.at = self.at.sin() + v * self.visits[self.visits.len() - 1] as f64;
            }
        }

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let mut walker = Walker {
                at: x[0],
                visits: vec![1],
                seen: Default::default(),
            };
            for v in x {
                walker.step(*v);
            }
            walker.at * note(x.len() as f64) * walker.seen.len() as f64
        }
    }
}

#[autodiff]
mod one_field_used_twice {

    struct State {
        at: f64,
        counts: Vec<usize>,
        total: usize,
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut state = State {
            at: x[0],
            counts: vec![1, 1],
            total: 0,
        };
        state.total += std::hint::black_box({
            state.counts.dedup();
            state.counts.push(4);
            state.counts.len()
        });
        state.at * (state.total + state.counts[1]) as f64
    }
}

ui_tests::cases! {
    generator in generator::marked,
    struct_with_text in struct_with_text,
    state_machine in state_machine,
    enum_chooses_a_formula in enum_chooses_a_formula,
    enum_as_argument in enum_as_argument,
    struct_fields_in_written_order in struct_fields_in_written_order,
    passive_parts_of_an_active_struct in passive_parts_of_an_active_struct::marked,
    one_field_used_twice in one_field_used_twice,
}

#[autodiff]
#[allow(dead_code)]
struct Tag(#[autodiff(passive)] f64);

#[autodiff(Reverse, wrt(x))]
fn beside_a_passive_field(x: f64) -> f64 {
    let mut pair = (x * x, 0.0);
    pair.0 += x;
    pair.0
}

#[test]
fn a_passive_field_leaves_others_of_its_name_alone() {
    assert_eq!(d_beside_a_passive_field(3.0, 1.0), (12.0, 7.0));
}
