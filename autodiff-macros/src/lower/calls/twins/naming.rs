//! The expression by which the derivative's own code names a twin.

use super::arguments::is_unchanged;
use super::{Callee, Passed, outside};
use crate::front::check::mentions;
use crate::front::model::{Item, RuleGroup};
use crate::ir::Foreign;
use crate::lower::calls::{Call, signature};
use crate::lower::env::Instance;
use crate::lower::types::{Member, Shape, arguments, parameters};
use crate::lower::{Lowered, Lowerer, required};
use crate::names::{DefId, Namespace, Target};
use crate::syntax::{is_standard_crate, local, runtime};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{PathArguments, Signature, parse_quote};

impl Lowerer {
    /// Absent if it cannot be named from the derivative's module.
    pub(super) fn twin_name(
        &mut self,
        callee: &Callee,
        item: &Item,
        context: &Rc<Instance>,
        call: &Call,
        is_direct: bool,
    ) -> Option<TokenStream> {
        let (signature, twins) = (signature(item)?, self.calls.twins.clone());
        let name = &signature.ident;
        let function = match *callee {
            Callee::Solver(_) => return None,
            Callee::Function(path) => {
                let mut path = path.clone();
                path.segments.last_mut()?.arguments = PathArguments::None;
                if !self.can_name(&path) {
                    path = self.routed(&path)?;
                }
                match is_direct {
                    true => twins.companion(&path, RuleGroup::DIRECT),
                    false => twins.function(&path),
                }
            }
            Callee::Object(declared) => {
                let trait_ = twins.trait_(&self.trait_path(declared)?)?;
                quote!(<_ as #trait_>::#name)
            }
            Callee::Member => {
                let (member, owner) = (context.member.as_ref()?, context.generics.get("Self")?);
                let owner = match owner {
                    _ if is_direct => self.owner_form(owner).ok()?,
                    Shape::Foreign(Some(ty)) => lifted(ty.to_token_stream()),
                    _ if is_unchanged(owner) => return None,
                    _ => self.lifted_form(owner)?,
                };
                if !member.is_inherent() {
                    let trait_ = self.twin_trait(member, context)?;
                    quote!(<#owner as #trait_>::#name)
                } else if !self.home.may_name(item.visibility()?, context.scope) {
                    return None;
                } else if is_direct {
                    let name = twins.method_companion(name, RuleGroup::DIRECT);
                    quote!(<#owner>::#name)
                } else {
                    quote!(<#owner>::#name)
                }
            }
        };
        if call.generics.is_empty() {
            return Some(function);
        }
        // The derivative has no bounds under which its own type parameters have twins.
        let is_open = |shape: &Shape| {
            let is_parameter = |word: &str| self.frame.context.parameters().any(|it| it.0 == word);
            shape
                .foreign_type()
                .is_some_and(|it| crate::syntax::mentions(&it, is_parameter))
        };
        if call.generics.iter().any(is_open) {
            return None;
        }
        let turbofish = self.turbofish(signature, context, is_direct);
        let as_written = || match *callee {
            Callee::Function(path) if self.can_name(path) && !is_direct => {
                Some(twins.function(path))
            }
            Callee::Function(path) if self.can_name(path) => {
                Some(twins.companion(path, RuleGroup::DIRECT))
            }
            _ => None,
        };
        as_written().or(turbofish.map(|it| quote!(#function #it)))
    }

    /// The function may be unmarked and generic, which only the lifted engine's lookup can tell.
    pub(super) fn unseen_twin_name(
        &mut self,
        path: &syn::Path,
        args: &[Passed],
        result: &Shape,
    ) -> Lowered<TokenStream> {
        if !self.can_name(path) {
            let reason = "this function cannot be named from the derivative's module";
            let path = required(self.routed(path), reason)?;
            return Ok(self.calls.twins.function(&path));
        }
        let types = self.each(args, |this, it| this.form(&it.shape))?;
        let result = match result {
            Shape::Discarded => quote!(()),
            other => self.form(other)?,
        };
        let names = Vec::from_iter((0..args.len()).map(|it| local(&format!("given{it}"))));
        let closure = quote!(|#(#names: #types),*| -> #result { #path(#(#names),*) });
        let closure = syn::parse2(closure).or_else(|_| outside())?;
        let lifted = self.calls.twins.closure(&closure);
        Ok(quote!((#lifted)))
    }

    /// The callee's own generic arguments. Those that the call's arguments give may be left open.
    fn turbofish(
        &mut self,
        signature: &Signature,
        context: &Instance,
        is_plain: bool,
    ) -> Option<TokenStream> {
        let mut given = Vec::new();
        for name in parameters(&signature.generics) {
            given.push(match context.generics.get(&name)? {
                Shape::Unknown if mentions(&signature.inputs, &name) => quote!(_),
                shape @ Shape::Constant(_) => self.lifted_form(shape)?,
                shape if is_plain => self.form(shape).ok()?,
                shape => self.lifted_form(shape)?,
            });
        }
        Some(quote!(::<#(#given),*>))
    }

    /// The type or constant as a twin has it.
    fn lifted_form(&mut self, shape: &Shape) -> Option<TokenStream> {
        match shape {
            Shape::Constant(it) => {
                Some(Literal::usize_unsuffixed(it.as_usize()?).to_token_stream())
            }
            Shape::Ref(mutable, to) => {
                let (mutability, to) = (mutable.then(|| quote!(mut)), self.lifted_form(to)?);
                Some(quote!(&#mutability #to))
            }
            _ if shape.has_reference() => None,
            _ => self.form(shape).ok().map(lifted),
        }
    }

    /// The trait that the twin of this member's `impl` implements, with its arguments.
    fn twin_trait(&mut self, member: &Member, context: &Rc<Instance>) -> Option<syn::Path> {
        let written = &member.block.trait_.as_ref()?.0;
        let mut path = match member.scope.trusted(&written.into(), Namespace::Types) {
            Target::Def(def) => self.trait_path(def)?,
            Target::Outside(names) if names.len() > 1 && is_standard_crate(&names[0]) => {
                let path = crate::syntax::path_from(&names, Span::call_site());
                parse_quote!(::#path)
            }
            Target::Outside(names) => {
                let path = crate::syntax::path_from(&names, Span::call_site());
                self.is_nameable(context, &path).then_some(path)?
            }
            _ => return None,
        };
        let mut given = syn::punctuated::Punctuated::new();
        for argument in arguments(&written.segments.last()?.arguments) {
            let shape = self.argument(context, argument);
            let lifted = syn::Type::Verbatim(self.lifted_form(&shape)?);
            given.push(syn::GenericArgument::Type(lifted));
        }
        let list = syn::AngleBracketedGenericArguments {
            args: given,
            ..parse_quote!(<>)
        };
        path.segments.last_mut()?.arguments = PathArguments::AngleBracketed(list);
        self.calls.twins.trait_(&path)
    }

    fn trait_path(&self, declared: DefId) -> Option<syn::Path> {
        let path = self.home.path_with_twin(declared, Namespace::Types)?;
        Some(path.to_syntax(Span::call_site()))
    }
}

/// The type that a form has in a twin.
pub(super) fn lifted(form: TokenStream) -> TokenStream {
    let (private, engine) = (runtime::private(), Foreign::engine());
    quote!(#private::In<#form, #private::At<#engine>>)
}
