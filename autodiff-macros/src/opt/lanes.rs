//! Splits wide values into one scalar for each lane, which can be differentiated again.
//!
//! Precondition: no foreign code takes a wide memory, or else the derivative is declined. No loop
//! has been widened yet.

use crate::ir::{
    Atom, Decline, Expr, Mem, Op, Program, Stmt, Symbols, Ty, Var, decline, rewrite, visit,
};
use std::collections::HashMap;

pub fn split_lanes(Program { symbols, body }: &mut Program) -> Result<(), Decline> {
    // A link takes all the lanes of a derivative in one buffer, and would not see the parts.
    let mut is_linked = false;
    visit(body, &mut |stmt| {
        if let Stmt::Foreign(_) = stmt {
            stmt.places(|place| is_linked |= symbols[place.mem].ty.is_wide());
        }
    });
    if is_linked {
        return decline("it holds a derivative that has a width and calls a rule or a twin");
    }

    let mut lanes = Lanes::default();
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::Let(var, Expr::Op(Op::Lane(lane), args)) = &stmt {
            let part = lanes.atom(symbols, args[0], *lane);
            return out.push(Stmt::Let(*var, Expr::copy(part)));
        }
        let subject = match &mut stmt {
            Stmt::Let(var, _) => symbols.ty(*var),
            Stmt::Declare(mem) | Stmt::Reserve(mem, _) => symbols[*mem].ty,
            Stmt::Store(_, value) | Stmt::Add(_, value, _) => symbols.ty(*value),
            _ => Ty::Foreign,
        };
        match subject {
            Ty::Lanes(_, width) => out.extend((0..width).map(|it| lanes.stmt(symbols, &stmt, it))),
            _ => {
                lanes.operands(symbols, &mut stmt, out);
                out.push(stmt);
            }
        }
    });
    Ok(())
}

#[derive(Default)]
struct Lanes {
    vars: HashMap<(Var, usize), Var>,
    mems: HashMap<(Mem, usize), Mem>,
}

impl Lanes {
    fn var(&mut self, symbols: &mut Symbols, var: Var, lane: usize) -> Var {
        let ty @ Ty::Lanes(..) = symbols.ty(var) else {
            return var;
        };
        let narrow = || symbols.var(ty.lane());
        *self.vars.entry((var, lane)).or_insert_with(narrow)
    }

    fn atom(&mut self, symbols: &mut Symbols, atom: Atom, lane: usize) -> Atom {
        match atom {
            Atom::Var(var) => self.var(symbols, var, lane).into(),
            Atom::Const(ty, bits) => Atom::Const(ty.lane(), bits),
        }
    }

    fn stmt(&mut self, symbols: &mut Symbols, wide: &Stmt, lane: usize) -> Stmt {
        let mut stmt = wide.clone();
        stmt.atoms_mut(|atom| *atom = self.atom(symbols, *atom, lane));
        stmt.mems_mut(|mem| {
            let info = symbols[*mem].clone();
            let narrow = || symbols.mem(info.name, info.ty.lane(), info.storage);
            *mem = *self.mems.entry((*mem, lane)).or_insert_with(narrow);
        });
        if let Stmt::Let(var, expr) = &mut stmt {
            *var = self.var(symbols, *var, lane);
            if let Expr::Op(Op::Pack, args) = expr {
                *expr = Expr::copy(args[lane]);
            }
        }
        stmt
    }

    fn operands(&mut self, symbols: &mut Symbols, stmt: &mut Stmt, out: &mut Vec<Stmt>) {
        let call = match stmt {
            // A seed belongs to a region that is yet to be differentiated, and stays wide.
            Stmt::Seed(_, seed) => {
                let (ty, lanes) = (symbols.ty(*seed), self.atoms(symbols, &[*seed]));
                if lanes.len() > 1 {
                    *seed = symbols.append(out).typed(ty, Op::Pack, &lanes);
                }
                return;
            }
            Stmt::Function(it) => {
                it.params = self.vars(symbols, &it.params);
                it.returned = self.atoms(symbols, &it.returned);
                return;
            }
            Stmt::Call(call) => call,
            _ => return,
        };
        call.args = self.atoms(symbols, &call.args);
        call.results = self.vars(symbols, &call.results);
    }

    fn atoms(&mut self, symbols: &mut Symbols, atoms: &[Atom]) -> Vec<Atom> {
        let mut all = Vec::new();
        for &atom in atoms {
            let width = symbols.ty(atom).width();
            all.extend((0..width).map(|lane| self.atom(symbols, atom, lane)));
        }
        all
    }

    fn vars(&mut self, symbols: &mut Symbols, vars: &[Var]) -> Vec<Var> {
        let atoms: Vec<Atom> = vars.iter().map(|&var| var.into()).collect();
        let lanes = self.atoms(symbols, &atoms);
        lanes.into_iter().filter_map(Atom::var).collect()
    }
}
