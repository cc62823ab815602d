//! `check_derivative!`: a derivative's arguments as flat lists, and the error for an entry that fails.

use super::differences::Stepper;
use super::search::{Entry, Search, Subject};
use super::trial::{Role, Signature, Trial};
use super::{element, watch};
use crate::Error;
use crate::lifted::number::level::Mode;

/// One float of a parameter or, if `param` is absent, of the result.
#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    param: Option<usize>,
    index: usize,
}

impl Element {
    pub fn all(param: Option<usize>) -> impl Iterator<Item = Element> {
        (0..).map(move |index| Element { param, index })
    }
}

/// All the floats of a parameter or, if `param` is absent, of the result.
#[derive(Clone, Copy)]
struct Part {
    param: Option<usize>,
    name: &'static str,
    len: usize,
}

struct Checker<'a> {
    call: &'a mut dyn FnMut(&mut Trial),
    signature: &'static Signature,
    /// The primal's run at the user's point.
    base: Trial,
    inputs: Vec<Part>,
    outputs: Vec<Part>,
}

pub fn check_derivative(call: &mut dyn FnMut(&mut Trial)) -> Result<(), Error> {
    let mut checker = Checker::new(call);
    let Signature { mode, width, .. } = *checker.signature;
    let mut parts = checker.inputs.iter().chain(&checker.outputs);
    if let Some(part) = parts.find(|it| checker.base.unread.contains(&it.param)) {
        let (derivative, part) = (checker.signature.name, part.name);
        return Err(Error::OutOfReach { derivative, part });
    }
    let values = checker.outputs_of(&checker.base);
    if let Some(output) = values.iter().position(|value| !value.is_finite()) {
        return Err(checker.bad_value(output, values[output]));
    }
    let (mut point, mut ends) = (Vec::new(), Vec::new());
    for part in checker.inputs.iter().filter(|part| part.len > 0) {
        ends.extend([point.len(), point.len() + part.len - 1]);
        point.extend(&checker.base.before[part.param.unwrap_or_default()]);
    }
    ends.dedup();
    let stepper = Stepper {
        rows: values.len(),
        single_precision: false,
    };
    let search = Search {
        subject: &mut checker,
        mode,
        width,
        point: &point,
        stepper,
    };
    match search.run(&ends) {
        Some(entry) => Err(checker.bad_entry(entry)),
        None => Ok(()),
    }
}

/// The element at this place in the flat list of the parts, and its label.
fn locate(parts: &[Part], mut index: usize) -> (Element, String) {
    for &Part { param, name, len } in parts {
        if index < len {
            return (Element { param, index }, element(name, index, len));
        }
        index -= len;
    }
    (Element { param: None, index }, String::new())
}

/// `len` floats from `start` on, with NaN for those that are missing.
fn padded(floats: &[f64], start: usize, len: usize) -> Vec<f64> {
    let mut part = floats.get(start..).unwrap_or_default().to_vec();
    part.resize(len, f64::NAN);
    part
}

impl<'a> Checker<'a> {
    fn new(call: &'a mut dyn FnMut(&mut Trial)) -> Checker<'a> {
        let mut base = Trial {
            of_primal: true,
            ..Trial::default()
        };
        call(&mut base);
        let signature = base.signature.expect("generated code gives the signature");
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let part = |param, name, floats: &[f64]| Part {
            param,
            name,
            len: floats.len(),
        };
        for (param, &(name, role)) in signature.params.iter().enumerate() {
            if matches!(role, Role::Active | Role::Duplicated { .. }) {
                inputs.push(part(Some(param), name, &base.before[param]));
            }
            if role == (Role::Duplicated { output: true }) {
                outputs.push(part(Some(param), name, &base.after[param]));
            }
        }
        if signature.active_result {
            outputs.push(part(None, "result", &base.returned));
        }
        Checker {
            call,
            signature,
            base,
            inputs,
            outputs,
        }
    }

    fn run(&mut self, mut trial: Trial) -> Trial {
        trial.is_for_companion = self.base.is_for_companion;
        trial.settings.resize(self.signature.params.len(), None);
        (self.call)(&mut trial);
        trial
    }

    fn outputs_of(&self, trial: &Trial) -> Vec<f64> {
        let floats = |part: &Part| {
            let floats = part
                .param
                .map_or(&trial.returned, |param| &trial.after[param]);
            padded(floats, 0, part.len)
        };
        Vec::from_iter(self.outputs.iter().map(floats)).concat()
    }

    /// The argument that holds a part's shadow or seed in one lane, and where that starts in it.
    fn shadow(&self, part: Part, lane: usize) -> (usize, usize) {
        let params = self.signature.params;
        let (first, size) = match part.param {
            Some(param) => (param + 1, self.base.after[param].len()),
            None => (params.len() - 1, self.base.returned.len()),
        };
        let count = params[first..]
            .iter()
            .take_while(|(_, role)| *role == Role::Shadow)
            .count();
        match count == self.signature.width {
            true => (first + lane, 0),
            // std's reverse mode has one seed for all lanes.
            false if self.base.before[first].len() == size => (first, 0),
            false => (first, lane * size),
        }
    }

    /// The derivatives that a call has given for a part, in one lane.
    fn read(&self, trial: &Trial, part: Part, lane: usize) -> Vec<f64> {
        let Signature {
            params,
            width,
            value,
            ..
        } = *self.signature;
        let after_value = if value { self.base.returned.len() } else { 0 };
        let (floats, start) = match part.param {
            None => (&trial.returned, after_value + lane * part.len),
            Some(param) if params[param].1 == Role::Active => {
                let earlier = (0..param).filter(|&other| params[other].1 == Role::Active);
                let earlier: usize = earlier
                    .map(|other| width * self.base.before[other].len())
                    .sum();
                (&trial.returned, after_value + earlier + lane * part.len)
            }
            Some(_) => {
                let (argument, start) = self.shadow(part, lane);
                (&trial.after[argument], start)
            }
        };
        padded(floats, start, part.len)
    }

    /// The labels of an input and an output, and what a watched run says of the derivative between them.
    fn diagnose(&mut self, input: usize, output: usize) -> (String, String, Vec<String>) {
        let (input, output) = (locate(&self.inputs, input), locate(&self.outputs, output));
        let labels = [input.1.as_str(), &output.1];
        let causes = watch::causes(
            self.signature.mode,
            [input.0, output.0],
            labels,
            |watcher| self.run(Trial::watched_by(watcher)).watcher,
        );
        (input.1, output.1, causes)
    }

    fn bad_value(&mut self, output: usize, value: f64) -> Error {
        let (_, output, mut causes) = self.diagnose(usize::MAX, output);
        if self.base.has_failed {
            causes = vec!["the closure gives an `Err` or a `None` at this point".to_owned()];
        }
        let (derivative, causes) = (self.signature.name, causes.into());
        Error::NotFinite {
            derivative,
            input: None,
            output,
            value,
            causes,
        }
    }

    fn bad_entry(
        &mut self,
        Entry {
            input,
            output,
            found,
            expected,
        }: Entry,
    ) -> Error {
        let (input, output, mut causes) = self.diagnose(input, output);
        let name = self.signature.name;
        if !found.is_finite() && !expected.is_finite() {
            let (input, causes) = (Some(input), causes.into());
            return Error::NotFinite {
                derivative: name,
                input,
                output,
                value: found,
                causes,
            };
        }
        if !expected.is_finite() {
            causes.push(format!(
                "`{output}` is not finite on both sides of `{input}`: check at a point inside the function's domain"
            ));
        }
        let (against, causes) = ("finite differences".to_owned(), causes.into());
        Error::Mismatch {
            rule: name,
            against,
            input,
            output,
            found,
            expected,
            causes,
        }
    }
}

impl Subject for Checker<'_> {
    fn values(&mut self, mut point: &[f64]) -> Vec<f64> {
        let mut settings = vec![None; self.signature.params.len()];
        for part in &self.inputs {
            let own = point.split_off(..part.len);
            settings[part.param.unwrap_or_default()] = own.map(<[f64]>::to_vec);
        }
        let trial = self.run(Trial {
            of_primal: true,
            settings,
            ..Trial::default()
        });
        self.outputs_of(&trial)
    }

    fn product(&mut self, lane: usize, mut seeds: &[f64]) -> Vec<f64> {
        let (seeded, read) = match self.signature.mode {
            Mode::Forward => (&self.inputs, self.outputs.clone()),
            Mode::Reverse => (&self.outputs, self.inputs.clone()),
        };
        let zeroed =
            |(_, role): &(&str, Role)| matches!(role, Role::Shadow | Role::Seed).then(Vec::new);
        let mut settings = Vec::from_iter(self.signature.params.iter().map(zeroed));
        for &part in seeded {
            let (argument, start) = self.shadow(part, lane);
            let own = seeds.split_off(..part.len).unwrap_or_default();
            settings[argument] = Some([&vec![0.0; start], own].concat());
        }
        let trial = self.run(Trial {
            settings,
            ..Trial::default()
        });
        Vec::from_iter(read.into_iter().map(|part| self.read(&trial, part, lane))).concat()
    }
}
