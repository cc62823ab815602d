//! Appending statements to a block.

use super::{
    Atom, Block, Comparison, Expr, For, Mem, Op, Place, Primitive, Stmt, Storage, Symbols, Threads,
    Ty, fold,
};

pub struct Builder<'a> {
    pub symbols: &'a mut Symbols,
    pub block: &'a mut Block,
}

impl Symbols {
    pub fn append<'a>(&'a mut self, block: &'a mut Block) -> Builder<'a> {
        let symbols = self;
        Builder { symbols, block }
    }
}

impl Builder<'_> {
    pub fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    pub fn bind(&mut self, ty: Ty, expr: Expr) -> Atom {
        if let Expr::Op(op, args) = &expr
            && let Some(known) = fold(self.symbols, ty, op, args)
        {
            return known;
        }
        let var = self.symbols.var(ty);
        self.push(Stmt::Let(var, expr));
        var.into()
    }

    pub fn typed(&mut self, ty: Ty, op: Op, args: &[Atom]) -> Atom {
        self.bind(ty, Expr::Op(op, args.to_vec()))
    }

    /// An operation whose result has the type of its first operand.
    pub fn op(&mut self, op: Op, args: &[Atom]) -> Atom {
        self.typed(self.symbols.ty(args[0]), op, args)
    }

    pub fn add(&mut self, left: Atom, right: Atom) -> Atom {
        self.op(Op::Add, &[left, right])
    }

    pub fn sub(&mut self, left: Atom, right: Atom) -> Atom {
        self.op(Op::Sub, &[left, right])
    }

    pub fn mul(&mut self, left: Atom, right: Atom) -> Atom {
        self.op(Op::Mul, &[left, right])
    }

    pub fn next(&mut self, count: Atom) -> Atom {
        self.add(count, Atom::usize(1))
    }

    pub fn min(&mut self, left: Atom, right: Atom) -> Atom {
        self.op(Op::Method(Primitive::MIN), &[left, right])
    }

    /// A method that the engine's own code calls by name.
    pub fn method(&mut self, ty: Ty, name: &str, args: &[Atom]) -> Atom {
        let primitive = Primitive::named(name).expect("it is in the table");
        self.typed(ty, Op::Method(primitive), args)
    }

    pub fn distance(&mut self, start: Atom, end: Atom) -> Atom {
        self.typed(Ty::USIZE, Op::Distance, &[start, end])
    }

    pub fn not(&mut self, condition: Atom) -> Atom {
        self.op(Op::Not, &[condition])
    }

    pub fn compare(&mut self, comparison: Comparison, left: Atom, right: Atom) -> Atom {
        self.typed(Ty::Bool, Op::Compare(comparison), &[left, right])
    }

    pub fn is_nonzero(&mut self, value: Atom) -> Atom {
        match self.symbols.ty(value) {
            Ty::Lanes(..) => self.typed(Ty::Bool, Op::Nonzero, &[value]),
            ty => self.compare(Comparison::Ne, value, Atom::zero(ty)),
        }
    }

    pub fn is_any_nonzero(&mut self, values: &[Atom]) -> Atom {
        values.iter().fold(Atom::FALSE, |any, &value| {
            let is_nonzero = self.is_nonzero(value);
            self.op(Op::Or, &[any, is_nonzero])
        })
    }

    pub fn select(&mut self, condition: Atom, then: Atom, otherwise: Atom) -> Atom {
        let ty = self.symbols.ty(then);
        self.typed(ty, Op::Select, &[condition, then, otherwise])
    }

    pub fn load(&mut self, place: Place) -> Atom {
        self.bind(self.symbols[place.mem].ty, Expr::Load(place))
    }

    pub fn get(&mut self, cell: Mem) -> Atom {
        self.load(Place::cell(cell))
    }

    pub fn set(&mut self, cell: Mem, value: Atom) {
        self.push(Stmt::Store(Place::cell(cell), value));
    }

    /// Declares a cell that starts with this value.
    pub fn cell(&mut self, name: &str, value: Atom) -> Mem {
        let cell = (self.symbols).mem(name, self.symbols.ty(value), Storage::Cell);
        self.push(Stmt::Declare(cell));
        self.set(cell, value);
        cell
    }

    /// Moves a cell on by `step`, and gives what it held before and holds now.
    pub fn advance(&mut self, cell: Mem, step: Atom) -> (Atom, Atom) {
        let before = self.get(cell);
        let after = self.add(before, step);
        self.set(cell, after);
        (before, after)
    }

    pub fn repeat(&mut self, count: Atom, body: impl FnOnce(&mut Builder, Atom)) {
        let mut it = For::new(self.symbols, count);
        body(&mut self.symbols.append(&mut it.body), it.index.into());
        self.push(Stmt::For(it));
    }

    pub fn fill(&mut self, mem: Mem, len: Atom, value: Atom) {
        self.repeat(len, |body, index| {
            body.push(Stmt::Store(Place::at(mem, index), value))
        });
    }

    pub fn copy(&mut self, to: Mem, from: Mem, len: Atom) {
        self.copy_run((to, Atom::usize(0)), (from, Atom::usize(0)), len);
    }

    /// Each run is given by its memory and its start.
    pub fn copy_run(&mut self, to: (Mem, Atom), from: (Mem, Atom), len: Atom) {
        self.repeat(len, |body, index| {
            let [to, from] = [to, from].map(|(mem, start)| Place::at(mem, body.add(start, index)));
            let value = body.load(from);
            body.push(Stmt::Store(to, value));
        });
    }
}

impl For {
    /// An ascending loop with nothing in it yet.
    pub fn new(symbols: &mut Symbols, count: Atom) -> For {
        For {
            index: symbols.var(Ty::USIZE),
            count,
            descending: false,
            reruns: false,
            is_leftover: false,
            threads: Threads::One,
            body: Block::new(),
        }
    }
}
