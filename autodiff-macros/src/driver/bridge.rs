//! The bridge: when lifted code calls a function that the compiled engine can take, the tape gets
//! one entry for the whole call.
//!
//! The function is treated as a group with one reverse rule, whose body the compiled engine writes.
//! If all that it gives is one float, its gradient is found at once, so the primal runs only once.

use super::compile;
use crate::follow::Twin;
use crate::front::check;
use crate::front::model::{
    Derivative, Engine, Function, Item, Mode, Owner, Rule, RuleGroup, TapeUse, Unit, types,
};
use crate::lift::Lifter;
use crate::lift::rules::operands::{Operands, Passing};
use crate::lift::rules::standard::call;
use crate::lift::rules::{describe, hidden, linearise, quietly, twin};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Expr, Type, parse_quote};

/// The functions of a unit that have a bridge.
#[derive(Default)]
pub struct Bridges(HashMap<*const Function, RuleGroup>);

impl Bridges {
    pub fn of(unit: &Unit, lifter: &Lifter) -> Bridges {
        let (items, mut declared) = (unit.walk(), HashMap::new());
        for item in &items {
            if let Item::Derivative(it) = item
                && let (Mode::Reverse, Some(function)) = (it.mode, it.function())
                && it.engine != Engine::Lifted
            {
                declared.entry(Rc::as_ptr(function)).or_insert(&**it);
            }
        }
        let mut container = lifter.clone();
        let bridges = items.iter().filter_map(|item| {
            if matches!(item, Item::Impl(_) | Item::Trait(_)) {
                container = lifter.inside(item);
            }
            let Item::Function(function) = item else {
                return None;
            };
            let key = Rc::as_ptr(function);
            let lifter = if function.place.owner.is_some() {
                &container
            } else {
                lifter
            };
            let lifter = Some(lifter.at(item)).filter(|it| it.kind_of_twin(item) == Twin::Whole)?;
            let group = group(&lifter, function, declared.get(&key).copied())?;
            Some((key, group))
        });
        Bridges(bridges.collect())
    }

    /// The hidden functions that go beside the function, if it has a bridge.
    pub fn functions(&self, lifter: &Lifter, function: &Rc<Function>) -> TokenStream {
        let Some(operands) = self.operands(lifter, function) else {
            return TokenStream::new();
        };
        let (private, pullback) = (&operands.context.private, &operands.group.rules[0].body);
        let linearise = match is_scalar(function) {
            true => linearise::function(&operands, at_once(&operands)),
            false => linearise::plain(&operands),
        };
        let description = describe::function(&operands);
        let functions = quietly([quote!(#[inline] #pullback), description, linearise]);
        quote!(#private::with_std! { #functions })
    }

    /// The twin, which starts by taking the function's bridge, if there is one and the call gains by it.
    pub fn lead_from(
        &self,
        lifter: &Lifter,
        function: &Rc<Function>,
        twin: TokenStream,
    ) -> TokenStream {
        let bridged = self.operands(lifter, function).and_then(|operands| {
            let mut twin: syn::ImplItemFn = syn::parse2(twin.clone()).ok()?;
            let crossing = crossing(&operands, &twin.sig, is_scalar(function))?;
            twin.block.stmts.insert(0, crossing);
            Some(twin.into_token_stream())
        });
        bridged.unwrap_or(twin)
    }

    fn operands(&self, lifter: &Lifter, function: &Rc<Function>) -> Option<Operands<'_>> {
        let group = self.0.get(&Rc::as_ptr(function))?;
        Some(Operands::new(&lifter.context(&function.place), group))
    }
}

fn crossing(operands: &Operands, twin: &syn::Signature, is_scalar: bool) -> Option<syn::Stmt> {
    let names: Option<Vec<_>> = twin.inputs.iter().map(check::bound_name).collect();
    let names = names.filter(|_| operands.errors.is_empty())?;
    let (private, engine) = operands.context.runtime();
    let counts = operands.params.iter().zip(&names).map(|(param, name)| {
        let (kind, target) = (&param.kind, param.target(name));
        quote!(<#kind as #private::rules::Numbers<#private::At<#engine>>>::count(#target))
    });
    let (call, arguments) = (twin::call(operands, &names), operands.arguments());
    let route = twin::plain_route(operands);
    Some(parse_quote! {
        #private::with_std! {
            if const { <#engine as #private::rules::Level<#engine>>::BRIDGES } && #private::rules::is_worth_a_bridge(0 #(+ #counts)*, #is_scalar) {
                #call
                if __call.is_covered() {
                    let (#arguments) = (#(#names,)*);
                    return { #route };
                }
            }
        }
    })
}

/// The `match` arm that finds the value and the whole gradient in one run.
fn at_once(operands: &Operands) -> TokenStream {
    let (rule, private) = (&operands.group.rules[0], &operands.context.private);
    let point = quote!(#private::call_site::Point);
    let (mut setup, mut arguments, mut returned, mut slopes) =
        (quote!(), quote!(), Vec::new(), Vec::new());
    for (param, declared) in operands.params.iter().zip(&rule.declared.params) {
        let (argument, shadow, index) =
            (param.local("argument"), param.local("shadow"), param.index);
        arguments.extend(quote!(#argument,));
        if declared.activity.is_const() {
            continue;
        }
        slopes.push(quote!((#index, #point::floats(&#shadow))));
        if param.passing == Passing::Value {
            returned.push(vec![quote!(#shadow)]);
        } else {
            setup.extend(quote!(let mut #shadow = #point::with(#argument, []);));
            arguments.extend(quote!(&mut #shadow,));
        }
    }
    let pattern = rule.declared.returned(&quote!(__value), &[], &returned);
    let call = call(&rule.body, quote!(#arguments 1.0));
    quote! {
        ::core::option::Option::Some(_) => {
            #setup
            let #pattern = #call;
            __request.answer_with_gradient([#(#slopes),*]);
            __value
        }
    }
}

/// `declared` is the function's first reverse derivative, which shows what is likely to be active.
fn group(
    lifter: &Lifter,
    function: &Rc<Function>,
    declared: Option<&Derivative>,
) -> Option<RuleGroup> {
    let is_scalar = is_scalar(function);
    // What has a derivative and is public may be called where it cannot be inlined.
    let is_public = !matches!(function.vis, syn::Visibility::Inherited);
    let declared = declared.filter(|_| is_scalar && is_public);
    if !is_candidate(function, declared.is_some()) {
        return None;
    }
    let wanted = |index: usize| declared.is_none_or(|it| !it.params[index].activity.is_const());
    let pullback = check::pullback(function, hidden(function, "pullback"), wanted, is_scalar)?;
    let code = compile::kernel::derivative(lifter, &pullback, declared.is_some())?.body;
    let block = syn::Block {
        brace_token: Default::default(),
        stmts: vec![syn::Stmt::Expr(Expr::Verbatim(code), None)],
    };
    let (vis, signature) = (syn::Visibility::Inherited, pullback.signature.clone());
    let mut body = Function::new(Vec::new(), vis, signature, Some(block));
    body.place = function.place.clone();
    Some(RuleGroup {
        name: function.sig.ident.clone(),
        primal: function.with_mark(false),
        augmented: None,
        tape: None,
        reverse_rule: false,
        rules: vec![Rule {
            reads: vec![true; pullback.params.len()],
            declared: pullback,
            body,
            tape: TapeUse::None,
        }],
    })
}

/// Whether one float is all that the function gives.
fn is_scalar(function: &Function) -> bool {
    types::of_result(&function.sig).is_some_and(|it| types::is_float(types::peel(it)))
        && !function.sig.inputs.iter().any(types::is_written_to)
}

/// A quick look, because it is taken at every marked function.
fn is_candidate(function: &Function, is_declared: bool) -> bool {
    let signature = &function.sig;
    let is_inherent = |it: &Owner| it.trait_.is_none() && it.generics.params.is_empty();
    let is_borrowed = |param| {
        let ty = types::of_param(param);
        !types::is_discrete(&ty)
            && (types::reference(&ty).is_some()
                || matches!(types::peel(&ty), Type::Array(_))
                || check::mentions(&ty, "Vec"))
    };
    function.marked
        && function.place.owner.as_ref().is_none_or(is_inherent)
        && signature.generics.type_params().next().is_none()
        && matches!(signature.safety, syn::Safety::Default)
        && !function.passive_params.contains(&true)
        && signature.inputs.len() < 32
        && signature.inputs.iter().any(is_borrowed)
        && (is_declared || function.body.as_ref().is_some_and(has_heavy_loops))
}

fn has_heavy_loops(body: &syn::Block) -> bool {
    let mut loops = Loops::default();
    loops.visit_block(body);
    loops.nest || loops.exist && !loops.calls_outside
}

/// Closures count as loops.
#[derive(Default)]
struct Loops {
    inside: bool,
    exist: bool,
    /// Whether a loop holds another, or a call.
    nest: bool,
    /// Whether a function is called outside them. It would be inlined, and is better bridged by itself.
    calls_outside: bool,
}

impl Visit<'_> for Loops {
    fn visit_expr(&mut self, expr: &Expr) {
        use Expr::{Closure, ForLoop, Loop, While};
        let repeats = matches!(expr, ForLoop(_) | While(_) | Loop(_) | Closure(_));
        let calls = match expr {
            Expr::Call(call) => !check::mentions(&call.func, "Vec"),
            Expr::MethodCall(call) => {
                matches!(&*call.receiver, Expr::Path(it) if it.path.is_ident("self"))
            }
            _ => false,
        };
        self.exist |= repeats;
        self.nest |= self.inside && (repeats || calls);
        self.calls_outside |= !self.inside && calls;
        let outer = self.inside;
        self.inside |= repeats;
        visit::visit_expr(self, expr);
        self.inside = outer;
    }
}
