//! `sparse_jacobian!` and `sparse_hessian!`.
//!
//! The closure is first brought to the form that the dense macros take, with a result and one
//! parameter. The plan then gets a closure that runs it in whichever way is asked for.

use super::closure::{self, Input, Product};
use super::compiled;
use crate::driver::compile::Compiled;
use crate::driver::compile::sparse::{self, Forms};
use crate::driver::expand::{Explanation, value_check};
use crate::driver::followed::{self, Point};
use crate::front::model::{Derivative, types};
use crate::ir::Decline;
use crate::names;
use crate::syntax::compiler::Compiler;
use crate::syntax::{cfg, local, mentions, runtime, ungrouped};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Pat, PatType, Type, parse_quote};

#[derive(Clone)]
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
    let (body, preamble) = match Compiler::wants_only_signatures() {
        true => (input.outline(), quote!()),
        false => {
            let body = followed::closure(
                followed::plan_of(dense).as_deref(),
                dense,
                Point::Kept,
                |dense| {
                    let input = Sparse {
                        dense: dense.clone(),
                        ..input.clone()
                    };
                    (input.body(product, &format!("sparse_{function}")), true)
                },
            );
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
    let (constants, borrow) = match types::reference(&constant_ty) {
        Some(reference) => (&*reference.elem, None),
        None => (&constant_ty, Some(quote!(&))),
    };
    let (rows, capture) = (
        input.rows.clone().unwrap_or(parse_quote!(0)),
        &closure.capture,
    );
    let identity = quote!(::core::convert::identity);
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
                    #capture |__at, __rows, __request| { #body },
                )
            }
        }
    })
}

impl Sparse {
    /// Binds `__point` and the constant as the closure takes them.
    fn arguments(&self) -> TokenStream {
        let point = passed(&self.dense.ty, quote!(__at.point), |it| {
            let private = runtime::private();
            quote!(#private::call_site::Point::copy(#it))
        });
        let constant = self.constant.iter().map(|(param, _)| {
            let value = self.constant_value();
            quote!(let #param = #value;)
        });
        quote!(let __point = #point; #(#constant)*)
    }

    fn constant_value(&self) -> Option<TokenStream> {
        let ty = &self.constant.as_ref()?.0.ty;
        let clone = |it| quote_spanned!(ty.span()=> <#ty as ::core::clone::Clone>::clone(#it));
        Some(passed(ty, quote!(__at.constants), clone))
    }

    /// A body of the right type, for an editor.
    fn outline(&self) -> TokenStream {
        let (private, arguments, closure) =
            (runtime::private(), self.arguments(), &self.dense.closure);
        quote!(#arguments #private::sparse::Reply::Recording((#closure)(__point), ::core::unreachable!()))
    }

    fn body(&self, product: Product, name: &str) -> TokenStream {
        let (private, dense) = (runtime::private(), &self.dense);
        let attempt = self.compiled(product, name);
        let explanation = Explanation::of(Some(&attempt), Span::call_site());
        let compiled = attempt.map_or(quote!(#private::sparse::Reply::NotCompiled), |it| it.body);
        let function = dense.lifted(quote!(#private::call_site::Tracing), Product::Record);
        let (target, arguments) = (dense.target(), self.arguments());
        let record = quote_spanned!(target.span()=> #private::sparse::record::<#target, _>);
        let body = quote! {
            if let #private::sparse::Request::Recording = __request {
                #arguments
                return #record(__at.point, #function);
            }
            #compiled
        };
        explanation.report(name, &quote!(fn expansion() { #body }));
        body
    }

    fn compiled(&self, product: Product, name: &str) -> Result<Compiled, Decline> {
        compiled::ensure_repeatable_point(&self.dense)?;
        let constant = self.constant.as_ref().map(|it| &it.0);
        let function =
            compiled::by_reference(&self.dense, &compiled::result(&self.dense), constant);
        let activity = constant.map(|_| quote!(, Const));
        let items = quote!(#[autodiff(Forward, Duplicated, Duplicated #activity)] #function);
        let is_hessian = matches!(product, Product::Hessian);
        let compile = |lifter: &_, it: &_| {
            let join = |forms| self.joined(it, forms, name);
            Ok((sparse::derivative(lifter, it, is_hessian, join)?, ()))
        };
        compiled::compiled(&self.dense, items, compile, |_, code, ()| code)
    }

    /// Answers the requests for compiled code.
    fn joined(&self, derivative: &Derivative, forms: Forms, name: &str) -> TokenStream {
        let (private, dense) = (runtime::private(), &self.dense);
        let (point, nodes) = (
            &derivative.params[0].ident,
            &derivative.params[0].shadows[0],
        );
        let constant = derivative.params.get(1).map(|param| {
            let (name, value) = (&param.ident, self.constant_value());
            quote!(let #name = #value;)
        });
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
        let arguments = self.arguments();
        let graph = checked.map_or(graph, |checked| quote!({ #arguments #checked }));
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
}

/// The argument for a parameter of this type, from a reference.
fn passed(
    ty: &Type,
    reference: TokenStream,
    copy: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    match types::reference(ty) {
        Some(_) => reference,
        None => copy(reference),
    }
}

impl Parse for Sparse {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let arguments = closure::arguments(input)?;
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
        Ok(Sparse {
            dense: Input::new(dense, values[0].clone())?,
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
