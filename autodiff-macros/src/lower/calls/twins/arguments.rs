//! How each argument gets to a twin, and its changes back.

use super::naming::lifted;
use super::objects::may_hold_cell;
use super::{Crossing, Passed, outside};
use crate::ir::{Atom, Decline, Foreign, Hole, Mem, Op, Role, Stmt, Ty};
use crate::lower::memory::{Nature, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, ensure};
use crate::syntax::{local, runtime};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

const USED_UP: &str = "this argument may be changed or used up, so the call cannot be run again";

/// The root of one of the derivative's own arguments, which nothing can write to.
pub struct FixedArgument {
    pub root: usize,
    /// Whether it is borrowed and `Const`.
    pub is_constant: bool,
}

impl Lowerer {
    pub fn note_argument(&mut self, root: usize, shape: &Shape, is_const: bool) {
        let is_shared = matches!(shape, Shape::Ref(false, _));
        if is_shared || !shape.has_reference() {
            let is_constant = is_shared && is_const;
            (self.calls.arguments).push(FixedArgument { root, is_constant });
        }
    }

    /// Whether the memory is native, and the same from before the derivative starts until it ends.
    pub fn is_fixed(&self, mem: Mem, must_be_passive: bool) -> bool {
        let Some(native) = self.symbols[mem].native() else {
            return false;
        };
        let is_root =
            |it: &FixedArgument| it.root == native.root && (it.is_constant || !must_be_passive);
        let declares = |it: &Stmt| matches!(*it, Stmt::Declare(it) if self.symbols[it].native().is_some_and(|it| it.root == native.root));
        self.calls.arguments.iter().any(is_root) || self.prologue.iter().any(declares)
    }

    /// Whether the place is passive at every order, and stays as it is.
    pub(super) fn is_constant(&self, value: &Value, place: &Code) -> bool {
        matches!(value, Value::Foreign(it) if it.nature == Nature::Invariant)
            || matches!(place.holes.first(), Some(Hole::Place { place, .. }) if self.is_fixed(place.mem, true))
    }

    /// The value as the argument of a parameter that has its own type.
    pub(super) fn passed(&self, value: Value) -> Passed {
        Passed {
            shape: self.shape_of(&value),
            value,
            is_passive: false,
            callback: None,
        }
    }

    /// The expression for the argument. What must come before and after the call joins `crossing`.
    pub(super) fn cross(&mut self, crossing: &mut Crossing, arg: Passed) -> Lowered<Code> {
        match arg.callback {
            // It stays in the call, which gives its parameters their types.
            Some(callback) if arg.is_passive => {
                let is_repeated = self.calls.is_repeated();
                ensure(!(is_repeated && callback.may_change), USED_UP)?;
                self.plain_callback(arg.value, callback)
            }
            Some(callback) => self
                .cross_callback(crossing, arg.value, callback)
                .map(Code::plain),
            None => self.cross_data(crossing, arg).map(Code::plain),
        }
    }

    pub(super) fn cross_data(
        &mut self,
        crossing: &mut Crossing,
        arg: Passed,
    ) -> Lowered<TokenStream> {
        let (value, held) = (arg.value, crossing.fresh_name("argument"));
        let shape = match (arg.shape, self.shape_of(&value)) {
            (Shape::Unknown, found) => found,
            (Shape::Ref(mutable, to), Shape::Ref(_, found)) if to.is_unknown() => {
                Shape::Ref(mutable, found)
            }
            (declared, _) => declared,
        };
        let (borrow, target) = match shape {
            Shape::Ref(mutable, to) => (Some(mutable), *to),
            other => (None, other),
        };
        let is_passive = arg.is_passive || is_unchanged(&target);
        let target = match target {
            // Its fields are private, so only the runtime can copy it.
            closed @ Shape::Record(..) if !is_passive && self.is_outside(&value) => {
                self.spelt(&closed).unwrap_or(closed)
            }
            other => other,
        };
        let is_spelt = matches!(target, Shape::Foreign(Some(_)));
        if self.calls.is_repeated() && (is_passive || is_spelt) {
            let is_owned = borrow.is_none() && value.is_foreign();
            ensure(borrow != Some(true) && !is_owned, USED_UP)?;
        }
        match target {
            _ if is_passive || is_spelt && crossing.is_direct => {
                let plain = self.passive_argument(value)?;
                crossing
                    .entries
                    .push(plain.map(|it| quote!(let #held = #it;)));
                Ok(quote!(#held))
            }
            Shape::Foreign(Some(ty)) if borrow != Some(true) => {
                self.cross_whole(crossing, value, &ty, borrow.is_some())
            }
            _ if !target.has_reference() => self.cross_floats(crossing, value, target, borrow),
            _ => outside(),
        }
    }

    /// A passive value of a type that only rustc knows.
    fn cross_whole(
        &mut self,
        crossing: &mut Crossing,
        value: Value,
        ty: &syn::Type,
        is_borrowed: bool,
    ) -> Lowered<TokenStream> {
        let Some(carrier) = self.calls.twins.carrier(ty) else {
            return outside();
        };
        let reason = "this argument has a cell, which could take a derivative from call to call";
        ensure(!carrier.copies || !may_hold_cell(self.home, ty), reason)?;
        let (private, engine, kind) = (runtime::private(), Foreign::engine(), carrier.kind);
        let code = self.passive_argument(value.clone())?;
        if !is_borrowed {
            let held = crossing.fresh_name("argument");
            let entry = |plain| quote!(let #held = #private::compiled::constants::moved::<#kind, #engine>(#plain););
            crossing.entries.push(code.map(entry));
            return Ok(quote!(#held));
        }
        let value = self.peeled(value);
        let is_kept = carrier.copies && !carrier.borrows && self.is_constant(&value, &code);
        Ok(self.lend_constant(crossing, code, &kind, is_kept))
    }

    /// Lends the twin a copy of what `reference` points to. One that `is_kept` serves later calls too.
    fn lend_constant(
        &mut self,
        crossing: &mut Crossing,
        reference: Code,
        kind: &TokenStream,
        is_kept: bool,
    ) -> TokenStream {
        let (private, engine) = (runtime::private(), Foreign::engine());
        let constants = quote!(#private::compiled::constants);
        let [plain, held, has_cells] =
            ["plain", "held", "has_cells"].map(|it| crossing.fresh_name(it));
        let carried =
            quote!(<#kind as #private::Argument<#private::Bare, #private::At<#engine>, ()>>);
        let copy = if is_kept {
            let kept = self.fresh_name("kept");
            self.run_in_prologue(quote!(let #kept = #constants::Kept::default();));
            quote!(#kept.copy)
        } else {
            quote!(#constants::copy)
        };
        crossing.entries.push(reference.map(|reference| {
            quote! {
                let #plain: &#carried::Outer = #reference;
                let (#held, #has_cells) = #copy::<#kind, #engine>(#plain);
            }
        }));
        (crossing.after).extend(
            quote!(if #has_cells { #constants::store_cells::<#kind, #engine>(&#held, #plain); }),
        );
        quote!(#carried::shared(&#held, #plain))
    }

    /// A value whose floats may have derivatives.
    fn cross_floats(
        &mut self,
        crossing: &mut Crossing,
        value: Value,
        target: Shape,
        borrow: Option<bool>,
    ) -> Lowered<TokenStream> {
        let (private, link) = (runtime::private(), Foreign::link());
        let (form, value) = (self.form(&target)?, self.peeled(value));
        let plain = self.place_code(value.clone(), false, Role::Plumbing)?;
        let is_large = borrow == Some(false) && !matches!(target, Shape::Scalar(_));
        let is_constant = is_large && self.is_constant(&value, &plain);
        let plain = plain.map(|it| quote!(&#it));
        if is_constant && !crossing.is_direct {
            return Ok(self.lend_constant(crossing, plain, &quote!(#private::Copied<#form>), true));
        }
        if !is_constant {
            crossing.inputs.push(self.flattened(&value)?);
        }
        let (held, index) = (crossing.fresh_name("argument"), crossing.position);
        let (entry, own) = match crossing.is_direct {
            true => {
                let show =
                    (!is_constant).then(|| quote!(#link.show_input::<#form>(#index, #held);));
                let copy = (borrow != Some(false))
                    .then(|| quote!(let mut #held = #private::call_site::Point::copy(#held);));
                let entry = plain.map(|plain| quote!(let #held: &#form = #plain; #show #copy));
                (entry, form.clone())
            }
            false => {
                let entry =
                    plain.map(|plain| quote!(let mut #held = #link.enter::<#form>(#plain);));
                (entry, lifted(form.clone()))
            }
        };
        crossing.entries.push(entry);
        let shared = quote!(::core::borrow::Borrow::<#own>::borrow(&#held));
        Ok(match borrow {
            Some(true) => {
                let exit = crossing.output(&form, index, &held, &shared);
                crossing.exits.push((exit, target.owned()));
                crossing.changed.push(value);
                quote!(::core::borrow::BorrowMut::<#own>::borrow_mut(&mut #held))
            }
            Some(false) if !crossing.is_direct => shared,
            _ => quote!(#held),
        })
    }

    fn passive_argument(&mut self, value: Value) -> Lowered<Code> {
        let code = self.built(value, Role::Opaque)?;
        Ok(self.passive(code))
    }

    /// The code crosses without derivatives, so the engine must decline if it has any.
    pub(super) fn passive(&mut self, code: Code) -> Code {
        let reason =
            "an active value is given to a parameter that is passive, or that no rule covers";
        self.opaque.set_reason(Decline::whole(reason));
        if !code.holes.is_empty() {
            self.run(code.clone().map(|_| quote!()), Role::Opaque);
        }
        code
    }

    /// A buffer of the value's floats, in the order that the runtime visits them.
    pub fn flattened(&mut self, value: &Value) -> Lowered<(Mem, Atom)> {
        let flat = self.new_vec(&Shape::Scalar(Ty::F64));
        self.nested(|this| this.element(&flat, ZERO))?;
        self.each_float(vec![value.clone()], &mut |this, mut leaves| {
            let float = this.scalar(leaves.remove(0))?;
            let wide = this.out().typed(Ty::F64, Op::Cast, &[float]);
            this.append(&flat, Value::Scalar(wide))
        })?;
        let mem = flat.element.mems().first().copied();
        mem.map_or_else(outside, |mem| Ok((mem, self.len(&flat))))
    }
}

impl Crossing {
    fn fresh_name(&mut self, stem: &str) -> Ident {
        self.names += 1;
        local(&format!("{stem}{}", self.names))
    }

    /// The plain value of the output in `variable`, whose numbers the link takes. `shared` borrows it.
    pub(super) fn output(
        &self,
        form: &TokenStream,
        index: usize,
        variable: &Ident,
        shared: &TokenStream,
    ) -> TokenStream {
        let link = Foreign::link();
        match self.is_direct {
            true => quote!({ #link.show_output::<#form>(#index, #shared); #variable }),
            false => quote!(#link.leave::<#form>(#shared)),
        }
    }
}

/// Whether a twin takes a value of this shape as it is.
pub(super) fn is_unchanged(shape: &Shape) -> bool {
    match shape {
        Shape::Scalar(ty) => ty.is_int() || *ty == Ty::Bool,
        Shape::Seq(_, inner) | Shape::Ref(_, inner) => is_unchanged(inner),
        Shape::Record(kind, _) if kind.nominal().is_some_and(|it| !it.is_model()) => {
            let is_bare =
                matches!(shape, Shape::Record(RecordKind::Enum(_), fields) if fields.len() == 1);
            is_bare || kind.nominal().is_some_and(|it| !it.item.marked)
        }
        Shape::Record(_, fields) => fields.iter().all(is_unchanged),
        _ => false,
    }
}
