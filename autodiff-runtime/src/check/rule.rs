//! `check_rule!`.

use super::differences::{self, Differences};
use super::{Expectation, Labels, elements, unit};
use crate::lifted::entry::Moved;
use crate::lifted::number::Plain;
use crate::lifted::number::level::{Depth, Mode};
use crate::lifted::number::linear::{Linear, Number, constants, floats, zeros};
use crate::lifted::value::{Bare, values};
use crate::rules::{Group, Holds, Layout, Linearised, Numbers, Request, Rule, Written, has};
use crate::{Error, Matrix};
use std::cell::RefCell;

/// One run of a group's primal, at a point of the checker's choice. Generated code uses it as it
/// does a `Run`.
pub struct Probe {
    pub request: Request<Plain>,
    group: Option<&'static Group>,
    /// What replaces the floats of the arguments; nothing, to keep them.
    point: std::vec::IntoIter<f64>,
    layout: Layout,
    inputs: Vec<f64>,
    outputs: Vec<f64>,
}

impl Probe {
    pub fn begin(&mut self, group: &'static Group) {
        self.group = Some(group);
        self.layout = Layout::empty(group.params.len() + 1);
    }

    pub fn hold<K: Holds<Bare, Bare>>(&mut self, index: usize, value: &K::Outer) -> K::Held {
        let mut held = K::hold(value, &values());
        self.enter(index, |change| K::update_held(&mut held, change));
        held
    }

    pub fn pass<K: Moved<Bare, Bare, ()> + Numbers<Bare, Value = K::Inner>>(
        &mut self,
        index: usize,
        value: K::Outer,
    ) -> K::Inner {
        let mut moved = K::moved(value, &values());
        self.enter(index, |change| K::update(&mut moved, change));
        moved
    }

    fn enter(&mut self, index: usize, update: impl FnOnce(&mut dyn FnMut(Number) -> Number)) {
        let start = self.inputs.len();
        if self
            .group
            .is_some_and(|group| has(differentiated(group), index))
        {
            update(&mut |number| {
                let value = self.point.next().unwrap_or(number.value);
                self.inputs.push(value);
                Number::constant(value)
            });
        }
        self.layout.inputs[index] = start..self.inputs.len();
    }

    pub fn output<K: Numbers<Bare>>(&mut self, index: usize, value: &K::Value) {
        let start = self.outputs.len();
        K::visit(value, |number| self.outputs.push(number.value));
        self.layout.outputs[index] = start..self.outputs.len();
    }
}

fn differentiated(group: &Group) -> u64 {
    group.rules.iter().fold(0, |all, rule| all | rule.covers)
}

struct Checker<'a> {
    call: &'a mut dyn FnMut(&mut Probe),
    group: &'static Group,
    /// The run at the user's point.
    base: Probe,
    labels: Labels,
}

fn run(call: &mut dyn FnMut(&mut Probe), rule: Option<usize>, point: &[f64]) -> Probe {
    let mut probe = Probe {
        request: Request::new(rule, Depth::Derivatives),
        group: None,
        point: Vec::from(point).into_iter(),
        layout: Layout::default(),
        inputs: Vec::new(),
        outputs: Vec::new(),
    };
    call(&mut probe);
    probe
}

pub fn check_rule(mut call: impl FnMut(&mut Probe)) -> Result<(), Error> {
    let base = run(&mut call, None, &[]);
    let group = base.group.expect("generated code begins each probe");
    let names = |ranges: &[std::ops::Range<usize>]| {
        let named = group.params.iter().chain(&["result"]).zip(ranges);
        named
            .flat_map(|(name, range)| elements(name, range.len()))
            .collect()
    };
    let labels = Labels {
        inputs: names(&base.layout.inputs),
        outputs: names(&base.layout.outputs),
    };
    Checker {
        call: &mut call,
        group,
        base,
        labels,
    }
    .check()
}

impl Checker<'_> {
    fn check(&mut self) -> Result<(), Error> {
        let (group, rows) = (self.group, self.base.outputs.len());
        let Differences {
            expectation,
            single_precision,
        } = differences::jacobian(&self.base.inputs, rows, |point| {
            run(self.call, None, point).outputs
        });
        let mut jacobians = Vec::new();
        for index in 0..group.rules.len() {
            jacobians.push(match self.prepare(index, &[]) {
                Linearised::Written(_) => {
                    self.check_written(index, &expectation, single_precision)?
                }
                Linearised::Trait(linear) => {
                    self.check_trait(index, &*linear, &expectation, single_precision)?
                }
            });
        }
        let all = differentiated(group);
        let Some(widest) = group.rules.iter().position(|rule| rule.covers == all) else {
            return Err(Error::NoAllActiveRule {
                function: group.name,
                parameters: group.names(all),
            });
        };
        let (against, widest) = (
            group.rules[widest].name,
            Expectation::rounding(jacobians[widest].clone(), single_precision),
        );
        for (rule, jacobian) in group.rules.iter().zip(&jacobians) {
            self.hold(
                &widest,
                jacobian,
                rule,
                &format!("the all-active `{against}`"),
            )?;
        }
        Ok(())
    }

    fn prepare(&mut self, rule: usize, point: &[f64]) -> Linearised<Plain> {
        let mut probe = run(self.call, Some(rule), point);
        probe
            .request
            .take(self.group, probe.layout)
            .expect("generated code answers for each rule")
    }

    fn prepare_written(&mut self, rule: usize) -> std::rc::Rc<Written<Plain>> {
        match self.prepare(rule, &[]) {
            Linearised::Written(written) => written,
            Linearised::Trait(_) => unreachable!("a rule keeps its style"),
        }
    }

    /// Compares the columns of the parameters that the rule covers.
    fn hold(
        &self,
        expectation: &Expectation,
        found: &Matrix,
        rule: &Rule,
        against: &str,
    ) -> Result<(), Error> {
        let columns = self.columns(rule.covers);
        expectation.hold(found, &columns, &self.labels, rule.name, against)
    }

    /// The columns of the parameters in `mask`.
    fn columns(&self, mask: u64) -> Vec<usize> {
        let ranges = self.base.layout.inputs.iter().enumerate();
        let chosen = ranges.filter(|&(index, _)| has(mask, index));
        chosen.flat_map(|(_, range)| range.clone()).collect()
    }

    /// The Jacobian from `apply`, which takes each unit vector of this mode, times `size`, to its image.
    fn jacobian(
        &mut self,
        mode: Mode,
        size: f64,
        mut apply: impl FnMut(&mut Self, &[Number], &mut [Number]) -> Result<(), Error>,
    ) -> Result<Matrix, Error> {
        let (rows, columns) = (self.base.outputs.len(), self.base.inputs.len());
        let (from, to) = if mode == Mode::Forward {
            (columns, rows)
        } else {
            (rows, columns)
        };
        let mut images = vec![zeros(to); from];
        for (index, image) in images.iter_mut().enumerate() {
            apply(self, &constants(&unit(from, index, size)), image)?;
        }
        Ok(Matrix::from_fn(rows, columns, |row, column| match mode {
            Mode::Forward => images[column][row].value / size,
            Mode::Reverse => images[row][column].value / size,
        }))
    }

    fn check_written(
        &mut self,
        index: usize,
        differences: &Expectation,
        single: bool,
    ) -> Result<Matrix, Error> {
        let rule = &self.group.rules[index];
        let fresh = |checker: &mut Self, size, prefill| {
            checker.jacobian(rule.mode, size, |checker, from, to| {
                checker.prepare_written(index).run(from, to, prefill, None)
            })
        };
        let jacobian = fresh(self, 1.0, 0.0)?;
        self.hold(differences, &jacobian, rule, "finite differences")?;
        let itself = Expectation::rounding(jacobian.clone(), single);

        let scaled = fresh(self, -2.0, 0.0)?;
        self.hold(
            &itself,
            &scaled,
            rule,
            "itself under another seed or tangent, which it must be linear in",
        )?;

        if rule.mode == Mode::Reverse {
            let largest = jacobian
                .as_slice()
                .iter()
                .fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
            let prefill = f64::from(if largest < 1e-30 {
                1.0
            } else {
                largest.min(1e30) as f32
            });
            let mut added = fresh(self, 1.0, prefill)?;
            for column in self.columns(self.group.shared) {
                (0..added.nrows()).for_each(|row| added[(row, column)] -= prefill);
            }
            self.hold(
                &itself,
                &added,
                rule,
                "itself on shadows that are not zero, which it must add into",
            )?;
        }

        let second_use = self.jacobian(rule.mode, 1.0, |checker, from, to| {
            let written = checker.prepare_written(index);
            written.run(from, &mut zeros(to.len()), 0.0, None)?;
            written.run(from, to, 0.0, None)
        });
        match second_use {
            Err(Error::TapeConsumed { .. }) => {}
            again => self.hold(&itself, &again?, rule, "itself when its tape is used again")?,
        }
        self.check_value(index, single)?;
        Ok(jacobian)
    }

    fn check_value(&mut self, index: usize, single: bool) -> Result<(), Error> {
        let (rule, returned) = (&self.group.rules[index], RefCell::default());
        let (inputs, outputs) = (
            zeros(self.base.inputs.len()),
            zeros(self.base.outputs.len()),
        );
        let (from, mut to) = if rule.mode == Mode::Forward {
            (inputs, outputs)
        } else {
            (outputs, inputs)
        };
        self.prepare_written(index)
            .run(&from, &mut to, 0.0, Some(&returned))?;
        let result = self.base.layout.outputs[self.group.params.len()].clone();
        for (found, &expected) in returned
            .into_inner()
            .into_iter()
            .zip(&self.base.outputs[result])
        {
            let tolerance = expected.abs() * if single { 1e-5 } else { 1e-12 };
            if (found - expected).abs() > tolerance || found.is_nan() != expected.is_nan() {
                return Err(Error::WrongValue {
                    rule: rule.name,
                    found,
                    expected,
                });
            }
        }
        Ok(())
    }

    fn check_trait(
        &mut self,
        index: usize,
        linear: &dyn Linear<Number>,
        differences: &Expectation,
        single: bool,
    ) -> Result<Matrix, Error> {
        let rule = &self.group.rules[index];
        let jacobian =
            self.jacobian(Mode::Reverse, -2.0, |_, from, to| linear.pullback(from, to))?;
        self.hold(
            differences,
            &jacobian,
            rule,
            "finite differences in `pullback`",
        )?;
        let itself = Expectation::rounding(jacobian.clone(), single);
        let forward = self.jacobian(Mode::Forward, -2.0, |_, from, to| {
            linear.pushforward(from, to)
        })?;
        self.hold(
            &itself,
            &forward,
            rule,
            "its `pullback` in `forward_tangents`",
        )?;

        let (rows, columns) = (jacobian.nrows(), jacobian.ncols());
        let seeds = constants(&Vec::from_iter(
            (0..rows).map(|row| 1.5 + (row as f64).sin()),
        ));
        let by_seeds = match self.jacobian(Mode::Reverse, -2.0, |_, from, to| {
            linear.curvature(&seeds, from, &zeros(columns), to)
        }) {
            Err(Error::HvpNotSupported { .. }) => return Ok(jacobian),
            by_seeds => by_seeds?,
        };
        self.hold(
            &itself,
            &by_seeds,
            rule,
            "its `pullback` in what `pullback_with_tangents` makes of `seed_tangents`",
        )?;

        let mut hessian = Matrix::zeros(columns, columns);
        for column in 0..columns {
            let mut found = zeros(columns);
            linear.curvature(
                &seeds,
                &zeros(rows),
                &constants(&unit(columns, column, 1.0)),
                &mut found,
            )?;
            (0..columns).for_each(|row| hessian[(row, column)] = found[row].value);
        }
        let expected = differences::jacobian(&self.base.inputs.clone(), columns, |point| {
            let mut adjoints = zeros(columns);
            let pulled = self
                .prepare(index, point)
                .linear()
                .pullback(&seeds, &mut adjoints);
            pulled.map_or(Vec::new(), |()| floats(&adjoints))
        });
        let inputs = self.labels.inputs.clone();
        let labels = Labels {
            outputs: inputs
                .iter()
                .map(|input| format!("adjoint of {input}"))
                .collect(),
            inputs,
        };
        let against = "finite differences in `pullback_with_tangents`";
        (expected.expectation).hold(
            &hessian,
            &Vec::from_iter(0..columns),
            &labels,
            rule.name,
            against,
        )?;
        Ok(jacobian)
    }
}
