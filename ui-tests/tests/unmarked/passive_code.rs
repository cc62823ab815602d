//! Passive code, which is passed through to rustc.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use crate::helpers;
use autodiff_runtime::prelude::*;
use ui_tests::note;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn method_named_like_a_float_method(x: &[f64]) -> f64 {
    let logger = helpers::Logger;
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
    let s = helpers::settings();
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
fn count_of_an_unknown_type(x: &[f64]) -> f64 {
    let n: u8 = "3".parse().unwrap();
    let mut y = x[0];
    for step in 0..n.count_ones() {
        y = y.sin() * x[1] + step as f64;
    }
    y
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
    use ui_tests::note;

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

ui_tests::cases! {
    method_named_like_a_float_method by d_method_named_like_a_float_method,
    durations by d_durations,
    unseen_settings by d_unseen_settings,
    printing by d_printing,
    text_grows by d_text_grows,
    map_of_coefficients by d_map_of_coefficients,
    unused_results by d_unused_results,
    unmarked_result_unwrapped in unmarked_result_unwrapped::marked,
    unmarked_functions_of_constants by d_unmarked_functions_of_constants,
    detached by d_detached,
    result_type in result_type,
    rule_result_added_in_place in rule_result_added_in_place,
    trait_imported_in_the_callee in trait_imported_in_the_callee::marked,
    count_of_an_unknown_type by d_count_of_an_unknown_type,
}
