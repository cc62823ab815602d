//! Blocks, branches and jumps.

use super::pattern::{binds_nothing, has_alternatives, has_only_ref_bindings, has_ref_mut};
use super::peel;
use crate::ir::{self, Atom, Block, Role, Ty};
use crate::lower::env::{Frame, Jump, Target};
use crate::lower::memory::{Access, Foreign, Late, Nature, Value};
use crate::lower::opaque::{is_plain_place, root};
use crate::lower::types::Shape;
use crate::lower::{Lower, Lowered, Lowerer, ensure, give_up, refuse, required, unknown_type};
use quote::quote;
use std::rc::Rc;
use syn::{Arm, BinOp, Expr, ExprMatch, Label, Lifetime, Local, Pat, Stmt};

/// The code that a condition or a pattern guards.
type Body<'a> = dyn FnMut(&mut Lowerer) -> Lowered<()> + 'a;

impl Lowerer {
    pub fn block(&mut self, block: &syn::Block, hint: &Shape) -> Lowered<Value> {
        let mut frame = self.frame.clone();
        if block.stmts.iter().any(|it| matches!(it, Stmt::Item(_))) {
            let mut names = block.stmts.iter().filter_map(value_name);
            if let Some(name) = names.find(|it| frame.variable(it).is_some()) {
                return give_up(name.span(), "this item hides a variable of the same name");
            }
            frame.enter(frame.context.scope.with_items(&block.stmts));
        }
        self.enclosed(hint, |this| {
            this.in_frame(frame, |this| this.statements(&block.stmts, hint))
        })
    }

    /// Drops the foreign variables that `lower` makes, such as locks, where its code ends.
    pub fn enclosed(&mut self, hint: &Shape, lower: impl Lower<Value>) -> Lowered<Value> {
        let before = self.expressions.foreign_variables;
        let (stmts, value) = self.nested(lower)?;
        if self.expressions.foreign_variables > before
            && (value.is_never() || self.shape_of(&value).is_owned())
        {
            self.expressions.foreign_variables = before;
            let never = (Block::new(), Value::Never);
            return self.merge(Atom::TRUE, (stmts, value), never, hint);
        }
        self.block.extend(stmts);
        Ok(value)
    }

    /// An expression whose value is dropped at once.
    fn discarded(&mut self, expr: &Expr) -> Lowered<Value> {
        self.enclosed(&Shape::Discarded, |this| {
            match this.expr(expr, &Shape::Discarded)? {
                Value::Never => Ok(Value::Never),
                _ => Ok(Value::unit()),
            }
        })
    }

    fn statements(&mut self, stmts: &[Stmt], hint: &Shape) -> Lowered<Value> {
        let outer = self.frame.clone();
        for (position, stmt) in stmts.iter().enumerate() {
            let is_last = position + 1 == stmts.len();
            let value = match stmt {
                Stmt::Item(syn::Item::Macro(it)) if it.ident.is_some() => {
                    self.frame.enter(self.frame.context.scope.with_macro(it));
                    continue;
                }
                Stmt::Item(_) => continue,
                Stmt::Expr(Expr::Verbatim(nothing), _) if nothing.is_empty() => continue,
                Stmt::Local(local) => self.local(local)?,
                Stmt::Expr(expr, None) if is_last => return self.tail(expr, hint, &outer),
                Stmt::Expr(expr, _) => self.discarded(expr)?,
                Stmt::Macro(it) => {
                    let call = Expr::Macro(syn::ExprMacro {
                        attrs: Vec::new(),
                        mac: it.mac.clone(),
                    });
                    if is_last && it.semi_token.is_none() {
                        return self.tail(&call, hint, &outer);
                    }
                    self.expr(&call, &Shape::Discarded)?
                }
            };
            if value.is_never() {
                return Ok(Value::Never);
            }
        }
        Ok(Value::unit())
    }

    /// A block's own variable gives up its storage when it is the block's value.
    fn tail(&mut self, expr: &Expr, hint: &Shape, outer: &Frame) -> Lowered<Value> {
        if let Expr::Path(it) = peel(expr)
            && let Some(name) = it.path.get_ident()
            && let (Some((_, value)), None) = (self.frame.variable(name), outer.variable(name))
        {
            return self.finished(value.clone());
        }
        self.operand(expr, hint)
    }

    /// What is in storage that nothing will write again.
    pub fn finished(&mut self, home: Value) -> Lowered<Value> {
        self.read(home.with_access(|it| match it {
            Access::Mutable => Access::Temporary,
            other => other,
        }))
    }

    fn local(&mut self, local: &Local) -> Lowered<Value> {
        let (pattern, shape) = match &local.pat {
            Pat::Type(it) => (&*it.pat, self.shape(&it.ty)),
            other => (other, Shape::Unknown),
        };
        let Some(init) = &local.init else {
            let Pat::Ident(it) = pattern else {
                return refuse("this pattern has no value");
            };
            let late = Value::Late(self.late(shape));
            self.frame.bind(&it.ident, late);
            return Ok(Value::unit());
        };
        let value = match pattern {
            Pat::Wild(_) if shape.is_unknown() && !is_plain_place(&init.expr) => {
                return self.discarded(&init.expr);
            }
            _ if has_ref_mut(pattern) => self.place(&init.expr, true, &shape)?,
            Pat::Ident(it) if it.by_ref.is_none() => {
                self.enclosed(&shape, |this| this.expr(&init.expr, &shape))?
            }
            _ => self.scrutinee(&init.expr, &shape)?,
        };
        if value.is_never() && !matches!(peel(&init.expr), Expr::Path(_)) {
            return Ok(Value::Never);
        }
        if let Pat::Type(it) = &local.pat {
            self.apply_bounds(&value, &it.ty);
        }
        let value = self.conform(value, &shape)?;
        if let Some((_, otherwise)) = &init.diverge {
            let matches = self.test(pattern, value.clone())?;
            self.unless(matches, |this| this.expr(otherwise, &Shape::Discarded))?;
            if matches == Atom::FALSE {
                return Ok(Value::Never);
            }
        }
        self.bind(pattern, value)?;
        Ok(Value::unit())
    }

    /// `changing` says whether a pattern has a `ref mut`.
    fn scrutinee_for(&mut self, expr: &Expr, changing: bool) -> Lowered<Value> {
        match changing {
            true => self.place(expr, true, &Shape::Unknown),
            false => self.scrutinee(expr, &Shape::Unknown),
        }
    }

    /// What a pattern is matched against. A foreign place stays a place, so that it is not moved.
    pub fn scrutinee(&mut self, expr: &Expr, hint: &Shape) -> Lowered<Value> {
        let start = self.block.len();
        let value = self.expr(expr, hint)?;
        if !matches!(&value, Value::Foreign(it) if !matches!(it.nature, Nature::Held(_) | Nature::Invariant))
            || !is_plain_place(expr)
        {
            return Ok(value);
        }
        self.block.truncate(start);
        let code = self.verbatim_code(expr, Role::Opaque)?;
        let code = code.map(|place| quote!((#place)));
        let root = root(expr).and_then(|name| self.frame.variable(name));
        let nature = match root {
            Some((_, value)) if value.is_shared() => Nature::Shared,
            _ => Nature::Variable,
        };
        Ok(Value::Foreign(Foreign::new(code, nature)))
    }

    pub fn branch(
        &mut self,
        condition: Atom,
        hint: &Shape,
        then: impl Lower<Value>,
        otherwise: impl Lower<Value>,
    ) -> Lowered<Value> {
        let then = self.nested(|this| this.scoped(then))?;
        let otherwise = self.nested(|this| this.scoped(otherwise))?;
        if then.1.is_foreign()
            && otherwise.1.is_foreign()
            && !matches!(hint, Shape::Scalar(_) | Shape::Discarded)
        {
            return unknown_type();
        }
        self.merge(condition, then, otherwise, hint)
    }

    /// As [`Lowerer::branch`], but a side that cannot run is not read.
    pub fn decided(
        &mut self,
        condition: Atom,
        hint: &Shape,
        then: impl Lower<Value>,
        otherwise: impl Lower<Value>,
    ) -> Lowered<Value> {
        match condition {
            Atom::TRUE => self.scoped(then),
            Atom::FALSE => self.scoped(otherwise),
            _ => self.branch(condition, hint, then, otherwise),
        }
    }

    /// As [`Lowerer::when`], likewise: the code may use a payload that is missing.
    pub fn when_possible(&mut self, condition: Atom, then: impl Lower<()>) -> Lowered<()> {
        match condition {
            Atom::FALSE => Ok(()),
            _ => self.when(condition, then),
        }
    }

    pub fn merge(
        &mut self,
        condition: Atom,
        mut then: (Block, Value),
        mut otherwise: (Block, Value),
        hint: &Shape,
    ) -> Lowered<Value> {
        if let ((a, Value::Scalar(first)), (b, Value::Scalar(second))) = (&then, &otherwise)
            && (a.iter().chain(b))
                .all(|stmt| matches!(stmt, ir::Stmt::Let(_, ir::Expr::Literal(_))))
        {
            self.unify(self.ty(*first), self.ty(*second))?;
            let [first, second] = [*first, *second].map(|it| self.refreshed(it));
            self.block.extend(then.0.into_iter().chain(otherwise.0));
            return Ok(Value::Scalar(self.out().select(condition, first, second)));
        }
        for (block, value) in [&mut then, &mut otherwise] {
            if let Value::Ref { to, .. } = value {
                self.extend_temporary(block, to)?;
            }
        }

        let home = self.late(hint.clone());
        // The branch whose value says more about the type settles the home.
        let mut branches = [&mut then, &mut otherwise];
        if branches[0].1.is_foreign() {
            branches.reverse();
        }
        for (block, value) in branches {
            block.extend(self.nested(|this| this.deliver(&home, value.clone()))?.0);
        }
        self.push(ir::Stmt::If(condition, then.0, otherwise.0));
        self.finished(Value::Late(home))
    }

    fn deliver(&mut self, home: &Rc<Late<Value>>, value: Value) -> Lowered<()> {
        let is_discarded = matches!(*home.shape.borrow(), Shape::Discarded) && !value.is_never();
        let value = if is_discarded { Value::unit() } else { value };
        self.assign(&Value::Late(home.clone()), value)
    }

    pub fn conditional(&mut self, it: &syn::ExprIf, hint: &Shape) -> Lowered<Value> {
        let hint = it.else_branch.as_ref().map_or(&Shape::Discarded, |_| hint);
        let otherwise = |this: &mut Self| match &it.else_branch {
            Some((_, expr)) => this.operand(expr, hint),
            None => Ok(Value::unit()),
        };
        let then = |this: &mut Self| this.block(&it.then_branch, hint);
        if !has_let(&it.cond) {
            let condition = self.scalar_expr(&it.cond, Ty::Bool)?;
            // A model tests its const parameters, and what is dead there may not fit their values.
            return match self.frame.context.is_model() {
                true => self.decided(condition, hint, then, otherwise),
                false => self.branch(condition, hint, then, otherwise),
            };
        }
        self.with_exit(hint, |this, done| {
            this.if_holds(&conjuncts(&it.cond), &mut |this| {
                let value = then(this)?;
                this.leave(done, value).map(drop)
            })?;
            otherwise(this)
        })
    }

    /// Runs `then` if all the conditions hold, with the variables of their `let`s in scope.
    pub fn if_holds(&mut self, conditions: &[&Expr], then: &mut Body) -> Lowered<()> {
        match conditions.split_first() {
            None => then(self),
            Some((Expr::Let(it), rest)) => {
                let value = self.scrutinee_for(&it.expr, has_ref_mut(&it.pat))?;
                self.if_matches(&it.pat, value, &mut |this| this.if_holds(rest, then))
            }
            Some((first, rest)) => {
                let condition = self.scalar_expr(first, Ty::Bool)?;
                self.when(condition, |this| this.if_holds(rest, then))
            }
        }
    }

    fn if_matches(&mut self, pattern: &Pat, value: Value, then: &mut Body) -> Lowered<()> {
        if let Pat::Guard(it) = pattern {
            let may_move = matches!(&value, Value::Foreign(it) if it.nature != Nature::Shared && !it.is_copy())
                || value.has_foreign_field() && !has_only_ref_bindings(&it.pat)
                || has_alternatives(&it.pat);
            let reason = "a guard on a pattern that may move a value, or match in several ways, is outside the numeric core";
            ensure(!may_move || binds_nothing(&it.pat), reason)?;
            return self.if_matches(&it.pat, value, &mut |this| {
                this.if_holds(&conjuncts(&it.guard), then)
            });
        }
        let matches = self.test(pattern, value.clone())?;
        self.when_possible(matches, |this| {
            this.scoped(|this| {
                this.bind(pattern, value)?;
                then(this)
            })
        })
    }

    pub fn matching(&mut self, it: &ExprMatch, hint: &Shape) -> Lowered<Value> {
        let changing = it.arms.iter().any(|arm| has_ref_mut(&arm.pat));
        let value = self.scrutinee_for(&it.expr, changing)?;
        if value.is_never() {
            return Ok(value);
        }
        let arms = self.possible_arms(&it.arms, &value)?;
        let Some((last, arms)) = arms.split_last() else {
            return refuse("this `match` has no arms");
        };
        self.with_exit(hint, |this, done| {
            for arm in arms {
                this.if_matches(&arm.pat, value.clone(), &mut |this| {
                    let value = this.arm(&arm.body, hint)?;
                    this.leave(done, value).map(drop)
                })?;
            }
            // The arms are exhaustive, so what is left matches the last.
            this.bind(&last.pat, value)?;
            this.arm(&last.body, hint)
        })
    }

    /// An arm such as `&[0, 1]` lends out a table, which must outlast the `match`.
    fn arm(&mut self, body: &Expr, hint: &Shape) -> Lowered<Value> {
        let is_table = |it: &syn::ExprArray| it.elems.iter().all(super::is_literal);
        match body {
            Expr::Reference(it)
                if it.mutability.is_none()
                    && matches!(&*it.expr, Expr::Array(it) if is_table(it)) =>
            {
                self.in_prologue(&self.context(), |this| this.operand(body, hint))
            }
            _ => self.operand(body, hint),
        }
    }

    /// The arms that are not seen to be dead. Those may not be lowerable, as with a missing payload.
    fn possible_arms<'a>(&mut self, arms: &'a [Arm], value: &Value) -> Lowered<Vec<&'a Arm>> {
        let mut possible = Vec::new();
        for arm in arms {
            let (pattern, is_guarded) = match &arm.pat {
                Pat::Guard(it) => (&*it.pat, true),
                other => (other, false),
            };
            let matches = self.nested(|this| this.test(pattern, value.clone()))?.1;
            possible.extend((matches != Atom::FALSE).then_some(arm));
            if matches == Atom::TRUE && !is_guarded {
                break;
            }
        }
        Ok(possible)
    }

    /// Runs `body` as something that can be left early, with a value.
    pub fn with_target(
        &mut self,
        jump: Jump,
        label: Option<&Label>,
        hint: &Shape,
        body: impl FnOnce(&mut Self, &Rc<Target>) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let target = Rc::new(Target {
            label: self.symbols.label(),
            jump,
            name: label.map(|it| it.name.ident.clone()),
            home: self.late(hint.clone()),
            is_used: false.into(),
        });
        let mut frame = self.frame.clone();
        frame.targets.push(target.clone());
        let (mut block, value) =
            self.nested(|this| this.in_frame(frame, |this| body(this, &target)))?;
        if !target.is_used.get() {
            self.block.append(&mut block);
            return Ok(value);
        }
        block.extend(self.nested(|this| this.deliver(&target.home, value))?.0);
        self.push(ir::Stmt::Scope(target.label, block));
        self.finished(Value::Late(target.home.clone()))
    }

    /// Runs `body` as a block that the user did not write, which can be left likewise.
    pub fn with_exit(
        &mut self,
        hint: &Shape,
        body: impl FnOnce(&mut Self, &Rc<Target>) -> Lowered<Value>,
    ) -> Lowered<Value> {
        self.with_target(Jump::Named, None, hint, body)
    }

    pub fn leave(&mut self, target: &Target, value: Value) -> Lowered<Value> {
        if !value.is_never() {
            self.deliver(&target.home, value)?;
            target.is_used.set(true);
            self.push(ir::Stmt::Exit(target.label));
        }
        Ok(Value::Never)
    }

    pub fn target(&self, jump: Jump, label: Option<&Lifetime>) -> Lowered<Rc<Target>> {
        let is_meant = |it: &&Rc<Target>| match label {
            Some(label) => {
                it.name.as_ref() == Some(&label.ident)
                    && (it.jump == Jump::Continue) == (jump == Jump::Continue)
            }
            None => it.jump == jump,
        };
        let found = self.frame.targets.iter().rfind(is_meant).cloned();
        required(found, "this jump has nowhere to go")
    }

    pub fn jump(
        &mut self,
        jump: Jump,
        label: Option<&Lifetime>,
        value: Option<&Expr>,
    ) -> Lowered<Value> {
        let target = self.target(jump, label)?;
        let hint = target.home.shape.borrow().clone();
        let value = value.map_or(Ok(Value::unit()), |it| self.operand(it, &hint))?;
        self.leave(&target, value)
    }

    pub fn labelled(&mut self, it: &syn::ExprBlock, hint: &Shape) -> Lowered<Value> {
        match &it.label {
            Some(label) => self.with_target(Jump::Named, Some(label), hint, |this, _| {
                this.block(&it.block, hint)
            }),
            None => self.block(&it.block, hint),
        }
    }
}

fn value_name(stmt: &Stmt) -> Option<&syn::Ident> {
    match stmt {
        Stmt::Item(syn::Item::Fn(it)) => Some(&it.sig.ident),
        Stmt::Item(syn::Item::Const(it)) => Some(&it.ident),
        Stmt::Item(syn::Item::Static(it)) => Some(&it.ident),
        _ => None,
    }
}

pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
            [conjuncts(&it.left), vec![&it.right]].concat()
        }
        _ => vec![condition],
    }
}

pub fn has_let(condition: &Expr) -> bool {
    (conjuncts(condition).iter()).any(|it| matches!(it, Expr::Let(_)))
}
