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

use crate::follow::{self, Plan, Twin};
use crate::front::model::{Derivative, Function, Item, Place, Unit};
use crate::names::{ImplId, ItemId, ScopeId};
use definitions::Scope;
use proc_macro2::TokenStream;
use std::collections::HashMap;
use std::rc::Rc;
use syn::ext::IdentExt;

/// Changes the twin of a function, which is given last.
pub type Amendment = dyn Fn(&Lifter, &Rc<Function>, TokenStream) -> TokenStream;

/// Which copies need twins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Nothing,
    /// The twin of a type comes with the means to walk its values.
    Types,
    All,
}

/// Lifts the items of one module of a unit.
#[derive(Clone)]
pub struct Lifter {
    scope: Scope,
    /// For each function with a declared derivative, which parameters any of them varies.
    varied: Rc<HashMap<*const Function, Vec<bool>>>,
    /// Whether the originals stay as they are written, without the hooks for trait objects.
    is_verbatim: bool,
    /// An item of the macro call, and what the `impl` or trait that is being lifted is called.
    unit: Option<ItemId>,
    container: String,
    /// Absent unless the items are the copies of one derivative.
    pub copies: Option<Extent>,
    /// Set while the compiled engine reads followed code where it stands.
    pub in_place: Option<Rc<Plan>>,
    /// Set for a method that has an attribute though its `impl` has none.
    pub unmarked_impl: Option<ImplId>,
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
            varied: Rc::new(varied),
            is_verbatim: false,
            ..Lifter::within(&Scope::new(scope), unit.items.first().and_then(ItemId::of))
        }
    }

    /// The lifter for items that stand in `scope` without being part of its unit.
    fn within(scope: &Scope, unit: Option<ItemId>) -> Lifter {
        Lifter {
            scope: scope.clone(),
            varied: Rc::default(),
            is_verbatim: true,
            unit,
            container: String::new(),
            copies: None,
            in_place: None,
            unmarked_impl: None,
            amendment: None,
        }
    }

    /// The lifter for an item of the unit.
    pub fn at(&self, item: &Item) -> Lifter {
        let mut lifter = self.clone();
        lifter.scope.id = ItemId::of(item).map_or(self.scope.id, ItemId::scope);
        lifter
    }

    /// The lifter for the members of this `impl` or trait.
    pub fn inside(&self, item: &Item) -> Lifter {
        let mut lifter = self.clone();
        lifter.container = match item {
            Item::Impl(block) => follow::container_name(&block.syntax),
            Item::Trait(declared) => declared.syntax.ident.unraw().to_string(),
            _ => String::new(),
        };
        lifter
    }

    /// The lifter for the hidden functions of a group, which no code names.
    fn for_every_item(&self) -> Lifter {
        Lifter {
            unit: None,
            ..self.clone()
        }
    }

    pub fn kind_of_twin(&self, item: &Item) -> Twin {
        let name = match item.syntax() {
            Some(syn::Item::Const(it)) => Some(&it.ident),
            Some(syn::Item::Enum(it)) => Some(&it.ident),
            Some(syn::Item::Static(it)) => Some(&it.ident),
            Some(syn::Item::Struct(it)) => Some(&it.ident),
            Some(syn::Item::Type(it)) => Some(&it.ident),
            _ => item.function_names().first().copied(),
        };
        match (self.copies, item, name) {
            (Some(Extent::Nothing), ..)
            | (Some(Extent::Types), Item::Function(_) | Item::Derivative(_), _) => Twin::Absent,
            (_, Item::Rules(_), _) => Twin::Whole,
            // `check_derivative!` finds its function by way of the twin.
            (None, Item::Derivative(_), Some(name)) if self.twin_named(name) == Twin::Absent => {
                Twin::Stub
            }
            (_, Item::Impl(_), _) => {
                follow::twin_of(self.unit, self.scope.id, &self.inside(item).container, "")
            }
            (_, Item::Trait(declared), _) => self.twin_named(&declared.syntax.ident),
            (_, _, name) => name.map_or(Twin::Whole, |it| self.twin_named(it)),
        }
    }

    fn twin_named(&self, name: &syn::Ident) -> Twin {
        follow::twin_of(self.unit, self.scope.id, &self.container, &name.to_string())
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
            _ if self.kind_of_twin(item) == Twin::Absent => TokenStream::new(),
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

    fn twin_of_derivative(
        &self,
        context: &Context,
        declared: &Rc<Derivative>,
        name: Option<&str>,
    ) -> TokenStream {
        let is_whole = self.kind_of_twin(&Item::Derivative(declared.clone())) == Twin::Whole;
        let stub =
            (!is_whole).then(|| item::stub(context, &derivative::as_function(declared), name));
        stub.flatten()
            .unwrap_or_else(|| derivative::twin(context, declared, name))
    }

    pub fn twin_of(
        &self,
        context: &Context,
        function: &Rc<Function>,
        name: Option<&str>,
    ) -> TokenStream {
        let is_whole = self.kind_of_twin(&Item::Function(function.clone())) == Twin::Whole;
        if let Some(stub) = (!is_whole && function.body.is_some())
            .then(|| item::stub(context, function, name))
            .flatten()
        {
            return stub;
        }
        let varied = self.varied.get(&Rc::as_ptr(function)).filter(|_| is_whole);
        let active = varied.map_or(&[][..], Vec::as_slice);
        let twin = twin_function(context, function, name, active, None);
        match &self.amendment {
            Some(amend) => amend(self, function, twin),
            None => twin,
        }
    }
}
