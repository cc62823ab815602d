//! A closure's calls, and what it takes by value. It finds all else where it was written.

use crate::builtins::Property;
use crate::lower::env::Jump;
use crate::lower::memory::{Closure, Value};
use crate::lower::opaque::{Mention, Mentions};
use crate::lower::types::{Common, Pointer, Shape};
use crate::lower::{Lowered, Lowerer, ensure, refuse};
use crate::syntax::mentions;
use std::iter::zip;
use std::rc::Rc;
use syn::{Ident, ReturnType};

impl Lowerer {
    pub fn closure(&mut self, it: &syn::ExprClosure) -> Lowered<Value> {
        let closure = Closure {
            syntax: it.clone(),
            frame: self.frame.clone(),
            captured: Mentions::of_closure(it).into_keys().collect(),
            state: Vec::new(),
            watched: Vec::new(),
            inputs: Common::default(),
            output: Common::default(),
        };
        self.moved_into(closure, |_| it.capture.is_some())
    }

    pub fn copied_closure(&mut self, closure: &Closure) -> Lowered<Value> {
        self.moved_into(closure.clone(), |name| closure.state.contains(name))
    }

    pub fn call_closure(&mut self, it: &Closure, args: Vec<Value>, hint: &Shape) -> Lowered<Value> {
        it.check_captures()?;
        let inputs = args.iter().map(|it| self.shape_of(it)).collect();
        self.agree_with(&it.inputs, Shape::tuple(inputs));
        let mut frame = it.frame.clone();
        frame.targets.clear();
        self.in_frame(frame, |this| {
            let declared = match &it.syntax.output {
                ReturnType::Type(_, ty) => Some(this.shape(ty)),
                ReturnType::Default => None,
            };
            // What a bound says of the result is a better hint than none.
            let bounded = Some(it.output.shape()).filter(|it| {
                hint.is_unknown() && it.kind().is_some_and(|it| it.as_enum().is_some())
            });
            let hint = declared.as_ref().or(bounded.as_ref()).unwrap_or(hint);
            let value = this.with_target(Jump::Return, None, hint, |this, _| {
                zip(&it.syntax.inputs, args).try_for_each(|(param, arg)| this.bind(param, arg))?;
                this.operand(&it.syntax.body, hint)
            })?;
            // rustc would take its type from the closure's caller, which it does not see here.
            let is_open = |word: &str| Property::HasOpenResult.holds_for(word);
            let is_untyped = matches!(&value, Value::Foreign(it) if it.ty.is_none());
            ensure(
                !is_untyped || !mentions(&it.syntax.body, is_open),
                "the type that this closure gives is not written near it",
            )?;
            this.agree_with(&it.output, this.shape_of(&value));
            this.conform(value, &declared.unwrap_or(Shape::Unknown))
        })
    }

    /// The closure with what it owns moved to arenas, so that it can be stored and outlive its block.
    pub fn self_contained(&mut self, closure: &Closure) -> Lowered<Value> {
        closure.check_captures()?;
        let (mut contained, mentions) = (closure.clone(), Mentions::of_closure(&closure.syntax));
        for (name, value) in closure.captures() {
            let mention = mentions.get(&name);
            let is_owned = closure.syntax.capture.is_some()
                || mention.is_some_and(|it| it.is_given && !it.may_change());
            if !is_owned {
                continue;
            }
            let value = self.read(value)?;
            let has_storage = self
                .stored_shape(&value)
                .has_part(&|it| matches!(it, Shape::Seq(..)));
            let value = match value {
                Value::Closure(inner) if inner.state.is_empty() => self.self_contained(&inner)?,
                _ if closure.state.contains(&name)
                    || has_storage
                    || value.is_foreign() && !value.has_form_of(&value) =>
                {
                    match self.stored(value)? {
                        Value::Stored(arena, index) => self.arena_element(&arena, index),
                        other => other,
                    }
                }
                _ => self.comparable(value)?,
            };
            contained.frame.bind(&name, value);
        }
        contained.watched.clear();
        Ok(Value::Closure(Rc::new(contained)))
    }

    /// The closure with its own copies of the variables that it takes, if they can change.
    fn moved_into(
        &mut self,
        mut closure: Closure,
        takes: impl Fn(&Ident) -> bool,
    ) -> Lowered<Value> {
        closure.state.clear();
        closure.watched.clear();
        for (name, mention) in Mentions::of_closure(&closure.syntax) {
            let variable = closure.frame.variable(&name);
            let variable = variable.filter(|(name, value)| value.is_writable() && takes(name));
            let Some((name, value)) = variable else {
                let count = closure.frame.assignments(&name);
                let watched = count.filter(|_| !mention.is_replaced && !mention.is_rebound);
                closure.watched.extend(watched.map(|it| (name, it.get())));
                continue;
            };
            let (name, value) = (name.clone(), value.clone());
            if value.has_state() || mention.may_change() {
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
                        *field = self.mutable_copy("captured", field.clone())?;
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

impl Closure {
    /// Even without `move` a closure takes what it uses up, and the variable may then get a new value.
    pub fn check_captures(&self) -> Lowered<()> {
        let is_unchanged = |(name, count): &(Ident, usize)| {
            (self.frame.assignments(name)).is_none_or(|it| it.get() == *count)
        };
        let reason =
            "a variable is assigned between the making and the call of a closure that uses it";
        ensure(self.watched.iter().all(is_unchanged), reason)
    }
}

impl Value {
    fn may_own_cell(&self) -> bool {
        match self {
            Value::Record(it) => {
                it.kind.pointer() == Some(Pointer::Cell)
                    || it.fields.iter().any(Value::may_own_cell)
            }
            Value::Seq(it) => it.element.may_own_cell(),
            Value::Late(late) => late.settled.get().is_none_or(Value::may_own_cell),
            Value::Union(union, _) => !matches!(union.shape(), Shape::Ref(..)),
            Value::OneOf(_, cases) => cases.iter().any(|it| it.1.may_own_cell()),
            _ => matches!(self, Value::Stored(..) | Value::Pending(..)),
        }
    }

    /// Whether it is a closure that a call may change, if only through a foreign value such as a `Cell`.
    pub fn may_change_itself(&self) -> bool {
        let Value::Closure(closure) = self else {
            return false;
        };
        let may_hold_cell = |it: &Value| {
            it.may_own_cell() || it.is_foreign() || it.has_foreign_field() || it.may_change_itself()
        };
        let mut captured = (Mentions::of_closure(&closure.syntax).into_keys())
            .filter_map(|name| closure.frame.variable(&name));
        self.has_state()
            || closure.syntax.capture.is_some() && captured.any(|it| may_hold_cell(it.1))
    }
}
