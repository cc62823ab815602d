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
        let native = Native {
            root: path.root,
            path: path.steps.clone(),
            resizable: false,
            observed: true,
        };
        let mem = (self.symbols).mem(name.replace("r#", ""), ty, Storage::Native(native));
        self.memory.natives.insert(path.clone(), mem);
        mem
    }

    /// The members of a record, if the derivative's own code may name them all.
    pub fn reachable_members(&self, kind: &RecordKind, count: usize) -> Option<Vec<syn::Member>> {
        match kind {
            RecordKind::Tuple | RecordKind::Phantom => {
                Some((0..count).map(syn::Member::from).collect())
            }
            RecordKind::Struct(it) => {
                let visible = |field: &syn::Field| self.home.may_name(&field.vis, it.scope);
                let fields = &it.syntax.fields;
                (fields.iter().all(visible)).then(|| fields.members().collect())
            }
            _ => None,
        }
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
                if let Some(members) = self.reachable_members(kind, shapes.len()) {
                    let field = |(member, shape)| {
                        self.native(&path.then(Step::Field(member)), at, shape, access)
                    };
                    let fields = members.into_iter().zip(shapes).map(field).collect();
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
        let cannot_move = path.steps.contains(&Step::Deref)
            || path.steps.is_empty() && self.is_copied_enum(shape);
        let nature = match is_fixed && cannot_move {
            true => Nature::Invariant,
            false => Nature::Variable,
        };
        let code = self.native_code(path, at, shape, false);
        let spelt = self.spelt(shape);
        Value::Foreign(Foreign::new(code, nature).of_shape(spelt.as_ref().unwrap_or(shape)))
    }

    pub fn leaves(&self, path: &Path, shape: &Shape) -> Vec<Leaf> {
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
                let mut inner = self.leaves(&path.then(Step::Deref), to);
                inner.iter_mut().for_each(|it| it.is_mutable |= mutable);
                inner
            }
            Shape::Seq(_, element) => self.leaves(&path.then(Step::Index), element),
            Shape::Record(kind, shapes) => {
                let Some(members) = self.reachable_members(kind, shapes.len()) else {
                    return vec![leaf(Ty::Foreign, None)];
                };
                let mut all = Vec::new();
                for (position, (member, field)) in zip(members, shapes).enumerate() {
                    let is_passive = (shape.as_struct())
                        .is_some_and(|it| it.item.passive_fields.contains(&(0, position)));
                    let mut inner = self.leaves(&path.then(Step::Field(member)), field);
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
        for leaf in self.leaves(path, shape) {
            for end in path.steps.len() + 1..leaf.path.steps.len() {
                if leaf.path.steps[end - 1] == Step::Index {
                    mems.push(self.native_mem(&leaf.path.prefix(end), Ty::Foreign));
                }
            }
            mems.push(self.native_mem(&leaf.path, leaf.ty));
        }
        mems
    }

    /// A part of a native value as a place expression.
    pub fn native_code(&mut self, path: &Path, at: &[Atom], shape: &Shape, written: bool) -> Code {
        let covers = self.mems_within(path, shape);
        for &mem in covers.iter().filter(|_| written) {
            if let Storage::Native(native) = &mut self.symbols[mem].storage {
                native.resizable = true;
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
            Shape::Record(kind, _) => kind.is_option() || kind.is_range(),
            _ => matches!(shape, Shape::Foreign(_) | Shape::Unknown),
        };
        // As a foreign value it is dropped on time.
        let has_destructor = shape.as_struct().is_some() && self.has_member("drop", shape);
        match shape {
            _ if is_vague(shape) || has_destructor => return Ok(Value::Foreign(foreign)),
            Shape::Ref(_, to) if is_vague(to) => return Ok(Value::Foreign(foreign)),
            Shape::Ref(true, _) => return refuse("this writes into data of an unmarked type"),
            Shape::Ref(_, to) if matches!(**to, Shape::Scalar(_)) => {
                return self.conform(Value::Foreign(foreign), to).map(Value::shared);
            }
            Shape::Record(RecordKind::Tuple, fields) if fields.is_empty() => {
                return Ok(Value::unit());
            }
            _ => {}
        }
        let code = self.usable(&foreign)?;
        if foreign.nature == Nature::Invariant && matches!(shape, Shape::Ref(..)) {
            return self.in_prologue(&self.context(), |this| {
                Ok(this.new_native(code, shape, Role::Opaque, Access::Frozen).1)
            });
        }
        let (path, value) = self.new_native(code, shape, Role::Opaque, Access::Frozen);
        let loan = shape.has_reference().then_some(path.root);
        self.memory.loans.extend(loan);
        Ok(value)
    }

    pub fn is_on_loan(&self, seq: &Seq) -> bool {
        let Layout::Native(path, _) = &seq.element else {
            return false;
        };
        self.memory.loans.contains(&path.root) && path.steps.contains(&Step::Deref)
    }
}

fn leaf_type(shape: &Shape) -> Ty {
    match shape {
        Shape::Scalar(ty) => *ty,
        _ => Ty::Foreign,
    }
}
