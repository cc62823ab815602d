//! Foreign values that are taken for numbers, and may turn out not to be.
//!
//! `config.step * n` may be a `Duration` or a matrix. Where such a result goes back to foreign code
//! it is passive, so the function is lowered again with the whole operation left to rustc.

use super::opaque_code;
use crate::front::model::Function;
use crate::ir::{Atom, Block, Expr, Foreign, Node, Op, Stmt, Ty, Var, reach, visit};
use crate::lower::Lowerer;
use quote::ToTokens;
use std::collections::HashSet;
use std::rc::Rc;

/// A function, and the text of an operation or a variable in it. Tokens from a file have no positions.
type Site = (Option<*const Function>, String);

#[derive(Default)]
pub struct AssumedNumbers {
    /// Operations and variables that are left to rustc, as their values may not be numbers.
    opaque: HashSet<Site>,
    /// The foreign values that this lowering has taken for numbers.
    guesses: Vec<(Var, Site)>,
    /// The foreign ends of ranges, which are numbers, but perhaps of a type that nothing reveals.
    ends: Vec<(Var, Site)>,
}

impl AssumedNumbers {
    /// Ends a lowering that made this code, and says whether another would know more.
    pub fn review(&mut self, code: &Block, has_type: impl Fn(Var) -> bool) -> bool {
        let (guesses, before) = (std::mem::take(&mut self.guesses), self.opaque.len());
        let doubted = doubts_that_reach_foreign_code(code, &guesses);
        let all = guesses.into_iter().chain(self.ends.drain(..));
        let untyped = all.filter(|it| !has_type(it.0)).map(|it| it.1);
        self.opaque.extend(untyped.chain(doubted));
        self.opaque.len() > before
    }
}

impl Lowerer {
    fn site(&self, syntax: &impl ToTokens) -> Site {
        let function = self.frame.context.function().map(Rc::as_ptr);
        (function, syntax.to_token_stream().to_string())
    }

    pub fn is_left_to_rustc(&self, syntax: &impl ToTokens) -> bool {
        !self.opaque.assumed.opaque.is_empty()
            && self.opaque.assumed.opaque.contains(&self.site(syntax))
    }

    pub fn doubt_end(&mut self, end: Atom, range: &impl ToTokens) {
        let end = end.var().map(|var| (var, self.site(range)));
        self.opaque.assumed.ends.extend(end);
    }

    /// Notes that `atom` is a number only if the foreign value that it came from is one.
    pub fn doubt(&mut self, atom: Atom, syntax: &impl ToTokens) {
        if !matches!(self.ty(atom), Ty::USIZE | Ty::Bool) {
            let guess = atom.var().map(|var| (var, self.site(syntax)));
            self.opaque.assumed.guesses.extend(guess);
        }
    }
}

fn doubts_that_reach_foreign_code(code: &Block, guesses: &[(Var, Site)]) -> Vec<Site> {
    if guesses.is_empty() {
        return Vec::new();
    }
    // Each edge leads from a value to one that it is made from.
    let mut edges = Vec::new();
    let mut edge = |made: Node, source: Option<Node>| edges.extend(source.map(|it| (made, it)));
    visit(code, &mut |stmt| match stmt {
        Stmt::Let(_, Expr::Op(Op::Cast | Op::Compare(_), _)) => {}
        Stmt::Let(var, Expr::Op(_, args)) => {
            for &arg in args {
                edge(Node::Var(*var), Node::of(arg));
            }
        }
        Stmt::Let(var, Expr::Load(place)) => edge(Node::Var(*var), Some(Node::Mem(place.mem))),
        Stmt::Store(to, value) | Stmt::Add(to, value, _) => {
            edge(Node::Mem(to.mem), Node::of(*value))
        }
        _ => {}
    });
    let reached = reach(opaque_code(code).flat_map(Foreign::nodes), edges);
    let is_reached = |it: &&(Var, Site)| reached.contains(&Node::Var(it.0));
    Vec::from_iter(guesses.iter().filter(is_reached).map(|it| it.1.clone()))
}
