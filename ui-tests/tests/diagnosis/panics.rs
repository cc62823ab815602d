//! A panic gives the line of the user's code, as its location or in its message.

use crate::marked;
use autodiff_runtime::{implicit, prelude::*};
use std::cell::Cell;
use std::panic::{catch_unwind, set_hook, take_hook};
use std::sync::Once;

/// What the panic hook would print.
fn report(run: fn()) -> String {
    thread_local!(static REPORT: Cell<Option<String>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            REPORT.set(Some(panic.to_string()));
            usual(panic);
        }));
    });
    catch_unwind(run).unwrap_err();
    REPORT.take().unwrap()
}

/// Each closure's gradient must panic, and name the line with the mark.
macro_rules! panics {
    ($($mark:literal: $function:path,)*) => {$(
        let text = report(|| _ = gradient!(|x: f64| $function(x), 1.0));
        let place = marked!($mark);
        assert!([':', '.'].iter().any(|end| text.contains(&format!("{place}{end}"))), "{place}: {text}");
    )*};
}

#[autodiff]
mod model {
    use super::*;

    #[autodiff(passive)]
    pub struct Log {
        value: f64,
    }

    #[autodiff(passive)]
    impl Log {
        fn new(value: f64) -> Log {
            Log { value }
        }

        fn first(&self, values: &[f64]) -> f64 {
            values[0]
        }
    }

    pub fn second_call(x: f64) -> f64 {
        let constant = Log::new(1.0);
        let varying = Log::new(x); // second call
        constant.value + varying.value
    }

    pub fn method(x: f64) -> f64 {
        let log = Log::new(1.0);
        log.first(&[x]) // method
    }

    pub fn assigned(x: f64) -> f64 {
        let mut log = Log::new(1.0);
        log.value = x; // assigned
        log.value
    }

    pub fn added(x: f64) -> f64 {
        let mut log = Log::new(1.0);
        log.value += x; // added
        log.value
    }

    pub fn standard(x: f64) -> f64 {
        std::time::Duration::from_secs_f64(x).as_secs_f64() // standard
    }

    pub fn bits(x: f64) -> f64 {
        f64::from_bits(x.to_bits()) // bits
    }

    pub fn captured(x: f64) -> f64 {
        implicit::root(1.0, &1.0, |y, p| y * p - x).unwrap() // captured
    }

    pub fn index(x: f64) -> f64 {
        let list = Vec::from([x; 2]);
        list[3 * x as usize] // index
    }

    pub fn assertion(x: f64) -> f64 {
        assert!(x < 0.0); // assertion
        x
    }
}

#[test]
fn an_active_value_that_leaves_marked_code() {
    panics! {
        "second call": model::second_call,
        "method": model::method,
        "assigned": model::assigned,
        "added": model::added,
        "standard": model::standard,
        "bits": model::bits,
        "captured": model::captured,
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn third(x: &[f64]) -> f64 {
    x[2] // third
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_of_the_function_itself_in_compiled_code() {
    let declared = report(|| _ = d_third(&[1.0], &mut [0.0], 1.0));
    assert!(declared.contains(&marked!("third")), "{declared}");
    let index = report(|| _ = gradient!(|x: f64| model::index(x), 1.0));
    assert!(index.contains(&marked!("index")), "{index}");
    let assertion = report(|| _ = gradient!(|x: f64| model::assertion(x), 1.0));
    assert!(assertion.contains(&marked!("assertion")), "{assertion}");
}
