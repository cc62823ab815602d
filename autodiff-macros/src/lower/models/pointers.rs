//! `Box`, `Rc` and `Arc`, which cost nothing, and `Cell` and `RefCell`, whose borrows are not counted.

use crate::lower::calls::Call;
use crate::lower::memory::{Record, Value};
use crate::lower::types::{Pointer, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, Modelled, ensure, required};

impl Lowerer {
    /// A pointer of this type to the value.
    pub fn pointer_to(&mut self, value: Value, shape: &Shape) -> Lowered<Value> {
        let kind = required(shape.kind(), "a pointer was expected here")?;
        let value = self.conform(value, shape.field(0))?;
        ensure(
            !value.is_foreign(),
            "what this points to is outside the numeric core",
        )?;
        let value = match kind.pointer() {
            Some(Pointer::Cell) => self.stored(value)?,
            _ => value,
        };
        Ok(Value::record(kind.clone(), vec![value]))
    }

    /// `Box::new(..)` and its like.
    pub fn pointer_function(&mut self, owner: &Shape, name: &str, call: &Call) -> Modelled {
        let owner = if self.fits(owner, call.hint) {
            &owner.or(call.hint)
        } else {
            owner
        };
        match (name, &call.args[..]) {
            ("new", [value]) => {
                let hint = match owner.field(0) {
                    Shape::Record(RecordKind::Dyn(_), _) => &Shape::Unknown,
                    other => other,
                };
                let value = self.arg(value, hint)?;
                self.pointer_to(value, owner).map(Some)
            }
            ("clone", [pointer]) => {
                let pointer = self
                    .arg(pointer, &Shape::Unknown)
                    .map(|it| self.peeled(it))?;
                self.cloned(pointer).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn pointer_method(&mut self, record: &Record, name: &str, call: &Call) -> Modelled {
        let to = record.fields[0].clone();
        if record.kind.pointer() != Some(Pointer::Cell) {
            return Ok(match (name, &call.args[..]) {
                ("as_ref", []) => Some(to.shared()),
                ("as_mut", []) if record.kind.pointer() == Some(Pointer::Box) => {
                    Some(Value::reference(true, to))
                }
                ("into_vec", []) => Some(self.read(to)?),
                _ => None,
            });
        }
        let (contents, shape) = (self.settled(to.clone()), self.shape_of(&to));
        let text = match (name, call.args.len()) {
            ("borrow", 0) => return Ok(Some(contents.shared())),
            ("borrow_mut" | "get_mut", 0) => return Ok(Some(Value::reference(true, contents))),
            ("get" | "into_inner", 0) => return self.read(contents).map(Some),
            ("set", 1) => "*this = a;",
            ("replace", 1) => "std::mem::replace(this, a)",
            ("take", 0) => "std::mem::take(this)",
            _ => return Ok(None),
        };
        let args = self.args(&call.args, &shape)?;
        self.in_rust(
            text,
            Value::reference(true, contents),
            &args,
            &Shape::Unknown,
        )
        .map(Some)
    }
}
