//! From Rust's syntax to the IR.
//!
//! Lowering runs the function symbolically: calls are inlined, and so specialised for each call
//! site. An expression that cannot be lowered is passed through to rustc as it is (`opaque`).
//! rustc checks the primal, so this code may assume that what it reads is well typed.

pub mod calls;
mod entry;
mod env;
mod expr;
mod generic_numbers;
pub mod lookup;
pub mod memory;
pub mod models;
pub mod opaque;
pub mod types;

pub use calls::twins::{Carrier, TwinCall, TwinKind, Twins};
pub use entry::{Entry, Request, lower};
pub use generic_numbers::NumberParameters;
pub use opaque::identifiers;
pub use types::impls::only_member;

use crate::front::model::Function;
use crate::ir::{Atom, Block, Builder, Decline, Stmt, Symbols, Ty};
use crate::names::ScopeId;
use env::{Frame, Instance};
use memory::Value;
use proc_macro2::Span;
use std::rc::Rc;

/// Closures are always inlined, so their copies can multiply. This ends that.
const MOST_VARIABLES: usize = 500_000;

const ZERO: Atom = Atom::Const(Ty::USIZE, 0);
const ONE: Atom = Atom::Const(Ty::USIZE, 1);

type Lowered<T> = Result<T, Failure>;

/// What a method of the standard library gives. It is absent if there is no model of that call.
type Modelled = Lowered<Option<Value>>;

/// Lowering that has yet to be done, so that the callee can choose its block and its frame.
pub trait Lower<T>: FnOnce(&mut Lowerer) -> Lowered<T> {}

impl<T, F: FnOnce(&mut Lowerer) -> Lowered<T>> Lower<T> for F {}

pub enum Failure {
    /// This expression is outside the core; one around it may still be passed through.
    Outside(Decline),
    /// A call to a function that is being inlined.
    Recursive(Rc<Function>),
    /// This call needs to know the type that is expected of it.
    Untyped(&'static str),
    Limit(Decline),
}

fn refuse<T>(reason: &str) -> Lowered<T> {
    Err(Failure::Outside(Decline::whole(reason)))
}

fn ensure(holds: bool, reason: &str) -> Lowered<()> {
    if holds { Ok(()) } else { refuse(reason) }
}

fn required<T>(value: Option<T>, reason: &str) -> Lowered<T> {
    value.map_or_else(|| refuse(reason), Ok)
}

/// Refuses where passing the code through would be no better.
fn give_up<T>(span: Span, reason: &str) -> Lowered<T> {
    Err(Failure::Limit(Decline::at(span, reason)))
}

fn unknown_type<T>() -> Lowered<T> {
    refuse("this type is outside the numeric core")
}

pub struct Lowerer {
    /// Where the derivative stands.
    home: ScopeId,
    numbers: NumberParameters,
    frame: Frame,
    symbols: Symbols,
    block: Block,
    /// Statements that run before all others.
    prologue: Block,
    types: types::infer::Inference,
    // Each of these is private to its folder.
    shapes: types::Shapes,
    memory: memory::Memory,
    expressions: expr::Expressions,
    calls: calls::Calls,
    opaque: opaque::Opaque,
    models: models::library::Models,
}

impl Lowerer {
    fn out(&mut self) -> Builder<'_> {
        self.symbols.append(&mut self.block)
    }

    fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    /// The item whose text is being read.
    fn context(&self) -> Rc<Instance> {
        Rc::clone(&self.frame.context)
    }

    /// Lowers the items in order, up to the first failure.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T) -> Lowered<U>,
    ) -> Lowered<Vec<U>> {
        items.into_iter().map(|it| lower(self, it)).collect()
    }

    /// Collects the statements that `f` makes.
    fn nested<T>(&mut self, f: impl Lower<T>) -> Lowered<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let result = f(self);
        let inner = std::mem::replace(&mut self.block, outer);
        Ok((inner, result?))
    }

    fn in_frame<T>(&mut self, frame: Frame, f: impl Lower<T>) -> Lowered<T> {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = f(self);
        self.frame = outer;
        result
    }

    /// Forgets the variables that `f` binds.
    fn scoped<T>(&mut self, f: impl Lower<T>) -> Lowered<T> {
        self.in_frame(self.frame.clone(), f)
    }

    fn in_prologue<T>(&mut self, context: &Rc<Instance>, f: impl Lower<T>) -> Lowered<T> {
        let (block, result) = self.nested(|this| this.in_frame(Frame::new(context.clone()), f))?;
        self.prologue.extend(block);
        Ok(result)
    }

    /// Runs `f` if the condition holds, and drops what it gives.
    fn when<T>(&mut self, holds: Atom, f: impl Lower<T>) -> Lowered<()> {
        let (block, _) = self.nested(f)?;
        self.push(Stmt::If(holds, block, Block::new()));
        Ok(())
    }

    fn unless<T>(&mut self, holds: Atom, f: impl Lower<T>) -> Lowered<()> {
        let fails = self.out().not(holds);
        self.when(fails, f)
    }
}

/// The last name of a path into the standard library or its prelude.
pub fn standard(path: &[String]) -> Option<&str> {
    let is_standard = path.len() == 1 || ["std", "core", "alloc"].contains(&path[0].as_str());
    path.last().filter(|_| is_standard).map(String::as_str)
}
