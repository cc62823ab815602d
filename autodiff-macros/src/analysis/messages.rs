//! Which code passes data between MPI's ranks.
//!
//! What a rank receives may be active though all that it holds is passive. Such code must therefore
//! run as a twin whatever its arguments are, once, and on every rank.

use super::calls;
use crate::builtins::mpi;
use crate::front::model::Item;
use crate::names::{self, CrateId, DefId, DefKind, ScopeId, Target};
use crate::syntax;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprCall, ExprMethodCall};

/// A call of the `mpi` crate that passes data.
pub struct Message<'a> {
    pub name: String,
    pub receiver: Option<&'a Expr>,
    pub arguments: Vec<&'a Expr>,
}

impl<'a> Message<'a> {
    pub fn of_method(scope: ScopeId, call: &'a ExprMethodCall) -> Option<Self> {
        let name = call.method.to_string();
        (mpi::passes_data(&name) && is_in_use()).then_some(())?;
        let is_of_process = matches!(syntax::ungrouped(&call.receiver), Expr::MethodCall(it) if it.method == "process_at_rank");
        let is_it =
            is_of_process || !has_rival(call) && (!mpi::is_common(&name) || is_in_sight(scope));
        is_it.then(|| Message {
            name,
            receiver: Some(&call.receiver),
            arguments: Vec::from_iter(&call.args),
        })
    }

    pub fn of_function(scope: ScopeId, call: &'a ExprCall) -> Option<Self> {
        let (true, Expr::Path(path)) = (is_in_use(), syntax::ungrouped(&call.func)) else {
            return None;
        };
        let path = &path.path;
        let (def, name) = match scope.value_at(path).def() {
            Some(def) => (def, def.data().name.clone()),
            // A method by its path, as in `Root::broadcast_into(..)`.
            None if path.segments.len() > 1 => (
                scope.type_at(&syntax::parent(path)).def()?,
                syntax::last_name(path),
            ),
            None => return None,
        };
        (is_theirs(def) && mpi::passes_data(&name)).then(|| Message {
            name,
            receiver: None,
            arguments: Vec::from_iter(&call.args),
        })
    }
}

/// Whether the call asks for a rank, which is an `i32`.
pub fn gives_a_rank(scope: ScopeId, call: &ExprMethodCall) -> bool {
    let is_named = call.method == "rank" && call.args.is_empty();
    is_named && is_in_use() && is_in_sight(scope) && !has_rival(call)
}

/// Whether the call may mean a method of the user's.
fn has_rival(call: &ExprMethodCall) -> bool {
    let takes_them = |it: calls::Code| it.signature.inputs.len() == 1 + call.args.len();
    let mut methods = calls::methods(&call.method).into_iter();
    methods.any(|def| !is_theirs(def) && calls::code(def).is_none_or(takes_them))
}

fn is_in_sight(scope: ScopeId) -> bool {
    scope.traits_in_sight().traits.into_iter().any(is_theirs)
}

/// Whether any code that is read can name the `mpi` crate.
pub fn is_in_use() -> bool {
    #[derive(Clone)]
    struct InUse(bool);
    let find = |_| InUse(CrateId::is_depended_on("mpi"));
    CrateId::own().remembered(find).0
}

fn is_theirs(def: DefId) -> bool {
    def.krate().data().name.as_deref() == Some("mpi")
}

/// Whether the function passes data, itself or through those that it calls. A passive one does not count.
pub fn communicates(def: DefId) -> bool {
    any_communicates(vec![def])
}

/// The same for an expression, or for the function that it names.
pub fn expression_communicates(scope: ScopeId, expr: &Expr) -> bool {
    is_in_use() && Survey::of(scope, |it| it.visit_expr(expr)).communicates()
}

pub fn block_communicates(scope: ScopeId, block: &Block) -> bool {
    is_in_use() && Survey::of(scope, |it| it.visit_block(block)).communicates()
}

/// Whether code with this word in it may communicate.
pub fn word_may_communicate(scope: ScopeId, word: &str) -> bool {
    let mut named = names::definitions_named(word);
    named.extend(scope.value_at(word).def());
    mpi::passes_data(word) || any_communicates(named)
}

/// Whether an operator, a `Drop` or the like communicates, since no call shows where those run.
pub fn unnamed_code_communicates() -> bool {
    let functions = || {
        let mut blocks = names::impls();
        blocks.retain(|it| matches!(it.trait_target(), Some(Target::Outside(_))));
        Vec::from_iter(blocks.into_iter().flat_map(|it| it.functions()))
    };
    is_in_use() && any_communicates(functions())
}

fn any_communicates(mut found: Vec<DefId>) -> bool {
    let mut next = 0;
    while let Some(&def) = found.get(next) {
        let survey = def.remembered(|it| Rc::new(Survey::of_function(it)));
        if survey.has_message {
            return true;
        }
        syntax::extend_with_new(&mut found, survey.callees.iter().copied());
        next += 1;
    }
    false
}

/// What one piece of code does itself.
struct Survey {
    scope: ScopeId,
    has_message: bool,
    callees: Vec<DefId>,
}

impl Survey {
    fn of(scope: ScopeId, read: impl FnOnce(&mut Survey)) -> Survey {
        let mut survey = Survey {
            scope,
            has_message: false,
            callees: Vec::new(),
        };
        read(&mut survey);
        survey
    }

    fn of_function(def: DefId) -> Survey {
        let is_read = def.data().kind == DefKind::Function && def.is_followed();
        Survey::of(def.data().scope, |survey| {
            match is_read.then(|| def.item()).flatten() {
                None => {}
                Some(Item::Function(it)) if !it.marked => {}
                Some(Item::Derivative(it)) if it.function().is_none() => {
                    survey.visit_expr(&Expr::Path(it.primal.path.clone()))
                }
                Some(_) => {
                    let body = calls::code(def).and_then(|it| it.body);
                    body.iter().for_each(|it| survey.visit_block(it));
                }
            }
        })
    }

    fn communicates(self) -> bool {
        self.has_message || any_communicates(self.callees)
    }
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        self.has_message |= match expr {
            Expr::MethodCall(it) => Message::of_method(self.scope, it).is_some(),
            Expr::Call(it) => Message::of_function(self.scope, it).is_some(),
            _ => false,
        };
        syntax::extend_with_new(&mut self.callees, calls::callees(self.scope, expr));
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &Block) {
        let outer = self.scope;
        self.scope = outer.with_items(&block.stmts);
        visit::visit_block(self, block);
        self.scope = outer;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.has_message |= calls::macro_mentions(self.scope, call, &mpi::passes_data);
        calls::arguments(call)
            .iter()
            .for_each(|it| self.visit_expr(it));
    }
}
