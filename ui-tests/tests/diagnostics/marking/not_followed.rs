use autodiff_runtime::prelude::*;

mod library {
    use std::sync::Mutex;

    unsafe extern "C" {
        safe fn erf(x: f64) -> f64;
    }

    pub fn probability(x: f64) -> f64 {
        0.5 + 0.5 * erf(x)
    }

    static GAIN: Mutex<f64> = Mutex::new(2.0);

    pub fn amplified(x: f64) -> f64 {
        x * *GAIN.lock().unwrap()
    }

    pub struct Body {
        pub mass: f64,
    }

    pub fn pull(own: &Body, all: &[Body]) -> f64 {
        let others = all.iter().filter(|it| !std::ptr::eq(*it, own));
        others.map(|it| it.mass * own.mass).sum()
    }

    pub fn by_line(x: f64) -> f64 {
        x * f64::from(line!())
    }
}

#[autodiff(Reverse, wrt(x))]
fn foreign(x: f64) -> f64 {
    library::probability(x)
}

#[autodiff(Reverse, wrt(x))]
fn private_state(x: f64) -> f64 {
    library::amplified(x)
}

#[autodiff(Reverse, wrt(all))]
fn by_address(own: &library::Body, all: &[library::Body]) -> f64 {
    library::pull(own, all)
}

#[autodiff(Reverse, wrt(x))]
fn by_place(x: f64) -> f64 {
    library::by_line(x)
}

fn mass_unless_same(own: &[library::Body], all: &[library::Body]) -> f64 {
    if own.as_ptr() == all.as_ptr() { 0.0 } else { all[0].mass }
}

#[autodiff(Reverse, wrt(all))]
fn by_start(own: &[library::Body], all: &[library::Body]) -> f64 {
    mass_unless_same(own, all)
}

#[track_caller]
fn calling_line() -> f64 {
    f64::from(std::panic::Location::caller().line())
}

fn by_calling_line(x: f64) -> f64 {
    x * calling_line()
}

#[autodiff(Reverse, wrt(x))]
fn by_caller(x: f64) -> f64 {
    by_calling_line(x)
}

fn by_size<F: Copy + std::ops::Add<Output = F>>(a: F) -> F {
    if size_of::<F>() == 8 { a + a } else { a }
}

#[autodiff(Forward, wrt(x))]
fn sized(x: f64) -> f64 {
    by_size(x)
}

fn slope(a: f64) -> f64 {
    gradient!(|x: f64| a * x, 1.0).1
}

fn main() {
    gradient!(|a: f64| slope(a), 1.0);
}
