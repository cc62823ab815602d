//! Arguments and results, and shadows of them.

use crate::generator::program::{Inputs, Random};

/// The float type of a program's arguments. The oracle itself computes in `f64`.
pub trait Float: Copy + Into<f64> + 'static {
    fn rounded(value: f64) -> Self;
}

impl Float for f64 {
    fn rounded(value: f64) -> Self {
        value
    }
}

impl Float for f32 {
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

/// The arguments and the result of a call, or a shadow of them.
#[derive(Clone)]
pub struct Point<T = f64> {
    pub x: Vec<T>,
    pub c: Vec<T>,
    pub y: Vec<T>,
    pub s: T,
    pub n: usize,
    pub result: T,
}

impl<T: Float> Point<T> {
    pub(super) fn cast<U: Float>(&self) -> Point<U> {
        let cast = |&value: &T| U::rounded(value.into());
        let [x, c, y] = [&self.x, &self.c, &self.y].map(|part| part.iter().map(cast).collect());
        Point {
            x,
            c,
            y,
            s: cast(&self.s),
            n: self.n,
            result: cast(&self.result),
        }
    }
}

impl Point {
    /// A point whose numbers `T` can hold exactly.
    pub(super) fn random<T: Float>(random: &mut Random) -> Self {
        let Inputs { x, c, y, s, n } = Inputs::new(random);
        let point = Self {
            x,
            c,
            y,
            s,
            n,
            result: random.real(),
        };
        point.cast::<T>().cast()
    }

    pub(super) fn masked(mut self, active: [bool; 4]) -> Self {
        let parts = [
            &mut self.x[..],
            &mut self.c,
            &mut self.y,
            std::slice::from_mut(&mut self.s),
        ];
        parts
            .into_iter()
            .zip(active)
            .filter(|(_, active)| !active)
            .for_each(|(part, _)| part.fill(0.0));
        self
    }

    pub(super) fn moved(&self, step: f64, direction: &Self) -> Self {
        let along = |from: &[f64], by: &[f64]| {
            from.iter()
                .zip(by)
                .map(|(from, by)| from + step * by)
                .collect()
        };
        let (x, c, y) = (
            along(&self.x, &direction.x),
            along(&self.c, &direction.c),
            along(&self.y, &direction.y),
        );
        Self {
            x,
            c,
            y,
            s: self.s + step * direction.s,
            ..*self
        }
    }

    pub(super) fn inputs(&self) -> Vec<f64> {
        [&self.x[..], &self.c, &self.y, &[self.s]].concat()
    }

    /// The result, and what is left in `y` if `with_y`.
    pub(super) fn outputs(&self, with_y: bool) -> Vec<f64> {
        [&[self.result][..], if with_y { &self.y[..] } else { &[] }].concat()
    }
}
