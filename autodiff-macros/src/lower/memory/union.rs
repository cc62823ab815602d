//! Storage for values that differ in more than their numbers.
//!
//! In `if first { &mut a[..] } else { &mut b[..] }` the two references point into different memories.
//! Closures, `dyn` values and the nodes of a tree differ likewise. Each possibility is a *form*, and
//! the storage holds the number of the form and the atoms of each.

use super::{Access, Layout, Seq, Value};
use crate::ir::{Atom, Mem, Place, Stmt, Storage, Ty};
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, ensure, refuse};
use std::cell::RefCell;
use std::iter::zip;
use std::rc::Rc;

/// A loop that makes a new form each time it is lowered would never settle.
const MOST_FORMS: usize = 64;

pub struct Union {
    anchor: Mem,
    pub tag: Mem,
    forms: RefCell<Vec<Form>>,
    shape: RefCell<Shape>,
}

#[derive(Clone)]
struct Form {
    template: Value,
    mems: Vec<Mem>,
}

impl Union {
    pub fn shape(&self) -> Shape {
        self.shape.borrow().clone()
    }

    /// The memories of the forms that are known so far.
    pub fn parts(&self) -> Vec<Mem> {
        self.forms
            .borrow()
            .iter()
            .flat_map(|it| it.mems.clone())
            .collect()
    }
}

fn place(mem: Mem, index: Option<Atom>) -> Place {
    let indices = Vec::from_iter(index);
    Place { mem, indices }
}

impl Lowerer {
    pub fn new_union(&mut self, shape: Shape, storage: Storage) -> Rc<Union> {
        let union = Rc::new(Union {
            anchor: self.anchor(),
            tag: self.declared("form", Ty::USIZE, storage),
            forms: RefCell::default(),
            shape: shape.into(),
        });
        self.memory
            .growing
            .insert(union.tag, Layout::Union(union.clone()));
        union
    }

    /// What it holds, of the forms that have been stored so far.
    pub fn contents(&mut self, union: &Rc<Union>, index: Option<Atom>) -> Value {
        let (forms, watched) = (union.forms.borrow().clone(), union.clone());
        let count = forms.len();
        self.watch(union.anchor, move || watched.forms.borrow().len() > count);
        let mut load = |form: &Form| {
            let atoms = form
                .mems
                .iter()
                .map(|&it| self.out().load(place(it, index)));
            form.template.with_atoms(Vec::from_iter(atoms))
        };
        match &forms[..] {
            [] => Value::Never,
            [only] => load(only),
            _ => {
                let cases = forms.iter().map(load).enumerate().collect();
                Value::OneOf(self.out().load(place(union.tag, index)), cases)
            }
        }
    }

    pub fn store_in(
        &mut self,
        union: &Rc<Union>,
        index: Option<Atom>,
        value: Value,
    ) -> Lowered<()> {
        let value = match self.resolved(value) {
            Value::Never => return Ok(()),
            value if value.choice().is_some() => value,
            value @ Value::Ref { .. } => self.comparable(value)?,
            Value::Closure(closure) => self.self_contained(&closure)?,
            value @ (Value::Path(_) | Value::Stored(..)) => value,
            Value::Foreign(_) | Value::Iter(_) | Value::Open(_) => {
                return refuse("a value of this type cannot be chosen or changed at run time");
            }
            owned => self.stored(owned)?,
        };
        if let Some((tag, cases)) = value.choice() {
            let mut store = |this: &mut Self, case| {
                this.store_in(union, index, value.in_case(tag, case))?;
                Ok(Value::unit())
            };
            return self
                .by_case(tag, &cases, &Shape::Discarded, &mut store)
                .map(drop);
        }
        let (number, form) = self.form_for(union, &value)?;
        self.push(Stmt::Store(place(union.tag, index), Atom::usize(number)));
        for (mem, atom) in zip(form.mems, value.atoms()) {
            self.assign(&Value::Slot(place(mem, index)), Value::Scalar(atom))?;
        }
        Ok(())
    }

    fn form_for(&mut self, union: &Union, value: &Value) -> Lowered<(usize, Form)> {
        let reason =
            "this refers to a value of an unmarked type, and is chosen or changed at run time";
        ensure(value.has_form_of(value), reason)?;
        let (shape, forms) = (self.shape_of(value), union.forms.borrow().clone());
        let has_types_of = |form: &Form| {
            let mut pairs = zip(&form.mems, value.atoms());
            pairs.all(|(&mem, atom)| self.types.may_unify(self.symbols[mem].ty, self.ty(atom)))
        };
        let is_it = |form: &Form| {
            value.has_form_of(&form.template)
                && self.fits(&shape, &self.shape_of(&form.template))
                && has_types_of(form)
        };
        if let Some(number) = forms.iter().position(is_it) {
            return Ok((number, forms[number].clone()));
        }
        ensure(
            forms.len() < MOST_FORMS,
            "this reference points into too many variables",
        )?;
        if let Value::Ref { .. } = value {
            self.agree(&union.shape(), &shape);
        }
        let storage = self.symbols[union.tag].storage.clone();
        let mems = self.at_anchor(union.anchor, |this| {
            let declare = |atom| this.declared("part", this.ty(atom), storage.clone());
            Ok(value.atoms().into_iter().map(declare).collect())
        })?;
        let form = Form {
            template: value.clone(),
            mems,
        };
        union.forms.borrow_mut().push(form.clone());
        union.shape.replace(union.shape().or(&shape));
        Ok((forms.len(), form))
    }

    /// Moves the value to the arena for its type, which lasts for the whole call.
    pub fn stored(&mut self, value: Value) -> Lowered<Value> {
        ensure(
            self.frame.context.function().is_some(),
            "a constant would need storage of its own",
        )?;
        let shape = self.stored_shape(&value);
        let known = self
            .memory
            .arenas
            .iter()
            .find(|it| self.is_same_type(&self.layout_shape(&it.element), &shape));
        let arena = match known.cloned() {
            Some(arena) => arena,
            None => {
                let arena = self.at_anchor(self.memory.first_anchor(), |this| {
                    let element = this.parts_layout(&shape, None)?;
                    Ok(Rc::new(
                        Seq {
                            element,
                            ..this.new_vec(&shape)
                        }
                        .into_mutable(),
                    ))
                })?;
                self.memory.arenas.push(arena.clone());
                arena
            }
        };
        let index = self.len(&arena);
        self.append(&arena, value)?;
        Ok(Value::Stored(arena, index))
    }

    pub fn arena_element(&mut self, arena: &Seq, index: Atom) -> Value {
        self.local_element(&arena.element, index, Access::Mutable)
    }
}
