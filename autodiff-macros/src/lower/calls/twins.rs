//! Calls that go through the callee's twin: to rules, and to marked functions that are outside the
//! numeric core or out of sight. Only the callee then runs at the lifted engine's speed.
//!
//! The callee gets plain copies of its arguments. Derivatives travel beside them in flat buffers,
//! one for each argument and one for all the outputs, which `ad` treats like any other memory.

mod arguments;
mod callbacks;
mod detours;
pub mod matrix_rules;
pub mod messages;
mod naming;
mod objects;
mod solvers;

pub use arguments::FixedArgument;
pub use objects::has_only_own_impls;

use crate::ir::{Atom, Culprit, Detour, Foreign, Hole, Mem, Op, Place, Role, Storage, Ty};
use crate::lower::memory::{Access, Value};
use crate::lower::opaque::Code;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, ONE, ZERO, refuse};
use crate::names::DefId;
use crate::syntax::{local, runtime};
use callbacks::Callback;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::HashMap;
use std::iter::zip;
use std::rc::Rc;

/// How generated code names the lifted engine's twins, in the engine [`Foreign::engine`].
pub trait Twins {
    fn function(&self, path: &syn::Path) -> TokenStream;

    /// The trait that twins implement in place of this one, if they do. Its arguments are lifted already.
    fn trait_(&self, path: &syn::Path) -> Option<syn::Path>;

    /// The hidden plain function that does this job for a free function, or its name for a method.
    fn companion(&self, path: &syn::Path, job: &str) -> TokenStream;
    fn method_companion(&self, method: &Ident, job: &str) -> Ident;

    fn closure(&self, closure: &syn::ExprClosure) -> TokenStream;

    /// A closure as the argument of a twin, among lifted variables with these plain types.
    fn argument(
        &self,
        variables: &[(Ident, Option<syn::Type>)],
        closure: &syn::ExprClosure,
    ) -> TokenStream;

    fn carrier(&self, ty: &syn::Type) -> Option<Carrier>;

    /// The runtime's `Journal`, if the code is run several times for one result.
    fn journal(&self) -> Option<Ident>;

    /// If the code is for a sparse plan: 1 for a Jacobian, and 2 for a Hessian.
    fn sparse_order(&self) -> Option<usize>;
}

/// How a passive argument gets into a twin.
pub struct Carrier {
    /// The runtime's type that carries it.
    pub kind: TokenStream,
    /// Whether the twin may get a copy.
    pub copies: bool,
    /// Whether it may hold references.
    pub borrows: bool,
}

pub enum Callee<'a> {
    Function(&'a syn::Path),
    /// The member of the `impl` that the callee's context stands for.
    Member,
    /// A method of this trait, on a trait object.
    Object(DefId),
    /// A function of the runtime's `implicit` module.
    Solver(&'a syn::Path),
}

/// A call that compiled code makes through a twin.
pub struct TwinCall {
    pub name: String,
    pub kind: TwinKind,
    /// The way round that asked for it.
    pub detour: Option<Detour>,
    pub call: Option<Rc<Culprit>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TwinKind {
    Function,
    /// A method of a trait object that comes from outside.
    Object,
    Solver,
    /// A rule that runs as it was written.
    Rule,
    /// A rule inside an inner derivative, which may have to be differentiated in turn.
    NestedRule,
}

struct Twin {
    /// The expression that is called.
    name: TokenStream,
    /// Whether it is a group that takes plain floats, and so needs no twin.
    is_direct: bool,
    /// Whether someone could notice a second call. It is asked only of code that has a journal.
    has_effects: bool,
    /// Whether its value is likely to cost more than its derivatives, as a solver's does.
    is_costly: bool,
}

/// An argument, with what its parameter says.
#[derive(Clone)]
struct Passed {
    value: Value,
    shape: Shape,
    is_passive: bool,
    callback: Option<Callback>,
}

/// The parts of the code around the call.
#[derive(Default)]
struct Crossing {
    is_direct: bool,
    /// Of the argument that is crossing.
    position: usize,
    names: usize,
    /// Each argument before the call.
    entries: Vec<Code>,
    /// Binds what closures capture, once no other code can be misled by the user's names.
    captures: TokenStream,
    /// The variable, if any, that each name in those closures stands for.
    meanings: HashMap<Ident, Option<*const Value>>,
    after: TokenStream,
    /// The flat copies of the arguments that have floats, and how many floats each has.
    inputs: Vec<(Mem, Atom)>,
    /// What goes back into each `&mut` argument, and its shape.
    exits: Vec<(TokenStream, Shape)>,
    changed: Vec<Value>,
}

pub fn outside<T>() -> Lowered<T> {
    refuse("this call has an argument or result whose type is outside the numeric core")
}

impl Lowerer {
    fn through_twin(&mut self, twin: Twin, args: Vec<Passed>, result: &Shape) -> Lowered<Value> {
        let (private, link) = (runtime::private(), Foreign::link());
        let end = matches!(result, Shape::Discarded).then(|| quote!(;));
        let result = match result {
            Shape::Discarded => &Shape::tuple(Vec::new()),
            other => other,
        };

        // The runtime cannot convert an enum that is not marked, even one without fields.
        let is_unmarked = |it: &Shape| {
            it.nominal()
                .is_some_and(|it| !it.item.marked && !it.is_model())
        };
        if result.has_reference() || result.has_part(&is_unmarked) {
            return outside();
        }
        let mut crossing = Crossing {
            is_direct: twin.is_direct,
            ..Crossing::default()
        };
        let arguments = self.each(args.into_iter().enumerate(), |this, (position, arg)| {
            crossing.position = position;
            this.cross(&mut crossing, arg)
        })?;
        if let Some(relay) = self.passed_relay()?.filter(|_| !twin.is_direct) {
            self.cross_data(&mut crossing, relay)?;
        }
        let form = self.form(result)?;
        let returned = local("returned");
        let first = crossing.output(&form, arguments.len(), &returned, &quote!(&#returned));
        let output = self.declared("outputs", Ty::F64, Storage::Buffer);
        let (exits, shapes): (Vec<_>, Vec<_>) = crossing.exits.into_iter().unzip();
        let count = crossing.entries.len();
        let (mut entries, mut holes) = Code::gather([crossing.entries, arguments].concat());
        let mut arguments = entries.split_off(count);
        let mut flat = Vec::new();
        for &(mem, count) in &crossing.inputs {
            let [floats, len] = [holes.len(), holes.len() + 1].map(Hole::ident);
            flat.push(quote!(&#floats[..#len]));
            holes.extend([Hole::whole(mem, false), Hole::Value(count)]);
        }
        let (setup, values) = (Foreign::setup(), Hole::ident(holes.len()));
        holes.push(Hole::whole(output, true));
        arguments.extend(twin.is_direct.then(|| quote!(&mut #link.direct)));
        let finish = twin.is_direct.then(|| quote!(#link.finish_direct();));
        let (name, captures, after) = (twin.name, crossing.captures, crossing.after);
        let mut call = quote!({
            #(#entries)*
            #captures
            let #returned = { #name(#(#arguments),*) #end };
            #after
            let #returned = (#first, #(#exits,)*);
            #finish
            #returned
        });
        let journal = self.calls.twins.journal();
        let has_effects = twin.has_effects && journal.is_some();
        if let Some(journal) = journal.filter(|_| has_effects || twin.is_costly) {
            let (engine, forms) = (Foreign::engine(), self.each(&shapes, Self::form)?);
            let noted = quote!(#private::compiled::Noted);
            call = quote!(#journal.call::<(#form, #(#forms,)*), _>(#link, &[#(#flat),*], |#link| {
                type #engine = <#noted as #private::compiled::Linked>::Engine;
                #call
            }));
        }

        let tokens = quote!({
            #setup
            let #returned = #call;
            #link.write_values(&mut #values);
            #returned
        });
        let shape = Shape::tuple([vec![result.clone()], shapes].concat());
        let inputs = crossing.inputs.len();
        let code = Code { tokens, holes };
        let role = Role::Twin {
            inputs,
            has_effects,
        };
        let (_, plain) = self.new_native(code, &shape, role, Access::Frozen);
        // An enum with a foreign payload, such as an error, is opened by moving that out.
        let plain = self.conform(plain, &shape)?;
        let mut outputs = self.with_floats_of(plain, output)?.into_iter();
        let result = outputs.next().unwrap_or(Value::Never);
        zip(&crossing.changed, outputs).try_for_each(|(home, value)| self.assign(home, value))?;
        self.finished(result)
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
