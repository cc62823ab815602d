//! Reads the IR as it is printed, except that expressions may nest and `let` has no type.
//! Operators need spaces around them, and have no precedence: write `(a * b) + c`.

use crate::front::model::Mode;
use crate::ir::*;
use std::collections::{HashMap, VecDeque};

/// The program, and the names that the text gave to its variables.
pub fn program(text: &str) -> (Program, HashMap<String, Var>) {
    let pad = |text: String, it| text.replace(it, &format!(" {it} "));
    let text = "()[]{},:;".chars().fold(text.into(), pad);
    let mut reader = Reader::default();
    reader.words.extend(text.split_whitespace().chain(["}"]));
    for name in ["x", "y", "d"] {
        reader.argument(name, Ty::F64, vec![Step::Index]);
    }
    let (float, int) = (Ty::F64, Ty::USIZE);
    for (name, ty) in [("a", float), ("b", float), ("n", int), ("k", int)] {
        let value = Expr::Load(Place::cell(reader.argument(name, ty, Vec::new())));
        let var = reader.var(name, ty);
        reader.out.push(Stmt::Let(var, value));
    }
    reader.statements();
    let (symbols, body) = (reader.symbols, reader.out);
    (Program { symbols, body }, reader.vars)
}

/// A type such as `f64` or `f64x16`.
fn ty(name: &str) -> Ty {
    let (lane, width) = name.split_once('x').unwrap_or((name, "1"));
    Ty::named(lane).unwrap().widened(width.parse().unwrap())
}

#[derive(Default)]
struct Reader<'a> {
    words: VecDeque<&'a str>,
    symbols: Symbols,
    out: Block,
    vars: HashMap<String, Var>,
    mems: HashMap<&'a str, Mem>,
}

impl<'a> Reader<'a> {
    fn word(&mut self) -> &'a str {
        self.words.pop_front().expect("the text ends too soon")
    }

    fn eat(&mut self, word: &str) -> bool {
        self.words[0] == word && self.word() == word
    }

    fn after(&mut self, word: &str) -> &mut Self {
        assert_eq!(self.word(), word, "before {:?}", self.words);
        self
    }

    fn argument(&mut self, name: &'a str, ty: Ty, path: Vec<Step>) -> Mem {
        let native = Native::new(self.symbols.roots.len(), path);
        self.symbols.roots.push(name.parse().unwrap());
        self.mem(name, ty, Storage::Native(native))
    }

    fn mem(&mut self, name: &'a str, ty: Ty, storage: Storage) -> Mem {
        self.mems.insert(name, self.symbols.mem(name, ty, storage));
        self.mems[name]
    }

    fn var(&mut self, name: &str, ty: Ty) -> Var {
        self.vars.insert(name.into(), self.symbols.var(ty));
        self.vars[name]
    }

    /// Unlike `Builder::bind` it does not fold, which is left to the pass under test.
    fn bind(&mut self, ty: Ty, expr: Expr) -> Atom {
        let var = self.symbols.var(ty);
        self.out.push(Stmt::Let(var, expr));
        var.into()
    }

    fn statements(&mut self) {
        while !self.eat("}") {
            let stmt = self.stmt();
            self.out.extend(stmt);
            self.eat(";");
        }
    }

    fn block(&mut self) -> Block {
        let outer = std::mem::take(&mut self.out);
        self.after("{").statements();
        std::mem::replace(&mut self.out, outer)
    }

    fn stmt(&mut self) -> Option<Stmt> {
        Some(match self.word() {
            "let" => {
                let (name, value) = (self.word(), self.after("=").expr());
                self.vars.insert(name.into(), value.var().unwrap());
                return None;
            }
            kind @ ("cell" | "array" | "buffer" | "tape") => {
                let (name, ty) = (self.word(), ty(self.after(":").word()));
                let storage = match kind {
                    "cell" => Storage::Cell,
                    "array" => Storage::Array(self.list("[", "]")[0].as_usize().unwrap()),
                    "buffer" => Storage::Buffer,
                    _ => Storage::Tape,
                };
                Stmt::Declare(self.mem(name, ty, storage))
            }
            "reserve" => Stmt::Reserve(self.place().mem, self.after(",").expr()),
            "bound" => Stmt::Bound(self.operand(), self.after("<").operand()),
            "if" => {
                let (condition, then) = (self.expr(), self.block());
                let otherwise = self.eat("else").then(|| self.block());
                Stmt::If(condition, then, otherwise.unwrap_or_default())
            }
            "for" => {
                let (name, direction, count) = (self.word(), self.word(), self.expr());
                let mut it = For::new(&mut self.symbols, count);
                self.vars.insert(name.into(), it.index);
                (it.descending, it.body) = (direction == "down", self.block());
                Stmt::For(it)
            }
            "repeat" => {
                let again = self.after("while").place().mem;
                Stmt::Repeat(self.block(), again)
            }
            "scope" => Stmt::Scope(Label(self.word().parse().unwrap()), self.block()),
            "exit" => Stmt::Exit(Label(self.word().parse().unwrap())),
            "seed" => Stmt::Seed(self.expr(), self.after("with").expr()),
            "fn" => self.function(),
            "call" => self.call(),
            "Forward" => self.region(Mode::Forward),
            "Reverse" => self.region(Mode::Reverse),
            "rust" => Stmt::Foreign(Box::new(Foreign {
                code: self.word().trim_matches('`').parse().unwrap(),
                holes: Vec::from_iter(
                    (!self.eat(";")).then(|| Hole::whole(self.place().mem, true)),
                ),
                result: None,
                role: Role::Opaque,
                why: Decline::whole("it is a test"),
            })),
            name => {
                self.words.push_front(name);
                match (self.place(), self.word(), self.expr()) {
                    (place, "=", value) => Stmt::Store(place, value),
                    (place, "+=", value) => Stmt::Add(place, value, Order::Fixed),
                    (place, "+~", value) => Stmt::Add(place, value, Order::Free),
                    (_, other, _) => panic!("`{other}` is no assignment"),
                }
            }
        })
    }

    fn region(&mut self, mode: Mode) -> Stmt {
        let (mem, lanes, output) = (self.mems["x"], vec![self.mems["d"]], false);
        Stmt::Differentiate(Box::new(Region {
            mode,
            width: 1,
            shadowed: vec![Shadowed { mem, lanes, output }],
            body: self.after("x1").block(),
        }))
    }

    fn call(&mut self) -> Stmt {
        Stmt::Call(Call {
            label: Label(self.word().parse().unwrap()),
            args: self.list("(", ")"),
            results: Vec::new(),
        })
    }

    /// Parameters have types here, as in `fn 1(i: usize, p: f64)`.
    fn function(&mut self) -> Stmt {
        let (label, mut params) = (Label(self.word().parse().unwrap()), Vec::new());
        while self.word() != ")" {
            let (name, ty) = (self.word(), self.after(":").word());
            params.push(self.var(name, Ty::named(ty).unwrap()));
        }
        Stmt::Function(Box::new(Function {
            label,
            params,
            body: self.block(),
            returned: Vec::new(),
            lent: Vec::new(),
        }))
    }

    fn list(&mut self, open: &str, close: &str) -> Vec<Atom> {
        let mut atoms = Vec::new();
        if self.eat(open) {
            atoms.push(self.expr());
            while !self.eat(close) {
                atoms.push(self.after(",").expr());
            }
        }
        atoms
    }

    fn place(&mut self) -> Place {
        let name = self.word();
        let mem = *(self.mems.get(name)).unwrap_or_else(|| panic!("`{name}` is not defined"));
        let indices = self.list("[", "]");
        Place { mem, indices }
    }

    fn expr(&mut self) -> Atom {
        let left = self.operand();
        let Some((_, op)) = Op::INFIX.into_iter().find(|it| self.eat(it.0)) else {
            return left;
        };
        let args = vec![left, self.operand()];
        self.operation(op, args)
    }

    fn operation(&mut self, op: Op, args: Vec<Atom>) -> Atom {
        let ty = match op {
            Op::Compare(_) => Ty::Bool,
            Op::Pack => Ty::F64.widened(args.len()),
            Op::Lane(_) => Ty::F64,
            _ => self.symbols.ty(args[0]),
        };
        self.bind(ty, Expr::Op(op, args))
    }

    fn operand(&mut self) -> Atom {
        if self.words[0] == "(" {
            return self.list("(", ")")[0];
        }
        let op = match self.word() {
            name if self.vars.contains_key(name) => return self.vars[name].into(),
            word if word.contains('.') => return Atom::float(Ty::F64, word.parse().unwrap()),
            word if word.parse::<usize>().is_ok() => return Atom::usize(word.parse().unwrap()),
            "true" => return Atom::TRUE,
            "len" => {
                let len = Expr::Len(self.place());
                return self.bind(Ty::USIZE, len);
            }
            "Neg" => Op::Neg,
            "Pack" => Op::Pack,
            "Scale" => Op::Scale { either: false },
            "Lane" => Op::Lane(self.operand().as_usize().unwrap()),
            name if self.words[0] == "(" => Op::Method(Primitive::named(name).expect(name)),
            name => {
                self.words.push_front(name);
                let place = self.place();
                return self.bind(self.symbols[place.mem].ty, Expr::Load(place));
            }
        };
        let args = self.list("(", ")");
        self.operation(op, args)
    }
}
