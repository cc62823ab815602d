//! One call that `check_derivative!` makes: what the checker asks of generated code, and what it is told.

use super::watch::{Watch, Watcher};
use crate::call_site::Point;
use crate::lifted::number::Real;
use crate::lifted::number::level::Mode;
use crate::lifted::value::{At, Bare, Convert, Shape, values};
use crate::scalar::{Float, Scalar};
use std::borrow::BorrowMut;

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

/// What a derivative's companion has run: its primal, or the primal's twin if it was given a watcher.
pub enum Ran<R> {
    Primal(R),
    /// Absent if the arguments cannot enter a twin.
    Twin(Option<Watcher>),
}

impl<R> Ran<R> {
    pub fn watcher(self) -> Option<Watcher> {
        match self {
            Ran::Primal(_) => None,
            Ran::Twin(watcher) => watcher,
        }
    }
}

/// One call, of the derivative or of its primal, with floats of the checker's choice.
#[derive(Default)]
pub struct Trial {
    pub of_primal: bool,
    pub watcher: Option<Watcher>,
    pub(super) signature: Option<&'static Signature>,
    /// For each argument, the floats that it is to have; zeros follow. Absent to leave it as it is.
    /// The first trial has no settings.
    pub(super) settings: Vec<Option<Vec<f64>>>,
    /// The floats of each argument before the call and after it. Only the first trial keeps all of them.
    pub(super) before: Vec<Vec<f64>>,
    pub(super) after: Vec<Vec<f64>>,
    pub(super) returned: Vec<f64>,
    /// Whether a closure gave an `Err` or a `None`.
    pub(super) has_failed: bool,
}

impl Trial {
    pub(super) fn is_first(&self) -> bool {
        self.settings.is_empty()
    }

    /// A copy of the next argument, with the floats that it is to have.
    pub fn argument<T: Point + ?Sized>(&mut self, value: &T) -> T::Owned {
        let copy = match self.settings.get(self.before.len()) {
            Some(Some(floats)) => value.with(floats.iter().copied()),
            _ => value.copy(),
        };
        let floats = self.is_first().then(|| value.floats());
        self.before.push(floats.unwrap_or_default());
        copy
    }

    pub fn primal_returned<R: Point>(&mut self, (ran, signature): (Ran<R>, &'static Signature)) {
        self.signature = Some(signature);
        match ran {
            Ran::Primal(result) => self.returned(result),
            Ran::Twin(watcher) => self.watcher = watcher,
        }
    }

    pub fn returned<R: Point>(&mut self, result: R) {
        self.returned = result.floats();
    }

    /// A closure is checked as if its gradient were declared, with the point and a seed for parameters.
    pub fn closure_returned(&mut self, result: impl Success, signature: &'static Signature) {
        self.signature = Some(signature);
        self.has_failed = result.float().is_none();
        self.returned = vec![result.float().unwrap_or(f64::NAN)];
    }

    pub fn gradient_returned<Y, G: Point>(&mut self, (_, gradient): (Y, G), seed: f64) {
        self.returned = Vec::from_iter(gradient.floats().into_iter().map(|slope| seed * slope));
    }

    /// `closure` is lifted as for `gradient!`.
    pub fn watch_closure<X, Y, F: Float>(
        &mut self,
        point: &X,
        closure: impl FnOnce(<X as Convert<Bare, At<Watch>>>::Owned) -> (Y, Real<Watch, F>),
    ) where
        X: Convert<Bare, At<Watch>> + Shape<Bare, In = X> + ?Sized,
    {
        if let Some(watcher) = &mut self.watcher {
            let mut argument = X::convert(point, &values());
            watcher.input::<X>(0, argument.borrow_mut());
            watcher.output::<f64>(None, &closure(argument).1.cast());
        }
    }
}

/// A float, or a `Result` or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "this closure does not return a single float, or a `Result` or an `Option` of one",
    note = "to check several results, return a weighted sum of them"
)]
pub trait Success {
    fn float(&self) -> Option<f64>;
}

#[diagnostic::do_not_recommend]
impl<F: Float> Success for F {
    fn float(&self) -> Option<f64> {
        Some(self.widen())
    }
}

#[diagnostic::do_not_recommend]
impl<F: Float> Success for Option<F> {
    fn float(&self) -> Option<f64> {
        self.map(F::widen)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Float, E> Success for Result<F, E> {
    fn float(&self) -> Option<f64> {
        self.as_ref().ok().map(|float| float.widen())
    }
}
