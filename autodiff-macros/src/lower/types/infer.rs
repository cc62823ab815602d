//! Infers the types of literals, and of scalars that come from foreign code.

use super::{Kind, Shape, arguments};
use crate::ir::{
    Atom, Block, Decline, Expr, Float, Program, Role, Stmt, Symbols, Ty, decline, rewrite, visit,
    visit_mut,
};
use crate::lower::{Lowered, Lowerer, ensure};
use std::cell::RefCell;
use std::collections::HashSet;
use std::iter::zip;
use std::rc::Rc;
use syn::{GenericArgument, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Any,
    Float,
    Int,
}

/// What is known of a type that values from several places must have, as a closure's arguments do.
#[derive(Clone, Default)]
pub struct Common(Rc<RefCell<Option<Shape>>>);

impl Common {
    pub fn shape(&self) -> Shape {
        self.0.borrow().clone().unwrap_or(Shape::Unknown)
    }
}

#[derive(Default)]
pub struct Inference(Vec<Variable>);

struct Variable {
    equals: Option<Ty>,
    class: Class,
    /// Foreign code has a say in it, so Rust's default for a literal would be a guess.
    is_shared: bool,
}

impl Inference {
    pub fn fresh(&mut self, class: Class) -> Ty {
        let is_shared = class == Class::Any;
        self.0.push(Variable {
            equals: None,
            class,
            is_shared,
        });
        Ty::Unknown(self.0.len() as u32 - 1)
    }

    pub fn resolve(&self, mut ty: Ty) -> Ty {
        while let Ty::Unknown(id) = ty
            && let Some(next) = self.0[id as usize].equals
        {
            ty = next;
        }
        ty
    }

    pub fn class(&self, ty: Ty) -> Option<Class> {
        match self.resolve(ty) {
            Ty::Unknown(id) => Some(self.0[id as usize].class),
            Ty::Float(_) => Some(Class::Float),
            Ty::Int(_) => Some(Class::Int),
            _ => None,
        }
    }

    pub fn is_float(&self, ty: Ty) -> bool {
        self.class(ty) == Some(Class::Float)
    }

    pub fn share(&mut self, ty: Ty) {
        if let Ty::Unknown(id) = self.resolve(ty) {
            self.0[id as usize].is_shared = true;
        }
    }

    pub fn may_unify(&self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let admits = |open: Ty, other: Ty| {
            let class = self.class(open);
            matches!(open, Ty::Unknown(_))
                && (class == Some(Class::Any) || class == self.class(other))
        };
        a == b || admits(a, b) || admits(b, a)
    }

    fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        if a == b || !self.may_unify(a, b) {
            return a == b;
        }
        let keeps_b = matches!(a, Ty::Unknown(_)) && (self.class(b) != Some(Class::Any));
        let (Ty::Unknown(id), kept) = (if keeps_b { (a, b) } else { (b, a) }) else {
            return false;
        };
        self.0[id as usize].equals = Some(kept);
        if self.0[id as usize].is_shared {
            self.share(kept);
        }
        true
    }

    fn finally(&self, ty: Ty) -> Option<Ty> {
        let Ty::Unknown(id) = self.resolve(ty) else {
            return Some(self.resolve(ty));
        };
        let variable = &self.0[id as usize];
        match variable.class {
            _ if variable.is_shared => None,
            Class::Float => Some(Ty::F64),
            _ => Some(Ty::I32),
        }
    }

    pub fn is_known(&self, ty: Ty) -> bool {
        self.finally(ty).is_some()
    }

    /// Writes the inferred types into the program.
    pub fn apply(&self, Program { symbols, body }: &mut Program) -> Result<(), Decline> {
        let mut used = HashSet::new();
        visit(body, &mut |stmt| stmt.vars(|var| _ = used.insert(var)));
        // A foreign value is read as a scalar in case it is one. Unless that was used, it may not be.
        rewrite(symbols, body, &mut |_, stmt, out| {
            if !is_read(&stmt) || stmt.results().iter().any(|var| used.contains(var)) {
                out.push(stmt);
            }
        });
        let mut is_complete = true;
        let mut settle = |ty: &mut Ty| match self.finally(*ty) {
            Some(known) => *ty = known,
            None => is_complete = false,
        };
        visit_mut(body, &mut |stmt| {
            (stmt.results().iter()).for_each(|var| settle(&mut symbols.vars[var.0 as usize]));
            (stmt.binders().iter()).for_each(|var| settle(&mut symbols.vars[var.0 as usize]));
            stmt.mems_mut(|mem| settle(&mut symbols[*mem].ty));
            stmt.atoms_mut(|atom| {
                if let Atom::Const(ty, _) = atom {
                    settle(ty);
                }
            });
            read_literal(symbols, stmt);
        });
        let reason =
            "the type of a number that unmarked code gives or takes is unknown; annotate it";
        if is_complete { Ok(()) } else { decline(reason) }
    }
}

fn is_read(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Foreign(foreign) => foreign.role == Role::Read,
        _ => matches!(stmt, Stmt::Let(_, Expr::Invariant(_))),
    }
}

fn read_literal(symbols: &Symbols, stmt: &mut Stmt) {
    if let Stmt::Let(var, expr) = stmt
        && let Expr::Literal(text) = expr
    {
        let ty = symbols.ty(*var);
        // Rounding twice, through `f64`, could miss the nearest `f32`.
        let value = match ty {
            Ty::Float(Float::F32) => text.parse::<f32>().map(f64::from),
            _ => text.parse::<f64>(),
        };
        if let Ok(value) = value {
            *expr = Expr::copy(Atom::float(ty, value));
        }
    }
}

/// The type of the ends, if this is a range of primitive numbers.
fn end_type(range: &Type) -> Option<Ty> {
    let Type::Path(range) = range else {
        return None;
    };
    let last = range.path.segments.last()?;
    let is_range = last.ident == "Range" || last.ident == "RangeInclusive";
    match arguments(&last.arguments)[..] {
        [GenericArgument::Type(Type::Path(end))] if is_range => {
            Ty::named(&end.path.get_ident()?.to_string())
        }
        _ => None,
    }
}

impl Lowerer {
    /// Lets literals learn from the two shapes being those of one type.
    pub fn agree(&mut self, a: &Shape, b: &Shape) {
        match (a, b) {
            (Shape::Scalar(a), Shape::Scalar(b)) => _ = self.types.unify(*a, *b),
            (Shape::Ref(_, to), other) | (other, Shape::Ref(_, to)) => self.agree(to, other),
            (Shape::Seq(_, a), Shape::Seq(_, b)) => self.agree(a, b),
            (Shape::Record(m, a), Shape::Record(n, b)) if m.is(n) => {
                a.iter().zip(b).for_each(|(a, b)| self.agree(a, b));
            }
            // A type that cannot be read may be `u128`, or an alias of any number.
            (Shape::Foreign(spelling), ours) | (ours, Shape::Foreign(spelling)) => match ours {
                Shape::Scalar(ty) => self.types.share(*ty),
                Shape::Seq(_, element) => self.agree(element, &Shape::Foreign(None)),
                Shape::Record(kind, fields) => {
                    let range = spelling.as_deref().filter(|_| kind.is_range());
                    let end = range.and_then(end_type);
                    let part = end.map_or(Shape::Foreign(None), Shape::Scalar);
                    fields.iter().for_each(|it| self.agree(it, &part));
                }
                _ => {}
            },
            _ => {}
        }
    }

    pub fn agree_with(&mut self, common: &Common, shape: Shape) {
        let known = common.0.take().unwrap_or(Shape::Unknown);
        self.agree(&known, &shape);
        common.0.replace(Some(known.or(&shape)));
    }

    /// Stricter than [`Lowerer::fits`]: a literal's type must be settled already.
    pub fn is_same_type(&self, a: &Shape, b: &Shape) -> bool {
        let all = |a: &[Shape], b: &[Shape]| {
            a.len() == b.len() && zip(a, b).all(|(a, b)| self.is_same_type(a, b))
        };
        match (a, b) {
            _ if a.nominal().is_some() => {
                a.kind().zip(b.kind()).is_some_and(|(a, b)| a.is(b))
                    && all(a.arguments(), b.arguments())
            }
            (Shape::Scalar(a), Shape::Scalar(b)) => {
                self.types.resolve(*a) == self.types.resolve(*b)
            }
            (Shape::Record(m, a), Shape::Record(n, b)) => m.is(n) && all(a, b),
            (Shape::Seq(m, a), Shape::Seq(n, b)) => {
                m == n && *m != Kind::Slice && self.is_same_type(a, b)
            }
            (Shape::Foreign(a), Shape::Foreign(b)) => a == b,
            (Shape::Constant(a), Shape::Constant(b)) => a == b,
            (Shape::Ref(..), Shape::Ref(..)) | (Shape::Function(_), Shape::Function(_)) => {
                self.fits(a, b)
            }
            _ => false,
        }
    }

    /// The length of an array that a later use will tell.
    pub fn open_length(&mut self) -> Atom {
        let var = self.symbols.var(Ty::USIZE);
        self.shapes.open_lengths.push((var, None));
        var.into()
    }

    /// The statements that give each open length its value.
    pub fn inferred_lengths(&self, code: &[Stmt]) -> Result<Block, Decline> {
        let reason = "the length of an array could not be inferred; annotate its type";
        let mut definitions = Block::new();
        for &(var, _) in &self.shapes.open_lengths {
            match self.length(var.into()) {
                len if !self.is_open(len) => definitions.push(Stmt::Let(var, Expr::copy(len))),
                _ if code
                    .iter()
                    .any(|it| it.any(&|it| it.uses(|used| used == var))) =>
                {
                    return decline(reason);
                }
                // It belongs to code that was dropped.
                _ => {}
            }
        }
        Ok(definitions)
    }

    fn is_open(&self, len: Atom) -> bool {
        self.shapes.open_lengths.iter().any(|it| len == it.0.into())
    }

    /// The length, as far as it is known by now.
    pub fn length(&self, len: Atom) -> Atom {
        let known = (self.shapes.open_lengths.iter()).find(|it| len == it.0.into());
        known.and_then(|it| it.1).map_or(len, |it| self.length(it))
    }

    pub fn unify_lengths(&mut self, a: Atom, b: Atom) {
        let (a, b) = (self.length(a), self.length(b));
        let (open, known) = if self.is_open(a) { (a, b) } else { (b, a) };
        let entry = (self.shapes.open_lengths.iter_mut()).find(|it| open == it.0.into() && a != b);
        entry.into_iter().for_each(|it| it.1 = Some(known));
    }

    pub fn ty(&self, atom: Atom) -> Ty {
        self.types.resolve(self.symbols.ty(atom))
    }

    pub fn unify(&mut self, a: Ty, b: Ty) -> Lowered<()> {
        ensure(self.types.unify(a, b), "its types could not be inferred")
    }

    /// The atom, now known to have this type.
    pub fn typed(&mut self, atom: Atom, ty: Ty) -> Lowered<Atom> {
        self.unify(self.symbols.ty(atom), ty)?;
        Ok(self.refreshed(atom))
    }

    /// Lets folding see what has been inferred so far.
    pub fn refreshed(&mut self, atom: Atom) -> Atom {
        let ty = self.ty(atom);
        match atom {
            Atom::Const(_, value) => Atom::Const(ty, value),
            Atom::Var(var) => {
                self.symbols.vars[var.0 as usize] = ty;
                atom
            }
        }
    }
}
