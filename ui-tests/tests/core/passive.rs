//! Unmarked code: its effects happen once, in order, and its values are dropped on time.

use crate::{elsewhere, note};
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn method_named_like_a_float_method(x: &[f64]) -> f64 {
    let logger = elsewhere::Logger;
    let step = 2.0_f64;
    logger.log(step);
    x[0] * step
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn durations(x: &[f64]) -> f64 {
    let n = x.len() as u32;
    let wait = std::time::Duration::from_millis(250) * n;
    x[0] * wait.as_secs_f64()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn unseen_settings(x: &[f64]) -> f64 {
    let s = elsewhere::settings();
    let mut total = 0.0;
    for i in 0..s.steps {
        total += s.rate * x[i] * s.weights[i];
    }
    for (w, v) in s.weights.iter().zip(x) {
        total += w * v * v;
    }
    if let Some(limit) = s.limit {
        total = total.min(limit * 9.0);
    }
    if s.name == "run" {
        total * s.weights.len() as f64
    } else {
        total
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn borrow_ends_with_its_statement(x: &[f64]) -> f64 {
    let cell = std::cell::RefCell::new(2.0_f64);
    let a = x[0] * *cell.borrow();
    *cell.borrow_mut() += 1.0;
    a * *cell.borrow()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn borrowed_temporary_iterated(x: &[f64]) -> f64 {
    let cell = std::cell::RefCell::new(vec![1.0_f64, 2.0]);
    let mut total = 0.0;
    for w in cell.borrow().iter() {
        total += x[0] * w;
    }
    cell.borrow_mut().push(3.0);
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn guard_and_early_exit(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..4 {
        let _g = elsewhere::Guard(i as f64);
        if x[i] < 0.0 {
            continue;
        }
        if i == 3 {
            break;
        }
        total += x[i] * note(9.0);
    }
    total
}

#[autodiff(Reverse, wrt(x))]
fn printing(x: &[f64]) -> f64 {
    let (a, v, width) = (x[0] * x[1], vec![x[2]; 2], 9);
    let text = format!("{a:width$.3} {v:?} {{a}} {0:e} {b}", x[3], b = v[0]);
    assert!(a.is_finite(), "a = {a}, {}", v.len());
    assert_eq!(v.len(), 2);
    debug_assert!(x.iter().all(|v| v.abs() < 9.0));
    if a > 99.0 {
        println!("{text}");
        panic!("too large: {a}");
    }
    a * v[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn text_grows(x: &[f64]) -> f64 {
    let mut text = String::new();
    for i in 0..3 {
        text += "ab";
    }
    let mut scale = note(1.0);
    scale *= 2.0;
    x[0] * text.len() as f64 * scale
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn cell_read_twice(x: &[f64]) -> f64 {
    let cell = std::cell::Cell::new(1.0_f64);
    let mut total = 0.0;
    for v in x {
        total += v * cell.get();
        cell.set(cell.get() * 2.0);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn map_of_coefficients(x: &[f64]) -> f64 {
    let mut map = std::collections::BTreeMap::new();
    map.insert(1usize, 2.0_f64);
    map.insert(4, 3.0);
    let mut total = 0.0;
    for (&i, c) in &map {
        total += c * x[i] * x[i];
    }
    total * map[&1] + x[0] * map.get(&7).copied().unwrap_or(0.5)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn unused_results(x: &[f64]) -> f64 {
    note(1.0);
    let _ = note(2.0);
    let unused = note(3.0) * x[0];
    let _v = vec![note(4.0); 0];
    let _a = [note(5.0), note(6.0)];
    if x[0] > 0.0 && note(7.0) > 0.0 || note(8.0) > 0.0 {
        x[1]
    } else {
        x[2]
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn unmarked_functions_of_constants(x: &[f64]) -> f64 {
    let k = note(2.0).sqrt().max(1.0);
    let e = note(1.0).powf(x[0]) + note(0.5).mul_add(x[1], x[2]) - -note(3.0) * x[3];
    k * e + 2.0 * note(1.0) * x[4]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn detached(x: &[f64]) -> f64 {
    let k = detach(x[0]).round();
    let n = detach([x[1], x[2]]);
    x[3] * note(k) * n[0].round()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn own_macro(x: &[f64]) -> f64 {
    macro_rules! square {
        ($v:expr) => {
            $v * $v
        };
    }
    square!(x[0]) + x[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn hidden_standard_macro(x: &[f64]) -> f64 {
    macro_rules! vec {
        ($a:expr, $b:expr) => {
            [$b, $a]
        };
    }
    let v = vec![x[0], x[1]];
    v[0] * 2.0 + v[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn macro_hygiene(x: &[f64]) -> f64 {
    macro_rules! twice {
        ($v:expr) => {{
            let t = 2.0;
            t * $v
        }};
    }
    macro_rules! grow { ($v:ident by $($k:expr),*) => { $($v *= $k;)* }; }
    let mut a = x[0] + 1.0;
    grow!(a by x[1], x[2] - 1.0);
    let t = x[3];
    twice!(a + 1.0) * t
}

#[autodiff(Reverse, wrt(x))]
fn macro_makes_a_variable(x: &[f64]) -> f64 {
    macro_rules! define {
        ($name:ident = $v:expr) => {
            let $name = $v;
        };
    }
    let a = x[0];
    define!(a = x[1] * a);
    a
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn count_of_an_unknown_type(x: &[f64]) -> f64 {
    let n: u8 = "3".parse().unwrap();
    let mut y = x[0];
    for step in 0..n.count_ones() {
        y = y.sin() * x[1] + step as f64;
    }
    y
}

#[autodiff]
mod unseen_vector_lent {
    use crate::elsewhere;

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let s = elsewhere::settings();
        dot(&s.weights, x) + dot(&s.weights[1..], x) + s.weights[0] * x[0]
    }
}

#[autodiff]
mod guards_drop_in_order {
    use crate::{elsewhere, note};

    fn guarded(v: f64) -> f64 {
        let _g = elsewhere::Guard(8.0);
        v * note(9.0)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let _outer = elsewhere::Guard(1.0);
        let a = {
            let _inner = elsewhere::Guard(2.0);
            x[0] * note(3.0)
        };
        let _ = elsewhere::Guard(4.0);
        elsewhere::Guard(5.0);
        a * note(6.0) * guarded(x[1]) * note(7.0)
    }
}

#[autodiff]
mod guard_passed_by_value {
    use crate::{elsewhere, note};

    fn consume(_g: elsewhere::Guard, v: f64) -> f64 {
        v * note(3.0)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        consume(elsewhere::Guard(1.0), x[0]) * note(2.0)
    }
}

#[autodiff]
mod guard_lent {
    use crate::{elsewhere, note};

    fn peek(_g: &elsewhere::Guard, v: f64) -> f64 {
        v
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        peek(&elsewhere::Guard(1.0), x[0]) * 2.0;
        x[1] * note(2.0)
    }
}

mod cloned_table_given_away {
    use autodiff_runtime::prelude::*;

    fn weights() -> Vec<f64> {
        vec![1.0, 2.0]
    }
    fn consume(v: Vec<f64>) -> f64 {
        v.into_iter().sum()
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let table = weights();
            let copy = table.clone();
            x[0] * consume(copy) + x[1] * table[1]
        }
    }
}

mod typed_table_given_away {
    use autodiff_runtime::prelude::*;

    fn weights() -> Vec<f64> {
        vec![1.0, 2.0]
    }
    fn consume(v: Vec<f64>) -> f64 {
        v.into_iter().sum()
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let table: Vec<f64> = weights();
            let copy = table.clone();
            let part = table[1..].to_vec();
            x[0] * consume(copy) + x[1] * table[1] * consume(part)
        }
    }
}

#[autodiff]
mod copy_outlives_a_change {
    use crate::elsewhere;

    fn copy(w: &[f64]) -> Vec<f64> {
        w.to_vec()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut s = elsewhere::settings();
        let before = copy(&s.weights);
        s.weights[0] = 7.0;
        x[0] * before[0] + x[1] * s.weights[0]
    }
}

mod unmarked_code_fills_a_buffer {
    use crate::note;
    use autodiff_runtime::prelude::*;

    fn fill(b: &mut [f64], l: &mut Vec<f64>, n: &mut usize) {
        for v in b {
            *v += note(1.0);
        }
        l.push(note(2.0));
        *n += 1;
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let mut buffer = [0.0; 3];
            let mut list = vec![1.0];
            let mut count = 0usize;
            fill(&mut buffer, &mut list, &mut count);
            fill(&mut buffer[1..], &mut list, &mut count);
            x[count] * buffer[2] + x[0] * list[2] * list.len() as f64
        }
    }
}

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
    use crate::note;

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
    use crate::note;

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

mod unmarked_result_unwrapped {
    use autodiff_runtime::prelude::*;

    fn pair() -> (f64, usize) {
        (1.5, 2)
    }

    #[autodiff]
    pub mod marked {
        use super::*;

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            let k: f64 = "2.5".parse().unwrap();
            let n = "3".parse::<usize>().unwrap_or(1);
            let (a, b) = pair();
            x[n] * k + a * x[0] + x[b]
        }
    }
}

#[autodiff]
mod result_type {

    fn checked(v: f64) -> Result<f64, String> {
        if v < 0.0 {
            return Err("negative".into());
        }
        Ok(v.sqrt())
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let a = checked(x[0]).unwrap_or(0.0);
        match checked(x[1]) {
            Ok(v) => v * a,
            Err(_) => a,
        }
    }
}

#[autodiff]
mod rule_result_added_in_place {
    use crate::note;

    extern "autodiff" {

        fn wave(a: f64, b: f64) -> f64 {
            a * b.sin()
        }
        #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
        fn wave_back(a: f64, b: f64, seed: f64) -> (f64, f64) {
            (seed * b.sin(), seed * a * b.cos())
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut y = [0.5; 4];
        let v = note(0.7);
        y[x.len() % 4] += wave(y[3], 0.7) * v;
        wave(x[0], x[1]) * y[2]
    }
}

mod trait_imported_in_the_callee {
    use autodiff_runtime::prelude::*;

    pub mod traits {
        pub trait Half {
            fn half(self) -> f64;
        }
        impl Half for usize {
            fn half(self) -> f64 {
                self as f64 / 2.0
            }
        }
    }

    #[autodiff]
    pub mod marked {
        use super::*;
        mod inner {
            use super::super::traits::Half;
            pub fn scaled(v: f64, n: usize) -> f64 {
                v * n.half()
            }
        }

        #[autodiff(Reverse, wrt(x), engine = compiled)]
        pub fn f(x: &[f64]) -> f64 {
            inner::scaled(x[0], 3)
        }
    }
}

mod passive_parts_of_an_active_struct {
    use crate::note;
    use autodiff_runtime::prelude::*;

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

cases! {
    method_named_like_a_float_method by d_method_named_like_a_float_method,
    durations by d_durations,
    unseen_settings by d_unseen_settings,
    unseen_vector_lent in unseen_vector_lent,
    borrow_ends_with_its_statement by d_borrow_ends_with_its_statement,
    borrowed_temporary_iterated by d_borrowed_temporary_iterated,
    guards_drop_in_order in guards_drop_in_order,
    guard_passed_by_value in guard_passed_by_value,
    guard_and_early_exit by d_guard_and_early_exit,
    guard_lent in guard_lent,
    cloned_table_given_away in cloned_table_given_away::marked,
    typed_table_given_away in typed_table_given_away::marked,
    copy_outlives_a_change in copy_outlives_a_change,
    unmarked_code_fills_a_buffer in unmarked_code_fills_a_buffer::marked,
    generator in generator::marked,
    struct_with_text in struct_with_text,
    printing by d_printing,
    state_machine in state_machine,
    enum_chooses_a_formula in enum_chooses_a_formula,
    enum_as_argument in enum_as_argument,
    text_grows by d_text_grows,
    cell_read_twice by d_cell_read_twice,
    map_of_coefficients by d_map_of_coefficients,
    unused_results by d_unused_results,
    struct_fields_in_written_order in struct_fields_in_written_order,
    unmarked_result_unwrapped in unmarked_result_unwrapped::marked,
    unmarked_functions_of_constants by d_unmarked_functions_of_constants,
    detached by d_detached,
    result_type in result_type,
    own_macro by d_own_macro,
    hidden_standard_macro by d_hidden_standard_macro,
    rule_result_added_in_place in rule_result_added_in_place,
    macro_hygiene by d_macro_hygiene,
    macro_makes_a_variable by d_macro_makes_a_variable,
    trait_imported_in_the_callee in trait_imported_in_the_callee::marked,
    count_of_an_unknown_type by d_count_of_an_unknown_type,
    passive_parts_of_an_active_struct in passive_parts_of_an_active_struct::marked,
    one_field_used_twice in one_field_used_twice,
}
