//! Calls that go through the callee's twin: to rules, and to marked functions that are outside the
//! numeric core or out of sight. Only the callee then runs at the lifted engine's speed.
//!
//! The callee gets plain copies of its arguments. Derivatives travel beside them in flat buffers,
//! one for each argument and one for all the outputs, which `ad` treats like any other memory.

use crate::front::model::RuleGroup;
use crate::ir::{Atom, Decline, Foreign, Hole, Mem, Op, Place, Role, Storage, Ty};
use crate::syntax::local;

use crate::lower::memory::value::{Access, Seq, Value};
use crate::lower::opaque::Code;
use crate::lower::types::shape::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, refuse};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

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
    Method(&'a Shape, &'a Ident),
}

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

pub fn outside<T>() -> Lowered<T> {
    refuse("this call has an argument or result whose type is outside the numeric core")
}

impl Lowerer {
    /// `params` has the shape of each parameter that is not `#[autodiff(passive)]`.
    pub fn through_twin(
        &mut self,
        callee: Callee,
        args: Vec<(Value, Option<Shape>)>,
        result: &Shape,
        is_direct: bool,
    ) -> Lowered<Value> {
        let (private, engine, link) = (
            crate::syntax::runtime::private(),
            Foreign::engine(),
            Foreign::link(),
        );
        let twins = self.calls.twins.clone();
        let result = if matches!(result, Shape::Discarded) {
            &Shape::Record(RecordKind::Tuple, Vec::new())
        } else {
            result
        };
        // What is about to be unwrapped is unwrapped at once.
        let unwrap = result
            .fate()
            .and_then(|it| it.method())
            .map(|method| quote!(.#method));
        let result = if unwrap.is_some() {
            result.field(1)
        } else {
            result
        };
        let routed: syn::Path;
        let callee = match callee {
            Callee::Function(path) | Callee::Unseen(path)
                if !self.is_nameable(&self.frame.context.clone(), &quote!(#path)) =>
            {
                let Some(path) = self.routed(path).and_then(|it| syn::parse2(it).ok()) else {
                    return refuse("this function cannot be named from the derivative's module");
                };
                routed = path;
                Callee::Function(&routed)
            }
            callee => callee,
        };
        let twin = match callee {
            Callee::Function(path) if is_direct => twins.companion(path, RuleGroup::DIRECT),
            Callee::Method(owner, name) if is_direct => {
                let (owner, name) = (
                    self.owner_form(owner)?,
                    twins.method_companion(name, RuleGroup::DIRECT),
                );
                quote!(<#owner>::#name)
            }
            Callee::Function(path) => twins.function(path),
            Callee::Unseen(path) => {
                let types = args
                    .iter()
                    .map(|it| self.form(it.1.as_ref().unwrap_or(&Shape::Unknown)));
                let (types, result) = (types.collect::<Lowered<Vec<_>>>()?, self.form(result)?);
                let names = Vec::from_iter((0..args.len()).map(|it| local(&format!("given{it}"))));
                let closure =
                    syn::parse2(quote!(|#(#names: #types),*| -> #result { #path(#(#names),*) }));
                let lifted = twins.closure(&closure.or_else(|_| outside())?);
                quote!((#lifted))
            }
            Callee::Method(owner, name) => {
                let owner = self.owner_form(owner)?;
                quote!(<#private::In<#owner, #private::At<#engine>>>::#name)
            }
        };
        if result.has_reference() {
            return outside();
        }
        let mut crossing = Crossing {
            is_direct,
            ..Crossing::default()
        };
        for (value, shape) in args {
            self.cross(&mut crossing, value, shape)?;
        }
        let (form, returned, output) = (
            self.result_form(result)?,
            local("returned"),
            self.declared("outputs", Ty::F64, Storage::Buffer),
        );
        let (exits, shapes): (Vec<_>, Vec<_>) = crossing.exits.into_iter().unzip();
        let (entries, mut holes) = Code::gather(crossing.entries);
        for &(mem, count) in &crossing.inputs {
            holes.extend([Hole::whole(mem, false), Hole::Value(count)]);
        }
        let (arguments, values, setup) = (
            &crossing.arguments,
            Hole::ident(holes.len()),
            Foreign::setup(),
        );
        holes.push(Hole::whole(output, true));
        let call = if is_direct {
            let index = arguments.len();
            quote! {
                let #returned = #twin(#(#arguments,)* &mut *#link) #unwrap;
                #private::compiled::Link::show_output::<#form>(#link, #index, &#returned);
                let #returned = (#returned, #(#exits,)*);
                #private::compiled::Link::finish_direct(#link);
            }
        } else {
            quote! {
                let #returned = #twin(#(#arguments),*) #unwrap;
                let #returned = (#private::compiled::Link::leave::<#form>(#link, &#returned), #(#exits,)*);
            }
        };
        // The compiled side holds an `Option` as a flag and a payload that is always there.
        let (opened, plain) = match result {
            Shape::Record(RecordKind::Option, parts) => {
                let rest = (1..=shapes.len()).map(syn::Index::from);
                let first = quote!((#returned.0.is_some(), #returned.0.unwrap_or_default()));
                (
                    quote!((#first, #(#returned.#rest,)*)),
                    Shape::Record(RecordKind::Tuple, parts.clone()),
                )
            }
            _ => (quote!(#returned), result.clone()),
        };
        let tokens = quote!({
            #setup
            #(#entries)*
            #call
            #private::compiled::Link::write_values(#link, &mut #values);
            #opened
        });
        let shape = Shape::Record(RecordKind::Tuple, [vec![plain], shapes].concat());
        let role = Role::Twin {
            inputs: crossing.inputs.len(),
        };
        let plain = self
            .new_native(Code { tokens, holes }, &shape, role, Access::Frozen)
            .1;
        let is_option = matches!(result, Shape::Record(RecordKind::Option, _));
        let Value::Record(outputs) = self.with_floats_of(plain, output, is_option)? else {
            return outside();
        };
        let mut outputs = outputs.fields.into_iter();
        let result = outputs.next().unwrap_or(Value::Never);
        (crossing.changed.iter().zip(outputs))
            .try_for_each(|(home, value)| self.assign(home, value))?;

        let result = self.finished(result)?;
        Ok(if unwrap.is_some() {
            Value::some(result)
        } else {
            result
        })
    }

    fn cross(
        &mut self,
        crossing: &mut Crossing,

        value: Value,
        shape: Option<Shape>,
    ) -> Lowered<()> {
        let (private, engine, link) = (
            crate::syntax::runtime::private(),
            Foreign::engine(),
            Foreign::link(),
        );
        let held = local(&format!("argument{}", crossing.arguments.len()));
        let (borrow, target) = match shape {
            Some(Shape::Ref(mutable, to)) => (Some(mutable), Some(*to)),
            other => (None, other),
        };
        let target = match target {
            // Its fields are private, so only the runtime can copy it.
            Some(closed @ Shape::Record(..))
                if !is_unchanged(&closed) && self.peeled(value.clone()).is_foreign() =>
            {
                self.spelt(&closed).or(Some(closed))
            }
            Some(Shape::Unknown) => Some(self.shape_of(&value))
                .filter(|_| borrow.is_none())
                .or(Some(Shape::Foreign(None))),
            other => other.filter(|it| !is_unchanged(it)),
        };
        let target =
            target.filter(|it| !(crossing.is_direct && matches!(it, Shape::Foreign(Some(_)))));
        let (entry, argument) = match (target, borrow) {
            (None, _) => (
                self.passive_argument(value)?
                    .map(|plain| quote!(let #held = #plain;)),
                quote!(#held),
            ),
            (Some(Shape::Foreign(Some(ty))), None | Some(false)) => {
                let Some(carrier) = self.calls.twins.carrier(&ty) else {
                    return outside();
                };
                let (worlds, map) = (
                    quote!(#private::Bare, #private::At<#engine>, ()),
                    quote!(&#private::compiled::Link::constants(&*#link)),
                );
                let (plain, code) = (
                    local(&format!("plain{}", crossing.arguments.len())),
                    self.passive_argument(value)?,
                );
                let argument = match borrow {
                    None => quote!(<#carrier as #private::Moved<#worlds>>::moved(#plain, #map)),
                    _ => {
                        quote!(<#carrier as #private::Argument<#worlds>>::shared(&<#carrier as #private::Argument<#worlds>>::hold(#plain, #map), #plain))
                    }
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
                    let owned = if let Shape::Seq(Kind::Slice, element) = target {
                        Shape::Seq(Kind::Vec, element)
                    } else {
                        target
                    };
                    let exit = match is_direct {
                        true => {
                            quote!({ #private::compiled::Link::show_output::<#form>(#link, #index, #shared); #held })
                        }
                        false => quote!(#private::compiled::Link::leave::<#form>(#link, #shared)),
                    };
                    crossing.exits.push((exit, owned));
                    crossing.changed.push(value);
                }
                let argument = match borrow {
                    None => quote!(#held),
                    Some(false) if is_direct => quote!(#held),
                    Some(false) => shared,
                    Some(true) => {
                        quote!(::core::borrow::BorrowMut::<#lifted>::borrow_mut(&mut #held))
                    }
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
        let flat: Seq = self.new_seq(Kind::Vec, None, Shape::Scalar(Ty::F64));
        self.nested(|this| this.element(&flat, Atom::usize(0)))?;
        self.each_float(vec![value.clone()], &mut |this, mut leaves| {
            let float = this.scalar(leaves.remove(0))?;
            let wide = this.out().typed(Ty::F64, Op::Cast, &[float]);
            this.append(&flat, Value::Scalar(wide))
        })?;
        let mem = flat.element.mems().first().copied();
        mem.map_or_else(outside, |mem| Ok((mem, self.len(&flat))))
    }

    /// A copy of the plain value whose floats are read from the buffer, and so have derivatives.
    fn with_floats_of(
        &mut self,
        plain: Value,
        floats: Mem,
        first_is_option: bool,
    ) -> Lowered<Value> {
        let copy = self.read(plain)?;
        let Value::Record(mut copy) = self.mutable("outputs", copy)? else {
            return outside();
        };
        let position = self.out().cell("position", Atom::usize(0));
        let mut take = |this: &mut Self, leaves: Vec<Value>| {
            let Shape::Scalar(ty) = this.shape_of(&leaves[0]) else {
                return outside();
            };
            let mut out = this.out();
            let (index, _) = out.advance(position, Atom::usize(1));
            let wide = out.load(Place::at(floats, index));
            let float = out.typed(ty, Op::Cast, &[wide]);
            this.assign(&leaves[0], Value::Scalar(float))
        };
        for (at, part) in copy.fields.iter_mut().enumerate() {
            match part {
                Value::Record(option) if at == 0 && first_is_option => {
                    (option.kind, option.origin) = (RecordKind::Option, None);
                    let (present, payload) = (
                        self.scalar(option.fields[0].clone())?,
                        option.fields[1].clone(),
                    );
                    self.when(present, |this| this.each_float(vec![payload], &mut take))?;
                }
                _ => self.each_float(vec![part.clone()], &mut take)?,
            }
        }
        Ok(Value::Record(copy))
    }
}

/// Whether a twin takes a value of this shape as it is.
fn is_unchanged(shape: &Shape) -> bool {
    match shape {
        Shape::Scalar(ty) => ty.is_int() || *ty == Ty::Bool,
        Shape::Seq(_, inner) | Shape::Ref(_, inner) => is_unchanged(inner),
        Shape::Record(RecordKind::Struct(it), _) => !it.item.marked,
        Shape::Record(_, fields) => fields.iter().all(is_unchanged),
        _ => false,
    }
}
