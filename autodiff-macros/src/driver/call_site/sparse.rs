//! `sparse_jacobian!` and `sparse_hessian!`.
//!
//! The closure is first brought to the form that the dense macros take, with a result and one
//! parameter. The plan then gets a closure that runs it in whichever way is asked for.

use super::closure::{self, Input, Product};
use super::compiled;
use crate::driver::compile::Compiled;
use crate::driver::compile::sparse::{self, Forms};
use crate::driver::expand::{Explanation, refusal, value_check};
use crate::driver::followed::{self, Point};
use crate::driver::messages::refuse_repeats;
use crate::follow::Root;
use crate::front::model::{Derivative, Engine, types};
use crate::ir::{Decline, decline};
use crate::names;
use crate::syntax::compiler::Compiler;
use crate::syntax::{cfg, local, mentions, runtime, ungrouped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Local, Pat, PatType, Stmt, Type, parse_quote};

struct Sparse {
    /// As it was written.
    closure: ExprClosure,
    /// The closure as a function of the point alone.
    dense: Input,
    /// The parameter that is constant, and its first value.
    constant: Option<(PatType, Expr)>,
    /// The length of the slice that the closure writes into.
    rows: Option<Expr>,
}

/// `product` is a Jacobian or a Hessian.
pub fn plan(product: Product, tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: Sparse = closure::parse(tokens)?;
    let (private, dense) = (runtime::private(), &input.dense);
    let (private, closure) = (quote!(#private::sparse), &input.closure);
    let function = format_ident!("{}", format!("{product:?}").to_lowercase());
    refuse_repeats(
        &format!("sparse_{function}"),
        dense.scope,
        Expr::Closure(closure.clone()),
    )?;
    let (body, preamble) = match Compiler::wants_only_signatures() {
        true => (input.outline(), quote!()),
        false => {
            let body = input.body(product, &format!("sparse_{function}"));
            let names = names::confirmations(dense.scope, quote!(#closure));
            let (cfgs, dependency) = (cfg::confirmations(), Explanation::dependency());
            (body, quote!(#dependency #names #cfgs))
        }
    };
    let (ty, target, start, point) = (
        &dense.ty,
        dense.target(),
        &dense.point,
        dense.borrowed_point(),
    );
    let (constant_ty, first) = match &input.constant {
        Some((param, first)) => ((*param.ty).clone(), first.clone()),
        None => (parse_quote!(()), parse_quote!(())),
    };
    let constants = self::target(&constant_ty);
    let borrow = types::reference(&constant_ty).is_none().then(|| quote!(&));
    let (rows, capture) = (
        input.rows.clone().unwrap_or(parse_quote!(0)),
        &closure.capture,
    );
    let (identity, constant) = (quote!(::core::convert::identity), constant());
    // A `match` keeps the temporaries of the arguments alive.
    Ok(quote! {
        match (#identity::<#ty>(#start), #identity::<#constant_ty>(#first), #identity::<usize>(#rows)) {
            #[allow(warnings, unconditional_panic, arithmetic_overflow, clippy::all, clippy::pedantic, clippy::nursery)]
            (__point, __constants, __rows) => {
                #preamble
                // rustc checks the closure as it was written, and counts what it calls as used.
                if false {
                    let _ = #closure;
                    ::core::unreachable!()
                }
                #private::#function::<#target, #constants, _>(
                    #private::Arguments { point: #point, constants: #borrow __constants },
                    __rows,
                    #capture |__at, __rows, __request| { let #constant = __at.constants; #body },
                )
            }
        }
    })
}

impl Sparse {
    /// A body of the right type, for an editor.
    fn outline(&self) -> TokenStream {
        let (private, closure, point) =
            (runtime::private(), &self.dense.closure, point(&self.dense));
        quote!(#private::sparse::Reply::Recording((#closure)(#point), ::core::unreachable!()))
    }

    /// Answers each request.
    fn body(&self, product: Product, name: &str) -> TokenStream {
        let (private, dense) = (runtime::private(), &self.dense);
        let mut root = Root::closure(&dense.closure, dense.scope);
        if let Some((param, _)) = &self.constant {
            let ty = target(&param.ty);
            root = root.map(|it| it.with_capture(constant(), parse_quote!(&#ty)));
        }
        let plan = followed::plan(root);
        let with_copies = |code: &dyn Fn(&Input) -> TokenStream| {
            followed::closure(plan.as_deref(), dense, Point::Kept, |it| (code(it), true))
        };
        let answer = |recording: TokenStream, attempt: Result<Compiled, Decline>| {
            if let Some(errors) = refusal(dense.engine, &attempt, Span::call_site()) {
                return errors;
            }
            let allowed = Some(&attempt).filter(|_| dense.engine != Engine::Lifted);
            let explanation = Explanation::of(allowed, Span::call_site());
            let compiled =
                attempt.map_or(quote!(#private::sparse::Reply::NotCompiled), |it| it.body);
            let body = quote! {
                if let #private::sparse::Request::Recording = __request { #recording } else { #compiled }
            };
            explanation.report(name, &quote!(fn expansion() { #body }));
            body
        };
        // Copies of unmarked data would be made again for each evaluation.
        let in_place = plan.as_ref().and_then(|plan| {
            let reader = Input {
                in_place: Some(plan.clone()),
                ..dense.clone()
            };
            followed::in_place(plan, || self.compiled(&reader, product, name))
        });
        match in_place {
            Some(compiled) => answer(with_copies(&|it| self.recording(it)), Ok(compiled)),
            None => with_copies(&|it| answer(self.recording(it), self.compiled(it, product, name))),
        }
    }

    /// Takes the first statement of `dense`, which is the closure or its copy, back out of it: the constant's
    /// parameter, and its value.
    fn split(&self, dense: &Input) -> (Input, Option<(PatType, Expr)>) {
        let mut rest = dense.clone();
        let first = match (&self.constant, &mut *rest.closure.body) {
            (Some(_), Expr::Block(body)) => Some(body.block.stmts.remove(0)),
            _ => None,
        };
        match first {
            Some(Stmt::Local(Local {
                pat: Pat::Type(param),
                init: Some(init),
                ..
            })) => (rest, Some((param, *init.expr))),
            _ => (rest, None),
        }
    }

    fn recording(&self, dense: &Input) -> TokenStream {
        let (private, target, (rest, constant)) =
            (runtime::private(), dense.target(), self.split(dense));
        let constant = constant.map(|(param, value)| quote!(let #param = #value;));
        let function = rest.lifted(quote!(#private::call_site::Tracing), Product::Record);
        let record = quote_spanned!(target.span()=> #private::sparse::record::<#target, _>);
        quote!({ #constant #record(__at.point, #function) })
    }

    fn compiled(&self, dense: &Input, product: Product, name: &str) -> Result<Compiled, Decline> {
        if dense.engine == Engine::Lifted {
            return decline("it has `engine = lifted`");
        }
        compiled::ensure_repeatable_point(dense)?;
        // As a parameter, the constant is known to change from one evaluation to the next.
        let (rest, constant) = self.split(dense);
        let (param, value) = constant.unzip();
        let function = compiled::by_reference(&rest, &compiled::result(dense), param.as_ref());
        let activity = param.map(|_| quote!(, Const));
        let items = quote!(#[autodiff(Forward, Duplicated, Duplicated #activity)] #function);
        let is_hessian = matches!(product, Product::Hessian);
        let compile = |lifter: &_, it: &Derivative| {
            let constant = it.params.get(1).map(|it| &it.ident).into_iter();
            let constant = quote!(#(let #constant = #value;)*);
            let join = |forms| joined(dense, it, &constant, forms, name);
            Ok((sparse::derivative(lifter, it, is_hessian, join)?, ()))
        };
        compiled::compiled(dense, items, compile, |_, code, ()| code)
    }
}

/// The variable in which the closure finds a reference to its constant.
fn constant() -> Ident {
    format_ident!("__constant")
}

fn target(ty: &Type) -> &Type {
    types::reference(ty).map_or(ty, |it| &it.elem)
}

/// The point as the closure takes it.
fn point(dense: &Input) -> TokenStream {
    let private = runtime::private();
    match types::reference(&dense.ty) {
        Some(_) => quote!(__at.point),
        None => quote!(#private::call_site::Point::copy(__at.point)),
    }
}

/// Answers the requests for compiled code. `constant` binds that parameter of the derivative.
fn joined(
    dense: &Input,
    derivative: &Derivative,
    constant: &TokenStream,
    forms: Forms,
    name: &str,
) -> TokenStream {
    let (private, start) = (runtime::private(), point(dense));
    let (point, nodes) = (
        &derivative.params[0].ident,
        &derivative.params[0].shadows[0],
    );
    let (recorder, [partials, log]) = (sparse::recorder(), sparse::stream_variables());
    let Forms {
        graph,
        partials: writing,
        has_single_precision,
    } = forms;
    let given = local("given");
    let graph = quote!({ let (#point, #nodes) = (__at.point, #given); #constant #graph });
    let checked =
        value_check::around_closure(&dense.closure, dense.scope, name, "compiled", &graph);
    let graph = checked.map_or(graph, |checked| quote!({ let __point = #start; #checked }));
    quote! {
        match __request {
            #private::sparse::Request::Graph(#given, #recorder) => {
                let (result, nodes) = #graph;
                #private::sparse::Reply::Graph { result, nodes, has_single_precision: #has_single_precision }
            }
            #private::sparse::Request::Partials(#partials, #log) => {
                let (#point, #nodes) = (__at.point, __at.point);
                #constant
                #writing;
                #private::sparse::Reply::Written
            }
            _ => #private::sparse::Reply::NotCompiled,
        }
    }
}

/// Has the closure bind its constant in its first statement, where following its calls can see the type.
fn bind_constant(closure: &mut ExprClosure, param: &PatType) {
    let (body, constant) = (&closure.body, constant());
    let value = match types::reference(&param.ty) {
        Some(_) => quote!(#constant),
        None if compiled::is_copy(&param.ty) => quote!(*#constant),
        None => quote_spanned!(param.ty.span()=> ::core::clone::Clone::clone(#constant)),
    };
    *closure.body = parse_quote!({ let #param = #value; #body });
}

impl Parse for Sparse {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut arguments = closure::arguments(input)?;
        let option = arguments.pop_if(|it| matches!(ungrouped(it), Expr::Assign(_)));
        let (closure, values) = match &Vec::from_iter(arguments.iter().map(ungrouped))[..] {
            [Expr::Closure(closure), values @ ..] if !values.is_empty() => {
                (closure.clone(), values.to_vec())
            }
            [other, _, ..] => return Err(Error::new_spanned(other, closure::USAGE)),
            _ => return Err(Error::new(Span::call_site(), closure::USAGE)),
        };
        let params = closure
            .inputs
            .iter()
            .map(typed)
            .collect::<syn::Result<Vec<_>>>()?;
        if params.len() != values.len() {
            let message = "give a value after the closure for each of its parameters: the point, then \
                           the constant if there is one, and for a `&mut [f64]` its length";
            let (begin, inputs, end) =
                (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
            return Err(Error::new_spanned(quote!(#begin #inputs #end), message));
        }
        let mut dense = closure.clone();
        dense.capture = None;
        dense.inputs = closure.inputs.iter().take(1).cloned().collect();
        let (mut constant, mut rows) = (None, None);
        for (&param, &value) in params.iter().zip(&values).skip(1) {
            if !types::is_mutable_reference(&param.ty) {
                if constant.replace((param.clone(), value.clone())).is_some() {
                    let message =
                        "the closure takes one constant: put several in a tuple or a struct";
                    return Err(Error::new_spanned(param, message));
                }
            } else if rows.replace(value.clone()).is_none() {
                return_the_slice(&mut dense, param)?;
            } else {
                let message =
                    "the closure writes into one slice: split it inside, with `split_at_mut`";
                return Err(Error::new_spanned(param, message));
            }
        }
        let start = values[0];
        let mut dense: Input = syn::parse2(quote!(#dense, #start, #option))?;
        if let Some((param, _)) = &constant {
            bind_constant(&mut dense.closure, param);
        }
        Ok(Sparse {
            dense,
            closure,
            constant,
            rows,
        })
    }
}

fn typed(param: &Pat) -> syn::Result<&PatType> {
    match param {
        Pat::Type(typed) => Ok(typed),
        untyped => Err(closure::needs_a_type(untyped)),
    }
}

/// Has the closure make the slice that it writes into, of zeros, and return it.
fn return_the_slice(closure: &mut ExprClosure, param: &PatType) -> syn::Result<()> {
    let float = match types::reference(&param.ty).map(|it| types::peel(&it.elem)) {
        Some(Type::Slice(slice)) if types::is_float(&slice.elem) => &slice.elem,
        _ => {
            let message = "the closure can write into a `&mut [f64]` or a `&mut [f32]`: return any other result";
            return Err(Error::new_spanned(&param.ty, message));
        }
    };
    let (body, result) = (&closure.body, local("__result"));
    let write = match mentions(body.to_token_stream(), |it| it == "return") {
        true => quote!((|#param| -> () { #body })(&mut #result[..]);),
        false => quote!({ let #param = &mut #result[..]; let () = #body; }),
    };
    *closure.body = parse_quote!({
        let __length: usize = __rows;
        let mut #result: ::std::vec::Vec<#float> = ::std::vec![0.0; __length];
        #write
        #result
    });
    closure.output = parse_quote!(-> ::std::vec::Vec<#float>);
    Ok(())
}
