//! The runtime's `checkpoint`.

use crate::ir::{
    Atom, Effects, Foreign, Hole, Op, Primitive, Role, Stmt, Symbols, Threads, Ty, statements,
    visit_mut,
};
use crate::lower::memory::{Nature, Value};
use crate::lower::opaque::{Code, Mentions};
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, ONE, ZERO, ensure};
use crate::syntax::runtime;
use quote::quote;
use std::collections::HashSet;

impl Lowerer {
    /// A loop over segments of `√steps` steps, each of which a reverse sweep runs again.
    pub fn checkpoint(
        &mut self,
        state: Value,
        parameters: &Value,
        steps: Atom,
        step: &Value,
    ) -> Lowered<Value> {
        let state = self.mutable("state", state)?;
        let mut out = self.out();
        let root = out.method(Ty::USIZE, "isqrt", &[steps]);
        let length = out.op(Op::Method(Primitive::MAX), &[root, ONE]);
        let segments = out.op(Op::Method(Primitive::DIV_CEIL), &[steps, length]);
        self.counted(segments, |this, segment| {
            let mut out = this.out();
            let first = out.mul(segment, length);
            let left = out.sub(steps, first);
            let count = out.min(length, left);
            this.counted(count, |this, offset| {
                let index = Value::Scalar(this.out().add(first, offset));
                let state = Value::reference(true, state.clone());
                let args = vec![state, parameters.clone(), index];
                // A step that is run again takes its functions with it.
                this.with_own_functions(|this| this.apply(step, args, &Shape::Discarded).map(drop))
            })?;
            if unread(&this.block).next().is_none() {
                return Ok(());
            }
            ensure(
                this.calls.relay.is_none(),
                "the step of a `checkpoint` may call MPI",
            )?;
            let is_restored = [parameters, step].iter().all(|it| this.is_restored(it))
                && this.shape_of(&state).is_owned()
                && this.restores_natives();
            ensure(
                is_restored,
                "the step of a `checkpoint` uses data that is outside the numeric core",
            )?;
            this.fix_order_of_sums();
            this.check_fingerprint(&state, first, count)
        })?;
        if let Some(Stmt::For(it)) = self.block.last_mut() {
            it.reruns = true;
        }
        self.finished(state)
    }

    /// Whether a reverse sweep can still get at the value, which it cannot at a variable of rustc's.
    fn is_restored(&mut self, value: &Value) -> bool {
        match self.peeled(value.clone()) {
            Value::Foreign(it) => it.nature == Nature::Invariant,
            Value::Record(it) => it.fields.iter().all(|it| self.is_restored(it)),
            Value::Closure(it) => Mentions::of_closure(&it.syntax).keys().all(|name| {
                (it.frame.variable(name)).is_none_or(|(_, captured)| self.is_restored(captured))
            }),
            _ => true,
        }
    }

    /// Whether the native data that the current block lends is its own, or never changes. Other
    /// memory is restored as a copy, which has not the type that foreign code expects.
    fn restores_natives(&self) -> bool {
        let root = |mem| self.symbols[mem].native().map(|it| it.root);
        let own = HashSet::<_>::from_iter(statements(&self.block).filter_map(|stmt| match *stmt {
            Stmt::Declare(mem) => root(mem),
            _ => None,
        }));
        let lent = unread(&self.block)
            .flat_map(|it| &it.holes)
            .flat_map(Hole::covers);
        lent.copied()
            .all(|mem| root(mem).is_none_or(|it| own.contains(&it)) || self.is_fixed(mem, false))
    }

    /// A parallel loop is cut by its work, so a step that runs again would group its sums differently.
    fn fix_order_of_sums(&mut self) {
        visit_mut(&mut self.block, &mut |stmt| {
            let Stmt::For(it) = stmt else { return };
            let has_sum = |symbols: &Symbols| {
                let effects = Effects::of(symbols, &it.body);
                effects.escaping_writes().any(|mem| symbols[mem].is_cell())
            };
            if it.threads == Threads::Many && has_sum(&self.symbols) {
                it.threads = Threads::One;
                let reason = "it is a sum in a `checkpoint` whose steps must repeat bit for bit";
                self.symbols.serial_reasons.insert(reason);
            }
        });
    }

    /// Has a segment panic if it ends in another state the second time, as an impure step makes it.
    fn check_fingerprint(&mut self, state: &Value, first: Atom, count: Atom) -> Lowered<()> {
        let (private, known) = (runtime::private(), self.fresh_name("fingerprints"));
        self.run_in_prologue(quote!(let #known = #private::Fingerprints::default();));
        // The count of segments is restored with the state, so it tells which one runs again.
        let counter = self
            .symbols
            .append(&mut self.prologue)
            .cell("segments", ZERO);
        let (floats, len) = self.flattened(state)?;
        let (segment, _) = self.out().advance(counter, ONE);
        let values = [segment, first, count, len].map(Hole::Value);
        let holes = Vec::from_iter(values.into_iter().chain([Hole::whole(floats, false)]));
        let [segment, first, count, len, floats] = std::array::from_fn(Hole::ident);
        let tokens = quote!(#known.check(#segment, #first..#first + #count, &#floats[..#len]););
        self.run(Code { tokens, holes }, Role::Sink);
        Ok(())
    }
}

/// The code that may do more than show its inputs: calls of twins, of rules and of unmarked functions.
fn unread(block: &[Stmt]) -> impl Iterator<Item = &Foreign> {
    statements(block).filter_map(|stmt| match stmt {
        Stmt::Foreign(it) if it.role != Role::Sink => Some(&**it),
        _ => None,
    })
}
