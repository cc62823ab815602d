//! A derivative that is generic over its number type is compiled for `f64`.
//!
//! Its arguments are taken for the same types with `f64` in them, which the run-time check of a
//! guard makes sure of. Any other number type goes to the lifted engine.

use super::env::Instance;
use super::models::numeric_traits::is_numeric_trait;
use crate::front::model::{Derivative, types};
use crate::names::{ScopeId, Target};
use crate::syntax::{self, mentions, replace_words, runtime, word_set};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Type;

/// The type parameters that stand for `f64`.
#[derive(Clone, Default)]
pub struct NumberParameters {
    pub names: Vec<Ident>,
    /// What `Self` is, if that has one of them.
    owner: Option<Type>,
}

impl NumberParameters {
    /// Those that have arithmetic and are in an active parameter, if every argument can be converted.
    pub fn of(derivative: &Derivative, home: ScopeId) -> NumberParameters {
        let owner = derivative.place.owner.iter().map(|it| &it.generics);
        let generics = Vec::from_iter(owner.chain([&derivative.signature.generics]));
        let mut context = Instance::new(home);
        generics.iter().for_each(|it| context.declare(it, &[]));
        let own = derivative.place.self_ty();
        let spelt = |ty: &Type| syntax::replace_self(ty, own);
        let has_arithmetic = |it: &Target| matches!(it, Target::Outside(path) if is_numeric_trait(path) || word_set!("Add Mul").contains(&path[path.len() - 1]));
        let is_number = |name: &Ident| {
            let is_in = |ty: &Type| mentions(spelt(ty), |word| name == word);
            context
                .traits_of(&name.to_string())
                .iter()
                .any(has_arithmetic)
                && derivative.varying().any(|it| is_in(&it.ty))
        };
        let (names, others): (Vec<Ident>, Vec<Ident>) = generics
            .iter()
            .flat_map(|it| it.type_params())
            .map(|it| it.ident.clone())
            .partition(is_number);
        let has = |names: &[Ident], code: TokenStream| {
            mentions(code, |word| names.iter().any(|it| it == word))
        };
        let can_convert = |ty: &Type| {
            let target = spelt(types::reference(ty).map_or(ty, |it| &it.elem));
            let is_plain = !syntax::text(&target).contains(['&', '\''])
                && !mentions(&target, |word| word == "impl" || word == "dyn");
            !has(&names, target.clone()) || is_plain && !has(&others, target)
        };
        let is_tied = |it: &(String, syn::Path)| {
            !names.iter().any(|name| *name == it.0) && has(&names, it.1.to_token_stream())
        };
        let all_convert = derivative.slots().iter().all(|it| can_convert(&it.2))
            && derivative.output.ty.as_ref().is_none_or(can_convert);
        match all_convert && !context.bounds.iter().any(is_tied) {
            true => NumberParameters {
                owner: own.filter(|it| has(&names, it.to_token_stream())).cloned(),
                names,
            },
            false => NumberParameters::default(),
        }
    }

    /// Whether the name means another type in the derivative's signature than in its compiled body.
    pub fn replaces(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name) || name == "Self" && self.owner.is_some()
    }

    pub fn guards(&self) -> impl Iterator<Item = TokenStream> {
        let private = runtime::private();
        self.names
            .iter()
            .map(move |name| quote!(#private::compiled::is_f64::<#name>()))
    }

    /// The argument as a value of the type with `f64` in it.
    pub fn argument(&self, value: TokenStream, ty: &Type) -> TokenStream {
        let (generic, concrete) = self.spellings(ty);
        self.converted(value, ty, &generic, &concrete)
    }

    pub fn result(&self, value: TokenStream, ty: &Type) -> TokenStream {
        let (generic, concrete) = self.spellings(ty);
        self.converted(value, ty, &concrete, &generic)
    }

    fn spellings(&self, ty: &Type) -> (TokenStream, TokenStream) {
        let mut ty = ty.clone();
        if let Type::Reference(it) = &mut ty {
            it.lifetime = None;
        }
        let generic = syntax::replace_self(ty, self.owner.as_ref());
        let concrete = replace_words(generic.clone(), &|word| {
            self.names
                .iter()
                .any(|it| it == word)
                .then(|| quote!(::core::primitive::f64))
        });
        (generic, concrete)
    }

    /// The type of a function pointer can be checked at run time even if it takes references.
    fn converted(
        &self,
        value: TokenStream,
        ty: &Type,
        from: &TokenStream,
        to: &TokenStream,
    ) -> TokenStream {
        let private = runtime::private();
        match mentions(ty, |word| self.replaces(word)) {
            true => {
                quote!(#private::compiled::same::<fn(#to) -> #to, fn(#from) -> #to>(|it| it)(#value))
            }
            false => value,
        }
    }
}
