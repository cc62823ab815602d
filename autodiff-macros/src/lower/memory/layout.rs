//! How the elements of a local sequence are laid out: one flat memory for each scalar in an element.

use super::{Access, Extent, Layout, Seq, Value, is_copy};
use crate::ir::{Atom, Block, Mem, Place, Stmt, Storage, Ty};
use crate::lower::types::{Class, Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, refuse, required};
use std::iter::zip;
use std::rc::Rc;

/// Longer arrays are kept in pooled buffers, to spare the stack.
const LONGEST_ON_STACK: usize = 1024;

impl Layout {
    /// Absent while no element has been stored.
    pub fn settled(&self) -> Option<&Layout> {
        match self {
            Layout::Late(late, _) | Layout::Lazy { late, .. } => late.settled.get(),
            _ => Some(self),
        }
    }

    pub fn is(&self, other: &Layout) -> bool {
        match (self, other) {
            (Layout::Native(a, _), Layout::Native(b, _)) => a == b,
            (Layout::Chosen(_, a), Layout::Chosen(_, b)) => {
                a.len() == b.len() && zip(a, b).all(|(a, b)| a.0 == b.0 && a.1.has_form_of(&b.1))
            }
            (Layout::Late(a, _), Layout::Late(b, _))
            | (Layout::Lazy { late: a, .. }, Layout::Lazy { late: b, .. }) => Rc::ptr_eq(a, b),
            (Layout::Held(a, _), Layout::Held(b, _)) => a == b,
            (Layout::Record(_, a), Layout::Record(_, b)) => {
                a.len() == b.len() && zip(a, b).all(|(a, b)| a.is(b))
            }
            (Layout::Array(m, a), Layout::Array(n, b)) => m == n && a.is(b),
            (Layout::Scalar(a), Layout::Scalar(b))
            | (Layout::Vec { start: a, .. }, Layout::Vec { start: b, .. }) => a == b,
            (Layout::Union(a), Layout::Union(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// It and the layouts inside it, as far as they are settled.
    fn parts(&self) -> Vec<&Layout> {
        let inner = match self.settled() {
            Some(Layout::Record(_, fields)) => &fields[..],
            Some(Layout::Array(_, element) | Layout::Vec { element, .. }) => {
                std::slice::from_ref(&**element)
            }
            _ => &[],
        };
        self.settled()
            .into_iter()
            .chain(inner.iter().flat_map(Layout::parts))
            .collect()
    }

    /// The cells that end the arenas of the vectors inside.
    pub fn tops(&self) -> Vec<Mem> {
        let top = |it: &Layout| match it {
            Layout::Vec { top, .. } => Some(*top),
            _ => None,
        };
        self.parts().into_iter().filter_map(top).collect()
    }

    /// The local memories, in a fixed order.
    pub fn mems(&self) -> Vec<Mem> {
        self.parts()
            .into_iter()
            .flat_map(Layout::own_mems)
            .collect()
    }

    fn own_mems(&self) -> Vec<Mem> {
        match self {
            Layout::Scalar(mem) => vec![*mem],
            Layout::Vec {
                start, len, room, ..
            } => vec![*start, *len, *room],
            Layout::Union(union) => vec![union.tag],
            _ => Vec::new(),
        }
    }

    pub fn is_cloned_by_copying(&self) -> bool {
        let is_copied = |part: &Layout| match part {
            Layout::Record(kind, _) => {
                !kind.is_indirect() && kind.nominal().is_none_or(|it| it.derives("Clone"))
            }
            Layout::Union(union) => matches!(union.shape(), Shape::Ref(..)),
            _ => true,
        };
        !self.has_foreign_part() && self.parts().into_iter().all(is_copied)
    }

    pub fn may_own_cell(&self) -> bool {
        self.parts()
            .into_iter()
            .any(|it| matches!(it, Layout::Record(kind, _) if kind.is_indirect()))
    }

    /// Whether taking an element would move a foreign value.
    pub fn has_foreign_part(&self) -> bool {
        let moves = |it: &Layout| matches!(it, Layout::Held(_, shape) if !shape.foreign_type().is_some_and(|it| is_copy(&it)));
        self.parts().into_iter().any(moves)
    }
}

impl Lowerer {
    pub fn local_element(&mut self, layout: &Layout, index: Atom, access: Access) -> Value {
        let inner = |kind, element: &Layout, start, len| {
            let (element, outer) = (element.clone(), Vec::new());
            Value::Seq(Seq {
                kind,
                element,
                outer,
                start,
                len,
                access,
                whole: false,
            })
        };
        if let Layout::Lazy { .. } = layout {
            return Value::Pending(layout.clone().into(), index, access);
        }
        match layout.settled() {
            Some(Layout::Scalar(mem)) => Value::Slot(Place::at(*mem, index)),
            Some(Layout::Record(kind, fields)) => {
                let field = |it| self.local_element(it, index, access);
                Value::record(kind.clone(), fields.iter().map(field).collect())
            }
            Some(Layout::Array(len, element)) => {
                let start = self.out().mul(index, *len);
                inner(Kind::Array(*len), element, start, Extent::Known(*len))
            }
            Some(&Layout::Vec {
                start,
                len,
                room,
                top,
                ref element,
            }) => {
                let [start, len, room] = [start, len, room].map(|it| Place::at(it, index));
                inner(
                    Kind::Vec,
                    element,
                    ZERO,
                    Extent::Nested {
                        start,
                        len,
                        room,
                        top,
                    },
                )
            }
            Some(Layout::Union(union)) => Value::Union(union.clone(), Some(index)),
            Some(Layout::Held(list, shape)) => self.held_element(list, shape, index, access),
            Some(lazy @ Layout::Lazy { .. }) => self.local_element(lazy, index, access),
            _ => Value::Never,
        }
    }

    /// Fixes the layout of a new sequence, or of a lazy field, from one of its values.
    pub fn settle(&mut self, layout: &Layout, sample: &Value) -> Lowered<()> {
        let (late, count, room) = match layout {
            Layout::Late(late, room) => (late, room.and_then(Atom::as_usize), *room),
            Layout::Lazy { late, count, .. } if !sample.is_never() => (late, *count, None),
            _ => return Ok(()),
        };
        if late.settled.get().is_none() {
            let declared = late.shape.borrow().clone();
            let shape = match self.stored_shape(sample).or(&declared) {
                Shape::Unknown => Shape::Scalar(self.types.fresh(Class::Any)),
                _ if declared.foreign_type().is_some() && sample.is_foreign() => declared.clone(),
                known => known,
            };
            let settled = self.at_anchor(late.anchor, |this| {
                let settled = this.layout_for(&shape, count)?;
                room.iter().for_each(|&room| this.reserve(&settled, room));
                Ok(settled)
            })?;
            self.conform_layout(&settled, &declared)?;
            late.settled.get_or_init(|| settled);
        }
        Ok(())
    }

    /// `count` is the number of elements, if that is fixed.
    fn layout_for(&mut self, shape: &Shape, count: Option<usize>) -> Lowered<Layout> {
        match shape.kind().is_some_and(RecordKind::is_recursive) {
            true => Ok(Layout::Union(
                self.new_union(shape.clone(), storage_for(count)),
            )),
            false => self.parts_layout(shape, count),
        }
    }

    /// A layout that holds the value itself, even if its type is recursive.
    pub fn parts_layout(&mut self, shape: &Shape, count: Option<usize>) -> Lowered<Layout> {
        let storage = storage_for(count);
        if shape.foreign_type().is_some() {
            return required(
                self.held_list(shape),
                "this type cannot be written in the derivative",
            );
        }
        Ok(match shape {
            Shape::Scalar(ty) => Layout::Scalar(self.declared("items", *ty, storage)),
            Shape::Unknown => self.lazy_layout(shape, count),
            Shape::Ref(..) | Shape::Function(_) => {
                Layout::Union(self.new_union(shape.clone(), storage))
            }
            Shape::Record(kind, fields) if kind.is_indirect() => {
                let inner = Layout::Union(self.new_union(fields[0].clone(), storage));
                Layout::Record(kind.clone(), vec![inner])
            }
            Shape::Record(kind, fields) => {
                let fields =
                    self.each(fields.iter().enumerate(), |this, (at, field)| match kind {
                        RecordKind::Enum(_) if at > 0 => Ok(this.lazy_layout(field, count)),
                        _ => this.layout_for(field, count),
                    })?;
                Layout::Record(kind.clone(), fields)
            }
            Shape::Seq(Kind::Array(len), element) => {
                let count = (count.zip(len.as_usize())).and_then(|(a, b)| a.checked_mul(b));
                Layout::Array(*len, self.layout_for(element, count)?.into())
            }
            Shape::Seq(Kind::Vec, element) => Layout::Vec {
                start: self.declared("starts", Ty::USIZE, storage.clone()),
                len: self.declared("lens", Ty::USIZE, storage.clone()),
                room: self.declared("capacities", Ty::USIZE, storage),
                top: self.out().cell("top", ZERO),
                element: self.layout_for(element, None)?.into(),
            },
            _ => return refuse("the elements of this collection are outside the numeric core"),
        })
    }

    fn lazy_layout(&mut self, shape: &Shape, count: Option<usize>) -> Layout {
        let leader = self.symbols.mem("leader", Ty::Bool, Storage::Buffer);
        let layout = Layout::Lazy {
            late: self.late(shape.clone()),
            leader,
            count,
        };
        self.memory.growing.insert(leader, layout.clone());
        layout
    }

    pub fn conform_layout(&mut self, layout: &Layout, shape: &Shape) -> Lowered<()> {
        if let (Shape::Seq(Kind::Array(len), _), Shape::Seq(Kind::Array(expected), _)) =
            (self.layout_shape(layout), shape)
        {
            self.unify_lengths(len, *expected);
        }
        match (layout.settled().unwrap_or(layout), shape) {
            (_, Shape::Unknown) => {}
            (Layout::Late(late, _) | Layout::Lazy { late, .. }, _) => {
                let known = late.shape.borrow().clone();
                late.shape.replace(shape.or(&known));
            }
            (_, Shape::Foreign(_)) => self.agree(&self.layout_shape(layout), shape),
            (Layout::Scalar(mem), Shape::Scalar(ty)) => self.unify(self.symbols[*mem].ty, *ty)?,
            (Layout::Record(_, fields), Shape::Record(_, shapes)) => {
                zip(fields, shapes)
                    .try_for_each(|(field, shape)| self.conform_layout(field, shape))?;
            }
            (Layout::Array(_, element) | Layout::Vec { element, .. }, Shape::Seq(_, shape)) => {
                self.conform_layout(element, shape)?;
            }
            (Layout::Union(union), _) => self.agree(&union.shape(), shape),
            _ => {}
        }
        Ok(())
    }

    pub fn reserve(&mut self, layout: &Layout, count: Atom) {
        match layout {
            Layout::Lazy { leader, .. } => self.push(Stmt::Reserve(*leader, count)),
            Layout::Late(late, _) => late
                .settled
                .get()
                .into_iter()
                .for_each(|it| self.reserve(it, count)),
            Layout::Record(_, fields) => fields.iter().for_each(|it| self.reserve(it, count)),
            Layout::Array(len, element) => {
                let count = self.out().mul(count, *len);
                self.reserve(element, count);
            }
            _ => self.reserve_each(layout.own_mems(), count),
        }
    }

    fn reserve_each(&mut self, mut mems: Vec<Mem>, count: Atom) {
        mems.retain(|&it| self.symbols[it].is_pooled());
        self.block
            .extend(mems.into_iter().map(|it| Stmt::Reserve(it, count)));
    }

    /// Makes room in the memories that were not known yet where room was made for their elements.
    pub fn reserve_latecomers(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut()
                .for_each(|inner| self.reserve_latecomers(inner));
            let &Stmt::Reserve(mem, count) = &stmt else {
                block.push(stmt);
                continue;
            };
            let outer = std::mem::take(&mut self.block);
            match self.memory.growing.get(&mem).cloned() {
                Some(Layout::Union(union)) => {
                    block.push(stmt);
                    self.reserve_each(union.parts(), count);
                }
                Some(lazy) => lazy
                    .settled()
                    .into_iter()
                    .for_each(|it| self.reserve(it, count)),
                None => block.push(stmt),
            }
            let mut added = std::mem::replace(&mut self.block, outer);
            self.reserve_latecomers(&mut added);
            block.append(&mut added);
        }
    }
}

fn storage_for(count: Option<usize>) -> Storage {
    count
        .filter(|&it| it <= LONGEST_ON_STACK)
        .map_or(Storage::Buffer, Storage::Array)
}
