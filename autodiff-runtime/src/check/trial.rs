//! One call that `check_derivative!` makes: what the checker asks of generated code, and what it is told.

use super::parts::Swap;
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

/// One call, of the derivative or of its primal, with floats of the checker's choice.
#[derive(Default)]
pub struct Trial {
    pub of_primal: bool,
    pub watcher: Option<Watcher>,
    pub signature: Option<&'static Signature>,
    /// Whether the derivative has arguments of unmarked types, which only its companion can take apart.
    pub is_for_companion: bool,
    /// For each argument, the floats that it is to have; zeros follow. Absent to leave it as it is.
    /// The first trial has no settings.
    pub(super) settings: Vec<Option<Vec<f64>>>,
    /// The floats of each argument before the call and after it. Only the first trial keeps all of them.
    pub(super) before: Vec<Vec<f64>>,
    pub(super) after: Vec<Vec<f64>>,
    pub(super) returned: Vec<f64>,
    /// The arguments whose floats are out of reach. `None` is the result.
    pub(super) unread: Vec<Option<usize>>,
    /// Whether a closure gave an `Err` or a `None`.
    pub(super) has_failed: bool,
}

impl Trial {
    pub(super) fn is_first(&self) -> bool {
        self.settings.is_empty()
    }

    pub fn watched_by(watcher: Watcher) -> Trial {
        Trial {
            of_primal: true,
            watcher: Some(watcher),
            ..Trial::default()
        }
    }

    /// Makes room for the next argument, and gives its position.
    pub fn next_argument(&mut self) -> usize {
        self.before.push(Vec::new());
        self.after.push(Vec::new());
        self.before.len() - 1
    }

    /// A copy of the next argument, with the floats that it is to have.
    pub fn argument<T: Point + ?Sized>(&mut self, value: &T) -> T::Owned {
        let position = self.next_argument();
        self.enter(position, |swap| swap.copy(value))
    }

    /// What `rebuild` makes of this argument, with the floats that it is to have.
    pub fn enter<T>(&mut self, position: usize, rebuild: impl FnOnce(&mut Swap) -> T) -> T {
        let setting = self.settings.get(position).and_then(Option::as_deref);
        let mut swap = Swap::new(self.is_first(), setting);
        let value = rebuild(&mut swap);
        self.unread.retain(|it| *it != Some(position));
        self.unread
            .extend(swap.has_found_nothing().then_some(Some(position)));
        self.before[position] = swap.old;
        value
    }

    /// Notes the floats that a lent argument has after the call, unless a companion has.
    pub fn leave(&mut self, position: usize, is_written: bool, read: impl FnOnce(&mut Swap)) {
        if (is_written || self.is_first()) && self.after[position].is_empty() {
            let mut swap = Swap::new(true, None);
            read(&mut swap);
            self.after[position] = swap.old;
        }
    }

    pub fn returned(&mut self, read: impl FnOnce(&mut Swap)) {
        let mut swap = Swap::new(true, None);
        read(&mut swap);
        self.unread.extend(swap.has_found_nothing().then_some(None));
        self.returned = swap.old;
    }

    /// A closure is checked as if its gradient were declared, with the point and a seed for parameters.
    pub fn closure_returned(&mut self, result: impl Success, signature: &'static Signature) {
        self.signature = Some(signature);
        self.has_failed = result.float().is_none();
        self.returned = vec![result.float().unwrap_or(f64::NAN)];
    }

    pub fn gradient_returned(&mut self, seed: f64, read: impl FnOnce(&mut Swap)) {
        self.returned(read);
        self.returned.iter_mut().for_each(|slope| *slope *= seed);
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
