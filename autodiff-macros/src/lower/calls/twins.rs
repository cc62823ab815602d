//! Calls that go through the callee's twin: to rules, and to marked functions that are outside the
//! numeric core or out of sight. Only the callee then runs at the lifted engine's speed.
//!
//! The callee gets plain copies of its arguments. Derivatives travel beside them in flat buffers,
//! one for each argument and one for all the outputs, which `ad` treats like any other memory.

mod detours;

use crate::front::model::RuleGroup;
use crate::ir::{Atom, Decline, Foreign, Hole, Mem, Op, Place, Role, Storage, Ty};
use crate::lower::memory::{Access, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ONE, ZERO, refuse, required};
use crate::syntax::{local, runtime};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::iter::zip;

/// How generated code names the lifted engine's twins, in the engine [`Foreign::engine`].
pub trait Twins {
    fn function(&self, path: &syn::Path) -> TokenStream;

    /// The hidden plain function that does this job for a free function, or its name for a method.
    fn companion(&self, path: &syn::Path, job: &str) -> TokenStream;
    fn method_companion(&self, method: &Ident, job: &str) -> Ident;

    fn closure(&self, closure: &syn::ExprClosure) -> TokenStream;

    /// The type that carries an argument of this type into a twin.
    fn carrier(&self, ty: &syn::Type) -> Option<TokenStream>;
}

pub enum Callee<'a> {
    Function(&'a syn::Path),
    /// It may be unmarked and generic, which only the lifted engine's lookup can tell.
    Unseen(&'a syn::Path),
    /// The member that the callee's context stands for.
    Member,
    Method(&'a Shape, &'a Ident),
}

/// An argument, with the shape of its parameter unless that is `#[autodiff(passive)]`.
pub type Passed = (Value, Option<Shape>);

/// The parts of the code around the call.
#[derive(Default)]
struct Crossing {
    /// Each argument before the call.
    entries: Vec<Code>,
    arguments: Vec<TokenStream>,
    /// The flat copies of the arguments that have floats, and how many floats each has.
    inputs: Vec<(Mem, Atom)>,
    /// What goes back into each `&mut` argument, and its shape.
    exits: Vec<(TokenStream, Shape)>,
    changed: Vec<Value>,
    /// Whether the callee is a group that takes plain floats, and so needs no twin.
    is_direct: bool,
}

impl Crossing {
    /// Names for the runtime's hidden module, the engine and the link.
    fn names() -> (TokenStream, Ident, Ident) {
        (runtime::private(), Foreign::engine(), Foreign::link())
    }
}

pub fn outside<T>() -> Lowered<T> {
    refuse("this call has an argument or result whose type is outside the numeric core")
}

impl Lowerer {
    pub fn through_twin(
        &mut self,
        callee: Callee,
        args: Vec<Passed>,
        result: &Shape,
        is_direct: bool,
    ) -> Lowered<Value> {
        let (private, _, link) = Crossing::names();
        let result = match result {
            Shape::Discarded => &Shape::tuple(Vec::new()),
            other => other,
        };

        let twin = self.twin_name(callee, &args, result, is_direct)?;
        if result.has_reference() {
            return outside();
        }
        let mut crossing = Crossing {
            is_direct,
            ..Crossing::default()
        };
        self.each(args, |this, arg| this.cross(&mut crossing, arg))?;
        let form = self.form(result)?;
        let returned = local("returned");
        let output = self.declared("outputs", Ty::F64, Storage::Buffer);
        let (exits, shapes): (Vec<_>, Vec<_>) = crossing.exits.into_iter().unzip();
        let (entries, mut holes) = Code::gather(crossing.entries);
        for &(mem, count) in &crossing.inputs {
            holes.extend([Hole::whole(mem, false), Hole::Value(count)]);
        }
        let arguments = &crossing.arguments;
        let values = Hole::ident(holes.len());
        let setup = Foreign::setup();
        holes.push(Hole::whole(output, true));
        let call = if is_direct {
            let index = arguments.len();
            quote! {
                let #returned = #twin(#(#arguments,)* &mut *#link);
                #private::compiled::Link::show_output::<#form>(#link, #index, &#returned);
                let #returned = (#returned, #(#exits,)*);
                #private::compiled::Link::finish_direct(#link);
            }
        } else {
            quote! {
                let #returned = #twin(#(#arguments),*);
                let #returned = (#private::compiled::Link::leave::<#form>(#link, &#returned), #(#exits,)*);
            }
        };

        let tokens = quote!({
            #setup
            #(#entries)*
            #call
            #private::compiled::Link::write_values(#link, &mut #values);
            #returned });
        let shape = Shape::tuple([vec![result.clone()], shapes].concat());
        let inputs = crossing.inputs.len();
        let code = Code { tokens, holes };
        let (_, plain) = self.new_native(code, &shape, Role::Twin { inputs }, Access::Frozen);

        let mut outputs = self.with_floats_of(plain, output)?.into_iter();
        let result = outputs.next().unwrap_or(Value::Never);
        zip(&crossing.changed, outputs).try_for_each(|(home, value)| self.assign(home, value))?;
        self.finished(result)
    }

    /// The expression that is called.
    fn twin_name(
        &mut self,
        callee: Callee,
        args: &[Passed],
        result: &Shape,
        is_direct: bool,
    ) -> Lowered<TokenStream> {
        let ((private, engine, _), twins) = (Crossing::names(), self.calls.twins.clone());
        let function = |path: &syn::Path| match is_direct {
            true => twins.companion(path, RuleGroup::DIRECT),
            false => twins.function(path),
        };
        Ok(match callee {
            Callee::Function(path) | Callee::Unseen(path) if !self.can_name(path) => {
                let reason = "this function cannot be named from the derivative's module";
                function(&required(self.routed(path), reason)?)
            }
            Callee::Function(path) => function(path),
            Callee::Member => return outside(),
            Callee::Unseen(path) => {
                let types = self.each(args, |this, (_, shape)| {
                    shape.as_ref().map_or_else(outside, |it| this.form(it))
                })?;
                let result = self.form(result)?;
                let names = Vec::from_iter((0..args.len()).map(|it| local(&format!("given{it}"))));
                let closure = quote!(|#(#names: #types),*| -> #result { #path(#(#names),*) });
                let lifted = twins.closure(&syn::parse2(closure).or_else(|_| outside())?);
                quote!((#lifted))
            }
            Callee::Method(owner, name) if is_direct => {
                let owner = self.owner_form(owner)?;
                let name = twins.method_companion(name, RuleGroup::DIRECT);
                quote!(<#owner>::#name)
            }
            Callee::Method(owner, name) => {
                let owner = self.owner_form(owner)?;
                quote!(<#private::In<#owner, #private::At<#engine>>>::#name)
            }
        })
    }

    fn cross(&mut self, crossing: &mut Crossing, (value, shape): Passed) -> Lowered<()> {
        let (private, engine, link) = Crossing::names();
        let held = local(&format!("argument{}", crossing.arguments.len()));
        let (borrow, target) = match shape {
            Some(Shape::Ref(mutable, to)) => (Some(mutable), Some(*to)),
            other => (None, other),
        };
        let target = match target {
            // Its fields are private, so only the runtime can copy it.
            Some(closed @ Shape::Record(..))
                if !is_unchanged(&closed) && self.is_outside(&value) =>
            {
                self.spelt(&closed).or(Some(closed))
            }
            Some(Shape::Unknown) if borrow.is_none() => Some(self.shape_of(&value)),
            Some(Shape::Unknown) => Some(Shape::Foreign(None)),
            other => other.filter(|it| !is_unchanged(it)),
        };
        let target =
            target.filter(|it| !(crossing.is_direct && matches!(it, Shape::Foreign(Some(_)))));
        let (entry, argument) = match (target, borrow) {
            (None, _) => {
                let plain = self.passive_argument(value)?;
                (plain.map(|it| quote!(let #held = #it;)), quote!(#held))
            }
            (Some(Shape::Foreign(Some(ty))), None | Some(false)) => {
                let Some(carrier) = self.calls.twins.carrier(&ty) else {
                    return outside();
                };
                let worlds = quote!(#private::Bare, #private::At<#engine>, ());
                let map = quote!(&#private::compiled::Link::constants(&*#link));
                let plain = local(&format!("plain{}", crossing.arguments.len()));
                let code = self.passive_argument(value)?;
                let carried = quote!(<#carrier as #private::Argument<#worlds>>);
                let argument = match borrow {
                    None => quote!(<#carrier as #private::Moved<#worlds>>::moved(#plain, #map)),
                    _ => quote!(#carried::shared(&#carried::hold(#plain, #map), #plain)),
                };
                (code.map(|code| quote!(let #plain = #code;)), argument)
            }
            (Some(target), _) if !target.has_reference() => {
                let (form, value) = (self.form(&target)?, self.peeled(value));
                crossing.inputs.push(self.flattened(&value)?);
                let plain = self.place_code(value.clone(), false, Role::Plumbing)?;
                let (is_direct, index) = (crossing.is_direct, crossing.arguments.len());
                let lifted = if is_direct {
                    form.clone()
                } else {
                    quote!(#private::In<#form, #private::At<#engine>>)
                };
                let shared = quote!(::core::borrow::Borrow::<#lifted>::borrow(&#held));
                if borrow == Some(true) {
                    let exit = match is_direct {
                        true => {
                            quote!({ #private::compiled::Link::show_output::<#form>(#link, #index, #shared); #held })
                        }
                        false => quote!(#private::compiled::Link::leave::<#form>(#link, #shared)),
                    };
                    crossing.exits.push((exit, target.owned()));
                    crossing.changed.push(value);
                }
                let argument = match borrow {
                    Some(true) => {
                        quote!(::core::borrow::BorrowMut::<#lifted>::borrow_mut(&mut #held))
                    }
                    Some(false) if !is_direct => shared,
                    _ => quote!(#held),
                };
                let copy = (borrow != Some(false))
                    .then(|| quote!(let mut #held = #private::call_site::Point::copy(#held);));
                let entry = |plain| match is_direct {
                    true => quote! {
                        let #held: &#form = &#plain;
                        #private::compiled::Link::show_input::<#form>(#link, #index, #held);
                        #copy
                    },
                    false => {
                        quote!(let mut #held = #private::compiled::Link::enter::<#form>(#link, &#plain);)
                    }
                };
                (plain.map(entry), argument)
            }
            _ => return outside(),
        };
        crossing.entries.push(entry);
        crossing.arguments.push(argument);
        Ok(())
    }

    /// An argument that crosses without derivatives, so the engine must decline if it has any.
    fn passive_argument(&mut self, value: Value) -> Lowered<Code> {
        let reason =
            "an active value is given to a parameter that is passive, or that no rule covers";
        self.opaque.set_reason(Decline::whole(reason));
        let code = self.built(value, Role::Opaque)?;
        if !code.holes.is_empty() {
            self.run(code.clone().map(|_| quote!()), Role::Opaque);
        }
        Ok(code)
    }

    /// A buffer of the value's floats, in the order that the runtime visits them.
    fn flattened(&mut self, value: &Value) -> Lowered<(Mem, Atom)> {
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

    /// Copies of the plain outputs, whose floats are read from the buffer and so have derivatives.
    fn with_floats_of(&mut self, plain: Value, floats: Mem) -> Lowered<Vec<Value>> {
        let Value::Record(copy) = self.mutable_copy("outputs", plain)? else {
            return outside();
        };
        let position = self.out().cell("position", ZERO);
        let mut take = |this: &mut Self, leaves: Vec<Value>| {
            let Shape::Scalar(ty) = this.shape_of(&leaves[0]) else {
                return outside();
            };
            let mut out = this.out();
            let (index, _) = out.advance(position, ONE);
            let wide = out.load(Place::at(floats, index));
            let float = out.typed(ty, Op::Cast, &[wide]);
            this.assign(&leaves[0], Value::Scalar(float))
        };
        self.each_float(vec![Value::Record(copy.clone())], &mut take)?;
        Ok(copy.fields)
    }
}

/// Whether a twin takes a value of this shape as it is.
fn is_unchanged(shape: &Shape) -> bool {
    match shape {
        Shape::Scalar(ty) => ty.is_int() || *ty == Ty::Bool,
        Shape::Seq(_, inner) | Shape::Ref(_, inner) => is_unchanged(inner),
        Shape::Record(RecordKind::Struct(it), _) => !it.item.marked,
        Shape::Record(RecordKind::Enum(it), fields) if it.nominal().is_some() => {
            fields.len() == 1 || it.nominal().is_some_and(|it| !it.item.marked)
        }
        Shape::Record(_, fields) => fields.iter().all(is_unchanged),
        _ => false,
    }
}
