//! The lifted engine: a *twin* of each marked item, in which floats carry derivatives.
//!
//! `docs/lifted-engine.md` has the design. In short, a twin is generic over an engine `__E`, and
//! rustc does all its typing. A derivative copies its arguments to the twin's types and calls it.

mod body;
mod companion;
mod definitions;
mod derivative;
mod forms;
mod item;
mod naming;
mod neutral;
mod passing;
mod questions;
pub mod rules;
mod spelling;
mod statics;
mod types;

pub use body::{closure, closure_argument};
pub use companion::method_companion;
pub use derivative::watched;
pub use item::twin_function;
pub use types::Context;

use crate::front::model::{Derivative, Function, Item, Place, Unit};
use crate::names::{ItemId, ScopeId};
use definitions::Scope;
use proc_macro2::TokenStream;
use std::collections::HashMap;
use std::rc::Rc;

/// Changes the twin of a function, which is given last.
pub type Amendment = dyn Fn(&Lifter, &Rc<Function>, TokenStream) -> TokenStream;

/// Lifts the items of one module of a unit.
#[derive(Clone)]
pub struct Lifter {
    scope: Scope,
    /// For each function with a declared derivative, which parameters any of them varies.
    varied: Rc<HashMap<*const Function, Vec<bool>>>,
    /// Whether the originals stay as they are written, without the hooks for trait objects.
    is_verbatim: bool,
    pub amendment: Option<Rc<Amendment>>,
}

impl Lifter {
    /// The lifter for a unit that stands in `scope`.
    pub fn new(unit: &Unit, scope: ScopeId) -> Lifter {
        let mut varied: HashMap<_, Vec<bool>> = HashMap::new();
        for item in unit.walk() {
            if let Item::Derivative(derivative) = item
                && let Some(function) = derivative.function()
            {
                let params = varied.entry(Rc::as_ptr(function)).or_default();
                params.resize(derivative.params.len(), false);
                for (varied, param) in params.iter_mut().zip(&derivative.params) {
                    *varied |= !param.activity.is_const();
                }
            }
        }
        Lifter {
            scope: Scope::new(scope),
            varied: Rc::new(varied),
            is_verbatim: false,
            amendment: None,
        }
    }

    /// The lifter for items that stand in `scope` without being part of its unit.
    fn within(scope: &Scope) -> Lifter {
        Lifter {
            scope: scope.clone(),
            varied: Rc::default(),
            is_verbatim: true,
            amendment: None,
        }
    }

    /// The lifter for an item of the unit.
    pub fn at(&self, item: &Item) -> Lifter {
        let mut lifter = self.clone();
        lifter.scope.id = ItemId::of(item).map_or(self.scope.id, ItemId::scope);
        lifter
    }

    pub fn scope(&self) -> ScopeId {
        self.scope.id
    }

    /// What goes beside an item of this module.
    pub fn twins(&self, item: &Item) -> TokenStream {
        item::twin(self, item)
    }

    /// The hidden members that a marked trait or its `impl` gains.
    pub fn hooks(&self, item: &Item) -> TokenStream {
        let context = Context::new(self.scope.clone());
        match item {
            Item::Impl(block) => item::impl_hooks(&context, &block.syntax),
            Item::Trait(declared) if !neutral::is_neutral(declared) => {
                item::trait_hooks(&context, declared)
            }
            _ => TokenStream::new(),
        }
    }

    /// The context of a function of this module, with the generics and `Self` of its owner.
    pub fn context(&self, place: &Place) -> Context {
        let mut context = Context::new(self.scope.clone());
        if let Some(owner) = &place.owner {
            context = context.with_generics(&owner.generics);
            context.self_ty.clone_from(&owner.self_ty);
        }
        context
    }

    /// The body of a derivative, and its declaration with the bounds that the body needs.
    pub fn derivative(&self, derivative: &Derivative) -> (Derivative, TokenStream) {
        derivative::plain(&self.context(&derivative.place), derivative)
    }

    /// Statements that panic unless each shadow has its parameter's shape.
    pub fn shape_checks(&self, derivative: &Derivative) -> TokenStream {
        derivative::shape_checks(&self.context(&derivative.place), derivative)
    }

    pub fn twin_of(
        &self,
        context: &Context,
        function: &Rc<Function>,
        name: Option<&str>,
    ) -> TokenStream {
        let varied = self.varied.get(&Rc::as_ptr(function));
        let active = varied.map_or(&[][..], Vec::as_slice);
        let twin = twin_function(context, function, name, active, None);
        match &self.amendment {
            Some(amend) => amend(self, function, twin),
            None => twin,
        }
    }
}
