//! Statements and expressions, other than calls.

use super::Analysis;
use super::flow::{Activity, Callee, Flow, Place, address};
use crate::follow::uses::imports_of;
use crate::syntax;
use quote::quote;
use std::rc::Rc;
use syn::{BinOp, Block, Expr, Stmt, UnOp};

impl Analysis<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Flow {
        self.scoped(|this| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Item(syn::Item::Use(it)) => {
                        this.frame.imports.extend(imports_of(it, this.frame.scope))
                    }
                    Stmt::Item(syn::Item::Fn(it)) => {
                        let function = Flow {
                            callees: [Callee::Closure(address(it))].into(),
                            ..Flow::default()
                        };
                        this.declare(it.sig.ident.to_string(), address(&it.sig), &function);
                    }
                    _ => {}
                }
            }
            let flows = block.stmts.iter().map(|it| this.statement(it));
            flows.fold(Flow::default(), |_, last| last)
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        match statement {
            Stmt::Local(local) => {
                let value = local.init.as_ref().map(|it| self.expr(&it.expr));
                let otherwise = local.init.iter().flat_map(|it| &it.diverge);
                otherwise.for_each(|it| drop(self.expr(&it.1)));
                self.bind(&local.pat, &value.unwrap_or_default());
            }
            Stmt::Expr(expr, None) => return self.expr(expr),
            Stmt::Expr(expr, Some(_)) => drop(self.expr(expr)),
            Stmt::Macro(it) if it.semi_token.is_none() => return self.macro_call(&it.mac),
            Stmt::Macro(it) => drop(self.macro_call(&it.mac)),
            Stmt::Item(syn::Item::Fn(it)) => {
                let callee = Callee::Closure(address(it));
                self.body_of(callee.clone(), |this| {
                    for (index, param) in it.sig.inputs.iter().enumerate() {
                        let flow = this.read(&Place::Parameter(callee.clone(), index));
                        this.parameter(param, flow);
                    }
                    this.block(&it.block)
                });
            }
            Stmt::Item(_) => {}
        }
        Flow::default()
    }

    pub(super) fn closure(&mut self, closure: &syn::ExprClosure) -> Flow {
        let callee = Callee::Closure(address(closure));
        let captures_active = self.body_of(callee.clone(), |this| {
            for (index, param) in closure.inputs.iter().enumerate() {
                let flow = this.read(&Place::Parameter(callee.clone(), index));
                this.bind(param, &flow);
            }
            let result = this.expr(&closure.body);
            match &closure.output {
                syn::ReturnType::Type(_, ty) => this.typed(result, ty),
                syn::ReturnType::Default => result,
            }
        });
        Flow {
            callees: [callee].into(),
            ..Flow::with(if captures_active {
                Activity::Maybe
            } else {
                Activity::Passive
            })
        }
    }

    /// Goes over a closure or an inner function, and says whether it reads an active variable from outside.
    fn body_of(&mut self, callee: Callee, visit: impl FnOnce(&mut Self) -> Flow) -> bool {
        let outer = self.frame.returns_from.replace(callee.clone());
        self.frame
            .closures
            .push((self.frame.variables.len(), false));
        let result = self.scoped(visit);
        self.grow(Place::Result(callee), &result);
        self.frame.returns_from = outer;
        self.frame.closures.pop().is_some_and(|it| it.1)
    }

    pub(super) fn each<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Flow> {
        Vec::from_iter(exprs.into_iter().map(|it| self.expr(it)))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Flow {
        self.depth += 1;
        let flow = syntax::stack::at_depth(self.depth, || self.value(expr, false));
        self.depth -= 1;
        flow
    }

    /// The value of a place that is borrowed uniquely or assigned to.
    pub(super) fn target(&mut self, expr: &Expr) -> Flow {
        self.value(expr, true)
    }

    fn value(&mut self, expr: &Expr, is_written: bool) -> Flow {
        match expr {
            Expr::Path(it) => match self.variable(&it.path).filter(|_| it.qself.is_none()) {
                Some(place) => {
                    let mut flow = self.read(&place);
                    flow.targets.extend(is_written.then_some(place));
                    flow
                }
                None => self.named(it),
            },
            Expr::Field(it) => {
                let base = self.value(&it.base, is_written);
                let field = self.field(&base, &syntax::text(&it.member), is_written);
                match (field, &it.member) {
                    (Some(field), _) if base.parts.is_empty() => field,
                    (_, syn::Member::Unnamed(index)) => {
                        let mut part = base.part(index.index as usize);
                        part.targets
                            .extend(base.targets.into_iter().filter(|_| is_written));
                        part
                    }
                    (field, _) => field.unwrap_or(base.at_most(Activity::Maybe)),
                }
            }
            Expr::Index(it) => {
                let (base, index) = (self.value(&it.expr, is_written), self.expr(&it.index));
                let own = self.operator("index", &[base.clone(), index]);
                Flow::any(own.iter().chain([&base]))
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.value(expr, is_written)
            }
            Expr::Reference(it) => self.value(&it.expr, it.mutability.is_some()),
            Expr::Unary(it) => {
                let operand = self.value(&it.expr, is_written);
                match it.op {
                    UnOp::Neg(_) => self
                        .operator("neg", std::slice::from_ref(&operand))
                        .unwrap_or(operand.computed()),
                    _ => operand,
                }
            }
            Expr::Binary(it) => self.binary(it),
            Expr::Assign(it) => {
                let value = self.expr(&it.right);
                self.assign(&it.left, &value);
                Flow::default()
            }
            Expr::Cast(it) => {
                let value = self.expr(&it.expr);
                self.typed(value, &it.ty)
            }
            Expr::Call(it) => self.call(it),
            Expr::MethodCall(it) => self.method_call(it),
            Expr::Closure(it) => self.closure(it),
            Expr::Macro(it) => self.macro_call(&it.mac),
            Expr::Struct(it) => {
                let parts = it
                    .fields
                    .iter()
                    .map(|it| (syntax::text(&it.member), self.expr(&it.expr)));
                let (parts, rest) = (Vec::from_iter(parts), self.each(it.rest.as_deref()));
                let built = self.construct(self.constructed(&it.path), parts);
                Flow::any(rest.iter().chain([&built])).at_most(if rest.is_empty() {
                    Activity::Surely
                } else {
                    Activity::Maybe
                })
            }
            Expr::Tuple(it) => Flow::tuple(self.each(&it.elems)),
            Expr::Array(it) => Flow::holding(&self.each(&it.elems)),
            Expr::Repeat(it) => self.expr(&it.expr),
            Expr::Range(it) => {
                Flow::holding(&self.each(it.start.iter().chain(&it.end).map(|it| &**it)))
            }
            Expr::Try(it) => self.expr(&it.expr),
            _ => self.control(expr),
        }
    }

    fn control(&mut self, expr: &Expr) -> Flow {
        match expr {
            Expr::Block(it) if it.label.is_some() => self.breakable(|this| this.block(&it.block)),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block(block),
            Expr::If(it) => {
                let first =
                    self.scoped(|this| (this.expr(&it.cond), this.block(&it.then_branch)).1);
                let second = self.each(it.else_branch.iter().map(|it| &*it.1));
                Flow::any(second.iter().chain([&first]))
            }
            Expr::Let(it) => {
                let value = self.expr(&it.expr);
                self.bind(&it.pat, &value);
                Flow::default()
            }
            Expr::Match(it) => {
                let value = self.expr(&it.expr);
                let arms = it.arms.iter().map(|arm| {
                    self.scoped(|this| (this.bind(&arm.pat, &value), this.expr(&arm.body)).1)
                });
                Flow::any(&Vec::from_iter(arms))
            }
            Expr::ForLoop(it) => {
                let items = self.expr(&it.expr);
                let own = self.operator("next", std::slice::from_ref(&items));
                self.scoped(|this| {
                    (
                        this.bind(&it.pat, &Flow::any(own.iter().chain([&items]))),
                        this.block(&it.body),
                    )
                });
                Flow::default()
            }
            Expr::While(it) => {
                self.scoped(|this| (this.expr(&it.cond), this.block(&it.body)));
                Flow::default()
            }
            Expr::Loop(it) => self.breakable(|this| this.block(&it.body)),
            Expr::Break(it) => {
                let value = Flow::any(&self.each(it.expr.as_deref()));
                self.frame.breaks.join(&value);
                Flow::default()
            }
            Expr::Return(it) => {
                let value = Flow::any(&self.each(it.expr.as_deref()));
                if let Some(callee) = self.frame.returns_from.clone() {
                    self.grow(Place::Result(callee), &value);
                }
                Flow::default()
            }
            _ => Flow::default(),
        }
    }

    /// A `break` may leave an outer one, so its value stays for that too.
    fn breakable(&mut self, visit: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::take(&mut self.frame.breaks);
        let value = Flow::any([&visit(self), &self.frame.breaks]);
        self.frame.breaks.join(&outer);
        value
    }

    fn assign(&mut self, place: &Expr, value: &Flow) {
        match place {
            Expr::Tuple(it) => it
                .elems
                .iter()
                .enumerate()
                .for_each(|(index, it)| self.assign(it, &value.part(index))),
            Expr::Array(it) => it.elems.iter().for_each(|it| self.assign(it, value)),
            Expr::Path(it) => {
                if let Some(variable) = self.variable(&it.path) {
                    self.grow(variable, &value.clone().at_most(Activity::Maybe));
                }
            }
            _ => {
                let targets = self.target(place).targets;
                self.store(&targets, value);
            }
        }
    }

    fn binary(&mut self, it: &syn::ExprBinary) -> Flow {
        use BinOp::*;
        let (name, assigns) = match it.op {
            Add(_) => ("add", false),
            Sub(_) => ("sub", false),
            Mul(_) => ("mul", false),
            Div(_) => ("div", false),
            Rem(_) => ("rem", false),
            BitXor(_) => ("bitxor", false),
            BitOr(_) => ("bitor", false),
            BitAnd(_) => ("bitand", false),
            AddAssign(_) => ("add_assign", true),
            SubAssign(_) => ("sub_assign", true),
            MulAssign(_) => ("mul_assign", true),
            DivAssign(_) => ("div_assign", true),
            RemAssign(_) => ("rem_assign", true),
            _ => return (self.each([&*it.left, &*it.right]), Flow::default()).1,
        };
        let operands = [self.value(&it.left, assigns), self.expr(&it.right)];
        let result = self
            .operator(name, &operands)
            .unwrap_or_else(|| Flow::any(&operands).computed());
        if assigns {
            self.assign(&it.left, &Flow::with(operands[1].activity));
            return Flow::default();
        }
        result
    }

    fn macro_call(&mut self, call: &syn::Macro) -> Flow {
        let known = self
            .macro_arguments
            .entry(address(call))
            .or_insert_with(|| {
                let (tokens, listed) = (&call.tokens, syntax::listed_arguments(call));
                match listed {
                    Some(list) => list.into_iter().collect(),
                    None => syn::parse2(quote!([#tokens])).into_iter().collect(),
                }
            });
        let arguments: Rc<[Expr]> = known.clone();
        let (values, name) = (self.each(arguments.iter()), syntax::last_name(&call.path));
        match syntax::is_standard_macro(&name) && name != "vec" && name != "dbg" {
            true => Flow::default(),
            false if name == "vec" => Flow::holding(&values),
            false => Flow::holding(&values).at_most(Activity::Maybe),
        }
    }
}
