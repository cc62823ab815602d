//! A shared reference to one of two lists, as in `if first { &input } else { &hidden }`.
//!
//! Neither list is copied. Each element is read from the one that was chosen.

use super::{Access, Extent, Layout, Seq, Value};
use crate::ir::{Atom, Block, Comparison, Expr, Stmt};
use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, refuse};

impl Lowerer {
    /// Ends an `if` whose branches give such references, and leaves any other as it is.
    pub fn chosen_list(
        &mut self,
        condition: Atom,
        branches: [&mut (Block, Value); 2],
        hint: &Shape,
    ) -> Lowered<Option<Value>> {
        let list = |value: &Value| match value {
            Value::Ref { mutable: false, to } => to.as_seq().cloned(),
            _ => None,
        };
        let (Some(first), Some(second)) = (list(&branches[0].1), list(&branches[1].1)) else {
            return Ok(None);
        };
        let holds_scalars = |it: &Seq| matches!(self.layout_shape(&it.element), Shape::Scalar(_));
        if !holds_scalars(&first) || !holds_scalars(&second) || first.element.is(&second.element) {
            return Ok(None);
        }
        let is_slice =
            matches!(hint.referent(), Shape::Seq(Kind::Slice, _)) || first.kind != second.kind;
        let kind = if is_slice { Kind::Slice } else { first.kind };
        let expected = self.layout_shape(&first.element);
        self.conform_layout(&second.element, &expected)?;
        let homes = [(); 2].map(|()| self.unsettled());
        let mut blocks = Vec::new();
        for (((block, _), list), home) in branches.into_iter().zip([first, second]).zip(&homes) {
            if self.only_makes_table(block, &list) {
                self.block.append(block);
            }
            let (ending, ()) = self.nested(|this| {
                let slice = Value::Seq(this.slice_of(&list));
                this.assign(home, slice.shared())
            })?;
            blocks.push([std::mem::take(block), ending].concat());
        }
        self.push(Stmt::If(condition, blocks.remove(0), blocks.remove(0)));
        let slices = homes.map(|home| self.peeled(home));
        let [Value::Seq(first), Value::Seq(second)] = &slices else {
            return refuse("a slice was expected here");
        };
        let len = match (kind, self.len(first), self.len(second)) {
            (Kind::Array(len), ..) => len,
            (_, first, second) => self.out().select(condition, first, second),
        };
        let chosen = Seq {
            kind,
            element: Layout::Chosen(condition, slices.into()),
            outer: Vec::new(),
            start: ZERO,
            len: Extent::Known(len),
            // The lists may change once the borrow has ended, so a clone must copy them.
            access: Access::Mutable,
            whole: false,
        };
        Ok(Some(Value::Seq(chosen).shared()))
    }

    /// A temporary that a branch lends out, as in `if c { &[a, b] } else { .. }`, is declared before the `if`.
    pub fn extend_temporary(&mut self, branch: &mut Block, lent: &Value) -> Lowered<()> {
        let parts = match lent {
            Value::Record(record) => &record.fields[..],
            Value::Seq(seq) => match &seq.element {
                Layout::Chosen(_, slices) => &slices[..],
                Layout::Late(late, room) => {
                    let declares =
                        |it: &Stmt| matches!(it, Stmt::Declare(mem) if *mem == late.anchor);
                    match (branch.iter().position(declares), room) {
                        (None, _) => {}
                        (Some(at), Some(Atom::Const(..))) => self.push(branch.remove(at)),
                        _ => return refuse("a branch lends out a vector that it has made"),
                    }
                    &[]
                }
                _ => &[],
            },
            _ => &[],
        };
        (parts.iter()).try_for_each(|part| self.extend_temporary(branch, part))
    }

    /// Whether a branch is like `&[0.5, 1.0 / 3.0]`, which can be made before the `if`, and so before any loop.
    fn only_makes_table(&self, branch: &Block, list: &Seq) -> bool {
        list.access == Access::Frozen
            && branch.iter().all(|stmt| match stmt {
                Stmt::Declare(_) | Stmt::Let(_, Expr::Literal(_)) => true,
                Stmt::Let(var, Expr::Op(..)) => self.types.is_float(self.symbols.ty(*var)),
                Stmt::Store(place, _) => list.element.mems().contains(&place.mem),
                _ => false,
            })
    }

    pub fn chosen_element(
        &mut self,
        condition: Atom,
        [first, second]: &[Value; 2],
        index: Atom,
    ) -> Lowered<Value> {
        let read = |this: &mut Self, slice: &Value| match slice {
            Value::Seq(slice) => {
                // `get` and `last` name an element before it is known to be there.
                let (len, shape) = (this.len(slice), this.layout_shape(&slice.element));
                let is_there = this.out().compare(Comparison::Lt, index, len);
                let load =
                    |this: &mut Self| this.element(slice, index).and_then(|it| this.read(it));
                this.branch(is_there, &shape, load, |this| this.default_value(&shape))
            }
            _ => refuse("a slice was expected here"),
        };
        let then = |this: &mut Self| read(this, first);
        self.branch(condition, &Shape::Unknown, then, |this| read(this, second))
    }
}
