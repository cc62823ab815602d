//! The program as text. `+=` keeps its place in a sum, and `+~` may be regrouped.

use super::{
    Atom, Call, Comparison, Expr, Hole, Mem, Op, Order, Place, Program, Stmt, Storage, Symbols, Ty,
    Var,
};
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
            (Atom::Const(Ty::Bool, value), _) => write!(f, "{}", value == 1),
            (_, Some(value)) => write!(f, "{value:?}"),
            (Atom::Const(_, value), None) => write!(f, "{value}"),
        }
    }
}

impl Op {
    /// The operations that are written between their operands.
    pub const INFIX: [(&str, Op); 13] = [
        ("+", Op::Add),
        ("-", Op::Sub),
        ("*", Op::Mul),
        ("/", Op::Div),
        ("%", Op::Rem),
        ("&", Op::And),
        ("|", Op::Or),
        ("<", Op::Compare(Comparison::Lt)),
        ("<=", Op::Compare(Comparison::Le)),
        (">", Op::Compare(Comparison::Gt)),
        (">=", Op::Compare(Comparison::Ge)),
        ("==", Op::Compare(Comparison::Eq)),
        ("!=", Op::Compare(Comparison::Ne)),
    ];
}

fn list<T: Copy + Into<Atom>>(atoms: &[T]) -> String {
    let texts: Vec<_> = atoms.iter().map(|&it| it.into().to_string()).collect();
    texts.join(", ")
}

fn binding(results: &[Var]) -> String {
    match results {
        [] => String::new(),
        _ => format!("let ({}) = ", list(results)),
    }
}

fn call(call: &Call) -> String {
    let (results, args) = (binding(&call.results), list(&call.args));
    format!("{results}call {}({args})", call.label.0)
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
            Expr::Op(Op::Method(it), args) if it.is_approximate => {
                format!("~{}({})", it.name, list(args))
            }
            Expr::Op(Op::Method(primitive), args) => format!("{}({})", primitive.name, list(args)),
            Expr::Op(Op::Slope(it), args) => {
                format!("slope {}{:?}({})", it.function(), it.further, list(args))
            }
            Expr::Op(Op::Scale { either: false }, args) => format!("Scale({})", list(args)),
            Expr::Op(op, args) => match Op::INFIX.iter().find(|it| it.1 == *op) {
                Some((sign, _)) => format!("{} {sign} {}", args[0], args[1]),
                None => format!("{op:?}({})", list(args)),
            },
            Expr::Load(place) => self.place(place),
            Expr::Len(place) => format!("len {}", self.place(place)),
            Expr::Literal(text) => text.clone(),
            Expr::Invariant(invariant) => format!("`{}`", invariant.0),
        }
    }

    fn header(&self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let(var, expr) => {
                format!("let v{}: {} = {}", var.0, self.ty(*var), self.expr(expr))
            }
            Stmt::Declare(mem) => {
                let (name, ty) = (self.name(*mem), self[*mem].ty);
                match self[*mem].storage {
                    Storage::Cell => format!("cell {name}: {ty}"),
                    Storage::Array(len) => format!("array {name}: {ty}[{len}]"),
                    Storage::Buffer => format!("buffer {name}: {ty}"),
                    Storage::Tape => format!("tape {name}: {ty}"),
                    Storage::Native(_) => format!("native {name}: {ty}"),
                }
            }
            Stmt::Store(place, value) => format!("{} = {value}", self.place(place)),
            Stmt::Add(place, value, Order::Fixed) => format!("{} += {value}", self.place(place)),
            Stmt::Add(place, value, Order::Free) => format!("{} +~ {value}", self.place(place)),
            Stmt::Reserve(mem, len) => format!("reserve {}, {len}", self.name(*mem)),
            Stmt::Bound(index, len) => format!("bound {index} < {len}"),
            Stmt::Require(condition, message) => format!("require {condition}, {message:?}"),
            Stmt::If(condition, ..) => format!("if {condition}"),
            Stmt::For(it) if it.descending => format!("for v{} down {}", it.index.0, it.count),
            Stmt::For(it) => format!("for v{} up {}", it.index.0, it.count),
            Stmt::Repeat(_, again) => format!("repeat while {}", self.name(*again)),
            Stmt::Function(it) => {
                let head = format!("fn {}({})", it.label.0, list(&it.params));
                match it.returned[..] {
                    [] => head,
                    _ => format!("{head} -> ({})", list(&it.returned)),
                }
            }
            Stmt::Call(it) => call(it),
            Stmt::Foreign(foreign) => {
                let holes = foreign.holes.iter().map(|hole| match hole {
                    Hole::Value(atom) => format!(" {atom}"),
                    Hole::Place { place, .. } => format!(" {}", self.place(place)),
                });
                let (results, holes) = (binding(stmt.results()), holes.collect::<String>());
                format!("{results}rust `{}`{holes}", foreign.code)
            }
            Stmt::Scope(label, _) => format!("scope {}", label.0),
            Stmt::Exit(label) => format!("exit {}", label.0),
            Stmt::Differentiate(region) => format!("{:?} x{}", region.mode, region.width),
            Stmt::Seed(value, seed) => format!("seed {value} with {seed}"),
        }
    }

    fn print(&self, f: &mut fmt::Formatter, block: &[Stmt], indent: usize) -> fmt::Result {
        for stmt in block {
            let mut blocks = stmt.blocks();
            let Some(first) = blocks.next() else {
                writeln!(f, "{:indent$}{};", "", self.header(stmt))?;
                continue;
            };
            writeln!(f, "{:indent$}{} {{", "", self.header(stmt))?;
            self.print(f, first, indent + 2)?;
            if let Some(otherwise) = blocks.find(|it| !it.is_empty()) {
                writeln!(f, "{:indent$}}} else {{", "")?;
                self.print(f, otherwise, indent + 2)?;
            }
            writeln!(f, "{:indent$}}}", "")?;
        }
        Ok(())
    }
}
