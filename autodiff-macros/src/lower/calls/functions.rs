//! Calls of marked functions: inlined, or as calls in the IR if they recur or go over the
//! [budget](super::budget).
//!
//! A called function's body is lowered once for each way in which its
//! [arguments are passed](super::passing), and [placed](super::placement) when all its calls are known.

use super::budget::Budget;
use super::passing::{Argument, Passing, Returned};
use super::placement::{self, Definition};
use crate::front::model::Function;
use crate::ir::{self, Block, Call, Decline, Effects, Label, Mem, Stmt};
use crate::lower::env::Instance;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Failure, Lower, Lowered, Lowerer, refuse};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Functions {
    budget: Budget,
    /// The signature of each function's last body.
    latest: HashMap<*const Function, Rc<Signature>>,
    /// The functions whose bodies are being lowered, outermost first.
    open: Vec<Open>,
    /// Those and the ones that are being inlined, each with its generic arguments.
    running: Vec<(Rc<Function>, HashMap<String, Shape>)>,
    scope: Option<Scope>,
}

/// Code that shares functions. A derivative has its own, since it rewrites them.
struct Scope {
    order: usize,
    /// Those that have yet to be placed, callees first.
    finished: Vec<Finished>,
}

struct Open {
    signature: Rc<Signature>,
    /// How the next attempt should pass the arguments, if an inner call did not fit.
    wanted: Option<Vec<Passing>>,
    is_called: bool,
    /// What the copies that inner calls pass still point into.
    pointees: Vec<Mem>,
}

struct Finished {
    signature: Rc<Signature>,
    /// The body is valid until a variable that it took for unset is set.
    mark: (usize, Mem),
    definition: Definition,
}

struct Signature {
    function: Rc<Function>,
    generics: HashMap<String, Shape>,
    shapes: Vec<Shape>,
    label: Label,
    arguments: Vec<Argument>,
    result: Returned,
}

impl Functions {
    fn finished(&mut self) -> &mut Vec<Finished> {
        &mut self.scope.as_mut().expect("a call opens a scope").finished
    }
}

impl Lowerer {
    fn budget(&mut self) -> &mut Budget {
        &mut self.calls.functions.budget
    }

    pub fn call_function(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        match &self.calls.functions.scope {
            None => self.outermost_call(function, context, values),
            Some(it) if it.order == self.calls.order && !context.callers.is_empty() => {
                self.call_in_scope(function, context, values)
            }
            Some(_) => {
                self.with_own_functions(|this| this.call_in_scope(function, context, values))
            }
        }
    }

    fn outermost_call(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let (start, was_large) = (self.block.len(), self.budget().is_large());
        let value = self.with_own_functions(|this| {
            this.call_in_scope(function, context.clone(), values.clone())
        })?;
        if self.budget().is_large() == was_large {
            return Ok(value);
        }
        self.block.truncate(start);
        let Functions { budget, latest, .. } = &mut self.calls.functions;
        budget.start_again();
        latest.retain(|_, it| !budget.may_specialise(&it.function));
        self.with_own_functions(|this| this.call_in_scope(function, context, values))
    }

    /// Runs `lower`, whose statements then define every function that they call.
    pub fn with_own_functions<T>(&mut self, lower: impl Lower<T>) -> Lowered<T> {
        let (order, finished) = (self.calls.order, Vec::new());
        let outer = self
            .calls
            .functions
            .scope
            .replace(Scope { order, finished });
        let lowered = self.nested(lower);
        let finished = std::mem::take(self.calls.functions.finished());
        self.calls.functions.scope = outer;
        let (mut block, value) = lowered?;
        placement::place(
            &mut block,
            finished.into_iter().map(|it| it.definition).collect(),
        );
        self.block.append(&mut block);
        Ok(value)
    }

    fn call_in_scope(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        // A model's function stands for one operation of the source, and most of its code folds away.
        if context.is_model() {
            return self.inline(function, context, values);
        }
        // A generic function may call itself for a part of its type, which comes to an end.
        if context.is_inside(function) && self.runs_with_these_types(function, &context)? {
            return self.recur(function, &context, &values);
        }
        if self.budget().prefers_a_call(function)
            && !context.callers.is_empty()
            && values.iter().all(|it| self.can_be_shared(it))
            && let Some(value) = self.called(function, &context, &values)?
        {
            return Ok(value);
        }
        if !self.budget().history(function).recurs {
            let start = self.block.len();
            match self.inlined(function, context.clone(), values.clone()) {
                Err(Failure::Recursive(it)) if Rc::ptr_eq(&it, function) => {
                    self.block.truncate(start)
                }
                other => return other,
            }
            self.budget().history(function).recurs = true;
        }

        match self.called(function, &context, &values)? {
            Some(value) => Ok(value),
            None => cannot_be_passed(),
        }
    }

    fn runs_with_these_types(&self, function: &Rc<Function>, context: &Instance) -> Lowered<bool> {
        const DEEPEST: usize = 64;
        let running = Vec::from_iter(
            self.calls
                .functions
                .running
                .iter()
                .filter(|it| Rc::ptr_eq(&it.0, function)),
        );
        crate::lower::ensure(
            running.len() < DEEPEST,
            "a generic function calls itself for ever larger types",
        )?;
        Ok(running
            .iter()
            .any(|it| self.has_generics_of(&it.1, context)))
    }

    fn has_generics_of(&self, generics: &HashMap<String, Shape>, context: &Instance) -> bool {
        generics
            .iter()
            .all(|(name, shape)| match (shape, context.generics.get(name)) {
                (Shape::Constant(a), Some(Shape::Constant(b))) => a == b,
                (a, b) => b.is_some_and(|b| self.fits(a, b)),
            })
    }

    fn run_function(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        self.calls
            .functions
            .running
            .push((function.clone(), context.generics.clone()));
        let value = self.inline(function, context, values);
        self.calls.functions.running.pop();
        value
    }

    fn inlined(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let Some(before) = self.budget().before_inlining() else {
            let reason = "it makes too many calls that can only be inlined";
            return Err(Failure::Limit(Decline::whole(reason)));
        };
        let start = self.block.len();
        self.budget().depth += 1;
        let value = self.run_function(function, context, values);
        self.budget().depth -= 1;
        let (value, budget) = (value?, &mut self.calls.functions.budget);
        budget.note_copy(function, &self.block[start..], before);
        Ok(value)
    }

    /// A call from inside the function to itself.
    fn recur(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: &[Value],
    ) -> Lowered<Value> {
        let is_it = |it: &Open| {
            Rc::ptr_eq(&it.signature.function, function)
                && self.has_generics_of(&it.signature.generics, context)
        };
        let Some(position) = self.calls.functions.open.iter().rposition(is_it) else {
            return Err(Failure::Recursive(function.clone()));
        };
        let signature = self.calls.functions.open[position].signature.clone();
        if !self.has_types_of(&signature, context, values) {
            return refuse("a generic function is called again, for other types, while it runs");
        }
        let passing = self.passing_for(&signature.arguments, values)?;
        let pointees = self.pointees(&signature.arguments, values)?;
        let open = &mut self.calls.functions.open[position];
        open.pointees.extend(pointees);
        open.is_called = true;
        if passing
            .iter()
            .copied()
            .ne(signature.arguments.iter().map(Argument::passing))
        {
            open.wanted = Some(passing);
            return Err(Failure::Recursive(function.clone()));
        }
        self.call_to(&signature, values)
    }

    /// Calls a body that fits, which is lowered now if there is none. Gives nothing if the
    /// arguments or the result cannot be passed.
    fn called(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: &[Value],
    ) -> Lowered<Option<Value>> {
        if let Some(value) = self.called_again(function, context, values)? {
            return Ok(Some(value));
        }
        let passing = self.first_passing(function, values)?;
        if passing.contains(&Passing::ByCopy)
            && let Some(value) = self.called_anew(function, context, values, passing.clone())?
        {
            return Ok(Some(value));
        }
        let specialised = passing.into_iter().map(|it| it.min(Passing::ByAtoms));
        self.called_anew(function, context, values, specialised.collect())
    }

    fn called_anew(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: &[Value],
        mut passing: Vec<Passing>,
    ) -> Lowered<Option<Value>> {
        loop {
            let Some((homes, signature)) = self.signature(function, context, values, &passing)?
            else {
                return Ok(None);
            };
            // The call comes first, since it gives the homes their form.
            let Some((mut call, pending)) =
                self.attempted(|this| this.start_call(&signature, values))?
            else {
                return Ok(None);
            };
            match self.define(&signature, context, homes)? {
                Outcome::Defined => {
                    self.block.append(&mut call);
                    return self.finish_call(&signature, pending, values).map(Some);
                }
                Outcome::Wants(other) => passing = other,
                Outcome::CannotReturn => {
                    self.budget().history(function).must_be_inlined = true;
                    return Ok(None);
                }
            }
        }
    }

    /// A new body is general enough for the arguments of the last one too, so there will be few.
    fn first_passing(
        &mut self,
        function: &Rc<Function>,
        values: &[Value],
    ) -> Lowered<Vec<Passing>> {
        let latest = self.calls.functions.latest.get(&Rc::as_ptr(function));
        let Some(latest) = latest.cloned() else {
            return Ok(vec![Passing::Fixed; values.len()]);
        };
        let limit = match self.budget().may_specialise(function) {
            true => Passing::ByAtoms,
            false => Passing::ByCopy,
        };
        let passing = self.passing_for(&latest.arguments, values)?;
        Ok(passing.into_iter().map(|it| it.min(limit)).collect())
    }

    /// Calls a finished body, if one fits.
    fn called_again(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: &[Value],
    ) -> Lowered<Option<Value>> {
        let finished = self.calls.functions.finished().iter();
        let own = finished.filter(|it| Rc::ptr_eq(&it.signature.function, function));
        let candidates = Vec::from_iter(own.map(|it| (it.signature.clone(), it.mark)));
        let is_shared = values.iter().all(|it| self.can_be_shared(it));
        for (signature, mark) in candidates.into_iter().filter(|_| is_shared) {
            if !self.has_types_of(&signature, context, values) {
                continue;
            }
            let passing = self.passing_for(&signature.arguments, values)?;
            if passing
                .iter()
                .copied()
                .eq(signature.arguments.iter().map(Argument::passing))
                && let Some((mut call, value)) =
                    self.attempted(|this| this.call_to(&signature, values))?
                && !self.was_set_since(mark)
            {
                self.block.append(&mut call);
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The statements and the result of `lower`, unless it meets what is outside the core.
    fn attempted<T>(&mut self, lower: impl Lower<T>) -> Lowered<Option<(Block, T)>> {
        match self.nested(lower) {
            Err(Failure::Outside(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    /// A new signature, after the statements that declare its homes.
    fn signature(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: &[Value],
        passing: &[Passing],
    ) -> Lowered<Option<(Block, Rc<Signature>)>> {
        let result = self.result_shape(&Rc::new(context.clone()), &function.sig);
        self.attempted(|this| {
            let arguments = this.each(values.iter().zip(passing), |this, (value, &passing)| {
                this.argument_for(value, passing)
            })?;
            Ok(Rc::new(Signature {
                function: function.clone(),
                generics: context.generics.clone(),
                shapes: values.iter().map(|it| this.shape_of(it)).collect(),
                label: this.symbols.label(),
                arguments,
                result: this.returned_for(&result)?,
            }))
        })
    }

    fn define(
        &mut self,
        signature: &Rc<Signature>,
        context: &Instance,
        homes: Block,
    ) -> Lowered<Outcome> {
        let earlier = self.calls.functions.finished().len();
        let depth = std::mem::take(&mut self.budget().depth);
        let (mut open, mark, lowered) = loop {
            let mark = self.unset_mark();
            let open = Open {
                signature: signature.clone(),
                wanted: None,
                is_called: false,
                pointees: Vec::new(),
            };
            self.calls.functions.open.push(open);
            let mut lowered = self.nested(|this| this.function_body(signature, context.clone()));
            let open = self
                .calls
                .functions
                .open
                .pop()
                .expect("it was pushed above");
            // The inner level would find its own variable there, and not its caller's.
            let points_inside = lowered
                .as_mut()
                .is_ok_and(|it| self.declares_any(&mut it.0, &open.pointees));
            if points_inside {
                lowered =
                    refuse("a recursion passes on a value that points into its own variables");
            }
            // An inner call may give an option its first payload, as a later iteration may.
            let is_stale = open.wanted.is_none() && !points_inside && self.was_set_since(mark);
            if is_stale || !matches!(lowered, Ok((_, Some(_)))) {
                self.calls.functions.finished().truncate(earlier);
            }
            if !is_stale || matches!(lowered, Err(Failure::Limit(_))) {
                break (open, mark, lowered);
            }
        };
        self.budget().depth = depth;
        if let Some(passing) = open.wanted.take() {
            self.calls.functions.finished().truncate(earlier);
            return Ok(Outcome::Wants(passing));
        }
        let (body, Some(returned)) = lowered? else {
            return Ok(Outcome::CannotReturn);
        };
        let mut function = ir::Function {
            label: signature.label,
            params: signature
                .arguments
                .iter()
                .flat_map(Argument::params)
                .collect(),
            body,
            returned,
            lent: signature
                .arguments
                .iter()
                .flat_map(Argument::lent)
                .collect(),
        };
        self.enclose_dependents(&mut function, earlier);

        self.budget().note_body(&signature.function, &function.body);
        self.budget().history(&signature.function).recurs |= open.is_called;
        (self.calls.functions.latest).insert(Rc::as_ptr(&signature.function), signature.clone());
        let (signature, definition) = (signature.clone(), Definition { homes, function });
        self.calls.functions.finished().push(Finished {
            signature,
            mark,
            definition,
        });
        Ok(Outcome::Defined)
    }

    /// Completes the declarations of a finished body, and says whether it has any of these.
    fn declares_any(&mut self, body: &mut Block, mems: &[Mem]) -> bool {
        self.memory.declare_at_anchors(body);
        let own = Effects::of(&self.symbols, body).declares;
        mems.iter().any(|it| own.contains(it))
    }

    /// Gives what it returns, unless that cannot be passed.
    fn function_body(
        &mut self,
        signature: &Signature,
        context: Instance,
    ) -> Lowered<Option<Vec<ir::Atom>>> {
        let values = self.each(&signature.arguments, Self::received)?;
        let value = self.run_function(&signature.function, context, values.clone())?;
        let exit = self.attempted(|this| {
            // The result may be read from a copy that is about to go home.
            let returned = this.give_back(&signature.result, value)?;
            for (argument, value) in signature.arguments.iter().zip(values) {
                this.send_home(argument, value)?;
            }
            Ok(returned)
        })?;
        Ok(exit.map(|(mut block, returned)| {
            self.block.append(&mut block);
            returned
        }))
    }

    /// Moves into the function those that were finished since `earlier` and cannot stand outside it.
    fn enclose_dependents(&mut self, function: &mut ir::Function, earlier: usize) {
        let inner = self.calls.functions.finished().split_off(earlier);
        let definitions = Vec::from_iter(inner.iter().map(|it| &it.definition));
        let depends = placement::dependents(&self.symbols, function, &definitions);
        let mut enclosed = Vec::new();
        for (finished, depends) in inner.into_iter().zip(depends) {
            match depends {
                true => enclosed.push(finished.definition),
                false => self.calls.functions.finished().push(finished),
            }
        }
        placement::place(&mut function.body, enclosed);
        self.memory.declare_at_anchors(&mut function.body);
    }

    fn has_types_of(&self, first: &Signature, context: &Instance, values: &[Value]) -> bool {
        let fits = |(shape, value)| self.fits(shape, &self.shape_of(value));
        self.has_generics_of(&first.generics, context) && first.shapes.iter().zip(values).all(fits)
    }

    fn call_to(&mut self, signature: &Signature, values: &[Value]) -> Lowered<Value> {
        let args = self.start_call(signature, values)?;
        self.finish_call(signature, args, values)
    }

    /// Fills the homes, and gives the scalar arguments.
    fn start_call(&mut self, signature: &Signature, values: &[Value]) -> Lowered<Vec<ir::Atom>> {
        let pairs = signature.arguments.iter().zip(values);
        Ok(self
            .each(pairs, |this, (argument, value)| this.pass(argument, value))?
            .concat())
    }

    fn finish_call(
        &mut self,
        signature: &Signature,
        args: Vec<ir::Atom>,
        values: &[Value],
    ) -> Lowered<Value> {
        let (label, results) = (signature.label, self.result_variables(&signature.result));
        self.push(Stmt::Call(Call {
            label,
            args,
            results: results.clone(),
        }));
        for (argument, value) in signature.arguments.iter().zip(values) {
            self.fetch_changes(argument, value)?;
        }
        self.take_result(&signature.result, &results)
    }
}

/// How the lowering of a body ended.
enum Outcome {
    Defined,
    /// An inner call needs the arguments passed like this.
    Wants(Vec<Passing>),
    CannotReturn,
}

fn cannot_be_passed<T>() -> Lowered<T> {
    refuse("this recursion takes or returns a value that cannot be copied")
}
