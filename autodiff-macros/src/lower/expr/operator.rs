//! Arithmetic, comparison and assignment.

use super::{is_literal, peel};
use crate::front::check::mentions;
use crate::ir::{Atom, Comparison, Effects, Float, Op, Order, Place, Stmt, Ty};
use crate::lower::memory::Value;
use crate::lower::opaque::{identifiers, is_compound_assignment, root};
use crate::lower::types::{Member, Shape};
use crate::lower::{Failure, Lowered, Lowerer, ensure, refuse, unknown_type};
use crate::syntax::last_name;
use quote::ToTokens;
use std::iter::zip;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Ident, UnOp};

/// The operation, the name of its trait's method, and whether it assigns.
fn arithmetic(op: BinOp) -> Option<(Op, &'static str, bool)> {
    use BinOp::*;
    let (operation, name) = match op {
        Add(_) | AddAssign(_) => (Op::Add, "add"),
        Sub(_) | SubAssign(_) => (Op::Sub, "sub"),
        Mul(_) | MulAssign(_) => (Op::Mul, "mul"),
        Div(_) | DivAssign(_) => (Op::Div, "div"),
        Rem(_) | RemAssign(_) => (Op::Rem, "rem"),
        BitAnd(_) | BitAndAssign(_) => (Op::And, "bitand"),
        BitOr(_) | BitOrAssign(_) => (Op::Or, "bitor"),
        BitXor(_) | BitXorAssign(_) => (Op::Xor, "bitxor"),
        Shl(_) | ShlAssign(_) => (Op::Shl, "shl"),
        Shr(_) | ShrAssign(_) => (Op::Shr, "shr"),
        Lt(_) => (Op::Compare(Comparison::Lt), "lt"),
        Le(_) => (Op::Compare(Comparison::Le), "le"),
        Gt(_) => (Op::Compare(Comparison::Gt), "gt"),
        Ge(_) => (Op::Compare(Comparison::Ge), "ge"),
        Eq(_) => (Op::Compare(Comparison::Eq), "eq"),
        Ne(_) => (Op::Compare(Comparison::Ne), "ne"),
        _ => return None,
    };
    Some((operation, name, is_compound_assignment(op)))
}

/// The operation whose trait has a method of this name.
pub fn operation_named(name: &str) -> Option<Op> {
    Some(match name {
        "add" => Op::Add,
        "sub" => Op::Sub,
        "mul" => Op::Mul,
        "div" => Op::Div,
        "rem" => Op::Rem,
        "neg" => Op::Neg,
        _ => return None,
    })
}

/// The names in the paths that make the operands of `expr`, following the variables of `body`.
fn constructors_behind(expr: &Expr, body: &syn::Block) -> Vec<Ident> {
    struct Values<'a>(&'a Ident, Vec<&'a Expr>);
    impl<'a> Visit<'a> for Values<'a> {
        fn visit_local(&mut self, local: &'a syn::Local) {
            if matches!(&local.pat, syn::Pat::Ident(it) if it.ident == *self.0) {
                self.1.extend(local.init.iter().map(|it| &*it.expr));
            }
            visit::visit_local(self, local);
        }
    }
    let is_constructor = |name: String| name == "new" || name.starts_with(char::is_uppercase);
    let (mut names, mut pending) = (Vec::new(), vec![expr]);
    while let Some(expr) = pending.pop() {
        let path = match peel(expr) {
            Expr::Path(it) => &it.path,
            Expr::Struct(it) => &it.path,
            Expr::Call(call) => match &*call.func {
                Expr::Path(it) if is_constructor(last_name(&it.path)) => &it.path,
                _ => continue,
            },
            Expr::Binary(it) => {
                pending.extend([&*it.left, &*it.right]);
                continue;
            }
            Expr::Unary(it) => {
                pending.push(&it.expr);
                continue;
            }
            _ => continue,
        };
        if let Some(name) = path.get_ident().filter(|name| !names.contains(*name)) {
            let mut values = Values(name, Vec::new());
            values.visit_block(body);
            pending.extend(values.1);
        }
        names.extend(path.segments.iter().map(|it| it.ident.clone()));
    }
    names
}

impl Lowerer {
    fn is_struct(&self, value: &Value) -> bool {
        self.shape_of(value).name().is_some()
    }

    /// An operator that is called as a function, as in `a.mul(b)` or `Add::add`.
    pub fn operator_named(&mut self, name: &str, operands: Vec<Value>) -> Lowered<Value> {
        let (Some(op), false) = (
            operation_named(name),
            operands.iter().any(|it| self.is_struct(it)),
        ) else {
            return self.overloaded(name, operands);
        };
        if operands.iter().any(|it| self.is_outside(it)) {
            return unknown_type();
        }
        match self.each(operands, Self::scalar)?[..] {
            [only] => Ok(Value::Scalar(self.out().op(op, &[only]))),
            [left, right] => self.scalar_operation(op, left, right).map(Value::Scalar),
            _ => unknown_type(),
        }
    }

    pub fn unary(&mut self, it: &ExprUnary) -> Lowered<Value> {
        let (op, name) = match it.op {
            UnOp::Neg(_) => (Op::Neg, "neg"),
            _ => (Op::Not, "not"),
        };
        let value = self.expr(&it.expr, &Shape::Unknown)?;
        if self.is_struct(&value) {
            let value = self.read(value)?;
            return self.overloaded(name, vec![value]);
        }
        if self.is_outside(&value) {
            return unknown_type();
        }
        match self.scalar(value)? {
            Atom::Const(ty, value) if op == Op::Neg && is_literal(&it.expr) && !ty.is_float() => {
                Ok(Value::Scalar(Atom::Const(ty, -value)))
            }
            atom => Ok(Value::Scalar(self.out().op(op, &[atom]))),
        }
    }

    pub fn binary(&mut self, it: &ExprBinary) -> Lowered<Value> {
        match arithmetic(it.op) {
            None => return self.lazy(it),
            Some((op, name, true)) => return self.compound(it, op, name),
            Some(_) => {}
        }
        // A long sum leans to the left. Walking down that side keeps the stack shallow.
        let mut spine = vec![it];
        while let Expr::Binary(inner) = peel(&spine[spine.len() - 1].left)
            && arithmetic(inner.op).is_some()
        {
            spine.push(inner);
        }
        let start = self.block.len();
        let mut left = self.expr(&spine[spine.len() - 1].left, &Shape::Unknown)?;
        for (depth, step) in spine.into_iter().enumerate().rev() {
            left = match self.step(left, step) {
                Err(Failure::Outside(why)) if depth > 0 => {
                    let why = self.roll_back(start, why);
                    self.or_verbatim(&Expr::Binary(step.clone()), &Shape::Unknown, |_| {
                        Err(Failure::Outside(why))
                    })?
                }
                other => other?,
            };
        }
        Ok(left)
    }

    fn step(&mut self, left: Value, it: &ExprBinary) -> Lowered<Value> {
        let Some((op, name, _)) = arithmetic(it.op) else {
            return refuse("this operator is outside the numeric core");
        };
        if self.is_left_to_rustc(it) {
            return refuse("the types of these operands are outside the numeric core");
        }
        let is_outside = self.is_outside(&left);
        // A comparison borrows its operands.
        let is_compound = |this: &mut Self, it: &Value| {
            matches!(this.peeled(it.clone()), Value::Record(_) | Value::Seq(_))
        };
        if let (Op::Compare(sense), true) = (&op, is_compound(self, &left)) {
            let right = self.expr(&it.right, &Shape::Unknown)?;
            return self.comparison(*sense, left, right).map(Value::Scalar);
        }
        let left = if is_outside { left } else { self.read(left)? };
        // The right side may change what the left one names, so that is read first.
        let early = is_outside.then(|| self.scalar(left.clone())).transpose()?;
        let right = self.expr(&it.right, &Shape::Unknown)?;
        if let (Value::Open(site), shape @ Shape::Scalar(_)) = (&right, self.shape_of(&left)) {
            return site.learn(&shape);
        }
        if is_outside
            && self.is_struct(&right)
            && matches!(&left, Value::Foreign(it) if it.ty.is_some())
        {
            return unknown_type();
        }
        if self.is_struct(&left) || self.is_struct(&right) {
            if matches!(op, Op::Compare(_)) {
                return refuse("comparing structs is outside the numeric core");
            }
            let right = self.read(right)?;
            return self.overloaded(name, vec![left, right]);
        }
        let is_right_outside = self.is_outside(&right);
        if is_outside
            && (is_right_outside || is_literal(&it.right) || self.mixes_with_floats(&it.left))
            || is_right_outside
                && (is_literal(&it.left) || self.has_unmarked_overload(name, &left, &it.right))
        {
            return refuse("the types of these operands are outside the numeric core");
        }
        let left = early.map_or_else(|| self.scalar(left), Ok)?;
        let right = self.scalar(right)?;
        let result = self.scalar_operation(op, left, right)?;
        if is_outside || is_right_outside {
            self.doubt(result, it);
        }
        Ok(Value::Scalar(result))
    }

    /// Whether `expr` is made of an unmarked type that can follow a float in arithmetic.
    pub fn mixes_with_floats(&mut self, expr: &Expr) -> bool {
        let function = self.frame.context.function();
        let body = function.and_then(|it| it.body.as_ref());
        let types = body.map_or_else(Vec::new, |body| constructors_behind(expr, body));
        ["add", "sub", "mul", "div"].into_iter().any(|name| {
            let floats = [Ty::F64, Ty::Float(Float::F32)].map(Shape::Scalar);
            (floats.iter()).any(|float| self.is_overloaded_for(name, float, &types))
        })
    }

    /// Whether `right` names a type for which unmarked code overloads this operator of a number.
    fn has_unmarked_overload(&mut self, name: &str, left: &Value, right: &Expr) -> bool {
        let mut words = identifiers(right.to_token_stream());
        if let Some((_, Value::Foreign(it))) = root(right).and_then(|it| self.frame.variable(it)) {
            words.extend(identifiers(it.ty.to_token_stream()));
        }
        self.is_overloaded_for(name, &self.shape_of(left), &words) || self.mixes_with_floats(right)
    }

    /// Whether unmarked code overloads this operator of `left` for a type among these words.
    fn is_overloaded_for(&mut self, name: &str, left: &Shape, words: &[Ident]) -> bool {
        let mut types = Vec::from_iter(words.iter().map(Ident::to_string));
        types.retain(|it| it.starts_with(char::is_uppercase));
        let names_it = |it: &(Member, _)| {
            let mut trait_ = it.0.block.trait_.iter().map(|it| &it.0);
            it.0.item.is_none() && trait_.any(|path| types.iter().any(|word| mentions(path, word)))
        };
        !types.is_empty() && self.candidates(name, left).iter().any(names_it)
    }

    pub fn scalar_operation(&mut self, op: Op, left: Atom, right: Atom) -> Lowered<Atom> {
        if !matches!(op, Op::Shl | Op::Shr) {
            self.unify(self.ty(left), self.ty(right))?;
        }
        let args = [left, right].map(|it| self.refreshed(it));
        let ty = match op {
            Op::Compare(_) => Ty::Bool,
            _ => self.ty(left),
        };
        Ok(self.out().typed(ty, op, &args))
    }

    fn lazy(&mut self, it: &ExprBinary) -> Lowered<Value> {
        let left = self.scalar_expr(&it.left, Ty::Bool)?;
        let right = |this: &mut Self| this.scalar_expr(&it.right, Ty::Bool).map(Value::Scalar);
        let settled = |_: &mut Self| Ok(Value::Scalar(left));
        match it.op {
            BinOp::And(_) => self.branch(left, &Shape::BOOL, right, settled),
            _ => self.branch(left, &Shape::BOOL, settled, right),
        }
    }

    /// Whether the statements from `start` on change anything but their own variables.
    fn has_effects_since(&self, start: usize) -> bool {
        let effects = Effects::of(&self.symbols, &self.block[start..]);
        effects.foreign || effects.escaping_writes().next().is_some()
    }

    fn update_chosen(&mut self, choice: Value, op: Op, right: Value) -> Lowered<Value> {
        let right = self.scalar(right)?;
        self.for_each_form(choice, &Shape::Discarded, &mut |this, place| match place {
            Value::Slot(place) => this.update(place, op.clone(), right),
            _ => unknown_type(),
        })
    }

    fn compound(&mut self, it: &ExprBinary, op: Op, name: &str) -> Lowered<Value> {
        let start = self.block.len();
        let right = self.expr(&it.right, &Shape::Unknown)?;
        let right = match self.is_outside(&right) {
            true => Value::Scalar(self.scalar(right)?),
            false => self.read(right)?,
        };
        let value_acts = self.has_effects_since(start);
        let middle = self.block.len();
        let left = self.place(&it.left, true, &Shape::Unknown)?;
        let is_number = !self.is_struct(&right) && !right.is_reference();
        // rustc takes the place first where the number's type is a parameter, which shapes do not show.
        let is_variable = matches!(peel(&it.left), Expr::Path(_));
        if self.frame.context.has_bounds() && !is_variable && !self.frame.context.is_model() {
            let reason =
                "the order of this assignment's sides depends on whether their type is generic";
            ensure(!value_acts && !self.has_effects_since(middle), reason)?;
        }
        let (left, right) = match self.settled(left) {
            slot @ Value::Slot(_) if is_number => (slot, right),
            choice @ Value::OneOf(..) if is_number => return self.update_chosen(choice, op, right),
            Value::Foreign(_) => return unknown_type(),
            _ => {
                // Only the operators between two numbers evaluate their right side first.
                self.block.truncate(start);
                let left = self.place(&it.left, true, &Shape::Unknown)?;
                let left = self.settled(left);
                (left, self.operand(&it.right, &Shape::Unknown)?)
            }
        };
        let place = match left {
            Value::Slot(place) if !self.is_struct(&right) => place,
            Value::OneOf(..)
                if matches!(self.shape_of(&left), Shape::Scalar(_)) && !self.is_struct(&right) =>
            {
                return self.update_chosen(left, op, right);
            }
            _ => {
                let operands = vec![Value::reference(true, left), right];
                return self.overloaded(&format!("{name}_assign"), operands);
            }
        };
        let right = match right {
            Value::Open(site) => return site.learn(&Shape::Scalar(self.symbols[place.mem].ty)),
            other => self.scalar(other)?,
        };
        self.update(place, op, right)
    }

    fn update(&mut self, place: Place, op: Op, right: Atom) -> Lowered<Value> {
        let ty = self.symbols[place.mem].ty;
        let stmt = match op {
            Op::Add => Stmt::Add(place, self.typed(right, ty)?, Order::Fixed),
            Op::Sub if self.types.is_float(ty) => {
                let right = self.typed(right, ty)?;
                Stmt::Add(place, self.out().op(Op::Neg, &[right]), Order::Fixed)
            }
            _ => {
                let old = self.out().load(place.clone());
                Stmt::Store(place, self.scalar_operation(op, old, right)?)
            }
        };
        self.push(stmt);
        Ok(Value::unit())
    }

    pub fn assignment(&mut self, left: &Expr, right: &Expr) -> Lowered<Value> {
        let hint = self.target_shape(left);
        // A whole variable can be copied straight to its destination.
        let is_direct = matches!((peel(left), peel(right)), (Expr::Path(_), Expr::Path(_)));
        let value = match self.expr(right, &hint)? {
            seq @ Value::Seq(_) if is_direct => seq,
            other => self.read(other)?,
        };
        self.destructure(left, value)?;
        Ok(Value::unit())
    }

    /// The type of an assignment's left side, found by a trial that leaves no statements.
    fn target_shape(&mut self, left: &Expr) -> Shape {
        match peel(left) {
            Expr::Tuple(it) => {
                Shape::tuple(it.elems.iter().map(|it| self.target_shape(it)).collect())
            }
            Expr::Array(_) | Expr::Infer(_) => Shape::Unknown,
            _ => match self.nested(|this| this.place(left, true, &Shape::Unknown)) {
                Ok((_, Value::Late(late))) if late.settled.get().is_none() => {
                    late.shape.borrow().clone()
                }
                Ok((_, place)) => self.shape_of(&place),
                Err(_) => Shape::Unknown,
            },
        }
    }

    fn destructure(&mut self, left: &Expr, value: Value) -> Lowered<()> {
        match (peel(left), value) {
            (Expr::Infer(_), _) => Ok(()),
            (Expr::Tuple(it), Value::Record(record)) if it.elems.len() == record.fields.len() => {
                zip(&it.elems, record.fields).try_for_each(|(left, it)| self.destructure(left, it))
            }
            (Expr::Array(it), Value::Seq(seq))
                if self.len(&seq).as_usize() == Some(it.elems.len()) =>
            {
                it.elems.iter().enumerate().try_for_each(|(index, left)| {
                    let element = self.element(&seq, Atom::usize(index))?;
                    self.destructure(left, element)
                })
            }
            (
                Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Range(_),
                _,
            ) => refuse("this destructuring assignment is outside the numeric core"),
            (written, value) => {
                if let Expr::Path(it) = written
                    && let Some(name) = it.path.get_ident()
                    && let Some(count) = self.frame.assignments(name)
                {
                    count.update(|count| count + 1);
                }
                let target = self.place(left, true, &Shape::Unknown)?;
                self.assign(&target, value)
            }
        }
    }
}
