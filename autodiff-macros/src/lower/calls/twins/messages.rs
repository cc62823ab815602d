//! The calls of the `mpi` crate, which go to the runtime's versions as a twin's call does.
//!
//! A rank may receive derivatives into passive data, or owe adjoints for a result that it never
//! uses. So in a derivative that communicates, every twin's call reads and writes a *relay*: a float
//! that is an input and an output of the derivative. Activity analysis then keeps all their pullbacks.

use super::{Passed, Twin, TwinKind};
use crate::analysis::messages::{self, Message};
use crate::builtins::mpi::{self, Gives};
use crate::front::model::{Derivative, Mode};
use crate::ir::{Atom, Decline, Foreign, Program, Role, Stmt, Ty, statements};
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Failure, Lowered, Lowerer, ensure};
use crate::names::ScopeId;
use crate::syntax::runtime;
use quote::{format_ident, quote};

impl Lowerer {
    /// A new relay, if the derivative communicates. Its names are looked up in `scope`.
    pub fn new_relay(&mut self, derivative: &Derivative, scope: ScopeId) -> Lowered<Option<Value>> {
        let communicates = match derivative.function().and_then(|it| it.body.as_ref()) {
            Some(body) => messages::block_communicates(scope, body),
            None => messages::expression_communicates(
                scope,
                &syn::Expr::Path(derivative.primal.path.clone()),
            ),
        };
        if !communicates && !messages::unnamed_code_communicates() {
            return Ok(None);
        }
        // The engines sweep several seeds in different orders, and each rank could be on either.
        let is_simple = self.calls.order == 0
            && self.calls.twins.journal().is_none()
            && (derivative.mode == Mode::Forward || derivative.width == 1);
        if !is_simple {
            return limit("MPI is compiled at first order, and in reverse mode for one seed");
        }
        let zero = Value::Scalar(Atom::zero(Ty::F64));
        self.mutable("relay", zero).map(Some)
    }

    /// The relay as a last argument, which the twin itself is not given.
    pub(super) fn passed_relay(&self) -> Lowered<Option<Passed>> {
        let relay = self.calls.relay.clone();
        ensure(
            relay.is_none() || self.calls.order == 1,
            "a derivative that calls MPI cannot call a twin from inside another derivative",
        )?;
        Ok(relay.map(|it| self.passed(Value::reference(true, it))))
    }

    pub fn message(&mut self, message: &Message, hint: &Shape) -> Lowered<Value> {
        if self.calls.relay.is_none() {
            return limit("it calls MPI by a way that the macro did not foresee");
        }
        let gives_nothing = match mpi::supported(&message.name) {
            Some(Gives::Nothing) => true,
            Some(Gives::Status) => matches!(hint, Shape::Discarded),
            _ => false,
        };
        ensure(
            gives_nothing,
            "a call of MPI is compiled only if it fills a buffer, and its status is not used",
        )?;
        let (private, engine) = (runtime::private(), Foreign::engine());
        let name = format_ident!("{}", message.name);
        let twin = Twin {
            name: quote!((#private::mpi_call!(#engine, #name))),
            is_direct: false,
            has_effects: true,
            is_costly: false,
        };
        let tag = Shape::Scalar(Ty::named("i32").expect("it is a type"));
        self.writing_back(|this| {
            let mut values = Vec::new();
            if let Some(receiver) = message.receiver {
                let receiver = this.expr(receiver, &Shape::Unknown)?;
                values.push(this.peeled(receiver).shared());
            }
            for argument in &message.arguments {
                values.push(this.operand(argument, &Shape::Unknown)?);
            }
            let args = this.each(values.into_iter().enumerate(), |this, (position, value)| {
                let is_passive = !mpi::is_buffer(&message.name, position);
                let value = match this.shape_of(&value) {
                    // The only number that is passed by value is a tag.
                    Shape::Scalar(_) => this.conform(value, &tag)?,
                    buffer => {
                        this.default_to_f64(&buffer);
                        value
                    }
                };
                Ok(Passed {
                    is_passive,
                    ..this.passed(value)
                })
            })?;
            (this.calls).note_twin(message.name.clone(), TwinKind::Rule, None);
            this.through_twin(twin, args, &Shape::Discarded)
        })
    }
}

/// A failure that no detour may get round.
fn limit<T>(reason: &str) -> Lowered<T> {
    Err(Failure::Limit(Decline::whole(reason)))
}

/// Declines if code that is passed through may communicate, since another rank may expect derivatives of it.
pub fn refuse_plain_messages(program: &Program, home: ScopeId) -> Result<(), Decline> {
    if !messages::is_in_use() {
        return Ok(());
    }
    for stmt in statements(&program.body) {
        if let Stmt::Foreign(it) = stmt
            && matches!(it.role, Role::Opaque | Role::Sink)
            && (it.words().iter()).any(|word| messages::word_may_communicate(home, word))
        {
            return Err(it.why.clone());
        }
    }
    Ok(())
}
