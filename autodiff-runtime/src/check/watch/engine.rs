//! The engine that twins run in while they are watched.

use super::notes::{self, Kind, note};
use super::number::{History, Watched, earliest};
use super::sites::Block;
use crate::lifted::number::level::{Code, Jacobian, Level, Mode, Rerun};
use crate::lifted::number::linear::{Number, constants, floats, zeros};
#[cfg(feature = "mpi")]
use crate::lifted::number::transfer::{Stamp, Transfer};
use crate::lifted::number::{Engine, Link, Plain, Real, Reverse};
use crate::lifted::observer::Event;
use crate::rules::level::Peeling;
use crate::scalar::{Float, Scalar};
use std::iter::zip;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Watch;

impl Engine for Watch {
    type Below = Plain;
    type Room = <Reverse<Plain> as Engine>::Room;
    type Link<F: Float> = History;
    type Scalar<F: Float> = Watched<F>;
    type Observer = Block;

    fn pack<F: Float>(Real { value, link }: Real<Self, F>) -> Watched<F> {
        Watched {
            value,
            history: link,
        }
    }
    fn unpack<F: Float>(Watched { value, history }: Watched<F>) -> Real<Self, F> {
        Real {
            value,
            link: history,
        }
    }
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G> {
        Self::unpack(Self::pack(number).cast())
    }
    fn embed<F: Float>(number: Real<Plain, F>) -> Real<Self, F> {
        Real::constant(number.value)
    }
    fn peel<F: Float>(number: Real<Self, F>) -> Real<Plain, F> {
        Real::constant(number.value)
    }
    fn varies<F: Float>(number: Real<Self, F>) -> bool {
        number.link.tangent.is_some()
    }

    fn observe<F: Float>(event: Event, left: Real<Self, F>, right: Real<Self, F>) {
        let (x, left, right) = (left.to_f64(), Self::pack(left), Self::pack(right));
        match event {
            Event::Compared(name) => left.compare(name, right, &[x, right.to_f64()]),
            Event::Rounded(name) => {
                let nearest_step = match name {
                    "signum" => 0.0,
                    "round" | "round_ties_even" => x.floor() + 0.5,
                    _ => x.round(),
                };
                left.compare(name, Watched::from_f64(nearest_step), &[x]);
            }
            Event::Detached if left.is_active() => drop(note(Kind::Detached, "detach", &[x], x)),
            Event::Detached => {}
        }
    }
}

impl Level<Watch> for Watch {
    const MODE: Mode = Mode::Reverse;
    type Inner = Plain;
    type Passage = Peeling;

    fn mode() -> Mode {
        notes::mode()
    }

    #[cfg(feature = "mpi")]
    fn communicate(_: &dyn Transfer, _: &[Real<Self>], _: Stamp) -> Vec<Real<Self>> {
        crate::messages::levels::unsupported()
    }

    fn through(inputs: &[Real<Self>], outputs: &[Number], map: Jacobian<Plain>) -> Vec<Real<Self>> {
        let inputs = Vec::from_iter(inputs.iter().map(|&input| Self::pack(input)));
        let (name, is_ours) = short_name(map.name());
        let (tangents, bad_partial) = tangents_through(&map, &inputs, outputs.len());
        let inherited = earliest(inputs.iter().map(|input| input.bad_value()));
        let bad_output = outputs.iter().find(|output| !output.is_finite());
        let bad_value = bad_output
            .map(|it| inherited.unwrap_or_else(|| note(Kind::Value, name, &[], it.value)));
        let bad_slope =
            earliest(inputs.iter().map(|input| input.history.bad_slope)).or_else(|| {
                let slope = bad_partial?;
                inherited
                    .or(bad_value)
                    .or_else(|| Some(note(Kind::Slope, name, &[], slope)))
            });
        let rule = match is_ours {
            true => earliest(inputs.iter().map(|input| input.history.rule)),
            false => Some(note(Kind::Rule, name, &[], 0.0)),
        };
        let output = |(output, tangent): (&Number, f64)| Real {
            value: output.value,
            link: History {
                tangent: Some(tangent),
                bad_value,
                bad_slope,
                rule,
            },
        };
        zip(outputs, tangents).map(output).collect()
    }
}

/// The last word of a function's or a type's path, and whether it is one of this crate's matrix rules.
fn short_name(path: &'static str) -> (&'static str, bool) {
    let bare = path.split('<').next().unwrap_or(path);
    let is_ours = bare.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::"));
    (bare.rsplit("::").next().unwrap_or(bare), is_ours)
}

/// The tangents of a rule's outputs, and a derivative of the rule's that is not finite.
///
/// It uses the rule once, in the mode that is checked. One pullback cannot tell the outputs apart, so in
/// reverse they share a tangent, which is enough to tell how near a tie is.
fn tangents_through(
    map: &Jacobian<Plain>,
    inputs: &[Watched<f64>],
    outputs: usize,
) -> (Vec<f64>, Option<f64>) {
    let tangents = Vec::from_iter(inputs.iter().map(|it| it.history.tangent.unwrap_or(0.0)));
    let not_finite = |it: &f64| !it.is_finite();
    // If the rule refuses, the zeros stay.
    if notes::mode() == Mode::Forward {
        let mut pushed = zeros(outputs);
        let _ = map.pushforward(&constants(&tangents), &mut pushed);
        return (
            floats(&pushed),
            floats(&pushed).into_iter().find(not_finite),
        );
    }
    // Equal seeds could cancel.
    let seeds = Vec::from_iter((0..outputs).map(|index| 1.0 + (index as f64).sin() / 2.0));
    let mut adjoints = zeros(inputs.len());
    let _ = map.pullback(&constants(&seeds), &mut adjoints);
    let total: f64 = zip(&tangents, &adjoints)
        .map(|(tangent, it)| tangent.scale(it.value))
        .sum();
    let felt = zip(inputs, floats(&adjoints)).filter(|(input, _)| input.is_active());
    (
        vec![total / outputs as f64; outputs],
        felt.map(|it| it.1).find(not_finite),
    )
}

impl Rerun<Watch> for Watch {
    fn jacobian(code: &Code<'_, Self>, point: &[f64]) -> Vec<f64> {
        let mut jacobian = vec![0.0; point.len() * point.len()];
        for column in 0..point.len() {
            let mut inputs = constants::<Self>(point);
            inputs[column].link = History {
                tangent: Some(1.0),
                ..Link::NONE
            };
            for (row, output) in jacobian.chunks_mut(point.len()).zip(code(&inputs)) {
                row[column] = output.link.tangent.unwrap_or(0.0);
            }
        }
        jacobian
    }
}
