//! Lanes as Rust. Their types get short names, such as `__f64x8`.

use super::{Emitter, local};
use crate::ir::{Atom, Lane, Op, Ty};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

impl Emitter<'_> {
    pub(super) fn lanes_type(&self, ty: Ty, width: usize) -> TokenStream {
        let (private, name) = (&self.private, format_ident!("__{}", ty.to_string()));
        let definition = || {
            let scalar = match ty.lane() {
                Ty::Bool => quote!(#private::compiled::Mask),
                float => self.ty(float),
            };
            // A vector that straddles two cache lines takes twice as long to load.
            let alignment = match width >= 8 && [Ty::F64, Ty::Bool].contains(&ty.lane()) {
                true => quote!(#private::compiled::CacheLine),
                false => quote!(()),
            };
            quote!(type #name = #private::compiled::Lanes<#scalar, #width, #alignment>;)
        };
        let mut aliases = self.aliases.borrow_mut();
        aliases.entry(ty.to_string()).or_insert_with(definition);
        quote!(#name)
    }

    /// A scalar as lanes of this type hold it.
    pub(super) fn to_lane(&self, ty: Ty, scalar: TokenStream) -> TokenStream {
        let private = &self.private;
        match ty.lane() {
            Ty::Bool => quote!(#private::compiled::Mask::new(#scalar)),
            _ => scalar,
        }
    }

    /// The scalar in one lane of the atom.
    pub(super) fn lane_of(&self, atom: Atom, lane: impl ToTokens) -> TokenStream {
        let lanes = self.atom(atom);
        match self.symbols.ty(atom) {
            Ty::Lanes(Lane::Bool, _) => quote!(#lanes.0[#lane].holds()),
            Ty::Lanes(..) => quote!(#lanes.0[#lane]),
            _ => lanes,
        }
    }

    /// An operation that gives lanes. Closures are kept for the rare ones, being slow to compile.
    pub(super) fn wide_operation(&self, ty: Ty, op: &Op, args: &[Atom]) -> TokenStream {
        let name = self.ty(ty);
        let is_wide = |&arg: &Atom| self.symbols.ty(arg).is_wide();
        let wide = |position: usize| match (self.atom(args[position]), is_wide(&args[position])) {
            (lanes, true) => lanes,
            (scalar, false) => {
                let lane = self.to_lane(ty, scalar);
                quote!(#name::splat(#lane))
            }
        };
        let binary = |between: TokenStream| {
            let (a, b) = (wide(0), wide(1));
            quote!(#a #between #b)
        };
        let method = |method: TokenStream| {
            let (a, b) = (wide(0), wide(1));
            quote!(#a.#method(#b))
        };
        let approximate = |function: &str| {
            let (private, function, lanes) = (&self.private, format_ident!("{function}"), wide(0));
            quote!(#private::compiled::approximate::#function(&#lanes))
        };
        match op {
            Op::Method(it) if op.is_approximate() => approximate(it.name),
            Op::Slope(it) if op.is_approximate() => approximate(&(it.function() + "_slope")),
            Op::Copy | Op::Splat | Op::Detach | Op::Graft => wide(0),
            Op::Add => binary(quote!(+)),
            Op::Sub => binary(quote!(-)),
            Op::Div => binary(quote!(/)),
            _ if op.is_plain_product(args) => binary(quote!(*)),
            Op::Scale { either: false } => method(quote!(scale)),
            Op::Scale { either: true } => method(quote!(scale_either)),
            Op::Neg => {
                let lanes = wide(0);
                quote!(-#lanes)
            }
            Op::Pin => {
                let lanes = wide(0);
                quote!(::core::hint::black_box(#lanes))
            }
            Op::Pack => {
                let lanes = args.iter().map(|&arg| self.to_lane(ty, self.atom(arg)));
                quote!(#name::from([#(#lanes),*]))
            }
            _ => {
                let lane = local("lane");
                let operands = args.iter().map(|&arg| self.lane_of(arg, &lane)).collect();
                let each = self.to_lane(ty, self.operation(ty.lane(), op, args, operands));
                quote!(#name::each(#[inline(always)] |#lane| #each))
            }
        }
    }
}
