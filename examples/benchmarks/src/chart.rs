//! Draws the time of each eval's derivative, ours beside Enzyme's.

use crate::Result;
use crate::measure::Figures;
use crate::suites::evals::{ENZYME, OURS, PRIMAL};
use crate::table::three_digits;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const SERIES: [(&str, &str, RGBColor); 2] = [
    (OURS, "autodiff-runtime", RGBColor(0x1f, 0x6f, 0xb5)),
    (ENZYME, "Enzyme", RGBColor(0xe0, 0x9f, 0x3e)),
];

pub fn draw(results: &[Figures], path: &Path) -> Result<()> {
    let rows: Vec<&Figures> = results
        .iter()
        .filter(|figures| figures.seconds.contains_key(PRIMAL))
        .collect();
    let ratios = rows
        .iter()
        .flat_map(|figures| SERIES.map(|(entry, ..)| figures.ratio(entry, PRIMAL)))
        .flatten();
    let longest = ratios.fold(1.0, f64::max);
    let font = ("sans-serif", 16).into_font();

    let area = SVGBackend::new(path, (760, 110 + 38 * rows.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(
            "Derivative time over primal time (shorter is faster)",
            ("sans-serif", 21),
        )
        .margin(12)
        .margin_left(210)
        .x_label_area_size(28)
        .build_cartesian_2d(0.0..1.12 * longest, -(rows.len() as f64)..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .x_label_style(font.clone())
        .draw()?;
    let label = |text: String, side, at| {
        let style = TextStyle::from(font.clone()).pos(Pos::new(side, VPos::Center));
        let offset = if let HPos::Left = side { 5 } else { -8 };
        EmptyElement::at(at) + Text::new(text, (offset, 0), style)
    };
    for (i, figures) in rows.iter().enumerate() {
        area.draw(&label(
            figures.row.clone(),
            HPos::Right,
            chart.backend_coord(&(0.0, -0.5 - i as f64)),
        ))?;
    }
    for (place, (entry, name, colour)) in SERIES.into_iter().enumerate() {
        let bar = |(i, figures): (usize, &&Figures)| {
            Some((
                figures.ratio(entry, PRIMAL)?,
                -(i as f64) - 0.1 - 0.4 * place as f64,
            ))
        };
        let bars: Vec<(f64, f64)> = rows.iter().enumerate().filter_map(bar).collect();
        for &(ratio, top) in &bars {
            area.draw(&label(
                three_digits(ratio),
                HPos::Left,
                chart.backend_coord(&(ratio, top - 0.2)),
            ))?;
        }
        if !bars.is_empty() {
            chart
                .draw_series(bars.iter().map(|&(ratio, top)| {
                    Rectangle::new([(0.0, top), (ratio, top - 0.4)], colour.filled())
                }))?
                .label(name)
                .legend(move |(x, y)| {
                    Rectangle::new([(x, y - 6), (x + 16, y + 6)], colour.filled())
                });
        }
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(font.clone())
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
