//! `gradient!`, `jacobian!`, `hessian!` and `record!`.

use crate::expand::{Explanation, choose_engine};
use crate::model::{Derivative, Item, Unit, types};
use crate::report::Report;
use crate::{check, lift, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Pat, ReturnType, Token, Type};

#[derive(Clone, Copy)]
pub enum Product {
    Gradient,
    Jacobian,
    Hessian,
    Recording,
}

struct Input {
    closure: ExprClosure,
    pattern: Pat,
    /// The type of the closure's parameter.
    ty: Type,
    point: Expr,
}

pub fn derivative(product: Product, tokens: TokenStream) -> syn::Result<TokenStream> {
    let input: Input = syn::parse2(tokens)?;
    let (
        Input {
            closure, ty, point, ..
        },
        private,
    ) = (&input, runtime::private());
    let (target, borrowed) = (input.target(), input.borrowed_point());
    let recording = || {
        let function = input.lifted(quote!(#private::call_site::Tracing), product);
        quote_spanned!(ty.span()=> #private::call_site::record::<#target, _>(#borrowed, #function))
    };
    let result = match product {
        Product::Gradient => gradient(&input),
        Product::Recording => recording(),
        Product::Hessian => {
            let recording = recording();
            quote!(#private::call_site::hessian(&#recording))
        }
        Product::Jacobian => {
            let (function, recording) = (
                input.lifted(quote!(#private::call_site::Columns), product),
                recording(),
            );
            quote! {
                if #private::call_site::fits_the_lanes::<#target>(#borrowed) {
                    #private::call_site::jacobian_by_columns::<#target, _>(#borrowed, #function)
                } else {
                    #private::call_site::jacobian(#recording)
                }
            }
        }
    };
    // A `match` keeps the temporaries of the point alive.
    Ok(quote! {
        match ::core::convert::identity::<#ty>(#point) {
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
            __point => {
                // Neither engine need name what the closure calls, which would then look unused.
                if false { let _ = #closure; ::core::unreachable!() }
                #result
            }
        }
    })
}

fn gradient(input: &Input) -> TokenStream {
    let (private, target, borrowed) = (runtime::private(), input.target(), input.borrowed_point());
    let lifted = || {
        let function = input.lifted(
            quote!(#private::Reverse<#private::Plain>),
            Product::Gradient,
        );
        quote_spanned!(input.ty.span()=> #private::call_site::gradient::<#target, _>(#borrowed, #function))
    };
    let Some((unit, derivative)) = input.as_declaration() else {
        return lifted();
    };
    let mut compiled = true;
    let (body, explanation) = choose_engine(&unit, &derivative, || {
        compiled = false;
        lifted()
    });
    let (param, seeds) = (&derivative.params[0], &derivative.output.seeds);
    let (name, result) = (&param.ident, &derivative.output.ty);
    let body = match &param.shadows[..] {
        _ if !compiled => body,
        [] => quote!((|| { let #name = __point; #(let #seeds: #result = 1.0;)* #body })()),
        shadows => quote! {
            let mut __gradient = #private::call_site::Point::with(__point, []);
            #(let #shadows: &mut #target = ::core::borrow::BorrowMut::borrow_mut(&mut __gradient);)*
            let __value = (|| { let #name = __point; #(let #seeds: #result = 1.0;)* #body })();
            (__value, __gradient)
        },
    };
    explanation.print_if_asked(
        "gradient",
        Span::call_site(),
        &quote!(fn gradient() { #body }),
    );
    let dependency = Explanation::dependency();
    quote!({ #dependency #body })
}

impl Input {
    /// The type that the parameter is, or refers to.
    fn target(&self) -> &Type {
        types::reference(&self.ty).map_or(&self.ty, |reference| &reference.elem)
    }

    fn borrowed_point(&self) -> TokenStream {
        if types::reference(&self.ty).is_some() {
            quote!(__point)
        } else {
            quote!(&__point)
        }
    }

    /// The closure in this engine, as a function of an owned copy of the point.
    fn lifted(&self, engine: TokenStream, product: Product) -> TokenStream {
        let (private, target) = (runtime::private(), self.target());
        let closure = lift::closure(&super::context().with_engine(engine.clone()), &self.closure);
        let argument = match types::reference(&self.ty) {
            Some(_) => {
                quote!(::core::borrow::Borrow::<#private::In<#target, #private::At<#engine>>>::borrow(&__copy))
            }
            None => quote!(__copy),
        };
        let result = quote_spanned!(self.closure.body.span()=> (#closure)(#argument));
        match product {
            Product::Gradient | Product::Hessian => {
                quote!(|__copy| #private::call_site::Single::<#engine>::number(#result))
            }
            Product::Jacobian | Product::Recording => quote!(|__copy| #result),
        }
    }

    /// The closure as a function with a reverse derivative, in which its captures are free names.
    fn as_declaration(&self) -> Option<(Unit, std::rc::Rc<Derivative>)> {
        let Input {
            closure,
            pattern,
            ty,
            ..
        } = self;
        // If this guess is wrong, the types do not agree and the compiled engine declines.
        let result = match &closure.output {
            ReturnType::Type(_, ty) => ty.to_token_stream(),
            ReturnType::Default if ty.to_token_stream().to_string().contains("f32") => quote!(f32),
            ReturnType::Default => quote!(f64),
        };
        let activity = if types::reference(ty).is_some() {
            quote!(Duplicated)
        } else {
            quote!(Active)
        };
        let (body, mut report) = (&closure.body, Report::default());
        let declaration = quote! {
            #[autodiff(Reverse, Active, #activity)]
            fn __closure(#pattern: #ty) -> #result { #body }
        };
        let unit = check::unit(declaration, &mut report);
        let derivative = unit.items.iter().find_map(|item| match item {
            Item::Derivative(derivative) if report.is_empty() => Some(derivative.clone()),
            _ => None,
        })?;
        Some((unit, derivative))
    }
}

impl Parse for Input {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        const USAGE: &str =
            "expected a closure and a point, as in `(|x: &[f64]| loss(x, &data), &start)`";
        let arguments = input.parse_terminated(Expr::parse, Token![,])?;
        let (closure, point) = match Vec::from_iter(arguments.iter().map(ungrouped))[..] {
            [Expr::Closure(closure), point] => (closure.clone(), point.clone()),
            [other, _] => return Err(Error::new_spanned(other, USAGE)),
            _ => return Err(Error::new(Span::call_site(), USAGE)),
        };
        if let Some(keyword) = closure.asyncness {
            return Err(Error::new(
                keyword.span,
                "an `async` closure cannot be differentiated",
            ));
        }
        let typed = match Vec::from_iter(&closure.inputs)[..] {
            [Pat::Type(typed)] => typed,
            [untyped] => {
                let message = format!(
                    "the parameter needs its type, as in `|{}: &[f64]|`",
                    untyped.to_token_stream()
                );
                return Err(Error::new_spanned(untyped, message));
            }
            _ => {
                let (begin, inputs, end) =
                    (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
                let message = "the closure takes one parameter: capture the constants, and put several variables in a tuple or a struct";
                return Err(Error::new_spanned(quote!(#begin #inputs #end), message));
            }
        };
        if types::is_mutable_reference(&typed.ty) {
            return Err(Error::new_spanned(
                &typed.ty,
                "the point is not written to: take `&`, and copy it inside the closure",
            ));
        }
        let (pattern, ty) = ((*typed.pat).clone(), (*typed.ty).clone());
        Ok(Input {
            closure,
            pattern,
            ty,
            point,
        })
    }
}

/// The expression without the invisible group that a `macro_rules` puts around it.
pub(super) fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        other => other,
    }
}
