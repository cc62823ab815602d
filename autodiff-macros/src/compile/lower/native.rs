//! Data that lives in Rust's own types: the arguments, the results, and what foreign code gives.

use super::foreign::Code;
use super::shape::{Kind, RecordKind, Shape};
use super::value::{Access, Extent, Foreign, Layout, Nature, Path, Record, Seq, Value};
use super::{Lowered, Lowerer, refuse};
use crate::compile::ir::{Atom, Hole, Mem, Native, Place, Role, Step, Stmt, Storage, Ty};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

/// One kind of scalar, or one foreign part, inside a native value.
pub struct Leaf {
    pub path: Path,
    pub ty: Ty,
    /// Whether it is in a field that is `#[autodiff(passive)]`.
    pub is_passive: bool,
    /// Whether it is behind a `&mut`.
    pub is_mutable: bool,
    /// How a foreign part's type is written.
    pub spelling: Option<std::rc::Rc<syn::Type>>,
}

impl Lowerer {
    pub(super) fn root(&mut self, variable: &Ident) -> Path {
        self.symbols.roots.push(variable.to_token_stream());
        let (root, steps) = (self.symbols.roots.len() - 1, Vec::new());
        Path { root, steps }
    }

    pub(super) fn native_mem(&mut self, path: &Path, ty: Ty) -> Mem {
        if let Some(&known) = self.natives.get(path) {
            return known;
        }
        let fields = path.steps.iter().filter_map(|step| match step {
            Step::Field(member) => Some(member.to_token_stream()),
            _ => None,
        });
        let names = [self.symbols.roots[path.root].clone()]
            .into_iter()
            .chain(fields);
        let names: Vec<String> = names
            .map(|name| name.to_string().replace("r#", ""))
            .collect();
        let native = Native {
            root: path.root,
            path: path.steps.clone(),
            resizable: false,
            observed: true,
        };
        let mem = self
            .symbols
            .mem(names.join("_"), ty, Storage::Native(native));
        self.natives.insert(path.clone(), mem);
        mem
    }

    /// The members of a record, if the derivative's own code may name them all.
    fn reachable_members(&self, kind: &RecordKind, count: usize) -> Option<Vec<syn::Member>> {
        match kind {
            RecordKind::Tuple => Some((0..count).map(syn::Member::from).collect()),
            RecordKind::Struct(it) => {
                let visible =
                    |field: &syn::Field| self.catalog.is_visible(&field.vis, it.scope, self.home);
                it.syntax
                    .fields
                    .iter()
                    .all(visible)
                    .then(|| it.syntax.fields.members().collect())
            }
            _ => None,
        }
    }

    pub(super) fn native(
        &mut self,
        path: &Path,
        indices: &[Atom],
        shape: &Shape,
        access: Access,
    ) -> Value {
        let place = |mem| Place {
            mem,
            indices: indices.to_vec(),
        };
        match shape {
            Shape::Scalar(ty) => return Value::Slot(place(self.native_mem(path, *ty))),
            Shape::Ref(mutable, to) => {
                let access = if *mutable {
                    Access::Mutable
                } else {
                    Access::Frozen
                };
                return Value::reference(
                    *mutable,
                    self.native(&path.then(Step::Deref), indices, to, access),
                );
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
                    outer: indices.to_vec(),
                    start: Atom::usize(0),
                    len,
                    access,
                    whole: true,
                });
            }
            Shape::Record(kind, shapes) => {
                if let Some(members) = self.reachable_members(kind, shapes.len()) {
                    let field = |(member, shape)| {
                        self.native(&path.then(Step::Field(member)), indices, shape, access)
                    };
                    let fields = members.into_iter().zip(shapes).map(field).collect();
                    let origin = Some((path.clone(), indices.to_vec(), shape.clone()));
                    return Value::Record(Record {
                        kind: kind.clone(),
                        fields,
                        origin,
                    });
                }
            }
            _ => {}
        }
        let is_fixed =
            access == Access::Frozen && indices.is_empty() && path.root < self.argument_roots;
        Value::Foreign(Foreign {
            code: self.native_code(path, indices, shape, false),
            scalar: None,
            nature: if is_fixed && path.steps.contains(&Step::Deref) {
                Nature::Invariant
            } else {
                Nature::Variable
            },
        })
    }

    pub(super) fn leaves(&self, path: &Path, shape: &Shape) -> Vec<Leaf> {
        let spelling = if let Shape::Foreign(spelling) = shape {
            spelling.clone()
        } else {
            None
        };
        let leaf = |ty| {
            vec![Leaf {
                path: path.clone(),
                ty,
                is_passive: false,
                is_mutable: false,
                spelling,
            }]
        };
        match shape {
            Shape::Scalar(ty) => leaf(*ty),
            Shape::Ref(mutable, to) => {
                let inner = self.leaves(&path.then(Step::Deref), to).into_iter();
                inner
                    .map(|it| Leaf {
                        is_mutable: it.is_mutable || *mutable,
                        ..it
                    })
                    .collect()
            }
            Shape::Seq(_, element) => self.leaves(&path.then(Step::Index), element),
            Shape::Record(kind, shapes) => {
                let Some(members) = self.reachable_members(kind, shapes.len()) else {
                    return leaf(Ty::Foreign);
                };
                let mut all = Vec::new();
                for (position, (member, shape)) in members.into_iter().zip(shapes).enumerate() {
                    let is_passive = matches!(kind, RecordKind::Struct(it) if it.item.passive_fields.contains(&(0, position)));
                    let inner = self
                        .leaves(&path.then(Step::Field(member)), shape)
                        .into_iter();
                    all.extend(inner.map(|it| Leaf {
                        is_passive: it.is_passive || is_passive,
                        ..it
                    }));
                }
                all
            }
            _ => leaf(Ty::Foreign),
        }
    }

    /// Every memory in a native value, those that only stand for a length included.
    fn mems_within(&mut self, path: &Path, shape: &Shape) -> Vec<Mem> {
        let mut mems = Vec::new();
        for leaf in self.leaves(path, shape) {
            for end in path.steps.len() + 1..leaf.path.steps.len() {
                if leaf.path.steps[end - 1] == Step::Index {
                    let container = Path {
                        root: path.root,
                        steps: leaf.path.steps[..end].to_vec(),
                    };
                    mems.push(self.native_mem(&container, Ty::Foreign));
                }
            }
            mems.push(self.native_mem(&leaf.path, leaf.ty));
        }
        mems
    }

    /// A part of a native value as a place expression.
    pub(super) fn native_code(
        &mut self,
        path: &Path,
        indices: &[Atom],
        shape: &Shape,
        written: bool,
    ) -> Code {
        let covers = self.mems_within(path, shape);
        for &mem in covers.iter().filter(|_| written) {
            if let Storage::Native(native) = &mut self.symbols[mem].storage {
                native.resizable = true;
            }
        }
        let mem = covers
            .first()
            .copied()
            .unwrap_or_else(|| self.native_mem(path, Ty::Foreign));
        Code::hole(Hole::Place {
            place: Place {
                mem,
                indices: indices.to_vec(),
            },
            steps: path.steps.len(),
            covers: covers.into(),
            written,
        })
    }

    /// Binds the code to a new variable, and gives what lies in that.
    pub(super) fn new_native(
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
        let target = self.native_code(&path, &[], shape, false).as_written();
        self.run(
            target.join(code, |target, code| quote!(let mut #target = #code;)),
            role,
        );
        let value = self.native(&path, &[], shape, access);
        (path, value)
    }

    /// Takes a foreign value to have this shape, as rustc has checked in the primal.
    pub(super) fn adopt(&mut self, foreign: Foreign, shape: &Shape) -> Lowered<Value> {
        let is_vague = |shape: &Shape| {
            matches!(
                shape,
                Shape::Foreign(_)
                    | Shape::Unknown
                    | Shape::Record(RecordKind::Option | RecordKind::Range { .. }, _)
            )
        };
        match shape {
            _ if is_vague(shape) => return Ok(Value::Foreign(foreign)),
            Shape::Ref(_, to) if is_vague(to) => return Ok(Value::Foreign(foreign)),
            Shape::Ref(true, _) => return refuse("this writes into data of an unmarked type"),
            Shape::Ref(_, to) if matches!(**to, Shape::Scalar(_)) => {
                return Ok(Value::reference(
                    false,
                    self.conform(Value::Foreign(foreign), to)?,
                ));
            }
            Shape::Record(RecordKind::Tuple, fields) if fields.is_empty() => {
                return Ok(Value::unit());
            }
            _ => {}
        }
        let code = self.usable(&foreign)?;
        if foreign.nature == Nature::Invariant && matches!(shape, Shape::Ref(..)) {
            let context = self.frame.context.clone();
            return self.in_prologue(&context, |this| {
                Ok(this.new_native(code, shape, Role::Opaque, Access::Frozen).1)
            });
        }
        Ok(self.new_native(code, shape, Role::Opaque, Access::Frozen).1)
    }

    /// An expression that builds the value as Rust would hold it. Statements that it needs run now.
    pub(super) fn built(&mut self, value: Value, role: Role) -> Lowered<Code> {
        Ok(match self.settled(value) {
            Value::Record(record) if matches!(record.kind, RecordKind::Ordering) => {
                let [less, greater] = [0, 1].map(|at| self.built(record.fields[at].clone(), role));
                less?.join(
                    greater?,
                    |less, greater| quote!(::core::cmp::Ord::cmp(&#greater, &#less)),
                )
            }
            Value::Record(record) => self.built_record(record, role)?,
            Value::Seq(seq) => self.built_seq(&seq, role)?,
            Value::Ref { mutable, to } => {
                let mutability = mutable.then(|| quote!(mut));
                self.place_code(*to, mutable, role)?
                    .map(|place| quote!((&#mutability #place)))
            }
            Value::Foreign(foreign) => self.usable(&foreign)?,
            Value::Never => Code::plain(quote!(::core::unreachable!())),
            scalar => {
                let atom = self.scalar(scalar)?;
                Code::hole(Hole::Value(atom))
            }
        })
    }

    fn built_record(&mut self, record: Record, role: Role) -> Lowered<Code> {
        let members = self.reachable_members(&record.kind, record.fields.len());
        let is_simple =
            |field: &Value| matches!(field, Value::Scalar(_) | Value::Slot(_) | Value::Never);
        if matches!(record.kind, RecordKind::Option)
            && !is_simple(&self.settled(record.fields[1].clone()))
        {
            return refuse("an `Option` of this type cannot leave the numeric core");
        }
        let fields = record
            .fields
            .into_iter()
            .map(|field| self.built(field, role));
        let fields: Vec<Code> = fields.collect::<Lowered<_>>()?;
        let path = match &record.kind {
            RecordKind::Struct(it) => {
                self.catalog
                    .path_to(&it.syntax.ident, &it.syntax.vis, it.scope, self.home)
            }
            _ => None,
        };
        let template = |parts: &[TokenStream]| match (&record.kind, parts, &path, &members) {
            (RecordKind::Tuple, ..) => Some(quote!((#(#parts,)*))),
            (RecordKind::Option, [present, payload], ..) => {
                Some(quote!(#present.then(|| #payload)))
            }
            (RecordKind::Range { inclusive: false }, [start, end], ..) => {
                Some(quote!((#start..#end)))
            }
            (RecordKind::Range { .. }, [start, end], ..) => Some(quote!((#start..=#end))),
            (_, _, Some(path), Some(members)) => Some(quote!((#path { #(#members: #parts),* }))),
            _ => None,
        };
        let (parts, holes) = Code::gather(fields);
        match template(&parts) {
            Some(tokens) => Ok(Code { tokens, holes }),
            None => refuse("this struct or its fields are private to another module"),
        }
    }

    fn built_seq(&mut self, seq: &Seq, role: Role) -> Lowered<Code> {
        const LONGEST_LITERAL: usize = 32;
        let (private, len) = (crate::runtime::private(), self.len(seq));
        if let (Kind::Array(_), Some(count @ ..=LONGEST_LITERAL)) = (seq.kind, len.as_usize()) {
            let element = |index| {
                let element = self.element(seq, Atom::usize(index))?;
                self.built(element, role)
            };
            let (parts, holes) = Code::gather((0..count).map(element).collect::<Lowered<_>>()?);
            return Ok(Code {
                tokens: quote!([#(#parts),*]),
                holes,
            });
        }
        let (shape, count) = (
            self.layout_shape(&seq.element),
            Code::hole(Hole::Value(len)),
        );
        if let Shape::Scalar(ty) = shape {
            let (zero, kind) = (self.default_scalar(ty)?, seq.kind);
            let empty =
                Code::hole(Hole::Value(zero)).join(count, |zero, count| match len.as_usize() {
                    Some(len) if matches!(kind, Kind::Array(_)) => quote!([#zero; #len]),
                    _ if matches!(kind, Kind::Array(_)) => quote!([#zero; _]),
                    _ => quote!(#private::compiled::filled(#zero, #count)),
                });
            let shape = Shape::Seq(
                if kind == Kind::Slice { Kind::Vec } else { kind },
                shape.into(),
            );
            let (path, home) = self.new_native(empty, &shape, role, Access::Mutable);
            let Value::Seq(home) = home else {
                return refuse("a sequence was expected here");
            };
            let from = self.slice_of(seq);
            self.counted(len, |this, index| {
                let (target, element) = (this.element(&home, index)?, this.element(&from, index)?);
                this.assign(&target, element)
            })?;
            return Ok(self.native_code(&path, &[], &shape, false));
        }
        let list = self.fresh_name("list");
        self.run(
            count.map(|count| quote!(let mut #list = #private::compiled::list(#count);)),
            role,
        );
        self.counted(len, |this, index| {
            let element = this.element(seq, index)?;
            let element = this.built(element, role)?;
            Ok(this.run(element.map(|element| quote!(#list.push(#element);)), role))
        })?;
        Ok(Code::plain(match seq.kind {
            Kind::Array(_) => quote!(#private::compiled::array(#list)),
            _ => quote!(#list),
        }))
    }

    /// The value as a place expression. What is not already one in Rust is built as a temporary,
    /// and may not be written.
    pub(super) fn place_code(&mut self, value: Value, written: bool, role: Role) -> Lowered<Code> {
        let local = |place: Place, steps| {
            let covers = [place.mem].into();
            Code::hole(Hole::Place {
                place,
                steps,
                covers,
                written,
            })
        };
        let value = self.settled(value);
        let (whole, seq) = match &value {
            Value::Slot(place) => return Ok(local(place.clone(), usize::MAX)),
            Value::Record(Record {
                origin: Some((path, indices, shape)),
                ..
            }) => {
                return Ok(self.native_code(path, indices, shape, written));
            }
            Value::Seq(seq) => match seq.element.settled() {
                Some(Layout::Native(inner, shape)) => {
                    let steps = inner.steps[..inner.steps.len() - 1].to_vec();
                    let shape = Shape::Seq(seq.kind, shape.as_ref().clone().into());
                    (
                        self.native_code(
                            &Path {
                                root: inner.root,
                                steps,
                            },
                            &seq.outer,
                            &shape,
                            written,
                        ),
                        seq,
                    )
                }
                Some(&Layout::Scalar(mem)) if seq.kind == Kind::Slice => {
                    (local(Place::cell(mem), 0), seq)
                }
                _ => return self.temporary(value, written, role),
            },
            Value::Foreign(foreign) => return self.usable(foreign),
            _ => return self.temporary(value, written, role),
        };
        if seq.whole {
            return Ok(whole);
        }
        let [start, len] = [seq.start, self.len(seq)].map(|it| Code::hole(Hole::Value(it)));
        let (parts, holes) = Code::gather(vec![whole, start, len]);
        let (whole, start, len) = (&parts[0], &parts[1], &parts[2]);
        match seq.kind {
            Kind::Slice => Ok(Code {
                tokens: quote!(#whole[#start..][..#len]),
                holes,
            }),
            _ => self.temporary(value.clone(), written, role),
        }
    }

    /// A copy in a Rust variable. If it is `written`, it is copied back after the foreign code.
    fn temporary(&mut self, value: Value, written: bool, role: Role) -> Lowered<Code> {
        let shape = match self.shape_of(&value) {
            Shape::Seq(Kind::Slice, element) => Shape::Seq(Kind::Vec, element),
            shape => shape,
        };
        if written && shape.has_reference() {
            return refuse("unmarked code may make this reference point elsewhere");
        }
        let is_slice = matches!(&value, Value::Seq(seq) if seq.kind == Kind::Slice);
        let mut code = self.built(value.clone(), role)?;
        if matches!(shape, Shape::Seq(..) | Shape::Record(..)) {
            let (path, copy) = self.new_native(code, &shape, role, Access::Mutable);
            code = self.native_code(&path, &[], &shape, written);
            self.write_backs.extend(written.then_some((value, copy)));
        }
        Ok(if is_slice {
            code.map(|vector| quote!(#vector[..]))
        } else {
            code
        })
    }
}

fn leaf_type(shape: &Shape) -> Ty {
    if let Shape::Scalar(ty) = shape {
        *ty
    } else {
        Ty::Foreign
    }
}
