//! Forward mode: each active statement is followed by its tangent.

use super::activity::Activity;
use super::linearise;
use super::shadows::Shadows;
use super::twins::{self, Link};
use crate::ir::{
    Atom, Block, Builder, Call, Decline, Expr, Label, Op, Region, Stmt, Symbols, Ty, Var,
};
use std::collections::HashMap;

pub fn differentiate(out: &mut Builder, region: &Region) -> Result<(), Decline> {
    let activity = &Activity::of(out.symbols, region)?;
    let mut forward = Forward {
        width: region.width,
        activity,
        shadows: Shadows::new(out, region, activity)?,
        link: Link::new(out, region, activity),
        tangents: HashMap::new(),
        functions: HashMap::new(),
    };
    for stmt in region.body.clone() {
        forward.stmt(out, stmt);
    }
    Ok(())
}

struct Forward<'a> {
    width: usize,
    activity: &'a Activity,
    shadows: Shadows,
    link: Link,
    tangents: HashMap<Var, Atom>,
    /// For each function, the positions of its active parameters and results.
    functions: HashMap<Label, (Vec<usize>, Vec<usize>)>,
}

impl Forward<'_> {
    fn tangent_type(&self, symbols: &Symbols, atom: impl Into<Atom>) -> Ty {
        symbols.ty(atom).widened(self.width)
    }

    fn tangent(&self, symbols: &Symbols, atom: Atom) -> Atom {
        let known = atom.var().and_then(|var| self.tangents.get(&var).copied());
        known.unwrap_or(Atom::zero(self.tangent_type(symbols, atom)))
    }

    fn fresh_tangent(&mut self, symbols: &mut Symbols, var: Var) -> Var {
        let tangent = symbols.var(self.tangent_type(symbols, var));
        self.tangents.insert(var, tangent.into());
        tangent
    }

    fn block(&mut self, symbols: &mut Symbols, block: &mut Block) {
        for stmt in std::mem::take(block) {
            self.stmt(&mut symbols.append(block), stmt);
        }
    }

    fn stmt(&mut self, out: &mut Builder, mut stmt: Stmt) {
        if let Some(call) = twins::Call::of(&stmt, self.activity) {
            return out.block.extend(call.forward(&self.link, &self.shadows));
        }
        if let Some(step) = twins::second_order(&stmt, self.activity, &self.shadows) {
            return out.block.extend(step);
        }
        match &mut stmt {
            Stmt::Function(it) => {
                let params = self.activity.positions(&it.params);
                let results = self.activity.positions(&it.returned);
                for &position in &params {
                    let tangent = self.fresh_tangent(out.symbols, it.params[position]);
                    it.params.push(tangent);
                }
                self.functions.insert(it.label, (params, results.clone()));
                self.block(out.symbols, &mut it.body);
                for position in results {
                    (it.returned).push(self.tangent(out.symbols, it.returned[position]));
                }
            }
            Stmt::Call(call) => self.call(out.symbols, call),
            _ => (stmt.blocks_mut()).for_each(|inner| self.block(out.symbols, inner)),
        }
        if stmt.blocks().next().is_some() {
            return out.push(stmt);
        }
        out.push(stmt.clone());
        match stmt {
            Stmt::Let(var, Expr::Load(place)) if self.activity.atom(var) => {
                self.tangents.insert(var, self.shadows.load(out, &place));
            }
            Stmt::Let(var, Expr::Op(op, args)) if self.activity.atom(var) => {
                let tangent = self.operation(out, var, &op, &args);
                self.tangents.insert(var, tangent);
            }
            Stmt::Declare(mem) => {
                for &shadow in self.shadows.mems(mem) {
                    out.push(Stmt::Declare(shadow));
                }
            }
            Stmt::Reserve(mem, len) => self.shadows.reserve(out, mem, len),
            Stmt::Store(place, value) if self.activity.mem(place.mem) => {
                let tangent = self.tangent(out.symbols, value);
                self.shadows.store(out, &place, tangent);
            }
            Stmt::Add(place, value, _)
                if self.activity.mem(place.mem) && self.activity.atom(value) =>
            {
                let tangent = self.tangent(out.symbols, value);
                self.shadows.add(out, &place, tangent);
            }
            _ => {}
        }
    }

    fn operation(&self, out: &mut Builder, var: Var, op: &Op, args: &[Atom]) -> Atom {
        let ty = self.tangent_type(out.symbols, var);
        if let (Op::Select, &[condition, then, otherwise]) = (op, args) {
            let [then, otherwise] = [then, otherwise].map(|it| self.tangent(out.symbols, it));
            return out.select(condition, then, otherwise);
        }
        let mut sum = Atom::empty_sum(ty);
        for (position, arg) in linearise::operands(op, args) {
            if self.activity.atom(arg) {
                let tangent = self.tangent(out.symbols, arg);
                let term =
                    linearise::factor(out, var.into(), op, args, position).apply(out, tangent, ty);
                sum = out.add(sum, term);
            }
        }
        sum
    }

    fn call(&mut self, symbols: &mut Symbols, call: &mut Call) {
        let (params, results) = self.functions[&call.label].clone();
        for position in params {
            call.args.push(self.tangent(symbols, call.args[position]));
        }
        for position in results {
            let tangent = self.fresh_tangent(symbols, call.results[position]);
            call.results.push(tangent);
        }
    }
}
