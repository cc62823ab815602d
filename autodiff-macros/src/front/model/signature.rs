//! The signature table: what a derivative takes and returns.

use super::{Derivative, Layout, Mode, Param, SeedLayout, types};
use crate::syntax::runtime;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Type, parse_quote};

/// What one parameter of a derivative's signature is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Primal { param: usize },
    Shadow { param: usize, lane: usize },
    PackedShadows { param: usize },
    Seed,
}

impl Param {
    /// The parameter's own type in forward mode; its `&mut` form in reverse mode.
    pub fn shadow_type(&self, mode: Mode) -> Type {
        match (mode, types::reference(&self.ty)) {
            (Mode::Reverse, Some(reference)) => {
                let mut shadow = reference.clone();
                shadow.mutability.get_or_insert_default();
                Type::Reference(shadow)
            }
            _ => self.ty.clone(),
        }
    }
}

impl Derivative {
    /// The parameters of the signature in order, each with its name and type.
    pub fn slots(&self) -> Vec<(Slot, &Ident, Type)> {
        let mut slots = Vec::new();
        for (param, it) in self.params.iter().enumerate() {
            slots.push((Slot::Primal { param }, &it.ident, it.ty.clone()));
            let ty = it.shadow_type(self.mode);
            match &it.layout {
                Layout::Packed(ident) => slots.push((Slot::PackedShadows { param }, ident, ty)),
                Layout::PerLane => {
                    for (lane, ident) in it.shadows.iter().enumerate() {
                        slots.push((Slot::Shadow { param, lane }, ident, ty.clone()));
                    }
                }
            }
        }
        if let (Some(ty), Some(first)) = (&self.output.ty, self.output.seeds.first()) {
            slots.push(match &self.output.layout {
                SeedLayout::Direct => (Slot::Seed, first, ty.clone()),
                SeedLayout::Shared(ident) => (Slot::Seed, ident, ty.clone()),
                SeedLayout::Array(ident) => (Slot::Seed, ident, array_type(ty, self.width)),
            });
        }
        slots
    }

    /// Statements that bind the shadows and seeds which the signature packs together.
    ///
    /// They name no float type, so they serve lifted copies of the derivative too.
    pub fn prologue(&self) -> TokenStream {
        let private = runtime::private();
        let mut prologue = TokenStream::new();
        for param in &self.params {
            if let Layout::Packed(packed) = &param.layout {
                let Param { ident, shadows, .. } = param;
                let name = ident.to_string();
                prologue.extend(quote! {
                    let [#(#shadows),*] = #private::Packed::split(#packed, #name, #ident.len());
                });
            }
        }
        let seeds = &self.output.seeds;
        prologue.extend(match &self.output.layout {
            SeedLayout::Direct => quote!(),
            SeedLayout::Array(array) => quote!(let [#(#seeds),*] = #array;),
            SeedLayout::Shared(seed) => {
                quote!(#(let #seeds = ::core::clone::Clone::clone(&#seed);)*)
            }
        });
        prologue
    }

    /// The expression that the derivative returns. What its signature leaves out is ignored.
    ///
    /// `tangents` holds the result's, one per lane. `gradients` holds, for each parameter of
    /// [`Derivative::active_by_value`], one per lane.
    pub fn returned<T: ToTokens>(
        &self,
        value: &impl ToTokens,
        tangents: &[T],
        gradients: &[Vec<T>],
    ) -> TokenStream {
        let mut parts = Vec::from_iter(self.output.value.then(|| value.to_token_stream()));
        match self.mode {
            Mode::Forward if self.output.active => {
                parts.extend(tangents.iter().map(T::to_token_stream));
                if self.width > 1 {
                    return quote!([#(#parts),*]);
                }
            }
            Mode::Forward => {}
            Mode::Reverse => parts.extend(gradients.iter().map(|lanes| match &lanes[..] {
                [only] => only.to_token_stream(),
                _ => quote!([#(#lanes),*]),
            })),
        }
        match &parts[..] {
            [only] => only.clone(),
            _ => quote!((#(#parts),*)),
        }
    }

    /// The type of [`Derivative::returned`]; absent if that is `()`.
    pub fn returned_type(&self) -> Option<Type> {
        let result = self.output.ty.iter().cloned();
        let mut parts: Vec<Type> = result.clone().filter(|_| self.output.value).collect();
        match self.mode {
            Mode::Forward if self.output.active && self.width > 1 => {
                let length = parts.len() + self.width;
                parts = result.map(|ty| array_type(&ty, length)).collect();
            }
            Mode::Forward => parts.extend(result.filter(|_| self.output.active)),
            Mode::Reverse => parts.extend(self.active_by_value().map(|param| match self.width {
                1 => param.ty.clone(),
                width => array_type(&param.ty, width),
            })),
        }
        match parts.len() {
            0 | 1 => parts.pop(),
            _ => Some(parse_quote!((#(#parts),*))),
        }
    }
}

fn array_type(element: &Type, length: usize) -> Type {
    let length = Literal::usize_unsuffixed(length);
    parse_quote!([#element; #length])
}
