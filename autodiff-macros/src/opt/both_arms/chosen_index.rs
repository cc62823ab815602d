//! Turns `x[if c { i } else { j }]` into `if c { x[i] } else { x[j] }`, whose arms can both be run.

use super::Moving;
use super::speculate::with_result_in_cell;
use crate::ir::{
    Atom, Block, Builder, Effects, Expr, Op, Program, Renaming, Stmt, Var, rewrite, statements,
};
use std::collections::HashMap;

/// How many operations may lie between a choice and the index.
const DEPTH: usize = 5;
/// How many choices one access is split by.
const MOST_CHOICES: usize = 3;

/// Says whether it found any.
pub fn run(Program { symbols, body }: &mut Program, arguments: usize) -> bool {
    let (moving, effects) = (
        Moving::of(symbols, body, arguments),
        Effects::of(symbols, body),
    );
    let integers = statements(body).filter_map(|stmt| match stmt {
        Stmt::Let(var, expr @ (Expr::Op(..) | Expr::Load(_)))
            if symbols.ty(*var).is_int() && !effects.disturbs(symbols, expr) =>
        {
            Some((*var, expr.clone()))
        }
        _ => None,
    });
    let indices = Indices {
        definitions: integers.collect(),
        moving,
    };
    let before = symbols.vars.len();
    rewrite(symbols, body, &mut |symbols, stmt, block| match stmt
        .moved_type(symbols)
        .is_some_and(|it| it.is_float())
    {
        true => indices.split(&mut symbols.append(block), stmt, &HashMap::new()),
        false => block.push(stmt),
    });
    symbols.vars.len() > before
}

struct Indices {
    /// The integers that could be computed again.
    definitions: HashMap<Var, Expr>,
    moving: Moving,
}

/// The value of each condition in the branches so far.
type Assumed = HashMap<Atom, bool>;

impl Indices {
    fn split(&self, out: &mut Builder, mut stmt: Stmt, assumed: &Assumed) {
        let mut indices = stmt.place().into_iter().flat_map(|it| &it.indices);
        let condition = indices.find_map(|&it| self.choice(it, assumed, DEPTH));
        drop(indices);
        let Some(condition) = condition.filter(|_| assumed.len() < MOST_CHOICES) else {
            if !assumed.is_empty() {
                stmt.places_mut(|place| {
                    (place.indices.iter_mut())
                        .for_each(|it| *it = self.again(out, *it, assumed, DEPTH))
                });
            }
            return out.push(stmt);
        };
        with_result_in_cell(out, stmt, |out, stmts| {
            let [then, otherwise] = [true, false].map(|holds| {
                let (mut assumed, mut arm) = (assumed.clone(), Block::new());
                assumed.insert(condition, holds);
                for stmt in Renaming::default().copy(out.symbols, &stmts) {
                    self.split(&mut out.symbols.append(&mut arm), stmt, &assumed);
                }
                arm
            });
            out.push(Stmt::If(condition, then, otherwise));
        });
    }

    fn definition(&self, atom: Atom, depth: usize) -> Option<&Expr> {
        self.definitions.get(&atom.var()?).filter(|_| depth > 0)
    }

    /// A moving condition that the integer is chosen by.
    fn choice(&self, atom: Atom, assumed: &Assumed, depth: usize) -> Option<Atom> {
        let operands = match self.definition(atom, depth)? {
            Expr::Op(Op::Select, args) if self.moving.at_all(args[0]) => {
                match assumed.get(&args[0]) {
                    Some(&holds) => &args[if holds { 1..2 } else { 2..3 }],
                    None => return Some(args[0]),
                }
            }
            Expr::Op(_, args) => args,
            Expr::Load(place) => &place.indices,
            _ => return None,
        };
        operands
            .iter()
            .find_map(|&it| self.choice(it, assumed, depth - 1))
    }

    /// Computes the integer again, without the choices that are assumed.
    fn again(&self, out: &mut Builder, atom: Atom, assumed: &Assumed, depth: usize) -> Atom {
        let Some(mut expr) = self.definition(atom, depth).cloned() else {
            return atom;
        };
        let operands = match &mut expr {
            Expr::Op(Op::Select, args) if assumed.contains_key(&args[0]) => {
                let chosen = args[if assumed[&args[0]] { 1 } else { 2 }];
                return self.again(out, chosen, assumed, depth - 1);
            }
            Expr::Op(_, args) => args,
            Expr::Load(place) => &mut place.indices,
            _ => return atom,
        };
        (operands.iter_mut()).for_each(|it| *it = self.again(out, *it, assumed, depth - 1));
        out.bind(out.symbols.ty(atom), expr)
    }
}
