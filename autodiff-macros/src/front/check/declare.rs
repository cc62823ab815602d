//! Makes a derivative, with a signature of our own writing, from a request on its primal.

use super::activities::{Assigned, Input, Shape, assign};
use crate::front::model::{
    Derivative, Engine, Function, Layout, Mode, Output, Param, Primal, SeedLayout, Slot, Source,
    types,
};
use crate::front::parse::{Dialect, Request};
use crate::syntax::report::Report;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{
    AttrStyle, Attribute, Error, FnArg, Ident, Meta, Pat, ReceiverKind, ReturnType, parse_quote,
};

/// The derivative that an attribute on `function` asks for.
pub fn from_attribute(
    request: &Request,
    function: &Function,
    primal: Primal,
    report: &mut Report,
) -> syn::Result<Derivative> {
    if let Some(error) = &request.broken {
        return Err(error.clone());
    }
    if let Some(path) = &request.of {
        let message =
            "`of` is for a declaration: replace this function's body by `;`, or remove `of`";
        return Err(Error::new_spanned(path, message));
    }
    let name = name(request, function);
    let shape = Shape::of(function);
    let assigned = assign(request, &shape, report)?;
    let mut derivative = build(request, &shape, assigned, function, name, primal)?;
    derivative
        .attrs
        .extend(function.attrs.iter().filter_map(inherited));
    Ok(derivative)
}

/// The reverse derivative with respect to the parameters that are `wanted` and can vary.
pub fn pullback(
    function: &Rc<Function>,
    name: Ident,
    wanted: impl Fn(usize) -> bool,
    with_value: bool,
) -> Option<Derivative> {
    let shape = Shape::of(function);
    let varying = (shape.params.iter().enumerate())
        .filter(|(index, input)| wanted(*index) && !types::is_discrete(&input.ty))
        .map(|(_, input)| input.ident.as_ref());
    let varying: Vec<_> = varying.collect::<Option<_>>()?;
    let result = shape.result.iter().map(|ty| match with_value {
        _ if types::is_discrete(ty) => quote!(Const),
        true => quote!(Active),
        false => quote!(DuplicatedNoNeed),
    });
    let mut report = Report::default();
    let request = Request::parse(
        quote!(Reverse, #(#result,)* wrt(#(#varying),*), name = #name),
        name.span(),
        None,
        &mut report,
    );
    let primal = Primal {
        path: function.path(),
        source: Source::Function(function.clone()),
    };
    from_attribute(&request, function, primal, &mut report)
        .ok()
        .filter(|_| report.is_empty() && !varying.is_empty())
}

pub fn name(request: &Request, function: &Function) -> Ident {
    let default = || format_ident!("d_{}", function.sig.ident, span = function.sig.ident.span());
    request.name.clone().unwrap_or_else(default)
}

/// The attributes of a primal that hold for what is generated from it too.
pub fn inherited(attr: &Attribute) -> Option<Attribute> {
    let mut attr = attr.clone();
    attr.style = AttrStyle::Outer;
    match (
        attr.path().get_ident()?.to_string().as_str(),
        &mut attr.meta,
    ) {
        ("cfg" | "allow" | "deprecated", _) => {}
        ("doc", Meta::List(list)) if list.tokens.to_string() == "hidden" => {}
        // The copy may not meet the expectation.
        ("expect", Meta::List(list)) => list.path = parse_quote!(allow),
        _ => return None,
    }
    Some(attr)
}

/// `like` lends its visibility, generics, qualifiers and receiver.
pub fn build(
    request: &Request,
    shape: &Shape,
    assigned: Assigned,
    like: &Function,
    name: Ident,
    primal: Primal,
) -> syn::Result<Derivative> {
    if let Some(keyword) = like.sig.asyncness {
        let message = "an `async` function cannot be differentiated; move its arithmetic into an ordinary function";
        return Err(Error::new(keyword.span, message));
    }
    let (mode, width) = (request.mode, request.width());
    let mut names = Names::avoiding(like);
    let params = (shape.params.iter().zip(&assigned.params).enumerate())
        .map(|(index, (input, assignment))| {
            let ident = input
                .ident
                .clone()
                .unwrap_or_else(|| names.fresh(&format!("arg{index}")));
            let prefix = if (mode, request.dialect) == (Mode::Forward, Dialect::Std) {
                "b"
            } else {
                "d"
            };
            let stem = format!(
                "{prefix}{}",
                ident.unraw().to_string().trim_start_matches('_')
            );
            let lanes = if assignment.activity.has_shadow() {
                width
            } else {
                0
            };
            Param {
                ident,
                ty: input.ty.clone(),
                activity: assignment.activity,
                shadows: names.lanes(&stem, lanes),
                layout: if assignment.packed {
                    Layout::Packed(names.fresh(&stem))
                } else {
                    Layout::PerLane
                },
            }
        })
        .collect();
    let seeds = names.lanes(
        "seed",
        if mode == Mode::Reverse && assigned.active_result {
            width
        } else {
            0
        },
    );
    let layout = match (seeds.len(), request.dialect) {
        (0 | 1, _) => SeedLayout::Direct,
        (_, Dialect::Own) => SeedLayout::Array(names.fresh("seeds")),
        (_, Dialect::Std) => SeedLayout::Shared(names.fresh("seed")),
    };
    let mut derivative = Derivative {
        attrs: request.cfgs.clone(),
        vis: like.vis.clone(),
        signature: syn::Signature {
            constness: None,
            ident: name,
            ..like.sig.clone()
        },
        mode,
        width,
        engine: request
            .engine
            .map_or(Engine::Automatic, |(engine, _)| engine),
        primal,
        params,
        output: Output {
            ty: shape.result.clone(),
            value: assigned.value,
            active: assigned.active_result,
            seeds,
            layout,
        },
        place: like.place.clone(),
        span: request.span,
    };
    write_signature(&mut derivative);
    Ok(derivative)
}

fn write_signature(derivative: &mut Derivative) {
    let receiver = derivative.signature.receiver().cloned();
    let inputs = derivative
        .slots()
        .into_iter()
        .map(|(slot, ident, ty)| match receiver.clone() {
            Some(receiver) if slot == (Slot::Primal { param: 0 }) && ident == "self" => {
                FnArg::Receiver(immutable(receiver))
            }
            _ => parse_quote!(#ident: #ty),
        });
    derivative.signature.inputs = inputs.collect();
    derivative.signature.output = derivative
        .returned_type()
        .map_or(ReturnType::Default, |ty| parse_quote!(-> #ty));
}

/// `mut self` as `self`.
pub fn immutable(mut receiver: syn::Receiver) -> syn::Receiver {
    if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
        receiver.mutability = None;
    }
    receiver
}

impl Shape {
    pub fn of(function: &Function) -> Shape {
        let params = (function.sig.inputs.iter().zip(&function.passive_params))
            .map(|(param, &passive)| Input {
                ident: bound_name(param),
                ty: types::of_param(param),
                passive,
            })
            .collect();
        Shape {
            name: function.sig.ident.to_string(),
            params,
            result: types::of_result(&function.sig).cloned(),
        }
    }
}

/// The name of a parameter that is `self`, `x` or `mut x`.
pub fn bound_name(param: &FnArg) -> Option<Ident> {
    match param {
        FnArg::Receiver(receiver) => Some(Ident::new("self", receiver.self_token.span)),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(binding) if binding.by_ref.is_none() && binding.ident != "self" => {
                Some(binding.ident.clone())
            }
            _ => None,
        },
    }
}

/// Picks names that the user did not write.
struct Names(HashSet<String>);

impl Names {
    fn avoiding(function: &Function) -> Names {
        fn gather(tokens: TokenStream, names: &mut HashSet<String>) {
            for token in tokens {
                match token {
                    TokenTree::Ident(ident) => drop(names.insert(ident.unraw().to_string())),
                    TokenTree::Group(group) => gather(group.stream(), names),
                    TokenTree::Punct(_) | TokenTree::Literal(_) => {}
                }
            }
        }
        // A prefix must not make a keyword.
        let mut names = HashSet::from(["do", "dyn", "box", "break", "become"].map(String::from));
        gather(function.to_token_stream(), &mut names);
        Names(names)
    }

    fn fresh(&mut self, wanted: &str) -> Ident {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        Ident::new(&name, Span::call_site())
    }

    fn lanes(&mut self, stem: &str, count: usize) -> Vec<Ident> {
        match count {
            1 => vec![self.fresh(stem)],
            _ => (0..count)
                .map(|lane| self.fresh(&format!("{stem}_{lane}")))
                .collect(),
        }
    }
}
