//! Whether a program is well formed. One that is not is declined and never emitted.

use super::{Atom, Effects, Expr, Label, Mem, Op, Place, Program, Stmt, Storage, Symbols, Ty, Var};
use std::collections::{BTreeSet, HashMap, HashSet};

type Checked = Result<(), String>;

pub fn verify(program: &Program) -> Checked {
    let mut verifier = Verifier {
        symbols: &program.symbols,
        defined: HashSet::new(),
        visible: HashSet::new(),
        declared: HashSet::new(),
        functions: HashMap::new(),
        scoped: Effects::of(&program.symbols, &program.body).declares,
    };
    verifier.block(&program.body, &[], &[])
}

struct Verifier<'a> {
    symbols: &'a Symbols,
    defined: HashSet<Var>,
    visible: HashSet<Var>,
    declared: HashSet<Mem>,
    /// The functions in scope, with how many values each takes and returns.
    functions: HashMap<Label, [usize; 2]>,
    /// The memories that are declared somewhere. Other buffers last for the whole call.
    scoped: BTreeSet<Mem>,
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn block(&mut self, block: &[Stmt], binders: &[Var], returned: &[Atom]) -> Checked {
        self.define(binders)?;
        for stmt in block {
            self.stmt(stmt)?;
        }
        returned.iter().try_for_each(|&atom| self.used(atom))?;
        for var in block.iter().flat_map(Stmt::results).chain(binders) {
            self.visible.remove(var);
        }
        for stmt in block {
            match stmt {
                Stmt::Declare(mem) => _ = self.declared.remove(mem),
                Stmt::Function(it) => _ = self.functions.remove(&it.label),
                _ => {}
            }
        }
        Ok(())
    }

    fn define(&mut self, vars: &[Var]) -> Checked {
        vars.iter().try_for_each(|&var| {
            self.visible.insert(var);
            ensure(self.defined.insert(var), || {
                format!("v{} is defined twice", var.0)
            })
        })
    }

    fn used(&self, atom: Atom) -> Checked {
        let visible = atom.var().is_none_or(|var| self.visible.contains(&var));
        ensure(visible, || format!("{atom} is out of scope"))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Checked {
        let (mut atoms, mut mems, mut returned) = (Vec::new(), Vec::new(), &[][..]);
        match stmt {
            Stmt::Function(it) => {
                returned = &it.returned;
                self.functions
                    .insert(it.label, [it.params.len(), returned.len()]);
            }
            Stmt::Declare(mem) => drop(self.declared.insert(*mem)),
            _ => stmt.atoms(|&atom| atoms.push(atom)),
        }
        atoms.into_iter().try_for_each(|atom| self.used(atom))?;
        stmt.places(|place| mems.push(place.mem));
        if let Stmt::Reserve(mem, _) | Stmt::Repeat(_, mem) = stmt {
            mems.push(*mem);
        }
        for mem in mems {
            let on_stack = matches!(self.symbols[mem].storage, Storage::Cell | Storage::Array(_));
            let is_scoped = on_stack || self.scoped.contains(&mem);
            let fault = || format!("{} is out of scope", self.symbols.name(mem));
            ensure(!is_scoped || self.declared.contains(&mem), fault)?;
        }
        self.types(stmt)?;
        for inner in stmt.blocks() {
            self.block(inner, stmt.binders(), returned)?;
        }
        self.define(stmt.results())
    }

    fn has(&self, atom: Atom, ty: Ty) -> Checked {
        let found = self.symbols.ty(atom);
        // A scalar may stand for every lane, and lanes for consecutive elements.
        ensure(found.lane() == ty.lane(), || {
            format!("{atom} is {found}, not {ty}")
        })
    }

    fn holds(&self, place: &Place, value: Atom) -> Checked {
        let info = &self.symbols[place.mem];
        let fault = || format!("{} has the wrong number of indices", info.name);
        ensure(place.indices.len() == info.rank(), fault)?;
        (place.indices.iter()).try_for_each(|&index| self.has(index, Ty::USIZE))?;
        self.has(value, info.ty)
    }

    fn types(&self, stmt: &Stmt) -> Checked {
        match stmt {
            Stmt::Let(var, Expr::Load(place)) => self.holds(place, (*var).into()),
            Stmt::Store(place, value) | Stmt::Add(place, value, _) => self.holds(place, *value),
            Stmt::Let(var, Expr::Op(op, args)) => {
                let ty = self.symbols.ty(*var);
                let alike = |args: &[Atom], ty| args.iter().try_for_each(|&it| self.has(it, ty));
                match op {
                    Op::Copy | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Neg => alike(args, ty),
                    Op::Compare(_) | Op::Distance => alike(args, self.symbols.ty(args[0])),
                    Op::Select => self.has(args[0], Ty::Bool).and(alike(&args[1..], ty)),
                    Op::Scale { .. } => self.has(args[0], ty).and(self.has(args[1], ty.lane())),
                    _ => Ok(()),
                }
            }
            Stmt::If(condition, ..) | Stmt::Require(condition, _) => self.has(*condition, Ty::Bool),
            Stmt::For(it) => self.has(it.count, Ty::USIZE),
            Stmt::Call(it) => {
                let fits =
                    self.functions.get(&it.label) == Some(&[it.args.len(), it.results.len()]);
                ensure(fits, || format!("no function {} fits its call", it.label.0))
            }
            _ => Ok(()),
        }
    }
}
