//! How arguments and results cross a call in the IR, which itself takes only scalars.
//!
//! What cannot cross as scalars is copied through a *home*, a variable outside the function. The
//! caller assigns an argument to it, and the function copies it out at once, so an inner call can
//! use the same home. A result, or what was borrowed by `&mut`, comes back the same way.

use crate::ir::{Atom, Hole, Lent, Mem, Var};
use crate::lower::memory::{Foreign, Layout, Nature, Value};
use crate::lower::opaque::{Mentions, identifiers};
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, ensure, refuse};
use std::iter::zip;

/// Each way is more general than the one before, and slower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passing {
    /// Every call gives the same value, so the function captures it.
    Fixed,
    /// Every call refers to the same memories. Indices, lengths and scalars are parameters.
    ByAtoms,
    ByCopy,
}

pub enum Argument {
    Fixed(Value, Vec<Lent>),
    /// The value has the parameters for its atoms.
    ByAtoms(Value, Vec<Lent>),
    /// The home, and the shape of the argument. A reference's home holds what it points to.
    ByCopy(Value, Shape),
}

pub enum Returned {
    /// A value with the form of the result.
    Scalars(Value),
    Home(Value),
}

impl Argument {
    pub fn passing(&self) -> Passing {
        match self {
            Argument::Fixed(..) => Passing::Fixed,
            Argument::ByAtoms(..) => Passing::ByAtoms,
            Argument::ByCopy(..) => Passing::ByCopy,
        }
    }

    pub fn params(&self) -> Vec<Var> {
        match self {
            Argument::ByAtoms(value, _) => {
                value.atoms().into_iter().filter_map(Atom::var).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The foreign places that the function may change.
    pub fn lent(&self) -> Vec<Lent> {
        match self {
            Argument::Fixed(_, lent) | Argument::ByAtoms(_, lent) => lent.clone(),
            Argument::ByCopy(..) => Vec::new(),
        }
    }
}

/// How a part of an argument is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Owned,
    Shared,
    Unique,
}

impl Lowerer {
    /// Whether a body that was lowered for this value holds for later calls with it too. What a
    /// closure captures, or an unset variable holds, may have changed its form by then.
    pub fn can_be_shared(&self, value: &Value) -> bool {
        match value {
            Value::Ref { to, .. } => self.can_be_shared(to),
            Value::Record(it) => it.fields.iter().all(|it| self.can_be_shared(it)),
            Value::Late(late) => late.settled.get().is_some_and(|it| self.can_be_shared(it)),
            Value::Closure(_) | Value::Iter(_) | Value::Open(_) => false,
            Value::OneOf(_, cases) => cases.iter().all(|it| self.can_be_shared(&it.1)),
            _ => true,
        }
    }

    /// Prepares to pass this value, and others like it, at least as generally as `passing` says.
    pub fn argument_for(&mut self, value: &Value, passing: Passing) -> Lowered<Argument> {
        let mut lent = Vec::new();
        let can_stay = is_like(value, value) && borrows(value, Reach::Owned, &mut lent);
        // Storage that is only moved in must not be taken over, since the next call may pass it too.
        let value = value.clone().frozen();
        let is_number = scalars(&self.shape_of(&value)).is_some();
        if can_stay && passing == Passing::Fixed && !is_number {
            return Ok(Argument::Fixed(value, lent));
        }
        if can_stay && passing <= Passing::ByAtoms {
            let (_, value) = self.nested(|this| this.comparable(value))?;
            let params = self.fresh_for(&value);
            return Ok(Argument::ByAtoms(with_variables(&value, &params), lent));
        }
        let shape = self.shape_of(&value);
        Ok(Argument::ByCopy(self.unsettled(), shape))
    }

    /// The least general ways that serve both these values and those that the arguments were for.
    pub fn passing_for(
        &mut self,
        arguments: &[Argument],
        values: &[Value],
    ) -> Lowered<Vec<Passing>> {
        self.each(zip(arguments, values), |this, (argument, value)| {
            let (Argument::Fixed(model, _) | Argument::ByAtoms(model, _)) = argument else {
                return Ok(Passing::ByCopy);
            };
            let is_same = is_like(model, value) && model.atoms() == value.atoms();
            if argument.passing() == Passing::Fixed && is_same {
                return Ok(Passing::Fixed);
            }
            let both =
                |this: &mut Self| this.each([model, value], |this, it| this.comparable(it.clone()));
            let (_, both) = this.nested(both)?;
            Ok(if is_like(&both[0], &both[1]) {
                Passing::ByAtoms
            } else {
                Passing::ByCopy
            })
        })
    }

    /// The caller's side before the call. Gives the scalar arguments.
    pub fn pass(&mut self, argument: &Argument, value: &Value) -> Lowered<Vec<Atom>> {
        match argument {
            Argument::Fixed(..) => {}
            Argument::ByAtoms(model, _) => {
                let atoms = self.comparable(value.clone())?.atoms();
                return self.each(zip(atoms, model.atoms()), |this, (atom, param)| {
                    this.typed(atom, this.ty(param))
                });
            }
            Argument::ByCopy(home, _) => {
                let value = self.referent(value);
                self.copy_to(home, value)?;
            }
        }
        Ok(Vec::new())
    }

    /// The argument as the function sees it.
    pub fn received(&mut self, argument: &Argument) -> Lowered<Value> {
        match argument {
            Argument::Fixed(value, _) | Argument::ByAtoms(value, _) => Ok(value.clone()),
            Argument::ByCopy(home, shape @ Shape::Ref(mutable, _)) => {
                let copy = match mutable {
                    true => self.mutable_copy("argument", home.clone())?,
                    false => self.read(home.clone())?,
                };
                self.conform(Value::reference(*mutable, copy), shape)
            }
            Argument::ByCopy(home, _) => self.read(home.clone()),
        }
    }

    /// The function's side at its end, for an argument that it has `received`.
    pub fn send_home(&mut self, argument: &Argument, received: Value) -> Lowered<()> {
        let Argument::ByCopy(home, Shape::Ref(true, _)) = argument else {
            return Ok(());
        };
        let copy = self.referent(&received);
        self.assign(home, copy)
    }

    /// The caller's side after the call.
    pub fn fetch_changes(&mut self, argument: &Argument, value: &Value) -> Lowered<()> {
        let Argument::ByCopy(home, Shape::Ref(true, _)) = argument else {
            return Ok(());
        };
        let original = self.referent(value);
        self.assign(&original, home.clone())
    }

    pub fn returned_for(&mut self, shape: &Shape) -> Lowered<Returned> {
        if let Some(form) = scalars(shape) {
            return Ok(Returned::Scalars(form));
        }
        ensure(
            !borrows_our_data(shape),
            "a reference may point into a copy",
        )?;
        let home = Value::Late(self.late(shape.clone()));
        // An inner call may come before any `return`, and needs the form already.
        self.nested(|this| {
            let sample = this.sample_of(shape)?;
            this.assign(&home, sample)
        })?;
        Ok(Returned::Home(home))
    }

    /// A value with as much of its form as the shape tells.
    fn sample_of(&mut self, shape: &Shape) -> Lowered<Value> {
        Ok(match shape {
            Shape::Scalar(ty) => Value::Scalar(self.symbols.var(*ty).into()),
            Shape::Seq(kind, element) => Value::Seq(self.unfilled(*kind, element)),
            Shape::Record(kind, fields) => {
                let fields = self.each(fields, Self::sample_of)?;
                let is_known = kind.as_enum().is_some() || !fields.iter().any(Value::is_never);
                match is_known && !kind.is_indirect() && !kind.is_recursive() {
                    true => Value::record(kind.clone(), fields),
                    false => Value::Never,
                }
            }
            _ => Value::Never,
        })
    }

    /// The function's side at its end. Gives the scalar results.
    pub fn give_back(&mut self, returned: &Returned, value: Value) -> Lowered<Vec<Atom>> {
        match returned {
            Returned::Scalars(form) => {
                let value = self.read(value)?;
                ensure(
                    value.is_never() || value.has_form_of(form),
                    "the result has another form",
                )?;
                Ok(if value.is_never() {
                    form.atoms()
                } else {
                    value.atoms()
                })
            }
            Returned::Home(home) => {
                ensure(
                    !borrows_our_data(&self.shape_of(&value)),
                    "a reference may point into a copy",
                )?;
                self.assign(home, value).map(|()| Vec::new())
            }
        }
    }

    pub fn result_variables(&mut self, returned: &Returned) -> Vec<Var> {
        match returned {
            Returned::Scalars(form) => self.fresh_for(form),
            Returned::Home(_) => Vec::new(),
        }
    }

    pub fn take_result(&mut self, returned: &Returned, results: &[Var]) -> Lowered<Value> {
        match returned {
            Returned::Scalars(form) => Ok(with_variables(form, results)),
            Returned::Home(home) => self.read(home.clone()),
        }
    }

    /// The memories that copies of these arguments would still point into. It refuses if it cannot tell.
    pub fn pointees(&mut self, arguments: &[Argument], values: &[Value]) -> Lowered<Vec<Mem>> {
        let mut found = Vec::new();
        for (_, value) in zip(arguments, values).filter(|it| it.0.passing() == Passing::ByCopy) {
            self.nested(|this| {
                let copied = this.referent(value);
                this.find_pointees(copied, false, &mut found)
            })?;
        }
        Ok(found)
    }

    fn find_pointees(
        &mut self,
        value: Value,
        is_borrowed: bool,
        found: &mut Vec<Mem>,
    ) -> Lowered<()> {
        let reason = "a recursion passes on references that may point into its own variables";
        found.extend(match &value {
            Value::Union(it, _) if is_borrowed => Some(it.tag),
            _ => None,
        });
        let (parts, is_borrowed) = match self.resolved(value) {
            Value::Ref { to, .. } => (vec![*to], true),
            Value::Closure(it) => (it.captures().into_iter().map(|it| it.1).collect(), true),
            Value::Record(it) => (it.fields, is_borrowed),
            Value::OneOf(_, cases) => (cases.into_iter().map(|it| it.1).collect(), is_borrowed),
            Value::Slot(place) => {
                found.extend(is_borrowed.then_some(place.mem));
                return Ok(());
            }
            Value::Seq(seq) => {
                let is_traced = match &seq.element {
                    Layout::Native(path, _) => self.memory.is_in_argument(path),
                    Layout::Chosen(..) | Layout::Flattened(..) | Layout::Held(..) => !is_borrowed,
                    layout => !borrows_our_data(&self.layout_shape(layout)),
                };
                found.extend(seq.element.mems().into_iter().filter(|_| is_borrowed));
                return ensure(is_traced, reason);
            }
            Value::Iter(_) | Value::Open(_) => return refuse(reason),
            _ => return Ok(()),
        };
        (parts.into_iter()).try_for_each(|it| self.find_pointees(it, is_borrowed, found))
    }

    fn copy_to(&mut self, home: &Value, value: Value) -> Lowered<()> {
        // What is only borrowed must keep its foreign parts.
        let value = self.resolved(value);
        if matches!(&value, Value::Foreign(it) if !it.is_copy()) || value.has_foreign_field() {
            return refuse("a value of a type outside the numeric core cannot be copied");
        }
        self.assign(home, value)
    }

    fn referent(&mut self, value: &Value) -> Value {
        match self.settled(value.clone()) {
            Value::Ref { to, .. } => *to,
            other => other,
        }
    }

    fn fresh_for(&mut self, value: &Value) -> Vec<Var> {
        let fresh = |atom| self.symbols.var(self.ty(atom));
        value.atoms().into_iter().map(fresh).collect()
    }
}

fn borrows_our_data(shape: &Shape) -> bool {
    shape.has_part(&|it| matches!(it, Shape::Ref(..)) && it.foreign_type().is_none())
}

fn with_variables(value: &Value, vars: &[Var]) -> Value {
    value.with_atoms(vars.iter().map(|&var| var.into()))
}

/// The form of a result that is scalars throughout.
fn scalars(shape: &Shape) -> Option<Value> {
    match shape {
        Shape::Discarded => Some(Value::unit()),
        Shape::Scalar(ty) => Some(Value::Scalar(Atom::zero(*ty))),
        Shape::Record(kind, fields)
            if !kind.is_indirect()
                && !kind.is_recursive()
                && (kind.as_enum().is_none() || fields.len() == 1) =>
        {
            let fields = fields.iter().map(scalars).collect::<Option<_>>()?;
            Some(Value::record(kind.clone(), fields))
        }
        _ => None,
    }
}

/// As [`Value::has_form_of`], but a variable or a foreign place is also like itself.
fn is_like(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Ref { to: a, .. }, Value::Ref { to: b, .. }) => is_like(a, b),
        (Value::Record(a), Value::Record(b)) => {
            a.kind.is(&b.kind)
                && a.fields.len() == b.fields.len()
                && zip(&a.fields, &b.fields).all(|(a, b)| is_like(a, b))
        }
        (Value::Foreign(x), Value::Foreign(y)) => a.has_form_of(b) || is_same_place(x, y),
        _ => a.has_form_of(b),
    }
}

fn is_same_place(a: &Foreign, b: &Foreign) -> bool {
    let is_same = |holes| match holes {
        (&Hole::Value(x), &Hole::Value(y)) => x == y,
        (
            Hole::Place {
                place: x, steps: m, ..
            },
            Hole::Place {
                place: y, steps: n, ..
            },
        ) => x == y && m == n,
        _ => false,
    };
    a.nature == b.nature
        && a.code.tokens.to_string() == b.code.tokens.to_string()
        && zip(&a.code.holes, &b.code.holes).all(is_same)
}

/// Whether the function only borrows the foreign values in this one, and so leaves them for the
/// next call. Adds those that it may change to `lent`.
fn borrows(value: &Value, reach: Reach, lent: &mut Vec<Lent>) -> bool {
    match value {
        Value::Ref { mutable, to } => {
            let is_unique = *mutable && reach != Reach::Shared;
            borrows(
                to,
                if is_unique {
                    Reach::Unique
                } else {
                    Reach::Shared
                },
                lent,
            )
        }
        Value::Record(it) => it.fields.iter().all(|it| borrows(it, reach, lent)),
        Value::OneOf(_, cases) => cases.iter().all(|it| borrows(&it.1, reach, lent)),
        Value::Foreign(it) => {
            if reach == Reach::Unique {
                let words = identifiers(it.code.tokens.clone()).into_iter();
                lent.extend(words.map(|it| Lent::Variable(it.to_string())));
                lent.extend(
                    it.code
                        .holes
                        .iter()
                        .flat_map(Hole::covers)
                        .copied()
                        .map(Lent::Mem),
                );
            }
            reach != Reach::Owned || it.nature == Nature::Invariant
        }
        Value::Closure(it) => {
            // A call changes what it has taken, and a copy of it would not see that.
            let is_whole = reach != Reach::Owned || it.state.is_empty();
            is_whole
                && Mentions::of_closure(&it.syntax)
                    .iter()
                    .all(|(name, mention)| {
                        let reach = match (mention.is_given, mention.may_write) {
                            (true, _) => Reach::Owned,
                            (_, true)
                                if it.frame.variable(name).is_some_and(|it| {
                                    it.1.is_writable() || it.1.is_reference()
                                }) =>
                            {
                                Reach::Unique
                            }
                            _ => Reach::Shared,
                        };
                        (it.frame.variable(name)).is_none_or(|it| borrows(it.1, reach, lent))
                    })
        }
        _ => true,
    }
}
