//! Runs the IR without rustc, so that each pass can be held against the program it was given.
//!
//! Floats are dual numbers, so running a program also gives its directional derivative by a
//! method that shares nothing with `ad`. A region runs as its primal. Only `f64` is supported.

use super::{
    Atom, Call, Expr, Function, Hole, Label, Mem, MemInfo, Op, Place, Program, Slope, Stmt,
    Storage, Symbols, Ty, Var,
};
use autodiff_runtime::__private::{Dual, Scalar, slope};
use std::collections::HashMap;

pub type Number = Dual<f64>;

#[derive(Clone)]
enum Datum {
    Int(i128),
    Float(Number),
    Lanes(Vec<Datum>),
}

#[derive(Default)]
pub struct Outcome {
    /// The floats of the result.
    pub floats: Vec<Number>,
    /// Whether a finite value was so large that it absorbs a term of 1.
    pub is_out_of_range: bool,
}

/// Runs the program on named scalars and flat slices.
pub fn run(program: &Program, arguments: &mut HashMap<String, Vec<Number>>) -> Outcome {
    let symbols = &program.symbols;
    let (names, arguments): (Vec<_>, Vec<_>) = arguments.iter_mut().unzip();
    let position = |info: &MemInfo| {
        let root = symbols.roots[info.native()?.root].to_string();
        let mut name = root.as_str();
        // Each time that an argument is bound again, its name gains a suffix such as `_7_`.
        while name.ends_with('_') {
            name = name.rsplitn(3, '_').last()?;
        }
        names.iter().position(|it| *it == name)
    };
    let mut machine = Machine {
        symbols,
        arguments,
        argument_of: symbols.mems.iter().map(position).collect(),
        vars: vec![None; symbols.vars.len()],
        mems: vec![Vec::new(); symbols.mems.len()],
        functions: HashMap::new(),
        outcome: Outcome::default(),
    };
    machine.block(&program.body);
    machine.outcome
}

struct Machine<'a> {
    symbols: &'a Symbols,
    arguments: Vec<&'a mut Vec<Number>>,
    /// For each memory, which argument it is.
    argument_of: Vec<Option<usize>>,
    vars: Vec<Option<Datum>>,
    mems: Vec<Vec<Datum>>,
    functions: HashMap<Label, &'a Function>,
    outcome: Outcome,
}

impl Datum {
    fn int(&self) -> i128 {
        let Datum::Int(value) = self else {
            panic!("an integer was expected")
        };
        *value
    }

    fn float(&self) -> Number {
        let Datum::Float(value) = self else {
            panic!("a float was expected")
        };
        *value
    }

    fn is_huge(&self) -> bool {
        match self {
            Datum::Int(_) => false,
            Datum::Float(value) => (1e16..f64::INFINITY).contains(&value.primal().abs()),
            Datum::Lanes(lanes) => lanes.iter().any(Datum::is_huge),
        }
    }

    fn constant(atom: Atom) -> Datum {
        match (atom, atom.as_float()) {
            (Atom::Const(ty @ Ty::Lanes(_, width), bits), _) => {
                Datum::Lanes(vec![Datum::constant(Atom::Const(ty.lane(), bits)); width])
            }
            (_, Some(value)) => Datum::Float(Dual::constant(value)),
            _ => Datum::Int(atom.as_int().expect("a constant")),
        }
    }
}

impl<'a> Machine<'a> {
    fn get(&self, atom: Atom) -> Datum {
        match atom {
            Atom::Var(var) => self.vars[var.0 as usize]
                .clone()
                .expect("a defined variable"),
            _ => Datum::constant(atom),
        }
    }

    fn int(&self, atom: Atom) -> i128 {
        self.get(atom).int()
    }

    fn all(&self, atoms: &[Atom]) -> Vec<Datum> {
        atoms.iter().map(|&it| self.get(it)).collect()
    }

    fn set(&mut self, var: Var, value: Datum) {
        self.outcome.is_out_of_range |= value.is_huge();
        self.vars[var.0 as usize] = Some(value);
    }

    fn index(&self, place: &Place) -> usize {
        place.indices.first().map_or(0, |&it| self.int(it) as usize)
    }

    fn argument(&mut self, mem: Mem) -> Option<&mut Vec<Number>> {
        Some(self.arguments[self.argument_of[mem.0 as usize]?])
    }

    fn load(&mut self, place: &Place, ty: Ty) -> Datum {
        let (mem, index) = (place.mem, self.index(place));
        match ty {
            Ty::Lanes(_, width) if self.symbols[mem].ty != ty => Datum::Lanes(Vec::from_iter(
                (index..index + width).map(|it| self.element(mem, it)),
            )),
            _ => self.element(mem, index),
        }
    }

    fn element(&mut self, mem: Mem, index: usize) -> Datum {
        let ty = self.symbols[mem].ty;
        match self.argument(mem) {
            Some(values) if ty.is_float() => Datum::Float(values[index]),
            Some(values) => Datum::Int(values[index].primal() as i128),
            None => self.mems[mem.0 as usize][index].clone(),
        }
    }

    fn store(&mut self, place: &Place, value: Datum) {
        let elements = match value {
            Datum::Lanes(lanes) if !matches!(self.symbols[place.mem].ty, Ty::Lanes(..)) => lanes,
            whole => vec![whole],
        };
        for (index, value) in (self.index(place)..).zip(elements) {
            match self.argument(place.mem) {
                Some(values) => values[index] = value.float(),
                None => self.mems[place.mem.0 as usize][index] = value,
            }
        }
    }

    /// Gives the scope that is being left, if one is.
    fn block(&mut self, block: &'a [Stmt]) -> Option<Label> {
        block.iter().find_map(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Option<Label> {
        match stmt {
            Stmt::Let(var, expr) => {
                let value = self.expr(self.symbols.ty(*var), expr);
                self.set(*var, value);
            }
            Stmt::Declare(mem) => {
                let zero = || Datum::constant(Atom::zero(self.symbols[*mem].ty));
                match self.symbols[*mem].storage {
                    Storage::Cell => self.mems[mem.0 as usize] = vec![zero()],
                    Storage::Array(len) => self.mems[mem.0 as usize] = vec![zero(); len],
                    _ => {}
                }
            }
            Stmt::Store(place, value) => self.store(place, self.get(*value)),
            Stmt::Add(place, value, _) => {
                let args = [self.load(place, self.symbols.ty(*value)), self.get(*value)];
                self.store(place, operate(self.symbols.ty(*value), &Op::Add, &args));
            }
            Stmt::Reserve(mem, len) => {
                let (info, len) = (&self.symbols[*mem], self.int(*len) as usize);
                let is_stale = info.storage == Storage::Tape && info.ty.lane().is_float();
                let fresh = match is_stale {
                    true => Atom::float(info.ty, f64::NAN),
                    false => Atom::zero(info.ty),
                };
                let elements = &mut self.mems[mem.0 as usize];
                elements.resize(len.max(elements.len()), Datum::constant(fresh));
            }
            Stmt::Bound(index, len) => assert!(self.int(*index) < self.int(*len), "out of bounds"),
            Stmt::Require(holds, message) => assert!(self.int(*holds) == 1, "{message}"),
            Stmt::If(holds, then, otherwise) => {
                let holds = self.int(*holds) == 1;
                return self.block(if holds { then } else { otherwise });
            }
            Stmt::For(it) => {
                let count = self.int(it.count) as usize;
                return (0..count).find_map(|step| {
                    self.set(it.index, Datum::Int(it.index_at(step, count) as i128));
                    self.block(&it.body)
                });
            }
            Stmt::Repeat(body, again) => loop {
                let left = self.block(body);
                if left.is_some() || self.element(*again, 0).int() == 0 {
                    return left;
                }
            },
            Stmt::Function(it) => _ = self.functions.insert(it.label, it),
            Stmt::Call(call) => self.call(call),
            Stmt::Foreign(foreign) => {
                let hole = |hole: &Hole| match hole {
                    Hole::Value(atom) => self.get(*atom).float(),
                    Hole::Place { .. } => panic!("foreign code cannot be interpreted"),
                };
                self.outcome.floats = foreign.holes.iter().map(hole).collect();
            }
            Stmt::Scope(label, body) => return self.block(body).filter(|left| left != label),
            Stmt::Exit(label) => return Some(*label),
            Stmt::Differentiate(region) => return self.block(&region.body),
            Stmt::Seed(..) => {}
        }
        None
    }

    fn call(&mut self, call: &Call) {
        let callee = self.functions[&call.label];
        let locals = super::Effects::of(self.symbols, &callee.body).declares;
        let mut saved = Vec::new();
        for mem in &locals {
            saved.push((mem, self.mems[mem.0 as usize].clone()));
        }
        let vars = self.vars.clone();
        self.set_all(&callee.params, self.all(&call.args));
        self.block(&callee.body);
        let results = self.all(&callee.returned);
        self.vars = vars;
        for (mem, contents) in saved {
            self.mems[mem.0 as usize] = contents;
        }
        self.set_all(&call.results, results);
    }

    fn set_all(&mut self, vars: &[Var], values: Vec<Datum>) {
        for (&var, value) in vars.iter().zip(values) {
            self.set(var, value);
        }
    }

    fn expr(&mut self, ty: Ty, expr: &Expr) -> Datum {
        match expr {
            Expr::Op(op, args) => operate(ty, op, &self.all(args)),
            Expr::Load(place) => self.load(place, ty),
            Expr::Len(Place { mem, .. }) => {
                let local = self.mems[mem.0 as usize].len();
                Datum::Int(self.argument(*mem).map_or(local, |it| it.len()) as i128)
            }
            Expr::Invariant(it) => Datum::Float(Dual::constant(match it.0.to_string().as_str() {
                "f64 :: INFINITY" => f64::INFINITY,
                "f64 :: NEG_INFINITY" => f64::NEG_INFINITY,
                other => panic!("`{other}` cannot be interpreted"),
            })),
            Expr::Literal(_) => panic!("a literal has no type"),
        }
    }
}

fn operate(ty: Ty, op: &Op, args: &[Datum]) -> Datum {
    match (op, &args[0], ty) {
        (Op::Pack, ..) => Datum::Lanes(args.to_vec()),
        (Op::Lane(lane), Datum::Lanes(lanes), _) => lanes[*lane].clone(),
        (Op::Sum, Datum::Lanes(lanes), _) => {
            let terms = lanes.iter().map(Datum::float);
            Datum::Float(terms.fold(Dual::constant(0.0), |sum, it| sum + it))
        }
        (Op::Nonzero, Datum::Lanes(lanes), _) => {
            Datum::Int(lanes.iter().any(|it| it.float().primal() != 0.0).into())
        }
        (_, _, Ty::Lanes(_, width)) => Datum::Lanes(Vec::from_iter((0..width).map(|lane| {
            let part = |arg: &Datum| match arg {
                Datum::Lanes(it) => it[lane].clone(),
                _ => arg.clone(),
            };
            operate(ty.lane(), op, &Vec::from_iter(args.iter().map(part)))
        }))),
        (Op::Copy | Op::Splat | Op::Pin, only, _) => only.clone(),
        (Op::Select, holds, _) => args[if holds.int() == 1 { 1 } else { 2 }].clone(),
        (Op::Cast, Datum::Int(value), Ty::Float(_)) => Datum::Float(Dual::constant(*value as f64)),
        (Op::Cast, Datum::Float(value), Ty::Int(int)) => {
            let least = if int.signed { i128::MIN } else { 0 };
            Datum::Int(int.wrap((value.primal() as i128).max(least)))
        }
        (Op::Compare(it), Datum::Float(a), _) => {
            Datum::Int(it.holds(a.primal(), args[1].float().primal()).into())
        }
        (Op::Method(it), Datum::Float(a), Ty::Bool) => Datum::Int(i128::from(match it.name {
            "is_finite" => a.primal().is_finite(),
            "is_nan" => a.primal().is_nan(),
            "is_sign_negative" => a.primal().is_sign_negative(),
            other => panic!("`{other}` cannot be interpreted"),
        })),
        (_, Datum::Float(_), _) => Datum::Float(on_floats(op, args)),
        (_, _, Ty::Int(int)) => Datum::Int(int.wrap(on_integers(op, args))),
        _ => Datum::Int(on_integers(op, args) & 1),
    }
}

fn on_integers(op: &Op, args: &[Datum]) -> i128 {
    let (a, b) = (args[0].int(), args[args.len() - 1].int());
    match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a / b,
        Op::Rem => a % b,
        Op::Neg => -a,
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Cast => a,
        Op::Distance => (b - a).max(0),
        Op::Compare(it) => it.holds(a, b).into(),
        Op::Method(it) if it.name == "min" => a.min(b),
        Op::Method(it) if it.name == "max" => a.max(b),
        Op::Method(it) if it.name == "div_ceil" => (a + b - 1) / b,
        Op::Method(it) if it.name == "saturating_add" => a + b,
        _ => panic!("{op:?} cannot be interpreted"),
    }
}

fn on_floats(op: &Op, args: &[Datum]) -> Number {
    let a = args[0].float();
    let (mut floats, mut exponent) = (vec![a; args.len()], None);
    for (float, arg) in floats.iter_mut().zip(args) {
        match arg {
            Datum::Float(it) => *float = *it,
            Datum::Int(n) => exponent = exponent.or(Some(*n as i32)),
            Datum::Lanes(_) => {}
        }
    }
    let b = floats[floats.len().min(2) - 1];
    let is_zero = |it: Number| it.primal() == 0.0 && it.tangent() == 0.0;
    macro_rules! methods {
        ($name:expr; $($unary:ident)*; $($binary:ident)*) => {
            match $name {
                $(stringify!($unary) => a.$unary(),)*
                $(stringify!($binary) => a.$binary(b),)*
                "powi" => a.powi(exponent.unwrap()),
                "mul_add" => a.mul_add(b, floats[2]),
                other => panic!("`{other}` cannot be interpreted"),
            }
        };
    }
    match op {
        Op::Scale { either } if is_zero(a) || *either && is_zero(b) => Dual::constant(0.0),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul | Op::Scale { .. } | Op::Stretch => a * b,
        Op::Div => a / b,
        Op::Rem => a % b,
        Op::Neg => -a,
        Op::Detach => Dual::constant(a.primal()),
        Op::Graft => Dual::new(a.primal(), [b.tangent()]),
        Op::Method(it) => {
            methods!(it.name; abs acos asin asinh atan atanh cbrt cos cosh exp exp2 exp_m1 floor ln ln_1p
            log10 recip signum sin sinh sqrt tan tanh; atan2 hypot max min powf)
        }
        Op::Slope(it) => match it.further[..] {
            [] => first_order(it, &floats, exponent.unwrap_or(0)),
            [by] => {
                let mut duals = Vec::from_iter(floats.iter().map(|&it| Dual::constant(it)));
                duals[by] = Dual::new(floats[by], [floats[floats.len() - 1]]);
                first_order(it, &duals, exponent.unwrap_or(0)).tangent()
            }
            _ => panic!("a third-order slope cannot be interpreted"),
        },
        _ => panic!("{op:?} cannot be interpreted"),
    }
}

/// The runtime's slope, given the primitive's operands and then its result.
pub fn first_order<S: Scalar>(it: &Slope, args: &[S], exponent: i32) -> S {
    macro_rules! slopes {
        ($($unary:ident)*; $($binary:ident)*) => {
            match it.function().as_str() {
                $(stringify!($unary) => slope::$unary(args[0], args[1]),)*
                $(stringify!($binary) => slope::$binary(args[0], args[1], args[2]),)*
                "powi" => slope::powi(args[0], exponent, args[2]),
                other => panic!("the runtime has no slope `{other}`"),
            }
        };
    }
    slopes!(abs acos acosh asin asinh atan atanh cbrt cos cosh exp exp2 exp_m1 fract ln ln_1p log10 log2 next_down
        next_up sin sinh sqrt tan tanh to_degrees to_radians;
        atan2_0 atan2_1 copysign_0 copysign_1 hypot_0 hypot_1 log_0 log_1 max_0 max_1 midpoint_0
        midpoint_1 min_0 min_1 powf_0 powf_1 rem_0 rem_1 rem_euclid_0 rem_euclid_1)
}
