//! Expressions.

pub mod capital_variables;
pub mod construct;
pub mod control;

pub mod loops;
pub mod macros;
pub mod operator;

pub mod path;
pub mod pattern;
mod variants;

use super::calls::Call;
use super::env::Jump;
use super::memory::{Foreign, Nature, Value};
use super::opaque::{Code, is_plain_place, opaque_code};
use super::types::{Class, Kind, RecordKind, Shape};
use super::{
    Failure, Lower, Lowered, Lowerer, MOST_VARIABLES, ensure, refuse, required, unknown_type,
};
use crate::front::model::{Function, Item, Other};
use crate::ir::{self, Atom, Decline, Op, Role, Ty};
use quote::quote;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Expr, ExprArray, ExprLit, Lit, RangeLimits, UnOp, parse_quote};

#[derive(Default)]
pub struct Expressions {
    constants: Vec<(Rc<Other>, Value)>,
    depth: usize,
    most_variables: Option<usize>,
    /// How many variables of foreign types the current block has bound.
    foreign_variables: usize,
    /// For a tag and the position of a variant, the condition that the tag was made from.
    variant_tests: HashMap<(Atom, usize), Atom>,
}

impl Expressions {
    pub fn remember_tests(&mut self, tag: Atom, tests: [(usize, Atom); 2]) {
        self.variant_tests
            .extend(tests.map(|(position, test)| ((tag, position), test)));
    }

    pub fn new(most_variables: Option<usize>) -> Expressions {
        Expressions {
            most_variables,
            ..Expressions::default()
        }
    }
}

pub fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => peel(&it.expr),
        Expr::Group(it) => peel(&it.expr),
        _ => expr,
    }
}

pub fn string_literal(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// The `base` of `base.field`, `base[index]` or `*base`.
pub fn projected(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Field(it) => Some(&it.base),
        Expr::Index(it) => Some(&it.expr),
        Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => Some(&it.expr),
        _ => None,
    }
}

pub fn is_literal(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Unary(it) => is_literal(&it.expr),
        other => matches!(other, Expr::Lit(_)),
    }
}

/// Whether it is like `[0.5, 1.0]` or `[0.5, 1.0][..]`, a reference to which outlives its block.
fn is_promoted(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Index(it) => crate::syntax::text(&it.index) == ".." && is_promoted(&it.expr),
        Expr::Array(it) => it.elems.iter().all(is_literal),
        _ => false,
    }
}

impl Lowerer {
    /// What the expression denotes, which may be a place. `hint` is the type that is expected.
    pub fn expr(&mut self, expr: &Expr, hint: &Shape) -> Lowered<Value> {
        self.or_verbatim(expr, hint, |this| this.understood(expr, hint))
    }

    pub fn or_verbatim(
        &mut self,
        expr: &Expr,
        hint: &Shape,
        lower: impl Lower<Value>,
    ) -> Lowered<Value> {
        let most = self.expressions.most_variables.unwrap_or(MOST_VARIABLES);
        if self.symbols.vars.len() > most {
            let reason = "it is too large to inline";
            return Err(Failure::Limit(Decline::whole(reason)));
        }
        let (start, twins) = (self.block.len(), self.calls.twin_calls.len());
        self.expressions.depth += 1;
        let result = crate::syntax::stack::at_depth(self.expressions.depth, || lower(self));
        self.expressions.depth -= 1;
        let decline = match result {
            Err(Failure::Outside(decline)) => decline,
            Err(Failure::Untyped(reason)) => Decline::whole(reason),
            Err(Failure::Limit(decline)) => {
                return Err(Failure::Limit(decline.or_blame(|| self.culprit(expr))));
            }
            other => {
                for at in twins..self.calls.twin_calls.len() {
                    let call = self.calls.twin_calls[at].call.take();
                    self.calls.twin_calls[at].call = call.or_else(|| self.culprit(expr));
                }
                return other;
            }
        };
        let mut why = self.roll_back(start, decline);
        // A method has no model if its receiver was passed through, so an earlier link is the cause.
        let last = self.opaque.reason();
        if why.culprit.is_none() && last.culprit.as_ref().is_some_and(|it| it.leads_to(expr)) {
            why = Decline {
                detours: why.detours,
                ..last.clone()
            };
        }
        let mut why = why.or_blame(|| self.culprit(expr));
        let callers = self.frame.context.callers.iter().skip(1).rev();
        why.detours.extend(callers.filter_map(detour));
        let declared = self.declared_result(expr);
        self.opaque.set_reason(why.clone());
        let value = match (&declared, hint) {
            (Some(never @ Shape::Discarded), _) => self
                .verbatim(expr, never, Role::Opaque)
                .map(|_| Value::Never),
            (Some(declared), Shape::Unknown) => self
                .verbatim(expr, declared, Role::Opaque)
                .and_then(|it| self.conform(it, declared)),
            _ => self.verbatim(expr, hint, Role::Opaque),
        };
        value.map_err(|_| Failure::Outside(why))
    }

    /// The engine's own code is not blamed, but the user's expression around it.
    pub(super) fn culprit(&self, expr: &Expr) -> Option<Rc<ir::Culprit>> {
        let context = &self.frame.context;
        (!context.is_model() && !context.is_snippet)
            .then(|| ir::Culprit::new(expr, context.callers.last()))
    }

    /// Drops the statements from `start` on. A call among them that was passed through is the
    /// likelier cause of the failure, since its result has no known type.
    pub fn roll_back(&mut self, start: usize, mut decline: Decline) -> Decline {
        let callers = &self.frame.context.callers;
        let is_new = |new: &ir::Detour| !callers.iter().filter_map(detour).any(|it| it == *new);
        for foreign in opaque_code(&self.block.split_off(start)) {
            if foreign.why.detours.iter().any(is_new) {
                let own = std::mem::replace(&mut decline, foreign.why.clone());
                decline.detours.extend(own.detours);
            }
        }
        decline
    }

    /// The expression's value, moved or copied.
    pub fn operand(&mut self, expr: &Expr, hint: &Shape) -> Lowered<Value> {
        let value = self.expr(expr, hint)?;
        let value = match hint {
            Shape::Scalar(_) => self.conform(value, hint)?,
            _ => value,
        };
        self.read(value)
    }

    pub fn scalar_expr(&mut self, expr: &Expr, ty: Ty) -> Lowered<Atom> {
        let value = self.expr(expr, &Shape::Scalar(ty))?;
        self.scalar_of(value, ty)
    }

    fn understood(&mut self, expr: &Expr, hint: &Shape) -> Lowered<Value> {
        match expr {
            _ if self.frame.context.leaks.contains(expr) => {
                refuse("the bits or the text of this value may turn into a float again")
            }
            Expr::Paren(_) | Expr::Group(_) => self.expr(peel(expr), hint),
            Expr::Lit(it) => self.literal_value(&it.lit),
            Expr::Path(it) => self.path(it, hint),
            _ if projected(expr).is_some() => self.projection(expr, false),
            Expr::Unary(it) => self.unary(it),
            Expr::Binary(it) => self.binary(it),
            Expr::Assign(it) => self.assignment(&it.left, &it.right),
            Expr::Reference(it) => self.borrow(it, hint),
            Expr::Cast(it) => self.cast(it, hint),
            Expr::Tuple(it) => {
                let field = |this: &mut Self, (at, it)| this.operand(it, hint.field(at));
                self.each(it.elems.iter().enumerate(), field)
                    .map(Value::tuple)
            }
            Expr::Array(it) => self.listed(Kind::Array(Atom::usize(it.elems.len())), it, hint),
            Expr::Repeat(it) => {
                let len = self.constant(&self.context(), &it.len)?;
                let element = self.operand(&it.expr, hint.element())?;
                self.repeated(Kind::Array(len), element, len, hint)
            }
            Expr::Range(it) => self.range(it),
            Expr::Struct(it) => self.struct_literal(it, hint),
            Expr::Closure(it) => self.closure(it),
            Expr::Call(it) => (self.inferring(expr, hint, |this, hint| this.call(it, hint)))
                .map(|it| self.with_tie_decided(expr, it)),
            Expr::MethodCall(it) => (self
                .inferring(expr, hint, |this, hint| this.method_call(it, hint)))
            .map(|it| self.with_tie_decided(expr, it)),
            Expr::Macro(it) => self.macro_call(&it.mac, hint),
            Expr::Block(it) => self.labelled(it, hint),
            // What is unsafe in it has no model, and is passed through with its block.
            Expr::Unsafe(it) => self.without_passing_through(|this| this.block(&it.block, hint)),
            Expr::If(it) => self.conditional(it, hint),
            Expr::Match(it) => self.matching(it, hint),
            Expr::ForLoop(it) => self.for_loop(it),
            Expr::While(it) => self.endless(&it.label, Some(&it.cond), &it.body, &Shape::Discarded),
            Expr::Loop(it) => self.endless(&it.label, None, &it.body, hint),
            Expr::Break(it) => self.jump(Jump::Break, it.label.as_ref(), it.expr.as_deref()),
            Expr::Continue(it) => self.jump(Jump::Continue, it.label.as_ref(), None),
            Expr::Return(it) => self.jump(Jump::Return, None, it.expr.as_deref()),
            Expr::Try(it) => self.question_mark(&it.expr, hint),
            _ => refuse("this kind of expression is outside the numeric core"),
        }
    }

    fn literal_value(&mut self, literal: &Lit) -> Lowered<Value> {
        let byte = |value: u8| {
            Value::Scalar(Atom::Const(
                Ty::named("u8").unwrap_or(Ty::U32),
                value.into(),
            ))
        };
        let ty: syn::Type = match literal {
            Lit::Byte(it) => return Ok(byte(it.value())),
            Lit::ByteStr(it) => {
                let bytes = Vec::from_iter(it.value().into_iter().map(byte));
                return self
                    .sequence_of(Kind::Array(Atom::usize(bytes.len())), bytes, Shape::Unknown)
                    .map(Value::shared);
            }
            Lit::Char(_) => parse_quote!(char),
            Lit::Str(_) => parse_quote!(&str),
            _ => return self.literal(literal).map(Value::Scalar),
        };
        let foreign = Foreign::new(Code::plain(quote!(#literal)), Nature::Invariant);
        Ok(Value::Foreign(foreign.of_shape(&Shape::spelt(ty))))
    }

    pub fn literal(&mut self, literal: &Lit) -> Lowered<Atom> {
        let (digits, class) = match literal {
            Lit::Bool(it) => return Ok(Atom::bool(it.value)),
            Lit::Int(it) => (it.base10_digits(), Class::Int),
            Lit::Float(it) => (it.base10_digits(), Class::Float),
            _ => return refuse("text is outside the numeric core"),
        };
        let ty = match (literal.suffix(), Ty::named(literal.suffix())) {
            ("", _) => self.types.fresh(class),
            (_, Some(ty)) => ty,
            _ => return refuse("this type of number is outside the numeric core"),
        };
        match (self.types.class(ty), digits.parse()) {
            (Some(Class::Int), Ok(value)) => Ok(Atom::Const(ty, value)),
            _ => Ok(self.out().bind(ty, ir::Expr::Literal(digits.into()))),
        }
    }

    /// The zero of a type that may not be known yet.
    pub fn default_scalar(&self, ty: Ty) -> Atom {
        Atom::zero(self.types.resolve(ty))
    }

    /// A place. If it is about to be changed, a temporary at its root gets storage of its own.
    pub fn place(&mut self, expr: &Expr, changing: bool, hint: &Shape) -> Lowered<Value> {
        match peel(expr) {
            _ if !changing => self.expr(expr, hint),
            it if projected(it).is_some() => self.projection(it, true),
            Expr::Path(it) if self.frame.named(&it.path).is_some() => self.path(it, hint),
            _ => {
                let value = self.operand(expr, hint)?;
                self.mutable("temporary", value)
            }
        }
    }

    fn projection(&mut self, expr: &Expr, changing: bool) -> Lowered<Value> {
        let base = required(projected(expr), "a place was expected here")?;
        let is_variable = matches!(peel(base), Expr::Path(_));
        let base = self.place(base, changing, &Shape::Unknown)?;
        if let Expr::Unary(_) = expr {
            let target = match self.settled(base) {
                Value::Ref { to, .. } => Some(*to),
                record @ Value::Record(_) => self.deref_target(&record, changing)?,
                // A temporary may be a guard, which must not outlive its expression.
                Value::Foreign(it)
                    if is_variable && !changing && it.nature != Nature::Borrowing =>
                {
                    Some(Value::Foreign(it.dereferenced()))
                }
                _ => None,
            };
            return required(target, "this lock or pointer is outside the numeric core");
        }
        let mut base = self.peeled(base);
        while !self.has_part(&base, expr)
            && let Some(target) = self.deref_target(&base, changing)?
        {
            base = self.peeled(target);
        }
        match (base, expr) {
            (Value::Record(record), Expr::Field(it))
                if record.kind.position(&it.member).is_none()
                    && record.kind.nominal().is_some_and(|it| it.is_model()) =>
            {
                let name = format!(
                    "field_{}{}",
                    crate::syntax::text(&it.member),
                    if changing { "_mut" } else { "" }
                );
                match self.method(
                    Value::Record(record),
                    &name,
                    Call::of(Vec::new(), &Shape::Unknown),
                )? {
                    Value::Ref { to, .. } => Ok(*to),
                    _ => unknown_type(),
                }
            }
            (Value::Record(record), Expr::Field(it)) => {
                own_field(record.field(&it.member)).cloned()
            }
            (Value::Seq(seq), Expr::Index(it)) => self.subscript(&seq, &it.index),
            (record @ Value::Record(_), Expr::Index(it)) => {
                let index = self.operand(&it.index, &Shape::Unknown)?;
                let name = if changing { "index_mut" } else { "index" };
                let element =
                    self.overloaded(name, vec![Value::reference(changing, record), index])?;
                match self.settled(element) {
                    Value::Ref { to, .. } => Ok(*to),
                    _ => refuse("this index gives a type that is outside the numeric core"),
                }
            }
            _ => unknown_type(),
        }
    }

    /// Whether the value itself has this field or index, without a `Deref`.
    fn has_part(&mut self, base: &Value, expr: &Expr) -> bool {
        match (base, expr) {
            (Value::Record(record), Expr::Field(it)) => {
                // A model has methods for the fields that its library gets by `Deref`.
                let is_model = record.kind.nominal().is_some_and(|it| it.is_model());
                record.kind.position(&it.member).is_some_and(|at| {
                    self.sees_field(&record.kind, at)
                        || !self.has_member("deref", &self.shape_of(base))
                }) || is_model
                    && self.has_member(
                        &format!("field_{}", crate::syntax::text(&it.member)),
                        &self.shape_of(base),
                    )
            }
            (Value::Record(_), _) => self.has_member("index", &self.shape_of(base)),
            _ => true,
        }
    }

    fn sees_field(&self, kind: &RecordKind, position: usize) -> bool {
        let (RecordKind::Struct(it), here) = (kind, self.frame.context.scope) else {
            return true;
        };
        it.is_model()
            || !here.is_placed()
            || here.module() == it.scope.module()
            || here.may_name(&it.fields()[position].vis, it.scope)
    }

    fn borrow(&mut self, it: &syn::ExprReference, hint: &Shape) -> Lowered<Value> {
        let mutable = it.mutability.is_some();
        // What is behind the reference may have another type, which is coerced.
        let hint = match hint.referent() {
            array @ Shape::Seq(Kind::Slice | Kind::Array(_), _) => array.clone(),
            record @ Shape::Record(RecordKind::Struct(_) | RecordKind::Enum(_), _)
                if matches!(peel(&it.expr), Expr::Call(_)) =>
            {
                record.clone()
            }
            _ => Shape::Unknown,
        };
        let start = self.block.len();
        let to = match !mutable && is_promoted(&it.expr) {
            true => self.in_prologue(&self.context(), |this| this.expr(&it.expr, &hint))?,
            false => self.place(&it.expr, mutable, &hint)?,
        };
        // What was passed through has been moved to a variable, and must be borrowed where it was.
        let was_moved = (self.block[start..].iter()).any(|it| matches!(it, ir::Stmt::Foreign(_)));
        let is_variable =
            matches!(peel(&it.expr), Expr::Path(name) if self.frame.named(&name.path).is_some());
        match to {
            Value::Foreign(_) if was_moved || mutable && !is_variable => {
                // A borrowed temporary is kept in a variable, which ends with the statement.
                self.expressions.foreign_variables += usize::from(!is_plain_place(&it.expr));
                unknown_type()
            }
            to => Ok(Value::reference(mutable, to)),
        }
    }

    fn cast(&mut self, it: &syn::ExprCast, hint: &Shape) -> Lowered<Value> {
        let ty = match self.shape(&it.ty).unless_unknown(hint) {
            Shape::Scalar(ty) => *ty,
            coerced @ (Shape::Ref(..)
            | Shape::Record(RecordKind::Pointer { .. }, _)
            | Shape::Function(_)) => {
                let value = self.operand(&it.expr, coerced)?;
                ensure(
                    !self.is_outside(&value),
                    "this cast is outside the numeric core",
                )?;
                return self.conform(value, coerced);
            }
            _ => return refuse("this cast is outside the numeric core"),
        };
        let start = self.block.len();
        let value = self.expr(&it.expr, &Shape::Unknown)?;
        if self.is_outside(&value) {
            self.block.truncate(start);
            return self.verbatim(&Expr::Cast(it.clone()), &Shape::Scalar(ty), Role::Opaque);
        }
        if let Value::Record(record) = self.peeled(value.clone()) {
            return self.discriminant(&record, ty).map(Value::Scalar);
        }
        let atom = self.scalar(value)?;
        if is_literal(&it.expr) && self.types.may_unify(self.ty(atom), ty) {
            return self.typed(atom, ty).map(Value::Scalar);
        }
        Ok(Value::Scalar(self.out().typed(ty, Op::Cast, &[atom])))
    }

    pub fn listed(&mut self, kind: Kind, list: &ExprArray, hint: &Shape) -> Lowered<Value> {
        let mut expected = hint.element().clone();
        let values = self.each(&list.elems, |this, it| {
            let value = this.operand(it, &expected)?;
            // The first element may tell the generic arguments of the others.
            if expected.is_unknown() && this.shape_of(&value).nominal().is_some() {
                expected = this.shape_of(&value);
            }
            Ok(value)
        })?;
        let shape = match values.iter().find(|it| !it.is_foreign()) {
            Some(first) if hint.element().is_unknown() => self.shape_of(first),
            None if !values.is_empty() && !self.frame.context.is_model() => {
                return refuse("these elements are outside the numeric core");
            }
            _ => hint.element().clone(),
        };
        self.sequence_of(kind, values, shape)
    }

    pub fn repeated(&mut self, kind: Kind, item: Value, len: Atom, hint: &Shape) -> Lowered<Value> {
        self.ensure_plain_clone(&self.stored_shape(&item))?;
        self.tabulate(kind, len, hint.element(), |_, _| Ok(item.clone()))
    }

    fn range(&mut self, it: &syn::ExprRange) -> Lowered<Value> {
        if self.is_left_to_rustc(it) {
            return refuse("the type of this range is not known");
        }
        let ends = self.each([&it.start, &it.end], |this, end| {
            let Some(end) = end else {
                return Ok(Value::unit());
            };
            let value = this.expr(end, &Shape::Unknown)?;
            let (is_foreign, end) = (value.is_foreign(), this.scalar(value)?);
            if is_foreign {
                this.doubt_end(end, it);
            }
            Ok(Value::Scalar(end))
        })?;
        if let [Value::Scalar(start), Value::Scalar(end)] = ends[..] {
            self.unify(self.ty(start), self.ty(end))?;
        }
        let inclusive = matches!(it.limits, RangeLimits::Closed(_));
        Ok(Value::record(RecordKind::Range { inclusive }, ends))
    }
}

/// The field that was looked up, or its position.
pub fn own_field<T>(found: Option<T>) -> Lowered<T> {
    required(found, "this field is not one of the struct's own")
}

fn detour(function: &Rc<Function>) -> Option<ir::Detour> {
    ir::Detour::twin_of(&Item::Function(function.clone()))
}
