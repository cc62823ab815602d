//! What a closure takes by value. It finds all else in the frame where it was written.

use super::foreign::{Mention, Mentions};
use super::infer::Common;
use super::shape::{Kind, Shape};
use super::value::{Closure, Value};
use super::{Lowered, Lowerer, refuse};
use std::rc::Rc;
use syn::Ident;

impl Lowerer {
    pub(super) fn closure(&mut self, it: &syn::ExprClosure) -> Lowered<Value> {
        let closure = Closure {
            syntax: it.clone(),
            frame: self.frame.clone(),
            state: Vec::new(),
            inputs: Common::default(),
            output: Common::default(),
        };
        // Even without `move` it takes what it uses up, and the variable may then get a new value.
        self.moved_into(closure, |_, mention, shape| {
            let is_only_given = mention.is_given && !(mention.is_rebound || may_change(mention));
            it.capture.is_some() || is_only_given && owns_vector(shape)
        })
    }

    pub(super) fn copied_closure(&mut self, closure: &Closure) -> Lowered<Value> {
        self.moved_into(closure.clone(), |name, _, _| closure.state.contains(name))
    }

    /// The closure with its own copies of the variables that it takes, if they can change.
    fn moved_into(
        &mut self,
        mut closure: Closure,
        takes: impl Fn(&Ident, &Mention, &Shape) -> bool,
    ) -> Lowered<Value> {
        closure.state.clear();
        for (name, mention) in Mentions::of_closure(&closure.syntax) {
            let variable = closure.frame.variable(&name);
            let Some((name, value)) = variable.filter(|(name, value)| {
                value.is_writable() && takes(name, &mention, &self.shape_of(value))
            }) else {
                continue;
            };
            let (name, value) = (name.clone(), value.clone());
            if value.has_state() || may_change(&mention) {
                closure.state.push(name.clone());
            }
            let copy = self.taken(&name, value, &mention)?;
            closure.frame.bind(&name, copy);
        }
        Ok(Value::Closure(Rc::new(closure)))
    }

    /// A closure that uses only some fields of a variable leaves the others where they are.
    fn taken(&mut self, name: &Ident, value: Value, mention: &Mention) -> Lowered<Value> {
        let is_partial = mention.fields.len() == mention.count && !mention.in_macro;
        match self.settled(value.clone()) {
            Value::Foreign(_) if is_partial => {
                refuse("a `move` closure takes a field of a type outside the numeric core")
            }
            Value::Record(mut record) if is_partial => {
                let used = mention.fields.iter().map(|it| record.kind.position(it));
                let used = Vec::from_iter(used);
                for (at, field) in record.fields.iter_mut().enumerate() {
                    // A name that is none of its fields is reached through `Deref`.
                    if used.contains(&Some(at)) || used.contains(&None) {
                        let copy = self.read(field.clone())?;
                        *field = self.mutable("captured", copy)?;
                    }
                }
                record.origin = None;
                Ok(Value::Record(record))
            }
            _ => {
                let copy = self.read(value)?;
                self.variable(name, copy, true)
            }
        }
    }
}

fn may_change(mention: &Mention) -> bool {
    mention.may_write || mention.in_macro
}

/// Such a type is not `Copy`.
fn owns_vector(shape: &Shape) -> bool {
    match shape {
        Shape::Seq(kind, element) => *kind == Kind::Vec || owns_vector(element),
        Shape::Record(_, fields) => fields.iter().any(owns_vector),
        _ => false,
    }
}
