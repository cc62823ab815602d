//! One declared derivative.

use super::{Function, Place, RuleGroup, named};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::rc::Rc;
use syn::{Attribute, ExprPath, Ident, Signature, Type, Visibility};

/// A derivative's declaration, checked.
///
/// In its body, the `ident` and `shadows` of each of `params` and the `seeds` of `output` are in
/// scope as immutable bindings, whichever way the signature packs them.
#[derive(Clone)]
pub struct Derivative {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    /// The derivative's own signature. Every parameter is `self` or a plain identifier.
    pub signature: Signature,
    pub mode: Mode,
    /// The number of lanes: at least one.
    pub width: usize,
    pub engine: Engine,
    pub primal: Primal,
    /// The primal's parameters in order, `self` included.
    pub params: Vec<Param>,
    pub output: Output,
    pub place: Place,
    /// The attribute that declared it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Forward,
    Reverse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Compiled where that applies, else lifted.
    Automatic,
    /// The derivative is compiled, though functions that it calls may run in their twins.
    Compiled,
    /// Nothing runs in a twin.
    FullyCompiled,
    Lifted,
}

impl Engine {
    /// What follows `engine =`.
    pub const NAMES: [(&str, Engine); 3] = [
        ("compiled", Engine::Compiled),
        ("fully_compiled", Engine::FullyCompiled),
        ("lifted", Engine::Lifted),
    ];

    /// Whether it is an error for the compiled engine to decline.
    pub fn is_compiled(self) -> bool {
        matches!(self, Engine::Compiled | Engine::FullyCompiled)
    }
}

/// The function that is differentiated.
#[derive(Clone)]
pub struct Primal {
    /// Names it from the derivative's body: `f`, `Self::f`, or the path after `of =`.
    pub path: ExprPath,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Function(Rc<Function>),
    /// The primal has rules, so its body must not be looked into.
    Rules(Rc<RuleGroup>),
    /// Only the path is known. The types in `params` and `output` are the declaration's.
    Elsewhere,
}

#[derive(Clone)]
pub struct Param {
    /// `self` or a plain identifier. The primal may bind the argument to any other pattern.
    pub ident: Ident,
    /// The primal's type for it: `&Self` for `&self`.
    pub ty: Type,
    pub activity: Activity,
    /// One per lane if it is duplicated, else none. Each has the type [`Param::shadow_type`].
    pub shadows: Vec<Ident>,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    Const,
    Duplicated,
    /// As `Duplicated`, but what a `&mut` primal holds afterwards is unspecified.
    DuplicatedNoNeed,
    /// By value in reverse mode: the gradient is returned.
    Active,
}

/// How a parameter's shadows appear in the signature.
#[derive(Clone)]
pub enum Layout {
    /// Each shadow is a parameter.
    PerLane,
    /// std's `Dualv`: this one slice holds lane after lane, and the prologue splits it.
    Packed(Ident),
}

/// The primal's result.
#[derive(Clone)]
pub struct Output {
    /// Absent if the primal returns nothing or `()`.
    pub ty: Option<Type>,
    /// Whether the derivative returns the primal's value.
    pub value: bool,
    /// Whether the result has tangents (forward) or seeds (reverse).
    pub active: bool,
    /// One per lane for an active result in reverse mode, else none. Each has the type `ty`.
    pub seeds: Vec<Ident>,
    pub layout: SeedLayout,
}

/// How the seeds appear in the signature.
#[derive(Clone)]
pub enum SeedLayout {
    /// There is at most one seed, and it is the last parameter.
    Direct,
    /// This parameter is an array of the seeds, and the prologue takes it apart.
    Array(Ident),
    /// std's form: this one parameter seeds every lane, and the prologue clones it.
    Shared(Ident),
}

impl Derivative {
    pub fn name(&self) -> &Ident {
        &self.signature.ident
    }

    /// The primal, if it is a function of this unit that has no rules.
    pub fn function(&self) -> Option<&Rc<Function>> {
        match &self.primal.source {
            Source::Function(function) => Some(function),
            Source::Rules(_) | Source::Elsewhere => None,
        }
    }

    /// The `cfg` attributes, which everything generated from this derivative must repeat.
    pub fn cfgs(&self) -> impl Iterator<Item = &Attribute> {
        named(&self.attrs, "cfg")
    }

    /// The parameters that are not `Const`.
    pub fn varying(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|it| !it.activity.is_const())
    }

    /// The parameters whose gradients are returned.
    pub fn active_by_value(&self) -> impl Iterator<Item = &Param> {
        (self.params.iter()).filter(|param| param.activity == Activity::Active)
    }
}

impl Source {
    /// The primal, with or without rules, if it is in sight.
    pub fn function(&self) -> Option<&Function> {
        match self {
            Source::Function(function) => Some(function),
            Source::Rules(group) => Some(&group.primal),
            Source::Elsewhere => None,
        }
    }
}

impl Primal {
    pub fn new(function: &Function, source: Source) -> Primal {
        let path = function.path();
        Primal { path, source }
    }
}

impl Output {
    /// The type, which is `()` if there is no result.
    pub fn ty_or_unit(&self) -> TokenStream {
        self.ty.as_ref().map_or(quote!(()), |ty| quote!(#ty))
    }
}

impl Activity {
    pub fn is_const(self) -> bool {
        self == Activity::Const
    }

    pub fn has_shadow(self) -> bool {
        matches!(self, Activity::Duplicated | Activity::DuplicatedNoNeed)
    }
}
