//! From Rust's syntax to the IR.
//!
//! Lowering runs the function symbolically: calls are inlined, and so specialised for each call
//! site. An expression that cannot be lowered is passed through to rustc as it is (`opaque`).
//! rustc checks the primal, so this code may assume that what it reads is well typed.

pub mod calls;
mod entry;
mod env;
mod expr;
pub mod lookup;
pub mod memory;
pub mod models;
pub mod opaque;
pub mod types;

pub use calls::twins::Twins;
pub use entry::{Entry, Request, lower};
pub use opaque::identifiers;
pub use types::impls::only_member;

use crate::front::model::{Function, Other};
use crate::ir::Detour;
use crate::ir::{Atom, Block, Builder, Decline, Mem, Stmt, Symbols, Ty, Var};
use crate::lower::memory::value::{Late, Path, Value};
use crate::names::ScopeId;
use env::{Context, Frame};
use proc_macro2::Ident;

use std::collections::HashMap;
use std::rc::Rc;

/// Beyond this, inlining costs more build time than it is worth.
const MOST_VARIABLES: usize = 60_000;

const ZERO: Atom = Atom::Const(Ty::USIZE, 0);

type Lowered<T> = Result<T, Failure>;

pub enum Failure {
    /// This expression is outside the core; one around it may still be passed through.
    Outside(Decline),
    /// A call to a function that is being inlined.
    Recursive(Rc<Function>),
    Limit(Decline),
}

fn refuse<T>(reason: &str) -> Lowered<T> {
    Err(Failure::Outside(Decline::whole(reason)))
}

pub struct Lowerer {
    /// The ways round that earlier attempts have asked for.
    detours: Vec<Detour>,
    /// Those of them that were calls of twins, and were met.
    called_twins: Vec<Detour>,
    /// Whether the user asked for this engine, so that a guess at a type is better than giving up.
    insists: bool,
    twins: Rc<dyn Twins>,
    /// The lengths of arrays that only a later use tells.
    open_lengths: Vec<(Var, Option<Atom>)>,
    assumed: opaque::assumed_numbers::AssumedNumbers,
    /// The variables that were read before anything was assigned to them: payloads of `None`.
    unset: Vec<Rc<Late<Value>>>,

    /// Where the derivative stands.
    home: ScopeId,
    /// The derivative's parameters, which hide items of the same names from generated code.
    arguments: Vec<Ident>,
    /// The roots below this number are those parameters.
    argument_roots: usize,
    symbols: Symbols,
    types: types::infer::Inference,
    frame: Frame,
    block: Block,
    /// Statements that run before all others.
    prologue: Block,
    /// Declarations to put at each anchor.
    anchored: HashMap<Mem, Block>,
    natives: HashMap<Path, Mem>,
    /// The roots that hold a borrow from foreign code, which ends when its owner changes.
    loans: Vec<usize>,
    invariants: HashMap<String, Atom>,
    constants: Vec<(Rc<Other>, Value)>,
    recursions: Vec<calls::recursion::Signature>,
    /// Storage of ours, with the copy of it that foreign code is about to change.
    write_backs: Vec<(Value, Value)>,
    /// Why the foreign code that is being made could not be lowered.
    why: Decline,
    /// The calls at fault in the last foreign code that was lent memory of ours.
    last_borrower: Vec<Detour>,
    open_structs: Vec<Rc<Other>>,
    /// How many derivatives are being taken of the code that is being lowered.
    order: usize,
    type_depth: usize,
    depth: usize,
    most_variables: usize,
    names: usize,
    /// How many variables of foreign types the current block has bound.
    foreign_variables: usize,
}

impl Lowerer {
    fn out(&mut self) -> Builder<'_> {
        self.symbols.append(&mut self.block)
    }

    fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    /// Collects the statements that `f` makes.
    fn nested<T>(&mut self, f: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let result = f(self);
        let inner = std::mem::replace(&mut self.block, outer);
        Ok((inner, result?))
    }

    fn in_frame<T>(&mut self, frame: Frame, f: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = f(self);
        self.frame = outer;
        result
    }

    /// Forgets the variables that `f` binds.
    fn scoped<T>(&mut self, f: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.in_frame(self.frame.clone(), f)
    }

    fn in_prologue<T>(
        &mut self,
        context: &Rc<Context>,
        f: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let (block, result) = self.nested(|this| this.in_frame(Frame::new(context.clone()), f))?;
        self.prologue.extend(block);
        Ok(result)
    }

    fn when(
        &mut self,
        condition: Atom,
        then: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let (block, ()) = self.nested(then)?;
        self.push(Stmt::If(condition, block, Block::new()));
        Ok(())
    }
}

/// The last name of a path into the standard library or its prelude.
pub fn standard(path: &[String]) -> Option<&str> {
    let is_standard = path.len() == 1 || ["std", "core", "alloc"].contains(&path[0].as_str());
    path.last().filter(|_| is_standard).map(String::as_str)
}
