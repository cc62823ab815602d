use autodiff_runtime::prelude::*;

#[autodiff]
#[derive(Clone, Copy)]
pub struct Circle {
    pub radius: f64,
}

pub const UNIT: Circle = Circle { radius: 1.0 };

#[autodiff]
pub struct Interval<T>(pub T, pub T);

#[autodiff]
impl Interval<f64> {
    pub fn around(centre: f64, reach: f64) -> Self {
        Interval(centre - reach, centre + reach)
    }
}

#[autodiff]
pub enum Kind {
    Plain,
    Scaled { by: f64 },
}

#[autodiff]
pub trait Area {
    fn area(&self) -> f64;
}

#[autodiff]
impl Area for Circle {
    fn area(&self) -> f64 {
        3.0 * self.radius * self.radius
    }
}

#[autodiff]
pub fn scaled(circle: &Circle, by: f64) -> Circle {
    Circle {
        radius: by * circle.radius,
    }
}

#[autodiff]
pub fn halved(x: f64) -> f64 {
    x / 2.0
}

pub fn unmarked(x: f64) -> f64 {
    x
}

pub struct Unmarked(pub f64);

impl Unmarked {
    pub fn new(value: f64) -> Self {
        Unmarked(value)
    }
}
