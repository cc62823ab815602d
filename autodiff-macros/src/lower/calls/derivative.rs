//! A derivative becomes a [`Region`] around its primal. Derivatives enter and leave through
//! memories, so a derivative that marked code calls works on copies of its arguments: its
//! perturbation then cannot be confused with an outer one.

use super::Call;
use crate::front::model::{
    Activity, Derivative, Engine, Layout as ShadowLayout, Mode, Param, SeedLayout, Slot, Source,
};
use crate::ir::{
    Atom, Comparison, Decline, Expr, Mem, Op, Place, Region, Shadowed, Stmt, Storage, Ty,
};
use crate::lower::env::{Frame, Instance};
use crate::lower::memory::{Layout, Record, Seq, Value};
use crate::lower::models::iterator::Count;
use crate::lower::types::{Class, Kind, RecordKind, Shape, holds_no_float};
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use std::iter::zip;

/// What a derivative can return. The outer lists are by parameter, the inner ones by lane.
pub struct Results {
    pub value: Value,
    pub tangents: Vec<Value>,
    pub gradients: Vec<Vec<Value>>,
}

impl Lowerer {
    /// `shadowed` has the memories of the duplicated parameters among `args`.
    pub fn differentiate(
        &mut self,
        derivative: &Derivative,
        context: Instance,
        mut args: Vec<Value>,
        mut shadowed: Vec<Shadowed>,
        seeds: &[Value],
    ) -> Lowered<Results> {
        let (width, mut gradients) = (derivative.width, Vec::new());
        for (param, arg) in derivative.params.iter().zip(&mut args) {
            if param.activity == Activity::Active {
                *arg = self.mutable_copy("input", arg.clone())?;
                gradients.push(self.mirrored(arg, width, false, &mut shadowed)?);
            }
        }
        if let Some(relay) = self.new_relay(derivative, context.scope)? {
            self.mirrored(&relay, width, true, &mut shadowed)?;
            self.calls.relay = Some(relay);
        }
        let home = self.unsettled();
        let (body, ()) = self.nested(|this| {
            let args = this.each(args, Self::read)?;
            this.calls.order += 1;
            let value = this.primal(derivative, context, args);
            this.calls.order -= 1;
            let mut value = value?;
            if let [seed, ..] = seeds {
                if derivative.output.active && value.is_foreign() {
                    let seed = this.peeled(seed.clone());
                    value = this.conform(value, &this.shape_of(&seed))?;
                }
                this.seed_result(value.clone(), seeds)?;
            }
            this.assign(&home, value)
        })?;
        let mut tangents = Vec::new();
        if derivative.mode == Mode::Forward && derivative.output.active {
            tangents = self.mirrored(&home, width, true, &mut shadowed)?;
        }
        let region = Region {
            mode: derivative.mode,
            width,
            shadowed,
            body,
        };
        self.push(Stmt::Differentiate(region.into()));
        Ok(Results {
            tangents: self.each(tangents, Self::finished)?,
            gradients: self.each(gradients, |this, lanes| this.each(lanes, Self::finished))?,
            value: self.finished(home)?,
        })
    }

    fn primal(
        &mut self,
        derivative: &Derivative,
        context: Instance,
        args: Vec<Value>,
    ) -> Lowered<Value> {
        match &derivative.primal.source {
            Source::Function(it) if context.is_inside(it) => {
                refuse("a function calls its own derivative")
            }
            Source::Function(function) => self.call_function(function, context, args),
            Source::Rules(_) | Source::Elsewhere => self
                .in_frame(Frame::new(context.into()), |this| {
                    this.call_path(&derivative.primal.path, Call::of(args, &Shape::Unknown))
                }),
        }
    }

    fn seed_result(&mut self, result: Value, seeds: &[Value]) -> Lowered<()> {
        let seed = self.peeled(seeds[0].clone());
        let is_one_float = matches!(self.shape_of(&seed), Shape::Scalar(Ty::Float(_)));
        let result = match self.settled(result) {
            // `gradient!` has one float for a seed, whatever wraps that of its result.
            Value::Record(it) if it.kind.is_fallible() && is_one_float => {
                let succeeds = self.has_field(&it, 1)?;
                return self.when_possible(succeeds, |this| {
                    this.seed_float(it.fields[1].clone(), seeds)
                });
            }
            // An error adds nothing to the gradient.
            Value::Record(mut it) if it.kind.is_fallible() => {
                let errors = it.fields.iter_mut().skip(2);
                errors.for_each(|error| *error = Value::Never);
                Value::Record(it)
            }
            other if is_one_float => return self.seed_float(other, seeds),
            other => other,
        };
        self.each_float([&[result], seeds].concat(), &mut Self::seed)
    }

    /// Seeds one float, whose precision `gradient!` may not have known.
    fn seed_float(&mut self, value: Value, seeds: &[Value]) -> Lowered<()> {
        if value.is_never() {
            return Ok(());
        }
        let (shape, mut leaves) = (self.shape_of(&value), vec![value]);
        for seed in seeds {
            let seed = self.peeled(seed.clone());
            leaves.push(match shape {
                Shape::Scalar(ty @ Ty::Float(_)) if matches!(self.shape_of(&seed), Shape::Scalar(it) if it != ty) => {
                    let seed = self.scalar(seed)?;
                    Value::Scalar(self.out().typed(ty, Op::Cast, &[seed]))
                }
                _ => seed,
            });
        }
        self.seed(leaves)
    }

    fn seed(&mut self, leaves: Vec<Value>) -> Lowered<()> {
        let value = self.scalar(leaves[0].clone())?;
        let ty = self.ty(value);
        let lanes = self.each(&leaves[1..], |this, it| this.scalar_of(it.clone(), ty))?;
        let seed = match (&lanes[..], self.ty(value)) {
            (&[only], _) => only,
            (_, ty @ Ty::Float(_)) => self.out().typed(ty.widened(lanes.len()), Op::Pack, &lanes),
            _ => return refuse("the type of the result is not known"),
        };
        self.push(Stmt::Seed(value, seed));
        Ok(())
    }

    /// For each lane, new storage like this local one, whose floats are zero.
    fn mirrored(
        &mut self,
        value: &Value,
        width: usize,
        output: bool,
        shadowed: &mut Vec<Shadowed>,
    ) -> Lowered<Vec<Value>> {
        let first = shadowed.len();
        let mut pair = |mem, shadow| match shadowed[first..].iter_mut().find(|it| it.mem == mem) {
            Some(known) => known.lanes.push(shadow),
            None => {
                let lanes = vec![shadow];
                shadowed.push(Shadowed { mem, lanes, output })
            }
        };
        self.each(0..width, |this, _| this.mirror(value, &mut pair))
    }

    fn mirror(&mut self, value: &Value, pair: &mut Pairing) -> Lowered<Value> {
        Ok(match value {
            Value::Slot(place) => Value::Slot(place.in_mem(self.mirror_mem(place.mem, pair)?)),
            Value::Record(record) => {
                ensure_all_active(&record.kind)?;
                let fields = record.fields.iter().map(|field| self.mirror(field, pair));
                Value::record(record.kind.clone(), fields.collect::<Lowered<_>>()?)
            }
            Value::Seq(seq) => Value::Seq(Seq {
                element: self.mirror_layout(&seq.element, pair)?,
                ..seq.clone()
            }),
            Value::Foreign(it) if it.is_text() => Value::Foreign(it.cloned()),
            Value::Late(late) => match late.settled.get() {
                Some(settled) => self.mirror(settled, pair)?,
                None => Value::Never,
            },
            _ => return mismatch(),
        })
    }

    fn mirror_layout(&mut self, layout: &Layout, pair: &mut Pairing) -> Lowered<Layout> {
        let mut mirror = layout.settled().unwrap_or(layout).clone();
        match &mut mirror {
            Layout::Late(..) | Layout::Lazy { .. } => {}
            Layout::Scalar(mem) => *mem = self.mirror_mem(*mem, pair)?,
            Layout::Record(kind, fields) => {
                ensure_all_active(kind)?;
                *fields = self.each(&*fields, |this, it| this.mirror_layout(it, pair))?;
            }
            Layout::Array(_, element) | Layout::Vec { element, .. } => {
                **element = self.mirror_layout(element, pair)?
            }
            _ => return refuse("a derivative is taken of, or by, a collection of references"),
        }
        Ok(mirror)
    }

    /// Integers are shared with the original.
    fn mirror_mem(&mut self, mem: Mem, pair: &mut Pairing) -> Lowered<Mem> {
        let info = self.symbols[mem].clone();
        if !self.is_float(info.ty)? {
            return Ok(mem);
        }
        let shadow = self.declared(&format!("d_{}", info.name), info.ty, info.storage.clone());
        if info.storage == Storage::Buffer {
            let mut out = self.out();
            let len = out.bind(Ty::USIZE, Expr::Len(Place::cell(mem)));
            out.push(Stmt::Reserve(shadow, len));
            out.fill(shadow, len, Atom::zero(info.ty));
        }
        pair(mem, shadow);
        Ok(shadow)
    }

    fn is_float(&self, ty: Ty) -> Lowered<bool> {
        match self.types.class(ty) {
            Some(Class::Any) => {
                let reason = "this is not compiled, and the type of the number that it gives is unknown; if that is a constant, annotate it";
                let culprit = || self.opaque.reason().culprit.clone();
                Err(Failure::Outside(Decline::whole(reason).or_blame(culprit)))
            }
            class => Ok(class == Some(Class::Float)),
        }
    }

    /// Goes over values of one type together, giving `f` each float of the first with its peers.
    pub fn each_float(
        &mut self,
        values: Vec<Value>,
        f: &mut dyn FnMut(&mut Self, Vec<Value>) -> Lowered<()>,
    ) -> Lowered<()> {
        let values: Vec<Value> = values.into_iter().map(|it| self.peeled(it)).collect();
        match (&values[0], self.shape_of(&values[0])) {
            (Value::Never, _) => Ok(()),
            (_, Shape::Scalar(ty)) if self.is_float(ty)? => f(self, values),
            (_, Shape::Scalar(_)) => Ok(()),
            (Value::Foreign(it), _)
                if it
                    .ty
                    .as_ref()
                    .is_some_and(|ty| holds_no_float(self.home, ty) || it.is_error()) =>
            {
                Ok(())
            }
            (Value::Record(first), shape)
                if shape.nominal().is_some_and(|it| it.is_model())
                    && !self.is_stored_in_order(&shape) =>
            {
                self.each_float_of_model(first, &values, f)
            }
            (Value::Record(first), _)
                if !first.kind.is_indirect() && !first.kind.is_recursive() =>
            {
                ensure_all_active(&first.kind)?;
                let record = |it: &Value| match it {
                    Value::Record(it) if it.fields.len() == first.fields.len() => Some(it.clone()),
                    _ => None,
                };
                let records: Vec<Record> = values
                    .iter()
                    .map(record)
                    .collect::<Option<_>>()
                    .map_or_else(mismatch, Ok)?;
                (0..first.fields.len()).try_for_each(|position| {
                    let mut is_there = Atom::TRUE;
                    for record in &records {
                        let has_it = self.has_field(record, position)?;
                        is_there = self.out().op(Op::And, &[is_there, has_it]);
                    }
                    // An error takes any seed.
                    if is_there != Atom::TRUE && (position == 1 || !first.kind.is_fallible()) {
                        let is_needed = self.has_field(first, position)?;
                        self.require(
                            Comparison::Eq,
                            is_needed,
                            is_there,
                            "a value and its shadow or seed are different enum variants",
                        );
                    }
                    let fields = records
                        .iter()
                        .map(|it| it.fields[position].clone())
                        .collect();
                    match is_there {
                        Atom::TRUE => self.each_float(fields, f),
                        _ => self.when_possible(is_there, |this| this.each_float(fields, f)),
                    }
                })
            }
            (Value::Seq(first), _) => {
                let (len, mut seqs) = (self.len(first), Vec::new());
                for value in &values {
                    let Value::Seq(seq) = value else {
                        return mismatch();
                    };
                    let other = self.len(seq);
                    let message = "a shadow or seed does not have the length of its value";
                    self.require(Comparison::Eq, len, other, message);
                    seqs.push(self.slice_of(seq));
                }
                self.counted(len, |this, index| {
                    let elements = this.each(&seqs, |this, seq| this.element(seq, index))?;
                    this.each_float(elements, f)
                })
            }
            _ => mismatch(),
        }
    }

    /// Whether a model's fields have its floats in the order of the library's own iterator.
    fn is_stored_in_order(&self, shape: &Shape) -> bool {
        shape
            .nominal()
            .is_some_and(|it| it.name() != "Array" && self.library_steps(it).is_some())
    }

    /// An array's floats go by its indices, whatever its strides are.
    fn each_float_of_model(
        &mut self,
        first: &Record,
        values: &[Value],
        f: &mut dyn FnMut(&mut Self, Vec<Value>) -> Lowered<()>,
    ) -> Lowered<()> {
        if first.kind.nominal().is_none_or(|it| it.name() != "Array") {
            return mismatch();
        }
        let mut iters = Vec::new();
        for value in values {
            let text = "assert!(this.shape() == a.shape(), \"a shadow or seed does not have the shape of its value\"); this.iter_mut()";
            let iter = self.in_rust(
                text,
                Value::reference(true, value.clone()),
                &[values[0].clone().shared()],
                &Shape::Unknown,
            )?;
            iters.push(self.iterator_over(iter)?);
        }
        let Count::Exactly(count) = iters[0].count else {
            return mismatch();
        };
        self.counted(count, |this, index| {
            let elements = this.each(&iters, |this, it| this.item(it, index, &Shape::Unknown))?;
            this.each_float(elements, f)
        })
    }

    fn copy_floats(&mut self, to: &Value, from: &Value) -> Lowered<()> {
        self.each_float(vec![to.clone(), from.clone()], &mut |this, pair| {
            this.assign(&pair[0], pair[1].clone())
        })
    }

    /// A call from marked code to a declared derivative.
    pub fn call_derivative(
        &mut self,
        derivative: &Derivative,
        context: Instance,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let is_packed = |it: &Param| matches!(it.layout, ShadowLayout::Packed(_));
        if derivative.engine == Engine::Lifted || derivative.params.iter().any(is_packed) {
            return refuse("this derivative asks for the lifted engine, or has `Dualv`");
        }
        let (mut args, mut seeds) = (Vec::new(), Vec::new());
        let mut given = vec![Vec::new(); derivative.params.len()];
        for ((slot, ..), value) in derivative.slots().into_iter().zip(values) {
            match (slot, &derivative.output.layout, value) {
                (Slot::Primal { .. }, _, value) => args.push(value),
                (Slot::Shadow { param, .. } | Slot::PackedShadows { param }, _, value) => {
                    given[param].push(value)
                }
                (Slot::Seed, SeedLayout::Array(_), Value::Seq(all)) => {
                    let lanes = (0..derivative.width).map(Atom::usize);
                    seeds = self.each(lanes, |this, lane| this.element(&all, lane))?;
                }
                (Slot::Seed, _, value) => seeds = vec![value; derivative.width],
            }
        }
        let (mut shadowed, mut returns) = (Vec::new(), Vec::new());
        for (arg, given) in args.iter_mut().zip(given).filter(|it| !it.1.is_empty()) {
            let original = self.peeled(arg.clone());
            let is_output = matches!(arg, Value::Ref { mutable: true, .. });
            let copy = self.mutable_copy("input", original.clone())?;
            let lanes = self.mirrored(&copy, derivative.width, is_output, &mut shadowed)?;
            let is_written = is_output || derivative.mode == Mode::Reverse;
            for (lane, given) in zip(lanes, given) {
                self.copy_floats(&lane, &given)?;
                returns.extend(is_written.then_some((given, lane, false)));
            }
            let shape = self.shape_of(arg);
            let passed = (copy.clone()).borrowed(arg.is_reference().then_some(is_output));
            *arg = self.conform(passed, &shape)?;
            returns.extend(is_output.then_some((original, copy, true)));
        }
        let results = self.differentiate(derivative, context, args, shadowed, &seeds)?;
        for (to, from, is_primal) in returns {
            if is_primal {
                self.assign(&to, from)?
            } else {
                self.copy_floats(&to, &from)?
            }
        }
        self.returned(derivative, results)
    }

    /// What the derivative returns, as [`Derivative::returned`] lays it out.
    fn returned(&mut self, derivative: &Derivative, results: Results) -> Lowered<Value> {
        let mut parts = Vec::from_iter(derivative.output.value.then_some(results.value));
        if !results.tangents.is_empty() {
            parts.extend(results.tangents);
            if derivative.width > 1 {
                return self.array_of(parts);
            }
        }
        for mut lanes in results.gradients {
            parts.push(match lanes.len() {
                1 => lanes.remove(0),
                _ => self.array_of(lanes)?,
            });
        }
        match parts.len() {
            1 => Ok(parts.remove(0)),
            _ => Ok(Value::tuple(parts)),
        }
    }

    fn array_of(&mut self, values: Vec<Value>) -> Lowered<Value> {
        let kind = Kind::Array(Atom::usize(values.len()));
        self.sequence_of(kind, values, Shape::Unknown)
    }
}

/// Is told each memory and its shadow.
type Pairing<'a> = dyn FnMut(Mem, Mem) + 'a;

fn mismatch<T>() -> Lowered<T> {
    refuse("a derivative is taken of, or by, a type that is outside the numeric core")
}

fn ensure_all_active(kind: &RecordKind) -> Lowered<()> {
    match kind {
        RecordKind::Struct(it) if !it.item.passive_fields.is_empty() => {
            refuse("a struct with passive fields is passed by value or returned")
        }
        _ => Ok(()),
    }
}
