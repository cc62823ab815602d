//! Makes a derivative, with a signature of our own writing, from a request on its primal.

use super::activities::{Input, Shape, assign};
use crate::front::model::{
    Derivative, Engine, Function, Layout, Mode, Output, Param, Primal, SeedLayout, Slot, Source,
    types,
};
use crate::front::parse::{Dialect, Request};
use crate::syntax::report::Report;
use crate::syntax::words;
use proc_macro2::Span;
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
    source: Source,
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
    let (name, primal) = (name(request, function), Primal::new(function, source));
    let shape = Shape::of(function);
    let mut derivative = build(request, &shape, function, name, primal, report)?;
    let attrs = function.attrs.iter().filter_map(inherited);
    derivative.attrs.extend(attrs);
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
    let arguments = quote!(Reverse, #(#result,)* wrt(#(#varying),*), name = #name);
    let request = Request::parse(arguments, name.span(), None, &mut report);
    let source = Source::Function(function.clone());
    let derivative = from_attribute(&request, function, source, &mut report).ok();
    derivative.filter(|_| report.is_empty() && !varying.is_empty())
}

pub fn name(request: &Request, function: &Function) -> Ident {
    let default = || format_ident!("d_{}", function.sig.ident, span = function.sig.ident.span());
    request.name.clone().unwrap_or_else(default)
}

/// The attributes of a primal that hold for what is generated from it too.
pub fn inherited(attr: &Attribute) -> Option<Attribute> {
    let mut attr = attr.clone();
    attr.style = AttrStyle::Outer;
    let name = attr.path().get_ident()?.to_string();
    match (name.as_str(), &mut attr.meta) {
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
    like: &Function,
    name: Ident,
    primal: Primal,
    report: &mut Report,
) -> syn::Result<Derivative> {
    let assigned = assign(request, shape, report)?;
    if let Some(keyword) = like.sig.asyncness {
        let message = "an `async` function cannot be differentiated; move its arithmetic into an ordinary function";
        return Err(Error::new(keyword.span, message));
    }
    let (mode, width) = (request.mode, request.width());
    let mut names = Names::avoiding(like);
    let prefix = match (mode, request.dialect) {
        (Mode::Forward, Dialect::Std) => "b",
        _ => "d",
    };
    let mut params = Vec::new();
    for (index, (input, assignment)) in shape.params.iter().zip(&assigned.params).enumerate() {
        let unnamed = || names.fresh(&format!("arg{index}"));
        let ident = input.ident.clone().unwrap_or_else(unnamed);
        let stem = prefix.to_owned() + ident.unraw().to_string().trim_start_matches('_');
        params.push(Param {
            ident,
            ty: input.ty.clone(),
            activity: assignment.activity,
            shadows: match assignment.activity.has_shadow() {
                true => names.lanes(&stem, width),
                false => Vec::new(),
            },
            layout: match assignment.packed {
                true => Layout::Packed(names.fresh(&stem)),
                false => Layout::PerLane,
            },
        });
    }
    let is_seeded = mode == Mode::Reverse && assigned.active_result;
    let seeds = names.lanes("seed", if is_seeded { width } else { 0 });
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
        engine: request.engine.map_or(Engine::Automatic, |it| it.0),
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
    let slots = derivative.slots().into_iter();
    let inputs = slots.map(|(slot, ident, ty)| match receiver.clone() {
        Some(receiver) if slot == (Slot::Primal { param: 0 }) && ident == "self" => {
            FnArg::Receiver(immutable(receiver))
        }
        _ => parse_quote!(#ident: #ty),
    });
    derivative.signature.inputs = inputs.collect();
    let returned = derivative.returned_type();
    derivative.signature.output = returned.map_or(ReturnType::Default, |ty| parse_quote!(-> #ty));
}

/// Replaces the pattern of the parameter at `index` by a plain name, and gives that.
pub fn bind_plainly(param: &mut FnArg, index: usize) -> Ident {
    let name = bound_name(param).unwrap_or_else(|| format_ident!("__arg{index}"));
    match param {
        FnArg::Receiver(receiver) => *receiver = immutable(receiver.clone()),
        FnArg::Typed(typed) => typed.pat = parse_quote!(#name),
    }
    name
}

/// `mut self` as `self`.
fn immutable(mut receiver: syn::Receiver) -> syn::Receiver {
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
        let written = words(function.to_token_stream());
        let written = written.iter().map(|it| it.trim_start_matches('\''));
        let written = written.map(|it| it.trim_start_matches("r#"));
        // A prefix must not make a keyword.
        let keywords = ["do", "dyn", "box", "break", "become"];
        Names(written.chain(keywords).map(String::from).collect())
    }

    fn fresh(&mut self, wanted: &str) -> Ident {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        Ident::new(&name, Span::call_site())
    }

    fn lanes(&mut self, stem: &str, count: usize) -> Vec<Ident> {
        if count == 1 {
            return vec![self.fresh(stem)];
        }
        Vec::from_iter((0..count).map(|lane| self.fresh(&format!("{stem}_{lane}"))))
    }
}
