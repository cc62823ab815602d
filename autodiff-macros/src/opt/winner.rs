//! Differentiates only the winning iteration of a search for a greatest or least value.
//!
//! The loop runs without derivatives and notes which iteration last took the lead. That one runs
//! again afterwards, so reverse mode tapes nothing for the losers.
//!
//! Precondition: the loop is in a reverse region and changes nothing but the leading value, which
//! its terms do not read. Inside another loop the search is left alone, because lanes cannot each
//! follow their own winner.

use crate::front::model::Mode;
use crate::ir::{
    Atom, Block, Builder, Comparison, Effects, Expr, For, Mem, Op, Place, Primitive, Program,
    Renaming, Slope, Stmt, Symbols, statements,
};

/// Whether anything changed.
pub fn run(Program { symbols, body }: &mut Program) -> bool {
    block(symbols, body, false)
}

fn block(symbols: &mut Symbols, stmts: &mut Block, is_reversed: bool) -> bool {
    let mut changed = false;
    for mut stmt in std::mem::take(stmts) {
        match &mut stmt {
            Stmt::For(it) if is_reversed => {
                if let Some(search) = Search::of(symbols, it) {
                    search.replace(&mut symbols.append(stmts), it);
                    changed = true;
                    continue;
                }
            }
            Stmt::Differentiate(it) => {
                changed |= block(symbols, &mut it.body, it.mode == Mode::Reverse);
            }
            Stmt::If(_, then, otherwise) => {
                changed |=
                    block(symbols, then, is_reversed) | block(symbols, otherwise, is_reversed);
            }
            _ => {}
        }
        stmts.push(stmt);
    }
    changed
}

/// A loop whose body ends in `leader = leader.max(term)`, or the like.
struct Search {
    leader: Mem,
    choice: &'static Primitive,
    /// Whether the leader's old value is the first operand of the choice. The other is `term`.
    is_old_first: bool,
    term: Atom,
    /// The statements that compute the term.
    work: Block,
}

impl Search {
    fn of(symbols: &Symbols, it: &For) -> Option<Search> {
        let [
            before @ ..,
            Stmt::Let(new, Expr::Op(Op::Method(choice), operands)),
            Stmt::Store(place, stored),
        ] = &it.body[..]
        else {
            return None;
        };
        let (leader, operands) = (place.mem, <[Atom; 2]>::try_from(&operands[..]).ok()?);
        let old = before.iter().find_map(|stmt| match stmt {
            Stmt::Let(old, Expr::Load(from)) if from == place => Some(*old),
            _ => None,
        })?;
        let position = operands.iter().position(|&it| it == old.into())?;
        let term = operands[1 - position];
        let work = before.iter().filter(|stmt| stmt.results() != [old]);
        let work: Block = work.cloned().collect();

        let is_plain = |stmt: &Stmt| match stmt {
            Stmt::Seed(..) | Stmt::Differentiate(_) | Stmt::Function(_) => false,
            _ => !stmt.uses(|var| var == old),
        };
        let is_alone = term != old.into() && statements(&work).all(is_plain);
        let effects = Effects::of(symbols, &work);
        let is_pure = !effects.foreign
            && !effects.calls_out()
            && !effects.reads.contains(&leader)
            && effects.escaping_writes().next().is_none();
        let is_choice = [Primitive::MAX, Primitive::MIN].contains(choice)
            && *stored == (*new).into()
            && symbols[leader].is_cell()
            && symbols[leader].ty.is_float();
        (is_choice && is_alone && is_pure).then_some(Search {
            leader,
            choice,
            is_old_first: position == 0,
            term,
            work,
        })
    }

    fn replace(&self, out: &mut Builder, original: &For) {
        let start = out.get(self.leader);
        let plain_start = out.op(Op::Detach, &[start]);
        let best = out.cell("best", plain_start);
        let winner = out.cell("winner", original.count);
        let mut body = self.work.clone();
        self.challenge(&mut out.symbols.append(&mut body), best, winner, original);
        out.push(Stmt::For(For { body, ..*original }));

        let index = out.get(winner);
        let mut renaming = Renaming::default();
        renaming.vars.insert(original.index, index);
        let mut again = renaming.copy(out.symbols, &self.work);
        let term = self.term.substituted(&renaming.vars);
        out.symbols.append(&mut again).set(self.leader, term);
        let has_winner = out.compare(Comparison::Ne, index, original.count);
        out.push(Stmt::If(has_winner, again, Block::new()));
        // The two are equal but for the sign of a zero, which must be the primal's.
        let (value, source) = (out.get(best), out.get(self.leader));
        let result = out.op(Op::Graft, &[value, source]);
        out.set(self.leader, result);
    }

    /// Most terms lose outright, so a branch that skips them is cheaper than a chain of choices.
    fn challenge(&self, out: &mut Builder, best: Mem, winner: Mem, it: &For) {
        let (old, term) = (out.get(best), out.op(Op::Detach, &[self.term]));
        let [a, b] = match self.is_old_first {
            true => [old, term],
            false => [term, old],
        };
        let leads = match self.choice == Primitive::MAX {
            true => Comparison::Gt,
            false => Comparison::Lt,
        };
        let (loses, mut close) = (out.compare(leads, old, term), Block::new());
        let mut inside = out.symbols.append(&mut close);
        let zero = Atom::zero(inside.symbols.ty(old));
        let by_term = Slope::first(self.choice, usize::from(self.is_old_first));
        let weight = inside.op(Op::Slope(by_term), &[a, b, zero]);
        let wins = inside.is_nonzero(weight);
        let note = Stmt::Store(Place::cell(winner), it.index.into());
        inside.push(Stmt::If(wins, vec![note], Block::new()));
        let new = inside.op(Op::Method(self.choice), &[a, b]);
        inside.set(best, new);
        out.push(Stmt::If(loses, Block::new(), close));
    }
}
