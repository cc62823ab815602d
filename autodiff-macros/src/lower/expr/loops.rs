//! `for`, `while` and `loop`.

use super::control::{conjuncts, has_let};
use crate::ir::{self, Atom, Block, Ty};
use crate::lower::env::{Jump, Target};
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, refuse};
use std::rc::Rc;
use syn::{Expr, Label};

impl Lowerer {
    fn iteration(&mut self, label: &Option<Label>, body: &syn::Block) -> Lowered<()> {
        let hint = &Shape::Discarded;
        let run = |this: &mut Self, _: &Rc<Target>| this.block(body, hint);
        self.with_target(Jump::Continue, label.as_ref(), hint, run)?;
        Ok(())
    }

    pub fn for_loop(&mut self, it: &syn::ExprForLoop) -> Lowered<Value> {
        let source = self.operand(&it.expr, &Shape::Unknown)?;
        let iter = self.iterator_over(source)?.stepped();
        let label = it.label.as_ref();
        self.with_target(Jump::Break, label, &Shape::Discarded, |this, _| {
            this.drive(&iter, &mut |this, item| {
                this.scoped(|this| {
                    this.bind(&it.pat, item)?;
                    this.iteration(&it.label, &it.body)
                })
            })?;
            Ok(Value::unit())
        })
    }

    pub fn endless(
        &mut self,
        label: &Option<Label>,
        condition: Option<&Expr>,
        body: &syn::Block,
        hint: &Shape,
    ) -> Lowered<Value> {
        self.with_target(Jump::Break, label.as_ref(), hint, |this, out| {
            this.forever(|this| match condition {
                None => this.iteration(label, body),
                Some(condition) if has_let(condition) => {
                    let round = |this: &mut Self, next: &Rc<Target>| {
                        this.if_holds(&conjuncts(condition), &mut |this| {
                            this.iteration(label, body)?;
                            this.leave(next, Value::unit()).map(drop)
                        })?;
                        this.leave(out, Value::unit())
                    };
                    this.with_exit(&Shape::Discarded, round).map(drop)
                }
                Some(condition) => {
                    let holds = this.scalar_expr(condition, Ty::Bool)?;
                    this.leave_unless(holds, out)?;
                    this.iteration(label, body)
                }
            })?;
            Ok(Value::Never)
        })
    }

    pub fn leave_unless(&mut self, holds: Atom, target: &Target) -> Lowered<()> {
        self.unless(holds, |this| this.leave(target, Value::unit()))
    }

    /// A loop that only a jump ends.
    pub fn forever(&mut self, body: impl FnMut(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let again = self.out().cell("again", Atom::TRUE);
        let body = self.loop_body(body)?;
        self.push(ir::Stmt::Repeat(body, again));
        Ok(())
    }

    /// A loop may read an option above the statement that first gives it a payload. Then the body
    /// was lowered for an option that is always `None`, and is lowered again.
    pub fn loop_body(&mut self, mut body: impl FnMut(&mut Self) -> Lowered<()>) -> Lowered<Block> {
        // One that makes a new form each time would never settle, and each round takes longer.
        const MOST_ROUNDS: usize = 12;
        for _ in 0..MOST_ROUNDS {
            let mark = self.unset_mark();
            let (block, ()) = self.nested(&mut body)?;
            if !self.was_set_since(mark) {
                return Ok(block);
            }
        }
        refuse("this loop keeps references to ever more variables")
    }
}
