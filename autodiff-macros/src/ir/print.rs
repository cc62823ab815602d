//! The program as text.

use super::{Atom, Call, Expr, Hole, Mem, Op, Place, Program, Stmt, Symbols};
use std::fmt;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.symbols.print(f, &self.body, 0)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self, self.as_float()) {
            (Atom::Var(var), _) => write!(f, "v{}", var.0),
            (_, Some(value)) => write!(f, "{value:?}"),
            (Atom::Const(_, value), None) => write!(f, "{value}"),
        }
    }
}

fn list<T: Copy + Into<Atom>>(atoms: &[T]) -> String {
    let texts: Vec<_> = atoms.iter().map(|&it| it.into().to_string()).collect();
    texts.join(", ")
}

fn call(call: &Call) -> String {
    let (results, args) = (list(&call.results), list(&call.args));
    format!("({results}) = f{}({args})", call.label.0)
}

impl Symbols {
    pub fn name(&self, mem: Mem) -> String {
        format!("{}_{}", self[mem].name, mem.0)
    }

    fn place(&self, place: &Place) -> String {
        let indices = place.indices.iter().map(|index| format!("[{index}]"));
        self.name(place.mem) + &indices.collect::<String>()
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Op(Op::Method(primitive), args) => format!("{}({})", primitive.name, list(args)),
            Expr::Op(Op::Slope(it), args) => {
                format!("slope {}{:?}({})", it.function(), it.further, list(args))
            }
            Expr::Op(op, args) => format!("{op:?}({})", list(args)),
            Expr::Load(place) => self.place(place),
            Expr::Len(place) => format!("len {}", self.place(place)),
            Expr::Literal(text) => text.clone(),
            Expr::Invariant(invariant) => format!("`{}`", invariant.0),
        }
    }

    fn header(&self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let(var, expr) => format!("v{}: {} = {}", var.0, self.ty(*var), self.expr(expr)),
            Stmt::Declare(mem) => format!("declare {}: {}", self.name(*mem), self[*mem].ty),
            Stmt::Store(place, value) => format!("{} = {value}", self.place(place)),
            Stmt::Add(place, value, _) => format!("{} += {value}", self.place(place)),
            Stmt::Reserve(mem, len) => format!("reserve {}, {len}", self.name(*mem)),
            Stmt::Bound(index, len) => format!("bound {index} < {len}"),
            Stmt::Require(condition, message) => format!("require {condition}, {message:?}"),
            Stmt::If(condition, ..) => format!("if {condition}"),
            Stmt::For(it) if it.descending => format!("for v{} down {}", it.index.0, it.count),
            Stmt::For(it) => format!("for v{} up {}", it.index.0, it.count),
            Stmt::Repeat(_, again) => format!("repeat while {}", self.name(*again)),
            Stmt::Recursion(it) => {
                let (params, returned) = (list(&it.params), list(&it.returned));
                format!("{} where ({params}) -> ({returned})", call(&it.call))
            }
            Stmt::Recur(it) => call(it),
            Stmt::Foreign(foreign) => {
                let holes = foreign.holes.iter().map(|hole| match hole {
                    Hole::Value(atom) => format!(" {atom}"),
                    Hole::Place { place, .. } => format!(" {}", self.place(place)),
                });
                let (results, holes) = (list(stmt.results()), holes.collect::<String>());
                format!("({results}) = rust `{}`{holes}", foreign.code)
            }
            Stmt::Scope(label, _) => format!("scope {}", label.0),
            Stmt::Exit(label) => format!("exit {}", label.0),
            Stmt::Differentiate(region) => format!("{:?} x{}", region.mode, region.width),
            Stmt::Seed(value, seed) => format!("seed {value} with {seed}"),
        }
    }

    fn print(&self, f: &mut fmt::Formatter, block: &[Stmt], indent: usize) -> fmt::Result {
        for stmt in block {
            writeln!(f, "{:indent$}{}", "", self.header(stmt))?;
            for (position, inner) in stmt.blocks().enumerate() {
                if position > 0 && !inner.is_empty() {
                    writeln!(f, "{:indent$}else", "")?;
                }
                self.print(f, inner, indent + 2)?;
            }
        }
        Ok(())
    }
}
