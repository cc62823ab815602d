//! Data that lives in Rust's own types: the arguments, the results, and what foreign code gives.

use super::{Access, Extent, Foreign, Layout, Nature, Path, Record, Seq, Value};
use crate::ir::{Atom, Hole, Mem, Native, Place, Role, Step, Stmt, Storage, Ty};
use crate::lower::opaque::Code;
use crate::lower::types::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, refuse};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use std::iter::zip;
use std::rc::Rc;

/// One kind of scalar, or one foreign part, inside a native value.
pub struct Leaf {
    pub path: Path,
    pub ty: Ty,
    /// Whether it is in a field that is `#[autodiff(passive)]`.
    pub is_passive: bool,
    /// Whether it is behind a `&mut`.
    pub is_mutable: bool,
    /// How a foreign part's type is written.
    pub spelling: Option<Rc<syn::Type>>,
}

impl Lowerer {
    pub fn root(&mut self, variable: &Ident) -> Path {
        self.symbols.roots.push(variable.to_token_stream());
        let (root, steps) = (self.symbols.roots.len() - 1, Vec::new());
        Path { root, steps }
    }

    pub fn native_mem(&mut self, path: &Path, ty: Ty) -> Mem {
        if let Some(&known) = self.memory.natives.get(path) {
            return known;
        }
        let mut name = self.symbols.roots[path.root].to_string();
        for step in &path.steps {
            if let Step::Field(member) = step {
                name += &format!("_{}", member.to_token_stream());
            }
        }
        let native = Native::new(path.root, path.steps.clone());
        let mem = (self.symbols).mem(name.replace("r#", ""), ty, Storage::Native(native));
        self.memory.natives.insert(path.clone(), mem);
        mem
    }

    /// The part of a native value that the path leads to. `at` indexes the lists on the way.
    pub fn native(&mut self, path: &Path, at: &[Atom], shape: &Shape, access: Access) -> Value {
        let place = |mem| Place {
            mem,
            indices: at.to_vec(),
        };
        match shape {
            Shape::Scalar(ty) => return Value::Slot(place(self.native_mem(path, *ty))),
            Shape::Ref(mutable, to) => {
                let access = if *mutable {
                    Access::Mutable
                } else {
                    Access::Frozen
                };
                let to = self.native(&path.then(Step::Deref), at, to, access);
                return Value::reference(*mutable, to);
            }
            Shape::Seq(kind, element) => {
                let inner = path.then(Step::Index);
                let len = match kind {
                    Kind::Array(len) => Extent::Known(*len),
                    _ => Extent::Measured(place(self.native_mem(&inner, leaf_type(element)))),
                };
                return Value::Seq(Seq {
                    kind: *kind,
                    element: Layout::Native(inner, element.as_ref().clone().into()),
                    outer: at.to_vec(),
                    start: ZERO,
                    len,
                    access,
                    whole: true,
                });
            }
            Shape::Record(kind, shapes) => {
                if let Some(steps) = self
                    .field_steps(kind, shapes)
                    .filter(|it| can_take_apart(path, shape, it, access))
                {
                    let field = |(step, shape)| self.native(&path.then(step), at, shape, access);
                    let fields = zip(steps, shapes).map(field).collect();
                    let origin = Some((path.clone(), at.to_vec(), shape.clone()));
                    return Value::Record(Record {
                        kind: kind.clone(),
                        fields,
                        origin,
                        is_mutable: access == Access::Mutable,
                    });
                }
            }
            _ => {}
        }
        let is_fixed =
            access == Access::Frozen && at.is_empty() && self.memory.is_in_argument(path);
        let nature = match is_fixed && path.steps.contains(&Step::Deref) {
            true => Nature::Invariant,
            false => Nature::Variable,
        };
        let code = self.native_code(path, at, shape, false);
        let spelt = self.spelt(shape);
        Value::Foreign(Foreign::new(code, nature).of_shape(spelt.as_ref().unwrap_or(shape)))
    }

    /// Those of an argument, as [`Lowerer::native`] takes it apart.
    pub fn leaves(&self, path: &Path, shape: &Shape) -> Vec<Leaf> {
        self.leaves_with(path, shape, Access::Frozen)
    }

    fn leaves_with(&self, path: &Path, shape: &Shape, access: Access) -> Vec<Leaf> {
        let leaf = |ty, spelling| Leaf {
            path: path.clone(),
            ty,
            is_passive: false,
            is_mutable: false,
            spelling,
        };
        match shape {
            Shape::Scalar(ty) => vec![leaf(*ty, None)],
            Shape::Foreign(spelling) => vec![leaf(Ty::Foreign, spelling.clone())],
            Shape::Ref(mutable, to) => {
                let access = if *mutable {
                    Access::Mutable
                } else {
                    Access::Frozen
                };
                let mut inner = self.leaves_with(&path.then(Step::Deref), to, access);
                inner.iter_mut().for_each(|it| it.is_mutable |= mutable);
                inner
            }
            Shape::Seq(_, element) => self.leaves_with(&path.then(Step::Index), element, access),
            Shape::Record(kind, shapes) => {
                let is_open = |steps: &Vec<Step>| can_take_apart(path, shape, steps, access);
                let Some(steps) = self.field_steps(kind, shapes).filter(is_open) else {
                    return vec![leaf(Ty::Foreign, None)];
                };
                let mut all = Vec::new();
                for (position, (step, field)) in zip(steps, shapes).enumerate() {
                    let is_passive = (shape.as_struct())
                        .is_some_and(|it| it.item.passive_fields.contains(&(0, position)));
                    let mut inner = self.leaves_with(&path.then(step), field, access);
                    inner.iter_mut().for_each(|it| it.is_passive |= is_passive);
                    all.extend(inner);
                }
                all
            }
            _ => vec![leaf(Ty::Foreign, None)],
        }
    }

    /// Every memory in a native value, those that only stand for a length included.
    fn mems_within(&mut self, path: &Path, shape: &Shape) -> Vec<Mem> {
        let mut mems = Vec::new();
        // An enum is taken apart only where it cannot change, and either may be the case here.
        let mut leaves = self.leaves(path, shape);
        if shape.has_part(&|it| it.kind().is_some_and(|it| it.as_enum().is_some())) {
            leaves.extend(self.leaves_with(path, shape, Access::Mutable));
        }
        for leaf in leaves {
            for end in path.steps.len() + 1..leaf.path.steps.len() {
                if leaf.path.steps[end - 1] == Step::Index {
                    mems.push(self.native_mem(&leaf.path.prefix(end), Ty::Foreign));
                }
            }
            mems.push(self.native_mem(&leaf.path, leaf.ty));
        }
        let mut seen = std::collections::HashSet::new();
        mems.retain(|&it| seen.insert(it));
        mems
    }

    /// A part of a native value as a place expression.
    pub fn native_code(&mut self, path: &Path, at: &[Atom], shape: &Shape, written: bool) -> Code {
        let covers = self.mems_within(path, shape);
        for &mem in covers.iter().filter(|_| written) {
            if let Storage::Native(native) = &mut self.symbols[mem].storage {
                (native.resizable, native.is_written) = (true, true);
            }
        }
        let first = covers.first().copied();
        let mem = first.unwrap_or_else(|| self.native_mem(path, Ty::Foreign));
        let indices = at.to_vec();
        Code::hole(Hole::Place {
            place: Place { mem, indices },
            steps: path.steps.len(),
            covers: covers.into(),
            written,
        })
    }

    /// Binds the code to a new variable, and gives what lies in that.
    pub fn new_native(
        &mut self,
        code: Code,
        shape: &Shape,
        role: Role,
        access: Access,
    ) -> (Path, Value) {
        let variable = self.fresh_name("data");
        let path = self.root(&variable);
        for mem in self.mems_within(&path, shape) {
            self.push(Stmt::Declare(mem));
        }
        let target = self.native_code(&path, &[], shape, false).into_written();
        let code = target.join(code, |target, code| quote!(let mut #target = #code;));
        self.run(code, role);
        let value = self.native(&path, &[], shape, access);
        (path, value)
    }

    /// Takes a foreign value to have this shape, as rustc has checked in the primal.
    pub fn adopt(&mut self, foreign: Foreign, shape: &Shape) -> Lowered<Value> {
        let is_vague = |shape: &Shape| match shape {
            Shape::Record(kind @ (RecordKind::Enum(_) | RecordKind::Range { .. }), fields) => {
                self.field_steps(kind, fields).is_none() || fields.iter().any(Shape::is_unknown)
            }
            Shape::Record(kind, _) => kind.is_indirect(),
            _ => matches!(
                shape,
                Shape::Foreign(_) | Shape::Unknown | Shape::Function(_)
            ),
        };
        let is_vague = is_vague(if let Shape::Ref(_, to) = shape {
            to
        } else {
            shape
        });
        // As a foreign value it is dropped on time.
        let has_destructor = shape.nominal().is_some() && self.has_member("drop", shape);
        match shape {
            _ if is_vague || has_destructor => return Ok(Value::Foreign(foreign)),
            Shape::Record(RecordKind::Enum(it), _) if shape.has_part(&is_foreign) => {
                return self.opened_enum(&foreign, it);
            }
            Shape::Ref(true, _) => return refuse("this writes into data of an unmarked type"),
            Shape::Ref(_, to) if matches!(**to, Shape::Scalar(_)) => {
                return self.conform(Value::Foreign(foreign), to).map(Value::shared);
            }
            Shape::Record(RecordKind::Tuple, fields) if fields.is_empty() => {
                return Ok(Value::unit());
            }
            _ => {}
        }
        self.usable(&foreign)?;
        let code = self.taking(&foreign);
        if foreign.nature == Nature::Invariant
            && matches!(shape, Shape::Ref(..))
            && code
                .holes
                .iter()
                .all(|it| matches!(it, Hole::Place { place, .. } if place.indices.is_empty()))
        {
            return self.in_prologue(&self.context(), |this| {
                Ok(this.new_native(code, shape, Role::Opaque, Access::Frozen).1)
            });
        }
        let (path, value) = self.new_native(code, shape, Role::Opaque, Access::Frozen);
        let loan = shape.has_reference().then_some(path.root);
        self.memory.loans.extend(loan);
        Ok(value)
    }

    /// Tells each native memory whether the code stores into it.
    pub fn note_written_natives(&mut self, code: &[Stmt]) {
        for stmt in crate::ir::statements(code) {
            if let Stmt::Store(place, _) | Stmt::Add(place, ..) = stmt
                && let Storage::Native(native) = &mut self.symbols[place.mem].storage
            {
                native.is_written = true;
            }
        }
    }

    pub fn is_on_loan(&self, seq: &Seq) -> bool {
        let Layout::Native(path, _) = &seq.element else {
            return false;
        };
        self.memory.loans.contains(&path.root) && path.steps.contains(&Step::Deref)
    }
}

fn is_foreign(shape: &Shape) -> bool {
    matches!(
        shape,
        Shape::Foreign(_) | Shape::Unknown | Shape::Function(_)
    )
}

/// Nothing can be moved out through a method or a pattern, and an enum's tag cannot be written.
fn can_take_apart(path: &Path, shape: &Shape, steps: &[Step], access: Access) -> bool {
    let is_enum = matches!(steps.first(), Some(Step::Tag(_)));
    let borrows = is_enum
        || steps
            .iter()
            .any(|it| matches!(it, Step::Via(_) | Step::Deref));
    let may_move = !path.steps.contains(&Step::Deref) && shape.has_part(&is_foreign);
    !(borrows && may_move || access == Access::Mutable && (is_enum || steps == [Step::Deref]))
}

fn leaf_type(shape: &Shape) -> Ty {
    match shape {
        Shape::Scalar(ty) => *ty,
        _ => Ty::Foreign,
    }
}
