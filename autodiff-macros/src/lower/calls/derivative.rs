//! A derivative becomes a [`Region`] around its primal. Derivatives enter and leave through
//! memories, so a derivative that marked code calls works on copies of its arguments: its
//! perturbation then cannot be confused with an outer one.

use super::Call;
use crate::front::model::{
    Activity, Derivative, Engine, Layout as ShadowLayout, Mode, SeedLayout, Slot, Source,
};
use crate::ir::{Atom, Comparison, Expr, Mem, Op, Place, Region, Shadowed, Stmt, Storage, Ty};
use crate::lower::env::{Frame, Instance};
use crate::lower::memory::value::{Layout, Value};
use crate::lower::types::shape::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, refuse};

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
                *arg = self.private_copy(arg.clone())?;
                gradients.push(self.mirrored(arg, width, false, &mut shadowed)?);
            }
        }
        let home = Value::Late(self.late(Shape::Unknown));
        let (body, ()) = self.nested(|this| {
            let args = args
                .into_iter()
                .map(|arg| this.read(arg))
                .collect::<Lowered<_>>()?;
            this.calls.order += 1;
            let value = this.primal(derivative, context, args);
            this.calls.order -= 1;
            let value = value?;
            let value = match derivative.output.active && value.is_foreign() && !seeds.is_empty() {
                true => this.conform(value, &this.shape_of(&seeds[0]))?,
                false => value,
            };
            if !seeds.is_empty() {
                let all = [value.clone()]
                    .into_iter()
                    .chain(seeds.iter().cloned())
                    .collect();
                this.each_float(all, &mut |this, leaves| this.seed(leaves))?;
            }
            this.assign(&home, value)
        })?;
        let has_tangents = derivative.mode == Mode::Forward && derivative.output.active;
        let tangents = if has_tangents {
            self.mirrored(&home, width, true, &mut shadowed)?
        } else {
            Vec::new()
        };
        let mode = derivative.mode;
        self.push(Stmt::Differentiate(
            Region {
                mode,
                width,
                shadowed,
                body,
            }
            .into(),
        ));
        let mut finish = |all: Vec<Value>| {
            all.into_iter()
                .map(|it| self.finished(it))
                .collect::<Lowered<Vec<_>>>()
        };
        Ok(Results {
            tangents: finish(tangents)?,
            gradients: gradients
                .into_iter()
                .map(&mut finish)
                .collect::<Lowered<_>>()?,
            value: finish(vec![home])?.remove(0),
        })
    }

    fn primal(
        &mut self,
        derivative: &Derivative,
        context: Instance,
        args: Vec<Value>,
    ) -> Lowered<Value> {
        match &derivative.primal.source {
            Source::Function(function)
                if context
                    .callers
                    .iter()
                    .any(|it| std::rc::Rc::ptr_eq(it, function)) =>
            {
                refuse("a function calls its own derivative")
            }
            Source::Function(function) => self.call_function(function, context, args),
            Source::Rules(_) | Source::Elsewhere => self
                .in_frame(Frame::new(context.into()), |this| {
                    this.call_path(&derivative.primal.path, Call::of(args, &Shape::Unknown))
                }),
        }
    }

    fn seed(&mut self, leaves: Vec<Value>) -> Lowered<()> {
        let value = self.scalar(leaves[0].clone())?;
        let ty = self.ty(value);
        let lanes = leaves[1..].iter().map(|it| self.scalar_of(it.clone(), ty));
        let lanes: Vec<Atom> = lanes.collect::<Lowered<_>>()?;
        let seed = match (&lanes[..], self.ty(value)) {
            (&[only], _) => only,
            (_, ty @ Ty::Float(_)) => self.out().typed(ty.widened(lanes.len()), Op::Pack, &lanes),
            _ => return refuse("the type of the result is not known"),
        };
        self.push(Stmt::Seed(value, seed));
        Ok(())
    }

    fn private_copy(&mut self, value: Value) -> Lowered<Value> {
        let copy = self.read(value)?;
        self.mutable("input", copy)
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
        let lane = |_| {
            self.mirror(value, &mut |mem, shadow| match shadowed[first..]
                .iter_mut()
                .find(|it| it.mem == mem)
            {
                Some(known) => known.lanes.push(shadow),
                None => shadowed.push(Shadowed {
                    mem,
                    lanes: vec![shadow],
                    output,
                }),
            })
        };
        (0..width).map(lane).collect()
    }

    fn mirror(&mut self, value: &Value, pair: &mut dyn FnMut(Mem, Mem)) -> Lowered<Value> {
        Ok(match value {
            Value::Slot(place) => Value::Slot(place.in_mem(self.mirror_mem(place.mem, pair)?)),
            Value::Record(record) => {
                ensure_all_active(&record.kind)?;
                let fields = record.fields.iter().map(|field| self.mirror(field, pair));
                Value::record(record.kind.clone(), fields.collect::<Lowered<_>>()?)
            }
            Value::Seq(seq) => Value::Seq(crate::lower::memory::value::Seq {
                element: self.mirror_layout(&seq.element, pair)?,
                ..seq.clone()
            }),
            Value::Late(late) => late
                .settled
                .get()
                .map_or(Ok(Value::Never), |it| self.mirror(it, pair))?,
            _ => {
                return refuse(
                    "a derivative is taken of, or by, a type that is outside the numeric core",
                );
            }
        })
    }

    fn mirror_layout(
        &mut self,
        layout: &Layout,
        pair: &mut dyn FnMut(Mem, Mem),
    ) -> Lowered<Layout> {
        Ok(match layout.settled() {
            None => layout.clone(),
            Some(Layout::Scalar(mem)) => Layout::Scalar(self.mirror_mem(*mem, pair)?),
            Some(Layout::Record(kind, fields)) => {
                ensure_all_active(kind)?;
                let fields = fields.iter().map(|field| self.mirror_layout(field, pair));
                Layout::Record(kind.clone(), fields.collect::<Lowered<_>>()?)
            }
            Some(Layout::Array(len, element)) => {
                Layout::Array(*len, self.mirror_layout(element, pair)?.into())
            }
            Some(&Layout::Vec {
                start,
                len,
                top,
                ref element,
            }) => Layout::Vec {
                start,
                len,
                top,
                element: self.mirror_layout(element, pair)?.into(),
            },
            _ => return refuse("a derivative is taken of, or by, a collection of references"),
        })
    }

    /// Integers are shared with the original.
    fn mirror_mem(&mut self, mem: Mem, pair: &mut dyn FnMut(Mem, Mem)) -> Lowered<Mem> {
        let info = self.symbols[mem].clone();
        if !self.is_float(info.ty)? {
            return Ok(mem);
        }
        let shadow = self.declared(&format!("d_{}", info.name), info.ty, info.storage.clone());
        if info.storage == Storage::Buffer {
            let mut out = self.out();
            let len = out.bind(Ty::USIZE, Expr::Len(Place::cell(mem)));
            out.push(Stmt::Reserve(shadow, len));
            out.repeat(len, |body, index| {
                body.push(Stmt::Store(Place::at(shadow, index), Atom::zero(info.ty)))
            });
        }
        pair(mem, shadow);
        Ok(shadow)
    }

    fn is_float(&self, ty: Ty) -> Lowered<bool> {
        match self.types.class(ty) {
            Some(crate::lower::types::infer::Class::Any) => {
                refuse("the type of a number that unmarked code gives is unknown; annotate it")
            }
            class => Ok(class == Some(crate::lower::types::infer::Class::Float)),
        }
    }

    /// Goes over values of one type together, giving `f` each float of the first with its peers.
    pub fn each_float(
        &mut self,
        values: Vec<Value>,
        f: &mut dyn FnMut(&mut Self, Vec<Value>) -> Lowered<()>,
    ) -> Lowered<()> {
        let values: Vec<Value> = values.into_iter().map(|it| self.peeled(it)).collect();
        let mismatch =
            || refuse("a derivative is taken of, or by, a type that is outside the numeric core");
        match (&values[0], self.shape_of(&values[0])) {
            (Value::Never, _) => Ok(()),
            (_, Shape::Scalar(ty)) => {
                if self.is_float(ty)? {
                    f(self, values)
                } else {
                    Ok(())
                }
            }
            (Value::Record(first), _) if !matches!(first.kind, RecordKind::Option) => {
                ensure_all_active(&first.kind)?;
                (0..first.fields.len()).try_for_each(|position| {
                    let field = |it: &Value| {
                        if let Value::Record(it) = it {
                            it.fields.get(position).cloned()
                        } else {
                            None
                        }
                    };
                    values
                        .iter()
                        .map(field)
                        .collect::<Option<_>>()
                        .map_or_else(mismatch, |fields| self.each_float(fields, f))
                })
            }
            (Value::Seq(first), _) => {
                let (len, mut seqs) = (self.len(first), Vec::new());
                for value in &values {
                    let Value::Seq(seq) = value else {
                        return mismatch();
                    };
                    let other = self.len(seq);
                    self.require(
                        Comparison::Eq,
                        len,
                        other,
                        "a shadow or seed does not have the length of its value",
                    );
                    seqs.push(self.slice_of(seq));
                }
                self.counted(len, |this, index| {
                    let elements = seqs
                        .iter()
                        .map(|seq| this.element(seq, index))
                        .collect::<Lowered<_>>()?;
                    this.each_float(elements, f)
                })
            }
            _ => mismatch(),
        }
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
        if derivative.engine == Engine::Lifted
            || derivative
                .params
                .iter()
                .any(|it| matches!(it.layout, ShadowLayout::Packed(_)))
        {
            return refuse("this derivative asks for the lifted engine, or has `Dualv`");
        }
        let (mut args, mut given, mut seeds) = (
            Vec::new(),
            vec![Vec::new(); derivative.params.len()],
            Vec::new(),
        );
        for ((slot, ..), value) in derivative.slots().into_iter().zip(values) {
            match (slot, &derivative.output.layout, value) {
                (Slot::Primal { .. }, _, value) => args.push(value),
                (Slot::Shadow { param, .. } | Slot::PackedShadows { param }, _, value) => {
                    given[param].push(value)
                }
                (Slot::Seed, SeedLayout::Array(_), Value::Seq(all)) => {
                    seeds = (0..derivative.width)
                        .map(|lane| self.element(&all, Atom::usize(lane)))
                        .collect::<Lowered<_>>()?;
                }
                (Slot::Seed, _, value) => seeds = vec![value; derivative.width],
            }
        }
        let (mut shadowed, mut returns) = (Vec::new(), Vec::new());
        for (arg, given) in args.iter_mut().zip(given).filter(|it| !it.1.is_empty()) {
            let (original, is_output) = (
                self.peeled(arg.clone()),
                matches!(arg, Value::Ref { mutable: true, .. }),
            );
            let copy = self.private_copy(original.clone())?;
            for (lane, given) in self
                .mirrored(&copy, derivative.width, is_output, &mut shadowed)?
                .into_iter()
                .zip(given)
            {
                self.copy_floats(&lane, &given)?;
                returns.extend(
                    (is_output || derivative.mode == Mode::Reverse).then_some((given, lane, false)),
                );
            }
            let shape = self.shape_of(arg);
            let passed = if matches!(arg, Value::Ref { .. }) {
                Value::reference(is_output, copy.clone())
            } else {
                copy.clone()
            };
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
            parts.push(if lanes.len() == 1 {
                lanes.remove(0)
            } else {
                self.array_of(lanes)?
            });
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Value::tuple(parts)
        })
    }

    fn array_of(&mut self, values: Vec<Value>) -> Lowered<Value> {
        self.sequence_of(
            Kind::Array(Atom::usize(values.len())),
            values,
            Shape::Unknown,
        )
    }
}

fn ensure_all_active(kind: &RecordKind) -> Lowered<()> {
    match kind {
        RecordKind::Struct(it) if !it.item.passive_fields.is_empty() => {
            refuse("a struct with passive fields is passed by value or returned")
        }
        _ => Ok(()),
    }
}
