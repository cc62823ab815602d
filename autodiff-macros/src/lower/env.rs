//! What is in scope: variables, generic parameters, and where jumps go.

use super::expr::results::Fate;
use super::memory::{Late, Value};
use super::types::{Kind, Member, RecordKind, Shape, parameters, path_arguments};
use crate::analysis::{Differences, Leaks};
use crate::front::check::mentions;
use crate::front::model::{Function, types};
use crate::ir::Label;
use crate::names::ScopeId;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::iter::{repeat, zip};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Expr, GenericArgument, Generics, Ident, Type};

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
    /// What awaits the error, if the function returns one.
    pub fate: Option<Rc<Fate>>,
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
            fate: None,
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

    /// The types that the text knows only by their bounds. In a trait's default, `Self` is one.
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Shape)> {
        let is_default = (self.function()).is_some_and(|it| it.place.is_trait_declaration());
        (self.generics.iter())
            .filter(move |it| (it.0 != "Self" || is_default) && !matches!(it.1, Shape::Constant(_)))
    }

    /// Whether the function takes an `impl Trait` that is not a closure.
    pub fn has_opaque_parameters(&self) -> bool {
        let is_opaque = |param| {
            let ty = types::of_param(param);
            mentions(&ty, "impl") && !["Fn", "FnMut", "FnOnce"].iter().any(|it| mentions(&ty, it))
        };
        (self.function()).is_some_and(|it| it.sig.inputs.iter().any(is_opaque))
    }

    /// Whether a trait's methods may be at hand without the trait being in scope.
    pub fn has_bounds(&self) -> bool {
        self.parameters().next().is_some() || self.has_opaque_parameters()
    }

    /// Adds generic parameters. Those that are not given are to be inferred.
    pub fn declare(&mut self, generics: &Generics, given: &[Shape]) {
        let given = given.iter().chain(repeat(&Shape::Unknown)).cloned();
        self.generics.extend(parameters(generics).zip(given));
    }

    /// Learns generic parameters from a value of this shape having this type.
    pub fn infer(&mut self, ty: &Type, shape: &Shape) {
        match (types::peel(ty), shape) {
            (Type::Reference(it), Shape::Ref(_, to)) => self.infer(&it.elem, to),
            (Type::Array(_) | Type::Slice(_), Shape::Ref(_, to)) => self.infer(ty, to),
            (Type::Slice(it), Shape::Seq(_, element)) => self.infer(&it.elem, element),
            (Type::Array(it), Shape::Seq(kind, element)) => {
                if let (Expr::Path(name), Kind::Array(len)) = (&it.len, kind) {
                    self.learn(&name.path, &Shape::Constant(*len));
                }
                self.infer(&it.elem, element);
            }
            (Type::Tuple(it), Shape::Record(_, fields)) => {
                zip(&it.elems, fields).for_each(|(ty, field)| self.infer(ty, field));
            }
            (Type::Path(it), _) => {
                self.learn(&it.path, shape);
                let actual = match shape {
                    Shape::Record(RecordKind::Struct(it), _) => &it.arguments[..],
                    Shape::Record(RecordKind::Option, fields) => &fields[1..],
                    Shape::Seq(Kind::Vec, element) => std::slice::from_ref(&**element),
                    _ => &[],
                };
                for (written, actual) in path_arguments(&it.path).zip(actual) {
                    if let GenericArgument::Type(ty) = written {
                        self.infer(ty, actual);
                    }
                }
            }
            _ => {}
        }
    }

    fn learn(&mut self, path: &syn::Path, shape: &Shape) {
        if let Some(name) = path.get_ident()
            && let Some(parameter @ Shape::Unknown) = self.generics.get_mut(&name.to_string())
        {
            *parameter = shape.clone();
        }
    }
}
