//! How generated code spells a group's parameters and result.

pub use crate::lift::passing::Passing;

use super::generic;
use crate::front::model::{RuleGroup, types};
use crate::lift::Context;
use crate::syntax;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Type};

pub struct Operands<'a> {
    pub group: &'a RuleGroup,
    pub context: Context,
    /// The type parameters that stand for lifted types where the code goes.
    pub lifted_types: Vec<Ident>,
    pub params: Vec<Operand>,
    pub result: Option<Operand>,
    /// For the types that cannot be taken down to plain floats.
    pub errors: Vec<syn::Error>,
}

pub struct Operand {
    /// Its place among the parameters; the result comes after them.
    pub index: usize,
    pub ty: Type,
    pub passing: Passing,
    /// The runtime's `Copied<..>` or `Through<..>` for the value, or for what it refers to.
    pub kind: TokenStream,
    /// Whether the call gives it derivatives.
    pub is_output: bool,
}

impl<'a> Operands<'a> {
    /// For code among plain values.
    pub fn new(context: &Context, group: &'a RuleGroup) -> Self {
        Operands::with(context, group, Vec::new())
    }

    /// For a twin, where the type parameters stand for lifted types.
    pub fn in_twin(context: &Context, group: &'a RuleGroup) -> Self {
        Operands::with(context, group, group.primal.carried_types())
    }

    fn with(outer: &Context, group: &'a RuleGroup, lifted_types: Vec<Ident>) -> Self {
        let outer = outer.with_generics(&group.primal.sig.generics);
        let mut context = outer.clone();
        let plain = lifted_types
            .iter()
            .map(|it| (it.to_string(), generic::plain_type(&outer, it)));
        context.renamed.extend(plain);
        let (primal, private) = (&group.primal, &context.private);
        let (differentiated, outputs) = (group.differentiated(), group.outputs());
        let mut errors = Vec::new();
        let mut operand = |index: usize, ty: Type| {
            let (target, passing) = match types::reference(&ty) {
                Some(_) if index == primal.sig.inputs.len() => (types::peel(&ty), Passing::Value),
                _ => Passing::of(&ty),
            };
            let through = || {
                // `impl Trait` has no name, so rustc is left to infer it.
                let plain = match types::peel(target) {
                    Type::ImplTrait(_) => quote!(_),
                    _ => context.plain(target),
                };
                quote!(#private::Through<#plain>)
            };
            let kind = match primal.passive_params.get(index) {
                Some(true) => Some(through()),
                _ if context.borrows(target) && !context.is_unchanged(target) => None,
                _ => context.crossing(target, differentiated[index]),
            };
            let kind = kind.unwrap_or_else(|| {
                let message = "a rule cannot take floats behind references inside a value: own them, or pass each reference as a parameter of its own";
                errors.push(syn::Error::new_spanned(&ty, message));
                through()
            });
            Operand {
                index,
                ty,
                passing,
                kind,
                is_output: outputs[index],
            }
        };
        let params = primal.sig.inputs.iter().enumerate();
        let params = Vec::from_iter(params.map(|(at, it)| operand(at, types::of_param(it))));
        let result =
            types::of_result(&primal.sig).map(|ty| operand(primal.sig.inputs.len(), ty.clone()));
        Operands {
            group,
            context: outer,
            lifted_types,
            params,
            result,
            errors,
        }
    }

    /// The tokens with plain types for the parameters that stand for lifted ones.
    pub fn plainly(&self, tokens: impl quote::ToTokens) -> TokenStream {
        generic::plainly(&self.context, &self.lifted_types, tokens)
    }

    /// `__argument0: T0, __argument1: T1,` and so on.
    pub fn declarations(&self) -> TokenStream {
        let declare = |param: &Operand| {
            let (name, ty) = (param.local("argument"), &param.ty);
            quote!(#name: #ty,)
        };
        self.params.iter().map(declare).collect()
    }

    /// `__argument0, __argument1,` and so on.
    pub fn arguments(&self) -> TokenStream {
        let names = self.params.iter().map(|param| param.local("argument"));
        quote!(#(#names,)*)
    }
}

impl Operand {
    /// A variable that has this role for this operand.
    pub fn local(&self, role: &str) -> Ident {
        format_ident!("__{role}{}", self.index, span = Span::call_site())
    }

    /// A shared reference to the value of `argument`, however it is passed.
    pub fn target(&self, argument: &Ident) -> TokenStream {
        self.passing.borrow(argument)
    }

    /// `<Kind as Keep<World>>`.
    pub fn keeper(&self, private: &TokenStream, world: &TokenStream) -> TokenStream {
        let (kind, span) = (&self.kind, syn::spanned::Spanned::span(&self.ty));
        // If the argument cannot be kept, rustc is to point at its type.
        syntax::located(&quote!(<#kind as #private::rules::Keep<#world>>), span)
    }

    /// Passes the owned copy in `variable` as the parameter is passed.
    pub fn lend(&self, keeper: &TokenStream, variable: &Ident) -> TokenStream {
        match self.passing {
            Passing::Value => quote!(#variable),
            Passing::Shared => quote!(#keeper::shared(&#variable)),
            Passing::Unique => quote!(#keeper::unique(&mut #variable)),
        }
    }
}
