//! A function that calls itself is not inlined. It is specialised for the memories that its
//! arguments refer to, and takes only scalars.

use crate::front::model::Function;
use crate::ir::{Atom, Call, Effects, Label, Recursion, Stmt, Var};
use crate::lower::env::Instance;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone)]
pub struct Signature {
    function: Rc<Function>,
    generics: HashMap<String, Shape>,
    label: Label,
    params: Value,
    result: Value,
}

impl Lowerer {
    pub fn recursion(
        &mut self,
        function: &Rc<Function>,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let args = self.comparable(Value::tuple(values))?;
        let (params, inside) = self.fresh_like(&args);
        let shape = self.result_shape(&Rc::new(context.clone()), &function.sig);
        let signature = Signature {
            function: function.clone(),
            generics: context.generics.clone(),
            label: self.symbols.label(),
            params: inside.clone(),
            result: scalars(&shape)?,
        };
        let Value::Record(inside) = inside else {
            return refuse("the arguments were expected as a tuple");
        };
        self.calls.recursions.push(signature.clone());
        let mark = self.unset_mark();
        let body = self.nested(|this| {
            let value = this.inline(function, context, inside.fields)?;
            this.read(value)
        });
        self.calls.recursions.pop();
        let (body, returned) = body?;
        if self.was_set_since(mark) {
            return refuse("a recursion gives an `Option` its first payload");
        }
        // A buffer is one allocation, which every level would share.
        let mut declared = Effects::of(&self.symbols, &body).declares;
        let anchored = (declared.iter()).filter_map(|it| self.memory.anchored_at(*it));
        let late = anchored.flat_map(|it| Effects::of(&self.symbols, it).declares);
        declared.extend(Vec::from_iter(late));
        if !returned.has_form_of(&signature.result)
            || declared.iter().any(|&mem| self.symbols[mem].is_pooled())
        {
            return refuse("a recursive function that allocates is outside the numeric core");
        }
        let (call, result) = self.call_to(&signature, &args);
        let recursion = Recursion {
            call,
            params,
            body,
            returned: returned.atoms(),
        };
        self.push(Stmt::Recursion(recursion.into()));
        Ok(result)
    }

    /// A call from inside the function to itself.
    pub fn recur(
        &mut self,
        function: &Rc<Function>,
        context: &Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let is_it = |it: &&Signature| Rc::ptr_eq(&it.function, function);
        let Some(signature) = self.calls.recursions.iter().rfind(is_it).cloned() else {
            return Err(Failure::Recursive(function.clone()));
        };
        let args = self.comparable(Value::tuple(values))?;
        if !self.has_types_of(&signature, context, &args) {
            return refuse("a generic function is called again, for other types, while it runs");
        }
        if !args.has_form_of(&signature.params) {
            return refuse("this recursive call passes other arrays than the first call did");
        }
        let (call, result) = self.call_to(&signature, &args);
        self.push(Stmt::Recur(call));
        Ok(result)
    }

    fn has_types_of(&self, first: &Signature, context: &Instance, args: &Value) -> bool {
        let is_same = |(name, shape): (&String, &Shape)| match (shape, context.generics.get(name)) {
            (Shape::Constant(a), Some(Shape::Constant(b))) => a == b,
            (a, b) => b.is_some_and(|b| self.fits(a, b)),
        };
        first.generics.iter().all(is_same)
            && self.fits(&self.shape_of(&first.params), &self.shape_of(args))
    }

    fn call_to(&mut self, signature: &Signature, args: &Value) -> (Call, Value) {
        let (results, result) = self.fresh_like(&signature.result);
        let call = Call {
            label: signature.label,
            args: args.atoms(),
            results,
        };
        (call, result)
    }

    fn fresh_like(&mut self, value: &Value) -> (Vec<Var>, Value) {
        let fresh = |atom| self.symbols.var(self.ty(atom));
        let vars = Vec::from_iter(value.atoms().into_iter().map(fresh));
        let fresh = value.with_atoms(vars.iter().map(|&var| var.into()));
        (vars, fresh)
    }
}

fn scalars(shape: &Shape) -> Lowered<Value> {
    match shape {
        Shape::Discarded => Ok(Value::unit()),
        Shape::Scalar(ty) => Ok(Value::Scalar(Atom::zero(*ty))),
        Shape::Record(kind, fields) => Ok(Value::record(
            kind.clone(),
            fields.iter().map(scalars).collect::<Lowered<_>>()?,
        )),
        _ => refuse("a recursive function that returns a collection is outside the numeric core"),
    }
}
