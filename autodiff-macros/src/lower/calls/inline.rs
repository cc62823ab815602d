//! Runs a marked function's body in place of its call.

use crate::analysis::{Differences, Leaks, with_agreeing_signs};
use crate::front::model::{Function, types};
use crate::lower::env::{Frame, Instance, Jump};
use crate::lower::expr::capital_variables::Respelt;
use crate::lower::lookup::is_as_written;
use crate::lower::memory::{Nature, Value};
use crate::lower::opaque::assigned_variables;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, refuse};
use crate::syntax::{invisible::namesake, text};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::rc::Rc;
use syn::FnArg;
use syn::visit::Visit;

impl Lowerer {
    pub fn inline(
        &mut self,
        function: &Rc<Function>,
        mut context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let is_readable = function.marked && function.sig.asyncness.is_none();
        let Some(body) = function.body.as_ref().filter(|_| is_readable) else {
            return refuse("this function is passive");
        };
        if context.is_model() {
            context.callers.push(function.clone());
            return self.run_body(context, &function.sig, body, values);
        }
        let (tokens, mut assigned) = (body.to_token_stream(), HashSet::new());
        if !is_as_written(&function.attrs) {
            return refuse("an attribute macro may change this function's code");
        }
        let inputs = &function.sig.inputs;
        if let Some(name) = namesake(quote!(#inputs #tokens)) {
            return refuse(&format!(
                "`{name}` may be two variables, which only hygiene tells apart"
            ));
        }
        assigned_variables(tokens, &mut assigned);
        context.assigned = assigned.into();
        context.callers.push(function.clone());
        let text = Respelt::of(&context, &function.sig, body);
        let (signature, mut body) = (text.signature, text.body);
        if let Some(signed) = with_agreeing_signs(&body.stmts) {
            body.to_mut().stmts = signed;
        }
        context.doubtful = text.doubtful.into();
        context.leaks = Leaks::of(context.scope, &body.stmts).into();
        if context.leaks.tracks_text {
            return refuse("this function both writes and parses text");
        }
        context.differences = Differences::of(|it| it.visit_block(&body)).into();
        self.run_body(context, &signature, &body, values)
    }

    fn run_body(
        &mut self,
        context: Instance,
        signature: &syn::Signature,
        body: &syn::Block,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        self.in_frame(Frame::new(context.into()), |this| {
            let result = this.result_shape(&this.context(), signature);
            let value = this.with_open_types(|this| {
                this.with_target(Jump::Return, None, &result, |this, _| {
                    this.enclosed(&result, |this| {
                        (signature.inputs.iter().zip(values.clone()))
                            .try_for_each(|(param, value)| this.parameter(param, value))?;
                        this.block(body, &result)
                    })
                })
            })?;
            if let Some(ty) = types::of_result(signature) {
                this.apply_bounds(&value, ty);
                this.calls.hides_types |= !this.frame.context.is_model() && hides_a_type(ty);
            }
            match result {
                Shape::Discarded if !value.is_never() => Ok(Value::unit()),
                _ => this.conform(value, &result),
            }
        })
    }

    fn parameter(&mut self, param: &FnArg, mut value: Value) -> Lowered<()> {
        // What the function owns is dropped when it returns.
        if let Value::Foreign(foreign) = &value
            && foreign.nature == Nature::Temporary
            && types::reference(&types::of_param(param)).is_none()
        {
            value = self.moved(foreign);
        }
        match param {
            FnArg::Typed(it) => {
                self.apply_bounds(&value, &it.ty);
                self.bind(&it.pat, value)
            }
            FnArg::Receiver(it) => {
                let is_mutable = it.mutability.is_some() && !value.is_reference();
                self.declare(&it.self_token.into(), value, is_mutable)
            }
        }
    }
}

/// Whether it has an `impl Trait` other than a closure or an iterator.
fn hides_a_type(result: &syn::Type) -> bool {
    let words = Vec::from_iter(
        text(result)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(str::to_owned),
    );
    let is_plain = |name: &String| name.starts_with("Fn") || name.ends_with("Iterator");
    words
        .windows(2)
        .any(|pair| pair[0] == "impl" && !is_plain(&pair[1]))
}
