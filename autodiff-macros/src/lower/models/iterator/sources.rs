//! Iterators whose items the user's code makes: a type's own `next`, `from_fn`, `successors` and `repeat_with`.

use super::{Count, Iter, Node};
use crate::lower::calls::Call;
use crate::lower::env::Target;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::types::members::Candidate;
use crate::lower::{Lowered, Lowerer, refuse};

#[expect(clippy::large_enum_variant, reason = "each is alone in an `Rc`")]
pub enum Source {
    /// A place whose type is an `Iterator`.
    Own(Value),
    FromFn(Value),
    RepeatWith(Value),
    /// A place with the next item, and the closure that makes the one after.
    Successors(Value, Value),
}

impl Source {
    pub fn is_endless(&self) -> bool {
        matches!(self, Source::RepeatWith(_))
    }
}

impl Lowerer {
    pub(super) fn members_of_trait(
        &mut self,
        trait_name: &str,
        name: &str,
        owner: &Shape,
    ) -> Vec<Candidate> {
        let mut candidates = self.candidates(name, owner);
        candidates.retain(|it| it.0.implements(trait_name) && !it.0.has_own_trait());
        candidates
    }

    /// Whether it is of a type of the user's that implements `Iterator`.
    pub fn is_iterator(&mut self, value: &Value) -> bool {
        let shape = self.shape_of(value);
        shape.nominal().is_some() && !self.members_of_trait("Iterator", "next", &shape).is_empty()
    }

    /// The iterator over a record, or over a reference to it of this mutability.
    pub fn own_iterator(&mut self, record: Value, borrow: Option<bool>) -> Lowered<Iter> {
        let shape = self.shape_of(&record);
        if self.is_iterator(&record) {
            // An adaptor may call these in place of `next`.
            if ["fold", "nth", "count", "last", "for_each"]
                .iter()
                .any(|it| !self.members_of_trait("Iterator", it, &shape).is_empty())
            {
                return refuse("this iterator has its own versions of other methods than `next`");
            }
            let place = if borrow.is_some() {
                record
            } else {
                self.mutable_copy("iterator", record)?
            };
            return Ok(Node::Asked(Source::Own(place)).of(Count::Unknown));
        }
        let given = record.clone().borrowed(borrow);
        let candidates = self.members_of_trait("IntoIterator", "into_iter", &self.shape_of(&given));
        let iter = match (borrow, &record) {
            _ if !candidates.is_empty() => {
                self.call_member(candidates, Call::of(vec![given], &Shape::Unknown))?
            }
            (Some(mutable), _) if shape.nominal().is_some_and(|it| it.is_model()) => self.method(
                given,
                if mutable { "iter_mut" } else { "iter" },
                Call::of(Vec::new(), &Shape::Unknown),
            )?,
            (_, Value::Record(it)) if it.kind.pointer().is_some() && !it.kind.is_indirect() => {
                it.fields[0].clone().borrowed(borrow)
            }
            _ => return refuse("this iterator is outside the numeric core"),
        };
        self.iterator_over(iter)
    }

    pub(super) fn generator(&mut self, name: &str, args: &[Value]) -> Lowered<Iter> {
        let source = match (name, args) {
            ("from_fn", [f]) => Source::FromFn(f.clone()),
            ("repeat_with", [f]) => Source::RepeatWith(f.clone()),
            ("successors", [first, f]) => {
                Source::Successors(self.in_new_home(first.clone())?, f.clone())
            }
            _ => return refuse("this iterator is outside the numeric core"),
        };
        Ok(Node::Asked(source).of(Count::Unknown))
    }

    /// The next item; leaves for `done` if there is none.
    pub(super) fn ask(&mut self, source: &Source, done: &Target) -> Lowered<Value> {
        let any = &Shape::Unknown;
        let next = match source {
            Source::RepeatWith(f) => return self.apply(f, Vec::new(), any),
            Source::FromFn(f) => self.apply(f, Vec::new(), any)?,
            Source::Own(place) => {
                let candidates = self.members_of_trait("Iterator", "next", &self.shape_of(place));
                self.call_member(
                    candidates,
                    Call::of(vec![Value::reference(true, place.clone())], any),
                )?
            }
            Source::Successors(state, f) => {
                let text = "let item = this.take()?; *this = a(&item); Some(item)";
                self.in_rust(
                    text,
                    Value::reference(true, state.clone()),
                    std::slice::from_ref(f),
                    &Shape::option(Shape::Unknown),
                )?
            }
        };
        let (present, payload) = self.option(next)?;
        if present != crate::ir::Atom::TRUE {
            self.leave_unless(present, done)?;
        }
        self.read(payload)
    }
}
