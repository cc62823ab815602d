//! What the examples share: seeded noise, and plots.

use plotters::prelude::*;
use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, StandardNormal};
use std::error::Error;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Standard normal numbers, the same for each `seed`.
pub fn noise(seed: u64) -> impl Iterator<Item = f64> {
    StandardNormal.sample_iter(StdRng::seed_from_u64(seed))
}

/// Points, and the curve that was fitted to them.
pub struct Series {
    pub points: Vec<(f64, f64)>,
    pub curve: Vec<(f64, f64)>,
}

impl Series {
    /// Samples `model` over the range of the points.
    pub fn new(points: Vec<(f64, f64)>, model: impl Fn(f64) -> f64) -> Series {
        let range = span(points.iter().map(|point| point.0));
        let xs = (0..=200).map(|i| range.start + (range.end - range.start) * f64::from(i) / 200.0);
        Series {
            points,
            curve: xs.map(|x| (x, model(x))).collect(),
        }
    }
}

fn span(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    values.clone().fold(f64::INFINITY, f64::min)..values.fold(f64::NEG_INFINITY, f64::max)
}

/// Writes `autodiff-NAME.svg` into the temporary folder, and says where it is.
pub fn plot(name: &str, title: &str, series: &[Series]) -> Result<()> {
    let path = std::env::temp_dir().join(format!("autodiff-{name}.svg"));
    let area = SVGBackend::new(&path, (720, 440)).into_drawing_area();
    area.fill(&WHITE)?;

    let all = series
        .iter()
        .flat_map(|series| series.points.iter().chain(&series.curve));
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 22))
        .margin(16)
        .set_left_and_bottom_label_area_size(44)
        .build_cartesian_2d(
            span(all.clone().map(|point| point.0)),
            span(all.map(|point| point.1)),
        )?;
    chart.configure_mesh().max_light_lines(0).draw()?;
    for (Series { points, curve }, colour) in series.iter().zip([BLUE, RED].iter().cycle()) {
        chart.draw_series(
            points
                .iter()
                .map(|&point| Circle::new(point, 2, colour.mix(0.4).filled())),
        )?;
        chart.draw_series(LineSeries::new(
            curve.iter().copied(),
            colour.stroke_width(2),
        ))?;
    }
    area.present()?;
    println!("plotted in {}", path.display());
    Ok(())
}

/// The manual's page on these crates, so that its snippets run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/ecosystem.md")]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/parallel.md")]
mod parallel_loops {}
