//! Values, and the storage behind them.

mod choice;
mod conform;
mod fields;
mod held;
mod layout;
mod native;
mod reading;
mod sequence;
mod storage;
mod to_native;
mod union;
mod value;

pub use held::is_copy;
pub use native::Leaf;
pub use union::Union;
pub use value::{Access, Closure, Extent, Foreign, Late, Layout, Nature, Path, Record, Seq, Value};

use super::{Lower, Lowered, Lowerer};
use crate::ir::{Block, Mem, Stmt};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Memory {
    /// Storage that was read while it could still take a new form, as the payload of a `None` can.
    /// Each has its anchor, and a test of whether it has taken one since.
    watched: Vec<(Mem, Box<dyn Fn() -> bool>)>,
    /// Layouts whose memories are not all known yet, by the memory whose room they must follow.
    growing: HashMap<Mem, Layout>,
    arenas: Vec<Rc<Seq>>,
    /// The roots below this number are the derivative's parameters. It is absent until they are all there.
    argument_roots: Option<usize>,
    /// Declarations to put at each anchor.
    anchored: HashMap<Mem, Block>,
    /// The anchor at which declarations are being made, and the one at which each inner anchor was.
    current_anchor: Option<Mem>,
    outer_anchors: HashMap<Mem, Mem>,
    natives: HashMap<Path, Mem>,
    /// The roots that hold a borrow from foreign code, which ends when its owner changes.
    loans: Vec<usize>,
    /// Storage of ours, with the copy of it that foreign code is about to change.
    write_backs: Vec<(Value, Value)>,
}

impl Memory {
    /// The anchor that comes before all code, for what lasts the whole call.
    pub fn first_anchor(&self) -> Mem {
        Mem(0)
    }

    /// Whether what is declared at the anchor comes before the code that first used this memory number.
    fn is_older(&self, anchor: Mem, than: Mem) -> bool {
        anchor < than
            || self
                .outer_anchors
                .get(&anchor)
                .is_some_and(|&outer| self.is_older(outer, than))
    }

    pub fn end_arguments(&mut self, roots: usize) {
        self.argument_roots = Some(roots);
    }

    pub fn is_in_argument(&self, path: &Path) -> bool {
        self.argument_roots.is_none_or(|count| path.root < count)
    }

    /// Puts each declaration in the place of its anchor.
    pub fn declare_at_anchors(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut()
                .for_each(|inner| self.declare_at_anchors(inner));
            match stmt {
                Stmt::Declare(anchor) if self.anchored.contains_key(&anchor) => {
                    let mut declarations = self.anchored.remove(&anchor).unwrap_or_default();
                    self.declare_at_anchors(&mut declarations);
                    block.append(&mut declarations);
                }
                _ => block.push(stmt),
            }
        }
    }
}

impl Lowerer {
    /// Runs `lower`, then copies back what its foreign code was lent copies of.
    pub fn writing_back(&mut self, lower: impl Lower<Value>) -> Lowered<Value> {
        let outer = std::mem::take(&mut self.memory.write_backs);
        let value = lower(self);
        let write_backs = std::mem::replace(&mut self.memory.write_backs, outer);
        let value = value?;
        for (home, copy) in write_backs {
            self.assign(&home, copy)?;
        }
        Ok(value)
    }
}
