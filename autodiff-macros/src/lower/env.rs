//! What is in scope: variables, generic parameters, and where jumps go.

use super::memory::{Late, Value};
use super::types::{Member, Shape};
use crate::analysis::{Differences, Leaks};
use crate::front::check::mentions;
use crate::front::model::{Function, types};
use crate::ir::Label;
use crate::names::ScopeId;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Generics, Ident};

/// Cloning it is cheap, and is how a closure captures.
#[derive(Clone)]
pub struct Frame {
    pub context: Rc<Instance>,
    variables: Option<Rc<Binding>>,
    /// Innermost last. The first is the function's or closure's own.
    pub targets: Vec<Rc<Target>>,
}

struct Binding {
    name: Ident,
    /// The name without an `r#`.
    key: Ident,
    value: Value,
    assignments: Cell<usize>,
    outer: Option<Rc<Binding>>,
}

/// The item whose text is being read, with what its generic parameters stand for.
#[derive(Clone)]
pub struct Instance {
    pub scope: ScopeId,
    /// `Self` is among them.
    pub generics: HashMap<String, Shape>,
    pub member: Option<Member>,
    /// Whether the generics are the derivative's own, so that generated code can name them.
    pub is_entry: bool,
    /// The functions that are being inlined, outermost first.
    pub callers: Vec<Rc<Function>>,
    /// The variables that the body assigns to as a whole.
    pub assigned: Rc<HashSet<Ident>>,
    /// The capital names in the body's patterns that may be variables or not.
    pub doubtful: Rc<HashSet<Ident>>,
    /// Each parameter with each of its bounds.
    pub bounds: Rc<Vec<(String, syn::Path)>>,
    /// Whether the text is a few lines of the engine's own, which stand for a standard method.
    pub is_snippet: bool,
    pub differences: Rc<Differences>,
    pub leaks: Rc<Leaks>,
}

/// Where `break`, `continue` or `return` goes.
pub struct Target {
    pub label: Label,
    pub jump: Jump,
    pub name: Option<Ident>,
    pub home: Rc<Late<Value>>,
    pub is_used: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    /// Out of a labelled block, or out of a loop that the user did not write.
    Named,
}

impl Frame {
    pub fn new(context: Rc<Instance>) -> Frame {
        Frame {
            context,
            variables: None,
            targets: Vec::new(),
        }
    }

    pub fn bind(&mut self, name: &Ident, value: Value) {
        let (key, name, outer) = (name.unraw(), name.clone(), self.variables.take());
        self.variables = Some(Rc::new(Binding {
            name,
            key,
            value,
            assignments: Cell::new(0),
            outer,
        }));
    }

    /// Goes on in a scope that has more items.
    pub fn enter(&mut self, scope: ScopeId) {
        Rc::make_mut(&mut self.context).scope = scope;
    }

    /// The value of the variable that the path is, if it is one.
    pub fn named(&self, path: &syn::Path) -> Option<&Value> {
        self.variable(path.get_ident()?).map(|it| it.1)
    }

    /// The variable's value, and its name as it was bound.
    pub fn variable(&self, name: &Ident) -> Option<(&Ident, &Value)> {
        self.binding(name).map(|it| (&it.name, &it.value))
    }

    /// How many assignments to the whole variable have been lowered.
    pub fn assignments(&self, name: &Ident) -> Option<&Cell<usize>> {
        self.binding(name).map(|it| &it.assignments)
    }

    fn binding(&self, name: &Ident) -> Option<&Rc<Binding>> {
        let mut bindings = std::iter::successors(self.variables.as_ref(), |it| it.outer.as_ref());
        let key = name.unraw();
        bindings.find(|it| it.key == key)
    }
}

/// A long function would overflow the stack if each binding dropped the one before it.
impl Drop for Binding {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut binding) = outer.and_then(Rc::into_inner) {
            outer = binding.outer.take();
        }
    }
}

impl Instance {
    pub fn new(scope: ScopeId) -> Instance {
        Instance {
            scope,
            generics: HashMap::new(),
            member: None,
            is_entry: false,
            callers: Vec::new(),
            assigned: Rc::default(),
            doubtful: Rc::default(),
            bounds: Rc::default(),
            is_snippet: false,
            differences: Rc::default(),
            leaks: Rc::default(),
        }
    }

    pub fn of_item(scope: ScopeId, generics: &Generics, given: &[Shape]) -> Rc<Instance> {
        let mut context = Instance::new(scope);
        context.declare(generics, given);
        Rc::new(context)
    }

    /// The function whose text it is.
    pub fn function(&self) -> Option<&Rc<Function>> {
        self.callers.last()
    }

    pub fn is_inside(&self, function: &Rc<Function>) -> bool {
        self.callers.iter().any(|it| Rc::ptr_eq(it, function))
    }

    /// Whether the text is a trait's default method.
    pub fn is_in_trait(&self) -> bool {
        self.member.as_ref().is_some_and(|it| it.is_default())
    }

    /// The types that the text knows only by their bounds. In a trait's default, `Self` is one.
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Shape)> {
        let is_default = self.is_in_trait();
        (self.generics.iter())
            .filter(move |it| (it.0 != "Self" || is_default) && !matches!(it.1, Shape::Constant(_)))
    }

    /// Whether the function takes an `impl Trait` that is not a closure.
    pub fn has_opaque_parameters(&self) -> bool {
        let is_opaque = |param| {
            let ty = types::of_param(param);
            mentions(&ty, "impl") && !["Fn", "FnMut", "FnOnce"].iter().any(|it| mentions(&ty, it))
        };
        !self.is_snippet && (self.function()).is_some_and(|it| it.sig.inputs.iter().any(is_opaque))
    }

    /// Whether a trait's methods may be at hand without the trait being in scope.
    pub fn has_bounds(&self) -> bool {
        self.parameters().next().is_some() || self.has_opaque_parameters()
    }

    /// Whether the text is that of a library's model.
    pub fn is_model(&self) -> bool {
        self.scope.krate().data().is_model
    }

    /// Whether the same text certainly means the same in both.
    pub fn is(self: &Rc<Self>, other: &Rc<Instance>) -> bool {
        Rc::ptr_eq(self, other)
            || self.scope == other.scope && self.generics.is_empty() && other.generics.is_empty()
    }
}
