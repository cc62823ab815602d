//! A closure as the compiled engine takes it: a function in which the captures are free names.

use super::closure::{Input, Product};
use crate::driver::compile::{self, Compiled, Part, repeatable};
use crate::front::check;
use crate::front::model::{Derivative, Engine, Item, types};
use crate::ir::{Decline, decline};
use crate::lift::Lifter;
use crate::lower::calls::signature;
use crate::lower::lookup::{Meaning, meaning};
use crate::names::Namespace;
use crate::syntax::report::Report;
use crate::syntax::{local, runtime, text, ungrouped};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ReturnType};

/// The runtime's `COMPILED_LANES`.
const LANES: usize = 4;
/// A Jacobian by an array of at most this length takes one run, so its primal is not repeated.
const MOST_LANES: usize = 16;

/// The whole computation, which reads `__point`. `recorded` is the same by way of a recording.
pub fn attempt(
    input: &Input,
    product: Product,
    recorded: impl FnOnce() -> TokenStream,
) -> Result<Compiled, Decline> {
    match product {
        // What the declared derivative does is not known here.
        Product::Gradient if input.engine.is_compiled() => gradient(input),
        Product::Gradient => delegated(input).map_or_else(|| gradient(input), Ok),
        Product::Record => Err(Decline::whole("a recording keeps every operation")),
        Product::Jacobian => {
            ensure_repeatable_point(input).and_then(|()| jacobian(input, recorded))
        }
        Product::Hessian => ensure_repeatable_point(input).and_then(|()| hessian(input)),
    }
}

pub fn ensure_repeatable_point(input: &Input) -> Result<(), Decline> {
    match types::reference(&input.ty).is_some() || is_copy(&input.ty) {
        true => Ok(()),
        false => decline("the point is passed by value, and may not be `Copy`"),
    }
}

fn gradient(input: &Input) -> Result<Compiled, Decline> {
    gradient_of(input, float(input)).or_else(|decline| match may_fail(input) {
        true => gradient_of(input, quote!(_)),
        false => Err(decline),
    })
}

/// Whether a closure that does not spell its result may give a `Result` or an `Option`.
fn may_fail(input: &Input) -> bool {
    let gives_a_float = |path| match meaning(input.scope, path, Namespace::Values) {
        Meaning::Item(item, _) => signature(&item)
            .and_then(types::of_result)
            .is_some_and(types::is_float),
        _ => false,
    };
    matches!(input.closure.output, ReturnType::Default)
        && match input.tail() {
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) => false,
            Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if gives_a_float(&it.path)),
            _ => true,
        }
}

/// `result` is the type of the closure's result. The seed is one float, whatever wraps the result's.
fn gradient_of(input: &Input, result: TokenStream) -> Result<Compiled, Decline> {
    let (private, target) = (runtime::private(), input.target());
    let float = syn::parse2(float(input)).ok().filter(types::is_float);
    let float = float.unwrap_or_else(|| syn::parse_quote!(f64));
    let (pattern, ty, body) = (&input.pattern, &input.ty, &input.closure.body);
    let declarations = &input.declarations;
    let activity = types::reference(ty).map_or(quote!(Active), |_| quote!(Duplicated));
    let items = quote! {
        #[autodiff(Reverse, Active, #activity)]
        fn __closure(#pattern: #ty) -> #result { #declarations #body }
    };
    let compile = |lifter: &_, declared: &Derivative| {
        let mut derivative = declared.clone();
        derivative.output.ty = Some(float.clone());
        Ok((compile::derivative(lifter, &derivative)?, ()))
    };
    compiled(input, items, compile, |derivative, code, ()| {
        let (param, seeds) = (&derivative.params[0], &derivative.output.seeds);
        let (name, shadows) = (&param.ident, &param.shadows);
        let run = quote!((|| { let #name = __point; #(let #seeds: #float = 1.0;)* #code })());
        if shadows.is_empty() {
            return run;
        }
        quote! {
            let mut __gradient = #private::call_site::Point::with(__point, []);
            #(let #shadows: &mut #target = ::core::borrow::BorrowMut::borrow_mut(&mut __gradient);)*
            let __value = #run;
            (__value, __gradient)
        }
    })
}

fn jacobian(input: &Input, recorded: impl FnOnce() -> TokenStream) -> Result<Compiled, Decline> {
    let (private, target, point) = (runtime::private(), input.target(), input.borrowed_point());
    let function = by_reference(input, &result(input), None);
    let lanes = lanes_for(input.target());
    let (width, results) = (Literal::usize_unsuffixed(lanes), lanes + 1);
    let items = quote!(#[autodiff(Forward, Duplicated, Duplicated, width = #width)] #function);
    let (journal, may_record) = (repeatable::journal(), input.engine != Engine::FullyCompiled);
    let mut compiled = compiled(
        input,
        items,
        repeatable::derivative,
        |derivative, code, has_effects| {
            let (param, recorded) = (&derivative.params[0], recorded());
            let (x, tangents) = (&param.ident, &param.shadows);
            quote! {
                #private::call_site::jacobian_by_lanes::<#target, _, #width, #results>(#point, #may_record, #has_effects, |#x, [#(#tangents),*], mut #journal| { #code })
                    .unwrap_or_else(|| #recorded)
            }
        },
    )?;
    let wide = "a Jacobian with over 128 columns, and 16 times as many as rows,";
    compiled
        .parts
        .extend(may_record.then(|| Part::fallback(wide)));
    Ok(compiled)
}

fn lanes_for(point: &syn::Type) -> usize {
    let len = match types::peel(point) {
        syn::Type::Array(it) if types::is_float(&it.elem) => text(&it.len).parse::<usize>().ok(),
        _ => None,
    };
    len.filter(|len| (1..=MOST_LANES).contains(len))
        .map_or(LANES, |len| len.next_multiple_of(LANES))
}

fn hessian(input: &Input) -> Result<Compiled, Decline> {
    let (private, target, point) = (runtime::private(), input.target(), input.borrowed_point());
    let (float, width) = (float(input), Literal::usize_unsuffixed(LANES));
    let function = by_reference(input, &float, None);
    let items = quote! {
        #[autodiff(Reverse, Active, Duplicated, name = __gradient)]
        #function

        #[autodiff(Forward, Const, Duplicated, Duplicated, width = #width)]
        fn __slopes(__x: &#target, __g: &mut #target) -> #float { __gradient(__x, __g, 1.0) }
    };
    let journal = repeatable::journal();
    compiled(
        input,
        items,
        repeatable::derivative,
        |derivative, code, _| {
            let (tangents, columns) =
                (&derivative.params[0].shadows, &derivative.params[1].shadows);
            quote! {
                #private::call_site::hessian_by_lanes::<#target, #float>(#point, |__x, [#(#tangents),*], __g, [#(#columns),*], mut #journal| { #code })
            }
        },
    )
}

/// The type of the closure's result, if it is written.
pub fn result(input: &Input) -> TokenStream {
    match &input.closure.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => quote!(_),
    }
}

/// The closure as a function that borrows the point, and may take a constant after it.
pub fn by_reference(
    input: &Input,
    result: &TokenStream,
    constant: Option<&syn::PatType>,
) -> TokenStream {
    let (pattern, ty, body) = (&input.pattern, &input.ty, &input.closure.body);
    let declarations = &input.declarations;
    match types::reference(ty) {
        None => {
            quote!(fn __closure(__x: &#ty, #constant) -> #result { let #pattern: #ty = *__x; #declarations #body })
        }
        Some(_) => {
            quote!(fn __closure(#pattern: #ty, #constant) -> #result { #declarations #body })
        }
    }
}

/// The gradient by way of a declared derivative, if the closure is one call of its primal.
fn delegated(input: &Input) -> Option<Compiled> {
    let (syn::Pat::Ident(binding), Some(_)) = (&input.pattern, types::reference(&input.ty)) else {
        return None;
    };
    let mut body = ungrouped(&input.closure.body);
    while let syn::Expr::Block(it) = body
        && let [syn::Stmt::Expr(only, None)] = &it.block.stmts[..]
    {
        body = ungrouped(only);
    }
    let (private, target, variable) = (runtime::private(), input.target(), &binding.ident);
    let shadow = local("shadow");
    let (call, name) = compile::delegate::gradient(body, variable, target, &shadow, input.scope)?;
    Some(Compiled {
        body: quote! {
            let mut __gradient = #private::call_site::Point::with(__point, []);
            let (#variable, #shadow): (&#target, &mut #target) = (__point, ::core::borrow::BorrowMut::borrow_mut(&mut __gradient));
            let __value = #call;
            (__value, __gradient)
        },
        notes: String::new(),
        parts: vec![Part {
            what: format!("it leaves all the work to `{name}`, which has its own explanation"),
            cause: None,
            is_in_twin: false,
        }],
        is_inlinable: false,
        calls_twins: false,
        guards: Vec::new(),
    })
}

/// Compiles the last derivative that `items` declare, and has `wrap` put its body to use.
pub fn compiled<T>(
    input: &Input,
    items: TokenStream,
    compile: impl FnOnce(&Lifter, &Derivative) -> Result<(Compiled, T), Decline>,
    wrap: impl FnOnce(&Derivative, TokenStream, T) -> TokenStream,
) -> Result<Compiled, Decline> {
    let mut report = Report::default();
    let unit = check::unit(items, &mut report);
    let derivative = unit.items.iter().rev().find_map(|item| match item {
        Item::Derivative(derivative) if report.is_empty() => Some(derivative),
        _ => None,
    });
    let derivative =
        derivative.ok_or_else(|| Decline::whole("the closure cannot be written as a function"))?;
    let scope = input.scope.with_unit(&unit);
    let mut lifter = Lifter::new(&unit, scope);
    lifter.in_place.clone_from(&input.in_place);
    let (compiled, found) = compile(&lifter, derivative)?;
    if !compiled.guards.is_empty() {
        return Err(Decline::whole(
            "the point may not lie in memory as its gradient does",
        ));
    }
    let body = wrap(derivative, compiled.body, found);
    Ok(Compiled { body, ..compiled })
}

/// The type of a scalar result. If the guess is wrong, the types disagree and the engine declines.
pub fn float(input: &Input) -> TokenStream {
    match &input.closure.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default if text(&input.ty).contains("f32") => {
            quote!(f32)
        }
        ReturnType::Default => quote!(f64),
    }
}

pub fn is_copy(ty: &syn::Type) -> bool {
    match types::peel(ty) {
        syn::Type::Array(array) => is_copy(&array.elem),
        syn::Type::Tuple(tuple) => tuple.elems.iter().all(is_copy),
        other => types::is_float(other),
    }
}
