//! A primal with derivatives that the user wrote.

use super::{Derivative, Function, types};
use std::iter::zip;
use syn::Type;

/// An `extern "autodiff"` group that has rules or a custom tape.
///
/// All of its functions are siblings, with the visibility that the user gave them.
#[derive(Clone)]
pub struct RuleGroup {
    /// The primal's name as the user wrote it, for messages.
    pub name: syn::Ident,
    /// What callers call: it returns `R`. With a custom tape its body calls `augmented`.
    pub primal: Function,
    /// With a custom tape, the primal as written, named `NAME_augmented`: it returns `(Tape, R)`.
    pub augmented: Option<Function>,
    pub tape: Option<Type>,
    /// Whether the tape's implementation of `ReverseRule` serves as a rule for every parameter.
    pub reverse_rule: bool,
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

    /// For each parameter and then the result, whether any rule differentiates it.
    pub fn differentiated(&self) -> Vec<bool> {
        let mut all = vec![false; self.primal.sig.inputs.len() + 1];
        for rule in &self.rules {
            for (any, covered) in all.iter_mut().zip(rule.covered()) {
                *any |= covered;
            }
        }
        all
    }

    /// For each parameter and then the result, whether the call gives it derivatives.
    pub fn outputs(&self) -> Vec<bool> {
        let signature = &self.primal.sig;
        let written = signature.inputs.iter().map(types::is_written_to);
        let written = written.chain([types::of_result(signature).is_some()]);
        let output = |(written, any): (bool, bool)| written && (any || self.reverse_rule);
        written.zip(self.differentiated()).map(output).collect()
    }

    /// The job of the companion that [`RuleGroup::is_direct`] promises.
    pub const DIRECT: &str = "direct";

    /// Whether compiled code can call it on plain floats: written rules do all that it can do.
    pub fn is_direct(&self) -> bool {
        let may_float = |param| !types::is_discrete(&types::of_param(param));
        let all = Vec::from_iter(self.primal.sig.inputs.iter().map(may_float));
        !self.reverse_rule
            && matches!(self.primal.sig.safety, syn::Safety::Default)
            && (!self.written().marked || self.serves(&all))
    }

    /// Whether some rule serves a call in which these parameters are active.
    pub fn serves(&self, active: &[bool]) -> bool {
        let needed = |(index, output): (usize, bool)| output || active.get(index) == Some(&true);
        let needed: Vec<_> = self.outputs().into_iter().enumerate().map(needed).collect();
        let covers = |rule: &Rule| zip(rule.covered(), &needed).all(|(has, &needs)| has || !needs);
        self.reverse_rule || self.rules.iter().any(covers)
    }
}

impl Rule {
    /// For each parameter of the primal, whether this rule differentiates it.
    pub fn active(&self) -> impl Iterator<Item = bool> {
        (self.declared.params.iter()).map(|param| !param.activity.is_const())
    }

    /// As [`Rule::active`], followed by the result.
    pub fn covered(&self) -> impl Iterator<Item = bool> {
        self.active().chain([self.declared.output.active])
    }
}
