//! The derivative's own signature: arguments come in as native data, and results go out so.

use super::calls::Calls;
use super::calls::derivative::Results;
use super::calls::twins::messages::refuse_plain_messages;
use super::env::{Frame, Instance};
use super::expr::Expressions;
use super::memory::{Access, Leaf, Path, Value};
use super::models::library::Models;
use super::opaque::assumed_numbers::AssumedNumbers;
use super::opaque::{Code, Opaque, opaque_code};
use super::types::{RecordKind, Shape, holds_no_float};
use super::{Failure, Lowered, Lowerer, NumberParameters, TwinCall, Twins, refuse};
use crate::ad;
use crate::front::model::{Activity, Derivative, Mode, Param};
use crate::ir::{Block, Decline, Detour, Foreign, Program, Role, Shadowed, Step, Storage, Ty};
use crate::names::ScopeId;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{GenericParam, Type, parse_quote};

pub struct Entry {
    pub program: Program,
    /// What the derivative returns, after the program has run.
    pub result: TokenStream,
    /// Whether the arguments and the result are numbers throughout, so that copies can stand in for them.
    /// Only a kernel asks, and it is false for others.
    pub is_plain: bool,
    /// The functions that it calls through their twins.
    pub twins: Vec<TwinCall>,
    /// Whether it has left to rustc something that [`Detour::Models`] would take apart.
    pub wants_models: bool,
    /// Whether it may call MPI.
    pub communicates: bool,
    /// Whether it is run once for each group of a Jacobian's or a Hessian's columns.
    pub has_journal: bool,
    /// What must hold of the arguments for the program to be right.
    pub guards: Vec<TokenStream>,
}

#[derive(Clone)]
pub struct Request<'a> {
    pub derivative: &'a Derivative,
    /// Where the derivative stands.
    pub home: ScopeId,
    pub twins: Rc<dyn Twins>,
    /// A tighter limit on its size than the usual one.
    pub most_variables: Option<usize>,
}

pub fn lower(request: &Request, detours: &[Detour]) -> Result<Entry, Decline> {
    let mut assumed = AssumedNumbers::default();
    loop {
        if let Some(entry) = attempt(request, detours, &mut assumed)? {
            return Ok(entry);
        }
    }
}

/// Gives nothing if it has learnt what calls for another attempt.
fn attempt(
    request: &Request,
    detours: &[Detour],
    assumed: &mut AssumedNumbers,
) -> Result<Option<Entry>, Decline> {
    let (derivative, home) = (request.derivative, request.home);
    let arguments = Vec::from_iter(derivative.slots().iter().map(|it| it.1.clone()));
    let insists = derivative.engine.is_compiled();
    let mut lowerer = Lowerer {
        home,
        numbers: NumberParameters::of(derivative, home),
        frame: Frame::new(Instance::new(home).into()),
        symbols: Default::default(),
        block: Block::new(),
        prologue: Block::new(),
        types: Default::default(),
        shapes: Default::default(),
        memory: Default::default(),
        expressions: Expressions::new(request.most_variables),
        calls: Calls::new(request.twins.clone(), detours, insists),
        opaque: Opaque::new(arguments, std::mem::take(assumed)),
        models: Models::new(detours.contains(&Detour::Models)),
    };
    lowerer.anchor();
    lowerer.prologue = std::mem::take(&mut lowerer.block);
    let mut guards = Vec::from_iter(lowerer.numbers.guards());
    let result = lowerer.entry(derivative, &mut guards);
    let wants_models = lowerer.models.are_wanted();
    let offer_models = |mut decline: Decline| {
        decline
            .detours
            .extend(wants_models.then_some(Detour::Models));
        decline
    };
    let result = result
        .map_err(|failure| match failure {
            Failure::Untyped(reason) => Decline::whole(reason),
            Failure::Outside(decline) => decline.or_round(&lowerer.calls.untyped),
            Failure::Limit(decline) => decline,
            Failure::Recursive(_) => Decline::whole("this recursion is outside the numeric core"),
        })
        .map_err(offer_models)?;
    let mut types = (derivative.params.iter().map(|it| &it.ty)).chain(&derivative.output.ty);
    let is_plain = request.most_variables.is_some()
        && types.all(|ty| match lowerer.shape(ty) {
            Shape::Ref(_, to) => lowerer.is_plain(&to),
            shape => lowerer.is_plain(&shape),
        });
    let mut body = std::mem::take(&mut lowerer.prologue);
    body.extend(
        lowerer
            .inferred_lengths(&lowerer.block)
            .map_err(offer_models)?,
    );
    body.append(&mut lowerer.block);
    lowerer.memory.declare_at_anchors(&mut body);
    lowerer.calls.offer_untyped(&mut body);
    lowerer.reserve_latecomers(&mut body);
    lowerer.note_written_natives(&body);
    *assumed = lowerer.opaque.into_assumed();
    if assumed.review(&body, |var| lowerer.types.is_known(lowerer.symbols.ty(var))) {
        return Ok(None);
    }
    let mut program = Program {
        symbols: lowerer.symbols,
        body,
    };
    refuse_plain_messages(&program, home).map_err(offer_models)?;
    (lowerer.types.apply(&mut program))
        .map_err(|decline| offer_models(blame_calls(decline, &program)))?;
    Ok(Some(Entry {
        program,
        result,
        is_plain,
        twins: lowerer.calls.twin_calls,
        wants_models,
        communicates: lowerer.calls.relay.is_some(),
        has_journal: request.twins.journal().is_some(),
        guards,
    }))
}

/// A type may be unknown because a call was passed through, which its twin would mend.
fn blame_calls(mut decline: Decline, program: &Program) -> Decline {
    for foreign in opaque_code(&program.body) {
        decline.detours.extend_from_slice(&foreign.why.detours);
    }
    // The first detour is taken next, so the blame goes to code that it would take away.
    let is_next = |it: &&Foreign| {
        decline
            .detours
            .first()
            .is_none_or(|next| it.why.detours.contains(next))
    };
    let (suspects, varied) = (
        Vec::from_iter(opaque_code(&program.body).filter(is_next)),
        ad::Activity::varied(program),
    );
    match suspects.iter().find(|it| varied.reaches(it)) {
        Some(active) => Decline {
            detours: decline.detours,
            ..active.why.clone()
        },
        None => decline.or_blame(|| suspects.first()?.why.culprit.clone()),
    }
}

impl Lowerer {
    fn entry(
        &mut self,
        derivative: &Derivative,
        guards: &mut Vec<TokenStream>,
    ) -> Lowered<TokenStream> {
        let context = self.entry_context(derivative);
        self.frame = Frame::new(Rc::new(context.clone()));
        let (mut args, mut shadowed) = (Vec::new(), Vec::new());
        for param in &derivative.params {
            let (path, shape, value) = self.argument_named(&param.ident, &param.ty);
            self.note_argument(path.root, &shape, param.activity.is_const());
            if !param.activity.is_const() {
                self.ensure_understood(param, &path, &shape)?;
            }
            guards.extend(self.array_guards(param, &path, &shape)?);
            if param.activity.has_shadow() {
                shadowed.extend(self.shadows(derivative.mode, param, &path, &shape)?);
            }
            args.push(value);
        }
        let mut seeds = Vec::new();
        let output = &derivative.output;
        for (seed, ty) in output.seeds.iter().zip(output.ty.iter().cycle()) {
            // Nothing is moved out of a seed, so all of it can be read through a reference.
            let borrowed = self.fresh_name(&seed.to_string());
            self.run_in_prologue(quote!(let #borrowed = &#seed;));
            seeds.push(self.argument_named(&borrowed, &parse_quote!(&(#ty))).2);
        }
        self.memory.end_arguments(self.symbols.roots.len());
        let results = self.differentiate(derivative, context, args, shadowed, &seeds)?;
        self.result(derivative, results)
    }

    fn entry_context(&mut self, derivative: &Derivative) -> Instance {
        let mut context = Instance::new(self.home);
        context.is_entry = true;
        let owner = derivative.place.owner.as_ref();
        owner
            .into_iter()
            .for_each(|it| context.declare(&it.generics, &[]));
        context.declare(&derivative.signature.generics, &[]);
        let outer = owner.into_iter().flat_map(|it| &it.generics.params);
        for param in outer.chain(&derivative.signature.generics.params) {
            let (name, shape) = match param {
                GenericParam::Type(it) if self.numbers.names.contains(&it.ident) => {
                    (&it.ident, Shape::Scalar(Ty::F64))
                }
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    (ident, Shape::spelt(parse_quote!(#ident)))
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => match self.shape(ty) {
                    Shape::Scalar(ty) => {
                        (ident, Shape::Constant(self.invariant(quote!(#ident), ty)))
                    }
                    _ => (ident, Shape::Foreign(None)),
                },
                GenericParam::Lifetime(_) => continue,
            };
            context.generics.insert(name.to_string(), shape);
        }
        if let Some(owner) = owner {
            let shape = match &owner.self_ty {
                Some(ty) => self.shape_in(&Rc::new(context.clone()), ty),
                None => Shape::Foreign(None),
            };
            context.generics.insert("Self".into(), shape);
        }
        context
    }

    /// Moves the argument into a variable of ours, which foreign code may change.
    fn argument_named(&mut self, name: &Ident, ty: &Type) -> (Path, Shape, Value) {
        let (shape, variable) = (self.shape(ty), self.fresh_name(&name.to_string()));
        let value = self.numbers.argument(quote!(#name), ty);
        self.run_in_prologue(quote!(let mut #variable = #value;));
        let path = self.root(&variable);
        let value = self.native(&path, &[], &shape, Access::Frozen);
        (path, shape, value)
    }

    fn is_plain(&mut self, shape: &Shape) -> bool {
        match shape {
            Shape::Scalar(_) => true,
            Shape::Seq(_, element) => self.is_plain(element),
            Shape::Record(RecordKind::Tuple, fields) => fields.iter().all(|it| self.is_plain(it)),
            Shape::Record(RecordKind::Struct(it), fields) => {
                it.item.marked
                    && it.item.passive_fields.is_empty()
                    && !self.has_member("drop", shape)
                    && fields.iter().all(|it| self.is_plain(it))
            }
            _ => false,
        }
    }

    /// An active parameter may hold no floats where we cannot see them.
    fn ensure_understood(&mut self, param: &Param, path: &Path, shape: &Shape) -> Lowered<()> {
        let is_understood = |it: &Leaf| {
            it.ty != Ty::Foreign
                || it.is_passive
                || (it.spelling.as_ref()).is_some_and(|ty| holds_no_float(self.home, ty))
        };
        if self.leaves(path, shape).iter().all(is_understood) {
            return Ok(());
        }
        let reason = format!(
            "`{}`, the type of `{}`, is outside the numeric core or cannot be seen from here",
            crate::syntax::pretty::ty(&param.ty),
            param.ident
        );
        Err(Failure::Outside(Decline::at(param.ident.span(), &reason)))
    }

    fn shadows(
        &mut self,
        mode: Mode,
        param: &Param,
        path: &Path,
        shape: &Shape,
    ) -> Lowered<Vec<Shadowed>> {
        let ty = param.shadow_type(mode);
        let names = param.shadows.iter();
        let roots = Vec::from_iter(names.map(|name| self.argument_named(name, &ty).0.root));
        let (mut shadowed, mut floats) = (Vec::new(), self.leaves(path, shape));
        floats.retain(|it| it.ty.is_float() && !it.is_passive);
        for leaf in floats {
            if leaf.path.steps.iter().skip(1).any(|it| *it == Step::Deref)
                && (mode == Mode::Reverse || leaf.is_mutable)
            {
                return refuse("a duplicated argument holds references");
            }
            let mem = self.native_mem(&leaf.path, leaf.ty);
            if let Storage::Native(native) = &mut self.symbols[mem].storage {
                native.observed = param.activity != Activity::DuplicatedNoNeed;
            }
            let lanes = roots.iter().map(|&root| {
                let steps = leaf.path.steps.clone();
                let lane = self.native_mem(&Path { root, steps }, leaf.ty);
                if let Storage::Native(native) = &mut self.symbols[lane].storage {
                    native.is_written = mode == Mode::Reverse || leaf.is_mutable;
                }
                lane
            });
            shadowed.push(Shadowed {
                mem,
                lanes: lanes.collect(),
                output: leaf.is_mutable,
            });
        }
        Ok(shadowed)
    }

    fn evaluated_now(&mut self, code: Code) -> Code {
        if !crate::front::check::mentions(&code.tokens, "Clone") {
            return code;
        }
        let name = self.fresh_name("part");
        self.run(code.map(|code| quote!(let #name = #code;)), Role::Plumbing);
        Code::plain(quote!(#name))
    }

    fn result(&mut self, derivative: &Derivative, results: Results) -> Lowered<TokenStream> {
        if results.value.is_never() {
            return Ok(quote!(::core::unreachable!()));
        }
        let value = Some(results.value).filter(|_| derivative.output.value);
        let (tangent_count, width) = (results.tangents.len(), derivative.width);
        let mut all = vec![value.unwrap_or_else(Value::unit)];
        all.extend(results.tangents);
        all.extend(results.gradients.into_iter().flatten());
        // A tangent may clone what the value then takes.
        let borrows =
            |it: &Shape| matches!(it, Shape::Ref(_, to) if !matches!(**to, Shape::Foreign(_)));
        let mut codes = self.each(all.into_iter().rev(), |this, value| {
            match this.shape_of(&value).has_part(&borrows) {
                true => refuse("it returns a reference"),
                false => this
                    .built(value, Role::Plumbing)
                    .map(|code| this.evaluated_now(code)),
            }
        })?;
        codes.reverse();
        let (parts, holes) = Code::gather(codes);
        let (tangents, gradients) = parts[1..].split_at(tangent_count);
        let gradients: Vec<Vec<TokenStream>> = gradients.chunks(width).map(<[_]>::to_vec).collect();
        let returned = derivative.returned(&parts[0], tangents, &gradients);
        let result = self.fresh_name("result");
        let returned = match &derivative.signature.output {
            syn::ReturnType::Type(_, ty) => self.numbers.result(returned, ty),
            syn::ReturnType::Default => returned,
        };
        let tokens = quote!(let #result = #returned;);
        self.run(Code { tokens, holes }, Role::Plumbing);
        Ok(result.into_token_stream())
    }
}
