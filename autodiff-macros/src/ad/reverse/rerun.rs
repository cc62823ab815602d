//! The reverse sweep of a checkpointed loop.
//!
//! The forward sweep stores only what each iteration starts from. The reverse sweep runs the
//! iteration again on copies of that, with its own reverse sweep straight after, so the tapes hold
//! one iteration at a time.

use super::{Later, Reverse};
use crate::ad::recall::{Sweeps, new_cursor, pop_slots, push_slots};
use crate::ir::{
    Atom, Block, Builder, Effects, Expr, For, Mem, Place, Renaming, Stmt, Storage, Threads, Ty,
    rewrite, substitute, visit_mut,
};
use std::collections::HashMap;

impl Reverse<'_> {
    /// The memories from outside that the body needs, and that will have changed by its reverse sweep.
    fn state_of(&self, it: &For, later: &Later) -> Vec<Mem> {
        let effects = Effects::of(self.symbols, &it.body);
        let used = &(&effects.reads | &effects.writes) | &effects.grows;
        let changes = |mem: &Mem| later.contains(mem) || effects.grows.contains(mem);
        let outside = used.difference(&effects.declares).copied();
        outside.filter(changes).collect()
    }

    pub(super) fn can_rerun(&self, it: &For, later: &Later) -> bool {
        it.reruns && self.can_restore(it, later)
    }

    pub(super) fn can_restore(&self, it: &For, later: &Later) -> bool {
        let calls_out = || Effects::of(self.symbols, &it.body).calls_out();
        let is_flat =
            |&mem: &Mem| self.symbols[mem].rank() <= 1 && self.symbols[mem].ty != Ty::Foreign;
        !calls_out() && self.state_of(it, later).iter().all(is_flat)
    }

    pub(super) fn rerun(&mut self, original: &For, later: &Later) -> Sweeps {
        let effects = Effects::of(self.symbols, &original.body);
        self.undo
            .forbid(effects.reads.into_iter().chain(effects.writes));
        let (mut forward, mut back) = (Block::new(), For::new(self.symbols, original.count));
        let (mut copies, mut whole) = (HashMap::new(), Sweeps::default());
        // The iterations of a parallel loop all start from the same state.
        let (save, restore) = match original.threads {
            Threads::Many => (&mut whole.forward, &mut whole.backward),
            _ => (&mut forward, &mut back.body),
        };
        for mem in self.state_of(original, later) {
            copies.insert(mem, self.carry(mem, save, restore));
        }

        let plain = Renaming::default().copy(self.symbols, &original.body);
        forward.extend(self.without_derivatives(plain));

        let outer = std::mem::take(&mut self.preamble);
        let sweeps = self.fused(&original.body);
        self.preamble = outer;
        let mut again = [sweeps.forward, sweeps.backward].concat();
        self.link.separate(self.symbols, &mut again);
        let renamed = HashMap::from([(original.index, back.index.into())]);
        substitute(&mut again, &renamed);
        visit_mut(&mut again, &mut |stmt| {
            stmt.mems_mut(|mem| *mem = *copies.get(mem).unwrap_or(mem))
        });
        back.body.append(&mut again);
        (back.descending, back.threads) = (!original.descending, original.threads);
        whole.forward.push(Stmt::For(For {
            body: forward,
            ..*original
        }));
        whole.backward.push(Stmt::For(back));
        whole
    }

    /// The block as the forward sweep runs it. Shadows still grow with their memories.
    fn without_derivatives(&mut self, mut block: Block) -> Block {
        rewrite(self.symbols, &mut block, &mut |symbols, stmt, out| {
            match stmt {
                Stmt::Seed(..) => return,
                Stmt::Reserve(mem, len) => self.shadows.reserve(&mut symbols.append(out), mem, len),
                _ => {}
            }
            out.push(stmt);
        });
        block
    }

    /// Pushes the memory's contents in `save`, and pops them in `restore` into the copy that it gives.
    fn carry(&mut self, mem: Mem, save: &mut Block, restore: &mut Block) -> Mem {
        let (info, one) = (self.symbols[mem].clone(), Atom::usize(1));
        let (storage, fixed_len) = match (info.rank(), info.storage) {
            (0, _) => (Storage::Cell, Some(one)),
            (_, Storage::Array(len)) => (Storage::Array(len), Some(Atom::usize(len))),
            _ => (Storage::Buffer, None),
        };
        let (saved_len, restored_len) = match fixed_len {
            Some(len) => (len, len),
            None => {
                let (lens, cursor) = self.stack(Ty::USIZE);
                let out = &mut self.symbols.append(save);
                let len = out.bind(Ty::USIZE, Expr::Len(Place::cell(mem)));
                let slot = push_slots(out, cursor, one, &[lens]);
                out.push(Stmt::Store(Place::at(lens, slot), len));
                let out = &mut self.symbols.append(restore);
                let slot = pop_slots(out, cursor, one);
                (len, out.load(Place::at(lens, slot)))
            }
        };
        let (tape, cursor) = self.stack(info.ty);
        let copy = self.symbols.mem(info.name, info.ty, storage);

        let out = &mut self.symbols.append(save);
        let first = push_slots(out, cursor, saved_len, &[tape]);
        out.repeat(saved_len, |body, index| {
            let (slot, value) = (body.add(first, index), body.load(element(body, mem, index)));
            body.push(Stmt::Store(Place::at(tape, slot), value));
        });

        let out = &mut self.symbols.append(restore);
        out.push(Stmt::Declare(copy));
        if fixed_len.is_none() {
            out.push(Stmt::Reserve(copy, restored_len));
        }
        let first = pop_slots(out, cursor, restored_len);
        out.repeat(restored_len, |body, index| {
            let slot = body.add(first, index);
            let value = body.load(Place::at(tape, slot));
            body.push(Stmt::Store(element(body, copy, index), value));
        });
        copy
    }

    /// A new tape and its cursor.
    fn stack(&mut self, ty: Ty) -> (Mem, Mem) {
        let tape = self.symbols.mem("checkpoints", ty, Storage::Tape);
        self.preamble.push(Stmt::Declare(tape));
        (tape, new_cursor(self.symbols, &mut self.preamble))
    }
}

fn element(out: &Builder, mem: Mem, index: Atom) -> Place {
    match out.symbols[mem].rank() {
        0 => Place::cell(mem),
        _ => Place::at(mem, index),
    }
}
