//! Passive code that takes its type from where it stands, which inlining must not lose.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]
use autodiff_runtime::prelude::*;

#[autodiff]
mod loading {
    pub struct Scale {
        pub by: Vec<f64>,
    }

    fn listed(text: &str) -> Vec<f64> {
        text.split(',').filter_map(|it| it.parse().ok()).collect()
    }

    fn paired(text: &str) -> (Vec<f64>, Vec<usize>) {
        text.split(',')
            .map(|it| (it.parse::<f64>().unwrap(), it.len()))
            .unzip()
    }

    fn fixed(text: &str) -> [usize; 2] {
        Vec::from_iter(text.split(',').map(str::len))
            .try_into()
            .unwrap()
    }

    fn optional(text: &str) -> Option<Vec<usize>> {
        text.split(',').map(|it| it.parse().ok()).collect()
    }

    fn second(numbers: Vec<usize>) -> f64 {
        numbers[1] as f64
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn returned(x: f64, text: &str) -> f64 {
        x * (listed(text)[1] + paired(text).0[0] + fixed(text)[1] as f64)
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn maybe(x: f64, text: &str) -> f64 {
        optional(text).map_or(0.0, |it| x * it[1] as f64)
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn passed(x: f64, text: &str) -> f64 {
        let scale = Scale {
            by: text.split(',').map(|it| it.parse().unwrap()).collect(),
        };
        x * scale.by[0] * second(text.split(',').map(str::len).collect())
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn assigned(x: f64, text: &str) -> f64 {
        let mut lens = vec![5usize];
        if text.len() > 1 {
            lens = text.split(',').map(str::len).collect();
        }
        x * lens[lens.len() - 1] as f64
    }
}

#[test]
fn as_a_result() {
    assert_eq!(loading::d_returned(2.0, "3,10", 1.0), (30.0, 15.0));
    assert_eq!(loading::d_maybe(2.0, "3,10", 1.0), (20.0, 10.0));
}

#[test]
fn as_a_field_an_argument_or_a_new_value() {
    assert_eq!(loading::d_passed(2.0, "3,10", 1.0), (12.0, 6.0));
    assert_eq!(loading::d_assigned(2.0, "3,10", 1.0), (4.0, 2.0));
}
