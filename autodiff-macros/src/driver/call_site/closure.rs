//! `gradient!`, `jacobian!`, `hessian!` and `record!`.

use super::compiled;
use crate::driver::compile::Compiled;
use crate::driver::expand::{Explanation, refusal, value_check};
use crate::driver::followed::{self, Point};
use crate::driver::messages::refuse_repeats;
use crate::follow::Plan;
use crate::front::model::{Engine, types};
use crate::front::parse::depth;
use crate::ir::{Decline, decline};
use crate::lift;
use crate::names::{self, ScopeId};
use crate::syntax::cfg::{self, Cfg};
use crate::syntax::compiler::Compiler;
use crate::syntax::{invisible, mentions, replace_self, runtime, text, ungrouped};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, ExprClosure, Pat, Token, Type};

#[derive(Clone, Copy, Debug)]
pub enum Product {
    Gradient,
    Jacobian,
    Hessian,
    Record,
}

#[derive(Clone)]
pub struct Input {
    pub closure: ExprClosure,
    pub pattern: Pat,
    /// The type of the closure's parameter.
    pub ty: Type,
    pub point: Expr,
    pub engine: Engine,
    pub scope: ScopeId,
    /// Set while the compiled engine reads followed code where it stands.
    pub in_place: Option<Rc<Plan>>,
    /// Statements that tell the compiled engine the types of captures.
    pub declarations: TokenStream,
}

pub const USAGE: &str =
    "expected a closure and a point, as in `(|x: &[f64]| loss(x, &data), &start)`";

pub fn parse<T: Parse>(tokens: TokenStream) -> syn::Result<T> {
    depth::check_nesting(tokens.clone())?;
    let tokens = match Compiler::wants_only_signatures() {
        true => tokens,
        false => Cfg::Own.apply(tokens)?,
    };
    syn::parse2(invisible::bracket_fragments(tokens))
}

pub fn derivative(product: Product, tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: Input = parse(tokens)?;
    if !matches!(product, Product::Gradient) {
        let name = format!("{product:?}").to_lowercase();
        refuse_repeats(&name, input.scope, Expr::Closure(input.closure.clone()))?;
    }
    Ok(expansion(&input, product))
}

pub fn expansion(input: &Input, product: Product) -> TokenStream {
    if Compiler::wants_only_signatures() {
        return outline(input, product);
    }
    let (name, mut engine) = (format!("{product:?}").to_lowercase(), "lifted");
    let is_lifted = input.engine == Engine::Lifted;
    let attempt = |input: &Input| match is_lifted {
        true => decline("it has `engine = lifted`"),
        false => compiled::attempt(input, product, || recorded(input, product)),
    };
    let mut compute = |input: &Input, attempt: Result<Compiled, Decline>| {
        let explanation = Explanation::of(Some(&attempt).filter(|_| !is_lifted), Span::call_site());
        if let Some(errors) = refusal(input.engine, &attempt, Span::call_site()) {
            return (errors, false);
        }
        // A Jacobian with many columns falls back on a recording.
        let calls_twins = attempt.as_ref().map_or(true, |it| it.calls_twins)
            || matches!(product, Product::Jacobian);
        let result = attempt.map_or_else(|_| lifted(input, product), |compiled| compiled.body);
        explanation.report(&name, &quote!(fn expansion() { #result }));
        engine = explanation.engine;
        (result, calls_twins)
    };
    let point = match product {
        Product::Gradient => Point::Gradient { parts: 2 },
        Product::Hessian => Point::Gradient { parts: 3 },
        Product::Jacobian => Point::Read,
        Product::Record => Point::Kept,
    };
    let plan = followed::plan_of(input);
    let may_stay =
        |plan: &Rc<Plan>| matches!(point, Point::Gradient { .. }) && !plan.follows_type(&input.ty);
    let in_place = plan.clone().filter(may_stay).and_then(|plan| {
        let reader = Input {
            in_place: Some(plan.clone()),
            ..input.clone()
        };
        followed::in_place(&plan, || attempt(&reader))
    });
    let result = match in_place {
        Some(compiled) => compute(input, Ok(compiled)).0,
        None => followed::closure(plan.as_deref(), input, point, |input| {
            compute(input, attempt(input))
        }),
    };

    let (closure, ty, point, scope) = (&input.closure, &input.ty, &input.point, input.scope);
    let is_kept = !matches!(product, Product::Record)
        && (types::reference(ty).is_some() || compiled::is_copy(ty));
    let checked =
        is_kept.then(|| value_check::around_closure(closure, scope, &name, engine, &result));
    let result = checked.flatten().unwrap_or(result);
    let names = names::confirmations(scope, quote!(#closure));
    let (cfgs, dependency) = (cfg::confirmations(), Explanation::dependency());
    let private = runtime::private();
    let no_bridge =
        is_lifted.then(|| quote!(let __lifted_only = #private::rules::LiftedOnly::start();));
    // A `match` keeps the temporaries of the point alive.
    quote! {
        match ::core::convert::identity::<#ty>(#point) {
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
            __point => {
                #dependency
                #names
                #cfgs
                #no_bridge
                // rustc checks the closure as it was written, and counts what it calls as used.
                if false {
                    let _ = #closure;
                    ::core::unreachable!()
                }
                #result
            }
        }
    }
}

/// An expression of the right type, for an editor.
fn outline(input: &Input, product: Product) -> TokenStream {
    let (closure, ty, point, target) = (&input.closure, &input.ty, &input.point, input.target());
    let (private, any) = (runtime::private(), quote!(::core::unreachable!()));
    let runtime = quote::format_ident!("{}", runtime::name());
    let slopes = match types::peel(target) {
        Type::Slice(syn::TypeSlice { elem, .. }) => quote!(::std::vec::Vec<#elem>),
        _ => quote!(#target),
    };
    let result = match product {
        Product::Gradient => quote!((Y, S)),
        Product::Jacobian => quote!((Y, ::#runtime::Matrix)),
        Product::Hessian => quote!((Y, S, ::#runtime::Matrix)),
        Product::Record => quote!(::#runtime::Recording<X, Y>),
    };
    quote!({
        fn outline<P, X: #private::call_site::Point + ?Sized, S, Y>(_: P, _: impl FnOnce(P) -> Y) -> #result { #any }
        outline::<#ty, #target, #slopes, _>(#point, #closure)
    })
}

fn lifted(input: &Input, product: Product) -> TokenStream {
    let (private, target, point) = (runtime::private(), input.target(), input.borrowed_point());
    match product {
        Product::Gradient => {
            let function = input.lifted(quote!(#private::Reverse<#private::Plain>), product);
            quote_spanned!(target.span()=> #private::call_site::gradient::<#target, _, _>(#point, #function))
        }
        Product::Jacobian => {
            let function = input.lifted(quote!(#private::call_site::Columns), product);
            let recorded = recorded(input, product);
            quote! {
                if #private::call_site::fits_the_lanes::<#target>(#point) {
                    #private::call_site::jacobian_by_columns::<#target, _>(#point, #function)
                } else {
                    #recorded
                }
            }
        }
        Product::Hessian | Product::Record => recorded(input, product),
    }
}

fn recorded(input: &Input, product: Product) -> TokenStream {
    let (private, target, point) = (runtime::private(), input.target(), input.borrowed_point());
    let function = input.lifted(quote!(#private::call_site::Tracing), product);
    let recording = quote_spanned!(target.span()=> #private::call_site::record::<#target, _>(#point, #function));
    match product {
        Product::Jacobian => quote!(#private::call_site::jacobian(#recording)),
        Product::Hessian => quote!(#private::call_site::hessian(&#recording)),
        Product::Gradient | Product::Record => recording,
    }
}

impl Input {
    /// A closure that ends in a bare `.sum()` has a result that nothing else would give a type.
    fn settle_reduction(&mut self) {
        if matches!(self.tail(), Expr::MethodCall(call) if call.turbofish.is_none() && (call.method == "sum" || call.method == "product"))
        {
            let (float, body) = (compiled::float(self), &self.closure.body);
            (self.closure.output, self.closure.body) =
                (syn::parse_quote!(-> #float), syn::parse_quote!({ #body }));
        }
    }

    /// The same with another closure, which stands in `scope`.
    pub fn with(&self, closure: ExprClosure, scope: ScopeId) -> Input {
        let mut input = Input {
            closure,
            scope,
            ..self.clone()
        };
        if let Some(Pat::Type(typed)) = input.closure.inputs.first() {
            (input.pattern, input.ty) = ((*typed.pat).clone(), (*typed.ty).clone());
        }
        input
    }

    /// The expression that the closure ends in.
    pub fn tail(&self) -> &Expr {
        let mut tail = ungrouped(&self.closure.body);
        while let Expr::Block(block) = tail
            && let Some(syn::Stmt::Expr(last, None)) = block.block.stmts.last()
        {
            tail = last;
        }
        tail
    }

    /// The type that the parameter is, or refers to.
    pub fn target(&self) -> &Type {
        types::reference(&self.ty).map_or(&self.ty, |reference| &reference.elem)
    }

    pub fn borrowed_point(&self) -> TokenStream {
        match types::reference(&self.ty) {
            Some(_) => quote!(__point),
            None => quote!(&__point),
        }
    }

    /// The closure in this engine, as a function of an owned copy of the point.
    pub fn lifted(&self, engine: TokenStream, product: Product) -> TokenStream {
        let (private, target) = (runtime::private(), self.target());
        let context = super::context(self.scope).with_engine(engine.clone());
        let closure = lift::closure(&context, &self.closure);
        let argument = match types::reference(&self.ty) {
            Some(_) => {
                quote!(::core::borrow::Borrow::<#private::In<#target, #private::At<#engine>>>::borrow(&__copy))
            }
            None => quote!(__copy),
        };
        let result = quote_spanned!(self.closure.body.span()=> (#closure)(#argument));
        match product {
            Product::Gradient => quote!(|__copy| {
                use #private::call_site::Unlifted as _;
                #private::call_site::Objective::<#engine>::split(#result, |__failure| __failure.plain())
            }),
            Product::Hessian => {
                quote!(|__copy| #private::call_site::Single::<#engine>::number(#result))
            }
            Product::Jacobian | Product::Record => quote!(|__copy| #result),
        }
    }
}

pub fn arguments(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut arguments = input.parse_terminated(Expr::parse, Token![,])?;
    let all = arguments.iter_mut();
    depth::flatten(|cutter| all.for_each(|it| cutter.visit_expr_mut(it)))?;
    Ok(arguments.into_iter().collect())
}

pub fn needs_a_type(param: &Pat) -> Error {
    let name = param.to_token_stream();
    let message = format!("the parameter needs its type, as in `|{name}: &[f64]|`");
    Error::new_spanned(param, message)
}

fn engine(option: &syn::ExprAssign) -> syn::Result<Engine> {
    let is_named =
        |it: &(&str, Engine)| text(&option.left) == "engine" && text(&option.right) == it.0;
    let message = "expected `engine = compiled`, `engine = fully_compiled` or `engine = lifted`";
    let found = Engine::NAMES.into_iter().find(is_named);
    found
        .map(|it| it.1)
        .ok_or_else(|| Error::new_spanned(option, message))
}

/// Writes the type for `Self`, since a copy of that type has another name.
fn without_self(closure: ExprClosure, scope: ScopeId) -> ExprClosure {
    let own = scope.bindings().and_then(|it| it.0.own_type());
    let own = own.filter(|it| matches!(it, Type::Path(it) if it.path.segments.iter().all(|it| it.arguments.is_none())));
    let has = |word: &str| mentions(&closure, |it| it == word);
    match own.filter(|_| has("Self") && !has("impl")) {
        Some(own) => syn::parse2(replace_self(&closure, Some(own))).unwrap_or(closure),
        None => closure,
    }
}

impl Parse for Input {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        match Vec::from_iter(arguments(input)?.iter().map(ungrouped))[..] {
            [Expr::Closure(closure), point] => Input::new(closure.clone(), point.clone()),
            [Expr::Closure(closure), point, Expr::Assign(option)] => Ok(Input {
                engine: engine(option)?,
                ..Input::new(closure.clone(), point.clone())?
            }),
            [other, _] => Err(Error::new_spanned(other, USAGE)),
            _ => Err(Error::new(Span::call_site(), USAGE)),
        }
    }
}

impl Input {
    pub fn new(closure: ExprClosure, point: Expr) -> syn::Result<Input> {
        let scope = names::call_site();
        let closure = without_self(closure, scope);
        if let Some(keyword) = closure.asyncness {
            let message = "an `async` closure cannot be differentiated";
            return Err(Error::new(keyword.span, message));
        }
        let typed = match Vec::from_iter(&closure.inputs)[..] {
            [Pat::Type(typed)] => typed,
            [untyped] => return Err(needs_a_type(untyped)),
            _ => {
                let (begin, inputs, end) =
                    (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
                let message = "the closure takes one parameter: capture the constants, and put several variables in a tuple or a struct";
                return Err(Error::new_spanned(quote!(#begin #inputs #end), message));
            }
        };
        if types::is_mutable_reference(&typed.ty) {
            let message = "the point is not written to: take `&`, and copy it inside the closure";
            return Err(Error::new_spanned(&typed.ty, message));
        }
        let (pattern, ty) = ((*typed.pat).clone(), (*typed.ty).clone());
        let mut input = Input {
            closure,
            pattern,
            ty,
            point,
            scope,
            in_place: None,
            declarations: TokenStream::new(),
            engine: Engine::Automatic,
        };
        input.settle_reduction();
        Ok(input)
    }
}
