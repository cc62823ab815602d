//! A primal with derivatives that the user wrote.

use super::{Derivative, Function, Mode};
use syn::Type;

/// An `extern "autodiff"` group that has rules or a custom tape.
///
/// All of its functions are siblings, with the visibility that the user gave them.
#[derive(Clone)]
pub struct RuleGroup {
    /// What callers call: it returns `R`. With a custom tape its body calls `augmented`.
    pub primal: Function,
    /// With a custom tape, the primal as written, named `NAME_augmented`: it returns `(Tape, R)`.
    pub augmented: Option<Function>,
    pub tape: Option<Type>,
    pub rules: Vec<Rule>,
}

#[derive(Clone)]
pub struct Rule {
    /// The rule's activities, and the function with the standard signature that is made from it.
    pub declared: Derivative,
    /// The rule as written, which does not run the primal. It is named `NAME_with_tape` if it
    /// takes a tape, else `__NAME_rule`, and is `marked` if it carries a bare `#[autodiff]`.
    pub body: Function,
    pub tape: TapeUse,
    /// For each parameter of the primal, false if the rule binds it as `_` or `_name`.
    pub reads: Vec<bool>,
}

/// How a rule takes the tape, as its last parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TapeUse {
    None,
    Borrowed,
    Consumed,
}

impl RuleGroup {
    /// The primal as the user wrote it. It is `marked` if it carries a bare `#[autodiff]`.
    pub fn written(&self) -> &Function {
        self.augmented.as_ref().unwrap_or(&self.primal)
    }

    /// The narrowest rule of this mode that covers the active parameters; the first at a tie.
    pub fn narrowest(&self, mode: Mode, active: &[bool]) -> Option<&Rule> {
        (self.rules.iter())
            .filter(|rule| rule.declared.mode == mode && rule.covers(active))
            .min_by_key(|rule| rule.active().filter(|&active| active).count())
    }
}

impl Rule {
    /// For each parameter of the primal, whether this rule differentiates it.
    pub fn active(&self) -> impl Iterator<Item = bool> {
        (self.declared.params.iter()).map(|param| !param.activity.is_const())
    }

    pub fn covers(&self, active: &[bool]) -> bool {
        self.active().zip(active).all(|(has, &needs)| has || !needs)
    }
}
