//! `check_derivative!`.

use super::{Labels, differences, elements};
use crate::call_site::Point;
use crate::lifted::number::level::Mode;
use crate::{Error, Matrix};

/// A declared derivative's signature.
pub struct Signature {
    pub name: &'static str,
    pub mode: Mode,
    pub width: usize,
    pub params: &'static [(&'static str, Role)],
    /// Whether it returns the primal's value, and whether the result is differentiated.
    pub value: bool,
    pub active_result: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Const,
    /// By value in reverse mode.
    Active,
    /// Its shadows follow it: one for each lane, or one that holds them all.
    Duplicated {
        output: bool,
    },
    Shadow,
    Seed,
}

/// One call, of the derivative or of its primal, with floats of the checker's choice.
#[derive(Default)]
pub struct Trial {
    pub of_primal: bool,
    pub(super) signature: Option<&'static Signature>,
    /// For each argument, the floats that it is to have; zeros follow. Absent to leave it as it is.
    pub(super) settings: Vec<Option<Vec<f64>>>,
    /// The floats of each argument before the call and after it.
    pub(super) before: Vec<Vec<f64>>,
    pub(super) after: Vec<Vec<f64>>,
    returned: Vec<f64>,
}

impl Trial {
    pub fn primal_returned<R: Point>(&mut self, (result, signature): (R, &'static Signature)) {
        self.signature = Some(signature);
        self.returned(result);
    }

    pub fn returned<R: Point>(&mut self, result: R) {
        self.returned = result.floats();
    }
}

/// One float of a parameter or, if `param` is absent, of the result.
#[derive(Clone, Copy)]
struct Element {
    param: Option<usize>,
    index: usize,
}

struct Checker {
    signature: &'static Signature,
    /// The primal's run at the user's point.
    base: Trial,
    inputs: Vec<Element>,
    outputs: Vec<Element>,
}

pub fn check_derivative(mut call: impl FnMut(&mut Trial)) -> Result<(), Error> {
    let mut run = |of_primal, settings| {
        let mut trial = Trial {
            of_primal,
            settings,
            ..Trial::default()
        };
        call(&mut trial);
        trial
    };
    let (checker, labels) = Checker::new(run(true, Vec::new()));
    let Checker {
        signature,
        base,
        inputs,
        outputs,
    } = &checker;
    let point: Vec<_> = inputs
        .iter()
        .map(|input| base.before[input.param.unwrap_or_default()][input.index])
        .collect();
    let differences = differences::jacobian(&point, outputs.len(), |point| {
        let mut settings: Vec<Option<Vec<f64>>> = vec![None; signature.params.len()];
        for (input, &value) in inputs.iter().zip(point) {
            settings[input.param.unwrap_or_default()]
                .get_or_insert_default()
                .push(value);
        }
        let trial = run(true, settings);
        let floats = |output: &Element| {
            output
                .param
                .map_or(&trial.returned, |param| &trial.after[param])
        };
        outputs
            .iter()
            .map(|output| {
                floats(output)
                    .get(output.index)
                    .copied()
                    .unwrap_or(f64::NAN)
            })
            .collect()
    });
    let forward = signature.mode == Mode::Forward;
    let (seeded, read) = if forward {
        (inputs, outputs)
    } else {
        (outputs, inputs)
    };
    for lane in 0..signature.width {
        let mut found = Matrix::zeros(outputs.len(), inputs.len());
        for (along, &element) in seeded.iter().enumerate() {
            let trial = run(false, checker.seeding(element, lane));
            for (across, &element) in read.iter().enumerate() {
                found[if forward {
                    (across, along)
                } else {
                    (along, across)
                }] = checker.read(&trial, element, lane);
            }
        }
        let columns = Vec::from_iter(0..inputs.len());
        (differences.expectation).hold(
            &found,
            &columns,
            &labels,
            signature.name,
            "finite differences",
        )?;
    }
    Ok(())
}

impl Checker {
    fn new(base: Trial) -> (Checker, Labels) {
        let signature = base.signature.expect("generated code gives the signature");
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let list = |list: &mut Vec<_>, name, param, floats: &[f64]| {
            let numbered = elements(name, floats.len()).enumerate();
            list.extend(numbered.map(|(index, label)| (Element { param, index }, label)));
        };
        for (param, &(name, role)) in signature.params.iter().enumerate() {
            if matches!(role, Role::Active | Role::Duplicated { .. }) {
                list(&mut inputs, name, Some(param), &base.before[param]);
            }
            if role == (Role::Duplicated { output: true }) {
                list(&mut outputs, name, Some(param), &base.after[param]);
            }
        }
        if signature.active_result {
            list(&mut outputs, "result", None, &base.returned);
        }
        let ((inputs, input_labels), (outputs, output_labels)) =
            (inputs.into_iter().unzip(), outputs.into_iter().unzip());
        (
            Checker {
                signature,
                base,
                inputs,
                outputs,
            },
            Labels {
                inputs: input_labels,
                outputs: output_labels,
            },
        )
    }

    /// The argument that holds an element's shadow or seed in one lane, and the place in it.
    fn shadow(&self, Element { param, index }: Element, lane: usize) -> (usize, usize) {
        let params = self.signature.params;
        let (first, size) = match param {
            Some(param) => (param + 1, self.base.after[param].len()),
            None => (params.len() - 1, self.base.returned.len()),
        };
        let count = params[first..]
            .iter()
            .take_while(|(_, role)| *role == Role::Shadow)
            .count();
        match count == self.signature.width {
            true => (first + lane, index),
            // std's reverse mode has one seed for all lanes.
            false if self.base.before[first].len() == size => (first, index),
            false => (first, lane * size + index),
        }
    }

    /// Settings that zero every shadow and seed but one.
    fn seeding(&self, element: Element, lane: usize) -> Vec<Option<Vec<f64>>> {
        let zeroed =
            |(_, role): &(&str, Role)| matches!(role, Role::Shadow | Role::Seed).then(Vec::new);
        let mut settings: Vec<_> = self.signature.params.iter().map(zeroed).collect();
        let (argument, place) = self.shadow(element, lane);
        settings[argument] = Some(super::unit(place + 1, place, 1.0));
        settings
    }

    fn read(&self, trial: &Trial, element: Element, lane: usize) -> f64 {
        let Signature {
            params,
            width,
            value,
            ..
        } = *self.signature;
        let after_value = if value { self.base.returned.len() } else { 0 };
        let (floats, place) = match element.param {
            None => (
                &trial.returned,
                after_value + lane * self.base.returned.len() + element.index,
            ),
            Some(param) if params[param].1 == Role::Active => {
                let earlier = (0..param).filter(|&other| params[other].1 == Role::Active);
                let earlier: usize = earlier
                    .map(|other| width * self.base.before[other].len())
                    .sum();
                (
                    &trial.returned,
                    after_value + earlier + lane * self.base.before[param].len() + element.index,
                )
            }
            Some(_) => {
                let (argument, place) = self.shadow(element, lane);
                (&trial.after[argument], place)
            }
        };
        floats.get(place).copied().unwrap_or(f64::NAN)
    }
}
