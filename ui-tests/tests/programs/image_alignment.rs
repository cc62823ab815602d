//! Imaging: how well a warped picture matches its template, in single and double precision.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::borrow::Cow;

    #[derive(Clone)]
    pub struct Image<P> {
        width: usize,
        pixels: Vec<P>,
    }

    impl<P: Copy> Image<P> {
        pub fn generate(
            width: usize,
            height: usize,
            mut pixel: impl FnMut(usize, usize) -> P,
        ) -> Self {
            let pixels = (0..width * height)
                .map(|i| pixel(i % width, i / width))
                .collect();
            Image { width, pixels }
        }

        pub fn height(&self) -> usize {
            self.pixels.len() / self.width
        }

        pub fn get(&self, x: isize, y: isize) -> P {
            let (x, y) = (
                x.clamp(0, self.width as isize - 1),
                y.clamp(0, self.height() as isize - 1),
            );
            self.pixels[y as usize * self.width + x as usize]
        }

        pub fn map<Q, F: Fn(P) -> Q>(&self, f: F) -> Image<Q> {
            Image {
                width: self.width,
                pixels: self.pixels.iter().copied().map(f).collect(),
            }
        }

        pub fn rows(&self) -> impl Iterator<Item = &[P]> {
            self.pixels.chunks(self.width)
        }
    }

    fn lerp(a: f64, b: f64, t: f64) -> f64 {
        a + (b - a) * t
    }

    impl Image<f32> {
        fn sample(&self, (x, y): (f64, f64)) -> f64 {
            let (column, row) = (x.floor() as isize, y.floor() as isize);
            let across = |row| {
                lerp(
                    self.get(column, row).into(),
                    self.get(column + 1, row) as f64,
                    x.rem_euclid(1.0),
                )
            };
            lerp(across(row), across(row + 1), y - y.floor())
        }
    }

    fn normalised(values: &[f64]) -> Cow<'_, [f64]> {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        if mean == 0.0 {
            Cow::Borrowed(values)
        } else {
            values.iter().map(|v| v - mean).collect()
        }
    }

    fn huber(residual: f64) -> f64 {
        const KNEE: f64 = 0.05;
        match residual.abs() {
            size if size <= KNEE => 0.5 * size * size,
            size => KNEE * (size - 0.5 * KNEE),
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let bytes = Image::generate(9, 8, |x, y| ((x * x + 3 * y * x + 7 * y) % 251) as u8);
        let picture: Image<f32> = bytes.map(|byte| (f32::from(byte) / 255.0).powf(2.2));
        let (sin, cos) = p[0].to_radians().sin_cos();
        let warped = Image::generate(6, 5, |x, y| {
            let (x, y) = (x as f64, y as f64);
            p[3] * picture.sample((cos * x - sin * y + p[1], sin * x + cos * y + p[2]))
        });
        let mut cost = 0.0;
        for (row, template) in warped.rows().zip(picture.rows().skip(1)) {
            let template = Vec::from_iter(template[..row.len()].iter().map(|&v| v as f64));
            cost += normalised(row)
                .iter()
                .zip(normalised(&template).as_ref())
                .map(|(a, b)| huber(a - b))
                .sum::<f64>();
        }
        cost
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [7.0, 1.31, 0.77, 1.4];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
